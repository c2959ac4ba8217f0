//! Where the project's code runs: a stand-in for its module's directory, a JVM's options and a confinement.

use std::fs;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use api::{Error, Result, Surroundings};
use driver::Places;
use sandbox::Command;

use super::programs::{joined, programs};
use crate::source::{Module, Sources};
use crate::toolchain::{QUICK_START, class_path};

const OPTIONS: [&str; 12] = [
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:+UnlockDiagnosticVMOptions",
    // The runner edits static initializers, and does not write their stack maps anew.
    "-XX:-BytecodeVerificationRemote",
    "-XX:+SuppressFatalErrorMessage",
    "-XX:+DisableAttachMechanism",
    "-Xrs",
    // Code that is compiled while the JVM starts would keep the order that Machine.java then changes.
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=exclude,java.util.ImmutableCollections$Set*::*",
    "-XX:CompileCommand=exclude,java.util.ImmutableCollections$MapN$*::*",
    "-Djava.awt.headless=true",
    // Most methods are called too seldom to repay a generated accessor.
    "-Dsun.reflect.inflationThreshold=2147483647",
    "-Djdk.reflect.useNativeAccessorOnly=true",
];
/// Stock tests are verified far east of Greenwich, so this is west of it.
const ELSEWHERE: [&str; 7] = [
    "-Duser.language=tr",
    "-Duser.country=TR",
    "-Duser.timezone=America/St_Johns",
    "-Duser.name=someone",
    "-Dfile.encoding=ISO-8859-9",
    "-XX:+UnlockExperimentalVMOptions",
    "-XX:hashCode=0",
];
/// What a build server, Maven or a shell may set.
const USUAL_VARIABLES: &str = "BUILD_NUMBER CI GITHUB_ACTIONS GITLAB_CI HOSTNAME JAVA_HOME JENKINS_URL LOGNAME M2_HOME \
    MAVEN_CMD_LINE_ARGS MAVEN_HOME MAVEN_PROJECTBASEDIR NO_COLOR OLDPWD PWD SHELL SHLVL TERM USER";
const HERE: [&str; 4] =
    ["-Duser.language=en", "-Duser.country=US", "-Duser.timezone=UTC", "-Duser.name=tester"];

pub(super) struct Stage {
    /// Its working directory holds links to what the module's holds.
    pub places: Places,
    /// Holds the class path, which may be too long for a command line.
    pub class_path_file: PathBuf,
    java: Command,
}

impl Stage {
    pub fn new(
        sources: &Sources,
        module: &Module,
        entries: &[PathBuf],
        surroundings: Surroundings,
    ) -> Result<Self> {
        let places = Places::new(sources.scratch.path(), Path::new(""), surroundings, sources.unconfined)?;
        let Places { directory, temporary, home, .. } = &places;
        let (options, path) = match surroundings {
            Surroundings::Here => (&HERE[..], "/usr/bin:/bin"),
            Surroundings::Elsewhere => (&ELSEWHERE[..], "/opt/bin"),
        };
        let mut java = sources.toolchain.java();
        java.env_clear().env("HOME", home).env("PATH", path).env("LANG", "C.UTF-8").env("TMPDIR", temporary);
        for name in USUAL_VARIABLES.split(' ').filter(|_| surroundings == Surroundings::Elsewhere) {
            java.env(name, "true");
        }
        // Each of a JVM's threads would otherwise reserve memory of its own.
        java.env("MALLOC_ARENA_MAX", "2").current_dir(directory);
        java.args(QUICK_START).args(OPTIONS).args(options).args(programs(sources)?.options());
        java.arg(joined("-Duser.home=", home)).arg(joined("-Djava.io.tmpdir=", temporary));
        java.args(module.compiler_options.iter().filter(|option| *option == "--enable-preview"));
        let class_path_file = places.root().join("class-path");
        let stage = Self { places, class_path_file, java };
        stage
            .furnish(module, entries)
            .map_err(|cause| Error::internal("making a working directory", cause))?;
        Ok(stage)
    }

    fn furnish(&self, module: &Module, entries: &[PathBuf]) -> io::Result<()> {
        let target = self.places.directory.join("target");
        fs::create_dir_all(&target)?;
        fs::write(target.join("bystander.txt"), "")?;
        // Without confinement a link would let writes through.
        for entry in fs::read_dir(&module.root)?.flatten().filter(|_| self.places.enforced) {
            if !["target", ".git", ".pathsmith"].iter().any(|name| entry.file_name() == *name) {
                symlink(entry.path(), self.places.directory.join(entry.file_name()))?;
            }
        }
        fs::write(&self.class_path_file, class_path(entries).as_bytes())
    }

    /// Lacks only the size of its heap, and its main class.
    pub fn java(&self) -> Command {
        self.java.clone()
    }
}
