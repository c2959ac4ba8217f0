//! Well-formed JSON and markup, made of the code's own words. Changing bytes seldom gets past a parser's first line.

use rand::Rng;

use super::{Factory, samples};

const DEEPEST: u32 = 3;
const MOST_MEMBERS: usize = 3;
const LONGEST_NAME: usize = 24;
const JSON_SCALARS: [&str; 7] = ["true", "false", "null", "1.5", "-2e3", r#""2025-03-14""#, r#""a\n\u00e9""#];
const MARKUP_LEAVES: [&str; 6] =
    ["<!-- note -->", "<![CDATA[a < b]]>", "&amp;", "&#65;", "<?xml version=\"1.0\"?>", "<!DOCTYPE html>"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notation {
    Json,
    Markup,
}

impl Notation {
    /// The one that a function of this name deals in.
    pub fn named_in(name: &str) -> Option<Self> {
        samples::words_in(name).iter().find_map(|word| match word.as_str() {
            "json" => Some(Self::Json),
            "xml" | "html" => Some(Self::Markup),
            _ => None,
        })
    }
}

impl Factory<'_> {
    pub(super) fn document(&mut self, notation: Notation) -> Vec<u8> {
        match notation {
            Notation::Json => self.json(0).into_bytes(),
            Notation::Markup => self.markup(0).into_bytes(),
        }
    }

    fn json(&mut self, depth: u32) -> String {
        let member = |this: &mut Self| format!("\"{}\":{}", this.name(), this.json(depth + 1));
        match self.random.random_range(0..4 + 3 * depth) {
            0 | 1 if depth < DEEPEST => format!("{{{}}}", self.several(member).join(",")),
            2 if depth < DEEPEST => format!("[{}]", self.several(|this| this.json(depth + 1)).join(",")),
            _ if self.chance(0.3) => self.odd_integer().to_string(),
            _ if self.chance(0.5) => format!("\"{}\"", self.name()),
            _ => self.pick(&JSON_SCALARS).copied().unwrap_or_default().to_owned(),
        }
    }

    fn markup(&mut self, depth: u32) -> String {
        let name = self.name();
        if depth >= DEEPEST || self.chance(0.1 + 0.3 * f64::from(depth)) {
            return self
                .pick(&MARKUP_LEAVES)
                .filter(|_| self.chance(0.3))
                .map_or(name, |it| (*it).to_owned());
        }
        let attributes = match self.chance(0.4) {
            true => self.several(|this| format!(" {}=\"{}\"", this.name(), this.name())).concat(),
            false => String::new(),
        };
        match self.several(|this| this.markup(depth + 1)).concat() {
            content if content.is_empty() => format!("<{name}{attributes}/>"),
            content => format!("<{name}{attributes}>{content}</{name}>"),
        }
    }

    fn several(&mut self, make: impl Fn(&mut Self) -> String) -> Vec<String> {
        (0..self.random.random_range(0..=MOST_MEMBERS)).map(|_| make(self)).collect()
    }

    /// One of the code's words that needs no escaping.
    fn name(&mut self) -> String {
        let is_name = |word: &&Vec<u8>| {
            word.len() <= LONGEST_NAME
                && word.first().is_some_and(u8::is_ascii_alphabetic)
                && word.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte))
        };
        let words = &self.words.texts;
        let word = (0..4).find_map(|_| self.pick_early(words).filter(is_name));
        word.map_or_else(|| "name".to_owned(), |word| String::from_utf8_lossy(word).into_owned())
    }
}
