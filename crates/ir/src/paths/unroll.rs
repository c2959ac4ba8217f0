//! The control-flow graph with each loop unrolled once: an acyclic graph in which every way leads to an end.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::graph::NodeIndex;
use petgraph::visit::{DfsEvent, depth_first_search};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{BlockId, Cfg, Const, Function, Op, Operand, Terminator};

/// Blocks from the entry to an end, each with the outcome of its branch (true if it has none).
pub type Route = Vec<(BlockId, bool)>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    block: BlockId,
    /// The header of the loop that has had its one round, and must now be left.
    leaving: Option<BlockId>,
}

struct Node {
    block: BlockId,
    /// Empty at an end. Successors come earlier in [`Unrolled::nodes`].
    next: Vec<(bool, usize)>,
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
        let mut stack = vec![(State { block: BlockId(0), leaving: None }, false)];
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
            let next: Vec<_> = loops
                .successors(state)
                .into_iter()
                .filter_map(|(taken, next)| Some((taken, (*placed.get(&next)?)?)))
                .collect();
            if !next.is_empty() || function[state.block].terminator.successors().is_empty() {
                placed.insert(state, Some(nodes.len()));
                nodes.push(Node { block: state.block, next });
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
                if let Some(&(taken, other)) = node.next.get(1) {
                    pending.push(([&route[..], &[(node.block, taken)]].concat(), other));
                }
                let Some(&(taken, next)) = node.next.first() else {
                    route.push((node.block, true));
                    return Some(route);
                };
                route.push((node.block, taken));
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
            let mut best: Vec<(usize, Option<(bool, usize)>)> = Vec::with_capacity(self.nodes.len());
            for node in &self.nodes {
                let gain = |&(taken, next): &(bool, usize)| {
                    let is_new = node.next.len() > 1 && !covered.contains(&(node.block, taken));
                    (best[next].0 + usize::from(is_new), Some((taken, next)))
                };
                best.push(node.next.iter().map(gain).max().unwrap_or((0, None)));
            }
            if best[entry].0 == 0 && !routes.is_empty() {
                break;
            }
            let route: Route = std::iter::successors(Some(entry), |at| Some(best[*at].1?.1))
                .map(|at| (self.nodes[at].block, best[at].1.is_none_or(|(taken, _)| taken)))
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

    fn successors(&self, state: State) -> Vec<(bool, State)> {
        let outcomes = match self.function[state.block].terminator {
            Terminator::Jump(next) => vec![(true, next)],
            Terminator::Branch { condition: Operand::Const(ref value, _), then, otherwise, .. } => {
                vec![if *value == Const::Bool(true) { (true, then) } else { (false, otherwise) }]
            }
            Terminator::Branch { then, otherwise, .. } => vec![(true, then), (false, otherwise)],
            _ => Vec::new(),
        };
        let stays = |next: BlockId| state.leaving.is_some_and(|header| self.members[&header].contains(&next));
        let can_leave = outcomes.iter().any(|(_, next)| !stays(*next));
        let step = |(taken, block): (bool, BlockId)| {
            let goes_back = self.back_edges.contains(&(state.block, block));
            if !stays(block) {
                return Some((taken, State { block, leaving: goes_back.then_some(block) }));
            }
            // The rest of a compound condition is not yet a second round.
            let allowed = !goes_back && (!can_leave || self.only_tests(block));
            allowed.then_some((taken, State { block, ..state }))
        };
        outcomes.into_iter().filter_map(step).collect()
    }

    fn only_tests(&self, block: BlockId) -> bool {
        let block = &self.function[block];
        matches!(block.terminator, Terminator::Branch { .. })
            && !block.instructions.iter().any(|step| matches!(step.op, Op::Statement | Op::Mark(_)))
    }
}
