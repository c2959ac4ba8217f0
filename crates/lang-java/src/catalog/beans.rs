//! Tells the classes that a framework wires together from those that only hold data.

use std::collections::BTreeSet;

use api::Seams;

use super::{library, roles};
use crate::classes::{Access, Class, ClassId, ClassKind, Classes, Method, Model};

const STEREOTYPES: &str = "ApplicationScoped Aspect Component Configuration Controller ControllerAdvice DubboService \
    Named Repository RequestScoped RestController RestControllerAdvice Service Singleton Stateless";
const ENTITIES: &str = "ConfigurationProperties Document Embeddable Entity MappedSuperclass Table TableName";
/// The methods that any class of data may have, besides its getters and setters.
const CUSTOMARY: &str = "<init> canEqual equals hashCode toBuilder toString";
/// Tools that touch nothing outside the test, and that a mock would only hide.
const KEPT_REAL: [&str; 3] = ["ObjectMapper", "JsonMapper", "ModelMapper"];

fn is_annotated(class: &Class, names: &str) -> bool {
    class.annotations.iter().any(|own| names.split_whitespace().any(|name| name == own))
}

fn methods(classes: &Classes, id: ClassId) -> impl Iterator<Item = &Method> {
    let own = classes.lineage(id).map(|it| &classes[it]).filter(|class| class.file.is_some());
    own.flat_map(|class| &class.methods).map(|it| &classes[*it])
}

/// Whether a framework makes the class's objects, and gives them their dependencies.
pub(super) fn is_bean(classes: &Classes, id: ClassId) -> bool {
    let class = &classes[id];
    let is_wired = || {
        is_annotated(class, STEREOTYPES)
            || class.layout.iter().any(|field| roles::is_marked(&classes[*field]))
            || methods(classes, id).any(|method| method.injects)
    };
    class.file.is_some() && class.model == Model::Object && is_wired() && !is_model(classes, id)
}

/// Whether it is an entity or a transfer object, or the builder of one.
pub(super) fn is_model(classes: &Classes, id: ClassId) -> bool {
    let class = &classes[id];
    if class.file.is_none() || class.model != Model::Object || class.layout.is_empty() {
        return false;
    }
    if let Some(built) = class.outer.filter(|_| roles::is_builder(class)) {
        return methods(classes, built).all(is_accessor);
    }
    let has_dependency =
        class.layout.iter().map(|it| &classes[*it]).any(|it| roles::is_marked(it) && it.setting.is_none());
    let is_filled =
        |method: &Method| method.name.starts_with("set") && !method.injects || method.name == "builder";
    is_annotated(class, ENTITIES)
        || !has_dependency && methods(classes, id).all(is_accessor) && methods(classes, id).any(is_filled)
}

fn is_accessor(method: &Method) -> bool {
    let starts_with = |verbs: &[&str]| verbs.iter().any(|verb| method.name.starts_with(verb));
    method.is_static
        || method.access == Access::Private
        || CUSTOMARY.split(' ').any(|name| name == method.name)
        || method.params.is_empty() && method.reads_only && starts_with(&["get", "is"])
        || method.params.len() == 1 && starts_with(&["set"])
}

/// The classes of all that beans are given.
pub(super) fn wired_classes(classes: &Classes) -> BTreeSet<ClassId> {
    let given = |bean: ClassId| {
        let fields = classes[bean].layout.iter().map(|it| &classes[*it]);
        let params =
            methods(classes, bean).filter(|it| it.injects || it.is_constructor()).flat_map(|it| &it.params);
        fields
            .filter(|it| roles::is_injected(classes, it))
            .map(|it| &it.typed)
            .chain(params.map(|it| &it.typed))
    };
    let beans = classes.ids().filter(|id| is_bean(classes, *id));
    beans.flat_map(given).filter_map(|typed| classes.class_id(typed.ty)).collect()
}

/// The concrete classes that tests mock: beans' dependencies, what only a framework can pass to them, and
/// whatever the user names.
pub(crate) fn mocked_classes(classes: &Classes, seams: &Seams) -> BTreeSet<ClassId> {
    let is_unmade = |id: &ClassId| {
        let is_plain = |method: &crate::classes::MethodId| classes[*method].signature == "<init>()";
        classes[*id].file.is_none()
            && !classes[*id].methods.iter().any(is_plain)
            && !library::offers(&classes[*id])
    };
    let params = classes.ids().filter(|id| is_bean(classes, *id)).flat_map(|it| methods(classes, it));
    let passed = params.flat_map(|it| &it.params).filter_map(|it| classes.class_id(it.typed.ty));
    let mut mocked = wired_classes(classes);
    mocked.extend(passed.filter(is_unmade));
    mocked.retain(|id| {
        let class = &classes[*id];
        !is_model(classes, *id) && !roles::is_platform(class) && !KEPT_REAL.contains(&class.name.as_str())
    });
    mocked.extend(classes.ids().filter(|id| seams.fakes(&classes[*id].source_name())));
    mocked.retain(|id| {
        let class = &classes[*id];
        (class.model, class.kind) == (Model::Object, ClassKind::Class)
            && !(class.is_abstract || class.is_final || class.is_sealed || class.is_local)
            && !seams.keeps_real(&class.source_name())
    });
    mocked
}
