//! EvoSuite, on one class for each core at a time.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::suite::TEST_SOURCES;
use super::{Java, toolbox};
use crate::trial::{Tool, Trial};
use crate::{Result, process, project};

/// Its default. Minimising, writing assertions and checking the tests come on top.
pub const SECONDS_PER_CLASS: f64 = 60.0;
/// More than its own limits on all those other phases together, so that only a hung run is killed.
const GRACE: Duration = Duration::from_secs(600);
/// The forerunner of later releases' algorithm. Without the last, it cannot make objects of a deprecated class.
const BETTER_SETTINGS: [&str; 3] = ["-generateMOSuite", "-Dalgorithm=MOSA", "-Duse_deprecated=true"];
/// The empty test that it writes when its search has found nothing.
const PLACEHOLDER: &str = "notGeneratedAnyTest";
/// Its two processes sometimes fail to meet as they start, which says nothing of its search.
const NO_CONNECTION: &str = "Could not connect to master process";
/// Its figure is shown beside JaCoCo's, since a wide gap would point to a fault in the scoring.
const OWN_COVERAGE: &str = "* Coverage of criterion BRANCH: ";

pub fn generate(java: &Java, directory: &Path, trial: &Trial, seconds_per_class: f64) -> Result<()> {
    let (search, tests) = (seconds_per_class.round().max(1.0), directory.join(TEST_SOURCES));
    let class_path = toolbox::joined([&java.compiled].into_iter().chain(&java.dependencies))?;
    let finished = process::on_all_cores(&java.classes, |class| {
        let scratch = tempfile::tempdir_in(directory)?;
        let mut command = Command::new(toolbox::java_8()?);
        command.arg("-jar").arg(&java.toolbox.evosuite).arg("-projectCP").arg(&class_path);
        command.args(["-class", class, "-seed", &trial.seed.to_string(), "-Dshow_progress=false"]);
        command.arg(format!("-Dsearch_budget={search}")).arg(format!("-Dtest_dir={}", tests.display()));
        if trial.tool == Tool::Evosuite {
            command.args(BETTER_SETTINGS);
        }
        command.current_dir(scratch.path());
        let mut attempt = || process::attempt(&mut command, Duration::from_secs_f64(search) + GRACE);
        let mut outcome = attempt()?;
        if outcome.output.contains(NO_CONNECTION) {
            eprintln!("EvoSuite did not start on {class}, and its time includes a second try");
            outcome = attempt()?;
        }
        // It exits with 0 even when it fails.
        let written = fs::read_to_string(tests.join(class.replace('.', "/") + "_ESTest.java"));
        if !written.as_ref().is_ok_and(|source| !source.contains(PLACEHOLDER)) {
            eprintln!("EvoSuite wrote no tests for {class}:\n{}", outcome.last_lines());
        }
        if let Some(own) = outcome.output.lines().find_map(|line| line.strip_prefix(OWN_COVERAGE)) {
            eprintln!("EvoSuite's own figure for {class} is {own}");
        }
        Ok(written.is_ok())
    })?;
    // That is more likely a broken installation than a result.
    if finished.contains(&true) { Ok(()) } else { Err("EvoSuite failed on every class".into()) }
}

/// Its own class loader would hide PIT's probes and mutants from the tests.
pub fn share_class_loader(directory: &Path) -> Result<()> {
    for file in project::files_below(&directory.join(TEST_SOURCES)) {
        let source = fs::read_to_string(&file)?;
        fs::write(file, source.replace("separateClassLoader = true", "separateClassLoader = false"))?;
    }
    Ok(())
}
