//! The result of `paths`: one function's branch paths.

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PathListing {
    /// The version of this format.
    pub version: u32,
    pub function: String,
    pub path: String,
    pub line: u32,
    /// Each loop is skipped or run once.
    pub paths: Vec<ListedPath>,
    /// Whether the function has more paths than were listed.
    pub truncated: bool,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ListedPath {
    pub conditions: Vec<PathCondition>,
    pub end: PathEnd,
    pub end_line: u32,
    /// The statement or expression at which the path ends.
    pub end_text: String,
    /// The inputs that decide any of its conditions.
    pub inputs: Vec<DecidingInput>,
    pub feasibility: Feasibility,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PathCondition {
    pub line: u32,
    /// What holds on this path, in source terms.
    pub text: String,
    pub inputs: Vec<DecidingInput>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PathEnd {
    Return,
    /// It returns an error that is not nil.
    Error,
    Panic,
    /// The process exits, or blocks for ever.
    Stop,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
pub struct DecidingInput {
    pub kind: InputKind,
    /// Such as `cents`, `s.limit`, `FreezeLevel` or `s.orders.Find()`.
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum InputKind {
    Parameter,
    ReceiverField,
    Global,
    /// The answer of a dependency that a test can fake.
    Dependency,
    /// The result of a library call that a test does not control.
    External,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Feasibility {
    /// A real run of this call took the path.
    Feasible {
        input: String,
    },
    /// Proved for every input.
    Infeasible,
    Unknown,
}
