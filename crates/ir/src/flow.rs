//! Data flow: which inputs decide a value.
//!
//! The answers explain and guide. They are close, not sound: aliases that only a run could reveal are
//! missed, and calls are followed to a fixed depth. No proof may rest on them.

mod definitions;
mod graph;
mod names;
mod trace;

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::{BlockId, FunctionId, Op, Operand, Program, SiteId, Span, Terminator};
use definitions::{Definitions, Point};
pub use graph::{FlowGraph, FlowNode};
use trace::Tracer;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin {
    pub kind: OriginKind,
    /// Such as `cents`, `o.Lines[].Price`, `FreezeLevel`, `s.orders.Find()` or `time.Now()`.
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum OriginKind {
    Parameter,
    ReceiverField,
    Global,
    /// The answer of an interface's method or a function value that itself comes from an input.
    Dependency,
    /// The result of a library call that has no model.
    External,
}

impl Origin {
    /// The result of a library call with this full name.
    pub fn of_call(name: &str) -> Self {
        Self { kind: OriginKind::External, name: format!("{}()", names::short_name(name)) }
    }
}

/// The data flow of one function. Origins come sorted, and once each.
pub struct Flow<'a> {
    program: &'a Program,
    function: FunctionId,
    /// This function's, and those of the others that questions have led into.
    definitions: Mutex<FxHashMap<FunctionId, Arc<Definitions<'a>>>>,
}

impl<'a> Flow<'a> {
    pub fn new(program: &'a Program, function: FunctionId) -> Self {
        Self { program, function, definitions: Mutex::default() }
    }

    /// What decides a condition, or whether a clause or a loop's body runs. The site may be a closure's.
    pub fn origins_of_site(&self, site: SiteId) -> Vec<Origin> {
        let function = self.program[site].function;
        let mut tracer = Tracer::new(self, function);
        for (point, condition) in self.deciders(site) {
            tracer.ask(point, condition);
        }
        tracer.origins()
    }

    /// What decides `operand` as an instruction reads it. The index after the last stands for the terminator.
    pub fn origins_at(&self, block: BlockId, instruction: usize, operand: &Operand) -> Vec<Origin> {
        let mut tracer = Tracer::new(self, self.function);
        tracer.ask(Point { block, index: instruction }, operand);
        tracer.origins()
    }

    /// What decides whether an [`Op::Check`] fails.
    pub fn origins_of_check(&self, block: BlockId, instruction: usize) -> Vec<Origin> {
        match self.program[self.function][block].instructions.get(instruction).map(|step| &step.op) {
            Some(Op::Check(condition, _)) => self.origins_at(block, instruction, condition),
            _ => Vec::new(),
        }
    }

    /// The assignments from which [`Flow::graph`] leads to these sites, or to these blocks' results, found in one
    /// pass. `None` if that takes too long.
    pub fn assignments_behind(&self, sites: &[SiteId], ends: &[BlockId]) -> Option<Vec<Span>> {
        let function = &self.program[self.function];
        let mut tracer = Tracer::new(self, self.function);
        for (point, condition) in sites.iter().flat_map(|site| self.deciders(*site)) {
            tracer.ask(point, condition);
        }
        for block in ends {
            let values = match &function[*block].terminator {
                Terminator::Return(values) => &values[..],
                Terminator::Panic(value) => std::slice::from_ref(value),
                _ => continue,
            };
            values.iter().for_each(|value| tracer.ask(Point::end_of(function, *block), value));
        }
        tracer.assignments()
    }

    /// The conditions of the branches that choose among a site's outcomes.
    fn deciders(&self, site: SiteId) -> Vec<(Point, &'a Operand)> {
        let function = &self.program[self.program[site].function];
        let decider = |block: BlockId| {
            let Terminator::Branch { condition, site: own, then, otherwise } = &function[block].terminator
            else {
                return None;
            };
            let decides = match own {
                Some(own) => *own == site,
                None => [then, otherwise].into_iter().any(|next| function.leading_mark(*next) == Some(site)),
            };
            decides.then(|| (Point::end_of(function, block), condition))
        };
        function.block_ids().filter_map(decider).collect()
    }

    fn definitions(&self, function: FunctionId) -> Arc<Definitions<'a>> {
        let mut known = self.definitions.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(function).or_insert_with(|| Arc::new(Definitions::new(self.program, function))).clone()
    }
}
