//! Tries the tests that a model writes: tidies, vets, builds and runs them, and offers repairs.

mod adopt;
mod fitness;
mod imports;
mod repair;

use std::collections::BTreeSet;
use std::time::Duration;

use api::{Adopted, Catalog, Error, Examiner, Flaw, FlawKind, Result, Template, TestFile, Trial};
use ir::Edge;

use self::imports::Index;
use self::repair::Check;
use crate::run::probed_tests::ProbedTests;
use crate::run::stock::{Complaint, NewFile, Outcome, TestRun};
use crate::source::Sources;
use crate::text::{Text, unqualified};

const WITNESS: &str = include_str!("../../../../instrumentation/go/draft/witness.go");
const FILE: &str = "pathsmith_draft_test.go";
const TEST: &str = "TestPathsmithDraft";
/// An edge counts only if this many runs all take it.
const PROBED_RUNS: usize = 8;
const FORMAT_LIMIT: Duration = Duration::from_secs(30);

type Tried<T> = Result<std::result::Result<T, Flaw>>;

pub(crate) struct Drafts<'a> {
    sources: &'a Sources,
    catalog: &'a Catalog,
    /// The package's other new files, by their bare names.
    files: Vec<TestFile>,
    index: Index<'a>,
}

impl Examiner for Drafts<'_> {
    fn conventions(&self) -> String {
        format!(
            "Go 1.{}, with package testing and no assertion library. The test is inside the package of the code. \
            Write imports, any helper types, and exactly one Test function, with no table and no subtests. \
            Check with `if got != want {{ t.Errorf(...) }}`. Use t.Setenv, t.TempDir and t.Cleanup where needed.",
            self.sources.module.language_version
        )
    }

    fn try_out(&mut self, draft: &str) -> Result<Trial> {
        let bare = Text::parse(draft)?.bare();
        Ok(match self.format(&bare)? {
            Ok(test) => Trial { outcome: self.examine(&Text::parse(&test)?)?, test },
            Err(flaw) => Trial { outcome: Err(flaw), test: bare },
        })
    }

    fn adopt(&mut self, test: &str, purpose: Edge) -> Tried<Adopted> {
        self.finish(&Text::parse(test)?, purpose)
    }
}

impl<'a> Drafts<'a> {
    pub fn new(sources: &'a Sources, catalog: &'a Catalog, files: &[TestFile]) -> Self {
        let bare = |file: &TestFile| TestFile {
            path: file.path.rsplit('/').next().unwrap_or_default().to_owned(),
            text: file.text.clone(),
        };
        let index = Index::new(sources, catalog.package);
        Self { sources, catalog, files: files.iter().map(bare).collect(), index }
    }

    fn clause(&self) -> String {
        format!("package {}", self.sources.program[self.catalog.package].name)
    }

    fn other_files(&self) -> impl Iterator<Item = NewFile<'_>> {
        self.files.iter().map(|file| NewFile { name: &file.path, text: &file.text })
    }

    fn format(&self, test: &str) -> Tried<String> {
        let mut gofmt = self.sources.toolchain.gofmt();
        gofmt.stdin_bytes(format!("package p; {test}\n").into_bytes()).timeout(FORMAT_LIMIT);
        let output = gofmt.output().map_err(|cause| Error::internal("running gofmt", cause))?;
        if output.status.success() {
            let text = String::from_utf8_lossy(&output.stdout);
            return Ok(Ok(text.trim_start_matches("package p").trim_start().to_owned()));
        }
        let errors = String::from_utf8_lossy(&output.stderr);
        let (place, message) = errors.lines().next().and_then(|it| it.split_once(": ")).unwrap_or_default();
        let line = place.split(':').nth(1).and_then(|line| line.parse().ok()).unwrap_or(0);
        Ok(Err(Flaw::does_not_compile(message).at(test, line)))
    }

    fn examine(&self, text: &Text) -> Tried<BTreeSet<Edge>> {
        if let Err(flaw) = fitness::check(text, self.sources) {
            return Ok(Err(flaw));
        }
        // The go command would otherwise go looking for it.
        if let Some(test) = self.index.without_unknown(text) {
            let flaw = Flaw::new(FlawKind::DoesNotCompile, "an import does not exist");
            return Ok(Err(Flaw { repair: Some((Template::Import, test)), ..flaw }));
        }
        let built = match self.build(text)? {
            Ok(built) => built,
            Err(complaints) => return Ok(Err(self.compile_flaw(text, &complaints))),
        };
        let (run, mut edges) = built.run(TEST)?;
        if let Some(flaw) = self.run_flaw(text, &run)? {
            return Ok(Err(flaw));
        }
        for _ in 1..PROBED_RUNS {
            edges = &edges & &built.run(TEST)?.1;
        }
        Ok(Ok(&edges - &built.run("")?.1))
    }

    /// The file keeps the lines of the text.
    fn build(&self, text: &Text) -> Result<std::result::Result<ProbedTests<'a>, Vec<Complaint>>> {
        let draft = format!("{}; {}", self.clause(), text.witnessed(TEST));
        let witness = WITNESS.replacen("package draft", &self.clause(), 1);
        let own = [
            NewFile { name: FILE, text: &draft },
            NewFile { name: "pathsmith_witness_test.go", text: &witness },
        ];
        ProbedTests::build(
            self.sources,
            self.catalog.package,
            &self.other_files().chain(own).collect::<Vec<_>>(),
        )
    }

    fn compile_flaw(&self, text: &Text, complaints: &[Complaint]) -> Flaw {
        let own = complaints.iter().find(|complaint| complaint.file_name() == FILE);
        let flaw = Flaw::does_not_compile(&own.unwrap_or(&complaints[0]).message);
        let repair = self.index.repair(text, complaints).map(|test| (Template::Import, test));
        Flaw { repair, ..flaw.at(text.source, own.map_or(0, |complaint| complaint.line as usize)) }
    }

    fn run_flaw(&self, text: &Text, run: &TestRun) -> Result<Option<Flaw>> {
        let crash = |summary, message: &str| Ok(Some(Flaw::new(FlawKind::Crashes, summary).saying(message)));
        if let Some(attempt) = run.tests.values().flat_map(|test| &test.attempts).next() {
            return crash("it writes outside t.TempDir, connects or starts a process", attempt);
        }
        let result = match run.tests.get(TEST) {
            Some(result) if result.outcome == Outcome::Passed && run.passed => return Ok(None),
            Some(result) if result.outcome == Outcome::Failed => result,
            _ => return crash("it does not finish", ""),
        };
        let output: String = run.tests.values().map(|test| test.output.as_str()).collect();
        let failure = output.lines().find_map(|line| {
            let (line, message) = line.split_once(&format!("{FILE}:"))?.1.split_once(": ")?;
            Some((line.parse().ok()?, message)).filter(|(line, _)| text.failure_at(*line).is_some())
        });
        if let (None, Some(report)) = (failure, reported(&result.output, "pathsmith-panic ")) {
            return Ok(Some(self.panic_flaw(text, report)));
        }
        let (line, message) = failure.unwrap_or((0, output.trim()));
        let repair = match Check::at(text, line) {
            Some(check) => check.repair(&|shown| self.actual(shown))?,
            None => None,
        };
        Ok(Some(Flaw { repair, ..Flaw::fails_assertion(message).at(text.source, line) }))
    }

    /// Only a panic that the project raises on purpose may be expected.
    fn panic_flaw(&self, text: &Text, report: &str) -> Flaw {
        let mut words = report.splitn(3, ' ');
        let line = words.next().and_then(|line| line.parse().ok()).unwrap_or(0);
        let (origin, literal) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        let is_deliberate = origin.starts_with(&self.sources.module.path) || origin.starts_with("main.");
        let repair = repair::expect_panic(text, line, literal).filter(|_| is_deliberate);
        let flaw = Flaw::new(FlawKind::Crashes, "it panics").saying(literal).at(text.source, line);
        Flaw { repair: repair.map(|test| (Template::ExpectedException, test)), ..flaw }
    }

    /// Runs a variant of the test that shows a value, and gives that as source.
    fn actual(&self, shown: &str) -> Result<Option<String>> {
        let Ok(built) = self.build(&Text::parse(shown)?)? else { return Ok(None) };
        let (run, package) = (built.run(TEST)?.0, &self.sources.program[self.catalog.package].name);
        let value = run.tests.values().find_map(|test| reported(&test.output, "pathsmith-actual "));
        Ok(value.map(|value| unqualified(value, package)))
    }
}

/// The rest of a whole line that the witness printed.
fn reported<'a>(output: &'a str, label: &str) -> Option<&'a str> {
    Some(output.split_once(label)?.1.split_once('\n')?.0)
}
