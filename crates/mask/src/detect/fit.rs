//! Whether a value is what the name of its field suggests.

use super::{Finding, people, secrets};
use crate::Kind;
use crate::field::Hint;
use crate::letters::{count_digits, digits, is_han};
use crate::words::{PLACEHOLDERS, SHARED_ACCOUNTS};

/// The part of the text to mask, if it fits the hint.
pub fn fitting(text: &str, hint: Hint) -> Option<Finding> {
    let kind = hint.kind()?;
    let mut value = text.trim_start();
    if let Some((scheme, rest)) = value.split_once(' ').filter(|_| kind == Kind::Token)
        && ["bearer", "basic", "token"].iter().any(|known| scheme.eq_ignore_ascii_case(known))
    {
        value = rest.trim_start();
    }
    let (start, value) = (text.len() - value.len(), value.trim_end());
    let is_blank = || PLACEHOLDERS.has(value) || value.chars().all(|letter| "*-?.•0".contains(letter));
    let fits = match hint {
        Hint::Ruled(_) => !value.is_empty(),
        _ if is_blank() => false,
        Hint::Sure(_) => can_be(kind, value),
        _ => looks_like(kind, value) || kind == Kind::Token && start > 0,
    };
    fits.then(|| Finding { range: start..start + value.len(), kind })
}

/// Digits, with the marks that people write between them and at most a few letters.
fn is_number(value: &str, digits: std::ops::RangeInclusive<usize>, most_letters: usize) -> bool {
    let others = value.chars().filter(|letter| !letter.is_ascii_digit() && !" -.()+/".contains(*letter));
    digits.contains(&count_digits(value)) && others.count() <= most_letters
}

/// A field with a telling name may also hold a flag, a count or a message about the real value.
fn can_be(kind: Kind, value: &str) -> bool {
    let has_letter = || value.chars().any(char::is_alphabetic);
    match kind {
        Kind::Name => has_letter(),
        Kind::Username => !SHARED_ACCOUNTS.has(value) && value.len() > 1 && !value.starts_with('/'),
        Kind::Email => {
            let is_sentence = value.contains(|letter| letter == ' ' || is_han(letter));
            !is_sentence && has_letter() && value.contains(['@', '.'])
        }
        Kind::Phone => is_number(value, 5..=20, 4),
        Kind::NationalId => is_number(value, 5..=24, 10),
        Kind::Card => is_number(value, 8..=24, 0),
        Kind::Iban => is_number(value, 8..=34, 16),
        Kind::Account => is_number(value, 3..=34, 17) && value.len() >= 6,
        Kind::Postcode => is_number(value, 1..=10, 5) && value.len() >= 4,
        Kind::Coordinate => {
            value.parse::<f64>().is_ok()
                && value
                    .split_once('.')
                    .is_some_and(|(_, decimals)| digits(decimals).iter().skip(2).any(|it| *it > 0))
        }
        Kind::BirthDate => count_digits(value) >= 5 && !value.starts_with("0001-01-01"),
        // Its form alone finds an address, and what else such a field holds is a host's name.
        Kind::Ip => false,
        Kind::Token => value.len() >= 4,
        Kind::Address | Kind::Password | Kind::Other => true,
    }
}

fn looks_like(kind: Kind, value: &str) -> bool {
    let has_digit = || count_digits(value) > 0;
    let is_one_word = || !value.contains(|letter: char| letter.is_whitespace() || is_han(letter));
    match kind {
        Kind::Name => people::is_name(value),
        Kind::Username => is_one_word() && value.len() >= 4 && (has_digit() || value.contains(['.', '_'])),
        Kind::Address => people::is_address(value),
        Kind::Phone => is_number(value, 7..=15, 0),
        Kind::Account if value.len() == 17 && value.matches(':').count() == 5 => true,
        Kind::NationalId | Kind::Account => is_number(value, 8..=24, 2),
        Kind::Card => is_number(value, 12..=19, 0),
        Kind::Iban | Kind::Postcode | Kind::Coordinate | Kind::BirthDate => {
            can_be(kind, value) && value.len() <= 42
        }
        Kind::Token => secrets::may_be_token(value),
        Kind::Password => {
            let is_plain = value.chars().skip(1).all(|letter| letter.is_ascii_lowercase());
            is_one_word() && value.len() >= 4 && !is_plain
        }
        Kind::Email | Kind::Ip | Kind::Other => false,
    }
}
