//! Reads, runs and repairs the generated tests that a module already has.

mod checks;
mod groups;
mod members;
mod mend;
mod repair;
mod showings;
mod tidy;
mod watch;

use std::collections::BTreeSet;
use std::sync::PoisonError;

use api::upkeep::{
    Build, Edit, Environment, Member, MemberKind, Mismatch, Objection, Repair, Showing, TestGroup, Upkeep,
    is_generated,
};
use api::{Conformity, Result, TestFile, line_at};
use ir::PackageId;

pub(crate) use self::members::members;
use crate::run::standing::{self, Standing};
use crate::run::stock::{Complaint, NewFile};
use crate::source::Sources;

/// What the go command says when the machine, and not a test, is at fault.
const OF_THE_MACHINE: [&str; 7] = [
    "missing go.sum entry",
    "no required module provides",
    "cannot find module providing",
    "module lookup disabled",
    "dial tcp",
    "no space left",
    "C compiler",
];

pub(crate) struct Keeper<'a> {
    sources: &'a Sources,
    built: Option<Built<'a>>,
}

struct Built<'a> {
    program: Standing<'a>,
    /// Without the witness.
    files: Vec<TestFile>,
    build: Build,
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn new_files(files: &[TestFile]) -> Vec<NewFile<'_>> {
    files.iter().map(|file| NewFile { name: file_name(&file.path), text: &file.text }).collect()
}

/// The compiler writes `"net/url".URL` where the build has two packages of one name.
fn with_package_names(message: &str) -> String {
    let pieces: Vec<&str> = message.split('"').collect();
    let piece = |(at, piece): (usize, &&str)| match pieces.get(at + 1) {
        _ if at % 2 == 0 => (*piece).to_owned(),
        Some(next) if next.starts_with('.') => file_name(piece).to_owned(),
        _ => format!("\"{piece}\""),
    };
    pieces.iter().enumerate().map(piece).collect()
}

impl<'a> Keeper<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Self { sources, built: None }
    }

    fn objection(&self, files: &[TestFile], complaint: &Complaint) -> Objection {
        let message = with_package_names(&complaint.message);
        let undefined =
            message.strip_prefix("undefined: ").or_else(|| Some(message.split_once(" undefined (")?.0));
        let is_own_package = message.contains(&format!("package {}/", self.sources.module.path));
        let file = files.iter().find(|file| file_name(&file.path) == complaint.file_name());
        Objection {
            path: file.map(|file| file.path.clone()).unwrap_or_default(),
            line: complaint.line as usize,
            missing: undefined
                .and_then(|name| name.split(" (").next()?.rsplit('.').next())
                .map(str::to_owned),
            is_environmental: !is_own_package && OF_THE_MACHINE.iter().any(|words| message.contains(words)),
            message,
        }
    }

    /// `None` if the files are at fault, or cannot be watched.
    fn build_watched(&self, package: PackageId, files: &[TestFile]) -> Result<Option<Standing<'a>>> {
        let mut unwatched = BTreeSet::new();
        loop {
            let watched = watch::watched(self.sources, package, files, &unwatched)?;
            let complaints = match Standing::build(self.sources, package, &new_files(&watched), true)? {
                Ok(program) => return Ok(Some(program)),
                Err(complaints) => complaints,
            };
            let count = unwatched.len();
            unwatched.extend(complaints.iter().map(|it| (it.file_name().to_owned(), it.line as usize)));
            if unwatched.len() == count {
                return Ok(None);
            }
        }
    }
}

impl Upkeep for Keeper<'_> {
    fn groups(&self) -> Result<Vec<TestGroup>> {
        groups::groups(self.sources)
    }

    fn build(&mut self, group: &TestGroup, files: &[TestFile], build: Build) -> Result<Vec<Objection>> {
        self.built = None;
        let Some(package) = group.package else {
            let objections = |file: &TestFile| {
                let objection = |member: Member| Objection {
                    path: file.path.clone(),
                    line: line_at(&file.text, member.range.start),
                    message: "its package is gone".to_owned(),
                    ..Objection::default()
                };
                let declared = members(&file.text).into_iter().filter(|it| it.kind != MemberKind::Import);
                declared.map(objection).collect::<Vec<_>>()
            };
            return Ok(files.iter().flat_map(objections).collect());
        };
        let watched = if build == Build::Watched { self.build_watched(package, files)? } else { None };
        let built = match watched {
            Some(program) => Ok(program),
            None => Standing::build(self.sources, package, &new_files(files), false)?,
        };
        let program = match built {
            Ok(program) => program,
            Err(complaints) => return Ok(complaints.iter().map(|it| self.objection(files, it)).collect()),
        };
        self.built = Some(Built { program, files: files.to_vec(), build });
        let vetted = if build == Build::Linted {
            standing::vet(self.sources, package, &new_files(files))?
        } else {
            Vec::new()
        };
        let is_ours =
            |it: &Objection| files.iter().any(|file| file.path == it.path && is_generated(&file.text));
        Ok(vetted.iter().map(|it| self.objection(files, it)).filter(is_ours).collect())
    }

    fn run(&mut self, tests: &[String], environment: Environment, times: u32) -> Result<Vec<Showing>> {
        let (mut pending, mut all) = (tests.to_vec(), Vec::new());
        // A test that kills the program hides the rest, which are then run without it.
        while let (Some(built), false) = (&self.built, pending.is_empty()) {
            let (run, journal) = built.program.run(&pending, environment, times)?;
            all.extend(showings::showings(built, &pending, &run, &journal)?);
            pending.retain(|test| !run.tests.contains_key(test) && !run.tests.is_empty() && !run.passed);
        }
        Ok(all)
    }

    fn repair(&self, group: &TestGroup, files: &[TestFile], objection: &Objection) -> Option<Repair> {
        repair::repair(self.sources, group.package?, files, objection)
    }

    fn importing(&self, source: &str, import: &str) -> String {
        tidy::importing(source, import)
    }

    fn polish(&self, source: &str, test: &Member) -> Vec<Edit> {
        tidy::without_idle_columns(source, test)
    }

    fn retitle(&self, title: &str, mismatch: &Mismatch) -> Option<String> {
        tidy::retitled(title, mismatch)
    }

    fn format(&self, files: &mut [TestFile]) -> Result<Conformity> {
        files.iter_mut().try_for_each(|file| tidy::format(self.sources, file))?;
        Ok(Conformity::default())
    }

    fn assume(&self, group: &TestGroup, files: &[TestFile]) -> Result<()> {
        let Some(directory) = group.package.map(|package| self.sources.package_directory(package)) else {
            return Ok(());
        };
        let mut assumed = self.sources.assumed.lock().unwrap_or_else(PoisonError::into_inner);
        for old in &group.files {
            let new = files.iter().find(|file| file.path == old.path);
            assumed.insert(directory.join(file_name(&old.path)), new.map(|file| file.text.clone()));
        }
        Ok(())
    }
}
