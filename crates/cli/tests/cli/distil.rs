//! `pathsmith traffic`.

use serde_json::json;

use crate::handlers::{HAR, PERSONAL};
use crate::schema;
use crate::support::{Project, target};

fn calls(count: usize) -> String {
    let call = |number: usize| {
        let (code, is_rare) = (format!("SPRING-{number}"), number == count - 1);
        let arguments = json!([{"name": "code", "value": code}, {"name": "email", "value": format!("odile{number}@courriel.fr")}]);
        let trace =
            json!([{"site": 0, "taken": true}, {"site": 1, "taken": false}, {"site": 2, "taken": is_rare}]);
        json!({"version": 1, "package": "example.com/fees", "function": "Waived", "arguments": arguments, "trace": trace})
    };
    (0..count).map(|number| format!("{}\n", call(number))).collect()
}

#[test]
fn distilling_writes_a_few_masked_records_and_a_pool_in_the_published_format() {
    let project = Project::new(&[("all.jsonl", &calls(500))]);

    let run = project.run(&["traffic", "distil", "all.jsonl", "--out", "few.jsonl"]);

    run.exits(0).prints("Kept 4 of 500 records, and the values of 2 fields");
    let text = &project.files()["few.jsonl"];
    assert!(text.contains("SPRING-499") && text.contains("SPRING-20") && !text.contains("odile"), "{text}");
    assert!(text.lines().all(|line| schema::matches("capture", &line.parse().unwrap())), "{text}");
}

#[test]
fn a_distilled_pool_serves_a_function_that_has_no_traffic() {
    let project = Project::waiver();
    let other = |code| json!({"version": 1, "package": "p", "function": "Other", "arguments": [{"name": "promoCode", "value": code}]});
    project.write(
        "all.jsonl",
        ["one", "two", "staff-2025-kx9"].map(|code| format!("{}\n", other(code))).concat(),
    );

    project
        .run(&["traffic", "distil", "all.jsonl", "--per-path", "1", "-o", "few.gz"])
        .exits(0)
        .prints("Kept 1 of 3");
    project.run(&["generate", &target("hashed"), "--traffic", "few.gz"]).exits(0);

    assert!(project.covers("hashed"));
}

#[test]
fn show_tells_functions_paths_masking_and_what_is_stale() {
    let project = Project::waiver();
    project.write("all.jsonl", calls(50) + "{\"version\":1,\n");

    let run = project.run(&["traffic", "show", "all.jsonl", "--dir", ".", "--paths"]).exits(0);

    run.prints("Waived  50 records, 2 paths")
        .prints("49  returns after len(code) >= 0, ")
        .prints("50 records; masking will replace\n  email  email")
        .prints("all.jsonl:51: skipped: the line ends before the record does")
        .prints("for parameters that no longer exist: Waived(email)");
    project.run(&["traffic", "import", "all.jsonl", "--out", "masked"]).exits(0);
    let survey = project.run(&["traffic", "show", "masked", "--format", "json"]).exits(0).json();
    assert_eq!([&survey["masked"], &survey["unmasked"]], [&json!({"email": ["email"]}), &json!(0)]);
    assert!(schema::matches("survey", &survey), "{survey}");
}

#[test]
fn an_import_is_masked_and_replaces_no_file_unless_told_to() {
    let project = Project::new(&[("desk.har", HAR), ("out.jsonl", "mine"), ("notes.txt", "notes")]);
    let import = |rest: &[&str]| project.run(&[&["traffic", "import", "desk.har"], rest].concat());
    let before = project.files();

    import(&["--out", "out.jsonl"]).refuses("out.jsonl exists");
    import(&["--out", "./desk.har", "--force"]).refuses("is also to be read");
    import(&["--out", "no/such.jsonl"]).refuses("cannot write the capture");
    import(&["notes.txt", "--out", "out.jsonl", "--force"])
        .refuses("notes.txt:1: the line is not a JSON object");
    project.run(&["generate", "--traffic", "desk.har", "--no-mask"]).refuses("are always masked");
    assert_eq!(project.files(), before);

    import(&["--out", "out.jsonl", "--force"]).exits(0).prints("Wrote 4 masked records");
    let text = &project.files()["out.jsonl"];
    assert_eq!(PERSONAL.iter().find(|value| text.contains(*value)), None, "{text}");
    assert!(text.contains("KETTLE-17"), "{text}");
}
