//! The concrete meaning of terms.

use std::cmp::Ordering;

use ir::BinaryOp;
use rustc_hash::FxHashMap;

use super::{Datum, Op, Rounding, Sort, Term, Terms};

/// The bits of an integer of this sort, read as signed.
pub fn signed(bits: u64, sort: Sort) -> i64 {
    let spare = if let Sort::Bits(width) = sort { 64 - width } else { 0 };
    (bits << spare) as i64 >> spare
}

/// Applies `op`, whose result has `sort` and whose first operand has the sort `from`.
pub fn apply<'a>(op: &Op, sort: Sort, from: Sort, operand: impl Fn(usize) -> &'a Datum) -> Datum {
    let a = operand(0);
    let text = a.as_text();
    let position = |index: usize| usize::try_from(operand(index).as_bits()).unwrap_or(usize::MAX);
    let found = |at: Option<usize>| Datum::Bits(at.map_or(u64::MAX, |at| at as u64));
    let datum = match op {
        Op::Const(_) | Op::Variable(_) | Op::Apply(_) => Datum::zero(sort),
        Op::Not => Datum::Bool(!a.as_bool()),
        Op::And => Datum::Bool(a.as_bool() && operand(1).as_bool()),
        Op::Or => Datum::Bool(a.as_bool() || operand(1).as_bool()),
        Op::Ite => operand(if a.as_bool() { 1 } else { 2 }).clone(),
        Op::Equal => Datum::Bool(compare(a, operand(1), from, false) == Some(Ordering::Equal)),
        Op::Less { signed } => Datum::Bool(compare(a, operand(1), from, *signed) == Some(Ordering::Less)),
        Op::LessOrEqual { signed } => {
            Datum::Bool(compare(a, operand(1), from, *signed).is_some_and(Ordering::is_le))
        }
        Op::Arithmetic { op, signed } => match sort {
            Sort::Float(_) => Datum::float(float_arithmetic(*op, a.as_float(), operand(1).as_float())),
            _ => Datum::Bits(int_arithmetic(*op, *signed, a.as_bits(), operand(1).as_bits(), sort)),
        },
        Op::Convert { signed } => convert(a, from, sort, *signed),
        Op::Negate if matches!(sort, Sort::Float(_)) => Datum::float(-a.as_float()),
        Op::Negate => Datum::Bits(a.as_bits().wrapping_neg()),
        Op::Abs => Datum::float(a.as_float().abs()),
        Op::Round(rounding) => Datum::float(match rounding {
            Rounding::Down => a.as_float().floor(),
            Rounding::Up => a.as_float().ceil(),
            Rounding::TowardZero => a.as_float().trunc(),
            Rounding::HalfAway => a.as_float().round(),
        }),
        Op::Length => Datum::Bits(text.len() as u64),
        Op::At => Datum::Bits(text.get(position(1)).map_or(0, |byte| u64::from(*byte))),
        Op::Concat => Datum::Text([text, operand(1).as_text()].concat().into()),
        Op::Substring => Datum::Text(text.get(position(1)..position(2)).unwrap_or_default().into()),
        Op::FromByte => Datum::Text([a.as_bits() as u8].into()),
        Op::HasPrefix => Datum::Bool(text.starts_with(operand(1).as_text())),
        Op::Index => {
            found((position(2)..=text.len()).find(|at| text[*at..].starts_with(operand(1).as_text())))
        }
        Op::LastIndex => found((0..=text.len()).rfind(|at| text[*at..].starts_with(operand(1).as_text()))),
        Op::Find(set) => found((position(1)..text.len()).find(|at| set.contains(text[*at]))),
        Op::FindLast(set) => found(text.iter().rposition(|byte| set.contains(*byte))),
        Op::ChangeCase { upper: true } => Datum::Text(text.to_ascii_uppercase().into()),
        Op::ChangeCase { upper: false } => Datum::Text(text.to_ascii_lowercase().into()),
        Op::Digits => Datum::Text(a.as_bits().to_string().as_bytes().into()),
        Op::Decimal => Datum::Bits(text.iter().take(18).fold(0, |sum, byte| sum * 10 + u64::from(byte & 15))),
    };
    datum.fit(sort)
}

fn compare(a: &Datum, b: &Datum, sort: Sort, is_signed: bool) -> Option<Ordering> {
    match sort {
        Sort::Bool => Some(a.as_bool().cmp(&b.as_bool())),
        Sort::Bits(_) if is_signed => Some(signed(a.as_bits(), sort).cmp(&signed(b.as_bits(), sort))),
        Sort::Bits(_) => Some(a.as_bits().cmp(&b.as_bits())),
        Sort::Float(_) => a.as_float().partial_cmp(&b.as_float()),
        Sort::Text => Some(a.as_text().cmp(b.as_text())),
    }
}

fn float_arithmetic(op: BinaryOp, a: f64, b: f64) -> f64 {
    match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        _ => a / b,
    }
}

/// Division by zero gives what SMT-LIB defines, so that the two always agree.
fn int_arithmetic(op: BinaryOp, is_signed: bool, a: u64, b: u64, sort: Sort) -> u64 {
    let (signed_a, signed_b) = (signed(a, sort), signed(b, sort));
    match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::Div if b == 0 && is_signed && signed_a < 0 => 1,
        BinaryOp::Div if b == 0 => u64::MAX,
        BinaryOp::Rem if b == 0 => a,
        BinaryOp::Div if is_signed => signed_a.wrapping_div(signed_b) as u64,
        BinaryOp::Rem if is_signed => signed_a.wrapping_rem(signed_b) as u64,
        BinaryOp::Div => a / b,
        BinaryOp::Rem => a % b,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Shr if is_signed => (signed_a >> b.min(63)) as u64,
        BinaryOp::Shl | BinaryOp::Shr if b >= 64 => 0,
        BinaryOp::Shl => a << b,
        BinaryOp::Shr => a >> b,
        _ => a ^ b,
    }
}

fn convert(datum: &Datum, from: Sort, to: Sort, is_signed: bool) -> Datum {
    let bits = datum.as_bits();
    let integer = if is_signed { i128::from(signed(bits, from)) } else { i128::from(bits) };
    match (from, to) {
        (Sort::Bits(_), Sort::Bits(_)) => Datum::Bits(integer as u64),
        // Rounding twice, by way of 64 bits, would sometimes differ.
        (Sort::Bits(_), Sort::Float(32)) => Datum::float(f64::from(integer as f32)),
        (Sort::Bits(_), Sort::Float(_)) => Datum::float(integer as f64),
        (Sort::Float(_), Sort::Bits(_)) => Datum::Bits(datum.as_float() as i128 as u64),
        _ => datum.clone(),
    }
}

/// Re-evaluates a fixed set of terms as their variables change.
pub struct Evaluator<'a> {
    terms: &'a Terms,
    support: Vec<Term>,
    /// For each term of `support`, where its operands are in it.
    operands: Vec<[usize; 3]>,
    positions: FxHashMap<Term, usize>,
    values: Vec<Datum>,
    stale: Vec<bool>,
}

impl<'a> Evaluator<'a> {
    pub fn new(terms: &'a Terms, roots: &[Term]) -> Self {
        let support = terms.support(roots);
        let positions: FxHashMap<Term, usize> =
            support.iter().enumerate().map(|(at, term)| (*term, at)).collect();
        let locate = |term: &Term| {
            let operands = terms.node(*term).operands();
            std::array::from_fn(|index| operands.get(index).map_or(0, |operand| positions[operand]))
        };
        Self {
            terms,
            operands: support.iter().map(locate).collect(),
            values: support.iter().map(|term| terms.value(*term).clone()).collect(),
            stale: vec![false; support.len()],
            positions,
            support,
        }
    }

    pub fn get(&self, term: Term) -> &Datum {
        self.positions.get(&term).map_or(self.terms.value(term), |at| &self.values[*at])
    }

    pub fn set(&mut self, variable: Term, datum: Datum) {
        let Some(&start) = self.positions.get(&variable) else { return };
        self.stale.fill(false);
        self.stale[start] = true;
        self.values[start] = datum.fit(self.terms.sort(variable));
        for at in start + 1..self.support.len() {
            let (node, operands) = (self.terms.node(self.support[at]), self.operands[at]);
            if operands[..node.operands().len()].iter().any(|operand| self.stale[*operand]) {
                let from = self.terms.sort(node.operands()[0]);
                let value = apply(&node.op, node.sort, from, |index| &self.values[operands[index]]);
                self.stale[at] = value != self.values[at];
                self.values[at] = value;
            }
        }
    }

    pub fn holds(&self, conditions: &[Term]) -> bool {
        conditions.iter().all(|condition| self.get(*condition).as_bool())
    }

    /// Sets the variable only if the conditions then hold.
    pub fn try_set(&mut self, variable: Term, datum: Datum, conditions: &[Term]) -> bool {
        let old = self.get(variable).clone();
        self.set(variable, datum);
        let holds = self.holds(conditions);
        if !holds {
            self.set(variable, old);
        }
        holds
    }
}
