//! A package's harness, driven by names.

use std::path::{Path, PathBuf};

use api::{
    CallableId, Case, Depth, Effects, End, Harness, Invocation, LoadOptions, Observation, Project, Runner,
    Surroundings, Value,
};
use ir::{Edge, GlobalId, PackageId, Program, TypeId};
use pathsmith_lang_go::GoProject;

pub struct Fixture {
    pub runner: Box<dyn Runner>,
    pub harness: Box<dyn Harness>,
    pub project: GoProject,
}

pub fn module() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/run/module")
}

/// The project, and the package that holds the file.
pub fn load(root: &Path, file: &str) -> (GoProject, PackageId) {
    let options = LoadOptions { files: vec![file.to_owned()], ..LoadOptions::default() };
    let project = GoProject::load(root, &options).unwrap();
    let package = project.program().files.iter().find(|it| it.path == file).unwrap().package;
    (project, package)
}

/// The conditions that held, as the source has them.
pub fn conditions(program: &Program, edges: impl IntoIterator<Item = Edge>) -> Vec<&str> {
    let edges = edges.into_iter().filter(|edge| program[edge.site()].kind == ir::SiteKind::Condition);
    edges.map(|edge| program[edge.site()].describe(edge.taken())).collect()
}

impl Fixture {
    pub fn new(root: &Path, file: &str) -> Self {
        let (project, package) = load(root, file);
        let harness = project.harness(package).unwrap();
        Self { runner: harness.start(Surroundings::Here).unwrap(), harness, project }
    }

    pub fn callable(&self, name: &str) -> CallableId {
        let catalog = self.harness.catalog();
        catalog.callable_ids().find(|id| catalog[*id].name == name).unwrap_or_else(|| panic!("no {name}"))
    }

    pub fn global(&self, name: &str) -> GlobalId {
        GlobalId(self.project.program().globals.iter().position(|it| it.name == name).unwrap() as u32)
    }

    pub fn ty(&self, key: &str) -> TypeId {
        self.project.program().types.find(key).unwrap_or_else(|| panic!("no {key}"))
    }

    pub fn case<const N: usize>(&self, name: &str, args: [Value; N]) -> Case {
        Case::new(self.callable(name), args.into())
    }

    pub fn invocation<const N: usize>(&self, name: &str, args: [Value; N]) -> Invocation {
        Invocation { callable: self.callable(name), args: args.into() }
    }

    pub fn run(&mut self, case: Case, depth: Depth) -> Observation {
        self.runner.run(&[case], depth).unwrap().remove(0)
    }

    pub fn observe<const N: usize>(&mut self, name: &str, args: [Value; N]) -> Observation {
        self.run(self.case(name, args), Depth::Full)
    }

    #[track_caller]
    pub fn effects<const N: usize>(&mut self, name: &str, args: [Value; N]) -> Effects {
        let observation = self.observe(name, args);
        assert_eq!(observation.end, End::Returned);
        observation.effects.unwrap()
    }

    #[track_caller]
    pub fn results<const N: usize>(&mut self, name: &str, args: [Value; N]) -> Vec<Value> {
        self.effects(name, args).results
    }
}
