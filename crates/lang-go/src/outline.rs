//! What the simplifier needs to know of a module's files, and of Go.

use api::{Error, Outline, Result, Vocabulary};
use ir::FileId;

use crate::source::Sources;

/// Standard packages that a test may import though the project does not.
const TEST_PACKAGES: &str =
    "bytes context errors fmt io math net/http net/http/httptest os reflect slices strings testing time";

pub(crate) fn outline(sources: &Sources, file: FileId) -> Result<Outline> {
    const DOING: &str = "reading a file's outline";
    let path = sources.scratch.path().join(format!("outline-{}.json", file.0));
    let json = std::fs::read(path).map_err(|cause| Error::internal(DOING, cause))?;
    serde_json::from_slice(&json).map_err(|cause| Error::internal(DOING, cause))
}

pub(crate) fn vocabulary(sources: &Sources) -> Vocabulary {
    let imported =
        sources.imports.iter().filter(|(_, import)| import.standard).map(|(path, _)| path.as_str());
    Vocabulary {
        keywords: "_ break case chan const continue default defer else fallthrough for func go goto if import \
            interface map package range return select struct switch type var",
        words: include_str!("outline/words.txt"),
        phrases: include_str!("outline/phrases.txt"),
        literal_words: "true false nil null NaN Inf UTC GMT utf UTF 8 2006 01 02 _2 2 15 03 04 05 000 Jan January Mon \
            Monday MST PM 0700 07 00 Z07 02T15 05Z 05Z07 20060102 150405 20060102150405",
        packages: imported.chain(TEST_PACKAGES.split(' ')).map(str::to_owned).collect(),
    }
}
