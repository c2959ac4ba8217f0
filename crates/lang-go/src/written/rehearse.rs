//! Puts looks and assertions into a copy of a test, each behind a switch.

use std::collections::BTreeSet;

use api::{
    Assertion, Error, Expected, Inserted, Insertion, Mutation, Performance, Rehearsal, Result, Sighting,
    Take, WrittenTest,
};
use driver::{Splice, Wording};
use ir::{FunctionKind, Op, Program};

use super::spell::Speller;
use crate::run::rehearsal::Rehearsed;
use crate::run::stock::NewFile;
use crate::source::Sources;
use crate::syntax::quote;
use crate::text::Text;

/// A method whose name starts so may change its receiver, or wait, in ways that its own body does not show.
const ACTIONS: &str = "Accept Add Clear Close Dec Dequeue Drain Flush Gen Inc Lock Must New Next Open Poll Pop Read \
    Recv Remove Reset Run Scan Shift Start Stop Take Try Wait";

pub(crate) struct Rehearser<'a> {
    test: &'a WrittenTest,
    speller: Speller<'a>,
    rehearsed: Rehearsed<'a>,
    observers: String,
    /// Of the test's file, as it was last built.
    text: String,
}

/// The names of the methods that seem only to read their receivers, each between commas.
fn observers(program: &Program) -> String {
    let (mut readers, mut writers) = (BTreeSet::from(["Len", "String"]), BTreeSet::new());
    for method in
        program.functions.iter().filter(|it| it.kind == FunctionKind::Method && it.params.len() == 1)
    {
        let name = method.name.rsplit('.').next().unwrap_or_default();
        let allocates = method.instructions().any(|step| matches!(step.op, Op::Alloc));
        let writes = method.instructions().any(|step| match step.op {
            Op::Store(..) => !allocates,
            ref op => matches!(op, Op::MapDelete(..) | Op::Receive(_)),
        });
        let is_action = ACTIONS
            .split_whitespace()
            .any(|verb| name.strip_prefix(verb).is_some_and(|rest| !rest.starts_with(char::is_lowercase)));
        let fails_only = method.results.iter().all(|result| program.types[*result].key == "error");
        let set =
            if writes || is_action || fails_only && name != "Err" { &mut writers } else { &mut readers };
        set.insert(name);
    }
    readers.difference(&writers).fold(",".to_owned(), |list, name| list + name + ",")
}

fn file_name(test: &WrittenTest) -> &str {
    test.path.rsplit('/').next().unwrap_or_default()
}

impl<'a> Rehearser<'a> {
    pub fn new(sources: &'a Sources, test: &'a WrittenTest, example: &WrittenTest) -> Result<Self> {
        let speller = Speller::new(test, example)?;
        let rehearsed = Rehearsed::new(sources, test.package, &speller.package);
        Ok(Self { test, speller, rehearsed, observers: observers(&sources.program), text: String::new() })
    }
}

impl Rehearsal for Rehearser<'_> {
    fn read(&self, code: &str) -> Option<Assertion> {
        self.speller.read(code)
    }

    fn complete(&self, assertion: &Assertion) -> String {
        self.speller.complete(assertion)
    }

    fn spell(&self, sighting: &Sighting, expected: &Expected) -> Option<String> {
        self.speller.spell(sighting, expected)
    }

    fn unless_null(&self, value: &str, statement: &str) -> String {
        format!("if {value} != nil {{\n\t{}\n}}", statement.replace('\n', "\n\t"))
    }

    fn imports(&self, code: &str, donor: Option<&WrittenTest>) -> Vec<String> {
        self.speller.imports(code, donor)
    }

    fn build(&mut self, insertions: &[Insertion]) -> Result<BTreeSet<usize>> {
        let (test, tester, text) = (self.test, self.speller.tester, Text::parse(&self.test.file)?);
        let insertion = |index: usize, insertion: &Insertion| {
            let statement = match &insertion.inserted {
                Inserted::Look(value) => format!("{tester}.look({}, {value})", quote(value.as_bytes())),
                Inserted::Assertion(code) => code.clone(),
            };
            format!("pathsmithTry({tester}, {index}, func({tester} *pathsmithT) {{ {statement} }})")
        };
        let wording = Wording {
            // On the line of the package clause, so that messages about the test keep their lines.
            imports: (text.all("package_clause").next().map_or(0, |clause| clause.end_byte()), "; "),
            opening: (
                test.file[test.extent.clone()].find('{').map_or(0, |at| test.extent.start + at + 1),
                &format!("pathsmithBegin({tester});"),
            ),
            insertion: &insertion,
        };
        let mut splice = Splice::new(test, insertions);
        loop {
            self.text = splice.text(&wording);
            let complaints = self.rehearsed.build(NewFile { name: file_name(test), text: &self.text })?;
            let Some(first) = complaints.first() else { return Ok(splice.kept()) };
            let own = complaints.iter().filter(|complaint| complaint.file_name() == file_name(test));
            if !splice.withdraw(&own.map(|complaint| complaint.line as usize).collect::<Vec<_>>()) {
                let cause = format!("the tests of {}'s package do not compile: {first}", test.name);
                return Err(Error::input(cause, "Make `go test` pass there first."));
            }
        }
    }

    fn run(&mut self, on: &[usize], take: Take) -> Result<Performance> {
        if take.mutation != Mutation::Off {
            self.rehearsed.build_probed(NewFile { name: file_name(self.test), text: &self.text })?;
        }
        self.rehearsed.run(&self.test.name, on, take, &self.observers)
    }
}
