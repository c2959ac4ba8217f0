//! Lowers all of GOROOT's `src`, or the modules that are named, and runs the IR's verifier on the result.
//!
//! `cargo run --release -p pathsmith-lang-go --example lower_goroot [DIRECTORY…]`
//!
//! It fails if the verifier objects, or if any function's body could not be lowered.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use api::{LoadOptions, Result};
use ir::{Op, Program};
use pathsmith_lang_go::{load, lower};

const SHOWN_PROBLEMS: usize = 40;

fn main() -> ExitCode {
    let mut directories: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    if directories.is_empty() {
        // The packages that use cgo would be skipped; without it they build from Go alone.
        // SAFETY: the program has no other thread yet.
        unsafe { std::env::set_var("CGO_ENABLED", "0") };
        let Some(root) = goroot() else {
            eprintln!("cannot run `go env GOROOT`: install Go, and put `go` on your PATH");
            return ExitCode::FAILURE;
        };
        directories = vec![root.join("src"), root.join("src/cmd")];
    }
    let mut status = ExitCode::SUCCESS;
    for directory in directories {
        println!("{}", directory.display());
        let problems = survey(&directory).unwrap_or_else(|error| vec![error.to_string()]);
        println!("  {} problems", problems.len());
        for problem in problems.iter().take(SHOWN_PROBLEMS) {
            println!("    {problem}");
            status = ExitCode::FAILURE;
        }
    }
    status
}

fn goroot() -> Option<PathBuf> {
    let output = sandbox::Command::new("go").args(["env", "GOROOT"]).output().ok()?;
    Some(String::from_utf8(output.stdout).ok()?.trim().into())
}

fn survey(directory: &Path) -> Result<Vec<String>> {
    let (mut sources, facts) = load::check(directory, &LoadOptions::default())?;
    for warning in sources.warnings.iter().filter(|warning| !warning.message.ends_with("only tests")) {
        println!("  {}: {}", warning.subject, warning.message);
    }
    let started = Instant::now();
    let lowered = lower::lower(&mut sources.program, &facts, &sources.module.probe_import());
    println!("  lowered in {:.1} s", started.elapsed().as_secs_f64());
    print_counts(&sources.program);
    let failures = lowered.warnings.iter().map(|warning| format!("{}: {}", warning.subject, warning.message));
    Ok(failures.chain(ir::verify(&sources.program)).collect())
}

fn print_counts(program: &Program) {
    let (mut instructions, mut opaque) = (0, BTreeMap::<_, usize>::new());
    for instruction in program.functions.iter().flat_map(ir::Function::instructions) {
        match instruction.op {
            Op::Statement | Op::Mark(_) => continue,
            Op::Opaque { reason, .. } => *opaque.entry(reason).or_default() += 1,
            _ => {}
        }
        instructions += 1;
    }
    let Program { packages, files, functions, sites, .. } = program;
    let [packages, files, functions, sites] = [packages.len(), files.len(), functions.len(), sites.len()];
    println!("  {packages} packages, {files} files, {functions} functions, {sites} sites");
    println!("  {instructions} instructions, not counting statement starts and marks");
    let mut rows = vec![("opaque in all", opaque.values().sum())];
    rows.extend(opaque);
    rows.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    for (reason, count) in rows {
        println!("  {count:>9} {:>7.3}%  {reason}", 100.0 * count as f64 / instructions.max(1) as f64);
    }
}
