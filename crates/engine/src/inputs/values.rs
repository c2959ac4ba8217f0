//! Makes values the way a person would: constructors first, realistic scalars, dependencies that succeed.

use std::collections::BTreeMap;

use api::{CallableId, Case, ContextState, Fake, Invocation, Scope, Value};
use ir::{Kind, Role, TypeId};
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::pool::prepared;
use super::{Makers, Pool, Words, pattern, samples};

/// Below this depth, whatever can be nil or empty is.
const MOST_DEPTH: u32 = 6;
/// The same once a value has this many parts.
const MOST_PARTS: u32 = 70;

pub struct Factory<'a> {
    pub scope: Scope<'a>,
    pub makers: &'a Makers,
    pub words: &'a Words,
    pub pool: &'a Pool,
    pub random: ChaCha8Rng,
    /// From 0 to 1: how often a value is odd rather than ordinary.
    pub daring: f64,
    /// Whether huge numbers are on offer. They make some code run for ever.
    pub extremes: bool,
    parts: u32,
}

impl<'a> Factory<'a> {
    pub fn new(
        scope: Scope<'a>,
        makers: &'a Makers,
        words: &'a Words,
        pool: &'a Pool,
        random: ChaCha8Rng,
    ) -> Self {
        Self { scope, makers, words, pool, random, daring: 0.0, extremes: false, parts: 0 }
    }

    pub(super) fn chance(&mut self, probability: f64) -> bool {
        self.random.random_bool(probability.clamp(0.0, 1.0))
    }

    fn dare(&mut self, probability: f64) -> bool {
        self.chance(probability * self.daring)
    }

    pub(super) fn pick<'l, T>(&mut self, list: &'l [T]) -> Option<&'l T> {
        list.choose(&mut self.random)
    }

    /// Favours the start of the list.
    pub(super) fn pick_early<'l, T>(&mut self, list: &'l [T]) -> Option<&'l T> {
        let at = self.random.random::<f64>().powf(4.0 - 3.0 * self.daring) * list.len() as f64;
        list.get(at as usize)
    }

    pub fn case(&mut self, callable: CallableId) -> Case {
        let params = &self.scope.catalog[callable].params;
        let mut case =
            Case::new(callable, params.iter().map(|param| self.value(param.ty, &param.name)).collect());
        case.number_fakes();
        case
    }

    pub fn value(&mut self, ty: TypeId, name: &str) -> Value {
        self.parts = 0;
        self.nested(ty, name, 0)
    }

    /// Not nil, where the type has any other value that a test can write.
    pub fn present(&mut self, ty: TypeId, name: &str) -> Value {
        let mut tries = std::iter::repeat_with(|| self.value(ty, name));
        match tries.by_ref().take(4).find(|value| *value != Value::Zero) {
            None if self.scope.program.types[ty].role == Some(Role::Error) => self.error(name),
            value => value.unwrap_or_default(),
        }
    }

    pub(super) fn invocation(&mut self, callable: CallableId, skip: usize, depth: u32) -> Invocation {
        let params = self.scope.catalog[callable].params.iter().skip(skip);
        Invocation {
            callable,
            args: params.map(|param| self.nested(param.ty, &param.name, depth + 1)).collect(),
        }
    }

    fn nested(&mut self, ty: TypeId, name: &str, depth: u32) -> Value {
        self.parts += 1;
        let sources = self.makers.of(ty);
        if self.is_spent(depth) {
            return if self.is_scalar(ty) { self.literal(ty, name, depth) } else { Value::Zero };
        }
        if self.dare(0.25)
            && let Some(value) = self.pick(self.pool.of(ty))
        {
            return value.clone();
        }
        let is_writable = self.scope.is_writable(ty);
        let is_empty_shell = !is_writable || self.is_sealed(ty);
        let wants_global = if is_empty_shell { 0.5 } else { 0.03 + 0.15 * self.daring };
        if self.chance(wants_global)
            && !self.is_scalar(ty)
            && let Some(global) = self.pick(&sources.globals)
        {
            return Value::Global(*global);
        }
        let wants_call = match self.scope.program.types.kind(ty) {
            _ if is_empty_shell => 1.0,
            Kind::Interface | Kind::Function(_) => 0.25,
            _ if self.is_scalar(ty) => 0.1 * self.daring,
            _ if self.has_private_state(ty) => 1.0 - 0.3 * self.daring,
            _ => 0.4,
        };
        let derived = self.dare(0.15) || sources.constructors.is_empty() && is_empty_shell;
        let callables = if derived { &sources.producers } else { &sources.constructors };
        let mut value = match self.pick_early(callables).filter(|_| self.chance(wants_call)) {
            Some(callable) => Value::Call(self.invocation(*callable, 0, depth)),
            None if is_writable => self.literal(ty, name, depth),
            None => self.pick(&sources.globals).map_or(Value::Zero, |global| Value::Global(*global)),
        };
        while depth <= 1
            && matches!(value, Value::Call(_) | Value::Pointer(_) | Value::Prepared(..))
            && self.dare(0.4)
        {
            let Some(mutator) = self.pick(&sources.mutators) else { break };
            value = prepared(value, self.invocation(*mutator, 1, depth + 1));
        }
        value
    }

    fn is_spent(&self, depth: u32) -> bool {
        depth >= MOST_DEPTH || self.parts > MOST_PARTS
    }

    fn is_scalar(&self, ty: TypeId) -> bool {
        let kind = self.scope.program.types.kind(ty);
        self.scope.is_writable(ty)
            && matches!(kind, Kind::Bool | Kind::Int { .. } | Kind::Float { .. } | Kind::Text | Kind::Time)
    }

    fn structure(&self, ty: TypeId) -> TypeId {
        if let Kind::Pointer(pointee) = self.scope.program.types.kind(ty) { *pointee } else { ty }
    }

    fn has_private_state(&self, ty: TypeId) -> bool {
        self.scope.program.types.fields(self.structure(ty)).iter().any(|field| field.private_to.is_some())
    }

    /// Whether it has state, none of which a literal can set.
    fn is_sealed(&self, ty: TypeId) -> bool {
        self.has_private_state(ty)
            && self
                .scope
                .catalog
                .recipes
                .get(&self.structure(ty))
                .is_none_or(|recipe| recipe.fields.is_empty())
    }

    fn literal(&mut self, ty: TypeId, name: &str, depth: u32) -> Value {
        let types = &self.scope.program.types;
        if let Some(constant) =
            self.pick(&self.makers.of(ty).constants).filter(|_| !self.dare(0.3) && types[ty].role.is_none())
        {
            return constant.clone();
        }
        let items = |factory: &mut Self, element, count| {
            (0..count).map(|_| factory.nested(element, name, depth + 1)).collect()
        };
        match types.kind(ty) {
            Kind::Bool => Value::Bool(self.chance(0.5)),
            Kind::Int { .. } => self.integer(ty, name),
            Kind::Float { bits } => self.float(*bits),
            Kind::Text => Value::Text(self.text(name)),
            Kind::Time => self.time(),
            Kind::Pointer(_) | Kind::Slice(_) | Kind::Map(..) | Kind::Function(_) | Kind::Interface
                if self.dare(0.06) =>
            {
                Value::Zero
            }
            Kind::Pointer(inner) => match self.nested(*inner, name, depth + 1) {
                // A test cannot take the address of what it cannot write, and should not copy a global.
                Value::Zero if !self.scope.is_writable(*inner) => Value::Zero,
                Value::Global(_) => Value::Zero,
                inner => Value::Pointer(Box::new(inner)),
            },
            Kind::Slice(_) if types.is_bytes(ty) => Value::Text(self.text(name)),
            Kind::Slice(element) => {
                let count = self.count();
                Value::List(items(self, *element, count))
            }
            Kind::Array(element, length) => Value::List(items(self, *element, (*length).min(8) as usize)),
            Kind::Map(key, element) => {
                let entry = |_| (self.nested(*key, "key", depth + 1), self.nested(*element, name, depth + 1));
                let entries: BTreeMap<Value, Value> = (0..2).map(entry).collect();
                Value::Map(entries.into_iter().take(self.count()).collect())
            }
            Kind::Channel { element, .. } => {
                let count = self.count();
                Value::Channel { items: items(self, *element, count), closed: self.chance(0.5) }
            }
            Kind::Struct(fields) => {
                let mut values = BTreeMap::new();
                for index in self.scope.catalog.recipes.get(&ty).map_or(&[][..], |recipe| &recipe.fields) {
                    let field = &fields[*index as usize];
                    if !self.dare(0.3) {
                        values.insert(*index, self.nested(field.ty, &field.name, depth + 1));
                    }
                }
                values.retain(|_, value| *value != Value::Zero);
                Value::Struct(values)
            }
            Kind::Interface | Kind::Function(_) => self.dynamic(ty, name, depth),
            Kind::Parameter { .. } | Kind::Opaque => Value::Zero,
        }
    }

    fn count(&mut self) -> usize {
        if self.dare(0.5) { self.random.random_range(0..=4) } else { self.random.random_range(1..=2) }
    }

    fn dynamic(&mut self, ty: TypeId, name: &str, depth: u32) -> Value {
        let (types, Some(recipe)) = (&self.scope.program.types, self.scope.catalog.recipes.get(&ty)) else {
            return Value::Zero;
        };
        match types[ty].role {
            Some(Role::Context) if self.dare(0.3) => {
                Value::Context(if self.chance(0.5) { ContextState::Cancelled } else { ContextState::Expired })
            }
            Some(Role::Context) => Value::Context(ContextState::Live),
            Some(Role::Error) if depth > 0 && !self.dare(0.3) => Value::Zero,
            Some(Role::Error) if self.chance(0.7) => self.error(name),
            _ => {
                let is_own = |name: &ir::TypeName| {
                    self.scope.program.packages.iter().any(|package| package.path == name.package)
                };
                let wants_fake =
                    if types[ty].name.as_ref().is_some_and(is_own) { 0.6 } else { 0.2 * self.daring };
                if recipe.fakeable
                    && types[ty].role.is_none()
                    && (recipe.implementations.is_empty() || self.chance(wants_fake))
                {
                    return self.fake(ty, depth);
                }
                let tested =
                    self.pick(&self.words.tested_types).filter(|held| recipe.implementations.contains(held));
                match tested.filter(|_| self.chance(0.5)).or_else(|| self.pick_early(&recipe.implementations))
                {
                    Some(held) => self.boxed(*held, name, depth),
                    None => Value::Zero,
                }
            }
        }
    }

    fn boxed(&mut self, held: TypeId, name: &str, depth: u32) -> Value {
        match self.nested(held, name, depth + 1) {
            Value::Zero if matches!(self.scope.program.types.kind(held), Kind::Pointer(_)) => Value::Zero,
            value => Value::Boxed(held, Box::new(value)),
        }
    }

    pub(super) fn error(&mut self, name: &str) -> Value {
        let types = &self.scope.program.types;
        let is_sentinel = |global: &&ir::GlobalId| {
            types[self.scope.program[**global].ty].role == Some(Role::Error)
                && self.scope.catalog.variables.contains_key(global)
        };
        let sentinels: Vec<ir::GlobalId> = self.words.globals.iter().filter(is_sentinel).copied().collect();
        match self.pick(&sentinels).filter(|_| self.dare(0.5)) {
            Some(sentinel) => Value::Global(*sentinel),
            None => Value::error(&format!(
                "{} failed",
                if matches!(name, "" | "e" | "err") { "operation" } else { name }
            )),
        }
    }

    fn fake(&mut self, ty: TypeId, depth: u32) -> Value {
        let (types, mut fake) = (&self.scope.program.types, Fake::default());
        let called = types[ty]
            .methods
            .iter()
            .map(|method| &*method.name)
            .filter(|name| self.words.methods.contains(*name));
        let methods: Vec<&str> = if types.signature(ty).is_some() { vec![""] } else { called.collect() };
        for method in methods {
            let results = types.seam_signature(ty, method).map_or(&[][..], |signature| &signature.results);
            let answer: Vec<Value> =
                results.iter().map(|result| self.nested(*result, method, depth + 1)).collect();
            if answer.iter().any(|value| *value != Value::Zero) {
                fake.answers.insert(method.to_owned(), vec![answer]);
            }
        }
        Value::Fake(fake)
    }

    fn integer(&mut self, ty: TypeId, name: &str) -> Value {
        const SECOND: i128 = 1_000_000_000;
        let number = if self.scope.program.types[ty].role == Some(Role::Duration) && !self.dare(0.3) {
            self.pick(&[5 * SECOND, 90 * SECOND, 3600 * SECOND, SECOND / 4, 48 * 3600 * SECOND]).copied()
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
    pub(super) fn fit(&self, number: i128, ty: TypeId) -> Value {
        Value::Int(match self.scope.program.types.kind(ty) {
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
        if self.dare(0.7) {
            let mut text = self.word();
            while self.chance(0.3) {
                text.extend(self.word());
            }
            return text;
        }
        let suited = samples::texts_for(name).first().copied();
        if suited.is_none() || self.chance(0.25) {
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

    /// Whether the text is one of the samples, and so needs no tidying.
    pub fn is_ordinary(&self, text: &[u8], name: &str) -> bool {
        let mut samples = samples::texts_for(name).into_iter().flatten().chain(samples::PLAIN_TEXTS);
        samples.any(|sample| sample.as_bytes() == text)
            || self.words.examples.iter().any(|example| example == text)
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
            _ => None,
        };
        word.unwrap_or_else(|| {
            self.pick(samples::ODD_TEXTS).map_or(Vec::new(), |text| text.as_bytes().to_vec())
        })
    }
}
