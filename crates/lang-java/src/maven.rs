//! Asks Maven how it builds a project.
//!
//! Maven runs on a copy, as far as `test-compile`, and its debug log tells how each plugin was configured.
//! That needs no plugin which the project does not use already, so it works offline.

mod command;
mod equip;
mod log;
mod modules;
mod poms;
mod skipping;
mod surefire;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use api::{Error, Result};
use sandbox::Command;

use crate::build::Build;
use crate::source::Module;
use crate::toolchain::{MAVEN_ADVICE, Toolchain, cache_directory, on_path};

pub(crate) use command::test_command;
pub(crate) use equip::missing_dependencies;
pub use surefire::Surefire;

const TIME_LIMIT: Duration = Duration::from_secs(1800);
/// Checks that have no bearing on what compiles, and some of which need the repository's history.
const SKIPPED: [&str; 12] = [
    "maven.test.skip",
    "checkstyle.skip",
    "enforcer.skip",
    "fmt.skip",
    "formatter.skip",
    "jacoco.skip",
    "license.skip",
    "maven.buildNumber.skip",
    "maven.gitcommitid.skip",
    "rat.skip",
    "spotless.check.skip",
    "spring-javaformat.skip",
];

/// The modules of the build that `directory` lies in, each after its dependencies. A module's `classes`, there
/// and on class paths, is Maven's own output directory.
pub(crate) fn modules(
    toolchain: &Toolchain,
    directory: &Path,
    scratch: &Path,
) -> Result<(Build, Vec<Module>)> {
    let nearest = directory.ancestors().find(|it| it.join("pom.xml").is_file()).ok_or_else(|| {
        let cause = format!("there is no pom.xml in {} or above it", directory.display());
        Error::input(cause, "name a Maven project's directory")
    })?;
    let root = reactor_root(nearest);
    let only =
        nearest.strip_prefix(root).ok().filter(|_| nearest != root && listed_modules(nearest).is_empty());
    let files = project_files(root).map_err(|cause| unreadable(root, &cause))?;
    let name = format!("maven-2-{:016x}.json", fingerprint(toolchain, root, only, &files));
    let cache = cache_directory().map(|cache| cache.join(name));
    if let Some(answer) = cache.as_deref().and_then(recall) {
        return Ok(answer);
    }
    let copy = copy_project(root, &files, scratch).map_err(|cause| unreadable(root, &cause))?;
    let (log, uses_wrapper) = run(toolchain, root, &copy, only, false)?;
    let mut executions = log::executions(&log);
    // Only a real compilation resolves the processors that a pom lists.
    if executions.iter().any(|it| !it.list("annotationProcessorPaths").is_empty()) {
        executions = log::executions(&run(toolchain, root, &copy, only, true)?.0);
    }
    let modules = modules::assemble(&executions, &log, &copy, root);
    let build = Build { root: root.to_owned(), uses_wrapper };
    // Generated sources depend on more than the poms, and last only as long as the copy.
    if let Some(cache) = cache.filter(|_| modules.iter().all(|it| it.generated_roots.is_empty())) {
        remember(&cache, &build, &modules).ok();
    }
    Ok((build, modules))
}

fn unreadable(root: &Path, cause: &io::Error) -> Error {
    Error::input(format!("cannot read {}: {cause}", root.display()), "check the permissions of its files")
}

/// The outermost directory whose pom builds this one.
fn reactor_root(module: &Path) -> &Path {
    let lists = |above: &&Path| listed_modules(above).iter().any(|listed| listed == module);
    module.ancestors().skip(1).find(lists).map_or(module, reactor_root)
}

fn listed_modules(directory: &Path) -> Vec<PathBuf> {
    let pom = fs::read(directory.join("pom.xml")).unwrap_or_default();
    (String::from_utf8_lossy(&pom).split("<module>").skip(1))
        .filter_map(|rest| Some(rest.split_once("</module>")?.0.trim().trim_end_matches("pom.xml")))
        .filter_map(|name| directory.join(name).canonicalize().ok())
        .collect()
}

/// Sorted and relative, without build output or version control.
fn project_files(root: &Path) -> io::Result<Vec<PathBuf>> {
    let (mut files, mut pending) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(directory) = pending.pop() {
        let is_module = root.join(&directory).join("pom.xml").is_file();
        for entry in fs::read_dir(root.join(&directory))? {
            let entry = entry?;
            let name = entry.file_name();
            if entry.file_type()?.is_dir() {
                if !(name == ".git" || name == "node_modules" || is_module && name == "target") {
                    pending.push(directory.join(name));
                }
            } else if entry.path().is_file() {
                files.push(directory.join(name));
            }
        }
    }
    files.sort();
    Ok(files)
}

fn fingerprint(toolchain: &Toolchain, root: &Path, only: Option<&Path>, files: &[PathBuf]) -> u64 {
    let mut hasher = DefaultHasher::new();
    (include_str!("maven/modules.rs"), &toolchain.home, root, only).hash(&mut hasher);
    ["MAVEN_ARGS", "MAVEN_OPTS", "HOME"].map(env::var_os).hash(&mut hasher);
    let configuration = files.iter().filter(|file| file.ends_with("pom.xml") || file.starts_with(".mvn"));
    for file in configuration.map(PathBuf::as_path).chain([Path::new("../pom.xml")]) {
        (file, fs::read(root.join(file)).ok()).hash(&mut hasher);
    }
    let settings = env::var_os("HOME").map(|home| Path::new(&home).join(".m2/settings.xml"));
    settings.and_then(|file| file.metadata().ok()?.modified().ok()).hash(&mut hasher);
    hasher.finish()
}

fn recall(cache: &Path) -> Option<(Build, Vec<Module>)> {
    let (build, modules): (Build, Vec<Module>) = serde_json::from_slice(&fs::read(cache).ok()?).ok()?;
    let entries = modules.iter().flat_map(|module| &module.test_class_path);
    let complete = entries.filter(|it| it.extension().is_some_and(|it| it == "jar")).all(|jar| jar.is_file());
    complete.then_some((build, modules))
}

fn remember(cache: &Path, build: &Build, modules: &[Module]) -> io::Result<()> {
    let directory = cache.parent().unwrap_or(cache);
    fs::create_dir_all(directory)?;
    let file = tempfile::NamedTempFile::new_in(directory)?;
    fs::write(&file, serde_json::to_vec(&(build, modules))?)?;
    file.persist(cache).map(drop).map_err(|failure| failure.error)
}

fn copy_project(root: &Path, files: &[PathBuf], scratch: &Path) -> io::Result<PathBuf> {
    let copy = scratch.canonicalize()?.join("maven/project");
    let parent_pom = Some(Path::new("../pom.xml")).filter(|pom| root.join(pom).is_file());
    for file in files.iter().map(PathBuf::as_path).chain(parent_pom) {
        let target = copy.join(file);
        target.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::copy(root.join(file), target)?;
    }
    Ok(copy)
}

/// Gives the log, and whether the wrapper wrote it.
fn run(
    toolchain: &Toolchain,
    root: &Path,
    copy: &Path,
    only: Option<&Path>,
    compile: bool,
) -> Result<(String, bool)> {
    let wrapper = copy.join("mvnw").is_file().then(|| {
        let mut command = Command::new("sh");
        command.arg("./mvnw");
        (command, true)
    });
    let mut failure = Error::input("Maven was not found", MAVEN_ADVICE);
    for (mut maven, is_wrapper) in
        wrapper.into_iter().chain(on_path("mvn").map(|it| (Command::new(it), false)))
    {
        maven.args(["--batch-mode", "-X", "-T1", "-Dstyle.color=never"]);
        maven.args(SKIPPED.map(|property| format!("-D{property}=true")));
        maven.arg(format!("-Dmaven.main.skip={}", !compile));
        if let Some(module) = only {
            maven.args(["--also-make", "--projects"]).arg(module);
        }
        maven.arg("test-compile").current_dir(copy).env("PWD", copy).env("JAVA_HOME", &toolchain.home);
        let output =
            maven.timeout(TIME_LIMIT).output().map_err(|cause| Error::internal("running Maven", cause))?;
        let text = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
        if output.status.success() {
            return Ok((text.into_owned(), is_wrapper));
        }
        let reason = log::failure(&text).replace(&*copy.to_string_lossy(), &root.to_string_lossy());
        let advice = format!("make `mvn test-compile` succeed in {}", root.display());
        failure = Error::input(format!("Maven cannot build the project: {reason}"), advice);
        // A wrapper that could not fetch its Maven is no reason not to try the installed one.
        if text.contains("Scanning for projects") {
            break;
        }
    }
    Err(failure)
}
