//! Solves by changing one input to a likely value, which settles most conditions in microseconds.

use super::Problem;
use crate::execute::{Execution, InputKind};
use crate::term::{Datum, Evaluator, Op, Sort, Term, Terms, signed};

const MOST_INPUTS_TRIED: usize = 8;
const MOST_CONSTANTS: usize = 24;
const LONGEST_TEXT: usize = 2000;
const SECANT_STEPS: usize = 12;

pub type Model = Vec<(Term, Datum)>;

pub fn guess(execution: &Execution, problem: &Problem, conditions: &[Term]) -> Option<Model> {
    let terms = &execution.terms;
    let support = terms.support(&[problem.goal]);
    let constants: Vec<Term> =
        support.iter().rev().copied().filter(|term| terms.is_const(*term)).take(MOST_CONSTANTS).collect();
    let is_comparison =
        |term: &&Term| matches!(terms.node(**term).op, Op::Equal | Op::Less { .. } | Op::LessOrEqual { .. });
    let comparisons: Vec<&[Term]> =
        support.iter().rev().filter(is_comparison).take(2).map(|term| terms.node(*term).operands()).collect();
    let mut evaluator = Evaluator::new(terms, conditions);
    let inputs = problem.inputs.iter().map(|input| &execution.inputs[*input]);
    for input in inputs.filter(|input| support.binary_search(&input.variable).is_ok()).take(MOST_INPUTS_TRIED)
    {
        let variable = input.variable;
        // A slice that grows is no longer nil.
        let nil =
            execution.inputs.iter().find(|other| other.place == input.place && other.variable != variable);
        let nil =
            nil.filter(|nil| matches!(nil.kind, InputKind::Nil { len: Some(_) })).map(|nil| nil.variable);
        let mut candidates: Vec<Datum> = match &input.kind {
            InputKind::Tag(alternatives) => {
                alternatives.iter().map(|(tag, _)| Datum::Bits(*tag as u64)).collect()
            }
            _ => comparisons
                .iter()
                .flat_map(|sides| crossings(terms, &mut evaluator, variable, sides))
                .collect(),
        };
        candidates.extend(likely(terms, variable, &constants, &comparisons));
        for clear_nil in std::iter::once(None).chain(nil.map(Some)) {
            let cleared = clear_nil.map(|nil| (nil, Datum::Bool(false)));
            cleared.iter().for_each(|(nil, datum)| evaluator.set(*nil, datum.clone()));
            if let Some(found) =
                candidates.iter().find(|datum| evaluator.try_set(variable, (*datum).clone(), conditions))
            {
                return Some(cleared.into_iter().chain([(variable, found.clone())]).collect());
            }
            clear_nil.iter().for_each(|nil| evaluator.set(*nil, terms.value(*nil).clone()));
        }
    }
    None
}

fn padded(text: &[u8], length: usize) -> Datum {
    Datum::Text(text.iter().copied().chain(std::iter::repeat(b'a')).take(length).collect())
}

fn number(datum: &Datum, sort: Sort) -> Option<f64> {
    match sort {
        Sort::Bits(_) => Some(signed(datum.as_bits(), sort) as f64),
        Sort::Float(_) => Some(datum.as_float()),
        _ => None,
    }
}

/// Values of the variable at which the two sides of a comparison meet, and those next to them.
fn crossings(terms: &Terms, evaluator: &mut Evaluator, variable: Term, sides: &[Term]) -> Vec<Datum> {
    let (sort, seed, compared) = (terms.sort(variable), terms.value(variable), terms.sort(sides[0]));
    if sort == Sort::Bool || number(seed, compared).is_none() {
        return Vec::new();
    }
    // Working in steps from the seed keeps large integers exact. Text moves by its length.
    let moved = |step: f64| match sort {
        Sort::Float(_) => Datum::float(seed.as_float() + step),
        Sort::Text => {
            padded(seed.as_text(), ((seed.as_text().len() as f64 + step) as usize).min(LONGEST_TEXT))
        }
        _ => Datum::Bits(seed.as_bits().wrapping_add(step.round() as i64 as u64)),
    };
    let mut gap = |step: f64| {
        evaluator.set(variable, moved(step));
        let [a, b] = [sides[0], sides[1]].map(|side| evaluator.get(side));
        match compared {
            Sort::Float(_) => a.as_float() - b.as_float(),
            _ => {
                (i128::from(signed(a.as_bits(), compared)) - i128::from(signed(b.as_bits(), compared))) as f64
            }
        }
    };
    let mut last = (0.0, gap(0.0));
    let first_slope =
        [1.0, 1e3, 1e9, 1e14].into_iter().map(|step| (step, gap(step))).find(|next| next.1 != last.1);
    let mut current = first_slope.unwrap_or(last);
    for _ in 0..SECANT_STEPS {
        let step = current.0 - current.1 * (current.0 - last.0) / (current.1 - last.1);
        if !step.is_finite() || current.1 == 0.0 {
            break;
        }
        let step = if matches!(sort, Sort::Float(_)) { step } else { step.round() };
        (last, current) = (current, (step, gap(step)));
    }
    evaluator.set(variable, seed.clone());
    let mut offsets = vec![0.0, 1.0, -1.0];
    if matches!(sort, Sort::Float(_)) {
        offsets.extend([0.1, 0.01, 1e-3, 1e-5, 1e-8].into_iter().flat_map(|size| [size, -size]));
    } else {
        offsets.extend([10.0, 100.0, 1e3, 1e6, 1e9].into_iter().flat_map(|size| [size, -size]));
    }
    offsets.into_iter().map(|offset| moved(current.0 + offset)).collect()
}

fn likely(terms: &Terms, variable: Term, constants: &[Term], comparisons: &[&[Term]]) -> Vec<Datum> {
    let seed = terms.value(variable);
    let sides = comparisons.iter().flat_map(|sides| sides.iter());
    let others = || constants.iter().chain(sides.clone()).map(|term| (terms.value(*term), terms.sort(*term)));
    match terms.sort(variable) {
        Sort::Bool => vec![Datum::Bool(!seed.as_bool())],
        Sort::Bits(_) => {
            let numbers = others().filter(|(_, sort)| matches!(sort, Sort::Bits(_)));
            let near = numbers.flat_map(|(datum, sort)| {
                let (value, seed) = (signed(datum.as_bits(), sort) as u64, seed.as_bits());
                [value, value.wrapping_add(1), value.wrapping_sub(1), seed ^ value]
            });
            near.chain([0, 1, 2, u64::MAX]).map(Datum::Bits).collect()
        }
        Sort::Float(_) => {
            let near = others()
                .filter_map(|(datum, sort)| number(datum, sort))
                .flat_map(|value| [value, value + 1.0, value - 1.0]);
            near.chain([0.0, -seed.as_float(), 0.5, f64::INFINITY, f64::NEG_INFINITY, f64::NAN])
                .map(Datum::float)
                .collect()
        }
        Sort::Text => likely_text(seed.as_text(), others()),
    }
}

fn likely_text<'t>(seed: &[u8], others: impl Iterator<Item = (&'t Datum, Sort)>) -> Vec<Datum> {
    let mut texts: Vec<Vec<u8>> = Vec::new();
    let (head, tail) = seed.split_at(seed.len() / 2);
    for (datum, sort) in others {
        let (part, size) = (datum.as_text(), datum.as_bits() as usize);
        if sort == Sort::Text && part != seed {
            texts.extend([
                part.to_vec(),
                [part, seed].concat(),
                [head, part, tail].concat(),
                [seed, part].concat(),
            ]);
            // These keep the length, which an earlier condition may have fixed.
            if let Some(rest) = seed.len().checked_sub(part.len()) {
                texts.extend([[part, &seed[part.len()..]].concat(), [&seed[..rest], part].concat()]);
            }
        } else if sort == Sort::Bits(8) || sort == Sort::Bits(16) && size < 0x80 {
            let places = (0..seed.len()).filter(|at| *at < 100);
            texts.extend(places.map(|at| [&seed[..at], &[size as u8], &seed[at + 1..]].concat()));
        }
    }
    texts.extend([b"other".to_vec(), [seed, b"x"].concat(), Vec::new()]);
    texts.into_iter().map(|text| Datum::Text(text.into())).collect()
}
