//! Reads a [`Datum`] in one pass. A derived reader would try each form in turn, and name none in its errors.

use std::collections::BTreeMap;
use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::{ContextState, Datum, Tagged};
use crate::scalar::integer;

impl<'de> Deserialize<'de> for Datum {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(DatumVisitor)
    }
}

/// Some writers can only spell 1 as `1.0` or `"1"`.
pub fn whole<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    position(Datum::deserialize(deserializer)?)
        .flatten()
        .ok_or_else(|| D::Error::custom("expected a whole number"))
}

/// Many writers spell an empty list as `null`.
pub fn or_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

struct DatumVisitor;

impl<'de> Visitor<'de> for DatumVisitor {
    type Value = Datum;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value that JSON can hold")
    }

    fn visit_unit<E>(self) -> Result<Datum, E> {
        Ok(Datum::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Datum, E> {
        Ok(Datum::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Datum, E> {
        Ok(Datum::Int(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Datum, E> {
        Ok(i64::try_from(value).map_or(Datum::Unsigned(value), Datum::Int))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Datum, E> {
        Ok(Datum::Float(value))
    }

    fn visit_str<E>(self, value: &str) -> Result<Datum, E> {
        Ok(Datum::Text(value.to_owned()))
    }

    fn visit_bytes<E>(self, value: &[u8]) -> Result<Datum, E> {
        Ok(Tagged::Bytes { base64: BASE64_STANDARD.encode(value) }.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Datum, A::Error> {
        std::iter::from_fn(|| access.next_element().transpose()).collect::<Result<_, _>>().map(Datum::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Datum, A::Error> {
        let (mut fields, mut entries) = (BTreeMap::new(), Vec::new());
        while let Some(entry) = access.next_entry()? {
            match entry {
                (Datum::Text(key), value) => drop(fields.insert(key, value)),
                entry => entries.push(entry),
            }
        }
        if !entries.is_empty() {
            entries.extend(fields.into_iter().map(|(key, value)| (Datum::Text(key), value)));
            return Ok(Tagged::Map { entries }.into());
        }
        let Some(tag) = fields.remove("$") else { return Ok(Datum::Object(fields)) };
        let tag = text(tag).unwrap_or_default();
        Fields { tag: &tag, fields }.tagged().map(Datum::from).map_err(A::Error::custom)
    }
}

struct Fields<'a> {
    tag: &'a str,
    fields: BTreeMap<String, Datum>,
}

impl Fields<'_> {
    fn tagged(mut self) -> Result<Tagged, String> {
        Ok(match self.tag {
            "bytes" => Tagged::Bytes { base64: self.take("base64", "text", text)? },
            "map" => Tagged::Map { entries: self.take("entries", "a list of pairs", pairs)? },
            "pointer" => Tagged::Pointer { to: self.take("to", "a value", Some)? },
            "typed" => Tagged::Typed {
                r#type: self.take("type", "text", text)?,
                value: self.take("value", "a value", Some)?,
            },
            "global" => Tagged::Global { name: self.take("name", "text", text)? },
            "error" => Tagged::Error {
                message: self.take("message", "text", text)?,
                is: self.optional("is"),
                cause: self.optional("cause"),
            },
            "dependency" => Tagged::Dependency { id: self.take("id", "text", text)? },
            "context" => Tagged::Context { state: self.take("state", "live, cancelled or expired", state)? },
            "same" => Tagged::Same { argument: self.take("argument", "a position", position)? },
            "omitted" => Tagged::Omitted,
            _ => return Err("`$` names no known kind of value".to_owned()),
        })
    }

    fn optional(&mut self, name: &str) -> Option<Datum> {
        self.fields.remove(name).filter(|value| *value != Datum::Null)
    }

    fn take<T>(&mut self, name: &str, wanted: &str, read: fn(Datum) -> Option<T>) -> Result<T, String> {
        read(self.optional(name).unwrap_or_default())
            .ok_or_else(|| format!("the `{name}` of a `{}` value must be {wanted}", self.tag))
    }
}

fn text(datum: Datum) -> Option<String> {
    match datum {
        Datum::Text(text) => Some(text),
        _ => None,
    }
}

fn pairs(datum: Datum) -> Option<Vec<(Datum, Datum)>> {
    let pair = |entry| match entry {
        Datum::List(pair) => <[Datum; 2]>::try_from(pair).ok().map(Into::into),
        _ => None,
    };
    match datum {
        Datum::List(entries) => entries.into_iter().map(pair).collect(),
        _ => None,
    }
}

fn state(datum: Datum) -> Option<ContextState> {
    match text(datum)?.as_str() {
        "live" => Some(ContextState::Live),
        "cancelled" => Some(ContextState::Cancelled),
        "expired" => Some(ContextState::Expired),
        _ => None,
    }
}

fn position(datum: Datum) -> Option<Option<u32>> {
    match datum {
        Datum::Null => Some(None),
        _ => u32::try_from(integer(&datum)?).ok().map(Some),
    }
}
