//! How a harness is started, what its cases may cost, and what its deaths mean.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use api::{CallableId, Catalog, Depth, End, Error, Result, Surroundings};
use driver::{Host, Limits, WarmRunner};
use ir::Program;
use sandbox::{Command, Confinement};
use tempfile::TempDir;

use super::harness::Built;
use super::registry;
use super::stage::Stage;

const RESIDENT_LIMIT: u64 = 512 << 20;
const MOST_MESSAGE: usize = 300;
/// Eleven years and a half, and some hours, so that every part of the date and the weekday differ.
const CLOCK_SHIFT: u64 = (11 * 365 + 3 + 173) * 86_400 + 7 * 3600 + 23 * 60 + 17;

pub(super) struct GoHost {
    surroundings: Surroundings,
    /// Holds each case's own temporary directory.
    files: TempDir,
    stage: Arc<Stage>,
    built: Arc<Built>,
}

/// The processor time that the search may spend on a case of each callable. Fuel stops the project's
/// own loops; this stops a library's, such as a huge power.
pub(super) struct Pace(Vec<Speed>);

#[derive(Default)]
struct Speed {
    overruns: AtomicU32,
    slowest_millis: AtomicU32,
}

impl Pace {
    const LEAST: Duration = Duration::from_millis(20);
    const MOST: Duration = Duration::from_millis(160);
    /// For a case that the search has chosen, which must not be lost to chance.
    const GENEROUS: Duration = Duration::from_secs(1);

    pub fn new(callables: usize) -> Self {
        Self((0..callables).map(|_| Speed::default()).collect())
    }

    /// Shrinks with each overrun, but not below what the callable has been seen to need.
    fn allowance(&self, callable: CallableId) -> Duration {
        let speed = &self.0[callable.0 as usize];
        let needed = Duration::from_millis(2 * u64::from(speed.slowest_millis.load(Ordering::Relaxed)));
        let earned = Self::MOST / 4u32.saturating_pow(speed.overruns.load(Ordering::Relaxed));
        earned.max(needed).clamp(Self::LEAST, Self::MOST)
    }

    fn note(&self, callable: CallableId, end: &End, spent: Duration) {
        let speed = &self.0[callable.0 as usize];
        match end {
            End::Hung if spent > Self::LEAST => _ = speed.overruns.fetch_add(1, Ordering::Relaxed),
            End::Returned => _ = speed.slowest_millis.fetch_max(spent.as_millis() as u32, Ordering::Relaxed),
            _ => {}
        }
    }
}

pub(super) fn start(built: Arc<Built>, surroundings: Surroundings) -> Result<WarmRunner<GoHost>> {
    let stage = built.stage(surroundings)?;
    let purpose = if surroundings == Surroundings::Here { "files" } else { "other-files" };
    let (files, log) =
        (driver::scratch_directory(built.sources.scratch.path(), purpose)?, stage.places.log()?);
    WarmRunner::start(GoHost { surroundings, files, stage, built }, log)
}

impl Host for GoHost {
    fn program(&self) -> &Program {
        &self.built.sources.program
    }

    fn catalog(&self) -> &Catalog {
        &self.built.catalog
    }

    fn command(&self) -> (Command, Confinement) {
        let mut command = self.stage.bare_command(&self.built.executable.path);
        command.arg(format!("-test.run=^{}$", registry::TEST));
        command.env("PATHSMITH_FILES", self.files.path()).env("GOTRACEBACK", "none");
        match self.surroundings {
            // One processor makes goroutines take their turns in much the same order every time.
            Surroundings::Here => command.env("GOMAXPROCS", "1"),
            // Stock tests are verified far east of Greenwich, so this is west of it.
            Surroundings::Elsewhere => (command.env("GOMAXPROCS", "3").env("TZ", "America/St_Johns"))
                .env("PATHSMITH_CLOCK_SHIFT", CLOCK_SHIFT.to_string()),
        };
        (
            command,
            Confinement { memory: RESIDENT_LIMIT, ..self.stage.places.confinement([self.files.path()]) },
        )
    }

    fn limits(&self) -> Limits {
        let (stall, wall) = (Duration::from_millis(500), Duration::from_secs(5));
        Limits { stall, wall, growth: 384 << 20, is_harmless: |_| false }
    }

    fn allowance(&self, callable: CallableId, depth: Depth) -> Duration {
        if depth == Depth::Trace { self.built.pace.allowance(callable) } else { Pace::GENEROUS }
    }

    fn note_slow(&self, callable: CallableId, end: &End, spent: Duration) {
        self.built.pace.note(callable, end, spent);
    }

    fn anonymize(&self, attempt: &str) -> String {
        self.stage.places.anonymize(attempt)
    }

    fn explain_exit(&self, code: i32, log: &str) -> End {
        // The runtime prints its reason last, and exits with 2.
        let reason = (["panic: ", "fatal error: "].iter())
            .filter_map(|marker| Some((log.rfind(marker)?, marker.len())))
            .max()
            .filter(|_| code == 2)
            .and_then(|(start, length)| log[start + length..].lines().next());
        match reason {
            Some(reason) if reason.contains("out of memory") || reason.contains("cannot allocate") => {
                End::OutOfMemory
            }
            Some(reason) => End::Crashed(reason.chars().take(MOST_MESSAGE).collect()),
            None => End::Exited,
        }
    }

    fn explain_failed_start(&self, end: End, log: &str) -> Error {
        let last = log.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
        // The log package starts a line with the time.
        let last = last.trim_start_matches(|it: char| it.is_ascii_digit() || "/:. ".contains(it));
        let what = match end {
            End::Crashed(message) => format!("crashes ({message})"),
            End::Hung => "hangs".to_owned(),
            End::OutOfMemory => "runs out of memory".to_owned(),
            _ if last.is_empty() => "exits".to_owned(),
            _ => format!("exits ({})", String::from_iter(last.chars().take(MOST_MESSAGE))),
        };
        Error::input(
            format!("{} {what} as it is initialised", self.program()[self.catalog().package].path),
            "make its init functions and globals, and those of what it imports, work with no network, environment or writable files",
        )
    }
}
