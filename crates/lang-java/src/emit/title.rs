//! Names each test `method_condition_outcome`.

use std::collections::BTreeSet;

use api::{End, Scope, Test, Value};
use ir::{Role, TypeId};

use super::body::Detail;
use super::expected::narrowed;
use super::input::{field, items, pointee};
use super::package::Package;
use super::sent::is_command;
use super::wording::Java;
use super::words::{lower_camel, upper_camel};
use crate::classes::{Model, Static};

const LONGEST_CONDITION: usize = 48;
const LONGEST_VALUE: usize = 20;
const MOST_CONDITIONS: usize = 4;

/// A name that is not yet taken in the test's class.
pub(super) fn title(package: &Package, test: &Test, detail: Detail, taken: &mut BTreeSet<String>) -> String {
    if super::round_trip::is_round_trip(package, test) {
        let nested = package.subject_class(test.case.callable).rsplit_once('.').map_or("", |(_, it)| it);
        let name = lower_camel(&format!("{nested} getters")) + "_afterSetters_returnWhatWasSet";
        if taken.insert(name.clone()) {
            return name;
        }
    }
    let (method, outcome) = (subject(package, test), outcome(package, test, detail));
    let scope = Scope { program: package.program, catalog: package.catalog };
    let mut conditions: Vec<_> =
        naming::conditions(&Java, scope, test).iter().map(|it| lower_camel(it)).collect();
    conditions.retain(|it| !it.is_empty() && it.len() <= LONGEST_CONDITION);
    conditions.splice(..0, is_not_found(package, test).then(|| "nothingFound".to_owned()));
    conditions.truncate(MOST_CONDITIONS);
    if naming::ends_badly(test) {
        // The first is why it fails; any other only tells how it got there.
        for index in 1..conditions.len() {
            conditions[index] = format!("{}And{}", conditions[index], upper_camel(&conditions[0]));
        }
    }
    let mut middles: Vec<_> = conditions.iter().map(|it| format!("_{it}")).collect();
    if middles.is_empty() {
        middles.push(String::new());
    }
    let join = if middles[0].is_empty() { "_with".to_owned() } else { format!("{}With", middles[0]) };
    middles.extend(inputs(package, test).map(|input| format!("{join}{}", upper_camel(&input))));
    let named = middles.iter().map(|middle| format!("{method}{middle}_{outcome}"));
    let numbered = (2..).map(|number| format!("{method}{}_{outcome}_{number}", middles[0]));
    named.chain(numbered).find(|name| taken.insert(name.clone())).unwrap_or_default()
}

/// Whether it ends in the lambda of an `orElseThrow`, so that no condition says why.
fn is_not_found(package: &Package, test: &Test) -> bool {
    let program = package.program;
    let is_cause =
        |site: &&ir::Site| site.kind != ir::SiteKind::Entry || program[site.function].parent.is_some();
    let last = test.expected.trace.iter().rev().map(|step| &program[step.edge.site()]).find(is_cause);
    let before =
        last.and_then(|site| program[program[site.function].file].text.get(..site.span.start as usize));
    test.expected.end != End::Returned && before.is_some_and(|text| text.trim_end().ends_with("orElseThrow("))
}

/// What a controller's result does: `redirects`, `showsOwnerList`, `returnsStatus404`.
fn response(package: &Package, value: &Value, ty: TypeId) -> Option<String> {
    let (value, ty) = narrowed(value, ty);
    let class = package.classes.class_of(ty)?;
    if let (Model::String, Value::Text(text)) = (class.model, pointee(value)) {
        let text = std::str::from_utf8(text).ok()?;
        let is_path =
            text.len() <= LONGEST_CONDITION && text.chars().all(|it| it.is_ascii_alphabetic() || it == '/');
        let view =
            text.rsplit_once('/').filter(|_| is_path).map(|(_, view)| format!("shows{}", upper_camel(view)));
        return text.starts_with("redirect:").then(|| "redirects".to_owned()).or(view);
    }
    // An entity's status is its own, and not the call's.
    let is_envelope = class.type_parameters > 0 || class.file.is_none() || class.name.ends_with("Result");
    class.layout.iter().map(|it| &package.classes[*it]).enumerate().find_map(|(index, own)| {
        match (own.name.as_str(), pointee(field(value, index))) {
            _ if !is_envelope => None,
            ("getViewName()", _) => response(package, field(value, index), own.typed.ty),
            ("code", Value::Int(code @ 0..)) => Some(format!("returnsCode{code}")),
            ("status" | "getStatusCode().value()", Value::Int(code @ 0..)) => {
                Some(format!("returnsStatus{code}"))
            }
            ("success", Value::Bool(true)) => Some("succeeds".to_owned()),
            ("success", Value::Bool(false)) => Some("fails".to_owned()),
            _ => None,
        }
    })
}

/// The arguments that a word or two can describe: `null name`, `size large`.
fn inputs<'a>(package: &'a Package, test: &'a Test) -> impl Iterator<Item = String> + 'a {
    let callable = &package.catalog[test.case.callable];
    let args = test.case.args.iter().zip(&callable.params).skip(callable.is_method.into());
    args.filter_map(|(value, param)| match in_words(package, value, param.ty)? {
        words
            if matches!(&*words, "text" | "array" | "character")
                || words.eq_ignore_ascii_case(&param.name) =>
        {
            None
        }
        words if matches!(&*words, "null" | "empty" | "zero") => Some(format!("{words} {}", param.name)),
        words if words.starts_with(char::is_uppercase) => Some(words),
        words => Some(format!("{} {words}", param.name)),
    })
}

/// The method, after its class if that is a nested one.
fn subject(package: &Package, test: &Test) -> String {
    let name = match package.method(test.case.callable) {
        Some(method) if method.is_constructor() => "constructor",
        _ => &package.catalog[test.case.callable].name,
    };
    match package.subject_class(test.case.callable).rsplit_once('.') {
        None if name.chars().all(char::is_alphanumeric) => name.to_owned(),
        None => format!("test{}", upper_camel(name)),
        Some((_, nested)) => lower_camel(&format!("{nested} {name}")),
    }
}

/// It claims no more than a test in this much detail asserts.
fn outcome(package: &Package, test: &Test, detail: Detail) -> String {
    if let End::Panicked { message, .. } = &test.expected.end {
        let class = message.split(':').next().and_then(|it| it.rsplit('.').next()).unwrap_or_default();
        let short = class.strip_suffix("Exception").filter(|it| it.len() > 3);
        return format!("throws{}", upper_camel(short.unwrap_or(class)));
    }
    let callable = &package.catalog[test.case.callable];
    let Some(effects) = &test.expected.effects else { return "completes".to_owned() };
    match effects.results.first().zip(callable.results.first()) {
        _ if callable.form == api::Form::Constructor => "createsInstance".to_owned(),
        Some(_) if detail < Detail::Result => "returnsValue".to_owned(),
        None if detail < Detail::Effects => "completes".to_owned(),
        Some((value, ty)) => {
            if let Some(response) = response(package, value, *ty).filter(|_| package.is_service(test)) {
                return response;
            }
            let words = in_words(package, value, *ty).map(|it| upper_camel(&it)).filter(|it| !it.is_empty());
            format!("returns{}", words.as_deref().unwrap_or("Value"))
        }
        None if test.emphasis.keeps_state => "keepsState".to_owned(),
        None if effects.before != effects.after || !effects.globals.is_empty() => "changesState".to_owned(),
        None => match effects.calls.iter().rfind(|it| is_command(&it.method)).or(effects.calls.last()) {
            Some(call) => format!("calls{}", upper_camel(super::patch::called(package, &test.case, call))),
            None => "completes".to_owned(),
        },
    }
}

/// `None` for a value that a name would misquote, or that is too long for one.
fn in_words(package: &Package, value: &Value, ty: TypeId) -> Option<String> {
    let class = package.classes.class_of(ty);
    let is_char = |ty: TypeId| package.types[ty].role == Some(Role::Char);
    Some(match (value, pointee(value), class.map(|it| it.model)) {
        (Value::Zero, ..) if !package.is_primitive(ty) => "null".to_owned(),
        (Value::Boxed(ty, inner), ..) | (_, Value::Boxed(ty, inner), _) => in_words(package, inner, *ty)?,
        (_, Value::Global(global), _)
            if matches!(package.classes.global(*global), Some(Static::Specimen(..))) =>
        {
            return None;
        }
        (_, Value::Global(global), _) => package.program[*global].name.rsplit('.').next()?.to_owned(),
        (_, Value::Bool(value), _) => value.to_string(),
        (_, Value::Int(ordinal), Some(Model::Enum)) => class?.constants.get(*ordinal as usize)?.clone(),
        (_, Value::Int(_), _) if is_char(package.types.element(ty).unwrap_or(ty)) => "character".to_owned(),
        (_, Value::Int(0), None | Some(Model::Box)) => "zero".to_owned(),
        (_, Value::Int(number @ 1..100_000), None | Some(Model::Box)) => number.to_string(),
        (_, Value::Int(number @ -99_999..0), None | Some(Model::Box)) => format!("minus {}", -number),
        (_, Value::Float(number), _) if number.get().is_nan() => "nan".to_owned(),
        (_, Value::Float(number), _) if number.get() == 0.0 => "zero".to_owned(),
        (_, Value::Text(text), _) if text.is_empty() => "empty".to_owned(),
        (_, Value::Text(text), _) => {
            let is_words = text.iter().all(|it| it.is_ascii_alphabetic() || b" -_".contains(it));
            let is_quotable =
                is_words && (2..=LONGEST_VALUE).contains(&text.len()) && !text.eq_ignore_ascii_case(b"null");
            if is_quotable { String::from_utf8_lossy(text).into_owned() } else { "text".to_owned() }
        }
        (_, Value::List(_), _) if items(value)?.is_empty() => "empty".to_owned(),
        (_, Value::Map(entries), _) if entries.is_empty() => "empty".to_owned(),
        (_, Value::List(_), None) => "array".to_owned(),
        (.., Some(Model::Optional)) if *field(value, 0) == Value::Zero => "empty".to_owned(),
        (.., Some(Model::Optional | Model::Box | Model::String) | None) => return None,
        _ => class?.simple_name().to_owned(),
    })
}
