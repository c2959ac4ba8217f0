//! The encoding of the facts program's output. The numbers are those of its wire.go.

use ir::{Const, TypeId};

macro_rules! tags {
    ($name:ident: $($variant:ident),*) => {
        #[derive(Clone, Copy)]
        pub(super) enum $name {
            $($variant),*
        }

        impl $name {
            pub fn read(reader: &mut Reader) -> Option<Self> {
                [$(Self::$variant),*].get(reader.number()? as usize).copied()
            }
        }
    };
}

tags!(Record: End, File, Names, Warning, Function, Global, Constant, Type);
tags!(Fact: End, Value, Type, Builtin, Nil, Local, Global, Function, Field, Method, Clause, Instance,
    Declaration, Platform, Initializer);
tags!(Shape: Opaque, Bool, Int, Float, Text, Time, Pointer, Slice, Array, Map, Channel, Struct, Interface,
    Function, Parameter);
tags!(Literal: None, Bool, Int, NegativeInt, Float, Text);

/// Every method gives `None` if the input ends early or is malformed.
pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn wide(&mut self) -> Option<u64> {
        let (mut value, mut shift) = (0, 0);
        while let [byte, rest @ ..] = self.0 {
            self.0 = rest;
            value |= u64::from(byte & 0x7f).checked_shl(shift)?;
            if *byte < 0x80 {
                return Some(value);
            }
            shift += 7;
        }
        None
    }

    pub fn number(&mut self) -> Option<u32> {
        self.wide()?.try_into().ok()
    }

    pub fn flag(&mut self) -> Option<bool> {
        Some(self.wide()? != 0)
    }

    pub fn ty(&mut self) -> Option<TypeId> {
        self.number().map(TypeId)
    }

    pub fn optional_type(&mut self) -> Option<Option<TypeId>> {
        if self.flag()? { self.ty().map(Some) } else { Some(None) }
    }

    fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.number()? as usize;
        self.0.split_off(..length)
    }

    pub fn text(&mut self) -> Option<String> {
        Some(String::from_utf8_lossy(self.bytes()?).into_owned())
    }

    /// A text that is empty when there is none.
    pub fn optional_text(&mut self) -> Option<Option<String>> {
        Some(Some(self.text()?).filter(|text| !text.is_empty()))
    }

    pub fn list<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let length = self.number()? as usize;
        let mut items = Vec::with_capacity(length.min(self.0.len()));
        for _ in 0..length {
            items.push(item(self)?);
        }
        Some(items)
    }

    pub fn constant(&mut self) -> Option<Option<Const>> {
        Some(match Literal::read(self)? {
            Literal::None => None,
            Literal::Bool => Some(Const::Bool(self.flag()?)),
            Literal::Int => Some(Const::Int(self.wide()?.into())),
            Literal::NegativeInt => Some(Const::Int(-i128::from(self.wide()?))),
            Literal::Float => Some(Const::Float(f64::from_bits(self.wide()?))),
            Literal::Text => Some(Const::Text(self.bytes()?.to_vec())),
        })
    }
}
