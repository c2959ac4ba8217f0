//! Makes numbers, times and text: realistic ones by default, odd ones when the search dares.

use api::Value;
use ir::{Kind, Role, TypeId};
use rand::Rng;

use super::{Factory, passwords, pattern, samples};

impl Factory<'_> {
    pub(super) fn integer(&mut self, ty: TypeId, name: &str) -> Value {
        const SECOND: i128 = 1_000_000_000;
        let role = self.scope.program.types[ty].role;
        let number = if role == Some(Role::Duration) && !self.dare(0.3) {
            self.pick(&[5 * SECOND, 90 * SECOND, 3600 * SECOND, SECOND / 4, 48 * 3600 * SECOND]).copied()
        } else if role == Some(Role::Enumerated) {
            Some(self.random.random_range(0..self.makers.of(ty).constants.len().max(1)) as i128)
        } else if role == Some(Role::Char) && !self.dare(0.1) {
            let text = if self.dare(0.9) { self.word() } else { b"abx,".to_vec() };
            self.pick(&String::from_utf8_lossy(&text).chars().collect::<Vec<char>>())
                .map(|character| u32::from(*character).into())
        } else if self.dare(0.8) {
            Some(self.odd_integer())
        } else {
            self.pick(samples::numbers_for(name).unwrap_or(samples::PLAIN_NUMBERS)).copied()
        };
        self.fit(number.unwrap_or_default(), ty)
    }

    pub(super) fn odd_integer(&mut self) -> i128 {
        let sign = if self.chance(0.2) { -1 } else { 1 };
        match self.random.random_range(0..10) {
            0..=2 => self.pick(&self.words.integers).copied().unwrap_or(0) + self.random.random_range(-1..=1),
            3..=5 => self.random.random_range(-2..=10),
            6 | 7 => sign * self.random.random_range(0..=300),
            8 if self.extremes => {
                sign * (1 << self.random.random_range(7..=64)) - self.random.random_range(0..=1)
            }
            _ => {
                sign * self.random.random_range(1..=9)
                    * 10_i128.pow(self.random.random_range(1..=if self.extremes { 18 } else { 3 }))
            }
        }
    }

    /// The nearest integer of the type.
    pub fn fit(&self, number: i128, ty: TypeId) -> Value {
        let types = &self.scope.program.types;
        Value::Int(match types.kind(ty) {
            _ if types[ty].role == Some(Role::Enumerated) => {
                number.rem_euclid(self.makers.of(ty).constants.len().max(1) as i128)
            }
            Kind::Int { bits, signed: true } => number.clamp(-1 << (bits - 1), (1 << (bits - 1)) - 1),
            Kind::Int { bits, .. } => number.saturating_abs().min((1 << bits) - 1),
            _ => number,
        })
    }

    pub(super) fn float(&mut self, bits: u8) -> Value {
        let number = match self.random.random_range(0..10) {
            _ if !self.dare(0.8) => self.pick(&[1.5, 2.25, 12.5, 0.75, 100.0]).copied().unwrap_or_default(),
            0 | 1 => self.pick(&self.words.floats).copied().unwrap_or(0.0),
            2 => self
                .pick(&[f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 0.0, 5e-324, f64::MAX])
                .copied()
                .unwrap_or_default(),
            3 | 4 => self.odd_integer() as f64,
            5 => 2_f64.powi(self.random.random_range(-80..=80)),
            _ => {
                let (digits, most) =
                    (self.random.random_range(-9999..=9999), if self.chance(0.2) { 40 } else { 4 });
                format!("{digits}e{}", self.random.random_range(-most..=most)).parse().unwrap_or_default()
            }
        };
        Value::float(if bits == 32 { f64::from(number as f32) } else { number })
    }

    pub(super) fn time(&mut self) -> Value {
        let mut seconds = samples::MOMENT - 86_400 * self.random.random_range(0..=2);
        if self.dare(0.1) {
            return Value::Zero;
        } else if self.dare(0.7) {
            let unit = self.pick(&[1, 60, 3600, 86_400, 30 * 86_400, 365 * 86_400]).copied().unwrap_or(1);
            seconds += unit * self.random.random_range(-40..=40);
        }
        Value::Time { seconds, nanos: 0, offset: if self.dare(0.1) { 7200 } else { 0 } }
    }

    pub(super) fn text(&mut self, name: &str) -> Vec<u8> {
        if let Some(notation) = self.words.notation
            && self.dare(0.4)
        {
            return self.document(notation);
        }
        if self.dare(0.7) {
            let mut text = self.word();
            while self.chance(0.3) {
                text.extend(self.word());
            }
            return text;
        }
        if self.words.checks_passwords && passwords::names_hash(name) {
            return passwords::HASH.to_vec();
        }
        let suited = self.suited_texts(name);
        // A service's code suggests little for text that it only passes on.
        let is_business = self.reads().is_some() && !self.scope.catalog.services.is_empty();
        if suited.is_none() && !is_business || self.dare(0.6) {
            if self.chance(0.5)
                && let Some(text) = self.matching()
            {
                return text;
            } else if self.chance(0.7)
                && let Some(example) = self.pick_early(&self.words.examples)
            {
                return example.clone();
            }
        }
        self.pick_early(suited.unwrap_or(samples::PLAIN_TEXTS))
            .map_or(Vec::new(), |text| text.as_bytes().to_vec())
    }

    /// Among models, an address is a postal one.
    fn suited_texts(&self, name: &str) -> Option<&'static [&'static str]> {
        let is_postal = name == "address" && !self.scope.catalog.models.is_empty();
        samples::texts_for(if is_postal { "street" } else { name }).first().copied()
    }

    /// The samples that recorded texts keep from being drawn, for a test that none of those suits.
    pub fn displaced_texts(&self, ty: TypeId, name: &str) -> impl Iterator<Item = Value> + use<> {
        let samples = self.suited_texts(name).unwrap_or(samples::PLAIN_TEXTS);
        samples.iter().take(if self.pool.recorded.of(ty, name).is_empty() { 0 } else { 2 }).map(Value::text)
    }

    /// Whether the text is one of the samples, and so needs no tidying.
    pub fn is_ordinary(&self, text: &[u8], name: &str) -> bool {
        match self.suited_texts(name) {
            _ if self.pool.recorded.has_text(text) || text == passwords::HASH => true,
            _ if super::database::is_placeholder(text, name) || self.is_enumerated(text) => true,
            Some(suited) => suited.iter().any(|sample| sample.as_bytes() == text),
            None => {
                samples::PLAIN_TEXTS.iter().any(|sample| sample.as_bytes() == text)
                    || self.words.examples.iter().any(|example| example == text)
            }
        }
    }

    /// Whether a constant of one of the project's own types has this text.
    fn is_enumerated(&self, text: &[u8]) -> bool {
        let has_text = |it: &&ir::NamedConst| matches!(&it.value, ir::Const::Text(own) if own == text);
        self.scope.program.constants.iter().filter(has_text).any(|it| self.scope.is_own(it.ty))
    }

    fn matching(&mut self) -> Option<Vec<u8>> {
        let mut text = Vec::new();
        pattern::sample(self.pick(&self.words.patterns)?, &mut self.random, &mut text);
        Some(text)
    }

    /// A piece of text that may mean something to the code.
    pub(super) fn word(&mut self) -> Vec<u8> {
        let word = match self.random.random_range(0..10) {
            0..=3 => self.pick_early(&self.words.texts).cloned(),
            4 => self.pick(&self.words.examples).cloned(),
            5 | 6 => self.matching(),
            7 => Some(self.odd_integer().to_string().into_bytes()),
            8 => self.words.notation.map(|notation| self.document(notation)),
            _ => None,
        };
        word.unwrap_or_else(|| {
            self.pick(samples::ODD_TEXTS).map_or(Vec::new(), |text| text.as_bytes().to_vec())
        })
    }
}
