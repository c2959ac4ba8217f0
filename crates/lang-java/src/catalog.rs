//! Works out what a test class inside a package may call, name and build.

pub(crate) mod beans;
mod focal;
pub(crate) mod library;
mod needs;
mod patches;
mod roles;
pub(crate) mod serialization;
mod settings;
mod survey;
mod wrappers;

use api::{Callable, CallableId, Catalog, Form, Param};
use ir::{FunctionId, PackageId, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};

use self::settings::Settings;
use crate::classes::{Access, Class, ClassId, Classes, FieldId, MethodId};
use crate::source::Sources;

/// What a callable does in Java.
///
/// The callable's `function` may be one that overrides the method: a method of a private or anonymous class
/// is tested through the supertype that declares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Member {
    /// Calls a constructor or a method. A receiver, or an inner class's outer object, is the first parameter.
    Call(MethodId),
    /// Assigns its second parameter to this field of its first: by reflection if the form is `Injection`.
    Assign(FieldId),
    /// Writes an object of this class to a stream, and reads it back.
    Serialize(ClassId),
}

pub(crate) struct Offer {
    pub catalog: Catalog,
    /// By [`api::CallableId`].
    pub members: Vec<Member>,
}

pub(crate) fn build(sources: &Sources, package: PackageId) -> Offer {
    let (program, classes, module) = (&sources.program, &sources.classes, sources.module(package));
    let types_where = |test: fn(&Classes, ClassId) -> bool| {
        classes.ids().filter(|id| test(classes, *id)).map(|id| classes[id].ty).collect()
    };
    let (services, models) = (types_where(beans::is_bean), types_where(beans::is_model));
    let mut builder = Builder {
        sources,
        classes,
        settings: Settings::read(module.resources.iter().chain(&module.test_resources)),
        package: &program[package].path,
        functions: program.function_ids().map(|id| (program[id].key.as_str(), id)).collect(),
        offer: Offer {
            catalog: Catalog { package, services, models, ..Catalog::default() },
            members: Vec::new(),
        },
        offered: FxHashSet::default(),
    };
    focal::add(&mut builder);
    needs::supply(&mut builder);
    builder.offer
}

struct Builder<'a> {
    sources: &'a Sources,
    classes: &'a Classes,
    settings: Settings,
    /// The name of the tests' package.
    package: &'a str,
    /// By key.
    functions: FxHashMap<&'a str, FunctionId>,
    offer: Offer,
    offered: FxHashSet<Member>,
}

impl Builder<'_> {
    fn is_declared_here(&self, class: ClassId) -> bool {
        self.classes[class]
            .file
            .is_some_and(|file| self.sources.program[file].package == self.offer.catalog.package)
    }

    /// Whether the tests can name the class, and have it on their class path.
    fn can_use(&self, class: ClassId) -> bool {
        let sources = self.sources;
        let home = sources.module(self.offer.catalog.package);
        let is_linked = |file: ir::FileId| {
            let other = &sources.module(sources.program[file].package).classes;
            *other == home.classes || home.test_class_path.contains(other)
        };
        self.classes.can_name_class(self.package, class) && self.classes[class].file.is_none_or(is_linked)
    }

    fn function(&self, method: MethodId) -> Option<FunctionId> {
        self.functions.get(self.classes.function_key(&self.classes[method]).as_str()).copied()
    }

    /// Why a test cannot call the method, if it cannot.
    fn obstacle(&self, id: MethodId) -> Option<&'static str> {
        let method = &self.classes[id];
        Some(if !self.classes.can_access(self.package, method.owner, method.access) {
            "it is private"
        } else if !self.can_use(method.owner) {
            "a test cannot name its class"
        } else if method.is_constructor() && self.classes[method.owner].is_abstract {
            "its class is abstract"
        } else if method.is_static && method.signature == "main(java.lang.String[])" {
            "it is the program's entry point"
        } else if !method.instantiable {
            "no type arguments that a test can name satisfy its bounds"
        } else if !method.params.iter().all(|param| self.classes.can_name(self.package, param.instantiated)) {
            "a test cannot name the type of a parameter"
        } else {
            return None;
        })
    }

    fn callable(&self, id: MethodId) -> Callable {
        let method = &self.classes[id];
        let owner = &self.classes[method.owner];
        let is_method = !method.is_static && !method.is_constructor();
        let outer = owner.outer.filter(|_| owner.is_inner && method.is_constructor());
        let first = if is_method { Some(owner) } else { outer.map(|outer| &self.classes[outer]) };
        let is_wiring = method.injects || method.is_constructor();
        let declared = (method.params.iter())
            .map(|it| Param { name: it.name.clone(), ty: self.given(it.instantiated, owner, is_wiring) });
        Callable {
            package: owner.package.clone(),
            name: if method.is_constructor() { owner.simple_name() } else { &method.name }.to_owned(),
            function: self.function(id),
            type_args: Vec::new(),
            is_method,
            form: roles::form(self.classes, method),
            params: first.map(object_param).into_iter().chain(declared).collect(),
            results: self.product(id).into_iter().collect(),
            variadic: method.variadic,
            public: method.access == Access::Public && owner.access == Access::Public,
            focal: false,
        }
    }

    /// The type of what a test gives to a member of `owner`: a mock's, where a concrete class is a dependency.
    fn given(&self, ty: TypeId, owner: &Class, is_wiring: bool) -> TypeId {
        let (sources, catalog) = (self.sources, &self.offer.catalog);
        let is_mocked = |class: &ClassId| {
            let class = &self.classes[*class];
            catalog.services.contains(&owner.ty) && (is_wiring || class.file.is_none())
                || sources.seams.fakes(&class.source_name())
        };
        let class = self.classes.class_id(ty).filter(|_| sources.module(catalog.package).mockito.is_some());
        class.filter(is_mocked).and_then(|class| self.classes.mocks.get(&class)).copied().unwrap_or(ty)
    }

    fn initializer(&self, constructor: MethodId) -> Callable {
        let mut callable = self.callable(constructor);
        callable.params.insert(0, object_param(&self.classes[self.classes[constructor].owner]));
        Callable { is_method: true, form: Form::Initializer, results: Vec::new(), public: true, ..callable }
    }

    fn product(&self, id: MethodId) -> Option<TypeId> {
        let method = &self.classes[id];
        let made = method.is_constructor().then(|| self.classes[method.owner].ty);
        made.or(method.result.as_ref().map(|result| result.ty))
    }

    fn assignment(&self, id: FieldId, form: Form) -> Callable {
        let field = &self.classes[id];
        let owner = &self.classes[field.owner];
        let ty = self.given(field.typed.ty, owner, form == Form::Injection);
        Callable {
            package: owner.package.clone(),
            name: field.name.clone(),
            function: self.functions.get(&*format!("{}.{}=", owner.source_name(), field.name)).copied(),
            type_args: Vec::new(),
            is_method: true,
            form,
            params: vec![object_param(owner), Param { name: field.name.clone(), ty }],
            results: Vec::new(),
            variadic: false,
            public: field.access == Access::Public,
            focal: false,
        }
    }

    fn push(&mut self, member: Member, callable: Callable) {
        let marked: Vec<_> = match member {
            Member::Call(id) => self.classes[id].params.iter().map(|it| (&it.setting, &it.typed)).collect(),
            Member::Assign(id) => vec![(&self.classes[id].setting, &self.classes[id].typed)],
            Member::Serialize(_) => Vec::new(),
        };
        let (id, first) = (CallableId(self.offer.members.len() as u32), callable.params.len() - marked.len());
        for (index, (expression, typed)) in (first..).zip(marked) {
            let setting = expression.as_ref().and_then(|it| self.settings.value(it, typed));
            self.offer.catalog.settings.extend(setting.map(|setting| ((id, index), setting)));
        }
        self.offered.insert(member);
        self.offer.members.push(member);
        self.offer.catalog.callables.push(callable);
    }
}

/// A receiver or an outer object, named after its class.
fn object_param(class: &Class) -> Param {
    let name = class.simple_name();
    let capitals = name.chars().take_while(|letter| letter.is_ascii_uppercase()).count();
    let lowered = if capitals > 1 && capitals < name.len() { capitals - 1 } else { capitals };
    Param { name: name[..lowered].to_ascii_lowercase() + &name[lowered..], ty: class.ty }
}
