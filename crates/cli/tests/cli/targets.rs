use crate::support::{Project, target};

#[test]
fn a_reached_line_exits_with_0_and_gets_one_test() {
    let project = Project::fees();
    project.run(&["generate", &target("solved")]).exits(0).prints("reached by Test").prints("Wrote 1 test ");
    assert!(project.covers("solved"));
    project.run(&["generate", &target("solved")]).exits(0).prints("already covered").prints("No new tests");
}

#[test]
fn an_unreachable_line_exits_with_3() {
    let project = Project::fees();
    project.run(&["generate", &target("dead")]).exits(3).prints("No new tests");
    assert_eq!(project.report()["targets"][0]["status"]["kind"], "unreachable");
}

#[test]
fn a_missed_line_exits_with_1_even_beside_an_unreachable_one() {
    let run = Project::waiver().run(&["generate", &target("never"), &target("hashed"), "--budget", "2"]);
    run.exits(1).prints("not reached").prints("no input can run it");
}

#[test]
fn a_line_that_cannot_be_a_target_exits_with_2() {
    let project = Project::fees();
    let before = project.files();
    for (typed, cause) in [
        ("fees.go", "is not FILE:LINE"),
        ("fees.go:0", "is not FILE:LINE"),
        ("gone.go:3", "there is no file gone.go"),
        ("fees.go:2", "fees.go:2"),
        ("fees.go:999", "fees.go:999"),
        ("go.mod:1", "go.mod"),
    ] {
        project.run(&["generate", "--target", typed]).refuses(cause);
    }
    assert_eq!(project.files(), before);
}
