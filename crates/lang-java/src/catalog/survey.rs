//! Finds, for each class, all that a package's tests could use to get an object of it.

use std::collections::BTreeSet;

use ir::{GlobalId, Op};
use rustc_hash::FxHashMap;

use super::{Builder, beans, library, roles};
use crate::classes::{ClassId, Classes, FieldId, Method, MethodId, Model, Static};

#[derive(Default)]
pub(super) struct Survey {
    by_class: FxHashMap<ClassId, Ways>,
    none: Ways,
    /// What frameworks give to the project's classes.
    pub wired: BTreeSet<ClassId>,
    /// The classes that the package's code tests for, or casts to.
    pub tested: BTreeSet<ClassId>,
    /// The names of the parameters of the JDK's members.
    pub param_names: FxHashMap<MethodId, Vec<&'static str>>,
}

/// Each list has the most natural first.
#[derive(Default)]
pub(super) struct Ways {
    /// Its constructors, and static methods that return it.
    pub makers: Vec<MethodId>,
    /// Methods of other objects that return it.
    pub producers: Vec<MethodId>,
    /// Its own methods that may change it.
    pub mutators: Vec<MethodId>,
    pub constants: Vec<GlobalId>,
    /// Those that can be had in any of these ways.
    pub subtypes: Vec<ClassId>,
}

impl Ways {
    pub fn is_obtainable(&self) -> bool {
        !(self.makers.is_empty() && self.producers.is_empty() && self.constants.is_empty())
    }
}

fn tested_classes(builder: &Builder) -> BTreeSet<ClassId> {
    let program = &builder.sources.program;
    let functions =
        program.function_ids().filter(|id| program.package_of(*id) == builder.offer.catalog.package);
    let tests = functions.flat_map(|id| program[id].instructions()).filter_map(|it| match it.op {
        Op::TypeIs(_, ty) => builder.classes.class_id(ty),
        _ => None,
    });
    tests.collect()
}

impl Survey {
    pub fn new(builder: &Builder) -> Self {
        let (mut survey, classes) =
            (Self { wired: beans::wired_classes(builder.classes), ..Self::default() }, builder.classes);
        let (methods, constants) = library::members(classes);
        for (method, names) in methods {
            survey.add_method(builder, method);
            survey.param_names.insert(method, names);
        }
        constants.into_iter().for_each(|field| survey.add_constant(builder, field));
        survey.add_specimens(classes);
        for id in classes.ids().filter(|id| builder.can_use(*id)) {
            let class = &classes[id];
            let is_exception = classes.is_subclass(id, "java.lang.Throwable");
            let is_offered = |method: &Method| match class.file {
                Some(_) => !method.inherited,
                None if is_exception => library::makes_exception(method),
                None => !roles::is_platform(class) && library::is_bean_member(method),
            };
            let mut methods: Vec<MethodId> =
                class.methods.iter().copied().filter(|it| is_offered(&classes[*it])).collect();
            methods
                .sort_by_key(|it| (classes[*it].deprecated, is_exception && classes[*it].params.len() != 1));
            methods.into_iter().for_each(|method| survey.add_method(builder, method));
            if class.file.is_some() {
                class.fields.iter().for_each(|field| survey.add_constant(builder, *field));
            }
        }
        for ways in survey.by_class.values_mut() {
            ways.makers.sort_by_key(|it| !classes[*it].is_constructor());
            ways.producers.sort_by_key(|it| !roles::is_builder(&classes[classes[*it].owner]));
        }
        survey.add_subtypes(builder);
        survey.tested = tested_classes(builder);
        survey
    }

    pub fn of(&self, class: ClassId) -> &Ways {
        self.by_class.get(&class).unwrap_or(&self.none)
    }

    fn add_method(&mut self, builder: &Builder, id: MethodId) {
        let (classes, method) = (builder.classes, &builder.classes[id]);
        if builder.obstacle(id).is_some() {
            return;
        }
        let needs_receiver = !method.is_static && !method.is_constructor();
        if needs_receiver && !method.reads_only {
            self.by_class.entry(method.owner).or_default().mutators.push(id);
        }
        let made = builder.product(id).and_then(|ty| classes.class_id(ty));
        let is_object = |it: &ClassId| matches!(classes[*it].model, Model::Object | Model::Interface);
        let Some(made) = made.filter(|it| is_object(it) && builder.can_use(*it)) else { return };
        // What the project's code returns of the JDK's types is seldom meant as an input.
        let is_borrowed = classes[method.owner].file.is_some() && roles::is_platform(&classes[made]);
        if !is_borrowed && !needs_receiver {
            self.by_class.entry(made).or_default().makers.push(id);
        } else if !is_borrowed && made != method.owner && classes[method.owner].model == Model::Object {
            self.by_class.entry(made).or_default().producers.push(id);
        }
    }

    fn add_constant(&mut self, builder: &Builder, id: FieldId) {
        let (classes, field) = (builder.classes, &builder.classes[id]);
        if let Some(global) = field.global
            && field.is_final
            && classes.can_access(builder.package, field.owner, field.access)
            && let Some(class) = classes.class_id(field.typed.ty).filter(|it| builder.can_use(*it))
        {
            self.by_class.entry(class).or_default().constants.push(global);
        }
    }

    fn add_specimens(&mut self, classes: &Classes) {
        for (global, meaning) in (0..).map(GlobalId).zip(&classes.globals) {
            let Static::Specimen(class, _) = meaning else { continue };
            for holder in classes.lineage(*class).filter(|it| classes[*it].model == classes[*class].model) {
                self.by_class.entry(holder).or_default().constants.push(global);
            }
        }
    }

    fn add_subtypes(&mut self, builder: &Builder) {
        let classes = builder.classes;
        let is_obtainable = |id: &ClassId| match classes[*id].model {
            Model::Enum => classes[*id].file.is_some() && builder.can_use(*id),
            Model::Object if classes[*id].binary_name == "java.lang.Class" => true,
            Model::Object => self.of(*id).is_obtainable(),
            _ => false,
        };
        let mut obtainable: Vec<ClassId> = classes.ids().filter(is_obtainable).collect();
        obtainable.sort_by_cached_key(|id| {
            let class = &classes[*id];
            let is_plain = ["Default", "Standard", "Simple"].iter().any(|it| class.name.starts_with(it));
            let own = class.file.is_some();
            (
                library::rank(&class.source_name()),
                !own,
                !builder.is_declared_here(*id),
                class.deprecated,
                !is_plain,
                class.supertypes.len(),
                &class.name,
            )
        });
        for id in obtainable {
            for supertype in &classes[id].supertypes {
                self.by_class.entry(*supertype).or_default().subtypes.push(id);
            }
        }
    }
}
