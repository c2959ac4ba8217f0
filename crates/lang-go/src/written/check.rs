//! Recognises an assertion: an `if` that fails the test, a call of testify, or a call of the project's own helper.

use std::ops::Range;

use api::{Assertion, edited, mentions};
use tree_sitter::Node;

use crate::syntax::identifiers;
use crate::text::{FAILURES, Text, children, nodes};

const HELPERS: [&str; 5] = ["assert", "check", "expect", "require", "verify"];
/// By how many arguments follow the tester, before any message.
const TESTIFY: [&str; 3] = [
    "Empty Error False Negative Nil NoError NotEmpty NotNil NotPanics NotZero Panics Positive True Zero",
    "Contains ElementsMatch Equal EqualError EqualValues ErrorAs ErrorContains ErrorIs Exactly Greater GreaterOrEqual \
     IsType JSONEq Len Less LessOrEqual NotContains NotEqual NotErrorIs NotSame PanicsWithValue Regexp Same Subset",
    "InDelta InEpsilon WithinDuration",
];
const WEAK: [&str; 6] = ["Error", "NoError", "NotEmpty", "NotNil", "NotPanics", "NotZero"];
const EQUALITIES: [&str; 6] = ["Equal", "EqualValues", "Exactly", "InDelta", "InEpsilon", "JSONEq"];

pub(super) struct Check<'t> {
    /// Without any `else`.
    pub extent: Range<usize>,
    pub assertion: Assertion,
    /// The value that it looks at, and the one that it compares that with, as they are written.
    pub operands: (Option<Node<'t>>, Option<Node<'t>>),
}

/// The named children, without comments.
pub(super) fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    children(node).into_iter().filter(|part| part.kind() != "comment").collect()
}

pub(super) fn parts_of<'t>(node: Node<'t>, field: &str) -> Vec<Node<'t>> {
    node.child_by_field_name(field).map(parts).unwrap_or_default()
}

pub(super) fn statements(block: Node<'_>) -> Vec<Node<'_>> {
    parts(parts(block).into_iter().find(|node| node.kind() == "statement_list").unwrap_or(block))
}

pub(super) fn is_error_name(name: &str) -> bool {
    name.starts_with("err") || name.ends_with("Err")
}

fn call_in(statement: Node<'_>) -> Option<Node<'_>> {
    statement
        .named_child(0)
        .filter(|it| statement.kind() == "expression_statement" && it.kind() == "call_expression")
}

/// Whether the statement is such as `t.Errorf(…)`.
pub(super) fn fails(text: &Text, statement: Node, testers: &[&str]) -> bool {
    let callee = call_in(statement).and_then(|call| text.field(call, "function").split_once('.'));
    callee.is_some_and(|(receiver, method)| testers.contains(&receiver) && FAILURES.contains(&method))
}

impl<'t> Check<'t> {
    /// `testers` are the names of the `*testing.T` in scope.
    pub fn of(text: &Text, statement: Node<'t>, testers: &[&str]) -> Option<Self> {
        match statement.child_by_field_name("consequence") {
            Some(block) if statements(block).into_iter().any(|it| fails(text, it, testers)) => {
                Self::of_if(text, statement)
            }
            _ => Self::of_call(text, call_in(statement)?, testers),
        }
    }

    /// Whatever its block holds.
    pub fn of_if(text: &Text, statement: Node<'t>) -> Option<Self> {
        let (condition, block) =
            (statement.child_by_field_name("condition")?, statement.child_by_field_name("consequence")?);
        let initializer = statement.child_by_field_name("initializer");
        let is_nil = |node: &Node| node.kind() == "nil";
        let (operator, sides) = (text.field(condition, "operator"), parts(condition));
        let is_diff =
            |node: &Node| node.kind() == "call_expression" && text.field(*node, "function") == "cmp.Diff";
        let compared = match (nodes(initializer.unwrap_or(condition)).into_iter().find(is_diff), operator) {
            (Some(diff), _) => parts_of(diff, "arguments").into_iter().take(2).rev().collect(),
            (_, "!=") => sides.clone(),
            (_, "!") if text.field(sides[0], "function").contains("Equal") => {
                let receiver =
                    sides[0].child_by_field_name("function").and_then(|it| it.child_by_field_name("operand"));
                let arguments = parts_of(sides[0], "arguments");
                receiver.filter(|_| arguments.len() == 1).into_iter().chain(arguments).collect()
            }
            _ => Vec::new(),
        };
        let is_weak = asks_little(text, condition);
        let operands = match (&compared[..], &sides[..]) {
            ([left, right, ..], _) if is_expected(text, *left) && !is_expected(text, *right) => {
                (Some(*right), Some(*left))
            }
            ([left, right, ..], _) => (Some(*left), Some(*right).filter(|it| !is_nil(it))),
            (_, [left, right]) if is_nil(right) => (Some(*left), None),
            (_, [operand]) if operator == "!" => (Some(*operand), None),
            _ => (None, None),
        };
        let spelt = |node: Node| inlined(text, text.of(node), initializer);
        let header = &text.source[statement.start_byte()..condition.end_byte()];
        Some(Self {
            extent: statement.start_byte()..block.end_byte(),
            assertion: Assertion {
                code: format!("{header} {{}}"),
                actual: operands.0.map(spelt),
                expected: operands.1.map(spelt),
                is_weak,
            },
            operands,
        })
    }

    fn of_call(text: &Text, call: Node<'t>, testers: &[&str]) -> Option<Self> {
        let (callee, mut arguments) = (text.field(call, "function"), parts_of(call, "arguments"));
        let is_helper = HELPERS.iter().any(|start| callee.starts_with(start));
        if !is_helper || !testers.contains(&text.of(*arguments.first()?)) {
            return None;
        }
        let arity =
            |name: &str| TESTIFY.iter().position(|names| names.split_whitespace().any(|it| it == name));
        let (package, spelt) = callee.split_once('.').unwrap_or_default();
        let method = spelt.strip_suffix('f').filter(|plain| arity(plain).is_some()).unwrap_or(spelt);
        let callee = if method == spelt { callee.to_owned() } else { format!("{package}.{method}") };
        arguments.truncate(arity(method).map_or(usize::MAX, |index| index + 2));
        let operands = match (&arguments[1..], arity(method)) {
            ([left, right, ..], _) if EQUALITIES.contains(&method) => match is_expected(text, *right) {
                true => (Some(*left), Some(*right)),
                false => (Some(*right), Some(*left)),
            },
            ([first, ..], Some(_)) => (Some(*first), None),
            _ => (None, None),
        };
        let spelt = |node: Node| text.of(node).to_owned();
        let arguments: Vec<_> = arguments.iter().map(|argument| text.of(*argument)).collect();
        let assertion = Assertion {
            code: format!("{callee}({})", arguments.join(", ")),
            actual: operands.0.map(spelt),
            expected: operands.1.map(spelt),
            is_weak: WEAK.contains(&method)
                || method == "Nil" && arguments.last().is_some_and(|it| is_error_name(it)),
        };
        Some(Self { extent: call.byte_range(), assertion, operands })
    }
}

/// Whether a condition says no more than that a value is nil, or that there is an error or none.
fn asks_little(text: &Text, condition: Node) -> bool {
    match (text.field(condition, "operator"), &parts(condition)[..]) {
        ("||", sides) => sides.iter().all(|side| asks_little(text, *side)),
        ("==", [_, right]) => right.kind() == "nil",
        ("!=", [left, right]) => right.kind() == "nil" && is_error_name(text.of(*left)),
        _ => false,
    }
}

fn is_expected(text: &Text, node: Node) -> bool {
    let lower = text.of(node).to_lowercase();
    node.kind().ends_with("_literal")
        || node.kind() != "call_expression" && ["want", "exp"].iter().any(|it| lower.contains(it))
}

/// An expression with the values of the variables that an `if` declares in place of their names.
fn inlined(text: &Text, expression: &str, initializer: Option<Node>) -> String {
    let sides = initializer.map(|it| (parts_of(it, "left"), parts_of(it, "right"))).unwrap_or_default();
    let value = |name: &str| {
        let index = sides.0.iter().position(|left| text.of(*left) == name && mentions(expression, name))?;
        (sides.0.len() == sides.1.len()).then(|| text.of(sides.1[index]).to_owned())
    };
    let names = identifiers(expression).filter(|(at, _)| !expression[..*at].ends_with('.'));
    edited(expression, names.filter_map(|(at, name)| Some((at..at + name.len(), value(name)?))).collect())
}
