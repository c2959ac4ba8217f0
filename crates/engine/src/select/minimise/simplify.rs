//! Decides what to try in place of one value of a case.

use api::{Part, Result, Root, Slot, Value};
use ir::RequestPart;

use super::{Keep, Minimiser};
use crate::inputs::{CLUTTERED, cost, database, request_part};

impl Minimiser<'_, '_, '_> {
    /// Says whether the value at the slot gave way to a simpler one.
    pub(super) fn simplify(&mut self, slot: &Slot) -> Result<bool> {
        let value = self.case.at(&slot.place).clone();
        if value == Value::Zero && !slot.place.parts.is_empty()
            || matches!(slot.place.root, Root::Global(global) if value == Value::Global(global))
            || self.is_part_of_decimal(slot)
            || self.is_configured(&slot.place)
        {
            return Ok(false);
        }
        let mut options = Vec::new();
        let is_recorded = self.record.is_some_and(|record| *record.at(&slot.place) == value);
        let keep = |keep| if is_recorded { Keep::Outcome } else { keep };
        let in_request = request_part(self.factory.scope, &self.case, &slot.place);
        if is_recorded && self.is_part_of_model(slot) {
            return Ok(false);
        } else if let Some((RequestPart::Method | RequestPart::Path | RequestPart::Status, 0)) = in_request {
            // Zero stands for the usual one, and no sample would be plainer.
            return self.first_accepted(&slot.place, vec![(Value::Zero, keep(Keep::Edges))]);
        } else if let Some(depth) = database::in_answer(&slot.place) {
            let removal = self.removal_from_answer(&value, &slot.place, depth);
            options.extend(removal.map(|keep| (Value::Zero, keep)));
        } else if matches!(slot.place.parts.last(), Some(Part::Field(_)))
            && in_request != Some((RequestPart::PathValue, 0))
        {
            // A value that a reader would take in at a glance may stay for being realistic.
            let is_cluttered = cost(self.factory.scope, &self.case) > CLUTTERED
                && !self.has_queried()
                && !matches!(in_request, Some((RequestPart::Key, 1..)));
            options.push((Value::Zero, keep(if is_cluttered { Keep::Edges } else { Keep::Outcome })));
        } else if value == Value::List(Vec::new()) && !self.factory.scope.program.types.nominal {
            options.push((Value::Zero, keep(Keep::Edges)));
        }
        options.extend(self.smaller(&value, slot).into_iter().map(|(value, wanted)| (value, keep(wanted))));
        if self.record.is_none() || !is_recorded && value.parts().is_empty() {
            options.extend(self.plainer(&value, slot).into_iter().map(|value| (value, Keep::Edges)));
        }
        self.first_accepted(&slot.place, options)
    }

    /// Such as a decimal's digits, without which it would be another value, not a shorter one.
    fn is_part_of_model(&self, slot: &Slot) -> bool {
        let (scope, [outer @ .., _, Part::Field(_)]) = (self.factory.scope, &slot.place.parts[..]) else {
            return false;
        };
        let holds_it = |other: &Slot| other.place.root == slot.place.root && other.place.parts == outer;
        scope
            .slots(&self.case)
            .into_iter()
            .find(holds_it)
            .is_some_and(|it| scope.program.types[it.ty].role == Some(ir::Role::Approximate))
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
