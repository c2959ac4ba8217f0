//! Builds, vets and runs a package's tests with the stock tools, as if some test files had been added.

mod transcript;

use std::collections::BTreeMap;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use api::{Error, Result, Surroundings};
use ir::PackageId;
use sandbox::{Command, Confinement, Sink};

pub use super::overlay::Complaint;
use super::overlay::{Executable, Overlay};
use super::stage::Stage;
use crate::source::Sources;

const MOST_ATTEMPTS: usize = 4096;

/// A test file that the package is to be built with.
#[derive(Clone, Copy, Debug)]
pub struct NewFile<'a> {
    /// Without a directory: `cart_test.go`.
    pub name: &'a str,
    pub text: &'a str,
}

/// Whether the package's own test files are built too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExistingTests {
    Included,
    LeftOut,
}

pub struct TestBinary {
    package: PackageId,
    executable: Executable,
}

#[derive(Clone, Debug)]
pub struct RunOptions {
    /// The names of top-level tests. Empty runs all.
    pub tests: Vec<String>,
    pub count: u32,
    /// The seed of `-shuffle`.
    pub shuffle: Option<u64>,
    /// Stock code reads the real clock, so here `Elsewhere` leaves the date alone.
    pub surroundings: Surroundings,
    pub time_limit: Duration,
}

#[derive(Clone, Debug, Default)]
pub struct TestRun {
    /// Whether the program ended by itself, with success and with every test finished.
    pub passed: bool,
    /// Each test and subtest that started, by its full name: `TestAdd/empty_cart`.
    pub tests: BTreeMap<String, TestResult>,
    /// What the sandbox denied outside any test, such as in `init` or `TestMain`.
    pub attempts: Vec<String>,
    pub timed_out: bool,
    pub out_of_memory: bool,
    /// The last lines that the program printed.
    pub tail: String,
}

#[derive(Clone, Debug, Default)]
pub struct TestResult {
    /// The worst of its repetitions.
    pub outcome: Outcome,
    /// The start of what it printed in that repetition.
    pub output: String,
    /// What the sandbox denied while it was the innermost running test. A test may pass all the same.
    pub attempts: Vec<String>,
    /// Whether it is a parallel test that was still waiting for its turn at the end.
    pub paused: bool,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    #[default]
    Passed,
    Skipped,
    Failed,
    /// The program died or was killed while it ran.
    Unfinished,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            tests: Vec::new(),
            count: 1,
            shuffle: None,
            surroundings: Surroundings::Here,
            time_limit: Duration::from_secs(60),
        }
    }
}

/// The inner error holds all of the compiler's complaints, and at least one.
pub fn build_tests(
    sources: &Sources,
    package: PackageId,
    files: &[NewFile],
    existing: ExistingTests,
) -> Result<std::result::Result<TestBinary, Vec<Complaint>>> {
    let built = overlay(sources, package, files, existing).build()?;
    Ok(built.map(|executable| TestBinary { package, executable }))
}

/// What `go vet` says of the package, its existing files included.
pub fn vet_tests(
    sources: &Sources,
    package: PackageId,
    files: &[NewFile],
    existing: ExistingTests,
) -> Result<Vec<Complaint>> {
    overlay(sources, package, files, existing).vet()
}

/// Runs tests in a copy of the package's directory. Only the temporary directory may be written, so a
/// test that would change the project shows as an attempt.
pub fn run_tests(sources: &Sources, binary: &TestBinary, options: &RunOptions) -> Result<TestRun> {
    let stage = Stage::new(sources, binary.package, options.surroundings)?;
    let mut command = match options.surroundings {
        Surroundings::Here => stage.command(&binary.executable.path),
        Surroundings::Elsewhere => stage.bare_command(&binary.executable.path),
    };
    command.arg(format!("-test.count={}", options.count));
    command.args(options.shuffle.map(|seed| format!("-test.shuffle={}", seed & i64::MAX as u64)));
    if !options.tests.is_empty() {
        command.arg(format!("-test.run={}", any_of(&options.tests)));
    }
    let confinement = stage.places.confinement([stage.places.temporary.as_path()]);
    let limits = Limits { total: options.time_limit, silence: options.time_limit };
    execute(command, confinement, &stage.places.log()?, limits)
}

fn overlay<'a>(
    sources: &'a Sources,
    package: PackageId,
    files: &[NewFile],
    existing: ExistingTests,
) -> Overlay<'a> {
    let mut overlay = Overlay::new(sources, package);
    if existing == ExistingTests::LeftOut {
        overlay.hide_existing_tests();
    }
    for file in files {
        overlay.put(sources.package_directory(package).join(file.name), file.text);
    }
    overlay
}

/// A pattern for exactly these top-level tests, whose names are identifiers.
pub(super) fn any_of<'a>(tests: impl IntoIterator<Item = &'a String>) -> String {
    format!("^({})$", Vec::from_iter(tests.into_iter().map(String::as_str)).join("|"))
}

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub total: Duration,
    /// The longest that the program may go without printing, which each test does as it starts.
    pub silence: Duration,
}

/// Runs a test program, with its output going to the empty `log`.
pub(super) fn execute(
    mut command: Command,
    mut confinement: Confinement,
    log: &Arc<File>,
    limits: Limits,
) -> Result<TestRun> {
    let failed = |cause: sandbox::Error| Error::internal("running tests", cause);
    // The length of the log at the moment of an attempt tells which test made it.
    let attempts = Arc::new(Mutex::new(Vec::new()));
    confinement.on_attempt = Some(Arc::new({
        let (log, attempts) = (Arc::clone(log), Arc::clone(&attempts));
        move |attempt| {
            let mut attempts = attempts.lock().unwrap_or_else(PoisonError::into_inner);
            let entry = (length(&log), attempt.to_owned());
            if attempts.len() < MOST_ATTEMPTS && attempts.last() != Some(&entry) {
                attempts.push(entry);
            }
        }
    }));
    // Existing tests often serve themselves, some from `init`, where a denial would stop every test.
    confinement.private_network = true;
    command.args(["-test.v=test2json", "-test.paniconexit0"]).confine(confinement);
    command.stdout(Sink::File(Arc::clone(log))).stderr(Sink::File(Arc::clone(log)));
    let mut child = command.spawn().map_err(failed)?;
    let started = Instant::now();
    let mut heard = (0, started);
    let mut timed_out = false;
    while !child.has_ended() && !timed_out {
        std::thread::sleep(Duration::from_millis(2));
        if length(log) != heard.0 {
            heard = (length(log), Instant::now());
        }
        timed_out = started.elapsed() > limits.total || heard.1.elapsed() > limits.silence;
    }
    let status = child.stop().map_err(failed)?;
    let mut output = vec![0; length(log)];
    log.read_exact_at(&mut output, 0).map_err(|cause| failed(cause.into()))?;
    let run = transcript::read(&output, &attempts.lock().unwrap_or_else(PoisonError::into_inner));
    let passed = status.success() && run.tests.values().all(|test| test.outcome < Outcome::Failed);
    Ok(TestRun { passed, timed_out: timed_out && !passed, out_of_memory: child.out_of_memory(), ..run })
}

fn length(file: &File) -> usize {
    file.metadata().map_or(0, |metadata| metadata.len() as usize)
}
