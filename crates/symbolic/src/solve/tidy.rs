//! Moves a solution back towards its seed, and rounds what must differ, while the conditions still hold.

use ir::{Kind, Role};

use super::Problem;
use crate::execute::{Execution, InputKind};
use crate::term::{Datum, Evaluator, Sort, Term, signed};

const SECOND: i64 = 1_000_000_000;
const TIME_UNITS: [i64; 5] = [86_400 * SECOND, 3600 * SECOND, 60 * SECOND, SECOND, SECOND / 1000];
/// Longer text is left as it is, because each try costs a pass over it.
const MOST_BYTES_TIDIED: usize = 160;

struct Tidier<'t, 'e> {
    evaluator: &'t mut Evaluator<'e>,
    conditions: &'t [Term],
    variable: Term,
}

pub fn tidy(execution: &Execution, problem: &Problem, evaluator: &mut Evaluator, conditions: &[Term]) {
    let (terms, types) = (&execution.terms, &execution.scope.program.types);
    let inputs = || problem.inputs.iter().rev().map(|input| &execution.inputs[*input]);
    for input in inputs() {
        evaluator.try_set(input.variable, terms.value(input.variable).clone(), conditions);
    }
    for input in inputs().filter(|input| matches!(input.kind, InputKind::Scalar | InputKind::Length)) {
        let (variable, sort) = (input.variable, terms.sort(input.variable));
        let (seed, found) = (terms.value(variable), evaluator.get(variable).clone());
        let mut tidier = Tidier { evaluator, conditions, variable };
        match sort {
            _ if found == *seed => {}
            Sort::Bits(_) => {
                let is_time =
                    *types.kind(input.ty) == Kind::Time || types[input.ty].role == Some(Role::Duration);
                let nearest = tidier.bisect(signed(seed.as_bits(), sort), signed(found.as_bits(), sort));
                if is_time {
                    tidier.round_time(nearest, signed(found.as_bits(), sort));
                }
            }
            Sort::Float(_) => tidier.round_float(found.as_float()),
            Sort::Text if found.as_text().len() <= MOST_BYTES_TIDIED => {
                tidier.text(seed.as_text(), found.as_text().to_vec())
            }
            Sort::Text | Sort::Bool => {}
        }
    }
}

impl Tidier<'_, '_> {
    fn accept(&mut self, datum: Datum) -> bool {
        self.evaluator.try_set(self.variable, datum, self.conditions)
    }

    /// Ends on a boundary, which is also where a test is most likely to catch a mistake.
    fn bisect(&mut self, mut failing: i64, mut holding: i64) -> i64 {
        for step in [1, -1, 2, -2] {
            if failing != i64::MIN && self.accept(Datum::Bits(failing.wrapping_add(step) as u64)) {
                return failing.wrapping_add(step);
            }
        }
        while failing.abs_diff(holding) > 1 && failing != i64::MIN {
            let middle = failing.midpoint(holding);
            *if self.accept(Datum::Bits(middle as u64)) { &mut holding } else { &mut failing } = middle;
        }
        holding
    }

    fn round_time(&mut self, nearest: i64, found: i64) {
        let rounded = |unit: i64| [nearest, found].map(|time| time.saturating_sub(time.rem_euclid(unit)));
        let mut candidates = TIME_UNITS
            .into_iter()
            .flat_map(|unit| rounded(unit).map(|time| [time, time.saturating_add(unit)]));
        candidates.any(|pair| pair.into_iter().any(|time| self.accept(Datum::Bits(time as u64))));
    }

    fn round_float(&mut self, found: f64) {
        let simple =
            [1.0, -1.0, 0.5, 0.0, 100.0, -100.0].into_iter().filter(|_| !(1e-6..1e9).contains(&found.abs()));
        let rounded = (0..16).filter_map(|digits| format!("{found:.digits$e}").parse().ok());
        simple.chain(rounded).any(|value| self.accept(Datum::float(value)));
    }

    fn text(&mut self, seed: &[u8], mut text: Vec<u8>) {
        for at in (0..text.len()).rev() {
            let shorter = [&text[..at], &text[at + 1..]].concat();
            if text.len() > seed.len() && self.accept(Datum::Text(shorter[..].into())) {
                text = shorter;
            }
        }
        // Where two places must agree, only changing both at once works.
        for at in 0..text.len() {
            let (old, from_end) = (text[at], (at + seed.len()).checked_sub(text.len()));
            let wanted = [seed.get(at), from_end.and_then(|at| seed.get(at))].into_iter().flatten().copied();
            for new in wanted.chain(*b"a1A0 ").take_while(|new| *new != old) {
                let one = [&text[..at], &[new], &text[at + 1..]].concat();
                let every = text.iter().map(|byte| if *byte == old { new } else { *byte }).collect();
                if let Some(better) =
                    [one, every].into_iter().find(|tried| self.accept(Datum::Text(tried[..].into())))
                {
                    text = better;
                    break;
                }
            }
        }
    }
}
