//! A part of a file with pieces cut out, laid out without comments or blank lines.

use api::Extent;

use super::tokens::{Token, TokenKind, tokens_in};

/// Text to leave out, and what stands in its place.
pub type Cut = (Extent, &'static str);

pub fn holds(outer: Extent, at: u32) -> bool {
    (outer.0..outer.1).contains(&at)
}

/// The tokens that are left. A cut that starts inside another counts for nothing.
pub fn remaining<'a>(text: &'a str, extent: Extent, mut cuts: Vec<Cut>) -> Vec<Token<'a>> {
    cuts.retain(|(cut, _)| extent.0 <= cut.0 && cut.1 <= extent.1);
    cuts.sort_by_key(|(cut, _)| (cut.0, cut.0 < cut.1, std::cmp::Reverse(cut.1)));
    let (mut kept, mut done) = (Vec::new(), extent.0);
    for (cut, replacement) in cuts {
        if cut.0 >= done {
            kept.extend(tokens_in(text, done as usize..cut.0 as usize));
            kept.extend((!replacement.is_empty()).then(|| fixed(replacement)));
            done = cut.1;
        }
    }
    kept.extend(tokens_in(text, done as usize..extent.1 as usize));
    kept
}

/// Each gap becomes one space, or a line break and the line's indentation beyond that of `start`'s line.
pub fn tidy<'a>(text: &'a str, start: u32, tokens: Vec<Token<'a>>) -> Vec<Token<'a>> {
    let indentation = |at: usize| {
        let line = &text[text[..at].rfind('\n').map_or(0, |end| end + 1)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    };
    let margin = indentation(start as usize);
    let (mut tidied, mut has_gap, mut last_break) = (Vec::new(), false, None);
    for token in tokens {
        if token.is_gap() {
            has_gap = true;
            last_break = token.text.rfind('\n').map(|at| token.start + at + 1).or(last_break);
            continue;
        }
        match last_break.take().map(indentation) {
            _ if tidied.is_empty() => {}
            Some(own) => tidied.extend([fixed("\n"), fixed(own.strip_prefix(margin).unwrap_or(own))]),
            None => tidied.extend(has_gap.then(|| fixed(" "))),
        }
        has_gap = false;
        tidied.push(token);
    }
    tidied
}

/// Text of Pathsmith's own, which is shown as it is.
fn fixed(text: &str) -> Token<'_> {
    Token { kind: TokenKind::Punctuation, start: 0, text, qualifier: "" }
}
