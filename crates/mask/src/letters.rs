//! Small questions about characters and runs of them.

use std::ops::Range;

/// Each of these is three bytes long.
pub fn is_han(letter: char) -> bool {
    matches!(letter, '\u{3400}'..='\u{9fff}')
}

/// A letter of a script that puts spaces between words.
pub fn is_spelling(letter: char) -> bool {
    letter.is_alphabetic() && !is_han(letter)
}

pub fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && word.chars().any(char::is_lowercase)
}

/// The longest stretches of characters that all belong.
pub fn runs(text: &str, belongs: impl Fn(char) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find(&belongs)?;
        end = start + leading(&text[start..], &belongs).len();
        Some(start..end)
    })
}

pub fn leading(text: &str, belongs: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|letter| !belongs(letter)).unwrap_or(text.len())]
}

/// At most `most` characters, so that a search backwards from every place in a text stays linear.
pub fn trailing(text: &str, most: usize, belongs: impl Fn(char) -> bool) -> &str {
    let first = text.char_indices().rev().take(most).take_while(|(_, letter)| belongs(*letter)).last();
    &text[first.map_or(text.len(), |(at, _)| at)..]
}

/// Whether no ASCII letter or digit touches the range.
pub fn stands_alone(text: &str, range: &Range<usize>) -> bool {
    let touches = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_alphanumeric);
    !touches(range.start.wrapping_sub(1)) && !touches(range.end)
}

/// Their values, from 0 to 9.
pub fn digits(text: &str) -> Vec<u8> {
    text.bytes().filter(u8::is_ascii_digit).map(|digit| digit - b'0').collect()
}

pub fn count_digits(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_digit).count()
}

pub fn number(digits: &[u8]) -> usize {
    digits.iter().fold(0, |sum, digit| sum * 10 + usize::from(*digit))
}

/// The text with each run of characters that belong put through `change`.
pub fn change_runs(
    text: &str,
    belongs: impl Fn(char) -> bool,
    mut change: impl FnMut(&str) -> String,
) -> String {
    let (mut changed, mut end) = (String::with_capacity(text.len()), 0);
    for run in runs(text, belongs) {
        changed += &text[end..run.start];
        end = run.end;
        changed += &change(&text[run]);
    }
    changed + &text[end..]
}
