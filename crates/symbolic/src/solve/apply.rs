//! Writes a solution into its seed.

use std::cmp::Reverse;

use api::{Case, Value};
use ir::{Kind, Types};

use super::Fresh;
use crate::execute::{Alternative, Execution, Input, InputKind};
use crate::term::{Datum, Evaluator, Sort, ZERO_TIME, signed};

pub fn apply(execution: &Execution, solution: &Evaluator, fresh: &mut Fresh) -> Case {
    let types = &execution.scope.program.types;
    let mut case = execution.case.clone();
    let mut inputs: Vec<&Input> = execution.inputs.iter().collect();
    // Inner places come first, because a change to an outer one moves or removes them.
    inputs.sort_by_key(|input| {
        let rank = match input.kind {
            InputKind::Scalar | InputKind::Length => (0, Reverse(0)),
            InputKind::Entry { index, .. } => (1, Reverse(index)),
            InputKind::Nil { .. } | InputKind::Tag(_) => (2, Reverse(0)),
        };
        (Reverse(input.place.parts.len()), rank)
    });
    for input in inputs {
        let datum = solution.get(input.variable);
        let changed = datum != execution.terms.value(input.variable);
        let has_spares = matches!(case.at(&input.place), Value::Map(_));
        if (changed || has_spares)
            && let Some(value) = case.at_mut(&input.place)
        {
            write(types, input, solution, value, fresh);
        }
    }
    for value in case.values_mut() {
        value.walk_mut(&mut drop_repeats);
    }
    case.number_fakes();
    case
}

fn write(types: &Types, input: &Input, solution: &Evaluator, value: &mut Value, fresh: &mut Fresh) {
    let (datum, kind) = (solution.get(input.variable), types.kind(input.ty));
    match (&input.kind, &mut *value) {
        (InputKind::Scalar, _) => *value = value_of(datum, kind),
        (InputKind::Length, _) => {
            let mut items = if let Value::List(items) = std::mem::take(value) { items } else { Vec::new() };
            // A copy of the last element passes whatever checks that one did.
            let filler = items.last().cloned().or_else(|| Some(fresh(types.element(input.ty)?, input.name)));
            items.resize(datum.as_bits() as usize, filler.unwrap_or_default());
            *value = Value::List(items);
        }
        (InputKind::Entry { index, key }, Value::Map(entries)) if *index < entries.len() => match (key, kind)
        {
            _ if !datum.as_bool() => drop(entries.remove(*index)),
            (Some(key), Kind::Map(key_type, element)) => {
                entries[*index].0 = value_of(solution.get(*key), types.kind(*key_type));
                if entries[*index].1 == Value::Zero
                    && matches!(types.kind(*element), Kind::Pointer(_) | Kind::Interface)
                {
                    entries[*index].1 = fresh(*element, input.name);
                }
            }
            _ => {}
        },
        (InputKind::Nil { .. }, Value::Map(entries)) if !entries.is_empty() => {}
        (InputKind::Nil { .. }, _) if datum.as_bool() => *value = Value::Zero,
        (InputKind::Nil { .. }, Value::Zero) => {
            *value = match kind {
                Kind::Slice(_) if types.is_bytes(input.ty) => Value::text(""),
                Kind::Slice(_) => Value::List(Vec::new()),
                Kind::Map(..) => Value::Map(Vec::new()),
                _ => fresh(input.ty, input.name),
            }
        }
        (InputKind::Tag(alternatives), _) => {
            match alternatives.iter().find(|(tag, _)| *tag as u64 == datum.as_bits()) {
                Some((_, Alternative::Exactly(exact))) => *value = exact.clone(),
                Some((_, Alternative::Holding(ty))) => {
                    *value = Value::Boxed(*ty, Box::new(fresh(*ty, input.name)))
                }
                None => {}
            }
        }
        _ => {}
    }
}

fn value_of(datum: &Datum, kind: &Kind) -> Value {
    match (datum, kind) {
        (Datum::Bool(value), _) => Value::Bool(*value),
        (Datum::Bits(bits), Kind::Int { bits: width, signed: true }) => {
            Value::Int(signed(*bits, Sort::Bits(*width)).into())
        }
        (Datum::Bits(bits), Kind::Time) if *bits as i64 == ZERO_TIME => Value::Zero,
        (Datum::Bits(bits), Kind::Time) => {
            let (seconds, nanos) =
                ((*bits as i64).div_euclid(1_000_000_000), (*bits as i64).rem_euclid(1_000_000_000));
            Value::Time { seconds, nanos: nanos as u32, offset: 0 }
        }
        (Datum::Bits(bits), _) => Value::Int((*bits).into()),
        (Datum::Float(_), _) => Value::float(datum.as_float()),
        (Datum::Text(text), _) => Value::text(text),
    }
}

/// Takes out the answers that only repeat the one before or are all zero, as the interpreter adds them.
fn drop_repeats(value: &mut Value) {
    let Value::Fake(fake) = value else { return };
    for answers in fake.answers.values_mut() {
        while matches!(&answers[..], [.., before, last] if before == last) {
            answers.pop();
        }
    }
    fake.answers.retain(|_, answers| answers.iter().flatten().any(|value| *value != Value::Zero));
}
