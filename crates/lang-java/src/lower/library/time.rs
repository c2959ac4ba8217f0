//! `java.time` and `Date`: instants in UTC, and durations in nanoseconds.

use ir::{BinaryOp, Intrinsic, Operand};

use super::Invocation;
use crate::classes::Model;
use crate::lower::context::Lowerer;

const SECOND: i128 = 1_000_000_000;
const DAY_SECONDS: i128 = 86_400;

/// In nanoseconds.
fn unit(name: &str) -> Option<i128> {
    Some(match name {
        "Nanos" => 1,
        "Millis" => SECOND / 1000,
        "Seconds" => SECOND,
        "Minutes" => 60 * SECOND,
        "Hours" => 3600 * SECOND,
        "Days" => DAY_SECONDS * SECOND,
        "Weeks" => 7 * DAY_SECONDS * SECOND,
        _ => return None,
    })
}

impl Lowerer<'_> {
    fn is_date(&self, value: &Operand) -> bool {
        self.key(self.type_of(value)) == "java.time.LocalDate"
    }

    /// A date keeps the time of day that it was made from, and drops it here.
    fn day(&mut self, time: Operand) -> Operand {
        let seconds = self.intrinsic(Intrinsic::TimeUnix, "toEpochDay", vec![time], self.basic.long);
        self.binary_with(BinaryOp::Div, seconds, DAY_SECONDS)
    }

    fn nanoseconds(&mut self, duration: &Operand) -> Operand {
        let held = self.content(duration);
        self.number(held, self.basic.long)
    }

    fn duration(&mut self, nanoseconds: Operand, call: &Invocation) -> Operand {
        let held = self.number(nanoseconds, self.element(call.ty));
        self.wrap(held, call.ty)
    }

    pub(super) fn time_function(&mut self, call: &Invocation) -> Option<Operand> {
        let is_time = |value: &Operand| self.model_of(value) == Some(Model::Time);
        match (self.model(call.ty)?, call.name, &call.args[..]) {
            (Model::Time, "now", [clock]) if is_time(clock) => {
                let time = self.content(clock);
                Some(self.wrap(time, call.ty))
            }
            (Model::Duration, "between", [start, end]) if is_time(start) && is_time(end) => {
                let args = vec![self.content(end), self.content(start)];
                let between = self.intrinsic(Intrinsic::TimeSub, "Duration.between", args, self.basic.long);
                Some(self.duration(between, call))
            }
            (Model::Duration, name, [count]) => {
                let nanoseconds =
                    self.binary_with(BinaryOp::Mul, count.clone(), unit(name.strip_prefix("of")?)?);
                Some(self.duration(nanoseconds, call))
            }
            _ => None,
        }
    }

    pub(super) fn time_method(&mut self, call: &Invocation, receiver: &Operand) -> Option<Operand> {
        let (is_instant, long) = (self.model_of(receiver) == Some(Model::Time), self.basic.long);
        let held = if is_instant { self.content(receiver) } else { self.nanoseconds(receiver) };
        let shift = [("plus", 1), ("minus", -1)]
            .into_iter()
            .find_map(|(verb, sign)| Some((call.name.strip_prefix(verb)?, sign)));
        if let (Some((name, sign)), [amount]) = (shift, &call.args[..]) {
            let (amount, size) = match self.model_of(amount) {
                Some(Model::Duration) => (self.nanoseconds(amount), 1),
                _ => (amount.clone(), unit(name)?),
            };
            let amount = self.binary_with(BinaryOp::Mul, amount, size * sign);
            if !is_instant {
                let sum = self.binary(BinaryOp::Add, held, amount);
                return Some(self.duration(sum, call));
            }
            let moved = self.intrinsic(
                Intrinsic::TimeAdd,
                call.name,
                vec![held.clone(), amount],
                self.type_of(&held),
            );
            return Some(self.wrap(moved, self.type_of(receiver)));
        }
        Some(match (call.name, &call.args[..]) {
            ("instant" | "toInstant" | "toLocalDate" | "toLocalDateTime", [])
                if self.model(call.ty) == Some(Model::Time) =>
            {
                self.wrap(held, call.ty)
            }
            ("getEpochSecond" | "toEpochSecond", []) => {
                self.intrinsic(Intrinsic::TimeUnix, call.name, vec![held], long)
            }
            ("toEpochDay", []) => self.day(held),
            ("isZero", []) => self.binary_with(BinaryOp::Eq, held, 0),
            ("isNegative", []) => self.binary_with(BinaryOp::Lt, held, 0),
            (name, []) if !is_instant && call.ty == long => self.binary_with(
                BinaryOp::Div,
                held,
                unit(name.strip_prefix("to").or(name.strip_prefix("get"))?)?,
            ),
            (name, [other]) if self.type_of(other) == self.type_of(receiver) => {
                let op = match name {
                    "isBefore" | "before" => Some(BinaryOp::Lt),
                    "isAfter" | "after" => Some(BinaryOp::Gt),
                    "isEqual" => Some(BinaryOp::Eq),
                    "compareTo" => None,
                    _ => return None,
                };
                let theirs = if is_instant { self.content(other) } else { self.nanoseconds(other) };
                let (left, right) = match is_instant {
                    true if self.is_date(receiver) => (self.day(held), self.day(theirs)),
                    true => {
                        (self.intrinsic(Intrinsic::TimeCompare, name, vec![held, theirs], long), self.word(0))
                    }
                    false => (held, theirs),
                };
                match op {
                    Some(op) => self.binary(op, left, right),
                    None => {
                        let sign = self.sign_of(left, right);
                        self.approximately(sign)
                    }
                }
            }
            _ => return None,
        })
    }
}
