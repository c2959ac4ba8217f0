//! What is certain about the results of calls.

use ir::{BinaryOp, Call, Callee, Effect, Intrinsic, Kind, TypeId};

use super::encode::{Encoder, State};
use crate::term::Term;

impl<'p> Encoder<'p> {
    pub fn call(
        &mut self,
        state: &mut State<'p>,
        call: &Call,
        values: &[Term],
        types: &[TypeId],
        targets: &[TypeId],
    ) -> Vec<Option<Term>> {
        match &call.callee {
            // A test may patch it, and then it does anything.
            callee if self.program.patches.iter().any(|patch| patch.stands_for(callee)) => {
                state.memory.clear();
                Vec::new()
            }
            Callee::Function(callee, _) => self.inline(state, *callee, values).unwrap_or_else(|| {
                state.memory.clear();
                Vec::new()
            }),
            Callee::External(_, Effect::None) => Vec::new(),
            Callee::Intrinsic(intrinsic, _) => {
                if intrinsic.has_effects() {
                    state.memory.clear();
                }
                vec![targets.first().and_then(|to| self.intrinsic(state, *intrinsic, values, types, *to))]
            }
            _ => {
                state.memory.clear();
                Vec::new()
            }
        }
    }

    /// Its first result.
    fn intrinsic(
        &mut self,
        state: &mut State<'p>,
        intrinsic: Intrinsic,
        values: &[Term],
        types: &[TypeId],
        to: TypeId,
    ) -> Option<Term> {
        match (intrinsic, values, self.kind(*types.first()?)) {
            (Intrinsic::Min | Intrinsic::Max, &[a, b], Kind::Int { signed, .. }) if types[0] == types[1] => {
                let first = self.terms.binary(
                    if intrinsic == Intrinsic::Min { BinaryOp::Lt } else { BinaryOp::Gt },
                    *signed,
                    a,
                    b,
                );
                Some(self.terms.ite(first, a, b))
            }
            (Intrinsic::Abs, _, Kind::Float { .. }) => {
                Some(self.terms.make(crate::term::Op::Abs, self.sort(types[0]), values))
            }
            (Intrinsic::Narrow, &[number], Kind::Int { .. }) => {
                let narrow = self.terms.convert(number, true, self.sort(to));
                let restored = self.terms.convert(narrow, true, self.terms.sort(number));
                let fits = self.terms.equal(restored, number);
                self.assume(state, fits);
                Some(narrow)
            }
            // Adding nothing stands for a change that the solver need not know of, such as that of a zone.
            (Intrinsic::TimeAdd, &[_, added], _)
                if self.terms.is_const(added) && self.terms.position(added) == 0 =>
            {
                None
            }
            (Intrinsic::UnitAt, ..) => Some(self.apply("unit", self.sort(to), values)),
            (Intrinsic::NewError, ..) => {
                let error = self.any(to);
                Some(self.not_nil(state, error))
            }
            (Intrinsic::ErrorIs | Intrinsic::ErrorAs, &[error, target], _) => {
                let (found, present, wants_nil) = (
                    self.any(to),
                    self.terms.with_int(BinaryOp::Ne, error, 0),
                    self.terms.equals_int(target, 0),
                );
                let possible = self.terms.or(present, wants_nil);
                Some(self.terms.and(found, possible))
            }
            (
                Intrinsic::TimeCompare
                | Intrinsic::TimeIsZero
                | Intrinsic::TimeSub
                | Intrinsic::TimeAdd
                | Intrinsic::CharIs(_),
                ..,
            ) => Some(self.apply(&format!("{intrinsic:?}"), self.sort(to), values)),
            (_, _, Kind::Text)
                if types.iter().all(|ty| matches!(self.kind(*ty), Kind::Text | Kind::Int { .. })) =>
            {
                self.text_intrinsic(state, intrinsic, values, to)
            }
            _ => None,
        }
    }
}
