//! Compiles and runs drafts of test files, and says which tests are at fault.

mod session;
mod spare;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use api::{Error, Result};

pub(crate) use self::session::Session;
pub(crate) use self::spare::{Spare, warm_up};
use super::body::Statement;
use super::file::{File, Placed};
use super::package::Package;
use crate::toolchain::class_path;

/// Those in `-Xlint` that tests may be unable to avoid.
const WARNINGS: &str = "cast,deprecation,rawtypes,removal,unchecked";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trouble {
    DoesNotCompile,
    UnusedStub,
    Fails,
    /// It hangs, or does what no test may do.
    Harmful,
}

#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub trouble: Trouble,
    pub statement: Option<Statement>,
    pub reason: String,
    /// In its file, from 1; 0 if it is not known.
    pub line: usize,
    /// Whether the test was sound in the usual locale and zone.
    pub is_foreign: bool,
}

/// By the index of the test.
pub(super) type Faults = BTreeMap<usize, Vec<Fault>>;

pub(super) struct Verifier<'a> {
    package: &'a Package<'a>,
    session: Session<'a>,
    /// The kinds of warning that each class last compiled with.
    pub warnings: BTreeMap<String, BTreeSet<String>>,
}

fn blame(faults: &mut Faults, test: &Placed, trouble: Trouble, line: usize, reason: &str) {
    let statement = test.statements.iter().find(|(lines, _)| lines.contains(&line)).map(|it| it.1.clone());
    let reason = api::Verdict::reason(reason);
    faults.entry(test.index).or_default().push(Fault { trouble, statement, reason, line, is_foreign: false });
}

impl<'a> Verifier<'a> {
    pub fn new(package: &'a Package<'a>) -> Result<Self> {
        let session = spare::take(package.sources, package.catalog.package)?;
        Ok(Self { package, session, warnings: BTreeMap::new() })
    }

    /// Leaves its JVM to the next package.
    pub fn hand_on(self) {
        spare::leave(self.package.sources, self.package.catalog.package, self.session);
    }

    /// Where compiled tests go.
    pub fn classes(&self) -> PathBuf {
        self.session.path("classes")
    }

    fn class_path(&self, without: &[PathBuf]) -> String {
        let module = self.package.sources.module(self.package.catalog.package);
        let entries = std::iter::once(self.session.path("classes")).chain(module.test_runtime_path());
        class_path(entries.filter(|entry| !without.contains(entry))).to_string_lossy().into_owned()
    }

    pub fn compile(&mut self, files: &[File]) -> Result<Faults> {
        let module = self.package.sources.module(self.package.catalog.package);
        let mut job = vec!["compile".to_owned()];
        job.extend(module.compiler_options.iter().cloned());
        let limits = "-encoding UTF-8 -proc:none -implicit:none -Xmaxerrs 1000000 -Xmaxwarns 1000000 -XDshould-stop.ifError=FLOW";
        job.extend(limits.split(' ').map(str::to_owned));
        let classes = self.session.path("classes").display().to_string();
        job.extend([
            format!("-Xlint:{WARNINGS}"),
            "-d".to_owned(),
            classes,
            "-cp".to_owned(),
            self.class_path(&module.runtime_only),
            String::new(),
        ]);
        for file in files {
            let path: PathBuf = self.session.path("sources").join(format!("{}.java", file.class));
            std::fs::write(&path, &file.text).map_err(|cause| Error::internal("writing tests", cause))?;
            job.push(path.display().to_string());
            self.warnings.remove(&file.class);
        }
        let answer = self.session.ask(&job)?;
        if let Some(cause) = answer.interruption {
            return Err(Error::internal("compiling tests", cause));
        }
        let mut faults = Faults::new();
        for record in &answer.records {
            let fields: Vec<_> = record.split('\t').collect();
            match fields[..] {
                ["warning", name, kind] => {
                    let class = name.trim_end_matches(".java").to_owned();
                    self.warnings.entry(class).or_default().insert(kind.to_owned());
                }
                ["error", name, line, message] => {
                    let file = files.iter().find(|it| name.strip_suffix(".java") == Some(&it.class));
                    let file = file.ok_or_else(|| Error::internal("compiling tests", message))?;
                    let line = line.parse().unwrap_or(0);
                    let culprit = file.tests.iter().find(|test| test.lines.contains(&line));
                    for test in culprit.map_or(&file.tests[..], std::slice::from_ref) {
                        blame(
                            &mut faults,
                            test,
                            Trouble::DoesNotCompile,
                            line,
                            &format!("it does not compile: {message}"),
                        );
                    }
                }
                _ => {}
            }
        }
        Ok(faults)
    }

    /// Runs every test four times: forwards then backwards, elsewhere backwards, and abroad shuffled. So each
    /// runs before and after every other, on fresh static state and on used.
    pub fn run(&mut self, files: &[File]) -> Result<Faults> {
        let prefix =
            if self.package.name.is_empty() { String::new() } else { format!("{}.", self.package.name) };
        let named = |file: &File| -> Vec<_> {
            file.tests.iter().map(|test| format!("{prefix}{}#{}", file.class, test.name)).collect()
        };
        let forwards: Vec<_> = files.iter().flat_map(named).collect();
        let tests: BTreeMap<_, _> =
            forwards.iter().map(String::as_str).zip(files.iter().flat_map(|file| &file.tests)).collect();
        let backwards: Vec<_> = forwards.iter().rev().cloned().collect();
        let mut shuffled = forwards.clone();
        shuffled
            .sort_by_cached_key(|name| std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, name));
        let (mut faults, mut unsound_here) = (Faults::new(), BTreeSet::new());
        for (surroundings, orders) in [
            ("here", vec![&forwards, &backwards]),
            ("elsewhere", vec![&backwards]),
            ("abroad", vec![&shuffled]),
        ] {
            let mut pending: Vec<_> = orders.into_iter().flatten().collect();
            // A test that ends the JVM hides the rest, which then run in a new one.
            loop {
                let is_harmful = |it: &Vec<Fault>| it.iter().any(|fault| fault.trouble == Trouble::Harmful);
                pending.retain(|name| !faults.get(&tests[name.as_str()].index).is_some_and(is_harmful));
                if pending.is_empty() {
                    break;
                }
                let head = [surroundings.to_owned(), self.class_path(&[])];
                let answer = self
                    .session
                    .ask(&head.into_iter().chain(pending.iter().copied().cloned()).collect::<Vec<_>>())?;
                let (started, last) = blame_records(&mut faults, &tests, &answer.records);
                match (answer.interruption, last) {
                    (None, _) => break,
                    (Some(cause), Some(test)) => {
                        blame(&mut faults, test, Trouble::Harmful, 0, &format!("it does not finish: {cause}"))
                    }
                    (Some(cause), None) => return Err(Error::internal("running tests", cause)),
                }
                pending.drain(..started);
            }
            unsound_here.extend(faults.keys().copied().filter(|_| surroundings == "here"));
        }
        for (index, faults) in &mut faults {
            faults.iter_mut().for_each(|fault| fault.is_foreign = !unsound_here.contains(index));
        }
        Ok(faults)
    }
}

/// Gives how many tests started, and the last of them.
fn blame_records<'t>(
    faults: &mut Faults,
    tests: &BTreeMap<&str, &'t Placed>,
    records: &[String],
) -> (usize, Option<&'t Placed>) {
    let (mut started, mut current) = (0, None);
    for record in records {
        let fields: Vec<_> = record.split('\t').collect();
        let (trouble, line, reason) = match fields[..] {
            ["start", name] => {
                (started, current) = (started + 1, tests.get(name).copied());
                continue;
            }
            ["failed", line, message] => (Trouble::Fails, line, format!("it fails under JUnit: {message}")),
            ["unused", line] => (Trouble::UnusedStub, line, "it does not always use its stubs".to_owned()),
            ["harm", what] => (Trouble::Harmful, "", format!("it {what}")),
            ["attempt", what] => (Trouble::Harmful, "", format!("it tries to {what}")),
            _ => continue,
        };
        if let Some(test) = current {
            blame(faults, test, trouble, line.parse().unwrap_or(0), &reason);
        }
    }
    (started, current)
}
