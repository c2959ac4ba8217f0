//! Builds a package's tests as if some files were added, replaced or removed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use api::{Error, Result};
use ir::PackageId;
use tempfile::TempDir;

use super::stage::scratch_directory;
use crate::source::Sources;

const TIME_LIMIT: Duration = Duration::from_secs(1800);

/// One message of the compiler or of go vet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Complaint {
    /// Absolute; empty where the message names no file.
    pub path: PathBuf,
    /// From 1; 0 where the message names no file.
    pub line: u32,
    pub message: String,
}

impl Complaint {
    pub fn file_name(&self) -> &str {
        self.path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }
}

impl std::fmt::Display for Complaint {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.line {
            0 => formatter.write_str(&self.message),
            line => write!(formatter, "{}:{line}: {}", self.file_name(), self.message),
        }
    }
}

/// A test program. It is deleted when this is dropped.
pub(super) struct Executable {
    pub path: PathBuf,
    _directory: TempDir,
}

pub(super) struct Overlay<'a> {
    sources: &'a Sources,
    package: PackageId,
    /// `None` hides a file.
    files: BTreeMap<PathBuf, Option<String>>,
}

impl<'a> Overlay<'a> {
    pub fn new(sources: &'a Sources, package: PackageId) -> Self {
        Self { sources, package, files: BTreeMap::new() }
    }

    pub fn put(&mut self, path: PathBuf, text: impl Into<String>) {
        self.files.insert(path, Some(text.into()));
    }

    pub fn hide_existing_tests(&mut self) {
        self.files.extend(self.sources.test_files(self.package).iter().map(|path| (path.clone(), None)));
    }

    pub fn build(&self) -> Result<std::result::Result<Executable, Vec<Complaint>>> {
        let directory = scratch_directory(self.sources, "build")?;
        let path = directory.path().join(format!("{}.test", self.sources.program[self.package].name));
        let output = format!("-o={}", path.display());
        // `-e` lifts the compiler's limit of ten errors.
        let complaints =
            self.go(directory.path(), &["test", "-c", "-vet=off", "-gcflags=-e", "-ldflags=-s -w", &output])?;
        Ok(if complaints.is_empty() {
            Ok(Executable { path, _directory: directory })
        } else {
            Err(complaints)
        })
    }

    pub fn vet(&self) -> Result<Vec<Complaint>> {
        self.go(scratch_directory(self.sources, "vet")?.path(), &["vet"])
    }

    /// Runs the go command on the package. It has failed exactly if there are complaints.
    fn go(&self, scratch: &Path, arguments: &[&str]) -> Result<Vec<Complaint>> {
        let stand_ins = self.write(scratch).map_err(|cause| Error::internal("writing an overlay", cause))?;
        let directory = self.sources.package_directory(self.package);
        let mut go = self.sources.toolchain.go(directory);
        go.args(arguments).arg("-overlay").arg(scratch.join("overlay.json")).arg(".");
        // What a killed go command leaves behind goes with the scratch directory.
        go.env("GOTMPDIR", scratch).timeout(TIME_LIMIT);
        let output = go.output().map_err(|cause| Error::internal("running the go command", cause))?;
        if output.status.success() {
            return Ok(Vec::new());
        }
        let text = String::from_utf8_lossy(&output.stderr) + String::from_utf8_lossy(&output.stdout);
        let mut complaints = parse(&text);
        for complaint in complaints.iter_mut().filter(|complaint| complaint.line > 0) {
            let path = normalize(&directory.join(&complaint.path));
            complaint.path = stand_ins.get(&path).map_or(path, |original| original.to_path_buf());
        }
        Ok(complaints)
    }

    /// Gives the path that each written file stands in for.
    fn write(&self, scratch: &Path) -> std::io::Result<BTreeMap<PathBuf, &Path>> {
        let mut stand_ins = BTreeMap::new();
        let mut replace = BTreeMap::new();
        for (index, (path, text)) in self.files.iter().enumerate() {
            let mut stand_in = PathBuf::new();
            if let Some(text) = text {
                stand_in =
                    scratch.join(format!("{index}-{}", path.file_name().unwrap_or_default().display()));
                fs::write(&stand_in, text)?;
                stand_ins.insert(stand_in.clone(), path.as_path());
            }
            replace.insert(path, stand_in);
        }
        fs::write(
            scratch.join("overlay.json"),
            serde_json::to_vec(&BTreeMap::from([("Replace", replace)]))?,
        )?;
        Ok(stand_ins)
    }
}

/// Never empty: output that names no line becomes one complaint.
fn parse(output: &str) -> Vec<Complaint> {
    let mut complaints: Vec<Complaint> = Vec::new();
    for line in output.lines() {
        match (line.strip_prefix('\t'), complaints.last_mut()) {
            (Some(more), Some(last)) => last.message += &format!("; {}", more.trim()),
            _ => complaints.extend(located(line.trim_start().trim_start_matches("vet: "))),
        }
    }
    if complaints.is_empty() {
        let lines: Vec<_> = output.lines().filter(|line| !line.starts_with('#')).take(10).collect();
        complaints.push(Complaint { path: PathBuf::new(), line: 0, message: lines.join("\n") });
    }
    complaints
}

/// Reads `file.go:12:5: message`, whose column may be missing.
fn located(line: &str) -> Option<Complaint> {
    let (stem, rest) = line.split_once(".go:")?;
    let (position, message) = rest.split_once(": ")?;
    let line = position.split(':').next()?.parse().ok()?;
    Some(Complaint { path: format!("{stem}.go").into(), line, message: message.to_owned() })
}

fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            std::path::Component::ParentDir => _ = normal.pop(),
            other => normal.push(other),
        }
    }
    normal
}
