//! Runs batches of cases, replacing the process whenever it dies.

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use api::{CallableId, Case, Depth, End, Error, Observation, Result, Runner, Surroundings};
use tempfile::TempDir;

use super::harness::Built;
use super::process::{Death, Exchange, LARGEST_REQUEST, Process};
use super::stage::{Stage, scratch_directory};
use super::wire::{self, Decoder};

/// The cases after one that kills its process are sent again, so a request must not be long.
const CASES_PER_REQUEST: usize = 256;

pub(super) struct WarmRunner {
    process: Option<Process>,
    surroundings: Surroundings,
    /// Holds each case's own temporary directory.
    files: TempDir,
    log: Arc<File>,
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

impl Runner for WarmRunner {
    fn run(&mut self, cases: &[Case], depth: Depth) -> Result<Vec<Observation>> {
        let mut observations = Vec::with_capacity(cases.len());
        while observations.len() < cases.len() {
            let rest = &cases[observations.len()..];
            match self.request(rest, depth) {
                Ok((request, count)) => observations.extend(self.send(&request, &rest[..count], depth)?),
                Err(reason) => observations.push(Observation::ended(End::SetupFailed(reason.to_owned()))),
            }
        }
        Ok(observations)
    }
}

impl WarmRunner {
    pub fn start(built: Arc<Built>, surroundings: Surroundings) -> Result<Self> {
        let stage = built.stage(surroundings)?;
        let purpose = if surroundings == Surroundings::Here { "files" } else { "other-files" };
        let files = scratch_directory(&built.sources, purpose)?;
        let mut runner = Self { process: None, surroundings, files, log: stage.log()?, stage, built };
        runner.process = Some(runner.spawn()?);
        Ok(runner)
    }

    fn spawn(&self) -> Result<Process> {
        let (program, log) = (&self.built.executable.path, Arc::clone(&self.log));
        let started = Process::start(program, &self.stage, self.surroundings, self.files.path(), log);
        started.map_err(|cause| Error::internal("starting the harness", cause))?.map_err(|end| {
            let what = match end {
                End::Crashed(message) => format!("crashes ({message})"),
                End::Hung => "hangs".to_owned(),
                End::OutOfMemory => "runs out of memory".to_owned(),
                _ => "exits".to_owned(),
            };
            let package = &self.built.sources.program[self.built.catalog.package].path;
            Error::input(
                format!("{package} {what} as it is initialised"),
                "make its init functions and globals work with no network, environment or writable files",
            )
        })
    }

    /// Encodes as many of the cases as one request takes, or says why the first cannot be run.
    fn request(&self, cases: &[Case], depth: Depth) -> std::result::Result<(Vec<u8>, usize), &'static str> {
        let catalog = &self.built.catalog;
        let mut request = vec![u8::from(depth == Depth::Full)];
        for (index, case) in cases.iter().take(CASES_PER_REQUEST).enumerate() {
            let length = request.len();
            let refusal = if case.callable.0 as usize >= catalog.callables.len() {
                "its callable is not in the catalog"
            } else if !case.globals.keys().all(|global| catalog.variables.contains_key(global)) {
                "it sets a global that is not in the catalog"
            } else {
                wire::put_case(&mut request, case);
                if request.len() <= LARGEST_REQUEST {
                    continue;
                }
                "its inputs take more than 4 MiB"
            };
            request.truncate(length);
            return if index == 0 { Err(refusal) } else { Ok((request, index)) };
        }
        Ok((request, cases.len().min(CASES_PER_REQUEST)))
    }

    /// Gives the observations of the first cases; none only if the next try has a fresh process.
    fn send(&mut self, request: &[u8], cases: &[Case], depth: Depth) -> Result<Vec<Observation>> {
        let mut process = self.process.take().map_or_else(|| self.spawn(), Ok)?;
        let Built { pace, sources, catalog, .. } = &*self.built;
        let allowance = |index: usize| match cases.get(index) {
            Some(case) if depth == Depth::Trace => pace.allowance(case.callable),
            _ => Pace::GENEROUS,
        };
        let Exchange { replies, finished, attempts, slow, death, reusable } =
            process.exchange(request, allowance).map_err(|cause| Error::internal("running cases", cause))?;

        let mut decoder = Decoder::new(&replies, &sources.program, catalog);
        let mut observations: Vec<_> =
            cases.iter().take(finished).map_while(|case| decoder.reply(case)).collect();
        let is_garbled = observations.len() < finished.min(cases.len()) || finished == 0 && reusable;
        if is_garbled {
            observations
                .push(Observation::ended(End::Crashed("it overwrote the runner's memory".to_owned())));
        } else if let Some(Death { end, trace, crowded }) = death.filter(|_| finished < cases.len()) {
            // In a crowded process the case gets a second chance, alone in a fresh one.
            if !crowded {
                let traced = Decoder::new(&trace, &sources.program, catalog).trace(end.clone());
                observations.push(traced.unwrap_or_else(|| Observation::ended(end)));
            }
        }
        for (index, spent) in slow.into_iter().filter(|(index, _)| *index < observations.len()) {
            pace.note(cases[index].callable, &observations[index].end, spent);
        }
        for (index, attempt) in attempts {
            if let Some(observation) = observations.get_mut(index) {
                (observation.end, observation.effects) = (End::Unsafe(self.stage.anonymize(&attempt)), None);
            }
        }
        self.process = (reusable && !is_garbled).then_some(process);
        Ok(observations)
    }
}
