//! `time` and `context`.

use ir::{BinaryOp, Effect, Intrinsic, Operand, Role, TypeId};

use super::Use;
use crate::lower::context::Lowerer;

const MILLISECOND: i128 = 1_000_000;
const SECOND: i128 = 1000 * MILLISECOND;

impl Lowerer<'_> {
    pub(super) fn time_model(&mut self, call: &Use) -> Option<Vec<Operand>> {
        let value = match (call.name, &call.args[..]) {
            ("Time.Add", _) => self.as_intrinsic(Intrinsic::TimeAdd, call),
            ("Time.Sub", _) => self.as_intrinsic(Intrinsic::TimeSub, call),
            ("Time.Compare", _) => self.as_intrinsic(Intrinsic::TimeCompare, call),
            ("Time.IsZero", _) => self.as_intrinsic(Intrinsic::TimeIsZero, call),
            ("Time.Unix", _) => self.as_intrinsic(Intrinsic::TimeUnix, call),
            ("Time.Before", _) => self.order(call, BinaryOp::Lt),
            ("Time.After", _) => self.order(call, BinaryOp::Gt),
            ("Time.Equal", _) => self.order(call, BinaryOp::Eq),
            ("Duration.Nanoseconds", [same]) => same.clone(),
            // The same instant, but without its monotonic reading, so not the same value to a proof.
            ("Time.UTC" | "Time.Local", [time]) => {
                let nothing = Operand::Const(ir::Const::Int(0), self.basic.int);
                self.intrinsic(Intrinsic::TimeAdd, call.key, vec![time.clone(), nothing], call.results[0])
            }
            ("Since" | "Until", [time]) => {
                let mut times =
                    vec![self.unknown("time.Now", Effect::Varies, self.type_of(time)), time.clone()];
                times.rotate_left(usize::from(call.name == "Until"));
                self.intrinsic(Intrinsic::TimeSub, call.key, times, call.results[0])
            }
            ("Duration.Microseconds", [duration]) => self.with_number(BinaryOp::Div, duration, 1000),
            ("Duration.Milliseconds", [duration]) => self.with_number(BinaryOp::Div, duration, MILLISECOND),
            ("Duration.Seconds", [duration]) => self.in_units(duration, SECOND),
            ("Duration.Minutes", [duration]) => self.in_units(duration, 60 * SECOND),
            ("Duration.Hours", [duration]) => self.in_units(duration, 3600 * SECOND),
            _ => return None,
        };
        Some(vec![value])
    }

    fn order(&mut self, call: &Use, op: BinaryOp) -> Operand {
        let order = self.intrinsic(Intrinsic::TimeCompare, call.key, call.args.clone(), self.basic.int);
        self.with_number(op, &order, 0)
    }

    /// Whole units and the rest are converted apart, as the library does, so that it rounds the same.
    fn in_units(&mut self, duration: &Operand, unit: i128) -> Operand {
        let [whole, rest] = [BinaryOp::Div, BinaryOp::Rem].map(|op| {
            let part = self.with_number(op, duration, unit);
            self.convert(part, self.basic.float)
        });
        let fraction = self.binary(BinaryOp::Div, &rest, &self.float(unit as f64));
        self.binary(BinaryOp::Add, &whole, &fraction)
    }

    /// Gives the results, or `None` if the method has no model.
    pub fn context_call(
        &mut self,
        key: &str,
        receiver: &Operand,
        results: &[TypeId],
    ) -> Option<Vec<Operand>> {
        if self.program.types[self.type_of(receiver)].role != Some(Role::Context) {
            return None;
        }
        let mut args = vec![receiver.clone()];
        let intrinsic = match key {
            "context.Context.Done" => Intrinsic::ContextDone,
            "context.Context.Err" => {
                args.extend(["Canceled", "DeadlineExceeded"].map(|name| self.library_error("context", name)));
                Intrinsic::ContextError
            }
            _ => return None,
        };
        Some(vec![self.intrinsic(intrinsic, key, args, results[0])])
    }
}
