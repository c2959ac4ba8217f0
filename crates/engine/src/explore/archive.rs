//! The best cases found for each edge.

use std::collections::BTreeMap;
use std::sync::Arc;

use api::{Callable, Case, End, Form, Observation, Scope, Source};
use ir::{Edge, FunctionId};

/// Runners-up stand in when the best case proves unstable.
const MOST_FOR_AN_EDGE: usize = 5;
const MOST_OF_ONE_CALLABLE: usize = 2;

/// What a case costs for descending from no record.
pub const INVENTED: u32 = 1000;

pub fn is_cluttered(cost: u32) -> bool {
    cost > INVENTED + crate::inputs::CLUTTERED
}

/// How natural a way a case is to test an edge. Lower is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Standing {
    pub route: Route,
    pub patches: bool,
    pub panics: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Route {
    /// A call of the public function that holds the edge.
    Own,
    ThroughPublic,
    OwnPrivate,
    ThroughPrivate,
    /// Only the building of the inputs takes it.
    Setup,
}

/// A case, and where it came from.
#[derive(Clone, Debug)]
pub struct Lead {
    pub case: Case,
    pub source: Source,
    /// The capture record that it descends from.
    pub record: Option<Arc<Case>>,
}

#[derive(Debug)]
pub struct Candidate {
    pub lead: Lead,
    pub edges: BTreeMap<Edge, Standing>,
    pub cost: u32,
}

#[derive(Default)]
pub struct Archive {
    by_edge: BTreeMap<Edge, Vec<Arc<Candidate>>>,
}

/// One test serves all the functions by which a class is serialized.
fn is_same_round_trip(scope: Scope, callable: &Callable, function: FunctionId) -> bool {
    callable.form == Form::Serialization
        && callable.function.is_some_and(|own| scope.program[own].file == scope.program[function].file)
        && scope
            .catalog
            .callables
            .iter()
            .any(|it| it.form == Form::Serialization && it.function == Some(function))
}

pub fn standing(scope: Scope, case: &Case, end: &End, edge: Edge, in_call: bool) -> Standing {
    let (callable, program) = (&scope.catalog[case.callable], scope.program);
    let function = program.outermost(program[edge.site()].function);
    let is_own = callable.function == Some(function) || is_same_round_trip(scope, callable, function);
    let route = match (callable.public, is_own) {
        _ if !in_call => Route::Setup,
        (true, true) => Route::Own,
        (true, false) => Route::ThroughPublic,
        (false, true) => Route::OwnPrivate,
        (false, false) => Route::ThroughPrivate,
    };
    Standing { route, patches: scope.has_patch(case), panics: *end != End::Returned }
}

/// Every edge of the package that a run took.
pub fn standings(scope: Scope, case: &Case, run: &Observation) -> BTreeMap<Edge, Standing> {
    let program = scope.program;
    let is_local = |edge: &Edge| program.package_of(program[edge.site()].function) == scope.catalog.package;
    let edges = run.edges().enumerate().filter(|(_, edge)| is_local(edge));
    edges.map(|(at, edge)| (edge, standing(scope, case, &run.end, edge, at >= run.call_start))).collect()
}

impl Candidate {
    pub fn rank(&self, edge: Edge) -> (Standing, u32) {
        (self.edges[&edge], self.cost)
    }
}

impl Archive {
    /// The best first.
    pub fn of(&self, edge: Edge) -> &[Arc<Candidate>] {
        self.by_edge.get(&edge).map_or(&[], Vec::as_slice)
    }

    pub fn best(&self, edge: Edge) -> Option<(Standing, u32)> {
        self.of(edge).first().map(|candidate| candidate.rank(edge))
    }

    pub fn offer(&mut self, candidate: &Arc<Candidate>) {
        for edge in candidate.edges.keys() {
            let list = self.by_edge.entry(*edge).or_default();
            if list.iter().any(|known| known.lead.case == candidate.lead.case) {
                continue;
            }
            list.insert(
                list.partition_point(|known| known.rank(*edge) <= candidate.rank(*edge)),
                candidate.clone(),
            );
            let mut siblings = 0;
            list.retain(|known| {
                let is_sibling = known.lead.case.callable == candidate.lead.case.callable;
                siblings += usize::from(is_sibling);
                !is_sibling || siblings <= MOST_OF_ONE_CALLABLE
            });
            list.truncate(MOST_FOR_AN_EDGE);
        }
    }

    /// Takes the candidate off the lists of these edges.
    pub fn strike(&mut self, candidate: &Arc<Candidate>, edges: impl IntoIterator<Item = Edge>) {
        for edge in edges {
            self.by_edge.entry(edge).or_default().retain(|known| !Arc::ptr_eq(known, candidate));
        }
    }

    /// Each candidate once, in a repeatable order.
    pub fn candidates(&self) -> Vec<Arc<Candidate>> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.by_edge
            .values()
            .flatten()
            .filter(|candidate| seen.insert(Arc::as_ptr(candidate)))
            .cloned()
            .collect()
    }
}
