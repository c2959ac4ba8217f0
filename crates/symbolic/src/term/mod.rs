//! Terms: a shared graph of expressions over the inputs, each with its value on the seed.

mod build;
mod evaluate;
mod text;

use std::rc::Rc;

pub use evaluate::{Evaluator, signed};
use ir::BinaryOp;
use rustc_hash::{FxHashMap, FxHashSet};

/// An index into [`Terms`]. A term's operands always have lower indexes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Bool,
    Bits(u8),
    Float(u8),
    Text,
}

/// Lengths, positions and instants.
pub const WORD: Sort = Sort::Bits(64);
pub const BYTE: Sort = Sort::Bits(8);

/// Instants are nanoseconds since 1970. The zero time lies outside their range, so the least value stands for it.
pub const ZERO_TIME: i64 = i64::MIN;

/// A concrete value. Floats are held as the bits of an `f64`, whatever their sort.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Datum {
    Bool(bool),
    Bits(u64),
    Float(u64),
    Text(Rc<[u8]>),
}

/// A set of bytes in which all beyond ASCII are either in or out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ByteSet {
    pub ascii: u128,
    pub high: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    Down,
    Up,
    TowardZero,
    HalfAway,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Const(Datum),
    Variable(u32),
    /// An uninterpreted function. Only proofs use these, and never evaluate them.
    Apply(u32),
    Not,
    And,
    Or,
    Ite,
    /// IEEE equality for floats.
    Equal,
    Less {
        signed: bool,
    },
    LessOrEqual {
        signed: bool,
    },
    /// Never a comparison. Both operands have the result's sort, a shift's count too.
    Arithmetic {
        op: BinaryOp,
        signed: bool,
    },
    /// Between numbers; `signed` describes the integer operand, or else the integer result.
    Convert {
        signed: bool,
    },
    Negate,
    Abs,
    Round(Rounding),
    Length,
    /// The byte at a position, or 0.
    At,
    Concat,
    /// Text, low bound, high bound.
    Substring,
    FromByte,
    HasPrefix,
    /// Text, part, first position to try.
    Index,
    LastIndex,
    /// Text, first position to try.
    Find(ByteSet),
    FindLast(ByteSet),
    ChangeCase {
        upper: bool,
    },
    /// The value of up to 18 decimal digits.
    Decimal,
    /// The digits of a number from 0 to 10^18 - 1.
    Digits,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub op: Op,
    pub sort: Sort,
    operands: [Term; 3],
    arity: u8,
}

#[derive(Default)]
pub struct Terms {
    nodes: Vec<Node>,
    values: Vec<Datum>,
    interned: FxHashMap<Node, Term>,
    variables: u32,
}

impl Term {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Node {
    pub fn operands(&self) -> &[Term] {
        &self.operands[..usize::from(self.arity)]
    }
}

impl Datum {
    pub fn float(value: f64) -> Self {
        Self::Float(value.to_bits())
    }

    pub fn zero(sort: Sort) -> Self {
        match sort {
            Sort::Bool => Self::Bool(false),
            Sort::Bits(_) => Self::Bits(0),
            Sort::Float(_) => Self::Float(0),
            Sort::Text => Self::Text(Rc::new([])),
        }
    }

    pub fn as_bool(&self) -> bool {
        *self == Self::Bool(true)
    }

    pub fn as_bits(&self) -> u64 {
        if let Self::Bits(bits) = self { *bits } else { 0 }
    }

    pub fn as_float(&self) -> f64 {
        if let Self::Float(bits) = self { f64::from_bits(*bits) } else { 0.0 }
    }

    pub fn as_text(&self) -> &[u8] {
        if let Self::Text(text) = self { text } else { &[] }
    }

    /// Wraps an integer, or rounds a float, to fit the sort.
    pub fn fit(self, sort: Sort) -> Self {
        match (self, sort) {
            (Self::Bits(bits), Sort::Bits(width)) => Self::Bits(bits & (u64::MAX >> (64 - width))),
            (datum @ Self::Float(_), Sort::Float(32)) => Self::float(f64::from(datum.as_float() as f32)),
            (datum, _) => datum,
        }
    }
}

impl ByteSet {
    pub fn of(bytes: impl IntoIterator<Item = u8>) -> Self {
        let ascii = bytes.into_iter().filter(u8::is_ascii).fold(0, |set, byte| set | 1 << byte);
        Self { ascii, high: false }
    }

    pub fn complement(self) -> Self {
        Self { ascii: !self.ascii, high: !self.high }
    }

    pub fn contains(self, byte: u8) -> bool {
        if byte.is_ascii() { self.ascii >> byte & 1 == 1 } else { self.high }
    }
}

impl Terms {
    pub fn node(&self, term: Term) -> &Node {
        &self.nodes[term.index()]
    }

    pub fn sort(&self, term: Term) -> Sort {
        self.node(term).sort
    }

    /// The term's value on the seed.
    pub fn value(&self, term: Term) -> &Datum {
        &self.values[term.index()]
    }

    /// The seed's value of a length or position.
    pub fn position(&self, term: Term) -> i64 {
        self.value(term).as_bits() as i64
    }

    pub fn is_const(&self, term: Term) -> bool {
        matches!(self.node(term).op, Op::Const(_))
    }

    /// The terms that the roots depend on, operands first.
    pub fn support(&self, roots: &[Term]) -> Vec<Term> {
        let mut seen: FxHashSet<Term> = roots.iter().copied().collect();
        let mut pending = roots.to_vec();
        while let Some(term) = pending.pop() {
            pending.extend(self.node(term).operands().iter().filter(|operand| seen.insert(**operand)));
        }
        let mut support: Vec<Term> = seen.into_iter().collect();
        support.sort_unstable();
        support
    }

    pub fn variables_of(&self, roots: &[Term]) -> Vec<Term> {
        let mut support = self.support(roots);
        support.retain(|term| matches!(self.node(*term).op, Op::Variable(_)));
        support
    }

    fn intern(&mut self, op: Op, sort: Sort, operands: &[Term], value: Datum) -> Term {
        let mut node = Node { op, sort, operands: [Term(0); 3], arity: operands.len() as u8 };
        node.operands[..operands.len()].copy_from_slice(operands);
        *self.interned.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            self.values.push(value);
            Term(self.nodes.len() as u32 - 1)
        })
    }

    pub fn constant(&mut self, datum: Datum, sort: Sort) -> Term {
        let datum = datum.fit(sort);
        self.intern(Op::Const(datum.clone()), sort, &[], datum)
    }

    pub fn variable(&mut self, seed: Datum, sort: Sort) -> Term {
        self.variables += 1;
        self.intern(Op::Variable(self.variables), sort, &[], seed.fit(sort))
    }

    pub fn uninterpreted(&mut self, function: u32, sort: Sort, operands: &[Term]) -> Term {
        self.intern(Op::Apply(function), sort, operands, Datum::zero(sort))
    }

    /// Builds a term, folding it if its operands are constants.
    pub fn make(&mut self, op: Op, sort: Sort, operands: &[Term]) -> Term {
        let value = evaluate::apply(&op, sort, self.sort(operands[0]), |index| self.value(operands[index]));
        if operands.iter().all(|operand| self.is_const(*operand)) {
            return self.constant(value, sort);
        }
        self.intern(op, sort, operands, value)
    }
}

/// The sort of a scalar type, and whether it is signed.
pub fn sort_of(kind: &ir::Kind) -> Option<(Sort, bool)> {
    match kind {
        ir::Kind::Bool => Some((Sort::Bool, false)),
        ir::Kind::Int { bits, signed } => Some((Sort::Bits(*bits), *signed)),
        ir::Kind::Float { bits } => Some((Sort::Float(*bits), true)),
        ir::Kind::Text => Some((Sort::Text, false)),
        ir::Kind::Time => Some((WORD, true)),
        _ => None,
    }
}

/// A constant of the IR as a value of the given sort.
pub fn datum_of(constant: &ir::Const, sort: Sort) -> Option<Datum> {
    match (constant, sort) {
        (ir::Const::Zero, _) => Some(Datum::zero(sort)),
        (ir::Const::Bool(value), Sort::Bool) => Some(Datum::Bool(*value)),
        (ir::Const::Int(value), Sort::Bits(_)) => Some(Datum::Bits(*value as u64)),
        (ir::Const::Int(value), Sort::Float(_)) => Some(Datum::float(*value as f64)),
        (ir::Const::Float(value), Sort::Float(_)) => Some(Datum::float(*value)),
        (ir::Const::Text(text), Sort::Text) => Some(Datum::Text(text[..].into())),
        _ => None,
    }
}
