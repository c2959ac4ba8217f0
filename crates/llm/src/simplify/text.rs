//! Finds what is private in a string, and leaves the structure: separators, format verbs, patterns' syntax.

use std::ops::Range;

use super::JOINER;
use super::tokens::{is_letter, run_length};

/// Text with more digits than this may be an account or a telephone number, so they are hidden too.
const MOST_DIGITS_SHOWN: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Piece {
    Structure,
    /// Shown, unless it lies between private words.
    Slight,
    Digits,
    Private,
}

/// The runs of words to hide, in order. None holds a quote or a line break, so each fits in any literal.
pub fn private_parts(text: &str, escapes: bool) -> Vec<Range<usize>> {
    if whole_kind(text).is_some() {
        return std::iter::once(0..text.len()).collect();
    }
    let pieces = pieces(text, escapes);
    let digits: usize = pieces.iter().filter(|it| it.0 == Piece::Digits).map(|it| it.1.len()).sum();
    let mut parts: Vec<Range<usize>> = Vec::new();
    let mut is_open = false;
    for (piece, range) in pieces {
        let follows_digit = text[..range.start].ends_with(|c: char| c.is_ascii_digit());
        let parts_digits = follows_digit && text[range.end..].starts_with(|c: char| c.is_ascii_digit());
        if piece == Piece::Private || piece == Piece::Digits && digits > MOST_DIGITS_SHOWN {
            match parts.last_mut() {
                Some(last) if is_open => last.end = range.end,
                _ => parts.push(range),
            }
            is_open = true;
        } else if piece == Piece::Structure {
            is_open &= &text[range.clone()] == " " || parts_digits && "-./:".contains(&text[range]);
        }
    }
    parts
}

fn pieces(text: &str, escapes: bool) -> Vec<(Piece, Range<usize>)> {
    let is_pattern = text.contains(['[', '(', '+', '*', '^', '$', '|', '?']);
    let (mut pieces, mut at, mut in_class) = (Vec::new(), 0, false);
    while at < text.len() {
        let rest = &text[at..];
        let structure = escape_length(rest, escapes, is_pattern)
            .or_else(|| verb_length(rest))
            .or_else(|| (in_class && is_range(rest)).then_some(3));
        let (mut piece, length) = match (structure, word_length(rest, escapes)) {
            (Some(length), _) => (Piece::Structure, length),
            (None, 0) => (Piece::Structure, 1),
            (None, length) => (classify(&rest[..length]), length),
        };
        // What is shown must not read as a placeholder.
        let is_before_digit = rest[length..].starts_with(|c: char| c.is_ascii_digit());
        if rest[..length].ends_with('Y') && is_before_digit {
            piece = Piece::Private;
        }
        in_class = rest.starts_with('[') || in_class && !rest.starts_with(']');
        pieces.push((piece, at..at + length));
        at += length;
    }
    pieces
}

fn classify(word: &str) -> Piece {
    let bare = word.trim_matches([JOINER, '_']);
    if bare.is_empty() || word.len() == 1 && word.as_bytes()[0].is_ascii_alphabetic() {
        Piece::Slight
    } else if bare.bytes().all(|byte| byte.is_ascii_digit()) {
        Piece::Digits
    } else {
        Piece::Private
    }
}

/// Letters count however they are written: as themselves, as escapes, or as in a URL.
fn word_length(text: &str, escapes: bool) -> usize {
    let mut at = 0;
    loop {
        let rest = &text[at..];
        let length = match numeric_escape(rest).filter(|_| escapes) {
            Some((length, code)) if !is_control(code) => length,
            _ if is_url_escape(rest) => 3,
            _ => run_length(rest, |c| is_letter(c) || c == JOINER),
        };
        if length == 0 {
            return at;
        }
        at += length;
    }
}

fn is_control(code: u32) -> bool {
    code < 0x20 || code == 0x7f
}

fn is_url_escape(text: &str) -> bool {
    matches!(text.as_bytes(), [b'%', b'8'..=b'9' | b'A'..=b'F', b'0'..=b'9' | b'A'..=b'F', ..])
}

/// Of an escape that is no letter, such as `\n`, or a pattern's `\d`.
fn escape_length(text: &str, escapes: bool, is_pattern: bool) -> Option<usize> {
    let backslash = if escapes { "\\\\" } else { "\\" };
    if is_pattern
        && text.strip_prefix(backslash).is_some_and(|rest| rest.starts_with(|c| "dDwWsSbB".contains(c)))
    {
        return Some(backslash.len() + 1);
    }
    let next = text.strip_prefix('\\').filter(|_| escapes)?.chars().next()?;
    match numeric_escape(text) {
        Some((length, code)) => is_control(code).then_some(length),
        None => next.is_ascii().then_some(2),
    }
}

/// The length and the code of `\u00e9`, `\U000000e9`, `\xe9` or `\351`.
fn numeric_escape(text: &str) -> Option<(usize, u32)> {
    let rest = text.strip_prefix('\\')?;
    let (skipped, most, radix) = match rest.as_bytes().first()? {
        b'u' => (1, 4, 16),
        b'U' => (1, 8, 16),
        b'x' => (1, 2, 16),
        _ => (0, 3, 8),
    };
    let count = rest[skipped..].chars().take(most).take_while(|c| c.is_digit(radix)).count();
    let code = u32::from_str_radix(&rest[skipped..skipped + count], radix).ok()?;
    Some((1 + skipped + count, code))
}

fn verb_length(text: &str) -> Option<usize> {
    let rest = text.strip_prefix('%').filter(|_| !is_url_escape(text))?;
    let flags = run_length(rest, |c| c.is_ascii_digit() || "-+#.,*$[]".contains(c));
    let has_verb = rest[flags..].starts_with(|c: char| c.is_ascii_alphabetic());
    (has_verb && flags <= 6).then_some(flags + 2)
}

/// Such as `a-z`.
fn is_range(text: &str) -> bool {
    let [low, b'-', high, ..] = *text.as_bytes() else { return false };
    let classes = [u8::is_ascii_digit, u8::is_ascii_lowercase, u8::is_ascii_uppercase];
    low < high && classes.iter().any(|holds| holds(&low) && holds(&high))
}

/// The value of a private part of a literal that has escapes.
pub fn unescape(part: &str) -> Vec<u8> {
    let (mut value, mut rest) = (Vec::new(), part);
    while let Some(first) = rest.chars().next() {
        let (mut length, mut code) = numeric_escape(rest).unwrap_or((first.len_utf8(), first.into()));
        if first == '\\' && length > 1 && !rest[1..].starts_with(['u', 'U']) {
            value.push(code as u8);
        } else {
            if let (0xd800..0xdc00, Some((more, low @ 0xdc00..0xe000))) =
                (code, numeric_escape(&rest[length..]))
            {
                (length, code) = (length + more, 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00));
            }
            let decoded = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
            value.extend(decoded.encode_utf8(&mut [0; 4]).bytes());
        }
        rest = &rest[length..];
    }
    value
}

/// The kinds of text that are hidden in one piece, because their separators would tell too much.
fn whole_kind(text: &str) -> Option<&'static str> {
    let has_only = |text: &str, others: &str| {
        !text.is_empty() && text.chars().all(|c| is_letter(c) || others.contains(c))
    };
    let is_host = |host: &str| host.contains('.') && has_only(host, ".-");
    let groups = || text.split('-').map(|group| if is_hexadecimal(group) { group.len() } else { 0 });
    if text.split_once('@').is_some_and(|(user, host)| has_only(user, ".+-") && is_host(host)) {
        Some("an email address")
    } else if text
        .split_once("://")
        .is_some_and(|(scheme, rest)| has_only(scheme, "") && has_only(rest, "./-:?=&#@"))
    {
        Some("a URL")
    } else {
        groups().eq([8, 4, 4, 4, 12]).then_some("a UUID")
    }
}

fn is_hexadecimal(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Says what kind of text a placeholder stands for, and nothing of its meaning. Prose gets no hint.
pub fn hint(value: &[u8]) -> Option<String> {
    let Ok(text) = str::from_utf8(value) else { return Some(format!("{} bytes", value.len())) };
    let all = |holds: fn(&u8) -> bool| value.iter().all(holds);
    let noun = if let Some(kind) = whole_kind(text) {
        return Some(kind.to_owned());
    } else if all(u8::is_ascii_digit) {
        "digits"
    } else if all(|byte| byte.is_ascii_digit() || b"-./: ".contains(byte)) {
        return Some(format!("digits in the form {}", text.replace(|c: char| c.is_ascii_digit(), "#")));
    } else if text.contains(' ') {
        return None;
    } else if !text.is_ascii() {
        "non-ASCII characters"
    } else if all(u8::is_ascii_uppercase) {
        "capitals"
    } else if all(u8::is_ascii_alphabetic) {
        "letters"
    } else if text.len() >= 8 && is_hexadecimal(text) {
        "hexadecimal digits"
    } else {
        "characters"
    };
    let count = text.chars().count();
    Some(format!("{count} {}", if count == 1 { noun.trim_end_matches('s') } else { noun }))
}
