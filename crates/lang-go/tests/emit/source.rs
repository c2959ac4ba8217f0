//! The source that is written, as snapshots.

use api::Project;

use crate::{Fixture, show};

fn emitted(name: &str) -> String {
    let fixture = Fixture::new(name);
    show(&fixture.emit(&fixture.tests()))
}

#[test]
fn a_service_with_dependencies() {
    insta::assert_snapshot!(emitted("service"));
}

#[test]
fn every_kind_of_input_and_result() {
    insta::assert_snapshot!(emitted("values"));
}

#[test]
fn an_old_module_whose_names_are_in_the_way() {
    insta::assert_snapshot!(emitted("crowded"));
}

#[test]
fn a_case_is_spelled_on_one_line() {
    let fixture = Fixture::new("values");
    let spell = |test: &api::Test| fixture.project.spell(fixture.harness.catalog(), &test.case);
    insta::assert_snapshot!(fixture.tests().iter().map(spell).collect::<Vec<_>>().join("\n"));
}

#[test]
fn cases_that_change_different_types_behind_one_interface_each_check_their_own() {
    let source = emitted("mixed");

    assert!(!source.contains("rejected"), "{source}");
    assert!(source.contains("Ticks: 1") && source.contains(".(*Power)"), "{source}");
}
