//! What exploring one function has learnt so far.

use std::collections::{BTreeMap, VecDeque};

use api::{CallableId, Operands, Value};
use ir::{Edge, FunctionId, GlobalId};
use rand_chacha::ChaCha8Rng;
use rustc_hash::{FxHashMap, FxHashSet};
use symbolic::{DecisionKind, Position};

use super::archive::Lead;
use crate::inputs::Words;
use crate::workshop::Workshop;

/// A function is explored only for the edges of this many of those that it may call.
const MOST_REACHED: usize = 200;

/// In [`Memory::counts`], the bit for a run that went on to return.
pub const RETURNED: u16 = 1 << 15;

/// A case worth changing, with the comparisons that stood in its way.
#[derive(Clone)]
pub struct Parent {
    pub lead: Lead,
    pub hints: Vec<Operands>,
}

/// One way for one decision in the code to go.
pub type Choice = (Position, DecisionKind);

pub struct Subject {
    pub callable: CallableId,
    pub function: FunctionId,
    /// The edges of its package that a call may take.
    pub reach: Vec<Edge>,
    pub words: Words,
    pub random: ChaCha8Rng,
    pub turns: u32,
    /// Turns since one of them gained.
    pub stalls: u32,
    /// Runs that hung or died. Each costs as much as thousands of others.
    pub hazards: u32,
    /// Cases from captures, not yet run.
    pub recorded: Vec<api::Case>,
    /// Cases from a model, not yet run.
    pub suggested: Vec<Lead>,
    pub replay: Option<super::replay::Replay>,
    /// What each case must set, or else it would leave a global changed.
    pub isolation: BTreeMap<GlobalId, Value>,
    pub memory: Memory,
}

#[derive(Default)]
pub struct Memory {
    pub parents: Vec<Parent>,
    /// For each edge taken, a bit for each class of how often one run took it.
    pub counts: FxHashMap<Edge, u16>,
    /// The same for runs that could not be tests.
    pub failed_counts: FxHashMap<Edge, u16>,
    /// For each open edge whose condition has been reached, the nearest miss.
    pub nearest: BTreeMap<Edge, (f64, Parent)>,
    /// For each edge that was its function's last before a panic, a case that ended so.
    pub wrecks: BTreeMap<Edge, super::wreck::Wreck>,
    /// Cases for the solver to start from, the most promising first.
    pub unsolved: VecDeque<Lead>,
    /// The paths that have led to the condition of an open edge.
    pub paths: FxHashSet<u64>,
    /// Hashes of the path up to each decision that has been flipped.
    pub flipped: FxHashSet<u64>,
    pub choices: FxHashSet<Choice>,
    pub attempts: FxHashMap<Choice, u32>,
    /// Hashes of the parents that have had a child hang or die.
    pub hazardous: FxHashSet<u64>,
    /// The patches for the calls that the function may make, the nearest first.
    pub patches: Vec<GlobalId>,
    /// Hashes of the cases that patches have been added to.
    pub tried: FxHashSet<u64>,
    /// How often the nearest miss of each edge has been a parent.
    pub breedings: FxHashMap<Edge, u32>,
    /// How often times have been moved for the sake of each edge.
    pub moves: FxHashMap<Edge, u32>,
}

fn patches_in(scope: api::Scope, functions: &[FunctionId]) -> Vec<GlobalId> {
    let depth = |patch: &ir::Patch| {
        functions.iter().position(|function| patch.calls.iter().any(|(caller, _)| caller == function))
    };
    let offered = scope.program.patches.iter().filter(|patch| scope.catalog.patches.contains(&patch.global));
    let mut found: Vec<_> = offered.filter_map(|patch| Some((depth(patch)?, patch.global))).collect();
    found.sort();
    found.into_iter().map(|(_, global)| global).collect()
}

impl Subject {
    pub fn new(workshop: &Workshop, callable: CallableId, function: FunctionId) -> Self {
        let (program, calls) = (workshop.scope.program, &workshop.analysis.calls);
        let functions = calls.nearest(function, MOST_REACHED);
        let local = functions
            .iter()
            .filter(|reached| program.package_of(**reached) == workshop.scope.catalog.package);
        Self {
            callable,
            function,
            reach: local.flat_map(|reached| calls.edges_of(*reached)).copied().collect(),
            words: Words::new(program, calls, &functions),
            random: workshop.analysis.random(&format!(
                "{} {} {:?}",
                program[function].key,
                workshop.scope.catalog[callable].params.len(),
                workshop.scope.catalog[callable].type_args
            )),
            turns: 0,
            stalls: 0,
            hazards: 0,
            recorded: Vec::new(),
            suggested: Vec::new(),
            replay: None,
            isolation: BTreeMap::new(),
            memory: Memory { patches: patches_in(workshop.scope, &functions), ..Memory::default() },
        }
    }
}
