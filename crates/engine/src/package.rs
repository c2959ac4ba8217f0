//! The work on one package: explore, prove, select, and have the tests written and verified.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use api::{Finding, Progress, Project, Reason, Result, Suite, Test, TestFile, TestReport, Verdict, Warning};
use ir::{Edge, FunctionId, PackageId};

use crate::ask::Consultant;
use crate::existing::Seeding;
use crate::explore::{Explorer, Goal, Mishap};
use crate::keeping::Notebook;
use crate::proofs::Proofs;
use crate::select::{Selection, Tally};
use crate::target::Aim;
use crate::workshop::{Analysis, Workshop, contained};
use crate::{detail, lost, provenance};

/// Proofs wait for this many rounds, which leave few edges to try.
const ROUNDS_BEFORE_PROOFS: u32 = 2;
/// How much of a package's budget they may take.
const PROOF_SHARE: f64 = 0.15;
const LEAST_PROOF_TIME: Duration = Duration::from_secs(1);
/// What minimising may take on top of a budget that exploring has used up.
const MINIMISING_SHARE: f64 = 0.33;
/// How much of the time that exploring leaves may go to mutants, while other packages wait to be explored.
const MUTANT_SHARE: f64 = 0.33;
/// Exploring leaves at most this much of its budget to mutants, once it has gone for that much of it without
/// meeting one more goal in so many.
const YIELDED_SHARE: f64 = 0.5;
const STALLED_SHARE: f64 = 0.15;
const GOALS_TO_A_GAIN: usize = 100;
/// For each job. A package with more is pressed for time.
const GOALS_FOR_A_SECOND: f64 = 6.0;
const EARLY_ROUND_SHARE: f64 = 0.5;
const ROUND_SHARE: f64 = 0.25;
/// How often edges that lost their cases are explored again, and how often rejected tests are replaced.
const MOST_RETRIES: usize = 2;

pub struct Job<'a> {
    pub project: &'a dyn Project,
    pub analysis: &'a Analysis,
    pub package: PackageId,
    pub goals: Vec<Goal>,
    /// With none, every goal is worth its most natural case.
    pub aims: &'a [Aim],
    /// The edges that existing tests take.
    pub covered: &'a BTreeSet<Edge>,
    pub captures: &'a [traffic::Capture],
    pub budget: Duration,
    /// Whether no other package could use the time that it leaves.
    pub is_last: bool,
    pub notebook: Option<Notebook>,
    pub progress: &'a dyn Progress,
    /// The branches covered in other packages, and all the branches of the run.
    pub tally: (usize, usize),
}

#[derive(Default)]
pub struct Outcome {
    pub files: Vec<TestFile>,
    /// Each with the edges that it takes.
    pub tests: Vec<(TestReport, BTreeSet<Edge>)>,
    pub reasons: BTreeMap<Edge, Reason>,
    pub misses: BTreeMap<Edge, api::NearMiss>,
    pub findings: Vec<Finding>,
    pub warnings: Vec<Warning>,
    pub mutants: api::MutantReport,
    /// With the time for mutants.
    pub time_exploring: Duration,
}

impl Job<'_> {
    pub fn run(self, proofs: &mut Proofs, mut model: Option<&mut Consultant>) -> Result<Outcome> {
        let (program, name) = (self.project.program(), &self.project.program()[self.package].path);
        self.progress.stage(&format!("building {name}"));
        self.project.expect_tests(self.package);
        let harness = self.project.harness(self.package)?;
        let workshop = Workshop::new(self.analysis, program, &*harness);
        let recorded = self
            .captures
            .iter()
            .flat_map(|capture| traffic::seeds(capture, program, harness.catalog()))
            .collect();
        let mut explorer = Explorer::new(&workshop, self.goals.clone(), !self.aims.is_empty(), recorded);
        explorer.is_pressed = self.is_pressed();
        explorer.has_traffic = !self.captures.is_empty();
        explorer.pool.recorded = traffic::Values::new(self.captures, workshop.scope);
        explorer.statements = self.aims.iter().flat_map(Aim::statement_by_edge).collect();
        let (mut outcome, mut selection) = (Outcome::default(), Selection::default());
        explorer.notebook = self.notebook.as_ref();
        if let Some(notebook) = &self.notebook
            && let Some(spent) = notebook.resume(&mut explorer, self.budget)?
        {
            self.progress.stage(&format!("resuming {name} from the inputs that an earlier run found"));
            outcome.time_exploring = spent;
        }
        let mut seeding = Seeding::new(self.project, self.progress, self.budget);
        for _ in 0..=MOST_RETRIES {
            self.progress.stage(&format!("exploring {name}"));
            let start = Instant::now();
            self.explore(
                &mut explorer,
                proofs,
                &mut seeding,
                start + self.budget.saturating_sub(outcome.time_exploring),
            )?;
            outcome.time_exploring += start.elapsed().saturating_sub(std::mem::take(&mut seeding.pause));
            outcome.warnings.extend(seeding.warning.take());
            self.notebook.iter().for_each(|notebook| notebook.flush(&explorer));
            self.progress.stage(&format!("choosing tests for {name}"));
            selection.time_to_minimise = explorer.out_of_time.then(|| self.budget.mul_f64(MINIMISING_SHARE));
            let lost = selection.extend(&mut explorer)?;
            if lost.is_empty() || explorer.out_of_time {
                break;
            }
            explorer.reopen(&lost);
        }
        explorer.dead.clone_from(&proofs.edges);
        if model.as_mut().is_some_and(|model| model.ask_for_cases(&mut explorer)) {
            selection.extend(&mut explorer)?;
        }
        let tally = self.harden(&explorer, &mut selection, &mut outcome);
        self.progress.stage(&format!("verifying tests for {name}"));
        self.emit(&mut explorer, &mut selection, &mut outcome)?;
        detail::trace_tests(&explorer, self.project, &selection.chosen, &mut outcome);
        outcome.mutants = tally.report(program, &selection.chosen);
        if let Some(model) = model {
            model.ask_for_tests(&explorer, &mut outcome);
        }
        lost::blame_masking(&mut explorer, self.captures);
        let taken: BTreeSet<Edge> = outcome.tests.iter().flat_map(|(_, edges)| edges).copied().collect();
        let open =
            self.goals.iter().flatten().filter(|edge| !taken.contains(edge) && !proofs.edges.contains(edge));
        outcome.reasons = open.map(|edge| (*edge, crate::reasons::reason(&explorer, *edge))).collect();
        outcome.misses = detail::near_misses(&explorer, self.project, outcome.reasons.keys().copied());
        outcome.findings = Mishap::findings(&explorer.mishaps, &workshop, self.project);
        let warn = |function: FunctionId, message: String| Warning {
            subject: program[function].key.clone(),
            message,
        };
        outcome.warnings.extend(
            explorer
                .failures
                .iter()
                .map(|(function, error)| warn(*function, format!("exploring stopped: {error}"))),
        );
        let contradicted = proofs
            .edges
            .iter()
            .filter(|edge| explorer.has_run(**edge) || self.covered.contains(edge) || taken.contains(edge));
        for function in contradicted.map(|edge| program[edge.site()].function).collect::<BTreeSet<_>>() {
            proofs.retract(program, function);
            outcome.warnings.push(warn(function, "a run took a branch that was proved unreachable; this is a bug in Pathsmith, please report it".to_owned()));
        }
        if !self.is_last {
            workshop.hand_on_runners();
        }
        Ok(outcome)
    }

    fn explore(
        &self,
        explorer: &mut Explorer,
        proofs: &mut Proofs,
        seeding: &mut Seeding,
        deadline: Instant,
    ) -> Result<()> {
        let program = self.project.program();
        seeding.offer(explorer, 0, true, deadline);
        let (mut last_gain, mut met_before) = ((0, Instant::now()), 0);
        for round in 1.. {
            explorer.dead.clone_from(&proofs.edges);
            let goes_on = explorer.round_within(deadline + seeding.pause, self.span_of_round(round))?;
            if self.aims.is_empty() && (round == ROUNDS_BEFORE_PROOFS || !goes_on) {
                let functions = program.function_ids().filter(|id| program.package_of(*id) == self.package);
                let functions = functions
                    .filter(|id| !self.analysis.left_out.contains(&program.outermost(*id)))
                    .filter(|id| self.analysis.focus.iter().all(|it| it.holds(program, *id)))
                    .collect();
                let is_open = |edge| {
                    !self.covered.contains(&edge)
                        && explorer.archive.of(edge).is_empty()
                        && !explorer.has_run(edge)
                };
                proofs.extend(
                    self.analysis,
                    program,
                    functions,
                    &is_open,
                    Instant::now() + self.budget.mul_f64(PROOF_SHARE).max(LEAST_PROOF_TIME),
                );
            }
            explorer.dead.clone_from(&proofs.edges);
            let mut goes_on = seeding.offer(explorer, round, goes_on, deadline) || goes_on;
            let met = self
                .goals
                .iter()
                .filter(|goal| goal.iter().any(|edge| !explorer.archive.of(*edge).is_empty()));
            let met = met.count();
            self.progress.covered(self.tally.0 + met, self.tally.1);
            let has_stalled = std::mem::replace(&mut met_before, met) == met && round > ROUNDS_BEFORE_PROOFS;
            if has_stalled || !goes_on {
                goes_on |= explorer.forage(deadline + seeding.pause)?;
            }
            if met > last_gain.0 + self.goals.len() / GOALS_TO_A_GAIN {
                last_gain = (met, Instant::now());
            }
            if goes_on && self.yields(last_gain.1, deadline + seeding.pause) {
                explorer.out_of_time = true;
                self.analysis.cut_short.store(true, Ordering::Relaxed);
            }
            if !goes_on || explorer.out_of_time {
                break;
            }
        }
        Ok(())
    }

    fn wants_mutants(&self) -> bool {
        !self.project.program().mutants.is_empty() && self.aims.is_empty()
    }

    /// Functions learn from each other only between rounds, and only then can exploring yield.
    fn span_of_round(&self, round: u32) -> Duration {
        match round {
            ..=ROUNDS_BEFORE_PROOFS if self.is_pressed() => self.budget.mul_f64(EARLY_ROUND_SHARE),
            ..=ROUNDS_BEFORE_PROOFS => Duration::MAX,
            _ if self.is_pressed() || self.wants_mutants() => self.budget.mul_f64(ROUND_SHARE),
            _ => Duration::MAX,
        }
    }

    fn is_pressed(&self) -> bool {
        self.aims.is_empty()
            && self.goals.len() as f64
                > GOALS_FOR_A_SECOND * self.budget.as_secs_f64() * self.analysis.jobs() as f64
    }

    fn yields(&self, last_gain: Instant, deadline: Instant) -> bool {
        self.wants_mutants()
            && last_gain.elapsed() > self.budget.mul_f64(STALLED_SHARE)
            && deadline.saturating_duration_since(Instant::now()) < self.budget.mul_f64(YIELDED_SHARE)
    }

    /// Spends on mutants the time that exploring has left. A fault in that costs none of the tests.
    fn harden(&self, explorer: &Explorer, selection: &mut Selection, outcome: &mut Outcome) -> Tally {
        let (program, start) = (self.project.program(), Instant::now());
        let name = &program[self.package].path;
        if !self.wants_mutants() {
            return Tally::default();
        }
        self.progress.stage(&format!("trying mutants of {name}"));
        let left = self.budget.saturating_sub(outcome.time_exploring);
        let time = if self.is_last { left } else { left.mul_f64(MUTANT_SHARE) };
        let tally = contained(|| selection.harden(explorer, self.project, time));
        outcome.time_exploring += start.elapsed();
        tally.unwrap_or_else(|error| {
            let message = format!("its mutants were not all tried: {error}");
            outcome.warnings.push(Warning { subject: name.clone(), message });
            Tally::default()
        })
    }

    fn emit(&self, explorer: &mut Explorer, selection: &mut Selection, outcome: &mut Outcome) -> Result<()> {
        let scope = explorer.workshop.scope;
        for retries_left in (0..=MOST_RETRIES).rev() {
            let tests: Vec<Test> = selection.chosen.iter().map(|chosen| chosen.test.clone()).collect();
            let Suite { files, verdicts, weakened } =
                crate::writing::suite(self.project, scope.catalog, &tests)?;
            (outcome.files, outcome.tests) = (files, Vec::new());
            weakened.into_iter().for_each(|index| selection.chosen[index].weaken());
            let mut lost = Vec::new();
            for (chosen, verdict) in std::mem::take(&mut selection.chosen).into_iter().zip(verdicts) {
                match verdict {
                    Verdict::Kept { file, name } => {
                        let function = scope.catalog[chosen.test.case.callable].function;
                        let function = function
                            .map_or_else(String::new, |function| scope.program[function].name.clone());
                        let values = provenance::values(
                            scope,
                            &chosen.test.case,
                            chosen.lead(),
                            &explorer.pool.recorded,
                        );
                        let (source, input, visits) = (chosen.test.source, None, Vec::new());
                        let report = TestReport { file, name, function, source, values, input, visits };
                        outcome.tests.push((report, chosen.edges.keys().copied().collect()));
                        selection.chosen.push(chosen);
                    }
                    Verdict::Rejected(reason) => {
                        Selection::reject(explorer, &chosen, &reason);
                        lost.extend(chosen.edges.into_keys());
                    }
                }
            }
            let standings = selection.standings();
            let is_goal = |edge: &Edge| self.goals.iter().any(|goal| goal.contains(edge));
            let can_be_regained = |edge: &Edge| {
                !standings.contains_key(edge) && !explorer.archive.of(*edge).is_empty() && is_goal(edge)
            };
            if retries_left == 0 || !lost.iter().any(can_be_regained) {
                break;
            }
            selection.extend(explorer)?;
        }
        Ok(())
    }
}
