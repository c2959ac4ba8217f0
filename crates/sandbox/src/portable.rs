//! Platforms with no confinement: processes run only where the user has waived it.

use std::fs::File;
use std::io;
use std::process::Command;
use std::sync::Arc;

use crate::confinement::Watch;
use crate::{Confinement, Error, Result, Usage};

/// Whether processes can be confined on this machine, and why not.
pub fn confinement_support() -> Result<()> {
    Err(Error::Unsupported("it takes Linux on x86-64 or AArch64".into()))
}

/// Whether a process can have a network of its own.
pub fn private_network_support() -> bool {
    false
}

pub(crate) fn confine(_: &mut Command, confinement: &Confinement, _: &Arc<Watch>) -> Result<()> {
    if confinement.enforced { confinement_support() } else { Ok(()) }
}

pub(crate) fn die_with_parent(_: &mut Command) {}

pub(crate) fn usage(_: u32) -> Option<Usage> {
    None
}

pub(crate) fn anonymous_file(len: u64) -> io::Result<File> {
    let file = tempfile::tempfile()?;
    file.set_len(len)?;
    Ok(file)
}
