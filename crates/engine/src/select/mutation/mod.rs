//! Tries the chosen tests on mutants, and makes up for those that they miss.

mod hunt;
mod judge;
mod keep;
mod observe;
mod precedents;
mod quarry;
mod sight;
mod tally;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use api::{Observation, Project, Result};
use hunt::{Catch, Hunt, Round};
use ir::{FunctionId, MutantId};
use judge::{Fate, Judge, Kill, Reach, Reveal};
pub use tally::{Tally, add_up};

use super::{Chosen, Selection};
use crate::explore::Explorer;

/// A mutant is tried on this many of the tests that it infects.
const MOST_TESTS: usize = 48;
const SURVEYED_AT_ONCE: usize = 64;
/// The solver costs most, so it waits until the easy survivors of every function are gone.
const ROUNDS: [Round; 4] = [
    Round { allowance: 10, solves: false },
    Round { allowance: 30, solves: true },
    Round { allowance: 120, solves: true },
    Round { allowance: 400, solves: true },
];
/// Most functions need little of a round, so one may take this many times an equal share of the time left.
const SLICE: f64 = 1.5;
/// The rest of the time is for minimising and stabilising what the search has found.
const HUNTING_SHARE: f64 = 0.7;

/// What a test does to mutants.
#[derive(Default)]
pub struct Marks {
    reach: Reach,
    /// Not all that it kills: a mutant is put down to one test.
    kills: BTreeMap<MutantId, Kill>,
    /// Whether it is there for those alone.
    pub is_extra: bool,
}

/// A run in which a mutant made a difference that the test at this place does not assert.
type Hidden = (usize, MutantId, Observation);

/// What the tests did to the mutants of one function.
#[derive(Default)]
struct Score {
    /// Each with the place of its test.
    kills: Vec<(usize, MutantId, Kill)>,
    survivors: Vec<MutantId>,
    /// Survivors that are not worth a search, because running them is unsafe.
    shunned: Vec<MutantId>,
    hidden: Vec<Hidden>,
    /// The tests that reach the mutants, the most direct first.
    tests: Vec<usize>,
}

impl Marks {
    pub fn has_kills(&self) -> bool {
        !self.kills.is_empty()
    }
}

impl Selection {
    /// Adds tests and assertions until no more mutants can be killed, or the time is up.
    pub fn harden(&mut self, explorer: &Explorer, project: &dyn Project, time: Duration) -> Result<Tally> {
        let (start, analysis) = (Instant::now(), explorer.workshop.analysis);
        let mut judge =
            Judge::new(project, explorer, quarry::of(explorer), start + time.mul_f64(HUNTING_SHARE));
        let mut tally = Tally::default();
        if self.chosen.is_empty() || judge.has_no_quarry() {
            return Ok(tally);
        }
        let (mut hunts, mut hidden) = (Vec::new(), Vec::new());
        for (function, mut score) in self.score(&judge)? {
            tally.tried.extend(
                score.kills.iter().map(|it| it.1).chain([&score.survivors[..], &score.shunned].concat()),
            );
            for (test, mutant, kill) in score.kills.drain(..) {
                self.chosen[test].marks.kills.insert(mutant, kill);
            }
            self.reveal(&judge, &score.hidden, &mut score.survivors, Reveal::Unchanged);
            hidden.extend(score.hidden.into_iter().filter(|it| score.survivors.contains(&it.1)));
            if !score.survivors.is_empty() {
                let tests = score.tests.iter().map(|test| &self.chosen[*test]);
                hunts.push(Hunt::new(explorer, function, score.survivors, tests));
            }
        }
        for round in ROUNDS {
            let live: Vec<&mut Hunt> =
                hunts.iter_mut().filter(|hunt| !hunt.is_over() && !judge.is_late()).collect();
            let share = (SLICE * analysis.jobs() as f64 / live.len().max(1) as f64).min(1.0);
            let slice = judge.deadline.saturating_duration_since(Instant::now()).mul_f64(share);
            let pursue = |hunt: &mut Hunt| match judge.is_late() {
                true => Ok(()),
                false => explorer
                    .workshop
                    .with_bench(|bench| hunt.pursue(&judge, bench, &self.chosen, round, slice)),
            };
            analysis.each(live, pursue).into_iter().collect::<Result<()>>()?;
        }
        // One slow query may have run on, and what has been caught is worth a little delay.
        judge.deadline = (start + time).max(Instant::now() + time.mul_f64(1.0 - HUNTING_SHARE));
        let catches: Vec<Catch> = hunts.into_iter().flat_map(|hunt| hunt.catches).collect();
        let is_free = |mutant: &MutantId| !catches.iter().any(|catch| catch.kills.contains(mutant));
        let mut survivors = hidden.iter().map(|it| it.1).filter(is_free).collect();
        self.reveal(&judge, &hidden, &mut survivors, Reveal::Private);
        self.keep(&judge, catches)?;
        explorer.workshop.end_runners_of_mutants();
        tally.out_of_time = judge.was_late.load(Ordering::Relaxed);
        analysis.cut_short.fetch_or(tally.out_of_time, Ordering::Relaxed);
        Ok(tally)
    }

    fn reveal(&mut self, judge: &Judge, hidden: &[Hidden], survivors: &mut Vec<MutantId>, what: Reveal) {
        for (test, mutant, run) in hidden {
            if survivors.contains(mutant)
                && !judge.is_late()
                && judge.reveal(&mut self.chosen[*test].test, run, what)
            {
                self.chosen[*test].marks.kills.insert(*mutant, Kill::ByAssertion);
                survivors.retain(|other| other != mutant);
            }
        }
    }

    /// Leaves out a function that there was no time to finish, so that its kills do not flatter the score.
    fn score(&mut self, judge: &Judge) -> Result<Vec<(FunctionId, Score)>> {
        let workshop = judge.explorer.workshop;
        let survey = |tests: &mut [Chosen]| {
            if !judge.is_late() {
                let cases: Vec<_> = tests.iter().map(|chosen| &chosen.test.case).collect();
                let surveys = workshop.with_bench(|bench| judge.survey(bench, &cases))?;
                tests.iter_mut().zip(surveys).for_each(|(chosen, (_, reach))| chosen.marks.reach = reach);
            }
            Ok(())
        };
        let surveys = workshop.analysis.each(self.chosen.chunks_mut(SURVEYED_AT_ONCE).collect(), survey);
        surveys.into_iter().collect::<Result<()>>()?;
        let mut functions: BTreeMap<FunctionId, (BTreeSet<MutantId>, Vec<usize>)> = BTreeMap::new();
        for (index, chosen) in self.chosen.iter().enumerate().filter(|_| !judge.is_late()) {
            for mutant in chosen.marks.reach.keys() {
                let (mutants, tests) = functions.entry(workshop.scope.program[*mutant].function).or_default();
                mutants.insert(*mutant);
                tests.extend((tests.last() != Some(&index)).then_some(index));
            }
        }
        let score = |(function, (mutants, mut tests)): (FunctionId, (BTreeSet<MutantId>, Vec<usize>))| {
            tests.sort_by_key(|index| {
                let Chosen { test, origin, .. } = &self.chosen[*index];
                (workshop.scope.catalog[test.case.callable].function != Some(function), origin.cost)
            });
            let score = Score { survivors: mutants.into_iter().collect(), tests, ..Score::default() };
            Ok(self.try_tests(judge, score)?.map(|score| (function, score)))
        };
        let scores = workshop.analysis.each(functions.into_iter().collect(), score);
        scores.into_iter().filter_map(Result::transpose).collect()
    }

    fn try_tests(&self, judge: &Judge, mut score: Score) -> Result<Option<Score>> {
        let mut tries: BTreeMap<MutantId, usize> = BTreeMap::new();
        for index in score.tests.clone() {
            let Chosen { test, marks, .. } = &self.chosen[index];
            let is_due =
                |it: &MutantId| marks.reach.get(it) == Some(&true) && tries.get(it) < Some(&MOST_TESTS);
            let due: Vec<MutantId> = score.survivors.iter().copied().filter(is_due).collect();
            if due.is_empty() {
                continue;
            } else if judge.is_late() {
                return Ok(None);
            }
            let trial = judge
                .explorer
                .workshop
                .with_bench(|bench| judge.try_on(bench, &test.case, Some(test), &due))?;
            for (mutant, fate) in trial.fates {
                *tries.entry(mutant).or_default() += 1;
                let is_settled = matches!(fate, Fate::Killed(_) | Fate::Unsafe);
                score.survivors.retain(|other| !is_settled || *other != mutant);
                match fate {
                    Fate::Killed(kill) => score.kills.push((index, mutant, kill)),
                    Fate::Unsafe => score.shunned.push(mutant),
                    Fate::Hidden(run) if score.hidden.iter().filter(|it| it.1 == mutant).count() < 2 => {
                        score.hidden.push((index, mutant, *run));
                    }
                    _ => {}
                }
            }
        }
        Ok(Some(score))
    }
}
