//! What the name of a field, a parameter or a function says of its value.

use std::cell::RefCell;
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde::de::IntoDeserializer;

use crate::Kind;
use crate::letters::{count_digits, is_han};
use crate::words::entries;

/// In bytes. A longer key of a map is data, not a name.
const LONGEST_NAME: usize = 80;
/// One with more digits is data too, and would only crowd the cache.
pub const MOST_DIGITS: usize = 4;
const CACHED_NAMES: usize = 8192;
/// So long a word still counts at the end of `customeremail`, where nothing marks its start.
const SHORTEST_GLUED: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    None,
    /// An id, an amount or a product's name, for example.
    Business,
    /// Of this kind, if it looks like it.
    Maybe(Kind),
    /// Of this kind, unless it cannot be.
    Sure(Kind),
    /// Of this kind, because a rule says so.
    Ruled(Kind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Unknown,
    Person,
    Thing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Meaning {
    pub hint: Hint,
    /// Whose a `name` inside it is.
    pub owner: Owner,
    /// Such as `value`: it means what its owner does.
    pub is_neutral: bool,
    /// Just `name`.
    pub is_bare_name: bool,
    pub is_plural: bool,
    /// Such as `price`: what has one is not a person.
    pub marks_wares: bool,
    pub is_getter: bool,
}

impl Hint {
    pub fn kind(self) -> Option<Kind> {
        match self {
            Self::Maybe(kind) | Self::Sure(kind) | Self::Ruled(kind) => Some(kind),
            Self::None | Self::Business => None,
        }
    }

    pub fn weakened(self) -> Self {
        if let Self::Sure(kind) = self { Self::Maybe(kind) } else { self }
    }
}

impl Owner {
    pub fn or(self, other: Self) -> Self {
        if self == Self::Unknown { other } else { self }
    }
}

impl Meaning {
    pub const NONE: Self = Self {
        hint: Hint::None,
        owner: Owner::Unknown,
        is_neutral: false,
        is_bare_name: false,
        is_plural: false,
        marks_wares: false,
        is_getter: false,
    };

    pub fn marks_person(&self) -> bool {
        matches!(self.hint, Hint::Sure(kind) if !matches!(kind, Kind::Ip | Kind::Token))
    }
}

#[derive(Default)]
struct Vocabulary {
    hints: FxHashMap<&'static str, Hint>,
    owners: FxHashMap<&'static str, Owner>,
    neutral: FxHashSet<&'static str>,
    wares: FxHashSet<&'static str>,
    getters: FxHashSet<&'static str>,
}

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let mut all = Vocabulary::default();
    for (heading, word) in entries(include_str!("../data/fields.txt")) {
        match heading {
            "neutral" => _ = all.neutral.insert(word),
            "wares" => _ = all.wares.insert(word),
            "getter" => _ = all.getters.insert(word),
            "business" => _ = all.hints.insert(word, Hint::Business),
            "person" | "thing" => {
                let (owner, hint) = match heading {
                    "person" => (Owner::Person, Hint::Maybe(Kind::Name)),
                    _ => (Owner::Thing, Hint::Business),
                };
                all.owners.insert(word, owner);
                all.hints.entry(word).or_insert(hint);
            }
            _ => {
                let kind: Result<_, serde::de::value::Error> =
                    Kind::deserialize(heading.trim_end_matches('?').into_deserializer());
                let kind = kind.expect("every other heading is a kind");
                all.hints
                    .insert(word, if heading.ends_with('?') { Hint::Maybe(kind) } else { Hint::Sure(kind) });
            }
        }
    }
    all
});

pub fn meaning(name: &str) -> Meaning {
    thread_local!(static CACHE: RefCell<FxHashMap<Box<str>, Meaning>> = RefCell::default());
    if name.len() > LONGEST_NAME || name.len() > 6 && count_digits(name) > MOST_DIGITS {
        return Meaning::NONE;
    }
    CACHE.with_borrow_mut(|cache| {
        if let Some(known) = cache.get(name) {
            return *known;
        }
        if cache.len() == CACHED_NAMES {
            cache.clear();
        }
        *cache.entry(name.into()).or_insert(read(name))
    })
}

/// Whether a single word is one that fields are named with.
pub fn is_field_word(word: &str) -> bool {
    let all = &*VOCABULARY;
    let has = |it: &str| {
        (all.hints.contains_key(it) || all.neutral.contains(it) || all.wares.contains(it)).then_some(())
    };
    look_up(&word.to_ascii_lowercase(), has).is_some()
}

/// `customerIDNumber2` is `customer`, `id`, `number` and `2`. Each Chinese character is a word.
fn split(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut words: Vec<String> = Vec::new();
    for (at, letter) in letters.iter().copied().enumerate().filter(|(_, letter)| letter.is_alphanumeric()) {
        let before = at.checked_sub(1).map_or(' ', |at| letters[at]);
        // The `s` of `userIDs` does not make `Ds` a word.
        let goes_on_lower =
            letters.get(at + 1).is_some_and(|it| it.is_lowercase()) && letters[at + 1..] != ['s'];
        let starts_word = !before.is_alphanumeric()
            || is_han(letter)
            || is_han(before)
            || letter.is_numeric() != before.is_numeric()
            || letter.is_uppercase() && (before.is_lowercase() || goes_on_lower);
        match words.last_mut().filter(|_| !starts_word) {
            Some(word) => word.extend(letter.to_lowercase()),
            None => words.push(letter.to_lowercase().collect()),
        }
    }
    words
}

/// What a table has for the word or its singular, and whether it was plural.
fn look_up<T>(word: &str, table: impl Fn(&str) -> Option<T>) -> Option<(T, bool)> {
    let singular = |ending| table(word.strip_suffix(ending).filter(|it| it.len() > 1)?);
    table(word)
        .map(|it| (it, false))
        .or_else(|| singular("s").or_else(|| singular("es")).map(|it| (it, true)))
}

/// The longest run of last words that the table has, and how many words come before it.
fn ending<T>(words: &[String], table: impl Fn(&str) -> Option<T>) -> Option<((T, bool), usize)> {
    (words.len().saturating_sub(6)..words.len())
        .find_map(|start| Some((look_up(&words[start..].concat(), &table)?, start)))
}

fn read(name: &str) -> Meaning {
    let (all, words) = (&*VOCABULARY, split(name));
    let owner =
        |words: &[String]| ending(words, |it| all.owners.get(it).copied()).map(|((owner, _), _)| owner);
    // In `CustomerService` and `NewCustomerFromRow`, it is the customer that has a name.
    let mut owners = (1..=words.len()).rev().filter(|end| !words[end - 1].starts_with("servic"));
    let mut meaning = Meaning {
        owner: owners.find_map(|end| owner(&words[..end])).unwrap_or(Owner::Unknown),
        marks_wares: all.wares.contains(words.concat().as_str()),
        is_getter: words.first().is_some_and(|verb| all.getters.contains(verb.as_str()))
            && !words.iter().any(|word| word == "by"),
        ..Meaning::NONE
    };
    let mut rest = &words[..];
    while let Some((last, before)) = rest.split_last() {
        if let Some(((hint, is_plural), _)) = ending(rest, |it| all.hints.get(it).copied()) {
            return Meaning { hint, is_plural, ..meaning };
        }
        if let Some(glued) = last.strip_suffix("name").or_else(|| last.strip_suffix("names")) {
            let whose = if glued.is_empty() { owner(before) } else { owner(&[glued.to_owned()]) };
            meaning.is_bare_name =
                glued.is_empty() && (before.is_empty() || before == ["get"] || before == ["set"]);
            meaning.hint = match whose {
                Some(Owner::Person) => Hint::Sure(Kind::Name),
                Some(_) => Hint::Business,
                None => Hint::None,
            };
            return meaning;
        }
        // `emailTo` is an email; `to` alone may be anything.
        let is_direction = matches!(last.as_str(), "to" | "from") && !before.is_empty();
        rest = match ending(rest, |it| all.neutral.get(it)) {
            Some((_, start)) => &rest[..start],
            None if is_direction || last.starts_with(char::is_numeric) => before,
            None => return Meaning { hint: glued(last), ..meaning },
        };
    }
    Meaning { is_neutral: true, ..meaning }
}

fn glued(word: &str) -> Hint {
    let endings = word.char_indices().map(|(at, _)| &word[at..]).take_while(|it| it.len() >= SHORTEST_GLUED);
    let mut hints = endings.filter_map(|ending| VOCABULARY.hints.get(ending).copied());
    hints.find(|hint| hint.kind().is_some() && *hint != Hint::Maybe(Kind::Name)).unwrap_or(Hint::None)
}
