//! Generates tests for real libraries, with their own tests removed, and prints coverage, time and memory.
//!
//! `cargo bench -p pathsmith --bench corpus [NAME…]`. A name may also be `go` or `java`.

mod memory;
mod subjects;

use std::error::Error;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use api::Report;
use subjects::{SUBJECTS, Subject};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SAMPLING: Duration = Duration::from_millis(100);

fn main() -> Result<()> {
    let names: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_named = |subject: &&Subject| {
        names.is_empty() || names.iter().any(|name| name == subject.name || name == subject.language())
    };
    println!(
        "| project | branches | covered | proved dead | tests | seconds | peak memory |\n|---|---|---|---|---|---|---|"
    );
    for subject in SUBJECTS.iter().filter(is_named) {
        let scratch = tempfile::tempdir()?;
        measure(subject, &subject.fetch(scratch.path())?)?;
    }
    Ok(())
}

fn measure(subject: &Subject, directory: &Path) -> Result<()> {
    let (start, mut peak) = (Instant::now(), 0);
    let mut child = Command::new(env!("CARGO_BIN_EXE_pathsmith"))
        .args(["generate", "--budget", &subject.budget.to_string()])
        .arg(directory)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        peak = peak.max(memory::resident_bytes_of_family(child.id()));
        std::thread::sleep(SAMPLING);
    };
    if !status.success() {
        return Err(format!("{}: pathsmith ended with {status}", subject.name).into());
    }
    let Report { branches, tests, .. } =
        serde_json::from_slice(&std::fs::read(directory.join(".pathsmith/report.json"))?)?;
    println!(
        "| {} | {} | {:.1}% | {} | {} | {:.0} | {} MB |",
        subject.name,
        branches.total,
        100.0 * branches.after as f64 / branches.total as f64,
        branches.unreachable,
        tests.len(),
        start.elapsed().as_secs_f64(),
        peak / 1_000_000
    );
    Ok(())
}
