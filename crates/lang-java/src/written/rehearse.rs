//! Puts looks and assertions into a copy of a test, each behind a switch.

use std::collections::BTreeSet;

use api::{
    Assertion, Error, Expected, Form, Inserted, Insertion, Performance, Rehearsal, Result, Sighting, Take,
    WrittenTest,
};
use driver::{Splice, Wording};

use super::check::check;
use super::spell::Speller;
use super::{is_unicode, package_of};
use crate::emit::literal::ascii;
use crate::run::rehearsal::Rehearsed;
use crate::source::Sources;
use crate::text::Text;

const WITNESS: &str = "pathsmith.runner.Witness";

pub(crate) struct Rehearser<'a> {
    test: &'a WrittenTest,
    speller: Speller<'a>,
    rehearsed: Rehearsed<'a>,
    is_unicode: bool,
    /// The test class's binary name.
    class: String,
    observers: String,
}

impl<'a> Rehearser<'a> {
    pub fn new(sources: &'a Sources, test: &'a WrittenTest, example: &WrittenTest) -> Result<Self> {
        let class = format!(
            "{}.{}",
            package_of(&Text::new(&test.file)),
            test.name.split('#').next().unwrap_or_default()
        );
        let callables = sources.catalog(test.package).callables.iter();
        let observers = callables.filter(|it| it.form == Form::Observer).map(|it| format!("{},", it.name));
        Ok(Self {
            test,
            speller: Speller::new(sources, test, example),
            rehearsed: Rehearsed::new(sources, test.package)?,
            is_unicode: is_unicode(sources.module(test.package)),
            class: class.trim_start_matches('.').to_owned(),
            observers: format!(",{}", observers.collect::<String>()),
        })
    }
}

/// Only unchecked exceptions are caught, so that what throws another compiles no more than it would in the test.
fn switched(index: usize, insertion: &Insertion) -> String {
    let statement = match &insertion.inserted {
        Inserted::Look(value) => {
            let label = value.replace('\\', "\\\\").replace('"', "\\\"");
            format!("{WITNESS}.look({index}, \"{label}\", {value});")
        }
        Inserted::Assertion(code) => code.clone(),
    };
    let handler = format!(
        "catch (java.lang.RuntimeException | java.lang.Error pathsmithFailure) {{ {WITNESS}.failed({index}); }}"
    );
    format!("if ({WITNESS}.on({index})) {{ try {{ {statement} }} {handler} }}")
}

impl Rehearsal for Rehearser<'_> {
    fn read(&self, code: &str) -> Option<Assertion> {
        // The import tells where a message stands.
        let jupiter = if self.test.file.contains("org.junit.jupiter") { "// org.junit.jupiter" } else { "" };
        let source = format!("{};\n{jupiter}", code.trim().trim_end_matches(';'));
        let text = Text::new(&source);
        let ends: Vec<_> = text.outer(text.indices()).filter(|at| text.word(*at) == ";").collect();
        Some(check(&text, text.indices()).filter(|_| ends == [text.indices().len() - 1])?.assertion)
    }

    fn complete(&self, assertion: &Assertion) -> String {
        assertion.code.lines().map(str::trim).collect::<Vec<_>>().join("\n        ")
    }

    fn spell(&self, sighting: &Sighting, expected: &Expected) -> Option<String> {
        self.speller.spell(sighting, expected).map(|code| if self.is_unicode { code } else { ascii(&code) })
    }

    fn unless_null(&self, value: &str, statement: &str) -> String {
        format!("if ({value} != null) {{\n{}{statement}\n}}", self.test.indent_at(self.test.extent.start))
    }

    fn imports(&self, code: &str, donor: Option<&WrittenTest>) -> Vec<String> {
        self.speller.imports(code, donor)
    }

    fn build(&mut self, insertions: &[Insertion]) -> Result<BTreeSet<usize>> {
        let (test, text) = (self.test, Text::new(&self.test.file));
        let declaration =
            text.indices().find(|at| text.word(*at) == ";").filter(|_| text.word(0) == "package");
        let wording = Wording {
            imports: (declaration.map_or(0, |at| text.bytes(at..at + 1).end), " "),
            opening: (test.extent.start, ""),
            insertion: &switched,
        };
        let (mut splice, name) =
            (Splice::new(test, insertions), test.path.rsplit('/').next().unwrap_or_default());
        loop {
            let source = splice.text(&wording);
            let as_byte = |character| u8::try_from(character).unwrap_or(b'?');
            let bytes =
                if self.is_unicode { source.into_bytes() } else { source.chars().map(as_byte).collect() };
            let errors = self.rehearsed.build(name, &bytes)?;
            let Some((line, message)) = errors.first() else { return Ok(splice.kept()) };
            if !splice.withdraw(&errors.iter().map(|(line, _)| *line).collect::<Vec<_>>()) {
                let cause = format!("{} does not compile: line {line}: {message}", test.path);
                return Err(Error::input(cause, "Make the project's tests compile first."));
            }
        }
    }

    fn run(&mut self, on: &[usize], take: Take) -> Result<Performance> {
        let method = self.test.name.rsplit('#').next().unwrap_or_default();
        self.rehearsed.run((&self.class, method), on, take, &self.observers)
    }
}
