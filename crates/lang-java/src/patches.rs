//! Chooses the static methods that tests may mock.

mod outside;

use std::collections::BTreeMap;
use std::ops::Index;

use api::{Remedy, Seams};
use ir::{Callee, FunctionId, Global, GlobalId, Kind, Patch, Reach, Role, Signature, Span, TypeId};

use crate::classes::{Access, ClassId, ClassKind, Classes, Model};
use crate::source::{Module, Sources};

/// The resource that chooses how Mockito makes mocks.
const MOCK_MAKER: &str = "mockito-extensions/org.mockito.plugins.MockMaker";

#[derive(Default)]
pub(crate) struct Patches {
    methods: BTreeMap<GlobalId, StaticMethod>,
    /// The methods that would be mocked if their callers' modules could, each with the first such module.
    wanted: BTreeMap<String, usize>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StaticMethod {
    pub owner: ClassId,
    pub name: String,
    pub signature: String,
    pub params: Vec<TypeId>,
    /// For each parameter, the argument that decides what a generic method returns. Only such calls are mocked.
    pub selectors: Vec<Option<Selector>>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Selector {
    Class(TypeId),
    Text(String),
}

pub(crate) struct StaticCall {
    pub method: StaticMethod,
    /// The method's code, if it is the project's.
    pub function: Option<FunctionId>,
    /// As this call sees it.
    pub result: Option<TypeId>,
    pub place: (FunctionId, Span),
}

impl StaticMethod {
    /// As in [`Callee::External`].
    pub fn qualified_name(&self, classes: &Classes) -> String {
        format!("{}.{}", classes[self.owner].source_name(), self.name)
    }
}

impl Index<GlobalId> for Patches {
    type Output = StaticMethod;

    fn index(&self, global: GlobalId) -> &StaticMethod {
        &self.methods[&global]
    }
}

impl Module {
    /// The version of its Mockito, if that has `mockStatic`, which works only with the inline mock maker.
    pub(crate) fn mockito_with_statics(&self) -> Option<&str> {
        let version = self.test_library("mockito-core")?.strip_prefix("mockito-core-")?;
        version.split(['.', '-']).map_while(|part| part.parse::<u32>().ok()).ge([3, 4]).then_some(version)
    }

    /// The mock maker that the module's resources or libraries ask for.
    pub(crate) fn chosen_mock_maker(&self) -> Option<String> {
        let mut roots = self.test_resources.iter().chain(&self.resources);
        let chosen = roots.find_map(|root| std::fs::read_to_string(root.join(MOCK_MAKER)).ok());
        let mut libraries = ["mockito-inline", "mockito-subclass"].into_iter();
        chosen.or_else(|| libraries.find(|it| self.test_library(it).is_some()).map(str::to_owned))
    }

    pub(crate) fn can_mock_statics(&self) -> bool {
        let is_inline = |maker: String| maker.to_lowercase().contains("inline");
        self.mockito_with_statics().is_some()
            && self.chosen_mock_maker().map_or(self.mockito >= Some(5), is_inline)
    }
}

pub(crate) fn add(sources: &mut Sources, calls: Vec<StaticCall>, seams: &Seams) {
    let reaches = sources.program.reaches(|_, it| outside::of_operation(&sources.classes, &it.op));
    let able: Vec<bool> = sources.modules.iter().map(Module::can_mock_statics).collect();
    let mut known: BTreeMap<StaticMethod, usize> = BTreeMap::new();
    for call in calls {
        let Some(reach) = reach(sources, &call, &reaches, seams) else { continue };
        let name = match call.function {
            Some(function) => sources.program[function].key.clone(),
            None => call.method.qualified_name(&sources.classes),
        };
        let module = sources.module_index(sources.program.package_of(call.place.0));
        // A run gets past a helper that only varies, so that holds up no more than the clock inside it does.
        if !able[module] && (reach == Reach::Outside || call.function.is_none()) {
            sources.patches.wanted.entry(name.clone()).or_insert(module);
        }
        if able.contains(&true) {
            let index =
                *known.entry(call.method.clone()).or_insert_with(|| declare(sources, &call, name, reach));
            sources.program.patches[index].calls.insert(call.place);
        }
    }
}

/// `None` for a method that stays real.
fn reach(sources: &Sources, call: &StaticCall, reaches: &[Option<Reach>], seams: &Seams) -> Option<Reach> {
    let (classes, method) = (&sources.classes, &call.method);
    let (owner, name) = (&classes[method.owner], method.qualified_name(classes));
    let is_private =
        classes.method(method.owner, &method.signature).is_some_and(|it| it.access == Access::Private);
    // Mockito refuses the classes that it, or the JVM, cannot do without.
    let is_vital = owner.package == "java.lang" || owner.binary_name == "java.util.Arrays";
    if is_private
        || is_vital
        || owner.kind == ClassKind::Interface
        || seams.keeps_real(&name)
        || seams.keeps_real(&owner.source_name())
    {
        return None;
    }
    let is_plain = |ty: &TypeId| {
        classes.class_of(*ty).is_none_or(|class| !matches!(class.model, Model::Object | Model::Interface))
    };
    let found = match call.function {
        // One that takes objects has logic of its own, and the clock can be mocked inside it.
        Some(function) => reaches[function.index()].filter(|reach| {
            *reach == Reach::Outside || call.result.is_some() && method.params.iter().all(is_plain)
        }),
        None => outside::of_library_method(&name),
    };
    found.or(seams.patches(&name).then_some(Reach::Outside))
}

/// Gives the index of the new patch.
fn declare(sources: &mut Sources, call: &StaticCall, name: String, reach: Reach) -> usize {
    let (program, classes, method) = (&mut sources.program, &mut sources.classes, &call.method);
    let global = GlobalId(program.globals.len() as u32);
    let throws = (reach == Reach::Outside).then(|| {
        let checked = classes.method(method.owner, &method.signature).map(|it| it.throws.clone());
        let thrown = program.types.intern(&format!("#thrown(patch {})", global.0), Kind::Interface);
        program.types[thrown].role = Some(Role::Thrown);
        classes.thrown.insert(thrown, checked.unwrap_or_default());
        thrown
    });
    let results = call.result.into_iter().collect();
    let signature = Signature { params: method.params.clone(), results, variadic: false, throws };
    let ty = program.types.intern(&format!("#patch({})", global.0), Kind::Function(signature));
    program.globals.push(Global {
        package: classes[method.owner].source_name(),
        name: method.name.clone(),
        ty,
    });
    program.patches.push(Patch { global, name, function: call.function, reach, calls: Default::default() });
    sources.patches.methods.insert(global, method.clone());
    program.patches.len() - 1
}

pub(crate) fn remedy(sources: &Sources, callee: &Callee) -> Option<Remedy> {
    let name = match callee {
        Callee::Function(function, _) => &sources.program[*function].key,
        Callee::External(name, _) => name,
        _ => return None,
    };
    let module = &sources.modules[*sources.patches.wanted.get(name)?];
    let advice = match (module.mockito, module.mockito_with_statics()) {
        _ if module.chosen_mock_maker().is_some() => {
            "Switch to Mockito's inline mock maker, in 3.4 or later."
        }
        (Some(_), None) => "Move to Mockito 5, or to mockito-inline 3.4 or later.",
        _ => "Run again with --add-dependencies to add it.",
    };
    Some(Remedy { library: "mockito-inline".to_owned(), advice: advice.to_owned() })
}
