//! Decides whether an observed value can be written down and compared whole, or by its text.

use api::Value;
use ir::{Kind, TypeId};

use crate::emit::package::Package;

/// An expected value with more parts than this is checked piecemeal, and only in part.
const MOST_PARTS: usize = 64;
const LONGEST_TEXT: usize = 2000;
/// A float with more digits than this shows rounding, which differs between processors.
const EXACT_DIGITS: usize = 9;

/// `value` to so many significant digits.
pub(super) fn rounded(value: f64, digits: usize) -> f64 {
    let rounded: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if rounded.is_finite() { rounded } else { value }
}

impl Package<'_> {
    /// Whether `reflect.DeepEqual` holds between the value and a literal of it, and the literal reads well.
    pub fn is_comparable(&self, value: &Value, ty: TypeId) -> bool {
        let is_filled = |it: &Value| !matches!(it, Value::Zero | Value::Int(0) | Value::Bool(false));
        let reads_better_printed = self.text_of(value, ty).is_some() && self.is_private(value, ty);
        value.count(&is_filled) <= MOST_PARTS && !reads_better_printed && self.is_writable(value, ty)
    }

    /// Whether a test can declare a variable of the type and hand it on.
    pub fn can_pass(&self, ty: TypeId) -> bool {
        (self.can_name(ty) || self.is_scalar(ty)) && !self.holds_lock(ty)
    }

    fn is_writable(&self, value: &Value, ty: TypeId) -> bool {
        let kind = self.types.kind(ty);
        match (value, kind) {
            (Value::Global(global), _) => {
                self.catalog.variables.contains_key(global)
                    && self.types.signature(self.program[*global].ty).is_none()
            }
            (Value::Zero, _) if self.can_be_nil(ty) => true,
            _ if !self.can_name(ty) => false,
            (Value::Zero | Value::Bool(_) | Value::Int(_), _) => true,
            (Value::Text(text), _) => text.chunk_by(|left, right| left == right).count() <= LONGEST_TEXT,
            (Value::Float(float), Kind::Float { bits }) => {
                let value = float.get();
                let short = rounded(value, if *bits == 32 { 5 } else { EXACT_DIGITS });
                value.fract() == 0.0 || value == short || *bits == 32 && value as f32 == short as f32
            }
            (Value::Time { offset, .. }, _) => *offset == 0,
            (Value::List(items), Kind::Slice(element) | Kind::Array(element, _)) => {
                items.iter().all(|item| self.is_writable(item, *element))
            }
            (Value::Map(entries), Kind::Map(key, element)) => {
                let is_by_address = |it: &Value| matches!(it, Value::Pointer(_));
                entries.iter().all(|(it, value)| {
                    !it.contains(&is_by_address)
                        && self.is_writable(it, *key)
                        && self.is_writable(value, *element)
                })
            }
            // Its literal would have to repeat the whole declaration.
            (Value::Struct(_), Kind::Struct(fields))
                if self.types[ty].name.is_none() && fields.iter().any(|field| !field.tag.is_empty()) =>
            {
                false
            }
            (Value::Struct(values), Kind::Struct(fields)) => values.iter().all(|(index, value)| {
                let ty_of_field = fields[*index as usize].ty;
                let is_settable =
                    || self.catalog.recipes.get(&ty).is_some_and(|it| it.fields.contains(index));
                self.is_zero(value, ty_of_field) || is_settable() && self.is_writable(value, ty_of_field)
            }),
            // A library may fill in its private fields at any time, as it does those of `time.Local`.
            (Value::Pointer(_), Kind::Pointer(element)) if self.is_sealed(*element) => false,
            (Value::Pointer(inner), Kind::Pointer(element)) | (Value::Boxed(element, inner), _) => {
                self.can_name(*element) && self.is_writable(inner, *element)
            }
            (Value::Printed { state, .. }, _) => self.is_writable(state, ty),
            _ => false,
        }
    }

    /// Whether a type is a struct of which a test can read nothing.
    pub fn is_sealed(&self, ty: TypeId) -> bool {
        let fields = self.types.fields(ty);
        !fields.is_empty() && !fields.iter().any(|field| self.can_read(field))
    }

    /// Whether a value is a struct that keeps its state to itself, so that a literal of it says little.
    fn is_private(&self, value: &Value, ty: TypeId) -> bool {
        match (value.unprinted(), self.types.kind(ty)) {
            (Value::Pointer(inner), Kind::Pointer(element)) => self.is_private(inner, *element),
            (Value::List(items), Kind::Slice(element)) => {
                items.iter().any(|it| self.is_private(it, *element))
            }
            (Value::Struct(values), Kind::Struct(fields)) => values.iter().any(|(index, value)| {
                let field = &fields[*index as usize];
                field.private_to.is_some() && !self.is_zero(value, field.ty)
            }),
            _ => false,
        }
    }

    pub fn printer(&self, ty: TypeId) -> Option<&'static str> {
        crate::catalog::readers::printer(self.types, ty)
    }

    /// The text of a value that prints itself, or of a slice of such values as `fmt.Sprint` gives it.
    pub fn text_of(&self, value: &Value, ty: TypeId) -> Option<Vec<u8>> {
        match (value, self.types.kind(ty)) {
            // `time.Local` gets its name, which depends on the machine, when it is first used.
            (Value::Printed { text, .. }, Kind::Pointer(element))
                if text.is_empty() && self.types[*element].key == "time.Location" =>
            {
                None
            }
            (Value::Printed { text, .. }, _) if self.printer(ty).is_some() && text.len() <= LONGEST_TEXT => {
                Some(text.clone())
            }
            (Value::Boxed(held, inner), _)
                if self.printer(ty).is_some() && self.printer(ty) == self.printer(*held) =>
            {
                self.text_of(inner, *held)
            }
            (Value::List(items), Kind::Slice(element)) if self.prints_its_elements(ty) => {
                let texts: Option<Vec<_>> = items.iter().map(|item| self.text_of(item, *element)).collect();
                Some([&b"["[..], &texts?.join(&b' '), b"]"].concat())
            }
            _ => None,
        }
    }

    /// Whether `fmt.Sprint` writes a slice as the `String` of each element.
    pub fn prints_its_elements(&self, ty: TypeId) -> bool {
        let Kind::Slice(element) = self.types.kind(ty) else { return false };
        let has = |ty, name| self.types.method(ty, name).is_some();
        has(*element, "String")
            && !["Error", "Format"].iter().any(|name| has(*element, name) || has(ty, name))
            && self.printer(ty).is_none()
    }
}
