//! One pass over some values: either to learn from them, or to mask them.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;

use crate::detect::is_jwt;
use crate::encoded;
use crate::field::Hint;
use crate::memory::Memory;
use crate::place::Place;
use crate::replace::{replace, scramble};
use crate::{Key, Kind, Mode, Rules};

/// How many encodings, one inside another, are read.
const MOST_LAYERS: usize = 6;

/// Its methods give `None` for a value that stays, and so always while it learns.
pub struct Pass<'a> {
    pub key: &'a Key,
    pub rules: &'a Rules,
    pub memory: &'a Memory,
    pub is_learning: bool,
    /// What the memory lacks.
    pub lessons: Vec<(String, Kind)>,
    /// The fields in which each kind was replaced.
    pub masked: BTreeMap<Kind, BTreeSet<String>>,
    layers: usize,
}

impl<'a> Pass<'a> {
    pub fn new(key: &'a Key, rules: &'a Rules, memory: &'a Memory, is_learning: bool) -> Self {
        Self { key, rules, memory, is_learning, lessons: Vec::new(), masked: BTreeMap::new(), layers: 0 }
    }

    pub fn denies(&self) -> bool {
        self.rules.mode == Mode::Deny && !self.is_learning
    }

    pub fn keeps(&self, value: &str) -> bool {
        self.rules.keep_values.iter().any(|kept| kept == value)
    }

    pub fn note(&mut self, kind: Kind, place: &Place) {
        self.masked.entry(kind).or_default().insert(place.path());
    }

    /// Works on what a value holds in another encoding.
    pub fn inside<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.layers += 1;
        let result = if self.layers <= MOST_LAYERS { work(self) } else { None };
        self.layers -= 1;
        result
    }

    /// Deals with a value that has been found to be of this kind.
    pub fn found(&mut self, value: &str, kind: Kind, place: &Place) -> Option<String> {
        if self.keeps(value) {
            return None;
        }
        let structured = if kind == Kind::Token { self.structured_token(value, place) } else { None };
        if self.is_learning {
            if !self.memory.is_fresh(value) {
                self.lessons.push((value.to_owned(), kind));
            }
            return None;
        }
        self.note(kind, place);
        Some(structured.unwrap_or_else(|| replace(self.key, self.rules, value, kind)))
    }

    /// Code looks inside these, so they stay readable: a JWT, and HTTP's `user:password` in base64.
    fn structured_token(&mut self, token: &str, place: &Place) -> Option<String> {
        let parts: Vec<_> = token.split('.').collect();
        if let [header, claims, signature] = parts[..]
            && is_jwt(token)
        {
            let claims = String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(claims).ok()?).ok()?;
            let masked = self.inside(|pass| pass.text(&claims, &place.told(Hint::None))).unwrap_or(claims);
            // The last character has spare bits, which must stay zero.
            let (body, last) =
                signature.split_at_checked(signature.len().checked_sub(1).filter(|it| *it > 0)?)?;
            let (claims, body) = (BASE64_URL_SAFE_NO_PAD.encode(masked), scramble(self.key, body));
            return Some(format!("{header}.{claims}.{body}{last}")).filter(|new| new != token);
        }
        let (bytes, form) = encoded::base64::decode(token)?;
        let text = String::from_utf8(bytes).ok().filter(|text| !text.contains(char::is_control))?;
        let (user, password) = text.split_once(':')?;
        let mut part = |value: &str, kind| {
            self.inside(|pass| pass.text(value, &place.told(Hint::Sure(kind))))
                .unwrap_or_else(|| value.to_owned())
        };
        let masked = format!("{}:{}", part(user, Kind::Username), part(password, Kind::Password));
        (masked != text).then(|| form.encode(masked))
    }
}
