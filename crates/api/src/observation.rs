//! What a run of a case showed.

use std::collections::{BTreeMap, BTreeSet};

use ir::{Edge, FunctionId, GlobalId, Program};

use crate::{CallableId, Root, Value};

/// The most steps that a trace holds.
pub const TRACE_LIMIT: usize = 2048;

/// How much a run reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// The trace and the end: all that the search needs.
    Trace,
    /// Also the [`Effects`].
    Full,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Observation {
    pub end: End,
    /// The probes that fired, in order, from the building of the first input to the end of the call.
    pub trace: Vec<Step>,
    /// Where in `trace` the call under test starts; the length of `trace` if it is not in there.
    pub call_start: usize,
    /// The edges taken after the trace was full, once each.
    pub overflow: Vec<Edge>,
    /// How many probes fired in all: a measure of the case's cost that does not depend on the machine.
    pub work: u64,
    /// Present at [`Depth::Full`] when the call returned or panicked.
    pub effects: Option<Effects>,
    /// Empty but for a [`crate::Mutation::Survey`]. A mutant may be there twice, once as infecting.
    pub hits: Vec<crate::Hit>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub edge: Edge,
    pub operands: Option<Operands>,
}

/// The two sides of a comparison. Text is cut to its first 64 bytes.
#[derive(Clone, Debug, PartialEq)]
pub enum Operands {
    Int(i128, i128),
    Float(f64, f64),
    Text(Vec<u8>, Vec<u8>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    Returned,
    /// `deliberate` when the project's own code raised it, and not the runtime or a library.
    Panicked {
        message: String,
        deliberate: bool,
    },
    /// An input could not be built: a constructor failed or panicked.
    SetupFailed(String),
    /// It ran or blocked past its limit.
    Hung,
    /// It tried to end the process.
    Exited,
    OutOfMemory,
    /// The process died: a stack overflow, or a panic on another thread.
    Crashed(String),
    /// It tried something that a test must not do, such as `write keep.txt`.
    Unsafe(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// Empty after a panic.
    pub results: Vec<Value>,
    /// Each argument just before the call, and just after it.
    pub before: Vec<Value>,
    pub after: Vec<Value>,
    /// What the call under test sent to fakes, in order.
    pub calls: Vec<FakeCall>,
    /// The globals among the case's own that the call changed, as they were afterwards.
    pub globals: BTreeMap<GlobalId, Value>,
    /// The project's globals that the case would leave changed for the next test.
    pub dirtied: Vec<GlobalId>,
    /// Whether the case was seen to read the clock or to draw a random number.
    pub varies: bool,
    /// Empty where [`Self::after`] already holds what the public methods show, as it does in Java.
    pub readings: Vec<Reading>,
}

/// What a method that only reads says of an argument or a global, after the call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    pub of: Root,
    pub reader: CallableId,
    pub value: Value,
    /// Whether it would have said something else before the call.
    pub has_changed: bool,
}

impl Effects {
    /// Whether the call's last result is an error.
    pub fn has_failed(&self) -> bool {
        matches!(self.results.last(), Some(Value::Error { .. }))
    }

    /// What the same method said of the same object here, or else [`Value::Unknown`].
    pub fn reading(&self, like: &Reading) -> &Value {
        let found = self.readings.iter().find(|it| (it.of, it.reader) == (like.of, like.reader));
        found.map_or(&Value::Unknown, |it| &it.value)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FakeCall {
    pub fake: u32,
    pub method: String,
    pub args: Vec<Value>,
}

impl Observation {
    /// A run that reported nothing but how it ended.
    pub fn ended(end: End) -> Self {
        Self {
            end,
            trace: Vec::new(),
            call_start: 0,
            overflow: Vec::new(),
            work: 0,
            effects: None,
            hits: Vec::new(),
        }
    }

    /// Every edge taken, with repeats.
    pub fn edges(&self) -> impl Iterator<Item = Edge> {
        self.trace.iter().map(|step| step.edge).chain(self.overflow.iter().copied())
    }

    /// Every function in which a probe fired.
    pub fn functions(&self, program: &Program) -> BTreeSet<FunctionId> {
        self.edges().map(|edge| program[edge.site()].function).collect()
    }

    /// The same, without those that only the setup ran.
    pub fn functions_in_call(&self, program: &Program) -> BTreeSet<FunctionId> {
        self.edges().skip(self.call_start).map(|edge| program[edge.site()].function).collect()
    }
}

impl End {
    /// Whether the run cost far more than others do, because it had to be stopped.
    pub fn is_hazard(&self) -> bool {
        matches!(self, Self::Hung | Self::Exited | Self::OutOfMemory | Self::Crashed(_))
    }

    /// Whether a passing test can be made of a case that ends so.
    pub fn is_testable(&self) -> bool {
        matches!(self, Self::Returned | Self::Panicked { deliberate: true, .. })
    }
}
