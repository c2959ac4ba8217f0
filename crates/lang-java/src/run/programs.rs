//! The Java programs that run beside the project's classes.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use api::{Error, Result};
use sandbox::Command;

use crate::source::Sources;
use crate::toolchain::{QUICK_START, embed};

const FILES: &[(&str, &str)] = embed! {
    "probe/pathsmith/probe": "Probe";
    "runner/pathsmith/runner":
        "Agent" "Builder" "Callable" "Catalog" "Cell" "ClassEditor" "ConstantPool" "Counters" "ExistingTests"
        "Fakes" "Forwarder" "Frameworks" "Hooks" "In" "Library" "Machine" "Mutants" "OneTest" "Opcode" "Out" "Outcome"
        "Patches" "ProjectLoader" "RecordedTests" "Rehearsal" "Run" "Serialization" "Server" "Snapshot" "Specimens"
        "Speller" "Stage" "Statics"
        "Subclass" "Tag" "TestObserver" "Testimony" "Thrown" "Tracer" "Type" "Watchdog" "Witness" "World";
};
const DOING: &str = "building the Java runner";

pub(super) struct Programs {
    /// The probes are there too.
    pub classes: PathBuf,
    /// A jar that holds only the name of the agent's class.
    agent: PathBuf,
}

pub(super) fn programs(sources: &Sources) -> Result<Arc<Programs>> {
    sources.builds.programs.get((), || {
        // Joining strings by invokedynamic would slow every start.
        let options = [OsStr::new("-XDstringConcat=inline")];
        let classes = sources.toolchain.build("runner", FILES, &options, sources.scratch.path())?;
        let kept = classes.join("agent.jar");
        let agent = if kept.is_file() { kept } else { pack_agent(sources, &kept)? };
        Ok(Programs { classes, agent })
    })
}

/// Leaves the jar at `kept` if that can be written.
fn pack_agent(sources: &Sources, kept: &Path) -> Result<PathBuf> {
    let scratch = sources.scratch.path();
    let manifest = "Premain-Class: pathsmith.runner.Agent\nCan-Retransform-Classes: true\n";
    fs::write(scratch.join("agent.mf"), manifest).map_err(|cause| Error::internal(DOING, cause))?;
    let mut jar = Command::new(sources.toolchain.home.join("bin/jar"));
    jar.args(QUICK_START.map(|option| format!("-J{option}"))).args(["cfm", "agent.jar", "agent.mf"]);
    let output = jar.current_dir(scratch).output().map_err(|cause| Error::internal(DOING, cause))?;
    if !output.status.success() {
        return Err(Error::internal(DOING, String::from_utf8_lossy(&output.stderr).trim()));
    }
    let packed = scratch.join("agent.jar");
    if let Some(Ok(copy)) = kept.parent().map(tempfile::NamedTempFile::new_in)
        && fs::copy(&packed, copy.path()).is_ok()
    {
        copy.persist(kept).ok();
    }
    Ok(packed)
}

impl Programs {
    /// For `java`. The JDK's own classes call the runner's, which must therefore share their loader.
    pub fn options(&self) -> [OsString; 2] {
        [joined("-Xbootclasspath/a:", &self.classes), joined("-javaagent:", &self.agent)]
    }
}

pub(super) fn joined(option: &str, path: &Path) -> OsString {
    [OsStr::new(option), path.as_os_str()].into_iter().collect()
}
