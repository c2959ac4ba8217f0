//! Java's idioms, for putting a condition into words.

use naming::code::{Call, call, top_level, unparenthesised};
use naming::{Dialect, Relation, term};

use super::package::{erase, is_primitive};

const RELATIONS: [Relation; 11] = [
    ("equals", "is", "is not"),
    ("equalsIgnoreCase", "is", "is not"),
    ("startsWith", "starts with", "does not start with"),
    ("endsWith", "ends with", "does not end with"),
    ("contains", "contains", "lacks"),
    ("containsKey", "has", "lacks"),
    ("matches", "matches", "does not match"),
    ("isAfter", "is after", "is not after"),
    ("after", "is after", "is not after"),
    ("isBefore", "is before", "is not before"),
    ("before", "is before", "is not before"),
];

/// Methods whose result is, for a reader, their receiver.
const TIDYING: &str =
    "trim strip toLowerCase toUpperCase toString intValue longValue doubleValue booleanValue signum";

pub(super) struct Java;

fn is_tidying(name: &str) -> bool {
    TIDYING.split(' ').any(|it| it == name)
}

impl Dialect for Java {
    fn null(&self) -> &'static str {
        "null"
    }

    fn relations(&self) -> &'static [Relation] {
        &RELATIONS
    }

    fn measured<'a>(&self, code: &'a str) -> Option<&'a str> {
        let measured = [".length", ".length()", ".size()"].iter().find_map(|it| code.strip_suffix(it));
        measured.filter(|it| top_level(it, " ").is_none())
    }

    fn stands_for<'a>(&self, (receiver, name, args): &Call<'a>) -> Option<&'a str> {
        match name.strip_prefix("get").filter(|it| it.starts_with(char::is_uppercase)) {
            Some(property) => Some(property),
            None if is_tidying(name) || *name == "get" && args.is_empty() => {
                Some(*receiver).filter(|it| !it.is_empty())
            }
            None => None,
        }
    }

    fn is_telling(&self, function: &str) -> bool {
        !is_tidying(function) && !matches!(function, "charAt" | "next" | "read" | "length" | "size")
    }

    fn idiom(&self, condition: &str, holds: bool) -> Option<String> {
        let verb = if holds { "is" } else { "is not" };
        // A case of a switch that has several labels.
        if let Some(at) = top_level(condition, " || ").or_else(|| top_level(condition, " && ")) {
            return Some(naming::phrase(self, &condition[..at], "") + " or the like");
        }
        if let Some(at) = top_level(condition, " instanceof ") {
            let ty = erase(condition[at + 12..].trim_start_matches("final "));
            let ty = ty.split([' ', '(']).next().unwrap_or_default().replace("[]", " array");
            return Some(format!("{} {verb} {}", term(self, &condition[..at]), self.type_in_words(&ty)));
        }
        if let Some(caught) = condition.strip_prefix("catch ") {
            let ty = unparenthesised(caught).trim_start_matches("final ").split(' ').next()?;
            return Some(format!("catches {}", self.type_in_words(ty)));
        }
        let (receiver, name, args) = call(condition)?;
        let owned = name.strip_prefix("has").filter(|it| it.starts_with(char::is_uppercase));
        let quality = name.strip_prefix("is").filter(|it| it.starts_with(char::is_uppercase));
        let is_class = receiver.starts_with(char::is_uppercase);
        let is_relation = RELATIONS.iter().any(|it| it.0 == name);
        match (name, &args[..]) {
            (_, [] | [_]) if quality.is_some() && !is_relation => {
                let subject = args.first().copied().unwrap_or(receiver.trim_start_matches("this"));
                let opposite =
                    quality?.strip_prefix("Not").filter(|it| !holds && it.starts_with(char::is_uppercase));
                let (verb, quality) = opposite.map_or((verb, quality?), |it| ("is", it));
                Some(format!("{} {verb} {quality}", term(self, subject)))
            }
            ("equals" | "equalsIgnoreCase", [other]) if receiver.starts_with('"') => {
                Some(format!("{} {verb} {}", term(self, other), term(self, receiver)))
            }
            ("equals" | "equal", [one, other]) if term(self, one) == term(self, other) => {
                Some(format!("{} {}", term(self, one), if holds { "is equal" } else { "differs" }))
            }
            ("equals", [other]) if term(self, receiver) == term(self, other) => {
                Some(format!("{} {}", term(self, other), if holds { "is equal" } else { "differs" }))
            }
            _ => Some(format!(
                "{} {} {}",
                term(self, args.first().filter(|_| is_class).unwrap_or(&receiver.trim_start_matches("this"))),
                if holds { "has" } else { "has no" },
                owned?
            )),
        }
    }

    fn operand(&self, code: &str) -> Option<String> {
        if let Some((ty, rest)) = code.strip_prefix('(').and_then(|it| it.split_once(") ")) {
            let is_cast = is_primitive(ty) || ty.starts_with(char::is_uppercase) && !ty.contains([' ', '(']);
            return is_cast.then(|| term(self, rest));
        }
        if let Some(at) = top_level(code, " = ") {
            return Some(term(self, &code[..at]));
        }
        let digits = code
            .strip_prefix('-')
            .filter(|it| it.chars().all(|digit| digit.is_ascii_digit() || "_.L".contains(digit)))?;
        Some(format!("minus {digits}"))
    }

    fn comparison(&self, left: &str, operator: &str, right: &str, before: &str) -> Option<String> {
        let (receiver, name, args) = call(left)?;
        match (name, &args[..], operator, right) {
            ("compareTo", [other], _, "0") => {
                Some(naming::phrase(self, &format!("{receiver} {operator} {other}"), before))
            }
            ("indexOf" | "lastIndexOf", [part], "<" | ">=", "0")
            | ("indexOf" | "lastIndexOf", [part], "==" | "!=", "-1") => {
                let verb = if matches!(operator, "<" | "==") { "lacks" } else { "contains" };
                Some(format!("{} {verb} {}", term(self, receiver), term(self, part)))
            }
            _ => None,
        }
    }

    fn is_routine(&self, condition: &str) -> bool {
        condition.ends_with(" != null") || condition.ends_with(".hasNext()")
    }
}

#[cfg(test)]
mod tests {
    use super::Java;
    use crate::emit::words::lower_camel;

    #[test]
    fn conditions_become_names() {
        for (condition, name) in [
            ("parcel.goodsValue().compareTo(freeFrom) >= 0", "goodsValueIsAtLeastFreeFrom"),
            ("order.getLines().size() == 0", "linesIsEmpty"),
            ("!(payment instanceof Payment.Card card)", "paymentIsNotCard"),
            ("\"instant\".equals(this.mode)", "modeIsInstant"),
            ("name.indexOf('.') == -1", "nameLacksDot"),
            ("!this.paint.equals(that.paint)", "paintDiffers"),
            ("(int) rate != -1", "rateIsNotMinus1"),
            ("!name.trim().isEmpty()", "nameIsNotEmpty"),
            ("!StringUtils.hasText(form.getName())", "nameHasNoText"),
            ("!CollUtil.isNotEmpty(orders)", "ordersIsEmpty"),
            ("element.isJsonArray()", "elementIsJsonArray"),
            ("cents == -4_200", "centsIsMinus4200"),
            ("tier == GOLD || tier == PARTNER", "tierIsGoldOrTheLike"),
        ] {
            assert_eq!(lower_camel(&naming::phrase(&Java, condition, "")), name);
        }
    }
}
