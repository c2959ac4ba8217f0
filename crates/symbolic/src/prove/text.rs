//! The facts about text that hold at every length. Equal texts are one number, and the empty text is 0.

use ir::{BinaryOp, Intrinsic, Kind, TypeId};

use super::encode::{Encoder, State};
use crate::term::{BYTE, Sort, Term, WORD};

/// No machine holds longer text, so sums of lengths do not wrap.
const LONGEST_TEXT: i64 = 1 << 56;
/// Only this many bytes of a constant are spelt out.
const MOST_BYTES: usize = 24;

impl<'p> Encoder<'p> {
    pub fn text_constant(&mut self, state: &mut State<'p>, text: &'p [u8]) -> Term {
        let number = self.terms.word(if text.is_empty() { 0 } else { self.texts.len() as i64 + 1 });
        let number = *self.texts.entry(text).or_insert(number);
        self.spellings.insert(number, text);
        let (length, start) = (self.apply("text length", WORD, &[number]), self.terms.word(0));
        let facts = [self.terms.equals_int(length, text.len() as i64), self.spells(number, start, text)];
        facts.into_iter().for_each(|fact| self.assume(state, fact));
        number
    }

    pub fn text_length(&mut self, state: &mut State<'p>, text: Term) -> Term {
        if let Some(spelling) = self.spellings.get(&text) {
            return self.terms.word(spelling.len() as i64);
        }
        let length = self.apply("text length", WORD, &[text]);
        let (is_zero, is_empty) = (self.terms.equals_int(text, 0), self.terms.equals_int(length, 0));
        let facts = [self.terms.within(length, 0, LONGEST_TEXT), self.terms.equal(is_zero, is_empty)];
        facts.into_iter().for_each(|fact| self.assume(state, fact));
        length
    }

    pub fn byte(&mut self, text: Term, index: Term) -> Term {
        self.apply("byte", BYTE, &[text, index])
    }

    /// That the first bytes of `spelling` stand in the text from `start` on.
    fn spells(&mut self, text: Term, start: Term, spelling: &[u8]) -> Term {
        let same = |(at, byte): (usize, &u8)| {
            let index = self.terms.with_int(BinaryOp::Add, start, at as i64);
            let actual = self.byte(text, index);
            self.terms.equals_int(actual, i64::from(*byte))
        };
        let bytes: Vec<Term> = spelling.iter().take(MOST_BYTES).enumerate().map(same).collect();
        self.terms.all(bytes)
    }

    /// Whether `part` occurs in the text at `start`.
    fn occurs(&mut self, state: &mut State<'p>, text: Term, part: Term, start: Term) -> Term {
        let (length, size) = (self.text_length(state, text), self.text_length(state, part));
        let last = self.terms.binary(BinaryOp::Sub, true, length, size);
        let mut needs = vec![
            self.terms.with_int(BinaryOp::Ge, start, 0),
            self.terms.binary(BinaryOp::Le, true, start, last),
        ];
        let spelling = self.spellings.get(&part).copied();
        needs.extend(spelling.map(|spelling| self.spells(text, start, spelling)));
        if spelling.is_none_or(|spelling| spelling.len() > MOST_BYTES) {
            needs.push(self.apply("occurs", Sort::Bool, &[text, part, start]));
        }
        self.terms.all(needs)
    }

    pub fn text_intrinsic(
        &mut self,
        state: &mut State<'p>,
        intrinsic: Intrinsic,
        values: &[Term],
        to: TypeId,
    ) -> Option<Term> {
        let (text, name, zero) = (values[0], format!("{intrinsic:?}"), self.terms.word(0));
        let length = self.text_length(state, text);
        let (result, fact) = match (intrinsic, &values[1..]) {
            (Intrinsic::HasPrefix, &[prefix]) => return Some(self.occurs(state, text, prefix, zero)),
            (Intrinsic::HasSuffix, &[suffix]) => {
                let size = self.text_length(state, suffix);
                let start = self.terms.binary(BinaryOp::Sub, true, length, size);
                return Some(self.occurs(state, text, suffix, start));
            }
            (Intrinsic::EqualFold, _) => return Some(self.apply(&name, Sort::Bool, values)),
            (Intrinsic::ToLower | Intrinsic::ToUpper, _) if *self.kind(to) == Kind::Text => {
                return Some(self.apply(&name, WORD, values));
            }
            (Intrinsic::Index | Intrinsic::LastIndex, &[part]) => {
                let position = self.apply(&name, WORD, values);
                let (found, leads) =
                    (self.occurs(state, text, part, position), self.occurs(state, text, part, zero));
                let (is_negative, not_leading) = (self.terms.equals_int(position, -1), self.terms.not(leads));
                let missing = self.terms.and(is_negative, not_leading);
                (position, self.terms.or(found, missing))
            }
            (Intrinsic::IndexAny | Intrinsic::LastIndexAny, _) => {
                let position = self.apply(&name, WORD, values);
                let bounds = [
                    self.terms.with_int(BinaryOp::Ge, position, -1),
                    self.terms.binary(BinaryOp::Lt, true, position, length),
                ];
                (position, self.terms.all(bounds))
            }
            (Intrinsic::Count | Intrinsic::CharCount, _) => {
                let count = self.apply(&name, WORD, values);
                let most =
                    self.terms.with_int(BinaryOp::Add, length, i64::from(intrinsic == Intrinsic::Count));
                (count, self.terms.binary(BinaryOp::Le, false, count, most))
            }
            (Intrinsic::TrimLeft | Intrinsic::TrimRight | Intrinsic::TrimSpace, _)
                if *self.kind(to) == Kind::Text =>
            {
                let trimmed = self.apply(&name, WORD, values);
                let left = self.text_length(state, trimmed);
                (trimmed, self.terms.binary(BinaryOp::Le, true, left, length))
            }
            (Intrinsic::Split, &[separator, most]) => {
                let pieces = self.any(to);
                let count = self.length(state, pieces, to)?;
                let exceptions = [
                    self.terms.equals_int(separator, 0),
                    self.terms.equals_int(most, 0),
                    self.terms.with_int(BinaryOp::Ge, count, 1),
                ];
                (pieces, self.terms.any(exceptions))
            }
            _ => return None,
        };
        self.assume(state, fact);
        Some(result)
    }
}
