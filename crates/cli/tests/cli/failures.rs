//! A fault in the work on one package or file costs only its own tests.

use std::time::Duration;

use api::{Case, Catalog, Harness, Language, LoadOptions, Reason, Result, Suite, Test, TestFile, Warning};
use ir::{Edge, PackageId, Program};

use crate::support::Project;

/// The real Go front end, except that it panics at the package `broken` and at the function `Unwritable`.
struct Faulty(Box<dyn api::Project>);

impl api::Project for Faulty {
    fn program(&self) -> &Program {
        self.0.program()
    }

    fn warnings(&self) -> Vec<Warning> {
        self.0.warnings()
    }

    fn harness(&self, package: PackageId) -> Result<Box<dyn Harness>> {
        assert!(self.program()[package].name != "broken", "no harness");
        self.0.harness(package)
    }

    fn existing_coverage(&self, package: PackageId) -> Result<Vec<Edge>> {
        self.0.existing_coverage(package)
    }

    fn emit(&self, catalog: &Catalog, tests: &[Test]) -> Result<Suite> {
        assert!(tests.iter().all(|test| catalog[test.case.callable].name != "Unwritable"), "no source");
        self.0.emit(catalog, tests)
    }

    fn examine(&self, catalog: &Catalog, files: &[TestFile], work: &mut api::Examination) -> Result<()> {
        self.0.examine(catalog, files, work)
    }

    fn spell(&self, catalog: &Catalog, case: &Case) -> String {
        self.0.spell(catalog, case)
    }
}

#[test]
fn the_other_packages_and_files_still_get_their_tests() {
    let source = |package: &str, name: &str| {
        format!("package {package}\n\nfunc {name}(n int) int {{ return n + 1 }}\n")
    };
    let project = Project::new(&[
        ("broken/a.go", &source("broken", "Lost")),
        ("shop/a.go", &source("shop", "Unwritable")),
        ("shop/b.go", &source("shop", "Sound")),
    ]);
    let loaded = Faulty(lang_go::Go.load(&project.root(), &LoadOptions::default()).unwrap());
    let options = engine::Options { budget: Duration::from_secs(600), jobs: 1, ..Default::default() };

    let report = engine::generate(&loaded, &options, &api::Silent).unwrap().report;

    assert_eq!(Vec::from_iter(report.tests.iter().map(|test| &*test.function)), ["Sound"]);
    let reasons: Vec<_> = report.files.iter().flat_map(|file| &file.open).map(|open| &open.reason).collect();
    let expected = [
        Reason::PackageFailed("a fault in Pathsmith: no harness".into()),
        Reason::Rejected("a fault in Pathsmith: no source".into()),
    ];
    assert_eq!(reasons, Vec::from_iter(&expected));
}
