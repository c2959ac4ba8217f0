//! The places that probes report, and their outcomes.

use crate::{BinaryOp, FunctionId, SiteId, Span};

#[derive(Clone, Debug)]
pub struct Site {
    pub function: FunctionId,
    pub kind: SiteKind,
    pub span: Span,
    /// In source terms, on one line: `cents > left`, `tier == "gold"`, `event is *Refund`, `range lines`.
    pub text: String,
    /// What holds when a condition is false: `cents <= left`, `!ok`. Empty for other kinds.
    pub negated: String,
    /// The operator, where the probe reports a comparison's operands.
    pub comparison: Option<BinaryOp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    /// A leaf of a boolean expression or a case of a switch. The only kind with two edges.
    Condition,
    /// The start of a function or closure.
    Entry,
    /// A clause of a type switch or select, the implicit default included, or one that catches.
    Arm,
    /// The start of the body of a loop over a collection.
    LoopBody,
    /// The point after such a loop.
    LoopExit,
}

/// One outcome of a site: the unit of coverage, called a branch in reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge(pub u32);

impl Edge {
    /// Sites other than conditions have only the edge with `taken` set.
    pub fn new(site: SiteId, taken: bool) -> Self {
        Self(site.0 * 2 + u32::from(taken))
    }

    pub fn site(self) -> SiteId {
        SiteId(self.0 / 2)
    }

    pub fn taken(self) -> bool {
        self.0 % 2 == 1
    }

    pub fn opposite(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl Site {
    pub fn edges(&self, id: SiteId) -> impl Iterator<Item = Edge> + use<> {
        let count = if self.kind == SiteKind::Condition { 2 } else { 1 };
        [Edge::new(id, true), Edge::new(id, false)].into_iter().take(count)
    }

    /// What holds on the given outcome, in source terms.
    pub fn describe(&self, taken: bool) -> &str {
        if taken { &self.text } else { &self.negated }
    }
}
