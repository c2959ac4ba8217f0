//! The only code that changes the user's tree.

use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use api::{BuildEdit, Error, Progress, Result, TestFile};
use tempfile::NamedTempFile;

use crate::session;

pub const REPORT: &str = ".pathsmith/report.json";

/// The right to write to a project's directory, which one run holds at a time.
pub struct Tree {
    directory: PathBuf,
    /// The lock is on the directory itself, so that even a run that is killed leaves nothing behind.
    _lock: File,
}

/// Changes to build files, which are taken back if the run fails.
pub struct Edits(Vec<Made>);

struct Made {
    edit: BuildEdit,
    is_new_file: bool,
}

impl Edits {
    /// Keeps those that the new files need, and takes back the rest.
    pub fn keep_for(mut self, files: &[TestFile]) {
        let is_used = |text: &String| files.iter().any(|file| file.text.contains(text));
        let last = self.0.iter().rposition(|made| made.edit.only_for.as_ref().is_none_or(is_used));
        self.0.drain(..last.map_or(0, |last| last + 1));
    }
}

impl Drop for Edits {
    fn drop(&mut self) {
        for Made { edit, is_new_file } in self.0.iter().rev() {
            if replace(&edit.path, &edit.after, &edit.before).is_ok() && *is_new_file {
                let _ = fs::remove_file(&edit.path);
            }
        }
    }
}

impl Tree {
    pub fn lock(directory: &Path) -> Result<Self> {
        let lock = File::open(directory).map_err(|error| unwritable(directory, &error))?;
        // A file system without locks loses only this warning: no file is ever overwritten.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::input(
                format!("another run of Pathsmith is working on {}", directory.display()),
                "Wait for it to finish, or pass --dry-run.",
            ));
        }
        // Better to learn this now than after the whole budget.
        let _gate = session::uninterrupted();
        tempfile::tempfile_in(directory).map_err(|error| unwritable(directory, &error))?;
        Ok(Self { directory: directory.to_owned(), _lock: lock })
    }

    pub fn edit(&self, edits: Vec<BuildEdit>, progress: &dyn Progress) -> Result<Edits> {
        let mut made = Edits(Vec::new());
        for edit in edits {
            progress.stage(&format!("adding {} to {}", edit.additions.join(", "), edit.path.display()));
            let is_new_file = edit.before.is_empty() && !edit.path.exists();
            let outcome = match is_new_file {
                true => place_new(&edit.path, &edit.after),
                false => replace(&edit.path, &edit.before, &edit.after),
            };
            outcome.map_err(|error| unwritable(&edit.path, &error))?;
            made.0.push(Made { edit, is_new_file });
        }
        Ok(made)
    }

    /// Places every test file or none, since they may share helpers, and then the report.
    pub fn write(&self, files: &[TestFile], report: &str) -> Result<()> {
        let _gate = session::uninterrupted();
        let mut placed = Vec::new();
        let outcome = files.iter().try_for_each(|file| {
            let path = self.directory.join(&file.path);
            place_new(&path, &file.text).map_err(|error| match error.kind() {
                io::ErrorKind::AlreadyExists => Error::input(
                    format!("{} appeared during the run, so no tests were written", path.display()),
                    "Generate again: new tests will get another file.",
                ),
                _ => unwritable(&path, &error),
            })?;
            placed.push(path);
            Ok(())
        });
        outcome.and_then(|()| self.write_report(report)).inspect_err(|_| {
            for path in placed {
                let _ = fs::remove_file(path);
            }
        })
    }

    /// The path of a file beside the report, in a directory that git ignores.
    pub fn own_file(&self, name: &str) -> Result<PathBuf> {
        let path = self.directory.join(REPORT).with_file_name(name);
        hide_from_git(&path).map_err(|error| unwritable(&path, &error))?;
        Ok(path)
    }

    fn write_report(&self, report: &str) -> Result<()> {
        let path = self.directory.join(REPORT);
        let write = || -> io::Result<()> {
            hide_from_git(&path)?;
            staged(&path, report)?.persist(&path)?;
            Ok(())
        };
        write().map_err(|error| unwritable(&path, &error))
    }
}

/// Makes the directory that `file` is to be in, with a `.gitignore` that hides all of it.
pub fn hide_from_git(file: &Path) -> io::Result<()> {
    let ignore = file.with_file_name(".gitignore");
    if ignore.symlink_metadata().is_err() { place_new(&ignore, "*\n") } else { Ok(()) }
}

/// Keeps the file's permissions, and a link to it.
fn replace(path: &Path, before: &[u8], after: &[u8]) -> io::Result<()> {
    let (_gate, path) = (session::uninterrupted(), path.canonicalize()?);
    if fs::read(&path)? != before {
        return Err(io::Error::other("it has changed during the run"));
    }
    let file = staged(&path, after)?;
    file.as_file().set_permissions(path.metadata()?.permissions())?;
    file.persist(path)?;
    Ok(())
}

fn place_new(path: &Path, text: impl AsRef<[u8]>) -> io::Result<()> {
    staged(path, text)?.persist_noclobber(path)?;
    Ok(())
}

/// A complete file beside `path`, under a hidden name, ready to be renamed.
fn staged(path: &Path, content: impl AsRef<[u8]>) -> io::Result<NamedTempFile> {
    let directory = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(directory)?;
    let mut file = tempfile::Builder::new()
        .prefix(".pathsmith-")
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(directory)?;
    file.write_all(content.as_ref())?;
    file.as_file().sync_all()?;
    Ok(file)
}

fn unwritable(path: &Path, error: &io::Error) -> Error {
    Error::input(
        format!("cannot write to {}: {error}", path.display()),
        "Check its permissions and the free space, or pass --dry-run.",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_appears_during_the_run_is_kept_and_nothing_else_is_written() {
        let project = tempfile::tempdir().unwrap();
        let tree = Tree::lock(project.path()).unwrap();
        fs::write(project.path().join("b_test.go"), "mine").unwrap();
        let files = ["a_test.go", "b_test.go"].map(|path| TestFile { path: path.into(), text: "new".into() });

        let error = tree.write(&files, "{}").unwrap_err();

        assert!(error.to_string().contains("b_test.go appeared"), "{error}");
        assert_eq!(fs::read_to_string(project.path().join("b_test.go")).unwrap(), "mine");
        assert_eq!(fs::read_dir(project.path()).unwrap().count(), 1);
    }
}
