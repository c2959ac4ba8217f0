//! `%40` and `+` as URLs have them, and `\n` and `\u6b27` as JSON has them.

use std::fmt::Write;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Backslash,
    /// Percent signs too.
    Path,
    /// And `+` for a space.
    Query,
}

pub struct Unescaped<'a> {
    raw: &'a str,
    pub text: String,
    /// Where each character starts in `text` and in `raw`, and where both end.
    starts: Vec<(usize, usize)>,
}

impl<'a> Unescaped<'a> {
    pub fn new(raw: &'a str, style: Style) -> Self {
        let (mut text, mut starts, mut at) = (String::new(), Vec::new(), 0);
        while let Some(plain) = raw[at..].chars().next() {
            let escaped = match plain {
                '\\' => backslash(&raw[at..]),
                '%' if style != Style::Backslash => percent(&raw[at..]),
                '+' if style == Style::Query => Some((' ', 1)),
                _ => None,
            };
            let (letter, length) = escaped.unwrap_or((plain, plain.len_utf8()));
            starts.push((text.len(), at));
            text.push(letter);
            at += length;
        }
        starts.push((text.len(), at));
        Self { raw, text, starts }
    }

    fn index(&self, at: usize) -> usize {
        self.starts.partition_point(|start| start.0 < at)
    }

    /// Whether a range of the raw text holds each escape wholly or not at all.
    pub fn is_whole(&self, raw: &Range<usize>) -> bool {
        [raw.start, raw.end].iter().all(|at| self.starts.binary_search_by_key(at, |start| start.1).is_ok())
    }

    /// Where a range of `text` is in the raw text, and its replacement as it would be written there. The
    /// replacement's characters must be as wide as those that they replace.
    pub fn escape(&self, range: Range<usize>, replacement: &str) -> (Range<usize>, String) {
        let starts = &self.starts[self.index(range.start)..=self.index(range.end)];
        let escapes = starts.windows(2).map(|pair| &self.raw[pair[0].1..pair[1].1]).filter(|it| it.len() > 2);
        let hex_letter = escapes.flat_map(str::bytes).find(|byte| byte.is_ascii_hexdigit() && *byte > b'9');
        let (is_lower, mut written) = (hex_letter.map(|letter| letter.is_ascii_lowercase()), String::new());
        for (pair, letter) in starts.windows(2).zip(replacement.chars()) {
            let raw = &self.raw[pair[0].1..pair[1].1];
            let mut hex = |lead: &str, width: usize, value: u16| match is_lower.unwrap_or(lead != "%") {
                true => _ = write!(written, "{lead}{value:0width$x}"),
                false => _ = write!(written, "{lead}{value:0width$X}"),
            };
            match raw.as_bytes() {
                _ if self.text[pair[0].0..].starts_with(letter) => written += raw,
                [b'%', _, ..] => {
                    letter.encode_utf8(&mut [0; 4]).bytes().for_each(|it| hex("%", 2, it.into()))
                }
                [b'\\', b'u', ..] => {
                    letter.encode_utf16(&mut [0; 2]).iter().for_each(|it| hex("\\u", 4, *it))
                }
                [b'\\', _] => written += raw,
                _ => written.push(letter),
            }
        }
        (starts[0].1..starts[starts.len() - 1].1, written)
    }
}

fn hex(text: &str, range: Range<usize>) -> Option<u16> {
    u16::from_str_radix(text.get(range).filter(|digits| !digits.starts_with('+'))?, 16).ok()
}

fn backslash(text: &str) -> Option<(char, usize)> {
    let letter = match text.as_bytes().get(1)? {
        b'u' => {
            let second = text.get(6..8).filter(|lead| *lead == "\\u").and_then(|_| hex(text, 8..12));
            let letter = char::decode_utf16([hex(text, 2..6)?].into_iter().chain(second)).next()?.ok()?;
            return Some((letter, 6 * letter.len_utf16()));
        }
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        same @ (b'"' | b'\\' | b'/') => char::from(*same),
        _ => return None,
    };
    Some((letter, 2))
}

fn percent(text: &str) -> Option<(char, usize)> {
    let mut bytes = [0; 4];
    for count in 1..=4 {
        let escape = text.get(3 * count - 3..)?.strip_prefix('%')?;
        bytes[count - 1] = hex(escape, 0..2)? as u8;
        if let Ok(whole) = str::from_utf8(&bytes[..count]) {
            return Some((whole.chars().next()?, 3 * count));
        }
    }
    None
}
