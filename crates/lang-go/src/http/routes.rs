//! Where a project serves its handlers: the calls that give a router a constant pattern and a handler.

use ir::{Call, Callee, FunctionId, FunctionKind, Op, Operand, Program, Route};

use super::gin;
use super::message::METHODS;
use super::trace::{Callers, Code, Origin};

/// How many wrappers may lie around a handler.
const MOST_WRAPPERS: usize = 6;

pub struct Registration {
    /// The function that registers it.
    pub function: FunctionId,
    pub route: Route,
    /// Handlers, or the functions that return them.
    pub handlers: Vec<FunctionId>,
    pub wrappers: Vec<FunctionId>,
}

/// Whether a library's function hands a request to the handler of its route.
pub fn dispatches(name: &str) -> bool {
    name.ends_with(".ServeHTTP") && name != "net/http.HandlerFunc.ServeHTTP"
}

pub fn registrations(program: &Program, callers: &Callers) -> Vec<Registration> {
    let mut all = Vec::new();
    for function in program.function_ids() {
        let code = Code { program, functions: vec![function] };
        for (_, op) in code.operations() {
            let Op::Call(Call { callee: Callee::External(name, _) | Callee::Method(_, name), args }) = op
            else {
                continue;
            };
            // Other routers than the standard one have a method for each of HTTP's.
            let verb = name.rsplit('.').next().unwrap_or_default().to_uppercase();
            let method = METHODS.iter().find(|it| **it == verb).or(verb.starts_with("HANDLE").then_some(&""));
            let (Some(method), [.., pattern, handler]) = (method, &args[..]) else { continue };
            let patterns = code.texts(function, pattern);
            let router = match op {
                Op::Call(Call { callee: Callee::Method(router, _), .. }) => router,
                _ => &args[0],
            };
            let is_gin = gin::member(&program.types[program[function].type_of(router)].key).is_some();
            let prefix =
                is_gin.then(|| prefix(&Code::around(program, callers, function), function, router, 0));
            let whole =
                |pattern| prefix.as_ref().map_or_else(|| String::from(pattern), |it| joined(it, pattern));
            for route in patterns.into_iter().filter_map(|it| route(method, &whole(it))) {
                let mut found = Registration { function, route, handlers: Vec::new(), wrappers: Vec::new() };
                found.add(&code, handler, 0);
                all.extend((!found.handlers.is_empty()).then_some(found));
            }
        }
    }
    all
}

/// The path of a group of gin's.
fn prefix<'a>(code: &Code<'a>, function: FunctionId, group: &'a Operand, depth: usize) -> String {
    let mut origins = code.origins(function, group).into_iter().filter(|_| depth < MOST_WRAPPERS);
    let found = origins.find_map(|origin| {
        let (function, outer, path) = match origin {
            Origin::Made(function, Op::Box(held)) => return Some(prefix(code, function, held, depth + 1)),
            Origin::Made(function, Op::Call(Call { callee, args })) => match (callee, &args[..]) {
                (Callee::External(name, _), [outer, path, ..]) if name.ends_with(".Group") => {
                    (function, outer, path)
                }
                (Callee::Method(outer, name), [path, ..]) if name == "Group" => (function, outer, path),
                _ => return None,
            },
            _ => return None,
        };
        Some(joined(&prefix(code, function, outer, depth + 1), code.texts(function, path).first()?))
    });
    found.unwrap_or_else(|| "/".to_owned())
}

/// As gin joins paths, with its `*name` as `{name...}`.
fn joined(prefix: &str, path: &str) -> String {
    let path =
        path.split_once('*').map_or_else(|| path.to_owned(), |(start, name)| format!("{start}{{{name}...}}"));
    match path.is_empty() {
        true => prefix.to_owned(),
        false => format!("{}/{}", prefix.trim_end_matches('/'), path.trim_start_matches('/')),
    }
}

/// A pattern is `[METHOD ][HOST]/[PATH]`.
fn route(method: &str, pattern: &str) -> Option<Route> {
    let (method, rest) = pattern.trim().split_once([' ', '\t']).unwrap_or((method, pattern));
    let segment = |segment: &str| match (segment.strip_prefix(':'), segment.split_once(':')) {
        (Some(name), _) => format!("{{{name}}}"),
        (_, Some((name, _))) if name.starts_with('{') => format!("{name}}}"),
        _ if segment == "*" => String::new(),
        _ => segment.to_owned(),
    };
    let path = rest[rest.find('/')?..].split('/').map(segment).collect::<Vec<_>>().join("/");
    Some(Route { method: method.to_owned(), path, is_dispatched: false })
}

impl Registration {
    fn add(&mut self, code: &Code, handler: &Operand, depth: usize) {
        let program = code.program;
        for origin in code.origins(self.function, handler).into_iter().filter(|_| depth < MOST_WRAPPERS) {
            match origin {
                Origin::Made(_, Op::Closure(id, ..)) if program[*id].kind == FunctionKind::Synthetic => {
                    self.handlers.extend(program[*id].instructions().find_map(|it| match it.op {
                        Op::Call(Call { callee: Callee::Function(method, _), .. }) => Some(method),
                        _ => None,
                    }));
                }
                Origin::Made(_, Op::Closure(id, ..)) => self.handlers.push(*id),
                // Middleware comes before the handler.
                Origin::Made(_, Op::MakeList(chain)) => {
                    for (at, link) in chain.iter().enumerate() {
                        if at + 1 == chain.len() {
                            self.wrappers.append(&mut self.handlers);
                        }
                        self.add(code, link, depth + 1);
                    }
                }
                Origin::Made(_, Op::Box(held)) => {
                    let method = program.types.method(program[self.function].type_of(held), "ServeHTTP");
                    let key = method.and_then(|method| method.function.as_ref());
                    match program.function_ids().find(|id| Some(&program[*id].key) == key) {
                        Some(id) => self.handlers.push(id),
                        None => self.add(code, held, depth + 1),
                    }
                }
                Origin::Made(_, Op::Call(call)) => {
                    let known = self.handlers.len();
                    call.args.iter().for_each(|arg| self.add(code, arg, depth + 1));
                    if let Callee::Function(id, _) = call.callee {
                        if self.handlers.len() > known { &mut self.wrappers } else { &mut self.handlers }
                            .push(id);
                    }
                }
                _ => {}
            }
        }
    }
}
