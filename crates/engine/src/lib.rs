//! Explores a project through its front end, chooses the tests to keep, and makes the report.

mod ask;
mod explore;
mod files;
mod generate;
mod inputs;
mod listing;
mod lost;
mod package;
mod proofs;
mod provenance;
mod reach;
mod reasons;
mod select;
mod target;
mod workshop;

use std::time::Duration;

pub use ask::Model;
pub use generate::{Generated, generate, generate_with};
pub use listing::list_paths;
pub use target::Target;

pub struct Options {
    /// The most wall time for exploring, in the whole run.
    pub budget: Duration,
    pub seed: u64,
    pub jobs: usize,
    /// With none, every branch is a goal.
    pub targets: Vec<Target>,
    pub captures: Vec<traffic::Capture>,
}
