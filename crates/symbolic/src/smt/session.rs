//! The only code that talks to Z3.

use std::cell::Cell;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use z3::ast::{BV, Bool};
use z3::{Params, SatResult, Solver};

use super::Script;
use crate::term::{Datum, Sort, Term};

/// Bounds a check in Z3's own units of work, which do not depend on the machine.
const RESOURCE_LIMIT: u32 = 3_000_000;
/// In megabytes, for all of Z3's contexts together. A check that needs more has no answer.
const MEMORY_LIMIT: u32 = 500;
/// Only a watchdog: some of Z3's work is not counted in its units.
const TIME_LIMIT: Duration = Duration::from_secs(4);

/// What a piece of work asked of Z3.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub queries: u64,
    /// In Z3's units, plus a charge for the size of each script.
    pub work: u64,
    /// Whether the watchdog ended a check, which makes the outcome depend on the machine.
    pub timed_out: bool,
}

/// Interpreting calls recurses, and so does Z3.
const STACK_BYTES: usize = 64 << 20;

thread_local! {
    static USAGE: Cell<Usage> = Cell::default();
}

impl Usage {
    /// The usage so far, inside [`with_fresh_context`].
    pub fn current() -> Self {
        USAGE.get()
    }
}

pub fn version() -> String {
    z3::full_version().to_owned()
}

/// Runs `work` with a Z3 context of its own, so that its answers do not depend on what was solved before.
/// Z3 makes a thread's context on first use, so work that asks it nothing pays only for the thread.
pub fn with_fresh_context<T: Send>(work: impl FnOnce() -> T + Send) -> std::thread::Result<(T, Usage)> {
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
        let thread = builder.spawn_scoped(scope, || (work(), USAGE.get()));
        thread.map_err(|cause| Box::new(cause.to_string()) as Box<dyn std::any::Any + Send>)?.join()
    })
}

#[derive(Debug, PartialEq, Eq)]
pub enum Answer {
    Satisfiable,
    /// With the assumed conditions that conflict, and whether the bound on text is part of the conflict.
    Unsatisfiable {
        core: Vec<usize>,
        bounded: bool,
    },
    Unknown,
}

pub struct Session<'a> {
    script: Script<'a>,
    solver: Solver,
    literals: Vec<Bool>,
    fits: Bool,
}

impl<'a> Session<'a> {
    pub fn new(script: Script<'a>, required: &[Term], optional: &[Term]) -> Self {
        // Pure bit-vector problems go to the incremental SAT solver, which is much the fastest.
        let pure = !script.has_floats && script.functions.is_empty();
        let solver = pure.then(|| Solver::new_for_logic("QF_BV")).flatten().unwrap_or_default();
        let mut params = Params::new();
        params.set_u32("rlimit", RESOURCE_LIMIT);

        params.set_u32("max_memory", MEMORY_LIMIT);
        params.set_bool("ctrl_c", false);
        solver.set_params(&params);
        let text = script.finish(required, optional);
        let usage = USAGE.get();
        USAGE.set(Usage {
            queries: usage.queries + 1,
            work: usage.work + 20_000 + text.len() as u64,
            ..usage
        });
        solver.from_string(text);
        let literals = (0..optional.len()).map(|index| Bool::new_const(format!("a{index}"))).collect();
        Self { script, solver, literals, fits: Bool::new_const("fits") }
    }

    /// Checks the required conditions together with the optional ones at these indexes.
    pub fn check(&self, assumed: &[usize]) -> Answer {
        let mut assumptions: Vec<Bool> = assumed.iter().map(|index| self.literals[*index].clone()).collect();
        assumptions.push(self.fits.clone());
        let (start, before) = (Instant::now(), self.resources());
        let result = self.watched(|| self.solver.check_assumptions(&assumptions));
        let mut usage = USAGE.get();
        usage.work += self.resources().saturating_sub(before);
        usage.timed_out |= result == SatResult::Unknown && start.elapsed() >= TIME_LIMIT;
        USAGE.set(usage);
        match result {
            SatResult::Sat => Answer::Satisfiable,
            SatResult::Unknown => Answer::Unknown,
            SatResult::Unsat => {
                let core = self.solver.get_unsat_core();
                let bounded = !self.script.fits.is_empty() && core.contains(&self.fits);
                let core =
                    assumed.iter().copied().filter(|index| core.contains(&self.literals[*index])).collect();
                Answer::Unsatisfiable { core, bounded }
            }
        }
    }

    /// Z3's own timer is no use: a hook of its tears the timer's threads down whenever any thread forks.
    fn watched(&self, check: impl FnOnce() -> SatResult) -> SatResult {
        let (handle, (done, finished)) = (self.solver.get_context().handle(), mpsc::channel::<()>());
        std::thread::scope(|scope| {
            scope.spawn(move || {
                if finished.recv_timeout(TIME_LIMIT) == Err(RecvTimeoutError::Timeout) {
                    handle.interrupt();
                }
            });
            let result = check();
            drop(done);
            result
        })
    }

    fn resources(&self) -> u64 {
        match self.solver.get_statistics().value("rlimit count") {
            Some(z3::StatisticsValue::UInt(count)) => u64::from(count),
            Some(z3::StatisticsValue::Double(count)) => count as u64,
            None => 0,
        }
    }

    /// The values of the variables after a satisfiable check.
    pub fn model(&self, variables: &[Term]) -> Option<Vec<Datum>> {
        let model = self.solver.get_model()?;
        let bits = |name: &str, width: u8| model.eval(&BV::new_const(name, u32::from(width)), true)?.as_u64();
        let read = |variable: &Term| {
            let name = format!("v{}", variable.index());
            Some(match self.script.terms.sort(*variable) {
                Sort::Bool => Datum::Bool(model.eval(&Bool::new_const(name), true)?.as_bool()?),
                Sort::Bits(width) => Datum::Bits(bits(&name, width)?),
                Sort::Float(32) => Datum::float(f64::from(f32::from_bits(bits(&name, 32)? as u32))),
                Sort::Float(_) => Datum::Float(bits(&name, 64)?),
                Sort::Text => {
                    let bytes = self.script.texts[variable].bytes.iter().take(bits(&name, 16)? as usize);
                    Datum::Text(
                        bytes.map(|byte| bits(byte, 8).map(|byte| byte as u8)).collect::<Option<_>>()?,
                    )
                }
            })
        };
        variables.iter().map(read).collect()
    }
}
