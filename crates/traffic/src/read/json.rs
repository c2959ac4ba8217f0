//! Splits JSON into its objects without holding the whole, and parses them without quoting them.

use serde::de::DeserializeOwned;

use super::input::{BYTE_ORDER_MARK, Input, Piece, trimmed};
use super::{DEPTH_LIMIT, Parsed, too_deep, too_large};

/// No key that is looked for is longer.
const LONGEST_KEY: usize = 32;

/// Follows the nesting of JSON a byte at a time.
#[derive(Default)]
pub struct Scanner {
    pub depth: usize,
    /// The start of the latest text.
    pub text: Vec<u8>,
    in_text: bool,
    is_escaped: bool,
}

impl Scanner {
    /// Gives the byte back unless it is part of a text.
    pub fn step(&mut self, byte: u8) -> Option<u8> {
        if self.in_text {
            self.in_text = self.is_escaped || byte != b'"';
            self.is_escaped = !self.is_escaped && byte == b'\\';
            if self.in_text && self.text.len() < LONGEST_KEY {
                self.text.push(byte);
            }
            return None;
        }
        match byte {
            b'"' => {
                self.in_text = true;
                self.text.clear();
            }
            b'[' | b'{' => self.depth += 1,
            b']' | b'}' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        Some(byte)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// One object a line, so that a broken one costs only its line.
    Lines,
    /// Indented objects, or lists of objects.
    Free,
    /// The rest of a list that has been opened.
    List,
}

impl Layout {
    pub fn of(start: &[u8]) -> Self {
        match trimmed(start) {
            [b'[', rest @ ..] if matches!(rest.trim_ascii_start().first(), Some(b'{' | b']')) => Self::Free,
            [b'{', b'\r' | b'\n', rest @ ..] if rest.trim_ascii_start().starts_with(b"\"") => Self::Free,
            _ => Self::Lines,
        }
    }

    /// The next object, or what stands in the place of one.
    pub fn next<'i>(self, input: &'i mut Input, limit: usize) -> Option<Piece<'i>> {
        let is_blank = |byte: u8| byte.is_ascii_whitespace() || BYTE_ORDER_MARK.contains(&byte);
        let between: &[u8] = match self {
            Self::Lines => b"",
            Self::Free => b",[]",
            Self::List => b",",
        };
        match input.skip_while(|byte| is_blank(byte) || between.contains(&byte))? {
            _ if self == Self::Lines => input.take_line(limit),
            b']' => None,
            b'{' => {
                let mut scanner = Scanner::default();
                let mut closes = |byte: &u8| scanner.step(*byte).is_some() && scanner.depth == 0;
                input.take(limit, |bytes| bytes.iter().position(&mut closes).map(|at| at + 1))
            }
            _ => input.take(limit, |bytes| bytes.iter().position(|byte| b"{]".contains(byte))),
        }
    }
}

pub fn is_too_deep(json: &[u8], limit: usize) -> bool {
    let mut scanner = Scanner::default();
    memchr::memchr2_iter(b'[', b'{', json).count() > limit
        && json.iter().any(|byte| scanner.step(*byte).is_some() && scanner.depth > limit)
}

/// A record of a capture, within the limits on size and nesting.
pub fn bounded<T: DeserializeOwned>(bytes: Option<&[u8]>, limit: usize) -> Parsed<T> {
    match bytes.map(<[u8]>::trim_ascii) {
        Some(bytes) if bytes.len() <= limit && is_too_deep(bytes, DEPTH_LIMIT) => Err(too_deep()),
        bytes => object(bytes, limit),
    }
}

/// The fields that `T` ignores may nest to any depth.
pub fn object<T: DeserializeOwned>(bytes: Option<&[u8]>, limit: usize) -> Parsed<T> {
    let bytes =
        bytes.map(<[u8]>::trim_ascii).filter(|it| it.len() <= limit).ok_or_else(|| too_large(limit))?;
    let text = str::from_utf8(bytes)
        .map_err(|error| format!("the text is not UTF-8 at column {}", error.valid_up_to() + 1))?;
    if !text.starts_with('{') {
        return Err("the line is not a JSON object".to_owned());
    }
    serde_json::from_str(text).map_err(|error| match (error.is_eof(), error.line()) {
        (true, 1) => "the line ends before the record does".to_owned(),
        (true, _) => "the file ends before the record does".to_owned(),
        (false, 1) => without_values(&error.to_string()).replace(" at line 1 column ", " at column "),
        (false, _) => without_values(&error.to_string()).replace(" at line ", " at the record's line "),
    })
}

/// Serde quotes the value that it did not expect, and a capture's values must stay out of logs and reports.
pub fn without_values(message: &str) -> String {
    let found = message.strip_prefix("invalid type: ").or_else(|| message.strip_prefix("invalid value: "));
    match found.and_then(|rest| rest.rsplit_once(", expected ")) {
        Some((found, wanted)) => {
            format!("unexpected {}, expected {wanted}", found.split(['"', '`']).next().unwrap_or("").trim())
        }
        None => message.to_owned(),
    }
}
