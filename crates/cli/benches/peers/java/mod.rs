//! Java projects: one build that every tool is scored on, and the classes that count.

mod evosuite;
mod jacoco;
mod mutations;
mod pit;
mod suite;
mod toolbox;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use suite::Suite;
use toolbox::Toolbox;

use crate::options::Options;
use crate::project::{self, Project};
use crate::results::{Ratio, Score};
use crate::trial::{Tool, Trial};
use crate::{Arena, Result, process};

/// A class with fewer would take a whole share of EvoSuite's time, and tell little.
const LEAST_BRANCHES: usize = 10;
/// Changing this draws another sample of classes.
const SAMPLE_SEED: &str = "1";

pub struct Java {
    toolbox: Toolbox,
    /// Maven's output.
    compiled: PathBuf,
    /// The chosen classes alone, with and without JaCoCo's probes.
    scored: PathBuf,
    instrumented: PathBuf,
    sources: PathBuf,
    /// Class paths.
    dependencies: Vec<PathBuf>,
    test_dependencies: Vec<PathBuf>,
    /// Full names of top-level classes. Their nested classes go with them.
    classes: Vec<String>,
    seconds: f64,
}

fn source_file(class: &str) -> String {
    format!("src/main/java/{}.java", class.replace('.', "/"))
}

impl Java {
    pub fn prepare(project: &Project, original: &Path, scratch: &Path, options: &Options) -> Result<Java> {
        let (toolbox, built) = (Toolbox::install(&options.directory(), scratch)?, scratch.join("built"));
        project::copy(original, &built)?;
        let mut maven = toolbox::maven(&built);
        if project.is_library() {
            // EvoSuite runs these classes on JDK 8, so they must not link to later methods.
            maven.arg("-Dmaven.compiler.release=8");
        }
        process::run(
            maven
                .args(["process-resources", "org.apache.maven.plugins:maven-compiler-plugin:3.13.0:compile"]),
        )?;
        let compiled = built.join("target/classes");

        let mut branches = jacoco::branches_by_class(&toolbox, &compiled)?;
        branches.retain(|class, _| original.join(source_file(class)).exists());
        let (classes, seconds) = if project.is_library() {
            let classes = sample(branches, options.classes.get());
            let rounds = classes.len().div_ceil(process::cores());
            (classes, rounds as f64 * evosuite::SECONDS_PER_CLASS)
        } else {
            (branches.into_keys().collect(), project.budget())
        };
        eprintln!("{}: {}", project.name(), classes.join(" "));
        let java = Java {
            toolbox,
            compiled,
            scored: scratch.join("scored"),
            instrumented: scratch.join("instrumented"),
            sources: built.join("src/main/java"),
            dependencies: toolbox::class_path(&built, "compile")?,
            test_dependencies: toolbox::class_path(&built, "test")?,
            classes,
            seconds,
        };
        jacoco::instrument(&java)?;
        Ok(java)
    }
}

/// The order of the names' digests is random, and the same on every machine. A small project is taken whole.
fn sample(mut branches: BTreeMap<String, usize>, size: usize) -> Vec<String> {
    branches.retain(|_, count| *count >= LEAST_BRANCHES);
    let mut classes: Vec<String> = branches.into_keys().collect();
    classes.sort_by_cached_key(|class| *blake3::hash(format!("{SAMPLE_SEED} {class}").as_bytes()).as_bytes());
    if classes.len() > size + size / 2 {
        classes.truncate(size);
    }
    classes
}

impl Arena for Java {
    fn seconds(&self) -> f64 {
        self.seconds
    }

    fn files(&self) -> Vec<String> {
        self.classes.iter().map(|class| source_file(class)).collect()
    }

    fn run_peer(&self, directory: &Path, trial: &Trial, seconds: f64) -> Result<()> {
        evosuite::generate(self, directory, trial, evosuite::SECONDS_PER_CLASS * seconds / self.seconds)
    }

    fn score(&self, directory: &Path, tool: Tool) -> Result<Score> {
        jacoco::score(self, &Suite::compile(self, directory, tool)?)
    }

    fn killed_mutants(&self, directory: &Path, tool: Tool) -> Result<Ratio> {
        if !tool.is_pathsmith() {
            evosuite::share_class_loader(directory)?;
        }
        pit::score(self, &Suite::compile(self, directory, tool)?, tool)
    }
}
