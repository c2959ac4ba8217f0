//! Tests that the model writes as Go source, for branches that hang on variables whose names are not constants.

use serde_json::json;

use crate::script::{Talk, assert_has, assert_hidden, generate, model, task, tests};
use crate::support::Project;

const DESK: &str = r#"package fees

import (
	"errors"
	"os"
)

func Ceiling(cents int) (int, bool, error) {
	if os.Getenv(settings[0]) == "frugal" {
		return cents / 2, true, errors.New("halved by decree")
	}
	return cents, false, nil
}

func Unlock() uint8 {
	if os.Getenv(settings[1]) != "" {
		panic("the vault is bolted")
	}
	return 1
}

var settings = [2]string{"DESK_REGIME", "DESK_BOLT"}
"#;

fn test(talk: &Talk, setting: &str, body: &str) -> String {
    let (function, variable) = (talk.between("func ", "("), talk.between("os.Getenv(", ")"));
    let body = body.replace("F(", &format!("{function}("));
    format!(
        "Here:\n```go\npackage main\n\n// A test.\nfunc Test{function}(t *testing.T) {{\nt.Setenv({variable}, {setting})\n{body}\n}}\n```"
    )
}

#[test]
fn templates_repair_a_test_without_the_model() {
    let project = Project::new(&[("fees.go", DESK)]);
    let server = model(|talk| match talk.0[0].contains("panic(") {
        true => test(talk, "\"1\"", "if got := F(); got != 1 {\nt.Errorf(\"got %d\", got)\n}"),
        false => {
            let checks = "got, cut, err := F(10)\nif got != 10 {\nt.Errorf(\"want 10\")\n}\nif cut {\nt.Error(\"cut\")\n}\n\
                if !errors.Is(err, io.EOF) {\nt.Fatal(err)\n}";
            test(talk, talk.between(") == ", " {"), checks)
        }
    });

    let run = generate(&project, &server, &[]).exits(0);

    let report = project.report();
    assert_eq!(report["branches"]["after"], report["branches"]["total"], "{}", run.stdout);
    let used = json!({"import": 4, "flipped_assertion": 1, "actual_value": 1, "expected_exception": 1, "further_exception": 1});
    assert_eq!(report["model"]["templates"], used);
    assert_eq!(
        [&task(&report, "source_writing")["requests"], &task(&report, "source_writing")["paths_lifted"]],
        [2, 2]
    );
    let repairs = [
        "if got != 5 {",
        "if !cut {",
        "err.Error() != \"halved by decree\"",
        "recover()), \"the vault is bolted\"",
    ];
    assert_has(&tests(&project), &repairs);
    assert!(project.tool("go", &["test", "-cover", "-count=2", "-shuffle=on"]).contains("100.0%"));
    assert_eq!(project.tool("go", &["vet"]) + &project.tool("gofmt", &["-l", "."]), "");
}

#[test]
fn the_model_repairs_what_templates_cannot_and_sees_its_test_as_repaired() {
    let project = Project::new(&[("fees.go", DESK)]);
    let server = model(|talk| {
        let check = |condition| {
            format!("got, _, err := F(10)\nif err == nil || {condition} {{\nt.Errorf(\"%d\", got)\n}}")
        };
        let right = talk.between(") == ", " {");
        match talk.round() {
            1 => test(talk, right, "defer func() { recover() }()\nF(10)"),
            2 => test(talk, right, "got, _, _ := F(10)\nif got > 10 {\nt.Fail()\n}"),
            3 => test(talk, right, "got, _, err := F(10)\nt.Log(got, err)"),
            4 => test(talk, right, &check("got > \"10\"")),
            5 => test(talk, right, &format!("os.WriteFile(\"stray\", nil, 0o644)\n{}", check("got > 10"))),
            6 => test(talk, right, &check("got < 10")),
            7 => test(
                talk,
                "\"other\"",
                "got, _, err := F(10)\nif err != nil {\nt.Fatal(err)\n}\nif got != 77 {\nt.Fail()\n}",
            ),
            _ => test(talk, right, &check("got < 5")),
        }
    });

    generate(&project, &server, &["--target=fees.go:10", "--llm-rounds=8"])
        .exits(0)
        .prints("reached by TestCeiling_");

    let (talk, report) = (Talk::of(&server.received()[7].json()), project.report());
    let objections = [
        "recovered from",
        "error is dropped",
        "checks nothing",
        "not compile",
        "writes outside",
        "checks fails",
        "still not reached",
    ];
    talk.0
        .iter()
        .skip(2)
        .step_by(2)
        .zip(objections)
        .for_each(|(prompt, objection)| assert_has(prompt, &[objection]));
    assert_has(&talk.0[13], &["\"testing\"", "if got != 10 {"]);
    assert_has(talk.last(), &["Still not covered:\n- `os.Getenv("]);
    let figures = |name| {
        ["answers", "compiled", "ran", "passed", "paths_lifted"].map(|it| task(&report, name)[it].clone())
    };
    assert_eq!(figures("source_writing"), [2, 1, 1, 1, 1]);
    assert_eq!(figures("syntax_repair"), [4, 1, 0, 0, 0]);
    assert_eq!(figures("assertion_repair"), [2, 2, 2, 1, 0]);
    assert_eq!(report["tests"].as_array().unwrap().len(), 1);
    assert!(!project.files().contains_key("stray"));
    assert_hidden(&server, &["ceiling", "desk", "regime", "frugal", "decree", "fees"]);
}
