//! Arithmetic and comparisons.

use ir::{BinaryOp, Callee, Const, Effect, Fault, Intrinsic, Kind, Op, Operand, TypeId, UnaryOp};

use super::context::{Lowerer, zero};
use super::tree::{Binary, Operator, Unary};

impl<'a> Lowerer<'a> {
    pub fn unary(&mut self, operator: Unary, operand: Operand) -> Operand {
        let ty = self.type_of(&operand);
        let op = match operator {
            Unary::Minus if *self.kind(ty) == Kind::Opaque => {
                return self.opaque("complex number", vec![operand], ty);
            }
            Unary::Minus => UnaryOp::Negate,
            Unary::Not => UnaryOp::Not,
            Unary::Complement => UnaryOp::Complement,
            _ => return operand,
        };
        self.emit(Op::Unary(op, operand), ty)
    }

    /// Any binary operation that does not short-circuit.
    pub fn operation(&mut self, binary: &'a Binary<'a>) -> Operand {
        let [left, right] = [&binary.left, &binary.right].map(|it| (!it.is_nil()).then(|| self.value(it)));
        match (binary.operator, left, right) {
            (Operator::Plain(op), Some(left), Some(right)) if op.is_comparison() => {
                self.compare(op, left, right)
            }
            (operator, Some(left), Some(right)) => self.arithmetic(operator, left, right),
            (Operator::Plain(BinaryOp::Eq), Some(value), _)
            | (Operator::Plain(BinaryOp::Eq), _, Some(value)) => self.is_nil(value),
            (_, Some(value), _) | (_, _, Some(value)) => {
                let is_nil = self.is_nil(value);
                self.not(is_nil)
            }
            (_, None, None) => self.give_up("a comparison is not understood"),
        }
    }

    pub fn is_nil(&mut self, value: Operand) -> Operand {
        let value = self.as_core(value);
        match self.kind_of(&value) {
            Kind::Opaque => self.opaque(ir::Op::RAW_MEMORY, vec![value], self.basic.bool),
            Kind::Parameter { .. } => {
                self.opaque("operation on a type parameter", vec![value], self.basic.bool)
            }
            _ => self.emit(Op::IsNil(value), self.basic.bool),
        }
    }

    pub fn compare(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        let ty = self.common_type(self.type_of(&left), self.type_of(&right));
        let [left, right] = [left, right].map(|operand| self.convert(operand, ty));
        if *self.kind(ty) == Kind::Time {
            let equal = self.same_time(left, right);
            return if op == BinaryOp::Eq { equal } else { self.not(equal) };
        }
        match self.inexact_part(ty) {
            Some(reason) => self.opaque(reason, vec![left, right], self.basic.bool),
            None => self.binary(op, &left, &right),
        }
    }

    /// The type in which two values are compared.
    pub fn common_type(&self, left: TypeId, right: TypeId) -> TypeId {
        let types = &self.program.types;
        let is_interface = |ty| *types.kind(ty) == Kind::Interface;
        let prefers_right = match types.kind(left) {
            Kind::Channel { send, receive, .. } if !is_interface(right) => *send && *receive,
            Kind::Interface => is_interface(right) && !types.implements(right, left),
            _ => is_interface(right),
        };
        self.core(if prefers_right { right } else { left })
    }

    /// `==` on times also compares their zones, which the IR's instants do not have.
    fn same_time(&mut self, left: Operand, right: Operand) -> Operand {
        let order = self.intrinsic(Intrinsic::TimeCompare, "==", vec![left, right], self.basic.int);
        let same_instant = self.binary(BinaryOp::Eq, &order, &self.int(0));
        let zones = Callee::External("time.Time.==".to_owned(), Effect::None);
        let same_zone = self.call_for(zones, Vec::new(), self.basic.bool);
        self.binary(BinaryOp::And, &same_instant, &same_zone)
    }

    /// Why the IR's `==` might disagree with Go's on this type.
    fn inexact_part(&self, ty: TypeId) -> Option<&'static str> {
        match self.kind(ty) {
            Kind::Opaque if self.is_complex(ty) => Some("complex number"),
            Kind::Opaque if self.program.types[ty].key == "unsafe.Pointer" => Some(ir::Op::RAW_MEMORY),
            Kind::Opaque | Kind::Time => Some("comparison of library values"),
            Kind::Array(element, _) => self.inexact_part(*element),
            Kind::Struct(fields) => fields.iter().find_map(|field| match field.name.as_str() {
                "_" => Some("comparison with blank fields"),
                _ => self.inexact_part(field.ty),
            }),
            _ => None,
        }
    }

    pub fn arithmetic(&mut self, operator: Operator, left: Operand, right: Operand) -> Operand {
        let left = self.as_core(left);
        let ty = self.type_of(&left);
        let op = match operator {
            Operator::Plain(op @ (BinaryOp::Shl | BinaryOp::Shr)) => return self.shift(op, left, right),
            Operator::Plain(op) => op,
            _ => BinaryOp::And,
        };
        let mut right = self.convert(right, ty);
        let may_divide_by_zero =
            matches!(op, BinaryOp::Div | BinaryOp::Rem) && !matches!(right, Operand::Const(..));
        match self.kind(ty) {
            Kind::Opaque => return self.opaque("complex number", vec![left, right], ty),
            // Whether it can fail depends on the type argument.
            Kind::Parameter { .. } if op == BinaryOp::Div => {
                return self.opaque("operation on a type parameter", vec![left, right], ty);
            }
            Kind::Int { .. } | Kind::Parameter { .. } if may_divide_by_zero => {
                let holds = self.binary(BinaryOp::Ne, &right, &zero(ty));
                self.effect(Op::Check(holds, Fault::DivisionByZero));
            }
            _ if operator == Operator::AndNot => right = self.unary(Unary::Complement, right),
            _ => {}
        }
        self.binary(op, &left, &right)
    }

    fn shift(&mut self, op: BinaryOp, value: Operand, count: Operand) -> Operand {
        let count = match self.as_core(count) {
            Operand::Const(Const::Float(count), _) => self.int(count as i128),
            count => count,
        };
        let is_unsigned = matches!(self.kind_of(&count), Kind::Int { signed: false, .. });
        if !is_unsigned && !matches!(count, Operand::Const(..)) {
            let holds = self.binary(BinaryOp::Ge, &count, &zero(self.type_of(&count)));
            self.effect(Op::Check(holds, Fault::NegativeShift));
        }
        self.binary(op, &value, &count)
    }
}
