//! Runs cases that have HTTP requests in them. The harness is told a request's text, and not its shape.

use api::{Case, Catalog, Depth, Effects, Form, Observation, Part, Result, Runner, Scope, Value};
use ir::{Program, RequestShape, TypeId, Types};

use super::harness::Built;
use crate::http::view::{self, Seen};
use crate::http::{Message, Product, REQUEST, Setting, carried};

/// The rest of a request is always the same, or changes as it is read, and so says nothing about the code.
const TELLING_FIELDS: [&str; 3] = ["Method", "URL", "Header"];

pub(super) struct WithRequests<R> {
    pub runner: R,
    pub built: std::sync::Arc<Built>,
}

impl<R: Runner> Runner for WithRequests<R> {
    fn run(&mut self, cases: &[Case], depth: Depth) -> Result<Vec<Observation>> {
        let (program, catalog) = (&self.built.sources.program, &self.built.catalog);
        if program.requests.is_empty() {
            return self.runner.run(cases, depth);
        }
        let spelled: Vec<Case> = cases.iter().map(|case| spelled_out(program, catalog, case)).collect();
        let mut runs = self.runner.run(&spelled, depth)?;
        for (case, run) in cases.iter().zip(&mut runs) {
            if let Some(effects) = &mut run.effects {
                take_bodies_apart(&program.types, &mut effects.after);
                if let Some(request) = program.types.find(REQUEST) {
                    hide_untelling(Scope { program, catalog }, case, effects, request);
                }
            }
        }
        Ok(runs)
    }
}

/// In the requests among the call's arguments, and among those that it passed on to fakes.
fn hide_untelling(scope: Scope, case: &Case, effects: &mut Effects, request: TypeId) {
    let types = &scope.program.types;
    let params = || scope.catalog[case.callable].params.iter().map(|param| param.ty);
    let mut views: Vec<_> =
        params().zip(&mut effects.before).chain(params().zip(&mut effects.after)).collect();
    let slots = if effects.calls.is_empty() { Vec::new() } else { scope.slots(case) };
    for call in &mut effects.calls {
        let fake =
            slots.iter().find(|it| matches!(case.at(&it.place), Value::Fake(fake) if fake.id == call.fake));
        let signature = fake.and_then(|slot| types.seam_signature(slot.ty, &call.method));
        views.extend(signature.into_iter().flat_map(|it| it.params.iter().copied()).zip(&mut call.args));
    }
    let fields = types.element(request).map_or(&[][..], |it| types.fields(it));
    for (_, view) in views.into_iter().filter(|(ty, _)| *ty == request) {
        if let Value::Pointer(request) = view
            && let Value::Struct(values) = &mut **request
        {
            let hidden = (0..).zip(fields).filter(|(_, field)| !TELLING_FIELDS.contains(&&*field.name));
            values.extend(hidden.map(|(index, _)| (index, Value::Unknown)));
        }
    }
}

/// In each response that the call has written to.
fn take_bodies_apart(types: &Types, after: &mut [Value]) {
    let recorder = types.find("net/http/httptest.ResponseRecorder");
    let body = recorder.and_then(|it| types.fields(it).iter().position(|field| field.name == "Body"));
    let mut visit = |value: &mut Value| {
        let is_exchange = view::is_exchange(value);
        let body = match value {
            Value::Struct(fields) if is_exchange => fields.get_mut(&(Seen::Body as u32)),
            Value::Boxed(held, pointer) if types.element(*held) == recorder => match &mut **pointer {
                Value::Pointer(inner) => match &mut **inner {
                    Value::Struct(fields) => body.and_then(|at| fields.get_mut(&(at as u32))),
                    _ => None,
                },
                _ => None,
            },
            _ => None,
        };
        body.into_iter().for_each(view::take_apart);
    };
    after.iter_mut().for_each(|value| value.walk_mut(&mut visit));
}

/// With the arguments that the functions of [`super::makers`] take.
fn spelled_out(program: &Program, catalog: &Catalog, case: &Case) -> Case {
    let mut spell = |value: &mut Value| {
        if let Value::Call(call) = value
            && let Form::Request(shape) = catalog[call.callable].form
        {
            call.args = arguments(program, &program.requests[shape], &call.args[0]);
        }
    };
    let mut case = case.clone();
    case.values_mut().for_each(|value| value.walk_mut(&mut spell));
    case
}

fn arguments(program: &Program, shape: &RequestShape, value: &Value) -> Vec<Value> {
    let Message { method, target, body, settings, status } = Message::new(&program.types, shape, value);
    let texts =
        |setting: Setting| [setting.name.into_bytes()].into_iter().chain(setting.values).map(Value::Text);
    match Product::of(program, shape) {
        Product::GinEngine | Product::GinGroup => Vec::new(),
        Product::Reply => {
            vec![
                Value::Int(status),
                Value::Text(body),
                Value::List(settings.into_iter().flat_map(texts).collect()),
            ]
        }
        Product::Request | Product::GinContext => {
            let list = |it: Setting| {
                Value::List([Value::text(format!("{:?}", it.part))].into_iter().chain(texts(it)).collect())
            };
            let settings = Value::List(settings.into_iter().map(list).collect());
            let carried = carried(program, shape).map(|(index, ..)| value.part(&Part::Field(index)).clone());
            [Value::text(method), Value::text(target), Value::Text(body), settings]
                .into_iter()
                .chain(carried)
                .collect()
        }
    }
}
