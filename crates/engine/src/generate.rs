//! A whole run: package after package, then the report.

mod report;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use api::{Error, Progress, Project, REPORT_VERSION, Reason, Report, Result, TestFile, Warning};
use ir::{Edge, FileId, PackageId, Program};

use crate::ask::{Consultant, Model};
use crate::explore::Goal;
use crate::keeping::Ledger;
use crate::package::{Job, Outcome};
use crate::proofs::Proofs;
use crate::target::Aim;
use crate::workshop::{Analysis, contained};
use crate::{Options, census};

/// Of an equal share of the time that is left.
const LEAST_SHARE: f64 = 0.4;
/// Of its part of the whole budget, a package keeps this much however far the earlier ones have overrun theirs.
const RESERVED_SHARE: f64 = 0.5;

pub struct Generated {
    pub report: Report,
    /// New and verified, but not yet written.
    pub files: Vec<TestFile>,
}

impl Generated {
    /// What a run gives that has no code to look at.
    pub fn nothing(seed: u64) -> Self {
        let report = Report { version: REPORT_VERSION, seed, reproducible: true, ..Report::default() };
        Self { report, files: Vec::new() }
    }
}

struct Run<'a> {
    project: &'a dyn Project,
    program: &'a Program,
    analysis: Analysis,
    aims: Vec<Aim>,
    /// The edges that count, by file.
    branches: BTreeMap<FileId, Vec<Edge>>,
    covered_before: BTreeSet<Edge>,
    proofs: Proofs,
    total: Outcome,
    model: Option<Consultant<'a>>,
}

pub fn generate(project: &dyn Project, options: &Options, progress: &dyn Progress) -> Result<Generated> {
    generate_with(project, options, None, progress)
}

/// Like [`generate`], and asks the model about the branches that stay open.
pub fn generate_with(
    project: &dyn Project,
    options: &Options,
    model: Option<Model>,
    progress: &dyn Progress,
) -> Result<Generated> {
    let (start, program) = (Instant::now(), project.program());
    let mut run = Run {
        project,
        program,
        analysis: Analysis::for_run(program, options)?,
        aims: options.targets.iter().map(|target| Aim::new(program, target)).collect::<Result<_>>()?,
        branches: BTreeMap::new(),
        covered_before: BTreeSet::new(),
        proofs: Proofs::default(),
        total: Outcome { warnings: project.warnings(), ..Outcome::default() },
        model: model.map(|model| Consultant::new(model, project, progress)),
    };
    run.total.warnings.extend(options.captures.iter().flat_map(|capture| capture.warnings(program)));
    let aimed_at: Vec<FileId> = run.aims.iter().map(|aim| program[aim.function].file).collect();
    run.branches = census::branches(program, &run.analysis, &aimed_at);
    run.proofs.extend(
        &run.analysis,
        program,
        run.aims.iter().map(|aim| aim.function).collect(),
        &|_| true,
        Instant::now() + options.budget,
    );
    let ledger = run.explore(options, progress)?;
    progress.stage("applying the project's conventions");
    crate::conform::conform(project, &mut run.total);
    // A model that was in trouble is asked again.
    if !run.model.as_ref().is_some_and(Consultant::had_trouble) {
        ledger.close(&run.total, &run.proofs);
    }
    let mut report = run.report(start.elapsed());
    if let Some(model) = run.model {
        model.report(&run.total, &mut report);
    }
    Ok(Generated { report, files: run.total.files })
}

impl<'a> Run<'a> {
    fn is_dead(&self, aim: &Aim) -> bool {
        match aim.statement {
            Some(statement) => self.proofs.covers(aim.function, statement),
            None => aim.edges.iter().all(|edge| self.proofs.edges.contains(edge)),
        }
    }

    /// What a package still lacks.
    fn goals(&self, package: PackageId) -> Vec<Goal> {
        let mut goals: Vec<Goal> = if self.aims.is_empty() {
            let files = self.branches.iter().filter(|(file, _)| self.program[**file].package == package);
            files.flat_map(|(_, edges)| edges).map(|edge| vec![*edge]).collect()
        } else {
            let aims = self
                .aims
                .iter()
                .filter(|aim| self.program.package_of(aim.function) == package && !self.is_dead(aim));
            aims.map(|aim| aim.edges.clone()).collect()
        };
        goals.retain(|goal| !goal.is_empty() && !goal.iter().any(|edge| self.covered_before.contains(edge)));
        goals
    }

    fn explore(&mut self, options: &Options, progress: &dyn Progress) -> Result<Ledger<'a>> {
        let (program, project) = (self.program, self.project);
        let packages: Vec<PackageId> =
            program.package_ids().filter(|package| !self.goals(*package).is_empty()).collect();
        let all_goals: usize = packages.iter().map(|package| self.goals(*package).len()).sum();
        progress.stage("measuring the existing tests");
        let mut ledger =
            Ledger::open(options.keeper.clone(), program, packages.iter().map(|it| (*it, self.goals(*it))));
        let unknown: Vec<PackageId> =
            packages.iter().copied().filter(|it| !ledger.is_measured(*it)).collect();
        let (mut covered, unmeasured) = census::covered(project, &self.analysis, &unknown);
        ledger.share_coverage(&mut covered, &unmeasured);
        self.analysis.focus.iter_mut().for_each(|focus| focus.missed.retain(|it| !covered.contains(it)));
        self.covered_before = covered;
        self.total.warnings.extend(unmeasured);
        let finished = self.restore(&ledger, progress);
        let mut plan: Vec<(PackageId, Vec<Goal>)> =
            packages.into_iter().map(|package| (package, self.goals(package))).collect();
        plan.retain(|(package, goals)| !goals.is_empty() && !finished.contains(package));
        // Small packages go first, so that the time they leave goes to the large ones.
        plan.sort_by_key(|(_, goals)| goals.len());
        let mut goals_left: usize = plan.iter().map(|(_, goals)| goals.len()).sum();
        let (goals_at_start, time_at_start) = (goals_left, self.time_left(options));
        let (mut met, mut failures, count) =
            ((all_goals - goals_left).saturating_sub(self.total.reasons.len()), Vec::new(), plan.len());
        for (done, (package, goals)) in plan.into_iter().enumerate() {
            // However small a package is, its runner has to warm up.
            let share = (goals.len() as f64 / goals_left as f64).max(LEAST_SHARE / (count - done) as f64);
            goals_left -= goals.len();
            let reserved = time_at_start.mul_f64(RESERVED_SHARE * goals.len() as f64 / goals_at_start as f64);
            self.model.iter_mut().for_each(|model| model.allot(share));
            let job = Job {
                project,
                analysis: &self.analysis,
                package,
                goals: goals.clone(),
                aims: &self.aims,
                covered: &self.covered_before,
                captures: &options.captures,
                budget: self.time_left(options).mul_f64(share).max(reserved),
                is_last: goals_left == 0,
                notebook: ledger.notebook(package),
                progress,
                tally: (met, all_goals),
            };
            let outcome = contained(|| job.run(&mut self.proofs, self.model.as_mut()));
            ledger.finish(
                package,
                outcome.as_ref().ok(),
                &self.proofs,
                self.analysis.cut_short.load(Ordering::Relaxed),
            );
            match outcome {
                Ok(outcome) => {
                    let is_taken = |edge: &Edge| outcome.tests.iter().any(|(_, edges)| edges.contains(edge));
                    met += goals.iter().filter(|goal| goal.iter().any(is_taken)).count();
                    self.absorb(outcome);
                }
                Err(error) => {
                    self.total.reasons.extend(
                        goals.iter().flatten().map(|edge| (*edge, Reason::PackageFailed(error.to_string()))),
                    );
                    self.warn(package, format!("no tests were written: {error}"));
                    failures.push(error);
                }
            }
        }
        let all_failed: Option<Error> =
            (failures.len() == count + finished.len()).then(|| failures.pop()).flatten();
        all_failed.map_or(Ok(ledger), Err)
    }

    fn time_left(&self, options: &Options) -> Duration {
        options.budget.saturating_sub(self.total.time_exploring)
    }

    /// Takes over what came of the packages that an earlier run finished, and gives those.
    fn restore(&mut self, ledger: &Ledger, progress: &dyn Progress) -> BTreeSet<PackageId> {
        let mut finished = BTreeSet::new();
        for (package, (outcome, was_cut_short)) in ledger.restore(&mut self.proofs) {
            progress.stage(&format!("reusing the earlier work on {}", self.program[package].path));
            self.analysis.cut_short.fetch_or(was_cut_short, Ordering::Relaxed);
            self.absorb(outcome);
            finished.insert(package);
        }
        finished
    }

    fn warn(&mut self, package: PackageId, message: String) {
        self.total.warnings.push(Warning { subject: self.program[package].path.clone(), message });
    }

    fn absorb(&mut self, outcome: Outcome) {
        self.total.files.extend(outcome.files);
        self.total.tests.extend(outcome.tests);
        self.total.reasons.extend(outcome.reasons);
        self.total.misses.extend(outcome.misses);
        self.total.findings.extend(outcome.findings);
        self.total.warnings.extend(outcome.warnings);
        crate::select::add_up(&mut self.total.mutants, outcome.mutants);
        self.total.time_exploring += outcome.time_exploring;
    }
}
