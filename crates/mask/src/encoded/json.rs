//! A JSON document inside a text. A library's tree would lose its spacing, escapes and order of keys.

use std::ops::Range;

use traffic::wire::{Datum, Tagged};

use super::escapes::{Style, Unescaped};
use crate::letters::leading;

pub struct Document<'a> {
    text: &'a str,
    /// Objects are maps, which keep their order.
    pub root: Datum,
    /// Where each key and scalar is, in order.
    leaves: Vec<Range<usize>>,
}

impl<'a> Document<'a> {
    /// `None` unless it is one whole object or array, nested no deeper than a record may be.
    pub fn parse(text: &'a str) -> Option<Self> {
        let body = text.trim_start_matches('\u{feff}').trim_start();
        if !body.starts_with(['{', '[']) || serde_json::from_str::<serde::de::IgnoredAny>(body).is_err() {
            return None;
        }
        let (mut open, mut leaves, mut at) = (vec![Vec::new()], Vec::new(), text.len() - body.len());
        while let Some(byte) = text.as_bytes().get(at) {
            let (datum, length) = match byte {
                b'{' | b'[' if open.len() > traffic::DEPTH_LIMIT => return None,
                b'{' | b'[' => {
                    open.push(Vec::new());
                    (None, 1)
                }
                b']' => (Some(Datum::List(open.pop()?)), 1),
                b'}' => {
                    let mut items = open.pop()?.into_iter();
                    let entries = std::iter::from_fn(|| items.next().zip(items.next())).collect();
                    (Some(Tagged::Map { entries }.into()), 1)
                }
                b',' | b':' | b' ' | b'\t' | b'\r' | b'\n' => (None, 1),
                _ => {
                    let (datum, length) = scalar(&text[at..]);
                    leaves.push(at..at + length);
                    (Some(datum), length)
                }
            };
            open.last_mut()?.extend(datum);
            at += length;
        }
        Some(Self { text, root: open.pop()?.pop()?, leaves })
    }

    /// The text with the changes that were made to `root`.
    pub fn write(&self) -> String {
        let mut values = Vec::new();
        collect_leaves(&self.root, &mut values);
        let (mut written, mut end) = (String::with_capacity(self.text.len()), 0);
        for (range, value) in self.leaves.iter().zip(values) {
            let raw = &self.text[range.clone()];
            written += &self.text[end..range.start];
            end = range.end;
            match (value, raw.strip_prefix('"').and_then(|it| it.strip_suffix('"'))) {
                _ if scalar(raw).0 == *value => written += raw,
                (Datum::Text(text), Some(inside)) => {
                    let (_, escaped) = Unescaped::new(inside, Style::Backslash).escape(0..text.len(), text);
                    written += &format!("\"{escaped}\"");
                }
                // No number starts with a spare zero.
                (Datum::Text(number), None) if serde_json::from_str::<f64>(number).is_err() => {
                    written += &number.replacen('0', "1", 1);
                }
                (Datum::Text(number), None) => written += number,
                (value, _) => written += &serde_json::to_string(value).unwrap_or_default(),
            }
        }
        written + &self.text[end..]
    }
}

/// The scalar that valid JSON goes on with, and its length.
fn scalar(text: &str) -> (Datum, usize) {
    if !text.starts_with('"') {
        let word = leading(text, |letter| letter.is_ascii_alphanumeric() || "+-.".contains(letter));
        let datum = match word.parse() {
            Ok(whole) => Datum::Int(whole),
            // As text, it keeps its trailing zeros.
            _ if !word.contains(char::is_alphabetic) => Datum::Text(word.to_owned()),
            _ => Datum::Null,
        };
        return (datum, word.len().max(1));
    }
    let mut end = 1;
    while let Some(byte) = text.as_bytes().get(end).filter(|byte| **byte != b'"') {
        end += 1 + usize::from(*byte == b'\\');
    }
    let inside = &text[1..end];
    let plain =
        if inside.contains('\\') { Unescaped::new(inside, Style::Backslash).text } else { inside.into() };
    (Datum::Text(plain), end + 1)
}

fn collect_leaves<'a>(datum: &'a Datum, leaves: &mut Vec<&'a Datum>) {
    match datum {
        Datum::List(items) => items.iter().for_each(|item| collect_leaves(item, leaves)),
        Datum::Tagged(tagged) if matches!(**tagged, Tagged::Map { .. }) => {
            if let Tagged::Map { entries } = &**tagged {
                entries
                    .iter()
                    .flat_map(|(key, value)| [key, value])
                    .for_each(|it| collect_leaves(it, leaves));
            }
        }
        leaf => leaves.push(leaf),
    }
}
