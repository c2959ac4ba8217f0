//! The Go front end: loads a module, lowers it, runs cases on it, and writes and verifies its tests.

pub mod facts;
pub mod syntax;
