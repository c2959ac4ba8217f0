//! Gives up the parts of values that differ between two runs.

use api::{Effects, Value};

/// Says whether enough is left to assert.
pub(super) fn merge_effects(known: &mut Effects, new: &Effects) -> bool {
    let same_calls = known
        .calls
        .iter()
        .map(|call| (call.fake, &call.method))
        .eq(new.calls.iter().map(|call| (call.fake, &call.method)));
    // Whether a call fails is too central to leave out.
    if !same_calls || known.has_failed() != new.has_failed() || !new.dirtied.is_empty() {
        return false;
    }
    let lists = [
        (&mut known.results, &new.results),
        (&mut known.before, &new.before),
        (&mut known.after, &new.after),
    ];
    for (known, new) in lists
        .into_iter()
        .chain(known.calls.iter_mut().zip(&new.calls).map(|(known, new)| (&mut known.args, &new.args)))
    {
        known.iter_mut().zip(new).for_each(|(known, new)| merge(known, new));
    }
    for (global, value) in &mut known.globals {
        merge(value, new.globals.get(global).unwrap_or(&Value::Unknown));
    }
    for reading in &mut known.readings {
        let seen = new.reading(reading);
        merge(&mut reading.value, seen);
    }
    true
}

/// Puts [`Value::Unknown`] in place of the smallest parts that differ.
pub fn merge(known: &mut Value, new: &Value) {
    match (&mut *known, new) {
        (known, new) if *known == *new => {}
        (Value::Struct(fields), Value::Struct(others)) => {
            for index in others.keys() {
                fields.entry(*index).or_default();
            }
            fields
                .iter_mut()
                .for_each(|(index, field)| merge(field, others.get(index).unwrap_or(&Value::Zero)));
        }
        // Elements that only changed places may not do so in the runs that were seen, so all of them go.
        (Value::List(items), Value::List(others)) if items.len() == others.len() => {
            let is_reordered =
                others.iter().zip(items.iter()).any(|(other, item)| other != item && items.contains(other));
            items
                .iter_mut()
                .zip(others)
                .for_each(|(item, other)| merge(item, if is_reordered { &Value::Unknown } else { other }));
        }
        (Value::Map(entries), Value::Map(others))
            if entries.iter().map(|entry| &entry.0).eq(others.iter().map(|entry| &entry.0)) =>
        {
            entries.iter_mut().zip(others).for_each(|(entry, other)| merge(&mut entry.1, &other.1));
        }
        (Value::Pointer(inner), Value::Pointer(other)) => merge(inner, other),
        (Value::Boxed(ty, inner), Value::Boxed(other_type, other)) if ty == other_type => merge(inner, other),
        (Value::Printed { text, state }, Value::Printed { text: other_text, state: other }) => {
            merge(state, other);
            if text != other_text {
                *known = std::mem::take(state);
            }
        }
        (state, Value::Printed { state: other, .. }) => merge(state, other),
        (Value::Error { message, cause }, Value::Error { message: other_message, cause: other_cause }) => {
            message.take_if(|message| Some(&*message) != other_message.as_ref());
            cause.take_if(|cause| Some(&*cause) != other_cause.as_ref());
        }
        _ => *known = Value::Unknown,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(mut known: Value, new: Value) -> Value {
        merge(&mut known, &new);
        known
    }

    #[test]
    fn only_the_field_that_varies_is_given_up() {
        let stamped = |stamp| Value::Struct([(0, Value::text("A-1")), (1, stamp)].into());
        assert_eq!(merged(stamped(Value::Int(1)), stamped(Value::Int(2))), stamped(Value::Unknown));
    }

    #[test]
    fn a_reordered_list_keeps_only_its_length() {
        let list = |items: [i128; 3]| Value::List(items.map(Value::Int).into());
        assert_eq!(merged(list([1, 2, 3]), list([2, 1, 3])), Value::List(vec![Value::Unknown; 3]));
    }

    #[test]
    fn an_error_with_varying_text_is_still_an_error() {
        assert_eq!(
            merged(Value::error("at 1"), Value::error("at 2")),
            Value::Error { message: None, cause: None }
        );
    }
}
