//! Finds what each `net/http` handler reads of a request, so that requests can be made for it.

mod message;
mod mirror;
mod reads;
mod routes;
mod trace;

use ir::{Field, FunctionId, FunctionKind, Kind, Program, RequestPart, RequestShape, Route, TypeId};

pub(crate) use self::message::{METHODS, Message, Setting};
use self::reads::Reads;
use self::routes::Registration;
use self::trace::Code;

const REQUEST: &str = "*net/http.Request";
const RESPONSE: &str = "net/http.ResponseWriter";
/// How many routes of a router are tried, and how many of those on which one handler is served.
const MOST_ROUTES: [usize; 2] = [64, 4];

pub(crate) fn add_shapes(program: &mut Program) {
    let Some(request) = program.types.find(REQUEST) else { return };
    let registrations = routes::registrations(program);
    let handlers = program.function_ids().filter(|id| serves(program, *id, request));
    let found: Vec<_> = handlers
        .flat_map(|id| uses(program, id, &registrations).into_iter().map(move |it| (id, it)))
        .collect();
    for (function, (route, reads)) in found {
        let (parts, fields): (Vec<_>, Vec<_>) = fields(program, &reads).into_iter().unzip();
        let key = format!("{} {}", RequestShape::KEY, program.requests.len());
        let (ty, response) = (program.types.intern(&key, Kind::Struct(fields)), program.types.find(RESPONSE));
        program.requests.push(RequestShape {
            function,
            request,
            response,
            ty,
            parts,
            route,
            readers: reads.readers,
        });
    }
}

/// Whether it takes a request, or returns a handler, or a wrapper of handlers.
fn serves(program: &Program, id: FunctionId, request: TypeId) -> bool {
    let (function, types) = (&program[id], &program.types);
    let handles = |ty: TypeId| {
        types.method(ty, "ServeHTTP").is_some()
            || types.signature(ty).is_some_and(|it| it.params.contains(&request))
    };
    let leads_to_handler = |ty: &TypeId| {
        handles(*ty) || types.signature(*ty).is_some_and(|it| it.results.iter().any(|ty| handles(*ty)))
    };
    matches!(function.kind, FunctionKind::Function | FunctionKind::Method)
        && (function.params.iter().any(|param| function[*param].ty == request)
            || function.results.first().is_some_and(leads_to_handler))
}

/// The routes by which a request may come to the function, each with what is then read.
fn uses(program: &Program, id: FunctionId, registrations: &[Registration]) -> Vec<(Option<Route>, Reads)> {
    let code = Code::reached_from(program, &[id]);
    let mut own: Vec<_> = registrations.iter().filter(|it| code.functions.contains(&it.function)).collect();
    if own.is_empty() && code.calls().any(|(_, name, _)| routes::dispatches(name)) {
        own.extend(
            registrations.iter().filter(|it| program.package_of(it.function) == program.package_of(id)),
        );
    }
    let dispatched = own.into_iter().take(MOST_ROUTES[0]).map(|it| {
        let code = Code::reached_from(program, &[&it.handlers[..], &it.wrappers].concat());
        (Some(Route { is_dispatched: true, ..it.route.clone() }), Reads::of(&code, Some(&it.route)))
    });
    let mut uses: Vec<_> = dispatched.collect();
    if uses.is_empty() {
        let served = registrations.iter().filter(|it| it.handlers.contains(&id)).take(MOST_ROUTES[1]);
        uses.extend(served.map(|it| (Some(it.route.clone()), Reads::of(&code, Some(&it.route)))));
    }
    if uses.is_empty() {
        uses.push((None, Reads::of(&code, None)));
    }
    uses
}

fn fields(program: &mut Program, reads: &Reads) -> Vec<(RequestPart, Field)> {
    let types = &mut program.types;
    let text = types.intern("string", Kind::Text);
    let others = types.intern(&format!("{} names", RequestShape::KEY), Kind::Map(text, text));
    let mut parts = vec![(RequestPart::Method, "method", text), (RequestPart::Path, "route", text)];
    for (part, name) in &reads.parts {
        let is_map = matches!(part, RequestPart::OtherQuery | RequestPart::OtherHeaders);
        parts.push((*part, name, if is_map { others } else { text }));
    }
    parts.extend(
        reads.decoded.and_then(|ty| mirror::body(types, ty)).map(|ty| (RequestPart::Json, "request", ty)),
    );
    parts.into_iter().map(|(part, name, ty)| (part, mirror::field(name, ty))).collect()
}
