//! Other people's JSON, in which `$` is a key like any other.

use serde_json::Value as Json;

use crate::DEPTH_LIMIT;
use crate::read::input::trimmed;
use crate::read::json::is_too_deep;
use crate::wire::{Datum, Tagged};

/// Leaves room for the record around a document, in which an object with the key `$` takes three levels.
const DEEPEST: usize = (DEPTH_LIMIT - 4) / 3;

/// `None` if it is not JSON, or is nested too deeply.
pub fn parse(bytes: &[u8]) -> Option<Datum> {
    let json = Some(trimmed(bytes)).filter(|bytes| !is_too_deep(bytes, DEEPEST))?;
    serde_json::from_slice(json).ok().map(datum)
}

fn datum(json: Json) -> Datum {
    match json {
        Json::Array(items) => Datum::List(items.into_iter().map(datum).collect()),
        Json::Object(fields) => object(fields.into_iter().map(|(key, value)| (key, datum(value))).collect()),
        scalar => serde_json::from_value(scalar).unwrap_or_default(),
    }
}

pub fn object(fields: std::collections::BTreeMap<String, Datum>) -> Datum {
    match fields.contains_key("$") {
        true => Tagged::Map { entries: fields.into_iter().map(|(key, it)| (Datum::Text(key), it)).collect() }
            .into(),
        false => Datum::Object(fields),
    }
}

/// The entries of an object, or those of a map whose keys are text.
pub fn entries(datum: &Datum) -> Vec<(&str, &Datum)> {
    match (datum, datum.tagged()) {
        (Datum::Object(fields), _) => fields.iter().map(|(key, value)| (key.as_str(), value)).collect(),
        (_, Some(Tagged::Map { entries })) => entries
            .iter()
            .filter_map(
                |(key, value)| if let Datum::Text(key) = key { Some((key.as_str(), value)) } else { None },
            )
            .collect(),
        _ => Vec::new(),
    }
}

pub fn json(datum: &Datum) -> Json {
    match datum {
        Datum::List(items) => items.iter().map(json).collect(),
        Datum::Object(_) | Datum::Tagged(_) => {
            entries(datum).into_iter().map(|(key, it)| (key, json(it))).collect()
        }
        scalar => serde_json::to_value(scalar).unwrap_or_default(),
    }
}
