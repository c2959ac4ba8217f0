//! What records hold.

use std::process::Command;

use api::{LoadOptions, Project};
use pathsmith_lang_java::JavaProject;
use serde_json::{Value as Json, json};

use crate::fixture::{Collector, Recorded, SHOP, succeed};

#[test]
fn dependencies_are_recorded_with_their_answers() {
    let recorded = Recorded::scene("dependencies", "include=shop.Desk.total\ninclude=*.size\ntrace=0");
    assert_eq!(recorded.printed, succeed(&mut SHOP.scene("dependencies")));
    insta::assert_snapshot!(recorded.lines.join("\n").replace(",\"calls\"", "\n  ,\"calls\""));
}

#[test]
fn values_are_read_without_running_the_programs_code_or_taking_its_locks() {
    let recorded = Recorded::scene("values", "exclude=*<init>");
    assert_eq!(recorded.printed, "touches: 0\n");
    let values = |record: Json| {
        let arguments = record["arguments"].as_array().unwrap().iter();
        arguments.map(|it| it["value"].to_string()).collect::<Vec<_>>().join(" ")
    };
    insta::assert_snapshot!(recorded.json().into_iter().map(values).collect::<Vec<_>>().join("\n"));
}

#[test]
fn a_trace_has_the_engines_sites_and_none_from_inside_a_dependency() {
    let project = JavaProject::load(&SHOP.root, &LoadOptions::default()).unwrap();
    let program = project.program();
    let describe = |branch: &Json| {
        let name = branch["function"].as_str().unwrap_or("shop.Desk.total").trim_start_matches("shop.");
        let mut sites = program.sites.iter().filter(|site| program[site.function].name == name);
        sites.nth(branch["site"].as_u64().unwrap() as usize).unwrap().describe(branch["taken"] == true)
    };
    let total = Recorded::scene("dependencies", "").calls("Desk.total").remove(0);
    let trace: Vec<_> = total["trace"].as_array().unwrap().iter().map(describe).collect();
    insta::assert_snapshot!(trace.join("\n"));
}

#[test]
fn concurrent_calls_of_one_object_each_get_their_own_answers() {
    let totals = Recorded::scene("crowd", "").calls("Desk.total");
    assert_eq!(totals.len(), 400);
    for record in totals {
        let finds = record["calls"].as_array().unwrap().iter().filter(|call| call["method"] == "find");
        let answered: Vec<_> = finds.map(|call| call["results"][0]["sku"].clone()).collect();
        assert_eq!(json!(answered), record["arguments"][0]["value"]);
    }
}

#[test]
fn sampling_takes_the_first_calls_and_then_follows_the_rate() {
    assert_eq!(Recorded::scene("crowd", "first=7\nrate=0").calls("Desk.total").len(), 7);
}

#[test]
fn maven_tests_are_recorded_beside_mockito_and_jacoco() {
    let mut maven = Command::new("mvn");
    let recorded = Collector::new("").record(maven.args(["--batch-mode", "test"]).current_dir(&SHOP.root));
    assert!(recorded.printed.contains("Tests run: 2, Failures: 0, Errors: 0"), "{}", recorded.printed);
    assert!(SHOP.root.join("target/jacoco.exec").metadata().unwrap().len() > 0);
    let sizes = recorded.calls("Desk.size");
    assert_eq!(sizes.len(), 1, "{:?}", recorded.lines);
    assert_eq!((&sizes[0]["calls"][0]["results"], &sizes[0]["results"]), (&json!([12.25]), &json!([2])));
}
