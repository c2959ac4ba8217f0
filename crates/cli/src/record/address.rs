//! The file by which recorders find the collector.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use api::{Error, Result};
use tempfile::NamedTempFile;
use traffic::collect::Collector;

use crate::tree;

const IN_PROJECT: &str = ".pathsmith/collector";

/// Only its owner can read it. Dropping this removes it.
pub struct AddressFile {
    path: PathBuf,
    /// Tells a live collector's file from one that a killed collector left.
    _lock: File,
}

impl AddressFile {
    pub fn in_project(directory: &Path, collector: &Collector) -> Result<Self> {
        let path = directory.join(IN_PROJECT);
        tree::hide_from_git(&path).map_err(|error| unwritable(&path, &error))?;
        Self::write(&path, collector)
    }

    pub fn write(path: &Path, collector: &Collector) -> Result<Self> {
        let path = super::absolute(path)?;
        if path.exists() {
            check_is_stale(&path)?;
        }
        let place = || -> io::Result<File> {
            let mut file = NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
            file.write_all(collector.address().as_bytes())?;
            // A file system without locks loses only the refusal of a second collector.
            let _ = file.as_file().try_lock();
            Ok(file.persist(&path)?)
        };
        let lock = place().map_err(|error| unwritable(&path, &error))?;
        Ok(Self { path, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for AddressFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

fn check_is_stale(path: &Path) -> Result<()> {
    let file = path.is_file().then(|| File::open(path)).transpose().map_err(|it| unwritable(path, &it))?;
    let mut start = String::new();
    let Some(file) = file.filter(|file| {
        file.take(64).read_to_string(&mut start).is_ok()
            && start.starts_with("version=")
            && start.contains("\nport=")
    }) else {
        let cause = format!("{} exists, and is not a collector's address file", path.display());
        return Err(Error::input(cause, "Name a new file with --listen=FILE."));
    };
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(Error::input(
            format!("another collector is listening at {}", path.display()),
            "End it, or name another file with --listen=FILE.",
        )),
        _ => Ok(()),
    }
}

fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::input(
        format!("cannot write the address file {}: {error}", path.display()),
        "Name one in a directory that you can write to, with --listen=FILE.",
    )
}
