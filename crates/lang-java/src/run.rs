//! Builds and runs the project's code: always confined, and never in the user's tree.

mod compile;
mod coverage;
mod harness;
mod host;
mod programs;
mod recorded;
mod registry;
pub(crate) mod rehearsal;
mod stage;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use api::Result;

pub(crate) use compile::{compile_probed, probed_path};
pub(crate) use coverage::coverage_of;
pub use coverage::existing_coverage;
pub use harness::harness;
pub(crate) use recorded::record_tests;

/// What is built once for a whole run. Modules go by their index.
#[derive(Default)]
pub(crate) struct Builds {
    /// Stands for what the modules' plain classes were compiled from, if they may be kept for a later run.
    pub compiled: Option<crate::stash::Key>,
    pub verifier: crate::emit::Spare,
    programs: Once<(), programs::Programs>,
    probed: Once<usize, compile::Probed>,
    tests: Once<usize, PathBuf>,
    recorders: Once<usize, PathBuf>,
    program_table: Once<(), Vec<u8>>,
    /// Declared before the stages, so that the JVMs end before their directories go.
    waiting: Mutex<Vec<host::Waiting>>,
    /// Confined runners cannot write there, so one for each module and kind of surroundings serves them all.
    stages: Once<(usize, usize), stage::Stage>,
    /// What stands in for each test file that a refresh is going to change.
    pub assumed: Mutex<BTreeMap<PathBuf, PathBuf>>,
}

/// The directory that holds the probes' classes, and those of the witness for generated tests.
pub(crate) fn witness_classes(sources: &crate::source::Sources) -> Result<PathBuf> {
    Ok(programs::programs(sources)?.classes.clone())
}

/// Values that are made on first use, one at a time. A failure is not kept.
struct Once<K, V>(Mutex<BTreeMap<K, Arc<V>>>);

impl<K, V> Default for Once<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Ord, V> Once<K, V> {
    fn get(&self, key: K, make: impl FnOnce() -> Result<V>) -> Result<Arc<V>> {
        let mut made = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = made.get(&key) {
            return Ok(Arc::clone(value));
        }
        Ok(Arc::clone(made.entry(key).or_insert(Arc::new(make()?))))
    }
}
