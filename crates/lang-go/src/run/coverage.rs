//! Finds the edges that a package's own tests take.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use api::{Error, Result, Surroundings};
use ir::{Edge, PackageId};
use sandbox::SharedMemory;

use super::overlay::Executable;
use super::probes::Probes;
use super::stage::Stage;
use super::stock::{self, Limits};
use crate::source::Sources;

const TIME_LIMIT: Duration = Duration::from_secs(60);
/// A test that prints nothing for this long is taken to hang.
const SILENCE_LIMIT: Duration = Duration::from_secs(5);

/// Tests that fail count for what they reach. If they do not compile, they reach nothing.
pub fn existing_coverage(sources: &Sources, package: PackageId) -> Result<Vec<Edge>> {
    let edges = 2 * sources.program.sites.len();
    if edges == 0 || sources.test_files(package).is_empty() {
        return Ok(Vec::new());
    }
    let Some(executable) = build(sources, package)? else { return Ok(Vec::new()) };
    let failed = |cause| Error::internal("measuring the existing tests", cause);
    let taken = SharedMemory::new(edges).map_err(failed)?;
    let stage = Stage::new(sources, package, Surroundings::Here)?;
    let started = Instant::now();
    // A test that panics, exits or hangs ends the program, so it is run again for the tests after that one.
    let mut tried = BTreeSet::new();
    while let Some(total) = TIME_LIMIT.checked_sub(started.elapsed()) {
        let mut command = stage.command(&executable.path);
        command.inherit("PATHSMITH_COVERAGE", taken.descriptor().map_err(failed)?);
        if !tried.is_empty() {
            command.arg(format!("-test.skip={}", stock::any_of(&tried)));
        }
        let confinement = stage.places.confinement([stage.places.module.as_path(), &stage.places.temporary]);
        let run = stock::execute(
            command,
            confinement,
            &stage.places.log()?,
            Limits { total, silence: SILENCE_LIMIT },
        )?;
        let count = tried.len();
        let is_top_level = |name: &str| name.chars().all(|it| it.is_alphanumeric() || it == '_');
        let ran = run.tests.into_iter().filter(|(name, test)| is_top_level(name) && !test.paused);
        tried.extend(ran.map(|(name, _)| name));
        if run.passed || tried.len() == count {
            break;
        }
    }
    let flags = taken.read(0, edges);
    Ok((0..edges).filter(|edge| flags[*edge] != 0).map(|edge| Edge(edge as u32)).collect())
}

fn build(sources: &Sources, package: PackageId) -> Result<Option<Executable>> {
    let mut probes = Probes::new(sources);
    loop {
        match probes.overlay(package).build()? {
            Ok(executable) => return Ok(Some(executable)),
            Err(complaints) if probes.withdraw(&complaints) => {}
            Err(_) => return Ok(None),
        }
    }
}
