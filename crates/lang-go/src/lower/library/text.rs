//! `strings`, `bytes`, `unicode` and `unicode/utf8`.

use ir::{BinaryOp, CharClass, Const, Intrinsic, Op, Operand};

use super::Use;
use crate::lower::call::intrinsic_call;
use crate::lower::context::{Lowerer, zero};

const LAST_CODE_POINT: i128 = 0x10_ffff;
const SURROGATES: std::ops::RangeInclusive<i128> = 0xd800..=0xdfff;

impl Lowerer<'_> {
    pub(super) fn text_model(&mut self, call: &Use) -> Option<Vec<Operand>> {
        if let Some(answer) = self.query(call, &call.args) {
            return Some(vec![answer]);
        }
        let with_all = |this: &mut Self, intrinsic| {
            let args = call.args.iter().cloned().chain([this.int(-1)]).collect();
            this.intrinsic(intrinsic, call.key, args, call.results[0])
        };
        let intrinsic = match (call.name, &call.args[..]) {
            ("Split", _) => return Some(vec![with_all(self, Intrinsic::Split)]),
            ("ReplaceAll", _) => return Some(vec![with_all(self, Intrinsic::Replace)]),
            ("Trim", [_, characters]) => {
                let args = vec![self.as_intrinsic(Intrinsic::TrimLeft, call), characters.clone()];
                return Some(vec![self.intrinsic(Intrinsic::TrimRight, call.key, args, self.basic.text)]);
            }
            ("SplitN", _) => Intrinsic::Split,
            ("Replace", _) => Intrinsic::Replace,
            ("Fields", _) => Intrinsic::Words,
            ("Join", _) => Intrinsic::Join,
            ("TrimLeft", _) => Intrinsic::TrimLeft,
            ("TrimRight", _) => Intrinsic::TrimRight,
            ("TrimSpace", _) => Intrinsic::TrimSpace,
            ("ToLower", _) => Intrinsic::ToLower,
            ("ToUpper", _) => Intrinsic::ToUpper,
            ("Clone", [text]) => return Some(vec![text.clone()]),
            _ => return self.cut(call, &call.args),
        };
        Some(vec![self.as_intrinsic(intrinsic, call)])
    }

    /// Leaves out the functions whose results share memory with an argument at a place that no intrinsic gives.
    pub(super) fn bytes_model(&mut self, call: &Use) -> Option<Vec<Operand>> {
        let texts: Vec<_> = call.args.iter().map(|arg| self.as_text(arg)).collect();
        let answer = match (call.name, &texts[..]) {
            ("Equal", [left, right]) => self.binary(BinaryOp::Eq, left, right),
            ("ToLower", _) => self.intrinsic(Intrinsic::ToLower, call.key, texts, self.basic.text),
            ("ToUpper", _) => self.intrinsic(Intrinsic::ToUpper, call.key, texts, self.basic.text),
            ("TrimSpace", [text]) => {
                let trimmed = self.intrinsic(Intrinsic::TrimSpace, call.key, texts.clone(), self.basic.text);
                let start = self.find(Intrinsic::Index, call, text, &trimmed);
                let length = self.len(&trimmed);
                let end = self.binary(BinaryOp::Add, &start, &length);
                let (kept, is_empty) =
                    (self.part(&call.args[0], start, end), self.with_number(BinaryOp::Eq, &length, 0));
                self.choose(&is_empty, zero(self.basic.bytes), kept)
            }
            _ => {
                return self
                    .query(call, &texts)
                    .map(|answer| vec![answer])
                    .or_else(|| self.cut(call, &texts));
            }
        };
        Some(vec![answer])
    }

    pub(super) fn character_model(&mut self, call: &Use) -> Option<Vec<Operand>> {
        let args: Vec<_> = call.args.iter().map(|arg| self.as_text(arg)).collect();
        let intrinsic = match call.name {
            "IsDigit" => Intrinsic::CharIs(CharClass::Digit),
            "IsLetter" => Intrinsic::CharIs(CharClass::Letter),
            "IsLower" => Intrinsic::CharIs(CharClass::Lower),
            "IsUpper" => Intrinsic::CharIs(CharClass::Upper),
            "IsSpace" => Intrinsic::CharIs(CharClass::Space),
            "RuneCount" | "RuneCountInString" => Intrinsic::CharCount,
            "DecodeRune" | "DecodeRuneInString" => Intrinsic::DecodeChar,
            "ValidRune" => return Some(vec![self.is_code_point(&args[0])]),
            _ => return None,
        };
        Some(self.emit_all(intrinsic_call(intrinsic, call.key, args), call.results))
    }

    fn as_text(&mut self, arg: &Operand) -> Operand {
        match self.program.types.is_bytes(self.type_of(arg)) {
            true => self.convert(arg.clone(), self.basic.text),
            false => arg.clone(),
        }
    }

    /// The functions of both packages that give a number or a boolean.
    fn query(&mut self, call: &Use, texts: &[Operand]) -> Option<Operand> {
        let [text, other] = texts else { return None };
        let test =
            |this: &mut Self, intrinsic| this.intrinsic(intrinsic, call.key, texts.to_vec(), this.basic.bool);
        let position = match call.name {
            "HasPrefix" => return Some(test(self, Intrinsic::HasPrefix)),
            "HasSuffix" => return Some(test(self, Intrinsic::HasSuffix)),
            "EqualFold" => return Some(test(self, Intrinsic::EqualFold)),
            "Count" => return Some(self.find(Intrinsic::Count, call, text, other)),
            "Compare" => {
                let [less, equal] = [BinaryOp::Lt, BinaryOp::Eq].map(|op| self.binary(op, text, other));
                let otherwise = self.choose(&equal, self.int(0), self.int(1));
                return Some(self.choose(&less, self.int(-1), otherwise));
            }
            "Index" | "Contains" => self.find(Intrinsic::Index, call, text, other),
            "IndexAny" | "ContainsAny" => self.find(Intrinsic::IndexAny, call, text, other),
            "IndexRune" | "ContainsRune" => self.find_character(call, text, other),
            "LastIndex" => self.find(Intrinsic::LastIndex, call, text, other),
            "LastIndexAny" => self.find(Intrinsic::LastIndexAny, call, text, other),
            "IndexByte" | "LastIndexByte" => {
                let byte = self.one_byte(other);
                let intrinsic =
                    if call.name == "IndexByte" { Intrinsic::Index } else { Intrinsic::LastIndex };
                self.find(intrinsic, call, text, &byte)
            }
            _ => return None,
        };
        Some(if call.name.starts_with("Contains") {
            self.with_number(BinaryOp::Ge, &position, 0)
        } else {
            position
        })
    }

    fn find(&mut self, intrinsic: Intrinsic, call: &Use, text: &Operand, part: &Operand) -> Operand {
        self.intrinsic(intrinsic, call.key, vec![text.clone(), part.clone()], self.basic.int)
    }

    fn one_byte(&mut self, byte: &Operand) -> Operand {
        if let Operand::Const(Const::Int(byte), _) = byte {
            return self.text([*byte as u8]);
        }
        let list = self.emit(Op::MakeList(vec![byte.clone()]), self.basic.bytes);
        self.convert(list, self.basic.text)
    }

    /// U+FFFD also matches any invalid byte, and a number that is not a code point matches nothing.
    fn find_character(&mut self, call: &Use, text: &Operand, character: &Operand) -> Operand {
        if let Operand::Const(Const::Int(ascii @ 0..0x80), _) = character {
            return self.find(Intrinsic::Index, call, text, &self.text([*ascii as u8]));
        }
        let encoded = self.convert(character.clone(), self.basic.text);
        if matches!(text, Operand::Const(Const::Text(text), _) if text.is_ascii()) {
            return self.find(Intrinsic::Index, call, text, &encoded);
        }
        let (position, valid) =
            (self.find(Intrinsic::IndexAny, call, text, &encoded), self.is_code_point(character));
        self.choose(&valid, position, self.int(-1))
    }

    fn is_code_point(&mut self, number: &Operand) -> Operand {
        let [below, above] =
            [(0, SURROGATES.start() - 1), (SURROGATES.end() + 1, LAST_CODE_POINT)].map(|(low, high)| {
                let (low, high) = (
                    self.with_number(BinaryOp::Ge, number, low),
                    self.with_number(BinaryOp::Le, number, high),
                );
                self.binary(BinaryOp::And, &low, &high)
            });
        self.binary(BinaryOp::Or, &below, &above)
    }

    /// The functions of both packages that give parts of their first argument.
    fn cut(&mut self, call: &Use, texts: &[Operand]) -> Option<Vec<Operand>> {
        let ([text, affix], whole) = (texts, call.args.first()?) else { return None };
        let intrinsic = match call.name {
            "TrimPrefix" | "CutPrefix" => Intrinsic::HasPrefix,
            "TrimSuffix" | "CutSuffix" => Intrinsic::HasSuffix,
            "Cut" => return Some(self.cut_around(call, text, affix)),
            _ => return None,
        };
        let found = self.intrinsic(intrinsic, call.key, texts.to_vec(), self.basic.bool);
        let (length, affix_length) = (self.len(text), self.len(affix));
        let dropped = self.choose(&found, affix_length, self.int(0));
        let rest = match intrinsic {
            Intrinsic::HasPrefix => self.part(whole, dropped, length),
            _ => {
                let end = self.binary(BinaryOp::Sub, &length, &dropped);
                self.part(whole, self.int(0), end)
            }
        };
        Some(vec![rest, found])
    }

    fn cut_around(&mut self, call: &Use, text: &Operand, separator: &Operand) -> Vec<Operand> {
        let (whole, position) = (&call.args[0], self.find(Intrinsic::Index, call, text, separator));
        let found = self.with_number(BinaryOp::Ge, &position, 0);
        let (length, width) = (self.len(text), self.len(separator));
        let past = self.binary(BinaryOp::Add, &position, &width);
        let [end, start] = [position, past].map(|bound| self.choose(&found, bound, length.clone()));
        let (before, mut after) = (self.part(whole, self.int(0), end), self.part(whole, start, length));
        if whole != text {
            after = self.choose(&found, after, zero(self.basic.bytes));
        }
        vec![before, after, found]
    }

    fn part(&mut self, whole: &Operand, start: Operand, end: Operand) -> Operand {
        self.emit(Op::Slice(whole.clone(), start, end), self.type_of(whole))
    }
}
