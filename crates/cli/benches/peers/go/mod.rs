//! Go projects, and their two peers: the fuzzer, and the library's own tests.

mod cover;
mod fuzz;

use std::path::{Path, PathBuf};
use std::process::Command;

use cover::Profile;

use crate::project::Project;
use crate::results::Score;
use crate::subjects::Subject;
use crate::trial::{Tool, Trial};
use crate::{Arena, Result, process};

/// A fuzzed number easily asks for all of the machine's memory.
const ADDRESS_SPACE_KIB: u64 = 6 << 20;

pub struct Go {
    /// Every statement, none of them covered.
    statements: Profile,
    subject: Option<&'static Subject>,
    seconds: f64,
}

impl Go {
    pub fn prepare(project: &Project, original: &Path, scratch: &Path) -> Result<Go> {
        let subject = if let Project::Library(subject) = project { Some(*subject) } else { None };
        Ok(Go { statements: Profile::of_untested(original, scratch)?, subject, seconds: project.budget() })
    }
}

impl Arena for Go {
    fn seconds(&self) -> f64 {
        self.seconds
    }

    fn files(&self) -> Vec<String> {
        Vec::new()
    }

    fn set_up_peer(&self, directory: &Path, tool: Tool) -> Result<()> {
        match (tool, self.subject) {
            (Tool::Fuzz, _) => fuzz::write_harnesses(directory),
            (Tool::Handwritten, Some(subject)) => {
                subject.lay_out(directory.parent().ok_or("no scratch directory")?, true).map(drop)
            }
            _ => Ok(()),
        }
    }

    fn run_peer(&self, directory: &Path, trial: &Trial, seconds: f64) -> Result<()> {
        if trial.tool == Tool::Fuzz { fuzz::generate(directory, seconds) } else { Ok(()) }
    }

    fn score(&self, directory: &Path, _: Tool) -> Result<Score> {
        cover::score(directory, self.statements.clone())
    }
}

fn go(directory: &Path) -> Command {
    let mut command = Command::new("go");
    command.current_dir(directory);
    command
}

/// The directories of the packages that have tests.
fn tested_packages(module: &Path) -> Result<Vec<PathBuf>> {
    let format = "{{if or .TestGoFiles .XTestGoFiles}}{{.Dir}}{{end}}";
    let listing = process::run(go(module).args(["list", "-f", format, "./..."]))?;
    Ok(listing.lines().map(PathBuf::from).filter(|path| path.is_absolute()).collect())
}

/// A package's compiled tests.
struct TestBinary {
    package: PathBuf,
}

impl TestBinary {
    const NAME: &str = "./benchmark.test";

    fn build(module: &Path, package: PathBuf, flag: &str) -> Result<TestBinary> {
        let mut build = go(module);
        build.args(["test", "-c", "-vet=off", flag, "-o"]).arg(package.join(Self::NAME));
        process::run(build.arg(&package))?;
        Ok(TestBinary { package })
    }

    fn command(&self) -> Command {
        let mut command = Command::new("sh");
        let limited = format!("ulimit -v {ADDRESS_SPACE_KIB}; exec \"$0\" \"$@\"");
        command.args(["-c", &limited, Self::NAME, "-test.paniconexit0"]).current_dir(&self.package);
        command
    }

    fn tests(&self) -> Result<Vec<String>> {
        let listing = process::run(self.command().arg("-test.list=^(Test|Example|Fuzz)"))?;
        Ok(listing.lines().filter(|line| !line.contains(' ')).map(str::to_owned).collect())
    }

    /// Where `go test` finds a fuzz test's inputs.
    fn corpus(&self, test: &str) -> PathBuf {
        self.package.join("testdata/fuzz").join(test)
    }
}
