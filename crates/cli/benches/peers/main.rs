//! Runs Pathsmith and its peers on the same code, for the same time, and scores their tests with stock tools.
//!
//! `scripts/benchmark [NAME…] [OPTION…]` installs what this needs and runs it. docs/peers.md has the method.

mod go;
mod java;
mod options;
mod pathsmith;
mod plot;
mod process;
mod project;
mod results;
#[path = "../corpus/subjects.rs"]
mod subjects;
mod tables;
mod trial;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use options::Options;
use pathsmith::Pathsmith;
use project::Project;
use results::{Ratio, Record, Results, Score, Settings};
use trial::{Tool, Trial};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A project that is ready for trials. Each trial has a `directory` of its own, with a fresh copy of the project.
trait Arena {
    /// The time allowance, before it is scaled and divided.
    fn seconds(&self) -> f64;
    /// The source files that are scored, or none for all of them.
    fn files(&self) -> Vec<String>;
    /// What a person would do before starting the peer. It is not timed.
    fn set_up_peer(&self, _directory: &Path, _tool: Tool) -> Result<()> {
        Ok(())
    }
    /// Leaves the peer's tests where Pathsmith would leave its own.
    fn run_peer(&self, directory: &Path, trial: &Trial, seconds: f64) -> Result<()>;
    fn score(&self, directory: &Path, tool: Tool) -> Result<Score>;
    fn killed_mutants(&self, _directory: &Path, _tool: Tool) -> Result<Ratio> {
        Err("PIT scores only Java".into())
    }
}

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("benchmark: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<()> {
    let (projects, directory) = (Project::named(&options.names)?, options.directory());
    fs::create_dir_all(&directory)?;
    let settings = Settings { scale: options.scale, classes: options.classes.get(), cores: process::cores() };
    let mut results = Results::open(&directory, settings)?;
    let failures = if options.report { 0 } else { measure_all(options, &projects, &mut results)? };
    print!("{}", tables::all(&projects, &results));
    if let Some(svg) = plot::coverage_over_time(&projects, &results) {
        let file = directory.join("coverage.svg");
        fs::write(&file, svg)?;
        eprintln!("The plot is in {}", file.display());
    }
    match failures {
        0 => Ok(()),
        _ => Err(format!("{failures} of the runs failed, and the same command tries them again").into()),
    }
}

/// Goes seed by seed, so that a benchmark that is cut short has figures for every project. Counts the failures.
fn measure_all(options: &Options, projects: &[Project], results: &mut Results) -> Result<usize> {
    let (scratch, pathsmith) = (tempfile::tempdir()?, Pathsmith::find()?);
    process::clean_up_on_interrupt(scratch.path().to_owned())?;
    let benchmark = Benchmark { options, pathsmith, scratch: scratch.path() };
    let mut failures = 0;
    for &seed in &options.seeds {
        for project in projects {
            failures += benchmark.measure_missing(project, seed, results)?;
        }
    }
    Ok(failures)
}

struct Benchmark<'a> {
    options: &'a Options,
    pathsmith: Pathsmith,
    scratch: &'a Path,
}

impl Benchmark<'_> {
    fn build(&self, trial: &Trial) -> Option<String> {
        trial.tool.is_pathsmith().then(|| self.pathsmith.build.clone())
    }

    fn wants_mutants(&self, project: &Project, trial: &Trial) -> bool {
        let is_compared = project.is_library() && Tool::COMPARED.contains(&trial.tool);
        self.options.mutants && project.is_java() && is_compared && trial.divisor == 1
    }

    /// The same trial, by the same binary.
    fn record<'r>(&self, trial: &Trial, results: &'r Results) -> Option<&'r Record> {
        results.records.iter().find(|record| record.trial == *trial && record.build == self.build(trial))
    }

    /// Runs with other settings are other runs, whose tests must not be scored for this one.
    fn kept_tests(&self, trial: &Trial, Settings { scale, classes, cores }: Settings) -> PathBuf {
        let settings = format!("scale{scale}-classes{classes}-cores{cores}");
        self.options.directory().join("tests").join(settings).join(trial.name())
    }

    fn lacks_mutants(&self, project: &Project, record: &Record) -> bool {
        self.wants_mutants(project, &record.trial) && record.score.killed_mutants.is_none()
    }

    fn measure_missing(&self, project: &Project, seed: u64, results: &mut Results) -> Result<usize> {
        let mut trials = trial::planned(self.options, project, seed);
        trials.retain(|trial| self.record(trial, results).is_none_or(|it| self.lacks_mutants(project, it)));
        if trials.is_empty() {
            return Ok(0);
        }
        let scratch = tempfile::tempdir_in(self.scratch)?;
        let original = project.fetch(scratch.path())?;
        let arena: Box<dyn Arena> = match project.is_java() {
            true => Box::new(java::Java::prepare(project, &original, scratch.path(), self.options)?),
            false => Box::new(go::Go::prepare(project, &original, scratch.path())?),
        };
        let mut failures = 0;
        for trial in trials {
            if let Err(error) = self.complete(project, &*arena, &original, &trial, results) {
                eprintln!("{}: {error}", trial.name());
                failures += 1;
            }
        }
        Ok(failures)
    }

    /// Coverage is recorded before mutants are tried, so that a fault in PIT does not cost the run.
    fn complete(
        &self,
        project: &Project,
        arena: &dyn Arena,
        original: &Path,
        trial: &Trial,
        results: &mut Results,
    ) -> Result<()> {
        let scratch = tempfile::tempdir_in(self.scratch)?;
        let (directory, kept) =
            (scratch.path().join(project.name()), self.kept_tests(trial, results.settings));
        project::copy(original, &directory)?;
        let mut record = match self.record(trial, results).filter(|_| kept.exists()) {
            Some(record) => project::copy(&kept, &directory).map(|()| record.clone())?,
            None => {
                if self.record(trial, results).is_some() {
                    eprintln!("{}: running again, since {} is gone", trial.name(), kept.display());
                }
                let seconds = self.generate(arena, &directory, trial)?;
                project::keep_tests(&directory, &kept)?;
                let (score, build) = (arena.score(&directory, trial.tool)?, self.build(trial));
                eprintln!("{}: {:.1}% in {seconds:.1} s", trial.name(), score.covered.percent());
                let record =
                    Record { settings: results.settings, trial: trial.clone(), build, seconds, score };
                results.add(record.clone())?;
                record
            }
        };
        if self.lacks_mutants(project, &record) {
            record.score.killed_mutants = Some(arena.killed_mutants(&directory, trial.tool)?);
            results.add(record)?;
        }
        Ok(())
    }

    /// Gives the seconds that the tool took.
    fn generate(&self, arena: &dyn Arena, directory: &Path, trial: &Trial) -> Result<f64> {
        let allowance = arena.seconds() * self.options.scale / f64::from(trial.divisor);
        arena.set_up_peer(directory, trial.tool)?;
        let start = Instant::now();
        match trial.tool.is_pathsmith() {
            true => self.pathsmith.generate(directory, &arena.files(), trial, allowance)?,
            false => arena.run_peer(directory, trial, allowance)?,
        }
        Ok(start.elapsed().as_secs_f64())
    }
}
