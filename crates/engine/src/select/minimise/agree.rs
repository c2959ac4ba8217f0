//! Makes a fake's answers agree with what it was asked: the order found for id 7 has id 7.

use api::{Case, FakeCall, Form, Invocation, Part, Place, Result, Scope, Slot, Value};
use ir::{Kind, Role, TypeId};

use super::{Keep, Minimiser};
use crate::inputs::{prepared, words_in};

/// Later calls go on repeating the last answer.
const MOST_CALLS: usize = 4;

/// A property that a call asks for by its value, in lower case without separators.
struct Key {
    property: String,
    value: Value,
}

fn plain(name: &str) -> String {
    words_in(name).concat()
}

/// The number or the text that a value is or holds.
fn scalar(value: &Value) -> Option<&Value> {
    match value {
        Value::Pointer(inner) | Value::Boxed(_, inner) | Value::Printed { state: inner, .. } => scalar(inner),
        Value::Int(_) | Value::Text(_) => Some(value),
        _ => None,
    }
}

/// A scalar as a value of the type, if it can be one.
fn fitted(scope: Scope, value: &Value, ty: TypeId) -> Option<Value> {
    let types = &scope.program.types;
    match (value, types.kind(ty)) {
        _ if !scope.is_writable(ty) => None,
        (Value::Int(number), Kind::Int { bits, signed }) => {
            let range = if *signed { -1 << (bits - 1)..1 << (bits - 1) } else { 0..1 << bits };
            range.contains(number).then(|| value.clone())
        }
        (Value::Text(_), Kind::Text) => Some(value.clone()),
        (_, Kind::Pointer(inner)) if types[ty].role != Some(Role::Approximate) => {
            Some(Value::Pointer(Box::new(fitted(scope, value, *inner)?)))
        }
        _ => None,
    }
}

/// `findByOwnerAndCode(a, b)` names its arguments, and any other method's parameters do.
fn keys(scope: Scope, fake: TypeId, call: &FakeCall) -> Vec<Key> {
    let words = words_in(call.method.split('(').next().unwrap_or_default());
    let after_by = words.iter().position(|it| it == "by").map_or(&[][..], |at| &words[at + 1..]);
    let mut named: Vec<String> =
        after_by.split(|it| it == "and").map(|it| it.concat().replace("primarykey", "id")).collect();
    named.retain(|it| !it.is_empty());
    let params = scope.program.types.method(fake, &call.method).map_or(&[][..], |it| &it.param_names);
    let given = call.args.iter().enumerate().filter_map(|(at, arg)| Some((at, scalar(arg)?)));
    let mut keys = Vec::new();
    for (position, (at, value)) in given.enumerate() {
        let is_alone = call.args.iter().filter_map(scalar).count() == 1;
        let unnamed = (is_alone && words.len() == 1).then(|| "id".to_owned());
        let param = params.get(at).map(|it| plain(it)).filter(|it| it.len() > 1 && !it.starts_with("arg"));
        let property = named.get(position).cloned().or(param).or(unnamed);
        keys.extend(property.map(|property| Key { property, value: value.clone() }));
    }
    call.args.iter().for_each(|arg| criteria(arg, &mut keys));
    keys
}

/// A query that is built as an object has parts such as `member_id =`, each followed by its value.
fn criteria(value: &Value, keys: &mut Vec<Key>) {
    let parts = value.parts();
    if let (Value::Struct(_), [condition, operand, ..]) = (value, &parts[..])
        && let (Some(Value::Text(text)), Some(operand)) = (scalar(condition), scalar(operand))
        && let Some(column) = String::from_utf8_lossy(text).strip_suffix(" =")
    {
        keys.push(Key { property: plain(column), value: operand.clone() });
    }
    parts.into_iter().for_each(|part| criteria(part, keys));
}

/// Whether a key is about this property of an object of the type: `orderId` is an order's `id`.
fn is_about(scope: Scope, key: &Key, ty: TypeId, property: &str) -> bool {
    let types = &scope.program.types;
    let class = [Some(ty), types.element(ty)].into_iter().flatten().find_map(|it| types[it].name.as_ref());
    let (class, property) = (class.map(|it| plain(&it.name)).unwrap_or_default(), plain(property));
    key.property.strip_suffix(&property).is_some_and(|owner| class.ends_with(owner))
}

impl Minimiser<'_, '_, '_> {
    pub(super) fn agree(&mut self) -> Result<()> {
        for index in 0.. {
            let calls = self.run.effects.as_ref().map_or(&[][..], |effects| &effects.calls);
            let Some(call) = calls.get(index).filter(|_| !self.is_spent()).cloned() else { break };
            let is_same = |other: &&FakeCall| (other.fake, &other.method) == (call.fake, &call.method);
            let occurrence = calls[..index].iter().filter(is_same).count();
            let slots = self.factory.scope.slots(&self.case);
            let fake = self.fake_among(&slots, call.fake);
            let Some(fake) = fake.filter(|_| occurrence < MOST_CALLS) else { continue };
            for key in keys(self.factory.scope, fake.ty, &call) {
                // What was recorded together agrees as well as it ever did.
                if !self.record.is_some_and(|record| record.contains(|value| *value == key.value)) {
                    self.agree_on(&fake.place, &call.method, occurrence, &key)?;
                }
            }
        }
        Ok(())
    }

    fn agree_on(&mut self, fake: &Place, method: &str, occurrence: usize, key: &Key) -> Result<()> {
        let (scope, mut case) = (self.factory.scope, self.case.clone());
        let Some(Value::Fake(script)) = case.at_mut(fake) else { return Ok(()) };
        let Some(answers) = script.answers.get_mut(method) else { return Ok(()) };
        answers.resize(answers.len().max(occurrence + 1), answers.last().cloned().unwrap_or_default());
        let answer = fake.child(Part::Answer { method: method.to_owned(), occurrence, result: 0 });
        let Some(slot) = scope.slots(&case).into_iter().find(|slot| slot.place == answer) else {
            return Ok(());
        };
        let (before, mut replaced) = (case.clone(), None);
        self.set_property(&mut case, &answer, slot.ty, key, &mut replaced);
        if case == before || self.accept(case.clone(), Keep::Edges)? {
            return Ok(());
        }
        // The code may compare the old value with others, which then have to change with it.
        let is_old = |slot: &Slot| Some(case.at(&slot.place)) == replaced.as_ref();
        let others: Vec<Slot> = scope.slots(&case).into_iter().filter(is_old).collect();
        for other in &others {
            if let Some(value) = fitted(scope, &key.value, other.ty) {
                case.set(&other.place, value);
            }
        }
        if !others.is_empty() && self.record.is_none() {
            self.accept(case, Keep::Edges)?;
        }
        Ok(())
    }

    /// Gives the key's value to the object at a place, or to those that a container there holds.
    fn set_property(
        &self,
        case: &mut Case,
        place: &Place,
        ty: TypeId,
        key: &Key,
        replaced: &mut Option<Value>,
    ) {
        let (scope, value) = (self.factory.scope, case.at(place).clone());
        let is_container = match &value {
            // Several rows cannot have one id.
            Value::List(items) => items.len() == 1 || key.property != "id",
            Value::Pointer(_) | Value::Boxed(..) => true,
            Value::Struct(_) => scope.program.types.nominal,
            Value::Call(call) => call.args.len() == 1 && scope.catalog[call.callable].is_method,
            _ => false,
        };
        let mut children = scope.children(&value, ty, "");
        if is_container {
            for (part, ty, _) in children {
                self.set_property(case, &place.child(part), ty, key, replaced);
            }
            return;
        }
        if let Value::Prepared(inner, _) = &value {
            let own = scope.children(inner, ty, "").into_iter().filter(|_| matches!(**inner, Value::Call(_)));
            let mut own = own.filter(|(_, _, name)| is_about(scope, key, ty, name));
            if own.next().is_some() {
                return self.set_property(case, &place.child(Part::Inner), ty, key, replaced);
            }
        }
        children.retain(|(part, _, name)| *part != Part::Inner && is_about(scope, key, ty, name));
        // A property of the key's very name comes before the object's own id.
        children.sort_by_key(|(_, _, name)| plain(name) != key.property);
        match (children.into_iter().next(), &value) {
            (_, Value::List(_) | Value::Fake(_) | Value::Map(_) | Value::Zero) => {}
            (Some((part, ty, _)), _) => {
                let is_cleared = scope.program.types.nominal && *value.part(&part) == Value::Zero;
                if let Some(new) = fitted(scope, &key.value, ty).filter(|_| !is_cleared) {
                    *replaced = scalar(value.part(&part)).cloned();
                    case.set(&place.child(part), new);
                }
            }
            (None, Value::Call(_) | Value::Prepared(..)) => {
                if let Some(call) = self.setter(ty, key) {
                    let mut model = prepared(value.clone(), call);
                    // What identifies a model reads best first.
                    if let Value::Prepared(_, calls) = &mut model
                        && scope.catalog.models.contains(&ty)
                    {
                        calls.rotate_right(usize::from(key.property.ends_with("id")));
                    }
                    case.set(place, model);
                }
            }
            _ => {}
        }
    }

    fn setter(&self, ty: TypeId, key: &Key) -> Option<Invocation> {
        let scope = self.factory.scope;
        let setters = self.factory.makers.of(ty).setters.iter().filter_map(|id| {
            let (Form::Setter, [_, param]) = (scope.catalog[*id].form, &scope.catalog[*id].params[..]) else {
                return None;
            };
            let value =
                fitted(scope, &key.value, param.ty).filter(|_| is_about(scope, key, ty, &param.name))?;
            Some((plain(&param.name) != key.property, Invocation { callable: *id, args: vec![value] }))
        });
        setters.min().map(|(_, call)| call)
    }
}
