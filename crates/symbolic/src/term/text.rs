//! Operations on text that are composed from the simple ones.

use ir::{BinaryOp, CharClass};

use super::{ByteSet, Op, Sort, Term, Terms, WORD};

const CHAR: Sort = Sort::Bits(32);

impl Terms {
    pub fn has_suffix(&mut self, text: Term, suffix: Term) -> Term {
        let (end, length) = (self.length(text), self.length(suffix));
        let (fits, start) =
            (self.binary(BinaryOp::Le, true, length, end), self.binary(BinaryOp::Sub, true, end, length));
        let tail = self.substring(text, start, end);
        let same = self.equal(tail, suffix);
        self.and(fits, same)
    }

    /// The position of the first byte of the set at or after `from`, or else the length.
    pub fn find_or_end(&mut self, text: Term, set: ByteSet, from: Term) -> Term {
        let (found, end) = (self.make(Op::Find(set), WORD, &[text, from]), self.length(text));
        let missing = self.with_int(BinaryOp::Lt, found, 0);
        self.ite(missing, end, found)
    }

    pub fn trim(&mut self, text: Term, set: ByteSet, left: bool, right: bool) -> Term {
        let (mut start, mut end) = (self.word(0), self.length(text));
        if left {
            start = self.find_or_end(text, set.complement(), start);
        }
        if right {
            let last = self.make(Op::FindLast(set.complement()), WORD, &[text]);
            let (missing, after) =
                (self.with_int(BinaryOp::Lt, last, 0), self.with_int(BinaryOp::Add, last, 1));
            end = self.ite(missing, start, after);
        }
        self.substring(text, start, end)
    }

    /// The first code point of UTF-8 text, and its width.
    pub fn decode_char(&mut self, text: Term) -> (Term, Term) {
        let length = self.length(text);
        let bytes: [Term; 4] = std::array::from_fn(|at| {
            let at = self.word(at as i64);
            let byte = self.at(text, at);
            self.convert(byte, false, CHAR)
        });
        let not_empty = self.with_int(BinaryOp::Gt, length, 0);
        let (mut character, mut width) = (self.int(0xfffd, CHAR), self.indicator(not_empty));
        let forms = [
            (0x00, 0x7f, 0, 0x7f),
            (0xc0, 0x1f, 0x80, 0x7ff),
            (0xe0, 0x0f, 0x800, 0xffff),
            (0xf0, 0x07, 0x1_0000, 0x10_ffff),
        ];
        for (extra, (lead, mask, least, most)) in forms.into_iter().enumerate().rev() {
            let mut valid = vec![
                self.within(bytes[0], lead, lead + mask),
                self.with_int(BinaryOp::Gt, length, extra as i64),
            ];
            let mut code = self.with_int(BinaryOp::And, bytes[0], mask);
            for byte in &bytes[1..=extra] {
                valid.push(self.within(*byte, 0x80, 0xbf));
                let (high, low) =
                    (self.with_int(BinaryOp::Shl, code, 6), self.with_int(BinaryOp::And, *byte, 0x3f));
                code = self.binary(BinaryOp::Or, true, high, low);
            }
            let surrogate = self.within(code, 0xd800, 0xdfff);
            valid.extend([self.within(code, least, most), self.not(surrogate)]);
            let (valid, bytes_used) = (self.all(valid), self.word(extra as i64 + 1));
            (character, width) = (self.ite(valid, code, character), self.ite(valid, bytes_used, width));
        }
        (character, width)
    }

    /// Exact for ASCII. Beyond it, only the seed's own character may belong to the class.
    pub fn char_is(&mut self, character: Term, class: CharClass) -> Term {
        let (ranges, belongs): (&[_], fn(char) -> bool) = match class {
            CharClass::Digit => (&[(b'0', b'9')], |character| character.is_ascii_digit()),
            CharClass::Letter => (&[(b'a', b'z'), (b'A', b'Z')], char::is_alphabetic),
            CharClass::Lower => (&[(b'a', b'z')], char::is_lowercase),
            CharClass::Upper => (&[(b'A', b'Z')], char::is_uppercase),
            CharClass::Space => (&[(b'\t', b'\r'), (b' ', b' ')], char::is_whitespace),
        };
        let mut tests: Vec<Term> = ranges
            .iter()
            .map(|(low, high)| self.within(character, i64::from(*low), i64::from(*high)))
            .collect();
        if char::from_u32(self.position(character) as u32)
            .is_some_and(|seed| !seed.is_ascii() && belongs(seed))
        {
            tests.push(self.unchanged(character));
        }
        self.any(tests)
    }

    /// A 64-bit number of up to 18 digits, as text.
    pub fn format_decimal(&mut self, number: Term) -> Term {
        let (negative, negated) =
            (self.with_int(BinaryOp::Lt, number, 0), self.make(Op::Negate, WORD, &[number]));
        let (size, minus, plus) = (self.ite(negative, negated, number), self.text(b"-"), self.text(b""));
        let (sign, digits) = (self.ite(negative, minus, plus), self.make(Op::Digits, Sort::Text, &[size]));
        self.concat(sign, digits)
    }

    /// The number that up to 18 digits spell, and whether they do spell one that fits.
    pub fn parse_decimal(&mut self, text: Term, signed: bool, bits: u32) -> (Term, Term) {
        let (start, end) = (self.word(0), self.length(text));
        let (first, mut minus, mut plus) = (self.at(text, start), self.bool(false), self.bool(false));
        if signed {
            (minus, plus) =
                (self.equals_int(first, i64::from(b'-')), self.equals_int(first, i64::from(b'+')));
        }
        let has_sign = self.or(minus, plus);
        let start = self.indicator(has_sign);
        let (digits, count) =
            (self.substring(text, start, end), self.binary(BinaryOp::Sub, true, end, start));
        let stray = self.make(Op::Find(ByteSet::of(b'0'..=b'9').complement()), WORD, &[text, start]);
        let size = self.make(Op::Decimal, WORD, &[digits]);
        let negated = self.make(Op::Negate, WORD, &[size]);
        let number = self.ite(minus, negated, size);
        let mut valid = vec![self.within(count, 1, 18), self.with_int(BinaryOp::Lt, stray, 0)];
        if bits < 64 {
            let least = if signed { -1 << (bits - 1) } else { 0 };
            valid.push(self.within(number, least, least.wrapping_add(1 << bits).wrapping_sub(1)));
        }
        (number, self.all(valid))
    }
}
