//! `BigDecimal`, as a 64-bit unscaled value and a scale. It is exact, rounding included, up to 18 digits.

use ir::{BinaryOp, Const, Fault, Intrinsic, Op, Operand, TypeId, UnaryOp};

use super::Invocation;
use crate::classes::Model;
use crate::lower::context::Lowerer;

/// The highest power of ten that 64 bits hold.
const MOST_DIGITS: u32 = 18;

/// The ordinals of `RoundingMode`, which are also the old integer modes.
const UP: i128 = 0;
const DOWN: i128 = 1;
const CEILING: i128 = 2;
const FLOOR: i128 = 3;
const HALF_UP: i128 = 4;
const HALF_DOWN: i128 = 5;
const HALF_EVEN: i128 = 6;

fn parse(text: &[u8]) -> Option<(i64, i64)> {
    let text = std::str::from_utf8(text).ok()?;
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    Some((format!("{whole}{fraction}").parse().ok()?, i8::try_from(fraction.len()).ok()?.into()))
}

impl Lowerer<'_> {
    pub(super) fn decimal(&mut self, unscaled: Operand, scale: Operand, ty: TypeId) -> Operand {
        let object = self.element(ty);
        let types: Vec<_> = self.program.types.fields(object).iter().map(|field| field.ty).collect();
        let parts = [unscaled, scale].into_iter().zip(types).map(|(part, ty)| self.number(part, ty));
        let content = Op::MakeStruct((0..).zip(parts).collect());
        let content = self.emit(content, object);
        self.wrap(content, ty)
    }

    /// The unscaled value and the scale.
    fn parts(&mut self, decimal: &Operand) -> [Operand; 2] {
        self.check_not_nil(decimal);
        [0, 1].map(|field| {
            let address = self.field_address(decimal.clone(), field);
            let part = self.load(address);
            self.number(part, self.basic.long)
        })
    }

    /// Ten to the power of `from - to`, or 1 if that is negative. A loop fixes the exponent for the solver,
    /// which keeps the product linear.
    fn power_between(&mut self, from: &Operand, to: &Operand) -> Option<Operand> {
        let exponent = self.binary(BinaryOp::Sub, from.clone(), to.clone());
        self.outlined("powerOfTen", vec![exponent], Some(self.basic.long), |this, params| {
            let (count, power, head) = (
                this.frame.body.local(None, this.basic.long),
                this.frame.body.local(None, this.basic.long),
                this.frame.body.block(),
            );
            let most = this.word(MOST_DIGITS.into());
            let exponent =
                this.intrinsic(Intrinsic::Min, "Math.min", vec![params[0].clone(), most], this.basic.long);
            this.set(count, this.word(0));
            this.set(power, this.word(1));
            this.frame.body.start(head);
            let more = this.binary(BinaryOp::Lt, Operand::Local(count), exponent);
            this.when(more, |this| {
                for (local, op, step) in [(count, BinaryOp::Add, 1), (power, BinaryOp::Mul, 10)] {
                    let next = this.binary_with(op, Operand::Local(local), step);
                    this.set(local, next);
                }
                this.frame.body.jump(head);
            });
            Some(Operand::Local(power))
        })
    }

    fn larger(&mut self, one: Operand, other: Operand) -> Operand {
        self.intrinsic(Intrinsic::Max, "Math.max", vec![one, other], self.basic.long)
    }

    fn raised(&mut self, [unscaled, scale]: &[Operand; 2], wanted: &Operand) -> Option<Operand> {
        let factor = self.power_between(wanted, scale)?;
        Some(self.binary(BinaryOp::Mul, unscaled.clone(), factor))
    }

    fn rescaled(&mut self, parts: &[Operand; 2], wanted: &Operand, mode: i128) -> Option<Operand> {
        let (value, divisor) = (self.raised(parts, wanted)?, self.power_between(&parts[1], wanted)?);
        self.rounded_quotient(value, divisor, mode)
    }

    /// `None` for `UNNECESSARY`, which throws where the others round.
    fn rounded_quotient(&mut self, value: Operand, divisor: Operand, mode: i128) -> Option<Operand> {
        let quotient = self.binary(BinaryOp::Div, value.clone(), divisor.clone());
        if mode == DOWN {
            return Some(quotient);
        }
        let rest = self.binary(BinaryOp::Rem, value.clone(), divisor.clone());
        let signs = self.binary(BinaryOp::Xor, value, divisor.clone());
        let (is_negative, is_inexact) =
            (self.binary_with(BinaryOp::Lt, signs, 0), self.binary_with(BinaryOp::Ne, rest.clone(), 0));
        let (below, step) = (self.magnitude(&rest), self.magnitude(&divisor));
        let mut above = self.binary(BinaryOp::Sub, step, below.clone());
        let goes_outwards = match mode {
            UP => self.boolean(true),
            CEILING => self.not(is_negative.clone()),
            FLOOR => is_negative.clone(),
            HALF_UP => self.binary(BinaryOp::Ge, below, above),
            HALF_DOWN => self.binary(BinaryOp::Gt, below, above),
            HALF_EVEN => {
                let odd = self.binary_with(BinaryOp::And, quotient.clone(), 1);
                above = self.binary(BinaryOp::Sub, above, odd);
                self.binary(BinaryOp::Gt, below, above)
            }
            _ => return None,
        };
        let (moves, outwards) = (
            self.binary(BinaryOp::And, is_inexact, goes_outwards),
            self.select(is_negative, self.word(-1), self.word(1)),
        );
        let change = self.select(moves, outwards, self.word(0));
        Some(self.binary(BinaryOp::Add, quotient, change))
    }

    fn rounding_mode(&self, mode: &Operand) -> Option<i128> {
        match self.known_content(mode).unwrap_or(mode.clone()) {
            Operand::Const(Const::Int(mode @ UP..=HALF_EVEN), _) => Some(mode),
            _ => None,
        }
    }

    fn divided(
        &mut self,
        ours: &[Operand; 2],
        other: &Operand,
        wanted: &Operand,
        mode: i128,
    ) -> Option<Operand> {
        let [divisor, places] = self.parts(other);
        let divides = self.binary_with(BinaryOp::Ne, divisor.clone(), 0);
        self.check(divides, Fault::DivisionByZero);
        let needed = self.binary(BinaryOp::Add, wanted.clone(), places);
        let (value, divisor) = (self.raised(ours, &needed)?, self.raised(&[divisor, needed], &ours[1])?);
        self.rounded_quotient(value, divisor, mode)
    }

    pub(super) fn decimal_function(&mut self, call: &Invocation) -> Option<Operand> {
        let is_whole = |value: &Operand| [self.basic.int, self.basic.long].contains(&self.type_of(value));
        let (unscaled, scale) = match (call.name, &call.args[..]) {
            ("<init>" | "valueOf", [value]) if is_whole(value) => (value.clone(), self.word(0)),
            ("valueOf", [value, scale]) => (value.clone(), scale.clone()),
            ("<init>" | "valueOf", [value]) => {
                let (unscaled, scale) = match self.known_content(value).unwrap_or(value.clone()) {
                    Operand::Const(Const::Text(text), _) => parse(&text)?,
                    // The constructor takes a double's binary value, which is its printed one only in simple cases.
                    Operand::Const(Const::Float(number), _) if call.name == "<init>" => {
                        parse(format!("{number}").as_bytes()).filter(|_| (number * 64.0).fract() == 0.0)?
                    }
                    Operand::Const(Const::Float(number), _) => parse(format!("{number:?}").as_bytes())?,
                    _ => return None,
                };
                (self.word(unscaled), self.word(scale))
            }
            _ => return None,
        };
        Some(self.decimal(unscaled, scale, call.ty))
    }

    pub(super) fn decimal_method(&mut self, call: &Invocation, receiver: &Operand) -> Option<Operand> {
        let ours = self.parts(receiver);
        let [unscaled, scale] = ours.clone();
        let (unscaled, scale) = match (call.name, &call.args[..]) {
            ("signum", []) => return Some(self.sign_of(unscaled, self.word(0))),
            ("scale", []) => return Some(self.number(scale, call.ty)),
            ("intValue" | "longValue", []) => {
                let whole = self.rescaled(&ours, &self.word(0), DOWN)?;
                return Some(self.number(whole, call.ty));
            }
            ("negate", []) => (self.emit(Op::Unary(UnaryOp::Negate, unscaled), self.basic.long), scale),
            ("abs", []) => (self.magnitude(&unscaled), scale),
            ("setScale", [wanted, mode]) => {
                let (mode, wanted) =
                    (self.rounding_mode(mode)?, self.number(wanted.clone(), self.basic.long));
                (self.rescaled(&ours, &wanted, mode)?, wanted)
            }
            ("divide", [other, places @ .., mode]) => {
                let mode = self.rounding_mode(mode)?;
                let wanted = places.first().map_or(scale, |it| self.number(it.clone(), self.basic.long));
                (self.divided(&ours, other, &wanted, mode)?, wanted)
            }
            ("movePointLeft" | "movePointRight", [places]) => {
                let op = if call.name == "movePointLeft" { BinaryOp::Add } else { BinaryOp::Sub };
                let places = self.number(places.clone(), self.basic.long);
                let moved = self.binary(op, scale, places);
                let wanted = self.larger(moved.clone(), self.word(0));
                (self.raised(&[unscaled, moved], &wanted)?, wanted)
            }
            ("equals", [other])
                if self.model_of(other) == Some(Model::BigDecimal) && self.frame.body.is_present(other) =>
            {
                let [value, places] = self.parts(other);
                let same = [(unscaled, value), (scale, places)].map(|(a, b)| self.binary(BinaryOp::Eq, a, b));
                return Some(self.binary(BinaryOp::And, same[0].clone(), same[1].clone()));
            }
            ("multiply", [other]) if self.model_of(other) == Some(Model::BigDecimal) => {
                let [factor, places] = self.parts(other);
                (self.binary(BinaryOp::Mul, unscaled, factor), self.binary(BinaryOp::Add, scale, places))
            }
            ("compareTo" | "add" | "subtract" | "min" | "max", [other])
                if self.model_of(other) == Some(Model::BigDecimal) =>
            {
                let theirs = self.parts(other);
                let (left, right) = (self.raised(&ours, &theirs[1])?, self.raised(&theirs, &scale)?);
                match call.name {
                    "compareTo" => return Some(self.sign_of(left, right)),
                    "add" | "subtract" => {
                        let op = if call.name == "add" { BinaryOp::Add } else { BinaryOp::Sub };
                        (self.binary(op, left, right), self.larger(scale, theirs[1].clone()))
                    }
                    _ => {
                        let is_ours = self.binary(
                            if call.name == "min" { BinaryOp::Le } else { BinaryOp::Ge },
                            left,
                            right,
                        );
                        return Some(self.select(is_ours, receiver.clone(), other.clone()));
                    }
                }
            }
            _ => return None,
        };
        Some(self.decimal(unscaled, scale, call.ty))
    }
}
