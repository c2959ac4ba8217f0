//! What a front end gives the engine.

use std::path::{Path, PathBuf};

use ir::{Edge, FileId, PackageId, Program};

use crate::{Case, Catalog, Depth, Observation, Outline, Recorder, Result, Suite, Test, Vocabulary, Warning};

pub trait Language {
    fn name(&self) -> &'static str;

    /// Whether `directory` is, or lies in, a project of this language.
    fn detects(&self, directory: &Path) -> bool;

    /// Checks the toolchain.
    fn diagnose(&self) -> Vec<Diagnosis>;

    fn load(&self, directory: &Path, options: &LoadOptions) -> Result<Box<dyn Project>>;

    /// What loading with these [`LoadOptions::files`] would read. It compiles nothing. `None` if that is not known.
    fn inputs(&self, _directory: &Path, _files: &[String]) -> Option<crate::Inputs> {
        None
    }

    /// The changes to build files that would give the project the test libraries that it lacks.
    fn missing_dependencies(&self, _directory: &Path) -> Result<Vec<BuildEdit>> {
        Ok(Vec::new())
    }

    /// The changes to build files that would give the project the libraries that `seams` asks for.
    fn seam_dependencies(&self, _directory: &Path, _seams: &crate::Seams) -> Result<Vec<BuildEdit>> {
        Ok(Vec::new())
    }

    /// Those of the files that are compiled into the project's packages, and are not tests. Paths start at `directory`.
    fn sources_among(&self, _directory: &Path, files: &[String]) -> Result<Vec<String>> {
        Ok(files.to_vec())
    }

    /// `None` if programs in this language cannot be recorded.
    fn recorder(&self) -> Option<&dyn Recorder> {
        None
    }
}

#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// Selects only the packages that hold these files, relative to the directory. Empty selects all below it.
    pub files: Vec<String>,
    /// Runs the project's code even where it cannot be confined.
    pub unconfined: bool,
    pub seams: crate::Seams,
    /// Lists the mutants of the selected packages, and builds them into the harnesses.
    pub mutants: bool,
    /// The project is loaded and built as if these had been made, in order.
    pub edits: Vec<BuildEdit>,
    /// What the user has said of how new tests are written.
    pub style: crate::Style,
}

#[derive(Clone, Debug)]
pub struct BuildEdit {
    /// Absolute.
    pub path: PathBuf,
    /// Empty for a file that does not exist yet.
    pub before: Vec<u8>,
    pub after: Vec<u8>,
    /// What it adds, for people to read.
    pub additions: Vec<String>,
    /// The edit is not made if no new test file holds this text, and no later edit is made.
    pub only_for: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Diagnosis {
    pub subject: String,
    pub found: String,
    /// What to do about it; `None` when all is well.
    pub advice: Option<String>,
}

pub trait Project: Sync {
    fn program(&self) -> &Program;

    /// What loading had to leave out.
    fn warnings(&self) -> Vec<Warning>;

    /// What a test may do in a package, before any compiler has confirmed it.
    fn catalog(&self, package: PackageId) -> Result<Catalog> {
        Ok(self.harness(package)?.catalog().clone())
    }

    /// Builds what is needed to run cases in a package.
    fn harness(&self, package: PackageId) -> Result<Box<dyn Harness>>;

    /// Says that tests of the package will be emitted, so that what verifies them may start in the meantime.
    fn expect_tests(&self, _package: PackageId) {}

    /// The edges that the package's existing tests take. They run in the sandbox.
    fn existing_coverage(&self, package: PackageId) -> Result<Vec<Edge>>;

    /// Runs existing tests of a package in the sandbox, under the recorder, and gives unmasked captures as JSON
    /// Lines. Each of `tests`, named as in [`crate::Verdict::Kept`], gets one with the calls that it makes itself.
    /// With none named, there is one for all tests, which also has the calls inside those.
    fn record_tests(&self, _package: PackageId, _tests: &[String]) -> Result<Vec<Vec<u8>>> {
        Ok(Vec::new())
    }

    /// Writes the tests as source and verifies them, leaving the project untouched.
    fn emit(&self, catalog: &Catalog, tests: &[Test]) -> Result<Suite>;

    /// For tests of one case, which expect different things, the lines of source with which each would assert.
    /// `None` for one that cannot be written.
    fn assertions(&self, _catalog: &Catalog, tests: &[Test]) -> Vec<Option<Vec<String>>> {
        vec![None; tests.len()]
    }

    /// Lends `work` a way to try tests that a model wrote, beside the new files that the package is getting.
    fn examine(
        &self,
        catalog: &Catalog,
        files: &[crate::TestFile],
        work: &mut crate::Examination,
    ) -> Result<()>;

    /// A case as source, on one line, for people to read.
    fn spell(&self, catalog: &Catalog, case: &Case) -> String;

    /// Whether a test decides what this library call gives, through a request, a script or a patch.
    fn controls(&self, _callee: &ir::Callee) -> bool {
        false
    }

    /// The library that would let a test control calls of `callee`, if one would and it is not in use.
    fn remedy(&self, _callee: &ir::Callee) -> Option<crate::Remedy> {
        None
    }

    /// Gives all of a run's new files the project's licence header and format, which changes nothing that they do.
    fn conform(&self, _files: &mut [crate::TestFile]) -> Result<crate::Conformity> {
        Ok(crate::Conformity::default())
    }

    /// The exact shell command that runs these new files' tests, from the directory that was loaded.
    fn test_command(&self, _files: &[crate::TestFile]) -> Option<String> {
        None
    }

    /// The tests that the selected packages have, in order of file and line. They are read, and not compiled.
    fn written_tests(&self) -> Result<Vec<crate::WrittenTest>> {
        Ok(Vec::new())
    }

    /// A way to try assertions in one of them. `example` is a test whose assertion library they are to use.
    fn rehearse<'a>(
        &'a self,
        test: &'a crate::WrittenTest,
        _example: &crate::WrittenTest,
    ) -> Result<Box<dyn crate::Rehearsal + 'a>> {
        Err(crate::Error::internal(&test.name, "this front end cannot run it"))
    }

    /// The imports and declarations of a test file, in order. It need not compile.
    fn test_members(&self, _source: &str) -> Vec<crate::upkeep::Member> {
        Vec::new()
    }

    /// A way to run and repair the generated tests that the project has. Each thread takes its own.
    fn upkeep(&self) -> Result<Box<dyn crate::upkeep::Upkeep + '_>> {
        Err(crate::Error::internal("reading generated tests", "this front end cannot run them"))
    }

    /// Says, before any test is written, which other shards write into the same packages.
    fn share(&self, _sharing: crate::Sharing) {}

    /// What the simplifier needs to know of a file.
    fn outline(&self, _file: FileId) -> Result<Outline> {
        Ok(Outline::default())
    }

    fn vocabulary(&self) -> Vocabulary {
        Vocabulary::default()
    }
}

pub trait Harness: Send + Sync {
    fn catalog(&self) -> &Catalog;

    /// Starts a fresh process.
    fn start(&self, surroundings: Surroundings) -> Result<Box<dyn Runner>>;

    /// Takes over a process that was [handed on](Runner::hand_on), or else starts one here.
    fn start_warm(&self) -> Result<Box<dyn Runner>> {
        self.start(Surroundings::Here)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surroundings {
    Here,
    /// Another time zone, locale, environment and date, to expose cases that depend on them.
    Elsewhere,
}

pub trait Runner: Send {
    /// Runs the cases in order. A process that hangs or dies is replaced, and the rest still run.
    fn run(&mut self, cases: &[Case], depth: Depth) -> Result<Vec<Observation>>;

    /// Leaves the process to the next package, where the language allows that.
    fn hand_on(self: Box<Self>) {}
}
