//! Decides which modules and files to compile, and which packages get tests.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use api::{Error, Result, Warning};
use ir::{File, Package, PackageId};

use super::table::Table;
use crate::maven::Surefire;
use crate::source::{JUnit, Module, Sources};

const JUNIT_ADVICE: &str = "pass --add-dependencies, or add this to the <dependencies> of its pom.xml: <dependency>\
    <groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.11.4</version>\
    <scope>test</scope></dependency>, and use maven-surefire-plugin 2.22 or later";
const SUREFIRE_ADVICE: &str = "its Surefire is too old to find JUnit 5 tests, so `mvn test` will run none of them; \
    give maven-surefire-plugin the version 3.5.2 in pom.xml";
const MOCKITO_ADVICE: &str = "Mockito is not on the tests' class path, so no dependency is mocked; to change \
    that, pass --add-dependencies, or add org.mockito:mockito-core (5.20.0, or 4.11.0 on Java 8) to pom.xml with <scope>test</scope>";

/// By [`ir::FileId`].
pub(super) struct PlannedFile {
    pub path: PathBuf,
    pub module: usize,
    pub selected: bool,
}

/// Leaves only the modules that are needed, with their classes in the scratch directory.
pub(super) fn plan(sources: &mut Sources, only: &[String]) -> Result<Vec<PlannedFile>> {
    let directory = &sources.directory;
    let is_selected = |file: &Path| {
        file.starts_with(directory)
            && (only.is_empty() || only.iter().any(|name| directory.join(name).parent() == file.parent()))
    };
    let (mut kept, mut untestable) = (Vec::<(Module, Vec<PathBuf>, bool)>::new(), Vec::new());
    for module in std::mem::take(&mut sources.modules).into_iter().rev() {
        let files = java_files(&module.source_roots);
        let wanted = files.iter().any(|file| is_selected(file));
        let selected = wanted && module.junit.is_some();
        let warn = |message: &str| Warning { subject: module.name.clone(), message: message.to_owned() };
        if wanted && !selected {
            untestable.push(warn(&format!("it gets no tests, since it has no JUnit 4 or 5; {JUNIT_ADVICE}")));
        } else if selected && module.mockito.is_none() {
            sources.warnings.push(warn(MOCKITO_ADVICE));
        }
        if selected && module.junit == Some(JUnit::Five) && module.surefire != Surefire::Current {
            sources.warnings.push(warn(SUREFIRE_ADVICE));
        }
        if selected || kept.iter().any(|(other, ..)| other.test_class_path.contains(&module.classes)) {
            kept.insert(0, (module, files, selected));
        }
    }
    if kept.is_empty() {
        return Err(match untestable.last() {
            Some(module) => {
                Error::input(format!("{} has no JUnit 4 or 5 for its tests", module.subject), JUNIT_ADVICE)
            }
            None => Error::input(
                format!("Maven compiles no Java sources of those asked for in {}", directory.display()),
                "name a module's directory, or a directory or a file below its src/main/java",
            ),
        });
    }
    sources.warnings.extend(untestable);
    let mut plan = Vec::new();
    for (index, (module, files, selected)) in kept.into_iter().enumerate() {
        let file =
            |path: PathBuf| PlannedFile { selected: selected && is_selected(&path), path, module: index };
        plan.extend(files.into_iter().map(file));
        sources.modules.push(module);
    }
    move_classes(&mut sources.modules, sources.scratch.path())?;
    Ok(plan)
}

fn move_classes(modules: &mut [Module], scratch: &Path) -> Result<()> {
    let mut moved: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    for (index, module) in modules.iter_mut().enumerate() {
        for path in [&mut module.class_path, &mut module.test_class_path] {
            let entries =
                path.drain(..).flat_map(|entry| moved.get(&entry).cloned().unwrap_or_else(|| vec![entry]));
            *path = entries.filter(|entry| entry.exists()).collect();
        }
        module.resources.retain(|directory| directory.is_dir());
        module.test_resources.retain(|directory| directory.is_dir());
        let classes = scratch.join(format!("compiled/{index}/classes"));
        fs::create_dir_all(&classes)
            .map_err(|cause| Error::internal("making a temporary directory", cause))?;
        let entries = std::iter::once(&classes).chain(&module.resources).cloned().collect();
        moved.insert(std::mem::replace(&mut module.classes, classes), entries);
    }
    Ok(())
}

/// Sorted. Module declarations are left out: everything is compiled on the class path.
pub(crate) fn java_files(roots: &[PathBuf]) -> Vec<PathBuf> {
    let (mut files, mut pending) = (Vec::new(), roots.to_vec());
    while let Some(directory) = pending.pop() {
        for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
            let path = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                pending.push(path);
            } else if path.extension().is_some_and(|it| it == "java")
                && !path.ends_with("module-info.java")
                && !path.ends_with("package-info.java")
            {
                files.push(path);
            }
        }
    }
    files.sort();
    files.dedup();
    files
}

/// Fills in the program's packages and files.
pub(super) fn add_files(sources: &mut Sources, plan: &[PlannedFile], texts: Vec<String>, table: &Table) {
    let mut packages: BTreeMap<(&str, usize), Package> = BTreeMap::new();
    for (file, name) in plan.iter().zip(&table.packages) {
        let package = packages.entry((name, file.module)).or_insert_with(|| Package {
            path: name.clone(),
            name: name.clone(),
            directory: relative(file.path.parent().unwrap_or(&file.path), &sources.directory),
            selected: false,
            initializer: None,
        });
        package.selected |= file.selected;
    }
    let keys: Vec<(&str, usize)> = packages.keys().copied().collect();
    for ((file, name), text) in plan.iter().zip(&table.packages).zip(texts) {
        let package = PackageId(keys.partition_point(|key| *key < (name.as_str(), file.module)) as u32);
        let path = relative(&file.path, &sources.directory);
        sources.program.files.push(File { path, package, generated: is_generated(&text), text });
    }
    sources.package_modules = keys.iter().map(|(_, module)| *module).collect();
    sources.offers = keys.iter().map(|_| Default::default()).collect();
    sources.program.packages = packages.into_values().collect();
}

fn is_generated(text: &str) -> bool {
    let says_so = |line: &str| line.contains("DO NOT EDIT") || line.contains("Do not edit this line");
    text.lines().take(5).any(says_so)
        || text.contains("\n@Generated")
        || text.contains("\n@javax.annotation.Generated")
}

pub(crate) fn relative(path: &Path, directory: &Path) -> String {
    let shared =
        directory.ancestors().enumerate().find_map(|(up, it)| Some((up, path.strip_prefix(it).ok()?)));
    let (up, rest) = shared.unwrap_or((0, path));
    "../".repeat(up) + &rest.to_string_lossy()
}
