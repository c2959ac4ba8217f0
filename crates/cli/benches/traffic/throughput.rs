//! How much of a server's throughput recording takes.
//!
//! A shared machine's speed drifts within seconds, so two servers take very short turns. Two starts of one JVM
//! differ too, so there are several pairs.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::sample::{Sample, Server};

const CLIENTS: usize = 8;
const TURN: Duration = Duration::from_millis(200);
const TURNS: usize = if cfg!(debug_assertions) { 1 } else { 40 };
const PAIRS: usize = if cfg!(debug_assertions) { 1 } else { 5 };

/// Requests a second.
#[derive(Clone, Copy)]
struct Speeds {
    plain: f64,
    recorded: f64,
}

struct Pair {
    warming: Speeds,
    warm: Speeds,
}

impl Speeds {
    fn loss(self) -> f64 {
        100.0 * (1.0 - self.recorded / self.plain)
    }
}

/// Four cells of a table: both speeds, the loss, and the loss while warming up.
pub fn cells(sample: &Sample, project: &Path, capture: &Path) -> String {
    let pairs: Vec<Pair> = (0..PAIRS).map(|_| measure(sample, project, capture)).collect();
    let sorted = |figure: fn(&Pair) -> f64| {
        let mut figures: Vec<f64> = pairs.iter().map(figure).collect();
        figures.sort_by(f64::total_cmp);
        figures
    };
    let losses = sorted(|pair| pair.warm.loss());
    format!(
        "{:.0} | {:.0} | {:.1}% ({:.1}%, {:.1}%) | {:.1}%",
        sorted(|pair| pair.warm.plain)[PAIRS / 2],
        sorted(|pair| pair.warm.recorded)[PAIRS / 2],
        losses[PAIRS / 2],
        losses[0],
        losses[PAIRS - 1],
        sorted(|pair| pair.warming.loss())[PAIRS / 2],
    )
}

fn measure(sample: &Sample, project: &Path, capture: &Path) -> Pair {
    let _ = std::fs::remove_file(capture);
    let servers = [None, Some(capture)].map(|capture| sample.start(project, capture));
    servers.iter().for_each(|server| server.signal(libc::SIGSTOP));
    let pair =
        Pair { warming: take_turns(&servers, warming_turns(sample)), warm: take_turns(&servers, TURNS) };
    for server in servers {
        server.signal(libc::SIGCONT);
        server.interrupt();
    }
    pair
}

/// Enough for the first calls to have been recorded, and for a JVM to have compiled what is hot.
fn warming_turns(sample: &Sample) -> usize {
    match sample.serve[0] {
        _ if cfg!(debug_assertions) => 1,
        "java" => 100,
        _ => 50,
    }
}

/// A server is stopped between its turns, with its collector, so that neither works in the other's time.
fn take_turns(servers: &[Server; 2], turns: usize) -> Speeds {
    let (mut replies, mut seconds) = ([0; 2], [0.0; 2]);
    for side in (0..turns).flat_map(|_| 0..2) {
        let start = Instant::now();
        servers[side].signal(libc::SIGCONT);
        replies[side] += servers[side].load(CLIENTS, |_| start.elapsed() < TURN);
        servers[side].signal(libc::SIGSTOP);
        seconds[side] += start.elapsed().as_secs_f64();
    }
    Speeds { plain: replies[0] as f64 / seconds[0], recorded: replies[1] as f64 / seconds[1] }
}
