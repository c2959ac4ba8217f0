//! What is done to source in any language.

use std::ops::Range;

/// The line of a byte, from 1.
pub fn line_at(text: &str, position: usize) -> usize {
    text[..position].matches('\n').count() + 1
}

/// The ranges must not overlap.
pub fn edited(source: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    let mut text = source.to_owned();
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    edits.into_iter().rev().for_each(|(range, new)| text.replace_range(range, &new));
    text
}

/// The length of the literal that the text starts with, both quotes included; `None` if it is never closed.
pub fn quoted_length(text: &str) -> Option<usize> {
    let (quote, mut escaped) = (text.chars().next()?, false);
    let closes = |character: char| {
        let closes = !escaped && character == quote;
        escaped = !escaped && character == '\\';
        closes
    };
    text[quote.len_utf8()..].find(closes).map(|at| at + 2 * quote.len_utf8())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_ends_at_the_first_quote_that_is_not_escaped() {
        assert_eq!(quoted_length(r#""a\"b" + "c""#), Some(6));
        assert_eq!(quoted_length(r"'\\' + 'c'"), Some(4));
        assert_eq!(quoted_length(r#""a\""#), None);
    }
}
