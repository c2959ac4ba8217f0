//! `pathsmith doctor`.

use std::fs;

use api::{Diagnosis, Error, Result};
use report::printable;

use crate::{Exit, LANGUAGES, terminal};

pub fn run() -> Result<Exit> {
    let mut needed: Vec<Diagnosis> = LANGUAGES.iter().flat_map(|language| language.diagnose()).collect();
    needed.push(healthy("solver", format!("Z3 {}", symbolic::version())));
    needed.push(confinement());
    let cache = cache();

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
    let lines: String = needed.iter().map(|check| line(check, &style.bad("FAIL"))).collect();
    terminal::print(&(lines + &line(&cache, &style.caution("warn"))))?;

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
    let Some(directory) = lang_go::load::cache_directory() else {
        return ailing("cache", "there is no home directory".to_owned(), advice);
    };
    match fs::create_dir_all(&directory).and_then(|()| tempfile::tempfile_in(&directory)) {
        Ok(_) => healthy("cache", directory.display().to_string()),
        Err(error) => ailing("cache", format!("cannot write to {}: {error}", directory.display()), advice),
    }
}
