//! A function's branch paths, with each loop skipped or run once.

mod checks;
mod unroll;

use std::collections::{BTreeMap, BTreeSet};

use crate::{BlockId, Edge, Fault, Function, Op, Terminator};
use unroll::{Route, Unrolled, Way};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    /// The path ends in the last of these.
    pub blocks: Vec<BlockId>,
    /// The function's own probes that a run of this path fires, in order.
    pub edges: Vec<Edge>,
    pub end: PathEnd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathEnd {
    Return,
    Panic,
    Stop,
    /// An [`Op::Check`] fails.
    Check {
        block: BlockId,
        instruction: usize,
        fault: Fault,
    },
}

/// Names a path, and sorts paths in reading order: its choices, its length, and the instruction it ends at.
type Key = (Vec<u8>, usize, usize);

/// Among the choices of a [`Key`], after those for true and false.
const INTERRUPTED: u8 = 2;

/// Lists at most `limit` paths, and says whether there are more. A list that is cut short takes every edge
/// if it can, then fails every check. The time taken grows with `limit`, not with the number of paths.
pub fn paths(function: &Function, limit: usize) -> (Vec<Path>, bool) {
    let unrolled = Unrolled::new(function);
    let mut first = BTreeMap::new();
    for route in unrolled.routes() {
        first.extend(paths_along(function, &route));
        if first.len() > limit {
            return (representatives(function, &unrolled, first, limit), true);
        }
    }
    (first.into_values().collect(), false)
}

fn representatives(
    function: &Function,
    unrolled: &Unrolled,
    filler: BTreeMap<Key, Path>,
    limit: usize,
) -> Vec<Path> {
    let mut complete = Vec::new();
    let mut failing = Vec::new();
    let mut failed = BTreeSet::new();
    for route in unrolled.covering_routes(limit) {
        for (key, path) in paths_along(function, &route) {
            match path.end {
                PathEnd::Check { block, instruction, .. } => {
                    if failed.insert((block, instruction)) {
                        failing.push((key, path));
                    }
                }
                _ => complete.push((key, path)),
            }
        }
    }
    let mut chosen = BTreeMap::new();
    for (key, path) in complete.into_iter().chain(failing).chain(filler) {
        if chosen.len() == limit {
            break;
        }
        chosen.insert(key, path);
    }
    chosen.into_values().collect()
}

/// The path that follows `route` to its end, and those that leave it at a failed check.
fn paths_along(function: &Function, route: &Route) -> Vec<(Key, Path)> {
    let mut found = Vec::new();
    let mut known = checks::Knowledge::default();
    let mut edges = Vec::new();
    let mut choices = Vec::new();
    for (position, &(block, way)) in route.iter().enumerate() {
        let (taken, instructions) = (way == Way::Then, &function[block].instructions);
        let is_handled = function[block].handler.is_some();
        let run =
            function[block].first_risk().filter(|_| way == Way::Interrupted).unwrap_or(instructions.len());
        // Routes that differ only in which block was interrupted are one path.
        let length = if choices.contains(&INTERRUPTED) { 0 } else { position };
        let mut end_at = |index, end, edges: &[Edge]| {
            let blocks = route[..=position].iter().map(|(block, _)| *block).collect();
            found.push(((choices.clone(), length, index), Path { blocks, edges: edges.to_vec(), end }));
        };
        for (index, instruction) in instructions[..run].iter().enumerate() {
            match &instruction.op {
                Op::Mark(site) => edges.push(Edge::new(*site, true)),
                Op::Check(condition, fault) => {
                    if !is_handled && !known.holds(condition) {
                        end_at(index, PathEnd::Check { block, instruction: index, fault: *fault }, &edges);
                        known.assume(condition, true);
                    }
                }
                _ => known.execute(function, instruction),
            }
        }
        match &function[block].terminator {
            _ if way == Way::Interrupted => choices.push(INTERRUPTED),
            Terminator::Jump(_) => {}
            Terminator::Panic(_) if is_handled => {}
            Terminator::Branch { condition, site, .. } => {
                known.assume(condition, taken);
                edges.extend(site.map(|site| Edge::new(site, taken)));
                choices.push(u8::from(!taken));
            }
            Terminator::Return(_) => end_at(usize::MAX, PathEnd::Return, &edges),
            Terminator::Panic(_) => end_at(usize::MAX, PathEnd::Panic, &edges),
            Terminator::Stop => end_at(usize::MAX, PathEnd::Stop, &edges),
        }
    }
    found
}
