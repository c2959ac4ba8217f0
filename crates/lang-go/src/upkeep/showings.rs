//! What a run of generated tests showed, case by case.

use std::collections::BTreeMap;

use api::Result;
use api::upkeep::{Build, Failure, FailureKind, Showing};
use driver::{Testimony, failure};

use super::checks::checks;
use super::mend::{Witnessed, mismatch};
use super::{Built, file_name};
use crate::run::stock::{Outcome, TestResult, TestRun};
use crate::text::Text;

/// By the name of the case: whether each of its runs failed, and what the witness said of it.
type Journal<'j> = BTreeMap<&'j str, Vec<(bool, Testimony)>>;

fn read(journal: &str) -> Journal<'_> {
    let (mut runs, mut testimony) = (Journal::new(), Testimony::default());
    for record in journal.lines() {
        match record.strip_prefix("end\t").and_then(|rest| rest.split_once('\t')) {
            Some((case, failed)) => {
                runs.entry(case).or_default().push((failed == "true", std::mem::take(&mut testimony)))
            }
            None => _ = testimony.hear(record),
        }
    }
    runs
}

/// The file, line and start of each message in a test's output.
fn complaints(output: &str) -> impl Iterator<Item = (&str, usize, &str)> {
    output.lines().filter_map(|line| {
        let (place, message) = line.trim_start().split_once(": ").or_else(|| line.trim().split_once(": "))?;
        let (file, line) = place.split_once(':').filter(|(file, _)| file.ends_with(".go"))?;
        Some((file, line.parse().ok()?, message))
    })
}

/// Why a program that ran no test did not.
fn failed_start(run: &TestRun) -> Failure {
    match (run.attempts.first(), run.tail.find("panic: ")) {
        (Some(attempt), _) => failure(
            FailureKind::Environment,
            &format!("the package cannot start without trying to {attempt}"),
        ),
        (None, Some(at)) => failure(FailureKind::Crash, run.tail[at..].lines().next().unwrap_or_default()),
        (None, None) => {
            failure(FailureKind::Environment, &format!("the package's tests do not start: {}", run.tail))
        }
    }
}

/// As far as the output tells.
fn diagnose(run: &TestRun, result: &TestResult) -> Failure {
    let own = complaints(&result.output).map(|it| it.2).find(|message| !message.trim().is_empty());
    let said = own.or_else(|| {
        result.output.split_once("Error: ").map(|it| it.1.split("Test: ").next().unwrap_or(it.1))
    });
    let last_words = ["panic: ", "fatal error: "].iter().find_map(|start| {
        [&result.output, &run.tail].into_iter().find_map(|text| text[text.find(start)?..].lines().next())
    });
    match (result.attempts.first(), said) {
        (Some(attempt), _) => {
            failure(FailureKind::Environment, &format!("it tries to {attempt}, which the sandbox denies"))
        }
        _ if result.outcome == Outcome::Unfinished && run.timed_out => {
            failure(FailureKind::Hang, "it does not finish")
        }
        (_, Some(said)) if result.outcome == Outcome::Failed => {
            // A test that expects a panic recovers from any.
            let is_crash = said.contains("runtime error: ") && !said.contains("want \"runtime error: ");
            failure(if is_crash { FailureKind::Crash } else { FailureKind::Check }, said)
        }
        _ => failure(FailureKind::Crash, last_words.unwrap_or("it ends the program")),
    }
}

pub(super) fn showings(
    built: &Built,
    tests: &[String],
    run: &TestRun,
    journal: &str,
) -> Result<Vec<Showing>> {
    let showing = |case: &str, failure, edges| Showing {
        test: case.split('/').next().unwrap_or(case).to_owned(),
        case: case.to_owned(),
        failure,
        edges,
    };
    if run.tests.is_empty() && !run.passed {
        return Ok(tests.iter().map(|test| showing(test, Some(failed_start(run)), Vec::new())).collect());
    }
    let (journal, mut showings) = (read(journal), Vec::new());
    let is_blamed = |file: &&api::TestFile| {
        let mut failed = run.tests.values().filter(|it| it.outcome == Outcome::Failed && !journal.is_empty());
        failed.any(|it| it.output.contains(file_name(&file.path)))
    };
    let blamed = built.files.iter().filter(is_blamed);
    let texts =
        blamed.map(|it| Ok((file_name(&it.path), Text::parse(&it.text)?))).collect::<Result<Vec<_>>>()?;
    let checks: BTreeMap<_, _> = texts.iter().map(|(name, text)| (*name, (text, checks(text)))).collect();
    let witnessed = |case: &str| {
        let runs = journal.get(case)?;
        let (_, testimony) = runs.iter().find(|(failed, _)| *failed).or(runs.first())?;
        Some(Witnessed {
            testimony,
            lines: complaints(&run.tests.get(case)?.output).map(|it| it.1).collect(),
        })
    };
    for (case, result) in run.tests.iter().filter(|(_, it)| it.outcome != Outcome::Skipped && !it.paused) {
        // What a refresh writes is going to run unconfined.
        let is_bad =
            result.outcome >= Outcome::Failed || !result.attempts.is_empty() && built.build != Build::Plain;
        let parent = format!("{case}/");
        let mut inner =
            run.tests.range(parent.clone()..).take_while(|(name, _)| name.starts_with(&parent)).peekable();
        if inner.peek().is_some() && (!is_bad || inner.any(|(_, it)| it.outcome >= Outcome::Failed)) {
            continue;
        }
        let mut failure = is_bad.then(|| diagnose(run, result));
        if let Some((failure, own)) =
            failure.as_mut().zip(witnessed(case)).filter(|_| result.attempts.is_empty())
        {
            let found = complaints(&result.output).filter_map(|(file, line, _)| {
                let (text, checks) = checks.get(file)?;
                let number = checks.iter().position(|check| check.has_line(line))?;
                mismatch(text, (number, &checks[number]), case, &witnessed)
            });
            failure.mismatches = found.collect();
            // A check that fails may leave the next to crash on what it was to rule out.
            if let Some(thrown) = own.testimony.thrown.clone().filter(|_| own.lines.is_empty()) {
                *failure = thrown;
            }
        }
        let runs = journal.get(case.as_str()).map_or(&[][..], Vec::as_slice);
        let is_always = is_bad && runs.iter().all(|(failed, _)| !failed);
        showings.extend(runs.iter().map(|(failed, testimony)| {
            showing(case, failure.clone().filter(|_| *failed || is_always), testimony.edges.clone())
        }));
        showings.extend(runs.is_empty().then(|| showing(case, failure, Vec::new())));
    }
    Ok(showings)
}
