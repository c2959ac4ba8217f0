//! Makes HTTP requests of what the function under test reads, and what takes its response.

use std::collections::BTreeMap;

use api::{CallableId, Form, Invocation, Scope, Value};
use ir::{RequestPart, TypeId};

use super::Factory;

/// The library's own way to keep a response, which a test can then look into.
pub fn response_recorder(scope: Scope, ty: TypeId) -> Option<Value> {
    scope.program.requests.first().filter(|shape| shape.response == Some(ty))?;
    let types = &scope.program.types;
    scope.catalog.callable_ids().find_map(|id| match (&scope.catalog[id], &scope.catalog[id].results[..]) {
        (api::Callable { function: None, params, .. }, &[made])
            if params.is_empty() && types.implements(made, ty) =>
        {
            Some(Value::Boxed(made, Box::new(Value::Call(Invocation { callable: id, args: Vec::new() }))))
        }
        _ => None,
    })
}

impl Factory<'_> {
    /// `None` for a type that is neither a request nor what takes a response, and now and then when daring.
    pub(super) fn exchanged(&mut self, ty: TypeId, depth: u32) -> Option<Value> {
        let shape = self.scope.program.requests.first()?;
        if shape.request != ty && shape.response != Some(ty) || self.dare(0.1) {
            return None;
        }
        response_recorder(self.scope, ty).or_else(|| {
            let maker = self.pick(self.makers.requests_for(self.words.function?))?;
            self.request(*maker, depth)
        })
    }

    fn request(&mut self, callable: CallableId, depth: u32) -> Option<Value> {
        let Form::Request(index) = self.scope.catalog[callable].form else { return None };
        let (shape, types) = (&self.scope.program.requests[index], &self.scope.program.types);
        let mut fields = BTreeMap::new();
        for (index, (part, field)) in (0..).zip(shape.parts.iter().zip(types.fields(shape.ty))) {
            let value = match part {
                RequestPart::Method => Value::text(shape.usual_method()),
                RequestPart::Path => Value::text(shape.usual_path()),
                RequestPart::Header if field.name == "Content-Type" => Value::text("application/json"),
                RequestPart::OtherQuery | RequestPart::OtherHeaders => continue,
                RequestPart::Body if shape.parts.contains(&RequestPart::Json) => continue,
                _ if self.dare(0.2) => continue,
                _ => self.nested(field.ty, &field.name, depth),
            };
            fields.insert(index, value);
        }
        Some(Value::Call(Invocation { callable, args: vec![Value::Struct(fields)] }))
    }
}

/// Whether the value is a request that was made for one function.
pub fn is_request(scope: Scope, value: &Value) -> bool {
    matches!(value, Value::Call(call) if matches!(scope.catalog[call.callable].form, Form::Request(_)))
}
