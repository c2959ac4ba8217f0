//! Sends cases to a warm process that runs them, reads what it observed, and replaces it when it dies.
//!
//! Requests, replies and the trace of the case in progress lie in memory shared with the process, so
//! they can be read after its death. Two pipes carry a byte for each batch. The variables
//! `PATHSMITH_MEMORY`, `PATHSMITH_REQUESTS` and `PATHSMITH_REPLIES` name the three descriptors.

mod insertions;
mod mutable;
mod process;
mod runner;
mod spool;
mod stage;
mod testimony;
mod unprobed;
mod wire;

use std::time::Duration;

use api::{CallableId, Catalog, Depth, End, Error};
use ir::Program;
use sandbox::{Command, Confinement};

pub use insertions::{Splice, Wording, read_witness, switches};
pub use mutable::Mutable;
pub use runner::{Parked, WarmRunner};
pub use spool::Spool;
pub use stage::{Places, scratch_directory};
pub use testimony::{Testimony, failure, listed_types, read_test_file};
pub use unprobed::retire_unprobed;
pub use wire::{Encoder, mutation_number};

/// What one language knows about the process that runs its cases.
pub trait Host: Send {
    fn program(&self) -> &Program;

    fn catalog(&self) -> &Catalog;

    fn command(&self) -> (Command, Confinement);

    fn limits(&self) -> Limits;

    /// The processor time that the whole process may spend on a case.
    fn allowance(&self, callable: CallableId, depth: Depth) -> Duration;

    /// Told of each case that took more than a moment.
    fn note_slow(&self, _callable: CallableId, _end: &End, _spent: Duration) {}

    /// A forbidden attempt, without the paths that differ from run to run.
    fn anonymize(&self, attempt: &str) -> String;

    /// Why the process exited with this code, given the last of its standard error.
    fn explain_exit(&self, code: i32, log: &str) -> End;

    /// The error for a process that ended before it was ready.
    fn explain_failed_start(&self, end: End, log: &str) -> Error;
}

#[derive(Clone, Copy)]
pub struct Limits {
    /// The longest that a case may leave every thread waiting.
    pub stall: Duration,
    /// For platforms that do not say what a process is doing, and for machines that have all but stopped.
    pub wall: Duration,
    /// A case that maps this many more bytes is not waited for.
    pub growth: u64,
    /// Whether a forbidden attempt is the runtime's own doing, and so not the case's.
    pub is_harmless: fn(&str) -> bool,
}
