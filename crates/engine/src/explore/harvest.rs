//! Offers the other functions what a turn's best cases took and gave.

use api::{Depth, End, Result, Value};

use super::archive::{Candidate, Route};
use super::turn::Turn;
use crate::inputs::{self, Lender, Pool};

const MOST_HARVESTED: usize = 16;

impl Turn<'_, '_> {
    pub(super) fn harvest(&mut self) -> Result<()> {
        let scope = self.workshop.scope;
        let mut found = self.gains.archive.candidates();
        found.retain(|candidate| inputs::is_tame(scope, &candidate.lead.case));
        found.sort_by_key(|candidate| candidate.cost);
        self.gains.lender = self.deepest(found.iter().map(|it| &**it));
        for case in found.iter().map(|candidate| &candidate.lead.case).take(MOST_HARVESTED) {
            if self.has_suspect(case) {
                continue;
            }
            let run = self.bench.run_one(case, Depth::Full)?;
            // Printing a value can be the slow part, which only a full run shows.
            if run.end.is_hazard() {
                self.gains.blame.condemn(case);
                break;
            }
            if let (End::Returned, Some(effects)) = (run.end, run.effects) {
                self.gains.values.extend(Pool::harvest(scope, case, &effects));
            }
        }
        Ok(())
    }

    /// The first of the calls that returned by the most edges.
    fn deepest<'c>(&self, found: impl DoubleEndedIterator<Item = &'c Candidate>) -> Option<Lender> {
        let can_lend = |it: &&Candidate| {
            it.lead.case.args.len() > 1
                && it.edges.values().all(|standing| !standing.panics)
                && !self.has_suspect(&it.lead.case)
                && !it.lead.case.contains(|value| matches!(value, Value::SameAs(_)))
        };
        let depth = |it: &&Candidate| it.edges.values().filter(|it| it.route != Route::Setup).count();
        found
            .rev()
            .filter(can_lend)
            .max_by_key(depth)
            .map(|it| Lender { case: it.lead.case.clone(), edges: depth(&it) })
    }
}
