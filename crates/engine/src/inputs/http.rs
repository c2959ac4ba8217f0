//! Makes HTTP requests of what the function under test reads, what takes its response, and the responses to
//! the requests that it sends.

use std::collections::BTreeMap;

use api::{CallableId, Case, Fake, Form, Invocation, Part, Place, Scope, Value};
use ir::{Client, RequestPart, RequestShape, TypeId};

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
    /// `None` for a type that has no part in an exchange, and for a recorder now and then when daring.
    pub(super) fn exchanged(&mut self, ty: TypeId, depth: u32) -> Option<Value> {
        let program = self.scope.program;
        if program.models.shaped.contains(&ty) {
            let makes = |id: &&CallableId| self.scope.catalog[**id].results == [ty];
            let own = self.makers.requests_for(self.words.function?).iter().filter(makes);
            let mut makers: Vec<CallableId> = own.copied().collect();
            if makers.is_empty() {
                makers.extend(self.makers.requests().filter(makes));
            }
            let maker = *self.pick(&makers)?;
            return self.request(maker, depth);
        }
        let recorder = response_recorder(self.scope, ty).filter(|_| !self.dare(0.1));
        recorder.or_else(|| self.client(program.models.client.as_ref()?, ty, depth))
    }

    fn request(&mut self, callable: CallableId, depth: u32) -> Option<Value> {
        let Form::Request(index) = self.scope.catalog[callable].form else { return None };
        let (shape, types) = (&self.scope.program.requests[index], &self.scope.program.types);
        let mut fields = BTreeMap::new();
        let settable = &self.scope.catalog.recipes.get(&shape.ty)?.fields;
        self.carriers += 1;
        for index in settable {
            let field = &types.fields(shape.ty)[*index as usize];
            let value = match shape.parts[*index as usize] {
                RequestPart::Method => Value::text(shape.usual_method()),
                RequestPart::Path => Value::text(shape.usual_path()),
                RequestPart::Header if field.name == "Content-Type" => Value::text("application/json"),
                RequestPart::OtherQuery | RequestPart::OtherHeaders => continue,
                RequestPart::Body if shape.parts.contains(&RequestPart::Json) => continue,
                RequestPart::Key if self.carriers > 1 => continue,
                _ if field.tag == RequestShape::OVERRIDE => continue,
                RequestPart::Context | RequestPart::Status => self.nested(field.ty, &field.name, depth),
                _ if self.dare(0.2) => continue,
                // However much has been made so far, a body must be whole to be valid.
                _ => self.value_apart(field.ty, &field.name),
            };
            fields.insert(*index, value);
        }
        self.carriers -= 1;
        Some(Value::Call(Invocation { callable, args: vec![Value::Struct(fields)] }))
    }

    /// A transport that needs no network, or a client with one.
    fn client(&mut self, client: &Client, ty: TypeId, depth: u32) -> Option<Value> {
        let field = client.ty.filter(|(own, _)| *own == ty).map(|(_, field)| field);
        if ty != client.transport && field.is_none() {
            return None;
        }
        self.scope.catalog.recipes.get(&client.transport).filter(|recipe| recipe.fakeable)?;
        let response = *self.scope.program.answer(client.transport, &client.method).first()?;
        let answer = match self.exchanged(response, depth).filter(|_| !self.dare(0.2)) {
            Some(response) => vec![response, Value::Zero],
            None => vec![Value::Zero, Value::failure("request")],
        };
        let fake = Value::Fake(Fake { id: 0, answers: [(client.method.clone(), vec![answer])].into() });
        Some(match field {
            Some(field) => Value::Pointer(Box::new(Value::Struct([(field, fake)].into()))),
            None => fake,
        })
    }
}

/// Whether the value is a request that was made for one function.
pub fn is_request(scope: Scope, value: &Value) -> bool {
    matches!(value, Value::Call(call) if matches!(scope.catalog[call.callable].form, Form::Request(_)))
}

/// The part of the innermost request that a place lies in, and how far below the part it lies.
pub fn request_part(scope: Scope, case: &Case, place: &Place) -> Option<(RequestPart, usize)> {
    (2..=place.parts.len()).rev().find_map(|end| {
        let [outer @ .., Part::Arg(0), Part::Field(field)] = &place.parts[..end] else { return None };
        let Value::Call(call) = case.at(&Place { root: place.root, parts: outer.to_vec() }) else {
            return None;
        };
        let Form::Request(shape) = scope.catalog[call.callable].form else { return None };
        Some((scope.program.requests[shape].parts[*field as usize], place.parts.len() - end))
    })
}

/// A fake that gives an error gives no response beside it.
pub fn drop_failed_responses(scope: Scope, value: &mut Value) {
    let Value::Fake(fake) = value else { return };
    for answer in fake.answers.values_mut().flatten() {
        if let [response, error] = &mut answer[..]
            && *error != Value::Zero
            && is_request(scope, response)
        {
            *response = Value::Zero;
        }
    }
}

/// Whether it is a transport that gives neither a response nor an error, as no real one does.
pub fn is_mute(scope: Scope, value: &Value, ty: TypeId) -> bool {
    let Some(client) = scope.program.models.client.as_ref().filter(|it| it.transport == ty) else {
        return false;
    };
    let is_blank = |answer: &Vec<Value>| answer.iter().all(|value| *value == Value::Zero);
    match value {
        Value::Fake(fake) => fake.answers.get(&client.method).is_none_or(|all| all.iter().any(is_blank)),
        _ => *value == Value::Zero,
    }
}
