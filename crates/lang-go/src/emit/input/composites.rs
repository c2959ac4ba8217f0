//! Writes structs, lists, maps, pointers and channels.

use api::{Part, Value};
use ir::{Kind, TypeId};

use super::{Slot, parts};
use crate::emit::layout::{block, composite};
use crate::emit::scalar::Position;
use crate::emit::table::{Fit, Misfit, Table};

/// The room that a channel has beyond its elements; see [`Value::Channel`].
const CHANNEL_ROOM: usize = 8;

impl Table<'_> {
    /// The type before a composite literal's brace.
    fn head(&self, slot: Slot) -> String {
        if slot.position == Position::Element { String::new() } else { self.package.slot_type(slot) }
    }

    pub(super) fn structure(&mut self, values: &[&Value], slot: Slot) -> Fit<String> {
        let mut items = Vec::new();
        for (index, field) in self.package.types.fields(slot.ty).iter().enumerate() {
            let values = parts(values, &Part::Field(index as u32));
            if !values.iter().all(|value| self.package.is_zero(value, field.ty)) {
                let code = self.input(&values, slot.part(field.ty, &field.name))?;
                items.push(format!("{}: {code}", field.name));
            }
        }
        Ok(composite(&self.head(slot), &items))
    }

    pub(super) fn list(&mut self, values: &[&Value], length: usize, slot: Slot) -> Fit<String> {
        let package = self.package;
        let element = package.types.element(slot.ty).ok_or(Misfit)?;
        let items = |index| parts(values, &Part::Item(index));
        let is_blank = |index: &usize| items(*index).iter().all(|item| package.is_zero(item, element));
        let filled = length - (0..length).rev().take_while(is_blank).count();
        let length = match package.types.kind(slot.ty) {
            Kind::Array(..) => filled,
            _ if filled == 0 && length > 4 => {
                return Ok(format!("make({}, {length})", package.slot_type(slot)));
            }
            _ => length,
        };
        let element = Slot { ty: element, is_root: false, ..slot.at(Position::Element) };
        let items = (0..length).map(|index| self.input(&items(index), element)).collect::<Fit<Vec<_>>>()?;
        Ok(composite(&self.head(slot), &items))
    }

    pub(super) fn map(
        &mut self,
        values: &[&Value],
        length: usize,
        [key, element]: [TypeId; 2],
        slot: Slot,
    ) -> Fit<String> {
        let key = slot.part(key, "key").at(Position::Element);
        let element = Slot::new(element, slot.name).at(Position::Element);
        let mut items = Vec::new();
        for index in 0..length {
            let key = self.input(&parts(values, &Part::Key(index)), key)?;
            let element = self.input(&parts(values, &Part::Entry(index)), element)?;
            items.push(format!("{key}: {element}"));
        }
        Ok(composite(&self.head(slot), &items))
    }

    pub(super) fn pointer(&mut self, values: &[&Value], element: TypeId, slot: Slot) -> Fit<String> {
        let package = self.package;
        let inner = parts(values, &Part::Inner);
        let is_named = package.types[slot.ty].name.is_some();
        let is_composite = |value: &&Value| match value.unprinted() {
            Value::Zero => {
                matches!(package.types.kind(element), Kind::Struct(_) | Kind::Array(..) | Kind::Time)
            }
            value => matches!(value, Value::Struct(_) | Value::List(_) | Value::Map(_)),
        };
        let target = Slot { ty: element, ..slot.at(Position::Inferred) };
        let code = self.input(&inner, target)?;
        let literal = code.strip_prefix(&package.type_name(element)).filter(|rest| rest.starts_with('{'));
        let is_interface = *package.types.kind(element) == Kind::Interface;
        let code = match literal.filter(|_| inner.iter().all(is_composite)) {
            Some(literal) if slot.position == Position::Element && !is_named => literal.to_owned(),
            Some(_) => format!("&{code}"),
            None if inner.iter().all(|value| package.is_zero(value, element)) => {
                format!("new({})", package.type_name(element))
            }
            None if is_interface => {
                format!("{}({})", package.pointer_helper(element), package.converted(element, &code))
            }
            None if self.is_variable(&code) => format!("&{code}"),
            None if slot.is_root && !package.is_sketch || package.holds_lock(element) => {
                format!("&{}", self.slot_variable(target, code))
            }
            None => format!("{}({code})", package.pointer_helper(element)),
        };
        Ok(if is_named && slot.position == Position::Inferred {
            package.converted(slot.ty, &code)
        } else {
            code
        })
    }

    pub(super) fn channel(
        &mut self,
        values: &[&Value],
        length: usize,
        closed: bool,
        slot: Slot,
    ) -> Fit<String> {
        let package = self.package;
        let element = package.types.element(slot.ty).ok_or(Misfit)?;
        let item = |index| self.input(&parts(values, &Part::Item(index)), slot.part(element, "item"));
        let items = (0..length).map(item).collect::<Fit<Vec<_>>>()?;
        let spelled = package.type_name(element);
        let parenthesised = if spelled.starts_with("<-") { format!("({spelled})") } else { spelled.clone() };
        let can_send = matches!(package.types.kind(slot.ty), Kind::Channel { send: true, .. });
        let made =
            format!("make(chan {parenthesised}, {})", length + if can_send { CHANNEL_ROOM } else { 0 })
                .replace(", 0)", ")");
        let name = if items.is_empty() && !closed {
            made
        } else {
            let name = self.slot_variable(slot, made);
            if items.len() > 3 {
                let item = self.local(&["item"]);
                let head = format!("for _, {item} := range {}", composite(&format!("[]{spelled}"), &items));
                self.lines.push(block(&head, &[format!("{name} <- {item}")]));
            } else {
                self.lines.extend(items.iter().map(|item| format!("{name} <- {item}")));
            }
            self.lines.extend(closed.then(|| format!("close({name})")));
            name
        };
        let keeps_type =
            slot.position != Position::Inferred || slot.is_root && package.types[slot.ty].name.is_none();
        Ok(if keeps_type { name } else { package.converted(slot.ty, &name) })
    }
}
