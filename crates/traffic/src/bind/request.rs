//! Fills in what a function reads of an HTTP request.

use std::collections::BTreeMap;

use api::{Form, Invocation, Value};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ir::{RequestPart, RequestShape, TypeId};

use super::Binder;
use super::decoded::decode;
use crate::document;
use crate::http::{Pairs, Request, find};
use crate::routing::Match;
use crate::wire::{Datum, Tagged};

/// What every browser sends, and a test needs only if the code asks for it by name.
const USUAL_HEADERS: &str =
    "Accept Accept-Language Cache-Control Cookie Dnt Host Origin Pragma Referer User-Agent";

impl Binder<'_> {
    /// Whether the type is that of requests, or of what takes responses.
    pub(super) fn is_exchanged(&self, ty: TypeId) -> bool {
        let mut shapes = self.program.requests.iter().filter(|shape| shape.is_request());
        shapes.any(|shape| shape.request == ty || shape.response == Some(ty))
    }

    /// A handler's recorded argument. A test gives it a new place for its response, whatever the server did.
    pub(super) fn exchanged(&mut self, datum: Option<&Datum>, ty: TypeId) -> Value {
        let (program, record) = (self.program, self.record);
        if let Some(Tagged::Dependency { id }) = datum.and_then(Datum::tagged) {
            self.answered.extend((0..record.calls.len()).filter(|at| record.calls[*at].dependency == *id));
        }
        let is_own = |shape: &RequestShape| {
            let package = &program[program.package_of(shape.function)].path;
            shape.request == ty
                && program[shape.function].name == record.function
                && *package == record.package
        };
        let own: Vec<usize> =
            (0..program.requests.len()).filter(|at| is_own(&program.requests[*at])).collect();
        let (Some(request), Some(first)) = (datum.and_then(Request::from_datum), own.first()) else {
            return if datum == Some(&Datum::Null) { Value::Zero } else { Value::Unknown };
        };
        let fitting = own.iter().filter_map(|at| Match::new(program, *at, &request)).max_by_key(|it| it.rank);
        let found = fitting.unwrap_or_else(|| Match::unrouted(*first, &request));
        self.requests(&request, &found).pop().unwrap_or(Value::Unknown)
    }

    /// The request with its body as it was sent, if decoding that loses something; then with it decoded.
    pub fn requests(&mut self, request: &Request, found: &Match) -> Vec<Value> {
        let (shape, types) = (&self.program.requests[found.shape], &self.program.types);
        let is_maker =
            |id: &api::CallableId| self.catalog.is_some_and(|it| it[*id].form == Form::Request(found.shape));
        let Some(callable) = self.catalog.and_then(|it| it.callable_ids().find(is_maker)) else {
            return Vec::new();
        };
        let fields = || (0..).zip(shape.parts.iter().zip(types.fields(shape.ty)));
        let is_named = |wanted, name: &str| {
            fields().any(|(_, (part, field))| *part == wanted && field.name.eq_ignore_ascii_case(name))
        };
        let (mut values, mut is_whole) = (BTreeMap::new(), false);
        for (index, (part, field)) in fields() {
            let value = match part {
                RequestPart::Json => request.json.as_ref().and_then(|json| {
                    let (mut unknown, lost) = (0, self.losses.total());
                    let value =
                        self.attempt(&decode(types, json, field.ty, &mut unknown), field.ty, &field.name);
                    is_whole = unknown == 0 && self.losses.total() == lost;
                    value
                }),
                RequestPart::OtherQuery => others(&request.query, |name| is_named(RequestPart::Query, name)),
                RequestPart::OtherHeaders => others(&request.headers, |name| {
                    is_named(RequestPart::Header, name) || USUAL_HEADERS.split(' ').any(|it| it == name)
                }),
                _ => text(request, found, *part, &field.name).map(Value::text),
            };
            values.extend(value.map(|value| (index, value)));
        }
        let mut variants = vec![values.clone()];
        let place = |wanted| fields().find(|(_, (part, _))| **part == wanted).map(|(index, _)| index);
        if let (Some(json), Some(body), false) = (&request.json, place(RequestPart::Body), is_whole) {
            values.insert(body, Value::text(document::json(json).to_string()));
            match place(RequestPart::Json).and_then(|index| values.remove(&index)) {
                Some(_) => variants.insert(0, values),
                None => variants[0] = values,
            }
        }
        variants
            .into_iter()
            .map(|it| Value::Call(Invocation { callable, args: vec![Value::Struct(it)] }))
            .collect()
    }
}

/// What the request has for a part that is text.
pub fn text(request: &Request, found: &Match, part: RequestPart, name: &str) -> Option<String> {
    let login = || {
        let encoded = find(&request.headers, "Authorization")?.strip_prefix("Basic ")?;
        let login = String::from_utf8_lossy(&BASE64_STANDARD.decode(encoded).ok()?).into_owned();
        login.split_once(':').map(|(user, password)| (user.to_owned(), password.to_owned()))
    };
    let either = |first, second| find(first, name).or(find(second, name)).map(str::to_owned);
    let text = match part {
        RequestPart::Method => Some(request.method.clone()),
        RequestPart::Path => Some(found.path.clone()),
        RequestPart::PathValue => find(&found.values, name).map(str::to_owned),
        RequestPart::Query => either(&request.query, &request.form),
        RequestPart::Form => either(&request.form, &request.query),
        RequestPart::Header => find(&request.headers, name).map(str::to_owned),
        RequestPart::Cookie => find(&request.cookies(), name).map(str::to_owned),
        RequestPart::User => login().map(|login| login.0),
        RequestPart::Password => login().map(|login| login.1),
        RequestPart::Host => find(&request.headers, "Host").map(str::to_owned),
        RequestPart::Body => Some(request.body.clone()),
        _ => None,
    };
    text.filter(|text| !text.is_empty())
}

fn others(pairs: &Pairs, is_placed: impl Fn(&str) -> bool) -> Option<Value> {
    let rest = pairs.iter().rev().filter(|(name, _)| !is_placed(name));
    let entries: BTreeMap<_, _> = rest.map(|(name, value)| (Value::text(name), Value::text(value))).collect();
    (!entries.is_empty()).then(|| Value::Map(entries.into_iter().collect()))
}
