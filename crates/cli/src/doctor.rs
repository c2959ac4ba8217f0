//! `pathsmith doctor`.

use std::fs;
use std::path::Path;

use api::{Diagnosis, Error, Result};
use report::printable;

use crate::{Exit, LANGUAGES, terminal};

pub fn run() -> Result<Exit> {
    let is_sound = |checks: &[Diagnosis]| checks.iter().all(|check| check.advice.is_none());
    let toolchains = LANGUAGES.map(|language| language.diagnose());
    let none_works = !toolchains.iter().any(|checks| is_sound(checks));
    let (mut needed, mut optional) = (Vec::new(), Vec::new());
    // One language is enough, unless the working directory holds a project of another.
    for (language, checks) in LANGUAGES.iter().zip(toolchains) {
        let is_needed = none_works || is_sound(&checks) || language.detects(Path::new("."));
        if is_needed { &mut needed } else { &mut optional }.extend(checks);
    }
    needed.push(healthy("solver", format!("Z3 {}", symbolic::version())));
    needed.push(confinement());
    optional.push(cache());

    let style = terminal::style(&std::io::stdout());
    let width = needed.iter().map(|check| check.subject.chars().count()).max().unwrap_or(0);
    let line = |check: &Diagnosis, verdict: &str| {
        let found = format!("{:width$}  {}", check.subject, printable(&check.found));
        match &check.advice {
            None => format!("{}  {found}\n", style.good("ok  ")),
            Some(advice) => format!(
                "{verdict}  {found}\n      {:width$}  {}\n",
                "",
                printable(&terminal::sentence(advice))
            ),
        }
    };
    let warnings = optional.iter().map(|check| line(check, &style.caution("warn")));
    let lines: String = needed.iter().map(|check| line(check, &style.bad("FAIL"))).chain(warnings).collect();
    terminal::print(&lines)?;

    let failed: Vec<_> =
        needed.iter().filter(|check| check.advice.is_some()).map(|check| &*check.subject).collect();
    if failed.is_empty() {
        return Ok(Exit::Done);
    }
    Err(Error::input(
        format!("not ready: {}", failed.join(", ")),
        "Follow the advice above, then check again.",
    ))
}

fn healthy(subject: &str, found: String) -> Diagnosis {
    Diagnosis { subject: subject.to_owned(), found, advice: None }
}

fn ailing(subject: &str, found: String, advice: &str) -> Diagnosis {
    Diagnosis { advice: Some(advice.to_owned()), ..healthy(subject, found) }
}

fn confinement() -> Diagnosis {
    match sandbox::confinement_support() {
        Ok(()) => healthy("sandbox", "the project's code runs confined".to_owned()),
        Err(error) => ailing(
            "sandbox",
            error.to_string(),
            "Use Linux 5.13 or later, or pass --unconfined on a machine that you can throw away.",
        ),
    }
}

/// Without a cache, runs only start more slowly.
fn cache() -> Diagnosis {
    let advice = "Set XDG_CACHE_HOME to a directory that you can write to, and runs will start sooner.";
    let Some(directory) = api::cache_directory() else {
        return ailing("cache", "there is no home directory".to_owned(), advice);
    };
    match fs::create_dir_all(&directory).and_then(|()| tempfile::tempfile_in(&directory)) {
        Ok(_) => healthy("cache", directory.display().to_string()),
        Err(error) => ailing("cache", format!("cannot write to {}: {error}", directory.display()), advice),
    }
}
