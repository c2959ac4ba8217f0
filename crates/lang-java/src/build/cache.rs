//! Keeps what a build tool said of a project.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::{Build, Copy, Tool};
use crate::source::Module;
use crate::toolchain::{Toolchain, cache_directory, on_path};

const VERSION: u32 = 3;

/// Its file; `None` if there is no cache.
pub(super) struct Entry(Option<PathBuf>);

impl Entry {
    /// `fingerprint` stands for the build's own files and settings.
    pub fn new(tool: Tool, jdk: &Toolchain, root: &Path, fingerprint: u64) -> Self {
        let (mut hasher, (installed, wrapper)) = (DefaultHasher::new(), tool.programs());
        let program = on_path(installed).and_then(|path| path.canonicalize().ok());
        (&jdk.home, root, fingerprint, program, root.join(wrapper).is_file()).hash(&mut hasher);
        (env::var_os("HOME"), include_str!("options.rs"), include_str!("libraries.rs")).hash(&mut hasher);
        let name = format!("{tool:?}-{VERSION}-{:016x}.json", hasher.finish()).to_lowercase();
        Self(cache_directory().map(|cache| cache.join(name)))
    }

    pub fn recall(&self) -> Option<(Build, Vec<Module>)> {
        let answer: (Build, Vec<Module>) = serde_json::from_slice(&fs::read(self.0.as_ref()?).ok()?).ok()?;
        let processors = answer.1.iter().flat_map(|it| &it.processor_options).flat_map(env::split_paths);
        let libraries = answer.1.iter().flat_map(|it| it.class_path.iter().chain(&it.test_class_path));
        let mut jars =
            libraries.cloned().chain(processors).filter(|it| it.extension().is_some_and(|it| it == "jar"));
        let is_complete = jars.all(|jar| jar.is_file());
        is_complete.then_some(answer)
    }

    pub fn remember(&self, build: &Build, modules: &[Module], copy: &Copy) -> io::Result<()> {
        let json = serde_json::to_string(&(build, modules))?;
        // What the build generates depends on more than its own files, and lasts only as long as the copy.
        let Some(path) = self.0.as_ref().filter(|_| !json.contains(copy.name())) else { return Ok(()) };
        let directory = path.parent().unwrap_or(path);
        fs::create_dir_all(directory)?;
        let file = tempfile::NamedTempFile::new_in(directory)?;
        fs::write(&file, json)?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    }
}
