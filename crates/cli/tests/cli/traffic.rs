use traffic::Encoding;

use crate::support::{Project, target};

const RECORDS: &str = r#"
{"version":1,"package":"example.com/fees","function":"Waived","arguments":[{"value":"staff-2025-kx9"}]}
{"version":1,"package":"example.com/fees","function":"Removed"}
"#;

fn gets_past_the_digest(encoding: Encoding) {
    let mut capture = Vec::new();
    for record in traffic::parse("", RECORDS.as_bytes()).unwrap().records() {
        traffic::write(&mut capture, record, encoding).unwrap();
    }
    let project = Project::waiver();
    project.write("capture", capture);

    let run = project.run(&["generate", &target("hashed"), "--traffic", "capture"]);

    run.exits(0).prints("dropped 1 record of functions that no longer exist: Removed");
    assert_eq!(project.report()["tests"][0]["source"], "traffic");
    assert!(project.covers("hashed"));
}

#[test]
fn json_lines_get_past_a_digest() {
    gets_past_the_digest(Encoding::JsonLines);
}

#[test]
fn message_pack_gets_past_a_digest() {
    gets_past_the_digest(Encoding::MessagePack);
}

#[test]
fn a_capture_that_cannot_be_used_stops_the_run() {
    let project = Project::fees();
    project.write("new.jsonl", RECORDS.replace(":1,", ":2,"));
    project
        .run(&["generate", "--traffic", "new.jsonl"])
        .refuses("new.jsonl:2: the record is of capture version 2");
    project.run(&["generate", "--traffic", "gone.jsonl"]).refuses("cannot read the capture gone.jsonl");
}
