//! Check digits. Each gives a remainder, so that a replacement can be exactly as right or wrong as its original.

use crate::letters::number;

/// 0 for a valid card number.
pub fn luhn(digits: &[u8]) -> u8 {
    let weighted = digits.iter().rev().enumerate().map(|(at, digit)| match at % 2 {
        0 => *digit,
        _ => digit * 2 % 10 + digit / 5,
    });
    weighted.fold(0, |sum, digit| (sum + digit) % 10)
}

/// 1 for a valid IBAN. Spaces do not count.
pub fn iban(text: &str) -> u32 {
    let values = || text.chars().filter_map(|letter| letter.to_digit(36));
    let moved = values().skip(4).chain(values().take(4));
    moved.fold(0, |rest, value| (rest * if value < 10 { 10 } else { 100 } + value) % 97)
}

/// 1 for a valid Chinese resident id, whose last character counts as 10 if it is `X` (ISO 7064, MOD 11-2).
pub fn resident_id(values: &[u8]) -> u8 {
    values.iter().fold(0, |rest, value| (rest * 2 + value) % 11)
}

/// Whether 17 or 18 digits start with a province and go on with a date of birth.
pub fn is_resident_id(digits: &[u8]) -> bool {
    matches!(digits.len(), 17 | 18)
        && matches!(number(&digits[..2]), 11..=15 | 21..=23 | 31..=37 | 41..=46 | 50..=54 | 61..=65 | 71 | 81..=83)
        && is_date(&digits[6..14])
}

/// Eight digits, from the year down.
pub fn is_date(digits: &[u8]) -> bool {
    digits.len() == 8
        && matches!(
            (number(&digits[..4]), number(&digits[4..6]), number(&digits[6..])),
            (1900..=2099, 1..=12, 1..=31)
        )
}
