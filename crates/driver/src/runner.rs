//! Runs batches of cases, replacing the process whenever it dies.

use std::fs::File;
use std::sync::Arc;

use api::{CallableId, Case, Depth, End, Error, Observation, Result, Runner};

use crate::Host;
use crate::process::{Death, Exchange, LARGEST_REQUEST, Process, tail};
use crate::wire::{self, Decoder};

/// The cases after one that kills its process are sent again, so a request must not be long.
const CASES_PER_REQUEST: usize = 256;
/// Starts a request that holds another package's catalog, where others start with the depth of their cases.
const NEXT_PACKAGE: u8 = 2;

/// A process between two packages.
pub struct Parked {
    process: Process,
    log: Arc<File>,
}

pub struct WarmRunner<H> {
    process: Option<Process>,
    log: Arc<File>,
    host: H,
}

impl<H: Host> Runner for WarmRunner<H> {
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

impl<H: Host> WarmRunner<H> {
    /// `log` takes the standard error of each process, and must be open for reading and appending.
    pub fn start(host: H, log: Arc<File>) -> Result<Self> {
        let mut runner = Self { process: None, log, host };
        runner.process = Some(runner.spawn()?);
        Ok(runner)
    }

    /// Goes on with a process that has run another package's cases. `catalog` is in the form that it reads.
    pub fn take_over(host: H, Parked { mut process, log }: Parked, catalog: &[u8]) -> Self {
        let request = [&[NEXT_PACKAGE], catalog].concat();
        let allowance = |_| host.allowance(CallableId(0), Depth::Full);
        let is_ready = request.len() <= LARGEST_REQUEST
            && process.exchange(&host, &request, allowance).is_ok_and(|exchange| exchange.reusable);
        Self { process: is_ready.then_some(process), log, host }
    }

    /// `None` if its process has died.
    pub fn park(self) -> Option<(Parked, H)> {
        Some((Parked { process: self.process?, log: self.log }, self.host))
    }

    /// What confinement first denied as the process started. It is known until the first run.
    pub fn attempt_at_start(&self) -> Option<String> {
        self.process.as_ref()?.take_attempts().pop().map(|(_, attempt)| attempt)
    }

    fn spawn(&self) -> Result<Process> {
        let started = Process::start(&self.host, Arc::clone(&self.log));
        (started.map_err(|cause| Error::internal("starting the harness", cause))?)
            .map_err(|end| self.host.explain_failed_start(end, &tail(&self.log).unwrap_or_default()))
    }

    /// Encodes as many of the cases as one request takes, or says why the first cannot be run.
    fn request(&self, cases: &[Case], depth: Depth) -> std::result::Result<(Vec<u8>, usize), &'static str> {
        let catalog = self.host.catalog();
        let mut request = vec![u8::from(depth == Depth::Full)];
        for (index, case) in cases.iter().take(CASES_PER_REQUEST).enumerate() {
            let length = request.len();
            let refusal = if case.callable.0 as usize >= catalog.callables.len() {
                "its callable is not in the catalog"
            } else if !case
                .globals
                .keys()
                .all(|it| catalog.variables.contains_key(it) || catalog.patches.contains(it))
            {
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
        let (host, program, catalog) = (&self.host, self.host.program(), self.host.catalog());
        let allowance = |index: usize| match cases.get(index) {
            Some(case) => host.allowance(case.callable, depth),
            None => host.allowance(cases[0].callable, Depth::Full),
        };
        let Exchange { replies, finished, attempts, slow, death, reusable } = process
            .exchange(host, request, allowance)
            .map_err(|cause| Error::internal("running cases", cause))?;

        let mut decoder = Decoder::new(&replies, program, catalog);
        let mut observations: Vec<_> =
            cases.iter().take(finished).map_while(|case| decoder.reply(case)).collect();
        let is_garbled = observations.len() < finished.min(cases.len()) || finished == 0 && reusable;
        if is_garbled {
            observations
                .push(Observation::ended(End::Crashed("it overwrote the runner's memory".to_owned())));
        } else if let Some(Death { end, trace, crowded }) = death.filter(|_| finished < cases.len()) {
            // In a crowded process the case gets a second chance, alone in a fresh one.
            if !crowded {
                let traced = Decoder::new(&trace, program, catalog).trace(end.clone());
                observations.push(traced.unwrap_or_else(|| Observation::ended(end)));
            }
        }
        for (index, spent) in slow.into_iter().filter(|(index, _)| *index < observations.len()) {
            host.note_slow(cases[index].callable, &observations[index].end, spent);
        }
        for (index, attempt) in attempts {
            if let Some(observation) = observations.get_mut(index) {
                (observation.end, observation.effects) = (End::Unsafe(host.anonymize(&attempt)), None);
            }
        }
        self.process = (reusable && !is_garbled).then_some(process);
        Ok(observations)
    }
}
