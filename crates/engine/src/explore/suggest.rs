//! Where exploring has stalled, and how it takes up cases from outside.

use std::time::Instant;

use api::{CallableId, Case, Result, Source};
use ir::Edge;

use super::subject::Subject;
use super::turn::{Turn, take_turn};
use super::{Explorer, Lead, PATIENCE};
use crate::reach::guards_of_site;

/// The most turns that the solver and the search get to build on one answer.
const MOST_TURNS: u32 = 4;

impl Explorer<'_> {
    fn subject(&self, callable: CallableId) -> Option<&Subject> {
        self.subjects.iter().find(|subject| subject.callable == callable)
    }

    /// Whether the functions that lead to the edge have stopped gaining, and not just run out of time.
    pub fn has_stalled_at(&self, edge: Edge) -> bool {
        let mut reaching = self.subjects.iter().filter(|subject| subject.reach.contains(&edge)).peekable();
        !self.out_of_time || reaching.peek().is_none() || reaching.any(|subject| subject.stalls >= PATIENCE)
    }

    /// How many recorded calls of it have each done something new.
    pub fn traffic_of(&self, callable: CallableId) -> usize {
        let parents = self.subject(callable).into_iter().flat_map(|subject| &subject.memory.parents);
        parents.filter(|parent| parent.lead.source == Source::Traffic).count()
    }

    /// The case that came nearest to the edge, or else an ordinary call of what most directly leads there.
    pub fn nearest_to(&self, edge: Edge) -> Option<Lead> {
        let misses =
            self.subjects.iter().filter_map(|subject| Some((subject, subject.memory.nearest.get(&edge)?)));
        let remoteness = |subject: &Subject| (!self.is_own(subject, edge), subject.reach.len());
        let miss =
            misses.min_by_key(|(subject, _)| remoteness(subject)).map(|(_, (_, parent))| parent.lead.clone());
        let guarded = || {
            let guards = guards_of_site(self.workshop.scope.program, edge.site());
            Some(guards.into_iter().find_map(|guard| self.archive.of(guard).first())?.lead.clone())
        };
        miss.or_else(guarded).or_else(|| {
            let reaching = self.subjects.iter().filter(|subject| subject.reach.contains(&edge));
            let callable = reaching.min_by_key(|subject| remoteness(subject))?.callable;
            let case = self.factory(&Case::new(callable, Vec::new()))?.case(callable);
            Some(Lead { case, source: Source::Search, record: None })
        })
    }

    /// Runs cases of one function, and lets the solver and the search work from them while that gains.
    pub fn build_on(&mut self, leads: Vec<Lead>, deadline: Instant) -> Result<()> {
        let callable = leads.first().map(|lead| lead.case.callable);
        let Some(index) = self.subjects.iter().position(|subject| Some(subject.callable) == callable) else {
            return Ok(());
        };
        let mut subject = self.subjects.remove(index);
        let stalls = std::mem::take(&mut subject.stalls);
        subject.suggested = leads;
        let mut outcome = Ok(());
        for _ in 0..MOST_TURNS {
            let owned = self.open_edges(&subject).filter(|edge| self.archive.of(*edge).is_empty()).collect();
            let turn = |(subject, owned)| take_turn(self, subject, owned, deadline);
            for gains in self.workshop.analysis.each(vec![(&mut subject, owned)], turn) {
                outcome = gains.map(|gains| self.merge(gains));
            }
            if outcome.is_err() || subject.stalls > 0 {
                break;
            }
        }
        subject.stalls = stalls;
        self.subjects.insert(index, subject);
        outcome
    }
}

impl Turn<'_, '_> {
    pub(super) fn take_up(&mut self, suggested: Vec<Lead>) -> Result<()> {
        if suggested.is_empty() {
            return Ok(());
        }
        // With new values, a flip that failed on the same path before may succeed.
        self.memory.flipped.clear();
        self.memory.attempts.clear();
        self.memory.unsolved.clear();
        let hazards = self.attempt(suggested.clone())?;
        let is_queued =
            |lead: &Lead| self.memory.unsolved.iter().any(|known| known.case.args == lead.case.args);
        let harmless =
            suggested.into_iter().zip(hazards).filter(|(lead, is_hazard)| !is_hazard && !is_queued(lead));
        let leads: Vec<Lead> = harmless.map(|(lead, _)| lead).collect();
        self.memory.unsolved.extend(leads);
        Ok(())
    }
}
