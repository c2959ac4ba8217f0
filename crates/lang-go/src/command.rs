//! The command that runs new tests.

use std::collections::BTreeSet;
use std::path::Path;

use api::{TestFile, shell_line};

use crate::patches;
use crate::source::Sources;

/// Past this many test functions, the command runs their packages whole.
const MOST_NAMES: usize = 20;

pub(crate) fn test_command(sources: &Sources, files: &[TestFile]) -> Option<String> {
    let directories: BTreeSet<_> = files.iter().filter_map(|file| Path::new(&file.path).parent()).collect();
    if directories.is_empty() {
        return None;
    }
    let mut words = Vec::new();
    words.extend(sources.toolchain.ignores_workspace().then(|| "GOWORK=off".to_owned()));
    words.extend(["go", "test"].map(str::to_owned));
    words.extend(sources.toolchain.tags().map(|tags| format!("-tags={tags}")));
    words.extend(files.iter().any(|it| patches::is_used_in(&it.text)).then(|| patches::FLAG.to_owned()));
    let packages = sources.program.packages.iter().zip(&sources.packages);
    let mut tested = packages.filter(|(package, _)| directories.contains(Path::new(&package.directory)));
    let names: Vec<_> = files.iter().flat_map(|file| test_names(&file.text)).collect();
    if tested.any(|(_, source)| !source.test_files.is_empty()) && names.len() <= MOST_NAMES {
        words.extend(["-run".to_owned(), format!("^({})$", names.join("|"))]);
    }
    words.extend(directories.iter().map(|it| match it.as_os_str().is_empty() {
        true => ".".to_owned(),
        false => format!("./{}", it.display()),
    }));
    Some(shell_line(words))
}

fn test_names(text: &str) -> impl Iterator<Item = &str> {
    let names = text.lines().filter_map(|line| Some(line.strip_prefix("func ")?.split_once('(')?.0));
    names.filter(|name| name.starts_with("Test") && *name != "TestMain")
}
