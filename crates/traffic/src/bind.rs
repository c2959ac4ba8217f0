//! Gives a record's values the types that the code has today.

pub mod decoded;
mod fakes;
mod interfaces;
mod literals;
mod objects;
pub mod pooled;
pub mod request;

use std::collections::{BTreeMap, BTreeSet};

use api::{Catalog, ContextState, Fake, Param, Value};
use ir::{GlobalId, Kind, Program, Role, TypeId};

use crate::DEPTH_LIMIT;
use crate::stale::{Loss, Losses};
use crate::wire::{self, Datum, Record, Tagged};

/// The most values in one case. A dependency's answers are repeated wherever it appears, so the size of
/// a record does not bound this.
const VALUE_LIMIT: usize = 20_000;

pub struct Binder<'a> {
    record: &'a Record,
    program: &'a Program,
    /// Without one, anything may be written: the binder then only finds what is stale.
    catalog: Option<&'a Catalog>,
    losses: &'a mut Losses,
    /// The dependencies whose answers are being bound, since one may answer with itself.
    open: Vec<&'a str>,
    /// The record's calls that some fake answers.
    answered: BTreeSet<usize>,
    values: usize,
    depth: usize,
}

impl<'a> Binder<'a> {
    pub fn new(
        record: &'a Record,
        program: &'a Program,
        catalog: Option<&'a Catalog>,
        losses: &'a mut Losses,
    ) -> Self {
        Self {
            record,
            program,
            catalog,
            losses,
            open: Vec::new(),
            answered: BTreeSet::new(),
            values: 0,
            depth: 0,
        }
    }

    /// The globals and arguments of a call, or `None` if they are too large.
    pub fn inputs(
        mut self,
        params: &[Param],
        is_method: bool,
    ) -> Option<(BTreeMap<GlobalId, Value>, Vec<Value>)> {
        let record = self.record;
        let (globals, args) = (self.globals(), self.arguments(params, usize::from(is_method)));
        if self.values > VALUE_LIMIT {
            self.losses.add(Loss::TooLarge, &record.function);
            return None;
        }
        for (_, call) in record.calls.iter().enumerate().filter(|(index, _)| !self.answered.contains(index)) {
            self.losses
                .add(Loss::Method, format!("{}.{}", call.dependency, call.method).trim_end_matches('.'));
        }
        Some((globals, args))
    }

    fn globals(&mut self) -> BTreeMap<GlobalId, Value> {
        let mut globals = BTreeMap::new();
        for (name, datum) in &self.record.globals {
            if let Some(id) = self.global(name).filter(|id| self.catalog.is_none_or(|it| it.is_settable(*id)))
            {
                // A global that was not recorded is better left as it is than zeroed.
                let is_recorded = datum.tagged() != Some(&Tagged::Omitted);
                let value = is_recorded.then(|| self.attempt(datum, self.program[id].ty, name));
                globals.extend(value.flatten().map(|value| (id, value)));
            }
        }
        globals
    }

    /// `first` is the position of the first parameter that is not a receiver.
    fn arguments(&mut self, params: &[Param], first: usize) -> Vec<Value> {
        let record = self.record;
        let by_name =
            |name: &str| (first..params.len()).find(|at| !name.is_empty() && params[*at].name == name);
        let named: Vec<_> = record.arguments.iter().map(|argument| by_name(&argument.name)).collect();
        let mut places = Vec::new();
        let mut data = vec![None; params.len()];
        for (index, argument) in record.arguments.iter().enumerate() {
            let by_position =
                Some(first + index).filter(|at| *at < params.len() && !named.contains(&Some(*at)));
            places.push(named[index].or(by_position));
            match places[index] {
                Some(at) => data[at] = Some(&argument.value),
                None => self.losses.add(Loss::Argument, format!("{}({})", record.function, argument.name)),
            }
        }
        if first > 0 {
            data[0] = record.receiver.as_ref();
        }
        let mut args = Vec::new();
        for (at, param) in params.iter().enumerate() {
            let name = format!("{}({})", record.function, param.name);
            let earlier = match data[at].and_then(Datum::tagged) {
                Some(Tagged::Same { argument: None }) => first.checked_sub(1),
                Some(Tagged::Same { argument: Some(index) }) => {
                    places.get(*index as usize).copied().flatten()
                }
                _ => None,
            };
            args.push(match (earlier.filter(|it| *it < at && params[*it].ty == param.ty), data[at]) {
                (Some(earlier), _) => Value::SameAs(earlier),
                (None, Some(datum)) if at < first && datum.tagged() == Some(&Tagged::Omitted) => {
                    Value::Unknown
                }
                (None, datum) if self.is_exchanged(param.ty) => self.exchanged(datum, param.ty),
                (None, Some(datum)) => self.value(datum, param.ty, &name),
                (None, None) if at < first && self.program.types.nominal => {
                    self.object(&BTreeMap::new(), param.ty)
                }
                (None, None)
                    if at < first && matches!(self.program.types.kind(param.ty), Kind::Pointer(_)) =>
                {
                    Value::Pointer(Box::default())
                }
                (None, None) => self.stand_in(param.ty),
            });
        }
        args
    }

    fn value(&mut self, datum: &Datum, ty: TypeId, name: &str) -> Value {
        self.attempt(datum, ty, name).unwrap_or_else(|| self.stand_in(ty))
    }

    /// `None` if the value is dropped. If that is because it is stale, it has been counted.
    pub fn attempt(&mut self, datum: &Datum, ty: TypeId, name: &str) -> Option<Value> {
        self.values += 1;
        if self.depth > 2 * DEPTH_LIMIT {
            self.values += VALUE_LIMIT;
        }
        if self.values > VALUE_LIMIT {
            return None;
        }
        let lost = self.losses.total();
        self.depth += 1;
        let value = self.convert(datum, ty, name);
        self.depth -= 1;
        if value.is_none() && self.losses.total() == lost {
            self.losses.add(Loss::Misfit, name);
        }
        value
    }

    /// What takes the place of a value that is missing: nothing that would panic at its first use.
    fn stand_in(&self, ty: TypeId) -> Value {
        match self.program.types[ty].role {
            Some(Role::Context) => Value::Context(ContextState::Live),
            None if self.is_fakeable(ty) && !self.is_any(ty) => Value::Fake(Fake::default()),
            _ => Value::Zero,
        }
    }

    fn convert(&mut self, datum: &Datum, ty: TypeId, name: &str) -> Option<Value> {
        let types = &self.program.types;
        match (datum, datum.tagged(), types.kind(ty)) {
            _ if types.nominal => self.nominal(datum, ty, name),
            (Datum::Null, ..) | (_, _, Kind::Parameter { .. } | Kind::Opaque) => Some(Value::Zero),
            (_, Some(Tagged::Omitted), _) => Some(self.stand_in(ty)),
            (_, Some(Tagged::Global { name }), _) => self.global_value(name, ty),
            (_, Some(Tagged::Typed { r#type, value }), Kind::Interface) => {
                self.boxed(r#type, value, ty, name)
            }
            (_, Some(Tagged::Typed { value, .. }), _) => self.attempt(value, ty, name),
            (_, Some(Tagged::Dependency { id }), Kind::Interface | Kind::Function(_)) => {
                Some(self.fake(id, ty))
            }
            (_, Some(Tagged::Context { state }), _) if types[ty].role == Some(Role::Context) => {
                Some(Value::Context(match state {
                    wire::ContextState::Live => ContextState::Live,
                    wire::ContextState::Cancelled => ContextState::Cancelled,
                    wire::ContextState::Expired => ContextState::Expired,
                }))
            }
            _ if types[ty].role == Some(Role::Error) => self.error(datum, ty, name),
            (_, Some(Tagged::Error { is: Some(is), .. }), _) => self.attempt(is, ty, name),
            (_, _, Kind::Interface) => self.untyped(datum, ty, name),
            _ => self.constructed(datum, ty, name).or_else(|| match self.is_writable(ty) {
                true => self.literal(datum, ty, name),
                false => Some(Value::Zero),
            }),
        }
    }

    fn global(&mut self, key: &str) -> Option<GlobalId> {
        let is_named = |it: &ir::Global| {
            key.strip_suffix(&it.name).and_then(|rest| rest.strip_suffix('.')) == Some(&it.package)
        };
        let found = self.program.globals.iter().position(is_named);
        if found.is_none() && self.is_in_project(key) {
            self.losses.add(Loss::Global, key);
        }
        found.map(|index| GlobalId(index as u32))
    }

    fn global_value(&mut self, key: &str, ty: TypeId) -> Option<Value> {
        let (id, types) = (self.global(key)?, &self.program.types);
        let own = self.program[id].ty;
        let fits =
            own == ty || (types.nominal || *types.kind(ty) == Kind::Interface) && types.implements(own, ty);
        (fits && self.catalog.is_none_or(|it| it.variables.contains_key(&id))).then_some(Value::Global(id))
    }

    /// A library's type or global may be unknown without being gone: the program has only those it mentions.
    fn is_in_project(&self, key: &str) -> bool {
        let (package, _) = key.rsplit_once('.').unwrap_or_default();
        self.program.packages.iter().any(|it| it.path == package)
    }

    fn is_any(&self, ty: TypeId) -> bool {
        let ty = &self.program.types[ty];
        ty.kind == Kind::Interface && ty.methods.is_empty()
    }

    fn is_writable(&self, ty: TypeId) -> bool {
        self.catalog.is_none_or(|catalog| catalog.recipes.contains_key(&ty))
    }

    fn is_settable(&self, ty: TypeId, field: u32) -> bool {
        self.catalog.is_none_or(|it| it.recipes.get(&ty).is_some_and(|recipe| recipe.fields.contains(&field)))
    }

    fn is_fakeable(&self, ty: TypeId) -> bool {
        self.catalog.and_then(|it| it.recipes.get(&ty)).is_some_and(|recipe| recipe.fakeable)
    }
}
