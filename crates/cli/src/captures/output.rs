//! A new capture, which gets its name only once it is whole.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use api::{Error, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use traffic::Encoding;
use traffic::wire::Record;

use super::arguments::Conversion;
use crate::session;

pub struct Output<'a> {
    arguments: &'a Conversion,
    encoding: Encoding,
    is_compressed: bool,
    /// It has no name, so that nothing is left of it however the run ends.
    draft: BufWriter<File>,
}

impl<'a> Output<'a> {
    /// Fails now if it would after all has been read.
    pub fn create(arguments: &'a Conversion) -> Result<Self> {
        let path = &arguments.out;
        let refuse = |problem, advice| Err(Error::input(format!("{} {problem}", path.display()), advice));
        let is_out =
            |file: &Path| file.canonicalize().is_ok_and(|it| path.canonicalize().is_ok_and(|out| out == it));
        if arguments.files.iter().any(|file| is_out(file)) {
            return refuse("is also to be read", "Give --out another file.");
        } else if path.metadata().is_ok_and(|it| !it.is_file()) {
            return refuse("is not a plain file", "Give --out the name of a new file, such as seeds.jsonl.");
        } else if path.symlink_metadata().is_ok() && !arguments.force {
            return refuse("exists", "Give --out a new file, or pass --force to replace it.");
        } else if !arguments.directory.is_dir() {
            let cause = format!("{} is not a directory", arguments.directory.display());
            return Err(Error::input(cause, "Give --dir the project's directory."));
        }
        let is_compressed = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("gz"));
        let encoding =
            Encoding::for_path(&if is_compressed { path.with_extension("") } else { path.clone() });
        let draft = tempfile::tempfile_in(folder(path)).map_err(|error| unwritable(path, &error))?;
        Ok(Self { arguments, encoding, is_compressed, draft: BufWriter::new(draft) })
    }

    pub fn write(&mut self, masked: &Record) -> Result<()> {
        if masked.masked.is_none() {
            return Err(Error::internal("writing a capture", "a record was not masked"));
        }
        traffic::write(&mut self.draft, masked, self.encoding)
            .map_err(|error| unwritable(&self.arguments.out, &error))
    }

    pub fn finish(self) -> Result<()> {
        let Conversion { out, force, .. } = self.arguments;
        let place = || -> io::Result<()> {
            let mut draft = self.draft.into_inner()?;
            draft.rewind()?;
            let _gate = session::uninterrupted();
            let mut staged = tempfile::Builder::new().prefix(".pathsmith-").tempfile_in(folder(out))?;
            if self.is_compressed {
                let mut packed = GzEncoder::new(staged.as_file_mut(), Compression::default());
                io::copy(&mut draft, &mut packed)?;
                packed.finish()?.flush()?;
            } else {
                io::copy(&mut draft, staged.as_file_mut())?;
            }
            staged.as_file().sync_all()?;
            if *force { staged.persist(out) } else { staged.persist_noclobber(out) }?;
            Ok(())
        };
        place().map_err(|error| unwritable(out, &error))
    }
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::input(
        format!("cannot write the capture {}: {error}", path.display()),
        "Check that its directory exists, its permissions and the free space.",
    )
}
