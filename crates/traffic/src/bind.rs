//! Gives a record's values the types that the code has today.

pub mod decoded;
mod fakes;
mod objects;
pub mod pooled;
pub mod request;

use std::collections::{BTreeMap, BTreeSet};

use api::{Catalog, ContextState, Fake, Invocation, Param, Value};
use ir::{GlobalId, Kind, Program, Role, TypeId};

use crate::DEPTH_LIMIT;
use crate::scalar::{bytes, scalar};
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

    fn literal(&mut self, datum: &Datum, ty: TypeId, name: &str) -> Option<Value> {
        let types = &self.program.types;
        match (datum, datum.tagged(), types.kind(ty)) {
            (_, Some(Tagged::Pointer { to }), Kind::Pointer(inner)) | (to, _, Kind::Pointer(inner)) => {
                Some(Value::Pointer(Box::new(self.attempt(to, *inner, name)?)))
            }
            (Datum::Text(_) | Datum::Tagged(_), _, Kind::Slice(_)) if types.is_bytes(ty) => {
                bytes(datum).map(Value::Text)
            }
            (Datum::List(items), _, Kind::Slice(byte)) if types.is_bytes(ty) => {
                let byte = |item| match scalar(item, types.kind(*byte))? {
                    Value::Int(byte) => Some(byte as u8),
                    _ => None,
                };
                items.iter().map(byte).collect::<Option<_>>().map(Value::Text)
            }
            (Datum::List(items), _, Kind::Array(_, length)) if items.len() as u64 > *length => None,
            (Datum::List(items), _, Kind::Slice(item) | Kind::Array(item, _)) => {
                Some(Value::List(items.iter().map(|datum| self.value(datum, *item, name)).collect()))
            }
            (_, Some(Tagged::Bytes { .. }), Kind::Array(..)) => {
                let items = bytes(datum)?.into_iter().map(|byte| Datum::Int(byte.into()));
                self.literal(&Datum::List(items.collect()), ty, name)
            }
            (Datum::Object(fields), _, Kind::Struct(_)) => Some(self.structure(fields, ty, ty)),
            (Datum::Object(fields), _, Kind::Map(key, element)) => {
                let keys: Vec<_> = fields.keys().cloned().map(Datum::Text).collect();
                Some(self.map(keys.iter().zip(fields.values()), *key, *element, name))
            }
            (_, Some(Tagged::Map { entries }), Kind::Map(key, element)) => {
                Some(self.map(entries.iter().map(|(key, value)| (key, value)), *key, *element, name))
            }
            (_, _, kind) => scalar(datum, kind),
        }
    }

    fn map<'d>(
        &mut self,
        entries: impl Iterator<Item = (&'d Datum, &'d Datum)>,
        key: TypeId,
        element: TypeId,
        name: &str,
    ) -> Value {
        let entry = |(from, to)| Some((self.attempt(from, key, name)?, self.value(to, element, name)));
        Value::Map(entries.filter_map(entry).collect::<BTreeMap<_, _>>().into_iter().collect())
    }

    /// `named` is the type by whose name people know it.
    fn structure(&mut self, recorded: &BTreeMap<String, Datum>, ty: TypeId, named: TypeId) -> Value {
        let types = &self.program.types;
        let owner = types[named].name.as_ref().map_or("struct", |name| &name.name);
        let mut values = BTreeMap::new();
        for (name, datum) in recorded {
            let place = format!("{owner}.{name}");
            let Some(index) = self.field(ty, name) else {
                // An exception's message is recorded beside the fields that its class declares.
                if !(types.nominal && name == "message") {
                    self.losses.add(Loss::Field, place);
                }
                continue;
            };
            let field_ty = types.fields(ty)[index as usize].ty;
            if self.is_settable(ty, index) {
                let value = self.value(datum, field_ty, &place);
                if !is_zero(&value, types.kind(field_ty)) {
                    values.insert(index, value);
                }
            }
        }
        Value::Struct(values)
    }

    /// A field that only changed its case, as when it was made public, is still the same field.
    fn field(&self, ty: TypeId, name: &str) -> Option<u32> {
        let fields = self.program.types.fields(ty);
        let exact = fields.iter().position(|field| field.name == name);
        exact.or_else(|| fields.iter().position(|it| it.name.eq_ignore_ascii_case(name))).map(|at| at as u32)
    }

    /// Builds a value whose fields a test cannot set with the constructor that takes most of them by name.
    fn constructed(&mut self, datum: &Datum, ty: TypeId, name: &str) -> Option<Value> {
        let (Datum::Object(recorded), Some(catalog)) = (datum, self.catalog) else { return None };
        let owner = match self.program.types.kind(ty) {
            Kind::Pointer(owner) => *owner,
            _ => ty,
        };
        let is_hidden = |name: &str| self.field(owner, name).is_some_and(|it| !self.is_settable(owner, it));
        if !recorded.keys().any(|name| is_hidden(name)) {
            return None;
        }
        let datum_of = |param: &Param| {
            recorded.iter().find(|(name, _)| name.eq_ignore_ascii_case(&param.name)).map(|it| it.1)
        };
        let callable = (catalog.callable_ids())
            .filter(|id| !catalog[*id].is_method && catalog[*id].results.first() == Some(&ty))
            .filter(|id| catalog[*id].params.iter().all(|param| datum_of(param).is_some()))
            .filter(|id| catalog[*id].params.iter().any(|param| is_hidden(&param.name)))
            .min_by_key(|id| std::cmp::Reverse(catalog[*id].params.len()))?;
        let args = catalog[callable].params.iter().map(|it| Some(self.value(datum_of(it)?, it.ty, name)));
        Some(Value::Call(Invocation { callable, args: args.collect::<Option<_>>()? }))
    }

    fn boxed(&mut self, key: &str, datum: &Datum, interface: TypeId, name: &str) -> Option<Value> {
        let types = &self.program.types;
        let Some(ty) = types.find(key) else {
            if self.is_in_project(key.trim_start_matches(['*', '[', ']'])) {
                self.losses.add(Loss::Type, key);
            }
            return None;
        };
        if *types.kind(ty) == Kind::Interface || !types.implements(ty, interface) || !self.is_writable(ty) {
            return None;
        }
        Some(Value::Boxed(ty, Box::new(self.attempt(datum, ty, name)?)))
    }

    /// Plain data in an interface, as in a decoded JSON document, takes the first type that suits it.
    fn untyped(&mut self, datum: &Datum, interface: TypeId, name: &str) -> Option<Value> {
        if !self.is_any(interface) {
            return None;
        }
        let Some(catalog) = self.catalog else { return Some(Value::Zero) };
        let types = &self.program.types;
        let suits = |ty: &&TypeId| match (datum, types.kind(**ty)) {
            (Datum::Bool(_), Kind::Bool) | (Datum::Text(_), Kind::Text) => true,
            (Datum::Float(_), Kind::Float { .. }) => true,
            (Datum::Int(_) | Datum::Unsigned(_), kind @ Kind::Int { .. }) => scalar(datum, kind).is_some(),
            (Datum::List(_), Kind::Slice(item)) | (Datum::Object(_), Kind::Map(_, item)) => {
                self.is_any(*item)
            }
            (Datum::Tagged(_), _) => types.is_bytes(**ty),
            _ => false,
        };
        let ty = *catalog.recipes.get(&interface)?.implementations.iter().find(suits)?;
        Some(Value::Boxed(ty, Box::new(self.attempt(datum, ty, name)?)))
    }

    /// An error that cannot be had itself still fails the call, with the same text.
    fn error(&mut self, datum: &Datum, ty: TypeId, name: &str) -> Option<Value> {
        let (message, is, cause) = match (datum, datum.tagged()) {
            (Datum::Text(message), _) => return Some(Value::error(message)),
            (_, Some(Tagged::Error { message, is, cause })) => (message, is, cause),
            _ => return None,
        };
        // Not counted as a misfit: a library's own errors are often ones that the project never names.
        if let Some(itself) = is.as_ref().and_then(|is| self.convert(is, ty, name)) {
            return Some(itself);
        }
        // A run puts the cause's text back at the end.
        let own = match cause.as_ref().map(|cause| (cause, cause.tagged())) {
            Some((Datum::Text(inner), _) | (_, Some(Tagged::Error { message: inner, .. }))) => {
                message.strip_suffix(inner).and_then(|rest| rest.strip_suffix(": "))
            }
            _ => None,
        };
        Some(match cause.as_ref().and_then(|cause| self.attempt(cause, ty, name)) {
            None | Some(Value::Zero) => Value::error(message),
            Some(cause) => {
                Value::Error { message: Some(own.unwrap_or(message).into()), cause: Some(cause.into()) }
            }
        })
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

fn is_zero(value: &Value, kind: &Kind) -> bool {
    match value {
        Value::Zero | Value::Bool(false) | Value::Int(0) => true,
        Value::Float(number) => number.get().to_bits() == 0,
        Value::Text(text) => text.is_empty() && *kind == Kind::Text,
        Value::Struct(fields) => fields.is_empty(),
        _ => false,
    }
}
