//! The project's own tests, as a front end reads them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use ir::{FunctionId, FunctionKind, PackageId, Program};

/// Its positions are bytes of [`Self::file`].
#[derive(Clone, Debug, Default)]
pub struct WrittenTest {
    /// `TestAdd`, `CartTest#adds` or `CartTest$Empty#adds`.
    pub name: String,
    /// Relative to the directory that was loaded.
    pub path: String,
    /// The package that it tests, or else another of its module.
    pub package: PackageId,
    pub file: Arc<str>,
    /// From its own name to its closing brace.
    pub extent: Range<usize>,
    /// In order. None lies inside another.
    pub assertions: Vec<(Range<usize>, Assertion)>,
    /// In order of declaration.
    pub variables: Vec<TestVariable>,
    /// The ends of the statements after which an assertion would make sense, in order.
    pub spots: Vec<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assertion {
    /// Without its failure message: `assertEquals(3, cart.size());`, `if got != 3 {}`.
    pub code: String,
    /// The expression that it is about, where that is plain.
    pub actual: Option<String>,
    /// What that must equal.
    pub expected: Option<String>,
    /// It asks only for a value that is not null, or for an error or none.
    pub is_weak: bool,
}

#[derive(Clone, Debug)]
pub struct TestVariable {
    pub name: String,
    /// Its type, or else the call that gave it. Only equality means anything; empty if it is not known.
    pub kind: String,
    pub part: VariablePart,
    pub scope: Range<usize>,
    /// For a result that the test discards: the statement that would keep it in this variable.
    pub naming: Option<(Range<usize>, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariablePart {
    /// It comes from a call.
    Result,
    /// The test spells its value out.
    Input,
    /// It differs with each row of a table: a loop's variable, or a parameter.
    Row,
    /// What failures are reported to.
    Tester,
}

impl WrittenTest {
    /// From 1.
    pub fn line_at(&self, position: usize) -> u32 {
        crate::line_at(&self.file, position) as u32
    }

    /// What the line of a position starts with.
    pub fn indent_at(&self, position: usize) -> &str {
        let line = &self.file[self.file[..position].rfind('\n').map_or(0, |end| end + 1)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// The variables in scope and not shadowed, the latest first.
    pub fn variables_at(&self, position: usize) -> Vec<&TestVariable> {
        let mut visible: Vec<&TestVariable> = Vec::new();
        for variable in self.variables.iter().rev() {
            let is_in_scope = (variable.scope.start..=variable.scope.end).contains(&position);
            if is_in_scope && visible.iter().all(|later| later.name != variable.name) {
                visible.push(variable);
            }
        }
        visible
    }

    /// Adds a spot, unless more code follows on its line.
    pub fn add_spot(&mut self, position: usize) {
        let rest = self.file[position..].lines().next().unwrap_or_default().trim();
        if let (true, Err(index)) =
            (rest.is_empty() || rest.starts_with("//"), self.spots.binary_search(&position))
        {
            self.spots.insert(index, position);
        }
    }

    /// `stem`, or else `stem2` and so on, such that the test does not use it yet.
    pub fn fresh_name(&self, stem: &str) -> String {
        let is_free = |name: &String| {
            !mentions(&self.file[self.extent.clone()], name)
                && self.variables.iter().all(|it| it.name != *name)
        };
        let names = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}{number}")));
        names.into_iter().find(is_free).unwrap_or_default()
    }
}

/// Whether the text holds the name as a whole word.
pub fn mentions(text: &str, name: &str) -> bool {
    let is_letter = |character: char| character.is_alphanumeric() || character == '_';
    let is_whole =
        |at: usize| !text[..at].ends_with(is_letter) && !text[at + name.len()..].starts_with(is_letter);
    !name.is_empty() && text.match_indices(name).any(|(at, _)| is_whole(at))
}

/// The project's functions, by the name that a call spells. Tests are read without a compiler, so it can err.
pub struct Callees<'a> {
    program: &'a Program,
    by_name: BTreeMap<&'a str, Vec<FunctionId>>,
}

impl<'a> Callees<'a> {
    pub fn new(program: &'a Program) -> Self {
        let mut callees = Self { program, by_name: BTreeMap::new() };
        for id in program.function_ids() {
            if matches!(program[id].kind, FunctionKind::Function | FunctionKind::Method) {
                callees.by_name.entry(callees.name(id)).or_default().push(id);
            }
        }
        callees
    }

    /// A constructor goes by its class.
    pub fn name(&self, function: FunctionId) -> &'a str {
        let mut parts = self.program[function].name.rsplit(['.', '$']);
        parts.find(|part| *part != "<init>").unwrap_or_default()
    }

    /// The likeliest functions for a call in a test, such as the overloads of one method.
    pub fn find(&self, name: &str, test: &WrittenTest) -> Vec<FunctionId> {
        let program = self.program;
        let named = self.by_name.get(name).map_or(&[][..], Vec::as_slice);
        let rank = |id: &FunctionId| {
            let (function, package) = (&program[*id], program.package_of(*id));
            let owner = function.name.rsplit(['.', '$']).nth(1).unwrap_or(&program[package].name);
            let (is_near, is_owner_named) = (package == test.package, mentions(&test.file, owner));
            let is_in_test = test.file[test.extent.clone()].contains(owner);
            (is_near || is_owner_named).then_some((
                is_in_test,
                test.name.contains(owner),
                is_near,
                is_owner_named,
            ))
        };
        let ranks: Vec<_> = named.iter().map(rank).collect();
        let best = ranks.iter().flatten().max();
        named
            .iter()
            .zip(&ranks)
            .filter(|(_, rank)| best.is_some() && rank.as_ref() == best)
            .map(|it| *it.0)
            .collect()
    }
}
