//! Reads prompts as a model would, and runs the command against one.

use serde_json::Value as Json;

use crate::server::{Server, says};
use crate::support::{Project, Run};

/// The turns of a conversation so far, without the system's.
pub struct Talk(pub Vec<String>);

pub fn model(mut script: impl FnMut(&Talk) -> String + Send + 'static) -> Server {
    Server::start(move |request| says(&script(&Talk::of(&request.json()))))
}

pub fn generate(project: &Project, server: &Server, more: &[&str]) -> Run {
    let flags = ["generate", "--llm-url", &server.url, "--llm-model", "scripted", "--llm-no-cache"];
    project.run(&[&flags, more].concat())
}

pub fn task(report: &Json, name: &str) -> Json {
    let mut tasks = report["model"]["tasks"].as_array().unwrap().iter();
    tasks.find(|task| task["task"] == name).unwrap_or_else(|| panic!("no {name} in {report:#}")).clone()
}

/// Every new test file, joined.
pub fn tests(project: &Project) -> String {
    let files = project.files().into_iter();
    files
        .filter(|(name, _)| name.ends_with("_test.go") || name.ends_with("Test.java"))
        .map(|(_, text)| text)
        .collect()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in:\n{text}"));
}

#[track_caller]
pub fn assert_hidden(server: &Server, words: &[&str]) {
    for request in server.received() {
        let leaked = words.iter().find(|word| request.body.to_lowercase().contains(&word.to_lowercase()));
        assert_eq!(leaked, None, "{}", request.body);
    }
}

impl Talk {
    pub fn of(request: &Json) -> Self {
        let turns = request["messages"].as_array().unwrap().iter().skip(1);
        Self(turns.map(|turn| turn["content"].as_str().unwrap().to_owned()).collect())
    }

    pub fn round(&self) -> usize {
        self.0.len().div_ceil(2)
    }

    pub fn last(&self) -> &str {
        self.0.last().unwrap()
    }

    /// What the first prompt has between two marks.
    pub fn between(&self, start: &str, end: &str) -> &str {
        let found = self.0[0].split_once(start).and_then(|(_, rest)| rest.split_once(end));
        found.unwrap_or_else(|| panic!("no {start:?} in:\n{}", self.0[0])).0
    }

    /// The placeholder that comes just before a mark.
    pub fn name_before(&self, mark: &str) -> &str {
        let before = self.0[0].split_once(mark).unwrap_or_else(|| panic!("no {mark:?} in:\n{}", self.0[0])).0;
        &before[before.rfind('Y').unwrap()..]
    }

    pub fn parameter(&self, index: usize) -> &str {
        let line = self.between("Its parameters:\n", "\n\n").lines().nth(index).unwrap();
        line.trim_start_matches("- ").split(':').next().unwrap()
    }
}
