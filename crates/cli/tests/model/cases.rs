//! Answers that become cases, in Go.

use serde_json::json;

use crate::script::{Talk, assert_has, assert_hidden, generate, model, task, tests};
use crate::server::{Server, response, says};
use crate::support::Project;

/// Nothing but the model knows the code behind the digest, and nothing but the solver the amount.
const REBATE: &str = r#"package fees

import (
	"crypto/sha256"
	"fmt"
)

type Voucher struct {
	Phrase string
	Cents  int
}

type Ledger interface {
	Owed(phrase string) (int, error)
}

func Rebate(voucher *Voucher, ledger Ledger) int {
	if fmt.Sprintf("%x", sha256.Sum256([]byte(voucher.Phrase)))[:16] != "2cf24dba5fb0a30e" {
		return 0
	}
	if 3*voucher.Cents == 2195715 {
		return 2
	}
	owed, _ := ledger.Owed(voucher.Phrase)
	return owed
}
"#;

fn rebate() -> Project {
    Project::new(&[("fees.go", REBATE)])
}

fn phrase(talk: &Talk, phrase: &str) -> String {
    format!(
        "{{\"{}\": {{\"{}\": \"{phrase}\"",
        talk.parameter(0),
        talk.between("[]byte(", ")").rsplit('.').next().unwrap()
    )
}

#[test]
fn feedback_lifts_a_path_on_a_later_round_and_the_solver_finishes_the_seed() {
    let project = rebate();
    let server = model(|talk| match talk.round() {
        1 if talk.last().starts_with("Think of inputs") => {
            format!("{{\"inputs\": [{}}}}}]}}", phrase(talk, "hi"))
        }
        1 => format!("{{\"analysis\": \"a guess\", \"inputs\": {}, \"Y999\": 1}}}}}}", phrase(talk, "hullo")),
        // Fenced, and cut off after the one value that matters.
        _ if talk.last().contains("held, where") => {
            format!("```json\n{{\"inputs\": {}, \"Y", phrase(talk, "hello"))
        }
        _ => "I give up.".to_owned(),
    });

    let run = generate(&project, &server, &[]).exits(0).prints("path lifting").prints("a model was asked");

    let (report, asked) = (project.report(), server.received());
    assert_eq!(report["branches"]["after"], report["branches"]["total"], "{}", run.stdout);
    assert_has(&tests(&project), &["\"hello\"", "731905"]);
    assert!(project.tool("go", &["test", "-cover"]).contains("100.0%"));
    let sources: Vec<_> = report["tests"].as_array().unwrap().iter().map(|test| &test["source"]).collect();
    assert!(sources.contains(&&json!("solver")), "{sources:?}");
    let (completion, lifting) = (task(&report, "parameter_completion"), task(&report, "path_lifting"));
    assert_eq!([&completion["requests"], &completion["passed"], &completion["branches_covered"]], [1, 1, 0]);
    assert_eq!([&lifting["requests"], &lifting["paths_lifted"], &lifting["branches_covered"]], [2, 1, 3]);
    assert_eq!([&lifting["prompt_tokens"], &lifting["reply_tokens"]], [200, 20]);
    let talks: Vec<Talk> = asked.iter().map(|request| Talk::of(&request.json())).collect();
    assert!(!talks[0].last().contains("nearest"));
    assert_has(talks[1].last(), &["/*!*/", "came nearest", "held, where", "step by step"]);
    assert_has(talks[2].last(), &["did not reach", "left out: Y999"]);
    assert_hidden(&server, &["rebate", "voucher", "ledger", "phrase", "cents", "fees", "2cf24dba"]);
    assert!(asked.iter().all(|request| project.files()[".pathsmith/llm.jsonl"].contains(&request.body)));
}

#[test]
fn an_answer_may_script_a_dependency_and_a_rerun_asks_nothing() {
    let project = rebate();
    let server = model(|talk| {
        let method = talk.between(&format!("{}.", talk.parameter(1)), "(");
        format!(
            "{{\"inputs\": [{}}}, \"{}\": {{\"{method}\": {{\"returns\": [4801, null]}}}}}}]}}",
            phrase(talk, "hello"),
            talk.parameter(1)
        )
    });
    let cache = tempfile::tempdir().unwrap();
    let run = || {
        let flags =
            ["generate", "--dry-run", "--format=json", "--llm-url", &server.url, "--llm-model", "scripted"];
        let go_cache = project.tool("go", &["env", "GOCACHE"]);
        let mut command = project.command(&flags);
        command
            .env("XDG_CACHE_HOME", cache.path())
            .env("GOCACHE", go_cache.trim())
            .env("PATHSMITH_LLM_KEY", "key-0123456789");
        task(&crate::support::Run::from(command.output().unwrap()).exits(0).json(), "parameter_completion")
    };

    let (first, second) = (run(), run());

    assert_eq!([&first["cached"], &first["prompt_tokens"], &first["branches_covered"]], [0, 100, 3]);
    assert_eq!([&second["cached"], &second["prompt_tokens"], &second["branches_covered"]], [1, 0, 3]);
    assert_eq!(server.received().len(), 1);
    assert!(server.received()[0].head.contains("bearer key-0123456789"));
    assert_eq!(project.files().len(), 2);
}

#[test]
fn a_model_that_is_broken_costs_warnings_and_nothing_else() {
    let (plain, project) = (rebate(), rebate());
    let mut replies =
        [says("I cannot help with that."), says("{\"args\": [Y999"), response(200, "", &json!([]))]
            .into_iter();
    let server = Server::start(move |_| replies.next().unwrap_or_else(|| response(401, "", &json!({}))));

    plain.run(&["generate"]).exits(0);
    let run = generate(&project, &server, &["--llm-rounds=9"]).exits(0);

    assert_has(&run.stdout, &["held no inputs that could be used (2 times)", "a request failed"]);
    assert_eq!(tests(&project), tests(&plain));
    assert!(plain.report().get("model").is_none());
}

#[test]
fn a_model_is_not_asked_while_analysis_gains() {
    let server = model(|_| String::new());
    generate(&Project::fees(), &server, &["--dry-run"]).exits(0).prints("not asked");
    assert_eq!(server.received().len(), 0);
}

#[test]
fn flags_that_make_no_sense_are_refused() {
    let project = rebate();
    project.run(&["generate", "--llm-url", "localhost", "--llm-model", "m"]).refuses("not an http");
    project.run(&["generate", "--llm-model", "m"]).refuses("--llm-url");
    project.run(&["generate", "--llm-rounds", "2"]).refuses("--llm-url");
    assert_eq!(project.files().len(), 2);
}
