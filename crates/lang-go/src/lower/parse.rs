//! Reads a file with tree-sitter, and builds the [`super::tree`] of each declaration from that and the facts.

mod expression;
mod statement;

use std::cell::Cell;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use tree_sitter::{Node, Parser, Tree};

use super::tree::{Assignment, Function, Header, Variable, VariableId};
use crate::facts::{FileFacts, Mode, Object, Range};

/// A declaration whose statements and expressions nest deeper than this is not analysed.
pub(super) const DEEPEST: u32 = 1000;

/// The declarations that could be read.
#[derive(Default)]
pub(super) struct Parsed<'a> {
    /// By the start of the name.
    pub functions: BTreeMap<u32, Function<'a>>,
    /// The globals' initial values, one to each, by their place in the order of evaluation.
    pub initializers: BTreeMap<u32, Assignment<'a>>,
}

pub(super) fn parse<'a>(text: &'a str, facts: &'a FileFacts) -> Parsed<'a> {
    let mut parsed = Parsed::default();
    let Some(tree) = syntax_tree(text, facts) else { return parsed };
    let reader = Reader { text, facts, depth: Cell::new(0) };
    let mut pending = vec![tree.root_node()];
    while let Some(node) = pending.pop() {
        match node.kind() {
            "source_file" | "ERROR" | "var_declaration" | "var_spec_list" => pending.extend(children(node)),
            _ if node.has_error() => {}
            "function_declaration" | "method_declaration" => {
                let name = node.child_by_field_name("name").map(|name| range(name).0);
                parsed.functions.extend(name.zip(reader.function(node)));
            }
            "var_spec" => {
                for assignment in reader.var_spec(node).map(one_for_each_value).unwrap_or_default() {
                    let order = facts.initializers.get(&assignment.values[0].outer.0);
                    parsed.initializers.extend(order.map(|order| (*order, assignment)));
                }
            }
            _ => {}
        }
    }
    parsed
}

fn one_for_each_value(assignment: Assignment) -> Vec<Assignment> {
    if assignment.values.len() == 1 {
        return vec![assignment];
    }
    (assignment.targets.into_iter().zip(assignment.values))
        .map(|(target, value)| Assignment { targets: vec![target], values: vec![value], declares: true })
        .collect()
}

fn syntax_tree(text: &str, facts: &FileFacts) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_go::LANGUAGE.into()).ok()?;
    let mut bytes = format!("{text}\n").into_bytes();
    if text.starts_with('\u{feff}') {
        bytes[..3].fill(b' ');
    }
    let tree = parser.parse(&bytes, None)?;
    if !tree.root_node().has_error() {
        return Some(tree);
    }
    disguise_keywords(text, facts, &mut bytes);
    parser.parse(&bytes, None)
}

/// The grammar wants a type after `new(` and `make(`. Where a value follows, they must look like any name.
fn disguise_keywords(text: &str, facts: &FileFacts, bytes: &mut [u8]) {
    let values = facts.expressions.iter().filter(|(_, expression)| expression.mode == Mode::Value);
    let starts: FxHashSet<usize> = values.map(|(range, _)| range.0 as usize).collect();
    for (start, word) in text.match_indices("new(").chain(text.match_indices("make(")) {
        let argument = text.len() - text[start + word.len()..].trim_start().len();
        if starts.contains(&argument) {
            bytes[start + 1] = b'_';
        }
    }
}

/// Every method gives `None` for syntax that the facts do not bear out, or that nests too deeply.
struct Reader<'a> {
    text: &'a str,
    facts: &'a FileFacts,
    depth: Cell<u32>,
}

impl<'a> Reader<'a> {
    fn function(&self, node: Node) -> Option<Function<'a>> {
        let list = |field| node.child_by_field_name(field).map_or(Vec::new(), |list| self.parameters(list));
        let receiver = node.child_by_field_name("receiver").map(|_| list("receiver").pop().flatten());
        Some(Function {
            params: receiver.into_iter().chain(list("parameters")).collect(),
            results: list("result"),
            header: header(node),
            body: self.block(node.child_by_field_name("body")?)?,
        })
    }

    /// Empty if the list gives no names.
    fn parameters(&self, list: Node) -> Vec<Option<Variable<'a>>> {
        let declarations = if list.kind() == "parameter_list" { children(list) } else { Vec::new() };
        let names = declarations.into_iter().flat_map(|declaration| fields(declaration, "name")).map(range);
        names.map(|name| self.variable(self.facts.objects.get(&name.0)?, self.source(name))).collect()
    }

    fn variable(&self, object: &Object, name: &'a str) -> Option<Variable<'a>> {
        match *object {
            Object::Local { id, ty } if name != "_" => {
                Some(Variable { id: VariableId::Declared(id), name: Some(name), ty })
            }
            _ => None,
        }
    }

    fn source(&self, (start, end): Range) -> &'a str {
        self.text.get(start as usize..end as usize).unwrap_or_default()
    }

    fn nested<T>(&self, read: impl FnOnce() -> Option<T>) -> Option<T> {
        let depth = self.depth.replace(self.depth.get() + 1);
        let result = if depth < DEEPEST { read() } else { None };
        self.depth.set(depth);
        result
    }
}

fn header(function: Node) -> Header {
    let is_list = |node: &Node| node.kind() == "parameter_list";
    let names_of = |declaration| match fields(declaration, "name") {
        names if names.is_empty() => vec![(range(declaration).0, range(declaration).0)],
        names => names.into_iter().map(range).collect(),
    };
    let names = |field| {
        let list = function.child_by_field_name(field).filter(is_list);
        list.into_iter().flat_map(children).flat_map(names_of)
    };
    Header {
        inputs: names("receiver").chain(names("parameters")).collect(),
        results: names("result").collect(),
        bare_result: function.child_by_field_name("result").filter(|it| !is_list(it)).map(range),
    }
}

fn range(node: Node) -> Range {
    (node.start_byte() as u32, node.end_byte() as u32)
}

/// The named children, without comments.
fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

fn fields<'t>(node: Node<'t>, field: &str) -> Vec<Node<'t>> {
    let is_item = |child: &Node| child.is_named() && child.kind() != "comment";
    node.children_by_field_name(field, &mut node.walk()).filter(is_item).collect()
}

fn token<'t>(node: Node<'t>, text: &str) -> Option<Node<'t>> {
    node.children(&mut node.walk()).find(|child| child.kind() == text)
}
