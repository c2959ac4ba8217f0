//! Finds what stays the same when a case is repeated, reordered, and run at another time and place.

mod clock;
mod values;

use std::collections::BTreeSet;

use api::{Case, End, Observation, Value};
use ir::{Callee, Edge, Effect, Function, Op, Program};
use symbolic::Cause;

pub use self::values::merge;
use self::values::merge_effects;
use crate::workshop::Workshop;

/// Code that can vary is repeated often enough to show an order that a map takes one time in eight.
const REPEATS: usize = 3;
const REPEATS_IF_VARIABLE: usize = 120;
const MOST_WORK: u64 = 2_000_000;
/// Where only the addresses of objects can decide an order, either one is as likely as the other.
const REPEATS_IF_ORDER_VARIES: usize = 10;

fn has(function: &Function, is_it: impl Fn(&Op) -> bool) -> bool {
    function.instructions().any(|instruction| is_it(&instruction.op))
}

fn draws(op: &Op) -> bool {
    matches!(op, Op::Ready(_) | Op::Opaque { reason: Op::THREAD, .. })
        || matches!(op, Op::Call(call) if matches!(call.callee, Callee::External(_, Effect::Varies)))
}

/// For a call that the interpreter does not follow: what may vary in any function that it ran.
fn varying_call(program: &Program, run: &Observation) -> Option<String> {
    let functions = run.functions_in_call(program);
    functions.into_iter().flat_map(|id| program[id].instructions()).find_map(|it| match &it.op {
        Op::Call(ir::Call { callee: Callee::External(name, Effect::Varies), .. }) => Some(name.clone()),
        _ => None,
    })
}

fn may_reorder(op: &Op) -> bool {
    matches!(op, Op::MapKeys(_) | Op::Opaque { .. })
        && !matches!(op, Op::Opaque { reason: Op::INITIALIZER, .. })
}

pub fn repeats(program: &Program, run: &Observation) -> usize {
    let functions = run.functions(program);
    let has_map =
        |value: &Value| value.contains(&|part| matches!(part, Value::Map(entries) if entries.len() > 1));
    let has_chance = functions.iter().any(|it| has(&program[*it], draws))
        || run.effects.iter().any(|effects| effects.varies);
    let has_order = functions.iter().any(|it| has(&program[*it], may_reorder))
        || run.effects.iter().flat_map(|effects| &effects.before).any(has_map);
    match (has_chance, has_order) {
        (false, false) => REPEATS,
        (false, true) if program.types.nominal => REPEATS_IF_ORDER_VARIES,
        _ => REPEATS_IF_VARIABLE.min((MOST_WORK / run.work.max(1)) as usize).max(16),
    }
}

/// What all runs of a case so far agree on.
pub struct Agreement {
    pub expected: Observation,
    pub edges: BTreeSet<Edge>,
    /// False once two runs have ended differently, or one has left a global changed.
    pub holds: bool,
    /// Whether a condition was traced to the real clock.
    pub heeds_clock: bool,
    /// Whether a panic's message starts with its class, which can be asserted without the rest.
    has_classes: bool,
}

impl Agreement {
    pub fn new(program: &Program, first: Observation) -> Self {
        let holds = first.end.is_testable()
            && first.effects.as_ref().is_some_and(|effects| effects.dirtied.is_empty());
        let (edges, has_classes) = (first.edges().collect(), program.types.nominal);
        Self { edges, expected: first, holds, heeds_clock: false, has_classes }
    }

    /// Repeats cannot show a rare draw, another weekday or another machine, so this traces such values. A
    /// result that has one is not asserted. A branch on one rules the case out, and its source is given.
    pub fn doubt(&mut self, workshop: &Workshop, case: &Case) -> Result<(), String> {
        if workshop.scope.catalog[case.callable].form == api::Form::Serialization {
            varying_call(workshop.scope.program, &self.expected).map_or(Ok(()), Err)?;
        }
        let execution = symbolic::follow(workshop.scope, &workshop.analysis.links, case, &self.expected);
        let rounds_clock = clock::rounds_clock(workshop.scope.program, case, &self.expected);
        for (edge, cause) in &execution.blocked {
            self.heeds_clock |= cause.is_clock();
            if let Cause::Ambient(source) = cause
                && cause.is_clock()
                && rounds_clock
            {
                return Err((*source).to_owned());
            }
            if let Cause::Varies(source) = cause
                && !(ir::is_clock(source) && clock::is_harmless(workshop.scope, &self.expected, *edge))
            {
                return Err((*source).to_owned());
            }
        }
        let varies: Vec<bool> = execution.variations.iter().map(Option::is_some).collect();
        let results = self.expected.effects.iter_mut().flat_map(|effects| &mut effects.results);
        for (result, varies) in results.zip(varies) {
            if varies || rounds_clock && matches!(result, Value::Bool(_)) {
                *result = Value::Unknown;
            }
        }
        Ok(())
    }

    pub fn add(&mut self, run: &Observation) {
        if run.trace != self.expected.trace {
            let edges: BTreeSet<Edge> = run.edges().collect();
            self.edges.retain(|edge| edges.contains(edge));
        }
        let mut end = run.end.clone();
        if let (End::Panicked { message: known, .. }, End::Panicked { message, .. }) =
            (&mut self.expected.end, &mut end)
            && self.has_classes
            && known != message
        {
            for text in [known, message] {
                text.truncate(text.find(": ").unwrap_or(text.len()));
            }
        }
        self.holds &= end == self.expected.end
            && self
                .expected
                .effects
                .as_mut()
                .zip(run.effects.as_ref())
                .is_some_and(|(known, new)| merge_effects(known, new));
    }
}
