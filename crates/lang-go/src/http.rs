//! Finds what each handler reads of a request, so that requests can be made for it.

pub(crate) mod gin;
mod message;
mod mirror;
mod reads;
mod replies;
mod routes;
mod rules;
mod snippets;
pub(crate) mod trace;
pub(crate) mod view;

use std::collections::BTreeSet;

use ir::{
    Decoding, Field, FunctionId, FunctionKind, Kind, Program, RequestPart, RequestShape, Route, TypeId,
};

pub(crate) use self::message::{METHODS, Message, Setting};
use self::reads::Reads;
pub(crate) use self::replies::is_sender;
use self::routes::Registration;
pub(crate) use self::snippets::Snippet;
use self::trace::{Callers, Code};

pub(crate) const REQUEST: &str = "*net/http.Request";
pub(crate) const REPLY: &str = "*net/http.Response";
const RESPONSE: &str = "net/http.ResponseWriter";
/// How many routes of a router are tried, and how many of those on which one handler is served.
const MOST_ROUTES: [usize; 2] = [64, 4];

/// What a shape is made into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Product {
    Request,
    GinContext,
    GinEngine,
    GinGroup,
    Reply,
}

impl Product {
    pub fn of(program: &Program, shape: &RequestShape) -> Self {
        match &*program.types[shape.request].key {
            gin::CONTEXT => Self::GinContext,
            gin::ENGINE => Self::GinEngine,
            gin::GROUP => Self::GinGroup,
            REPLY => Self::Reply,
            _ => Self::Request,
        }
    }
}

/// The fields of a shape that are handed over as they are, and not as text.
pub(crate) fn carried<'a>(
    program: &'a Program,
    shape: &'a RequestShape,
) -> impl Iterator<Item = (u32, RequestPart, &'a Field)> {
    let fields = (0..).zip(shape.parts.iter().zip(program.types.fields(shape.ty)));
    fields
        .filter(|(_, (part, _))| matches!(part, RequestPart::Context | RequestPart::Key))
        .map(|(index, (part, field))| (index, *part, field))
}

pub(crate) fn add_shapes(program: &mut Program, callers: &Callers) {
    let registrations = routes::registrations(program, callers);
    let left = gin::keys_left(program);
    let mut found = Vec::new();
    for request in [REQUEST, gin::CONTEXT].into_iter().filter_map(|key| program.types.find(key)) {
        for id in program.function_ids().filter(|id| serves(program, *id, request)) {
            let read = |(route, code): (Option<Route>, Code)| {
                (id, request, route.clone(), Reads::of(&code, route.as_ref(), request, &left))
            };
            found.extend(uses(program, id, &registrations).into_iter().map(read));
        }
    }
    // Routers are all alike, so one serves a package.
    let mut has_router = BTreeSet::new();
    for (id, router) in gin::routers(program) {
        if has_router.insert((program.package_of(id), router)) {
            found.push((id, router, None, Reads::default()));
        }
    }
    found.extend(replies::find(program, callers).into_iter().map(|(id, ty, reads)| (id, ty, None, reads)));
    for (function, request, route, reads) in found {
        add_shape(program, function, request, route, reads);
    }
    replies::add_client(program);
}

fn add_shape(
    program: &mut Program,
    function: FunctionId,
    request: TypeId,
    route: Option<Route>,
    reads: Reads,
) {
    let text = program.types.intern("string", Kind::Text);
    let mut fields = Vec::new();
    for (part, name) in &reads.parts {
        let ty = match part {
            RequestPart::OtherQuery | RequestPart::OtherHeaders => {
                program.types.intern(&format!("{} names", RequestShape::KEY), Kind::Map(text, text))
            }
            RequestPart::Context => program.types.find("context.Context").unwrap_or(text),
            RequestPart::Status => replies::status_type(program),
            _ if reads.numbers.contains(name) => mirror::digits(program),
            _ => text,
        };
        fields.push((*part, mirror::field(name, ty)));
    }
    for (name, expected) in &reads.keys {
        let ty = crate::implicit::holder(program, name, expected.unwrap_or(text));
        fields.push((RequestPart::Key, mirror::field(name, ty)));
    }
    let mut decodings = Vec::new();
    for (callee, target, source) in reads.decoded {
        let made = match source {
            RequestPart::Json => mirror::body(program, target).map(|ty| (source, ty)),
            _ => mirror::parameters(program, target, source).map(|ty| (RequestPart::Fields, ty)),
        };
        let Some((part, ty)) = made else { continue };
        decodings.push(Decoding { callee, target, field: fields.len() });
        fields.push((part, mirror::field("request", ty)));
        let is_new =
            |it: &Field| fields.iter().all(|(part, known)| (*part, &known.name) != (source, &it.name));
        fields.extend(mirror::overriding(&program.types, ty, text).filter(is_new).map(|it| (source, it)));
    }
    let (parts, fields): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
    let key = format!("{} {}", RequestShape::KEY, program.requests.len());
    let (ty, response) = (program.types.intern(&key, Kind::Struct(fields)), program.types.find(RESPONSE));
    if !program.models.shaped.contains(&request) {
        program.models.shaped.push(request);
    }
    let readers = reads.readers;
    program.requests.push(RequestShape { function, request, response, ty, parts, route, readers, decodings });
}

fn is_declared(program: &Program, id: FunctionId) -> bool {
    matches!(program[id].kind, FunctionKind::Function | FunctionKind::Method)
}

/// Whether it takes a request or what holds one, or returns a handler, or a wrapper of handlers.
fn serves(program: &Program, id: FunctionId, request: TypeId) -> bool {
    let (function, types) = (&program[id], &program.types);
    let handles = |ty: TypeId| {
        types[request].key == REQUEST && types.method(ty, "ServeHTTP").is_some()
            || types.signature(ty).is_some_and(|it| it.params.contains(&request))
    };
    let leads_to_handler = |ty: &TypeId| {
        handles(*ty) || types.signature(*ty).is_some_and(|it| it.results.iter().any(|ty| handles(*ty)))
    };
    is_declared(program, id)
        && (function
            .params
            .iter()
            .any(|param| trace::holds(program, function[*param].ty, &types[request].key))
            || function.results.first().is_some_and(leads_to_handler))
}

/// The routes by which a request may come to the function, each with the code that then reads it.
fn uses<'a>(
    program: &'a Program,
    id: FunctionId,
    registrations: &[Registration],
) -> Vec<(Option<Route>, Code<'a>)> {
    let code = Code::reached_from(program, &[id]);
    let mut own: Vec<_> = registrations.iter().filter(|it| code.functions.contains(&it.function)).collect();
    if own.is_empty() && code.calls().any(|(_, name, _)| routes::dispatches(name)) {
        own.extend(
            registrations.iter().filter(|it| program.package_of(it.function) == program.package_of(id)),
        );
    }
    let dispatched = own.into_iter().take(MOST_ROUTES[0]).map(|it| {
        let code = Code::reached_from(program, &[&it.handlers[..], &it.wrappers].concat());
        (Some(Route { is_dispatched: true, ..it.route.clone() }), code)
    });
    let mut uses: Vec<_> = dispatched.collect();
    if uses.is_empty() {
        let served = registrations.iter().filter(|it| it.handlers.contains(&id)).take(MOST_ROUTES[1]);
        uses.extend(served.map(|it| (Some(it.route.clone()), code.clone())));
    }
    if uses.is_empty() {
        uses.push((None, code));
    }
    uses
}

/// Whether a library call only reads what a test makes: a request, a context or a faked response.
pub(crate) fn is_made_by_tests(program: &ir::Program, name: &str) -> bool {
    let is_decoder =
        |shape: &ir::RequestShape| shape.decodings.iter().any(|decoding| decoding.callee == name);
    ["github.com/gin-gonic/gin", "net/http.", "context."].iter().any(|start| name.starts_with(start))
        || program.requests.iter().any(is_decoder)
}
