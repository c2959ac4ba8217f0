//! Builds and runs the project's code: always confined, and never in the user's tree.

mod overlay;
mod stage;
pub mod stock;
