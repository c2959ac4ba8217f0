//! Loads a project: asks Maven for its modules, and compiles them with the facts program.

use std::path::Path;

use api::{Error, LoadOptions, Result};

use crate::facts::Facts;
use crate::source::Sources;

/// Loads and lowers the modules that hold the packages which `options` selects, and those that they need.
pub fn load(directory: &Path, options: &LoadOptions) -> Result<Sources> {
    let (mut sources, _facts) = check(directory, options)?;
    // WIRE: lower::lower(&mut sources.program, &sources.classes, &facts) gives `probed` and warnings.
    sources.probed = sources.program.files.iter().map(|file| file.text.clone()).collect();
    Ok(sources)
}

/// Loads without lowering: the program has types, packages, files, globals and constants, but no functions.
pub fn check(_directory: &Path, _options: &LoadOptions) -> Result<(Sources, Facts)> {
    Err(Error::Internal("WIRE: load".to_owned()))
}
