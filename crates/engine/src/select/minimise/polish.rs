//! The last touches to a case, which a reviewer would miss even in a run that is short of time.

use api::{Part, Place, Result, Slot, Value};

use super::{Keep, MOST_WORK, Minimiser, RUN_COST};
use crate::inputs::is_service;

const MOST_RUNS: u64 = 60;

/// The place that holds this one.
pub(super) fn outer(place: &Place) -> Place {
    Place { root: place.root, parts: place.parts[..place.parts.len().saturating_sub(1)].to_vec() }
}

impl Minimiser<'_, '_, '_> {
    /// Takes out, all at once, the answers that the call never asks for.
    pub(super) fn drop_unused_answers(&mut self) -> Result<()> {
        let (mut case, calls) = (self.case.clone(), self.run.effects.iter().flat_map(|it| &it.calls));
        for value in case.values_mut() {
            value.walk_mut(&mut |value| {
                let Value::Fake(fake) = value else { return };
                fake.answers.retain(|method, answers| {
                    answers.truncate(calls.clone().filter(|it| it.fake == fake.id && it.method == *method).count());
                    !answers.is_empty()
                });
            });
        }
        self.accept(case, Keep::Edges).map(drop)
    }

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
            if was_cut_short && matches!(&value, Value::Text(text) if !self.factory.is_ordinary(text, slot.name)) {
                options.push(self.factory.present(slot.ty, slot.name));
            }
            if !options.is_empty() && !self.is_part_of_decimal(&slot) {
                self.first_accepted(&slot.place, options.into_iter().map(|it| (it, Keep::Edges)).collect())?;
            }
        }
        self.allow_more_runs();
        self.agree()
    }

    fn allow_more_runs(&mut self) {
        (self.work, self.deadline) = (MOST_WORK - MOST_RUNS * RUN_COST, None);
    }

    /// What the configuration gives to a place.
    fn setting(&mut self, place: &Place) -> Option<Value> {
        let (callable, index) = match (place.parts.last()?, self.case.at(&outer(place))) {
            (Part::Arg(index), Value::Call(call)) => (call.callable, *index),
            (Part::CallArg { call, arg }, Value::Prepared(_, calls)) => (calls.get(*call)?.callable, arg + 1),
            _ => return None,
        };
        self.factory.setting(callable, index)
    }

    /// Whether the place is, or lies in, a value that the configuration gives.
    pub(super) fn is_configured(&mut self, place: &Place) -> bool {
        let mut places = std::iter::successors(Some(place.clone()), |it| (!it.parts.is_empty()).then(|| outer(it)));
        places.any(|place| self.setting(&place).is_some_and(|setting| setting == *self.case.at(&place)))
    }

    /// Without its scale or its digits, a decimal would be another number, not a shorter one.
    pub(super) fn is_part_of_decimal(&self, slot: &Slot) -> bool {
        let is_field = matches!(slot.name, "unscaled" | "scale") && self.is_part_of_model(slot);
        let fields = self.factory.scope.program.types.fields(slot.ty);
        is_field || self.factory.scope.program.types.nominal && fields.first().is_some_and(|it| it.name == "unscaled")
    }
}
