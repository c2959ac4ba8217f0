//! The control-flow graph.

use petgraph::algo::dominators::{Dominators, simple_fast};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, EdgeFiltered, EdgeRef, Reversed, Walker};

use crate::{BlockId, Fault, Function, Op, SiteId, Terminator};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CfgNode {
    Block(BlockId),
    /// Where the function returns or stops.
    Exit,
    Panic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CfgEdge {
    Jump,
    Branch {
        site: Option<SiteId>,
        taken: bool,
    },
    /// The block's instruction with this index is an [`Op::Check`] that fails.
    Check {
        instruction: usize,
        fault: Fault,
    },
    Return,
    Panic,
    Stop,
    /// From the panic node to [`Function::recover`].
    Recover,
    /// To the block's handler, from anywhere in it.
    Throw,
}

/// A function's blocks, then its exit node and its panic node. A block's node has the block's own index.
#[derive(Clone, Debug)]
pub struct Cfg {
    graph: DiGraph<CfgNode, CfgEdge>,
}

impl Cfg {
    pub fn new(function: &Function) -> Self {
        let mut graph = DiGraph::new();
        for block in function.block_ids() {
            graph.add_node(CfgNode::Block(block));
        }
        let exit = graph.add_node(CfgNode::Exit);
        let panic = graph.add_node(CfgNode::Panic);
        for block in function.block_ids() {
            let mut link = |to, edge| {
                graph.add_edge(Self::node(block), to, edge);
            };
            let handler = function[block].handler.map(Self::node);
            if let Some(handler) = handler {
                link(handler, CfgEdge::Throw);
            }
            let panic = handler.unwrap_or(panic);
            for (instruction, step) in function[block].instructions.iter().enumerate() {
                if let Op::Check(_, fault) = step.op {
                    link(panic, CfgEdge::Check { instruction, fault });
                }
            }
            match function[block].terminator {
                Terminator::Jump(next) => link(Self::node(next), CfgEdge::Jump),
                Terminator::Branch { site, then, otherwise, .. } => {
                    link(Self::node(then), CfgEdge::Branch { site, taken: true });
                    link(Self::node(otherwise), CfgEdge::Branch { site, taken: false });
                }
                Terminator::Return(_) => link(exit, CfgEdge::Return),
                Terminator::Panic(_) => link(panic, CfgEdge::Panic),
                Terminator::Stop => link(exit, CfgEdge::Stop),
            }
        }
        if let Some(recover) = function.recover {
            graph.add_edge(panic, Self::node(recover), CfgEdge::Recover);
        }
        Self { graph }
    }

    pub fn graph(&self) -> &DiGraph<CfgNode, CfgEdge> {
        &self.graph
    }

    pub fn node(block: BlockId) -> NodeIndex {
        NodeIndex::new(block.index())
    }

    pub fn exit(&self) -> NodeIndex {
        NodeIndex::new(self.block_count())
    }

    pub fn panic(&self) -> NodeIndex {
        NodeIndex::new(self.block_count() + 1)
    }

    pub fn predecessors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.graph
            .neighbors_directed(Self::node(block), petgraph::Incoming)
            .filter_map(|node| self.block(node))
    }

    /// For each block, whether control can get to it from `from`, which counts itself.
    pub fn reachable_from(&self, from: BlockId) -> Vec<bool> {
        self.membership(Dfs::new(&self.graph, Self::node(from)).iter(&self.graph))
    }

    /// For each block, whether control can get from it to `goal`, which counts itself.
    pub fn reaching(&self, goal: BlockId) -> Vec<bool> {
        let reversed = Reversed(&self.graph);
        self.membership(Dfs::new(reversed, Self::node(goal)).iter(reversed))
    }

    pub fn dominators(&self) -> Dominators<NodeIndex> {
        simple_fast(&self.graph, NodeIndex::new(0))
    }

    /// For each block, the blocks whose branch directly decides whether it runs. Failed checks do not count.
    pub fn controllers(&self) -> Vec<Vec<BlockId>> {
        let mut graph = self.graph.clone();
        graph.add_edge(self.panic(), self.exit(), CfgEdge::Stop);
        let written = EdgeFiltered::from_fn(&graph, |edge| {
            !matches!(edge.weight(), CfgEdge::Check { .. } | CfgEdge::Recover | CfgEdge::Throw)
        });
        let after = simple_fast(Reversed(&written), self.exit());
        let mut controllers = vec![Vec::new(); self.block_count()];
        for edge in self.graph.edge_references() {
            let (CfgEdge::Branch { .. }, Some(branch)) = (edge.weight(), self.block(edge.source())) else {
                continue;
            };
            let join = after.immediate_dominator(edge.source());
            let controlled =
                std::iter::successors(Some(edge.target()), |node| after.immediate_dominator(*node));
            for block in controlled.take_while(|node| Some(*node) != join).filter_map(|node| self.block(node))
            {
                controllers[block.index()].push(branch);
            }
        }
        controllers
    }

    fn block_count(&self) -> usize {
        self.graph.node_count() - 2
    }

    fn block(&self, node: NodeIndex) -> Option<BlockId> {
        match self.graph[node] {
            CfgNode::Block(block) => Some(block),
            CfgNode::Exit | CfgNode::Panic => None,
        }
    }

    fn membership(&self, nodes: impl Iterator<Item = NodeIndex>) -> Vec<bool> {
        let mut member = vec![false; self.block_count()];
        for block in nodes.filter_map(|node| self.block(node)) {
            member[block.index()] = true;
        }
        member
    }
}
