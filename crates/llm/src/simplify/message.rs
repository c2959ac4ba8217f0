//! Hides the messages of compilers, tests and the code under test, which mix prose, names and values.

use super::lexicon::{Lexicon, starts_with_words};
use super::names::{Names, dotted_length};
use super::restore::holds_placeholder;
use super::tokens::{is_letter, qualifier, run_length};

/// A longer number may identify someone. Its placeholder serves as well in a reply.
const MOST_DIGITS_SHOWN: usize = 6;

impl Names {
    /// Keeps the tools' own phrases, standard names and short numbers, and hides every other word.
    pub fn hide_message(&mut self, message: &str) -> String {
        let (mut hidden, mut at) = (String::new(), 0);
        while at < message.len() {
            let rest = &message[at..];
            let (length, is_shown) = self.first_part(qualifier(&message[..at]), rest);
            let part = &rest[..length];
            if is_shown && !holds_placeholder(part) {
                hidden += part;
            } else if let Some(echo) = self.echoes.get(part) {
                hidden += echo;
            } else {
                hidden += &self.placeholder(part);
            }
            at += length;
        }
        hidden
    }

    /// The length of the phrase, word, number or mark that the text starts with, and whether it is shown.
    fn first_part(&self, qualifier: &str, text: &str) -> (usize, bool) {
        let word = &text[..run_length(text, is_letter)];
        if word.is_empty() {
            return (1, true);
        }
        let spellings = self.entries.iter().map(|entry| entry.spelling.as_str());
        let known = spellings.filter(|it| starts_with_words(text, it)).map(str::len).max().unwrap_or(0);
        let lexicon = &self.lexicon;
        if let Some(length) =
            lexicon.phrase_length(text).filter(|length| *length > known || known == word.len())
        {
            (length, true)
        } else if known > word.len() {
            (known, false)
        } else if qualifier.is_empty() && lexicon.starts_with_standard_root(text) {
            (dotted_length(text), true)
        } else if word.bytes().all(|byte| byte.is_ascii_digit()) {
            let number = text[..run_length(text, |c| c.is_ascii_digit() || "-. ".contains(c))]
                .trim_end_matches(['-', '.', ' ']);
            let is_long = number.bytes().filter(u8::is_ascii_digit).count() > MOST_DIGITS_SHOWN;
            if is_long { (number.len(), false) } else { (word.len(), known == 0) }
        } else if lexicon.is_keyword(word) || Lexicon::is_slight(word) {
            (word.len(), known == 0 || lexicon.is_keyword(word))
        } else {
            let may_be_quoted = lexicon.is_own_word(word) && !lexicon.is_standard_member(qualifier, word);
            (word.len(), self.is_harmless(qualifier, word) && !may_be_quoted)
        }
    }
}
