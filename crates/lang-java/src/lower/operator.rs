//! Unary and binary operators, with Java's promotions.

use ir::{BinaryOp, Const, Effect, Fault, Kind, Op, Operand, TypeId, UnaryOp};

use super::context::Lowerer;
use super::tree::{Operator, Unary};
use crate::classes::Model;

impl Lowerer<'_> {
    /// The type in which two numbers are combined. `None` unless both are numbers.
    pub fn promoted(&self, left: TypeId, right: TypeId) -> Option<TypeId> {
        let (both, basic) = ([self.unboxed(left), self.unboxed(right)], self.basic);
        let is_number = |ty: &TypeId| matches!(self.kind(*ty), Kind::Int { .. } | Kind::Float { .. });
        let widest = [basic.double, basic.float, basic.long].into_iter().find(|ty| both.contains(ty));
        both.iter().all(is_number).then(|| widest.unwrap_or(basic.int))
    }

    pub fn unary(&mut self, operator: Unary, value: Operand, ty: TypeId) -> Operand {
        let value = self.coerce(value, ty);
        match operator {
            Unary::Plus => value,
            Unary::Minus => self.emit(Op::Unary(UnaryOp::Negate, value), ty),
            Unary::Complement => self.emit(Op::Unary(UnaryOp::Complement, value), ty),
            Unary::Not => self.not(value),
        }
    }

    pub fn operate(&mut self, operator: Operator, left: Operand, right: Operand) -> Operand {
        let (left_type, right_type) = (self.type_of(&left), self.type_of(&right));
        let promoted = self.promoted(left_type, right_type);
        let op = match operator {
            Operator::Plus if promoted.is_none() => {
                let (head, tail) = (self.display(left), self.display(right));
                let joined = self.binary(BinaryOp::Add, head, tail);
                return self.string(joined);
            }
            Operator::LeftShift | Operator::RightShift | Operator::UnsignedRightShift => {
                return self.shift(operator, left, right);
            }
            Operator::Plus => BinaryOp::Add,
            Operator::Minus => BinaryOp::Sub,
            Operator::Multiply => BinaryOp::Mul,
            Operator::Divide => BinaryOp::Div,
            Operator::Remainder => BinaryOp::Rem,
            Operator::And => BinaryOp::And,
            Operator::Or => BinaryOp::Or,
            Operator::Xor if promoted.is_none() => BinaryOp::Ne,
            Operator::Xor => BinaryOp::Xor,
            comparison => comparison.comparison().map_or(BinaryOp::Eq, |(op, ..)| op),
        };
        if matches!(operator, Operator::EqualTo | Operator::NotEqualTo)
            && !self.is_primitive(left_type)
            && !self.is_primitive(right_type)
        {
            let same = self.identical(left, right);
            return if op == BinaryOp::Eq { same } else { self.not(same) };
        }
        let is_boolean = [left_type, right_type].iter().any(|ty| self.unboxed(*ty) == self.basic.bool);
        let Some(ty) = promoted.or(is_boolean.then_some(self.basic.bool)) else {
            return self.external("a comparison", Effect::None, vec![left, right], self.basic.bool);
        };
        let (left, right) = (self.coerce(left, ty), self.coerce(right, ty));
        match (op, self.kind(ty), &right) {
            (BinaryOp::Rem, Kind::Float { .. }, _) => {
                return self.external("a remainder of floats", Effect::None, vec![left, right], ty);
            }
            (_, _, Operand::Const(Const::Int(divisor), _)) if *divisor != 0 => {}
            (BinaryOp::Div | BinaryOp::Rem, Kind::Int { .. }, _) => {
                let divides = self.binary_with(BinaryOp::Ne, right.clone(), 0);
                self.check(divides, Fault::DivisionByZero);
            }
            _ => {}
        }
        self.binary(op, left, right)
    }

    fn shift(&mut self, operator: Operator, value: Operand, count: Operand) -> Operand {
        let ty = self.promoted(self.type_of(&value), self.basic.int).unwrap_or(self.basic.int);
        let bits: u8 = if ty == self.basic.long { 64 } else { 32 };
        let value = self.coerce(value, ty);
        let count = match self.coerce(count, ty) {
            Operand::Const(Const::Int(count), ty) => {
                Operand::Const(Const::Int(count & i128::from(bits - 1)), ty)
            }
            count => self.binary_with(BinaryOp::And, count, i128::from(bits - 1)),
        };
        match operator {
            Operator::LeftShift => self.binary(BinaryOp::Shl, value, count),
            Operator::RightShift => self.binary(BinaryOp::Shr, value, count),
            _ => {
                let unsigned =
                    self.program.types.intern(&format!("#uint{bits}"), Kind::Int { bits, signed: false });
                let value = self.number(value, unsigned);
                let shifted = self.binary(BinaryOp::Shr, value, count);
                self.number(shifted, ty)
            }
        }
    }

    /// `==` on references.
    pub fn identical(&mut self, left: Operand, right: Operand) -> Operand {
        match (&left, &right) {
            (Operand::Const(..), other) | (other, Operand::Const(..)) => return self.is_nil(other),
            _ => {}
        }
        let types = [&left, &right].map(|side| self.type_of(side));
        if let Some(constants) = types.into_iter().find(|ty| self.model(*ty) == Some(Model::Enum))
            && types[0] == types[1]
        {
            let (left, right) = (self.coerce(left, constants), self.coerce(right, constants));
            return self.same_content(&left, &right);
        }
        if !types.iter().all(|ty| matches!(self.model(*ty), Some(Model::Object | Model::Interface))) {
            return self.external(
                "a comparison of references",
                Effect::None,
                vec![left, right],
                self.basic.bool,
            );
        }
        let ty = types.into_iter().find(|ty| *self.kind(*ty) == Kind::Interface).unwrap_or(types[0]);
        let (left, right) = (self.coerce(left, ty), self.coerce(right, ty));
        self.binary(BinaryOp::Eq, left, right)
    }
}
