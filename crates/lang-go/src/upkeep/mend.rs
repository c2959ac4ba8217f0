//! Says where a failed check has the value that it expects: in a cell, a variable, or its own condition.

use std::ops::Range;

use api::upkeep::{Edit, Mend, Mismatch, Shown};
use driver::Testimony;
use tree_sitter::Node;

use super::checks::{Check, Expected};
use super::members::{Table, arguments, cells, row_name, tables};
use crate::syntax::{identifiers, quote};
use crate::text::{Text, ancestors, children, nodes};

/// Values that tell of a test's own script or recovery, and not of the code.
const NO_BEHAVIOUR: [&str; 5] = [
    "was not expected",
    "could not match actual sql",
    "arguments do not match",
    "next expectation is",
    "\"<nil>\"",
];

/// One run of a case.
pub(super) struct Witnessed<'w> {
    pub testimony: &'w Testimony,
    /// Where it failed.
    pub lines: Vec<usize>,
}

struct Mender<'t> {
    text: &'t Text<'t>,
    check: &'t Check<'t>,
}

pub(super) fn mismatch<'t, 'w>(
    text: &'t Text<'t>,
    (number, check): (usize, &'t Check<'t>),
    case: &str,
    witnessed: &dyn Fn(&str) -> Option<Witnessed<'w>>,
) -> Option<Mismatch> {
    let testimony = witnessed(case)?.testimony;
    let (mut was, now) = (testimony.was.get(&number)?.clone(), testimony.now.get(&number)?.clone());
    let function = ancestors(check.whole).find(|node| node.kind() == "function_declaration")?;
    let table = tables(function).into_iter().find(|table| table.frame.contains(&check.whole.start_byte()));
    let name = |row: &Node<'t>| row_name(text, function, *row).unwrap_or_default();
    let mender = Mender { text, check };
    let mend = match (check.expected, &table) {
        (Expected::Unknown, _) => {
            was = Shown::words("something else");
            None
        }
        (Expected::Nil, _) => None,
        _ if NO_BEHAVIOUR.iter().any(|words| now.text.contains(words)) => None,
        // testify tells 5 from int64(5) only as it runs.
        (Expected::Value(value), Some(table)) if was == now && now.leaves.len() == 1 => {
            let ty = table.type_of(text, value).zip(testimony.types.get(&number));
            ty.map(|(old, new)| Mend::Edits(vec![(old.byte_range(), new.clone())]))
        }
        (Expected::Value(value), Some(table)) if table.column_of(text, value).is_some() => {
            let row = table.rows.iter().find(|row| name(row) == case);
            row.and_then(|row| mender.cell(*row, table.column_of(text, value)?, &now))
        }
        (_, Some(table)) => {
            let runs = table.rows.iter().filter_map(|row| Some((*row, witnessed(&name(row))?)));
            let runs: Vec<_> = runs.filter(|(_, run)| run.testimony.reached.contains(&number)).collect();
            let agrees = |run: &Witnessed| {
                run.lines.iter().any(|line| check.has_line(*line))
                    && run.testimony.now.get(&number) == Some(&now)
            };
            match runs.iter().all(|(_, run)| agrees(run)) {
                true => mender.literal(&now),
                false => {
                    let ty = testimony.types.get(&number).filter(|ty| !ty.is_empty());
                    ty.and_then(|ty| mender.new_column(table, runs.iter().map(|(row, _)| *row), ty))
                }
            }
        }
        (_, None) => mender.literal(&now),
    };
    let imports = testimony.imports.iter().filter(|path| !path.is_empty());
    let imports = imports.map(|path| quote(path.as_bytes())).collect();
    Some(Mismatch { subject: check.subject.clone(), was, now, mend: mend.unwrap_or(Mend::None), imports })
}

/// Adds a cell at the end of a row.
fn appended(row: Node, cell: String) -> Edit {
    let last = children(row).into_iter().rfind(|it| it.kind() != "comment");
    let at = last.map_or(row.start_byte() + 1, |last| last.end_byte());
    let is_tall = last.is_some_and(|last| last.end_position().row != row.end_position().row);
    (at..at, format!(",{}{cell}", if is_tall { "\n" } else { " " }))
}

/// Takes a cell out of its row, which has another before it.
pub(super) fn removed(cell: Node) -> Option<Edit> {
    Some((cell.prev_named_sibling()?.end_byte()..cell.end_byte(), String::new()))
}

impl<'t> Mender<'t> {
    fn cell(&self, row: Node<'t>, column: &str, now: &Shown) -> Option<Mend> {
        let is_about_errors = self.check.actual.to_lowercase().contains("err");
        let is_void = now.text == "nil" || now.text == "\"\"" && is_about_errors;
        match cells(self.text, row).into_iter().find(|(_, name, _)| *name == column) {
            Some((cell, ..)) if is_void && now.is_source => Some(Mend::Edits(vec![removed(cell)?])),
            Some((_, _, value)) => Some(Mend::Value(vec![value.byte_range()])),
            None => {
                now.is_source.then(|| Mend::Edits(vec![appended(row, format!("{column}: {}", now.text))]))
            }
        }
    }

    /// Where an expected value is spelled, and each argument of the failure that repeats it.
    fn places(&self, value: Node<'t>) -> Vec<Range<usize>> {
        let (text, name) = (self.text, self.text.of(value));
        let declared = |declaration: Node<'t>| {
            let side = |field| declaration.child_by_field_name(field).map(children).unwrap_or_default();
            side("left")
                .into_iter()
                .zip(side("right"))
                .find(|(target, _)| text.of(*target) == name)
                .map(|it| it.1)
        };
        let scope =
            ancestors(value).filter(|it| matches!(it.kind(), "func_literal" | "function_declaration")).last();
        let all = scope.map(nodes).unwrap_or_default().into_iter();
        let earlier =
            all.filter(|it| it.kind() == "short_var_declaration" && it.end_byte() <= value.start_byte());
        // A variable that something else uses first is an input.
        let is_only_expected = |it: &Node| {
            let between = text.source.get(it.end_byte()..self.check.whole.start_byte()).unwrap_or_default();
            identifiers(between).all(|(_, word)| word != name)
        };
        if let Some(literal) = earlier.filter_map(declared).next_back().filter(is_only_expected) {
            return vec![literal.byte_range()];
        }
        let echoes =
            arguments(self.check.failure).into_iter().filter(|it| *it != value && text.of(*it) == name);
        std::iter::once(value).chain(echoes).map(|it| it.byte_range()).collect()
    }

    /// The value where the failure's message has it, as in `"F() = %d, want 5"`.
    fn in_message(&self, code: &str) -> Option<Range<usize>> {
        let message = *arguments(self.check.failure).first()?;
        let end = message.end_byte() - 1;
        self.text.of(message).ends_with(&format!("want {code}\"")).then(|| end - code.len()..end)
    }

    /// For a value that the check itself spells.
    fn literal(&self, now: &Shown) -> Option<Mend> {
        let Check { whole, failure, actual, subject, tester, .. } = self.check;
        match self.check.expected {
            Expected::Value(_) if now.text == "nil" => None,
            Expected::Value(value) => Some(Mend::Value(
                self.places(value).into_iter().chain(self.in_message(self.text.of(value))).collect(),
            )),
            Expected::Flag(flag) if self.check.is_of_testify() => {
                let method = failure.child_by_field_name("function")?.child_by_field_name("field")?;
                Some(Mend::Edits(vec![(method.byte_range(), if flag { "False" } else { "True" }.to_owned())]))
            }
            Expected::Flag(flag) => {
                let condition = format!("{}{actual}", if flag { "" } else { "!" });
                let message = quote(format!("{subject} = {flag}, want {}", !flag).as_bytes());
                Some(Mend::Edits(vec![
                    (whole.child_by_field_name("condition")?.byte_range(), condition),
                    (failure.byte_range(), format!("{tester}.Error({message})")),
                ]))
            }
            Expected::Nil | Expected::Unknown => None,
        }
    }

    /// For a value that the rows no longer share. Each gets the old one, so that it can be mended by itself.
    fn new_column(&self, table: &Table<'t>, rows: impl Iterator<Item = Node<'t>>, ty: &str) -> Option<Mend> {
        let (text, Check { whole, failure, actual, subject, tester, .. }) = (self.text, self.check);
        let last = identifiers(subject).last().map_or("", |(_, word)| word);
        let mut letters = last.chars();
        let own: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        let is_result = subject.ends_with("()") || subject == "got";
        let names = is_result.then(|| "want".to_owned()).into_iter().chain([format!("want{own}")]);
        let mut names = names.chain((2..).map(|number| format!("want{own}{number}")));
        let name = names.find(|name| identifiers(text.of(table.columns)).all(|(_, word)| word != name))?;
        let cell = format!("{}.{name}", table.row_variable(text)?);
        let (old, mut edits): (String, Vec<Edit>) = match self.check.expected {
            Expected::Value(value) => {
                let places = self.places(value);
                let old = text.source[places[0].clone()].to_owned();
                let end = failure.end_byte() - 1;
                let said = self.in_message(&old).into_iter();
                let said = said.flat_map(|place| [(place, "%v".to_owned()), (end..end, format!(", {cell}"))]);
                (old, places.into_iter().map(|place| (place, cell.clone())).chain(said).collect())
            }
            Expected::Flag(flag) if self.check.is_of_testify() => {
                let package = text.field(*failure, "function").split('.').next()?;
                (
                    flag.to_string(),
                    vec![(failure.byte_range(), format!("{package}.Equal({tester}, {cell}, {actual})"))],
                )
            }
            Expected::Flag(flag) => {
                let message = quote(format!("{subject} = %v, want %v").as_bytes());
                let condition =
                    (whole.child_by_field_name("condition")?.byte_range(), format!("{actual} != {cell}"));
                let report = (failure.byte_range(), format!("{tester}.Errorf({message}, {actual}, {cell})"));
                (flag.to_string(), vec![condition, report])
            }
            Expected::Nil | Expected::Unknown => return None,
        };
        let end = children(table.columns).last()?.end_byte();
        let is_error = text.of(*whole).contains("errors.Is(") || text.of(*whole).contains(".ErrorIs(");
        edits.push((end..end, format!("\n{name} {}", if is_error { "error" } else { ty })));
        edits.extend(rows.map(|row| appended(row, format!("{name}: {old}"))));
        Some(Mend::Edits(edits))
    }
}
