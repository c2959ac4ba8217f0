//! Makes a file of a draft that has passed, and verifies it with the stock tools.

use std::collections::BTreeSet;
use std::time::Duration;

use api::{Adopted, Flaw, FlawKind, Result, Surroundings, TestFile};
use ir::Edge;

use super::{Drafts, Tried};
use crate::emit::names::capitalised;
use crate::emit::naming::{destination, file_names, taken_names};
use crate::emit::wording::Go;
use crate::run::stock::{self, ExistingTests, NewFile, Outcome, RunOptions, TestBinary, TestRun};
use crate::syntax::identifiers;
use crate::text::Text;

const HEADER: &str =
    "// Written by a language model. Expected values record current behaviour; review before merging.";
/// In each of two surroundings: enough to show an order that a map takes one time in eight.
const REPEATS: u32 = 60;
const TIME_LIMIT: Duration = Duration::from_secs(20);

impl Drafts<'_> {
    pub(super) fn finish(&mut self, text: &Text, purpose: Edge) -> Tried<Adopted> {
        let (sources, program) = (self.sources, &self.sources.program);
        let mut taken = file_names(sources, self.catalog);
        taken.extend(self.files.iter().map(|file| file.path.to_lowercase()));
        let place = destination(sources, program[program[purpose.site()].function].file, &mut taken);
        let name = self.test_name(purpose);
        let parts = [HEADER, &place.constraints.join("\n"), &self.clause(), &text.renamed(&name)];
        let source = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n");
        if let Some(flaw) = self.objection(NewFile { name: &place.name, text: &source }, &name)? {
            return Ok(Err(flaw));
        }
        let directory = &program[self.catalog.package].directory;
        let path =
            if directory.is_empty() { place.name.clone() } else { format!("{directory}/{}", place.name) };
        self.files.push(TestFile { path: place.name, text: source.clone() });
        Ok(Ok(Adopted { file: TestFile { path, text: source }, name }))
    }

    fn test_name(&self, purpose: Edge) -> String {
        let program = &self.sources.program;
        let function = &program[program.outermost(program[purpose.site()].function)];
        let words = naming::edge_in_words(&Go, program, purpose);
        let condition: String = words.split(|it: char| !it.is_alphanumeric()).map(capitalised).collect();
        let stem = format!(
            "Test{}_{condition}",
            capitalised(&function.name).replace(|it: char| !it.is_alphanumeric(), "_")
        );
        let (stem, taken) = (stem.trim_end_matches('_'), taken_names(self.sources, self.catalog));
        let is_new =
            |name: &str| self.files.iter().all(|file| identifiers(&file.text).all(|(_, it)| it != name));
        let mut names =
            std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}_{number}")));
        names.find(|name| !taken.contains(name) && is_new(name)).unwrap_or_default()
    }

    fn objection(&self, file: NewFile, name: &str) -> Result<Option<Flaw>> {
        let (sources, package) = (self.sources, self.catalog.package);
        let files: Vec<_> = self.other_files().chain([file]).collect();
        let binary = match stock::build_tests(sources, package, &files, ExistingTests::Included)? {
            Ok(binary) => binary,
            Err(complaints) => return Ok(Some(Flaw::does_not_compile(&complaints[0].message))),
        };
        let vetted = stock::vet_tests(sources, package, &files, ExistingTests::Included)?;
        if let Some(complaint) = vetted.iter().find(|complaint| complaint.file_name() == file.name) {
            return Ok(Some(
                Flaw::new(FlawKind::DoesNotCompile, "go vet objects").saying(&complaint.message),
            ));
        }
        let unsteady = |summary| Flaw::new(FlawKind::FailsAssertion, summary);
        for surroundings in [Surroundings::Elsewhere, Surroundings::Here] {
            let options =
                RunOptions { tests: vec![name.to_owned()], count: REPEATS, surroundings, ..options() };
            let run = stock::run_tests(sources, &binary, &options)?;
            let is_sound = |it: &stock::TestResult| it.outcome == Outcome::Passed && it.attempts.is_empty();
            // Here it has the user's environment, so what it printed goes nowhere.
            if !run.passed || !run.tests.contains_key(name) || !run.tests.values().all(is_sound) {
                return Ok(Some(unsteady("it does not pass every time, or in every time zone and locale")));
            }
        }
        Ok(self.disturbs(&binary, name)?.then(|| unsteady("it does not pass together with the other tests")))
    }

    /// In two rounds in source order, every test runs after every other.
    fn disturbs(&self, binary: &TestBinary, name: &str) -> Result<bool> {
        let failures = |run: &TestRun| -> BTreeSet<String> {
            let is_bad =
                |outcome| outcome == Outcome::Failed || outcome == Outcome::Unfinished && !run.timed_out;
            run.tests.iter().filter(|(_, test)| is_bad(test.outcome)).map(|(name, _)| name.clone()).collect()
        };
        let together = stock::run_tests(self.sources, binary, &options())?;
        let others: Vec<_> =
            together.tests.keys().filter(|it| *it != name && !it.contains('/')).cloned().collect();
        if failures(&together).is_empty() || others.is_empty() {
            return Ok(!failures(&together).is_empty());
        }
        let apart = stock::run_tests(self.sources, binary, &RunOptions { tests: others, ..options() })?;
        Ok(!failures(&together).is_subset(&failures(&apart)))
    }
}

fn options() -> RunOptions {
    RunOptions { count: 2, time_limit: TIME_LIMIT, ..RunOptions::default() }
}
