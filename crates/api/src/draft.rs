//! Tests that a language model wrote as source, and what a front end makes of them.

use std::collections::BTreeSet;

use ir::Edge;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Result, TestFile};

/// Tries drafts in one package. A draft is untrusted: it runs only in the sandbox.
pub trait Examiner {
    /// The language and its test library, and the form that a draft must have. It names nothing of the project.
    fn conventions(&self) -> String;

    /// Tidies a draft of one test, then compiles and runs it.
    fn try_out(&mut self, draft: &str) -> Result<Trial>;

    /// Names a test that has passed for the edge that it takes, and verifies it as any other test is, together
    /// with the package's other new tests.
    fn adopt(&mut self, test: &str, purpose: Edge) -> Result<std::result::Result<Adopted, Flaw>>;
}

pub type Examination<'a> = dyn FnMut(&mut dyn Examiner) -> Result<()> + 'a;

#[derive(Clone, Debug)]
pub struct Trial {
    /// The draft without its comments and its wrapping, which is what lines and repairs refer to.
    pub test: String,
    /// The edges that every probed run of it took, or else its first flaw.
    pub outcome: std::result::Result<BTreeSet<Edge>, Flaw>,
}

#[derive(Clone, Debug)]
pub struct Flaw {
    pub kind: FlawKind,
    /// In Pathsmith's own words, which need no hiding.
    pub summary: &'static str,
    /// What a tool or the test said, if anything.
    pub message: String,
    /// The line at fault, as source; empty if it is not known.
    pub code: String,
    /// The test as a template would have it, where one applies.
    pub repair: Option<(Template, String)>,
}

/// In the order in which a draft meets them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FlawKind {
    /// It is no test, checks nothing, swallows an exception, or uses what no test may. It is not compiled.
    Unfit,
    DoesNotCompile,
    /// It threw, hung, or tried what the sandbox denies.
    Crashes,
    FailsAssertion,
}

/// A repair that needs no model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Template {
    /// Adds an import from the index, or drops one that is wrong or unused.
    Import,
    /// Turns a boolean or null assertion round.
    FlippedAssertion,
    ActualValue,
    ExpectedException,
    /// Expects another exception or error than the test did.
    FurtherException,
}

#[derive(Clone, Debug)]
pub struct Adopted {
    pub file: TestFile,
    /// What the language's test tool selects it by.
    pub name: String,
}

impl Flaw {
    pub fn new(kind: FlawKind, summary: &'static str) -> Self {
        Self { kind, summary, message: String::new(), code: String::new(), repair: None }
    }

    pub fn does_not_compile(message: &str) -> Self {
        Self::new(FlawKind::DoesNotCompile, "it does not compile").saying(message)
    }

    pub fn fails_assertion(message: &str) -> Self {
        Self::new(FlawKind::FailsAssertion, "one of its checks fails").saying(message)
    }

    pub fn saying(self, message: &str) -> Self {
        Self { message: message.to_owned(), ..self }
    }

    /// Blames a line of the test, counted from 1.
    pub fn at(self, test: &str, line: usize) -> Self {
        let code = line.checked_sub(1).and_then(|index| test.lines().nth(index)).unwrap_or_default();
        Self { code: code.trim().to_owned(), ..self }
    }
}
