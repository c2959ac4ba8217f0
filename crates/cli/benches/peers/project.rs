//! What the tools are run on: the corpus's libraries, and the sample services that have a capture.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::options::repository;
use crate::subjects::{SUBJECTS, Subject, copy_tree};

const SMALL_LIBRARIES: [&str; 5] = ["semver", "humanize", "cron", "cli", "csv"];
const SAMPLE_SECONDS: u32 = 60;

pub enum Project {
    Library(&'static Subject),
    Sample { name: &'static str, language: &'static str },
}

impl Project {
    /// All of them if there are no names.
    pub fn named(names: &[String]) -> Result<Vec<Project>> {
        let samples = [("orders", "go"), ("billing", "java")];
        let samples = samples.map(|(name, language)| Project::Sample { name, language });
        let mut projects: Vec<Project> = SUBJECTS.iter().map(Project::Library).chain(samples).collect();
        let fits = |project: &Project, name: &String| name == project.name() || name == project.language();
        if let Some(name) = names.iter().find(|name| !projects.iter().any(|project| fits(project, name))) {
            let known: Vec<&str> = projects.iter().map(Project::name).collect();
            return Err(format!("no project is called {name}; there are {}", known.join(", ")).into());
        }
        projects.retain(|project| names.is_empty() || names.iter().any(|name| fits(project, name)));
        Ok(projects)
    }

    pub fn name(&self) -> &'static str {
        match self {
            Project::Library(subject) => subject.name,
            Project::Sample { name, .. } => name,
        }
    }

    fn language(&self) -> &'static str {
        match self {
            Project::Library(subject) => subject.language(),
            Project::Sample { language, .. } => language,
        }
    }

    pub fn is_java(&self) -> bool {
        self.language() == "java"
    }

    pub fn is_library(&self) -> bool {
        matches!(self, Project::Library(_))
    }

    pub fn is_small(&self) -> bool {
        !self.is_library() || SMALL_LIBRARIES.contains(&self.name())
    }

    /// The time for the whole project, in seconds.
    pub fn budget(&self) -> f64 {
        match self {
            Project::Library(subject) => subject.budget.into(),
            Project::Sample { .. } => SAMPLE_SECONDS.into(),
        }
    }

    /// Lays it out with no tests, and gives its directory.
    pub fn fetch(&self, scratch: &Path) -> Result<PathBuf> {
        if let Project::Library(subject) = self {
            return subject.fetch(scratch);
        }
        let (source, copy) = (repository().join("samples").join(self.name()), scratch.join(self.name()));
        let is_left_out = |path: &Path| {
            is_go_test(path) || ["src/test", "target", ".pathsmith"].iter().any(|it| path.starts_with(it))
        };
        copy_tree(&source, &source, &|path| (!is_left_out(path)).then(|| copy.join(path)))?;
        Ok(copy)
    }
}

pub fn is_go_test(path: &Path) -> bool {
    path.to_string_lossy().ends_with("_test.go")
}

pub fn copy(from: &Path, to: &Path) -> Result<()> {
    copy_tree(from, from, &|path| Some(to.join(path)))
}

/// Copies what a tool wrote, for reading, in the place of an earlier run's.
pub fn keep_tests(project: &Path, kept: &Path) -> Result<()> {
    if kept.exists() {
        fs::remove_dir_all(kept)?;
    }
    let is_written = |path: &Path| {
        is_go_test(path) || path.starts_with("src/test") || path == Path::new(".pathsmith/report.json")
    };
    copy_tree(project, project, &|path| is_written(path).then(|| kept.join(path)))
}

/// In order of their paths. A directory that does not exist has none.
pub fn files_below(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<PathBuf> =
        entries.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect();
    files.sort();
    files
}

/// Blank ones are not counted.
pub fn count_lines(files: &[PathBuf]) -> Result<usize> {
    let count =
        |text: Vec<u8>| text.split(|&it| it == b'\n').filter(|it| !it.trim_ascii().is_empty()).count();
    files.iter().map(|file| Ok(count(fs::read(file)?))).sum()
}
