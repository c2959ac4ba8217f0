//! What the Go recorder puts in a record, and the builds that it works in.

use serde_json::{Value as Json, json};

use crate::recording::{record, records, tour};
use crate::support::{Project, Run};

fn answers(record: &Json) -> Json {
    let answer = |call: &Json| json!([call["dependency"], call["method"], call["results"]]);
    record["calls"].as_array().unwrap().iter().map(answer).collect()
}

fn arguments(record: &Json) -> Json {
    record["arguments"].as_array().unwrap().iter().map(|argument| argument["value"].clone()).collect()
}

#[test]
fn a_record_holds_the_inputs_at_entry_the_answers_in_order_the_end_and_the_trace() {
    let project = tour();
    let plain = project.tool("go", &["run", "./cmd/drive", "tour"]);
    assert_eq!(record(&project, "--max-elements 4 -- go run ./cmd/drive tour").exits(0).stdout, plain);
    let first = |function| records(&project, function).remove(0);
    let (omitted, dependency) = (json!({"$": "omitted"}), |id| json!({"$": "dependency", "id": id}));

    let [reserved, refused] = &records(&project, "Desk.Reserve")[..] else { panic!("not two records") };
    let next = "example.com/tour/shop.Next";
    assert_eq!(reserved["receiver"], json!({"Stock": dependency("Stock"), "Fee": dependency("Fee")}));
    assert_eq!(arguments(reserved), json!([{"$": "context", "state": "live"}, ["pen", "pen"]]));
    assert_eq!(reserved["globals"], json!({next: dependency(next)}));
    assert_eq!(
        answers(reserved),
        json!([
            ["Stock", "Count", [9, null]],
            ["Stock", "Count", [8, null]],
            ["Fee", null, [8]],
            [next, null, [7]],
            ["Stock", "Note", null],
            ["Stock", "Close", null]
        ])
    );
    assert_eq!(reserved["calls"][4]["arguments"], json!(["fee %d of %d", [8, 7]]));
    assert_eq!(reserved["results"], json!([17, null]));

    assert_eq!(arguments(refused)[0]["state"], "cancelled");
    assert_eq!(refused["calls"][0]["results"][1]["is"], json!({"$": "global", "name": "io.EOF"}));
    assert_eq!(refused["results"][1]["cause"]["is"]["name"], "example.com/tour/shop.ErrSoldOut");
    // The helper's branches are in it, and those of the dependency are not.
    assert_eq!(
        refused["trace"],
        json!([
            {"site": 0, "taken": true}, {"site": 1, "taken": true},
            {"function": "example.com/tour/shop.Desk.count", "site": 0, "taken": true}, {"site": 2, "taken": true}
        ])
    );
    assert_eq!(
        answers(&first("Desk.Audit")),
        json!([["Stock", "Count", [7, null]], ["Stock", "Within", [null]], ["Fee", null, [3]]])
    );

    let thrown: Json = records(&project, "Split").iter().map(|record| record["thrown"].clone()).collect();
    assert_eq!(
        thrown,
        json!(["negative people", {"$": "error", "message": "runtime error: integer divide by zero"}])
    );
    let guarded = first("Guarded");
    assert_eq!(
        (&guarded["calls"][0]["thrown"], &guarded["results"]),
        (&json!("negative people"), &json!([-1]))
    );

    assert_eq!(
        arguments(&first("Kind"))[0],
        json!({
            "Weight": 0.1, "Ratio": "-Infinity", "Count": u64::MAX, "Offset": -3,
            "Raw": {"$": "bytes", "base64": "/wA="}, "Digest": {"$": "bytes", "base64": "AQI="},
            "Sent": "2025-03-14T10:30:00.000000005+01:00", "Wait": 1_000_000_000,
            "Extra": {"$": "typed", "type": "[]interface{}",
                      "value": ["a\"\n\0é", {"$": "typed", "type": "int16", "value": 2}, null]},
            "Payment": {"$": "typed", "type": "*example.com/tour/shop.Card", "value": {"Scheme": "debit"}},
            "Events": omitted, "Route": {"Label": "depot", "Next": omitted}, "Sizes": [1, 2, 3, 4], "Label": omitted
        })
    );
    assert_eq!(
        arguments(&first("Link")),
        json!([{"Label": "depot", "Next": null}, {"$": "same", "argument": 0}])
    );
    assert_eq!(arguments(&first("First")), json!([[true], 0]));
    assert_eq!(arguments(&first("Tally")), json!([{"ink": 5, "pen": 1}, omitted, "pen"]));
    assert_eq!(first("Tally")["results"], json!([{"pen": 2}]));
}

#[test]
fn concurrent_calls_are_told_apart_and_shared_state_is_read_without_harm() {
    let project = tour();
    let has_detector = project.tool("go", &["env", "CGO_ENABLED"]).trim() == "1";
    let run =
        record(&project, &format!("--first 8000 -- go test -count=1 -race={has_detector} ./...")).exits(0);
    assert_eq!(run.stdout.lines().count(), 2, "{}", run.stdout);

    let audits = records(&project, "Desk.Audit");
    assert_eq!(audits.len(), 8 * 50);
    for audit in audits {
        let id: u32 = arguments(&audit)[1].as_str().unwrap().parse().unwrap();
        let expected =
            json!([["Stock", "Count", [id, null]], ["Stock", "Within", [null]], ["Fee", null, [id]]]);
        assert_eq!(answers(&audit), expected);
    }
    // Each worker writes one letter at one length, so a text that was read half written would show.
    let posts = records(&project, "Ledger.Post");
    let notes: Vec<_> = posts.iter().filter_map(|post| post["receiver"]["last"].as_str()).collect();
    for note in notes.iter().filter(|note| !note.is_empty()) {
        assert_eq!(*note, note[..1].repeat(1 + usize::from(note.as_bytes()[0] - b'a') * 9));
    }
    assert!(
        !notes.is_empty()
            && posts.iter().any(|post| post["receiver"]["balances"]["entries"][0] == json!([0, 1]))
    );
}

#[test]
fn an_old_module_is_recorded_with_the_users_own_tags_and_overlay() {
    let main = "\u{feff}package main\r\n\r\nimport \"runtime\"\r\n\r\nfunc main() {\r\n\
                \t_, _, line, _ := runtime.Caller(0)\r\n\tprint(line, rate(map[int]int{1: 2}), motto, mark)\r\n}\r\n\r\nvar mark string";
    let project = Project::new(&[
        ("go.mod", "module example.com/old\n\ngo 1.12\n"),
        ("main.go", main),
        ("paid.go", "// +build paid\n\npackage main\n\nfunc rate(m map[int]int) int { return m[1] }\n"),
        ("motto.go", "package main\n\nconst motto = \" on disk\"\n"),
        ("other motto.txt", "package main\n\nconst motto = \" overlaid\"\n"),
        ("own overlay.json", r#"{"Replace": {"motto.go": "other motto.txt"}}"#),
    ]);
    let mut command =
        project.command(&["record", "--out", "calls.jsonl", "--", "go", "run", "-tags", "paid", "."]);

    let run = Run::from(
        command.env("GOFLAGS", "'-overlay=own overlay.json' -ldflags=-X=main.mark=!").output().unwrap(),
    );

    assert!(run.exits(0).stderr.starts_with("62 overlaid!"));
    assert_eq!(records(&project, "rate")[0]["results"], json!([2]));
}
