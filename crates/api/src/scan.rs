//! The result of `scan`: where a project's uncovered branches are, and what stands in their way.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{MissingLibrary, Reason, Warning};

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Scan {
    /// The version of this format.
    pub version: u32,
    pub branches: usize,
    /// Those that no existing test takes.
    pub uncovered: usize,
    /// The uncovered ones that have a blocker.
    pub blocked: usize,
    /// Every function with an uncovered branch; those with most come first.
    pub functions: Vec<ScannedFunction>,
    pub missing_libraries: Vec<MissingLibrary>,
    pub warnings: Vec<Warning>,
}

/// Its closures count as part of it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ScannedFunction {
    pub function: String,
    /// Relative to the project's directory.
    pub path: String,
    pub line: u32,
    pub branches: usize,
    pub uncovered: usize,
    pub blocked: usize,
    /// Those of most branches come first. A branch may have several.
    pub blockers: Vec<Blocker>,
}

/// What is likely to keep branches open, as far as the code shows without being run.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Blocker {
    pub reason: Reason,
    pub branches: usize,
    /// A library that would remove it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub library: Option<String>,
}
