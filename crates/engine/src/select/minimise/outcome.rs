//! Tells whether a test would assert the same of two runs.

use api::{Effects, Observation, Part, Value};

/// Whether both runs of the call took one path to one outcome.
pub(super) fn is_same(old: &Observation, new: &Observation) -> bool {
    old.end == new.end
        && old.effects.as_ref().zip(new.effects.as_ref()).is_some_and(|(old, new)| has_same_outcome(old, new))
        && call_trace(old) == call_trace(new)
}

/// The parts of each argument that the call changed, which is all of them that a test asserts.
fn changes<'v>(before: &'v Value, after: &'v Value, changed: &mut Vec<&'v Value>) {
    match (before, after) {
        _ if before == after => {}
        (Value::Pointer(before), Value::Pointer(after)) => changes(before, after, changed),
        (Value::Struct(_), Value::Struct(fields)) => {
            fields
                .iter()
                .for_each(|(index, after)| changes(before.part(&Part::Field(*index)), after, changed));
        }
        _ => changed.push(after),
    }
}

/// Results, calls to fakes, and changes.
type Outcome<'e> = (&'e [Value], Vec<(&'e str, &'e [Value])>, Vec<&'e Value>);

fn outcome(effects: &Effects) -> Outcome<'_> {
    let mut changed = Vec::new();
    effects
        .before
        .iter()
        .zip(&effects.after)
        .for_each(|(before, after)| changes(before, after, &mut changed));
    // The rows that a database gave are inputs.
    let calls = effects.calls.iter().filter(|call| !ir::Database::is_question(&call.method));
    (&effects.results, calls.map(|call| (&*call.method, &*call.args)).collect(), changed)
}

/// With no instant in them, nor any text that might show one.
fn timeless(effects: &Effects) -> Effects {
    let mut effects = effects.clone();
    let sent = effects.calls.iter_mut().flat_map(|call| &mut call.args);
    for value in sent.chain(&mut effects.results).chain(&mut effects.after).chain(&mut effects.before) {
        value.walk_mut(&mut |part| match part {
            Value::Time { .. } => *part = Value::Unknown,
            Value::Printed { text, .. } => text.clear(),
            _ => {}
        });
    }
    effects
}

fn has_same_outcome(old: &Effects, new: &Effects) -> bool {
    outcome(old) == outcome(new) || old.varies && outcome(&timeless(old)) == outcome(&timeless(new))
}

fn call_trace(run: &Observation) -> &[api::Step] {
    run.trace.get(run.call_start..).unwrap_or_default()
}
