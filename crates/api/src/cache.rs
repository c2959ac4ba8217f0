//! Where Pathsmith keeps what it can make again.

use std::env;
use std::path::PathBuf;

/// `None` if the user has no home directory.
pub fn cache_directory() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let in_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    Some(variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(in_home)))?.join("pathsmith"))
}
