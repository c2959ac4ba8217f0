//! Goes through a value of a record, and tells each part what its surroundings say of it.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use traffic::wire::{Datum, Tagged};

use crate::Kind;
use crate::field::{Hint, MOST_DIGITS, Meaning, meaning};
use crate::letters::{count_digits, is_han};
use crate::pass::Pass;
use crate::place::{Place, Siblings};
use crate::replace::scramble;

/// A shorter list of small numbers is not taken for text.
const SHORTEST_SPELLED: usize = 4;

pub fn as_text(datum: &Datum) -> Option<&str> {
    if let Datum::Text(text) = datum { Some(text) } else { None }
}

impl Pass<'_> {
    pub fn datum(&mut self, datum: &mut Datum, place: &Place) {
        let new = match datum {
            Datum::Null | Datum::Bool(_) => None,
            Datum::Int(value) => {
                let new = self
                    .number(value.unsigned_abs(), place)
                    .map(|new| i64::try_from(new).unwrap_or(i64::MAX));
                new.map(|new| Datum::Int(if *value < 0 { -new } else { new }))
            }
            Datum::Unsigned(value) => self
                .number(*value, place)
                .map(|new| i64::try_from(new).map_or(Datum::Unsigned(new), Datum::Int)),
            Datum::Float(value) => self.float(*value, place).map(Datum::Float),
            Datum::Text(text)
                if text.contains(|it: char| it < '\t') && place.hint.kind() == Some(Kind::Ip) =>
            {
                let new = self.bytes(text.as_bytes(), place);
                new.map(|new| {
                    String::from_utf8(new).map_or_else(|error| packed(error.as_bytes()), Datum::Text)
                })
            }
            Datum::Text(text) => self.text(text, place).map(Datum::Text),
            Datum::List(items) => return self.list(items, place),
            Datum::Object(fields) => return self.object(fields, place),
            Datum::Tagged(tagged) => return self.tagged(tagged, place),
        };
        if let Some(new) = new {
            *datum = new;
        }
    }

    fn tagged(&mut self, tagged: &mut Tagged, place: &Place) {
        match tagged {
            Tagged::Bytes { base64 } => {
                let new = match BASE64_STANDARD.decode(&*base64) {
                    Ok(bytes) => self.bytes(&bytes, place).map(|new| BASE64_STANDARD.encode(new)),
                    Err(_) => self.text(base64, place),
                };
                *base64 = new.unwrap_or_else(|| std::mem::take(base64));
            }
            Tagged::Map { entries } => self.map(entries, place),
            Tagged::Pointer { to } => self.datum(to, place),
            Tagged::Typed { r#type, value } => self.datum(value, &place.typed(r#type)),
            Tagged::Error { message, is, cause } => {
                // An error is about the value that a name promises, and is not that value.
                let place = place.told(Hint::None);
                *message = self.text(message, &place).unwrap_or_else(|| std::mem::take(message));
                is.iter_mut().chain(cause).for_each(|inner| self.datum(inner, &place));
            }
            Tagged::Dependency { id } => self.dependency(id),
            Tagged::Global { .. } | Tagged::Context { .. } | Tagged::Same { .. } | Tagged::Omitted => {}
        }
    }

    /// A recorder may name a dependency after the key that it has in a map.
    pub fn dependency(&mut self, id: &mut String) {
        if !id.split(['.', '#']).all(|part| part.len() <= 2 || is_identifier(part)) {
            *id = self.text(id, &Place::ROOT.told(Hint::Business)).unwrap_or_else(|| std::mem::take(id));
        }
    }

    fn list(&mut self, items: &mut [Datum], place: &Place) {
        if let [year, month, day, ..] = items
            && self.birth_date([year, month, day], place)
        {
            return;
        }
        if let Some(text) = spelled(items) {
            let new = self.text(&text, place).unwrap_or(text);
            for (item, letter) in items.iter_mut().zip(new.chars()) {
                *item = Datum::Text(letter.into());
            }
        } else if let Some(bytes) = listed_bytes(items, place) {
            let is_signed = items.iter().all(|item| matches!(item, Datum::Int(..=127)));
            for (item, byte) in items.iter_mut().zip(self.bytes(&bytes, place).into_iter().flatten()) {
                // Seven bits fit a byte whether or not it has a sign, which a list of them does not show.
                let byte = if is_signed && bytes.is_ascii() { byte & 0x7f } else { byte };
                *item = Datum::Int(if is_signed { (byte as i8).into() } else { byte.into() });
            }
        } else {
            items.iter_mut().for_each(|item| self.datum(item, place));
        }
    }

    /// Masks a year, a month and a day as their text would be, and says whether they were a date of birth.
    fn birth_date(&mut self, parts: [&mut Datum; 3], place: &Place) -> bool {
        let (Some(Kind::BirthDate), [Datum::Int(year @ 1800..=2200), Datum::Int(month), Datum::Int(day)]) =
            (place.hint.kind(), parts)
        else {
            return false;
        };
        let new = self.text(&format!("{year}-{month:02}-{day:02}"), place).unwrap_or_default();
        for (part, new) in [year, month, day].into_iter().zip(new.split('-').filter_map(|it| it.parse().ok()))
        {
            *part = new;
        }
        true
    }

    fn object(&mut self, fields: &mut BTreeMap<String, Datum>, place: &Place) {
        let mut parts = [None, None, None];
        for (name, value) in fields.iter_mut().filter(|_| place.hint.kind() == Some(Kind::BirthDate)) {
            let names = [&["year"][..], &["month", "monthValue"], &["day", "dayOfMonth"]];
            let at = names.iter().position(|names| names.iter().any(|it| it.eq_ignore_ascii_case(name)));
            if let (Some(at), Datum::Int(_)) = (at, &*value) {
                parts[at] = Some(value);
            }
        }
        if let [Some(year), Some(month), Some(day)] = parts {
            self.birth_date([year, month, day], place);
        }
        let company = Company::of(|| fields.iter().map(|(name, value)| (name.as_str(), value)));
        let mut renamed = Vec::new();
        for (name, value) in fields.iter_mut() {
            renamed.extend(self.entry(name, value, company, place).map(|new| (name.clone(), new)));
        }
        let moved: Vec<_> =
            renamed.into_iter().filter_map(|(old, new)| Some((new, fields.remove(&old)?))).collect();
        for (name, value) in moved {
            fields.insert(self.unused(name, |name| fields.contains_key(name)), value);
        }
    }

    fn map(&mut self, entries: &mut [(Datum, Datum)], place: &Place) {
        let company = Company::of(|| entries.iter().filter_map(|(key, value)| Some((as_text(key)?, value))));
        let mut renamed = Vec::new();
        for (at, (key, value)) in entries.iter_mut().enumerate() {
            match key {
                Datum::Text(name) => {
                    renamed.extend(self.entry(name, value, company, place).map(|new| (at, new)))
                }
                _ => {
                    self.datum(key, &place.told(Hint::None));
                    self.datum(value, place);
                }
            }
        }
        if renamed.is_empty() {
            return;
        }
        let mut taken: BTreeSet<_> =
            entries.iter().filter_map(|(key, _)| as_text(key).map(str::to_owned)).collect();
        for (at, name) in renamed {
            let name = self.unused(name, |name| taken.contains(name));
            taken.insert(name.clone());
            entries[at].0 = Datum::Text(name);
        }
    }

    /// Two keys of a map must stay two, even where they would get the same replacement.
    fn unused(&self, name: String, is_taken: impl Fn(&str) -> bool) -> String {
        let others = std::iter::successors(Some(name.clone()), |last| Some(scramble(self.key, last)));
        others.take(64).find(|other| !is_taken(other)).unwrap_or(name)
    }

    /// Masks the value, and gives the replacement of its key, if that is data and not a field's name.
    fn entry(&mut self, name: &str, value: &mut Datum, company: Company, place: &Place) -> Option<String> {
        let mut inner = place.field(name, || company.siblings, self.rules);
        let is_field = inner.meaning != Meaning::NONE && (is_identifier(name) || name.chars().all(is_han));
        let new_name = if is_field { None } else { self.key_text(name, place) };
        inner.is_private = new_name.is_some();
        match company.named {
            Some(hint) if is_value(name) => inner = inner.told(hint),
            Some(_) if is_label(name) => inner = inner.told(Hint::Business),
            _ => {}
        }
        self.datum(value, &inner);
        new_name
    }

    fn key_text(&mut self, name: &str, map: &Place) -> Option<String> {
        let mut place = map.told(Hint::None);
        if !is_identifier(name) {
            // A set of tokens or of phones is a map with them for keys.
            place.hint = if map.meaning.is_plural { map.hint.weakened() } else { place.hint };
            return self.text(name, &place);
        }
        // It may be a field's name, which no guess and no mode may change.
        if self.is_learning || place.is_kept {
            return None;
        }
        let is_random = || name.len() >= 20 && crate::detect::is_random(name);
        let kind = self.memory.kind_of(name).or_else(|| is_random().then_some(Kind::Token))?;
        if self.rules.keep_kinds.contains(&kind) { None } else { self.found(name, kind, &place) }
    }
}

/// What the fields of an object say of one another.
#[derive(Clone, Copy, Default)]
struct Company {
    siblings: Siblings,
    /// In `{"name": "Authorization", "value": …}`, what the name says of the value.
    named: Option<Hint>,
}

impl Company {
    fn of<'a, I: Iterator<Item = (&'a str, &'a Datum)>>(fields: impl Fn() -> I) -> Self {
        let is_vague = |name: &str| {
            name.len() <= 6
                && (meaning(name).is_bare_name || meaning(name).hint == Hint::Maybe(Kind::Password))
        };
        let Some((_, label)) = fields().find(|(name, _)| is_label(name) || is_vague(name)) else {
            return Self::default();
        };
        let named = as_text(label).filter(|it| is_identifier(it) && fields().any(|(name, _)| is_value(name)));
        Self {
            siblings: Siblings::of(fields().map(|(name, _)| name)),
            named: named.map(|label| meaning(label).hint).filter(|hint| hint.kind().is_some()),
        }
    }
}

fn is_label(name: &str) -> bool {
    ["name", "key", "field"].iter().any(|label| name.eq_ignore_ascii_case(label))
}

fn is_value(name: &str) -> bool {
    ["value", "values"].iter().any(|value| name.eq_ignore_ascii_case(value))
}

/// Whether it could name a field or a header. A Chinese word could, but is more often data.
pub fn is_identifier(name: &str) -> bool {
    name.len() <= 64
        && name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-$@".contains(&byte))
        && name.rfind('@').is_none_or(|at| at == 0)
        && count_digits(name) <= MOST_DIGITS
}

fn packed(bytes: &[u8]) -> Datum {
    Tagged::Bytes { base64: BASE64_STANDARD.encode(bytes) }.into()
}

/// Java's `char[]`.
fn spelled(items: &[Datum]) -> Option<String> {
    let letter = |item| as_text(item).filter(|text| text.chars().nth(1).is_none() && !text.is_empty());
    items.iter().map(letter).collect::<Option<_>>().filter(|_| items.len() >= SHORTEST_SPELLED)
}

/// Bytes that were written one by one: those of text, or any under a name that promises a secret or an address.
fn listed_bytes(items: &[Datum], place: &Place) -> Option<Vec<u8>> {
    let byte = |item: &Datum| if let Datum::Int(byte @ -128..=255) = item { Some(*byte as u8) } else { None };
    let bytes: Vec<u8> = items.iter().map(byte).collect::<Option<_>>()?;
    let is_text = str::from_utf8(&bytes)
        .is_ok_and(|text| !text.contains(|it: char| it.is_control() && !it.is_whitespace()));
    let is_promised = matches!(place.hint.kind(), Some(Kind::Token | Kind::Password | Kind::Ip));
    (bytes.len() >= SHORTEST_SPELLED && (is_text && bytes.len() >= 6 || is_promised)).then_some(bytes)
}
