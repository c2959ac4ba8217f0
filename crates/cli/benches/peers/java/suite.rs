//! A tool's tests, compiled, with the JVM and the libraries that they run on.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Java, toolbox};
use crate::trial::Tool;
use crate::{Result, process, project};

pub const TEST_SOURCES: &str = "src/test/java";

pub struct Suite {
    pub directory: PathBuf,
    pub jvm: PathBuf,
    /// The tests, the code under test, and their libraries.
    pub class_path: Vec<PathBuf>,
    /// Full names of those that compile.
    pub test_classes: Vec<String>,
    /// How many do not.
    pub broken: usize,
    pub lines: usize,
}

impl Suite {
    pub fn compile(java: &Java, directory: &Path, tool: Tool) -> Result<Suite> {
        let (sources, output) = (directory.join(TEST_SOURCES), directory.join("target/scored-tests"));
        fs::create_dir_all(&output)?;
        let mut class_path = vec![output.clone(), java.compiled.clone(), java.toolbox.junit.clone()];
        let (jvm, javac) = if tool.is_pathsmith() {
            class_path.extend_from_slice(&java.test_dependencies);
            (PathBuf::from("java"), PathBuf::from("javac"))
        } else {
            class_path.extend(java.dependencies.iter().chain([&java.toolbox.evosuite_runtime]).cloned());
            (toolbox::java_8()?, toolbox::java_8()?.with_file_name("javac"))
        };
        let compile = |files: &[PathBuf]| {
            let mut command = Command::new(&javac);
            command
                .args(["-nowarn", "-proc:none", "-encoding", "UTF-8", "-cp"])
                .arg(toolbox::joined(&class_path)?);
            command.arg("-sourcepath").arg(&sources).arg("-d").arg(&output).args(files);
            process::attempt(&mut command, process::PATIENCE)
        };

        // EvoSuite's scaffolding is boilerplate that nobody reads, so it is not counted. `-sourcepath` finds it.
        let mut files = project::files_below(&sources);
        files.retain(|file| {
            file.to_str().is_some_and(|it| it.ends_with(".java") && !it.ends_with("_scaffolding.java"))
        });
        let is_sound = files.is_empty() || compile(&files)?.succeeded;
        let mut test_classes = Vec::new();
        for file in &files {
            let class = file.strip_prefix(&sources)?.with_extension("").to_string_lossy().replace('/', ".");
            let alone = if is_sound { None } else { Some(compile(std::slice::from_ref(file))?) };
            match alone.filter(|outcome| !outcome.succeeded) {
                Some(outcome) => eprintln!("{class} does not compile:\n{}", outcome.last_lines()),
                None => test_classes.push(class),
            }
        }
        let (broken, lines) = (files.len() - test_classes.len(), project::count_lines(&files)?);
        Ok(Suite { directory: directory.to_owned(), jvm, class_path, test_classes, broken, lines })
    }
}
