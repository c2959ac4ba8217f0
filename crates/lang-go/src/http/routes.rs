//! Where a project serves its handlers: the calls that give a router a constant pattern and a handler.

use ir::{Call, Callee, FunctionId, FunctionKind, Op, Operand, Program, Route};

use super::message::METHODS;
use super::trace::{Code, Origin};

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

pub fn registrations(program: &Program) -> Vec<Registration> {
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
            for route in code.texts(function, pattern).into_iter().filter_map(|it| route(method, it)) {
                let mut found = Registration { function, route, handlers: Vec::new(), wrappers: Vec::new() };
                found.add(&code, handler, 0);
                all.extend((!found.handlers.is_empty()).then_some(found));
            }
        }
    }
    all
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
