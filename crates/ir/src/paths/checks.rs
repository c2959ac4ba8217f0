//! Tells which checks a path has already settled, by numbering the values along it.
//!
//! This only keeps noise out of listings, and no proof rests on it: calls are taken to leave memory alone.

use rustc_hash::FxHashMap;

use crate::{
    BinaryOp, Call, Callee, Const, Function, GlobalId, Instruction, Intrinsic, LocalId, Op, Operand, UnaryOp,
};

/// An index into [`Knowledge::terms`].
type Number = usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Term {
    Unknown(usize),
    /// An unknown that is not nil.
    Made(usize),
    /// Booleans are 0 and 1, and every zero value is 0.
    Int(i128),
    Global(GlobalId),
    Not(Number),
    IsNil(Number),
    Len(Number),
    Field(Number, u32),
    FieldAddress(Number, u32),
    IndexAddress(Number, Number),
    Binary(BinaryOp, Number, Number),
}

#[derive(Default)]
pub struct Knowledge {
    terms: Vec<Term>,
    numbers: FxHashMap<Term, Number>,
    locals: FxHashMap<LocalId, Number>,
    memory: FxHashMap<Number, Number>,
    facts: FxHashMap<Number, bool>,
}

impl Knowledge {
    pub fn holds(&mut self, condition: &Operand) -> bool {
        let number = self.operand(condition);
        self.truth(number) == Some(true)
    }

    pub fn assume(&mut self, condition: &Operand, truth: bool) {
        let mut pending = vec![(self.operand(condition), truth)];
        while let Some((number, truth)) = pending.pop() {
            if self.facts.insert(number, truth).is_some() {
                continue;
            }
            match self.terms[number] {
                Term::Not(inner) => pending.push((inner, !truth)),
                Term::Binary(BinaryOp::And, a, b) if truth => pending.extend([(a, true), (b, true)]),
                Term::Binary(BinaryOp::Or, a, b) if !truth => pending.extend([(a, false), (b, false)]),
                _ => {}
            }
        }
    }

    pub fn execute(&mut self, function: &Function, instruction: &Instruction) {
        let operands: Vec<Number> =
            instruction.op.operands().into_iter().map(|operand| self.operand(operand)).collect();
        for target in &instruction.targets {
            self.locals.remove(target);
        }
        let result = match (&instruction.op, &operands[..]) {
            (Op::Store(..), &[address, value]) => {
                self.memory.insert(address, value);
                return;
            }
            (Op::Load(_), &[address]) => {
                let unknown = self.unknown();
                *self.memory.entry(address).or_insert(unknown)
            }
            (Op::Copy(_), &[a]) => a,
            (Op::Call(Call { callee: Callee::Intrinsic(Intrinsic::Narrow, _), .. }), &[a]) => a,
            (Op::Convert(from), &[a]) => {
                let widens_count = matches!(self.terms[a], Term::Int(_) | Term::Len(_));
                let same_type =
                    instruction.targets.iter().all(|to| function[*to].ty == function.type_of(from));
                if widens_count || same_type {
                    a
                } else {
                    // Keyed like a field that no struct has, so that equal conversions share a number.
                    self.number(Term::Field(a, u32::MAX))
                }
            }
            (Op::Unary(UnaryOp::Not, _), &[a]) => self.not(a),
            (Op::IsNil(_), &[a]) => self.number(Term::IsNil(a)),
            (Op::Len(_), &[a]) => self.number(Term::Len(a)),
            (Op::Field(_, field), &[a]) => self.number(Term::Field(a, *field)),
            (Op::FieldAddress(_, field), &[a]) => self.number(Term::FieldAddress(a, *field)),
            (Op::IndexAddress(..), &[a, b]) => self.number(Term::IndexAddress(a, b)),
            (Op::GlobalAddress(global), _) => self.number(Term::Global(*global)),
            (Op::Binary(op, ..), &[a, b]) => self.binary(*op, a, b),
            (
                Op::Alloc | Op::MakeMap | Op::MakeList(_) | Op::MakeSlice(..) | Op::Closure(..) | Op::Box(_),
                _,
            ) => self.number(Term::Made(self.terms.len())),
            _ => return,
        };
        if let Some(target) = instruction.targets.first() {
            self.locals.insert(*target, result);
        }
    }

    /// Spells every comparison with `Eq` or `Lt`, so that a test and the check that it guards agree.
    fn binary(&mut self, op: BinaryOp, a: Number, b: Number) -> Number {
        let (op, a, b, negated) = match op {
            BinaryOp::Eq => (op, a.min(b), a.max(b), false),
            BinaryOp::Ne => (BinaryOp::Eq, a.min(b), a.max(b), true),
            BinaryOp::Gt => (BinaryOp::Lt, b, a, false),
            BinaryOp::Ge => (BinaryOp::Lt, a, b, true),
            BinaryOp::Le => (BinaryOp::Lt, b, a, true),
            _ => (op, a, b, false),
        };
        let term = match (op, self.terms[a], self.terms[b]) {
            (BinaryOp::Eq, Term::Int(a), Term::Int(b)) => Term::Int((a == b).into()),
            (BinaryOp::Lt, Term::Int(a), Term::Int(b)) => Term::Int((a < b).into()),
            (BinaryOp::Add, Term::Int(a), Term::Int(b)) => Term::Int(a.wrapping_add(b)),
            (BinaryOp::Lt, Term::Len(_), Term::Int(0)) => Term::Int(0),
            (BinaryOp::Eq, Term::Int(0), _) => Term::IsNil(b),
            (BinaryOp::Eq, _, Term::Int(0)) => Term::IsNil(a),
            (BinaryOp::Lt, Term::Int(0), Term::Len(_)) => Term::Not(self.number(Term::IsNil(b))),
            _ => Term::Binary(op, a, b),
        };
        let number = self.number(term);
        if negated { self.not(number) } else { number }
    }

    fn not(&mut self, number: Number) -> Number {
        match self.terms[number] {
            Term::Not(inner) => inner,
            _ => self.number(Term::Not(number)),
        }
    }

    fn truth(&self, number: Number) -> Option<bool> {
        self.facts.get(&number).copied().or_else(|| match self.terms[number] {
            Term::Int(value) => Some(value != 0),
            Term::Not(inner) => Some(!self.truth(inner)?),
            Term::Binary(BinaryOp::And, a, b) => Some(self.truth(a)? & self.truth(b)?),
            Term::IsNil(inner) => matches!(
                self.terms[inner],
                Term::Made(_) | Term::Global(_) | Term::FieldAddress(..) | Term::IndexAddress(..)
            )
            .then_some(false),
            _ => None,
        })
    }

    fn operand(&mut self, operand: &Operand) -> Number {
        match operand {
            Operand::Local(local) => {
                let number = self.locals.get(local).copied().unwrap_or_else(|| self.unknown());
                self.locals.insert(*local, number);
                number
            }
            Operand::Const(Const::Zero, _) => self.number(Term::Int(0)),
            Operand::Const(Const::Bool(value), _) => self.number(Term::Int((*value).into())),
            Operand::Const(Const::Int(value), _) => self.number(Term::Int(*value)),
            Operand::Const(..) => self.unknown(),
        }
    }

    fn unknown(&mut self) -> Number {
        self.number(Term::Unknown(self.terms.len()))
    }

    fn number(&mut self, term: Term) -> Number {
        *self.numbers.entry(term).or_insert_with(|| {
            self.terms.push(term);
            self.terms.len() - 1
        })
    }
}
