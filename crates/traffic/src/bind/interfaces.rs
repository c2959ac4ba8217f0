//! Binds what an interface holds: a value of a named type, plain data, or an error.

use api::Value;
use ir::{Kind, TypeId};

use super::Binder;
use crate::scalar::scalar;
use crate::stale::Loss;
use crate::wire::{Datum, Tagged};

impl Binder<'_> {
    pub(super) fn boxed(&mut self, key: &str, datum: &Datum, interface: TypeId, name: &str) -> Option<Value> {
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
    pub(super) fn untyped(&mut self, datum: &Datum, interface: TypeId, name: &str) -> Option<Value> {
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
    pub(super) fn error(&mut self, datum: &Datum, ty: TypeId, name: &str) -> Option<Value> {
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
}
