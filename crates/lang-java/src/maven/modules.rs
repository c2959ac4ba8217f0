//! Puts modules together from the configuration of Maven's plugins.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::gates;
use super::log::Execution;
use super::surefire::{self, Surefire};
use crate::build::{Copy, libraries, options};
use crate::source::Module;
use crate::toolchain::{class_path, feature_number};

/// Maven ran in `copy`; the modules' paths lie in the project.
pub(super) fn assemble(executions: &[Execution], log: &str, copy: &Copy) -> Vec<Module> {
    let original = |path: &str| copy.original(path);
    let originals = |paths: Vec<&str>| paths.into_iter().map(original).collect::<Vec<PathBuf>>();
    let mut modules = Vec::new();
    for executions in executions.chunk_by(|a, b| a.module == b.module) {
        let find =
            |plugin: &str, goal: &str| executions.iter().find(|it| it.plugin == plugin && it.goal == goal);
        let compiler = |goal| find("maven-compiler-plugin", goal);
        let (Some(main), Some(test)) = (compiler("compile"), compiler("testCompile")) else { continue };
        let Some((directory, output)) = main.value("basedir").zip(main.value("outputDirectory")) else {
            continue;
        };
        let resources = |goal| {
            originals(
                find("maven-resources-plugin", goal).map_or(Vec::new(), Execution::resource_directories),
            )
        };
        let path = |execution: &Execution, name| {
            let mut entries =
                execution.list(if execution.value(name).is_some() { name } else { "classpathElements" });
            entries.retain(|entry| *entry != output && Some(*entry) != test.value("outputDirectory"));
            originals(entries)
        };
        let build =
            main.value("buildDirectory").map_or_else(|| Path::new(directory).join("target"), PathBuf::from);
        let is_generated = |root: &&str| Path::new(root).starts_with(&build);
        let (generated, written): (Vec<&str>, _) =
            main.list("compileSourceRoots").into_iter().partition(is_generated);
        let mut module = Module {
            name: main.module.clone(),
            root: original(directory),
            encoding: main.value("encoding").unwrap_or("UTF-8").to_owned(),
            source_roots: originals(written),
            generated_roots: (generated.into_iter())
                .filter(|root| Some(*root) != main.value("generatedSourcesDirectory"))
                .map(PathBuf::from)
                .collect(),
            test_roots: originals(
                test.list("compileSourceRoots").into_iter().filter(|it| !is_generated(it)).collect(),
            ),
            resources: resources("resources"),
            test_resources: resources("testResources"),
            classes: original(output),
            class_path: path(main, "compilePath"),
            test_class_path: path(test, "testPath"),
            ..Module::default()
        };
        if module.test_roots.is_empty() {
            module.test_roots.push(module.root.join("src/test/java"));
        }
        (module.release, module.compiler_options) = language(main);
        module.processor_options = processor_options(main, &module.class_path);
        module.surefire = surefire::of(&module.root, log);
        let runs_jupiter = module.surefire == Surefire::Current;
        libraries::detect(&mut module, runs_jupiter);
        (module.formatters, module.has_checks) =
            (gates::formatters(&module.root, executions), gates::has_checks(executions));
        modules.push(module);
    }
    modules
}

fn language(compile: &Execution) -> (u32, Vec<String>) {
    let level = |name| compile.value(name).and_then(feature_number);
    let release = level("release").or(level("source")).unwrap_or(options::OLDEST_RELEASE);
    let mut arguments = compile.list("compilerArgs");
    arguments.extend(compile.value("compilerArgument"));
    for (name, option) in [("parameters", "-parameters"), ("enablePreview", "--enable-preview")] {
        arguments.extend((compile.value(name) == Some("true")).then_some(option));
    }
    (release, options::language(release, level("release").is_some(), &arguments))
}

fn processor_options(compile: &Execution, entries: &[PathBuf]) -> Vec<String> {
    let listed =
        compile.command_line.split_once(" -processorpath ").and_then(|(_, rest)| rest.split(" -").next());
    let found = || {
        let any = entries.iter().any(|entry| declares_processor(entry).unwrap_or(false));
        any.then(|| class_path(entries).to_string_lossy().into_owned())
    };
    let path = listed.map(str::to_owned).or_else(found).filter(|_| compile.value("proc") != Some("none"));
    let (mut arguments, named) =
        (compile.list("compilerArgs"), compile.list("annotationProcessors").join(","));
    if !named.is_empty() {
        arguments.extend(["-processor", &named]);
    }
    options::processors(path, &arguments)
}

/// A jar ends with the names of its entries, uncompressed.
fn declares_processor(jar: &Path) -> std::io::Result<bool> {
    const INDEX_BYTES: u64 = 1 << 20;
    let (mut file, mut index) = (File::open(jar)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(INDEX_BYTES)))?;
    file.read_to_end(&mut index)?;
    Ok(String::from_utf8_lossy(&index).contains("META-INF/services/javax.annotation.processing.Processor"))
}
