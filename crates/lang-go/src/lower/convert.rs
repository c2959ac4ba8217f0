//! Constants, and conversions both written and implicit.

use ir::{Const, Kind, Op, Operand, TypeId};

use super::context::{Lowerer, zero};

impl Lowerer<'_> {
    /// Only a zero has a type parameter as its type, since it might stand for integers or for floats.
    pub fn constant(&mut self, value: &Const, ty: TypeId) -> Operand {
        let (value, own_type) = match (value, self.kind(ty)) {
            (Const::Int(number), Kind::Float { .. }) => (Const::Float(*number as f64), self.core(ty)),
            (_, Kind::Bool | Kind::Int { .. } | Kind::Float { .. } | Kind::Text) => {
                (value.clone(), self.core(ty))
            }
            (Const::Int(number), _) if *number > i64::MAX.into() => (value.clone(), self.basic.uint64),
            (Const::Int(_), _) => (value.clone(), self.basic.int),
            (Const::Float(_), _) => (value.clone(), self.basic.float),
            (Const::Text(_), _) => (value.clone(), self.basic.text),
            (Const::Bool(_), _) => (value.clone(), self.basic.bool),
            (Const::Zero, _) => return zero(ty),
        };
        self.convert(Operand::Const(value, own_type), ty)
    }

    pub fn as_core(&mut self, value: Operand) -> Operand {
        self.convert(value.clone(), self.core(self.type_of(&value)))
    }

    pub fn convert(&mut self, value: Operand, to: TypeId) -> Operand {
        let from = self.type_of(&value);
        if from == to {
            return value;
        }
        if to == self.basic.error
            && let Some(sentinel) = self.constant_error(&value)
        {
            return sentinel;
        }
        let types = &self.program.types;
        if let Operand::Const(constant, _) = &value
            && self.keeps_value(constant, from, to)
        {
            return Operand::Const(constant.clone(), to);
        }
        let reason = match (self.kind(from), self.kind(to)) {
            (Kind::Interface | Kind::Parameter { .. }, Kind::Interface) => {
                return self.emit(Op::Convert(value), to);
            }
            (_, Kind::Interface) => return self.emit(Op::Box(value), to),
            (Kind::Opaque, _) | (_, Kind::Opaque) if [from, to].iter().any(|ty| self.is_complex(*ty)) => {
                "complex number"
            }
            (Kind::Opaque, _) | (_, Kind::Opaque) => ir::Op::RAW_MEMORY,
            (Kind::Slice(_), Kind::Array(..) | Kind::Pointer(_)) => "slice as an array",
            (Kind::Parameter { .. }, Kind::Array(..) | Kind::Pointer(_))
            | (Kind::Slice(_), Kind::Parameter { .. })
                if !types.is_bytes(from) =>
            {
                "operation on a type parameter"
            }
            _ => return self.emit(Op::Convert(value), to),
        };
        self.opaque(reason, vec![value], to)
    }

    fn keeps_value(&self, constant: &Const, from: TypeId, to: TypeId) -> bool {
        let types = &self.program.types;
        match (constant, types.kind(from), types.kind(to)) {
            (Const::Int(0..=127), _, Kind::Int { .. }) => true,
            (_, _, Kind::Parameter { .. }) => false,
            (_, from, to) => from == to,
        }
    }

    /// Declared types that the IR does not look into count as raw pointers.
    pub fn is_complex(&self, ty: TypeId) -> bool {
        self.program.types[self.core(ty)].key.starts_with("complex")
    }
}
