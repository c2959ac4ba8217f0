//! Asks a language model, and shows it no business names. This crate knows no syntax trees, runners or solver.

mod simplify;

pub use simplify::{JOINER, Names, Simplified, Simplifier, TARGET_MARK};
