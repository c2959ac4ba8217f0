//! Binds data that a test writes out: pointers, lists, maps and structs.

use std::collections::BTreeMap;

use api::{Invocation, Param, Value};
use ir::{Kind, TypeId};

use super::Binder;
use crate::scalar::{bytes, scalar};
use crate::stale::Loss;
use crate::wire::{Datum, Tagged};

impl Binder<'_> {
    pub(super) fn literal(&mut self, datum: &Datum, ty: TypeId, name: &str) -> Option<Value> {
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
    pub(super) fn structure(
        &mut self,
        recorded: &BTreeMap<String, Datum>,
        ty: TypeId,
        named: TypeId,
    ) -> Value {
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
    pub(super) fn field(&self, ty: TypeId, name: &str) -> Option<u32> {
        let fields = self.program.types.fields(ty);
        let exact = fields.iter().position(|field| field.name == name);
        exact.or_else(|| fields.iter().position(|it| it.name.eq_ignore_ascii_case(name))).map(|at| at as u32)
    }

    /// Builds a value whose fields a test cannot set with the constructor that takes most of them by name.
    pub(super) fn constructed(&mut self, datum: &Datum, ty: TypeId, name: &str) -> Option<Value> {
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
