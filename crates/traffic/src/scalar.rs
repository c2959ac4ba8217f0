//! Reads recorded numbers, text and times as values of a given type.

use api::Value;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use ir::Kind;
use jiff::fmt::temporal::Pieces;

use crate::wire::{Datum, Tagged};

/// `None` if the type cannot hold it. Nothing is wrapped around or rounded to an integer.
pub fn scalar(datum: &Datum, kind: &Kind) -> Option<Value> {
    match (kind, datum) {
        (Kind::Bool, Datum::Bool(value)) => Some(Value::Bool(*value)),
        (Kind::Bool, Datum::Text(text)) => text.parse().ok().map(Value::Bool),
        (Kind::Int { bits, signed }, _) => {
            let range = if *signed { -(1 << (bits - 1))..1 << (bits - 1) } else { 0..1 << bits };
            integer(datum).filter(|value| range.contains(value)).map(Value::Int)
        }
        (Kind::Float { bits: 32 }, _) => {
            let wide = float(datum)?;
            Some(wide as f32)
                .filter(|it| it.is_finite() == wide.is_finite())
                .map(|it| Value::float(it.into()))
        }
        (Kind::Float { .. }, _) => float(datum).map(Value::float),
        (Kind::Text, _) => bytes(datum).map(Value::Text),
        (Kind::Time, Datum::Text(text)) => time(text),
        _ => None,
    }
}

pub fn bytes(datum: &Datum) -> Option<Vec<u8>> {
    match (datum, datum.tagged()) {
        (Datum::Text(text), _) => Some(text.clone().into_bytes()),
        (_, Some(Tagged::Bytes { base64 })) => BASE64_STANDARD.decode(base64).ok(),
        _ => None,
    }
}

pub fn integer(datum: &Datum) -> Option<i128> {
    /// Beyond this, a float may be the rounding of another integer.
    const EXACT: f64 = (1_u64 << 53) as f64;
    match datum {
        Datum::Int(value) => Some((*value).into()),
        Datum::Unsigned(value) => Some((*value).into()),
        Datum::Float(value) if value.fract() == 0.0 && value.abs() < EXACT => Some(*value as i128),
        Datum::Text(text) => text.parse().ok(),
        _ => None,
    }
}

fn float(datum: &Datum) -> Option<f64> {
    match datum {
        Datum::Float(value) => Some(*value),
        Datum::Text(text) => text.parse().ok(),
        _ => integer(datum).map(|value| value as f64),
    }
}

/// A time with no offset is refused, since any guess at its zone could change the path that it takes.
fn time(text: &str) -> Option<Value> {
    /// The start of year 1.
    const ZERO: i64 = -62_135_596_800;
    let pieces = Pieces::parse(text).ok()?;
    let (offset, clock) = (pieces.to_numeric_offset()?.seconds(), pieces.time()?);
    let since_1970 = pieces.date().to_datetime(clock).duration_since(jiff::civil::date(1970, 1, 1).into());
    let seconds = since_1970.as_nanos().div_euclid(1_000_000_000) as i64 - i64::from(offset);
    Some(match (seconds, clock.subsec_nanosecond() as u32) {
        (ZERO, 0) => Value::Zero,
        (seconds, nanos) => Value::Time { seconds, nanos, offset },
    })
}

/// A date, or a date and time, for the types that have no zone and are modelled in UTC.
pub fn local_time(text: &str) -> Option<Value> {
    time(&format!("{text}Z")).or_else(|| time(&format!("{text}T00:00:00Z")))
}

/// The digits of an exact decimal, and how many of them follow the point.
pub fn decimal(datum: &Datum) -> Option<(i64, i8)> {
    let text = match datum {
        Datum::Text(text) => text.clone(),
        Datum::Float(value) => value.to_string(),
        _ => integer(datum)?.to_string(),
    };
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    Some((format!("{whole}{fraction}").parse().ok()?, fraction.len().try_into().ok()?))
}
