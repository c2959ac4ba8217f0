//! Runs cases that have HTTP requests in them. The harness is told a request's text, and not its shape.

use api::{Case, Catalog, Depth, Effects, Form, Observation, Result, Runner, Scope, Value};
use ir::{Program, RequestPart, RequestShape, TypeId};

use super::harness::Built;
use crate::http::{Message, Setting};
use crate::syntax::Imports;

/// The rest of a request is always the same, or changes as it is read, and so says nothing about the code.
const TELLING_FIELDS: [&str; 3] = ["Method", "URL", "Header"];

pub(super) struct WithRequests<R> {
    pub runner: R,
    pub built: std::sync::Arc<Built>,
}

impl<R: Runner> Runner for WithRequests<R> {
    fn run(&mut self, cases: &[Case], depth: Depth) -> Result<Vec<Observation>> {
        let (program, catalog) = (&self.built.sources.program, &self.built.catalog);
        let Some(shape) = program.requests.first() else { return self.runner.run(cases, depth) };
        let spelled: Vec<Case> = cases.iter().map(|case| spelled_out(program, catalog, case)).collect();
        let mut runs = self.runner.run(&spelled, depth)?;
        for (case, run) in cases.iter().zip(&mut runs) {
            if let Some(effects) = &mut run.effects {
                hide_untelling(Scope { program, catalog }, case, effects, shape.request);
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

/// With the arguments that [`maker`] takes.
fn spelled_out(program: &Program, catalog: &Catalog, case: &Case) -> Case {
    let mut spell = |value: &mut Value| {
        if let Value::Call(call) = value
            && let Form::Request(shape) = catalog[call.callable].form
        {
            let message = Message::new(&program.types, &program.requests[shape], &call.args[0]);
            let setting = |Setting { part, name, values }| {
                let texts = [format!("{part:?}").into_bytes(), name.into_bytes()].into_iter().chain(values);
                Value::List(texts.map(Value::Text).collect())
            };
            let settings = Value::List(message.settings.into_iter().map(setting).collect());
            call.args = vec![
                Value::text(message.method),
                Value::text(message.target),
                Value::Text(message.body),
                settings,
            ];
        }
    };
    let mut case = case.clone();
    case.values_mut().for_each(|value| value.walk_mut(&mut spell));
    case
}

/// A function, on one line, that does what a test does to make a request.
pub(super) fn maker(shape: &RequestShape, imports: &mut Imports) -> String {
    let [http, httptest, io, strings] =
        ["net/http", "net/http/httptest", "io", "strings"].map(|it| imports.standard(it));
    let parts = [
        RequestPart::Header,
        RequestPart::Cookie,
        RequestPart::User,
        RequestPart::Host,
        RequestPart::RemoteAddress,
    ];
    // Older versions of Go have no path values.
    let parts = parts
        .into_iter()
        .chain(shape.parts.contains(&RequestPart::PathValue).then_some(RequestPart::PathValue));
    let case = |part| {
        format!("case \"{part:?}\": {}; ", Setting::statement(part, "r", &http, "s[1]", &["s[2]", "s[3]"]))
    };
    format!(
        "func(method, target, text string, settings [][]string) *{http}.Request {{ var body {io}.Reader; \
         if text != \"\" {{ body = {strings}.NewReader(text) }}; r := {httptest}.NewRequest(method, target, body); \
         for _, s := range settings {{ switch s[0] {{ {} }} }}; return r }}",
        parts.map(case).collect::<String>()
    )
}
