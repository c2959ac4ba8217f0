//! Finds the directories that hold generated tests.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use api::upkeep::{MemberKind, TestGroup, is_generated};
use api::{Error, Result, TestFile};

use super::members::members;
use crate::source::Sources;
use crate::syntax::is_reserved;
use crate::text::{Text, nodes};

pub(super) fn groups(sources: &Sources) -> Result<Vec<TestGroup>> {
    let (mut groups, mut pending) = (Vec::new(), vec![sources.module.directory.clone()]);
    while let Some(directory) = pending.pop() {
        let entries = fs::read_dir(&directory).into_iter().flatten().flatten();
        let entries = entries.filter(|it| !it.file_name().to_string_lossy().starts_with(['.', '_']));
        let (below, files): (Vec<_>, Vec<_>) =
            entries.partition(|it| it.file_type().is_ok_and(|it| it.is_dir()));
        let is_loaded = |path: &PathBuf| {
            let is_module = *path == sources.module.root || sources.module.others.contains(path);
            !["vendor", "testdata", "node_modules"].iter().any(|name| path.ends_with(name))
                && (is_module || !path.join("go.mod").is_file())
        };
        pending.extend(below.iter().map(fs::DirEntry::path).filter(is_loaded));
        let mut files: Vec<PathBuf> = files.iter().map(fs::DirEntry::path).collect();
        files.retain(|path| path.extension().is_some_and(|it| it == "go"));
        files.sort();
        groups.extend(group(sources, &directory, &files)?);
    }
    groups.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(groups)
}

fn group(sources: &Sources, directory: &Path, files: &[PathBuf]) -> Result<Option<TestGroup>> {
    let relative =
        |path: &Path| path.strip_prefix(&sources.module.directory).unwrap_or(path).display().to_string();
    let tests: Vec<&PathBuf> = files.iter().filter(|it| it.to_string_lossy().ends_with("_test.go")).collect();
    let package = sources.program.package_ids().find(|id| sources.package_directory(*id) == directory);
    let name = package.map_or_else(|| relative(directory), |id| sources.program[id].path.clone());
    let mut group = TestGroup { name, package, shares_names: true, ..TestGroup::default() };
    for path in &tests {
        let Some(text) = driver::read_test_file(path) else { continue };
        match package.map_or_else(|| is_generated(&text), |id| sources.test_files(id).contains(path)) {
            true => group.files.push(TestFile { path: relative(path), text }),
            false => group.bystanders.push(text),
        }
    }
    if !group.files.iter().any(|file| is_generated(&file.text)) {
        return Ok(None);
    }
    if package.is_some() {
        return Ok(Some(group));
    }
    if tests.len() == files.len() {
        return Ok(Some(group).filter(|group| is_orphaned(directory, group)));
    }
    // It has code that was not loaded: broken, or else for another platform.
    let mut broken = sources.warnings.iter().filter_map(|it| it.message.split_once("it does not compile: "));
    let Some((_, error)) = broken.next() else { return Ok(None) };
    let advice = "make `go build ./...` succeed in the project's directory, then try again";
    Err(Error::input(format!("the project does not compile:\n{error}"), advice))
}

/// Whether the tests in a directory without code are of a package that was there, and were not moved there.
fn is_orphaned(directory: &Path, group: &TestGroup) -> bool {
    let own = import_path(directory).map(|path| format!("\"{path}\""));
    let texts = group.files.iter().map(|file| &file.text).chain(&group.bystanders);
    let declared: BTreeSet<String> = texts.flat_map(|text| members(text)).map(|it| it.name).collect();
    group.files.iter().any(|file| {
        let imports: Vec<_> =
            members(&file.text).into_iter().filter(|it| it.kind == MemberKind::Import).collect();
        imports.iter().any(|it| own.as_ref().is_some_and(|own| it.name.ends_with(own)))
            || imports.iter().all(|it| !it.name.starts_with('.')) && lacks_names(&file.text, &declared)
    })
}

fn import_path(directory: &Path) -> Option<String> {
    let (root, manifest) =
        directory.ancestors().find_map(|it| Some((it, fs::read_to_string(it.join("go.mod")).ok()?)))?;
    let module =
        manifest.lines().find_map(|line| line.trim().strip_prefix("module")?.split_whitespace().next())?;
    let path = format!("{}/{}", module.trim_matches('"'), directory.strip_prefix(root).ok()?.display());
    Some(path.trim_end_matches('/').to_owned())
}

/// Whether it calls a function or names a type that is neither imported nor declared.
fn lacks_names(source: &str, declared: &BTreeSet<String>) -> bool {
    let Ok(text) = Text::parse(source) else { return false };
    let (mut wanted, mut local) = (BTreeSet::new(), BTreeSet::new());
    for node in nodes(text.root()) {
        match (node.kind(), node.parent().map_or("", |parent| parent.kind())) {
            ("type_identifier", "qualified_type") => {}
            ("type_identifier", "type_spec") => _ = local.insert(text.of(node)),
            ("type_identifier", _) | ("identifier", "call_expression") => _ = wanted.insert(text.of(node)),
            ("identifier", _) => _ = local.insert(text.of(node)),
            _ => {}
        }
    }
    wanted.difference(&local).any(|name| !is_reserved(name) && !declared.contains(*name))
}
