//! Models of library calls on text, composed from searches and substrings.

use ir::{BinaryOp, Intrinsic, TypeId};

use super::calls::Bound;
use super::value::{Known, LOST, Val};
use super::{DecisionKind, Machine};
use crate::term::{BYTE, ByteSet, Op, Sort, Term, WORD, sort_of};

/// How many more pieces than the seed has the solver may ask of a split.
const SPARE_PIECES: usize = 4;
const MOST_PIECES: usize = 40;
const WHITE_SPACE: &[u8] = b" \t\n\x0b\x0c\r";

impl<'a> Machine<'a> {
    fn seed_text(&self, text: Term) -> &[u8] {
        self.out.terms.value(text).as_text()
    }

    /// For a model that knows only ASCII.
    fn ascii(&self, text: Term) -> Known<'a, Term> {
        if self.seed_text(text).is_ascii() { Ok(text) } else { Err(LOST) }
    }

    fn byte_set(&mut self, characters: Term) -> Known<'a, ByteSet> {
        self.pin(self.ascii(characters)?);
        Ok(ByteSet::of(self.seed_text(characters).iter().copied()))
    }

    pub(super) fn text_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        call: &Bound<'a>,
    ) -> Known<'a, Vec<Val<'a>>> {
        if let (Intrinsic::Join, [list, separator]) = (intrinsic, &call.args[..]) {
            return Ok(vec![Val::Scalar(self.join(list, separator.term()?)?)]);
        }
        let args: Vec<Term> = call.args.iter().map(|arg| self.text_of(arg)).collect::<Known<_>>()?;
        let start = self.terms().word(0);
        let result = match (intrinsic, &args[..]) {
            (Intrinsic::HasPrefix, [_, _]) => self.terms().make(Op::HasPrefix, Sort::Bool, &args),
            (Intrinsic::HasSuffix, &[text, suffix]) => self.terms().has_suffix(text, suffix),
            (Intrinsic::Index, &[text, part]) => self.terms().make(Op::Index, WORD, &[text, part, start]),
            (Intrinsic::LastIndex, [_, _]) => self.terms().make(Op::LastIndex, WORD, &args),
            (Intrinsic::IndexAny, &[text, characters]) => {
                let set = self.byte_set(characters)?;
                self.terms().make(Op::Find(set), WORD, &[text, start])
            }
            (Intrinsic::LastIndexAny, &[text, characters]) => {
                let set = self.byte_set(characters)?;
                self.terms().make(Op::FindLast(set), WORD, &[text])
            }
            (Intrinsic::Count, &[text, part]) => {
                let (_, count) = self.split(text, part, usize::MAX)?;
                self.terms().with_int(BinaryOp::Sub, count, 1)
            }
            (Intrinsic::Split, &[text, separator, most]) => {
                let most = self.pin(most);
                let (pieces, count) = self.split(text, separator, most)?;
                let element = call.result_types.first().and_then(|ty| self.program().types.element(*ty));
                let Some(ty) = element.filter(|ty| matches!(self.kind(*ty), ir::Kind::Pointer(_))) else {
                    return Ok(vec![self.pieces(pieces, count)]);
                };
                let objects = pieces.into_iter().map(|piece| self.holding(Val::Scalar(piece), ty)).collect();
                return Ok(vec![self.slice_over(Val::record(objects), count)]);
            }
            (Intrinsic::Words, &[text]) => return Ok(vec![self.words(self.ascii(text)?)?]),
            (Intrinsic::Replace, &[text, old, new, most]) => {
                let most = self.pin(most).saturating_add(1);
                let (pieces, count) = self.split(text, old, most)?;
                let pieces = self.pieces(pieces, count);
                self.join(&pieces, new)?
            }
            (Intrinsic::TrimLeft | Intrinsic::TrimRight, &[text, characters]) => {
                let (set, left) = (self.byte_set(characters)?, intrinsic == Intrinsic::TrimLeft);
                self.terms().trim(text, set, left, !left)
            }
            (Intrinsic::TrimSpace, &[text]) => {
                self.out.terms.trim(self.ascii(text)?, ByteSet::of(WHITE_SPACE.iter().copied()), true, true)
            }
            (Intrinsic::ToLower | Intrinsic::ToUpper, &[text]) => {
                let change = Op::ChangeCase { upper: intrinsic == Intrinsic::ToUpper };
                self.out.terms.make(change, Sort::Text, &[self.ascii(text)?])
            }
            (Intrinsic::EqualFold, &[a, b]) => {
                let texts = [self.ascii(a)?, self.ascii(b)?];
                let [a, b] =
                    texts.map(|text| self.terms().make(Op::ChangeCase { upper: false }, Sort::Text, &[text]));
                self.terms().equal(a, b)
            }
            (Intrinsic::DecodeChar, &[text]) => {
                let (character, width) = self.decode(text);
                return Ok(vec![Val::Scalar(character), Val::Scalar(width)]);
            }
            (Intrinsic::UnitAt, &[text, position]) => {
                let byte = self.out.terms.at(self.ascii(text)?, position);
                self.terms().convert(byte, false, Sort::Bits(16))
            }
            (Intrinsic::Narrow, &[number]) => {
                let (sort, _) = sort_of(self.kind(*call.result_types.first().ok_or(LOST)?)).ok_or(LOST)?;
                self.terms().convert(number, true, sort)
            }
            (Intrinsic::CharCount, &[text]) => self.char_count(text),
            (Intrinsic::CharIs(class), &[character]) => self.terms().char_is(character, class),
            (Intrinsic::ParseInt, &[text, base, bits]) => {
                return self.parse_int(text, base, bits, *call.result_types.first().ok_or(LOST)?);
            }
            (Intrinsic::FormatInt, &[number]) => {
                let (sort, signed) = sort_of(self.kind(call.arg_types[0])).ok_or(LOST)?;
                let bits = self.out.terms.value(number).as_bits();
                let seed =
                    if signed { i128::from(crate::term::signed(bits, sort)) } else { i128::from(bits) };
                if seed.abs() < 10_i128.pow(18) {
                    let wide = self.terms().convert(number, signed, WORD);
                    self.terms().format_decimal(wide)
                } else {
                    self.pin(number);
                    self.terms().text(seed.to_string().as_bytes())
                }
            }
            _ => return Err(LOST),
        };
        let is_bytes = call.result_types.first().is_some_and(|ty| self.program().types.is_bytes(*ty));
        Ok(vec![if is_bytes { self.bytes(result) } else { Val::Scalar(result) }])
    }

    fn pieces(&mut self, pieces: Vec<Term>, count: Term) -> Val<'a> {
        self.slice_over(Val::record(pieces.into_iter().map(Val::Scalar).collect()), count)
    }

    fn join(&mut self, list: &Val<'a>, separator: Term) -> Known<'a, Term> {
        self.pin(list.slice()?.len);
        let mut text = self.terms().text(b"");
        for (index, piece) in self.items(list.slice()?)?.iter().enumerate() {
            if index > 0 {
                text = self.terms().concat(text, separator);
            }
            text = self.out.terms.concat(text, piece.term()?);
        }
        Ok(text)
    }

    /// The seed's pieces, and how many there are.
    fn split(&mut self, text: Term, separator: Term, most: usize) -> Known<'a, (Vec<Term>, Term)> {
        if self.seed_text(separator).is_empty() || most == 0 {
            return Err(LOST);
        }
        let terms = self.terms();
        let (end, step) = (terms.length(text), terms.length(separator));
        let (mut pieces, mut start, mut exists, mut count) =
            (Vec::new(), terms.word(0), terms.bool(true), terms.word(0));
        for index in 1..=MOST_PIECES {
            let next = if index == most {
                terms.word(-1)
            } else {
                terms.make(Op::Index, WORD, &[text, separator, start])
            };
            let (more, one) = (terms.with_int(BinaryOp::Ge, next, 0), terms.indicator(exists));
            count = terms.add(count, one);
            if terms.value(exists).as_bool() {
                let stop = terms.ite(more, next, end);
                pieces.push(terms.substring(text, start, stop));
            }
            (exists, start) = (terms.and(exists, more), terms.add(next, step));
            if index == most || index >= pieces.len() + SPARE_PIECES {
                return Ok((pieces, count));
            }
        }
        Err(LOST)
    }

    fn words(&mut self, text: Term) -> Known<'a, Val<'a>> {
        let (terms, space) = (self.terms(), ByteSet::of(WHITE_SPACE.iter().copied()));
        let (mut pieces, mut stop, mut count, end) =
            (Vec::new(), terms.word(0), terms.word(0), terms.length(text));
        for index in 1..=MOST_PIECES {
            let start = terms.find_or_end(text, space.complement(), stop);
            stop = terms.find_or_end(text, space, start);
            let exists = terms.binary(BinaryOp::Lt, true, start, end);
            let one = terms.indicator(exists);
            count = terms.add(count, one);
            if terms.value(exists).as_bool() {
                pieces.push(terms.substring(text, start, stop));
            }
            if index >= pieces.len() + SPARE_PIECES {
                return Ok(self.pieces(pieces, count));
            }
        }
        Err(LOST)
    }

    /// The width stays the seed's, so that the positions of later characters are constants.
    fn decode(&mut self, text: Term) -> (Term, Term) {
        let (character, width) = self.terms().decode_char(text);
        self.pin(width);
        (character, self.terms().frozen(width))
    }

    /// As many as there are bytes, less those that the seed's characters use beyond their first.
    fn char_count(&mut self, text: Term) -> Term {
        let seed = self.seed_text(text);
        let count: usize =
            seed.utf8_chunks().map(|chunk| chunk.valid().chars().count() + chunk.invalid().len()).sum();
        let (surplus, length) = (seed.len() - count, self.terms().length(text));
        self.terms().with_int(BinaryOp::Sub, length, surplus as i64)
    }

    /// A slice of the text's 16-bit units.
    pub(super) fn units(&mut self, text: Term) -> Known<'a, Val<'a>> {
        let (size, length) = (self.seed_text(self.ascii(text)?).len(), self.terms().length(text));
        let terms = self.terms();
        let unit = |at: usize| {
            let position = terms.word(at as i64);
            let byte = terms.at(text, position);
            terms.convert(byte, false, Sort::Bits(16))
        };
        let units = (0..size).map(unit).collect();
        Ok(self.pieces(units, length))
    }

    pub(super) fn chars(&mut self, text: Term) -> Known<'a, Val<'a>> {
        let (mut characters, mut at, end) = (Vec::new(), self.terms().word(0), self.terms().length(text));
        while self.out.terms.position(at) < self.out.terms.position(end) {
            let rest = self.terms().substring(text, at, end);
            let (character, width) = self.decode(rest);
            characters.push(character);
            at = self.terms().add(at, width);
        }
        let count = self.char_count(text);
        Ok(self.pieces(characters, count))
    }

    pub(super) fn encode_char(&mut self, character: Term) -> Term {
        let is_ascii = self.terms().within(character, 0, 0x7f);
        if self.holds(is_ascii) {
            self.decide(is_ascii, DecisionKind::Pin);
            let byte = self.terms().convert(character, false, BYTE);
            return self.terms().make(Op::FromByte, Sort::Text, &[byte]);
        }
        let code = u32::try_from(self.pin(character)).ok().and_then(char::from_u32);
        self.terms().text(code.unwrap_or(char::REPLACEMENT_CHARACTER).to_string().as_bytes())
    }

    fn parse_int(&mut self, text: Term, base: Term, bits: Term, ty: TypeId) -> Known<'a, Vec<Val<'a>>> {
        let ((sort, signed), base, bits) =
            (sort_of(self.kind(ty)).ok_or(LOST)?, self.pin(base), self.pin(bits));
        let digits = self.seed_text(text).trim_ascii_start();
        let digits = digits.strip_prefix(b"-").or(digits.strip_prefix(b"+")).unwrap_or(digits);
        let has_prefix = digits.len() > 1 && digits[0] == b'0' || digits.contains(&b'_');
        let too_long = digits.len() > 18 && digits.iter().all(u8::is_ascii_digit);
        if too_long || bits > 64 || base != 10 && (base != 0 || has_prefix) {
            return Err(LOST);
        }
        let (number, ok) = self.terms().parse_decimal(text, signed, if bits == 0 { 64 } else { bits as u32 });
        Ok(vec![Val::Scalar(self.terms().convert(number, signed, sort)), Val::Scalar(ok)])
    }
}
