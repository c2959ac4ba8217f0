//! Compiles and runs one package's generated tests in the JVM that verifies new ones.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use api::upkeep::{Build, Environment, FailureKind, Objection, Showing};
use api::{Error, Result, TestFile};
use driver::{Testimony, failure};

use super::checks;
use crate::emit::Session;
use crate::source::Sources;
use crate::text::Text;
use crate::toolchain::class_path;

const OPTIONS: &str =
    "-encoding UTF-8 -proc:none -nowarn -Xdiags:verbose -Xmaxerrs 1000000 -XDshould-stop.ifError=FLOW";

pub(super) struct Bench<'a> {
    sources: &'a Sources,
    pub module: usize,
    session: Session<'a>,
    /// For runs that see nothing of the user's.
    bare: Option<Session<'a>>,
    /// Those of the last build. The files are without the witness.
    package: String,
    files: Vec<TestFile>,
    build: Build,
}

/// One run of a test, as the journal tells it.
#[derive(Default)]
struct Heard {
    test: String,
    testimony: Testimony,
    /// Its line, and what was thrown.
    failure: Option<(usize, String)>,
    unused_stubs: Vec<usize>,
    attempt: Option<String>,
}

fn file_name(file: &TestFile) -> &str {
    file.path.rsplit('/').next().unwrap_or_default()
}

impl<'a> Bench<'a> {
    pub fn new(sources: &'a Sources, module: usize) -> Result<Self> {
        let session = Session::new(sources, &sources.modules[module])?;
        Ok(Self {
            sources,
            module,
            session,
            bare: None,
            package: String::new(),
            files: Vec::new(),
            build: Build::Plain,
        })
    }

    pub fn build(&mut self, package: String, files: &[TestFile], build: Build) -> Result<Vec<Objection>> {
        (self.package, self.files, self.build) = (package, files.to_vec(), build);
        let mut unwatched = BTreeSet::new();
        loop {
            let watch = |file: &TestFile| match build {
                Build::Watched => {
                    checks::watched(&file.text, |line| unwatched.contains(&(file.path.clone(), line)))
                }
                _ => file.text.clone(),
            };
            let objections = self.compile(files.iter().map(watch).collect())?;
            let count = unwatched.len();
            unwatched.extend(objections.iter().map(|it| (it.path.clone(), it.line)));
            if build != Build::Watched || unwatched.len() == count {
                return Ok(objections);
            }
        }
    }

    fn compile(&mut self, texts: Vec<String>) -> Result<Vec<Objection>> {
        let failed = |cause| Error::internal("writing tests", cause);
        let (module, classes) = (&self.sources.modules[self.module], self.session.path("classes"));
        fs::remove_dir_all(&classes).and_then(|()| fs::create_dir(&classes)).map_err(failed)?;
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let mut entries = module.test_runtime_path();
        entries.retain(|entry| !module.runtime_only.contains(entry));
        entries.push(crate::run::witness_classes(self.sources)?);
        // An edited test may use the project's own helpers. No other test is compiled, so none can be in the way.
        let roots = module.test_roots.iter().filter(|root| !root.join("module-info.java").exists());
        let mut job = vec!["compile".to_owned()];
        job.extend(module.compiler_options.iter().cloned().chain(OPTIONS.split(' ').map(str::to_owned)));
        let paths = [
            ("-d", classes.into_os_string()),
            ("-cp", class_path(entries)),
            ("-sourcepath", class_path(roots)),
        ];
        let paths = paths.into_iter().filter(|(_, path)| !path.is_empty());
        job.extend(paths.flat_map(|(option, path)| [option.to_owned(), path.to_string_lossy().into_owned()]));
        job.push(String::new());
        for (file, text) in self.files.iter().zip(texts) {
            let path: PathBuf = self.session.path("sources").join(file_name(file));
            fs::write(&path, text).map_err(failed)?;
            job.push(path.display().to_string());
        }
        let answer = self.session.ask(&job)?;
        if let Some(cause) = answer.interruption {
            return Err(Error::internal("compiling tests", cause));
        }
        let objections =
            answer.records.iter().flat_map(|record| match record.split('\t').collect::<Vec<_>>()[..] {
                ["error", name, line, message] => self.objections(name, line.parse().unwrap_or(0), message),
                _ => Vec::new(),
            });
        Ok(objections.collect())
    }

    fn objections(&self, name: &str, line: usize, message: &str) -> Vec<Objection> {
        let message = message.split_whitespace().collect::<Vec<_>>().join(" ");
        if let Some(file) = self.files.iter().find(|file| file_name(file) == name) {
            let symbol = message
                .strip_prefix("cannot find symbol symbol: ")
                .and_then(|it| it.split([' ', '(']).nth(1));
            let missing = symbol.map(str::to_owned);
            return vec![Objection {
                path: file.path.clone(),
                line,
                missing,
                message,
                is_environmental: false,
            }];
        }
        // It is in a helper of the project's, and so is held against the lines that name that.
        let (class, message) = (name.trim_end_matches(".java"), format!("{name}:{line}: {message}"));
        let objection = |path: &str, line| Objection {
            path: path.to_owned(),
            line,
            message: message.clone(),
            ..Default::default()
        };
        let uses = self.files.iter().flat_map(|file| {
            let lines = file.text.lines().enumerate().filter(|(_, line)| api::mentions(line, class));
            lines.map(|(at, _)| objection(&file.path, at + 1))
        });
        uses.chain([objection("", 0)]).collect()
    }

    pub fn run(&mut self, tests: &[String], environment: Environment, times: u32) -> Result<Vec<Showing>> {
        if tests.is_empty() {
            return Ok(Vec::new());
        }
        let (sources, module) = (self.sources, &self.sources.modules[self.module]);
        let mut entries = vec![self.session.path("classes"), crate::run::witness_classes(sources)?];
        entries.extend(match self.build {
            Build::Watched => crate::run::probed_path(sources, self.module)?,
            _ => module.test_runtime_path(),
        });
        let place = if environment == Environment::Foreign { "elsewhere" } else { "here" };
        let head = [place.to_owned(), class_path(entries).to_string_lossy().into_owned()];
        let prefix = if self.package.is_empty() { String::new() } else { format!("{}.", self.package) };
        let mut pending: Vec<String> =
            (0..times).flat_map(|_| tests).map(|test| format!("{prefix}{test}")).collect();
        let mut showings = Vec::new();
        // A test that ends the JVM hides the rest, which then run in a new one.
        while !pending.is_empty() {
            let session = match (environment, &mut self.bare) {
                (Environment::Plain, Some(bare)) => bare,
                (Environment::Plain, bare) => bare.insert(Session::new(sources, module)?.bare()),
                _ => &mut self.session,
            };
            let answer = session.ask(&[&head[..], &pending].concat())?;
            let heard = hear(&answer.records, &prefix);
            showings.extend(heard.iter().map(|heard| self.showing(heard)));
            let Some(cause) = answer.interruption else { break };
            let Some(last) = showings.last_mut().filter(|_| !heard.is_empty()) else {
                return Err(Error::internal("running tests", cause));
            };
            let kind = if cause.contains("out of time") { FailureKind::Hang } else { FailureKind::Crash };
            last.failure = Some(failure(kind, &cause));
            pending.drain(..heard.len());
            pending.retain(|test| test.strip_prefix(&prefix) != Some(&last.test));
        }
        Ok(showings)
    }

    fn showing(&self, heard: &Heard) -> Showing {
        let Heard { test, testimony, .. } = heard;
        let class = format!("{}.java", test.split('#').next().unwrap_or_default());
        let source = self.files.iter().find(|file| file_name(file) == class).map_or("", |file| &file.text);
        let is_strict = source.contains("MockitoExtension") && !source.contains("LENIENT");
        // What a refresh writes is going to run unconfined.
        let attempt =
            heard.attempt.as_ref().filter(|_| heard.failure.is_some() || self.build != Build::Plain);
        let failure = match (attempt, &testimony.thrown, &heard.failure) {
            (Some(attempt), ..) => Some(failure(
                FailureKind::Environment,
                &format!("it tries to {attempt}, which the sandbox denies"),
            )),
            (_, Some(thrown), _) => Some(thrown.clone()),
            (_, _, Some((line, thrown))) => {
                let is_plain = ["AssertionFailedError: ", "AssertionError: "]
                    .iter()
                    .find_map(|it| thrown.split_once(it));
                let mut failure = failure(FailureKind::Check, is_plain.map_or(thrown, |(_, rest)| rest));
                if self.build == Build::Watched {
                    failure.mismatches =
                        checks::mismatches(&Text::new(source), *line, testimony, &self.package);
                }
                Some(failure)
            }
            _ if is_strict && !heard.unused_stubs.is_empty() => {
                let mut failure = failure(FailureKind::Check, "a call that it stubs is no longer made");
                let text = Text::new(source);
                failure.mismatches = heard
                    .unused_stubs
                    .iter()
                    .filter_map(|line| checks::unused_stub(&text, test, *line))
                    .collect();
                Some(failure)
            }
            // With new values it might pass, but no longer for the reason that it was written.
            _ if self.build == Build::Watched && !heard.unused_stubs.is_empty() => {
                Some(failure(FailureKind::Check, "a call that it stubs is no longer made"))
            }
            _ => None,
        };
        Showing { test: test.clone(), case: test.clone(), failure, edges: testimony.edges.clone() }
    }
}

fn hear(records: &[String], prefix: &str) -> Vec<Heard> {
    let mut all: Vec<Heard> = Vec::new();
    for record in records {
        match (&record.split('\t').collect::<Vec<_>>()[..], all.last_mut()) {
            (["start", name], _) => all.push(Heard {
                test: name.strip_prefix(prefix).unwrap_or(name).to_owned(),
                ..Heard::default()
            }),
            (["failed", line, thrown], Some(heard)) => {
                heard.failure = Some((line.parse().unwrap_or(0), thrown.to_string()))
            }
            (["unused", line], Some(heard)) => heard.unused_stubs.extend(line.parse::<usize>()),
            (["attempt", what], Some(heard)) => heard.attempt = Some(what.to_string()),
            (_, Some(heard)) => _ = heard.testimony.hear(record),
            _ => {}
        }
    }
    all
}
