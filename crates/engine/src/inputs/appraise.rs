//! How much a case would trouble a reader, and whether a real caller could pass its inputs.

use api::{Case, ContextState, Form, Part, Root, Scope, Value};
use ir::{Kind, TypeId};

use super::reads::Reads;
use super::{Makers, http, implicit};

/// Larger numbers are more likely a search's doing than a caller's.
const LARGEST_PLAUSIBLE: u128 = 1_000_000_000;

/// A case that costs more sets private state by hand, or is long.
pub const CLUTTERED: u32 = 40;

/// A service's test is expected to need this many times as much setting up.
const SERVICE_LENIENCY: u32 = 3;

/// Lower is better: short, printable, and built through the public interface.
pub fn cost(scope: Scope, case: &Case) -> u32 {
    let globals = case.globals.iter().map(|(global, value)| {
        global_cost(scope, *global)
            + super::patches::penalty(scope, *global, value)
            + value_cost(scope, value, scope.program[*global].ty)
    });
    let callable = &scope.catalog[case.callable];
    let leniency = if super::is_service(scope, case) { SERVICE_LENIENCY } else { 1 };
    let args = case.args.iter().zip(&callable.params).enumerate().map(|(index, (value, param))| {
        let (types, kind) = (&scope.program.types, scope.program.types.kind(param.ty));
        let is_missing = *value == Value::Zero
            && (is_needed(kind) || types.nominal && matches!(kind, Kind::Slice(_) | Kind::Map(..)));
        let penalty = if index == 0 && callable.is_method { 200 } else { 25 };
        penalty * u32::from(is_missing) + value_cost(scope, value, param.ty).div_ceil(leniency)
    });
    let is_unmade = match case.args.first().filter(|_| callable.is_method) {
        Some(Value::Prepared(inner, calls)) => {
            matches!(**inner, Value::Fake(_))
                && calls.first().is_none_or(|call| scope.catalog[call.callable].form != Form::Initializer)
        }
        receiver => matches!(receiver, Some(Value::Fake(_))),
    };
    // A receiver whose constructor has not run is in a state that no caller can make.
    globals.chain(args).sum::<u32>()
        + CLUTTERED * u32::from(is_unmade)
        + super::database::oddness(scope, case)
}

/// Replacing a database is no blemish, since there is no other way to have one.
fn global_cost(scope: Scope, global: ir::GlobalId) -> u32 {
    match scope.program.database.is_held_by(&scope.program.types, scope.program[global].ty) {
        true => 1,
        false if implicit::is_stand_in(scope.program, global) => 4,
        false => CLUTTERED - 5,
    }
}

/// How many values the case has changed, added or dropped, against the record that it descends from.
pub fn departure(record: &Case, case: &Case) -> u32 {
    fn size(value: &Value) -> u32 {
        1 + value.parts().into_iter().map(size).sum::<u32>()
    }
    fn between(old: &Value, new: &Value) -> u32 {
        let (old_parts, new_parts) = (old.parts(), new.parts());
        match (old, new) {
            _ if old == new => 0,
            (Value::Struct(a), Value::Struct(b)) => {
                let fields: std::collections::BTreeSet<&u32> = a.keys().chain(b.keys()).collect();
                fields
                    .into_iter()
                    .map(|index| between(old.part(&Part::Field(*index)), new.part(&Part::Field(*index))))
                    .sum()
            }
            _ if std::mem::discriminant(old) != std::mem::discriminant(new) => size(old) + size(new),
            _ => {
                let shared = old_parts.len().min(new_parts.len());
                let rest = old_parts[shared..].iter().chain(&new_parts[shared..]).map(|part| size(part));
                old_parts
                    .iter()
                    .zip(&new_parts)
                    .map(|(old, new)| between(old, new))
                    .chain(rest)
                    .sum::<u32>()
                    .max(1)
            }
        }
    }
    let globals = case.globals.len().abs_diff(record.globals.len()) as u32;
    5 * globals + record.args.iter().zip(&case.args).map(|(old, new)| between(old, new)).sum::<u32>()
}

/// Whether it has its dependencies, or else, for a service or a model, all that the call reads of it.
fn is_injected(scope: Scope, makers: &Makers, reads: Option<&Reads>, ty: TypeId, value: &Value) -> bool {
    let calls = if let Value::Prepared(_, calls) = value { &calls[..] } else { &[] };
    let (sources, is_called) =
        (makers.of(ty), |id: &api::CallableId| calls.iter().any(|call| call.callable == *id));
    let is_needless =
        |id: &api::CallableId| reads.is_some_and(|it| !it.is_partial && !makers.is_read(scope, *id, it));
    let is_met = |id: &api::CallableId| is_called(id) || is_needless(id);
    let is_service = scope.catalog.services.contains(&ty);
    sources.injections.iter().all(|id| if is_service { is_met(id) } else { is_called(id) })
        && (!scope.catalog.models.contains(&ty) || sources.setters.iter().all(is_met))
        && (sources.initializers.is_empty() || sources.initializers.iter().any(is_called))
}

/// Such a call may have left its receiver half changed, and no real caller would have gone on.
fn can_fail(scope: Scope, call: &api::Invocation) -> bool {
    scope.catalog[call.callable]
        .results
        .iter()
        .any(|ty| scope.program.types[*ty].role == Some(ir::Role::Error))
}

/// Whether the callable surely gives a value, or else fails.
fn is_constructor(scope: Scope, callable: api::CallableId) -> bool {
    let callable = &scope.catalog[callable];
    let name = callable.name.to_lowercase();
    matches!(callable.form, Form::Constructor | Form::Request(_))
        || callable.results.len() > 1
        || ["new", "must", "of", "build", "create"].iter().any(|start| name.starts_with(start))
}

fn is_position(name: &str) -> bool {
    let positions =
        ["i", "j", "idx", "index", "pos", "position", "offset", "row", "column", "series", "item"];
    super::samples::words_in(name).last().is_some_and(|word| positions.contains(&word.as_str()))
}

/// A global may stand for an expression that only reflection can give, and then has that for its name.
fn is_expression(global: &ir::Global) -> bool {
    global.name.contains('(')
}

fn is_needed(kind: &Kind) -> bool {
    matches!(kind, Kind::Pointer(_) | Kind::Interface | Kind::Function(_) | Kind::Channel { .. })
}

fn value_cost(scope: Scope, value: &Value, ty: TypeId) -> u32 {
    let call_cost = |call: &api::Invocation| match &scope.catalog[call.callable] {
        callable
            if callable.form == Form::Injection
                && call.args == [Value::Zero]
                && is_needed(scope.program.types.kind(callable.params[1].ty)) =>
        {
            CLUTTERED * SERVICE_LENIENCY
        }
        callable if matches!(callable.form, Form::Injection | Form::Request(_)) => 0,
        callable if callable.public => 3,
        _ => 9,
    };
    let is_own_call = matches!(value, Value::Call(call) if scope.catalog[call.callable].function.is_some());
    let is_request = scope.program.models.shaped.contains(&ty) && !is_own_call;
    let own = match value {
        // A handler's test reads best with a request and a recorder, even where nil would do.
        _ if is_request && !http::is_request(scope, value) => CLUTTERED,
        _ if http::is_mute(scope, value, ty) => CLUTTERED,
        _ if http::response_recorder(scope, ty).is_some_and(|recorder| recorder != *value) => CLUTTERED,
        Value::Fake(script) if scope.program.database.handles.contains(&ty) => {
            return super::database::cost(script);
        }
        // Code is never meant to run without its database.
        _ if scope.program.database.handles.contains(&ty) => CLUTTERED / 2,
        Value::Zero => return if *scope.program.types.kind(ty) == Kind::Time { 4 } else { 1 },
        Value::Int(number) => {
            1 + u32::from(*number < 0) + number.unsigned_abs().checked_ilog10().unwrap_or(0).saturating_sub(3)
        }
        Value::Float(number) => {
            1 + (number.get().to_bits().trailing_zeros() < 30) as u32
                + 3 * u32::from(number.get().abs() > 1e9)
        }
        Value::Text(text) => {
            1 + text.len() as u32 / 12
                + 3 * text.iter().filter(|byte| !(b' '..=b'~').contains(byte)).count() as u32
        }
        Value::Struct(fields) => {
            let declared = scope.program.types.fields(ty);
            let is_private =
                |index: &&u32| declared.get(**index as usize).is_some_and(|field| field.private_to.is_some());
            let has_private = declared.iter().any(|field| field.private_to.is_some());
            1 + 30 * u32::from(has_private) + 10 * fields.keys().filter(is_private).count() as u32
        }
        Value::Call(call) => call_cost(call),
        Value::Prepared(_, calls) => {
            calls.iter().map(|call| call_cost(call) + 10 * u32::from(can_fail(scope, call))).sum()
        }
        // An empty user would be shorter, and show less.
        Value::Boxed(held, inner) if scope.program.models.holders.contains_key(&ty) => {
            return 1 + value_cost(scope, inner, *held) / 4;
        }
        Value::TempFile { .. } | Value::SameAs(_) => 8,
        // The call may change an object that other tests share.
        Value::Global(_)
            if matches!(scope.program.types.kind(ty), Kind::Pointer(_) | Kind::Map(..))
                && !scope.program.types.nominal =>
        {
            6
        }
        Value::Global(global) => 2 + 6 * u32::from(is_expression(&scope.program[*global])),
        Value::Context(ContextState::Cancelled | ContextState::Expired) => 2,
        _ => 1,
    };
    if value.parts().is_empty() {
        return own;
    }
    let parts = scope.children(value, ty, "").into_iter().map(|(part, ty, _)| (value.part(&part), ty));
    own + parts
        .filter(|(part, _)| **part != Value::Zero)
        .map(|(part, ty)| value_cost(scope, part, ty))
        .sum::<u32>()
}

/// Whether its numbers are small and its objects sound. A value that is harmless where it was found makes other functions crawl.
pub fn is_tame(scope: Scope, case: &Case) -> bool {
    !case.contains(|value| match value {
        Value::Int(number) => number.abs() > 200_000,
        Value::Float(number) => number.get().abs() > 1e30,
        Value::Prepared(_, calls) => calls.iter().any(|call| can_fail(scope, call)),
        _ => false,
    })
}

/// Whether a crash on this case would be the code's fault, and not the caller's.
pub fn is_plausible(scope: Scope, makers: &Makers, case: &Case) -> bool {
    let (callable, types) = (&scope.catalog[case.callable], &scope.program.types);
    let is_public = |call: &api::Invocation| {
        scope.catalog[call.callable].public || scope.catalog[call.callable].form == Form::Injection
    };
    let (slots, reads) = (scope.slots(case), callable.function.and_then(|it| makers.reads(it)));
    let is_unanswered = |fake: &api::Fake, ty: TypeId, method: &ir::Method| {
        reads.is_some_and(|it| it.is_partial || it.uses(types, ty, &method.name) == Some(true))
            && types.signature(method.signature).is_some_and(|it| !it.results.is_empty())
            && !fake.answers.contains_key(&method.name)
    };
    let fits = |slot: &api::Slot| {
        let in_answer = slot.place.parts.iter().any(|part| matches!(part, Part::Answer { .. }));
        let in_receiver = callable.is_method && slot.place.root == Root::Arg(0) && !in_answer;
        let is_optional = matches!(slot.place.parts.last(), Some(Part::Field(_))) && !in_receiver;
        let value = case.at(&slot.place);
        let is_bare = slot.place.parts.last() != Some(&Part::Inner)
            && !is_injected(scope, makers, reads, slot.ty, value);
        match (value, types.kind(slot.ty)) {
            _ if is_bare && *value != Value::Zero => false,
            _ if implicit::is_unexpected(scope.program, value, slot.ty) => false,
            (Value::Zero, Kind::Slice(_)) if types.nominal => false,
            (Value::Zero, Kind::Pointer(_)) => is_optional,
            (Value::Zero, Kind::Map(..)) => is_optional,
            (Value::Zero, _) if matches!(types[slot.ty].role, Some(ir::Role::Error | ir::Role::Thrown)) => {
                true
            }
            // Whatever a dependency holds as a plain object, the code itself has put there.
            (Value::Boxed(..), _) if in_answer && super::is_service(scope, case) => false,
            // A mock that is not told what to answer gives a null that the real thing never would.
            (Value::Fake(fake), _)
                if super::is_service(scope, case)
                    && types[slot.ty].methods.iter().any(|it| is_unanswered(fake, slot.ty, it)) =>
            {
                false
            }
            // A library's interface has a contract, which a script need not keep.
            (Value::Fake(_), Kind::Interface) => scope.is_own(slot.ty),
            // Keeping a position in range is the caller's job.
            (_, Kind::Int { .. }) if is_position(slot.name) => false,
            (Value::Zero | Value::Struct(_), Kind::Struct(fields)) => {
                let has_constructor = |ty| !makers.of(ty).constructors.is_empty();
                let pointers = types.iter().filter(|(_, ty)| ty.kind == Kind::Pointer(slot.ty));
                let is_constructed =
                    has_constructor(slot.ty) || pointers.map(|(id, _)| id).any(has_constructor);
                let mut private = (0..).zip(fields).filter(|(_, field)| field.private_to.is_some());
                private.all(|(index, _)| {
                    !is_constructed && *case.at(&slot.place).part(&Part::Field(index)) == Value::Zero
                })
            }
            (Value::Zero, kind) => !is_needed(kind),
            (Value::Int(number), _) => {
                number.unsigned_abs() <= LARGEST_PLAUSIBLE || types[slot.ty].role.is_some()
            }
            (Value::Float(number), _) => number.get().abs() <= LARGEST_PLAUSIBLE as f64,
            // It was picked blindly, and need not be one of the kind that the code is meant for.
            (Value::Global(global), _) => !is_expression(&scope.program[*global]),
            // Few methods are meant to be given their own receiver.
            (Value::SameAs(0), _) if !in_answer => !(types.nominal && callable.is_method),
            // A lookup that misses gives nil.
            (Value::Call(call), _) => is_public(call) && is_constructor(scope, call.callable),
            (Value::Prepared(_, calls), _) => {
                calls.iter().all(|call| is_public(call) && !can_fail(scope, call))
            }
            _ => true,
        }
    };
    callable.public && case.globals.is_empty() && slots.iter().all(fits)
}
