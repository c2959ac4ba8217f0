//! The data-flow graph in source terms: inputs, through assignments, to conditions and results.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::graph::{DiGraph, NodeIndex};

use super::definitions::Point;
use super::trace::Tracer;
use super::{Flow, Origin};
use crate::{Op, SiteId, SiteKind, Span, Terminator};

/// An edge leads from what decides to what is decided.
pub type FlowGraph = DiGraph<FlowNode, ()>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FlowNode {
    Input(Origin),
    /// A statement that assigns a variable, or a part of one.
    Assignment(Span),
    Site(SiteId),
    /// A statement that returns a value or panics with one.
    Result(Span),
}

impl Flow<'_> {
    /// Holds what leads to a site or a result, and nothing else.
    pub fn graph(&self) -> FlowGraph {
        let function = &self.program[self.function];
        let statements: Vec<Span> = function
            .instructions()
            .filter(|step| matches!(step.op, Op::Statement))
            .map(|step| step.span)
            .collect();
        let statement_at = |span: Span| {
            let around =
                statements.iter().filter(|outer| outer.start <= span.start && span.start < outer.end);
            around.max_by_key(|outer| outer.start).copied()
        };

        let mut pending = Vec::new();
        for (index, site) in self.program.sites.iter().enumerate() {
            if site.function == self.function && !matches!(site.kind, SiteKind::Entry | SiteKind::LoopExit) {
                let mut tracer = Tracer::new(self, self.function);
                for (point, condition) in self.deciders(SiteId(index as u32)) {
                    tracer.ask(point, condition);
                }
                pending.push((FlowNode::Site(SiteId(index as u32)), tracer));
            }
        }
        let mut graph = Builder::default();
        for (node, _) in &pending {
            graph.node(node);
        }
        for block in function.block_ids() {
            let values = match &function[block].terminator {
                Terminator::Return(values) => &values[..],
                Terminator::Panic(value) => std::slice::from_ref(value),
                _ => continue,
            };
            let Some(statement) = statement_at(function[block].span) else { continue };
            let mut tracer = Tracer::new(self, self.function);
            for value in values {
                tracer.ask(Point::end_of(function, block), value);
            }
            pending.push((FlowNode::Result(statement), tracer));
        }

        let mut resumed = BTreeSet::new();
        while let Some((node, mut tracer)) = pending.pop() {
            let own = match node {
                FlowNode::Assignment(span) | FlowNode::Result(span) => Some(span),
                _ => None,
            };
            let (origins, stopped) =
                tracer.run(|span| statement_at(span).is_some_and(|statement| Some(statement) != own));
            for origin in origins {
                graph.link(&FlowNode::Input(origin), &node);
            }
            for (span, question) in stopped {
                let assignment = FlowNode::Assignment(statement_at(span).unwrap_or(span));
                graph.link(&assignment, &node);
                if resumed.insert(question.clone()) {
                    let mut tracer = Tracer::new(self, self.function);
                    tracer.resume(&question);
                    pending.push((assignment, tracer));
                }
            }
        }
        graph.graph
    }
}

#[derive(Default)]
struct Builder {
    graph: FlowGraph,
    nodes: BTreeMap<FlowNode, NodeIndex>,
}

impl Builder {
    fn node(&mut self, node: &FlowNode) -> NodeIndex {
        *self.nodes.entry(node.clone()).or_insert_with(|| self.graph.add_node(node.clone()))
    }

    fn link(&mut self, from: &FlowNode, to: &FlowNode) {
        let (from, to) = (self.node(from), self.node(to));
        self.graph.update_edge(from, to, ());
    }
}
