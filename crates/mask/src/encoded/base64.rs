//! Base64, in either alphabet, padded or not.

use std::ops::Range;

use base64::Engine;
use base64::engine::GeneralPurpose;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE, BASE64_URL_SAFE_NO_PAD};

use crate::letters::{leading, runs};

const SHORTEST: usize = 8;

/// The stretches of a text that may be base64.
pub fn candidates(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bodies = runs(text, |letter| letter.is_ascii_alphanumeric() || "+/_-".contains(letter));
    bodies.map(|body| body.start..body.end + leading(&text[body.end..], |it| it == '=').len().min(2)).filter(
        |run| {
            let bytes = || text[run.clone()].bytes();
            run.len() >= SHORTEST
                && bytes().filter(u8::is_ascii_uppercase).count() >= 2
                && bytes().any(|byte| byte.is_ascii_lowercase())
        },
    )
}

/// The bytes, and the form to write them back in.
pub fn decode(text: &str) -> Option<(Vec<u8>, &'static GeneralPurpose)> {
    let is_whole = text.len().is_multiple_of(4);
    let form = match (text.contains(['-', '_']), text.contains(['+', '/'])) {
        (true, _) if is_whole => &BASE64_URL_SAFE,
        (false, _) if is_whole => &BASE64_STANDARD,
        (_, true) => &BASE64_STANDARD_NO_PAD,
        _ => &BASE64_URL_SAFE_NO_PAD,
    };
    Some((form.decode(text).ok()?, form))
}
