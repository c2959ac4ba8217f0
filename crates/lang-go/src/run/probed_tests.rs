//! Builds some new test files against the probed code, and finds the edges that one test takes.

use std::collections::BTreeSet;
use std::time::Duration;

use api::{Error, Result, Surroundings};
use ir::{Edge, PackageId};
use sandbox::SharedMemory;

use super::overlay::{Complaint, Executable};
use super::probes::Probes;
use super::stage::Stage;
use super::stock::{self, Limits, NewFile, TestRun};
use crate::source::Sources;

const TIME_LIMIT: Duration = Duration::from_secs(10);

pub(crate) struct ProbedTests<'a> {
    sources: &'a Sources,
    package: PackageId,
    executable: Executable,
}

impl<'a> ProbedTests<'a> {
    pub fn build(
        sources: &'a Sources,
        package: PackageId,
        files: &[NewFile],
    ) -> Result<std::result::Result<Self, Vec<Complaint>>> {
        let mut probes = Probes::new(sources);
        loop {
            let mut overlay = probes.overlay(package);
            files
                .iter()
                .for_each(|it| overlay.put(sources.package_directory(package).join(it.name), it.text));
            match overlay.build()? {
                Ok(executable) => return Ok(Ok(Self { sources, package, executable })),
                Err(complaints) if probes.withdraw(&complaints) => {}
                Err(complaints) => return Ok(Err(complaints)),
            }
        }
    }

    /// The test sees nothing of the user's environment. The edges include those that starting up takes.
    pub fn run(&self, test: &str) -> Result<(TestRun, BTreeSet<Edge>)> {
        let failed = |cause| Error::internal("measuring a test", cause);
        let edges = 2 * self.sources.program.sites.len();
        let taken = SharedMemory::new(edges).map_err(failed)?;
        let stage = Stage::new(self.sources, self.package, Surroundings::Here)?;
        let mut command = stage.bare_command(&self.executable.path);
        command.inherit("PATHSMITH_COVERAGE", taken.descriptor().map_err(failed)?);
        command.arg(format!("-test.run=^{test}$"));
        let limits = Limits { total: TIME_LIMIT, silence: TIME_LIMIT };
        let run = stock::execute(
            command,
            stage.places.confinement([&*stage.places.temporary]),
            &stage.places.log()?,
            limits,
        )?;
        let flags = taken.read(0, edges);
        Ok((run, (0..edges).filter(|edge| flags[*edge] != 0).map(|edge| Edge(edge as u32)).collect()))
    }
}
