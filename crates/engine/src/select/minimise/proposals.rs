//! Values that are smaller than a given one, or easier to read.

use api::{Slot, Value};
use ir::Kind;

use super::{Keep, MODEL_BONUS, Minimiser};
use crate::inputs::{cost, inner_context, is_service};

/// A model may keep this many properties for the sake of what the test can then assert.
const TELLING_PROPERTIES: usize = 4;

/// The items with a run of them left out, the longest runs first.
fn without<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    let sizes =
        std::iter::successors(Some(items.len().div_ceil(2)), |size| (*size > 1).then(|| size.div_ceil(2)));
    let cuts = sizes
        .filter(|size| *size > 0)
        .flat_map(|size| (0..items.len()).step_by(size).rev().map(move |at| (at, size)));
    cuts.take(48).map(|(at, size)| [&items[..at], &items[items.len().min(at + size)..]].concat()).collect()
}

fn shorter_texts(text: &[u8]) -> impl Iterator<Item = Value> {
    let is_whole = move |shorter: &Vec<u8>| {
        !shorter.is_empty() && (str::from_utf8(shorter).is_ok() || str::from_utf8(text).is_err())
    };
    without(text).into_iter().filter(move |_| text.len() > 3).filter(is_whole).map(Value::Text)
}

fn rounder_integers(number: i128) -> impl Iterator<Item = Value> {
    let smaller = [number / 1_000_000, number / 1000, number / 10].into_iter().filter(|it| it.abs() > 9);
    let units = (1..number.abs().ilog10()).rev().map(|power| 10_i128.pow(power));
    let round = units.map(move |unit| number / unit * unit).filter(move |round| *round != number);
    smaller.chain(round).map(Value::Int)
}

fn rounder_floats(number: f64) -> impl Iterator<Item = Value> {
    let rounded = (0..12).filter_map(move |digits| format!("{number:.digits$e}").parse::<f64>().ok());
    rounded.skip(2).take_while(move |round| *round != number).map(Value::float)
}

impl Minimiser<'_, '_, '_> {
    /// The value without some of its parts, each with what must be kept for that to do.
    pub(super) fn smaller(&self, value: &Value, slot: &Slot) -> Vec<(Value, Keep)> {
        // An empty collection makes a poor example, unless it is all the same to the code.
        let keep = |count: usize| if count == 0 { Keep::Outcome } else { Keep::Edges };
        match value {
            Value::List(items)
                if matches!(self.factory.scope.program.types.kind(slot.ty), Kind::Slice(_)) =>
            {
                let option = |items: Vec<Value>| {
                    let keep = keep(items.len());
                    (Value::List(items), keep)
                };
                without(items).into_iter().map(option).collect()
            }
            Value::Map(entries) => without(entries)
                .into_iter()
                .map(|entries| (Value::Map(entries.clone()), keep(entries.len())))
                .collect(),
            Value::Prepared(inner, calls) => {
                let rebuilt = |calls: Vec<_>| {
                    if calls.is_empty() { (**inner).clone() } else { Value::Prepared(inner.clone(), calls) }
                };
                let catalog = self.factory.scope.catalog;
                let (essential, optional): (Vec<_>, Vec<_>) =
                    calls.iter().cloned().partition(|call| self.is_essential(call));
                let is_telling = catalog.models.contains(&slot.ty) && calls.len() <= TELLING_PROPERTIES;
                let keep = if is_telling { Keep::Outcome } else { Keep::Edges };
                without(&optional)
                    .into_iter()
                    .map(|fewer| (rebuilt([&essential[..], &fewer].concat()), keep))
                    .collect()
            }
            Value::Fake(fake) => {
                let variants = |(method, answers): (&String, &Vec<Vec<Value>>)| {
                    let (mut fewer, mut none) = (fake.clone(), fake.clone());
                    fewer
                        .answers
                        .insert(method.clone(), answers[..answers.len().saturating_sub(1).max(1)].to_vec());
                    let mut calls = self.run.effects.iter().flat_map(|effects| &effects.calls);
                    // A mock needs no stub for a result that is thrown away.
                    if self.factory.scope.program.types.nominal || !calls.any(|call| call.method == *method) {
                        none.answers.remove(method);
                    }
                    [none, fewer].map(|fake| (Value::Fake(fake), Keep::Outcome))
                };
                fake.answers.iter().flat_map(variants).collect()
            }
            Value::Error { cause: Some(cause), .. } => vec![((**cause).clone(), Keep::Edges)],
            _ => {
                Vec::from_iter(inner_context(self.factory.scope, value).map(|it| (it.clone(), Keep::Outcome)))
            }
        }
    }

    /// Replacements that would be easier to read. Each lowers some measure, so that trying them ends.
    pub(super) fn plainer(&mut self, value: &Value, slot: &Slot) -> Vec<Value> {
        let scope = self.factory.scope;
        // A new object would need all its simplifying again.
        let is_object = matches!(value, Value::Fake(_))
            || !value.parts().is_empty() && !matches!(value, Value::Boxed(..));
        let is_empty_model = scope.catalog.models.contains(&slot.ty) && value.parts().is_empty();
        if is_empty_model || is_service(scope, &self.case) && (is_object || matches!(value, Value::Call(_))) {
            return Vec::new();
        }
        if let Some(choices) = self.factory.valid_choices(slot.ty) {
            return if choices.contains(value) { Vec::new() } else { choices };
        }
        let mut options: Vec<Value> = (0..3).map(|_| self.factory.present(slot.ty, slot.name)).collect();
        if let Value::Call(call) = value {
            let args = call.args.iter().zip(&scope.catalog[call.callable].params);
            options.extend(args.filter(|(_, param)| param.ty == slot.ty).map(|(arg, _)| arg.clone()));
        }
        let current = cost(scope, &self.case);
        options.retain(|option| {
            let mut case = self.case.clone();
            case.set(&slot.place, option.clone());
            *option != Value::Zero
                && cost(scope, &case) + if value.parts().is_empty() { 0 } else { MODEL_BONUS } < current
        });
        match value {
            Value::Text(text) if !self.factory.is_ordinary(text, slot.name) => {
                let ordinary: Vec<Value> = (0..4).map(|_| self.factory.present(slot.ty, slot.name)).collect();
                options.extend(ordinary.into_iter().filter(
                    |option| matches!(option, Value::Text(text) if self.factory.is_ordinary(text, slot.name)),
                ));
                options.extend(self.factory.displaced_texts(slot.ty, slot.name));
                options.extend(shorter_texts(text));
            }
            Value::Int(number) if number.abs() > 100_000 && scope.program.types[slot.ty].role.is_none() => {
                options.extend(rounder_integers(*number));
            }
            Value::Float(number)
                if number.get().is_finite()
                    && *scope.program.types.kind(slot.ty) == (Kind::Float { bits: 64 }) =>
            {
                options.extend(rounder_floats(number.get()));
            }
            _ => {}
        }
        options
    }
}
