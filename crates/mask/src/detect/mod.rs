//! Finds personal data and secrets in one plain text.

mod fit;
mod labels;
mod numbers;
mod people;
mod secrets;

use std::ops::Range;

pub use fit::fitting;
pub use labels::labelled;
pub use secrets::{is_jwt, is_random};

use crate::Kind;
use crate::field::Hint;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub range: Range<usize>,
    pub kind: Kind,
}

/// What a text has in it. Most texts are ruled out for most detectors by this one pass.
#[derive(Clone, Copy, Default)]
pub struct Census {
    pub digits: usize,
    pub capitals: usize,
    pub colons: usize,
    pub has_at: bool,
    pub has_space: bool,
    pub has_label_mark: bool,
    pub has_escape_mark: bool,
    pub is_wide: bool,
}

impl Census {
    pub fn of(text: &str) -> Self {
        let mut census = Self::default();
        for byte in text.bytes() {
            match byte {
                b'a'..=b'z' => {}
                b'0'..=b'9' => census.digits += 1,
                b'A'..=b'Z' => census.capitals += 1,
                b':' => census.colons += 1,
                b'@' => census.has_at = true,
                b' ' => census.has_space = true,
                b'=' | b'>' => census.has_label_mark = true,
                b'%' | b'\\' | b'+' => census.has_escape_mark = true,
                0x80.. => census.is_wide = true,
                _ => {}
            }
        }
        census
    }

    /// Whether one part of the text may say what another is.
    pub fn has_context(&self) -> bool {
        self.has_space || self.has_label_mark || self.colons > 0 || self.is_wide
    }
}

/// What shows by its own form, wherever it is.
pub fn by_form(text: &str, census: Census, hint: Hint, found: &mut Vec<Finding>) {
    if census.has_at {
        people::emails(text, found);
    }
    if census.digits >= 4 {
        numbers::find(text, hint, found);
    }
    if census.digits >= 8 && census.capitals >= 2 {
        numbers::ibans(text, found);
    }
    if census.colons >= 2 {
        numbers::ipv6(text, found);
    }
}

/// What is told from its looks and the words around it.
pub fn by_looks(text: &str, census: Census, hint: Hint, found: &mut Vec<Finding>) {
    secrets::find(text, census, found);
    if census.digits > 0 && (census.has_space || census.is_wide) {
        people::streets(text, found);
    }
    if hint != Hint::Business && census.capitals > 0 {
        people::names(text, found);
    }
    if hint != Hint::Business && census.is_wide {
        people::names_zh(text, found);
    }
}
