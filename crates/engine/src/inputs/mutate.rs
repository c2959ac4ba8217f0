//! Changes the shape of a case: its lists, its call sequences, its aliases and its globals.

use api::{Case, Operands, Part, Place, Slot, Value};
use ir::{Kind, Role};
use rand::Rng;

use super::Factory;
use super::pool::prepared;

const MOST_ITEMS: usize = 130;
const MOST_CALLS: usize = 8;
/// A case with more places than this only shrinks.
pub(super) const MOST_SLOTS: usize = 400;

impl Factory<'_> {
    /// `slots` are the parent's, and `hints` are comparisons of its run that went the wrong way.
    pub fn mutate(&mut self, parent: &Case, slots: &[Slot], hints: &[Operands]) -> Case {
        let mut case = parent.clone();
        let steered = self.quote_floats(&mut case)
            || self.chance(0.03) && self.borrow(&mut case)
            || self.chance(0.3) && self.pick(hints).is_some_and(|hint| self.steer(&mut case, slots, hint));
        if !steered {
            self.change(&mut case, slots, hints);
            while self.chance(0.25) {
                let slots = self.scope.slots(&case);
                self.change(&mut case, &slots, hints);
            }
        }
        self.mend(&mut case);
        case
    }

    /// Restores what every case promises: distinct keys, aliases of real values, numbered fakes.
    pub fn mend(&self, case: &mut Case) {
        self.mend_patches(case);
        for value in case.values_mut() {
            value.walk_mut(&mut |value| {
                super::http::drop_failed_responses(self.scope, value);
                if let Value::Map(entries) = value {
                    let mut keys = std::collections::BTreeSet::new();
                    entries.retain(|(key, _)| keys.insert(canonical(key)));
                }
            });
        }
        for index in 0..case.args.len() {
            if let Value::SameAs(earlier) = case.args[index]
                && matches!(case.args[earlier], Value::Zero | Value::SameAs(_))
            {
                case.args[index] = case.args[earlier].clone();
            }
        }
        case.number_fakes();
    }

    pub(super) fn change(&mut self, case: &mut Case, slots: &[Slot], hints: &[Operands]) {
        if (slots.is_empty() || self.chance(0.02)) && self.set_global(case) {
            return;
        }
        // Shallow places are as likely to matter as deep ones, though there are far fewer.
        let (Some(one), Some(other)) = (self.pick(slots), self.pick(slots)) else { return };
        let slot = if other.place.parts.len() < one.place.parts.len() { other } else { one };
        let old = case.at(&slot.place).clone();
        let class = self.class_of(&old, slot.ty);
        let is_receiver_to_prepare = is_being_prepared(case, &slot.place);
        let new = match self.random.random_range(0..100) {
            _ if slots.len() > MOST_SLOTS => Value::Zero,
            0..=3 if !is_receiver_to_prepare => Value::Zero,
            4..=11 => self.twin(case, slots, slot).unwrap_or_else(|| self.present(slot.ty, slot.name)),
            12..=17 => {
                self.pick(self.pool.of(slot.ty)).cloned().unwrap_or_else(|| self.present(slot.ty, slot.name))
            }
            18..=29 => self.present(slot.ty, slot.name),
            _ => self.afresh(|this| this.vary(old, slot, hints)),
        };
        let is_struct = matches!(self.scope.program.types.kind(slot.ty), Kind::Struct(_));
        let needs_literal = is_struct
            && !self.scope.is_writable(slot.ty)
            && new == Value::Zero
            && !slot.place.parts.is_empty();
        if !(needs_literal
            || is_receiver_to_prepare
                && (matches!(new, Value::Prepared(..)) || self.class_of(&new, slot.ty) != class))
        {
            case.set(&slot.place, new);
        }
    }

    fn set_global(&mut self, case: &mut Case) -> bool {
        let Some(global) =
            self.pick(&self.words.globals).filter(|global| self.scope.catalog.is_settable(**global))
        else {
            return false;
        };
        let declared = &self.scope.program[*global];
        case.globals.insert(*global, self.present(declared.ty, &declared.name));
        true
    }

    /// A value near the old one.
    fn vary(&mut self, old: Value, slot: &Slot, hints: &[Operands]) -> Value {
        let types = &self.scope.program.types;
        let mutator = self.mutator(self.class_of(&old, slot.ty));
        match (old, types.kind(slot.ty)) {
            (Value::Prepared(inner, mut calls), _) => {
                let at = self.random.random_range(0..calls.len().max(1));
                match (self.random.random_range(0..6), mutator) {
                    (0..=2, Some(mutator)) if calls.len() < MOST_CALLS => {
                        let call = self.invocation(mutator, 1, 1);
                        let wired = calls.iter().take_while(|call| self.is_wiring(call.callable)).count();
                        calls.insert(self.random.random_range(wired..=calls.len()), call);
                    }
                    _ if calls.iter().any(|call| self.is_wiring(call.callable)) => {}
                    (3, _) if calls.len() < MOST_CALLS => calls.extend(calls.get(at).cloned()),
                    (4, _) => calls.rotate_left(at),
                    _ => drop(calls.drain(at..calls.len().min(at + 1))),
                }
                if calls.is_empty() { *inner } else { Value::Prepared(inner, calls) }
            }
            (Value::Pointer(inner), Kind::Pointer(pointee)) if types[slot.ty].role.is_some() => {
                Value::Pointer(Box::new(self.vary(*inner, &Slot { ty: *pointee, ..slot.clone() }, hints)))
            }
            (old @ (Value::Call(_) | Value::Pointer(_) | Value::Struct(_)), _) => match mutator {
                Some(mutator) => prepared(old, self.invocation(mutator, 1, 1)),
                None => self.present(slot.ty, slot.name),
            },
            (old, _) if !self.scope.is_writable(slot.ty) => old,
            (Value::List(items), Kind::Slice(element)) => {
                Value::List(self.vary_list(items, *element, slot.name, hints))
            }
            (Value::Map(mut entries), Kind::Map(key, element)) => {
                if self.chance(0.6) || entries.is_empty() {
                    entries.push((self.present(*key, "key"), self.value(*element, slot.name)));
                } else {
                    entries.remove(self.random.random_range(0..entries.len()));
                }
                Value::Map(entries)
            }
            (Value::Fake(mut fake), _) if !fake.answers.is_empty() => {
                let at = self.random.random_range(0..fake.answers.len());
                if let Some(answers) =
                    fake.answers.values_mut().nth(at).filter(|answers| answers.len() < MOST_CALLS)
                {
                    answers.extend(answers.last().cloned());
                }
                Value::Fake(fake)
            }
            (old @ (Value::Global(_) | Value::Boxed(..)), _) if types[slot.ty].role == Some(Role::Error) => {
                Value::Error { message: Some(b"wrapped".to_vec()), cause: Some(Box::new(old)) }
            }
            (old, _) => self.vary_scalar(&old, slot).unwrap_or_else(|| self.present(slot.ty, slot.name)),
        }
    }

    fn vary_list(
        &mut self,
        mut items: Vec<Value>,
        element: ir::TypeId,
        name: &str,
        hints: &[Operands],
    ) -> Vec<Value> {
        let at = self.random.random_range(0..=items.len());
        let model = self.pick(&items).cloned().unwrap_or_else(|| self.value(element, name));
        match self.random.random_range(0..9) {
            0 | 1 => items.insert(at, self.value(element, name)),
            2 => items.insert(at, model),
            3 | 4 if at < items.len() => drop(items.remove(at)),
            5 => items.rotate_left(at),
            6 => items.fill(model),
            7 => {
                let missing = match self.pick(hints) {
                    Some(Operands::Int(a, b)) => a.abs_diff(*b).min(MOST_ITEMS as u128) as usize,
                    _ => items.len(),
                };
                items.splice(at..at, vec![model; missing.max(1)]);
            }
            _ => items.push(self.value(element, name)),
        }
        items.truncate(MOST_ITEMS);
        items
    }
}

/// Whether the place holds the object that a [`Value::Prepared`] makes its calls on.
pub(super) fn is_being_prepared(case: &Case, place: &Place) -> bool {
    place.parts.last() == Some(&Part::Inner)
        && place.outer().is_some_and(|outer| matches!(case.at(&outer), Value::Prepared(..)))
}

/// One spelling for each zero, so that equal keys compare equal.
fn canonical(key: &Value) -> Value {
    match key {
        Value::Bool(false) | Value::Int(0) => Value::Zero,
        Value::Float(number) if number.get() == 0.0 => Value::Zero,
        Value::Text(text) if text.is_empty() => Value::Zero,
        Value::Boxed(ty, inner) => Value::Boxed(*ty, Box::new(canonical(inner))),
        Value::Pointer(inner) => Value::Pointer(Box::new(canonical(inner))),
        other => other.clone(),
    }
}
