//! What recording costs the sample services, and what its capture adds to their coverage.
//!
//! `cargo bench -p pathsmith --bench traffic [NAME…]`. A name is `orders` or `billing`.

#[path = "../../tests/cli/sample.rs"]
mod sample;
mod throughput;

use std::path::Path;
use std::process::{Command, Stdio};

use api::Report;
use sample::{BILLING, ORDERS};

const BUDGET: &str = if cfg!(debug_assertions) { "2" } else { "60" };

fn main() {
    let names: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    println!(
        "| sample | requests a second | while recorded | loss: median (least, most) | loss while warming up | \
         branches | covered without traffic | with |\n|---|---|---|---|---|---|---|---|"
    );
    for sample in
        [ORDERS, BILLING].iter().filter(|it| names.is_empty() || names.iter().any(|name| name == it.name))
    {
        let scratch = tempfile::tempdir().unwrap();
        let (project, capture) = (scratch.path().join(sample.name), scratch.path().join("calls.jsonl"));
        sample.install(&project);
        let speeds = throughput::cells(sample, &project, &capture);
        let [without, with] = [None, Some(&*capture)].map(|capture| generate(&project, capture).branches);
        println!("| {} | {speeds} | {} | {} | {} |", sample.name, with.total, without.after, with.after);
    }
}

fn generate(project: &Path, capture: Option<&Path>) -> Report {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pathsmith"));
    command.args(["generate", "--dry-run", "--format=json", "--budget", BUDGET]).arg(project);
    if let Some(capture) = capture {
        command.arg("--traffic").arg(capture);
    }
    let output = command.stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}
