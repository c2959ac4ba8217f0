//! The last touches to a case, which a reviewer would miss even in a run that is short of time.

use api::{Part, Place, Result, Slot, Value};

use super::{Keep, MOST_WORK, Minimiser, RUN_COST};
use crate::inputs::is_service;

const MOST_RUNS: u64 = 60;

impl Minimiser<'_, '_, '_> {
    pub(super) fn polish(&mut self) -> Result<()> {
        let was_cut_short = self.is_spent();
        self.allow_more_runs();
        let is_business = is_service(self.factory.scope, &self.case);
        for slot in self.factory.scope.slots(&self.case) {
            let value = self.case.at(&slot.place).clone();
            let is_recorded = self.record.is_some_and(|record| *record.at(&slot.place) == value);
            if is_recorded || self.is_spent() || self.is_configured(&slot.place) {
                continue;
            }
            let mut options = Vec::from_iter(self.setting(&slot.place));
            options.extend(self.factory.betterments(&value, &slot, is_business));
            if matches!(&value, Value::Text(text) if !text.is_empty() && !self.factory.is_ordinary(text, slot.name))
            {
                self.replace_junk(&value, &slot, was_cut_short)?;
            }
            if !options.is_empty() && !self.is_part_of_decimal(&slot) {
                self.first_accepted(&slot.place, options.into_iter().map(|it| (it, Keep::Edges)).collect())?;
            }
        }
        self.allow_more_runs();
        if is_business && self.record.is_none() {
            self.answer_with_text()?;
            self.separate_ids()?;
            self.separate_rows()?;
        }
        self.agree()
    }

    /// Text that has to equal other text can only be replaced everywhere at once.
    fn replace_junk(&mut self, junk: &Value, slot: &Slot, is_untried: bool) -> Result<()> {
        let (mut case, ordinary, mut count) =
            (self.case.clone(), self.factory.present(slot.ty, slot.name), 0);
        for value in case.values_mut() {
            value.walk_mut(&mut |part| {
                if part == junk {
                    (*part, count) = (ordinary.clone(), count + 1);
                }
            });
        }
        let is_recorded = self.record.is_some_and(|record| record.contains(|value| value == junk));
        if (count > 1 || is_untried) && !is_recorded && matches!(ordinary, Value::Text(_)) {
            self.accept(case, Keep::Edges)?;
        }
        Ok(())
    }

    fn allow_more_runs(&mut self) {
        (self.work, self.deadline) = (MOST_WORK - MOST_RUNS * RUN_COST, None);
    }

    /// What the configuration gives to a place.
    fn setting(&mut self, place: &Place) -> Option<Value> {
        let (callable, index) = match (place.parts.last()?, self.case.at(&place.outer()?)) {
            (Part::Arg(index), Value::Call(call)) => (call.callable, *index),
            (Part::CallArg { call, arg }, Value::Prepared(_, calls)) => (calls.get(*call)?.callable, arg + 1),
            _ => return None,
        };
        self.factory.setting(callable, index)
    }

    /// Whether the place is, or lies in, a value that the configuration gives.
    pub(super) fn is_configured(&mut self, place: &Place) -> bool {
        let mut places = std::iter::successors(Some(place.clone()), Place::outer);
        places.any(|place| self.setting(&place).is_some_and(|setting| setting == *self.case.at(&place)))
    }
}
