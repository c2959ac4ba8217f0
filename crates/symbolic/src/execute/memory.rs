//! Cells, zero values, and what a library call may do to them.

use std::rc::Rc;

use ir::{Kind, TypeId};

use super::Machine;
use super::value::{Address, Cause, Held, Known, LOST, Slice, Target, Val};
use crate::term::{Datum, Term, Terms, ZERO_TIME, sort_of};

/// Longer arrays and slices are not followed.
pub const MOST_ELEMENTS: usize = 2048;
/// An index into a table of at most this many scalars stays symbolic.
const MOST_CHOICES: usize = 256;
pub const TOO_LARGE: Cause<'static> = Cause::Construct("a large array");

pub fn bytes_of<'a>(terms: &mut Terms, text: Term) -> Vec<Val<'a>> {
    let count = terms.value(text).as_text().len();
    let byte = |at| {
        let at = terms.word(at as i64);
        Val::Scalar(terms.at(text, at))
    };
    (0..count).map(byte).collect()
}

impl<'a> Machine<'a> {
    /// The type argument that a type parameter stands for in the running function, or the type itself.
    pub(super) fn resolve(&self, ty: TypeId) -> TypeId {
        self.type_args.iter().find(|(parameter, _)| *parameter == ty).map_or(ty, |(_, argument)| *argument)
    }

    pub(super) fn kind(&self, ty: TypeId) -> &'a Kind {
        self.program().types.kind(self.resolve(ty))
    }

    pub(super) fn zero(&mut self, ty: TypeId) -> Val<'a> {
        match self.kind(ty) {
            Kind::Time => Val::Scalar(self.terms().word(ZERO_TIME)),
            Kind::Struct(fields) => Val::record(fields.iter().map(|field| self.zero(field.ty)).collect()),
            Kind::Array(_, length) if *length > MOST_ELEMENTS as u64 => Val::Unknown(TOO_LARGE),
            Kind::Array(element, length) => Val::record(vec![self.zero(*element); *length as usize]),
            Kind::Pointer(_) | Kind::Map(..) | Kind::Channel { .. } | Kind::Function(_) => {
                Val::Reference { nil: self.terms().bool(true), to: Target::Nothing }
            }
            Kind::Slice(_) => {
                let (nil, zero) = (self.terms().bool(true), self.terms().word(0));
                Val::Slice(Slice { nil, base: Address::default(), offset: zero, len: zero })
            }
            Kind::Interface => self.nil_interface(),
            kind => match sort_of(kind) {
                Some((sort, _)) => Val::Scalar(self.terms().constant(Datum::zero(sort), sort)),
                None => Val::Unknown(Cause::Construct("an opaque type")),
            },
        }
    }

    pub(super) fn allocate(&mut self, value: Val<'a>) -> Address {
        self.cells.push(value);
        Address::of(self.cells.len() - 1)
    }

    pub(super) fn reference(&mut self, to: Target<'a>) -> Val<'a> {
        Val::Reference { nil: self.terms().bool(false), to }
    }

    pub(super) fn pointer_to(&mut self, value: Val<'a>) -> Val<'a> {
        let address = self.allocate(value);
        self.reference(Target::Cell(address))
    }

    /// The address with its symbolic index made concrete.
    pub(super) fn settle(&mut self, address: &Address) -> Address {
        let mut address = address.clone();
        if let Some(index) = address.index.take() {
            address.path.push(self.pin(index));
        }
        address
    }

    pub(super) fn field_address(&mut self, pointer: &Val<'a>, field: u32) -> Known<'a, Val<'a>> {
        let mut address = self.settle(pointer.address()?);
        address.path.push(field as usize);
        Ok(self.reference(Target::Cell(address)))
    }

    pub(super) fn load(&mut self, address: &Address) -> Known<'a, Val<'a>> {
        let value =
            address.path.iter().try_fold(&self.cells[address.cell], |value, step| value.item(*step))?.clone();
        match address.index {
            Some(index) => self.element(&value, index),
            None => Ok(value),
        }
    }

    /// Of text or a record.
    pub(super) fn element(&mut self, list: &Val<'a>, index: Term) -> Known<'a, Val<'a>> {
        let Val::Record(items) = list else { return Ok(Val::Scalar(self.out.terms.at(list.term()?, index))) };
        let is_table = !self.out.terms.is_const(index) && items.len() <= MOST_CHOICES;
        let table: Option<Vec<Term>> =
            is_table.then(|| items.iter().map(|item| item.term().ok()).collect()).flatten();
        let Some([first, rest @ ..]) = table.as_deref() else { return list.item(self.pin(index)).cloned() };
        let mut chosen = *first;
        for (at, item) in rest.iter().enumerate().filter(|(_, item)| *item != first) {
            let here = self.terms().equals_int(index, at as i64 + 1);
            chosen = self.terms().ite(here, *item, chosen);
        }
        Ok(Val::Scalar(chosen))
    }

    pub(super) fn store(&mut self, address: &Address, value: Val<'a>) -> Known<'a, ()> {
        let address = self.settle(address);
        let terms = &mut self.out.terms;
        let mut place = &mut self.cells[address.cell];
        for step in address.path {
            if let Val::Scalar(text) = *place {
                *place = Val::record(bytes_of(terms, text));
            }
            let Val::Record(items) = place else { return Err(place.cause()) };
            place = Rc::make_mut(items).get_mut(step).ok_or(LOST)?;
        }
        *place = value;
        Ok(())
    }

    /// The call that makes a value, or what it points straight at, differ from run to run.
    pub(super) fn variation(&self, value: &Val<'a>) -> Option<&'a str> {
        let address = value.address().or(value.slice().map(|slice| &slice.base)).ok();
        let pointee = address.and_then(|address| {
            address.path.iter().try_fold(&self.cells[address.cell], |value, step| value.item(*step)).ok()
        });
        value.variation().or_else(|| pointee?.variation())
    }

    pub(super) fn lose(&mut self, address: &Address, cause: Cause<'a>) {
        let _ = self.store(address, Val::Unknown(cause));
    }

    /// Forgets what a value points straight at, because a library may have written there.
    pub(super) fn forget(&mut self, value: &Val<'a>, cause: Cause<'a>) {
        match value {
            Val::Reference { to: Target::Cell(address), .. } if self.is_request_cell(address.cell) => {}
            Val::Reference { to: Target::Cell(address), .. } => self.lose(address, cause),
            Val::Reference { to: Target::Map(map), .. } => self.maps[*map].lost = Some(cause),
            Val::Reference { to: Target::Channel(channel), .. } => self.channels[*channel].lost = Some(cause),
            Val::Slice(slice) if slice.base.cell != 0 => {
                // The arguments of a variadic scan are pointers inside a slice.
                for item in self.items(slice).unwrap_or_default() {
                    if matches!(item, Val::Interface(_)) {
                        self.forget(&item, cause);
                    }
                }
                self.lose(&slice.base, cause);
            }
            Val::Interface(interface) => {
                if let Held::Typed(_, held) = &*interface.held {
                    self.forget(held, cause);
                }
            }
            _ => {}
        }
    }
}
