//! What a front end gives `pathsmith record`. `docs/recording.md` describes how recorders reach the collector.

use std::ffi::OsString;
use std::path::Path;

use crate::{Result, Warning};

/// The environment variable that holds the path of the collector's address file.
pub const COLLECTOR_VARIABLE: &str = "PATHSMITH_COLLECTOR";

/// Puts a recorder into a project's programs, with no change to the project.
pub trait Recorder {
    /// Says how to start `command` in `directory` so that it, and what it starts, is recorded. The caller
    /// sets [`COLLECTOR_VARIABLE`]. `scratch` is empty, private, and lasts until the command has ended.
    fn attach(&self, directory: &Path, command: &[OsString], scratch: &Path) -> Result<Launch>;

    /// Writes to `out`, an absolute path, what is deployed to record where Pathsmith does not start the
    /// program. `arguments` are the user's, for the build tool.
    fn deploy(&self, directory: &Path, arguments: &[OsString], out: &Path) -> Result<Deployment>;
}

#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// The program and its arguments.
    pub command: Vec<OsString>,
    /// Set on top of the user's environment, so a value must include whatever the user had there.
    pub environment: Vec<(OsString, OsString)>,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug, Default)]
pub struct Deployment {
    /// How to start a program with it, for people to read: `java -javaagent:agent.jar …`.
    pub usage: String,
    pub warnings: Vec<Warning>,
}
