//! The last touches to a case, which a reviewer would miss even in a run that is short of time.

use std::collections::BTreeMap;

use api::{Form, Invocation, Part, Place, Result, Slot, Value};
use ir::{Kind, TypeId};

use super::{Keep, MOST_WORK, Minimiser, RUN_COST};
use crate::inputs::{is_service, words_in};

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
                    answers.truncate(
                        calls.clone().filter(|it| it.fake == fake.id && it.method == *method).count(),
                    );
                    !answers.is_empty()
                });
            });
        }
        self.accept(case, Keep::Edges).map(drop)
    }

    /// Likewise the setters that store a null, or whose value a later one replaces.
    pub(super) fn drop_idle_setters(&mut self) -> Result<()> {
        let (mut case, catalog) = (self.case.clone(), self.factory.scope.catalog);
        for value in case.values_mut() {
            value.walk_mut(&mut |value| {
                let Value::Prepared(inner, calls) = value else { return };
                let is_idle = |(at, call): &(usize, &Invocation)| {
                    catalog[call.callable].form == Form::Setter
                        && (call.args == [Value::Zero]
                            || calls[at + 1..].iter().any(|it| it.callable == call.callable))
                };
                *calls = calls
                    .iter()
                    .enumerate()
                    .filter(|it| !is_idle(it))
                    .map(|(_, call)| call.clone())
                    .collect();
                if calls.is_empty() {
                    *value = std::mem::take(inner);
                }
            });
        }
        self.accept(case, Keep::Edges).map(drop)
    }

    /// A mock gives null for text unless it is told otherwise, which few real dependencies do.
    fn answer_with_text(&mut self) -> Result<()> {
        let types = &self.factory.scope.program.types;
        let is_text = |ty: TypeId| types.element(ty).is_some_and(|it| *types.kind(it) == Kind::Text);
        let fakes = self.factory.scope.slots(&self.case);
        for call in self.run.effects.clone().unwrap_or_default().calls {
            let is_called =
                |slot: &&Slot| matches!(self.case.at(&slot.place), Value::Fake(it) if it.id == call.fake);
            let signature =
                fakes.iter().find(is_called).and_then(|it| types.seam_signature(it.ty, &call.method));
            let mut case = self.case.clone();
            if signature.is_some_and(|it| it.results.iter().copied().any(is_text))
                && self.factory.answer_calls(&mut case, &[call])
            {
                self.accept(case, Keep::Edges)?;
            }
        }
        Ok(())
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

    /// Rows of one list do not share an id.
    fn separate_rows(&mut self) -> Result<()> {
        for slot in self.factory.scope.slots(&self.case).into_iter().filter(|slot| slot.name == "id") {
            let Some((at, Part::Item(row @ 1..))) =
                slot.place.parts.iter().enumerate().rfind(|(_, part)| matches!(part, Part::Item(_)))
            else {
                continue;
            };
            let mut first = slot.place.clone();
            first.parts[at] = Part::Item(0);
            if let own @ Value::Int(id) = self.case.at(&slot.place)
                && own == self.case.at(&first)
            {
                let next = self.factory.fit(id + *row as i128, slot.ty);
                self.first_accepted(&slot.place, vec![(next, Keep::Edges)])?;
            }
        }
        Ok(())
    }

    /// Gives each kind of id a number of its own, the same in every test, so that a mix-up would show.
    fn separate_ids(&mut self) -> Result<()> {
        let mut kinds: BTreeMap<(String, i128), Vec<Slot>> = BTreeMap::new();
        for slot in self.factory.scope.slots(&self.case) {
            if let ([kind @ .., last], Value::Int(number)) =
                (&words_in(slot.name)[..], self.case.at(&slot.place))
                && !kind.is_empty()
                && last == "id"
                && !matches!(
                    slot.place.parts.iter().rfind(|it| **it != Part::Inner),
                    Some(Part::Answer { .. })
                )
            {
                kinds.entry((kind.concat(), *number)).or_default().push(slot);
            }
        }
        for ((kind, _), slots) in kinds {
            let number = 100 + kind.bytes().fold(0, |hash, byte| (hash * 31 + i128::from(byte)) % 900);
            let mut case = self.case.clone();
            slots.iter().for_each(|slot| case.set(&slot.place, self.factory.fit(number, slot.ty)));
            self.accept(case, Keep::Edges)?;
        }
        Ok(())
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
        let mut places =
            std::iter::successors(Some(place.clone()), |it| (!it.parts.is_empty()).then(|| outer(it)));
        places.any(|place| self.setting(&place).is_some_and(|setting| setting == *self.case.at(&place)))
    }

    /// Without its scale or its digits, a decimal would be another number, not a shorter one.
    pub(super) fn is_part_of_decimal(&self, slot: &Slot) -> bool {
        let is_field = matches!(slot.name, "unscaled" | "scale") && self.is_part_of_model(slot);
        let fields = self.factory.scope.program.types.fields(slot.ty);
        is_field
            || self.factory.scope.program.types.nominal
                && fields.first().is_some_and(|it| it.name == "unscaled")
    }
}
