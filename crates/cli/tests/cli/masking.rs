//! Masking of the captures that `generate` reads, the settings for it, and where tests' values came from.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::{Value as Json, json};

use crate::schema;
use crate::support::{Project, Run};

const KEY_VARIABLE: &str = "PATHSMITH_MASK_KEY";
const PERSONAL: [&str; 3] = ["Ysolde Quintanilla", "ysolde@orchid-mail.example", "staff-2025-kx9"];

/// Only the recorded password has this digest.
const ACCOUNTS: &str = r#"package fees

import (
	"crypto/sha256"
	"fmt"
)

type Login struct {
	FullName, Email, Password, Plan string
	Seats                           int
}

func Welcome(l Login) string {
	if fmt.Sprintf("%x", sha256.Sum256([]byte(l.Password)))[:16] == "689eb5629c4e0d2b" {
		return "staff"
	}
	if l.Seats == 4801 {
		return l.Plan + " for all of " + l.Email
	}
	return l.Plan + " for " + l.FullName
}
"#;

fn project() -> Project {
    let [name, email, password] = PERSONAL;
    let login = json!({"FullName": name, "Email": email, "Password": password, "Plan": "winter-launch-7", "Seats": 3});
    let record = json!({
        "version": 1, "package": "example.com/fees", "function": "Welcome",
        "arguments": [{"name": "l", "value": login}],
        "trace": [{"site": 0, "taken": true}, {"site": 1, "taken": true}],
    });
    Project::new(&[("fees.go", ACCOUNTS), ("capture.jsonl", &record.to_string())])
}

fn generate(project: &Project, key: &str, more: &[&str]) -> Run {
    let arguments = [&["generate", "--traffic", "capture.jsonl", "--budget", "20"], more].concat();
    Run::from(project.command(&arguments).env(KEY_VARIABLE, key).output().unwrap())
}

fn values(report: &Json) -> impl Iterator<Item = &Json> {
    report["tests"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|test| test["values"].as_array().into_iter().flatten())
}

#[test]
fn a_capture_is_masked_and_the_report_says_what_that_cost_and_what_was_changed() {
    let (project, key) = (project(), "a key that no file may hold");

    let run = generate(&project, key, &[]).exits(0).prints("lost to masking").prints("From traffic: 2 tests");

    let mut files = project.files();
    files.remove("capture.jsonl");
    let written = files.into_values().chain([run.stdout, run.stderr]).collect::<String>();
    for secret in PERSONAL.into_iter().chain([key]) {
        assert!(!written.contains(secret), "{secret} is in:\n{written}");
    }
    let report = project.report();
    assert!(schema::matches("report", &report));
    let lost = json!({"kind": "lost_to_masking", "detail": "l.Email, l.FullName, l.Password"});
    assert_eq!(report["files"][0]["open"][0]["reason"], lost);
    for expected in [
        json!({"place": "l.Plan", "value": "\"winter-launch-7\"", "origin": "recorded"}),
        json!({"place": "l.Seats", "value": "4801", "origin": "changed", "recorded": "3"}),
    ] {
        assert!(values(&report).any(|value| *value == expected), "no {expected} in {report}");
    }
    assert_eq!(values(&report).filter(|value| value["origin"] == "changed").count(), 1, "{report}");
}

#[test]
fn a_flag_or_a_keep_list_gets_past_the_digest() {
    let (project, key) = (project(), "sixteen letters!");
    let target = ["--dry-run", "--target", "fees.go:15"];
    generate(&project, key, &[&target[..], &["--no-mask"]].concat()).exits(0);
    project.write(
        "pathsmith.toml",
        "\u{feff}version = 1\r\n\r\n[masking]\r\nkeep_values = ['staff-2025-kx9']\r\n",
    );
    generate(&project, key, &target).exits(0);
}

#[test]
fn settings_that_cannot_be_used_stop_the_run() {
    let project = project();
    for (settings, cause) in [
        ("[masking]\nmode = 'deny'", "does not give a version"),
        ("version = 2\n[newer]", "is of version 2"),
        ("version = 1\n[masking]\nkeep_field = []", "pathsmith.toml:3: unknown field `keep_field`"),
        ("version = 1\n[masking]\nmode = 'strict'", "expected `detect` or `deny`"),
        ("version = 1\n[[masking.rules]]\nkind = 'name'", "either a `field` or a `pattern`"),
        ("version = 1\n[[masking.rules]]\npattern = '('", "unclosed group"),
        ("version = 1\n[[masking.rules]]\npattern = \"\\d\"", "single quotes"),
        ("version = 1\n[masking]\nkeep_fields = ['a[0]']", "names joined by dots"),
        ("version = 1\n[[masking.rules]]\nfield = 'ｎｉｃｋ'", "no full-width letters"),
    ] {
        project.write("pathsmith.toml", settings);
        generate(&project, "", &[]).refuses(cause);
    }
    project.write("pathsmith.toml", "version = 1");
    generate(&project, "short", &[]).refuses("PATHSMITH_MASK_KEY is shorter than 16");
}

#[test]
fn a_key_is_made_once_kept_private_and_gives_the_same_capture_each_time() {
    let project = project();
    let import = |cache: &Path| {
        let mut command = project.command(&["traffic", "import", "capture.jsonl", "--out", "masked.jsonl"]);
        Run::from(command.env("XDG_CACHE_HOME", cache).env_remove(KEY_VARIABLE).output().unwrap())
    };
    let masked = |cache: &Path| {
        import(cache).exits(0);
        let text = project.files()["masked.jsonl"].clone();
        fs::remove_file(project.root().join("masked.jsonl")).unwrap();
        text
    };
    let (mine, theirs) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());

    let first = masked(mine.path());

    assert_eq!(masked(mine.path()), first);
    assert_ne!(masked(theirs.path()), first);
    let key = mine.path().join("pathsmith/mask-key");
    assert_eq!(key.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    fs::write(key, "pathsmith-mask-key-v2:?").unwrap();
    import(mine.path()).refuses("cannot read the masking key");
}
