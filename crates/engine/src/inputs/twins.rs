//! Passes one value in two places, as a copy or as the very same object. Chance almost never makes two objects equal.

use api::{Case, Root, Slot, Value};
use ir::{Kind, TypeId};

use super::Factory;

impl Factory<'_> {
    /// A method's call with its receiver for an argument as well, as `equals` needs.
    pub fn with_receiver_twice(&self, case: &Case) -> Vec<Case> {
        let (callable, types) = (&self.scope.catalog[case.callable], &self.scope.program.types);
        let (true, true, [own, other]) = (types.nominal, callable.is_method, &callable.params[..]) else {
            return Vec::new();
        };
        let receiver = &case.args[0];
        if !matches!(receiver, Value::Call(_) | Value::Prepared(..)) || !types.implements(own.ty, other.ty) {
            return Vec::new();
        }
        let copy = match types.kind(other.ty) {
            Kind::Interface if *types.kind(own.ty) != Kind::Interface => {
                Value::Boxed(self.class_of(receiver, own.ty), Box::new(receiver.clone()))
            }
            Kind::Interface | Kind::Pointer(_) if types[other.ty].role.is_none() => receiver.clone(),
            _ => return Vec::new(),
        };
        [copy, Value::SameAs(0)]
            .map(|twin| Case { args: vec![receiver.clone(), twin], ..case.clone() })
            .into()
    }

    /// A copy of another value of the type, or the very same argument.
    pub(super) fn twin(&mut self, case: &Case, slots: &[Slot], slot: &Slot) -> Option<Value> {
        let others: Vec<&Slot> =
            slots.iter().filter(|other| other.ty == slot.ty && other.place != slot.place).collect();
        let other = self.pick(&others)?;
        match (other.place.root, slot.place.root) {
            (Root::Arg(earlier), Root::Arg(later))
                if self.has_identity(slot.ty)
                    && earlier < later
                    && other.place.parts.is_empty()
                    && slot.place.parts.is_empty()
                    && self.chance(0.5) =>
            {
                Some(Value::SameAs(earlier))
            }
            _ => Some(case.at(&other.place).clone()).filter(|value| !matches!(value, Value::SameAs(_))),
        }
    }

    fn has_identity(&self, ty: TypeId) -> bool {
        match self.scope.program.types.kind(ty) {
            Kind::Interface => self.scope.program.types.nominal,
            kind => matches!(kind, Kind::Pointer(_) | Kind::Map(..) | Kind::Slice(_)),
        }
    }
}
