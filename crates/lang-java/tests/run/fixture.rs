//! One loaded project, and runners of it that are driven by names.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use api::{
    Case, Depth, Effects, End, Harness, Invocation, LoadOptions, Observation, Project, Runner, Surroundings,
    Value,
};
use ir::{Edge, PackageId, SiteKind, TypeId};
use pathsmith_lang_java::JavaProject;

pub const PACKAGE: PackageId = PackageId(0);
pub static PROJECT: LazyLock<JavaProject> =
    LazyLock::new(|| JavaProject::load(&root(), &LoadOptions::default()).unwrap());
static HARNESS: LazyLock<Box<dyn Harness>> = LazyLock::new(|| PROJECT.harness(PACKAGE).unwrap());

pub struct Jvm(Box<dyn Runner>);

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/run/project")
}

/// A constructor goes by its key, such as `shop.Values.Node`.
pub fn call<const N: usize>(name: &str, args: [Value; N]) -> Invocation {
    let catalog = HARNESS.catalog();
    let is_named = |id: &api::CallableId| match &catalog[*id] {
        it if it.form == api::Form::Constructor => {
            PROJECT.program().types[it.results[0]].key == name && it.params.len() == N
        }
        it => it.name == name && it.focal,
    };
    let callable = catalog.callable_ids().find(is_named).unwrap_or_else(|| panic!("no {name}"));
    Invocation { callable, args: args.into() }
}

pub fn ty(key: &str) -> TypeId {
    PROJECT.program().types.find(key).unwrap_or_else(|| panic!("no {key}"))
}

pub fn pointer(value: Value) -> Value {
    Value::Pointer(Box::new(value))
}

pub fn string(text: impl AsRef<[u8]>) -> Value {
    pointer(Value::text(text))
}

/// The conditions that held, as the source has them.
pub fn conditions(edges: impl IntoIterator<Item = Edge>) -> Vec<&'static str> {
    let program = PROJECT.program();
    let edges = edges.into_iter().filter(|edge| program[edge.site()].kind == SiteKind::Condition);
    edges.map(|edge| program[edge.site()].describe(edge.taken())).collect()
}

impl Jvm {
    pub fn start(surroundings: Surroundings) -> Self {
        Self(HARNESS.start(surroundings).unwrap())
    }

    pub fn here() -> Self {
        Self::start(Surroundings::Here)
    }

    pub fn run(&mut self, call: Invocation, depth: Depth) -> Observation {
        self.0.run(&[Case::new(call.callable, call.args)], depth).unwrap().remove(0)
    }

    pub fn observe<const N: usize>(&mut self, name: &str, args: [Value; N]) -> Observation {
        self.run(call(name, args), Depth::Full)
    }

    #[track_caller]
    pub fn effects<const N: usize>(&mut self, name: &str, args: [Value; N]) -> Effects {
        let observation = self.observe(name, args);
        assert_eq!(observation.end, End::Returned, "{name}");
        observation.effects.unwrap()
    }

    #[track_caller]
    pub fn result<const N: usize>(&mut self, name: &str, args: [Value; N]) -> Value {
        self.effects(name, args).results.remove(0)
    }
}
