//! The templates for a test that fails. Each rewrites the failure's message too, so that it stays true.

use std::ops::Range;

use api::{Result, Template, edited};
use tree_sitter::Node;

use crate::syntax::{identifiers, quote};
use crate::text::{Text, ancestors, children, line_of, nodes};

const EQUALITIES: [&str; 4] = ["reflect.DeepEqual", "slices.Equal", "maps.Equal", "bytes.Equal"];
const NIL: &str = "<nil>";
const LONGEST_VALUE: usize = 400;

/// Runs a variant of the test that shows a value, and gives the value as source.
type Witness<'w> = dyn Fn(&str) -> Result<Option<String>> + 'w;
type Edit = (Range<usize>, String);

/// `if condition { t.Errorf(…) }`, which has failed.
pub(super) struct Check<'t> {
    text: &'t Text<'t>,
    statement: Node<'t>,
    condition: Node<'t>,
    failure: Node<'t>,
}

/// Replaces the statement that panics, and all after it, with its call and a check of the panic.
pub(super) fn expect_panic(text: &Text, line: usize, literal: &str) -> Option<String> {
    let body = text.tests().first()?.child_by_field_name("body")?;
    let list = children(body).into_iter().find(|node| node.kind() == "statement_list").unwrap_or(body);
    let statement =
        children(list).into_iter().find(|it| (line_of(*it)..=it.end_position().row + 1).contains(&line))?;
    let is_culprit =
        |node: &Node| node.kind() == "call_expression" && line_of(*node) == line && !text.is_failure(*node);
    let call = nodes(statement).into_iter().find(is_culprit).filter(|_| line_of(statement) == line)?;
    let (tester, call) = (text.tester(), text.of(call));
    let check = format!("if got, want := fmt.Sprint(recover()), {literal}; got != want");
    let rest = format!(
        "defer func() {{\n{check} {{\n{tester}.Errorf(\"panic = %q, want %q\", got, want)\n}}\n}}()\n{call}\n}}"
    );
    Some(edited(text.source, vec![(statement.start_byte()..body.end_byte(), rest)]))
}

fn is_literal(node: Node) -> bool {
    let kind = node.kind();
    kind.ends_with("_literal") && kind != "func_literal"
        || matches!(kind, "true" | "false")
        || matches!(kind, "unary_expression" | "parenthesized_expression")
            && children(node).into_iter().all(is_literal)
}

impl<'t> Check<'t> {
    pub fn at(text: &'t Text<'t>, line: usize) -> Option<Self> {
        let failure = text.failure_at(line)?;
        let block = ancestors(failure).find(|node| node.kind() == "block")?;
        let statement = block.parent().filter(|it| it.child_by_field_name("consequence") == Some(block))?;
        Some(Self { text, statement, condition: statement.child_by_field_name("condition")?, failure })
    }

    pub fn repair(&self, witness: &Witness) -> Result<Option<(Template, String)>> {
        let text = self.text;
        // In `err == nil || err.Error() != "…"`, the first half only guards the second.
        let condition = match text.field(self.condition, "operator") {
            "||" => self.condition.child_by_field_name("right").unwrap_or(self.condition),
            _ => self.condition,
        };
        let (operator, parts) = (text.field(condition, "operator"), children(condition));
        let negated = parts.first().filter(|_| operator == "!");
        let callee = negated.map_or("", |call| text.field(*call, "function"));
        let arguments =
            negated.and_then(|call| call.child_by_field_name("arguments")).map(children).unwrap_or_default();
        match (operator, &parts[..], &arguments[..]) {
            ("!=", [left, right], _) if right.kind() != "nil" => self.compare(*left, *right, witness),
            (_, _, [left, right]) if EQUALITIES.contains(&callee) => self.compare(*left, *right, witness),
            _ if condition != self.condition || self.recovers() => Ok(None),
            (_, _, [error, _]) if matches!(callee, "errors.Is" | "errors.As") => {
                self.other_error(*error, witness)
            }
            ("==", [left, right], _) if right.kind() == "nil" => Ok(self.flip(*left, "!= nil", "nil")),
            ("!=", [left, _], _) => Ok(self.flip(*left, "== nil", "non-nil")),
            ("!", [operand], _) => Ok(self.flip(*operand, "", "false")),
            ("", ..) => Ok(self.flip(condition, "!", "true")),
            _ => Ok(None),
        }
    }

    fn recovers(&self) -> bool {
        let function = ancestors(self.statement).find(|node| node.kind() == "func_literal");
        function.is_some_and(|function| self.text.of(function).contains("recover()"))
    }

    /// A new failure, which is fatal if the old one was.
    fn message(&self, format: &str, arguments: &[&str]) -> Edit {
        let is_fatal =
            [".Fatal", ".FailNow"].iter().any(|it| self.text.field(self.failure, "function").contains(it));
        let rest: String = arguments.iter().map(|argument| format!(", {argument}")).collect();
        let (tester, method) = (self.text.tester(), if is_fatal { "Fatalf" } else { "Errorf" });
        (self.failure.byte_range(), format!("{tester}.{method}({}{rest})", quote(format.as_bytes())))
    }

    fn label(&self, node: Node) -> String {
        self.text.of(node).replace('%', "%%")
    }

    fn flip(&self, operand: Node, test: &str, wanted: &str) -> Option<(Template, String)> {
        let code = self.text.of(operand);
        let condition = if test == "!" { format!("!{code}") } else { format!("{code} {test}") };
        let message = self.message(&format!("{}: want {wanted}", self.label(operand)), &[]);
        Some((
            Template::FlippedAssertion,
            edited(self.text.source, vec![(self.condition.byte_range(), condition), message]),
        ))
    }

    fn actual(&self, operand: Node, witness: &Witness) -> Result<Option<String>> {
        let show = format!("pathsmithShow({}, {})", self.text.tester(), self.text.of(operand));
        // The old failure stays, so that whatever it names is still used.
        let start = self.failure.start_byte();
        let value = witness(&edited(self.text.source, vec![(start..start, format!("{show}; "))]))?;
        Ok(value.filter(|value| value.len() <= LONGEST_VALUE && !value.contains(")(0x")))
    }

    fn compare(&self, left: Node, right: Node, witness: &Witness) -> Result<Option<(Template, String)>> {
        let sides = [(left, right), (right, left)];
        let found = sides.into_iter().find_map(|(got, want)| Some((got, want, self.literal_of(want)?)));
        let Some((got, want, literal)) = found else { return Ok(None) };
        let Some(value) = self.actual(got, witness)?.filter(|value| value.trim_matches('"') != NIL) else {
            return Ok(None);
        };
        let value = if value.ends_with('}') && want == literal { format!("({value})") } else { value };
        let wanted = if want == literal { &value } else { self.text.of(want) };
        let message =
            self.message(&format!("{} = %v, want %v", self.label(got)), &[self.text.of(got), wanted]);
        let template = if self.recovers() { Template::FurtherException } else { Template::ActualValue };
        Ok(Some((template, edited(self.text.source, vec![message, (literal.byte_range(), value)]))))
    }

    /// The operand itself, or the literal that it is declared with and that nothing but checks uses.
    fn literal_of(&self, operand: Node<'t>) -> Option<Node<'t>> {
        let (text, name) = (self.text, self.text.of(operand));
        let declared = |declaration: Node<'t>| {
            let side = |field| declaration.child_by_field_name(field).map(children).unwrap_or_default();
            let mut pairs = side("left").into_iter().zip(side("right"));
            pairs.find(|(target, _)| text.of(*target) == name).map(|(_, value)| value)
        };
        let earlier = text.all("short_var_declaration").filter(|it| it.start_byte() < operand.start_byte());
        let value = if is_literal(operand) { operand } else { earlier.filter_map(declared).last()? };
        let between = text.source.get(value.end_byte()..self.condition.start_byte()).unwrap_or_default();
        (is_literal(value) && identifiers(between).all(|(_, word)| word != name)).then_some(value)
    }

    /// The call failed, but with another error than the one expected.
    fn other_error(&self, error: Node, witness: &Witness) -> Result<Option<(Template, String)>> {
        let name = self.text.of(error);
        Ok(match self.actual(error, witness)?.filter(|_| error.kind() == "identifier") {
            Some(text) if text == NIL => self.flip(error, "!= nil", "nil"),
            Some(text) => {
                let condition =
                    (self.condition.byte_range(), format!("{name} == nil || {name}.Error() != {text}"));
                let message = self.message(&format!("{name} = %v, want %q"), &[name, &text]);
                Some((Template::FurtherException, edited(self.text.source, vec![condition, message])))
            }
            None => None,
        })
    }
}
