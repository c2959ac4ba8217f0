//! What a condition looks at. An object may have a hundred setters, of which one matters.

use std::collections::{BTreeSet, VecDeque};

use ir::{FunctionId, Op, Operand, Program, SiteId, Terminator, TypeId};

use super::words::{field_of, fields_used};
use crate::reach::CallGraph;

const MOST_LEVERS: usize = 12;
const MOST_LOCALS: usize = 40;
/// A getter, and what it passes the question on to.
const MOST_CALLEES: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lever<'p> {
    /// Of a field or a parameter.
    Name(&'p str),
    /// What a value is tested for, or cast to.
    Type(TypeId),
}

/// The likeliest to matter come first.
#[derive(Clone, Default)]
pub struct Levers<'p>(pub(super) Vec<Lever<'p>>);

fn tested_type(op: &Op) -> Option<Lever<'static>> {
    if let Op::TypeIs(_, ty) = op { Some(Lever::Type(*ty)) } else { None }
}

impl<'p> Levers<'p> {
    /// Follows the condition back through its function, heedless of the order of statements.
    pub fn of_condition(program: &'p Program, calls: &CallGraph, site: SiteId) -> Self {
        let function = &program[program[site].function];
        let conditions = function.blocks.iter().filter_map(|block| match &block.terminator {
            Terminator::Branch { site: Some(own), condition, .. } if *own == site => Some(condition),
            _ => None,
        });
        let (mut levers, mut seen) = (Self::default(), BTreeSet::new());
        let mut pending: VecDeque<&Operand> = conditions.collect();
        while let Some(operand) = pending.pop_front().filter(|_| seen.len() < MOST_LOCALS) {
            let Operand::Local(local) = operand else { continue };
            if !seen.insert(*local) {
                continue;
            }
            let name = function[*local].name.as_deref().filter(|_| function.params.contains(local));
            levers.extend(name.map(Lever::Name));
            for source in function.instructions().filter(|it| it.targets.contains(local)) {
                levers.extend(tested_type(&source.op));
                levers.extend(field_of(program, function, &source.op).map(Lever::Name));
                let callees = calls.targets(program, function, &source.op).into_iter();
                let bodies = callees.flat_map(|callee| calls.nearest(callee, MOST_CALLEES));
                levers.extend(bodies.flat_map(|body| fields_used(program, body)).map(Lever::Name));
                pending.extend(source.op.operands());
            }
        }
        levers
    }

    /// What was read or cast last before a panic is what most often was amiss.
    pub fn of_panic(program: &'p Program, latest_first: &[FunctionId]) -> Self {
        let mut levers = Self::default();
        for function in latest_first {
            let is_declared =
                |lever: &Lever| matches!(lever, Lever::Type(ty) if program.types[*ty].role.is_none());
            let casts = program[*function].instructions().filter_map(|it| tested_type(&it.op));
            levers.extend(casts.filter(is_declared).take(MOST_LEVERS / 3));
            levers.extend(fields_used(program, *function).map(Lever::Name));
        }
        levers
    }

    fn extend(&mut self, levers: impl IntoIterator<Item = Lever<'p>>) {
        for lever in levers {
            if self.0.len() < MOST_LEVERS && !self.0.contains(&lever) {
                self.0.push(lever);
            }
        }
    }
}
