//! What the source of a function says beyond its types.

use std::collections::BTreeSet;

use api::CallableId;
use ir::{Callee, FunctionId, Op, Program};
use tree_sitter::{Node, Parser};

use super::package::Package;
use crate::syntax::identifiers;

/// A function's parameters and results as they are declared. A receiver is the first parameter.
#[derive(Default)]
pub(super) struct Header {
    pub params: Vec<Declared>,
    pub results: Vec<Declared>,
}

#[derive(Clone, Default)]
pub(super) struct Declared {
    pub name: String,
    /// Whether the type is written with `rune` or `byte`, and so holds characters, not numbers.
    pub is_character: bool,
}

impl Header {
    pub fn of(package: &Package, callable: CallableId) -> Self {
        let callable = &package.catalog[callable];
        let mut header = callable
            .function
            .filter(|_| !matches!(callable.form, api::Form::Use(_)))
            .and_then(|id| Self::parse(source(package.program, id)))
            .unwrap_or_default();
        header.params.resize(callable.params.len(), Declared::default());
        header.results.resize(callable.results.len(), Declared::default());
        header
    }

    fn parse(source: &str) -> Option<Self> {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_go::LANGUAGE.into()).ok()?;
        let head = source.split_once(" {\n").map_or(source, |(head, _)| head);
        let tree = parser.parse(head, None)?;
        let function = tree.root_node().named_child(0)?;
        let list =
            |field| function.child_by_field_name(field).map_or_else(Vec::new, |list| declared(list, head));
        Some(Self { params: [list("receiver"), list("parameters")].concat(), results: list("result") })
    }
}

fn declared(list: Node, source: &str) -> Vec<Declared> {
    let one = |name: Option<Node>, ty: Node| Declared {
        name: name.map_or("", |name| &source[name.byte_range()]).to_owned(),
        is_character: matches!(&source[ty.byte_range()], "rune" | "byte" | "[]rune"),
    };
    if list.kind() != "parameter_list" {
        return vec![one(None, list)];
    }
    let mut all = Vec::new();
    for parameter in list.named_children(&mut list.walk()) {
        let Some(ty) = parameter.child_by_field_name("type") else { continue };
        let names: Vec<_> = parameter.children_by_field_name("name", &mut parameter.walk()).collect();
        all.extend(names.is_empty().then(|| one(None, ty)));
        all.extend(names.into_iter().map(|name| one(Some(name), ty)));
    }
    all
}

fn source(program: &Program, function: FunctionId) -> &str {
    program.source(function, program[function].span)
}

/// The function and all those of the project that it calls by name.
fn reachable(package: &Package, callable: CallableId) -> BTreeSet<FunctionId> {
    let mut seen = BTreeSet::new();
    let mut pending = Vec::from_iter(package.catalog[callable].function);
    while let Some(function) = pending.pop() {
        if !seen.insert(function) {
            continue;
        }
        pending.extend(package.program[function].instructions().filter_map(|it| match &it.op {
            Op::Call(call) | Op::Defer(call) => match call.callee {
                Callee::Function(callee, _) => Some(callee),
                _ => None,
            },
            Op::Closure(closure, ..) => Some(*closure),
            _ => None,
        }));
    }
    seen
}

pub(super) fn starts_goroutines(package: &Package, callable: CallableId) -> bool {
    let has_go = |function| identifiers(source(package.program, function)).any(|(_, word)| word == "go");
    reachable(package, callable).into_iter().any(has_go)
}

/// Whether a call to the project may itself call a method of this name on an interface or, for the empty
/// name, a function value.
pub(super) fn may_invoke(package: &Package, callable: CallableId, method: &str) -> bool {
    let invokes = |op: &Op| match op {
        Op::Call(call) | Op::Defer(call) => match &call.callee {
            Callee::Method(_, name) => name == method,
            Callee::Value(_) => method.is_empty(),
            _ => false,
        },
        _ => false,
    };
    let functions = reachable(package, callable).into_iter();
    functions.flat_map(|function| package.program[function].instructions()).any(|it| invokes(&it.op))
}
