//! One function's share of a round: replay, solve, search, and learn from every run.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::time::Instant;

use api::{Case, Depth, End, Observation, Reason, Result, Source, Value};
use ir::{Edge, GlobalId, TypeId};
use rand::Rng;
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use super::archive::{Archive, Candidate, INVENTED, Lead, Route, is_cluttered, standing};
use super::blame::{Blame, helpers};
use super::distance::distance;
use super::patch::Need;
use super::subject::{Memory, Parent, RETURNED, Subject};
use super::{Explorer, Mishap};
use crate::Technique;
use crate::inputs::{self, Factory};
use crate::select::isolate;
use crate::workshop::{Bench, Workshop};

const ORDINARY_SEEDS: usize = 12;
const SEEDS_WITH_TWINS: usize = 3;
const MOST_ANSWER_ROUNDS: usize = 4;
const MOST_PARENTS: usize = 300;
const MOST_HINTS: usize = 24;
const MOST_UNSOLVED: usize = 200;
/// Of a turn that is short of time. Following a long run can cost as much as a hundred others.
const SOLVER_SHARE: f64 = 0.35;
/// What a run costs besides its probes, and what one costs that ends its process, both in probes.
pub const RUN_COST: u64 = 300;
const HAZARD_COST: u64 = 600_000;

/// What a turn hands back, to be merged in order.
#[derive(Default)]
pub struct Gains {
    pub archive: Archive,
    pub values: Vec<(TypeId, Value)>,
    pub lender: Option<inputs::Lender>,
    pub obstacles: BTreeMap<Edge, Reason>,
    pub mishaps: Vec<Mishap>,
    pub blame: Blame,
    /// Calls that the existing tests make, which no new test may repeat.
    pub repeats: BTreeSet<Case>,
    /// Whether it took an open edge.
    pub gained: bool,
}

pub struct Turn<'a, 'b> {
    pub workshop: &'a Workshop<'a>,
    pub explorer: &'a Explorer<'a>,
    pub bench: &'a mut Bench<'b>,
    pub factory: Factory<'a>,
    pub memory: &'a mut Memory,
    pub isolation: &'a mut BTreeMap<GlobalId, Value>,
    pub callable: api::CallableId,
    /// The edges that this turn tries to take.
    pub open: FxHashSet<Edge>,
    /// The open edges that no other function's cases are nearer to.
    pub owned: BTreeSet<Edge>,
    /// A first turn goes on with no edge left open, to look for crashes and for better cases.
    pub is_first: bool,
    pub stalls: u32,
    pub hazards: u32,
    /// The cost of the runs so far.
    pub spent: u64,
    pub deadline: Instant,
    pub gains: Gains,
    pub levers: FxHashMap<ir::SiteId, inputs::Levers<'a>>,
    /// How often the latest run took each edge.
    pub counts: FxHashMap<Edge, u32>,
}

pub fn take_turn(
    explorer: &Explorer,
    subject: &mut Subject,
    owned: BTreeSet<Edge>,
    deadline: Instant,
) -> Result<Gains> {
    let workshop = explorer.workshop;
    let (open, stake) = (explorer.open_edges(subject).collect(), explorer.stake(subject, &owned));
    workshop.with_bench(|bench| {
        let mut turn = Turn {
            workshop,
            explorer,
            bench,
            factory: Factory::new(
                workshop.scope,
                &workshop.makers,
                &subject.words,
                &explorer.pool,
                subject.random.clone(),
            ),
            memory: &mut subject.memory,
            isolation: &mut subject.isolation,
            callable: subject.callable,
            open,
            owned,
            is_first: subject.turns == 0,
            stalls: subject.stalls,
            hazards: subject.hazards,
            spent: 0,
            deadline,
            gains: Gains::default(),
            levers: FxHashMap::default(),
            counts: FxHashMap::default(),
        };
        if let Some(replay) = subject.replay.take() {
            return turn.replay(replay).map(|()| turn.gains);
        }
        if subject.turns == 0 {
            turn.start(std::mem::take(&mut subject.recorded))?;
        }
        turn.take_up(std::mem::take(&mut subject.suggested))?;
        if workshop.analysis.uses(Technique::Solver) {
            turn.deadline =
                Instant::now() + deadline.saturating_duration_since(Instant::now()).mul_f64(SOLVER_SHARE);
            turn.solve()?;
            turn.deadline = deadline;
        }
        turn.patch(Need::Failures)?;
        if workshop.analysis.uses(Technique::Search) {
            turn.search(stake)?;
        }
        turn.patch(Need::LastResort)?;
        turn.harvest()?;
        (subject.random, subject.hazards) = (turn.factory.random, turn.hazards);
        subject.turns += 1;
        subject.stalls = if turn.gains.gained { 0 } else { subject.stalls + 1 };
        Ok(turn.gains)
    })
}

/// One bit for each of 1, 2, 3, 4 to 7, 8 to 15 and so on.
fn count_class(count: u32) -> u16 {
    1 << if count < 4 { count } else { count.ilog2() + 2 }.min(8)
}

impl Turn<'_, '_> {
    pub fn is_over(&self) -> bool {
        let is_done = self.open.is_empty() && !self.is_first || self.explorer.is_met_by(&self.gains.archive);
        let is_late = !is_done && Instant::now() >= self.deadline;
        self.workshop.analysis.cut_short.fetch_or(is_late, std::sync::atomic::Ordering::Relaxed);
        is_done || is_late
    }

    fn start(&mut self, recorded: Vec<Case>) -> Result<()> {
        let mut ordinary: Vec<Case> = (0..ORDINARY_SEEDS).map(|_| self.factory.case(self.callable)).collect();
        ordinary.dedup();
        let is_quick = !self.bench.run_one(&ordinary[0], Depth::Trace)?.end.is_hazard();
        if is_quick
            && let Some(isolated) = isolate(self.bench, &mut self.factory, &ordinary[0], &|_, _| true)?
        {
            self.isolation.clone_from(&isolated.globals);
        }
        if is_quick {
            ordinary.iter_mut().try_for_each(|case| self.answer_calls(case))?;
        }
        let replay = |(record, other): (Case, &Case)| Lead {
            case: record.completed_from(other),
            record: Some(Arc::new(record)),
            source: Source::Traffic,
        };
        self.attempt(recorded.into_iter().zip(ordinary.iter().cycle()).map(replay).collect())?;
        let replaced: Vec<Case> =
            ordinary.iter().filter_map(|case| self.factory.with_stand_ins(case)).collect();
        let twins: Vec<Case> = ordinary
            .iter()
            .take(SEEDS_WITH_TWINS)
            .flat_map(|it| self.factory.with_receiver_twice(it))
            .collect();
        for case in replaced.into_iter().chain(ordinary).chain(twins) {
            if self.hazards < 2 {
                self.attempt(vec![Lead { case, source: Source::Search, record: None }])?;
            }
        }
        Ok(())
    }

    /// Runs the case to see what a library asks of its fakes. Each answer may lead to another call.
    pub fn answer_calls(&mut self, case: &mut Case) -> Result<()> {
        for _ in 0..if self.factory.has_unseen_calls() { MOST_ANSWER_ROUNDS } else { 0 } {
            let mut calls = self.bench.run_one(case, Depth::Full)?.effects.unwrap_or_default().calls;
            calls.retain(|call| self.factory.is_unseen(&call.method));
            if !self.factory.answer_calls(case, &calls) {
                break;
            }
        }
        Ok(())
    }

    /// Runs the cases, and says of each whether it was a hazard.
    pub fn attempt(&mut self, mut leads: Vec<Lead>) -> Result<Vec<bool>> {
        for lead in &mut leads {
            for (global, value) in self.isolation.iter() {
                lead.case.globals.entry(*global).or_insert_with(|| value.clone());
            }
            lead.case.number_fakes();
        }
        let (cases, origins): (Vec<Case>, Vec<_>) =
            leads.into_iter().map(|lead| (lead.case, (lead.source, lead.record))).unzip();
        let runs = self.bench.run(&cases, Depth::Trace)?;
        let leads =
            cases.into_iter().zip(origins).map(|(case, (source, record))| Lead { case, source, record });
        leads.zip(&runs).for_each(|(lead, run)| self.learn(lead, run));
        Ok(runs.iter().map(|run| run.end.is_hazard()).collect())
    }

    fn learn(&mut self, lead: Lead, run: &Observation) {
        if !self.workshop.scope.is_faithful(lead.case.callable, &lead.case.args) {
            self.spent += RUN_COST + run.work;
            return;
        }
        let is_hazard = run.end.is_hazard();
        self.gains.blame.note(&lead.case, is_hazard);
        self.hazards += u32::from(is_hazard);
        self.spent += RUN_COST + run.work + HAZARD_COST * u64::from(is_hazard);
        self.counts.clear();
        for edge in run.edges().skip(run.call_start) {
            *self.counts.entry(edge).or_default() += 1;
        }
        let is_testable = run.end.is_testable();
        let (mut is_new, returned) = (false, if run.end == End::Returned { RETURNED } else { 0 });
        for (edge, count) in &self.counts {
            let class = if is_testable { count_class(*count) | returned } else { 1 };
            let known = if is_testable { &mut self.memory.counts } else { &mut self.memory.failed_counts };
            let classes = known.entry(*edge).or_default();
            is_new |= *classes & class != class;
            *classes |= class;
        }
        if is_testable {
            self.consider(&lead, run);
        } else {
            self.note_failure(&lead, run, is_new);
        }
        if is_hazard || matches!(run.end, End::SetupFailed(_)) {
            return;
        }
        if run.end != End::Returned {
            self.note_wreck(&lead, run, is_new);
        }
        let (is_nearer, is_new_path) = self.measure(&lead, run);
        if is_new {
            let parent = self.parent(&lead, run);
            match self.memory.parents.len() {
                MOST_PARENTS => {
                    self.memory.parents[self.factory.random.random_range(0..MOST_PARENTS)] = parent
                }
                _ => self.memory.parents.push(parent),
            }
        }
        let unsolved = &mut self.memory.unsolved;
        if is_new && lead.source != Source::Search || is_nearer && lead.source == Source::Solver {
            unsolved.push_front(lead);
        } else if is_new || is_nearer || is_new_path && lead.source == Source::Solver {
            unsolved.push_back(lead);
        }
        // The oldest of the less promising half goes.
        if unsolved.len() > MOST_UNSOLVED {
            unsolved.remove(MOST_UNSOLVED / 2);
        }
    }

    /// Archives the case if it is the best yet for any edge.
    fn consider(&mut self, lead: &Lead, run: &Observation) {
        let scope = self.workshop.scope;
        // A recorded case beats one that was changed, and that beats any invented one.
        let cost = (run.work / 2000) as u32
            + match (lead.source, &lead.record) {
                (Source::Traffic, _) => inputs::cost(scope, &lead.case).min(INVENTED / 2 - 1),
                (_, Some(record)) => {
                    INVENTED / 2 + inputs::departure(record, &lead.case).min(INVENTED / 2 - 1)
                }
                (_, None) => INVENTED + inputs::cost(scope, &lead.case),
            };
        let is_better = |edge: &Edge| {
            let rank = Some((standing(scope, &lead.case, &run.end, *edge, true), cost));
            let known = [self.explorer.archive.best(*edge), self.gains.archive.best(*edge)];
            self.explorer.is_local(*edge) && known.into_iter().all(|known| known.is_none() || rank < known)
        };
        let setup = run.trace[..run.call_start.min(run.trace.len())].iter().map(|step| step.edge);
        let is_uncovered = |edge: Edge| {
            self.explorer.is_local(edge)
                && self.explorer.archive.best(edge).or(self.gains.archive.best(edge)).is_none()
        };
        if !self.counts.keys().any(is_better) && !setup.into_iter().any(is_uncovered)
            || self.explorer.banned.contains(&lead.case)
            || self.gains.repeats.contains(&lead.case)
        {
            return;
        }
        let candidate =
            Arc::new(Candidate { lead: lead.clone(), edges: self.explorer.standings(&lead.case, run), cost });
        for (edge, standing) in candidate.edges.iter().filter(|(_, standing)| standing.route != Route::Setup)
        {
            let known = [self.explorer.archive.best(*edge), self.gains.archive.best(*edge)]
                .into_iter()
                .flatten()
                .min();
            self.gains.gained |=
                self.open.contains(edge) && known.is_none_or(|(known, _)| standing.route < known.route);
            if !is_cluttered(cost) || !self.owned.contains(edge) || self.explorer.hurried {
                self.open.remove(edge);
                self.memory.nearest.remove(edge);
            }
        }
        self.gains.archive.offer(&candidate);
    }

    fn note_failure(&mut self, lead: &Lead, run: &Observation, is_new: bool) {
        if let Some(call) = inputs::database::missing_database(self.workshop.scope, &lead.case, run) {
            let reason = || Reason::NoSeam(ir::Origin::of_call(call).name);
            return self
                .gains
                .obstacles
                .extend(self.counts.keys().filter(|_| is_new).map(|it| (*it, reason())));
        }
        let reason = match &run.end {
            End::Unsafe(attempt) => Reason::Unsafe(attempt.clone()),
            End::Exited => Reason::Unsafe("exit the process".to_owned()),
            End::Hung => Reason::Crashes("it does not return".to_owned()),
            End::OutOfMemory => Reason::Crashes("out of memory".to_owned()),
            End::Panicked { message, .. } | End::Crashed(message) => Reason::Crashes(message.clone()),
            End::SetupFailed(why) => return self.note_failed_setup(why),
            End::Returned => return,
        };
        if is_new {
            self.gains.obstacles.extend(self.counts.keys().map(|edge| (*edge, reason.clone())));
        }
        Mishap::note(&mut self.gains.mishaps, self.workshop, &lead.case, run);
    }

    /// It is why the function is never entered, if no other case gets further.
    fn note_failed_setup(&mut self, why: &str) {
        let (scope, calls) = (self.workshop.scope, &self.workshop.analysis.calls);
        let edges =
            scope.catalog[self.callable].function.map_or(&[][..], |function| calls.edges_of(function));
        let entry = edges.iter().find(|edge| scope.program[edge.site()].kind == ir::SiteKind::Entry);
        if let Some(entry) = entry.filter(|entry| self.open.contains(entry)) {
            self.gains
                .obstacles
                .entry(*entry)
                .or_insert_with(|| Reason::Crashes(format!("before the call, {why}")));
        }
    }

    /// Whether the run came nearer to an open edge than any before, and whether by a new path.
    fn measure(&mut self, lead: &Lead, run: &Observation) -> (bool, bool) {
        let (mut is_nearer, mut is_new_path, mut path) = (false, false, FxHasher::default());
        let mut last_miss = None;
        for step in run.trace.iter().skip(run.call_start) {
            step.edge.hash(&mut path);
            let missed = step.edge.opposite();
            if !self.open.contains(&missed) {
                continue;
            }
            last_miss = Some(path.finish());
            let distance = distance(step.operands.as_ref());
            let best = self.memory.nearest.get(&missed).map_or(f64::INFINITY, |(best, _)| *best);
            is_nearer |= distance < best;
            // Drifting among equally near cases gets the search off a plateau.
            if distance < best
                || distance == best && run.end.is_testable() && self.factory.random.random_ratio(1, 16)
            {
                let mut parent = self.parent(lead, run);
                parent
                    .hints
                    .extend(std::iter::repeat_n(step.operands.clone(), 1 + parent.hints.len() / 2).flatten());
                self.memory.nearest.insert(missed, (distance, parent));
            }
        }
        if let Some(path) = last_miss.filter(|_| lead.source == Source::Solver) {
            is_new_path = self.memory.paths.insert(path);
        }
        (is_nearer, is_new_path)
    }

    pub(super) fn parent(&self, lead: &Lead, run: &Observation) -> Parent {
        let is_unseen = |step: &&api::Step| !self.memory.counts.contains_key(&step.edge.opposite());
        let (unseen, seen): (Vec<_>, Vec<_>) = run.trace.iter().rev().take(200).partition(is_unseen);
        let mut hints = Vec::new();
        for operands in
            unseen.into_iter().chain(seen.into_iter().take(4)).filter_map(|step| step.operands.as_ref())
        {
            if hints.len() < MOST_HINTS && !hints.contains(operands) {
                hints.push(operands.clone());
            }
        }
        Parent { lead: lead.clone(), hints }
    }

    pub fn has_suspect(&self, case: &Case) -> bool {
        helpers(case)
            .into_iter()
            .any(|helper| self.explorer.blame.suspects(helper) || self.gains.blame.suspects(helper))
    }
}
