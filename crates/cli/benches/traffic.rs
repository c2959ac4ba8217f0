//! What recording costs the sample services, and what its capture adds to their coverage.
//!
//! `cargo bench -p pathsmith --bench traffic [NAME…]`. A name is `orders` or `billing`.

#[path = "../tests/cli/sample.rs"]
mod sample;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use api::Report;
use sample::{BILLING, ORDERS, Sample, Server};

const CLIENTS: usize = 8;
/// The collector masks a record ten seconds after it arrives, which is then in the recorded server's turn again.
const TURN: Duration = Duration::from_millis(if cfg!(debug_assertions) { 300 } else { 5000 });
/// Long enough for a JVM to have compiled what is hot.
const WARMING_TURNS: usize = if cfg!(debug_assertions) { 1 } else { 4 };
const TURNS: usize = if cfg!(debug_assertions) { 1 } else { 11 };
const BUDGET: &str = if cfg!(debug_assertions) { "2" } else { "60" };

fn main() {
    let names: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    println!(
        "| sample | requests a second | while recorded | loss: median (least, most) | loss in the first turn | \
         branches | covered without traffic | with |\n|---|---|---|---|---|---|---|---|"
    );
    for sample in
        [ORDERS, BILLING].iter().filter(|it| names.is_empty() || names.iter().any(|name| name == it.name))
    {
        let scratch = tempfile::tempdir().unwrap();
        let (project, capture) = (scratch.path().join(sample.name), scratch.path().join("calls.jsonl"));
        sample.install(&project);
        let speeds = throughput(sample, &project, &capture);
        let [without, with] = [None, Some(&*capture)].map(|capture| generate(&project, capture).branches);
        println!("| {} | {speeds} | {} | {} | {} |", sample.name, with.total, without.after, with.after);
    }
}

/// Two servers take turns under the same load, so that a drift in the machine's speed affects both.
fn throughput(sample: &Sample, project: &Path, capture: &Path) -> String {
    let servers = [None, Some(capture)].map(|capture| sample.start(project, capture));
    let speed = |server: &Server| {
        let start = Instant::now();
        server.load(CLIENTS, |_| start.elapsed() < TURN) as f64 / start.elapsed().as_secs_f64()
    };
    let turns: Vec<_> = (0..WARMING_TURNS + TURNS).map(|_| servers.each_ref().map(speed)).collect();
    for server in servers {
        server.interrupt();
    }
    let loss = |[plain, recorded]: [f64; 2]| 100.0 * (1.0 - recorded / plain);
    let sorted = |figure: &dyn Fn([f64; 2]) -> f64| {
        let mut figures: Vec<_> = turns[WARMING_TURNS..].iter().copied().map(figure).collect();
        figures.sort_by(f64::total_cmp);
        figures
    };
    let (plain, recorded, losses) = (sorted(&|turn| turn[0]), sorted(&|turn| turn[1]), sorted(&loss));
    format!(
        "{:.0} | {:.0} | {:.1}% ({:.1}%, {:.1}%) | {:.1}%",
        plain[TURNS / 2],
        recorded[TURNS / 2],
        losses[TURNS / 2],
        losses[0],
        losses[TURNS - 1],
        loss(turns[0])
    )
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
