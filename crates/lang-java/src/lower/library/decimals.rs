//! `BigDecimal`, as a 64-bit unscaled value and a scale.

use ir::{BinaryOp, Const, Intrinsic, Op, Operand, TypeId, UnaryOp};

use super::Invocation;
use crate::classes::Model;
use crate::lower::context::Lowerer;

/// The highest power of ten that 64 bits hold.
const MOST_DIGITS: u32 = 18;

/// The ordinals of `RoundingMode`, which are also the old integer modes.
const UP: i128 = 0;
const DOWN: i128 = 1;
const HALF_UP: i128 = 4;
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
                this.frame.local(None, this.basic.long),
                this.frame.local(None, this.basic.long),
                this.frame.block(),
            );
            let most = this.word(MOST_DIGITS.into());
            let exponent =
                this.intrinsic(Intrinsic::Min, "Math.min", vec![params[0].clone(), most], this.basic.long);
            this.set(count, this.word(0));
            this.set(power, this.word(1));
            this.frame.start(head);
            let more = this.binary(BinaryOp::Lt, Operand::Local(count), exponent);
            this.when(more, |this| {
                for (local, op, step) in [(count, BinaryOp::Add, 1), (power, BinaryOp::Mul, 10)] {
                    let next = this.binary_with(op, Operand::Local(local), step);
                    this.set(local, next);
                }
                this.frame.jump(head);
            });
            Some(Operand::Local(power))
        })
    }

    fn raised(&mut self, [unscaled, scale]: &[Operand; 2], wanted: &Operand) -> Option<Operand> {
        let factor = self.power_between(wanted, scale)?;
        Some(self.binary(BinaryOp::Mul, unscaled.clone(), factor))
    }

    fn rescaled(&mut self, parts: &[Operand; 2], wanted: &Operand, mode: i128) -> Option<Operand> {
        let (value, divisor) = (self.raised(parts, wanted)?, self.power_between(&parts[1], wanted)?);
        let bias = match mode {
            DOWN => return Some(self.binary(BinaryOp::Div, value, divisor)),
            UP => self.binary_with(BinaryOp::Sub, divisor.clone(), 1),
            HALF_UP..=HALF_EVEN => self.binary_with(BinaryOp::Div, divisor.clone(), 2),
            _ => return None,
        };
        let negative = self.binary_with(BinaryOp::Lt, value.clone(), 0);
        let [below, above] =
            [BinaryOp::Sub, BinaryOp::Add].map(|op| self.binary(op, value.clone(), bias.clone()));
        let biased = self.select(negative, below, above);
        Some(self.binary(BinaryOp::Div, biased, divisor))
    }

    pub(super) fn decimal_function(&mut self, call: &Invocation) -> Option<Operand> {
        let is_whole = |value: &Operand| [self.basic.int, self.basic.long].contains(&self.type_of(value));
        let (unscaled, scale) = match (call.name, &call.args[..]) {
            ("<init>" | "valueOf", [value]) if is_whole(value) => (value.clone(), self.word(0)),
            ("valueOf", [value, scale]) => (value.clone(), scale.clone()),
            ("<init>" | "valueOf", [value]) => {
                let (unscaled, scale) = match self.known_content(value).unwrap_or(value.clone()) {
                    Operand::Const(Const::Text(text), _) => parse(&text)?,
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
                let Operand::Const(Const::Int(mode), _) = self.known_content(mode).unwrap_or(mode.clone())
                else {
                    return None;
                };
                let wanted = self.number(wanted.clone(), self.basic.long);
                (self.rescaled(&ours, &wanted, mode)?, wanted)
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
                let scale = self.intrinsic(
                    Intrinsic::Max,
                    "Math.max",
                    vec![scale, theirs[1].clone()],
                    self.basic.long,
                );
                let unscaled = match call.name {
                    "compareTo" => return Some(self.sign_of(left, right)),
                    "add" => self.binary(BinaryOp::Add, left, right),
                    "subtract" => self.binary(BinaryOp::Sub, left, right),
                    "min" => {
                        self.intrinsic(Intrinsic::Min, "BigDecimal.min", vec![left, right], self.basic.long)
                    }
                    _ => self.intrinsic(Intrinsic::Max, "BigDecimal.max", vec![left, right], self.basic.long),
                };
                (unscaled, scale)
            }
            _ => return None,
        };
        Some(self.decimal(unscaled, scale, call.ty))
    }
}
