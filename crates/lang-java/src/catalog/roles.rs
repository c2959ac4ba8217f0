//! Tells from names and shapes what classes and members are for.

use api::Form;

use crate::classes::{Access, Class, ClassId, ClassKind, Classes, Field, Method, Model};

/// The annotations with which frameworks are told to fill a field.
const INJECTORS: &str =
    "Autowired ConfigProperty DubboReference EJB Inject PersistenceContext Reference Resource Value";
/// How the names of dependencies end.
const DEPENDENCIES: &str = "Api Cache Callback Client Dao DAO Gateway Listener Mailer Mapper Notifier Observer Port \
    Publisher Repo Repository Sender Service Store";
/// The JDK's packages whose interfaces stand for data.
const DATA_PACKAGES: [&str; 7] =
    ["java.awt", "java.io", "java.lang", "java.nio", "java.text", "java.time", "java.util.stream"];

pub(super) fn form(classes: &Classes, method: &Method) -> Form {
    let owner = &classes[method.owner];
    let chains = method.result.as_ref().is_some_and(|result| result.ty == owner.ty);
    let sets = method.name.strip_prefix("set").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    if method.is_constructor() {
        Form::Constructor
    } else if method.is_static {
        Form::Ordinary
    } else if method.injects && method.params.len() == 1 {
        Form::Injection
    } else if method.reads_only || method.signature == "toString()" {
        Form::Observer
    } else if sets && method.params.len() == 1 || chains && is_builder(owner) {
        Form::Setter
    } else {
        Form::Ordinary
    }
}

pub(super) fn is_builder(class: &Class) -> bool {
    class.name.ends_with("Builder")
}

pub(super) fn is_platform(class: &Class) -> bool {
    ["java.", "javax.", "jdk.", "sun."].iter().any(|prefix| class.binary_name.starts_with(prefix))
}

/// Whether it is an exception that code catches from its own operations, and not from a dependency.
pub(super) fn is_local_failure(class: &Class) -> bool {
    let kinds = ["Arithmetic", "ClassCast", "NullPointer", "NumberFormat", "OutOfBounds"];
    is_platform(class) && kinds.iter().any(|kind| class.name.contains(kind))
}

/// Whether a framework is told to fill the field.
pub(super) fn is_marked(field: &Field) -> bool {
    field.annotations.iter().any(|name| INJECTORS.split(' ').any(|it| it == name))
}

/// Whether only a framework would fill the field.
pub(super) fn is_injected(classes: &Classes, field: &Field) -> bool {
    let holds_object = classes.class_of(field.typed.ty).is_some_and(|held| {
        matches!(held.model, Model::Interface | Model::Object) && held.package != "java.lang"
    });
    let forgotten = field.access == Access::Private && !field.assigned && field.annotations.is_empty();
    !field.is_static && !field.is_final && (is_marked(field) || forgotten && holds_object)
}

/// Whether a person would mock the type, given the concrete classes of it that a test can make.
pub(super) fn is_dependency(classes: &Classes, id: ClassId, implementations: &[ClassId]) -> bool {
    let class = &classes[id];
    if !class.is_abstract || class.is_sealed || !matches!(class.kind, ClassKind::Class | ClassKind::Interface)
    {
        return false;
    }
    if is_platform(class) {
        let is_task = ["Runnable", "AutoCloseable", "Closeable"].contains(&class.name.as_str());
        let is_data = DATA_PACKAGES.iter().any(|package| class.package.starts_with(package));
        return is_task || !is_data && implementations.iter().all(|it| classes[*it].file.is_some());
    }
    let is_kept = |field: &Field| {
        field.typed.ty == class.ty
            && (is_injected(classes, field)
                || field.is_final && !field.is_static && implementations.len() <= 2)
    };
    let takes_requests = class.methods.iter().any(|method| !classes[*method].params.is_empty());
    implementations.is_empty()
        || class.kind == ClassKind::Interface
            && (class.file.is_none()
                || DEPENDENCIES.split_whitespace().any(|ending| class.name.ends_with(ending))
                || takes_requests && classes.fields.iter().any(is_kept))
}
