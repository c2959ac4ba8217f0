//! Builds the program that runs one package's cases.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use api::{Catalog, Error, Harness, Result, Runner, Surroundings};
use ir::PackageId;

use super::host::{self, Pace};
use super::overlay::Executable;
use super::probes::Probes;
use super::registry::{self, Entry, Registry};
use super::requests::WithRequests;
use super::stage::Stage;
use super::startup::Offline;
use crate::catalog;
use crate::source::Sources;

const REGISTRY_FILE: &str = "pathsmith_registry_test.go";
const GLOBALS_FILE: &str = "pathsmith_globals.go";

/// All that a package's runners share.
pub(super) struct Built {
    pub catalog: Catalog,
    pub executable: Executable,
    pub pace: Pace,
    /// Runners cannot write there, so one for each kind of surroundings serves them all.
    stages: [Mutex<Option<Arc<Stage>>>; 2],
    /// Last, since it owns the directory that holds the others' files.
    pub sources: Arc<Sources>,
}

struct GoHarness(Arc<Built>);

pub fn harness(sources: &Arc<Sources>, package: PackageId) -> Result<Box<dyn Harness>> {
    let mut catalog = catalog::build(sources, package);
    let executable = build(sources, &mut catalog)?;
    let pace = Pace::new(catalog.callables.len());
    let built = Built { catalog, executable, pace, stages: Default::default(), sources: Arc::clone(sources) };
    Ok(Box::new(GoHarness(Arc::new(built))))
}

impl Harness for GoHarness {
    fn catalog(&self) -> &Catalog {
        &self.0.catalog
    }

    fn start(&self, surroundings: Surroundings) -> Result<Box<dyn Runner>> {
        let runner = host::start(Arc::clone(&self.0), surroundings)?;
        let attempt = runner.attempt_at_start();
        let runner = WithRequests { runner, built: Arc::clone(&self.0) };
        match attempt.as_deref() {
            Some(sandbox::NETWORK) => Ok(Box::new(Offline::new(runner, Arc::clone(&self.0)))),
            _ => Ok(Box::new(runner)),
        }
    }
}

impl Built {
    pub fn stage(&self, surroundings: Surroundings) -> Result<Arc<Stage>> {
        let mut stage = self.stages[surroundings as usize].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(stage) = &*stage {
            return Ok(Arc::clone(stage));
        }
        let made = Stage::new(&self.sources, self.catalog.package, surroundings)?;
        Ok(Arc::clone(stage.insert(Arc::new(made))))
    }
}

/// Drops whatever does not compile, until the rest does.
fn build(sources: &Sources, catalog: &mut Catalog) -> Result<Executable> {
    let registry_path = sources.package_directory(catalog.package).join(REGISTRY_FILE);
    let mut probes = Probes::new(sources);
    loop {
        let registry = Registry::new(sources, catalog);
        let mut overlay = probes.overlay(catalog.package);
        overlay.hide_existing_tests();
        overlay.put(registry_path.clone(), &registry.text);
        for package in sources.program.package_ids() {
            if let Some(text) = registry::globals(sources, package) {
                overlay.put(sources.package_directory(package).join(GLOBALS_FILE), text);
            }
        }
        let complaints = match overlay.build()? {
            Ok(executable) => {
                driver::retire_unprobed(&sources.program, &probes.refused, catalog);
                return Ok(executable);
            }
            Err(complaints) => complaints,
        };
        if probes.withdraw(&complaints) {
            continue;
        }
        let broken: BTreeMap<_, _> = (complaints.iter().filter(|it| it.path == registry_path))
            .flat_map(|it| registry.entries_at(it.line).into_iter().map(|entry| (entry, it.message.as_str())))
            .collect();
        if broken.is_empty() {
            let shown: Vec<_> = complaints.iter().take(5).map(ToString::to_string).collect();
            return Err(Error::internal("building the harness", shown.join("\n")));
        }
        // From the last, so that the ids of the callables yet to go stay as they are.
        for (entry, reason) in broken.into_iter().rev() {
            drop_entry(catalog, entry, reason);
        }
    }
}

fn drop_entry(catalog: &mut Catalog, entry: Entry, reason: &str) {
    match entry {
        Entry::Callable(id) => {
            let dropped = catalog.callables.remove(id.0 as usize);
            let remains = catalog.callables.iter().any(|other| other.function == dropped.function);
            if let Some(function) = dropped.function.filter(|_| dropped.focal && !remains) {
                catalog.uncallable.insert(function, format!("a call of it does not compile: {reason}"));
            }
        }
        Entry::Type(ty) => {
            catalog.recipes.remove(&ty);
            for recipe in catalog.recipes.values_mut() {
                recipe.implementations.retain(|other| *other != ty);
            }
        }
        Entry::Variable(global) => _ = catalog.variables.remove(&global),
        Entry::Patch(global) => _ = catalog.patches.remove(&global),
        Entry::Fake(ty) => _ = catalog.recipes.entry(ty).and_modify(|recipe| recipe.fakeable = false),
    }
}
