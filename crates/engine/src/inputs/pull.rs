//! Changes a case just where one of a condition's [`Levers`] says.

use api::{CallableId, Case, Form, Operands, Slot, Value};
use ir::{Kind, TypeId};

use super::levers::Lever;
use super::mutate::{MOST_SLOTS, is_being_prepared};
use super::pool::prepared;
use super::{Factory, Levers};

const MOST_CALLS: usize = 12;
/// How many levers are drawn, since the case may have nothing that one bears on.
const MOST_DRAWS: usize = 3;

/// `labelAnchor` may well be where an `anchor` comes from.
fn is_named_for(name: &str, lever: &str) -> bool {
    let ending = name.len().checked_sub(lever.len()).and_then(|start| name.get(start..));
    name == lever || lever.len() > 3 && ending.is_some_and(|ending| ending.eq_ignore_ascii_case(lever))
}

impl Factory<'_> {
    pub fn pull(
        &mut self,
        parent: &Case,
        slots: &[Slot],
        hints: &[Operands],
        levers: &Levers,
    ) -> Option<Case> {
        if slots.len() > MOST_SLOTS {
            return None;
        }
        let mut case = (0..MOST_DRAWS).find_map(|_| match *self.pick_early(&levers.0)? {
            Lever::Name(name) => self.change_named(parent, slots, hints, name),
            Lever::Type(ty) => self.change_type(parent, slots, ty),
        })?;
        self.mend(&mut case);
        Some(case)
    }

    /// Changes a value of that name, adds a call that sets the field, or else takes a constructor that does.
    fn change_named(
        &mut self,
        parent: &Case,
        slots: &[Slot],
        hints: &[Operands],
        name: &str,
    ) -> Option<Case> {
        let named: Vec<Slot> = slots.iter().filter(|slot| is_named_for(slot.name, name)).cloned().collect();
        let changers = self.makers.changers(name);
        let mut calls = self.possible_calls(parent, slots, &changers.direct);
        if calls.is_empty() || self.chance(0.25) {
            calls.extend(self.possible_calls(parent, slots, &changers.indirect));
        }
        let mut case = parent.clone();
        if !named.is_empty() && (calls.is_empty() || self.chance(0.5)) {
            self.change(&mut case, &named, hints);
        } else if calls.is_empty() {
            let (slot, constructor) = self.pick_shallow(&self.constructors_taking(name, parent, slots))?;
            let made = Value::Call(self.afresh(|this| this.invocation(constructor, 0, 1)));
            case.set(&slot.place, self.afresh(|this| this.furnish(made, slot.ty, 1)));
        } else {
            let (slot, mutator) = self.pick_shallow(&calls)?;
            case.set(&slot.place, self.with_call(parent.at(&slot.place).clone(), mutator));
        }
        Some(case)
    }

    /// Puts an object of the type in a place that could hold one, and does not.
    fn change_type(&mut self, parent: &Case, slots: &[Slot], wanted: TypeId) -> Option<Case> {
        let types = &self.scope.program.types;
        let is_wanted = |ty: TypeId| {
            ty == wanted
                || (types.nominal || *types.kind(wanted) == Kind::Interface) && types.implements(ty, wanted)
        };
        let mut options = Vec::new();
        for slot in slots.iter().filter(|it| !is_wanted(it.ty) && !is_being_prepared(parent, &it.place)) {
            let held =
                self.scope.catalog.recipes.get(&slot.ty).into_iter().flat_map(|it| &it.implementations);
            let makers = self.makers.of(slot.ty).constructors.iter().filter(|_| types.nominal);
            let made = makers.filter_map(|maker| self.scope.catalog[*maker].results.first());
            let mut fitting: Vec<TypeId> = held.chain(made).copied().filter(|ty| is_wanted(*ty)).collect();
            fitting.dedup();
            options.extend(self.pick_early(&fitting).map(|ty| (slot, *ty)));
        }
        let (slot, ty) = self.pick_shallow(&options)?;
        let value = match (types.kind(slot.ty), self.present(ty, slot.name)) {
            (Kind::Interface, value) if *types.kind(ty) != Kind::Interface && value != Value::Zero => {
                Value::Boxed(ty, Box::new(value))
            }
            (_, Value::Prepared(inner, _)) if !matches!(*inner, Value::Call(_)) => return None,
            (_, value @ (Value::Call(_) | Value::Prepared(..) | Value::Global(_))) => value,
            _ => return None,
        };
        let mut case = parent.clone();
        case.set(&slot.place, if self.chance(0.7) { self.filled(value, slot.ty, 0) } else { value });
        Some(case)
    }

    fn pick_shallow<'s, 'n, T: Copy>(&mut self, options: &[(&'s Slot<'n>, T)]) -> Option<(&'s Slot<'n>, T)> {
        let draws = [*self.pick(options)?, *self.pick(options)?];
        draws.into_iter().min_by_key(|(slot, _)| slot.place.parts.len())
    }

    /// Each of the mutators, with each object in the case that it could be called on.
    fn possible_calls<'s, 'n>(
        &self,
        case: &Case,
        slots: &'s [Slot<'n>],
        mutators: &[CallableId],
    ) -> Vec<(&'s Slot<'n>, CallableId)> {
        let mut calls = Vec::new();
        for slot in slots.iter().filter(|_| !mutators.is_empty()) {
            let value = case.at(&slot.place);
            let has_room = match value {
                Value::Prepared(_, earlier) => earlier.len() < MOST_CALLS,
                Value::Call(_) | Value::Pointer(_) | Value::Struct(_) => {
                    !is_being_prepared(case, &slot.place)
                }
                _ => false,
            };
            let own = &self.makers.of(self.class_of(value, slot.ty)).mutators;
            calls.extend(mutators.iter().filter(|it| has_room && own.contains(it)).map(|it| (slot, *it)));
        }
        calls
    }

    fn constructors_taking<'s, 'n>(
        &self,
        name: &str,
        case: &Case,
        slots: &'s [Slot<'n>],
    ) -> Vec<(&'s Slot<'n>, CallableId)> {
        let takes_it =
            |id: &&CallableId| self.scope.catalog[**id].params.iter().any(|it| is_named_for(&it.name, name));
        let objects = slots.iter().filter(|slot| !is_being_prepared(case, &slot.place));
        let of_slot = |slot: &'s Slot<'n>| {
            self.makers.of(slot.ty).constructors.iter().filter(takes_it).map(move |id| (slot, *id))
        };
        objects.flat_map(of_slot).collect()
    }

    fn with_call(&mut self, mut object: Value, mutator: CallableId) -> Value {
        if let Value::Prepared(_, earlier) = &mut object
            && self.scope.catalog[mutator].form == Form::Setter
        {
            earlier.retain(|call| call.callable != mutator);
        }
        let call = self.afresh(|this| this.invocation(mutator, 1, 1));
        prepared(object, if self.chance(0.5) { self.with_filled_arguments(call, 0) } else { call })
    }
}
