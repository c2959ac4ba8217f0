//! Objects of languages with nominal types, which carry their class.

use ir::{Kind, TypeId};

use super::Machine;
use super::control::RUNTIME_ERROR;
use super::value::{Held, Known, LOST, Target, Val};
use crate::term::Term;

impl<'a> Machine<'a> {
    /// A pointer of the given type to a new zero value.
    pub(super) fn instance(&mut self, ty: TypeId) -> Known<'a, Val<'a>> {
        let zero = self.zero(self.program().types.element(ty).ok_or(LOST)?);
        Ok(self.holding(zero, ty))
    }

    pub(super) fn holding(&mut self, content: Val<'a>, ty: TypeId) -> Val<'a> {
        let address = self.allocate(content);
        self.classes.insert(address.cell, ty);
        self.reference(Target::Cell(address))
    }

    /// Boxes or unboxes a reference to suit its place. Erasure lets one pass through a list or a call unconverted.
    pub(super) fn conform(&mut self, value: Val<'a>, ty: TypeId) -> Val<'a> {
        match (self.kind(ty), &value) {
            (Kind::Interface, Val::Reference { to: Target::Nothing, .. }) => self.nil_interface(),
            (Kind::Interface, Val::Reference { .. }) => match self.class_of(&value, ty) {
                class if class == ty => value,
                class => self.boxed(class, value),
            },
            (Kind::Pointer(_) | Kind::Slice(_) | Kind::Map(..), Val::Interface(interface)) => {
                match &*interface.held {
                    Held::Typed(_, held) => held.clone(),
                    Held::Nothing => self.zero(ty),
                    _ => Val::Unknown(value.cause()),
                }
            }
            _ => value,
        }
    }

    /// The type that a value was made as, which is `declared` unless it is known to be a subtype.
    pub(super) fn class_of(&self, value: &Val<'a>, declared: TypeId) -> TypeId {
        let object =
            value.address().ok().filter(|address| address.path.is_empty() && self.program().types.nominal);
        object.and_then(|address| self.classes.get(&address.cell)).copied().unwrap_or(declared)
    }

    pub(super) fn instance_of(
        &mut self,
        value: &Val<'a>,
        declared: TypeId,
        wanted: TypeId,
    ) -> Known<'a, Term> {
        let types = &self.program().types;
        if *types.kind(declared) == Kind::Interface {
            let interface = value.interface()?;
            let is_own = |name: &ir::TypeName| self.links.packages.contains_key(&name.package);
            if matches!(*interface.held, Held::Unknown(cause) if cause == RUNTIME_ERROR)
                && types[wanted].name.as_ref().is_some_and(is_own)
            {
                return Ok(self.terms().bool(false));
            }
            if let Held::Typed(held, Val::Reference { to: Target::Unknown(cause), .. }) = &*interface.held
                && !types.implements(*held, wanted)
            {
                return Err(*cause);
            }
            return self.type_is(interface, wanted);
        }
        let (nil, fits) = (self.is_nil(value)?, types.implements(self.class_of(value, declared), wanted));
        match value {
            _ if fits => Ok(self.terms().not(nil)),
            Val::Reference { to: Target::Unknown(cause), .. } => Err(*cause),
            _ => Ok(self.terms().bool(false)),
        }
    }
}
