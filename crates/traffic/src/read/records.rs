//! Reads captures, in their two encodings.

use std::io::Cursor;

use api::{Error, Result};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::format::starts_map;
use super::input::Input;
use super::json::{Layout, bounded, without_values};
use super::{DEPTH_LIMIT, FILE_LIMIT, Parsed, RECORD_LIMIT, Reader, too_deep, too_large};
use crate::wire::{Record, VERSION};

/// What is read of a record that is not understood, in case it is merely newer.
#[derive(Deserialize)]
struct Versioned {
    #[serde(deserialize_with = "crate::wire::decode::whole")]
    version: u32,
}

pub fn json(reader: &mut Reader, input: &mut Input) -> Result<()> {
    let layout = Layout::of(input.peek(RECORD_LIMIT));
    while let Some(piece) = layout.next(input, RECORD_LIMIT) {
        let (record, size) = (bounded(piece.bytes, RECORD_LIMIT), piece.bytes.map_or(0, <[u8]>::len));
        let place = |file: &str| format!("{file}:{}", piece.line);
        accept(reader, place, record, size, || bounded(piece.bytes, RECORD_LIMIT))?;
    }
    Ok(())
}

pub fn message_pack(reader: &mut Reader, input: &mut Input) -> Result<()> {
    let mut number = 0;
    while input.skip_while(|byte| byte.is_ascii_whitespace()).is_some() {
        number += 1;
        let start = input.offset;
        let place = |file: &str| format!("{file}, record {number} at byte {start}");
        // The fields that are ignored are held to the limit on nesting too.
        let (record, length) = match message_length(input) {
            Ok(length) => (from_message(&input.peek(length)[..length]), length),
            Err(problem) => {
                return reader.skip(place(&reader.file), problem + ", and nothing after it can be read");
            }
        };
        let bytes = input.consume(length);
        accept(reader, place, record, length, || from_message(bytes))?;
    }
    Ok(())
}

fn accept(
    reader: &mut Reader,
    place: impl Fn(&str) -> String,
    record: Parsed<Record>,
    size: usize,
    versioned: impl Fn() -> Parsed<Versioned>,
) -> Result<()> {
    let version = match &record {
        Ok(record) => record.version,
        Err(_) => versioned().map_or(VERSION, |it| it.version),
    };
    if version > VERSION {
        return Err(Error::input(
            format!(
                "{}: the record is of capture version {version}, and this Pathsmith reads version {VERSION}",
                place(&reader.file)
            ),
            "Upgrade Pathsmith, or record again with this version.",
        ));
    }
    match record {
        Ok(_) if version == 0 => reader.skip(place(&reader.file), "versions start at 1".to_owned()),
        Ok(record) => reader.accept(record, size),
        Err(problem) => reader.skip(place(&reader.file), problem),
    }
}

/// Nothing marks the start of the next record, so even one that is too large must be measured.
fn message_length(input: &mut Input) -> Parsed<usize> {
    use rmp_serde::decode::Error::{DepthLimitExceeded, InvalidDataRead, InvalidMarkerRead};
    for window in [RECORD_LIMIT, FILE_LIMIT] {
        let bytes = input.peek(window);
        let mut deserializer = rmp_serde::Deserializer::new(Cursor::new(bytes));
        deserializer.set_max_depth(DEPTH_LIMIT + 1);
        match IgnoredAny::deserialize(&mut deserializer) {
            Ok(_) => return Ok(deserializer.position() as usize),
            Err(DepthLimitExceeded) => return Err(too_deep()),
            Err(InvalidDataRead(_) | InvalidMarkerRead(_)) if bytes.len() >= window => {}
            Err(InvalidDataRead(_) | InvalidMarkerRead(_)) => {
                return Err("the record is cut short".to_owned());
            }
            Err(_) => return Err("the record is not MessagePack".to_owned()),
        }
    }
    Err(too_large(RECORD_LIMIT))
}

fn from_message<T: DeserializeOwned>(bytes: &[u8]) -> Parsed<T> {
    if bytes.len() > RECORD_LIMIT {
        return Err(too_large(RECORD_LIMIT));
    }
    if !bytes.first().copied().is_some_and(starts_map) {
        return Err("the record is not a map".to_owned());
    }
    rmp_serde::from_slice(bytes).map_err(|error| without_values(&error.to_string()))
}
