//! Reads a test method's assertions, its variables and the places for more assertions.

use std::ops::Range;

use api::{Callees, TestVariable, VariablePart, WrittenTest, mentions};
use ir::Program;

use super::check::{Check, check, is_literal};
use super::members::{Declaration, TestMethod, declaration};
use crate::text::Text;

/// Each starts a part of a statement, with or without a header, which is read like a statement of its own.
const CLAUSES: [&str; 10] =
    ["catch", "do", "else", "finally", "for", "if", "switch", "synchronized", "try", "while"];
const LEAVES: [&str; 5] = ["break", "continue", "fail", "return", "throw"];
const DEEPEST: usize = 64;
/// The first release with `var`.
const INFERS_TYPES: u32 = 10;

pub(super) struct Reading<'r> {
    pub program: &'r Program,
    pub callees: &'r Callees<'r>,
    pub text: &'r Text<'r>,
    pub release: u32,
}

impl Reading<'_> {
    /// `file` has all that the file's tests have in common.
    pub fn test(&self, method: &TestMethod, file: &WrittenTest) -> WrittenTest {
        let text = self.text;
        let (name, extent) = (
            format!("{}#{}", method.class, text.word(method.name)),
            text.bytes(method.name..text.close(method.body) + 1),
        );
        let mut test = WrittenTest { name, extent: extent.clone(), ..file.clone() };
        for field in method
            .fields
            .iter()
            .filter(|it| !it.is_static || mentions(&file.file[extent.clone()], text.word(it.name)))
        {
            self.declare(&mut test, field, field.is_static.then_some(VariablePart::Input), extent.clone());
        }
        for parameter in
            text.arguments(method.name).into_iter().filter_map(|tokens| declaration(text, tokens))
        {
            self.declare(&mut test, &parameter, Some(VariablePart::Row), extent.clone());
        }
        self.block(&mut test, method.body, 0, true);
        test
    }

    fn declare(
        &self,
        test: &mut WrittenTest,
        declared: &Declaration,
        part: Option<VariablePart>,
        scope: Range<usize>,
    ) {
        let (text, value) = (self.text, &declared.value);
        let is_input = is_literal(text, value)
            || text.code(value.clone()).contains("[] {")
            || text.code(value.clone()).contains("[]{");
        let part = part.unwrap_or(if is_input { VariablePart::Input } else { VariablePart::Result });
        let kind = match text.code(declared.ty.clone()) {
            "var" => self.last_call(value.clone()).unwrap_or_default(),
            ty => ty,
        };
        let (name, kind) = (text.word(declared.name).to_owned(), kind.to_owned());
        test.variables.push(TestVariable { name, kind, part, scope, naming: None });
    }

    /// The name of the call that an expression ends with.
    fn last_call(&self, tokens: Range<usize>) -> Option<&str> {
        let open = self.text.outer(tokens).last().filter(|at| self.text.word(*at) == "(")?;
        self.text.is_call(open.wrapping_sub(1)).then(|| self.text.before(open))
    }

    /// `wants_spot` is for a block whose header has something to look at.
    fn block(&self, test: &mut WrittenTest, open: usize, depth: usize, wants_spot: bool) {
        let (text, inside) = (self.text, self.text.inside(open));
        let (end, known) = (text.bytes(inside.end..inside.end).start, test.variables.len());
        let (mut at, mut last_end) = (inside.start, (depth > 0).then(|| text.bytes(open..open + 1).end));
        while at < inside.end && !LEAVES.contains(&text.word(at)) && depth < DEEPEST {
            let next = if text.word(at) == "{" || CLAUSES.contains(&text.word(at)) {
                self.clause(test, at..inside.end, depth)
            } else {
                let is_overwritten =
                    |it: &&TestVariable| it.name == text.word(at) && it.part == VariablePart::Result;
                let overwrites = |end: &usize| {
                    text.word(at + 1) == "=" && test.variables_at(*end).iter().any(is_overwritten)
                };
                if let Some(end) = last_end.filter(overwrites) {
                    test.add_spot(end);
                }
                let statement = at..self.end_of_statement(at..inside.end);
                self.statement(test, statement.clone(), end);
                statement.end
            };
            (last_end, at) = (Some(text.bytes(at..next).end), next);
        }
        let is_own_result = |it: &TestVariable| it.part == VariablePart::Result && it.scope.end == end;
        if let Some(end) =
            last_end.filter(|_| wants_spot || test.variables[known..].iter().any(is_own_result))
        {
            test.add_spot(end);
        }
    }

    fn end_of_statement(&self, rest: Range<usize>) -> usize {
        self.text.outer(rest.clone()).find(|at| self.text.word(*at) == ";").map_or(rest.end, |at| at + 1)
    }

    /// Reads a block with the words before it, and gives the token after it.
    fn clause(&self, test: &mut WrittenTest, rest: Range<usize>, depth: usize) -> usize {
        let (text, mut body) = (self.text, rest.start);
        let mut header = None;
        while CLAUSES.contains(&text.word(body)) && body < rest.end {
            header = (text.word(body + 1) == "(").then_some(body);
            body = header.map_or(body, |keyword| text.close(keyword + 1)) + 1;
        }
        if text.word(body) != "{" {
            return self.end_of_statement(body..rest.end).max(rest.start + 1);
        }
        let (keyword, after) = (header.map_or("", |keyword| text.word(keyword)), text.close(body) + 1);
        let declared = header.filter(|_| ["catch", "for", "try"].contains(&keyword)).and_then(|keyword| {
            let inside = text.inside(keyword + 1);
            declaration(text, inside.start..self.end_of_statement(inside))
        });
        let part = if keyword == "for" { VariablePart::Row } else { VariablePart::Result };
        declared.iter().for_each(|it| self.declare(test, it, Some(part), text.bytes(body..after)));
        if keyword != "switch" {
            self.block(test, body, depth + 1, declared.is_some() && keyword != "for");
        }
        after
    }

    /// What it declares is in scope up to `end`.
    fn statement(&self, test: &mut WrittenTest, statement: Range<usize>, end: usize) {
        let (text, extent) = (self.text, self.text.bytes(statement.clone()));
        let (scope, expression) = (extent.end..end, statement.start..statement.end - 1);
        if let Some(declared) = declaration(text, statement.clone()) {
            self.declare(test, &declared, None, scope);
        } else if let Some(check) =
            check(text, statement.clone()).filter(|_| text.word(expression.end) == ";")
        {
            self.name_checked(test, &check, statement, scope);
            test.assertions.push((extent, check.assertion));
        } else if !text.outer(expression.clone()).any(|at| text.word(at) == "=")
            && let Some(ty) = self.result_type(test, expression)
        {
            offer(test, "result", ty, extent.start..extent.start, scope, |declared, _| {
                format!("{declared} = ")
            });
        }
    }

    /// Names what an expected exception says, or a result that only a weak assertion sees.
    fn name_checked(
        &self,
        test: &mut WrittenTest,
        check: &Check,
        statement: Range<usize>,
        scope: Range<usize>,
    ) {
        let (text, start) = (self.text, self.text.bytes(statement.clone()).start);
        let thrown = statement
            .clone()
            .find(|at| text.word(*at) == "class")
            .zip(statement.clone().find(|at| text.word(*at) == "("));
        if let (Some((class, open)), "assertThrows") = (thrown, check.method) {
            let ty = text.code(open + 1..class - 1).to_owned();
            offer(test, "thrown", ty, start..start, scope, |declared, _| format!("{declared} = "));
        } else if let Some(value) = check.actual.clone().filter(|_| check.assertion.is_weak)
            && let Some(ty) = self.result_type(test, value.clone())
        {
            let (bytes, indent) = (text.bytes(value), test.indent_at(start).to_owned());
            let (before, call) = (&text.source[start..bytes.start], &text.source[bytes.clone()]);
            offer(test, "result", ty, start..bytes.end, scope, |declared, name| {
                format!("{declared} = {call};\n{indent}{before}{name}")
            });
        }
    }

    /// As a declaration would spell it, if the expression ends with a call of the project's that gives a value.
    fn result_type(&self, test: &WrittenTest, expression: Range<usize>) -> Option<String> {
        let (program, name) = (self.program, self.last_call(expression.clone())?);
        if matches!(self.text.word(expression.start), "when" | "given" | "then")
            || self.text.word(expression.start).starts_with("do") && self.text.is_call(expression.start)
        {
            return None;
        }
        let function = &program[*self.callees.find(name, test).first()?];
        let key = match function.results.first() {
            Some(result) => &program.types[*result].key,
            None if function.name.ends_with("<init>") => name,
            None => return None,
        };
        let own = format!("{}.", program[test.package].path);
        let spelt = key.trim_start_matches('*').replace("java.lang.", "").replace('$', ".");
        Some(if self.release >= INFERS_TYPES {
            "var".to_owned()
        } else if own == "." {
            spelt
        } else {
            spelt.replace(&own, "")
        })
    }
}

/// Offers a variable for a discarded result. `spell` makes the new text of its declaration and its name.
fn offer(
    test: &mut WrittenTest,
    stem: &str,
    kind: String,
    extent: Range<usize>,
    scope: Range<usize>,
    spell: impl Fn(&str, &str) -> String,
) {
    let name = test.fresh_name(stem);
    let naming = Some((extent, spell(&format!("{kind} {name}"), &name)));
    test.variables.push(TestVariable { name, kind, part: VariablePart::Result, scope, naming });
}
