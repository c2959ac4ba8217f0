//! Finds the handlers that an HTTP request is for, and the types that its body decodes into.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use api::{Case, Scope, Value};
use ir::{Kind, Program, RequestPart, RequestShape, TypeId};

use crate::bind::decoded::{decode, fit, structure};
use crate::bind::{Binder, request};
use crate::document;
use crate::http::{Pairs, Request, find};
use crate::stale::Losses;
use crate::wire::{Datum, Record};

/// The most requests that one function is given.
const MOST_SEEDS: usize = 300;

/// A request as one function would see it.
pub struct Match {
    /// Indexes [`Program::requests`].
    pub shape: usize,
    /// With `{name}` for each of the `values` that the function reads.
    pub path: String,
    pub values: Pairs,
    /// Greater for a route that fits more closely; `None` without one.
    pub rank: Option<(bool, usize, bool, bool)>,
}

impl Match {
    pub fn unrouted(shape: usize, request: &Request) -> Self {
        Self { shape, path: request.path.clone(), values: Pairs::new(), rank: None }
    }

    /// A route may lie below a prefix, which a gateway or an outer router has taken off.
    pub fn new(program: &Program, at: usize, request: &Request) -> Option<Self> {
        let shape = Some(&program.requests[at]).filter(|shape| shape.is_request())?;
        let Some(route) = &shape.route else {
            return Some(Self::unrouted(at, request)).filter(|found| found.shares_a_name(program, request));
        };
        if !route.method.is_empty() && route.method != request.method {
            return None;
        }
        let pattern: Vec<&str> = route.path.split('/').skip(1).collect();
        let segments: Vec<&str> = request.path.split('/').skip(1).collect();
        let literals = pattern.iter().filter(|it| !it.is_empty() && !it.starts_with('{')).count();
        let starts = 0..if literals > 0 { segments.len() } else { 1 };
        starts.into_iter().find_map(|start| {
            let (path, values) = fill(&pattern, &segments[start..], |name| reads(program, shape, name))?;
            let is_exact = pattern.len() == segments.len() - start;
            let rank = Some((start == 0 && literals > 0, literals, is_exact, !route.method.is_empty()));
            Some(Self { shape: at, path, values, rank })
        })
    }

    /// Whether the request has any of what the function asks for by name, or the function asks for nothing so.
    fn shares_a_name(&self, program: &Program, request: &Request) -> bool {
        use RequestPart::{Cookie, Form, Header, Json, Query, User};
        let (shape, types) = (&program.requests[self.shape], &program.types);
        let fields = shape.parts.iter().zip(types.fields(shape.ty));
        let mut named =
            fields.filter(|(part, _)| [Query, Form, Header, Cookie, User, Json].contains(part)).peekable();
        named.peek().is_none()
            || named.any(|(part, field)| match (part, &request.json) {
                (Json, Some(json)) => {
                    structure(types, field.ty).is_none_or(|it| fit(types, &keys(json), it).known > 0)
                }
                _ => request::text(request, self, *part, &field.name).is_some(),
            })
    }
}

fn reads(program: &Program, shape: &RequestShape, name: &str) -> bool {
    let mut fields = shape.parts.iter().zip(program.types.fields(shape.ty));
    fields.any(|(part, field)| *part == RequestPart::PathValue && field.name == name)
}

/// The path and its values, if the segments fit the pattern. One that ends in a slash fits all below it.
fn fill(pattern: &[&str], segments: &[&str], is_read: impl Fn(&str) -> bool) -> Option<(String, Pairs)> {
    let (mut path, mut values, mut rest) = (String::new(), Pairs::new(), segments);
    for (at, expected) in pattern.iter().enumerate() {
        let name = expected.strip_prefix('{').and_then(|it| it.strip_suffix('}'));
        let takes_rest = expected.ends_with("...}") || expected.is_empty() && at + 1 == pattern.len();
        let value = rest.split_off(..if takes_rest { rest.len().max(1) } else { 1 })?.join("/");
        match name.map(|name| name.trim_end_matches("...")) {
            Some("$") if !value.is_empty() => return None,
            Some(name) if is_read(name) => {
                path += &format!("/{expected}");
                values.push((name.to_owned(), value));
            }
            None if !takes_rest && value != *expected => return None,
            _ => path += &format!("/{value}"),
        }
    }
    rest.is_empty().then_some((path, values))
}

fn keys(json: &Datum) -> Vec<&str> {
    match json {
        Datum::List(items) => items.first().map(keys).unwrap_or_default(),
        _ => document::entries(json).into_iter().map(|(key, _)| key).collect(),
    }
}

pub struct Router<'a> {
    program: &'a Program,
    /// The structs that the project's functions take.
    structures: BTreeSet<TypeId>,
    /// Those that suit each set of keys best.
    suited: BTreeMap<Vec<String>, Vec<TypeId>>,
}

impl<'a> Router<'a> {
    pub fn new(program: &'a Program) -> Self {
        let types = &program.types;
        let params = program.functions.iter().flat_map(|it| it.params.iter().map(|param| it[*param].ty));
        let is_own = |ty: &TypeId| {
            let named = types[*ty].name.as_ref().or_else(|| types[types.element(*ty)?].name.as_ref());
            named.is_some_and(|name| program.packages.iter().any(|it| it.path == name.package))
        };
        let params: BTreeSet<TypeId> = params.map(|ty| item(program, ty).unwrap_or(ty)).collect();
        let structures = params.into_iter().filter(is_own).filter_map(|ty| structure(types, ty)).collect();
        Self { program, structures, suited: BTreeMap::new() }
    }

    /// Those on the route that fits best, and those on no known route that read some of the request.
    fn handlers(&self, request: &Request) -> Vec<Match> {
        let all = (0..self.program.requests.len()).filter_map(|at| Match::new(self.program, at, request));
        let mut found: Vec<Match> = all.collect();
        let best = found.iter().map(|it| it.rank).max().flatten();
        found.retain(|it| it.rank.is_none() || it.rank == best);
        found
    }

    /// The names of the handlers and types that the request is bound to.
    pub fn destinations(&mut self, request: &Request) -> Vec<String> {
        let program = self.program;
        // Where routes are known, a function on none is only a helper or a wrapper.
        let has_routes = program.requests.iter().any(|shape| shape.route.is_some());
        let handlers = self
            .handlers(request)
            .into_iter()
            .filter(|it| it.rank.is_some() || !has_routes)
            .map(|it| &program[program.requests[it.shape].function].name);
        let types =
            self.body_types(request).iter().map(|ty| program.types[*ty].key.trim_end_matches("#object"));
        handlers.cloned().chain(types.map(|key| key.rsplit('/').next().unwrap_or(key).to_owned())).collect()
    }

    fn body_types(&mut self, request: &Request) -> &[TypeId] {
        let keys = request.json.as_ref().map(keys).unwrap_or_default();
        self.suited.entry(keys.iter().map(|key| (*key).to_owned()).collect()).or_insert_with(|| {
            let fits = self.structures.iter().map(|ty| (*ty, fit(&self.program.types, &keys, *ty)));
            let ranked: Vec<_> = fits
                .filter(|it| it.1.is_good())
                .map(|(ty, it)| (ty, (it.known, Reverse(it.unset))))
                .collect();
            let best = ranked.iter().map(|it| it.1).max();
            ranked.into_iter().filter(|it| Some(it.1) == best).map(|it| it.0).collect()
        })
    }
}

/// What a list holds, also where a pointer models it.
fn item(program: &Program, ty: TypeId) -> Option<TypeId> {
    match program.types.kind(ty) {
        Kind::Slice(item) => Some(*item),
        Kind::Pointer(inner) if program.types[ty].role.is_some() => item(program, *inner),
        _ => None,
    }
}

/// The cases that requests make in a package. The arguments of which they say nothing are [`Value::Unknown`].
pub fn seeds(records: &[Record], scope: Scope) -> Vec<Case> {
    let (Scope { program, catalog }, mut losses) = (scope, Losses::default());
    let (mut router, mut seeds) = (None, BTreeMap::<_, Vec<Case>>::new());
    for (record, request) in records.iter().filter_map(|record| Some((record, Request::of(record)?))) {
        let router = router.get_or_insert_with(|| Router::new(program));
        let (handlers, bodies) = (router.handlers(&request), router.body_types(&request));
        for id in catalog.callable_ids().filter(|id| catalog[*id].focal) {
            let (callable, cases) = (&catalog[id], seeds.entry(id).or_default());
            for (at, param) in callable.params.iter().enumerate() {
                if cases.len() >= MOST_SEEDS {
                    break;
                }
                let mut binder = Binder::new(record, program, Some(catalog), &mut losses);
                let is_handler = |it: &&Match| {
                    let shape = &program.requests[it.shape];
                    Some(shape.function) == callable.function && shape.request == param.ty
                };
                let mut values: Vec<Value> = handlers
                    .iter()
                    .filter(is_handler)
                    .flat_map(|found| binder.requests(&request, found))
                    .collect();
                let mut args = vec![Value::Unknown; callable.params.len()];
                if let Some(json) =
                    request.json.as_ref().filter(|json| takes(program, param.ty, json, bodies))
                {
                    values.extend(binder.attempt(
                        &decode(&program.types, json, param.ty, &mut 0),
                        param.ty,
                        "",
                    ));
                    for (arg, other) in args.iter_mut().zip(&callable.params) {
                        let given =
                            find(&request.query, &other.name).map(|text| Datum::Text(text.to_owned()));
                        *arg =
                            given.and_then(|it| binder.attempt(&it, other.ty, "")).unwrap_or(Value::Unknown);
                    }
                }
                for value in values.into_iter().filter(|value| *value != Value::Zero) {
                    args[at] = value;
                    let case = Case::new(id, args.clone());
                    if !cases.contains(&case) {
                        cases.push(case);
                    }
                }
            }
        }
    }
    seeds.into_values().flatten().collect()
}

fn takes(program: &Program, ty: TypeId, json: &Datum, bodies: &[TypeId]) -> bool {
    let held = if matches!(json, Datum::List(_)) { item(program, ty) } else { Some(ty) };
    held.and_then(|ty| structure(&program.types, ty)).is_some_and(|it| bodies.contains(&it))
}
