//! What was measured, in a file that grows by a line after each run, so that the benchmark can resume.

use std::fs::{self, OpenOptions};
use std::io::{ErrorKind, Write};
use std::iter::Sum;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::trial::{Tool, Trial};

/// Raise the number when the format or the method changes, so that old figures are not mixed with new ones.
const FILE: &str = "results-v2.jsonl";

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Ratio {
    pub part: usize,
    pub whole: usize,
}

impl Ratio {
    pub fn percent(self) -> f64 {
        100.0 * self.part as f64 / self.whole.max(1) as f64
    }
}

impl Sum for Ratio {
    fn sum<I: Iterator<Item = Ratio>>(ratios: I) -> Ratio {
        ratios
            .fold(Ratio::default(), |sum, it| Ratio { part: sum.part + it.part, whole: sum.whole + it.whole })
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Score {
    /// Branches in Java, statements in Go.
    pub covered: Ratio,
    pub covered_lines: Option<Ratio>,
    pub killed_mutants: Option<Ratio>,
    pub passed: usize,
    pub failed: usize,
    pub test_lines: usize,
}

/// Results are only compared under the same settings.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub scale: f64,
    pub classes: usize,
    pub cores: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    pub settings: Settings,
    pub trial: Trial,
    /// Which binary of Pathsmith it was, if it was one.
    pub build: Option<String>,
    /// Of the whole command.
    pub seconds: f64,
    pub score: Score,
}

pub struct Results {
    file: PathBuf,
    pub settings: Settings,
    /// The latest of each trial.
    pub records: Vec<Record>,
}

impl Results {
    pub fn open(directory: &Path, settings: Settings) -> Result<Results> {
        let file = directory.join(FILE);
        let text = match fs::read_to_string(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            text => text?,
        };
        let mut results = Results { file, settings, records: Vec::new() };
        for (index, line) in text.lines().enumerate().filter(|(_, line)| !line.is_empty()) {
            match serde_json::from_str::<Record>(line) {
                Ok(record) if record.settings == settings => results.remember(record),
                Ok(_) => {}
                Err(error) => eprintln!("{}:{}: skipped: {error}", results.file.display(), index + 1),
            }
        }
        if !text.is_empty() && !text.ends_with('\n') {
            results.append("\n")?;
        }
        Ok(results)
    }

    pub fn add(&mut self, record: Record) -> Result<()> {
        self.append(&(serde_json::to_string(&record)? + "\n"))?;
        self.remember(record);
        Ok(())
    }

    fn append(&self, text: &str) -> Result<()> {
        Ok(OpenOptions::new().create(true).append(true).open(&self.file)?.write_all(text.as_bytes())?)
    }

    fn remember(&mut self, record: Record) {
        self.records.retain(|earlier| earlier.trial != record.trial);
        self.records.push(record);
    }

    pub fn of(&self, project: &str, tool: Tool) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(move |it| it.trial.project == project && it.trial.tool == tool)
    }

    /// The runs with the whole allowance, one for each seed.
    pub fn full_length(&self, project: &str, tool: Tool) -> Vec<&Record> {
        self.of(project, tool).filter(|it| it.trial.divisor == 1).collect()
    }
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let values: Vec<f64> = values.into_iter().collect();
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}
