//! A function's blocks in an order without cycles, and what its loops assign.

use std::collections::{BTreeMap, BTreeSet};

use ir::{BlockId, Cfg, Function, LocalId};
use petgraph::visit::{DfsPostOrder, Walker};

pub struct Loops {
    /// Each reachable block comes after its predecessors, except for those that jump back to it.
    pub order: Vec<BlockId>,
    /// By the block that heads a loop.
    pub assigned: BTreeMap<BlockId, BTreeSet<LocalId>>,
}

impl Loops {
    /// `None` if a loop can be entered in the middle.
    pub fn new(function: &Function) -> Option<Self> {
        function.blocks.first()?;
        let cfg = Cfg::new(function);
        let finished = DfsPostOrder::new(cfg.graph(), Cfg::node(BlockId(0))).iter(cfg.graph());
        let mut order: Vec<BlockId> = finished
            .filter(|node| node.index() < function.blocks.len())
            .map(|node| BlockId(node.index() as u32))
            .collect();
        order.reverse();
        let positions: BTreeMap<BlockId, usize> = order.iter().copied().zip(0..).collect();
        let mut assigned: BTreeMap<BlockId, BTreeSet<LocalId>> = BTreeMap::new();
        for latch in &order {
            for head in function[*latch]
                .terminator
                .successors()
                .into_iter()
                .filter(|next| positions[next] <= positions[latch])
            {
                let (mut body, mut pending) = (BTreeSet::from([head]), vec![*latch]);
                while let Some(block) = pending.pop() {
                    if body.insert(block) {
                        if block == BlockId(0) {
                            return None;
                        }
                        pending
                            .extend(cfg.predecessors(block).filter(|before| positions.contains_key(before)));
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
