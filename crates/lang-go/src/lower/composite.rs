//! Composite literals.

use std::collections::BTreeMap;

use ir::{Const, Kind, Op, Operand, TypeId};

use super::context::{Lowerer, zero};
use super::tree::{Expr, ExprKind};

/// A list whose keys leave more gaps than this is opaque.
const MOST_GAPS: usize = 4096;

type Elements<'a> = &'a [(Option<Expr<'a>>, Expr<'a>)];

impl<'a> Lowerer<'a> {
    pub fn composite(&mut self, elements: Elements<'a>, ty: TypeId) -> Operand {
        let ty = self.core(ty);
        match *self.kind(ty) {
            // `{…}` stands for `&T{…}` inside another literal.
            Kind::Pointer(pointee) => {
                let value = self.composite(elements, pointee);
                let value = self.convert(value, pointee);
                self.allocate(value)
            }
            Kind::Map(key_type, value_type) => {
                let map = self.emit(Op::MakeMap, ty);
                for (key, value) in elements.iter().filter_map(|(key, value)| Some((key.as_ref()?, value))) {
                    let (key, value) = (self.value_as(key, key_type), self.value_as(value, value_type));
                    self.effect(Op::MapSet(map.clone(), key, value));
                }
                map
            }
            Kind::Slice(element) => self.list(elements, element, ty),
            _ if elements.is_empty() => zero(ty),
            Kind::Array(element, _) => self.list(elements, element, ty),
            _ => self.structure(elements, ty),
        }
    }

    fn list(&mut self, elements: Elements<'a>, element: TypeId, ty: TypeId) -> Operand {
        let (mut values, mut next) = (BTreeMap::new(), 0);
        for (key, value) in elements {
            if let Some(Const::Int(index)) = key.as_ref().and_then(Expr::constant) {
                next = *index as usize;
            }
            values.insert(next, self.value_as(value, element));
            next += 1;
        }
        let length = values.last_key_value().map_or(0, |(last, _)| last + 1);
        if length - values.len() > MOST_GAPS {
            return self.opaque("large sparse literal", values.into_values().collect(), ty);
        }
        let list = (0..length).map(|index| values.remove(&index).unwrap_or(zero(element)));
        self.emit(Op::MakeList(list.collect()), ty)
    }

    fn structure(&mut self, elements: Elements<'a>, ty: TypeId) -> Operand {
        let mut values = Vec::new();
        for (position, (key, value)) in elements.iter().enumerate() {
            let fields = self.program.types.fields(ty);
            let index = match key.as_ref().map(|key| &key.kind) {
                None => Some(position).filter(|position| *position < fields.len()),
                Some(ExprKind::Word(name)) => fields.iter().position(|field| field.name == *name),
                Some(_) => None,
            };
            let Some(index) = index else { return self.give_up("a struct's fields are unknown") };
            values.push((index as u32, self.value_as(value, fields[index].ty)));
        }
        values.sort_by_key(|(index, _)| *index);
        self.emit(Op::MakeStruct(values), ty)
    }
}
