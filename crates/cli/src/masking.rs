//! Joins a project's masking rules to the user's key.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use api::{Error, Result};
use mask::{Key, Masker};

use crate::{config, session, terminal};

pub const KEY_VARIABLE: &str = "PATHSMITH_MASK_KEY";
/// A shorter secret could be guessed from one known value and its replacement.
const SHORTEST_SECRET: usize = 16;
const KEY_FILE_START: &str = "pathsmith-mask-key-v1:";

/// The masker for the project in `directory`. Make one for a whole run.
pub fn masker(directory: &Path) -> Result<Masker> {
    let rules = config::load(directory)?.masking;
    Ok(Masker::new(&key()?, &rules))
}

fn key() -> Result<Key> {
    let given = std::env::var_os(KEY_VARIABLE).unwrap_or_default();
    match given.as_encoded_bytes().trim_ascii() {
        [] => stored_secret().map(Key::from_secret),
        secret if secret.len() >= SHORTEST_SECRET => Ok(Key::from_secret(secret)),
        _ => Err(Error::input(
            format!("{KEY_VARIABLE} is shorter than {SHORTEST_SECRET} characters"),
            "Set it to a random secret, such as the output of `openssl rand -hex 32`, or unset it.",
        )),
    }
}

/// The key is kept outside the project, so that it does not travel with captures, tests or reports.
fn key_file() -> Option<PathBuf> {
    Some(api::cache_directory()?.join("mask-key"))
}

fn stored_secret() -> Result<String> {
    let fresh = random_secret().map_err(|error| Error::internal("making a masking key", error))?;
    // Where two first runs race, both read the file of the one that won.
    let Some(path) = key_file().filter(|path| path.exists() || store(path, &fresh).is_ok() || path.exists())
    else {
        terminal::note(&format!(
            "no masking key can be stored, so replacements will differ from run to run; set {KEY_VARIABLE}"
        ));
        return Ok(fresh);
    };
    let refuse = |problem: String| {
        Error::input(
            format!("cannot read the masking key {}: {problem}", path.display()),
            format!("Delete the file to get a new key, or set {KEY_VARIABLE}."),
        )
    };
    let text = fs::read_to_string(&path).map_err(|error| refuse(error.to_string()))?;
    let secret = text.trim().strip_prefix(KEY_FILE_START).filter(|secret| secret.len() >= SHORTEST_SECRET);
    secret.map(str::to_owned).ok_or_else(|| refuse("it is damaged, or from a newer Pathsmith".to_owned()))
}

fn random_secret() -> io::Result<String> {
    let mut bytes = [0; 32];
    File::open("/dev/urandom")?.read_exact(&mut bytes)?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}

/// Only its owner may read a temporary file, and it keeps that mode.
fn store(path: &Path, secret: &str) -> io::Result<()> {
    let _gate = session::uninterrupted();
    let directory = path.parent().unwrap_or(path);
    fs::create_dir_all(directory)?;
    let mut file = tempfile::NamedTempFile::new_in(directory)?;
    writeln!(file, "{KEY_FILE_START}{secret}")?;
    file.as_file().sync_all()?;
    file.persist_noclobber(path)?;
    Ok(())
}
