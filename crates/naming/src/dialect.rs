//! What differs between languages in the wording of a condition.

use crate::code::Call;
use crate::plain;

/// A function of two operands, with the words for true and for false.
pub type Relation = (&'static str, &'static str, &'static str);

/// Where a method gives `None`, the wording is the usual one.
pub trait Dialect {
    /// The literal for no object.
    fn null(&self) -> &'static str;

    fn relations(&self) -> &'static [Relation];

    /// The operand whose length `code` is.
    fn measured<'a>(&self, code: &'a str) -> Option<&'a str>;

    /// The operand that a call's result is, for a reader: one that it only converts or tidies.
    fn stands_for<'a>(&self, call: &Call<'a>) -> Option<&'a str>;

    /// Whether a function's name tells where a value came from.
    fn is_telling(&self, function: &str) -> bool;

    /// A whole condition, which `holds` or not.
    fn idiom(&self, condition: &str, holds: bool) -> Option<String>;

    fn operand(&self, code: &str) -> Option<String>;

    /// `before` is the function's source up to the comparison.
    fn comparison(&self, _left: &str, _operator: &str, _right: &str, _before: &str) -> Option<String> {
        None
    }

    /// A boolean variable whose value is that of the expression `origin`.
    fn flag(&self, _name: &str, _holds: bool, _origin: &str) -> Option<String> {
        None
    }

    /// Whether a condition holds in nearly every test, and so tells nothing.
    fn is_routine(&self, _condition: &str) -> bool {
        false
    }

    fn type_in_words(&self, ty: &str) -> String {
        plain(ty.rsplit('.').next().unwrap_or(ty))
    }
}
