//! Runs cases on a small project with the real runner, and looks at the tests that are written for them.

mod notation;
mod style;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use api::{Case, Catalog, Depth, LoadOptions, Project, Source, Suite, Surroundings, Test, Verdict};
use pathsmith_lang_java::JavaProject;
use serde_json::json;

use self::notation::Notation;

const SHOP: &str = include_str!("fixture/shop.jsonl");

static PROJECT: LazyLock<JavaProject> = LazyLock::new(|| load(&fixture()));

fn fixture() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/emit/fixture")
}

fn load(directory: &Path) -> JavaProject {
    JavaProject::load(directory, &LoadOptions::default()).unwrap()
}

fn catalog<'a>(project: &'a JavaProject, package: &str) -> &'a Catalog {
    let program = project.program();
    project.sources().catalog(program.package_ids().find(|id| program[*id].path == package).unwrap())
}

fn cases(project: &JavaProject, package: &str, lines: &str) -> Vec<Case> {
    let notation = Notation { sources: project.sources(), catalog: catalog(project, package) };
    lines.lines().map(|line| notation.case(&serde_json::from_str(line).expect(line))).collect()
}

/// Each case is kept for the edges that no earlier one took.
fn emit(project: &JavaProject, package: &str, lines: &str) -> Suite {
    let (catalog, cases) = (catalog(project, package), cases(project, package, lines));
    let mut runner = project.harness(catalog.package).unwrap().start(Surroundings::Here).unwrap();
    let observations = runner.run(&cases, Depth::Full).unwrap();
    let mut seen = BTreeSet::new();
    let test = |(case, expected): (_, api::Observation)| {
        assert!(expected.end.is_testable(), "{case:?} ended {:?}", expected.end);
        let purpose = expected.edges().filter(|edge| seen.insert(*edge)).collect();
        Test { case, expected, purpose, source: Source::Search, emphasis: Default::default() }
    };
    project.emit(catalog, &cases.into_iter().zip(observations).map(test).collect::<Vec<_>>()).unwrap()
}

fn show(suite: &Suite) -> String {
    let mut shown = String::new();
    for (index, verdict) in suite.verdicts.iter().enumerate() {
        if let Verdict::Rejected(reason) = verdict {
            writeln!(shown, "rejected case {}: {reason}", index + 1).unwrap();
        }
    }
    for file in &suite.files {
        write!(shown, "==== {}\n{}", file.path, file.text).unwrap();
    }
    shown
}

/// The fixture's package `shop`, without its tests and with other test libraries.
fn copy_with(libraries: &[&str]) -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    let sources = Path::new("src/main/java/shop");
    fs::create_dir_all(directory.path().join(sources)).unwrap();
    for file in fs::read_dir(fixture().join(sources)).unwrap().flatten() {
        fs::copy(file.path(), directory.path().join(sources).join(file.file_name())).unwrap();
    }
    let mut pom = fs::read_to_string(fixture().join("pom.xml")).unwrap();
    let dependency = |library: &&str| {
        let parts =
            ["groupId", "artifactId", "version", "scope"].into_iter().zip(library.split(':').chain(["test"]));
        let parts: String = parts.map(|(tag, text)| format!("<{tag}>{text}</{tag}>")).collect();
        format!("<dependency>{parts}</dependency>")
    };
    let declared = pom.find("<dependency>").unwrap()..pom.find("</dependencies>").unwrap();
    pom.replace_range(declared, &libraries.iter().map(dependency).collect::<String>());
    fs::write(directory.path().join("pom.xml"), pom).unwrap();
    directory
}

/// The tests of the fixture's service and of some values, where the project has other test libraries.
fn emit_with(libraries: &[&str]) -> String {
    let directory = copy_with(libraries);
    let is_chosen = |line: &&str| ["Shipping", "require", "count"].iter().any(|it| line.contains(it));
    let lines: Vec<_> = SHOP.lines().filter(is_chosen).collect();
    show(&emit(&load(directory.path()), "shop", &lines.join("\n")))
}

#[test]
fn services_objects_and_values() {
    insta::assert_snapshot!(show(&emit(&PROJECT, "shop", SHOP)));
}

#[test]
fn state_is_asserted_through_copies_views_and_sizes() {
    let lines = [
        json!({"Shelf.add": [{"Shelf(": []}, "Emma"]}),
        json!({"Shelf.lend": [{"Shelf(": []}, "Emma"]}),
        json!({"Shelf.raise": [{"Shelf(": []}, 45]}),
        json!({"Shelf.retire": [{"Shelf(": []}]}),
    ];
    let tests = show(&emit(&PROJECT, "store", &lines.map(|line| line.to_string()).join("\n")));
    let assertions: Vec<_> = tests.lines().map(str::trim).filter(|it| it.starts_with("assert")).collect();
    assert_eq!(
        assertions,
        [
            r#"assertEquals(Collections.singletonList("Emma"), shelf.getTitles());"#,
            "assertEquals(1, shelf.getLoanCount());",
            "assertArrayEquals(new int[] {45, 30}, shelf.getHeights());",
            "assertArrayEquals(new int[] {30, 0}, shelf.getHeights());",
        ],
        "{tests}"
    );
    let made = show(&emit(&PROJECT, "store", r#"{"Shelf(": []}"#));
    assert!(made.contains("assertEquals(0, shelf.getLoanCount());"), "{made}");
}

#[test]
fn a_case_is_spelled_on_one_line() {
    let case = &cases(&PROJECT, "shop", r#"{"Parcel.label": [{"Parcel(": [1]}, "glass\n"]}"#)[0];
    assert_eq!(
        PROJECT.spell(catalog(&PROJECT, "shop"), case),
        r#"Parcel parcel = new Parcel(1); parcel.label("glass\n")"#
    );
}

#[test]
fn an_unfit_test_is_weakened_or_rejected_alone() {
    let outside = tempfile::tempdir().unwrap();
    let path = outside.path().join("saved");
    let lines = [
        json!({"Moods.shout": ["title"]}),
        json!({"Moods.fields": []}),
        json!({"Moods.twice": [21]}),
        json!({"Moods.quit": []}),
        json!({"Moods.relocate": []}),
        json!({"Moods.save": [path]}),
        json!({"Moods.doze": []}),
        json!({"Bell.ring": []}),
    ];
    let suite = emit(&PROJECT, "hazards", &lines.map(|line| line.to_string()).join("\n"));
    assert!(!path.exists());
    insta::assert_snapshot!(show(&suite).replace(&*outside.path().to_string_lossy(), "<outside>"));
}

#[test]
fn an_old_junit_4() {
    insta::assert_snapshot!(emit_with(&["junit:junit:4.12", "org.mockito:mockito-core:4.11.0"]));
}

#[test]
fn mockitos_extension_and_springs_utilities() {
    insta::assert_snapshot!(emit_with(&[
        "org.junit.jupiter:junit-jupiter:5.13.4",
        "org.mockito:mockito-junit-jupiter:5.20.0",
        "org.springframework:spring-test:5.3.39",
    ]));
}
