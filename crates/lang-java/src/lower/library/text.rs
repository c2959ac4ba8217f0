//! `String`, `StringBuilder` and `StringBuffer`.

use ir::{BinaryOp, Const, Fault, Intrinsic, Kind, Op, Operand};

use super::Invocation;
use crate::classes::Model;
use crate::lower::context::Lowerer;

/// What `split` takes for more than itself.
const PATTERN_CHARACTERS: &[u8] = b".$|()[]{}^?*+\\";

impl Lowerer<'_> {
    /// The text of an argument that is a string, a builder or a character.
    fn text_argument(&mut self, argument: &Operand) -> Option<Operand> {
        match (self.model_of(argument), argument) {
            (Some(Model::String | Model::StringBuilder), _) => Some(self.content(argument)),
            (_, Operand::Const(Const::Int(unit @ 0..128), _)) => {
                Some(Operand::Const(Const::Text(vec![*unit as u8]), self.basic.text))
            }
            (_, Operand::Local(_))
                if self.type_of(argument) == self.basic.int || self.type_of(argument) == self.basic.char =>
            {
                let text = self.emit(Op::Convert(argument.clone()), self.basic.text);
                Some(text)
            }
            _ => None,
        }
    }

    fn position(&mut self, argument: &Operand) -> Operand {
        self.number(argument.clone(), self.basic.long)
    }

    fn cut(&mut self, text: &Operand, low: Operand, high: Operand) -> Operand {
        self.emit(Op::Slice(text.clone(), low, high), self.basic.text)
    }

    fn clamp(&mut self, position: Operand, length: &Operand) -> Operand {
        let long = self.basic.long;
        let position = self.intrinsic(Intrinsic::Max, "Math.max", vec![position, self.word(0)], long);
        self.intrinsic(Intrinsic::Min, "Math.min", vec![position, length.clone()], long)
    }

    /// What strings and builders have in common.
    fn sequence_method(&mut self, call: &Invocation, text: &Operand) -> Option<Operand> {
        let (name, basic) = (&*format!("String.{}", call.name), self.basic);
        Some(match (call.name, &call.args[..]) {
            ("length", []) => {
                let length = self.len(text);
                self.narrow(length)
            }
            ("isEmpty", []) => {
                let length = self.len(text);
                self.binary_with(BinaryOp::Eq, length, 0)
            }
            ("charAt", [index]) => {
                let (index, length) = (self.position(index), self.len(text));
                self.check_bounds(&index, BinaryOp::Lt, length);
                self.intrinsic(Intrinsic::UnitAt, name, vec![text.clone(), index], basic.char)
            }
            ("substring" | "subSequence", [low, high @ ..]) => {
                let (low, mut end) = (self.position(low), self.len(text));
                if let [high] = high {
                    let high = self.position(high);
                    self.check_bounds(&high, BinaryOp::Le, std::mem::replace(&mut end, high.clone()));
                }
                self.check_bounds(&low, BinaryOp::Le, end.clone());
                let part = self.cut(text, low, end);
                self.string(part)
            }
            ("indexOf" | "lastIndexOf", [part]) => {
                let search = if call.name == "indexOf" { Intrinsic::Index } else { Intrinsic::LastIndex };
                let args = vec![text.clone(), self.text_argument(part)?];
                let found = self.intrinsic(search, name, args, basic.long);
                self.narrow(found)
            }
            ("indexOf", [part, from]) => {
                let (part, from, length) = (self.text_argument(part)?, self.position(from), self.len(text));
                let start = self.clamp(from, &length);
                let rest = self.cut(text, start.clone(), length);
                let found = self.intrinsic(Intrinsic::Index, name, vec![rest, part], basic.long);
                let missing = self.binary_with(BinaryOp::Lt, found.clone(), 0);
                let shifted = self.binary(BinaryOp::Add, found, start);
                let found = self.select(missing, self.word(-1), shifted);
                self.number(found, basic.int)
            }
            _ => return None,
        })
    }

    pub(super) fn string_method(&mut self, call: &Invocation, receiver: &Operand) -> Option<Operand> {
        let (name, basic) = (&*format!("String.{}", call.name), self.basic);
        if let ("equals", [other]) = (call.name, &call.args[..]) {
            return self.equal_values(receiver, other);
        }
        let text = self.content(receiver);
        let changed = match (call.name, &call.args[..]) {
            ("toString" | "intern", []) => return Some(receiver.clone()),
            ("startsWith" | "endsWith", [part]) => {
                let test =
                    if call.name == "startsWith" { Intrinsic::HasPrefix } else { Intrinsic::HasSuffix };
                let args = vec![text, self.text_argument(part)?];
                return Some(self.intrinsic(test, name, args, basic.bool));
            }
            ("contains", [part]) => {
                let args = vec![text, self.text_argument(part)?];
                let found = self.intrinsic(Intrinsic::Index, name, args, basic.long);
                return Some(self.binary_with(BinaryOp::Ge, found, 0));
            }
            ("contentEquals", [other]) => {
                let other = self.text_argument(other)?;
                return Some(self.binary(BinaryOp::Eq, text, other));
            }
            ("equalsIgnoreCase", [other]) if self.type_of(other) == basic.string => {
                let (present, other) = (self.is_not_nil(other), self.content_or(other, text.clone()));
                let same = self.intrinsic(Intrinsic::EqualFold, name, vec![text, other], basic.bool);
                return Some(self.binary(BinaryOp::And, present, same));
            }
            ("compareTo", [other]) => {
                let other = self.text_argument(other)?;
                let sign = self.sign_of(text, other);
                return Some(self.approximately(sign));
            }
            ("isBlank", []) => {
                let rest = self.intrinsic(Intrinsic::TrimSpace, name, vec![text], basic.text);
                let length = self.len(&rest);
                return Some(self.binary_with(BinaryOp::Eq, length, 0));
            }
            ("split", [separator]) => return self.split(text, separator, call),
            ("toCharArray", []) => {
                let (units, length) = (self.emit(Op::Convert(text.clone()), call.ty), self.len(&text));
                let units = self.emit(Op::Slice(units, self.word(0), length), call.ty);
                self.set_present(&units);
                return Some(units);
            }
            ("concat", [tail]) => {
                let tail = self.text_argument(tail)?;
                self.binary(BinaryOp::Add, text, tail)
            }
            ("trim", []) => {
                let blanks = Operand::Const(Const::Text((0..=b' ').collect()), basic.text);
                let rest = self.intrinsic(Intrinsic::TrimLeft, name, vec![text, blanks.clone()], basic.text);
                self.intrinsic(Intrinsic::TrimRight, name, vec![rest, blanks], basic.text)
            }
            ("strip", []) => self.intrinsic(Intrinsic::TrimSpace, name, vec![text], basic.text),
            ("toLowerCase" | "toUpperCase", _) => {
                let change = if call.name == "toLowerCase" { Intrinsic::ToLower } else { Intrinsic::ToUpper };
                let changed = self.intrinsic(change, name, vec![text], basic.text);
                // It goes by a locale.
                self.approximately(changed)
            }
            ("replace", [old, new]) => {
                let args = vec![text, self.text_argument(old)?, self.text_argument(new)?, self.word(-1)];
                self.intrinsic(Intrinsic::Replace, name, args, basic.text)
            }
            _ => return self.sequence_method(call, &text),
        };
        Some(self.string(changed))
    }

    /// On one character. Empty pieces at the end are dropped, unless the text itself is empty.
    fn split(&mut self, text: Operand, pattern: &Operand, call: &Invocation) -> Option<Operand> {
        let Operand::Const(Const::Text(pattern), ty) = self.known_content(pattern)? else { return None };
        let separator = match pattern[..] {
            [plain] if !PATTERN_CHARACTERS.contains(&plain) => plain,
            [b'\\', escaped] if PATTERN_CHARACTERS.contains(&escaped) => escaped,
            _ => return None,
        };
        let (separator, name) = (Operand::Const(Const::Text(vec![separator]), ty), "String.split");
        let kept = self.intrinsic(Intrinsic::TrimRight, name, vec![text.clone(), separator.clone()], ty);
        let pieces =
            self.intrinsic(Intrinsic::Split, name, vec![kept.clone(), separator, self.word(-1)], call.ty);
        let [before, after, count] = [&text, &kept, &pieces].map(|it| self.len(it));
        let (had_some, has_none) =
            (self.binary_with(BinaryOp::Gt, before, 0), self.binary_with(BinaryOp::Eq, after, 0));
        let vanished = self.binary(BinaryOp::And, had_some, has_none);
        let count = self.select(vanished, self.word(0), count);
        let pieces = self.emit(Op::Slice(pieces, self.word(0), count), call.ty);
        self.set_present(&pieces);
        Some(pieces)
    }

    /// As `valueOf` and `append` show it. They spell an array of characters out.
    fn shown(&mut self, value: &Operand) -> Option<Operand> {
        (!matches!(self.kind(self.type_of(value)), Kind::Slice(_))).then(|| self.display(value.clone()))
    }

    pub(super) fn text_function(&mut self, call: &Invocation) -> Option<Operand> {
        let text = match (call.name, &call.args[..]) {
            // An object's own `toString` may give null.
            ("valueOf", [value]) if self.is_primitive(self.unboxed(self.type_of(value))) => {
                self.shown(value)?
            }
            ("<init>", []) => self.literal(""),
            ("<init>", [capacity]) if self.is_primitive(self.type_of(capacity)) => self.literal(""),
            ("<init>", [text]) => self.text_argument(text)?,
            _ => return None,
        };
        Some(self.wrap(text, call.ty))
    }

    pub(super) fn builder_method(&mut self, call: &Invocation, builder: &Operand) -> Option<Operand> {
        let text = self.load(builder.clone());
        let (head_end, middle, tail_start) = match (call.name, &call.args[..]) {
            ("toString", []) => return Some(self.string(text)),
            ("append", [value]) => {
                let more = self.shown(value)?;
                let joined = self.binary(BinaryOp::Add, text, more);
                self.effect(Op::Store(builder.clone(), joined));
                return Some(builder.clone());
            }
            ("insert", [at, value]) => (self.position(at), self.shown(value)?, self.position(at)),
            ("deleteCharAt", [at]) => {
                let at = self.position(at);
                (at.clone(), self.literal(""), self.binary_with(BinaryOp::Add, at, 1))
            }
            ("setLength", [length]) => {
                let (wanted, length) = (self.position(length), self.len(&text));
                let fits = self.binary_with(BinaryOp::Ge, wanted.clone(), 0);
                self.check(fits, Fault::OutOfRange);
                (self.clamp(wanted, &length), self.literal(""), length)
            }
            _ => return self.sequence_method(call, &text),
        };
        let length = self.len(&text);
        self.check_bounds(&head_end, BinaryOp::Le, tail_start.clone());
        self.check_bounds(&tail_start, BinaryOp::Le, length.clone());
        let (head, tail) = (self.cut(&text, self.word(0), head_end), self.cut(&text, tail_start, length));
        let front = self.binary(BinaryOp::Add, head, middle);
        let whole = self.binary(BinaryOp::Add, front, tail);
        self.effect(Op::Store(builder.clone(), whole));
        Some(builder.clone())
    }
}
