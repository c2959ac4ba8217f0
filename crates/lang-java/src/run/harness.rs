//! Prepares all that is needed to run one package's cases.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use api::{Catalog, Error, Harness, Result, Runner, Surroundings};
use ir::PackageId;
use tempfile::TempDir;

use super::stage::Stage;
use super::{Once, compile, host, registry};
use crate::source::Sources;

/// All that a package's runners share.
pub(super) struct Built {
    pub catalog: Catalog,
    class_path: Vec<PathBuf>,
    directory: TempDir,
    /// Runners cannot write there, so one for each kind of surroundings serves them all.
    stages: Once<usize, Stage>,
    /// Last, since it owns the directory that holds the others' files.
    pub sources: Arc<Sources>,
}

struct JavaHarness(Arc<Built>);

pub fn harness(sources: &Arc<Sources>, package: PackageId) -> Result<Box<dyn Harness>> {
    let module = sources.module_index(package);
    let mut catalog = sources.catalog(package).clone();
    driver::retire_unprobed(&sources.program, &compile::probed(sources, module)?.refused, &mut catalog);
    let built = Built {
        catalog,
        class_path: compile::probed_path(sources, module)?,
        directory: driver::scratch_directory(sources.scratch.path(), "harness")?,
        stages: Once::default(),
        sources: Arc::clone(sources),
    };
    let shared = sources.builds.program_table.get((), || Ok(registry::program_table(sources)))?;
    fs::write(built.registry(), [&shared[..], &registry::package_table(sources, &built.catalog)].concat())
        .map_err(|cause| Error::internal("writing the harness", cause))?;
    Ok(Box::new(JavaHarness(Arc::new(built))))
}

impl Harness for JavaHarness {
    fn catalog(&self) -> &Catalog {
        &self.0.catalog
    }

    fn start(&self, surroundings: Surroundings) -> Result<Box<dyn Runner>> {
        Ok(Box::new(host::start(Arc::clone(&self.0), surroundings)?))
    }
}

impl Built {
    pub fn registry(&self) -> PathBuf {
        self.directory.path().join("registry")
    }

    pub fn stage(&self, surroundings: Surroundings) -> Result<Arc<Stage>> {
        let module = self.sources.module(self.catalog.package);
        self.stages
            .get(surroundings as usize, || Stage::new(&self.sources, module, &self.class_path, surroundings))
    }
}
