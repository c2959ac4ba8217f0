//! Names each test for what it shows: its outcome, and the condition that leads there.

use std::collections::BTreeSet;

use api::{End, FakeCall, Part, Scope, Test, Value};
use ir::{Const, Kind, Role, TypeId};
use naming::{conditions, ends_badly, gist, text};

use super::package::Package;
use super::wording::Go;
use crate::http::view;

const LONGEST_TITLE: usize = 72;
const LONGEST_VALUE: usize = 20;

/// One for each test of a function, all different.
pub(super) fn titles(package: &Package, tests: &[&Test]) -> Vec<String> {
    let scope = Scope { program: package.program, catalog: package.catalog };
    let mut taken = BTreeSet::new();
    let title = |test: &&Test| {
        let (outcome, conditions) = (outcome(package, test), conditions(&Go, scope, test));
        let conditions = super::statements::clarified(test, conditions);
        let sentence = |condition: &String| match &outcome {
            Some(outcome) if outcome.len() + condition.len() <= LONGEST_TITLE => {
                format!("{outcome} when {condition}")
            }
            _ => condition.clone(),
        };
        let passed_on = failed_dependency(test).map(|method| format!("{method} failure is passed on"));
        let mut candidates: Vec<_> = passed_on.into_iter().chain(conditions.first().map(sentence)).collect();
        let event = super::statements::turning_point(test, tests);
        candidates.splice(0..0, event.as_ref().map(sentence));
        let others = conditions.iter().skip(1).take(3);
        match ends_badly(test) {
            true => {
                candidates.extend(others.map(|other| sentence(&format!("{other} and {}", conditions[0]))))
            }
            false => candidates.extend(others.map(sentence)),
        }
        if candidates.is_empty() {
            candidates.push(outcome.clone().unwrap_or_else(|| "ordinary input".to_owned()));
        }
        let given =
            inputs(package, test, tests).into_iter().map(|input| format!("{}, given {input}", candidates[0]));
        let numbered = (2..).map(|number| format!("{}, case {number}", candidates[0]));
        // The testing package turns spaces into underscores.
        candidates
            .iter()
            .cloned()
            .chain(given)
            .chain(numbered)
            .map(|title| package.subtest(title))
            .find(|it| taken.insert(it.replace(' ', "_")))
            .unwrap_or_default()
    };
    tests.iter().map(title).collect()
}

/// The method of a fake that answered with the error which the call returned.
fn failed_dependency(test: &Test) -> Option<&str> {
    let effects = test.expected.effects.as_ref()?;
    let Value::Error { cause: Some(cause), .. } = effects.results.last()? else { return None };
    let is_cause = |answer: &Value| match (answer, &**cause) {
        (Value::Boxed(given, _), Value::Boxed(returned, _)) => given == returned,
        (answer, cause) => answer == cause,
    };
    let gave_it = |call: &&FakeCall| {
        test.case.contains(|value| match value {
            Value::Fake(fake) if fake.id == call.fake => {
                fake.answers.get(&call.method).into_iter().flatten().flatten().any(is_cause)
            }
            _ => false,
        })
    };
    effects
        .calls
        .iter()
        .rfind(gave_it)
        .map(|call| call.method.as_str())
        .filter(|it| !it.is_empty() && !ir::Database::is_question(it))
}

/// The arguments of a test that can be put in words, and that some other test does not share.
fn inputs(package: &Package, test: &Test, others: &[&Test]) -> Vec<String> {
    let params = package.catalog[test.case.callable].params.iter().zip(&test.case.args).enumerate();
    let differing =
        params.filter(|(index, (_, value))| others.iter().any(|it| it.case.args.get(*index) != Some(value)));
    let said = differing
        .filter_map(|(_, (param, value))| Some((&param.name, value_in_words(package, value, param.ty)?)));
    said.map(|(name, value)| format!("{name} {value}").trim().to_owned()).collect()
}

fn outcome(package: &Package, test: &Test) -> Option<String> {
    if matches!(test.expected.end, End::Panicked { .. }) {
        return Some("panics".to_owned());
    }
    let types = &package.catalog[test.case.callable].results;
    if let Some(status) = status(package, test).or_else(|| gin_status(test)).filter(|_| types.is_empty()) {
        return Some(format!("responds {status}"));
    }
    let results: Vec<_> = types.iter().copied().zip(&test.expected.effects.as_ref()?.results).collect();
    let error = results.last().filter(|(ty, _)| package.types[*ty].role == Some(Role::Error));
    match error.map(|(_, value)| value) {
        Some(Value::Error { message, cause }) => Some(match cause.as_deref() {
            Some(Value::Global(global)) => format!("returns {}", package.program[*global].name),
            Some(Value::Error { .. }) => "passes the error on".to_owned(),
            _ => message.as_deref().and_then(gist).map_or("fails".to_owned(), |it| format!("reports {it}")),
        }),
        Some(Value::Unknown) => None,
        Some(Value::Zero) | None => {
            let first = results.first().filter(|_| results.len() > usize::from(error.is_some()));
            let said = first.and_then(|(ty, value)| value_in_words(package, value, *ty));
            said.map(|it| format!("returns {it}")).or(error.map(|_| "succeeds".to_owned()))
        }
        Some(_) => Some("fails".to_owned()),
    }
}

/// The status that the call left in an HTTP response's recorder.
fn status(package: &Package, test: &Test) -> Option<i128> {
    let recorder = package.types.find(super::check::RECORDER)?;
    let code = package.types.fields(recorder).iter().position(|field| field.name == "Code")?;
    test.expected.effects.as_ref()?.after.iter().find_map(|view| match view {
        Value::Boxed(held, pointer) if package.types.element(*held) == Some(recorder) => {
            match pointer.part(&Part::Inner).part(&Part::Field(code as u32)) {
                Value::Int(status) => Some(*status),
                _ => None,
            }
        }
        _ => None,
    })
}

fn gin_status(test: &Test) -> Option<i128> {
    fn inside(value: &Value) -> Option<i128> {
        if view::is_exchange(value) {
            view::status(value)
        } else {
            value.parts().into_iter().find_map(inside)
        }
    }
    test.expected.effects.as_ref()?.after.iter().find_map(inside)
}

/// `None` for a value that a name would misquote, or that is too long for one.
fn value_in_words(package: &Package, value: &Value, ty: TypeId) -> Option<String> {
    let quotable = |bytes: &[u8]| {
        let exact = std::str::from_utf8(bytes).ok().filter(|it| it.len() <= LONGEST_VALUE)?;
        Some(text(exact)).filter(|said| said == exact || exact.is_empty())
    };
    match (value, package.types.kind(ty)) {
        (Value::Zero, _) if package.can_be_nil(ty) => Some("nil".to_owned()),
        (Value::Bool(value), _) => Some(value.to_string()),
        (Value::Int(_), _) if package.types[ty].role == Some(Role::Duration) => None,
        (Value::Int(value), _) => match package.constant(&Const::Int(*value), ty) {
            Some(name) => Some(name),
            None => (value.abs() < 100_000).then(|| value.to_string()),
        },
        (Value::Text(bytes), Kind::Text) => quotable(bytes),
        (Value::Printed { .. }, Kind::Int { .. }) => value_in_words(package, value.unprinted(), ty),
        (Value::Printed { text, .. }, _) => quotable(text),
        _ => None,
    }
}
