//! The recorder, and the Java programs that put it into a project's classes.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::time::Duration;

use api::{Error, Result};

use super::DOING;
use crate::source::Sources;
use crate::toolchain::{QUICK_START, class_path, embed};

const RECORDER: &[(&str, &str)] = embed! {
    "probe/pathsmith/probe": "Probe";
    "record/pathsmith/record":
        "Agent" "Call" "ClassFile" "Fields" "Fingerprint" "Json" "Layouts" "Outbox" "PlainValues" "Recorder"
        "Sampler" "Sender" "Settings" "Snapshot" "Swapper" "Table";
};
const TOOLS: &[(&str, &str)] = embed! {
    "runner/pathsmith/runner": "ConstantPool" "Opcode";
    "record/pathsmith/pack": "Bridge" "Bridges" "Packer" "Wrapper";
};
const TIME_LIMIT: Duration = Duration::from_secs(3600);

pub(super) struct Programs<'a> {
    sources: &'a Sources,
    /// The classes that go into the agent.
    pub recorder: PathBuf,
    tools: PathBuf,
}

impl<'a> Programs<'a> {
    pub fn build(sources: &'a Sources) -> Result<Self> {
        let (toolchain, scratch) = (&sources.toolchain, sources.scratch.path());
        let recorder = toolchain.build("recorder", RECORDER, &["--release", "8"].map(OsStr::new), scratch)?;
        let tools = toolchain.build("packer", TOOLS, &[OsStr::new("-cp"), recorder.as_os_str()], scratch)?;
        Ok(Self { sources, recorder, tools })
    }

    /// Gives what the tool prints.
    pub fn run(&self, tool: &str, arguments: &[OsString]) -> Result<String> {
        let mut java = self.sources.toolchain.java();
        java.args(QUICK_START).args(["-Xss64m", "-cp"]).arg(class_path([&self.tools, &self.recorder]));
        let output = java.arg(format!("pathsmith.pack.{tool}")).args(arguments).timeout(TIME_LIMIT).output();
        let output = output.map_err(|cause| Error::internal(DOING, cause))?;
        if !output.status.success() {
            return Err(Error::internal(DOING, String::from_utf8_lossy(&output.stderr).trim()));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
