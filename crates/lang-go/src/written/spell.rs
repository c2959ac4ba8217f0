//! Writes assertions as a test's neighbours do: with testify, with go-cmp, or with neither.

use std::collections::BTreeMap;

use api::{Assertion, Expected, Look, Result, Sighting, WrittenTest, mentions};

use super::check::{Check, statements};
use crate::style::claim::{Claim, counted, diff_format, if_diff};
use crate::style::read::imports_of;
use crate::syntax::{identifiers, quote};
use crate::text::{Text, unqualified};

/// The types that testify's `Equal` finds in an untyped constant.
const DEFAULT_TYPES: [&str; 3] = ["bool", "int", "string"];
const STANDARD: [&str; 7] = ["bytes", "errors", "fmt", "math", "reflect", "slices", "strings"];

pub(super) struct Speller<'a> {
    test: &'a WrittenTest,
    pub tester: &'a str,
    /// The name in the test's package clause.
    pub package: String,
    own_imports: BTreeMap<String, String>,
    /// Those of a test that shows the project's habits.
    usual_imports: BTreeMap<String, String>,
}

impl<'a> Speller<'a> {
    pub fn new(test: &'a WrittenTest, example: &WrittenTest) -> Result<Self> {
        let text = Text::parse(&test.file)?;
        let package = text.all("package_identifier").next().map_or("", |name| text.of(name)).to_owned();
        let tester = test.variables.first().map_or("t", |variable| &variable.name);
        Ok(Self {
            test,
            tester,
            package,
            own_imports: imports_of(&test.file),
            usual_imports: imports_of(&example.file),
        })
    }

    fn with_check<T>(&self, code: &str, then: impl FnOnce(&Text, Check) -> T) -> Option<T> {
        let source = format!("package p\nfunc TestIt() {{\n{code}\n}}\n");
        let text = Text::parse(&source).ok().filter(|text| !text.root().has_error())?;
        let body = text
            .tests()
            .first()?
            .child_by_field_name("body")
            .filter(|it| it.end_byte() + 1 == source.len())?;
        let [statement] = statements(body)[..] else { return None };
        let check = match statement.kind() {
            "if_statement" if statement.child_by_field_name("alternative").is_none() => {
                Check::of_if(&text, statement)
            }
            "expression_statement" => Check::of(&text, statement, &[self.tester]),
            _ => None,
        };
        Some(then(&text, check?))
    }

    pub fn read(&self, code: &str) -> Option<Assertion> {
        self.with_check(code, |_, check| check.assertion)
    }

    pub fn complete(&self, assertion: &Assertion) -> String {
        let Some(header) = assertion.code.strip_suffix(" {}") else { return assertion.code.clone() };
        let label = assertion.actual.as_deref().unwrap_or_default().replace('%', "%%");
        let failure = self.with_check(&assertion.code, |text, check| match check.operands {
            (Some(_), _) if header.contains("diff := cmp.Diff(") => {
                self.failure(&diff_format(&label), &["diff"])
            }
            (Some(got), Some(want)) => self.mismatch(&label, text.of(got), text.of(want)),
            _ => {
                let condition = header.rsplit("; ").next().unwrap_or_default().trim_start_matches("if ");
                format!("{}.Error({})", self.tester, quote(format!("unexpectedly, {condition}").as_bytes()))
            }
        });
        format!("{header} {{\n\t{}\n}}", failure.unwrap_or_default())
    }

    fn failure(&self, format: &str, arguments: &[&str]) -> String {
        format!("{}.Errorf({}, {})", self.tester, quote(format.as_bytes()), arguments.join(", "))
    }

    fn mismatch(&self, label: &str, got: &str, want: &str) -> String {
        match want {
            _ if want.starts_with('"') => self.failure(&format!("{label} = %q, want %q"), &[got, want]),
            _ if want.parse::<f64>().is_ok() || ["true", "false", "nil"].contains(&want) => {
                self.failure(&format!("{label} = %v, want {want}"), &[got])
            }
            _ => self.failure(&format!("{label} = %v, want %v"), &[got, want]),
        }
    }

    fn uses(&self, name: &str, path: &str) -> bool {
        [&self.own_imports, &self.usual_imports]
            .iter()
            .any(|it| it.get(name).is_some_and(|spec| spec.contains(path)))
    }

    pub fn spell(&self, sighting: &Sighting, expected: &Expected) -> Option<String> {
        let named = |ty: &str| unqualified(ty, &self.package);
        let want = match expected {
            Expected::Literal => sighting.literal.clone(),
            Expected::Column(column) => column.clone(),
            Expected::ByRow { key, rows } => {
                let rows: Vec<_> = rows.iter().map(|(key, value)| format!("{key}: {value}")).collect();
                format!(
                    "map[{}]{}{{{}}}[{}]",
                    named(&key.ty),
                    named(&sighting.ty),
                    rows.join(", "),
                    key.expression
                )
            }
        };
        let got = sighting.expression.as_str();
        let got = got
            .strip_prefix("(*")
            .and_then(|it| it.strip_suffix(')'))
            .filter(|it| !it.contains(['(', ')']))
            .map_or(got.to_owned(), |pointer| format!("*{pointer}"));
        let is_literal = matches!(expected, Expected::Literal);
        match ["assert", "require"].into_iter().find(|name| self.uses(name, "testify")) {
            _ if sighting.look == Look::Call => None,
            Some(library) => Some(self.with_testify(library, sighting, &got, &want, is_literal)),
            None => Some(self.plainly(sighting, &got, &want, matches!(expected, Expected::ByRow { .. }))),
        }
    }

    fn with_testify(
        &self,
        library: &str,
        sighting: &Sighting,
        got: &str,
        want: &str,
        is_literal: bool,
    ) -> String {
        let tolerance = sighting.tolerance(sighting.ty == "float32");
        let claim = match (sighting.look, counted(got)) {
            (Look::Null, _) => Claim::Nil(got),
            (Look::Error, _) => Claim::EqualError(got, want),
            (Look::Boolean, _) if is_literal => Claim::Truth(want == "true", got),
            (Look::Float, _) => Claim::InDelta(want, got, &tolerance),
            (_, Some(list)) => Claim::Len(list, want),
            (Look::Scalar, _) if is_literal && !DEFAULT_TYPES.contains(&&*sighting.ty) => {
                Claim::EqualValues(want, got)
            }
            _ => Claim::Equal(want, got),
        };
        claim.call(library, self.tester)
    }

    fn plainly(&self, sighting: &Sighting, expression: &str, value: &str, is_by_row: bool) -> String {
        let label = expression.replace('%', "%%");
        if sighting.look == Look::List && self.uses("cmp", "go-cmp") {
            let code = if_diff("cmp", &[value, expression]) + " {}";
            return self.complete(&Assertion {
                code,
                actual: Some(expression.to_owned()),
                ..Assertion::default()
            });
        }
        // A call is made once, and a long value spelt once.
        let names_got = expression.ends_with("()") && !mentions(expression, "got");
        let names_want =
            is_by_row || sighting.look == Look::List || value.starts_with('"') && value.len() > 12;
        let (got, want) =
            (if names_got { "got" } else { expression }, if names_want { "want" } else { value });
        let initializer = match (names_got, names_want) {
            (true, true) => format!("got, want := {expression}, {value}; "),
            (true, false) => format!("got := {expression}; "),
            (false, true) => format!("want := {value}; "),
            (false, false) => String::new(),
        };
        let condition = match sighting.look {
            Look::Boolean if want == "true" => format!("!{got}"),
            Look::Boolean if want == "false" => got.to_owned(),
            Look::Error => format!("{got} == nil || {got}.Error() != {want}"),
            Look::List => format!("!reflect.DeepEqual({got}, {want})"),
            Look::Float => {
                let number =
                    if sighting.ty == "float64" { got.to_owned() } else { format!("float64({got})") };
                let difference = want.strip_prefix('-').map_or(format!("-{want}"), |size| format!("+{size}"));
                format!("math.Abs({number}{difference}) > {}", sighting.tolerance(sighting.ty == "float32"))
            }
            _ => format!("{got} != {want}"),
        };
        let failure = match sighting.look {
            Look::Error => self.failure(&format!("{label} = %v, want %q"), &[got, want]),
            _ if sighting.ty == "string" => self.failure(&format!("{label} = %q, want %q"), &[got, want]),
            _ => self.mismatch(&label, got, want),
        };
        format!("if {initializer}{condition} {{\n\t{failure}\n}}")
    }

    pub fn imports(&self, code: &str, donor: Option<&WrittenTest>) -> Vec<String> {
        let donated = donor.map(|donor| imports_of(&donor.file)).unwrap_or_default();
        let is_qualifier = |(at, name): &(usize, &str)| {
            let is_variable = self.test.variables.iter().any(|variable| variable.name == *name);
            code[at + name.len()..].starts_with('.') && !code[..*at].ends_with('.') && !is_variable
        };
        let spec = |(_, name): (usize, &str)| {
            let known = donated.get(name).or(self.usual_imports.get(name)).cloned();
            let spec = known.or_else(|| STANDARD.contains(&name).then(|| format!("\"{name}\"")))?;
            (!self.own_imports.contains_key(name)).then(|| format!("import {spec}"))
        };
        let mut imports: Vec<_> = identifiers(code).filter(is_qualifier).filter_map(spec).collect();
        imports.sort();
        imports.dedup();
        imports
    }
}
