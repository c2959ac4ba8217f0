//! Splits a file into records. A broken record is skipped; a file with no good one is an error.

use std::borrow::Cow;
use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use api::{Error, Result};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::Capture;
use crate::wire::{Record, VERSION};

/// In bytes. A capture is held in memory whole.
pub const FILE_LIMIT: usize = 64 << 20;
/// In bytes.
pub const RECORD_LIMIT: usize = 1 << 20;
/// The most lists and objects, the record included, that may lie one inside another.
pub const DEPTH_LIMIT: usize = 64;

pub fn read(path: &Path) -> Result<Capture> {
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    // A pipe has no length to check beforehand.
    File::open(path).and_then(|file| file.take(FILE_LIMIT as u64 + 1).read_to_end(&mut bytes)).map_err(
        |error| Error::input(format!("cannot read the capture {name}: {error}"), "Give a capture file."),
    )?;
    parse(&name, &bytes)
}

/// Reads a capture in either encoding. `name` is what messages call it.
pub fn parse(name: &str, bytes: &[u8]) -> Result<Capture> {
    if bytes.len() > FILE_LIMIT {
        return Err(Error::input(
            format!("the capture {name} is larger than the limit of {} MiB", FILE_LIMIT >> 20),
            "Pass a sample of it: every record stands alone, so `head` or `shuf -n` makes one of JSON Lines.",
        ));
    }
    let mut reader = Reader { capture: Capture::empty(name) };
    match bytes {
        [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] | [b'P', b'K', 3, 4, ..] => {
            return Err(Error::input(format!("the capture {name} is compressed"), "Unpack it first."));
        }
        [first, ..] if starts_map(*first) => reader.message_pack(bytes)?,
        _ => reader.json_lines(&as_utf8(bytes))?,
    }
    let capture = reader.capture;
    match capture.skipped.first() {
        _ if !capture.records.is_empty() => Ok(capture),
        Some((place, problem)) => Err(Error::input(
            format!("{place}: {problem}"),
            "No record in the file could be read. A capture has one JSON object on each line, or is a run of \
             MessagePack maps; see docs/captures.md. `jq -c` puts indented JSON on single lines.",
        )),
        None => Err(Error::input(format!("the capture {name} is empty"), "Give a file that holds records.")),
    }
}

fn starts_map(byte: u8) -> bool {
    matches!(byte, 0x80..=0x8f | 0xde | 0xdf)
}

/// Windows PowerShell redirects output as UTF-16.
fn as_utf8(bytes: &[u8]) -> Cow<'_, [u8]> {
    let (unit, rest): (fn([u8; 2]) -> u16, _) = match bytes {
        [0xff, 0xfe, rest @ ..] => (u16::from_le_bytes, rest),
        [0xfe, 0xff, rest @ ..] => (u16::from_be_bytes, rest),
        _ => return bytes.into(),
    };
    let units: Vec<_> = rest.as_chunks().0.iter().copied().map(unit).collect();
    String::from_utf16_lossy(&units).into_bytes().into()
}

struct Reader {
    capture: Capture,
}

/// What is read of a record that is not understood, in case it is merely newer.
#[derive(Deserialize)]
struct Versioned {
    #[serde(deserialize_with = "crate::wire::decode::whole")]
    version: u32,
}

type Parsed<T> = std::result::Result<T, String>;

impl Reader {
    fn json_lines(&mut self, text: &[u8]) -> Result<()> {
        let separator = if text.contains(&b'\n') { b'\n' } else { b'\r' };
        for (index, line) in text.split(|byte| *byte == separator).enumerate() {
            // Files that were joined end to end have a byte order mark on later lines too.
            let line = line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(line);
            if !line.trim_ascii().is_empty() {
                self.accept(|name| format!("{name}:{}", index + 1), from_json(line), || from_json(line))?;
            }
        }
        Ok(())
    }

    fn message_pack(&mut self, mut rest: &[u8]) -> Result<()> {
        let (total, mut number) = (rest.len(), 0);
        while !rest.trim_ascii().is_empty() {
            number += 1;
            let start = total - rest.len();
            let place = |name: &str| format!("{name}, record {number} at byte {start}");
            let bytes = match message_length(rest) {
                Ok(length) => rest.split_off(..length).unwrap_or_default(),
                Err(problem) => {
                    self.capture.skip(place, problem + ", and nothing after it can be read");
                    break;
                }
            };
            self.accept(place, from_message(bytes), || from_message(bytes))?;
        }
        Ok(())
    }

    fn accept(
        &mut self,
        place: impl Fn(&str) -> String,
        record: Parsed<Record>,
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
                    place(&self.capture.name)
                ),
                "Upgrade Pathsmith, or record again with this version.",
            ));
        }
        match record {
            Ok(_) if version == 0 => self.capture.skip(place, "versions start at 1".to_owned()),
            Ok(record) => self.capture.records.push(record),
            Err(problem) => self.capture.skip(place, problem),
        }
        Ok(())
    }
}

fn too_large() -> String {
    format!("the record is larger than the limit of {} MiB", RECORD_LIMIT >> 20)
}

fn too_deep() -> String {
    format!("the record is nested deeper than the limit of {DEPTH_LIMIT} levels")
}

fn from_json<T: DeserializeOwned>(line: &[u8]) -> Parsed<T> {
    if line.len() > RECORD_LIMIT {
        return Err(too_large());
    }
    let text = str::from_utf8(line)
        .map_err(|error| format!("the text is not UTF-8 at column {}", error.valid_up_to() + 1))?;
    if !text.trim_start().starts_with('{') {
        return Err("the line is not a JSON object".to_owned());
    }
    if json_depth(line) > DEPTH_LIMIT {
        return Err(too_deep());
    }
    serde_json::from_str(text).map_err(|error| match error.is_eof() {
        true => "the line ends before the record does".to_owned(),
        false => without_values(&error.to_string()).replace(" at line 1 column ", " at column "),
    })
}

fn json_depth(line: &[u8]) -> usize {
    let (mut depth, mut deepest, mut in_text) = (0_usize, 0, false);
    let mut bytes = line.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' if in_text => _ = bytes.next(),
            b'"' => in_text = !in_text,
            b'[' | b'{' if !in_text => depth += 1,
            b']' | b'}' if !in_text => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

fn message_length(bytes: &[u8]) -> Parsed<usize> {
    use rmp_serde::decode::Error::{DepthLimitExceeded, InvalidDataRead, InvalidMarkerRead};
    let mut deserializer = rmp_serde::Deserializer::new(Cursor::new(bytes));
    deserializer.set_max_depth(DEPTH_LIMIT + 1);
    match IgnoredAny::deserialize(&mut deserializer) {
        Ok(_) => Ok(deserializer.position() as usize),
        Err(DepthLimitExceeded) => Err(too_deep()),
        Err(InvalidDataRead(_) | InvalidMarkerRead(_)) => Err("the record is cut short".to_owned()),
        Err(_) => Err("the record is not MessagePack".to_owned()),
    }
}

fn from_message<T: DeserializeOwned>(bytes: &[u8]) -> Parsed<T> {
    if bytes.len() > RECORD_LIMIT {
        return Err(too_large());
    }
    if !bytes.first().copied().is_some_and(starts_map) {
        return Err("the record is not a map".to_owned());
    }
    rmp_serde::from_slice(bytes).map_err(|error| without_values(&error.to_string()))
}

/// Serde quotes the value that it did not expect, and a capture's values must stay out of logs and reports.
fn without_values(message: &str) -> String {
    let found = message.strip_prefix("invalid type: ").or_else(|| message.strip_prefix("invalid value: "));
    match found.and_then(|rest| rest.rsplit_once(", expected ")) {
        Some((found, wanted)) => {
            format!("unexpected {}, expected {wanted}", found.split(['"', '`']).next().unwrap_or("").trim())
        }
        None => message.to_owned(),
    }
}
