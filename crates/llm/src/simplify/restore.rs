//! Puts the originals back into what a model wrote. It takes one pass, so an original is never read as a placeholder.

use std::ops::Range;

use super::JOINER;
use super::names::{Entry, Names};
use super::tokens::{TokenKind, is_letter, qualifier, run_length, tokens};

impl Names {
    /// Restores the name of a field, method, constant or type. What is no placeholder is left as it is.
    pub fn restore_name(&self, name: &str) -> String {
        tokens(name).map(|token| self.restore_word(token.text)).collect()
    }

    /// Restores a text value, which may mix placeholders with text of the model's own.
    pub fn restore_text(&self, text: &str) -> Vec<u8> {
        self.replace(text, |entry| Some(&entry.value))
    }

    /// Restores source, and remembers how the model worded it, so that [`Self::hide_code`] and
    /// [`Self::hide_message`] give it its own words back.
    pub fn restore_code(&mut self, code: &str) -> String {
        let mut restored = String::new();
        for token in tokens(code) {
            let original = match token.kind {
                TokenKind::Word => self.restore_word(token.text),
                TokenKind::Literal { .. } | TokenKind::Comment => String::from_utf8_lossy(
                    &self.replace(token.text, |entry| Some(entry.spelling.as_bytes())),
                )
                .into_owned(),
                _ => {
                    restored += token.text;
                    continue;
                }
            };
            let key = (qualifier(&restored).to_owned(), original.clone());
            restored += &original;
            if token.kind == TokenKind::Word && original == token.text {
                self.spelled_out.insert(key);
            } else if is_placeholder(token.text) {
                self.stood_in_for.insert(key);
            } else if !self.is_guess(token.text) && !self.numbers.contains_key(&original) {
                self.echoes.insert(original, token.text.to_owned());
            }
        }
        restored
    }

    /// The placeholders in a reply that were never given out.
    pub fn unknown_placeholders(&self, reply: &str) -> Vec<String> {
        let unknown = placeholders(reply).map(|range| &reply[range]).filter(|it| self.entry(it).is_none());
        unknown.map(str::to_owned).collect()
    }

    /// Whether the model has spelled out something that is hidden. An echo would tell it that it was right.
    fn is_guess(&self, written: &str) -> bool {
        let parts = super::text::private_parts(written, true).into_iter().map(|part| &written[part]);
        parts.filter(|part| !is_placeholder(part)).any(|part| self.numbers.contains_key(part))
    }

    /// Inside a longer name, such as `TestY3`, only an original that can be part of a name is put back.
    fn restore_word(&self, word: &str) -> String {
        let fits = |entry: &Entry| entry.spelling.chars().all(is_letter);
        let restored = self.replace(word, |entry| {
            (is_placeholder(word) || fits(entry)).then_some(entry.spelling.as_bytes())
        });
        String::from_utf8_lossy(&restored).into_owned()
    }

    fn replace<'a>(&'a self, text: &str, original: impl Fn(&'a Entry) -> Option<&'a [u8]>) -> Vec<u8> {
        let (mut restored, mut done) = (Vec::new(), 0);
        for range in placeholders(text) {
            let Some(original) = self.entry(&text[range.clone()]).and_then(&original) else { continue };
            let before = &text[done..range.start];
            restored.extend(before.strip_suffix(JOINER).unwrap_or(before).bytes());
            restored.extend(original);
            done = range.end + usize::from(text[range.end..].starts_with(JOINER));
        }
        restored.extend(text[done..].bytes());
        restored
    }

    fn entry(&self, placeholder: &str) -> Option<&Entry> {
        let number: usize = placeholder[1..].parse().ok()?;
        self.entries.get(number).filter(|_| number.to_string() == placeholder[1..])
    }
}

/// Each takes all the digits that follow it. After a capital, as in `DAY1`, a `Y` starts none.
fn placeholders(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices('Y').filter_map(|(at, _)| {
        let digits = run_length(&text[at + 1..], |c| c.is_ascii_digit());
        (digits > 0 && !text[..at].ends_with(|c: char| c.is_ascii_uppercase())).then_some(at..at + 1 + digits)
    })
}

pub fn holds_placeholder(text: &str) -> bool {
    placeholders(text).next().is_some()
}

fn is_placeholder(word: &str) -> bool {
    placeholders(word).next() == Some(0..word.len())
}
