//! Values that did well in one case, kept by type for use in others.

use std::collections::BTreeMap;
use std::sync::Arc;

use api::{Case, Effects, Invocation, Param, Scope, Value};
use ir::{Kind, TypeId};
use rustc_hash::FxHashMap;

use super::http::is_request;
use super::makers::product;

const MOST_OF_A_TYPE: usize = 400;
const MOST_LENDERS: usize = 24;
/// Values nest without end if large ones are reused.
const MOST_PARTS: usize = 40;

#[derive(Default)]
pub struct Pool {
    by_type: FxHashMap<TypeId, Vec<Value>>,
    added: usize,
    /// Whole calls that got far, by the type and name of each parameter, the furthest first.
    lenders: FxHashMap<TypeId, BTreeMap<String, Vec<Arc<Lender>>>>,
    pub recorded: traffic::Values,
}

/// A call that returned, and by how many edges.
pub struct Lender {
    pub case: Case,
    pub edges: usize,
}

fn size(value: &Value) -> usize {
    let bytes = if let Value::Text(text) = value { text.len() / 16 } else { 0 };
    1 + bytes + value.parts().into_iter().map(size).sum::<usize>()
}

fn is_literal(value: &Value) -> bool {
    !value.contains(&|part| {
        matches!(
            part,
            Value::Opaque | Value::Unknown | Value::Printed { .. } | Value::Fake(_) | Value::Error { .. }
        ) || matches!(part, Value::Struct(_) | Value::Pointer(_) | Value::Channel { .. } | Value::Boxed(..))
    })
}

impl Pool {
    pub fn of(&self, ty: TypeId) -> &[Value] {
        self.by_type.get(&ty).map_or(&[], Vec::as_slice)
    }

    /// How many values it has been given that it did not have.
    pub fn additions(&self) -> usize {
        self.added
    }

    pub fn add(&mut self, ty: TypeId, value: Value) {
        let values = self.by_type.entry(ty).or_default();
        if values.contains(&value) {
            return;
        }
        self.added += 1;
        match values.len() {
            MOST_OF_A_TYPE => values[self.added % MOST_OF_A_TYPE] = value,
            _ => values.push(value),
        }
    }

    pub fn lenders(&self, param: &Param) -> &[Arc<Lender>] {
        self.lenders.get(&param.ty).and_then(|by_name| by_name.get(&param.name)).map_or(&[], Vec::as_slice)
    }

    /// Keeps a call's arguments together, since an index may suit only the table that it came with.
    pub fn add_lender(&mut self, scope: Scope, lender: Lender) {
        let (callable, lender) = (&scope.catalog[lender.case.callable], Arc::new(lender));
        for param in callable.params.iter().skip(usize::from(callable.is_method)) {
            let lenders = self.lenders.entry(param.ty).or_default().entry(param.name.clone()).or_default();
            lenders.insert(lenders.partition_point(|it| it.edges > lender.edges), lender.clone());
            lenders.truncate(MOST_LENDERS);
        }
    }

    /// What a call that succeeded offers: its arguments, its result, and the receiver that it changed.
    pub fn harvest(scope: Scope, case: &Case, effects: &Effects) -> Vec<(TypeId, Value)> {
        let (callable, types) = (&scope.catalog[case.callable], &scope.program.types);
        if effects.has_failed()
            || matches!(callable.form, api::Form::Use(_))
            || !case.globals.is_empty() && callable.params.is_empty()
            || case.contains(|value| matches!(value, Value::SameAs(_)))
        {
            return Vec::new();
        }
        let mut values: Vec<(TypeId, Value)> =
            callable.params.iter().map(|param| param.ty).zip(case.args.clone()).collect();
        // What took queries to make is shorter written out.
        let queried = effects
            .calls
            .iter()
            .any(|it| ir::Database::is_question(&it.method) && !it.args.is_empty())
            || case.globals.keys().any(|it| scope.program.database.is_held_by(types, scope.program[*it].ty));
        if let (Some(made), Some(result), false) =
            (product(scope, callable), effects.results.first(), queried)
        {
            match result {
                Value::Zero => {}
                _ if is_literal(result) && scope.is_writable(made) => values.push((made, result.clone())),
                Value::Pointer(inner) if types[made].role.is_some() && is_literal(inner) => {
                    values.push((made, result.clone()))
                }
                _ if *types.kind(made) == Kind::Text || types[made].role.is_some() => {}
                _ => values.push((
                    made,
                    Value::Call(Invocation { callable: case.callable, args: case.args.clone() }),
                )),
            }
        }
        let is_object = |param: &api::Param| *types.kind(param.ty) != Kind::Interface;
        if callable.is_method
            && !queried
            && is_object(&callable.params[0])
            && effects.after.first() != Some(&Value::Unknown)
            && effects.before.first() != effects.after.first()
        {
            let call = Invocation { callable: case.callable, args: case.args[1..].to_vec() };
            values.push((callable.params[0].ty, prepared(case.args[0].clone(), call)));
        }
        // A service's call is too much to set up for the sake of an input.
        if super::is_service(scope, case) {
            values.retain(|(_, value)| !value.contains(&|it| matches!(it, Value::Fake(_))));
        }
        let is_roundabout =
            |value: &Value| matches!(value, Value::Call(call) if call.callable == case.callable);
        values.retain(|(ty, value)| {
            !(callable.is_method && scope.catalog.models.contains(ty) && is_roundabout(value))
        });
        // Results are not held to `is_tame`, as the case itself is.
        let is_huge = |value: &Value| matches!(value, Value::Int(number) if number.abs() > 1_000_000);
        values.retain(|(_, value)| {
            *value != Value::Zero
                && !is_request(scope, value)
                && size(value) <= MOST_PARTS
                && !value.contains(&is_huge)
        });
        values
    }
}

/// The value after one more call.
pub fn prepared(value: Value, call: Invocation) -> Value {
    match value {
        Value::Prepared(inner, calls) => Value::Prepared(inner, calls.into_iter().chain([call]).collect()),
        value => Value::Prepared(Box::new(value), vec![call]),
    }
}
