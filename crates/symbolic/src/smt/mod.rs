//! Terms as SMT-LIB text. Text, unlike Z3's term API, means the same to old and new versions of Z3.

mod session;
#[cfg(test)]
mod tests;
mod text;

use std::collections::BTreeMap;
use std::fmt::Write;

use ir::BinaryOp;
use rustc_hash::FxHashMap;
pub use session::{Answer, Session, Usage, version, with_fresh_context};
use text::Text;

use crate::term::{Datum, Op, Rounding, Sort, Term, Terms};

/// A script in which each given condition is implied by a literal of its own, to be assumed or not.
pub struct Script<'a> {
    terms: &'a Terms,
    /// How many bytes each text variable may have beyond its seed's.
    slack: usize,
    declarations: String,
    bindings: String,
    bound: usize,
    scalars: FxHashMap<Term, String>,
    texts: FxHashMap<Term, Text>,
    functions: BTreeMap<u32, String>,
    /// That each text variable fits its bytes.
    fits: Vec<String>,
    has_floats: bool,
}

fn sort_name(sort: Sort) -> String {
    match sort {
        Sort::Bits(width) => format!("(_ BitVec {width})"),
        Sort::Float(width) => format!("(_ FloatingPoint {})", float_shape(width)),
        Sort::Bool | Sort::Text => "Bool".to_owned(),
    }
}

fn float_shape(width: u8) -> &'static str {
    if width == 32 { "8 24" } else { "11 53" }
}

fn bits(value: u64, width: u8) -> String {
    format!("(_ bv{value} {width})")
}

impl<'a> Script<'a> {
    pub fn new(terms: &'a Terms, roots: &[Term], slack: usize) -> Self {
        let mut script = Self {
            terms,
            slack,
            declarations: String::new(),
            bindings: String::new(),
            bound: 0,
            scalars: FxHashMap::default(),
            texts: FxHashMap::default(),
            functions: BTreeMap::new(),
            fits: Vec::new(),
            has_floats: false,
        };
        for term in terms.support(roots) {
            if terms.sort(term) == Sort::Text {
                let text = script.encode_text(term);
                script.texts.insert(term, text);
            } else {
                let expression = script.encode_scalar(term);
                let name = script.bind(expression);
                script.scalars.insert(term, name);
            }
        }
        script
    }

    /// The whole script. `required` always holds; the literal `a0` implies the first of `optional`, and
    /// so on; the literal `fits` bounds all text.
    fn finish(&self, required: &[Term], optional: &[Term]) -> String {
        let mut script = self.declarations.clone();
        script.extend(self.functions.values().map(String::as_str));
        let mut body = format!("(=> fits (and true {}))", self.fits.join(" "));
        script.push_str("(declare-const fits Bool)");
        for term in required {
            let _ = write!(body, " {}", self.scalars[term]);
        }
        for (index, term) in optional.iter().enumerate() {
            let _ = write!(script, "(declare-const a{index} Bool)");
            let _ = write!(body, " (=> a{index} {})", self.scalars[term]);
        }
        let _ = write!(script, "(assert {}(and true {body}){})", self.bindings, ")".repeat(self.bound));
        script
    }

    fn declare(&mut self, name: &str, sort: Sort) {
        let _ = write!(self.declarations, "(declare-const {name} {})", sort_name(sort));
    }

    /// Names an expression, so that its text appears once.
    fn bind(&mut self, expression: String) -> String {
        if !expression.starts_with('(') || expression.starts_with("(_ bv") {
            return expression;
        }
        self.bound += 1;
        let _ = writeln!(self.bindings, "(let ((t{} {expression}))", self.bound);
        format!("t{}", self.bound)
    }

    fn encode_scalar(&mut self, term: Term) -> String {
        let node = self.terms.node(term);
        let operands = node.operands();
        let from = operands.first().map_or(node.sort, |first| self.terms.sort(*first));
        self.has_floats |= matches!(node.sort, Sort::Float(_));
        if from == Sort::Text {
            return self.encode_text_query(node);
        }
        let float = matches!(from, Sort::Float(_));
        let head = match &node.op {
            Op::Const(datum) => return constant(datum, node.sort),
            Op::Variable(_) => return self.encode_variable(term),
            Op::Apply(function) => {
                let domain: Vec<String> =
                    operands.iter().map(|term| sort_name(self.terms.sort(*term))).collect();
                let declaration =
                    format!("(declare-fun f{function} ({}) {})", domain.join(" "), sort_name(node.sort));
                self.functions.insert(*function, declaration);
                format!("f{function}")
            }
            Op::Convert { signed } => conversion(from, node.sort, *signed),
            op => operator(op, float).to_owned(),
        };
        let operands: Vec<&str> = operands.iter().map(|operand| self.scalars[operand].as_str()).collect();
        format!("({head} {})", operands.join(" "))
    }

    fn encode_variable(&mut self, term: Term) -> String {
        let name = format!("v{}", term.index());
        match self.terms.sort(term) {
            // Declared as bits, which every version of Z3 reads back exactly.
            Sort::Float(width) => {
                self.declare(&name, Sort::Bits(width));
                format!("((_ to_fp {}) {name})", float_shape(width))
            }
            sort => {
                self.declare(&name, sort);
                name
            }
        }
    }
}

fn constant(datum: &Datum, sort: Sort) -> String {
    match sort {
        Sort::Bits(width) => bits(datum.as_bits(), width),
        Sort::Float(32) => {
            format!("((_ to_fp 8 24) {})", bits(u64::from((datum.as_float() as f32).to_bits()), 32))
        }
        Sort::Float(_) => format!("((_ to_fp 11 53) {})", bits(datum.as_float().to_bits(), 64)),
        Sort::Bool | Sort::Text => datum.as_bool().to_string(),
    }
}

fn conversion(from: Sort, to: Sort, signed: bool) -> String {
    match (from, to) {
        (Sort::Bits(from), Sort::Bits(to)) if to < from => format!("(_ extract {} 0)", to - 1),
        (Sort::Bits(from), Sort::Bits(to)) => {
            format!("(_ {}_extend {})", if signed { "sign" } else { "zero" }, to - from)
        }
        (Sort::Bits(_), Sort::Float(to)) if !signed => format!("(_ to_fp_unsigned {}) RNE", float_shape(to)),
        (_, Sort::Float(to)) => format!("(_ to_fp {}) RNE", float_shape(to)),
        (_, Sort::Bits(to)) => format!("(_ fp.to_{}bv {to}) RTZ", if signed { 's' } else { 'u' }),
        (_, Sort::Bool | Sort::Text) => unreachable!("only numbers are converted"),
    }
}

fn operator(op: &Op, float: bool) -> &'static str {
    let choose = |for_floats, signed: &bool, for_signed, for_unsigned| match (float, signed) {
        (true, _) => for_floats,
        (_, true) => for_signed,
        _ => for_unsigned,
    };
    match op {
        Op::Not => "not",
        Op::And => "and",
        Op::Or => "or",
        Op::Ite => "ite",
        Op::Equal => choose("fp.eq", &true, "=", "="),
        Op::Less { signed } => choose("fp.lt", signed, "bvslt", "bvult"),
        Op::LessOrEqual { signed } => choose("fp.leq", signed, "bvsle", "bvule"),
        Op::Negate => choose("fp.neg", &true, "bvneg", "bvneg"),
        Op::Abs => "fp.abs",
        Op::Round(Rounding::Down) => "fp.roundToIntegral RTN",
        Op::Round(Rounding::Up) => "fp.roundToIntegral RTP",
        Op::Round(Rounding::TowardZero) => "fp.roundToIntegral RTZ",
        Op::Round(Rounding::HalfAway) => "fp.roundToIntegral RNA",
        Op::Arithmetic { op, signed } => match op {
            BinaryOp::Add => choose("fp.add RNE", signed, "bvadd", "bvadd"),
            BinaryOp::Sub => choose("fp.sub RNE", signed, "bvsub", "bvsub"),
            BinaryOp::Mul => choose("fp.mul RNE", signed, "bvmul", "bvmul"),
            BinaryOp::Div => choose("fp.div RNE", signed, "bvsdiv", "bvudiv"),
            BinaryOp::Rem => choose("fp.rem", signed, "bvsrem", "bvurem"),
            BinaryOp::Shr => choose("", signed, "bvashr", "bvlshr"),
            BinaryOp::Shl => "bvshl",
            BinaryOp::And => "bvand",
            BinaryOp::Or => "bvor",
            _ => "bvxor",
        },
        _ => unreachable!("{op:?} has an encoding of its own"),
    }
}
