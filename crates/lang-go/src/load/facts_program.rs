//! Builds, caches and runs the Go program that reports type facts.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

pub use api::cache_directory;
use api::{Error, Result};
use sandbox::Command;
use serde::Serialize;

use crate::source::Sources;
use crate::toolchain::Toolchain;

macro_rules! embed {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../../../instrumentation/go/facts/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = embed!(
    "cgo.go",
    "file.go",
    "generics.go",
    "inspect.go",
    "keys.go",
    "main.go",
    "members.go",
    "outline.go",
    "platform.go",
    "table.go",
    "wire.go"
);
const TIME_LIMIT: Duration = Duration::from_secs(3600);

/// The fields of these three are explained in the program's main.go.
#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Request {
    pub output: PathBuf,
    pub outlines: PathBuf,
    pub standard: Vec<String>,
    pub exports: BTreeMap<String, String>,
    pub units: Vec<Unit>,
    pub helpers: Vec<&'static str>,
    pub members: Vec<Member>,
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Unit {
    pub path: String,
    pub go_version: String,
    pub files: Vec<PathBuf>,
    pub import_map: BTreeMap<String, String>,
    pub own: bool,
    pub first_file: usize,
    pub other_files: Vec<PathBuf>,
    pub cgo_output: Vec<PathBuf>,
}

#[derive(Serialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Member {
    pub package: &'static str,
    pub name: &'static str,
}

/// Gives the records that the program wrote.
pub(super) fn run(sources: &Sources, request: &Request) -> Result<Vec<u8>> {
    const DOING: &str = "type-checking the project";
    let program = match cache_directory().map(|cache| build(&sources.toolchain, &cache)) {
        Some(Ok(program)) => program,
        // A cache that cannot be written costs only time.
        _ => build(&sources.toolchain, sources.scratch.path())?,
    };
    let input = serde_json::to_vec(request).map_err(|cause| Error::internal(DOING, cause))?;
    succeed(Command::new(program).stdin_bytes(input), DOING)?;
    let records = fs::read(&request.output).map_err(|cause| Error::internal(DOING, cause))?;
    fs::remove_file(&request.output).map_err(|cause| Error::internal(DOING, cause))?;
    Ok(records)
}

fn build(toolchain: &Toolchain, cache: &Path) -> Result<PathBuf> {
    const DOING: &str = "building the type checker";
    let failed = |cause| Error::internal(DOING, cause);
    let mut hasher = DefaultHasher::new();
    (FILES, &toolchain.version, &toolchain.root, env::consts::OS, env::consts::ARCH).hash(&mut hasher);
    let program = cache.join(format!("go-facts-{:016x}{}", hasher.finish(), env::consts::EXE_SUFFIX));
    if program.is_file() {
        return Ok(program);
    }
    fs::create_dir_all(cache).map_err(failed)?;
    let work = tempfile::Builder::new().prefix("build-").tempdir_in(cache).map_err(failed)?;
    // The go line turns on all that this toolchain's go/types can do, such as generic aliases.
    let go_mod = format!("module facts\n\ngo 1.{}\n", toolchain.minor);
    for (name, text) in FILES.iter().chain(&[("go.mod", go_mod.as_str())]) {
        fs::write(work.path().join(name), text).map_err(failed)?;
    }
    let mut go = toolchain.go(work.path());
    go.env("GOWORK", "off").env("GOFLAGS", "-buildvcs=false");
    succeed(go.args(["build", "-ldflags=-s -w", "-o", "built"]), DOING)?;
    // Renaming is atomic, so that runs which race here all find a whole program.
    fs::rename(work.path().join("built"), &program).map_err(failed)?;
    Ok(program)
}

fn succeed(command: &mut Command, doing: &str) -> Result<()> {
    let output = command.timeout(TIME_LIMIT).output().map_err(|cause| Error::internal(doing, cause))?;
    match output.status.success() {
        true => Ok(()),
        false => Err(Error::internal(doing, String::from_utf8_lossy(&output.stderr).trim())),
    }
}
