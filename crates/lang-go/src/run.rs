//! Builds and runs the project's code: always confined, and never in the user's tree.

mod coverage;
mod harness;
mod overlay;
mod probes;
mod process;
mod registry;
mod runner;
mod stage;
pub mod stock;
mod wire;

pub use coverage::existing_coverage;
pub use harness::harness;
