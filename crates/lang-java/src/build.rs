//! What Maven and Gradle have in common: each is asked about a copy of the project, and its answer is kept.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use api::{TestFile, shell_line};
use serde::{Deserialize, Serialize};

use crate::load::relative;
use crate::maven;
use crate::source::Sources;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Build {
    /// The directory where the tool runs.
    pub root: PathBuf,
    /// Whether the project's wrapper answered, and not the installed tool.
    pub uses_wrapper: bool,
}

/// The qualified names of new test classes, by the index of their module.
pub(crate) type NewClasses = BTreeMap<usize, Vec<String>>;

impl Build {
    /// The words that start the tool in its root.
    pub(crate) fn launcher(&self, wrapper: &str, installed: &str) -> Vec<String> {
        let mode = self.root.join(wrapper).metadata().map_or(0, |it| it.permissions().mode());
        match (self.uses_wrapper, mode & 0o100 != 0) {
            (false, _) => vec![installed.to_owned()],
            (true, true) => vec![format!("./{wrapper}")],
            (true, false) => vec!["sh".to_owned(), format!("./{wrapper}")],
        }
    }
}

pub(crate) fn test_command(sources: &Sources, files: &[TestFile]) -> Option<String> {
    let mut classes = NewClasses::new();
    for (module, class) in files.iter().filter_map(|file| test_class(sources, file)) {
        classes.entry(module).or_default().push(class);
    }
    if classes.is_empty() {
        return None;
    }
    let line = shell_line(maven::test_command(sources, &classes));
    Some(match relative(&sources.build.root, &sources.directory).trim_end_matches('/') {
        "" => line,
        root => format!("({} && {line})", shell_line(["cd", root])),
    })
}

fn test_class(sources: &Sources, file: &TestFile) -> Option<(usize, String)> {
    let path = absolute(&sources.directory, &file.path);
    sources.modules.iter().enumerate().find_map(|(index, module)| {
        let name = path.strip_prefix(&module.test_roots[0]).ok()?.with_extension("");
        Some((index, name.to_str()?.replace('/', ".")))
    })
}

/// A path from `directory`, with its leading `..` resolved.
pub(crate) fn absolute(directory: &Path, path: &str) -> PathBuf {
    match path.strip_prefix("../").zip(directory.parent()) {
        Some((rest, parent)) => absolute(parent, rest),
        None => directory.join(path),
    }
}
