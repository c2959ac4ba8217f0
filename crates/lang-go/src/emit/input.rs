//! Writes the inputs. Each function takes one value for every row, and gives one expression for all.

mod calls;
mod composites;
pub(super) mod database;
mod fakes;
mod files;
mod mocks;
mod request;
mod samples;

use api::{Part, Value};
use ir::{Kind, TypeId};

pub(super) use self::mocks::Mocking;
pub(super) use self::request::column_name;
pub(super) use self::samples::Sample;
use super::names::{joined, noun, uncapitalised};
use super::package::Package;
use super::scalar::Position;
use super::table::{Cell, Fit, Misfit, Table};
use crate::http::gin;

/// Where a value goes.
#[derive(Clone, Copy)]
pub(super) struct Slot<'n> {
    pub ty: TypeId,
    pub name: &'n str,
    /// The name of what holds it, to tell it from a namesake.
    pub owner: &'n str,
    pub position: Position,
    /// Whether it is a whole argument or result.
    pub is_root: bool,
    pub as_character: bool,
}

impl<'n> Slot<'n> {
    pub fn new(ty: TypeId, name: &'n str) -> Self {
        Self { ty, name, owner: "", position: Position::Typed, is_root: false, as_character: false }
    }

    pub fn at(self, position: Position) -> Self {
        Self { position, ..self }
    }

    /// A named part of this slot's value.
    pub fn part(self, ty: TypeId, name: &'n str) -> Self {
        Self { owner: self.name, ..Self::new(ty, name) }
    }
}

pub(super) fn parts<'v>(values: &[&'v Value], part: &Part) -> Vec<&'v Value> {
    values.iter().map(|value| value.part(part)).collect()
}

pub(super) fn all_equal<T: PartialEq>(items: impl IntoIterator<Item = T>) -> bool {
    let mut items = items.into_iter();
    items.next().is_none_or(|first| items.all(|item| item == first))
}

impl Package<'_> {
    pub fn zero(&self, ty: TypeId) -> String {
        self.scalar(&Value::Zero, ty, Position::Typed, false).unwrap_or_else(|| match self.types.kind(ty) {
            _ if self.can_be_nil(ty) => "nil".to_owned(),
            Kind::Struct(_) | Kind::Array(..) | Kind::Time => format!("{}{{}}", self.type_name(ty)),
            _ if self.types[ty].key.starts_with("complex") => "0".to_owned(),
            _ => format!("*new({})", self.type_name(ty)),
        })
    }

    /// A zero that has its type wherever it stands.
    pub fn typed_zero(&self, ty: TypeId) -> String {
        self.scalar(&Value::Zero, ty, Position::Inferred, false).unwrap_or_else(|| match self.zero(ty) {
            zero if zero == "nil" || zero == "0" => self.converted(ty, &zero),
            zero => zero,
        })
    }

    /// A slot's type, as `rune` where it holds characters.
    pub fn slot_type(&self, slot: Slot) -> String {
        let name = self.type_name(slot.ty);
        if slot.as_character { name.replace("int32", "rune") } else { name }
    }
}

impl Table<'_> {
    pub fn input(&mut self, values: &[&Value], slot: Slot) -> Fit<String> {
        let (package, types) = (self.package, self.package.types);
        let values: Vec<_> = values.iter().map(|value| value.unprinted()).collect();
        let values = values.as_slice();
        if values.iter().any(|value| matches!(value, Value::Prepared(..))) {
            return self.prepared(values, slot);
        }
        if let Some(handle) = self.database(values, slot) {
            return handle;
        }
        if !self.are_alike(values, slot.ty) && !self.share_outline(values, slot) {
            return self.input_column(values, slot);
        }
        let first = values.iter().find(|value| ***value != Value::Zero).unwrap_or(&values[0]);
        if let Some(code) = package.http_status(first, slot) {
            return Ok(code);
        }
        if let Some(code) = package.scalar(first, slot.ty, slot.position, slot.as_character) {
            return Ok(code);
        }
        if all_equal(values)
            && let Some(code) = self.sampled(first, slot)?
        {
            return Ok(code);
        }
        match (first, types.kind(slot.ty)) {
            (Value::Zero | Value::Struct(_), Kind::Struct(_)) if package.can_name(slot.ty) => {
                self.structure(values, slot)
            }
            (Value::Zero, _) if slot.position == Position::Inferred => Ok(package.typed_zero(slot.ty)),
            (Value::Zero, _) => Ok(package.zero(slot.ty)),
            (Value::List(items), _) => self.list(values, items.len(), slot),
            (Value::Map(entries), Kind::Map(key, element)) => {
                self.map(values, entries.len(), [*key, *element], slot)
            }
            (Value::Pointer(_), Kind::Pointer(element)) => self.pointer(values, *element, slot),
            (Value::Boxed(ty, _), _) => {
                self.input(&parts(values, &Part::Inner), Slot { ty: *ty, ..slot.at(Position::Inferred) })
            }
            (Value::Channel { items, closed }, _) => self.channel(values, items.len(), *closed, slot),
            (Value::Context(state), _) => Ok(package.context(*state)),
            // A table is built before the body has set anything.
            (Value::Global(global), _) if self.is_in_table() && self.assigned.contains(global) => Err(Misfit),
            (Value::Global(global), _) => Ok(package.global(*global)),
            (Value::Error { message, cause }, _) => {
                let cause = match cause {
                    Some(_) => Some(self.input(&parts(values, &Part::Inner), slot.at(Position::Typed))?),
                    None => None,
                };
                Ok(package.injected_error(message.as_deref().unwrap_or_default(), cause.as_deref()))
            }
            (Value::Fake(_), Kind::Function(signature)) => self.closure(values, signature, slot),
            (Value::Fake(_), _) => self.stub(values, slot),
            (Value::Call(call), _) => self.constructed(values, call.callable, slot),
            (Value::TempFile { .. }, _) => self.temp_file(values, slot),
            _ => Err(Misfit),
        }
    }

    fn are_alike(&self, values: &[&Value], ty: TypeId) -> bool {
        all_equal(values) || values.iter().all(|value| self.package.is_zero(value, ty))
    }

    /// Whether values that differ are better built by the body, from columns for their parts.
    fn share_outline(&self, values: &[&Value], slot: Slot) -> bool {
        let package = self.package;
        let all = |test: &dyn Fn(&Value) -> bool| values.iter().all(|value| test(value));
        let must = || {
            !package.can_name(slot.ty)
                || package.holds_lock(slot.ty)
                || values.iter().enumerate().any(|(row, value)| self.needs_statements(value, row))
        };
        match (values[0], package.types.kind(slot.ty)) {
            (_, Kind::Struct(fields)) if all(&|it| matches!(it, Value::Struct(_) | Value::Zero)) => {
                let (mut shared, mut differing) = (0, 0);
                for (index, field) in fields.iter().enumerate() {
                    let parts = parts(values, &Part::Field(index as u32));
                    if !self.are_alike(&parts, field.ty) {
                        differing += 1;
                    } else if !package.is_zero(parts[0], field.ty) {
                        shared += 1;
                    }
                }
                differing <= 2 && shared >= differing || must()
            }
            (Value::Pointer(_), Kind::Pointer(element)) if all(&|it| matches!(it, Value::Pointer(_))) => {
                let inner = parts(values, &Part::Inner);
                !matches!(package.types.kind(*element), Kind::Struct(_))
                    || self.share_outline(&inner, Slot { ty: *element, ..slot })
                    || must()
            }
            (Value::Boxed(ty, _), _) => all(&|it| matches!(it, Value::Boxed(other, _) if other == ty)),
            (Value::Call(call), _) => {
                all(&|it| matches!(it, Value::Call(other) if other.callable == call.callable))
            }
            (Value::List(items), _) => {
                all(&|it| matches!(it, Value::List(other) if other.len() == items.len())) && must()
            }
            (Value::Channel { .. }, _) => all_equal(values.iter().map(|value| match value {
                Value::Channel { items, closed } => Some((items.len(), closed)),
                _ => None,
            })),
            (Value::TempFile { .. }, _) => all_equal(values.iter().map(|value| match value {
                Value::TempFile { content, .. } => Some(content.is_some()),
                _ => None,
            })),
            (Value::Fake(_), Kind::Function(_)) => all(&|it| matches!(it, Value::Fake(_))),
            _ => false,
        }
    }

    /// Whether a value cannot be written as one expression in a table's row.
    fn needs_statements(&self, value: &Value, row: usize) -> bool {
        value.contains(&|value| match value {
            Value::Prepared(..) | Value::Channel { .. } | Value::TempFile { .. } => true,
            Value::Call(call) => {
                let (callable, types) = (&self.package.catalog[call.callable], self.package.types);
                matches!(callable.form, api::Form::Request(_))
                    && [gin::CONTEXT, gin::GROUP].contains(&&*types[callable.results[0]].key)
            }
            Value::Fake(fake) => {
                self.package.dress.get().has_mocks || self.calls_to(row, fake.id).next().is_some()
            }
            _ => false,
        })
    }

    fn input_column(&mut self, values: &[&Value], slot: Slot) -> Fit<String> {
        let package = self.package;
        let is_fake = |value: &&Value| matches!(value, Value::Fake(_));
        if *package.types.kind(slot.ty) == Kind::Interface && values.iter().any(is_fake) {
            return self.stub_column(values, slot);
        }
        if !package.can_name(slot.ty) || package.holds_lock(slot.ty) {
            return Err(Misfit);
        }
        let cells = (values.iter().enumerate()).map(|(row, value)| self.cell(row, value, slot));
        let cells = cells.collect::<Fit<_>>()?;
        self.slot_column(slot, package.slot_type(slot), cells)
    }

    pub fn slot_column(&mut self, slot: Slot, ty: String, cells: Vec<Cell>) -> Fit<String> {
        let [name, longer, noun] = self.names_for(slot);
        self.column(&[&name, &longer, &noun], ty, cells)
    }

    pub fn slot_variable(&mut self, slot: Slot, code: String) -> String {
        let [name, longer, noun] = self.names_for(slot);
        self.variable(&[&name, &noun, &longer], slot.ty, code)
    }

    pub fn slot_local(&mut self, slot: Slot) -> String {
        let [name, longer, noun] = self.names_for(slot);
        self.local(&[&name, &noun, &longer])
    }

    fn names_for(&self, slot: Slot) -> [String; 3] {
        let noun = noun(self.package.types, slot.ty);
        // `orders` says more than `o` does, far from the declaration that gives its type.
        let is_dependency = self.package.stubs.contains_key(&slot.ty) && slot.name.len() == 1;
        let name = if slot.name.is_empty() || is_dependency { &noun } else { slot.name };
        let longer = if slot.owner.is_empty() { joined(name, "arg") } else { joined(slot.owner, name) };
        [uncapitalised(name), longer, noun]
    }

    /// One row's value as an expression in the table.
    pub fn cell(&mut self, row: usize, value: &Value, slot: Slot) -> Fit<Cell> {
        if self.package.is_zero(value, slot.ty) {
            let shows = slot.is_root && self.package.is_scalar(slot.ty);
            return Ok(if shows { Cell::Zero(self.package.zero(slot.ty)) } else { Cell::Empty });
        }
        let slot = Slot { is_root: false, ..slot.at(Position::Typed) };
        let (code, lines) = self.in_row(row, |table| table.input(&[value], slot))?;
        if lines.is_empty() { Ok(Cell::Filled(code)) } else { Err(Misfit) }
    }
}
