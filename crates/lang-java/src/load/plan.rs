//! Decides which modules and files to compile, and which packages get tests.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use api::{Error, Result, Warning};
use ir::{File, Package, PackageId};

use super::generated;
use super::table::Table;
use crate::source::{Module, Sources};
use crate::{gradle, maven};

/// By [`ir::FileId`].
pub(super) struct PlannedFile {
    pub path: PathBuf,
    pub module: usize,
    pub selected: bool,
}

/// Leaves only the modules that are needed, with their classes in the scratch directory.
pub(super) fn plan(sources: &mut Sources, only: &[String]) -> Result<Vec<PlannedFile>> {
    let (directory, tool) = (&sources.directory, sources.build.tool);
    let is_selected = |file: &Path| {
        file.starts_with(directory)
            && (only.is_empty() || only.iter().any(|name| directory.join(name).parent() == file.parent()))
    };
    let (mut kept, mut untestable) = (Vec::<(Module, Vec<PathBuf>, bool)>::new(), Vec::new());
    for module in std::mem::take(&mut sources.modules).into_iter().rev() {
        let files = java_files(&module.source_roots);
        let wanted = files.iter().any(|file| is_selected(file));
        let selected = wanted && module.junit.is_some();
        if wanted && !selected {
            untestable.push((module.name.clone(), junit_advice(&module)));
        } else if selected {
            let warnings = module
                .gradle
                .as_ref()
                .map_or_else(|| maven::warnings(&module), |it| gradle::warnings(&module, it));
            sources.warnings.extend(
                warnings.into_iter().map(|message| Warning { subject: module.name.clone(), message }),
            );
        }
        let needs = |other: &Module| {
            other.class_path.iter().chain(&other.test_class_path).any(|it| *it == module.classes)
        };
        if selected || kept.iter().any(|(other, ..)| needs(other)) {
            kept.insert(0, (module, files, selected));
        }
    }
    if kept.is_empty() {
        return Err(match (untestable.pop(), &sources.build.failure) {
            (Some((name, advice)), _) => {
                Error::input(format!("{name} has no JUnit 4 or 5 for its tests"), advice)
            }
            (None, Some(reason)) => sources.build.refusal(reason),
            (None, None) => Error::input(
                format!("{tool:?} compiles no Java sources of those asked for in {}", directory.display()),
                "name a module's directory, or a directory or a file below its src/main/java",
            ),
        });
    }
    sources.warnings.extend(untestable.into_iter().map(|(subject, advice)| Warning {
        subject,
        message: format!("it gets no tests, since it has no JUnit 4 or 5; {advice}"),
    }));
    sources.warnings.extend(sources.build.failure.iter().map(|reason| Warning {
        subject: format!("{tool:?}"),
        message: format!("the modules that it cannot build are skipped: {reason}"),
    }));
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

fn junit_advice(module: &Module) -> String {
    module.gradle.as_ref().map_or_else(maven::junit_advice, |project| gradle::junit_advice(module, project))
}

fn move_classes(modules: &mut [Module], scratch: &Path) -> Result<()> {
    let mut moved: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    for (index, module) in modules.iter_mut().enumerate() {
        for path in [&mut module.class_path, &mut module.test_class_path, &mut module.runtime_only] {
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
            if path.is_dir() && !(path.is_symlink() && leads_back(&path)) {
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
    let from_tables = from_tables(&sources.modules, plan, &table.packages);
    for (((file, name), text), is_from_table) in plan.iter().zip(&table.packages).zip(texts).zip(from_tables)
    {
        let package = PackageId(keys.partition_point(|key| *key < (name.as_str(), file.module)) as u32);
        let path = relative(&file.path, &sources.directory);
        sources.program.files.push(File {
            path,
            package,
            generated: is_from_table || generated::says_so(&text),
            text,
        });
    }
    sources.package_modules = keys.iter().map(|(_, module)| *module).collect();
    sources.offers = keys.iter().map(|_| Default::default()).collect();
    sources.program.packages = packages.into_values().collect();
}

/// By file: whether MyBatis Generator wrote it, which by default leaves no mark of its own.
fn from_tables(modules: &[Module], plan: &[PlannedFile], packages: &[String]) -> Vec<bool> {
    let targets: BTreeSet<String> = modules.iter().flat_map(generated::mybatis_packages).collect();
    let files = || plan.iter().zip(packages).map(|(file, package)| (&file.path, targets.contains(package)));
    let names = files().filter(|(_, is_target)| *is_target).map(|(path, _)| generated::stem(path)).collect();
    files().map(|(path, is_target)| is_target && generated::is_of_a_table(path, &names)).collect()
}

/// Whether following a link to a directory would go round in a circle.
pub(crate) fn leads_back(link: &Path) -> bool {
    let mut above = link.ancestors().skip(1).filter_map(|it| it.canonicalize().ok());
    link.canonicalize().ok().is_none_or(|target| above.any(|it| it.starts_with(&target)))
}

pub(crate) fn relative(path: &Path, directory: &Path) -> String {
    let shared =
        directory.ancestors().enumerate().find_map(|(up, it)| Some((up, path.strip_prefix(it).ok()?)));
    let (up, rest) = shared.unwrap_or((0, path));
    "../".repeat(up) + &rest.to_string_lossy()
}
