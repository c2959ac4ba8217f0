//! Puts modules together from what the init script wrote.

use std::fs;
use std::path::{Path, PathBuf};

use api::{Error, Result};
use serde::Deserialize;

use super::GradleProject;
use crate::build::{Copy, libraries, options};
use crate::source::Module;
use crate::toolchain::{class_path, feature_number};

/// The tasks of formatting plugins that mend tests. Headers come before layout.
const FORMATTERS: [&str; 4] = ["licenseFormatTest", "googleJavaFormat", "formatTest", "spotlessJavaApply"];

/// Its paths lie in the copy.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Described {
    path: String,
    name: String,
    directory: PathBuf,
    script: PathBuf,
    build_directory: PathBuf,
    source_roots: Vec<PathBuf>,
    test_roots: Vec<PathBuf>,
    resources: Vec<PathBuf>,
    test_resources: Vec<PathBuf>,
    /// What stands for it on a class path: its Java classes, its resources and its jar.
    outputs: [PathBuf; 3],
    /// Those of its sources in other languages.
    other_classes: Vec<PathBuf>,
    class_path: Vec<PathBuf>,
    test_compile_path: Vec<PathBuf>,
    test_runtime_path: Vec<PathBuf>,
    processor_path: Vec<PathBuf>,
    arguments: Vec<String>,
    encoding: Option<String>,
    release: Option<u32>,
    source: String,
    jdk: Option<PathBuf>,
    uses_platform: bool,
    brings_launcher: bool,
    runs_tests: bool,
    tasks: Vec<String>,
}

pub(super) fn read(answers: &Path, copy: &Copy) -> Result<Vec<Module>> {
    let parse =
        |entry: fs::DirEntry| -> std::io::Result<_> { Ok(serde_json::from_slice(&fs::read(entry.path())?)?) };
    let entries = fs::read_dir(answers).into_iter().flatten().flatten();
    let mut projects: Vec<Described> = (entries.map(parse).collect::<std::io::Result<_>>())
        .map_err(|cause| Error::internal("reading Gradle's answer", cause))?;
    projects.sort_by(|one, other| one.path.cmp(&other.path));
    let mut waiting: Vec<Module> = projects.iter().map(|project| module(project, &projects, copy)).collect();
    let mut ordered = Vec::new();
    // Only tests can make a cycle, which is then broken by what the main sources need.
    while !waiting.is_empty() {
        let is_ready = |path: &[PathBuf]| !waiting.iter().any(|other| path.contains(&other.classes));
        let next = (waiting.iter().position(|it| is_ready(&it.class_path) && is_ready(&it.test_class_path)))
            .or_else(|| waiting.iter().position(|it| is_ready(&it.class_path)));
        ordered.push(waiting.remove(next.unwrap_or(0)));
    }
    Ok(ordered)
}

fn module(project: &Described, all: &[Described], copy: &Copy) -> Module {
    let is_generated = |root: &&PathBuf| {
        root.starts_with(&project.build_directory) || root.is_dir() && !copy.original(root).is_dir()
    };
    let written = |roots: &[PathBuf]| -> Vec<PathBuf> {
        roots.iter().filter(|it| !is_generated(it)).map(|it| copy.original(it)).collect()
    };
    let path = |entries: &[PathBuf]| class_entries(project, entries, all, copy);
    let compiled_against = path(&project.test_compile_path);
    let mut runtime_only = path(&project.test_runtime_path);
    runtime_only.retain(|entry| !compiled_against.contains(entry));

    let arguments: Vec<&str> = project.arguments.iter().map(String::as_str).collect();
    let passed =
        arguments.windows(2).find(|pair| pair[0] == "--release").and_then(|pair| pair[1].parse().ok());
    let exact = project.release.or(passed);
    let release = exact.or(feature_number(&project.source)).unwrap_or(options::OLDEST_RELEASE);
    let processors = Some(class_path(&project.processor_path)).filter(|it| !it.is_empty());
    let mut module = Module {
        name: project.name.clone(),
        root: copy.original(&project.directory),
        release,
        encoding: project.encoding.clone().unwrap_or_else(|| "UTF-8".to_owned()),
        compiler_options: options::language(release, exact.is_some(), &arguments),
        processor_options: options::processors(
            processors.map(|it| it.to_string_lossy().into_owned()),
            &arguments,
        ),
        source_roots: written(&project.source_roots),
        generated_roots: project.source_roots.iter().filter(is_generated).cloned().collect(),
        test_roots: written(&project.test_roots),
        resources: written(&project.resources),
        test_resources: written(&project.test_resources),
        classes: copy.original(&project.outputs[0]),
        class_path: path(&project.class_path),
        test_class_path: [&compiled_against[..], &runtime_only].concat(),
        runtime_only,
        ..Module::default()
    };
    if module.test_roots.is_empty() {
        module.test_roots.push(module.root.join("src/test/java"));
    }
    libraries::detect(&mut module, project.uses_platform);
    let own = GradleProject {
        path: project.path.clone(),
        script: copy.original(&project.script),
        jdk: project.jdk.clone(),
        uses_platform: project.uses_platform,
        lacks_launcher: !project.brings_launcher && module.test_library("junit-platform-launcher").is_none(),
        runs_tests: project.runs_tests,
    };
    let formatters = FORMATTERS.iter().filter(|name| project.tasks.iter().any(|task| task == *name));
    module.formatters = formatters.map(|name| own.task(name)).collect();
    Module { gradle: Some(own), ..module }
}

/// A class path on which each other project stands as its directory of classes, and this one's Java does not.
fn class_entries(project: &Described, entries: &[PathBuf], all: &[Described], copy: &Copy) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in entries {
        let owner = all.iter().find(|it| it.outputs.contains(entry));
        let classes = owner.filter(|it| it.path != project.path).map(|it| copy.original(&it.outputs[0]));
        let built = match owner {
            Some(owner) => &owner.other_classes[..],
            None => std::slice::from_ref(entry),
        };
        // A jar that lies in the project is the user's own. What the build made is only in the copy.
        let lasting =
            |it: &PathBuf| Some(copy.original(it)).filter(|it| it.is_file()).unwrap_or_else(|| it.clone());
        for entry in classes.into_iter().chain(built.iter().filter(|it| it.exists()).map(lasting)) {
            if !found.contains(&entry) {
                found.push(entry);
            }
        }
    }
    found
}
