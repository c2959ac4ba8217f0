//! The capture that is being written. It is only ever added to, a whole record at a time.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use api::{Error, Result};
use traffic::Encoding;
use traffic::wire::Record;

pub struct Output {
    path: PathBuf,
    file: File,
    encoding: Encoding,
    length: u64,
    limit: u64,
    /// After a failure nothing more is written, but the recorded program runs on.
    failure: Option<io::Error>,
    pub existed: bool,
    pub records: u64,
    /// The number of records of each, by package and name.
    pub functions: BTreeMap<(String, String), u64>,
    pub over_limit: u64,
}

impl Output {
    pub fn open(path: &Path, limit: u64) -> Result<Self> {
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")) {
            let cause = format!("{} cannot be compressed while it is recorded", path.display());
            return Err(Error::input(cause, "Leave out `.gz`, and run gzip on the capture afterwards."));
        }
        let (existed, encoding) = (path.symlink_metadata().is_ok(), Encoding::for_path(path));
        let failed = |error| unwritable(path, &error);
        let length = fs::metadata(path).ok().filter(|it| it.is_file()).map_or(0, |it| it.len());
        let mut file = File::options()
            .read(length > 0)
            .append(true)
            .create(true)
            .mode(0o600)
            .open(path)
            .map_err(failed)?;
        if length > 0 && !holds_capture(&file, encoding).map_err(failed)? {
            return Err(Error::input(
                format!("{} exists, and is not a capture that can be added to", path.display()),
                "Give --out a new file.",
            ));
        }
        // Records have no separator there, so those after half a record could not be read.
        if length > 0 && encoding == Encoding::MessagePack && !ends_whole(&file).map_err(failed)? {
            return Err(Error::input(
                format!("{} ends in the middle of a record, so it cannot be added to", path.display()),
                "Give --out a new file; both can be passed to --traffic.",
            ));
        }
        let mut last = *b"\n";
        if length > 0 && encoding == Encoding::JsonLines {
            file.read_exact_at(&mut last, length - 1).map_err(failed)?;
        }
        let missing: &[u8] = if last == *b"\n" { b"" } else { b"\n" };
        file.write_all(missing).map_err(failed)?;
        let (path, length) = (path.to_owned(), length + missing.len() as u64);
        let (failure, records, functions, over_limit) = Default::default();
        Ok(Self { path, file, encoding, length, limit, failure, existed, records, functions, over_limit })
    }

    /// Leaves no empty file behind.
    pub fn abandon(self) {
        if !self.existed {
            let _ = fs::remove_file(&self.path);
        }
    }

    pub fn append(&mut self, masked: impl Iterator<Item = Record>) {
        for record in masked {
            if self.failure.is_none() {
                self.failure = self.write(record).err();
            }
        }
    }

    fn write(&mut self, record: Record) -> io::Result<()> {
        let mut bytes = Vec::new();
        traffic::write(&mut bytes, &record, self.encoding)?;
        if self.length + bytes.len() as u64 > self.limit {
            self.over_limit += 1;
            return Ok(());
        }
        // A full disk must not leave half a record for later ones to follow.
        self.file.write_all(&bytes).inspect_err(|_| drop(self.file.set_len(self.length)))?;
        self.length += bytes.len() as u64;
        self.records += 1;
        *self.functions.entry((record.package, record.function)).or_default() += 1;
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        self.failure.map_or(Ok(()), |error| Err(unwritable(&self.path, &error)))
    }
}

/// Whether the file starts with a record, in this encoding.
fn holds_capture(file: &File, encoding: Encoding) -> io::Result<bool> {
    let mut start = Vec::new();
    file.take(traffic::RECORD_LIMIT as u64).read_to_end(&mut start)?;
    let text = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&start).trim_ascii_start();
    let fits = match encoding {
        Encoding::JsonLines => text.starts_with(b"{") && !text.starts_with(b"{\0"),
        Encoding::MessagePack => matches!(start[..], [0x80..=0x8f | 0xde, ..]),
    };
    Ok(fits && traffic::parse("", &start).is_ok_and(|capture| capture.is_native()))
}

fn ends_whole(mut file: &File) -> io::Result<bool> {
    file.rewind()?;
    traffic::ends_whole(io::BufReader::new(file))
}

fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::input(
        format!("cannot write the capture {}: {error}", path.display()),
        "Check that its directory exists, its permissions and the free space.",
    )
}
