//! Runs real Go code through the sandbox.

mod catalog;
mod fixture;
mod hazards;
mod packages;
mod stock;
mod values;

use std::fs;

use tempfile::TempDir;

/// A directory with these files, whose path has a space and a letter outside ASCII.
fn tree(files: &[(&str, &str)]) -> TempDir {
    let root = tempfile::Builder::new().prefix("my projé (copy) ").tempdir().unwrap();
    for (name, text) in files {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    root
}
