//! Which helper calls make cases hang or die, as one that decodes garbage into a huge number does.

use std::collections::BTreeMap;

use api::{CallableId, Case, Value};

/// A helper is suspect once it has been in this many hazards, and more than one in so many of its runs.
const HAZARDS: u32 = 2;
const RUNS_FOR_A_HAZARD: u32 = 25;

#[derive(Default)]
pub struct Blame {
    /// Runs, and the hazards among them.
    counts: BTreeMap<CallableId, (u32, u32)>,
}

pub fn helpers(case: &Case) -> Vec<CallableId> {
    fn collect(value: &Value, found: &mut Vec<CallableId>) {
        match value {
            Value::Call(call) => found.push(call.callable),
            Value::Prepared(_, calls) => found.extend(calls.iter().map(|call| call.callable)),
            _ => {}
        }
        value.parts().into_iter().for_each(|part| collect(part, found));
    }
    let mut found = Vec::new();
    case.values().for_each(|value| collect(value, &mut found));
    found
}

impl Blame {
    pub fn note(&mut self, case: &Case, is_hazard: bool) {
        for helper in helpers(case) {
            let (runs, hazards) = self.counts.entry(helper).or_default();
            (*runs, *hazards) = (*runs + 1, *hazards + u32::from(is_hazard));
        }
    }

    /// Makes suspects of the calls that prepared the case's values, however well they have done so far.
    pub fn condemn(&mut self, case: &Case) {
        for value in case.values() {
            let Value::Prepared(_, calls) = value else { continue };
            calls
                .iter()
                .for_each(|call| self.counts.entry(call.callable).or_default().1 += RUNS_FOR_A_HAZARD);
        }
    }

    pub fn absorb(&mut self, other: Self) {
        for (helper, (more_runs, more_hazards)) in other.counts {
            let (runs, hazards) = self.counts.entry(helper).or_default();
            (*runs, *hazards) = (*runs + more_runs, *hazards + more_hazards);
        }
    }

    pub fn suspects(&self, helper: CallableId) -> bool {
        self.counts
            .get(&helper)
            .is_some_and(|(runs, hazards)| *hazards >= HAZARDS && hazards * RUNS_FOR_A_HAZARD > *runs)
    }
}
