//! What all work on one package shares: its catalog, its runners and its threads.

use std::any::Any;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use api::{Case, Depth, End, Error, Harness, Mutation, Observation, Result, Runner, Scope, Surroundings};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use symbolic::Links;

use crate::Technique;
use crate::files::FileUse;
use crate::inputs::{Makers, passwords};
use crate::reach::CallGraph;

/// What all packages share.
pub struct Analysis {
    pub links: Links,
    pub calls: CallGraph,
    files: FileUse,
    hashing: FxHashSet<ir::Edge>,
    /// See [`crate::Options::left_out`].
    pub left_out: BTreeSet<ir::FunctionId>,
    pub focus: Option<crate::Focus>,
    pub seed: u64,
    without: Option<Technique>,
    threads: rayon::ThreadPool,
    pub cases_run: AtomicU64,
    pub solver_queries: AtomicU64,
    /// Set when a time limit ended some work, so that the seed may not repeat the run.
    pub cut_short: AtomicBool,
    /// The project's own, once some work has asked for them.
    pub written_tests: OnceLock<Vec<api::WrittenTest>>,
}

pub struct Workshop<'a> {
    pub analysis: &'a Analysis,
    pub scope: Scope<'a>,
    pub makers: Makers,
    harness: &'a dyn Harness,
    idle: Mutex<Vec<Idle>>,
}

struct Idle {
    runner: Box<dyn Runner>,
    has_run_mutants: bool,
}

/// A runner, on loan to one piece of work.
pub struct Bench<'a> {
    runner: Box<dyn Runner>,
    /// A mutant may leave something behind that the runner does not put back.
    has_run_mutants: bool,
    analysis: &'a Analysis,
    program: &'a ir::Program,
}

/// Turns a panic into an error, so that it ends only this piece of work.
pub fn contained<R>(work: impl FnOnce() -> Result<R>) -> Result<R> {
    catch_unwind(AssertUnwindSafe(work)).map_err(fault)?
}

fn fault(panic: Box<dyn Any + Send>) -> Error {
    let message =
        panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    Error::internal("a fault in Pathsmith", message.unwrap_or("a thread panicked"))
}

impl Analysis {
    pub fn for_run(program: &ir::Program, options: &crate::Options) -> Result<Self> {
        let threads = rayon::ThreadPoolBuilder::new().num_threads(options.jobs.max(1)).build();
        Ok(Self {
            links: Links::new(program),
            calls: CallGraph::new(program),
            files: FileUse::new(program),
            hashing: passwords::hashing_edges(program),
            left_out: options.left_out.clone(),
            focus: options.focus.clone(),
            seed: options.seed,
            without: options.without,
            threads: threads.map_err(|cause| Error::internal("starting threads", cause))?,
            cases_run: AtomicU64::new(0),
            solver_queries: AtomicU64::new(0),
            cut_short: AtomicBool::new(false),
            written_tests: OnceLock::new(),
        })
    }

    pub fn uses(&self, technique: Technique) -> bool {
        self.without != Some(technique)
    }

    pub fn jobs(&self) -> usize {
        self.threads.current_num_threads()
    }

    /// A generator that depends only on the run's seed and on `name`.
    pub fn random(&self, name: &str) -> ChaCha8Rng {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(
            name.bytes().fold(0, |hash: u64, byte| hash.wrapping_mul(0x100_0000_01b3) ^ u64::from(byte)),
        );
        random
    }

    /// Works on the items in parallel, each with a solver of its own, and keeps their order.
    pub fn each<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        work: impl Fn(T) -> Result<R> + Sync,
    ) -> Vec<Result<R>> {
        let isolated = |item| {
            let (result, usage) = symbolic::with_fresh_context(|| work(item)).map_err(fault)?;
            self.solver_queries.fetch_add(usage.queries, Ordering::Relaxed);
            self.cut_short.fetch_or(usage.timed_out, Ordering::Relaxed);
            result
        };
        // A bridge starts the items in order, which matters when time runs out.
        let numbered = items.into_iter().enumerate().par_bridge().map(|(at, item)| (at, isolated(item)));
        let mut results: Vec<(usize, Result<R>)> = self.threads.install(|| numbered.collect());
        results.sort_by_key(|(at, _)| *at);
        results.into_iter().map(|(_, result)| result).collect()
    }
}

impl<'a> Workshop<'a> {
    pub fn new(analysis: &'a Analysis, program: &'a ir::Program, harness: &'a dyn Harness) -> Self {
        let scope = Scope { program, catalog: harness.catalog() };
        Self { analysis, scope, makers: Makers::new(scope, &analysis.calls), harness, idle: Mutex::default() }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Idle>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Lends a warm runner.
    pub fn with_bench<R>(&self, work: impl FnOnce(&mut Bench) -> Result<R>) -> Result<R> {
        let idle = self.idle().pop();
        let mut bench = match idle {
            Some(Idle { runner, has_run_mutants }) => Bench { has_run_mutants, ..self.bench(runner) },
            None => self.bench(self.harness.start_warm()?),
        };
        let result = work(&mut bench)?;
        self.idle().push(Idle { runner: bench.runner, has_run_mutants: bench.has_run_mutants });
        Ok(result)
    }

    pub fn fresh_bench(&self, surroundings: Surroundings) -> Result<Bench<'a>> {
        Ok(self.bench(self.harness.start(surroundings)?))
    }

    /// Replaces a runner that is no longer to be trusted.
    pub fn renew(&self, bench: &mut Bench) -> Result<()> {
        bench.runner = self.harness.start(Surroundings::Here)?;
        Ok(())
    }

    fn bench(&self, runner: Box<dyn Runner>) -> Bench<'a> {
        Bench { runner, has_run_mutants: false, analysis: self.analysis, program: self.scope.program }
    }

    pub fn end_runners_of_mutants(&self) {
        self.idle().retain(|idle| !idle.has_run_mutants);
    }

    /// Leaves the warm runners to the next package.
    pub fn hand_on_runners(&self) {
        self.end_runners_of_mutants();
        self.idle().drain(..).for_each(|idle| idle.runner.hand_on());
    }
}

impl Bench<'_> {
    pub fn run(&mut self, cases: &[Case], depth: Depth) -> Result<Vec<Observation>> {
        self.analysis.cases_run.fetch_add(cases.len() as u64, Ordering::Relaxed);
        self.has_run_mutants |= cases.iter().any(|case| matches!(case.mutation, Mutation::On(_)));
        let mut runs = self.runner.run(cases, depth)?;
        for (case, run) in cases.iter().zip(&mut runs).filter(|(_, run)| run.end.is_testable()) {
            if self.analysis.files.strays(self.program, &self.analysis.calls, case, run) {
                (run.end, run.effects) = (End::Unsafe("use files that a test does not own".to_owned()), None);
            }
        }
        let hashing = &self.analysis.hashing;
        for run in
            runs.iter_mut().filter(|run| !hashing.is_empty() && run.edges().any(|it| hashing.contains(&it)))
        {
            run.work += passwords::HASHING_COST;
        }
        Ok(runs)
    }

    pub fn run_one(&mut self, case: &Case, depth: Depth) -> Result<Observation> {
        let run = self.run(std::slice::from_ref(case), depth)?.pop();
        run.ok_or_else(|| Error::internal("running a case", "the runner did not answer"))
    }
}
