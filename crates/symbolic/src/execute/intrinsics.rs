//! Models of library calls on numbers, times, errors, contexts and channels.

use std::collections::VecDeque;

use api::ContextState;
use ir::{BinaryOp, Intrinsic, TypeId};

use super::Machine;
use super::calls::Bound;
use super::value::{Cause, Known, LOST, Target, Val};
use crate::term::{Op, Rounding, Sort, Term, ZERO_TIME, sort_of};

/// Seconds from the zero time to 1970.
const ZERO_TIME_SECONDS: i64 = -62_135_596_800;

pub struct ChannelObject<'a> {
    pub items: VecDeque<Val<'a>>,
    pub closed: Term,
    pub lost: Option<Cause<'a>>,
}

impl<'a> Machine<'a> {
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, call: &Bound<'a>) -> Known<'a, Vec<Val<'a>>> {
        let rounded = |machine: &mut Self, op: Op, value: &Val<'a>| {
            let value = value.term()?;
            let terms = machine.terms();
            Ok(Val::Scalar(terms.make(op, terms.sort(value), &[value])))
        };
        let result = match (intrinsic, &call.args[..]) {
            (Intrinsic::Min | Intrinsic::Max, [a, b]) => Val::Scalar(self.extreme(
                intrinsic == Intrinsic::Min,
                call.arg_types[0],
                a.term()?,
                b.term()?,
            )?),
            (Intrinsic::Abs, [value]) => rounded(self, Op::Abs, value)?,
            (Intrinsic::Floor, [value]) => rounded(self, Op::Round(Rounding::Down), value)?,
            (Intrinsic::Ceil, [value]) => rounded(self, Op::Round(Rounding::Up), value)?,
            (Intrinsic::Trunc, [value]) => rounded(self, Op::Round(Rounding::TowardZero), value)?,
            (Intrinsic::Round, [value]) => rounded(self, Op::Round(Rounding::HalfAway), value)?,
            (Intrinsic::NewError, [message, cause]) => self.new_error(message.clone(), cause.clone()),
            (Intrinsic::ErrorIs, [error, target]) => Val::Scalar(self.error_is(error, target)?),
            (Intrinsic::ErrorAs, [error, pointer]) => {
                let wanted = self.program().types.element(call.arg_types[1]).ok_or(LOST)?;
                Val::Scalar(self.error_as(error, pointer, self.resolve(wanted))?)
            }
            (Intrinsic::ContextDone, [context]) => {
                let live = self.context_is(context, ContextState::Live)?;
                let closed = self.terms().not(live);
                self.channels.push(ChannelObject { items: VecDeque::new(), closed, lost: None });
                self.reference(Target::Channel(self.channels.len() - 1))
            }
            (Intrinsic::ContextError, [context, if_cancelled, if_expired]) => {
                let cancelled = self.context_is(context, ContextState::Cancelled)?;
                let (expired, nil) = (self.context_is(context, ContextState::Expired)?, self.nil_interface());
                let otherwise = self.select(expired, if_expired, &nil);
                self.select(cancelled, if_cancelled, &otherwise)
            }
            (Intrinsic::TimeAdd | Intrinsic::TimeSub | Intrinsic::TimeCompare, [a, b]) => {
                Val::Scalar(self.time(intrinsic, a.term()?, b.term()?))
            }
            (Intrinsic::TimeIsZero | Intrinsic::TimeUnix, [time]) => {
                Val::Scalar(self.time(intrinsic, time.term()?, time.term()?))
            }
            _ => return self.text_intrinsic(intrinsic, call),
        };
        Ok(vec![result])
    }

    fn extreme(&mut self, least: bool, ty: TypeId, a: Term, b: Term) -> Known<'a, Term> {
        let (sort, signed) = sort_of(self.kind(ty)).ok_or(LOST)?;
        let terms = self.terms();
        let mut first = terms.binary(if least { BinaryOp::Lt } else { BinaryOp::Gt }, signed, a, b);
        if matches!(sort, Sort::Float(_)) {
            let not_a_number = terms.binary(BinaryOp::Ne, signed, a, a);
            first = terms.or(first, not_a_number);
        }
        Ok(terms.ite(first, a, b))
    }

    /// The zero time is the earliest, and is further from any other than a duration can say.
    fn time(&mut self, intrinsic: Intrinsic, a: Term, b: Term) -> Term {
        let terms = self.terms();
        let a_is_zero = terms.equals_int(a, ZERO_TIME);
        match intrinsic {
            Intrinsic::TimeAdd => {
                let (sum, goes_back) = (terms.add(a, b), terms.with_int(BinaryOp::Lt, b, 0));
                let stays = terms.and(a_is_zero, goes_back);
                terms.ite(stays, a, sum)
            }
            Intrinsic::TimeSub => {
                let (b_is_zero, difference) =
                    (terms.equals_int(b, ZERO_TIME), terms.binary(BinaryOp::Sub, true, a, b));
                let (same_era, longest) = (terms.equal(a_is_zero, b_is_zero), terms.word(i64::MAX));
                let saturated = terms.ite(a_is_zero, a, longest);
                terms.ite(same_era, difference, saturated)
            }
            Intrinsic::TimeCompare => {
                let (before, after) =
                    (terms.binary(BinaryOp::Lt, true, a, b), terms.binary(BinaryOp::Gt, true, a, b));
                let (less, not_less) = (terms.word(-1), terms.indicator(after));
                terms.ite(before, less, not_less)
            }
            Intrinsic::TimeUnix => {
                let (seconds, earliest) =
                    (terms.with_int(BinaryOp::Div, a, 1_000_000_000), terms.word(ZERO_TIME_SECONDS));
                terms.ite(a_is_zero, earliest, seconds)
            }
            _ => a_is_zero,
        }
    }

    fn channel(&self, channel: &Val<'a>) -> Known<'a, usize> {
        let Val::Reference { to: Target::Channel(id), .. } = channel else { return Err(channel.cause()) };
        self.channels[*id].lost.map_or(Ok(*id), Err)
    }

    pub(super) fn ready(&mut self, channel: &Val<'a>) -> Known<'a, Term> {
        if let Val::Reference { to: Target::Nothing, .. } = channel {
            return Ok(self.terms().bool(false));
        }
        let channel = &self.channels[self.channel(channel)?];
        Ok(if channel.items.is_empty() { channel.closed } else { self.terms().bool(true) })
    }

    pub(super) fn receive(&mut self, channel: &Val<'a>, element: TypeId) -> Known<'a, Vec<Val<'a>>> {
        let id = self.channel(channel)?;
        let item = self.channels[id].items.pop_front();
        let received = Val::Scalar(self.terms().bool(item.is_some()));
        Ok(vec![item.unwrap_or_else(|| self.zero(element)), received])
    }
}
