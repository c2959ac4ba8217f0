//! What a language model was asked in a run, and what came of it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Template;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ModelReport {
    pub model: String,
    /// Those that it was given.
    pub tasks: Vec<TaskReport>,
    /// How often each template repaired a test without the model.
    pub templates: BTreeMap<Template, u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    ParameterCompletion,
    PathLifting,
    /// Path lifting where inputs alone cannot do, so that the answer is a test as source.
    SourceWriting,
    SyntaxRepair,
    AssertionRepair,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TaskReport {
    pub task: Task,
    pub requests: u32,
    /// Those that the cache answered. They cost no tokens.
    pub cached: u32,
    /// The inputs or tests in the replies. A reply with none counts as one that did not compile.
    pub answers: u32,
    /// Those that compiled, or became a case. This count and the next two are taken after the templates.
    pub compiled: u32,
    /// Those that ran to the end.
    pub ran: u32,
    /// Those whose assertions held. For inputs, which get theirs from a run, a second run must agree.
    pub passed: u32,
    /// From 0 to 1, as a share of the answers; null where there were none.
    pub compile_rate: Option<f64>,
    pub run_pass_rate: Option<f64>,
    pub assertion_pass_rate: Option<f64>,
    /// Branches that new tests cover, and that were open until one of its answers.
    pub branches_covered: u32,
    /// The branches that it was aimed at, and those of them that it got covered.
    pub paths_targeted: u32,
    pub paths_lifted: u32,
    /// As the server counted them, or else estimated at four bytes each.
    pub prompt_tokens: u64,
    pub reply_tokens: u64,
}
