//! The values that code looks for in a context, and the functions that put them there.

use ir::{
    Call, Callee, Const, ContextKey, ContextValue, FunctionId, FunctionKind, Model, Op, Operand, Program,
    Role, TypeId,
};

use crate::http::trace::{Callers, Code, Origin};

const WITH_VALUE: &str = "context.WithValue";
const DERIVING: [&str; 3] = ["context.WithCancel", "context.WithDeadline", "context.WithTimeout"];

/// A place where the project adds a value to a context.
struct Addition {
    key: ContextKey,
    /// The one that names the key.
    function: FunctionId,
    ty: Option<TypeId>,
}

/// The key, if the operation asks a context for a value.
pub fn context_lookup<'a>(program: &Program, function: FunctionId, op: &'a Op) -> Option<&'a Operand> {
    let Op::Call(Call { callee: Callee::Method(receiver, name), args }) = op else { return None };
    args.first().filter(|_| name == "Value" && is_context(program, program[function].type_of(receiver)))
}

fn is_context(program: &Program, ty: TypeId) -> bool {
    program.types[ty].role == Some(Role::Context)
}

pub fn add(program: &mut Program, callers: &Callers) {
    let Some(text) = program.types.find("string") else { return };
    let (mut lookups, mut additions) = (Vec::new(), Vec::new());
    for function in program.function_ids() {
        let around = || Code::around(program, callers, function);
        for op in program[function].instructions().map(|it| &it.op) {
            if let Some(key) = context_lookup(program, function, op) {
                let code = around();
                let expected = code.asserted(op);
                lookups.extend(
                    keys(&code, function, key).into_iter().map(|(reader, it)| (it, reader, expected)),
                );
            } else if let Op::Call(Call { callee: Callee::External(name, _), args }) = op
                && let (WITH_VALUE, [_, key, value]) = (&**name, &args[..])
            {
                let code = around();
                let ty = code.held_type(function, value);
                let addition = |(function, key)| Addition { key, function, ty };
                additions.extend(keys(&code, function, key).into_iter().map(addition));
            }
        }
    }
    for (key, ..) in &lookups {
        if program.models.context_values.iter().any(|known| known.key == *key) {
            continue;
        }
        let own = || lookups.iter().filter(|it| it.0 == *key);
        let added = || additions.iter().filter(|it| it.key == *key);
        let expected = own().find_map(|it| it.2).or_else(|| added().find_map(|it| it.ty)).unwrap_or(text);
        let name = name_of(program, key);
        let value = ContextValue {
            ty: super::holder(program, &name, expected),
            name,
            key: key.clone(),
            readers: own().map(|it| it.1).collect(),
            setters: added().map(|it| it.function).filter(|it| is_setter(program, *it)).collect(),
        };
        program.models.context_values.push(value);
    }
    if !lookups.is_empty() {
        program.models.calls.insert(WITH_VALUE.to_owned(), Model::WithValue);
        program.models.calls.extend(DERIVING.map(|name| (name.to_owned(), Model::Derive)));
    }
}

fn is_setter(program: &Program, id: FunctionId) -> bool {
    let function = &program[id];
    function.kind == FunctionKind::Function
        && matches!(function.params[..], [first, ..] if is_context(program, function[first].ty))
        && matches!(function.results[..], [only] if is_context(program, only))
}

/// The keys that an interface may hold, each with the function that names it.
fn keys<'a>(code: &Code<'a>, function: FunctionId, key: &'a Operand) -> Vec<(FunctionId, ContextKey)> {
    let mut keys = Vec::new();
    let global =
        |function, address| code.address_of(function, address).map(|it| (function, ContextKey::Global(it)));
    for origin in code.origins(function, key) {
        match origin {
            Origin::Made(function, Op::Load(address)) => keys.extend(global(function, address)),
            Origin::Made(function, Op::Box(held)) => {
                let literal = |value| ContextKey::Literal(code.program[function].type_of(held), value);
                keys.extend(code.origins(function, held).into_iter().filter_map(|origin| match origin {
                    Origin::Constant(function, value) => Some((function, literal(value.clone()))),
                    Origin::Made(function, Op::MakeStruct(fields)) if fields.is_empty() => {
                        Some((function, literal(Const::Zero)))
                    }
                    Origin::Made(function, Op::Load(address)) => global(function, address),
                    Origin::Made(function, Op::GlobalAddress(it)) => {
                        Some((function, ContextKey::AddressOf(*it)))
                    }
                    _ => None,
                }));
            }
            _ => {}
        }
    }
    keys
}

/// `user`, for a key called `userKey`.
fn name_of(program: &Program, key: &ContextKey) -> String {
    let name = match key {
        ContextKey::Global(global) | ContextKey::AddressOf(global) => program[*global].name.clone(),
        ContextKey::Literal(_, Const::Text(text)) => String::from_utf8_lossy(text).into_owned(),
        ContextKey::Literal(ty, value) => {
            let constant = program.constants.iter().find(|it| it.ty == *ty && it.value == *value);
            let of_type = program.types[*ty].name.as_ref().map(|it| it.name.clone());
            constant.map(|it| it.name.clone()).or(of_type).unwrap_or_default()
        }
    };
    let filler = ["Context", "context", "Ctx", "ctx", "Key", "key"];
    let name = filler.iter().fold(name, |name, word| name.replace(word, ""));
    let name: String = name.chars().filter(|it| it.is_alphanumeric()).collect();
    if name.starts_with(char::is_alphabetic) { name } else { "value".to_owned() }
}
