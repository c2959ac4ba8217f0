//! The directories in which a project's code runs, and what it may do there.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use api::{Error, Result, Surroundings};
use sandbox::Confinement;
use tempfile::TempDir;

pub struct Places {
    root: TempDir,
    /// The stand-in for the module's directory.
    pub module: PathBuf,
    /// The working directory: `module`, or one inside it.
    pub directory: PathBuf,
    pub temporary: PathBuf,
    pub home: PathBuf,
    /// Whether confinement is in force.
    pub enforced: bool,
}

impl Places {
    /// `within` leads from the module to the working directory.
    pub fn new(scratch: &Path, within: &Path, surroundings: Surroundings, unconfined: bool) -> Result<Self> {
        let enforced = match sandbox::confinement_support() {
            Ok(()) => true,
            Err(_) if unconfined => false,
            Err(cause) => {
                let advice = "run on Linux 5.13 or later, or pass --unconfined inside a disposable container";
                return Err(Error::input(cause.to_string(), advice));
            }
        };
        // Paths of different lengths and depths expose results that depend on them.
        let (prefix, names) = match surroundings {
            Surroundings::Here => ("here", ["module", "tmp", "home"]),
            Surroundings::Elsewhere => ("elsewhere", ["src/checkout", "var/temporary", "users/someone"]),
        };
        let root = scratch_directory(scratch, prefix)?;
        let [module, temporary, home] = names.map(|name| root.path().join(name));
        let directory = module.components().chain(within.components()).collect();
        // Code that empties or lists a directory shows itself only if there is something in it.
        for (directory, bystander) in [(&temporary, "bystander.tmp"), (&home, "bystander.txt")] {
            (fs::create_dir_all(directory).and_then(|()| fs::write(directory.join(bystander), "")))
                .map_err(|cause| Error::internal("making a working directory", cause))?;
        }
        Ok(Self { root, module, directory, temporary, home, enforced })
    }

    /// Holds all the others.
    pub fn root(&self) -> &Path {
        self.root.path()
    }

    pub fn confinement<'a>(&self, writable: impl IntoIterator<Item = &'a Path>) -> Confinement {
        Confinement { enforced: self.enforced, ..Confinement::new(writable) }
    }

    /// Text without these paths, which differ from run to run.
    pub fn anonymize(&self, text: &str) -> String {
        let places = [
            (&self.directory, "."),
            (&self.module, "$MODULE"),
            (&self.temporary, "$TMPDIR"),
            (&self.home, "$HOME"),
        ];
        places.iter().fold(text.to_owned(), |text, (path, name)| text.replace(&*path.to_string_lossy(), name))
    }

    /// A nameless file for a process's output.
    pub fn log(&self) -> Result<Arc<File>> {
        let open = || {
            let named = tempfile::NamedTempFile::new_in(self.root())?;
            File::options().read(true).append(true).open(named.path())
        };
        open().map(Arc::new).map_err(|cause| Error::internal("making a log file", cause))
    }
}

/// A new directory with no link in its path.
pub fn scratch_directory(parent: &Path, purpose: &str) -> Result<TempDir> {
    let make = || tempfile::Builder::new().prefix(&format!("{purpose}-")).tempdir_in(parent.canonicalize()?);
    make().map_err(|cause| Error::internal("making a temporary directory", cause))
}
