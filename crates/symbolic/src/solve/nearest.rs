//! Asks Z3, assuming every input unchanged and giving up one assumption for each conflict.

use ir::{BinaryOp, Kind, Role, Type};

use super::guess::Model;
use super::{Effort, Flip, Problem};
use crate::execute::{Execution, Input, InputKind};
use crate::smt::{Answer, Script, Session};
use crate::term::{ByteSet, Op, Sort, Term, Terms, WORD, ZERO_TIME};

/// How many bytes text may grow by: first a little, then more if that bound is what stands in the way.
const SLACKS: [usize; 2] = [14, 110];
const MOST_TERMS: usize = 5000;
const MOST_CHECKS: usize = 24;
const MOST_CONDITIONS_GIVEN_UP: usize = 4;

pub fn nearest(execution: &mut Execution, problem: &Problem, effort: Effort) -> Result<Model, Flip> {
    let Execution { terms, inputs, scope, .. } = execution;
    let inputs: Vec<&Input> = problem.inputs.iter().map(|input| &inputs[*input]).collect();
    let variables: Vec<Term> = inputs.iter().map(|input| input.variable).collect();
    let (globals, locals): (Vec<&Input>, Vec<&Input>) =
        inputs.iter().partition(|input| matches!(input.place.root, api::Root::Global(_)));
    // In the order in which they are given up.
    let mut wishes: Vec<Term> = locals.iter().map(|input| terms.unchanged(input.variable)).collect();
    let tastes: Vec<[Option<Term>; 2]> =
        inputs.iter().map(|input| plausible(terms, input, &scope.program.types[input.ty])).collect();
    wishes.extend((0..2).flat_map(|level| tastes.iter().filter_map(move |taste| taste[level])));
    wishes.extend(problem.pins.iter().rev());
    wishes.extend(globals.iter().map(|input| terms.unchanged(input.variable)));
    let mut required = [&[problem.goal], &problem.domain[..]].concat();
    let mut optional = wishes.clone();
    if effort == Effort::Insistent { &mut optional } else { &mut required }.extend(problem.path.iter().rev());
    let roots = [&required[..], &optional, &variables].concat();
    if terms.support(&roots).len() > MOST_TERMS {
        return Err(Flip::GaveUp);
    }
    for slack in SLACKS {
        let session = Session::new(Script::new(terms, &roots, slack), &required, &optional);
        let mut path: Vec<usize> = (wishes.len()..optional.len()).collect();
        let mut answer = session.check(&path);
        if matches!(answer, Answer::Unsatisfiable { bounded: true, .. })
            && slack < SLACKS[1]
            && has_lengths(terms, &roots)
        {
            continue;
        }
        for _ in 0..MOST_CONDITIONS_GIVEN_UP {
            let Answer::Unsatisfiable { core, .. } = &answer else { break };
            let Some(latest) = core.first() else { break };
            path.retain(|index| index != latest);
            answer = session.check(&path);
        }
        return match answer {
            Answer::Satisfiable => {
                let values = approach(&session, (0..wishes.len()).chain(path).collect(), &variables);
                Ok(variables.into_iter().zip(values.ok_or(Flip::GaveUp)?).collect())
            }
            Answer::Unsatisfiable { .. } => Err(Flip::Impossible),
            Answer::Unknown => Err(Flip::GaveUp),
        };
    }
    Err(Flip::Impossible)
}

/// Whether any constant is large enough that more room for text could matter. Z3's cores are not minimal.
fn has_lengths(terms: &Terms, roots: &[Term]) -> bool {
    let constants = terms.support(roots).into_iter().filter(|term| terms.is_const(*term));
    let size = |term| match terms.sort(term) {
        Sort::Bits(32..) if (8..=SLACKS[1] as i64).contains(&terms.position(term)) => {
            terms.position(term) as usize
        }
        _ => terms.value(term).as_text().len(),
    };
    constants.map(size).sum::<usize>() > SLACKS[0]
}

/// Starts from a satisfiable check, whose model stands if no nearer one is found.
fn approach(
    session: &Session,
    mut assumed: Vec<usize>,
    variables: &[Term],
) -> Option<Vec<crate::term::Datum>> {
    let fallback = session.model(variables);
    for _ in 0..MOST_CHECKS {
        match session.check(&assumed) {
            Answer::Satisfiable => return session.model(variables),
            Answer::Unsatisfiable { core, .. } if !core.is_empty() => {
                assumed.retain(|index| *index != core[0])
            }
            _ => break,
        }
    }
    fallback
}

/// What a person would expect of a changed value: first a strict wish, then a lenient one.
fn plausible(terms: &mut Terms, input: &Input, ty: &Type) -> [Option<Term>; 2] {
    let variable = input.variable;
    let wishes = match (&input.kind, terms.sort(variable)) {
        (InputKind::Length, _) => [None, Some(terms.within(variable, 0, terms.position(variable) + 4))],
        (InputKind::Scalar, _) if ty.kind == Kind::Time => {
            [None, Some(terms.with_int(BinaryOp::Ne, variable, ZERO_TIME))]
        }
        (InputKind::Scalar, Sort::Bits(32..)) => [
            Some(terms.within(variable, 0, 100_000)),
            Some(terms.within(variable, -100_000_000, 100_000_000)),
        ],
        (InputKind::Scalar, Sort::Bits(16)) if ty.role == Some(Role::Char) => {
            [None, Some(terms.within(variable, 0x20, 0x7e))]
        }
        (InputKind::Scalar, Sort::Text) => {
            let start = terms.word(0);
            let stray = terms.make(Op::Find(ByteSet::of(b' '..=b'~').complement()), WORD, &[variable, start]);
            [None, Some(terms.with_int(BinaryOp::Lt, stray, 0))]
        }
        _ => [None, None],
    };
    let unchanged = terms.unchanged(variable);
    wishes.map(|wish| Some(terms.or(unchanged, wish?)))
}
