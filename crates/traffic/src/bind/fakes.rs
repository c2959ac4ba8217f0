//! Scripts a dependency with the answers that it gave.

use api::{Fake, Value};
use ir::{TypeId, Types};

use super::Binder;
use crate::wire::DependencyCall;

impl Binder<'_> {
    pub(super) fn fake(&mut self, id: &str, ty: TypeId) -> Value {
        if self.catalog.is_some() && !self.is_fakeable(ty) {
            return Value::Zero;
        }
        let (record, types) = (self.record, &self.program.types);
        let mut fake = Fake::default();
        let is_open = self.open.contains(&id);
        for (index, call) in record.calls.iter().enumerate().filter(|(_, it)| it.dependency == id && !is_open)
        {
            let method = method_name(types, ty, call);
            let Some(signature) = types.seam_signature(ty, method) else { continue };
            self.answered.insert(index);
            self.values += 1;
            let place = format!("{id}.{}", call.method);
            self.open.push(&call.dependency);
            let result = |(at, ty): (usize, &TypeId)| match call.results.get(at) {
                Some(datum) => self.value(datum, *ty, place.trim_end_matches('.')),
                None => Value::Zero,
            };
            let mut answer: Vec<_> = signature.results.iter().enumerate().map(result).collect();
            if let Some(throws) = signature.throws {
                if call.thrown.is_some() {
                    answer.fill(Value::Zero);
                }
                answer.push(
                    call.thrown.as_ref().map_or(Value::Zero, |datum| self.value(datum, throws, &place)),
                );
            }
            self.open.pop();
            fake.answers.entry(method.to_owned()).or_default().push(answer);
        }
        // The last answer repeats, and a method with none returns zeros.
        for answers in fake.answers.values_mut() {
            while matches!(&answers[..], [.., before, last] if before == last) {
                answers.pop();
            }
        }
        fake.answers.retain(|_, answers| answers.iter().flatten().any(|result| *result != Value::Zero));
        Value::Fake(fake)
    }
}

/// Of overloads that a call names without parameter types, one with as many parameters as it has arguments.
fn method_name<'a>(types: &'a Types, ty: TypeId, call: &'a DependencyCall) -> &'a str {
    if types.signature(ty).is_some() {
        return "";
    }
    let overloads = types[ty].methods.iter().filter(|it| it.name.split('(').next() == Some(&call.method));
    let nearest = overloads.min_by_key(|it| it.param_names.len().abs_diff(call.arguments.len()));
    nearest.map_or(&call.method, |method| &method.name)
}
