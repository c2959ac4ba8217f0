//! Turns the archive into few, small, stable tests.

mod confirm;
mod isolate;
mod minimise;
mod mutation;
mod stabilise;
mod steady;
mod trivial;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use api::{Reason, Result, Test};
use confirm::confirm;
use ir::Edge;
pub use isolate::isolate;
use minimise::Keeps;
pub use minimise::minimise;
use mutation::Marks;
pub use mutation::{Tally, add_up};

use crate::explore::{Candidate, Explorer, Lead, Standing};

/// How often edges whose best case fell through get to try their next.
const MOST_PASSES: usize = 6;
/// An edge is given up after this many of its cases have fallen through.
const MOST_FAILURES: u32 = 4;

pub struct Chosen {
    pub test: Test,
    /// The edges that every run of it takes.
    pub edges: BTreeMap<Edge, Standing>,
    origin: Arc<Candidate>,
    marks: Marks,
}

impl Chosen {
    /// The case before it was minimised.
    pub fn lead(&self) -> &Lead {
        &self.origin.lead
    }
}

struct Pick<'k> {
    candidate: Arc<Candidate>,
    purpose: BTreeSet<Edge>,
    keeps: Option<Box<Keeps<'k>>>,
}

#[derive(Default)]
pub struct Selection {
    pub chosen: Vec<Chosen>,
    /// How many of each edge's cases have fallen through.
    failures: BTreeMap<Edge, u32>,
    /// The time for minimising the cases of one pass. Only a run that is short of time has a limit.
    pub time_to_minimise: Option<Duration>,
}

impl Selection {
    /// Adds tests until every goal that has a case has one. Gives the edges that lost all their cases.
    pub fn extend(&mut self, explorer: &mut Explorer) -> Result<BTreeSet<Edge>> {
        let mut struck = BTreeSet::new();
        for _ in 0..MOST_PASSES {
            let picks = self.pick(explorer);
            if picks.is_empty() {
                break;
            }
            for (pick, confirmed) in picks.iter().zip(confirm(explorer, &picks, self.time_to_minimise)?) {
                let reason = confirmed.as_ref().err().cloned().unwrap_or(Reason::Nondeterministic);
                let confirmed = confirmed.ok();
                let stable = confirmed.as_ref().map(|chosen| &chosen.edges);
                let missed = |edge: &&Edge| stable.is_none_or(|stable| !stable.contains_key(edge));
                let lost: Vec<Edge> = pick.purpose.iter().filter(missed).copied().collect();
                explorer.archive.strike(
                    &pick.candidate,
                    pick.candidate
                        .edges
                        .keys()
                        .filter(|edge| stable.is_none() || lost.contains(edge))
                        .copied(),
                );
                explorer.obstacles.extend(lost.iter().map(|edge| (*edge, reason.clone())));
                if !lost.is_empty() {
                    explorer.banned.insert(pick.candidate.lead.case.clone());
                }
                self.chosen.extend(confirmed.filter(|_| lost.len() < pick.purpose.len()));
                for edge in lost {
                    let failures = self.failures.entry(edge).or_default();
                    *failures += 1;
                    if *failures < MOST_FAILURES {
                        struck.insert(edge);
                    } else {
                        explorer.abandoned.insert(edge);
                    }
                }
            }
        }
        trivial::merge_accessors(explorer, &mut self.chosen)?;
        trivial::drop_bare_constructors(explorer.workshop.scope, &mut self.chosen);
        self.prune(explorer);
        struck.retain(|edge| explorer.archive.of(*edge).is_empty() && !explorer.abandoned.contains(edge));
        Ok(struck)
    }

    /// For each edge that a test takes, the most natural way in which one does.
    pub fn standings(&self) -> BTreeMap<Edge, Standing> {
        let mut best = BTreeMap::new();
        for (edge, standing) in self.chosen.iter().flat_map(|chosen| &chosen.edges) {
            best.entry(*edge)
                .and_modify(|known: &mut Standing| *known = *standing.min(known))
                .or_insert(*standing);
        }
        best
    }

    /// Forgets a test that the stock tools turned down.
    pub fn reject(explorer: &mut Explorer, chosen: &Chosen, reason: &str) {
        explorer.archive.strike(&chosen.origin, chosen.origin.edges.keys().copied());
        let varies = chosen
            .test
            .expected
            .effects
            .iter()
            .flat_map(|effects| &effects.results)
            .any(|result| *result == api::Value::Unknown);
        let reason = if varies { Reason::Nondeterministic } else { Reason::Rejected(reason.to_owned()) };
        explorer.obstacles.extend(chosen.test.purpose.iter().map(|edge| (*edge, reason.clone())));
    }

    /// The best case of each goal that no test meets as naturally, with the edges that it is taken for.
    fn pick(&self, explorer: &Explorer) -> Vec<Pick<'static>> {
        let (archive, standings) = (&explorer.archive, self.standings());
        let used: BTreeSet<*const Candidate> =
            self.chosen.iter().map(|chosen| Arc::as_ptr(&chosen.origin)).collect();
        let best_edge = |goal: &Vec<Edge>| {
            let hopeful = goal.iter().filter(|edge| !explorer.abandoned.contains(edge));
            hopeful.filter_map(|edge| Some((archive.best(*edge)?, *edge))).min()
        };
        let is_unmet = |goal: &&Vec<Edge>| {
            let met = goal.iter().filter_map(|edge| standings.get(edge)).min();
            let is_used = |edge| used.contains(&Arc::as_ptr(&archive.of(edge)[0]));
            best_edge(goal)
                .is_some_and(|((best, _), edge)| met.is_none_or(|met| best < *met && !is_used(edge)))
        };
        let mut unmet: BTreeMap<Edge, Standing> = explorer
            .goals
            .iter()
            .filter(is_unmet)
            .filter_map(best_edge)
            .map(|((standing, _), edge)| (edge, standing))
            .collect();
        let mut picks = Vec::new();
        // Later edges lie deeper, and their cases take the earlier ones on the way.
        while let Some((edge, _)) = unmet.last_key_value() {
            let candidate = archive.of(*edge)[0].clone();
            let is_served =
                |(edge, standing): &(&Edge, &Standing)| unmet.get(edge).is_some_and(|best| *standing <= best);
            let purpose: BTreeSet<Edge> =
                candidate.edges.iter().filter(is_served).map(|(edge, _)| *edge).collect();
            purpose.iter().for_each(|edge| {
                unmet.remove(edge);
            });
            picks.push(Pick { candidate, purpose, keeps: None });
        }
        picks
    }

    /// Drops each test that adds nothing to the others, and says what each of the rest is for.
    fn prune(&mut self, explorer: &Explorer) {
        let extras: Vec<Chosen> = self.chosen.extract_if(.., |chosen| chosen.marks.is_extra).collect();
        let goals: BTreeSet<Edge> = explorer.goals.iter().flatten().copied().collect();
        let mut takers: BTreeMap<Edge, Vec<(Standing, usize)>> = BTreeMap::new();
        for (index, chosen) in self.chosen.iter().enumerate() {
            for (edge, standing) in chosen.edges.iter().filter(|(edge, _)| goals.contains(edge)) {
                takers.entry(*edge).or_default().push((*standing, index));
            }
        }
        let mut dearest_first: Vec<usize> = (0..self.chosen.len()).collect();
        dearest_first.sort_by_key(|index| std::cmp::Reverse(self.chosen[*index].origin.cost));
        let needs =
            |takers: &BTreeMap<Edge, Vec<(Standing, usize)>>, index: usize, edge: &Edge, own: Standing| {
                takers
                    .get(edge)
                    .is_some_and(|all| all.iter().all(|(standing, other)| *other == index || *standing > own))
            };
        for index in dearest_first {
            let edges = &self.chosen[index].edges;
            if !edges.iter().any(|(edge, own)| needs(&takers, index, edge, *own)) {
                edges
                    .keys()
                    .for_each(|edge| takers.entry(*edge).or_default().retain(|(_, other)| *other != index));
            }
        }
        for (index, chosen) in self.chosen.iter_mut().enumerate() {
            let is_kept = chosen
                .edges
                .keys()
                .filter_map(|edge| takers.get(edge))
                .flatten()
                .any(|(_, other)| *other == index);
            let is_needed = |edge: &Edge| {
                is_kept
                    && chosen
                        .edges
                        .get(edge)
                        .is_some_and(|own| goals.contains(edge) && needs(&takers, index, edge, *own))
            };
            let mut seen = BTreeSet::new();
            chosen.test.purpose =
                chosen.test.expected.edges().filter(|edge| seen.insert(*edge) && is_needed(edge)).collect();
        }
        self.chosen.retain(|chosen| !chosen.test.purpose.is_empty() || chosen.marks.has_kills());
        self.chosen.extend(extras);
        self.sort();
    }

    fn sort(&mut self) {
        self.chosen.sort_by_key(|chosen| (chosen.test.case.callable, chosen.test.purpose.last().copied()));
    }
}
