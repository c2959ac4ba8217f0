//! Where the project's code runs: a copy of its directory, an environment and a confinement.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use api::{Error, Result, Surroundings};
use driver::Places;
use ir::PackageId;
use sandbox::Command;

use crate::source::Sources;

/// The most that a copy holds. Each file counts as at least [`LEAST_FILE`].
const COPY_LIMIT: u64 = 64 << 20;
const LEAST_FILE: u64 = 16 << 10;
/// What a program may need in order to start at all.
const ESSENTIAL_VARIABLES: [&str; 4] = ["LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "ZONEINFO", "GODEBUG"];

pub(super) struct Stage {
    pub places: Places,
    go_root: PathBuf,
    surroundings: Surroundings,
}

impl Stage {
    pub fn new(sources: &Sources, package: PackageId, surroundings: Surroundings) -> Result<Self> {
        let original = sources.package_directory(package);
        let root = &sources.packages[package.index()].module_root;
        let within = original.strip_prefix(root).unwrap_or(Path::new(""));
        let places = Places::new(sources.scratch.path(), within, surroundings, sources.unconfined)?;
        let mut copier = Copier { package: original, links: places.enforced, budget: COPY_LIMIT };
        let stage = Self { places, go_root: sources.toolchain.root.clone(), surroundings };
        (copier.copy(root, &stage.places.module).and_then(|()| stage.furnish()))
            .map_err(|cause| Error::internal("copying the package's directory", cause))?;
        Ok(stage)
    }

    /// Exposes code that lists its own directory.
    fn furnish(&self) -> io::Result<()> {
        let directory = &self.places.directory;
        fs::create_dir_all(directory)?;
        if self.surroundings == Surroundings::Elsewhere {
            File::options().append(true).create(true).open(directory.join("bystander_test.go"))?;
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
        command.env_clear().env("HOME", &self.places.home).env("GOROOT", &self.go_root);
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
        command.current_dir(&self.places.directory).env("PWD", &self.places.directory);
        command.env("TMPDIR", &self.places.temporary).env_remove("GOTMPDIR");
    }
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
