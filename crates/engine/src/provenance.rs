//! Says which of a test's values were recorded, and which were changed on the way to its branch.

use std::collections::BTreeMap;

use api::{Case, ContextState, InputValue, Origin, Part, Place, Root, Scope, Slot, Value};
use ir::Kind;

use crate::explore::Lead;

/// In characters. The test has the whole text.
const LONGEST_SHOWN: usize = 120;

/// A value of a case that holds no other.
struct Leaf<'a> {
    /// Such as `order.Lines[1].SKU`.
    place: String,
    /// The same without positions, which minimising shifts.
    field: String,
    value: &'a Value,
    shown: String,
    is_zero: bool,
}

/// `test` is what minimising left of `lead`. Empty if none of its values comes from traffic.
pub fn values(scope: Scope, test: &Case, lead: &Lead, pool: &traffic::Values) -> Vec<InputValue> {
    let recorded = lead.record.as_deref().map(|record| leaves(scope, record)).unwrap_or_default();
    let explored = leaves(scope, &lead.case);
    let judge = |leaf: Leaf| {
        let has_same = |all: &[Leaf]| all.iter().any(|it| it.field == leaf.field && it.shown == leaf.shown);
        let before = recorded.iter().find(|it| it.place == leaf.place && *it.value != Value::Unknown);
        let is_inside =
            |it: &Leaf| it.place.strip_prefix(&leaf.place).is_some_and(|it| it.starts_with(['.', '[']));
        let had_parts = recorded.iter().any(|it| !it.is_zero && is_inside(it));
        let origin = match leaf.value {
            // A zero is worth a word only where exploring put it there; minimising drops what nothing reads.
            _ if leaf.is_zero => {
                let was_cleared = explored.iter().any(|it| it.place == leaf.place && it.is_zero);
                (was_cleared && (had_parts || before.is_some_and(|it| !it.is_zero)))
                    .then_some(Origin::Changed)?
            }
            _ if has_same(&recorded) => Origin::Recorded,
            _ if before.is_some() || had_parts => Origin::Changed,
            Value::Text(text) if pool.has_text(text) => Origin::Recorded,
            _ => Origin::Invented,
        };
        let recorded = before.filter(|_| origin == Origin::Changed).map(|it| cut(&it.shown));
        Some(InputValue { place: leaf.place, value: cut(&leaf.shown), origin, recorded })
    };
    let values: Vec<_> = leaves(scope, test).into_iter().filter_map(judge).collect();
    if values.iter().all(|value| value.origin == Origin::Invented) { Vec::new() } else { values }
}

fn leaves<'a>(scope: Scope, case: &'a Case) -> Vec<Leaf<'a>> {
    let slots = scope.slots(case);
    let mut names: BTreeMap<&Place, (String, String)> = BTreeMap::new();
    let mut leaves = Vec::new();
    for (at, slot) in slots.iter().enumerate() {
        let mut outer = slot.place.clone();
        let (place, field) = match outer.parts.pop() {
            Some(part) => {
                let ((place, field), (step, is_position)) =
                    (&names[&outer], step(scope, case, &outer, &part, slot));
                let general = if is_position { step.trim_end_matches(|it| it != '[') } else { &step };
                (format!("{place}{step}"), format!("{field}{general}"))
            }
            None => {
                let is_receiver = slot.place.root == Root::Arg(0) && scope.catalog[case.callable].is_method;
                let name = if is_receiver { "receiver" } else { slot.name };
                (name.to_owned(), name.to_owned())
            }
        };
        names.insert(&slot.place, (place.clone(), field.clone()));
        let value = case.at(&slot.place);
        let has_parts = slots.get(at + 1).is_some_and(|next| next.place.parts.len() > slot.place.parts.len());
        // Pathsmith itself sets a global to its own value, to have it put back.
        let is_saved = matches!((slot.place.root, value), (Root::Global(a), Value::Global(b)) if a == *b);
        if let Some(shown) = show(scope, value, slot).filter(|_| !has_parts && !is_saved) {
            let is_zero = Some(&shown) == show(scope, &Value::Zero, slot).as_ref() || shown == "empty";
            leaves.push(Leaf { place, field, value, shown, is_zero });
        }
    }
    leaves
}

/// What a part adds to the name of a place, and whether that ends in a position.
fn step(scope: Scope, case: &Case, outer: &Place, part: &Part, slot: &Slot) -> (String, bool) {
    match (part, case.at(outer)) {
        (Part::Inner, _) => (String::new(), false),
        (Part::Item(at) | Part::Entry(at), _) => (format!("[{at}]"), true),
        (Part::Key(at), _) => (format!(".keys[{at}]"), true),
        (Part::CallArg { call, .. }, Value::Prepared(_, calls)) => {
            (format!(".{}({})", scope.catalog[calls[*call].callable].name, slot.name), false)
        }
        (Part::Answer { method, occurrence, result }, _) => {
            // An overloaded method's name lists its parameters.
            let name = method.split('(').next().unwrap_or_default();
            let method = if name.is_empty() { String::new() } else { format!(".{name}") };
            let result = if *result == 0 { String::new() } else { format!(".{result}") };
            (format!("{method}(){result}[{occurrence}]"), true)
        }
        _ => (format!(".{}", slot.name), false),
    }
}

/// In no language's syntax. `None` for what is no more than a stand-in.
fn show(scope: Scope, value: &Value, slot: &Slot) -> Option<String> {
    Some(match (value, scope.program.types.kind(slot.ty)) {
        (Value::Zero, Kind::Bool) => "false".to_owned(),
        (Value::Zero, Kind::Int { .. } | Kind::Float { .. }) => "0".to_owned(),
        (Value::Zero, Kind::Text) => "\"\"".to_owned(),
        (Value::Zero, _) => "none".to_owned(),
        (Value::Bool(flag), _) => flag.to_string(),
        (Value::Int(number), _) => number.to_string(),
        (Value::Float(number), _) => number.get().to_string(),
        (Value::Text(text), _) => format!("{:?}", String::from_utf8_lossy(text)),
        (Value::Time { seconds, nanos, .. }, _) => {
            jiff::Timestamp::new(*seconds, *nanos as i32).ok()?.to_string()
        }
        (Value::List(_) | Value::Map(_), _) => "empty".to_owned(),
        (Value::Context(ContextState::Cancelled), _) => "cancelled".to_owned(),
        (Value::Context(ContextState::Expired), _) => "expired".to_owned(),
        (Value::Global(global), _) => scope.program[*global].name.clone(),
        (Value::Error { message, .. }, _) => {
            format!("error {:?}", String::from_utf8_lossy(message.as_deref()?))
        }
        _ => return None,
    })
}

fn cut(text: &str) -> String {
    text.char_indices()
        .nth(LONGEST_SHOWN)
        .map_or_else(|| text.to_owned(), |(at, _)| format!("{}…", &text[..at]))
}
