//! The control-flow graph with each loop unrolled once: an acyclic graph in which every way leads to an end.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::graph::NodeIndex;
use petgraph::visit::{DfsEvent, depth_first_search};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Block, BlockId, Cfg, Const, Function, Op, Operand, Terminator};

/// Blocks from the entry to an end, each with how it is left.
pub type Route = Vec<(BlockId, Way)>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Way {
    /// A check or a call throws to the block's handler.
    Interrupted,
    Otherwise,
    /// A true condition, or a terminator that has none.
    Then,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    block: BlockId,
    /// The header of the loop that has had its one round, and must now be left.
    leaving: Option<BlockId>,
    /// Whether a block was interrupted, and no clause has caught that yet. Such a route must not end.
    uncaught: bool,
}

struct Node {
    /// `None` past the end of the block before.
    block: Option<BlockId>,
    /// Empty at an end. Successors come earlier in [`Unrolled::nodes`].
    next: Vec<(Way, usize)>,
}

pub struct Unrolled {
    /// The entry is last. Empty when the function has no way to end.
    nodes: Vec<Node>,
}

impl Unrolled {
    pub fn new(function: &Function) -> Self {
        let mut nodes = Vec::new();
        if function.blocks.is_empty() {
            return Self { nodes };
        }
        let loops = Loops::new(function);
        // `None` for a state that is a dead end, or still open: a jump into a loop's middle can close a cycle.
        let mut placed: FxHashMap<State, Option<usize>> = FxHashMap::default();
        let mut stack = vec![(State { block: BlockId(0), leaving: None, uncaught: false }, false)];
        while let Some((state, expanded)) = stack.pop() {
            if !expanded {
                if placed.contains_key(&state) {
                    continue;
                }
                placed.insert(state, None);
                stack.push((state, true));
                stack.extend(loops.successors(state).into_iter().map(|(_, next)| (next, false)));
                continue;
            }
            let mut next: Vec<_> = loops
                .successors(state)
                .into_iter()
                .filter_map(|(way, next)| Some((way, (*placed.get(&next)?)?)))
                .collect();
            let block = &function[state.block];
            let is_end = match block.terminator {
                Terminator::Panic(_) => block.handler.is_none() && (!state.uncaught || has_mark(block)),
                _ => block.terminator.successors().is_empty(),
            };
            if is_end && !next.is_empty() {
                // The block either ends the route or is interrupted: its end is a node of its own.
                nodes.push(Node { block: None, next: Vec::new() });
                next.insert(0, (Way::Then, nodes.len() - 1));
            }
            if !next.is_empty() || is_end {
                placed.insert(state, Some(nodes.len()));
                nodes.push(Node { block: Some(state.block), next });
            }
        }
        Self { nodes }
    }

    /// Every route, true outcomes first.
    pub fn routes(&self) -> impl Iterator<Item = Route> {
        let mut pending: Vec<(Route, usize)> =
            self.entry().map(|entry| (Vec::new(), entry)).into_iter().collect();
        std::iter::from_fn(move || {
            let (mut route, mut at) = pending.pop()?;
            loop {
                let node = &self.nodes[at];
                let Some(block) = node.block else { return Some(route) };
                for &(way, other) in node.next.iter().skip(1).rev() {
                    pending.push(([&route[..], &[(block, way)]].concat(), other));
                }
                let Some(&(way, next)) = node.next.first() else {
                    route.push((block, Way::Then));
                    return Some(route);
                };
                route.push((block, way));
                at = next;
            }
        })
    }

    /// At most `limit` routes, each taking as many as it can of the outcomes that those before it missed.
    pub fn covering_routes(&self, limit: usize) -> Vec<Route> {
        let mut routes = Vec::new();
        let mut covered = FxHashSet::default();
        let Some(entry) = self.entry() else { return routes };
        while routes.len() < limit {
            // For each node, the most new outcomes from there on, and the step that gets them.
            let mut best: Vec<(usize, Option<(Way, usize)>)> = Vec::with_capacity(self.nodes.len());
            for node in &self.nodes {
                let gain = |&(way, next): &(Way, usize)| {
                    let is_new = node.next.len() > 1
                        && node.block.is_some_and(|block| !covered.contains(&(block, way)));
                    (best[next].0 + usize::from(is_new), Some((way, next)))
                };
                best.push(node.next.iter().map(gain).max().unwrap_or((0, None)));
            }
            if best[entry].0 == 0 && !routes.is_empty() {
                break;
            }
            let route: Route = std::iter::successors(Some(entry), |at| Some(best[*at].1?.1))
                .filter_map(|at| Some((self.nodes[at].block?, best[at].1.map_or(Way::Then, |(way, _)| way))))
                .collect();
            covered.extend(route.iter().copied());
            routes.push(route);
        }
        routes
    }

    fn entry(&self) -> Option<usize> {
        self.nodes.len().checked_sub(1)
    }
}

struct Loops<'a> {
    function: &'a Function,
    back_edges: BTreeSet<(BlockId, BlockId)>,
    /// By header.
    members: BTreeMap<BlockId, BTreeSet<BlockId>>,
}

impl<'a> Loops<'a> {
    fn new(function: &'a Function) -> Self {
        let cfg = Cfg::new(function);
        let block = |node: NodeIndex| BlockId(node.index() as u32);
        let mut back_edges = BTreeSet::new();
        depth_first_search(cfg.graph(), [Cfg::node(BlockId(0))], |event| {
            if let DfsEvent::BackEdge(from, to) = event
                && from.max(to) < cfg.exit()
            {
                back_edges.insert((block(from), block(to)));
            }
        });
        let mut members: BTreeMap<BlockId, BTreeSet<BlockId>> = BTreeMap::new();
        for &(tail, header) in &back_edges {
            let inside = members.entry(header).or_insert_with(|| BTreeSet::from([header]));
            let mut pending = vec![tail];
            while let Some(block) = pending.pop() {
                if inside.insert(block) {
                    pending.extend(cfg.predecessors(block));
                }
            }
        }
        Self { function, back_edges, members }
    }

    fn successors(&self, state: State) -> Vec<(Way, State)> {
        let own = &self.function[state.block];
        let mut outcomes = match own.terminator {
            Terminator::Jump(next) => vec![(Way::Then, next)],
            Terminator::Branch { condition: Operand::Const(ref value, _), then, otherwise, .. } => {
                vec![if *value == Const::Bool(true) {
                    (Way::Then, then)
                } else {
                    (Way::Otherwise, otherwise)
                }]
            }
            Terminator::Branch { then, otherwise, .. } => {
                vec![(Way::Then, then), (Way::Otherwise, otherwise)]
            }
            Terminator::Panic(_) => own.handler.map(|handler| (Way::Then, handler)).into_iter().collect(),
            _ => Vec::new(),
        };
        let uncaught = state.uncaught && !has_mark(own);
        if state.leaving.is_none() && !uncaught {
            outcomes.extend(own.first_risk().and(own.handler).map(|handler| (Way::Interrupted, handler)));
        }
        let stays = |next: BlockId| state.leaving.is_some_and(|header| self.members[&header].contains(&next));
        let can_leave = outcomes.iter().any(|(_, next)| !stays(*next));
        let step = |(way, block): (Way, BlockId)| {
            let uncaught = uncaught || way == Way::Interrupted;
            let goes_back = self.back_edges.contains(&(state.block, block));
            if !stays(block) {
                return Some((way, State { block, leaving: goes_back.then_some(block), uncaught }));
            }
            // The rest of a compound condition is not yet a second round.
            let allowed = !goes_back && (!can_leave || self.only_tests(block));
            allowed.then_some((way, State { block, uncaught, ..state }))
        };
        outcomes.into_iter().filter_map(step).collect()
    }

    fn only_tests(&self, block: BlockId) -> bool {
        let block = &self.function[block];
        matches!(block.terminator, Terminator::Branch { .. })
            && !block.instructions.iter().any(|step| matches!(step.op, Op::Statement | Op::Mark(_)))
    }
}

fn has_mark(block: &Block) -> bool {
    block.instructions.iter().any(|step| matches!(step.op, Op::Mark(_)))
}
