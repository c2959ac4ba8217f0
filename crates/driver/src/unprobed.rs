//! What becomes of the functions of a file that does not compile with probes.

use std::collections::BTreeMap;

use api::Catalog;
use ir::{FileId, Program};

/// A function without probes may still build inputs, but a run of it shows nothing. `refused` has the
/// compiler's complaint about each such file.
pub fn retire_unprobed(program: &Program, refused: &BTreeMap<FileId, String>, catalog: &mut Catalog) {
    for callable in catalog.callables.iter_mut().filter(|callable| callable.focal) {
        if let Some(function) = callable.function
            && let Some(reason) = refused.get(&program[function].file)
        {
            callable.focal = false;
            catalog.uncallable.insert(function, format!("its file does not compile with probes: {reason}"));
        }
    }
}
