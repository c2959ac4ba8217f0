//! Reads a file as a stream of records, whatever its format. A broken record is skipped; a file with no
//! good one is an error.

mod format;
pub(crate) mod input;
pub(crate) mod json;
mod records;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use api::{Error, Result, Warning};

pub use self::format::Format;
use self::input::Input;
use crate::wire::Record;
use crate::{Capture, Distiller, Quota, import};

/// The most bytes that [`parse`] takes, since it keeps every record. A file may have any size.
pub const FILE_LIMIT: usize = 64 << 20;
/// In bytes.
pub const RECORD_LIMIT: usize = 1 << 20;
/// The most lists and objects, the record included, that may lie one inside another.
pub const DEPTH_LIMIT: usize = 64;
/// How many broken records are reported one by one.
const REPORTED: usize = 5;
/// A file that starts with this many broken records is some other kind of file.
const PATIENCE: usize = 1000;

pub(crate) type Parsed<T> = std::result::Result<T, String>;

/// Takes each record, with about the number of bytes that it had in the file.
pub type Sink<'a> = &'a mut dyn FnMut(Record, usize) -> Result<()>;

/// What there is to say of a file once it has been read.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub name: String,
    pub format: Format,
    pub records: u64,
    /// The place and the problem of each of the first broken records.
    skipped: Vec<(String, String)>,
    more_skipped: usize,
    /// What was sound but of no use, by description.
    left_out: BTreeMap<&'static str, usize>,
}

/// Reads a file, and distils it as far as [`Quota::SEEDS`] asks. Nothing is masked.
pub fn read(path: &Path) -> Result<Capture> {
    let mut distiller = Distiller::new(Quota::SEEDS);
    distiller.read(path, |_| {})?;
    Ok(distiller.finish())
}

/// Reads every record of a file that is in memory. `name` is what messages call it.
pub fn parse(name: &str, bytes: &[u8]) -> Result<Capture> {
    let (mut records, mut total) = (Vec::new(), 0);
    let refusal = || {
        let cause = format!("the capture {name} is larger than the limit of {} MiB", FILE_LIMIT >> 20);
        Error::input(cause, "Read it from a file, which may have any size.")
    };
    if bytes.len() > FILE_LIMIT {
        return Err(refusal());
    }
    let mut keep = |record, size| {
        records.push(record);
        total += size;
        if total > FILE_LIMIT { Err(refusal()) } else { Ok(()) }
    };
    let mut reader = Reader::new(name, &mut keep);
    reader.read(name, bytes)?;
    let reading = reader.finish()?;
    Ok(Capture::whole(reading, records))
}

/// Hands over the records of a file, or of a Keploy folder, one at a time.
pub fn stream(path: &Path, sink: Sink) -> Result<Reading> {
    let mut reader = Reader::new(&path.display().to_string(), sink);
    let files = if path.is_dir() { import::keploy::test_files(path)? } else { vec![path.to_owned()] };
    for file in files {
        let name = file.display().to_string();
        reader.read(&name, File::open(&file).map_err(|error| unreadable(&name, &error))?)?;
    }
    reader.finish()
}

pub(crate) fn unreadable(name: &str, error: &std::io::Error) -> Error {
    Error::input(format!("cannot read the capture {name}: {error}"), "Give a capture file.")
}

pub(crate) struct Reader<'a> {
    reading: Reading,
    /// The file being read, which may be one of a folder's.
    pub file: String,
    sink: Sink<'a>,
}

impl<'a> Reader<'a> {
    fn new(name: &str, sink: Sink<'a>) -> Self {
        Self { reading: Reading { name: name.to_owned(), ..Reading::default() }, file: String::new(), sink }
    }

    fn read(&mut self, name: &str, source: impl Read) -> Result<()> {
        name.clone_into(&mut self.file);
        let mut input = Input::open(source).map_err(|error| unreadable(name, &error))?;
        self.reading.format = Format::of(name, input.peek(RECORD_LIMIT))?;
        match self.reading.format {
            Format::Json => records::json(self, &mut input),
            Format::MessagePack => records::message_pack(self, &mut input),
            Format::Har => import::har::read(self, &mut input),
            Format::Keploy => import::keploy::read(self, &mut input),
            Format::GoReplay => import::goreplay::read(self, &mut input),
            Format::Arex => import::arex::read(self, &mut input),
        }?;
        match input.failure() {
            Some(_) if input.is_compressed => {
                self.skip(name.to_owned(), "the rest, since the gzip data is cut short or damaged".to_owned())
            }
            Some(error) => Err(unreadable(name, error)),
            None => Ok(()),
        }
    }

    pub fn accept(&mut self, record: Record, size: usize) -> Result<()> {
        self.reading.records += 1;
        (self.sink)(record, size)
    }

    /// `problem` must hold no recorded value.
    pub fn skip(&mut self, place: String, problem: String) -> Result<()> {
        let reading = &mut self.reading;
        match reading.skipped.len() {
            REPORTED => reading.more_skipped += 1,
            _ => reading.skipped.push((place, problem)),
        }
        if reading.records == 0 && reading.more_skipped >= PATIENCE { Err(reading.refusal()) } else { Ok(()) }
    }

    pub fn skip_line(&mut self, line: u64, problem: String) -> Result<()> {
        self.skip(format!("{}:{line}", self.file), problem)
    }

    pub fn leave_out(&mut self, what: &'static str) {
        *self.reading.left_out.entry(what).or_default() += 1;
    }

    fn finish(self) -> Result<Reading> {
        if self.reading.records == 0 { Err(self.reading.refusal()) } else { Ok(self.reading) }
    }
}

impl Reading {
    pub fn warnings(&self) -> Vec<Warning> {
        let broken = self.skipped.iter().map(|(place, problem)| Warning {
            subject: place.clone(),
            message: format!("skipped: {problem}"),
        });
        let more = (self.more_skipped > 0).then(|| format!("skipped {} more", self.more_skipped));
        let left_out = self.left_out.iter().map(|(what, count)| format!("left out {what}: {count}"));
        let whole = |message| Warning { subject: self.name.clone(), message };
        broken.chain(more.into_iter().chain(left_out).map(whole)).collect()
    }

    fn refusal(&self) -> Error {
        let name = &self.name;
        match (self.skipped.first(), self.left_out.keys().next()) {
            (Some((place, problem)), _) => Error::input(
                format!("{place}: {problem}"),
                format!("No record in the file could be read. {}", self.format.advice()),
            ),
            (None, Some(what)) => Error::input(format!("{name} holds only {what}"), self.format.advice()),
            (None, None) => {
                Error::input(format!("the capture {name} is empty"), "Give a file that holds records.")
            }
        }
    }
}

pub(crate) fn too_large(limit: usize) -> String {
    format!("the record is larger than the limit of {} MiB", limit >> 20)
}

pub(crate) fn too_deep() -> String {
    format!("the record is nested deeper than the limit of {DEPTH_LIMIT} levels")
}
