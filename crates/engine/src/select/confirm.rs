//! Makes a test of a picked case: isolates it, minimises it, and repeats it to see what holds.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use api::{Case, Depth, Observation, Reason, Result, Surroundings, Test};
use ir::{Edge, Program};

use super::minimise::minimise_keeping;
use super::mutation::Marks;
use super::stabilise::{self, Agreement};
use super::steady::{self, Steadiness};
use super::{Chosen, Pick, isolate};
use crate::explore::{Explorer, Lead, Standing};
use crate::workshop::Bench;

const LEAST_TIME_TO_MINIMISE: Duration = Duration::from_millis(20);
/// A run that is short of time stops repeating a slow case after both of these.
const TIME_TO_REPEAT: Duration = Duration::from_millis(100);
const LEAST_BATCHES: usize = 2;

/// What became of a case, or why it cannot be a test.
type Verdict<T> = std::result::Result<T, Reason>;

/// Minimises each pick, and repeats it warm, then in a fresh process, then backwards and elsewhere.
pub(super) fn confirm(
    explorer: &Explorer,
    picks: &[Pick],
    time: Option<Duration>,
) -> Result<Vec<Verdict<Chosen>>> {
    let workshop = explorer.workshop;
    let share = workshop.analysis.jobs() as f64 / picks.len() as f64;
    let (start, begun) = (Instant::now(), AtomicU32::new(0));
    // Most cases need far less than their share, and what they leave goes to those that need more.
    let allowance = |time: Duration| {
        let due = time.mul_f64(f64::from(begun.fetch_add(1, Ordering::Relaxed)) / picks.len() as f64);
        let saved = due.saturating_sub(start.elapsed());
        (time.mul_f64(share) + saved / 4).max(LEAST_TIME_TO_MINIMISE)
    };
    let refined =
        workshop.analysis.each(picks.iter().collect(), |pick| refine(explorer, pick, time.map(allowance)));
    let mut refined: Vec<Verdict<(Case, Agreement)>> = refined
        .into_iter()
        .map(|refined| refined.unwrap_or_else(|error| Err(Reason::PackageFailed(error.to_string()))))
        .collect();
    let forwards: Vec<Case> = refined.iter().flatten().map(|(case, _)| case.clone()).collect();
    let backwards: Vec<Case> = forwards.iter().rev().cloned().collect();
    workshop.end_runners_of_mutants();
    let mut passes = vec![(Surroundings::Here, forwards), (Surroundings::Elsewhere, backwards)];
    passes.retain(|(_, cases)| !cases.is_empty());
    let run_afresh = |(surroundings, cases): (_, Vec<Case>)| {
        let mut runs = workshop.fresh_bench(surroundings)?.run(&cases, Depth::Full)?;
        if surroundings == Surroundings::Elsewhere {
            runs.reverse();
        }
        Ok(runs)
    };
    for runs in workshop.analysis.each(passes, run_afresh) {
        refined.iter_mut().flatten().zip(runs?).for_each(|((_, agreement), run)| agreement.add(&run));
    }
    let chosen = |(pick, refined): (&Pick, Verdict<(Case, Agreement)>)| {
        let (case, Agreement { expected, edges: stable, holds, .. }) = refined?;
        let mut edges = explorer.standings(&case, &expected);
        edges.retain(|edge, _| stable.contains(edge));
        let (origin, source) = (pick.candidate.clone(), pick.candidate.lead.source);
        let test = Test { case, expected, purpose: Vec::new(), source, emphasis: Default::default() };
        holds.then(|| Chosen { test, edges, origin, marks: Marks::default() }).ok_or(Reason::Nondeterministic)
    };
    Ok(picks.iter().zip(refined).map(chosen).collect())
}

fn refine(explorer: &Explorer, pick: &Pick, time: Option<Duration>) -> Result<Verdict<(Case, Agreement)>> {
    let (workshop, lead) = (explorer.workshop, &pick.candidate.lead);
    let is_steady = |refined: &Verdict<(Case, Agreement)>| {
        refined.as_ref().is_ok_and(|(case, agreement)| {
            let refined = Lead { case: case.clone(), ..lead.clone() };
            steady::is_steady(workshop.scope, &refined, agreement, &pick.purpose)
        })
    };
    let plain = refine_lead(explorer, pick, lead, &Steadiness::default(), time)?;
    let Some(mut factory) = explorer.factory(&lead.case).filter(|_| !is_steady(&plain)) else {
        return Ok(plain);
    };
    let steadier = workshop
        .with_bench(|bench| steady::steadier(workshop, bench, &mut factory, &lead.case, &pick.purpose))?;
    for (case, steadiness) in steadier {
        let refined = refine_lead(explorer, pick, &Lead { case, ..lead.clone() }, &steadiness, time)?;
        if is_steady(&refined) {
            return Ok(refined);
        }
    }
    Ok(plain)
}

fn refine_lead(
    explorer: &Explorer,
    pick: &Pick,
    lead: &Lead,
    steadiness: &Steadiness,
    time: Option<Duration>,
) -> Result<Verdict<(Case, Agreement)>> {
    let workshop = explorer.workshop;
    let Some(mut factory) = explorer.factory(&lead.case) else { return Ok(Err(Reason::Nondeterministic)) };
    let model = factory.case(lead.case.callable);
    workshop.with_bench(|bench| {
        // An edge that hangs on chance should not cost the case its others.
        let mut purpose = pick.purpose.clone();
        for run in bench.run(&vec![lead.case.clone(); 2], Depth::Trace)? {
            let edges: BTreeSet<Edge> = run.edges().collect();
            purpose.retain(|edge| edges.contains(edge));
        }
        let is_wanted = |case: &Case, run: &Observation| {
            let edges = explorer.standings(case, run);
            let is_kept = |edge| {
                let before = pick.candidate.edges[edge];
                let allowed = Standing { patches: before.patches || steadiness.patches(), ..before };
                edges.get(edge).is_some_and(|now| *now <= allowed)
            };
            run.end.is_testable() && purpose.iter().all(is_kept) && steadiness.holds(workshop.scope, case)
        };
        let isolated =
            if purpose.is_empty() { None } else { isolate(bench, &mut factory, &lead.case, &is_wanted)? };
        let Some(case) = isolated else { return Ok(Err(Reason::Nondeterministic)) };
        let deadline = time.map(|time| Instant::now() + time);
        let (lead, keeps) = (Lead { case, ..lead.clone() }, pick.keeps.as_deref());
        let case = minimise_keeping(bench, &mut factory, &lead, &model, &is_wanted, keeps, deadline)?;
        let mut agreement = Agreement::new(workshop.scope.program, bench.run_one(&case, Depth::Full)?);
        if let Err(call) = agreement.doubt(workshop, &case) {
            return Ok(Err(Reason::NoSeam(call)));
        }
        repeat(bench, workshop.scope.program, &case, &mut agreement, &purpose, time.is_some())?;
        Ok(Ok((case, agreement)))
    })
}

/// Repeats the case warm, for as long as it may still serve its purpose.
fn repeat(
    bench: &mut Bench,
    program: &Program,
    case: &Case,
    agreement: &mut Agreement,
    purpose: &BTreeSet<Edge>,
    is_short_of_time: bool,
) -> Result<()> {
    let repeats = stabilise::repeats(program, &agreement.expected);
    let start = Instant::now();
    for (done, batch) in vec![case.clone(); repeats].chunks(8).enumerate() {
        let is_late = is_short_of_time && done >= LEAST_BATCHES && start.elapsed() > TIME_TO_REPEAT;
        if !is_late && agreement.holds && purpose.iter().any(|edge| agreement.edges.contains(edge)) {
            bench.run(batch, Depth::Full)?.iter().for_each(|run| agreement.add(run));
        }
    }
    Ok(())
}
