//! Finds what code reads of the responses to its own requests, so that a fake transport can give them.

use std::collections::BTreeSet;

use ir::RequestPart::{Body, Header, Json, Status};
use ir::{
    Call, Callee, Client, Const, FunctionId, GlobalId, Kind, Method, Model, Op, Operand, Program,
    RequestShape, Rule, Terminator, TypeId, Types,
};

use super::reads::{DECODING, Reads};
use super::trace::{Callers, Code, Origin};
use super::{REPLY, REQUEST, is_declared};

const SENDING: [&str; 5] = ["Do", "Get", "Head", "Post", "PostForm"];
/// How many calls may lie between a function and the one that reads a response for it.
const MOST_CALLS: usize = 4;
/// How many of the types that a function decodes get a response of their own.
const MOST_BODIES: usize = 3;
/// How many steps may lie between a response and the text that is decoded.
const MOST_STEPS: usize = 7;
const STATUSES: [i128; 3] = [200, 500, 404];

fn sends(name: &str) -> bool {
    name.strip_prefix("net/http.").is_some_and(|it| SENDING.contains(&it.trim_start_matches("Client.")))
}

/// Whether a method takes a request and gives its response, as `RoundTrip` and `Do` do.
pub fn is_sender(types: &Types, method: &Method) -> bool {
    let keys = |list: &[TypeId]| list.iter().map(|ty| &*types[*ty].key).collect::<Vec<_>>();
    (types.signature(method.signature))
        .is_some_and(|it| keys(&it.params) == [REQUEST] && keys(&it.results) == [REPLY, "error"])
}

pub fn add_client(program: &mut Program) {
    let is_default = |it: &ir::Global| it.package == "net/http" && it.name == "DefaultTransport";
    let Some(default) = program.globals.iter().position(is_default).map(|at| GlobalId(at as u32)) else {
        return;
    };
    let all = Code { program, functions: program.function_ids().collect() };
    let calls: BTreeSet<_> =
        all.calls().filter(|it| sends(it.1)).map(|(function, name, _)| (function, name.to_owned())).collect();
    if calls.is_empty() {
        return;
    }
    let ty = program.types.find("*net/http.Client").and_then(|ty| {
        let fields = program.types.fields(program.types.element(ty)?);
        Some((ty, fields.iter().position(|field| field.name == "Transport")? as u32))
    });
    let (transport, senders) = (program[default].ty, calls.iter().map(|it| it.0).collect());
    program.models.client = Some(Client { ty, transport, method: "RoundTrip".to_owned(), default, senders });
    program.models.calls.extend(calls.into_iter().map(|(_, name)| (name, Model::Send)));
}

pub fn status_type(program: &mut Program) -> TypeId {
    let key = format!("{} status", RequestShape::KEY);
    let ty = program.types.intern(&key, Kind::Int { bits: 16, signed: true });
    program.models.rules.insert(ty, Rule { choices: STATUSES.map(Const::Int).into(), ..Rule::default() });
    ty
}

/// The responses for each function that may get one.
pub fn find(program: &Program, callers: &Callers) -> Vec<(FunctionId, TypeId, Reads)> {
    let Some(reply) = program.types.find(REPLY) else { return Vec::new() };
    let has_reply = |id: &FunctionId| program[*id].locals.iter().any(|local| local.ty == reply);
    let holders: Vec<_> = program.function_ids().filter(has_reply).collect();
    let mut found = Vec::new();
    for id in
        callers.above(&holders, MOST_CALLS, usize::MAX).into_iter().filter(|it| is_declared(program, *it))
    {
        let code = Code::all_reached_from(program, &[id]);
        let (mut reads, mut bodies) = (Reads::default(), Vec::new());
        reads.add_field(Status, "StatusCode");
        reads.add(Body, "body");
        for (function, name, args) in code.calls() {
            let [source, .., last] = args else { continue };
            if name == "net/http.Header.Get" && is_from_reply(&code, function, source) {
                code.texts(function, last).into_iter().for_each(|key| reads.add(Header, key));
                reads.add_reader(name, Header);
            } else if DECODING.contains(&name) && is_from_reply(&code, function, source) {
                bodies
                    .extend(code.pointees(function, last).into_iter().map(|ty| (name.to_owned(), ty, Json)));
            }
        }
        bodies.dedup();
        let with = |body| (id, reply, Reads { decoded: vec![body], ..reads.clone() });
        match bodies.is_empty() {
            true => found.push((id, reply, reads)),
            false => found.extend(bodies.into_iter().take(MOST_BODIES).map(with)),
        }
    }
    found
}

/// Whether the operand is made of a field of a response.
pub fn is_from_reply<'a>(code: &Code<'a>, function: FunctionId, operand: &'a Operand) -> bool {
    let mut pending = vec![(function, operand, 0)];
    while let Some((function, operand, steps)) = pending.pop() {
        for origin in code.origins(function, operand).into_iter().filter(|_| steps < MOST_STEPS) {
            let Origin::Made(function, op) = origin else { continue };
            match op {
                _ if code.field(function, op).is_some_and(|it| it.0 == &REPLY[1..]) => return true,
                Op::Call(Call { callee: Callee::Function(callee, _), .. }) => {
                    pending.extend(code.program[*callee].blocks.iter().filter_map(
                        |it| match &it.terminator {
                            Terminator::Return(results) => Some((*callee, results.first()?, steps + 1)),
                            _ => None,
                        },
                    ));
                }
                _ => pending.extend(op.operands().first().map(|first| (function, *first, steps + 1))),
            }
        }
    }
    false
}
