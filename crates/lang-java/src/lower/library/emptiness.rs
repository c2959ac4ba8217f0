//! The checks for null and for emptiness that Spring, Hutool, Commons and Guava have.

use ir::{BinaryOp, Fault, Intrinsic, Kind, Operand};

use super::Invocation;
use crate::classes::Model;
use crate::lower::context::{Lowerer, zero};

/// Packages, and the classes in them whose methods mean what their names say.
const CLASSES: [(&str, &str); 12] = [
    ("org.springframework.util", "Assert CollectionUtils ObjectUtils StringUtils"),
    ("org.apache.commons.lang", "ArrayUtils StringUtils"),
    ("org.apache.commons.lang3", "ArrayUtils ObjectUtils StringUtils"),
    ("org.apache.commons.collections", "CollectionUtils MapUtils"),
    ("org.apache.commons.collections4", "CollectionUtils MapUtils"),
    ("com.google.common.base", "Strings"),
    ("com.google.common.collect", "Iterables"),
    ("cn.hutool.core.collection", "CollUtil"),
    ("cn.hutool.core.lang", "Assert"),
    ("cn.hutool.core.map", "MapUtil"),
    ("cn.hutool.core.text", "CharSequenceUtil"),
    ("cn.hutool.core.util", "ArrayUtil ObjectUtil PrimitiveArrayUtil StrUtil"),
];

/// What a check looks for.
#[derive(Clone, Copy, PartialEq)]
enum Lack {
    Null,
    /// Null, or with nothing in it.
    Empty,
    /// Null, or with nothing but white space in it.
    Blank,
}

/// What a method of one argument looks for, and its result on finding it.
fn single(name: &str) -> Option<(Lack, bool)> {
    Some(match name {
        "isNull" => (Lack::Null, true),
        "isNotNull" | "notNull" => (Lack::Null, false),
        "isEmpty" | "isNullOrEmpty" => (Lack::Empty, true),
        "isNotEmpty" | "hasLength" | "notEmpty" => (Lack::Empty, false),
        "isBlank" => (Lack::Blank, true),
        "isNotBlank" | "hasText" | "notBlank" => (Lack::Blank, false),
        _ => return None,
    })
}

/// What a variadic method looks for in each text, whether one find is enough, and its result then.
fn several(name: &str) -> Option<(Lack, bool, bool)> {
    let lack = if name.ends_with("Blank") { Lack::Blank } else { Lack::Empty };
    Some(match name.strip_suffix("Blank").or(name.strip_suffix("Empty"))? {
        "isAny" | "has" => (lack, true, true),
        "isNone" | "isAllNot" => (lack, true, false),
        "isAll" => (lack, false, true),
        _ => return None,
    })
}

impl Lowerer<'_> {
    pub(super) fn emptiness(&mut self, call: &Invocation) -> Option<Operand> {
        let (package, class) = call.owner.rsplit_once('.')?;
        CLASSES.iter().find(|(home, names)| *home == package && names.split(' ').any(|it| it == class))?;
        match (class, call.name, &call.args[..]) {
            ("Assert", _, [value, rest @ ..]) => self.assertion(call, value, rest),
            ("Iterables", "isEmpty", [items]) if self.model_of(items) == Some(Model::Collection) => {
                self.check_not_nil(items);
                self.lacks(items, Lack::Empty)
            }
            ("Iterables", ..) => None,
            ("StringUtils" | "CharSequenceUtil", "equals", [left, right])
                if [left, right].iter().all(|it| self.type_of(it) == self.basic.string) =>
            {
                self.equal_values(left, right)
            }
            ("StringUtils" | "CharSequenceUtil", name, [texts]) if several(name).is_some() => {
                self.several_lack(name, texts)
            }
            (_, name, [value]) => {
                let (lack, result) = single(name)?;
                // Spring's takes any object, and finds only text empty.
                let is_misused = class == "StringUtils" && self.model_of(value) != Some(Model::String);
                let lacks = self.lacks(value, lack).filter(|_| !is_misused)?;
                Some(if result { lacks } else { self.not(lacks) })
            }
            _ => None,
        }
    }

    /// Proofs know only that null lacks everything.
    fn lacks(&mut self, value: &Operand, lack: Lack) -> Option<Operand> {
        let ty = self.type_of(value);
        let mut held = match self.model(ty) {
            _ if self.is_primitive(ty) || self.is_page(value) => return None,
            // Hutool also asks the object whether it equals null.
            _ if lack == Lack::Null => return Some(self.is_likely_only_null(value)),
            Some(Model::String | Model::Collection) => self.content_or(value, zero(self.element(ty))),
            Some(Model::Map) => value.clone(),
            None if matches!(self.kind(ty), Kind::Slice(_)) => value.clone(),
            Some(Model::Optional | Model::StringBuilder) | None => return None,
            Some(_) => return Some(self.is_likely_only_null(value)),
        };
        if lack == Lack::Blank && self.type_of(&held) == self.basic.text {
            held = self.intrinsic(Intrinsic::TrimSpace, "isBlank", vec![held], self.basic.text);
        }
        let (nil, length) = (self.is_nil(value), self.len(&held));
        let empty = self.binary_with(BinaryOp::Eq, length, 0);
        let empty = self.approximately(empty);
        Some(self.binary(BinaryOp::Or, nil, empty))
    }

    fn is_likely_only_null(&mut self, value: &Operand) -> Operand {
        let (nil, otherwise) = (self.is_nil(value), self.approximately(self.boolean(false)));
        self.binary(BinaryOp::Or, nil, otherwise)
    }

    /// The libraries differ on no texts at all, which a call in source never passes.
    fn several_lack(&mut self, name: &str, texts: &Operand) -> Option<Operand> {
        let (lack, is_any, result) = several(name)?;
        if !matches!(self.kind(self.type_of(texts)), Kind::Slice(_)) {
            return None;
        }
        let found = self.outlined(name, vec![texts.clone()], Some(self.basic.bool), |this, params| {
            let found = this.frame.body.local(None, this.basic.bool);
            this.set(found, this.boolean(!is_any));
            this.each(&params[0], |this, text, _| {
                let text = this.coerce(text, this.basic.string);
                if let Some(lacks) = this.lacks(&text, lack) {
                    let joined = if is_any { BinaryOp::Or } else { BinaryOp::And };
                    let so_far = this.binary(joined, Operand::Local(found), lacks);
                    this.set(found, so_far);
                }
            });
            Some(Operand::Local(found))
        })?;
        let found = self.approximately(found);
        Some(if result { found } else { self.not(found) })
    }

    /// Hutool's give back what they checked.
    fn assertion(&mut self, call: &Invocation, value: &Operand, rest: &[Operand]) -> Option<Operand> {
        // A supplier of the message is the project's code, which the model would leave out.
        if rest.first().is_some_and(|message| self.type_of(message) != self.basic.string) {
            return None;
        }
        let holds = match call.name {
            "isTrue" | "state" => value.clone(),
            "isFalse" => self.not(value.clone()),
            name => {
                let (lack, result) = single(name)?;
                let lacks = self.lacks(value, lack)?;
                if result { lacks } else { self.not(lacks) }
            }
        };
        self.check(holds, Fault::Refused);
        Some(value.clone())
    }
}
