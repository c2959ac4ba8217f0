//! Scalars as ASCII source.

use std::collections::BTreeSet;

use api::Value;
use ir::{Kind, Role, Type};

use super::imports::library;

const NANOS_IN_SECOND: i128 = 1_000_000_000;

/// The UTF-16 units of WTF-8 text. Each invalid byte is that Latin-1 character.
pub(super) fn units(mut bytes: &[u8]) -> Vec<u16> {
    let mut units = Vec::new();
    while let Some(first) = bytes.first() {
        let start = bytes[..bytes.len().min(4)].utf8_chunks().next();
        let length = match (start.and_then(|chunk| chunk.valid().chars().next()), bytes) {
            (Some(character), _) => {
                units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
                character.len_utf8()
            }
            (None, [0xed, high @ 0xa0..=0xbf, low @ 0x80..=0xbf, ..]) => {
                units.push(0xd000 | u16::from(high & 0x3f) << 6 | u16::from(low & 0x3f));
                3
            }
            (None, _) => {
                units.push((*first).into());
                1
            }
        };
        bytes = &bytes[length..];
    }
    units
}

/// Line ends, quotes and backslashes need their own escapes: javac undoes Unicode ones before it parses.
fn quoted(units: &[u16], quote: char) -> String {
    let escaped = units.iter().map(|unit| match u8::try_from(*unit).map(char::from) {
        Ok('\n') => "\\n".to_owned(),
        Ok('\r') => "\\r".to_owned(),
        Ok('\t') => "\\t".to_owned(),
        Ok(plain) if plain == quote || plain == '\\' => format!("\\{plain}"),
        Ok(plain @ ' '..='~') => plain.to_string(),
        _ => format!("\\u{unit:04x}"),
    });
    format!("{quote}{}{quote}", escaped.collect::<String>())
}

pub(super) fn string(bytes: &[u8]) -> String {
    quoted(&units(bytes), '"')
}

/// Source with the characters of its names escaped, so that it reads the same in any encoding.
pub(crate) fn ascii(source: &str) -> String {
    let mut text = String::with_capacity(source.len());
    for unit in source.encode_utf16() {
        match u8::try_from(unit).ok().filter(u8::is_ascii) {
            Some(plain) => text.push(plain.into()),
            None => text += &format!("\\u{unit:04x}"),
        }
    }
    text
}

/// Source with these characters written as themselves.
pub(super) fn unescaped(source: &str, letters: &BTreeSet<char>) -> String {
    let (mut text, mut rest) = (String::with_capacity(source.len()), source);
    while let Some((before, after)) = rest.split_once('\\') {
        let code = after.strip_prefix('u').and_then(|it| u32::from_str_radix(it.get(..4)?, 16).ok());
        text += before;
        rest = match code.and_then(char::from_u32).filter(|it| letters.contains(it)) {
            Some(letter) => {
                text.push(letter);
                &after[5..]
            }
            None => {
                let escaped = usize::from(after.starts_with('\\'));
                text += &"\\".repeat(1 + escaped);
                &after[escaped..]
            }
        };
    }
    text + rest
}

/// A value of a primitive type, as an expression of exactly that type.
pub(super) fn primitive(value: &Value, ty: &Type) -> Option<String> {
    Some(match (&ty.kind, value) {
        (Kind::Bool, Value::Zero | Value::Bool(_)) => (*value == Value::Bool(true)).to_string(),
        (Kind::Int { .. }, Value::Zero) => primitive(&Value::Int(0), ty)?,
        (Kind::Int { .. }, Value::Int(value)) if ty.role == Some(Role::Char) => {
            quoted(&[*value as u16], '\'')
        }
        (Kind::Int { bits: 8, .. }, Value::Int(value)) => format!("(byte) {}", *value as i8),
        (Kind::Int { bits: 16, .. }, Value::Int(value)) => format!("(short) {}", *value as i16),
        (Kind::Int { bits: 32, .. }, Value::Int(value)) => match *value as i32 {
            i32::MAX => library("java.lang.Integer") + ".MAX_VALUE",
            i32::MIN => library("java.lang.Integer") + ".MIN_VALUE",
            value => grouped(value.into()),
        },
        (Kind::Int { .. }, Value::Int(value)) => long(*value as i64),
        (Kind::Float { bits }, Value::Zero) => float(0.0, *bits),
        (Kind::Float { bits }, Value::Float(value)) => float(value.get(), *bits),
        _ => return None,
    })
}

pub(super) fn long(value: i64) -> String {
    match value {
        i64::MAX => library("java.lang.Long") + ".MAX_VALUE",
        i64::MIN => library("java.lang.Long") + ".MIN_VALUE",
        _ => grouped(value) + "L",
    }
}

fn grouped(value: i64) -> String {
    let mut digits = value.unsigned_abs().to_string();
    if digits.len() > 4 {
        (1..digits.len()).rev().skip(2).step_by(3).for_each(|at| digits.insert(at, '_'));
    }
    if value < 0 { format!("-{digits}") } else { digits }
}

pub(super) fn float(value: f64, bits: u8) -> String {
    let (class, value, most, digits) = match bits {
        32 => ("java.lang.Float", f64::from(value as f32), f32::MAX.into(), format!("{:?}f", value as f32)),
        _ => ("java.lang.Double", value, f64::MAX, format!("{value:?}")),
    };
    match value {
        f64::INFINITY => library(class) + ".POSITIVE_INFINITY",
        f64::NEG_INFINITY => library(class) + ".NEGATIVE_INFINITY",
        _ if value.is_nan() => library(class) + ".NaN",
        _ if value == most => library(class) + ".MAX_VALUE",
        _ => digits,
    }
}

/// Enough to absorb the last digits in which machines' mathematical functions differ.
pub(super) fn tolerance(largest: f64, bits: u8) -> String {
    let magnitude = if largest.is_normal() { largest.abs().log10().floor().max(0.0) as i32 } else { 0 };
    if bits == 32 { format!("1e{}f", magnitude - 5) } else { format!("1e{}", magnitude - 9) }
}

pub(super) fn decimal(unscaled: i128, scale: i128) -> String {
    let (sign, digits) = (if unscaled < 0 { "-" } else { "" }, unscaled.unsigned_abs());
    let text = match usize::try_from(scale) {
        Ok(0) => digits.to_string(),
        Ok(scale @ ..=24) => {
            let digits = format!("{digits:0width$}", width = scale + 1);
            let (whole, fraction) = digits.split_at(digits.len() - scale);
            format!("{whole}.{fraction}")
        }
        _ => format!("{digits}E{:+}", -scale),
    };
    format!("new {}(\"{sign}{text}\")", library("java.math.BigDecimal"))
}

pub(super) fn duration(nanos: i128) -> String {
    let units = [("Days", 86_400), ("Hours", 3_600), ("Minutes", 60), ("Seconds", 1)];
    let units = units.map(|(name, seconds)| (name, seconds * NANOS_IN_SECOND));
    let unit = units.into_iter().chain([("Millis", 1_000_000)]).find(|(_, size)| nanos % size == 0);
    let (name, size) = unit.unwrap_or(("Nanos", 1));
    let count = (nanos / size) as i64;
    let count = if i32::try_from(count).is_ok() { grouped(count) } else { long(count) };
    library("java.time.Duration")
        + &if nanos == 0 { ".ZERO".to_owned() } else { format!(".of{name}({count})") }
}

/// An object of one of the classes that are modelled as an instant.
pub(super) fn time(class: &str, value: &Value) -> Option<String> {
    let (seconds, nanos, offset) = match value {
        Value::Zero => (0, 0, 0),
        Value::Time { seconds, nanos, offset } => (*seconds, *nanos, *offset),
        _ => return None,
    };
    let civil = |offset: i32, nanos: u32| {
        let moment = jiff::Timestamp::new(seconds.checked_add(offset.into())?, nanos as i32).ok()?;
        Some(jiff::tz::Offset::UTC.to_datetime(moment)).filter(|it| it.year() > 0)
    };
    let instant = |nanos: u32| match civil(0, nanos) {
        Some(utc) => format!("{}.parse(\"{utc}Z\")", library("java.time.Instant")),
        None => format!("{}.ofEpochSecond({}, {nanos})", library("java.time.Instant"), long(seconds)),
    };
    let (name, zones) = (library(class), library("java.time.ZoneOffset"));
    let zone = match offset {
        0 => format!("{zones}.UTC"),
        _ => format!("{zones}.ofTotalSeconds({offset})"),
    };
    Some(match (class, civil(offset, nanos)) {
        ("java.time.Instant", _) => instant(nanos),
        ("java.util.Date", _) => format!("{name}.from({})", instant(nanos - nanos % 1_000_000)),
        ("java.time.Clock", _) => format!("{name}.fixed({}, {zones}.UTC)", instant(nanos)),
        ("java.time.LocalDate", Some(it)) => {
            format!("{name}.of({}, {}, {})", it.year(), it.month(), it.day())
        }
        ("java.time.LocalDate", None) => format!("{}.atOffset({zone}).toLocalDate()", instant(nanos)),
        ("java.time.LocalDateTime", Some(local)) => format!("{name}.parse(\"{local}\")"),
        (_, Some(local)) if offset == 0 => format!("{name}.parse(\"{local}Z\")"),
        (_, Some(local)) if offset % 60 == 0 => {
            let (sign, minutes) = (if offset < 0 { '-' } else { '+' }, offset.abs() / 60);
            format!("{name}.parse(\"{local}{sign}{:02}:{:02}\")", minutes / 60, minutes % 60)
        }
        _ => format!("{name}.ofInstant({}, {zone})", instant(nanos)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        assert_eq!(string(b"\"\\u000a\n\0"), r#""\"\\u000a\n\u0000""#);
        assert_eq!(string("é😀".as_bytes()), r#""\u00e9\ud83d\ude00""#);
        assert_eq!(string(b"\xed\xa0\x80\xff"), r#""\ud800\u00ff""#);
    }

    #[test]
    fn only_real_escapes_of_the_given_letters_are_undone() {
        let source = string("é\\u00e9\\é ü\n".as_bytes());
        assert_eq!(unescaped(&source, &['é'].into()), r#""é\\u00e9\\é \u00fc\n""#);
    }

    #[test]
    fn numbers_keep_their_digits() {
        assert_eq!([9_999, -20_000, 480_213].map(grouped), ["9999", "-20_000", "480_213"]);
        assert!(decimal(-5, 2).ends_with("(\"-0.05\")"));
        assert!(decimal(12, -3).ends_with("(\"12E+3\")"));
    }
}
