//! The Java front end: loads a Maven or Gradle project, lowers it, runs cases on it, and writes and verifies its tests.

mod build;
pub mod catalog;
pub mod classes;
mod emit;
pub mod facts;
mod gradle;
pub mod load;
pub mod lower;
mod maven;
mod outline;
mod patches;
mod project;
mod record;
pub mod run;
pub mod source;
mod specimens;
mod stash;
mod style;
mod text;
pub mod toolchain;
mod upkeep;
mod written;

pub use project::{Java, JavaProject};
pub use specimens::Specimen;
