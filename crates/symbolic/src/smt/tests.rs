//! Z3's reading of every operation must agree with the evaluator's.

use ir::{BinaryOp, CharClass};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Answer, Script, Session};
use crate::term::{ByteSet, Datum, Op, Rounding, Sort, Term, Terms, WORD};

/// With the variables held to their seeds, each result can have its seed's value and no other.
fn check(terms: &mut Terms, results: &[Term]) {
    let held: Vec<Term> =
        terms.variables_of(results).into_iter().map(|variable| terms.unchanged(variable)).collect();
    let same: Vec<Term> = results.iter().map(|result| terms.unchanged(*result)).collect();
    let all_same = terms.all(same.clone());
    let optional: Vec<Term> = same.iter().map(|same| terms.not(*same)).chain([all_same]).collect();
    let session = Session::new(Script::new(terms, &[&held[..], &optional].concat(), 3), &held, &optional);
    assert_eq!(session.check(&[results.len()]), Answer::Satisfiable);
    for (index, result) in results.iter().enumerate() {
        assert!(matches!(session.check(&[index]), Answer::Unsatisfiable { .. }), "{:?}", terms.node(*result));
    }
}

const COMPARISONS: [BinaryOp; 3] = [BinaryOp::Eq, BinaryOp::Lt, BinaryOp::Ge];

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn integers(a: u8, b in prop_oneof![Just(0), Just(255), 1..9_u8, any::<u8>()], signed: bool) {
        use BinaryOp::{Add, And, Div, Mul, Or, Rem, Shl, Shr, Sub, Xor};
        let mut terms = Terms::default();
        let [a, b] = [a, b].map(|seed| terms.variable(Datum::Bits(seed.into()), Sort::Bits(8)));
        let operators = [Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr].into_iter().chain(COMPARISONS);
        let mut results: Vec<Term> = operators.map(|op| terms.binary(op, signed, a, b)).collect();
        results.extend([terms.convert(a, signed, WORD), terms.make(Op::Negate, Sort::Bits(8), &[a])]);
        check(&mut terms, &results);
    }

    #[test]
    fn numbers_as_text(number in prop_oneof![Just(0), -1200..1200_i64]) {
        let mut terms = Terms::default();
        let number = terms.variable(Datum::Bits(number as u64), WORD);
        let text = terms.format_decimal(number);
        check(&mut terms, &[text]);
    }

    #[test]
    fn floats(a in 1..400_i32, b in -400..-1_i32) {
        let (mut terms, sort) = (Terms::default(), Sort::Float(32));
        let [a, b] = [a, b].map(|seed| terms.variable(Datum::float(f64::from(seed) / 4.0), sort));
        let mut results: Vec<Term> = COMPARISONS.into_iter().chain([BinaryOp::Sub]).map(|op| terms.binary(op, true, a, b)).collect();
        let unary = [Op::Abs, Op::Round(Rounding::Down), Op::Round(Rounding::HalfAway)];
        results.extend(unary.map(|op| terms.make(op, sort, &[b])));
        results.extend([terms.convert(b, true, Sort::Bits(16)), terms.convert(a, true, Sort::Float(64))]);
        check(&mut terms, &results);
    }

    #[test]
    fn text(a in prop::collection::vec(prop::sample::select(&b"aA1-\xc3\xa9 "[..]), 0..6), b in prop::collection::vec(prop::sample::select(&b"a1"[..]), 0..3)) {
        let mut terms = Terms::default();
        let [a, b] = [a, b].map(|seed| terms.variable(Datum::Text(seed.into()), Sort::Text));
        let (start, blank) = (terms.word(0), ByteSet::of(*b" a"));
        let ((character, width), (_, is_number)) = (terms.decode_char(a), terms.parse_decimal(a, true, 8));
        let mut results = vec![
            character,
            width,
            is_number,
            terms.char_is(character, CharClass::Letter),
            terms.concat(a, b),
            terms.has_suffix(a, b),
            terms.trim(a, blank, true, true),
            terms.make(Op::HasPrefix, Sort::Bool, &[a, b]),
            terms.make(Op::Index, WORD, &[a, b, start]),
            terms.make(Op::LastIndex, WORD, &[a, b]),
            terms.make(Op::ChangeCase { upper: true }, Sort::Text, &[a]),
            terms.make(Op::Decimal, WORD, &[b]),

        ];
        results.extend(COMPARISONS.map(|op| terms.binary(op, false, a, b)));
        check(&mut terms, &results);
    }
}
