//! Branches that need the solver, the search or a careful proof. The fixture's comments give the answers.

use std::collections::BTreeSet;

use crate::support::Project;

const HARD: &str = include_str!("fixtures/hard.go.txt");

fn marked(comment: &str) -> BTreeSet<u64> {
    (1..).zip(HARD.lines()).filter(|(_, line)| line.ends_with(comment)).map(|(number, _)| number).collect()
}

#[test]
fn every_hard_line_is_reached_and_exactly_the_dead_ones_are_proved_so() {
    let project = Project::new(&[("fees.go", HARD)]);
    // The budget is far more than it needs, so that a slow machine changes nothing.
    project.run(&["generate", "--budget", "900"]).exits(0);

    let profile = project.scratch().join("cover.out");
    project.tool("go", &["test", "-count=2", "-shuffle=on", "-coverprofile", profile.to_str().unwrap()]);
    let mut covered = BTreeSet::new();
    for block in std::fs::read_to_string(profile).unwrap().lines().skip(1) {
        let numbers: Vec<u64> = block.split([':', '.', ',', ' ']).filter_map(|it| it.parse().ok()).collect();
        covered.extend((numbers[0]..=numbers[2]).filter(|_| numbers[5] > 0));
    }
    assert_eq!(&marked("// reach") - &covered, BTreeSet::new(), "lines not reached");

    let claimed: BTreeSet<u64> =
        serde_json::from_value(project.report()["files"][0]["unreachable_lines"].clone()).unwrap();
    assert_eq!(claimed, marked("// dead"));
}

#[test]
fn a_technique_that_is_turned_off_finds_no_input() {
    let source = "package fees\n\nfunc IsDue(day int32) bool {\n\tif day*7919^day == SUM {\n\t\treturn true\n\t}\n\treturn day > 3\n}\n";
    let project = Project::new(&[("fees.go", &source.replace("SUM", &((4242 * 7919) ^ 4242).to_string()))]);
    let is_solved = |more: &[&str]| {
        let arguments = [&["generate", "--dry-run", "--no-mutants", "--format=json"], more].concat();
        let report = project.run(&arguments).exits(0).json();
        report["tests"].as_array().unwrap().iter().any(|test| test["source"] == "solver")
    };
    assert!(is_solved(&["--without", "search"]));
    assert!(!is_solved(&["--without", "solver"]));
}

#[test]
fn java_branches_behind_a_crash_with_several_causes_are_reached() {
    let project = Project::unpack(include_str!("fixtures/hard_java.txt")).with_pom();
    let targets = ["Painter#shade", "Painter#band", "$Inks$Table#of"].map(|it| format!("--target={it}"));
    let arguments: Vec<&str> =
        ["generate", "--budget=600"].into_iter().chain(targets.iter().map(|it| &**it)).collect();

    project.run(&arguments).exits(0);

    assert!(project.files().contains_key("src/test/java/shop/InksTableTest.java"));
}

#[test]
fn java_objects_are_compared_serialized_and_reflected_on() {
    let project = Project::unpack(include_str!("fixtures/objects_java.txt")).with_pom();
    let methods = [
        "Label#equals",
        "Label#readObject",
        "Label#writeObject",
        "Finish#readResolve",
        "Columns#width",
        "Columns#kinds",
        "Columns#isStored",
    ];
    let targets = methods.map(|it| format!("--target={it}"));
    let arguments: Vec<&str> =
        ["generate", "--budget=600"].into_iter().chain(targets.iter().map(|it| &**it)).collect();

    project.run(&arguments).exits(0);

    let expected = [
        ("Label", "label.equals(label)"),
        ("Label", "Label copy = serializedCopy(label, Label.class);"),
        ("Label", "assertEquals(label, copy);"),
        ("Label", "assertEquals(2, copy.getPrints());"),
        ("Finish", "assertSame(Finish.GLOSS, copy);"),
        ("Columns", "assertEquals(2, result.length);"),
        ("Columns", "TypeVariable<?> type ="),
        ("Columns", "AbstractList.class.getDeclaredField(\"modCount\")"),
    ];
    for (class, code) in expected {
        let tests = project.read(&format!("src/test/java/shop/{class}Test.java"));
        assert!(tests.contains(code), "no {code} in {tests}");
    }
    assert_eq!(project.read("src/test/java/shop/LabelTest.java").matches("void serializedCopy").count(), 1);
    assert_eq!(project.report()["findings"].as_array().unwrap().len(), 0);
}

#[test]
fn code_that_reads_json_gets_documents_of_its_own_words() {
    let source = "package fees\n\nimport \"encoding/json\"\n\nfunc IsWaivedInJSON(text string) bool {\n\
        \tvar fee map[string]map[string]any\n\tif json.Unmarshal([]byte(text), &fee) != nil {\n\t\treturn false\n\t}\n\
        \tif fee[\"terms\"][\"waiver\"] != nil {\n\t\treturn true\n\t}\n\treturn false\n}\n";
    let project = Project::new(&[("fees.go", source)]);

    project.run(&["generate", "--target=fees.go:11", "--budget=600"]).exits(0);

    assert!(project.read("fees_test.go").contains(r#""terms":{"#));
}
