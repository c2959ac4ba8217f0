//! `strconv` and `math`.

use ir::{BinaryOp, Const, Effect, Intrinsic, Operand};

use super::Use;
use crate::lower::call::intrinsic_call;
use crate::lower::context::{Lowerer, zero};

const TRUE_SPELLINGS: [&str; 6] = ["true", "1", "t", "T", "TRUE", "True"];
const FALSE_SPELLINGS: [&str; 6] = ["false", "0", "f", "F", "FALSE", "False"];

impl Lowerer<'_> {
    pub(super) fn strconv_model(&mut self, call: &Use) -> Option<Vec<Operand>> {
        Some(match (call.name, &call.args[..]) {
            ("Atoi", [text]) => self.parse_integer(call, vec![text.clone(), self.int(10), self.int(0)]),
            ("ParseInt" | "ParseUint", _) => self.parse_integer(call, call.args.clone()),
            ("ParseBool", [text]) => {
                let [yes, no] = [TRUE_SPELLINGS, FALSE_SPELLINGS].map(|words| self.is_one_of(text, &words));
                let parsed = self.binary(BinaryOp::Or, &yes, &no);
                vec![yes, self.parse_error(call, &parsed)]
            }
            ("Itoa", [number])
            | ("FormatInt" | "FormatUint", [number, Operand::Const(Const::Int(10), _)]) => {
                vec![self.intrinsic(Intrinsic::FormatInt, call.key, vec![number.clone()], self.basic.text)]
            }
            ("FormatBool", [value]) => vec![self.choose(value, self.text("true"), self.text("false"))],
            _ => return None,
        })
    }

    fn parse_integer(&mut self, call: &Use, args: Vec<Operand>) -> Vec<Operand> {
        let parse = intrinsic_call(Intrinsic::ParseInt, call.key, args);
        let [number, parsed] = self.emit_pair(parse, call.results[0], self.basic.bool);
        vec![number, self.parse_error(call, &parsed)]
    }

    fn is_one_of(&mut self, text: &Operand, words: &[&str]) -> Operand {
        let tests: Vec<_> =
            words.iter().map(|word| self.binary(BinaryOp::Eq, text, &self.text(*word))).collect();
        tests
            .into_iter()
            .reduce(|any, test| self.binary(BinaryOp::Or, &any, &test))
            .unwrap_or(self.boolean(false))
    }

    /// Nil if `parsed`, and otherwise an error about which nothing is known but its type.
    fn parse_error(&mut self, call: &Use, parsed: &Operand) -> Operand {
        let error = match self.program.types.find("*strconv.NumError") {
            Some(ty) => {
                let pointer = self.unknown(call.key, Effect::None, ty);
                self.convert(pointer, self.basic.error)
            }
            None => self.unknown_error(call.key),
        };
        self.choose(parsed, zero(self.basic.error), error)
    }

    pub(super) fn math_model(&mut self, call: &Use) -> Option<Vec<Operand>> {
        let value = match (call.name, &call.args[..]) {
            ("Abs", _) => self.as_intrinsic(Intrinsic::Abs, call),
            ("Floor", _) => self.as_intrinsic(Intrinsic::Floor, call),
            ("Ceil", _) => self.as_intrinsic(Intrinsic::Ceil, call),
            ("Trunc", _) => self.as_intrinsic(Intrinsic::Trunc, call),
            ("Round", _) => self.as_intrinsic(Intrinsic::Round, call),
            ("Min", _) => self.extreme(call, Intrinsic::Min, f64::NEG_INFINITY),
            ("Max", _) => self.extreme(call, Intrinsic::Max, f64::INFINITY),
            ("NaN", _) => self.float(f64::NAN),
            ("IsNaN", [value]) => self.binary(BinaryOp::Ne, value, value),
            ("Inf", [sign]) => {
                let positive = self.with_number(BinaryOp::Ge, sign, 0);
                self.choose(&positive, self.float(f64::INFINITY), self.float(f64::NEG_INFINITY))
            }
            ("IsInf", [value, sign]) => {
                let [up, down] =
                    [(BinaryOp::Ge, f64::INFINITY), (BinaryOp::Le, f64::NEG_INFINITY)].map(|(op, end)| {
                        let (asked, is_end) = (
                            self.with_number(op, sign, 0),
                            self.binary(BinaryOp::Eq, value, &self.float(end)),
                        );
                        self.binary(BinaryOp::And, &asked, &is_end)
                    });
                self.binary(BinaryOp::Or, &up, &down)
            }
            _ => return None,
        };
        Some(vec![value])
    }

    /// Unlike the built-in functions, these prefer an infinity to NaN.
    fn extreme(&mut self, call: &Use, intrinsic: Intrinsic, infinity: f64) -> Operand {
        let infinity = self.float(infinity);
        let [first, second] = [0, 1].map(|index| self.binary(BinaryOp::Eq, &call.args[index], &infinity));
        let (either, ordinary) =
            (self.binary(BinaryOp::Or, &first, &second), self.as_intrinsic(intrinsic, call));
        self.choose(&either, infinity, ordinary)
    }

    pub(super) fn float(&self, value: f64) -> Operand {
        Operand::Const(Const::Float(value), self.basic.float)
    }
}
