//! Keeps the cases that panicked on the way to open edges. No condition of those has been reached, so there is no
//! near miss to work from.

use api::Observation;
use ir::{Edge, FunctionId};
use rand::Rng;
use rand::seq::IndexedRandom;

use super::Lead;
use super::subject::{Parent, RETURNED};
use super::turn::Turn;

const LAST_FUNCTIONS: usize = 3;

#[derive(Clone)]
pub struct Wreck {
    pub parent: Parent,
    /// The last that ran before the panic, the latest first.
    pub functions: Vec<FunctionId>,
    /// How many edges the call took.
    progress: usize,
}

impl Turn<'_, '_> {
    pub(super) fn note_wreck(&mut self, lead: &Lead, run: &Observation, is_new: bool) {
        let steps = run.trace.iter().skip(run.call_start).rev().map(|step| step.edge);
        let Some((later, edge)) = steps.enumerate().find(|(_, edge)| self.is_before_open_edges(*edge)) else {
            return;
        };
        // A function that throws by itself has no way on from there.
        let is_own_throw = later == 0 && run.end.is_testable();
        let progress = self.counts.len();
        let is_due = is_new
            || self.memory.wrecks.get(&edge).is_none_or(|known| {
                self.factory.random.random_ratio(1, if progress < known.progress { 64 } else { 8 })
            });
        if is_due && !is_own_throw && !self.has_passed(edge) {
            let program = self.workshop.scope.program;
            let steps = run.trace.iter().rev().take(later + 1);
            let mut functions: Vec<_> = steps.map(|step| program[step.edge.site()].function).collect();
            functions.dedup();
            functions.truncate(LAST_FUNCTIONS);
            let parent = self.parent(lead, run);
            self.memory.wrecks.insert(edge, Wreck { parent, functions, progress });
        }
    }

    /// Now and then one of them, most often the furthest in its function.
    pub(super) fn choose_wreck(&mut self) -> Option<Wreck> {
        let edges = self.memory.wrecks.keys().copied();
        let edges: Vec<Edge> =
            edges.filter(|it| !self.has_passed(*it) && self.is_before_open_edges(*it)).collect();
        let random = &mut self.factory.random;
        let edge = edges.choose(random).max(edges.choose(random))?;
        random.random_ratio(1, 3).then(|| self.memory.wrecks[edge].clone())
    }

    fn has_passed(&self, edge: Edge) -> bool {
        self.memory.counts.get(&edge).is_some_and(|classes| classes & RETURNED != 0)
    }

    /// Sites are numbered in the order of their function's code.
    fn is_before_open_edges(&self, edge: Edge) -> bool {
        let program = self.workshop.scope.program;
        let is_beside = |later: &&Edge| program[later.site()].function == program[edge.site()].function;
        self.owned.range(edge..).take_while(is_beside).any(|later| self.open.contains(later))
    }
}
