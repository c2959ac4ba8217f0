//! Conversions: between numbers, between references, into and out of boxes, and to text.

use ir::{BinaryOp, Const, Effect, Fault, Intrinsic, Kind, Op, Operand, Role, TypeId};

use super::context::{Lowerer, integer, zero};
use crate::classes::Model;

impl Lowerer<'_> {
    /// The primitive type of a box, or else the type itself.
    pub fn unboxed(&self, ty: TypeId) -> TypeId {
        if self.model(ty) == Some(Model::Box) { self.element(ty) } else { ty }
    }

    fn box_of(&self, primitive: TypeId) -> Option<TypeId> {
        let (_, name) = crate::classes::BOXES.iter().find(|(key, _)| *key == self.key(primitive))?;
        self.program.types.find(name)
    }

    pub fn is_immutable(&self, ty: TypeId) -> bool {
        self.program.types[ty].role == Some(Role::Immutable)
    }

    /// Makes the conversion that an assignment or a cast implies, without a cast's check.
    pub fn coerce(&mut self, value: Operand, to: TypeId) -> Operand {
        let from = self.type_of(&value);
        if from == to {
            return value;
        }
        let source_box = if self.is_primitive(from) { self.box_of(from) } else { Some(from) };
        let target_box = if self.is_primitive(to) { self.box_of(to) } else { Some(to) };
        let is_box = |ty| self.model(ty) == Some(Model::Box);
        let through = match (self.is_primitive(from), self.is_primitive(to)) {
            (true, true) => return self.number(value, to),
            (false, false) => return self.reference(value, to),
            (true, false) => target_box.filter(|ty| is_box(*ty)).or(source_box),
            (false, true) => source_box.filter(|ty| is_box(*ty)).or(target_box),
        };
        let Some(through) = through else { return self.unknown("a conversion", to) };
        if self.is_primitive(from) {
            let value = self.number(value, self.element(through));
            let boxed = self.wrap(value, through);
            self.reference(boxed, to)
        } else {
            let boxed = self.reference(value, through);
            let value = self.content(&boxed);
            self.number(value, to)
        }
    }

    fn reference(&mut self, value: Operand, to: TypeId) -> Operand {
        let from = self.type_of(&value);
        let op = match (self.kind(from), self.kind(to)) {
            _ if from == to => return value,
            _ if matches!(value, Operand::Const(..)) => return zero(to),
            (from, to) if std::mem::discriminant(from) == std::mem::discriminant(to) => Op::Convert(value),
            (_, Kind::Interface) => Op::Box(value),
            (Kind::Interface, _) => Op::Unbox(value),
            _ => return self.external("a library's base class", Effect::None, vec![value], to),
        };
        self.emit(op, to)
    }

    pub fn number(&mut self, value: Operand, to: TypeId) -> Operand {
        let from = self.type_of(&value);
        match (&value, self.kind(from), self.kind(to)) {
            _ if from == to => value,
            (Operand::Const(Const::Int(number), _), _, &Kind::Int { bits, signed }) => {
                let high = number << (128 - bits);
                integer(
                    if signed { high >> (128 - bits) } else { (high as u128 >> (128 - bits)) as i128 },
                    to,
                )
            }
            (Operand::Const(Const::Int(number), _), _, &Kind::Float { bits }) => Operand::Const(
                Const::Float(if bits == 32 { f64::from(*number as f32) } else { *number as f64 }),
                to,
            ),
            (_, Kind::Float { .. }, &Kind::Int { bits, .. }) => {
                let whole = self.truncate(value, bits == 64);
                self.number(whole, to)
            }
            (_, Kind::Int { .. } | Kind::Float { .. }, Kind::Int { .. } | Kind::Float { .. }) => {
                self.emit(Op::Convert(value), to)
            }
            _ => self.unknown("a conversion", to),
        }
    }

    /// NaN gives 0, and what is out of range gives the nearest limit.
    fn truncate(&mut self, value: Operand, is_long: bool) -> Operand {
        let (to, limit) = if is_long { (self.basic.long, 1i128 << 63) } else { (self.basic.int, 1 << 31) };
        let bound = |number: i128| Operand::Const(Const::Float(number as f64), self.type_of(&value));
        let exceptions = [
            (BinaryOp::Ge, bound(limit), limit - 1),
            (BinaryOp::Le, bound(-limit), -limit),
            (BinaryOp::Ne, value.clone(), 0),
        ];
        let mut result = self.emit(Op::Convert(value.clone()), to);
        for (op, other, outcome) in exceptions {
            let applies = self.binary(op, value.clone(), other);
            result = self.select(applies, integer(outcome, to), result);
        }
        result
    }

    /// A new object that holds the value.
    pub fn wrap(&mut self, value: Operand, ty: TypeId) -> Operand {
        let object = self.frame.define(Op::Alloc, ty);
        self.effect(Op::Store(Operand::Local(object), value.clone()));
        let is_stable = match &value {
            Operand::Local(local) => self.frame.body.locals[local.index()].name.is_none(),
            Operand::Const(..) => true,
        };
        if is_stable && self.is_immutable(ty) {
            self.frame.contents.insert(object, value);
        }
        Operand::Local(object)
    }

    pub fn string(&mut self, text: Operand) -> Operand {
        self.wrap(text, self.basic.string)
    }

    pub fn known_content(&self, object: &Operand) -> Option<Operand> {
        let Operand::Local(local) = object else { return None };
        self.frame.contents.get(local).cloned()
    }

    /// What a pointer holds, after a check for null.
    pub fn content(&mut self, object: &Operand) -> Operand {
        self.known_content(object).unwrap_or_else(|| {
            self.check_not_nil(object);
            self.load(object.clone())
        })
    }

    /// What a pointer holds, or `fallback` for null.
    pub fn content_or(&mut self, object: &Operand, fallback: Operand) -> Operand {
        if self.frame.body.is_present(object) {
            return self.content(object);
        }
        let (nil, spare) = (self.is_nil(object), self.wrap(fallback, self.type_of(object)));
        let chosen = self.select(nil, spare, object.clone());
        self.load(chosen)
    }

    /// Whether two immutable objects of one type are both null, or hold the same. Not for floats.
    pub fn same_content(&mut self, left: &Operand, right: &Operand) -> Operand {
        let (left, right) = if self.frame.body.is_present(right) { (right, left) } else { (left, right) };
        let ours = self.content_or(left, zero(self.element(self.type_of(left))));
        let theirs = self.content_or(right, ours.clone());
        let agree = match self.frame.body.is_present(left) {
            true => self.is_not_nil(right),
            false => {
                let (left, right) = (self.is_nil(left), self.is_nil(right));
                self.binary(BinaryOp::Eq, left, right)
            }
        };
        let equal = self.binary(BinaryOp::Eq, theirs, ours);
        self.binary(BinaryOp::And, agree, equal)
    }

    /// As `String.valueOf` gives it.
    pub fn display(&mut self, value: Operand) -> Operand {
        let (ty, text) = (self.type_of(&value), self.basic.text);
        match (self.kind(ty), self.model(ty)) {
            (_, Some(Model::String | Model::StringBuilder)) => self.content_or(&value, self.literal("null")),
            (_, Some(Model::Box)) => {
                let (nil, held) = (self.is_nil(&value), self.content_or(&value, zero(self.element(ty))));
                let shown = self.display(held);
                self.select(nil, self.literal("null"), shown)
            }
            (Kind::Bool, _) => self.select(value, self.literal("true"), self.literal("false")),
            (Kind::Int { .. }, _) if ty == self.basic.char => match value {
                Operand::Const(Const::Int(unit @ 0..128), _) => {
                    Operand::Const(Const::Text(vec![unit as u8]), text)
                }
                value => self.emit(Op::Convert(value), text),
            },
            (Kind::Int { .. }, _) => {
                self.intrinsic(Intrinsic::FormatInt, "String.valueOf", vec![value], text)
            }
            (Kind::Float { .. }, _) => {
                self.external("java.lang.String.valueOf", Effect::None, vec![value], text)
            }
            _ => self.external("java.lang.String.valueOf", Effect::Observes, vec![value], text),
        }
    }

    /// Whether the value is an instance of the type; false for null.
    pub fn is_instance(&mut self, value: &Operand, ty: TypeId) -> Operand {
        let from = self.type_of(value);
        // These types stand for many classes, or go by their elements.
        let is_loose = |ty: TypeId| match self.kind(ty) {
            Kind::Slice(element) => !self.is_primitive(*element),
            _ => self.program.types[ty].role == Some(Role::Approximate),
        };
        if ty == from || ty == self.basic.object {
            return self.is_not_nil(value);
        }
        if is_loose(ty) || is_loose(from) || matches!(self.kind(from), Kind::Slice(_)) {
            let present = self.is_not_nil(value);
            let fits = self.external("instanceof", Effect::None, vec![value.clone()], self.basic.bool);
            return self.binary(BinaryOp::And, present, fits);
        }
        self.emit(Op::TypeIs(value.clone(), ty), self.basic.bool)
    }

    pub fn cast(&mut self, value: Operand, to: TypeId, may_fail: bool) -> Operand {
        let wanted = if self.is_primitive(to) { self.box_of(to) } else { Some(to) };
        if let Some(wanted) = wanted.filter(|_| may_fail && self.model_of(&value) != Some(Model::Box)) {
            let (nil, fits) = (self.is_nil(&value), self.is_instance(&value, wanted));
            let passes = self.binary(BinaryOp::Or, nil, fits);
            self.check(passes, Fault::TypeAssertion);
        }
        self.coerce(value, to)
    }
}
