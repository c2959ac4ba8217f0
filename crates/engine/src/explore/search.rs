//! Mutates the cases that came nearest to an open edge, or that did something new.

use std::hash::BuildHasher;
use std::sync::atomic::Ordering;
use std::time::Instant;

use api::{Result, Source};
use ir::Edge;
use rand::Rng;
use rand::seq::{IndexedRandom, IteratorRandom};
use rustc_hash::FxBuildHasher;

use super::archive::Lead;
use super::subject::Parent;
use super::turn::{RUN_COST, Turn};
use crate::inputs::Levers;

/// A turn's allowance in cheap runs. It doubles with each stall and with what is at stake, up to a limit.
const RUNS: u64 = 300;
const MOST_DOUBLINGS: u32 = 5;
const PARENTS_IN_A_BATCH: usize = 8;
const CHILDREN: usize = 4;
/// A near miss is preferred until it has been a parent this often. Most need only one pull.
const FIRST_BREEDINGS: u32 = 4;
/// Of a turn's time, for finding crashes and plainer cases once every edge has a case.
const IDLE_SHARE: f64 = 0.25;

impl<'a> Turn<'a, '_> {
    pub fn search(&mut self, stake: f64) -> Result<()> {
        let doublings = self.stalls + if self.is_first { 0 } else { stake.log2() as u32 };
        let allowance = self.spent + 2 * RUN_COST * (RUNS << doublings.min(MOST_DOUBLINGS));
        let (start, mut batch_size) = (Instant::now(), 1);
        while self.spent < allowance && !self.is_over() && !self.is_idling(start) {
            let mut batch = Vec::new();
            for _ in 0..batch_size {
                self.factory.daring = self.factory.random.random_range(0.1..=1.0);
                let odds = if self.is_first { 8 } else { 2 } + 4 * self.hazards.min(50);
                self.factory.extremes = self.factory.random.random_ratio(1, odds);
                self.breed(&mut batch);
            }
            // Breeding counts too, or a turn whose every child is passed over would never end.
            self.spent += RUN_COST;
            let (parents, children): (Vec<u64>, Vec<Lead>) = batch.into_iter().unzip();
            let has_no_inputs =
                !children.is_empty() && children.iter().all(|lead| lead.case.values().next().is_none());
            let hazards = self.attempt(children)?;
            if has_no_inputs && batch_size == PARENTS_IN_A_BATCH {
                break;
            }
            self.memory.hazardous.extend(
                parents.iter().zip(&hazards).filter(|(_, hazard)| **hazard).map(|(parent, _)| parent),
            );
            batch_size = if hazards.contains(&true) { 1 } else { PARENTS_IN_A_BATCH.min(batch_size * 2) };
        }
        Ok(())
    }

    /// Whether a turn that has nothing left to win has had its part of a time that is short.
    fn is_idling(&self, start: Instant) -> bool {
        let is_taken = |edge: &Edge| !self.explorer.archive.of(*edge).is_empty();
        let is_idling = self.explorer.is_pressed
            && start.elapsed() > self.deadline.saturating_duration_since(start).mul_f64(IDLE_SHARE)
            && self.open.iter().all(is_taken);
        self.workshop.analysis.cut_short.fetch_or(is_idling, Ordering::Relaxed);
        is_idling
    }

    /// Adds children to the batch, each with a hash of its parent.
    fn breed(&mut self, batch: &mut Vec<(u64, Lead)>) {
        let program = self.workshop.scope.program;
        let wreck = self.choose_wreck();
        let is_wreck = wreck.is_some();
        let (parent, levers) = match wreck {
            Some(wreck) => (Some(wreck.parent), Levers::of_panic(program, &wreck.functions)),
            None => self.choose_parent(),
        };
        let hash = FxBuildHasher.hash_one(parent.as_ref().map(|parent| &parent.lead.case));
        if parent.is_some() && self.memory.hazardous.contains(&hash) && self.factory.random.random_ratio(3, 4)
        {
            return;
        }
        let slots =
            parent.as_ref().map(|parent| self.workshop.scope.slots(&parent.lead.case)).unwrap_or_default();
        for _ in 0..CHILDREN {
            let case = match &parent {
                Some(Parent { lead, hints }) => {
                    let pulls = self.factory.random.random_ratio(if is_wreck { 2 } else { 3 }, 5);
                    match pulls.then(|| self.factory.pull(&lead.case, &slots, hints, &levers)).flatten() {
                        Some(case) => case,
                        None if is_wreck && self.factory.random.random_ratio(2, 3) => {
                            self.factory.rescue(&lead.case)
                        }
                        None => self.factory.mutate(&lead.case, &slots, hints),
                    }
                }
                None => self.factory.case(self.callable),
            };
            if !self.has_suspect(&case) || self.factory.random.random_ratio(1, 20) {
                let record = parent.as_ref().and_then(|parent| parent.lead.record.clone());
                batch.push((hash, Lead { case, source: Source::Search, record }));
            }
        }
    }

    /// A near miss comes with what its condition depends on.
    fn choose_parent(&mut self) -> (Option<Parent>, Levers<'a>) {
        let (random, memory) = (&mut self.factory.random, &*self.memory);
        let is_fresh = |edge: &&Edge| memory.breedings.get(edge).is_none_or(|count| *count < FIRST_BREEDINGS);
        let near = |edge: &&Edge| memory.nearest.contains_key(edge) && self.open.contains(edge);
        let edge = match random.random_range(0..10) {
            0 => return (None, Levers::default()),
            1..=3 => self.owned.iter().filter(near).choose(random),
            4 | 5 => memory.nearest.keys().filter(near).choose(random),
            6..=8 => self.owned.iter().filter(near).filter(is_fresh).choose(random),
            _ => None,
        };
        if let Some(edge) = edge.copied() {
            *self.memory.breedings.entry(edge).or_default() += 1;
            let (program, calls) = (self.workshop.scope.program, &self.workshop.analysis.calls);
            let levers = self.levers.entry(edge.site());
            let levers = levers.or_insert_with(|| Levers::of_condition(program, calls, edge.site()));
            return (Some(self.memory.nearest[&edge].1.clone()), levers.clone());
        }
        let recent = &memory.parents[memory.parents.len().saturating_sub(8)..];
        let parents = if random.random_ratio(1, 3) { recent } else { &memory.parents };
        (parents.choose(random).cloned(), Levers::default())
    }
}
