//! Explores a package in counted rounds, in which each function that may still gain takes a turn.

mod archive;
mod blame;
mod distance;
mod forage;
mod harvest;
mod mishap;
mod miss;
mod patch;
mod replay;
mod search;
mod solve;
mod subject;
mod suggest;
mod turn;
mod wreck;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use api::{Case, Observation, Reason, Result};
pub use archive::{Archive, Candidate, Lead, Route, Standing};
use blame::Blame;
pub use distance::distance;
use ir::{Edge, FunctionId, Span};
pub use mishap::Mishap;
use subject::Subject;
use turn::Gains;

use crate::inputs::{Factory, Pool};
use crate::workshop::Workshop;

/// A function stops after this many turns without gain, or that many if it is best placed for an open edge.
const PATIENCE: u32 = 2;
const OWNER_PATIENCE: u32 = 8;
/// How many callers work hard on an edge, besides its own function.
const CALLERS_OF_AN_EDGE: usize = 2;

const SHORTEST_SLICE: Duration = Duration::from_millis(30);
/// How long past the deadline a function may still get its ordinary cases. A runner can take that long to warm up.
const GRACE: Duration = Duration::from_secs(2);

/// Edges of which any one will do.
pub type Goal = Vec<Edge>;

/// For a function that takes a turn, the open edges that it should work hardest on.
type Assignment = Option<BTreeSet<Edge>>;

pub struct Explorer<'a> {
    pub workshop: &'a Workshop<'a>,
    pub goals: Vec<Goal>,
    /// Whether to stop the moment that every goal is met, without looking for the most natural cases.
    pub hurried: bool,
    /// The statements that are aimed at, each with an edge that leads to it.
    pub statements: Vec<(Edge, (FunctionId, Span))>,
    pub dead: BTreeSet<Edge>,
    /// Edges that only unstable cases take.
    pub abandoned: BTreeSet<Edge>,
    pub archive: Archive,
    /// Cases that cannot be tests.
    pub banned: BTreeSet<Case>,
    /// What has stood in the way of each edge.
    pub obstacles: BTreeMap<Edge, Reason>,
    pub mishaps: Vec<Mishap>,
    /// The faults in Pathsmith that ended the work on a function.
    pub failures: Vec<(FunctionId, String)>,
    pub out_of_time: bool,
    /// Whether the budget is so small for the goals that time should be saved from the start.
    pub is_pressed: bool,
    /// Whether the run has a capture, whose values may turn up in any case.
    pub has_traffic: bool,
    pub pool: Pool,
    pub notebook: Option<&'a crate::keeping::Notebook>,
    blame: Blame,
    has_foraged: bool,
    subjects: Vec<Subject>,
}

impl<'a> Explorer<'a> {
    pub fn new(workshop: &'a Workshop<'a>, goals: Vec<Goal>, hurried: bool, recorded: Vec<Case>) -> Self {
        let catalog = workshop.scope.catalog;
        let focal = catalog
            .callable_ids()
            .filter(|id| catalog[*id].focal)
            .filter_map(|id| Some((id, catalog[id].function?)))
            .filter(|(_, function)| !workshop.analysis.left_out.contains(function));
        let mut subjects: Vec<Subject> =
            focal.map(|(callable, function)| Subject::new(workshop, callable, function)).collect();
        for case in recorded {
            if let Some(subject) = subjects.iter_mut().find(|subject| subject.callable == case.callable) {
                subject.recorded.push(case);
            }
        }
        Self {
            workshop,
            goals,
            hurried,
            statements: Vec::new(),
            dead: BTreeSet::new(),
            abandoned: BTreeSet::new(),
            blame: Blame::default(),
            has_foraged: false,
            archive: Archive::default(),
            banned: BTreeSet::new(),
            obstacles: BTreeMap::new(),
            mishaps: Vec::new(),
            failures: Vec::new(),
            out_of_time: false,
            is_pressed: false,
            has_traffic: false,
            pool: Pool::default(),
            notebook: None,
            subjects,
        }
    }

    /// Plays one round, and says whether there was anything to do in it.
    pub fn round(&mut self, deadline: Instant) -> Result<bool> {
        self.round_within(deadline, Duration::MAX)
    }

    /// The same, with the turns cut to fit `span` where that is less than the time left.
    pub fn round_within(&mut self, deadline: Instant, span: Duration) -> Result<bool> {
        let has_played = self.play(self.assign(&self.subjects), deadline, span)?;
        self.out_of_time = has_played && Instant::now() >= deadline;
        self.workshop.analysis.cut_short.fetch_or(self.out_of_time, Ordering::Relaxed);
        Ok(has_played && !self.out_of_time)
    }

    /// Says whether any function took a turn.
    fn play(&mut self, assignments: Vec<Assignment>, deadline: Instant, span: Duration) -> Result<bool> {
        let mut subjects = std::mem::take(&mut self.subjects);
        let turns: Vec<_> = subjects
            .iter_mut()
            .zip(assignments)
            .filter_map(|(subject, owned)| Some((subject, owned?)))
            .collect();
        let functions: Vec<FunctionId> = turns.iter().map(|(subject, _)| subject.function).collect();
        // No turn may take so long that others go without theirs.
        let time = deadline.saturating_duration_since(Instant::now()).min(span);
        let stakes: f64 = turns.iter().map(|(subject, owned)| self.stake(subject, owned)).sum();
        let slice = |subject: &Subject, owned: &BTreeSet<Edge>| {
            let share = 0.6 * self.workshop.analysis.jobs() as f64 * self.stake(subject, owned) / stakes;
            time.mul_f64(share.min(0.5)).max(SHORTEST_SLICE)
        };
        let grace = |subject: &Subject| match subject.turns {
            0 if !self.hurried && !self.has_foraged => GRACE,
            _ => Duration::ZERO,
        };
        let outcomes = self.workshop.analysis.each(turns, |(subject, owned)| {
            match (Instant::now(), slice(subject, &owned)) {
                (now, _) if now >= deadline + grace(subject) => Ok(Gains::default()),
                (now, slice) => {
                    turn::take_turn(self, subject, owned, deadline.min(now + slice)).inspect(|gains| {
                        self.notebook
                            .iter()
                            .for_each(|it| it.note(self.workshop.scope, &gains.archive, &gains.mishaps));
                    })
                }
            }
        });
        let all_failed = !outcomes.is_empty()
            && outcomes.iter().all(Result::is_err)
            && self.archive.candidates().is_empty();
        for (function, outcome) in functions.iter().zip(outcomes) {
            match outcome {
                Ok(gains) => self.merge(gains),
                Err(error) if all_failed => return Err(error),
                Err(error) => {
                    subjects.retain(|subject| subject.function != *function);
                    self.failures.push((*function, error.to_string()));
                }
            }
        }
        self.subjects = subjects;
        Ok(!functions.is_empty())
    }

    /// What a turn may win: the edges that have no case, and less with each turn that has won none.
    fn stake(&self, subject: &Subject, owned: &BTreeSet<Edge>) -> f64 {
        let untaken = owned.iter().filter(|edge| self.archive.of(**edge).is_empty()).count();
        1.0 + untaken as f64 / f64::from(2 + subject.stalls)
    }

    fn assign(&self, subjects: &[Subject]) -> Vec<Assignment> {
        let is_unmet =
            |goal: &&Goal| !self.hurried || goal.iter().all(|edge| self.archive.of(*edge).is_empty());
        let wanted: BTreeSet<Edge> = self.goals.iter().filter(is_unmet).flatten().copied().collect();
        let mut owned = vec![BTreeSet::new(); subjects.len()];
        let mut callers: BTreeMap<Edge, Vec<(f64, usize, usize)>> = BTreeMap::new();
        let mut has_work = vec![false; subjects.len()];
        for (index, subject) in subjects.iter().enumerate() {
            has_work[index] = self.open_edges(subject).any(|edge| wanted.contains(&edge));
            for edge in self.open_edges(subject).filter(|_| has_work[index]) {
                if self.is_own(subject, edge) {
                    owned[index].insert(edge);
                } else if let Some((distance, _)) = subject.memory.nearest.get(&edge) {
                    callers.entry(edge).or_default().push((*distance, subject.reach.len(), index));
                }
            }
        }
        for (edge, mut nearest) in callers {
            nearest.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            for (_, _, index) in nearest.into_iter().take(CALLERS_OF_AN_EDGE) {
                owned[index].insert(edge);
            }
        }
        let assign = |((subject, owned), has_work): ((&Subject, BTreeSet<Edge>), bool)| {
            let is_needed = owned.iter().any(|edge| self.archive.of(*edge).is_empty());
            (has_work && subject.stalls < if is_needed { OWNER_PATIENCE } else { PATIENCE }).then_some(owned)
        };
        subjects.iter().zip(owned).zip(has_work).map(assign).collect()
    }

    fn merge(&mut self, gains: Gains) {
        gains.archive.candidates().iter().for_each(|candidate| self.archive.offer(candidate));
        self.blame.absorb(gains.blame);
        self.banned.extend(gains.repeats);
        gains.values.into_iter().for_each(|(ty, value)| self.pool.add(ty, value));
        gains.lender.into_iter().for_each(|lender| self.pool.add_lender(self.workshop.scope, lender));
        gains.mishaps.into_iter().for_each(|mishap| Mishap::merge(&mut self.mishaps, mishap));
        for (edge, reason) in gains.obstacles {
            // That an edge was taken and then went wrong says more than what blocked other runs.
            if matches!(reason, Reason::Unsafe(_) | Reason::Crashes(_))
                && !matches!(self.obstacles.get(&edge), Some(Reason::Unsafe(_)))
            {
                self.obstacles.insert(edge, reason);
            } else {
                self.obstacles.entry(edge).or_insert(reason);
            }
        }
    }

    fn is_own(&self, subject: &Subject, edge: Edge) -> bool {
        let program = self.workshop.scope.program;
        program.outermost(program[edge.site()].function) == subject.function
    }

    fn is_local(&self, edge: Edge) -> bool {
        let scope = self.workshop.scope;
        scope.program.package_of(scope.program[edge.site()].function) == scope.catalog.package
    }

    /// The edges in a function's reach that have no case yet, or none as natural as a call of it would be.
    fn open_edges(&self, subject: &Subject) -> impl Iterator<Item = Edge> {
        let is_public = self.workshop.scope.catalog[subject.callable].public;
        subject.reach.iter().copied().filter(move |edge| {
            !self.dead.contains(edge)
                && !self.abandoned.contains(edge)
                && self.archive.best(*edge).is_none_or(|(standing, cost)| match is_public {
                    true if self.is_own(subject, *edge) => {
                        standing.route > Route::Own || archive::is_cluttered(cost)
                    }
                    true => standing.route > Route::ThroughPublic && !self.hurried,
                    false => standing.route == Route::Setup,
                })
        })
    }

    /// The edges that a run counts for. One that leads to a target does not, if a panic came in between.
    pub fn standings(&self, case: &Case, run: &Observation) -> BTreeMap<Edge, Standing> {
        let mut edges = archive::standings(self.workshop.scope, case, run);
        if self.statements.iter().any(|(edge, _)| edges.contains_key(edge)) {
            let execution = symbolic::follow(self.workshop.scope, &self.workshop.analysis.links, case, run);
            let was_cut_short = execution.has_panicked || run.end != api::End::Returned;
            for (edge, _) in self
                .statements
                .iter()
                .filter(|(_, statement)| was_cut_short && !execution.statements.contains(statement))
            {
                edges.remove(edge);
            }
        }
        edges
    }

    /// Whether a hurried run may stop, with these cases as well as its own.
    fn is_met_by(&self, more: &Archive) -> bool {
        let is_taken = |edge: &Edge| !self.archive.of(*edge).is_empty() || !more.of(*edge).is_empty();
        self.hurried && self.goals.iter().all(|goal| goal.iter().any(is_taken))
    }

    /// Gives the functions that reach these edges, which have lost their cases, a few more turns.
    pub fn reopen(&mut self, edges: &BTreeSet<Edge>) {
        for subject in
            self.subjects.iter_mut().filter(|subject| subject.reach.iter().any(|edge| edges.contains(edge)))
        {
            subject.stalls = subject.stalls.min(1);
        }
    }

    /// Makes ordinary values for a function's cases.
    pub fn factory(&self, case: &Case) -> Option<Factory<'_>> {
        let subject = self.subjects.iter().find(|subject| subject.callable == case.callable)?;
        Some(Factory::new(
            self.workshop.scope,
            &self.workshop.makers,
            &subject.words,
            &self.pool,
            subject.random.clone(),
        ))
    }

    /// Whether any function that a test can call leads to the edge.
    pub fn may_reach(&self, edge: Edge) -> bool {
        self.subjects.iter().any(|subject| subject.reach.contains(&edge))
    }

    /// Whether any run has taken the edge, even one that could not be a test.
    pub fn has_run(&self, edge: Edge) -> bool {
        let memories = self.subjects.iter().map(|subject| &subject.memory);
        memories
            .into_iter()
            .any(|memory| memory.counts.contains_key(&edge) || memory.failed_counts.contains_key(&edge))
    }

    /// Every case that did something new in a call of the function.
    pub fn cases_of(&self, function: FunctionId) -> impl Iterator<Item = &Case> {
        self.leads_of(function).map(|lead| &lead.case)
    }

    pub fn leads_of(&self, function: FunctionId) -> impl Iterator<Item = &Lead> {
        let subjects = self.subjects.iter().filter(move |subject| subject.function == function);
        subjects.flat_map(|subject| &subject.memory.parents).map(|parent| &parent.lead)
    }
}
