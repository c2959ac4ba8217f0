//! Finds personal data and secrets in recorded values, and replaces them. `docs/masking.md` is the manual.

mod checksum;
mod detect;
mod encoded;
mod field;
mod holdback;
mod key;
mod kind;
mod letters;
mod masker;
mod memory;
mod pass;
mod place;
mod record;
mod replace;
mod rules;
mod scalars;
mod text;
mod walk;
mod words;

pub use holdback::Holdback;
pub use key::Key;
pub use kind::Kind;
pub use masker::Masker;
pub use rules::{FieldPattern, Mode, Rule, Rules};
