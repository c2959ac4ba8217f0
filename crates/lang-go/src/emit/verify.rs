//! Tries a draft with gofmt, the compiler, go vet and stock `go test`, and says which tests are at fault.

mod neighbours;

use std::collections::BTreeMap;
use std::time::Duration;

use api::{Error, Result, Surroundings};
use ir::PackageId;

pub(super) use self::neighbours::Neighbours;
use super::draft::Draft;
use crate::run::stock::{
    self, Complaint, ExistingTests, NewFile, Outcome, RunOptions, TestBinary, TestResult,
};
use crate::source::Sources;

/// For all of a package's new tests, twice over. Each took a fraction of a second when it was found.
const TIME_LIMIT: Duration = Duration::from_secs(60);

#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub remedy: Remedy,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Remedy {
    /// Another test in the same body may be to blame.
    Separate,
    /// It may pass if it asserts less.
    AssertLess,
    None,
}

/// By the index of the test.
pub(super) type Faults = BTreeMap<usize, Fault>;

pub(super) struct Verifier<'a> {
    sources: &'a Sources,
    package: PackageId,
    neighbours: Neighbours,
}

fn blame(faults: &mut Faults, tests: impl IntoIterator<Item = usize>, remedy: Remedy, reason: &str) {
    let reason = api::Verdict::reason(reason);
    for test in tests {
        faults.entry(test).or_insert_with(|| Fault { remedy, reason: reason.clone() });
    }
}

fn every_test(draft: &Draft) -> impl Iterator<Item = usize> {
    draft.functions().flat_map(|function| function.tests()).map(|(index, _)| index)
}

impl<'a> Verifier<'a> {
    pub fn new(sources: &'a Sources, package: PackageId) -> Self {
        Self { sources, package, neighbours: Neighbours::default() }
    }

    /// Formats the draft, which is fit to be written if there are no faults.
    pub fn verify(&mut self, draft: &mut Draft) -> Result<Faults> {
        let mut faults = Faults::new();
        let complaints = self.format(draft)?;
        blame_lines(&mut faults, draft, &complaints, "it does not parse");
        if draft.files.is_empty() || !faults.is_empty() {
            return Ok(faults);
        }
        let (sources, package, draft) = (self.sources, self.package, &*draft);
        let files: Vec<_> = draft.files.iter().map(|it| NewFile { name: &it.name, text: &it.text }).collect();
        let vetted = std::thread::scope(|scope| {
            let vet = scope.spawn(|| stock::vet_tests(sources, package, &files, ExistingTests::Included));
            match stock::build_tests(sources, package, &files, ExistingTests::Included)? {
                Ok(binary) => self.run(&binary, draft, &mut faults)?,
                Err(complaints) => {
                    blame_lines(&mut faults, draft, &complaints, "it does not compile");
                    if faults.is_empty() {
                        let reason = format!("the package's tests do not compile: {}", complaints[0]);
                        blame(&mut faults, every_test(draft), Remedy::None, &reason);
                    }
                }
            }
            vet.join().map_err(|_| Error::internal("running go vet", "the thread panicked"))?
        })?;
        blame_lines(&mut faults, draft, &vetted, "go vet objects");
        Ok(faults)
    }

    fn format(&self, draft: &mut Draft) -> Result<Vec<Complaint>> {
        let failed = |cause: std::io::Error| Error::internal("formatting tests", cause);
        let directory = tempfile::tempdir_in(self.sources.scratch.path()).map_err(failed)?;
        for file in &draft.files {
            std::fs::write(directory.path().join(&file.name), &file.text).map_err(failed)?;
        }
        let mut gofmt = self.sources.toolchain.gofmt();
        gofmt.args(["-w", "."]).current_dir(directory.path()).timeout(TIME_LIMIT);
        let output = gofmt.output().map_err(|cause| Error::internal("running gofmt", cause))?;
        let errors = String::from_utf8_lossy(&output.stderr);
        let complaint = |line: &str| {
            let (stem, rest) = line.split_once(".go:")?;
            let (position, message) = rest.split_once(": ")?;
            let line = position.split(':').next()?.parse().ok()?;
            Some(Complaint { path: format!("{stem}.go").into(), line, message: message.to_owned() })
        };
        // After its first error in a file, the parser is guessing.
        let mut complaints: Vec<_> = errors.lines().filter_map(complaint).collect();
        complaints.dedup_by(|next, first| next.path == first.path);
        if complaints.is_empty() && !output.status.success() {
            return Err(Error::internal("running gofmt", errors));
        }
        for file in &mut draft.files {
            file.text = std::fs::read_to_string(directory.path().join(&file.name)).map_err(failed)?;
        }
        Ok(complaints)
    }

    fn run(&mut self, binary: &TestBinary, draft: &Draft, faults: &mut Faults) -> Result<()> {
        for (seed, surroundings) in [(1, Surroundings::Here), (2, Surroundings::Elsewhere)] {
            let mut pending: Vec<_> = draft.functions().map(|function| function.name.clone()).collect();
            // A test that kills the program hides the rest, which are then run without it.
            while !pending.is_empty() {
                let options = RunOptions {
                    tests: pending.clone(),
                    count: 2,
                    shuffle: Some(seed),
                    surroundings,
                    time_limit: TIME_LIMIT,
                };
                let run = stock::run_tests(self.sources, binary, &options)?;
                let failed = blame_results(faults, draft, &run.tests);
                // What the package does as it starts is no news if it has tests already. If it tries to connect,
                // no case has used the outcome.
                let is_first = self.sources.test_files(self.package).is_empty();
                if let Some(attempt) = run.attempts.iter().find(|it| is_first && *it != sandbox::NETWORK) {
                    let reason = format!("the package's tests cannot start without trying to {attempt}");
                    blame(faults, every_test(draft), Remedy::None, &reason);
                } else if !run.passed && failed.is_empty() {
                    let reason = format!("the package's test program fails: {}", run.tail);
                    blame(faults, every_test(draft), Remedy::None, &reason);
                } else if run.tests.is_empty() {
                    blame(
                        faults,
                        every_test(draft),
                        Remedy::None,
                        "the package's TestMain runs no test here",
                    );
                }
                if failed.is_empty() || pending.iter().all(|name| run.tests.contains_key(name)) {
                    break;
                }
                pending.retain(|name| !failed.contains(name));
            }
        }
        if faults.is_empty() {
            self.neighbours.verify(self.sources, self.package, binary, draft, faults)?;
        }
        Ok(())
    }
}

fn blame_lines(faults: &mut Faults, draft: &Draft, complaints: &[Complaint], what: &str) {
    for complaint in complaints {
        let tests = draft.tests_at(complaint.file_name(), complaint.line);
        let remedy = if tests.len() == 1 { Remedy::AssertLess } else { Remedy::Separate };
        blame(faults, tests, remedy, &format!("{what}: {}", complaint.message));
    }
}

/// Gives the names of the test functions that had a fault.
fn blame_results(faults: &mut Faults, draft: &Draft, results: &BTreeMap<String, TestResult>) -> Vec<String> {
    let is_bad = |result: &&TestResult| result.outcome != Outcome::Passed || !result.attempts.is_empty();
    let mut failed = Vec::new();
    for function in draft.functions() {
        let bad: Vec<_> = (function.tests())
            .filter_map(|(index, name)| Some((index, results.get(&name).filter(is_bad)?)))
            .collect();
        for (index, result) in &bad {
            let (remedy, reason) = diagnosis(result);
            blame(faults, [*index], remedy, &reason);
        }
        let whole = results.get(&function.name).filter(is_bad);
        if let Some(result) = whole.filter(|_| bad.is_empty()) {
            blame(faults, function.tests().map(|(index, _)| index), Remedy::Separate, &diagnosis(result).1);
        }
        failed.extend((whole.is_some() || !bad.is_empty()).then(|| function.name.clone()));
    }
    failed
}

fn diagnosis(result: &TestResult) -> (Remedy, String) {
    if let Some(attempt) = result.attempts.first() {
        return (Remedy::None, format!("it tries to {attempt}"));
    }
    if result.outcome == Outcome::Unfinished {
        return (Remedy::None, format!("it does not finish under go test: {}", result.output));
    }
    // A result that differs shows the call to be unstable, and a second try could pass by luck.
    let labels = result.output.lines().filter_map(|line| line.split_once("_test.go:")?.1.split_once(" = "));
    let is_result = |(label, _): (&str, &str)| {
        label.split_once("()").is_some_and(|(_, rest)| !rest.contains(['.', '[']))
            && !label.ends_with("() error")
            && !label.ends_with("() panic")
    };
    let remedy = if labels.into_iter().any(is_result) { Remedy::None } else { Remedy::AssertLess };
    (remedy, format!("it fails under go test: {}", result.output))
}
