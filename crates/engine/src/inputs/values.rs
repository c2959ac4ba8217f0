//! Makes values the way a person would: constructors first, realistic scalars, dependencies that succeed.

use std::collections::BTreeMap;

use api::{CallableId, Case, ContextState, Fake, Form, Invocation, Scope, Value};
use ir::{Kind, Role, TypeId};
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::pool::prepared;
use super::{Makers, Pool, Words};

/// Below this depth, whatever can be nil or empty is.
pub(super) const MOST_DEPTH: u32 = 6;
/// The same once a value has this many parts.
const MOST_PARTS: u32 = 70;
/// About how many of its setters a new object has called at most.
const MOST_SETTERS: f64 = 4.0;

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
    /// How many requests and contexts the value being made lies in. What they carry may hold another.
    pub(super) carriers: u32,
}

impl<'a> Factory<'a> {
    pub fn new(
        scope: Scope<'a>,
        makers: &'a Makers,
        words: &'a Words,
        pool: &'a Pool,
        random: ChaCha8Rng,
    ) -> Self {
        Self { scope, makers, words, pool, random, daring: 0.0, extremes: false, parts: 0, carriers: 0 }
    }

    pub(super) fn chance(&mut self, probability: f64) -> bool {
        self.random.random_bool(probability.clamp(0.0, 1.0))
    }

    pub(super) fn dare(&mut self, probability: f64) -> bool {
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
        if let Form::Use(maker) = self.scope.catalog[callable].form {
            case.args[0] = Value::Call(Invocation { callable: maker, args: self.case(maker).args });
        }
        self.script_globals(&mut case);
        self.script_records(&mut case);
        case.number_fakes();
        case
    }

    pub fn value(&mut self, ty: TypeId, name: &str) -> Value {
        self.parts = 0;
        self.nested(ty, name, 0)
    }

    /// A value that does not count towards the size of the one being made.
    pub(super) fn value_apart(&mut self, ty: TypeId, name: &str) -> Value {
        self.afresh(|this| this.value(ty, name))
    }

    /// Does work whose parts do not count towards those of the value at hand.
    pub(super) fn afresh<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let parts = std::mem::take(&mut self.parts);
        let made = work(self);
        self.parts = parts;
        made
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
        if self.is_wiring(callable) {
            return self.wiring(callable, skip, depth);
        }
        let params = self.scope.catalog[callable].params.iter().skip(skip);
        Invocation {
            callable,
            args: params.map(|param| self.nested(param.ty, &param.name, depth + 1)).collect(),
        }
    }

    pub(super) fn nested(&mut self, ty: TypeId, name: &str, depth: u32) -> Value {
        self.parts += 1;
        if let Some(script) = self.script(ty) {
            return script;
        }
        if let Some(value) = self.modelled(ty, depth).or_else(|| self.recorded(ty, name)) {
            return value;
        }
        if self.is_spent(depth) {
            return if self.is_scalar(ty) { self.literal(ty, name, depth) } else { Value::Zero };
        }
        if self.dare(0.25)
            && let Some(value) = self.pick(self.pool.of(ty))
        {
            return value.clone();
        }
        let value = self.source(ty, name, depth);
        if matches!(value, Value::Call(_) | Value::Pointer(_) | Value::Fake(_)) {
            self.furnish(value, ty, depth)
        } else {
            value
        }
    }

    /// What traffic had in a place of this type and name. With no traffic, it draws no random number.
    fn recorded(&mut self, ty: TypeId, name: &str) -> Option<Value> {
        let values = self.pool.recorded.of(ty, name);
        if values.is_empty() || self.dare(0.7) { None } else { self.pick(values).cloned() }
    }

    /// A global, the result of a call, or a literal.
    fn source(&mut self, ty: TypeId, name: &str, depth: u32) -> Value {
        let (sources, kind) = (self.makers.of(ty), self.scope.program.types.kind(ty));
        let is_abstract = matches!(kind, Kind::Pointer(_))
            && self.scope.catalog.recipes.get(&ty).is_some_and(|recipe| recipe.fakeable);
        let has_literals = self.scope.is_writable(ty) && !self.is_sealed(ty) && !is_abstract;
        let (wants_global, wants_call) = match kind {
            _ if self.is_scalar(ty) => (0.0, 0.1 * self.daring),
            _ if !has_literals => (if sources.constructors.is_empty() { 0.6 } else { 0.25 }, 1.0),
            Kind::Interface | Kind::Function(_) => (0.03 + 0.15 * self.daring, 0.25),
            _ if self.has_private_state(ty) => (0.03 + 0.15 * self.daring, 1.0 - 0.3 * self.daring),
            _ => (0.03 + 0.15 * self.daring, 0.4),
        };
        if is_abstract && (sources.constructors.is_empty() || self.dare(0.2)) {
            return self.fake(ty, depth);
        }
        if self.chance(wants_global)
            && let Some(global) = self.pick(&sources.globals)
        {
            return Value::Global(*global);
        }
        let derived = self.dare(0.15) && !sources.producers.is_empty()
            || sources.constructors.is_empty() && !has_literals;
        let callables = if derived { &sources.producers } else { &sources.constructors };
        // A model is most plainly made as itself, and empty.
        let is_plain = |id: &&CallableId| {
            self.scope.catalog[**id].results == [ty] && self.scope.catalog[**id].params.is_empty()
        };
        let plain = callables
            .iter()
            .find(is_plain)
            .filter(|_| self.scope.catalog.models.contains(&ty) && !self.dare(0.3));
        match plain.or_else(|| self.pick_early(callables)).filter(|_| self.chance(wants_call)) {
            Some(callable) => Value::Call(self.invocation(*callable, 0, depth)),
            None if self.scope.is_writable(ty) && !is_abstract => self.literal(ty, name, depth),
            None => self.pick(&sources.globals).map_or(Value::Zero, |global| Value::Global(*global)),
        }
    }

    /// Gives a new object its dependencies, the properties that the code reads, and perhaps a history.
    pub(super) fn furnish(&mut self, mut value: Value, ty: TypeId, depth: u32) -> Value {
        let ty = self.class_of(&value, ty);
        let sources = self.makers.of(ty);
        if matches!(value, Value::Fake(_)) && *self.scope.program.types.kind(ty) == Kind::Interface {
            return value;
        }
        if matches!(value, Value::Fake(_))
            && let Some(initializer) = self.pick_early(&sources.initializers)
        {
            value = prepared(value, self.invocation(*initializer, 1, depth));
        }
        if let Some(reads) = self.reads().filter(|_| self.scope.catalog.models.contains(&ty)) {
            value = self.fill(value, ty, reads, depth);
        }
        let is_read = |setter: &&CallableId| self.makers.bears_on(**setter, self.words);
        let mut setters: Vec<CallableId> = sources.setters.iter().filter(is_read).copied().collect();
        let share = (MOST_SETTERS / setters.len().max(1) as f64).min(1.0 - 0.5 * self.daring);
        let is_plain = !self.scope.catalog.models.contains(&ty) && !self.scope.catalog.services.contains(&ty);
        let share = share / f64::from(1 + depth);
        setters.retain(|_| (is_plain || self.dare(0.3)) && depth < MOST_DEPTH - 2 && self.chance(share));
        for call in self.needed(ty).iter() {
            value = prepared(value, self.invocation(*call, 1, depth));
        }
        // What is optional must leave room for what constructors demand.
        for call in setters {
            if self.parts < MOST_PARTS / 2 {
                value = prepared(value, self.invocation(call, 1, depth));
            }
        }
        while depth <= 2 && self.dare(if is_plain { 0.4 } else { 0.1 }) {
            let Some(mutator) = self.mutator(ty) else { break };
            value = prepared(value, self.invocation(mutator, 1, depth + 1));
        }
        value
    }

    /// The type that a value is made as, which may be a subtype of its place's.
    pub(super) fn class_of(&self, value: &Value, place: TypeId) -> TypeId {
        match value {
            Value::Call(call) => self.scope.catalog[call.callable].results[0],
            Value::Prepared(inner, _) => self.class_of(inner, place),
            _ => place,
        }
    }

    /// A method that may change a value of the type, most likely in a field that the code reads.
    pub(super) fn mutator(&mut self, ty: TypeId) -> Option<CallableId> {
        let mutators = &self.makers.of(ty).mutators;
        let tries: Vec<CallableId> = (0..8).filter_map(|_| self.pick(mutators).copied()).collect();
        let relevant = tries.iter().find(|mutator| self.makers.bears_on(**mutator, self.words));
        relevant.filter(|_| self.chance(0.8)).or(tries.first()).copied()
    }

    pub(super) fn is_spent(&self, depth: u32) -> bool {
        depth >= MOST_DEPTH || self.parts > MOST_PARTS
    }

    pub(super) fn is_scalar(&self, ty: TypeId) -> bool {
        let ty_itself = &self.scope.program.types[ty];
        let is_plain = matches!(
            ty_itself.kind,
            Kind::Bool | Kind::Int { .. } | Kind::Float { .. } | Kind::Text | Kind::Time
        );
        self.scope.is_writable(ty) && (is_plain || ty_itself.role == Some(Role::Immutable))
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

    pub(super) fn literal(&mut self, ty: TypeId, name: &str, depth: u32) -> Value {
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
            Kind::Pointer(inner) if types[ty].role.is_some() => {
                Value::Pointer(Box::new(self.literal(*inner, name, depth)))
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
                    if !self.dare(0.3) && !self.is_idle(ty, field) {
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
            Some(Role::Thrown) if !self.dare(0.3) => Value::Zero,
            Some(Role::Error) if depth > 0 && !self.dare(0.3) => Value::Zero,
            Some(Role::Error) if self.chance(0.7) => self.error(name),
            _ => {
                let wants_fake = if self.scope.is_own(ty) { 0.6 } else { 0.2 * self.daring };
                if recipe.fakeable
                    && types[ty].role.is_none()
                    && (recipe.implementations.is_empty() || self.chance(wants_fake))
                {
                    return self.fake(ty, depth);
                }
                match self
                    .tested_among(&recipe.implementations)
                    .or_else(|| self.pick_early(&recipe.implementations))
                {
                    Some(held) => self.boxed(*held, name, depth),
                    None => Value::Zero,
                }
            }
        }
    }

    /// Now and then, one of the types that would pass a test or a cast in the code.
    fn tested_among<'l>(&mut self, implementations: &'l [TypeId]) -> Option<&'l TypeId> {
        let (types, tested) = (&self.scope.program.types, *self.pick_early(&self.words.tested_types)?);
        let fits = |held: &&TypeId| **held == tested || types[**held].supertypes.contains(&tested);
        let fitting: Vec<&TypeId> = implementations.iter().filter(fits).collect();
        self.pick(&fitting).copied().filter(|_| self.chance(0.5))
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
            None => Value::failure(name),
        }
    }

    fn fake(&mut self, ty: TypeId, depth: u32) -> Value {
        let (types, mut fake) = (&self.scope.program.types, Fake::default());
        // Many of a service's dependencies have methods of one name.
        let reads = self.reads().filter(|_| !self.scope.catalog.services.is_empty());
        let called = types[ty]
            .methods
            .iter()
            .filter(|method| method.function.is_none() || *types.kind(ty) == Kind::Interface)
            .map(|method| &*method.name)
            .filter(|name| {
                let uses = reads.and_then(|reads| reads.uses(types, ty, name));
                uses.unwrap_or_else(|| self.words.methods.contains(*name))
            });
        let methods: Vec<&str> = if types.signature(ty).is_some() { vec![""] } else { called.collect() };
        for method in methods {
            let answer = match reads.is_some() && depth == 0 {
                true => self.afresh(|this| this.answer(ty, method, depth)),
                false => self.answer(ty, method, depth),
            };
            let answer: Vec<Value> = answer.into_iter().chain(self.output(ty, method, depth)).collect();
            if answer.iter().any(|value| *value != Value::Zero) {
                fake.answers.insert(method.to_owned(), vec![answer]);
            }
        }
        Value::Fake(fake)
    }
}
