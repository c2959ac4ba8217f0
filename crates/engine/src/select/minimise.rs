//! Drops what a case does not need, and makes what the search mangled look ordinary again.

mod agree;
mod database;
mod outcome;
mod polish;
mod proposals;
mod service;
mod simplify;

use std::time::{Duration, Instant};

use api::{Case, Depth, Observation, Part, Place, Result, Slot, Value};

use crate::explore::Lead;
use crate::inputs::database::in_answer;
use crate::inputs::{CLUTTERED, Factory, cost, is_service};
use crate::workshop::Bench;

/// The allowance for one case, in probes, counting this many for each run.
const MOST_WORK: u64 = 400_000;
const RUN_COST: u64 = 1000;
/// How much dearer a value may be for being the one that a function's other tests have.
const MODEL_BONUS: u32 = 12;
/// A service's case starts with far more than it needs, so it gets this long even in a hurry.
const LEAST_TIME_FOR_A_SERVICE: Duration = Duration::from_millis(400);

/// Says whether a simpler case still does what no single run shows, and how many runs it took to find out.
pub type Keeps<'k> = dyn Fn(&mut Bench, &Case) -> Result<(bool, u64)> + Sync + 'k;

struct Minimiser<'m, 'b, 'f> {
    bench: &'m mut Bench<'b>,
    factory: &'m mut Factory<'f>,
    is_wanted: &'m dyn Fn(&Case, &Observation) -> bool,
    keeps: Option<&'m Keeps<'m>>,
    /// What the case descends from. A recorded value may be dropped, but never replaced.
    record: Option<&'m Case>,
    case: Case,
    run: Observation,
    work: u64,
    deadline: Option<Instant>,
}

/// What a simpler case must keep, besides its edges.
#[derive(Clone, Copy, PartialEq)]
enum Keep {
    Edges,
    Outcome,
}

/// `model` is an ordinary case that all of a function's tests share as much of as they can.
pub fn minimise(
    bench: &mut Bench,
    factory: &mut Factory,
    lead: &Lead,
    model: &Case,
    is_wanted: &dyn Fn(&Case, &Observation) -> bool,
    deadline: Option<Instant>,
) -> Result<Case> {
    minimise_keeping(bench, factory, lead, model, is_wanted, None, deadline)
}

pub fn minimise_keeping(
    bench: &mut Bench,
    factory: &mut Factory,
    lead: &Lead,
    model: &Case,
    is_wanted: &dyn Fn(&Case, &Observation) -> bool,
    keeps: Option<&Keeps>,
    deadline: Option<Instant>,
) -> Result<Case> {
    let run = bench.run_one(&lead.case, Depth::Full)?;
    let is_service = is_service(factory.scope, &lead.case);
    let least = Instant::now() + if is_service { LEAST_TIME_FOR_A_SERVICE } else { Duration::ZERO };
    let mut minimiser = Minimiser {
        bench,
        factory,
        is_wanted,
        keeps,
        record: lead.record.as_deref(),
        case: lead.case.clone(),
        run,
        work: 0,
        deadline: deadline.map(|deadline| deadline.max(least)),
    };
    minimiser.factory.complete_scripts(&mut minimiser.case);
    for global in lead.case.globals.keys() {
        let mut case = minimiser.case.clone();
        case.globals.remove(global);
        minimiser.accept(case, Keep::Edges)?;
    }
    if lead.record.is_none() && !is_service {
        minimiser.strip()?;
    }
    minimiser.conform(&lead.record.as_ref().map_or_else(|| model.clone(), |it| it.completed_from(model)))?;
    if is_service {
        minimiser.drop_unused_answers()?;
        minimiser.drop_idle_setters()?;
    }
    let mut next = 0;
    while !minimiser.is_spent()
        && let Some(slot) = minimiser.factory.scope.slots(&minimiser.case).into_iter().nth(next)
    {
        while !minimiser.is_spent() && minimiser.simplify(&slot)? {}
        next += 1;
    }
    if lead.source != api::Source::Traffic {
        minimiser.polish()?;
    }
    Ok(minimiser.case)
}

impl Minimiser<'_, '_, '_> {
    fn is_spent(&self) -> bool {
        self.work >= MOST_WORK || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn fake_among<'s, 'p>(&self, slots: &'s [Slot<'p>], id: u32) -> Option<&'s Slot<'p>> {
        slots.iter().find(|slot| matches!(self.case.at(&slot.place), Value::Fake(fake) if fake.id == id))
    }

    /// Runs the case, and goes on from it if it keeps all that it must.
    fn accept(&mut self, mut case: Case, keep: Keep) -> Result<bool> {
        self.factory.mend(&mut case);
        if case == self.case
            || !self.factory.scope.is_faithful(case.callable, &case.args)
            || self.is_spent()
            || self.loses_database(&case)
        {
            return Ok(false);
        }
        // A traced run is cut off much sooner, should the change make the code crawl.
        let traced = self.bench.run_one(&case, Depth::Trace)?;
        self.work += RUN_COST + traced.work + if traced.end.is_hazard() { MOST_WORK / 3 } else { 0 };
        if !(self.is_wanted)(&case, &traced) {
            return Ok(false);
        }
        let run = self.bench.run_one(&case, Depth::Full)?;
        let (Some(old), Some(new)) = (&self.run.effects, &run.effects) else { return Ok(false) };
        // A case that succeeded should not turn into one that fails.
        let is_kept = (self.is_wanted)(&case, &run)
            && new.dirtied.len() <= old.dirtied.len()
            && (run.end == api::End::Returned || self.run.end != api::End::Returned)
            && (old.has_failed() || !new.has_failed())
            && (keep == Keep::Edges || outcome::is_same(&self.run, &run));
        if let Some(keeps) = self.keeps.filter(|_| is_kept) {
            let (holds, runs) = keeps(self.bench, &case)?;
            self.work += runs * RUN_COST / 4;
            if !holds {
                return Ok(false);
            }
        }
        if is_kept {
            (self.case, self.run) = (case, run);
        }
        Ok(is_kept)
    }

    /// Drops all optional calls from each argument of a cluttered case in one step, which shortens every later one.
    fn strip(&mut self) -> Result<()> {
        let (scope, count) = (self.factory.scope, self.case.args.len());
        for places in std::iter::once(0..count).chain((0..count).map(|at| at..at + 1)) {
            let mut case = self.case.clone();
            let is_cluttered = cost(scope, &case) > CLUTTERED;
            for arg in case.args[places].iter_mut().filter(|_| is_cluttered) {
                arg.walk_mut(&mut |value| {
                    if let Value::Prepared(inner, calls) = value {
                        calls.retain(|call| self.is_essential(call));
                        if calls.is_empty() {
                            *value = std::mem::take(inner);
                        }
                    }
                });
            }
            self.accept(case, Keep::Edges)?;
        }
        Ok(())
    }

    fn is_essential(&self, call: &api::Invocation) -> bool {
        self.factory.scope.catalog[call.callable].form == api::Form::Initializer
            || self.factory.is_wiring(call.callable)
    }

    /// Takes the model's value wherever that is no harder to read, so that tests differ only where it matters.
    fn conform(&mut self, model: &Case) -> Result<()> {
        let scope = self.factory.scope;
        for slot in scope
            .slots(model)
            .into_iter()
            .filter(|slot| match in_answer(&slot.place) {
                Some(depth) => depth == 0,
                None => slot.place.parts.len() <= 3 || self.record.is_some(),
            })
            .collect::<Vec<_>>()
        {
            let has_place =
                scope.slots(&self.case).iter().any(|own| own.place == slot.place && own.ty == slot.ty);
            let mut case = self.case.clone();
            case.set(&slot.place, model.at(&slot.place).clone());
            let is_no_worse =
                cost(scope, &case) <= cost(scope, &self.case) + MODEL_BONUS || self.record.is_some();
            if has_place && is_no_worse && (self.record.is_some() || *model.at(&slot.place) != Value::Zero) {
                self.accept(case, Keep::Edges)?;
            }
        }
        Ok(())
    }

    fn first_accepted(&mut self, place: &Place, options: Vec<(Value, Keep)>) -> Result<bool> {
        for (value, keep) in options {
            let mut case = self.case.clone();
            case.set(place, value);
            if let (Some(Part::Field(index)), Value::Zero) = (place.parts.last(), case.at(place))
                && let Some(Value::Struct(fields)) = place.outer().and_then(|outer| case.at_mut(&outer))
            {
                fields.remove(index);
            }
            if self.accept(case, keep)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
