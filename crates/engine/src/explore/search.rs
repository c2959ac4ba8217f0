//! Mutates the cases that came nearest to an open edge, or that did something new.

use api::{Result, Source};
use rand::Rng;
use rand::seq::{IndexedRandom, IteratorRandom};

use super::archive::Lead;
use super::subject::Parent;
use super::turn::{RUN_COST, Turn};

/// A turn's allowance in cheap runs. It doubles with each stall, up to a limit.
const RUNS: u64 = 300;
const MOST_DOUBLINGS: u32 = 5;
const PARENTS_IN_A_BATCH: usize = 8;
const CHILDREN: usize = 4;

impl Turn<'_, '_> {
    pub fn search(&mut self) -> Result<()> {
        let allowance = self.spent + 2 * RUN_COST * (RUNS << self.stalls.min(MOST_DOUBLINGS));
        let mut batch_size = 1;
        while self.spent < allowance && !self.is_over() {
            let mut batch = Vec::new();
            for _ in 0..batch_size {
                self.factory.daring = self.factory.random.random_range(0.1..=1.0);
                self.factory.extremes = self.factory.random.random_ratio(1, 2 + 4 * self.hazards.min(50));
                self.breed(&mut batch);
            }
            let hazards = self.hazards;
            let is_fixed = batch.iter().all(|lead| lead.case.values().next().is_none());
            self.attempt(batch)?;
            if is_fixed && batch_size == PARENTS_IN_A_BATCH {
                break;
            }
            batch_size = if self.hazards > hazards { 1 } else { PARENTS_IN_A_BATCH.min(batch_size * 2) };
        }
        Ok(())
    }

    fn breed(&mut self, batch: &mut Vec<Lead>) {
        let Some(Parent { lead, hints }) = self.choose_parent() else {
            let fresh = (0..CHILDREN).map(|_| self.factory.case(self.callable));
            return batch.extend(fresh.map(|case| Lead { case, source: Source::Search, recorded: false }));
        };
        let slots = self.workshop.scope.slots(&lead.case);
        for _ in 0..CHILDREN {
            let case = self.factory.mutate(&lead.case, &slots, &hints);
            batch.push(Lead { case, source: Source::Search, recorded: lead.recorded });
        }
    }

    fn choose_parent(&mut self) -> Option<Parent> {
        let (random, memory) = (&mut self.factory.random, &*self.memory);
        let near = |edge: &&ir::Edge| memory.nearest.contains_key(edge) && self.open.contains(edge);
        let edge = match random.random_range(0..10) {
            0 => return None,
            1..=3 => self.owned.iter().filter(near).choose(random),
            4 | 5 => memory.nearest.keys().filter(near).choose(random),
            _ => None,
        };
        let recent = &memory.parents[memory.parents.len().saturating_sub(8)..];
        let parents = if random.random_ratio(1, 3) { recent } else { &memory.parents };
        edge.map(|edge| &memory.nearest[edge].1).or_else(|| parents.choose(random)).cloned()
    }
}
