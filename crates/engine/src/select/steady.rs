//! Saves a case that hangs on the clock or on chance: first by moving its times, then by patching those calls.

use std::collections::BTreeSet;

use api::{Case, Depth, Observation, Result, Scope, Value};
use ir::{Edge, GlobalId};

use super::stabilise::Agreement;
use crate::explore::Lead;
use crate::inputs::{FAR_TIMES, Factory, around_usual_time, is_near_time, spellings, time_slots};
use crate::workshop::{Bench, Workshop};

/// How many answers are drawn in search of one that keeps the case's edges.
const MOST_DRAWS: usize = 48;
/// An edge that chance still decides is unlikely to be taken this often in a row.
const REPEATS: usize = 6;

/// What the minimiser must leave as it is.
#[derive(Default)]
pub struct Steadiness {
    has_far_times: bool,
    patches: Vec<GlobalId>,
}

impl Steadiness {
    pub fn holds(&self, scope: Scope, case: &Case) -> bool {
        self.patches.iter().all(|global| case.globals.contains_key(global))
            && !(self.has_far_times && has_near_time(scope, case))
    }

    pub fn patches(&self) -> bool {
        !self.patches.is_empty()
    }
}

fn has_near_time(scope: Scope, case: &Case) -> bool {
    time_slots(scope, case).iter().any(|slot| is_near_time(case.at(&slot.place)))
}

/// Whether a refined case takes its edges every time, has something to assert, and will not expire.
pub fn is_steady(scope: Scope, refined: &Lead, agreement: &Agreement, purpose: &BTreeSet<Edge>) -> bool {
    let Some(effects) = agreement.expected.effects.as_ref().filter(|_| agreement.holds) else { return false };
    let says_nothing = !effects.results.is_empty()
        && effects.results.iter().all(|result| *result == Value::Unknown)
        && effects.calls.is_empty()
        && effects.before == effects.after;
    let may_expire = (effects.varies || agreement.heeds_clock)
        && refined.record.is_none()
        && has_near_time(scope, &refined.case);
    purpose.is_subset(&agreement.edges) && !says_nothing && !may_expire
}

/// Steadier forms of the case that keep its edges, the most natural first.
pub fn steadier(
    workshop: &Workshop,
    bench: &mut Bench,
    factory: &mut Factory,
    case: &Case,
    purpose: &BTreeSet<Edge>,
) -> Result<Vec<(Case, Steadiness)>> {
    let (scope, mut found) = (workshop.scope, Vec::new());
    let run = bench.run_one(case, Depth::Trace)?;
    let mut keeps_edges = |case: &Case| {
        let is_kept = |run: &Observation| run.end.is_testable() && purpose.is_subset(&run.edges().collect());
        Ok::<_, api::Error>(
            is_kept(&bench.run_one(case, Depth::Trace)?)
                && bench.run(&vec![case.clone(); REPEATS], Depth::Full)?.iter().all(is_kept),
        )
    };
    let mut moved = case.clone();
    for slot in time_slots(scope, case).iter().filter(|slot| is_near_time(case.at(&slot.place))) {
        for value in FAR_TIMES.into_iter().rev().flat_map(|seconds| spellings(scope, slot, seconds)) {
            let mut attempt = moved.clone();
            attempt.set(&slot.place, value);
            if keeps_edges(&attempt)? {
                moved = attempt;
                break;
            }
        }
    }
    if !has_near_time(scope, &moved) && moved != *case {
        found.push((moved, Steadiness { has_far_times: true, patches: Vec::new() }));
    }
    let mut patches = symbolic::follow(scope, &workshop.analysis.links, case, &run).unpatched;
    patches.extend(case.globals.keys());
    patches.retain(|global| scope.catalog.patches.contains(global));
    if patches.is_empty() {
        return Ok(found);
    }
    let mut options = around_usual_time(scope, &factory.patched(case, &patches));
    for draw in 0..MOST_DRAWS {
        factory.daring = if draw < 4 { 0.0 } else { 1.0 };
        options.push(factory.patched(case, &patches));
    }
    options.dedup();
    for patched in options.into_iter().filter(|it| scope.has_patch(it)) {
        if keeps_edges(&patched)? {
            patches.retain(|global| patched.globals.contains_key(global));
            found.push((patched, Steadiness { has_far_times: false, patches }));
            break;
        }
    }
    factory.daring = 0.0;
    Ok(found)
}
