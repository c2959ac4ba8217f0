//! Which numbers look right for their field, and what to try in place of one that does not.

use std::ops::RangeInclusive;

use api::{Part, Slot, Value};
use ir::{Kind, Role, TypeId};

use super::{Factory, samples};

/// How the names of some fields end, the numbers that suit them, and a few to try.
const RANGES: [(&str, RangeInclusive<i128>, &[i128]); 4] = [
    ("id ids", 1..=999_999_999, &[1001, 42, 7]),
    ("status state type kind flag level mode gender", 0..=5, &[1, 0, 2, 3, 4, 5]),
    ("count quantity qty stock num page age days minutes points", 0..=10_000, &[2, 1, 5, 10, 100, 1000]),
    ("amount balance cents cost fee price total", 0..=10_000_000, &[2500, 499, 12_990, 1, 1_000_000]),
];
/// In hundredths.
const DECIMALS: [i128; 7] = [1250, 4990, 75, 10_000, 100_000, 1, 0];
const LARGEST_DECIMAL: f64 = 1e9;

fn decimal(unscaled: i128, scale: i128) -> Value {
    Value::Pointer(Box::new(Value::Struct([(0, Value::Int(unscaled)), (1, Value::Int(scale))].into())))
}

impl Factory<'_> {
    /// Whether it is modelled as digits and a scale.
    pub fn is_decimal(&self, ty: TypeId) -> bool {
        let types = &self.scope.program.types;
        let fields = types.element(ty).map_or(&[][..], |it| types.fields(it));
        types[ty].role == Some(Role::Approximate)
            && fields.iter().map(|it| &it.name).eq(["unscaled", "scale"])
    }

    /// Nothing if the value suits its field; otherwise some that do, the nearest first.
    pub fn betterments(&self, value: &Value, slot: &Slot, is_business: bool) -> Vec<Value> {
        let (types, name) = (&self.scope.program.types, slot.name.split('(').next().unwrap_or_default());
        let number = match (value, types.kind(slot.ty)) {
            (Value::Pointer(parts), _) if self.is_decimal(slot.ty) => {
                let is_money =
                    samples::words_in(name).iter().any(|it| RANGES[3].0.split(' ').any(|word| word == it));
                return better_decimals(parts, is_money || is_business);
            }
            (_, Kind::Int { .. }) if types[slot.ty].role.is_some() => return Vec::new(),
            (Value::Int(number), _) => *number,
            // A field that is left out is nobody's concern.
            (Value::Zero, Kind::Int { .. }) if !matches!(slot.place.parts.last(), Some(Part::Field(_))) => 0,
            _ => return Vec::new(),
        };
        let word = samples::words_in(name).pop().unwrap_or_default();
        let row = RANGES.iter().find(|(words, ..)| words.split(' ').any(|it| it == word));
        let (range, options) = match row {
            _ if samples::counts_rows(name) => (0..=9, &[1, 2, 0][..]),
            Some((_, range, options)) => (range.clone(), *options),
            None if is_business => (0..=1_000_000, samples::PLAIN_NUMBERS),
            None => return Vec::new(),
        };
        // The code's own numbers are there for a reason.
        let is_named = number > 0 && self.words.integers.iter().any(|it| it.abs_diff(number) <= 1);
        let options = options.iter().filter(|_| !range.contains(&number) && !is_named);
        options.map(|option| self.fit(*option, slot.ty)).filter(|option| option != value).collect()
    }
}

fn better_decimals(parts: &Value, is_money: bool) -> Vec<Value> {
    let [unscaled, scale] = [0, 1].map(|index| match parts.part(&Part::Field(index)) {
        Value::Int(number) => *number,
        _ => 0,
    });
    let size = unscaled as f64 / 10_f64.powi(scale as i32);
    let suits = if is_money { scale == 2 && size >= 0.0 } else { (0..=6).contains(&scale) };
    if suits && size.abs() <= LARGEST_DECIMAL {
        return Vec::new();
    }
    let hundredths = match 10_i128.checked_pow(scale.abs_diff(2) as u32) {
        _ if size.abs() > LARGEST_DECIMAL => None,
        Some(unit) if scale > 2 => Some(unscaled / unit),
        unit => Some(unscaled * unit.unwrap_or(0)),
    };
    let near = hundredths.into_iter().flat_map(|it| [it, it + 1, it - 1]);
    let (near, negative): (Vec<_>, Vec<_>) = near.partition(|it| *it >= 0);
    // A sign that the branch needs stays, once the scale is right.
    let negative = negative.into_iter().chain([-1250]).filter(|_| scale != 2 || size < -LARGEST_DECIMAL);
    near.into_iter().chain(DECIMALS).chain(negative).map(|it| decimal(it, 2)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first(unscaled: i128, scale: i128, is_money: bool) -> Option<Value> {
        better_decimals(decimal(unscaled, scale).part(&Part::Inner), is_money).into_iter().next()
    }

    #[test]
    fn a_price_keeps_its_size_and_gets_two_decimals() {
        assert_eq!(first(49, 0, true), Some(decimal(4900, 2)));
        assert_eq!(first(489_999, 4, true), Some(decimal(4899, 2)));
        assert_eq!(first(4900, 2, true), None);
    }

    #[test]
    fn any_decimal_loses_an_absurd_scale() {
        assert_eq!(first(7, -90, false), Some(decimal(1250, 2)));
        assert_eq!(first(7, 127, false), Some(decimal(0, 2)));
        assert_eq!(first(-125, 3, false), None);
    }
}
