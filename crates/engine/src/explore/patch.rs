//! Gets past the calls that no input controls: by times far from today, and as a last resort by patches.

use std::hash::BuildHasher;

use api::{Case, Depth, Result, Source};
use ir::{Edge, GlobalId, Reach};
use rustc_hash::FxBuildHasher;
use symbolic::Cause;

use super::archive::Lead;
use super::subject::Parent;
use super::turn::Turn;
use crate::inputs::{FAR_TIMES, spellings, time_slots};

/// Each round gets past one more call on a path.
const MOST_ROUNDS: usize = 5;
const LEADS_IN_A_ROUND: usize = 12;
const MOST_LEADS: usize = 100;
const MOST_PATCHES: usize = 8;
const MOST_TIMES: usize = 8;
/// For one edge.
const MOST_MOVES: u32 = 4;

/// Which calls may be patched.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    /// Those to the outside, in runs that went wrong.
    Failures,
    /// Any, since nothing else has taken the edges that are left.
    LastResort,
}

impl Turn<'_, '_> {
    pub fn patch(&mut self, need: Need) -> Result<()> {
        for round in 0..MOST_ROUNDS {
            let is_untaken =
                |edge: &Edge| self.explorer.archive.best(*edge).or(self.gains.archive.best(*edge)).is_none();
            if self.memory.patches.is_empty() || !self.open.iter().any(is_untaken) || self.is_over() {
                break;
            }
            let mut variants = Vec::new();
            for lead in self.untried_leads() {
                variants.extend(self.variants(&lead, need)?);
            }
            // A run that hangs or dies is no lead, so what it may have called is patched blindly.
            if round == 0 && self.hazards > 0 && need == Need::Failures {
                let (case, patches) = (self.factory.case(self.callable), self.outside(&self.memory.patches));
                let case = self.factory.patched(&case, &patches);
                variants.push(Lead { case, source: Source::Search, record: None });
            }
            if variants.is_empty() {
                break;
            }
            self.attempt(variants.clone())?;
            // The same path may be open to change now, so these are leads even where they did nothing new.
            for lead in variants.into_iter().take(MOST_LEADS.saturating_sub(self.memory.parents.len())) {
                self.memory.unsolved.push_back(lead.clone());
                self.memory.parents.push(Parent { lead, hints: Vec::new() });
            }
            self.solve()?;
        }
        Ok(())
    }

    fn untried_leads(&self) -> Vec<Lead> {
        let nearest = self.memory.nearest.values().map(|(_, parent)| parent);
        let leads = self.memory.parents.iter().rev().chain(nearest).map(|parent| &parent.lead);
        let is_untried = |lead: &&Lead| !self.memory.tried.contains(&FxBuildHasher.hash_one(&lead.case));
        leads.filter(is_untried).take(LEADS_IN_A_ROUND).cloned().collect()
    }

    /// The lead with each call that it made patched, and with all of them.
    fn variants(&mut self, lead: &Lead, need: Need) -> Result<Vec<Lead>> {
        let (scope, run) = (self.workshop.scope, self.bench.run_one(&lead.case, Depth::Trace)?);
        if need == Need::Failures && run.end.is_testable()
            || !self.memory.tried.insert(FxBuildHasher.hash_one(&lead.case))
        {
            return Ok(Vec::new());
        }
        let mut called = symbolic::follow(scope, &self.workshop.analysis.links, &lead.case, &run).unpatched;
        called.truncate(MOST_PATCHES);
        if need == Need::Failures {
            called = self.outside(&called);
        }
        self.factory.daring = 0.0;
        let choices = called.chunks(1).chain((called.len() > 1).then_some(&called[..]));
        let cases = choices.map(|patches| self.factory.patched(&lead.case, patches));
        Ok(cases.filter(|case| *case != lead.case).map(|case| descendant(lead, case)).collect())
    }

    fn outside(&self, patches: &[GlobalId]) -> Vec<GlobalId> {
        let program = self.workshop.scope.program;
        let is_outside =
            |global: &&GlobalId| program.patch(**global).is_some_and(|patch| patch.reach == Reach::Outside);
        patches.iter().filter(is_outside).take(MOST_PATCHES).copied().collect()
    }

    /// Where the clock decides against an open edge, tries each of the lead's times far before and after today.
    pub fn move_times(&mut self, lead: &Lead, blocked: &[(Edge, Cause)]) -> Result<()> {
        let mut is_due = false;
        for (edge, cause) in blocked.iter().filter(|(edge, _)| self.open.contains(edge)) {
            if cause.is_clock() {
                let moves = self.memory.moves.entry(*edge).or_default();
                *moves += 1;
                is_due |= *moves <= MOST_MOVES;
            }
        }
        if !is_due {
            return Ok(());
        }
        let (scope, mut variants) = (self.workshop.scope, Vec::new());
        for slot in time_slots(scope, &lead.case).iter().take(MOST_TIMES) {
            for value in FAR_TIMES.into_iter().flat_map(|seconds| spellings(scope, slot, seconds)) {
                let mut case = lead.case.clone();
                case.set(&slot.place, value);
                self.factory.mend(&mut case);
                variants.push(descendant(lead, case));
            }
        }
        self.attempt(variants).map(drop)
    }
}

fn descendant(lead: &Lead, case: Case) -> Lead {
    Lead { case, source: Source::Solver, record: lead.record.clone() }
}
