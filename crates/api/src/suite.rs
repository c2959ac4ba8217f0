//! The tests that the engine chose, and the source that a front end made of them.

use ir::Edge;

use crate::{Case, End, Observation, Source};

const LONGEST_REASON: usize = 300;

#[derive(Clone, Debug)]
pub struct Test {
    pub case: Case,
    /// A full run, with [`crate::Value::Unknown`] in place of whatever was unstable.
    pub expected: Observation,
    /// The edges that this test was kept for, in the order it takes them. They suggest its name.
    pub purpose: Vec<Edge>,
    pub source: Source,
    pub emphasis: crate::Emphasis,
}

impl Test {
    /// One that is only to be shown, and has nothing to assert.
    pub fn sketch(case: &Case) -> Self {
        let (case, expected) = (case.clone(), Observation::ended(End::Returned));
        Self { case, expected, purpose: Vec::new(), source: Source::Search, emphasis: Default::default() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Suite {
    /// New files, verified with the language's stock tools. Nothing has been written to the project.
    pub files: Vec<TestFile>,
    /// One for each test given, in order.
    pub verdicts: Vec<Verdict>,
    /// The places among them of the tests that passed only with fewer assertions.
    pub weakened: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestFile {
    /// Relative to the directory that was loaded. No file has this path yet.
    pub path: String,
    pub text: String,
}

/// What came of fitting new files to a project's conventions.
#[derive(Clone, Debug, Default)]
pub struct Conformity {
    /// The paths of the files that would make the project's build fail, each with the reason.
    pub refused: Vec<(String, String)>,
    pub warnings: Vec<crate::Warning>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// `name` is what the language's test tool selects it by.
    Kept { file: String, name: String },
    /// It did not compile, pass or lint, or there was nothing to assert.
    Rejected(String),
}

impl Verdict {
    /// What a tool said against a test, on one short line and without the user's secrets.
    pub fn reason(complaint: &str) -> String {
        let complaint = crate::without_secrets(complaint);
        complaint.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(LONGEST_REASON).collect()
    }
}
