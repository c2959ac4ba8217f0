//! Reads the checks of generated tests: what each is about, and where it has its expected value.

use tree_sitter::Node;

use super::members::arguments;
use crate::text::{FAILURES, Text, ancestors, children, line_of, nodes};

pub(super) struct Check<'t> {
    /// The `if`, or testify's call.
    pub whole: Node<'t>,
    /// The call that fails the test, at whose line that is reported.
    pub failure: Node<'t>,
    /// What the test calls its `*testing.T`.
    pub tester: &'t str,
    pub subject: String,
    pub actual: String,
    pub expected: Expected<'t>,
    pub is_near: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Expected<'t> {
    Value(Node<'t>),
    /// The check is of a condition alone.
    Flag(bool),
    Nil,
    Unknown,
}

impl Check<'_> {
    pub fn is_of_testify(&self) -> bool {
        self.whole == self.failure
    }

    pub fn has_line(&self, line: usize) -> bool {
        (line_of(self.failure)..=self.failure.end_position().row + 1).contains(&line)
    }
}

pub(super) fn checks<'t>(text: &'t Text<'t>) -> Vec<Check<'t>> {
    let tests = children(text.root()).into_iter().filter(|it| text.field(*it, "name").starts_with("Test"));
    let calls = tests.flat_map(nodes).filter(|node| node.kind() == "call_expression");
    let check = |call: Node<'t>| match text.field(call, "function").split_once('.')? {
        ("assert" | "require", method) => of_testify(text, call, method),
        (tester, method) if FAILURES.contains(&method) && tester != "fmt" => plain(text, call, tester),
        _ => None,
    };
    calls.filter_map(check).collect()
}

fn of_testify<'t>(text: &'t Text<'t>, call: Node<'t>, method: &str) -> Option<Check<'t>> {
    let all = arguments(call);
    let (tester, first, second) = (text.of(*all.first()?), *all.get(1)?, all.get(2).copied());
    let code = text.of(first);
    let (actual, expected) = match method {
        "Equal" | "EqualValues" | "Exactly" | "Same" | "JSONEq" | "InDelta" | "InEpsilon" => {
            (text.of(second?).to_owned(), Expected::Value(unconverted(text, first)))
        }
        "Len" => (format!("len({code})"), Expected::Value(second?)),
        "EqualError" => (format!("{code}.Error()"), Expected::Value(second?)),
        "ErrorIs" => (code.to_owned(), Expected::Value(second?)),
        "True" | "False" => (code.to_owned(), Expected::Flag(method == "True")),
        "Nil" | "NoError" => (code.to_owned(), Expected::Nil),
        _ => return None,
    };
    // The witness evaluates it a second time.
    let is_repeatable = !actual.contains("recover()") && !actual.contains("<-");
    let (subject, is_near) = (actual.clone(), method.starts_with("In"));
    is_repeatable.then_some(Check { whole: call, failure: call, tester, subject, actual, expected, is_near })
}

/// `tt.want`, for `float64(tt.want)`.
fn unconverted<'t>(text: &Text, node: Node<'t>) -> Node<'t> {
    let is_float = matches!(text.field(node, "function"), "float32" | "float64");
    arguments(node).pop().filter(|inner| is_float && inner.kind() == "selector_expression").unwrap_or(node)
}

fn plain<'t>(text: &'t Text<'t>, failure: Node<'t>, tester: &'t str) -> Option<Check<'t>> {
    let block = ancestors(failure).find(|node| node.kind() == "block")?;
    let whole = block.parent().filter(|it| it.child_by_field_name("consequence") == Some(block))?;
    let mut condition = whole.child_by_field_name("condition")?;
    // What comes first only guards the comparison.
    while matches!(text.field(condition, "operator"), "||" | "&&") {
        condition = condition.child_by_field_name("right")?;
    }
    let is_alone = Some(condition) == whole.child_by_field_name("condition");
    let (operator, parts) = (text.field(condition, "operator"), children(condition));
    let start = whole.child_by_field_name("initializer").map(nodes).unwrap_or_default();
    let diff = start.into_iter().find(|it| text.field(*it, "function") == "cmp.Diff").map(arguments);
    let callee = parts.first().map_or("", |call| text.field(*call, "function"));
    let given = parts.first().copied().map(arguments).unwrap_or_default();
    let code = |node: &Node| text.of(*node).to_owned();
    let (actual, expected) = match (operator, &parts[..], &given[..], diff.as_deref()) {
        (_, _, _, Some([want, got, ..])) => (code(got), Expected::Value(*want)),
        ("!=", [got, want], ..) if want.kind() == "nil" => (code(got), Expected::Nil),
        // That something is there, or fails, is no value to put in the place of one.
        ("!=", [got, _], ..) if text.of(*got).ends_with("nil)") => (code(got), Expected::Unknown),
        ("!=", [got, want], ..) => (code(got), Expected::Value(*want)),
        ("!", _, [want], _) if callee.ends_with(".Equal") => {
            (callee.trim_end_matches(".Equal").to_owned(), Expected::Value(*want))
        }
        ("!", _, [got, want], _) if callee != "errors.As" => {
            (code(got), Expected::Value(unconverted(text, *want)))
        }
        ("!", [got], ..) if is_alone && text.of(failure).contains("want true") => {
            (code(got), Expected::Flag(true))
        }
        ("", ..) if is_alone && text.of(failure).contains("want false") => {
            (code(&condition), Expected::Flag(false))
        }
        ("==", [got, _], ..) => (code(got), Expected::Unknown),
        _ => return None,
    };
    let message = arguments(failure).first().map_or("", |first| text.of(*first));
    let label = [" = ", " mismatch"].iter().find_map(|end| message.strip_prefix('"')?.split_once(end));
    let subject = label.map_or_else(|| actual.clone(), |(label, _)| label.replace("\\\"", "\""));
    Some(Check { whole, failure, tester, subject, actual, expected, is_near: callee.starts_with("almost") })
}
