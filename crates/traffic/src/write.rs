//! Writes records.

use std::io::{self, Write};
use std::path::Path;

use crate::wire::Record;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    JsonLines,
    MessagePack,
}

impl Encoding {
    /// What a new file of this name should hold. Reading goes by content, never by name.
    pub fn for_path(path: &Path) -> Self {
        match path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jsonl")) {
            true => Self::JsonLines,
            false => Self::MessagePack,
        }
    }
}

/// Appends one record. A capture has no header, so it is whole after every call.
pub fn write(out: &mut impl Write, record: &Record, encoding: Encoding) -> io::Result<()> {
    let bytes = match encoding {
        Encoding::JsonLines => [serde_json::to_vec(record)?, vec![b'\n']].concat(),
        Encoding::MessagePack => rmp_serde::to_vec_named(record).map_err(io::Error::other)?,
    };
    out.write_all(&bytes)
}

/// Whether MessagePack ends where a record does, so that more can follow.
pub fn ends_whole(mut capture: impl std::io::BufRead) -> std::io::Result<bool> {
    while !capture.fill_buf()?.is_empty() {
        if rmp_serde::from_read::<_, serde::de::IgnoredAny>(&mut capture).is_err() {
            return Ok(false);
        }
    }
    Ok(true)
}
