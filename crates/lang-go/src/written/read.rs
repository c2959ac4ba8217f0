//! Finds a test file's tests, with their assertions, their variables and the places for more assertions.

use std::ops::Range;

use api::{Callees, TestVariable, VariablePart, WrittenTest, mentions};
use ir::{Program, TypeId};
use tree_sitter::Node;

use super::check::{Check, fails, is_error_name, parts, parts_of, statements};
use crate::text::Text;

const LEAVES: [&str; 4] = ["return_statement", "break_statement", "continue_statement", "goto_statement"];
const DEEPEST: usize = 200;

struct Reader<'r> {
    program: &'r Program,
    callees: &'r Callees<'r>,
    text: &'r Text<'r>,
    testers: Vec<&'r str>,
    test: WrittenTest,
    depth: usize,
}

/// `file` has all that the tests have in common.
pub(super) fn tests(
    program: &Program,
    callees: &Callees,
    file: &WrittenTest,
    text: &Text,
) -> Vec<WrittenTest> {
    let read = |function: Node| {
        let name = function.child_by_field_name("name")?;
        let extent = name.start_byte()..function.end_byte();
        let test = WrittenTest { name: text.of(name).to_owned(), extent, ..file.clone() };
        let mut reader = Reader { program, callees, text, testers: Vec::new(), test, depth: 0 };
        reader.function(function);
        Some(reader.test).filter(|_| !reader.testers.is_empty() && !function.has_error())
    };
    text.tests().into_iter().filter_map(read).collect()
}

impl Reader<'_> {
    /// A test, or the function of a subtest. Any other is passed over.
    fn function(&mut self, function: Node) {
        let parameters = parts_of(function, "parameters");
        let ([parameter], Some(body)) = (&parameters[..], function.child_by_field_name("body")) else {
            return;
        };
        if self.text.field(*parameter, "type") == "*testing.T" {
            let name = self.text.field(*parameter, "name");
            self.testers.push(name);
            self.declare(name, String::new(), VariablePart::Tester, body.byte_range());
            self.block(body, true);
        }
    }

    fn block(&mut self, block: Node, is_body: bool) {
        let (known, mut last_end) = (self.test.variables.len(), None);
        for statement in statements(block) {
            if LEAVES.contains(&statement.kind()) || fails(self.text, statement, &self.testers) {
                break;
            }
            if let Some(end) = last_end.filter(|_| self.overwrites(statement)) {
                self.test.add_spot(end);
            }
            self.statement(statement, block.end_byte());
            last_end = Some(statement.end_byte());
        }
        let is_own_result =
            |it: &TestVariable| it.part == VariablePart::Result && it.scope.end == block.end_byte();
        let has_results = self.test.variables[known..].iter().any(is_own_result);
        if let Some(end) = last_end.filter(|_| is_body || has_results) {
            self.test.add_spot(end);
        }
    }

    fn overwrites(&self, statement: Node) -> bool {
        let is_result = |name: &str| {
            let visible = self.test.variables_at(statement.start_byte());
            !is_error_name(name)
                && visible.iter().any(|it| it.name == name && it.part == VariablePart::Result)
        };
        statement.kind() == "assignment_statement"
            && parts_of(statement, "left").into_iter().any(|target| is_result(self.text.of(target)))
    }

    /// What it declares is in scope up to `end`.
    fn statement(&mut self, statement: Node, end: usize) {
        if let Some(check) = Check::of(self.text, statement, &self.testers) {
            if check.assertion.is_weak {
                self.name_checked(statement, &check, end);
            }
            self.test.assertions.push((check.extent, check.assertion));
            return statement.child_by_field_name("alternative").into_iter().for_each(|it| self.inside(it));
        }
        let scope = statement.end_byte()..end;
        match statement.kind() {
            "short_var_declaration" => {
                self.bind(&parts_of(statement, "left"), &parts_of(statement, "right"), "", scope.clone());
                self.name_blank(statement, statement.byte_range(), "", scope);
            }
            "assignment_statement" => self.name_blank(statement, statement.byte_range(), "", scope),
            "expression_statement" => self.name_call(statement, scope),
            "var_declaration" | "const_declaration" => {
                let listed = |it| if Node::kind(&it) == "var_spec_list" { parts(it) } else { vec![it] };
                for spec in parts(statement).into_iter().flat_map(listed) {
                    let names: Vec<_> = spec
                        .children_by_field_name("name", &mut spec.walk())
                        .filter(Node::is_named)
                        .collect();
                    self.bind(&names, &parts_of(spec, "value"), self.text.field(spec, "type"), scope.clone());
                }
            }
            _ => {}
        }
        self.header(statement);
        parts(statement).into_iter().for_each(|part| self.inside(part));
    }

    /// The variables of an `if` or a `for`.
    fn header(&mut self, statement: Node) {
        for part in parts(statement) {
            let scope = part.end_byte()..statement.end_byte();
            match part.kind() {
                "short_var_declaration" => {
                    self.bind(&parts_of(part, "left"), &parts_of(part, "right"), "", scope)
                }
                "range_clause" | "for_clause" => {
                    let names = parts_of(part.child_by_field_name("initializer").unwrap_or(part), "left");
                    for (index, name) in names.into_iter().enumerate() {
                        self.declare(
                            self.text.of(name),
                            format!("row {index}"),
                            VariablePart::Row,
                            scope.clone(),
                        );
                    }
                }
                _ => {}
            }
        }
    }

    fn inside(&mut self, node: Node) {
        self.depth += 1;
        match node.kind() {
            _ if self.depth > DEEPEST => {}
            "func_literal" => self.function(node),
            "block" | "statement_list" => self.block(node, false),
            "if_statement" => self.statement(node, node.end_byte()),
            // A table's own functions are not part of the test's course.
            "composite_literal" => {}
            _ => parts(node).into_iter().for_each(|part| self.inside(part)),
        }
        self.depth -= 1;
    }

    fn declare(&mut self, name: &str, kind: String, part: VariablePart, scope: Range<usize>) {
        if name != "_" {
            self.test.variables.push(TestVariable { name: name.to_owned(), kind, part, scope, naming: None });
        }
    }

    fn bind(&mut self, names: &[Node], values: &[Node], ty: &str, scope: Range<usize>) {
        for (index, name) in names.iter().enumerate() {
            let (value, result) =
                if values.len() == 1 { (values.first(), index) } else { (values.get(index), 0) };
            let is_row = |value: Node| {
                let visible = self.test.variables_at(scope.start);
                let root = self.text.of(value).split('.').next().unwrap_or_default();
                visible.iter().any(|it| it.part == VariablePart::Row && it.name == root)
            };
            let (kind, part) = match value.copied() {
                Some(call) if call.kind() == "call_expression" => {
                    let known = self.results(call).get(result).map(|ty| self.program.types[*ty].key.clone());
                    (known.unwrap_or(format!("{} {result}", self.callee(call))), VariablePart::Result)
                }
                Some(value) if is_row(value) => (String::new(), VariablePart::Row),
                // What starts empty, or behind a pointer, is there to be filled.
                Some(value)
                    if self.text.of(value).starts_with('&') || self.text.of(value).ends_with("{}") =>
                {
                    (
                        self.text.of(value).split('{').next().unwrap_or_default().to_owned(),
                        VariablePart::Result,
                    )
                }
                Some(value) if value.kind().ends_with("_literal") => {
                    (value.kind().to_owned(), VariablePart::Input)
                }
                _ => (ty.to_owned(), VariablePart::Result),
            };
            self.declare(self.text.of(*name), kind, part, scope.clone());
        }
    }

    fn callee(&self, call: Node) -> &str {
        self.text.field(call, "function").rsplit('.').next().unwrap_or_default()
    }

    /// None unless it calls a function of the project.
    fn results(&self, call: Node) -> Vec<TypeId> {
        let is_testers =
            self.testers.contains(&self.text.field(call, "function").split('.').next().unwrap_or_default());
        let found = self.callees.find(self.callee(call), &self.test);
        found.first().filter(|_| !is_testers).map(|id| self.program[*id].results.clone()).unwrap_or_default()
    }

    /// Offers a variable for a discarded result, with the statement that `spell` makes of its name.
    fn offer(
        &mut self,
        ty: Option<TypeId>,
        extent: Range<usize>,
        scope: Range<usize>,
        spell: impl Fn(&str) -> String,
    ) {
        let Some(kind) = ty.map(|ty| self.program.types[ty].key.clone()) else { return };
        let name = self.test.fresh_name(if kind == "error" { "gotErr" } else { "result" });
        let naming = Some((extent, spell(&name)));
        self.test.variables.push(TestVariable { name, kind, part: VariablePart::Result, scope, naming });
    }

    fn name_call(&mut self, statement: Node, scope: Range<usize>) {
        let results = statement.named_child(0).map(|call| self.results(call)).unwrap_or_default();
        let (blanks, call) = (", _".repeat(results.len().saturating_sub(1)), self.text.of(statement));
        self.offer(results.first().copied(), statement.byte_range(), scope, |name| {
            format!("{name}{blanks} := {call}")
        });
    }

    /// Names the first `_` of an assignment, which then stands before `rest` in place of `extent`.
    fn name_blank(&mut self, assignment: Node, extent: Range<usize>, rest: &str, scope: Range<usize>) {
        let mut names: Vec<_> = parts_of(assignment, "left").into_iter().map(|it| self.text.of(it)).collect();
        let (Some(blank), [call]) =
            (names.iter().position(|it| *it == "_"), &parts_of(assignment, "right")[..])
        else {
            return;
        };
        let (after, call_text) = (names.split_off(blank + 1), self.text.of(*call));
        self.offer(self.results(*call).get(blank).copied(), extent, scope, |name| {
            format!("{} := {call_text}{rest}", [&names[..blank], &[name], &after[..]].concat().join(", "))
        });
    }

    /// Names a result that only a weak assertion sees, by moving its call before the assertion.
    fn name_checked(&mut self, statement: Node, check: &Check, end: usize) {
        let (source, start) = (self.text.source, statement.start_byte());
        let (scope, line_break) = (statement.end_byte()..end, format!("\n{}", self.test.indent_at(start)));
        let condition = statement.child_by_field_name("condition");
        match (statement.child_by_field_name("initializer").zip(condition), check.operands.0) {
            // After `else`, nothing can stand before it.
            _ if end == statement.end_byte() => {}
            (Some((initializer, condition)), _) => {
                let (extent, rest) = (start..condition.start_byte(), format!("{line_break}if "));
                let first = parts_of(initializer, "left").first().map_or("_", |name| self.text.of(*name));
                let elsewhere = [self.test.extent.start..start, statement.end_byte()..self.test.extent.end];
                if first == "_" {
                    self.name_blank(initializer, extent, &rest, scope);
                } else if !elsewhere.into_iter().any(|part| mentions(&source[part], first)) {
                    let (name, naming) =
                        (first.to_owned(), Some((extent, self.text.of(initializer).to_owned() + &rest)));
                    let (kind, part) = (String::new(), VariablePart::Result);
                    self.test.variables.push(TestVariable { name, kind, part, scope, naming });
                }
            }
            (None, Some(call)) if call.kind() == "call_expression" => {
                let (before, call_text) = (&source[start..call.start_byte()], self.text.of(call));
                self.offer(self.results(call).first().copied(), start..call.end_byte(), scope, |name| {
                    format!("{name} := {call_text}{line_break}{before}{name}")
                });
            }
            _ => {}
        }
    }
}
