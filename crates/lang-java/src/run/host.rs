//! How the JVM that runs cases is started and handed on, and what its deaths mean.

use std::sync::{Arc, MutexGuard, PoisonError};
use std::time::Duration;

use api::{CallableId, Case, Catalog, Depth, End, Error, Observation, Result, Runner, Surroundings};
use driver::{Host, Limits, Parked, WarmRunner};
use ir::Program;
use sandbox::{Command, Confinement};
use tempfile::TempDir;

use super::harness::Built;
use super::stage::Stage;

/// The smaller the heap, the sooner a huge allocation fails.
const HEAP: [&str; 3] = ["-Xmx192m", "-Xms96m", "-Xmn32m"];
const RESIDENT_LIMIT: u64 = 768 << 20;
/// Eleven years and a half, and some hours, so that every part of the date and the weekday differ.
const CLOCK_SHIFT_MILLIS: u64 = 1000 * ((11 * 365 + 3 + 173) * 86_400 + 7 * 3600 + 23 * 60 + 17);
/// The JVM's own watchdog ends cases long before. This is for when it cannot.
const LAST_RESORT: Duration = Duration::from_secs(30);

// The exit codes of instrumentation/java/runner's Watchdog.java.
const HUNG: i32 = 97;
const OUT_OF_MEMORY: i32 = 98;
const CRASHED: i32 = 99;

struct JavaHost {
    surroundings: Surroundings,
    /// Holds each case's own temporary directory.
    files: TempDir,
    stage: Arc<Stage>,
    built: Arc<Built>,
}

pub(super) struct JavaRunner(WarmRunner<JavaHost>);

/// A JVM whose classes are loaded and compiled, which takes a fresh one a second or two.
pub(super) struct Waiting {
    jvm: Parked,
    module: usize,
    files: TempDir,
}

pub(super) fn start(built: Arc<Built>, surroundings: Surroundings) -> Result<JavaRunner> {
    let stage = built.stage(surroundings)?;
    let (files, log) =
        (driver::scratch_directory(built.sources.scratch.path(), "files")?, stage.places.log()?);
    WarmRunner::start(JavaHost { surroundings, files, stage, built }, log).map(JavaRunner)
}

pub(super) fn start_warm(built: Arc<Built>) -> Result<JavaRunner> {
    let surroundings = Surroundings::Here;
    let waiting = waiting_for(&built).pop();
    let Some(Waiting { jvm, files, .. }) = waiting else { return start(built, surroundings) };
    let host = JavaHost { surroundings, files, stage: built.stage(surroundings)?, built: Arc::clone(&built) };
    Ok(JavaRunner(WarmRunner::take_over(host, jvm, &built.package_table)))
}

/// Those of other modules are ended, so that no more are kept than there are jobs.
fn waiting_for(built: &Built) -> MutexGuard<'_, Vec<Waiting>> {
    let mut waiting = built.sources.builds.waiting.lock().unwrap_or_else(PoisonError::into_inner);
    waiting.retain(|it| it.module == built.module());
    waiting
}

impl Runner for JavaRunner {
    fn run(&mut self, cases: &[Case], depth: Depth) -> Result<Vec<Observation>> {
        self.0.run(cases, depth)
    }

    fn hand_on(self: Box<Self>) {
        if let Some((jvm, JavaHost { surroundings: Surroundings::Here, files, built, .. })) = self.0.park() {
            waiting_for(&built).push(Waiting { jvm, module: built.module(), files });
        }
    }
}

/// Text cannot be measured without the JDK and fontconfig trying to write their caches.
fn is_for_fonts(attempt: &str) -> bool {
    ["fontconfig", "/.java/fonts", "/.uuid"].iter().any(|part| attempt.contains(part))
        || ["/.java", "/.cache"].iter().any(|directory| attempt.ends_with(directory))
}

impl Host for JavaHost {
    fn program(&self) -> &Program {
        &self.built.sources.program
    }

    fn catalog(&self) -> &Catalog {
        &self.built.catalog
    }

    fn command(&self) -> (Command, Confinement) {
        let shift = if self.surroundings == Surroundings::Here { 0 } else { CLOCK_SHIFT_MILLIS };
        let mut java = self.stage.java();
        java.args(HEAP).args(["-XX:MaxJavaStackTraceDepth=64", "pathsmith.runner.Server"]);
        java.arg(self.built.registry()).arg(&self.stage.class_path_file).arg(self.files.path());
        java.arg(shift.to_string());
        (java, Confinement { memory: RESIDENT_LIMIT, ..self.stage.places.confinement([self.files.path()]) })
    }

    fn limits(&self) -> Limits {
        Limits { stall: LAST_RESORT, wall: LAST_RESORT, growth: 2 << 30, is_harmless: is_for_fonts }
    }

    fn allowance(&self, _: CallableId, _: Depth) -> Duration {
        LAST_RESORT
    }

    fn anonymize(&self, attempt: &str) -> String {
        self.stage.places.anonymize(attempt)
    }

    fn explain_exit(&self, code: i32, log: &str) -> End {
        let mut reasons =
            log.lines().filter(|line| !line.starts_with(['\t', ' ']) && !line.contains("warning"));
        match code {
            HUNG => End::Hung,
            OUT_OF_MEMORY => End::OutOfMemory,
            1 | CRASHED => End::Crashed(reasons.next_back().unwrap_or("the JVM failed").to_owned()),
            _ => End::Exited,
        }
    }

    fn explain_failed_start(&self, end: End, _: &str) -> Error {
        let cause = if let End::Crashed(reason) = end { reason } else { format!("{end:?}") };
        Error::internal("starting the JVM that runs cases", cause)
    }
}
