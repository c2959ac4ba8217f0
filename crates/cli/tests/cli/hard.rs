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
