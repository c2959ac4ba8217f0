//! A function's blocks in an order without cycles, and what its loops assign.

use std::collections::{BTreeMap, BTreeSet};

use ir::{BlockId, Function, LocalId, Op};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, Walker};

pub struct Loops {
    /// Each reachable block comes after its predecessors, except for those that jump back to it.
    pub order: Vec<BlockId>,
    /// By the block that heads a loop.
    pub assigned: BTreeMap<BlockId, BTreeSet<LocalId>>,
}

fn successors(function: &Function, block: BlockId) -> impl Iterator<Item = BlockId> {
    function[block].terminator.successors().into_iter().chain(function[block].handler)
}

impl Loops {
    /// `None` for a function that proofs leave alone: it uses raw memory, or enters a loop in the middle.
    pub fn new(function: &Function) -> Option<Self> {
        function.blocks.first()?;
        if function.instructions().any(|it| matches!(it.op, Op::Opaque { reason: Op::RAW_MEMORY, .. })) {
            return None;
        }
        let mut graph = DiGraph::<(), ()>::new();
        function.block_ids().for_each(|_| {
            graph.add_node(());
        });
        graph.extend_with_edges(
            function
                .block_ids()
                .flat_map(|block| successors(function, block).map(move |next| (block.0, next.0))),
        );
        let finished = DfsPostOrder::new(&graph, NodeIndex::new(0)).iter(&graph);
        let mut order: Vec<BlockId> = finished.map(|node| BlockId(node.index() as u32)).collect();
        order.reverse();
        let positions: BTreeMap<BlockId, usize> = order.iter().copied().zip(0..).collect();
        let mut assigned: BTreeMap<BlockId, BTreeSet<LocalId>> = BTreeMap::new();
        for latch in &order {
            for head in successors(function, *latch).filter(|next| positions[next] <= positions[latch]) {
                let (mut body, mut pending) = (BTreeSet::from([head]), vec![*latch]);
                while let Some(block) = pending.pop() {
                    if body.insert(block) {
                        if block == BlockId(0) {
                            return None;
                        }
                        let before =
                            graph.neighbors_directed(NodeIndex::new(block.index()), petgraph::Incoming);
                        pending.extend(
                            before
                                .map(|node| BlockId(node.index() as u32))
                                .filter(|before| positions.contains_key(before)),
                        );
                    }
                }
                let instructions = body.iter().flat_map(|block| &function[*block].instructions);
                assigned
                    .entry(head)
                    .or_default()
                    .extend(instructions.flat_map(|instruction| &instruction.targets));
            }
        }
        Some(Self { order, assigned })
    }
}
