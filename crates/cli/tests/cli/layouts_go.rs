//! Go projects with awkward names, values, layouts and ways of starting.

use std::os::unix::fs::symlink;

use crate::archive::{Server, assert_holds, assert_lacks};
use crate::support::Project;

#[test]
fn awkward_code_gets_tests_that_pass_the_stock_tools() {
    let project = Project::unpack(include_str!("fixtures/go_shapes.txt"));
    let windows = project.read("names/literals.go").replace('\n', "\r\n");
    project.write("names/literals.go", format!("\u{feff}{windows}"));
    let link = project.root().with_file_name("link");
    symlink(project.root(), &link).unwrap();
    let before = project.files();

    let arguments = ["generate", link.to_str().unwrap(), "--budget", "900"];
    project.run_with(&[("GOFLAGS", "-tags=premium")], &arguments).exits(0);

    let after = project.files();
    assert!(before.iter().all(|(name, text)| after[name] == *text));
    assert!(!after.contains_key("names/table_test.go"), "generated code gets no tests");
    let header = "// Copyright 2024 The Example Authors.\n// SPDX-License-Identifier: MIT\n\n// Expected";
    assert!(after["names/premium_test.go"].starts_with(header), "{}", after["names/premium_test.go"]);
    assert_holds(&after["names/generics_test.go"], &["lib.Token{"]);
    assert_holds(&after["names/literals_test.go"], &["math.NaN()", "math.MinInt64", r#""\xff\x00""#]);
    assert_holds(&after["names/unstable_test.go"], &[".Cents != "]);
    assert_lacks(&after["names/unstable_test.go"], &[".Day != ", ".ID != ", ".Where != ", ".Keys != "]);
    assert_eq!(project.tool("gofmt", &["-l", "internal", "names/premium_test.go"]), "");
    project.tool("go", &["vet", "-tags=premium", "./..."]);
    // The go command cannot measure a file that has a byte order mark.
    project.write("names/literals.go", windows);
    let profile = project.root().with_file_name("cover.out");
    let options = format!("-count=2 -shuffle=on -coverprofile={}", profile.display());
    project.tool("env", &[&format!("GOFLAGS={options}"), "sh", "-c", &project.test_command()]);
    let profile = std::fs::read_to_string(profile).unwrap();
    for name in before.keys() {
        let blocks =
            profile.lines().filter_map(|line| line.strip_prefix(&format!("example.com/fees/{name}:")));
        let numbers =
            |block: &str| Vec::from_iter(block.split(['.', ',', ' ']).map(|it| it.parse::<u32>().unwrap()));
        let covered: Vec<_> = blocks.map(numbers).filter(|it| it[5] > 0).map(|it| it[0]..=it[2]).collect();
        for line in project.marked_lines(name) {
            assert!(covered.iter().any(|it| it.contains(&line)), "{name}:{line}\n{}", project.explanations());
        }
    }
}

#[test]
fn a_package_that_cannot_compile_or_start_costs_only_its_own_tests() {
    let server = Server::start();
    let project = Project::unpack(&server.fill_in(include_str!("fixtures/go_starts.txt")));
    let token = "planted-7f3a9c41";

    let run = project.run_with(&[("SHOP_TOKEN", token)], &["generate", "--budget", "900"]).exits(0);

    assert!(!server.was_reached());
    assert_holds(
        &project.explanations(),
        &[
            "broken/broken.go:3",
            "a package that it imports cannot be built",
            "importer exits (SHOP_DSN is not set) as it is initialised",
            "the database refused $SHOP_TOKEN",
            "TestMain runs no test",
            "`isOnline`, which is set as the package starts",
        ],
    );
    assert_lacks(
        &project.files().into_values().chain([run.stdout, run.stderr]).collect::<String>(),
        &[token],
    );
    assert_holds(&project.read("dials/dials_test.go"), &["TestCheck", "conn = "]);
    assert_lacks(&project.read("dials/dials_test.go"), &["Status("]);
    // Its tests pass as well where the connection is made.
    assert_eq!(project.test_command(), "go test ./dials");
    project.tool("sh", &["-c", &project.test_command()]);
    assert!(server.was_reached());

    project.run(&["generate", "importer"]).refuses("SHOP_DSN is not set");
    project.run(&["generate", "--target", "broken/broken.go:3"]).refuses("does not compile");
}

#[test]
fn a_workspace_is_tested_from_its_root_and_a_vendored_module_alone() {
    let project = Project::unpack(include_str!("fixtures/go_workspace.txt"));

    project.run(&["generate", "--budget", "900"]).exits(0);

    assert_eq!(project.test_command(), "go test ./app './old lib'");
    project.tool("sh", &["-c", &project.test_command()]);
    assert_eq!(project.report()["branches"]["after"], project.report()["branches"]["total"]);
    project.tool("sh", &["-c", "cd 'old lib' && GOWORK=off go test"]);

    let run = project.run(&["generate", "apart"]).exits(0).prints("GOWORK=off go test .");
    assert_lacks(&run.stdout, &["vendor/"]);
    assert_holds(&project.read("apart/apart_test.go"), &["rates.Rate"]);
    project.tool("sh", &["-c", "cd apart && GOWORK=off go test ."]);
}

#[test]
fn a_module_that_needs_a_newer_go_is_refused() {
    let project = Project::fees();
    project.write("go.mod", "module example.com/fees\n\ngo 1.999\n");

    project
        .run_with(&[("GOTOOLCHAIN", "local")], &["generate"])
        .refuses("requires go >= 1.999")
        .refuses("nstall that");
}

#[test]
fn a_condition_too_hard_for_the_solver_holds_up_no_other() {
    let source = "package fees

func Split(a, b uint32) int {
	if a > 1 && b > 1 && uint64(a)*uint64(b) == 9223372036854775783 {
		return 1
	}
	return 0
}

func Flat(n int) int {
	return n + 1
}
";
    let project = Project::new(&[("fees.go", source)]);

    let run = project.run(&["generate", "--target=fees.go:5", "--target=fees.go:11", "--budget", "5"]);

    // The number is a prime, which a newer solver may be able to prove.
    assert!(matches!(run.code, Some(1 | 3)), "{}{}", run.stdout, run.stderr);
    assert_holds(&project.read("fees_test.go"), &["TestFlat"]);
}
