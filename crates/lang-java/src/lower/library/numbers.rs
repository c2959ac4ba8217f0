//! `Math`, and the boxes of primitives.

use ir::{BinaryOp, Call, Callee, CharClass, Const, Fault, Intrinsic, Kind, Op, Operand, UnaryOp};

use super::Invocation;
use crate::lower::context::{Lowerer, integer};
use crate::lower::tree::Operator;

impl Lowerer<'_> {
    fn is_float(&self, value: &Operand) -> bool {
        matches!(self.kind(self.type_of(value)), Kind::Float { .. })
    }

    pub(super) fn math(&mut self, call: &Invocation) -> Option<Operand> {
        let (name, args) = (&*format!("Math.{}", call.name), call.args.clone());
        Some(match (call.name, &call.args[..]) {
            ("min", [_, _]) => self.intrinsic(Intrinsic::Min, name, args, call.ty),
            ("max", [_, _]) => self.intrinsic(Intrinsic::Max, name, args, call.ty),
            ("floor", [_]) => self.intrinsic(Intrinsic::Floor, name, args, call.ty),
            ("ceil", [_]) => self.intrinsic(Intrinsic::Ceil, name, args, call.ty),
            ("abs", [value]) if self.is_float(value) => self.intrinsic(Intrinsic::Abs, name, args, call.ty),
            ("abs", [value]) => self.magnitude(value),
            ("round", [value]) => {
                let half = Operand::Const(Const::Float(0.5), self.type_of(value));
                let raised = self.binary(BinaryOp::Add, value.clone(), half);
                let whole = self.intrinsic(Intrinsic::Floor, name, vec![raised], self.type_of(value));
                self.number(whole, call.ty)
            }
            ("floorMod", [value, divisor]) if self.type_of(value) == self.type_of(divisor) => {
                let rest = self.operate(Operator::Remainder, value.clone(), divisor.clone());
                let signs = self.binary(BinaryOp::Xor, rest.clone(), divisor.clone());
                let (differ, inexact) = (
                    self.binary_with(BinaryOp::Lt, signs, 0),
                    self.binary_with(BinaryOp::Ne, rest.clone(), 0),
                );
                let (wraps, moved) = (
                    self.binary(BinaryOp::And, differ, inexact),
                    self.binary(BinaryOp::Add, rest.clone(), divisor.clone()),
                );
                self.select(wraps, moved, rest)
            }
            ("toIntExact", [value]) => {
                let narrow = self.number(value.clone(), call.ty);
                let restored = self.number(narrow.clone(), self.basic.long);
                let fits = self.binary(BinaryOp::Eq, restored, value.clone());
                self.check(fits, Fault::Refused);
                narrow
            }
            // An overflow is left to the run to show.
            ("addExact", [a, b]) => self.operate(Operator::Plus, a.clone(), b.clone()),
            ("subtractExact", [a, b]) => self.operate(Operator::Minus, a.clone(), b.clone()),
            ("multiplyExact", [a, b]) => self.operate(Operator::Multiply, a.clone(), b.clone()),
            _ => return None,
        })
    }

    pub(super) fn magnitude(&mut self, value: &Operand) -> Operand {
        let negative = self.binary_with(BinaryOp::Lt, value.clone(), 0);
        let negated = self.emit(Op::Unary(UnaryOp::Negate, value.clone()), self.type_of(value));
        self.select(negative, negated, value.clone())
    }

    pub(super) fn box_function(&mut self, call: &Invocation, class: &str) -> Option<Operand> {
        let Some(first) = call.args.first().filter(|first| self.is_primitive(self.type_of(first))) else {
            return self.parse(call, class);
        };
        let (is_float, ty) = (self.is_float(first), self.type_of(first));
        Some(match (call.name, &call.args[..]) {
            ("valueOf" | "<init>", [value]) => self.coerce(value.clone(), call.ty),
            ("toString", [value]) if class != "Character" || ty == self.basic.char => {
                let text = self.display(value.clone());
                self.string(text)
            }
            ("min" | "max", _) => return self.math(call),
            ("sum", [a, b]) => self.binary(BinaryOp::Add, a.clone(), b.clone()),
            ("signum", [value]) => self.sign_of(value.clone(), integer(0, ty)),
            ("compare", [a, b]) if ty != self.basic.bool => {
                let sign = self.sign_of(a.clone(), b.clone());
                if ty == self.basic.int || ty == self.basic.long { sign } else { self.approximately(sign) }
            }
            ("isNaN", [value]) => self.binary(BinaryOp::Ne, value.clone(), value.clone()),
            ("isInfinite" | "isFinite", [value]) if is_float => {
                let size = self.intrinsic(Intrinsic::Abs, "Math.abs", vec![value.clone()], ty);
                let op = if call.name == "isFinite" { BinaryOp::Lt } else { BinaryOp::Eq };
                self.binary(op, size, Operand::Const(Const::Float(f64::INFINITY), ty))
            }
            (_, [character]) if class == "Character" => return self.character(call, character),
            _ => return None,
        })
    }

    fn character(&mut self, call: &Invocation, character: &Operand) -> Option<Operand> {
        let code = self.number(character.clone(), self.basic.int);
        let is = |this: &mut Self, class| {
            let name = format!("Character.{}", call.name);
            this.intrinsic(Intrinsic::CharIs(class), &name, vec![code.clone()], this.basic.bool)
        };
        let (class, shift) = match call.name {
            "isDigit" => return Some(is(self, CharClass::Digit)),
            "isLetter" => return Some(is(self, CharClass::Letter)),
            "isLowerCase" => return Some(is(self, CharClass::Lower)),
            "isUpperCase" => return Some(is(self, CharClass::Upper)),
            "isWhitespace" => return Some(is(self, CharClass::Space)),
            "isLetterOrDigit" => {
                let (letter, digit) = (is(self, CharClass::Letter), is(self, CharClass::Digit));
                return Some(self.binary(BinaryOp::Or, letter, digit));
            }
            "toLowerCase" => (CharClass::Upper, BinaryOp::Add),
            "toUpperCase" | "toTitleCase" => (CharClass::Lower, BinaryOp::Sub),
            _ => return None,
        };
        let (changes, changed) = (is(self, class), self.binary_with(shift, character.clone(), 32));
        let result = self.select(changes, changed, character.clone());
        Some(self.approximately(result))
    }

    fn parse(&mut self, call: &Invocation, class: &str) -> Option<Operand> {
        let ([text], "parseInt" | "parseLong" | "parseShort" | "parseByte" | "parseBoolean" | "valueOf") =
            (&call.args[..], call.name)
        else {
            return None;
        };
        let (ty, name) = (self.unboxed(call.ty), format!("{class}.{}", call.name));
        let value = match *self.kind(ty) {
            _ if self.type_of(text) != self.basic.string => return None,
            Kind::Bool => {
                let args = vec![self.content_or(text, self.literal("")), self.literal("true")];
                let holds = self.intrinsic(Intrinsic::EqualFold, &name, args, ty);
                self.approximately(holds)
            }
            Kind::Int { bits, signed: true } => {
                let args =
                    vec![self.content_or(text, self.literal("")), self.word(10), self.word(bits.into())];
                let [number, ok] = [ty, self.basic.bool].map(|ty| self.frame.body.local(None, ty));
                let callee = Callee::Intrinsic(Intrinsic::ParseInt, name);
                self.frame.body.emit(vec![number, ok], Op::Call(Call { callee, args }));
                self.check(Operand::Local(ok), Fault::Refused);
                Operand::Local(number)
            }
            _ => return None,
        };
        Some(self.coerce(value, call.ty))
    }

    pub(super) fn box_method(&mut self, call: &Invocation, receiver: &Operand) -> Option<Operand> {
        let (held, class) =
            (self.content(receiver), self.key(self.type_of(receiver)).replace("java.lang.", ""));
        let (name, args) = match (call.name, &call.args[..]) {
            ("equals", [other]) => return self.equal_values(receiver, other),
            (name, []) if name.ends_with("Value") => return Some(self.number(held, call.ty)),
            ("compareTo", [other]) => {
                ("compare", vec![held.clone(), self.coerce(other.clone(), self.type_of(&held))])
            }
            ("toString" | "isNaN" | "isInfinite", []) => (call.name, vec![held]),
            _ => return None,
        };
        self.box_function(&Invocation { name, args, receiver: None, ..*call }, &class)
    }
}
