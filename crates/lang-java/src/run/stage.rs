//! Where the project's code runs: a stand-in for its module's directory, a JVM's options and a confinement.

use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use api::{Error, Result, Surroundings};
use sandbox::{Command, Confinement};
use tempfile::TempDir;

use super::programs::{joined, programs};
use crate::source::{Module, Sources};
use crate::toolchain::{QUICK_START, class_path};

const OPTIONS: [&str; 9] = [
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:+UnlockDiagnosticVMOptions",
    // The runner edits static initializers, and does not write their stack maps anew.
    "-XX:-BytecodeVerificationRemote",
    "-XX:+SuppressFatalErrorMessage",
    "-XX:+DisableAttachMechanism",
    "-Xrs",
    "-Djava.awt.headless=true",
    // Most methods are called too seldom to repay a generated accessor.
    "-Dsun.reflect.inflationThreshold=2147483647",
    "-Djdk.reflect.useNativeAccessorOnly=true",
];
/// Stock tests are verified far east of Greenwich, so this is west of it.
const ELSEWHERE: [&str; 7] = [
    "-Duser.language=tr",
    "-Duser.country=TR",
    "-Duser.timezone=America/St_Johns",
    "-Duser.name=someone",
    "-Dfile.encoding=ISO-8859-9",
    "-XX:+UnlockExperimentalVMOptions",
    "-XX:hashCode=0",
];
const HERE: [&str; 4] =
    ["-Duser.language=en", "-Duser.country=US", "-Duser.timezone=UTC", "-Duser.name=tester"];

pub(super) struct Stage {
    root: TempDir,
    /// The working directory. It holds links to what the module's holds.
    pub directory: PathBuf,
    pub temporary: PathBuf,
    home: PathBuf,
    /// Holds the class path, which may be too long for a command line.
    pub class_path_file: PathBuf,
    java: Command,
    enforced: bool,
}

impl Stage {
    pub fn new(
        sources: &Sources,
        module: &Module,
        entries: &[PathBuf],
        surroundings: Surroundings,
    ) -> Result<Self> {
        let enforced = match sandbox::confinement_support() {
            Ok(()) => true,
            Err(_) if sources.unconfined => false,
            Err(cause) => {
                let advice = "run on Linux 5.13 or later, or pass --unconfined inside a disposable container";
                return Err(Error::input(cause.to_string(), advice));
            }
        };
        // Paths of different lengths and depths expose results that depend on them.
        let (names, options, path) = match surroundings {
            Surroundings::Here => (["module", "tmp", "home"], &HERE[..], "/usr/bin:/bin"),
            Surroundings::Elsewhere => {
                (["src/checkout", "var/temporary", "users/someone"], &ELSEWHERE[..], "/opt/bin")
            }
        };
        let root = scratch_directory(sources, "stage")?;
        let [directory, temporary, home] = names.map(|name| root.path().join(name));
        let mut java = sources.toolchain.java();
        java.env_clear()
            .env("HOME", &home)
            .env("PATH", path)
            .env("LANG", "C.UTF-8")
            .env("TMPDIR", &temporary);
        // Each of a JVM's threads would otherwise reserve memory of its own.
        java.env("MALLOC_ARENA_MAX", "2").current_dir(&directory);
        java.args(QUICK_START).args(OPTIONS).args(options).args(programs(sources)?.options());
        java.arg(joined("-Duser.home=", &home)).arg(joined("-Djava.io.tmpdir=", &temporary));
        java.args(module.compiler_options.iter().filter(|option| *option == "--enable-preview"));
        let class_path_file = root.path().join("class-path");
        let stage = Self { root, directory, temporary, home, class_path_file, java, enforced };
        stage
            .furnish(module, entries)
            .map_err(|cause| Error::internal("making a working directory", cause))?;
        Ok(stage)
    }

    fn furnish(&self, module: &Module, entries: &[PathBuf]) -> io::Result<()> {
        // Code that empties or lists a directory shows itself only if there is something in it.
        for directory in [&self.temporary, &self.home, &self.directory.join("target")] {
            fs::create_dir_all(directory)?;
            fs::write(directory.join("bystander.txt"), "")?;
        }
        // Without confinement a link would let writes through.
        for entry in fs::read_dir(&module.root)?.flatten().filter(|_| self.enforced) {
            if !["target", ".git", ".pathsmith"].iter().any(|name| entry.file_name() == *name) {
                symlink(entry.path(), self.directory.join(entry.file_name()))?;
            }
        }
        fs::write(&self.class_path_file, class_path(entries).as_bytes())
    }

    /// Lacks only the size of its heap, and its main class.
    pub fn java(&self) -> Command {
        self.java.clone()
    }

    pub fn confinement<'a>(&self, writable: impl IntoIterator<Item = &'a Path>) -> Confinement {
        Confinement { enforced: self.enforced, ..Confinement::new(writable) }
    }

    /// Text without this stage's own paths, which differ from run to run.
    pub fn anonymize(&self, text: &str) -> String {
        let places = [(&self.directory, "."), (&self.temporary, "$TMPDIR"), (&self.home, "$HOME")];
        places.iter().fold(text.to_owned(), |text, (path, name)| text.replace(&*path.to_string_lossy(), name))
    }

    /// A nameless file for a process's output.
    pub fn log(&self) -> Result<Arc<File>> {
        let open = || {
            let named = tempfile::NamedTempFile::new_in(self.root.path())?;
            File::options().read(true).append(true).open(named.path())
        };
        open().map(Arc::new).map_err(|cause| Error::internal("making a log file", cause))
    }
}

pub(super) fn scratch_directory(sources: &Sources, purpose: &str) -> Result<TempDir> {
    let make = || {
        let parent = sources.scratch.path().canonicalize()?;
        tempfile::Builder::new().prefix(&format!("{purpose}-")).tempdir_in(parent)
    };
    make().map_err(|cause| Error::internal("making a temporary directory", cause))
}
