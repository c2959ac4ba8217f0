//! The Go front end: loads a module, lowers it, runs cases on it, and writes and verifies its tests.

pub mod catalog;
pub mod command;
mod database;
pub mod emit;
mod equip;
pub mod facts;
mod http;
mod implicit;
pub mod load;
pub mod lower;
mod outline;
mod patches;
mod project;
mod record;
pub mod run;
pub mod source;
mod style;
pub mod syntax;
mod text;
pub mod toolchain;
mod upkeep;
mod written;

pub use project::{Go, GoProject};
