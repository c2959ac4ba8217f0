//! Text as a 16-bit length and a bounded vector of bytes.

use super::{Script, bits};
use crate::term::{BYTE, ByteSet, Node, Op, Sort, Term};

/// No encoded text has more bytes. What is lost beyond it makes a solution wrong, which a run finds out.
const MOST_BYTES: usize = 512;
const MOST_DIGITS: usize = 18;
const NOT_FOUND: &str = "(_ bv65535 16)";

#[derive(Clone)]
pub struct Text {
    length: String,
    /// Set when the length is that of `bytes` whatever the inputs.
    fixed: bool,
    /// Those at or past the length are arbitrary.
    pub bytes: Vec<String>,
}

fn position(at: usize) -> String {
    bits(at.min(0x7fff) as u64, 16)
}

fn byte(text: &[String], at: usize) -> String {
    text.get(at).cloned().unwrap_or_else(|| bits(0, 8))
}

fn member(set: ByteSet, byte: &str) -> String {
    let mut tests = String::new();
    let mut low = 0;
    while low < 256 {
        let run = (low..256).take_while(|value| set.contains(*value as u8)).count() as u64;
        if run > 0 {
            tests += &format!(" (bvule (bvsub {byte} {}) {})", bits(low, 8), bits(run - 1, 8));
        }
        low += run.max(1);
    }
    format!("(or false{tests})")
}

impl Text {
    /// `condition`, where position `at` is inside the text.
    fn if_inside(&self, at: usize, condition: String) -> String {
        if self.fixed {
            condition
        } else {
            format!("(=> (bvult {} {}) {condition})", position(at), self.length)
        }
    }

    /// That `self` occurs in `other` at a position.
    fn occurs(&self, other: &Text, at: usize) -> String {
        let room = format!("(bvule (bvadd {} {}) {})", position(at), self.length, other.length);
        let same = self.bytes.iter().zip(other.bytes.iter().skip(at)).enumerate();
        let same: Vec<String> =
            same.map(|(index, (a, b))| self.if_inside(index, format!("(= {a} {b})"))).collect();
        format!("(and {room} {})", same.join(" "))
    }
}

impl Script<'_> {
    fn offset(&mut self, term: Term) -> String {
        self.bind(format!("((_ extract 15 0) {})", self.scalars[&term]))
    }

    fn known_offset(&self, term: Term) -> Option<usize> {
        self.terms.is_const(term).then(|| self.terms.value(term).as_bits().min(MOST_BYTES as u64) as usize)
    }

    /// Moves bytes towards the start, or else towards the end, by a count of at most `most`.
    fn shift(&mut self, mut bytes: Vec<String>, count: &str, most: usize, to_start: bool) -> Vec<String> {
        for bit in (0..16).take_while(|bit| 1 << bit <= most) {
            let set = self.bind(format!("(= ((_ extract {bit} {bit}) {count}) #b1)"));
            let source = |at: usize| if to_start { Some(at + (1 << bit)) } else { at.checked_sub(1 << bit) };
            bytes = (0..bytes.len())
                .map(|at| match source(at).and_then(|source| bytes.get(source)) {
                    Some(moved) => self.bind(format!("(ite {set} {moved} {})", bytes[at])),
                    None => bytes[at].clone(),
                })
                .collect();
        }
        bytes
    }

    pub(super) fn encode_text(&mut self, term: Term) -> Text {
        let node = self.terms.node(term);
        let operands = node.operands();
        let mut text = match &node.op {
            Op::Const(datum) => {
                let bytes =
                    datum.as_text().iter().take(MOST_BYTES).map(|byte| bits(u64::from(*byte), 8)).collect();
                Text { length: position(datum.as_text().len()), fixed: true, bytes }
            }
            Op::Variable(_) => self.text_variable(term, MOST_BYTES),
            Op::Digits => self.digits(term, operands[0]),
            Op::FromByte => {
                Text { length: position(1), fixed: true, bytes: vec![self.scalars[&operands[0]].clone()] }
            }
            Op::Concat => self.concat(self.texts[&operands[0]].clone(), self.texts[&operands[1]].clone()),
            Op::Substring => self.substring(operands[0], operands[1], operands[2]),
            Op::ChangeCase { upper } => {
                let text = self.texts[&operands[0]].clone();
                let letters = ByteSet::of(if *upper { b'a'..=b'z' } else { b'A'..=b'Z' });
                let change =
                    |byte: &String| format!("(ite {} (bvxor {byte} #x20) {byte})", member(letters, byte));
                Text { bytes: text.bytes.iter().map(|byte| self.bind(change(byte))).collect(), ..text }
            }
            Op::Ite => {
                let (a, b) = (self.texts[&operands[1]].clone(), self.texts[&operands[2]].clone());
                let condition = self.scalars[&operands[0]].clone();
                let mut choose = |a: &str, b: &str| self.bind(format!("(ite {condition} {a} {b})"));
                let count = a.bytes.len().max(b.bytes.len());
                let bytes = (0..count).map(|at| choose(&byte(&a.bytes, at), &byte(&b.bytes, at))).collect();
                Text { length: choose(&a.length, &b.length), fixed: false, bytes }
            }
            op => unreachable!("{op:?} does not give text"),
        };
        text.bytes.truncate(MOST_BYTES);
        text
    }

    /// Text that is parsed to the number, which costs the solver less than dividing does.
    fn digits(&mut self, term: Term, number: Term) -> Text {
        let text = self.text_variable(term, MOST_DIGITS);
        let (first, length) = (&text.bytes[0], &text.length);
        let mut rules = vec![
            format!("(distinct {length} {})", position(0)),
            format!("(=> (= {first} #x30) (= {length} {}))", position(1)),
        ];
        rules.extend(text.bytes.iter().map(|byte| member(ByteSet::of(b'0'..=b'9'), byte)));
        rules.push(format!("(= {} {})", self.decimal(&text), self.scalars[&number]));
        self.fits.push(format!("(and {})", rules.join(" ")));
        text
    }

    fn decimal(&mut self, text: &Text) -> String {
        let mut sum = bits(0, 64);
        for (at, byte) in text.bytes.iter().enumerate().take(MOST_DIGITS) {
            let more =
                format!("(bvadd (bvmul {sum} (_ bv10 64)) ((_ zero_extend 60) ((_ extract 3 0) {byte})))");
            sum = self.bind(format!("(ite (bvult {} {}) {more} {sum})", position(at), text.length));
        }
        sum
    }

    fn text_variable(&mut self, term: Term, most: usize) -> Text {
        let count = (self.terms.value(term).as_text().len() + self.slack).min(most);
        let length = format!("v{}", term.index());
        self.declare(&length, Sort::Bits(16));
        self.fits.push(format!("(bvule {length} {})", position(count)));
        let bytes: Vec<String> = (0..count).map(|at| format!("{length}_{at}")).collect();
        for byte in &bytes {
            self.declare(byte, BYTE);
        }
        Text { length, fixed: false, bytes }
    }

    fn concat(&mut self, a: Text, b: Text) -> Text {
        let length = self.bind(format!("(bvadd {} {})", a.length, b.length));
        if a.fixed {
            return Text { length, fixed: b.fixed, bytes: [a.bytes, b.bytes].concat() };
        }
        let count = (a.bytes.len() + b.bytes.len()).min(MOST_BYTES);
        let tail = (0..count).map(|at| byte(&b.bytes, at)).collect();
        let mut bytes = self.shift(tail, &a.length, a.bytes.len(), false);
        for (at, head) in a.bytes.iter().enumerate() {
            bytes[at] =
                self.bind(format!("(ite (bvult {} {}) {head} {})", position(at), a.length, bytes[at]));
        }
        Text { length, fixed: false, bytes }
    }

    fn substring(&mut self, text: Term, low: Term, high: Term) -> Text {
        let mut bytes = self.texts[&text].bytes.clone();
        let (from, to) = (self.offset(low), self.offset(high));
        bytes.truncate(self.known_offset(high).unwrap_or(MOST_BYTES));
        let most = bytes.len();
        let bytes = match self.known_offset(low) {
            Some(low) => bytes.split_off(low.min(most)),
            None => self.shift(bytes, &from, most, true),
        };
        Text { length: self.bind(format!("(bvsub {to} {from})")), fixed: false, bytes }
    }

    /// The position of the first candidate whose test holds, or -1, as 64 bits.
    fn first(&mut self, candidates: Vec<(usize, String)>) -> String {
        let mut found = NOT_FOUND.to_owned();
        for (at, test) in candidates.into_iter().rev() {
            found = self.bind(format!("(ite {test} {} {found})", position(at)));
        }
        format!("((_ sign_extend 48) {found})")
    }

    /// A boolean or number computed from text.
    pub(super) fn encode_text_query(&mut self, node: &Node) -> String {
        let operands = node.operands();
        let a = self.texts[&operands[0]].clone();
        let b =
            operands.get(1).and_then(|second| self.texts.get(second)).cloned().unwrap_or_else(|| a.clone());
        match &node.op {
            Op::Length => format!("((_ zero_extend 48) {})", a.length),
            Op::At => match self.known_offset(operands[1]) {
                Some(at) => byte(&a.bytes, at),
                None => {
                    let (wanted, mut found) = (self.offset(operands[1]), bits(0, 8));
                    for (at, byte) in a.bytes.iter().enumerate() {
                        found = self.bind(format!("(ite (= {wanted} {}) {byte} {found})", position(at)));
                    }
                    found
                }
            },
            Op::Equal => {
                let same = if b.fixed { b.occurs(&a, 0) } else { a.occurs(&b, 0) };
                format!("(and (= {} {}) {same})", a.length, b.length)
            }
            Op::HasPrefix => b.occurs(&a, 0),
            Op::Less { .. } => self.less(&a, &b),
            Op::LessOrEqual { .. } => format!("(not {})", self.less(&b, &a)),
            Op::Index | Op::LastIndex => {
                let tests = (0..=a.bytes.len()).map(|at| (at, b.occurs(&a, at))).collect();
                self.search(tests, operands.get(2))
            }
            Op::Find(set) | Op::FindLast(set) => {
                let test =
                    |at, byte| format!("(and (bvult {} {}) {})", position(at), a.length, member(*set, byte));
                let tests = a.bytes.iter().enumerate().map(|(at, byte)| (at, test(at, byte))).collect();
                self.search(tests, operands.get(1))
            }
            Op::Decimal => self.decimal(&a),
            op => unreachable!("{op:?} does not take text"),
        }
    }

    /// Searches forwards from a position, or else backwards from the end.
    fn search(&mut self, mut tests: Vec<(usize, String)>, from: Option<&Term>) -> String {
        match from {
            Some(from) => {
                let from = self.offset(*from);
                for (at, test) in &mut tests {
                    *test = format!("(and (bvule {from} {}) {test})", position(*at));
                }
            }
            None => tests.reverse(),
        }
        self.first(tests)
    }

    fn less(&mut self, a: &Text, b: &Text) -> String {
        let shorter = self.bind(format!("(bvult {} {})", a.length, b.length));
        let mut less = shorter.clone();
        for (at, (x, y)) in a.bytes.iter().zip(&b.bytes).enumerate().rev() {
            let inside =
                format!("(and (bvult {at} {}) (bvult {at} {}))", a.length, b.length, at = position(at));
            less = self.bind(format!("(ite {inside} (ite (= {x} {y}) {less} (bvult {x} {y})) {shorter})"));
        }
        less
    }
}
