//! One run of `pathsmith generate`, as the cells of a table. The `scale` benchmark uses this too.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use api::Report;

use crate::{Result, memory};

const SAMPLING: Duration = Duration::from_millis(100);

pub fn print_header(subject: &str) {
    println!("| {subject} | budget | branches | covered | proved dead | tests | seconds | peak memory |");
    println!("|---|---|---|---|---|---|---|---|");
}

pub fn print_row(name: &str, directory: &Path, budget: u32) -> Result<()> {
    let (start, mut peak) = (Instant::now(), 0);
    let mut child = Command::new(env!("CARGO_BIN_EXE_pathsmith"))
        .args(["generate", "--budget", &budget.to_string()])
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
        return Err(format!("{name}: pathsmith ended with {status}").into());
    }
    let Report { branches, tests, .. } =
        serde_json::from_slice(&std::fs::read(directory.join(".pathsmith/report.json"))?)?;
    println!(
        "| {name} | {budget} s | {} | {:.1}% | {} | {} | {:.0} | {} MB |",
        branches.total,
        100.0 * branches.after as f64 / branches.total as f64,
        branches.unreachable,
        tests.len(),
        start.elapsed().as_secs_f64(),
        peak / 1_000_000
    );
    Ok(())
}
