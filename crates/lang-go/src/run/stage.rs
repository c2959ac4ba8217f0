//! Where the project's code runs: a copy of its directory, an environment and a confinement.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use api::{Error, Result, Surroundings};
use ir::PackageId;
use sandbox::{Command, Confinement};
use tempfile::TempDir;

use crate::source::Sources;

/// The most that a copy holds. Each file counts as at least [`LEAST_FILE`].
const COPY_LIMIT: u64 = 64 << 20;
const LEAST_FILE: u64 = 16 << 10;
/// What a program may need in order to start at all.
const ESSENTIAL_VARIABLES: [&str; 4] = ["LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "ZONEINFO", "GODEBUG"];

pub(super) struct Stage {
    root: TempDir,
    /// The copy of the module.
    pub module: PathBuf,
    /// The copy of the package's directory.
    directory: PathBuf,
    pub temporary: PathBuf,
    home: PathBuf,
    go_root: PathBuf,
    surroundings: Surroundings,
    enforced: bool,
}

impl Stage {
    pub fn new(sources: &Sources, package: PackageId, surroundings: Surroundings) -> Result<Self> {
        let enforced = match sandbox::confinement_support() {
            Ok(()) => true,
            Err(_) if sources.unconfined => false,
            Err(cause) => {
                let advice = "run on Linux 5.13 or later, or pass --unconfined inside a disposable container";
                return Err(Error::input(cause.to_string(), advice));
            }
        };
        // Paths of different lengths and depths expose results that depend on them.
        let (prefix, module, temporary, home) = match surroundings {
            Surroundings::Here => ("here", "module", "tmp", "home"),
            Surroundings::Elsewhere => ("elsewhere", "src/checkout", "var/temporary", "users/someone"),
        };
        let root = scratch_directory(sources, prefix)?;
        let [module, temporary, home] = [module, temporary, home].map(|name| root.path().join(name));
        let original = sources.package_directory(package);
        let stage = Self {
            directory: module.join(original.strip_prefix(&sources.module.root).unwrap_or(Path::new(""))),
            go_root: sources.toolchain.root.clone(),
            root,
            module,
            temporary,
            home,
            surroundings,
            enforced,
        };
        let mut copier = Copier { package: original, links: enforced, budget: COPY_LIMIT };
        (copier.copy(&sources.module.root, &stage.module).and_then(|()| stage.furnish()))
            .map_err(|cause| Error::internal("copying the package's directory", cause))?;
        Ok(stage)
    }

    /// Code that empties or lists a directory shows itself only if there is something in it.
    fn furnish(&self) -> io::Result<()> {
        for directory in [&self.temporary, &self.home, &self.directory] {
            fs::create_dir_all(directory)?;
        }
        fs::write(self.temporary.join("bystander.tmp"), "")?;
        fs::write(self.home.join("bystander.txt"), "")?;
        if self.surroundings == Surroundings::Elsewhere {
            File::options().append(true).create(true).open(self.directory.join("bystander_test.go"))?;
        }
        Ok(())
    }

    /// A command that runs in the package's copy, with the user's environment.
    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        self.direct(&mut command);
        command
    }

    /// Likewise, with an environment that holds nothing of the user's.
    pub fn bare_command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", &self.home).env("GOROOT", &self.go_root);
        for name in ESSENTIAL_VARIABLES {
            if let Some(value) = std::env::var_os(name) {
                command.env(name, value);
            }
        }
        let settings = match self.surroundings {
            Surroundings::Here => {
                [("PATH", "/usr/bin:/bin"), ("USER", "tester"), ("LANG", "C"), ("TZ", "UTC")]
            }
            Surroundings::Elsewhere => [
                ("PATH", "/opt/bin"),
                ("USER", "someone"),
                ("LANG", "tr_TR.UTF-8"),
                ("TZ", "Pacific/Chatham"),
            ],
        };
        for (name, value) in settings {
            command.env(name, value);
        }
        self.direct(&mut command);
        command
    }

    fn direct(&self, command: &mut Command) {
        command.current_dir(&self.directory).env("PWD", &self.directory);
        command.env("TMPDIR", &self.temporary).env_remove("GOTMPDIR");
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

/// Copies a package's directory. The rest of the module, and whatever passes the budget, is linked.
struct Copier<'a> {
    package: &'a Path,
    /// Without confinement a link would let writes through, so more is copied and the rest left out.
    links: bool,
    budget: u64,
}

impl Copier<'_> {
    fn copy(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        fs::create_dir_all(to)?;
        let Ok(entries) = fs::read_dir(from) else { return Ok(()) };
        let mut entries: Vec<_> =
            entries.flatten().filter_map(|it| Some((it.path(), it.metadata().ok()?))).collect();
        entries.sort_by_cached_key(|(path, metadata)| {
            (!self.package.starts_with(path), metadata.is_dir(), !path.ends_with("testdata"), path.clone())
        });
        for (path, metadata) in entries {
            let name = path.file_name().unwrap_or_default();
            let cost = metadata.len().max(LEAST_FILE);
            let is_wanted = (path.starts_with(self.package) || !self.links)
                && cost <= self.budget
                && ![".git", ".pathsmith", "node_modules", "vendor"].iter().any(|it| name == *it);
            if metadata.is_dir() && (is_wanted || self.package.starts_with(&path)) {
                self.budget = self.budget.saturating_sub(cost);
                self.copy(&path, &to.join(name))?;
            } else if metadata.is_file() && is_wanted && fs::copy(&path, to.join(name)).is_ok() {
                self.budget -= cost;
            } else if self.links {
                symlink(&path, to.join(name))?;
            }
        }
        Ok(())
    }
}
