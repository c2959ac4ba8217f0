//! Splits source into words, literals and comments, by the rules that the C family shares. It never fails.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A name or a keyword.
    Word,
    Number,
    /// Text or a character. `escapes` says whether a backslash starts an escape.
    Literal {
        quotes: &'static str,
        escapes: bool,
    },
    Comment,
    Space,
    Punctuation,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub start: usize,
    pub text: &'a str,
    /// For a word that follows a dot: the word before the dot, or else the dot. Otherwise empty.
    pub qualifier: &'a str,
}

impl Token<'_> {
    pub fn is_word(&self) -> bool {
        self.kind == TokenKind::Word
    }

    pub fn is_gap(&self) -> bool {
        matches!(self.kind, TokenKind::Space | TokenKind::Comment)
    }

    /// A literal's opening quotes, content and closing quotes. Any other token is all content.
    pub fn unquote(&self) -> (&str, &str, &str) {
        let TokenKind::Literal { quotes, .. } = self.kind else { return ("", self.text, "") };
        let rest = &self.text[quotes.len()..];
        rest.strip_suffix(quotes).map_or((quotes, rest, ""), |content| (quotes, content, quotes))
    }
}

/// Whatever is not ASCII counts as a letter, so that no script slips through as punctuation.
pub fn is_letter(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii()
}

pub fn run_length(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    tokens_in(text, 0..text.len())
}

/// The tokens' starts count from the start of `text`.
pub fn tokens_in(text: &str, range: Range<usize>) -> impl Iterator<Item = Token<'_>> {
    let (mut start, mut rest) = (range.start, text.get(range).unwrap_or_default());
    std::iter::from_fn(move || {
        let (kind, length) = first_token(rest)?;
        let qualifier = if kind == TokenKind::Word { qualifier(&text[..start]) } else { "" };
        let token = Token { kind, start, text: &rest[..length], qualifier };
        (start, rest) = (start + length, &rest[length..]);
        Some(token)
    })
}

/// See [`Token::qualifier`].
pub fn qualifier(before: &str) -> &str {
    let Some(before) = before.strip_suffix('.') else { return "" };
    let word = &before[before.trim_end_matches(is_letter).len()..];
    if word.is_empty() { "." } else { word }
}

fn first_token(text: &str) -> Option<(TokenKind, usize)> {
    let first = text.chars().next()?;
    // A backslash outside a literal starts an escape in a name.
    let is_name_part = |c| is_letter(c) || c == '$' || c == '\\';
    Some(if text.starts_with("//") {
        (TokenKind::Comment, run_length(text, |c| c != '\n' && c != '\r'))
    } else if let Some(rest) = text.strip_prefix("/*") {
        (TokenKind::Comment, rest.find("*/").map_or(text.len(), |end| end + 4))
    } else if let Some(quotes) = ["\"\"\"", "\"", "'", "`"].into_iter().find(|it| text.starts_with(it)) {
        let escapes = quotes != "`";
        (TokenKind::Literal { quotes, escapes }, literal_length(text, quotes, escapes))
    } else if first.is_ascii_whitespace() {
        (TokenKind::Space, run_length(text, |c| c.is_ascii_whitespace()))
    } else if is_name_part(first) {
        let length = run_length(text, is_name_part);
        (if is_number(&text[..length]) { TokenKind::Number } else { TokenKind::Word }, length)
    } else {
        (TokenKind::Punctuation, 1)
    })
}

/// One with no closing quote ends with its line, unless it is of a kind that spans lines.
fn literal_length(text: &str, quotes: &str, escapes: bool) -> usize {
    let (bytes, mut at) = (text.as_bytes(), quotes.len());
    while at < bytes.len() {
        if bytes[at..].starts_with(quotes.as_bytes()) {
            return at + quotes.len();
        } else if bytes[at] == b'\n' && escapes && quotes.len() == 1 {
            return at;
        }
        at += if bytes[at] == b'\\' && escapes { 2 } else { 1 };
    }
    bytes.len()
}

/// A dot or an exponent's sign parts a number into several tokens.
fn is_number(word: &str) -> bool {
    let lower = word.to_ascii_lowercase();
    let (digits, letters) = match lower.get(..2) {
        Some("0x") => (&lower[2..], "_abcdefpli"),
        Some("0b" | "0o") => (&lower[2..], "_li"),
        _ => (&lower[..], "_eflid"),
    };
    word.starts_with(|c: char| c.is_ascii_digit())
        && digits.chars().all(|c| c.is_ascii_digit() || letters.contains(c))
}
