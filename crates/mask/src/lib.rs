//! Finds personal data and secrets in recorded values, and replaces them. `docs/masking.md` is the manual.

mod holdback;
mod key;
mod kind;
mod masker;
mod rules;

pub use holdback::Holdback;
pub use key::Key;
pub use kind::Kind;
pub use masker::Masker;
pub use rules::{FieldPattern, Mode, Rule, Rules};
