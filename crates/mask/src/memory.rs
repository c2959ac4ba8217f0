//! The values that have been found personal, so that they are known again where nothing gives them away.

use std::hash::Hasher;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHasher};

use crate::Kind;
use crate::detect::Finding;
use crate::field::is_field_word;
use crate::letters::{count_digits, is_capitalised, is_han, is_spelling, runs};
use crate::words::{COMMON, PARTICLES, TITLES};

/// When this many values have been learned, those that were not seen since the last such time are forgotten.
const GENERATION: usize = 400_000;
/// Shorter numbers turn up as prices and counts.
const FEWEST_DIGITS: usize = 6;
/// How many lengths are tried in free text for values that start alike. The others are still known whole.
const MOST_LENGTHS: usize = 48;

/// Holds hashes and first letters, never a whole value. Case does not count.
#[derive(Default)]
pub struct Memory {
    young: Generation,
    old: Generation,
}

#[derive(Default)]
struct Generation {
    kinds: FxHashMap<u64, Kind>,
    /// The lengths of the values that start with these bytes, longest first.
    lengths: FxHashMap<[u8; 3], Vec<usize>>,
}

fn hash(value: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    for chunk in value.chunks(32) {
        let lower = &mut [0; 32][..chunk.len()];
        lower.copy_from_slice(chunk);
        lower.make_ascii_lowercase();
        hasher.write(lower);
    }
    hasher.finish()
}

fn start(value: &[u8]) -> Option<[u8; 3]> {
    value.first_chunk().map(|start| start.map(|byte| byte.to_ascii_lowercase()))
}

/// Whether meeting the value again would mean anything.
fn is_distinctive(value: &str) -> bool {
    match value.chars().filter(|letter| letter.is_alphabetic()).count() {
        0 => count_digits(value) >= FEWEST_DIGITS,
        1 => value.len() >= FEWEST_DIGITS,
        _ if value.chars().all(is_spelling) => {
            value.chars().count() >= 3
                && !(COMMON.has(value) || PARTICLES.has(value) || TITLES.has(value) || is_field_word(value))
        }
        _ => value.len() >= 4,
    }
}

impl Memory {
    /// Whether learning it would add nothing.
    pub fn is_fresh(&self, value: &str) -> bool {
        self.young.kinds.contains_key(&hash(value.as_bytes())) || !is_distinctive(value)
    }

    /// Learns the value, and the forms that code is likely to make of it.
    pub fn learn(&mut self, value: &str, kind: Kind) {
        if self.young.kinds.len() >= GENERATION {
            self.old = std::mem::take(&mut self.young);
        }
        self.add(value, kind);
        match kind {
            Kind::Name => {
                let words = runs(value, is_spelling).map(|word| &value[word]);
                words.filter(|word| is_capitalised(word)).for_each(|word| self.add(word, kind));
                if !value.is_ascii() {
                    self.add(&value.to_uppercase(), kind);
                    self.add(&value.to_lowercase(), kind);
                }
            }
            Kind::Email => self.add(value.split('@').next().unwrap_or_default(), Kind::Username),
            Kind::Address => {
                let street = value.split([',', '\n']).next().filter(|it| count_digits(it) > 0);
                self.add(street.unwrap_or_default(), kind);
            }
            Kind::Phone | Kind::Card | Kind::NationalId | Kind::Iban | Kind::Account => {
                self.add(&value.replace(|letter: char| !letter.is_alphanumeric(), ""), kind);
            }
            _ => {}
        }
    }

    /// A value keeps its first kind, and so its first replacement.
    fn add(&mut self, value: &str, kind: Kind) {
        let Some(start) = start(value.as_bytes()).filter(|_| is_distinctive(value)) else { return };
        let kind = self.kind_of(value).unwrap_or(kind);
        self.young.kinds.insert(hash(value.as_bytes()), kind);
        let lengths = self.young.lengths.entry(start).or_default();
        if let Err(at) = lengths.binary_search_by(|length| value.len().cmp(length))
            && lengths.len() < MOST_LENGTHS
        {
            lengths.insert(at, value.len());
        }
    }

    pub fn kind_of(&self, value: &str) -> Option<Kind> {
        let hash = hash(value.as_bytes());
        self.young.kinds.get(&hash).or_else(|| self.old.kinds.get(&hash)).copied()
    }

    /// Finds the values that are whole words of the text.
    pub fn find(&self, text: &str, found: &mut Vec<Finding>) {
        if let Some(kind) = self.kind_of(text) {
            return found.push(Finding { range: 0..text.len(), kind });
        }
        let (mut before, mut end) = (' ', 0);
        for (at, letter) in text.char_indices() {
            if at >= end
                && !is_one_word(before, letter)
                && let Some((range, kind)) = self.longest_at(text, at)
            {
                end = range.end;
                found.push(Finding { range, kind });
            }
            before = letter;
        }
    }

    fn longest_at(&self, text: &str, at: usize) -> Option<(Range<usize>, Kind)> {
        let start = start(&text.as_bytes()[at..])?;
        let longest_in = |generation: &Generation| {
            generation.lengths.get(&start)?.iter().find_map(|length| {
                let (value, after) = text[at..].split_at_checked(*length)?;
                if is_one_word(value.chars().next_back()?, after.chars().next().unwrap_or(' ')) {
                    return None;
                }
                Some((*length, *generation.kinds.get(&hash(value.as_bytes()))?))
            })
        };
        longest_in(&self.young).max(longest_in(&self.old)).map(|(length, kind)| (at..at + length, kind))
    }
}

fn is_one_word(first: char, second: char) -> bool {
    let spells = |letter: char| letter.is_alphabetic() && !is_han(letter);
    first.is_ascii_digit() && second.is_ascii_digit() || spells(first) && spells(second)
}
