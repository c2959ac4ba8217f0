//! Which open edge to ask about next, and whether as a case or as source.

use std::collections::{BTreeMap, BTreeSet};

use api::Reason;
use ir::{Callee, Edge, Effect, FunctionId, Op, Program, SiteKind};

use crate::explore::Explorer;
use crate::reach::guards_of_site;
use crate::reasons::reason;

/// A function is left alone after this many of its edges were asked about in vain.
const MOST_FAILURES: u32 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Means {
    Case,
    Source,
}

pub struct Agenda {
    means: Means,
    asked: BTreeSet<Edge>,
    failures: BTreeMap<FunctionId, u32>,
}

/// The edges of the goals of which none is taken.
pub fn open_edges(explorer: &Explorer, is_taken: impl Fn(&Edge) -> bool) -> BTreeSet<Edge> {
    let unmet = explorer.goals.iter().filter(|goal| !goal.iter().any(&is_taken));
    unmet.flatten().filter(|edge| !explorer.dead.contains(edge)).copied().collect()
}

pub fn without_cases(explorer: &Explorer) -> BTreeSet<Edge> {
    open_edges(explorer, |edge| !explorer.archive.of(*edge).is_empty())
}

pub fn function_of(program: &Program, edge: Edge) -> FunctionId {
    program.outermost(program[edge.site()].function)
}

/// Whether it reads the clock, a random number or a fact about the machine. A test can fix a setting.
pub fn is_unrepeatable(program: &Program, function: FunctionId) -> bool {
    program[function].instructions().any(|instruction| match &instruction.op {
        Op::Call(call) => match &call.callee {
            Callee::External(name, Effect::Varies) => !ir::is_setting(name),
            _ => false,
        },
        _ => false,
    })
}

/// `None` where inputs that reach the edge are known already, and the trouble lies in what happens then.
fn means(explorer: &Explorer, edge: Edge) -> Option<Means> {
    let program = explorer.workshop.scope.program;
    match reason(explorer, edge) {
        _ if explorer.abandoned.contains(&edge) => None,
        Reason::SolverGaveUp | Reason::UnmodelledCall(_) | Reason::OutOfBudget => Some(Means::Case),
        // A unit test does not start the whole program.
        _ if program[function_of(program, edge)].name.rsplit('.').next() == Some("main") => None,
        Reason::NoSeam(_) | Reason::CannotBuild(_) => {
            (!is_unrepeatable(program, program[edge.site()].function)).then_some(Means::Source)
        }
        _ => None,
    }
}

impl Agenda {
    pub fn new(means: Means) -> Self {
        Self { means, asked: BTreeSet::new(), failures: BTreeMap::new() }
    }

    /// The stalled edges that one more decision would take. Behind them, others come into view.
    pub fn pending(&self, explorer: &Explorer, open: &BTreeSet<Edge>) -> Vec<Edge> {
        let program = explorer.workshop.scope.program;
        let is_first = |edge: Edge| {
            let guards = guards_of_site(program, edge.site());
            let is_passed = |guard: &Edge| !open.contains(guard) && !explorer.dead.contains(guard);
            program[edge.site()].kind == SiteKind::Entry || guards.is_empty() || guards.iter().any(is_passed)
        };
        let is_due = |edge: &Edge| {
            !self.asked.contains(edge)
                && self.failures_in(program, *edge) < MOST_FAILURES
                && is_first(*edge)
                && means(explorer, *edge) == Some(self.means)
                && explorer.has_stalled_at(*edge)
        };
        open.iter().copied().filter(is_due).collect()
    }

    /// The least covered function comes first, but each has a try before any has another.
    pub fn next(&mut self, explorer: &Explorer, open: &BTreeSet<Edge>) -> Option<Edge> {
        let (program, calls) = (explorer.workshop.scope.program, &explorer.workshop.analysis.calls);
        let percent_covered = |edge: Edge| {
            let edges = calls.edges_of(program[edge.site()].function);
            100 * edges.iter().filter(|edge| !open.contains(edge)).count() / edges.len()
        };
        let pending = self.pending(explorer, open).into_iter();
        let edge =
            pending.min_by_key(|edge| (self.failures_in(program, *edge), percent_covered(*edge), *edge))?;
        self.asked.insert(edge);
        Some(edge)
    }

    pub fn failed(&mut self, program: &Program, edge: Edge) {
        *self.failures.entry(function_of(program, edge)).or_default() += 1;
    }

    fn failures_in(&self, program: &Program, edge: Edge) -> u32 {
        self.failures.get(&function_of(program, edge)).copied().unwrap_or(0)
    }
}
