//! Builds terms, simplifying as it goes.

use ir::BinaryOp;

use super::{BYTE, Datum, Node, Op, Sort, Term, Terms, WORD};

impl Terms {
    pub fn bool(&mut self, value: bool) -> Term {
        self.constant(Datum::Bool(value), Sort::Bool)
    }

    pub fn int(&mut self, value: i64, sort: Sort) -> Term {
        self.constant(Datum::Bits(value as u64), sort)
    }

    pub fn word(&mut self, value: i64) -> Term {
        self.int(value, WORD)
    }

    pub fn text(&mut self, text: &[u8]) -> Term {
        self.constant(Datum::Text(text.into()), Sort::Text)
    }

    fn known(&self, term: Term) -> Option<bool> {
        self.is_const(term).then(|| self.value(term).as_bool())
    }

    pub fn not(&mut self, a: Term) -> Term {
        match self.node(a) {
            node if node.op == Op::Not => node.operands[0],
            _ => self.make(Op::Not, Sort::Bool, &[a]),
        }
    }

    pub fn and(&mut self, a: Term, b: Term) -> Term {
        match (self.known(a), self.known(b)) {
            (Some(true), _) | (_, Some(false)) => b,
            (Some(false), _) | (_, Some(true)) => a,
            _ => self.make(Op::And, Sort::Bool, &[a, b]),
        }
    }

    pub fn or(&mut self, a: Term, b: Term) -> Term {
        match (self.known(a), self.known(b)) {
            (Some(false), _) | (_, Some(true)) => b,
            (Some(true), _) | (_, Some(false)) => a,
            _ => self.make(Op::Or, Sort::Bool, &[a, b]),
        }
    }

    pub fn all(&mut self, conditions: impl IntoIterator<Item = Term>) -> Term {
        let start = self.bool(true);
        conditions.into_iter().fold(start, |all, condition| self.and(all, condition))
    }

    pub fn any(&mut self, conditions: impl IntoIterator<Item = Term>) -> Term {
        let start = self.bool(false);
        conditions.into_iter().fold(start, |any, condition| self.or(any, condition))
    }

    pub fn implies(&mut self, a: Term, b: Term) -> Term {
        let not_a = self.not(a);
        self.or(not_a, b)
    }

    pub fn ite(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        match self.known(condition) {
            Some(false) => otherwise,
            None if then != otherwise => self.make(Op::Ite, self.sort(then), &[condition, then, otherwise]),
            _ => then,
        }
    }

    pub fn equal(&mut self, a: Term, b: Term) -> Term {
        if a == b && !matches!(self.sort(a), Sort::Float(_)) {
            return self.bool(true);
        }
        self.make(Op::Equal, Sort::Bool, &[a, b])
    }

    pub fn equals_int(&mut self, a: Term, value: i64) -> Term {
        let value = self.int(value, self.sort(a));
        self.equal(a, value)
    }

    /// That the term keeps its value on the seed.
    pub fn unchanged(&mut self, term: Term) -> Term {
        let seed = self.frozen(term);
        let same = self.equal(term, seed);
        // NaN equals nothing.
        if self.value(same).as_bool() { same } else { self.bool(true) }
    }

    /// Any operator of the IR, on operands of one sort. A shift's count may have any width.
    pub fn binary(&mut self, op: BinaryOp, signed: bool, a: Term, b: Term) -> Term {
        let sort = self.sort(a);
        match (op, sort) {
            (BinaryOp::Eq, _) => self.equal(a, b),
            (BinaryOp::Ne, _) | (BinaryOp::Xor, Sort::Bool) => {
                let equal = self.equal(a, b);
                self.not(equal)
            }
            (BinaryOp::Lt, _) => self.make(Op::Less { signed }, Sort::Bool, &[a, b]),
            (BinaryOp::Gt, _) => self.make(Op::Less { signed }, Sort::Bool, &[b, a]),
            (BinaryOp::Le, _) => self.make(Op::LessOrEqual { signed }, Sort::Bool, &[a, b]),
            (BinaryOp::Ge, _) => self.make(Op::LessOrEqual { signed }, Sort::Bool, &[b, a]),
            (BinaryOp::And, Sort::Bool) => self.and(a, b),
            (BinaryOp::Or, Sort::Bool) => self.or(a, b),
            (BinaryOp::Add, Sort::Text) => self.concat(a, b),
            (BinaryOp::Shl | BinaryOp::Shr, Sort::Bits(width)) => {
                let count = self.convert(b, false, WORD);
                let most = self.word(i64::from(width));
                let small = self.binary(BinaryOp::Lt, false, count, most);
                let count = self.ite(small, count, most);
                let count = self.convert(count, false, sort);
                self.make(Op::Arithmetic { op, signed }, sort, &[a, count])
            }
            (BinaryOp::Add | BinaryOp::Sub, Sort::Bits(_)) if self.is_const(b) && self.position(b) == 0 => a,
            _ => self.make(Op::Arithmetic { op, signed }, sort, &[a, b]),
        }
    }

    /// A signed operation with a constant on the right.
    pub fn with_int(&mut self, op: BinaryOp, a: Term, value: i64) -> Term {
        let value = self.int(value, self.sort(a));
        self.binary(op, true, a, value)
    }

    /// `low <= a <= high`, unsigned.
    pub fn within(&mut self, a: Term, low: i64, high: i64) -> Term {
        let above = self.with_int(BinaryOp::Sub, a, low);
        let span = self.int(high.wrapping_sub(low), self.sort(a));
        self.binary(BinaryOp::Le, false, above, span)
    }

    pub fn unary(&mut self, op: ir::UnaryOp, a: Term) -> Term {
        match op {
            ir::UnaryOp::Not => self.not(a),
            ir::UnaryOp::Negate => self.make(Op::Negate, self.sort(a), &[a]),
            ir::UnaryOp::Complement => self.with_int(BinaryOp::Xor, a, -1),
        }
    }

    pub fn convert(&mut self, a: Term, signed: bool, sort: Sort) -> Term {
        if self.sort(a) == sort { a } else { self.make(Op::Convert { signed }, sort, &[a]) }
    }

    /// Takes a substring's bounds to be valid, which its own checks have seen to.
    pub fn length(&mut self, text: Term) -> Term {
        match self.node(text).clone() {
            Node { op: Op::Substring, operands: [_, low, high], .. } => {
                self.binary(BinaryOp::Sub, true, high, low)
            }
            _ => self.make(Op::Length, WORD, &[text]),
        }
    }

    /// Unspecified outside the text.
    pub fn at(&mut self, text: Term, position: Term) -> Term {
        match self.node(text).clone() {
            Node { op: Op::Substring, operands: [whole, low, _], .. } => {
                let position = self.add(low, position);
                self.make(Op::At, BYTE, &[whole, position])
            }
            _ => self.make(Op::At, BYTE, &[text, position]),
        }
    }

    pub fn add(&mut self, a: Term, b: Term) -> Term {
        let (a, b) = if self.is_const(a) { (b, a) } else { (a, b) };
        self.binary(BinaryOp::Add, true, a, b)
    }

    /// 1 if the condition holds, else 0.
    pub fn indicator(&mut self, condition: Term) -> Term {
        let (one, zero) = (self.word(1), self.word(0));
        self.ite(condition, one, zero)
    }

    /// The term's value on the seed, as a constant.
    pub fn frozen(&mut self, term: Term) -> Term {
        self.constant(self.value(term).clone(), self.sort(term))
    }

    pub fn concat(&mut self, a: Term, b: Term) -> Term {
        let empty = self.text(b"");
        match (a == empty, b == empty) {
            (true, _) => b,
            (_, true) => a,
            _ => self.make(Op::Concat, Sort::Text, &[a, b]),
        }
    }

    pub fn substring(&mut self, text: Term, low: Term, high: Term) -> Term {
        if self.is_const(low) && self.position(low) == 0 && high == self.length(text) {
            return text;
        }
        let node = self.node(text).clone();
        // One shift of the original is far cheaper to solve than a shift of a shift.
        if node.op == Op::Substring {
            let low = self.binary(BinaryOp::Add, true, node.operands[1], low);
            let high = self.binary(BinaryOp::Add, true, node.operands[1], high);
            return self.make(Op::Substring, Sort::Text, &[node.operands[0], low, high]);
        }
        self.make(Op::Substring, Sort::Text, &[text, low, high])
    }
}
