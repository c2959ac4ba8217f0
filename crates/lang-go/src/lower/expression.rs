//! Expressions, in the order in which the compiler evaluates them.

use ir::{BinaryOp, Const, Kind, Op, Operand, TypeId};

use super::context::{Lowerer, zero};
use super::place::Place;
use super::tree::{Expr, ExprKind, Unary};

impl<'a> Lowerer<'a> {
    /// Evaluates the calls, receives, logical operations, slicings and assertions in the expressions, from left
    /// to right. The language leaves open when variables are read; the compiler reads them after all of these.
    pub fn hoist(&mut self, exprs: impl IntoIterator<Item = &'a Expr<'a>>) {
        exprs.into_iter().for_each(|expr| self.hoist_from(expr));
    }

    fn hoist_from(&mut self, expr: &'a Expr<'a>) {
        let parts: Vec<&Expr> = match &expr.kind {
            ExprKind::Binary(binary) if !binary.operator.is_logical() => vec![&binary.left, &binary.right],
            ExprKind::Binary(_)
            | ExprKind::Call(_)
            | ExprKind::Slice(..)
            | ExprKind::Assertion(..)
            | ExprKind::Unary(Unary::Receive, _) => {
                let value = self.value(expr);
                self.frame.hoisted.insert(expr.range, value);
                return;
            }
            ExprKind::Field(inner, _)
            | ExprKind::Method(inner, _)
            | ExprKind::Conversion(inner)
            | ExprKind::Unary(_, inner) => vec![inner],
            ExprKind::Index(base, index) => vec![base, index],
            ExprKind::Composite(elements) => {
                elements.iter().flat_map(|(key, value)| key.iter().chain([value])).collect()
            }
            _ => return,
        };
        parts.into_iter().for_each(|part| self.hoist_from(part));
    }

    /// The value of an expression that is not part of one that has been hoisted from.
    pub fn full_value(&mut self, expr: &'a Expr<'a>) -> Operand {
        self.hoist([expr]);
        self.value(expr)
    }

    pub fn value_as(&mut self, expr: &'a Expr<'a>, ty: TypeId) -> Operand {
        if expr.is_nil() {
            return zero(ty);
        }
        let value = self.value(expr);
        self.at(expr.range, |this| this.convert(value, ty))
    }

    pub fn core_value(&mut self, expr: &'a Expr<'a>) -> Operand {
        let value = self.value(expr);
        self.as_core(value)
    }

    pub fn value(&mut self, expr: &'a Expr<'a>) -> Operand {
        if let Some(value) = self.frame.hoisted.remove(&expr.range) {
            return value;
        }
        let ty = self.static_type(expr);
        self.at(expr.range, |this| {
            let value = this.evaluate(expr, ty);
            this.convert(value, ty)
        })
    }

    fn evaluate(&mut self, expr: &'a Expr<'a>, ty: TypeId) -> Operand {
        match &expr.kind {
            // Numbers keep their value: the width of `int` is this platform's anyway.
            ExprKind::Constant { value: value @ (Const::Text(_) | Const::Bool(_)), of_platform: true } => {
                let here = self.constant(value, ty);
                self.opaque(Op::PLATFORM, vec![here], ty)
            }
            ExprKind::Constant { value, .. } => self.constant(value, ty),
            ExprKind::Complex => self.opaque("complex number", Vec::new(), ty),
            ExprKind::Nil | ExprKind::Type | ExprKind::Builtin(_) | ExprKind::Word(_) => {
                self.give_up("a name is unknown")
            }
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Field(..)
            | ExprKind::Index(..)
            | ExprKind::Unary(Unary::Dereference, _) => {
                let place = self.place(expr);
                self.load(&place)
            }
            ExprKind::Function { key, type_args } => self.function_value(expr, key, type_args),
            ExprKind::Method(receiver, method) => self.method_value(expr, receiver, method),
            ExprKind::Call(call) => self.call(expr, call).pop().unwrap_or(zero(ty)),
            ExprKind::Conversion(operand) => self.value_as(operand, ty),
            ExprKind::Assertion(interface, ty) => {
                let interface = self.full_value(interface);
                self.assertion(interface, *ty)
            }
            ExprKind::Slice(base, bounds) => self.slice(base, bounds, ty),
            ExprKind::Unary(Unary::Address, operand) => {
                let place = self.place(operand);
                self.address(&place)
            }
            ExprKind::Unary(Unary::Receive, channel) => {
                let channel = self.full_value(channel);
                let [value, _] = self.receive(channel);
                value
            }
            ExprKind::Unary(operator, operand) => {
                let operand = self.core_value(operand);
                self.unary(*operator, operand)
            }
            ExprKind::Binary(binary) if binary.operator.is_logical() => self.logical_value(expr),
            ExprKind::Binary(binary) => self.operation(binary),
            ExprKind::Composite(elements) => self.composite(elements, ty),
            ExprKind::Closure(function) => self.closure(expr.range, ty, function),
        }
    }

    fn slice(&mut self, base: &'a Expr<'a>, bounds: &'a [Option<Expr<'a>>; 3], ty: TypeId) -> Operand {
        self.hoist([base].into_iter().chain(bounds.iter().flatten()));
        let base_type = self.static_type(base);
        let array = match self.kind(base_type) {
            Kind::Array(..) => Some(self.place(base)),
            Kind::Pointer(_) => Some(Place::Pointee(self.core_value(base))),
            _ => None,
        };
        let (base, measured) = match array {
            Some(array) => (self.array_address(&array), zero(self.place_type(&array))),
            None => {
                let base = self.core_value(base);
                (base.clone(), base)
            }
        };
        let [low, high, max] = bounds.each_ref().map(|bound| bound.as_ref().map(|it| self.position(it)));
        let limit = match self.kind_of(&measured) {
            Kind::Parameter { .. } => {
                let operands = [Some(base), low, high, max].into_iter().flatten().collect();
                return self.opaque("operation on a type parameter", operands, ty);
            }
            Kind::Slice(_) if high.is_some() => self.emit(Op::Cap(base.clone()), self.basic.int),
            _ => self.len(&measured),
        };
        let (low, high) = (low.unwrap_or(self.int(0)), high.unwrap_or(limit.clone()));
        // A length is never negative, so `s[:]` needs no check.
        if low != self.int(0) || high != limit {
            self.check_bounds(&[&low, &high, max.as_ref().unwrap_or(&limit), &limit], BinaryOp::Le);
        }
        match max {
            Some(max) => self.opaque("slice with a capacity", vec![base, low, high, max], ty),
            None => self.emit(Op::Slice(base, low, high), self.core(ty)),
        }
    }
}
