//! Scripts databases: ordinarily every query finds one row, and every write succeeds.

mod records;

use api::{Callable, Case, ContextState, End, Fake, Observation, Part, Place, Scope, Value};
use ir::{Database, FunctionId, TypeId};

use self::records::has_odd_record;
pub(super) use self::records::{dated_types, is_placeholder};
use super::{CLUTTERED, Factory};
use crate::reach::CallGraph;

const MOST_CALLEES: usize = 40;
/// Up to this many queries that find something make a script read better than one whose queries do not.
const MOST_FOUND: u32 = 6;

fn is_script(scope: Scope, value: &Value, ty: TypeId) -> bool {
    matches!(value, Value::Fake(_)) && scope.program.database.handles.contains(&ty)
}

pub fn has_script(scope: Scope, case: &Case) -> bool {
    !scope.program.database.calls.is_empty()
        && scope.slots(case).iter().any(|slot| is_script(scope, case.at(&slot.place), slot.ty))
}

/// How far into a script's answer a place lies.
pub fn in_answer(place: &Place) -> Option<usize> {
    let is_answer =
        |part: &Part| matches!(part, Part::Answer { method, .. } if Database::is_question(method));
    place.parts.iter().rev().position(is_answer)
}

/// Whether a place is a column that a row can do without, because the columns are taken by name.
pub fn is_optional_column(scope: Scope, place: &Place) -> bool {
    let [.., Part::Answer { method, .. }, Part::Item(_), Part::Field(_)] = &place.parts[..] else {
        return false;
    };
    scope.program.database.shapes.iter().any(|it| it.question == *method && it.target.is_some())
}

/// The first call in these functions that needs a database.
fn first_call<'a>(scope: Scope<'a>, functions: impl IntoIterator<Item = FunctionId>) -> Option<&'a str> {
    functions.into_iter().find_map(|function| Some(&*scope.program.database.calls_in(function).next()?.name))
}

/// The call that a run most likely crashed in for want of a database.
pub fn missing_database<'a>(scope: Scope<'a>, case: &Case, run: &Observation) -> Option<&'a str> {
    let is_nil = matches!(&run.end, End::Panicked { message, deliberate: false } if message.contains("nil "));
    let functions = run.trace.iter().rev().map(|step| scope.program[step.edge.site()].function);
    (is_nil && !scope.program.database.calls.is_empty() && !has_script(scope, case))
        .then(|| first_call(scope, functions))?
}

/// Whether a call needs a database that it is not given. What it makes is then better written out than asked for.
pub(super) fn uses_hidden_database(scope: Scope, calls: &CallGraph, callable: &Callable) -> bool {
    let (program, database) = (scope.program, &scope.program.database);
    let given = callable.params.iter().skip(usize::from(callable.is_method));
    !database.calls.is_empty()
        && !given.into_iter().any(|param| database.is_held_by(&program.types, param.ty))
        && first_call(scope, callable.function.iter().flat_map(|it| calls.nearest(*it, MOST_CALLEES)))
            .is_some()
}

/// What a case costs for not being how a person would test code that uses a database.
pub(super) fn oddness(scope: Scope, case: &Case) -> u32 {
    // A failing query says more plainly what an ended context would.
    let has_ended = |value: &Value| matches!(value, Value::Context(state) if *state != ContextState::Live);
    let is_indirect = !scope.program.database.calls.is_empty() && case.contains(has_ended);
    3 * CLUTTERED * u32::from(has_odd_record(scope, case)) + 6 * u32::from(is_indirect)
}

/// Only what is asked for is written down, so only what is unusual counts.
pub(super) fn cost(script: &Fake) -> u32 {
    let is_odd = |value: &Value| match value {
        Value::Int(number) => !(0..1_000_000).contains(number),
        Value::Text(text) => text.len() > 64 || text.iter().any(|byte| !(b' '..=b'~').contains(byte)),
        _ => false,
    };
    let (mut cost, mut found) = (1, 0);
    for answers in script.answers.values() {
        cost += answers.len().saturating_sub(1) as u32;
        found +=
            u32::from(answers.iter().flatten().any(|it| matches!(it, Value::List(rows) if !rows.is_empty())));
        for value in answers.iter().flatten() {
            cost += match value {
                Value::Zero | Value::Bool(false) => 0,
                Value::List(rows) => {
                    let odd = rows.iter().flat_map(Value::parts).filter(|cell| cell.contains(&is_odd));
                    2 * (rows.len().saturating_sub(1) + odd.count()) as u32
                }
                Value::Struct(change) => change.values().filter(|it| **it != Value::Zero).count() as u32,
                Value::Error { cause: None, .. } => 3,
                // A driver does not know the errors of the code above it.
                _ => 8,
            };
        }
    }
    cost + MOST_FOUND.saturating_sub(found)
}

impl Factory<'_> {
    /// `None` unless the type is a handle that tests can script.
    pub(super) fn script(&mut self, ty: TypeId) -> Option<Value> {
        let database = &self.scope.program.database;
        if !database.handles.contains(&ty) || !self.scope.catalog.recipes.get(&ty)?.fakeable {
            return None;
        }
        let mut script = Fake::default();
        self.complete_script(&mut script, ty);
        for (index, shape) in database.shapes.iter().enumerate() {
            let Some(answers) = script.answers.get_mut(&shape.question) else { continue };
            let count = if self.dare(0.3) { 2 * usize::from(self.chance(0.4)) } else { 1 };
            answers[0][1] = Value::List((0..count).map(|_| self.row(index)).collect());
        }
        Some(Value::Fake(script))
    }

    /// Spells out the answers that are left to their zeros, so that each has a place.
    fn complete_script(&self, script: &mut Fake, ty: TypeId) {
        for question in &self.words.questions {
            if let Some(signature) = self.scope.program.types.seam_signature(ty, question) {
                let zeros = || vec![vec![Value::Zero; signature.results.len()]];
                script.answers.entry(question.clone()).or_insert_with(zeros);
            }
        }
    }

    pub fn complete_scripts(&self, case: &mut Case) {
        let handles = &self.scope.program.database.handles;
        for slot in self.scope.slots(case).iter().filter(|slot| handles.contains(&slot.ty)) {
            if matches!(case.at(&slot.place), Value::Fake(_))
                && let Some(Value::Fake(script)) = case.at_mut(&slot.place)
            {
                self.complete_script(script, slot.ty);
            }
        }
    }

    /// Replaces the globals that lead the code to a database.
    pub(super) fn script_globals(&mut self, case: &mut Case) {
        let (program, catalog) = (self.scope.program, self.scope.catalog);
        let is_scripted = |ty: &TypeId| catalog.recipes.get(ty).is_some_and(|recipe| recipe.fakeable);
        for global in self.words.globals.iter().filter(|_| program.database.handles.iter().any(is_scripted)) {
            let declared = &program[*global];
            if catalog.is_settable(*global) && program.database.is_held_by(&program.types, declared.ty) {
                let mut tries = std::iter::repeat_with(|| self.present(declared.ty, &declared.name)).take(4);
                let value = tries.find(|value| value.contains(&|it| matches!(it, Value::Fake(_))));
                case.globals.extend(value.map(|value| (*global, value)));
            }
        }
    }
}
