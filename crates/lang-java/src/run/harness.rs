//! Prepares all that is needed to run one package's cases.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use api::{Catalog, Error, Harness, Result, Runner, Surroundings};
use ir::PackageId;
use tempfile::TempDir;

use super::stage::Stage;
use super::{compile, host, registry};
use crate::source::Sources;

/// All that a package's runners share.
pub(super) struct Built {
    pub catalog: Catalog,
    pub package_table: Vec<u8>,
    directory: TempDir,
    /// Last, since it owns the directory that holds the others' files.
    pub sources: Arc<Sources>,
}

struct JavaHarness(Arc<Built>);

pub fn harness(sources: &Arc<Sources>, package: PackageId) -> Result<Box<dyn Harness>> {
    let module = sources.module_index(package);
    let mut catalog = sources.catalog(package).clone();
    driver::retire_unprobed(&sources.program, &compile::probed(sources, module)?.refused, &mut catalog);
    // The modules that it needs are compiled now, and not in the time for exploring.
    compile::probed_path(sources, module)?;
    let built = Built {
        package_table: registry::package_table(sources, &catalog),
        catalog,
        directory: driver::scratch_directory(sources.scratch.path(), "harness")?,
        sources: Arc::clone(sources),
    };
    let shared = sources.builds.program_table.get((), || Ok(registry::program_table(sources)))?;
    let patches = registry::patch_table(sources, &sources.modules[module]);
    fs::write(built.registry(), [&shared[..], &patches, &built.package_table].concat())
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

    fn start_warm(&self) -> Result<Box<dyn Runner>> {
        Ok(Box::new(host::start_warm(Arc::clone(&self.0))?))
    }
}

impl Built {
    pub fn registry(&self) -> PathBuf {
        self.directory.path().join("registry")
    }

    pub fn module(&self) -> usize {
        self.sources.module_index(self.catalog.package)
    }

    pub fn stage(&self, surroundings: Surroundings) -> Result<Arc<Stage>> {
        let (sources, module) = (&*self.sources, self.module());
        sources.builds.stages.get((module, surroundings as usize), || {
            Stage::new(
                sources,
                &sources.modules[module],
                &compile::probed_path(sources, module)?,
                surroundings,
            )
        })
    }
}
