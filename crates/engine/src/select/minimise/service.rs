//! The steps that only a service's case needs, with its many mocks and models.

use std::collections::BTreeMap;

use api::{Form, Invocation, Part, Result, Slot, Value};
use ir::{Kind, TypeId};

use super::{Keep, Minimiser};
use crate::inputs::words_in;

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
    pub(super) fn answer_with_text(&mut self) -> Result<()> {
        let types = &self.factory.scope.program.types;
        let is_text = |ty: TypeId| types.element(ty).is_some_and(|it| *types.kind(it) == Kind::Text);
        let fakes = self.factory.scope.slots(&self.case);
        for call in self.run.effects.clone().unwrap_or_default().calls {
            let fake = self.fake_among(&fakes, call.fake);
            let signature = fake.and_then(|it| types.seam_signature(it.ty, &call.method));
            let mut case = self.case.clone();
            if signature.is_some_and(|it| it.results.iter().copied().any(is_text))
                && self.factory.answer_calls(&mut case, &[call])
            {
                self.accept(case, Keep::Edges)?;
            }
        }
        Ok(())
    }

    /// Rows of one list do not share an id.
    pub(super) fn separate_rows(&mut self) -> Result<()> {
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
    pub(super) fn separate_ids(&mut self) -> Result<()> {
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
}
