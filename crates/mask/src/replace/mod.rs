//! Makes replacements. Each depends only on the key and the original, differs from the original, and has a
//! character of the same width in bytes in every place.

mod numbers;
mod people;
mod shape;

pub use shape::{bytes, scramble};

use crate::letters::count_digits;
use crate::words::TOKEN_PREFIXES;
use crate::{Key, Kind, Rules};

pub fn replace(key: &Key, rules: &Rules, value: &str, kind: Kind) -> String {
    let replacement = match kind {
        Kind::Name => Some(people::name(key, value)),
        Kind::Username => Some(people::handle(key, value)),
        Kind::Address => Some(people::address(key, value)),
        Kind::Email => Some(people::email(key, rules, value)),
        Kind::Postcode => after(value, value.len().div_ceil(2), |rest| scramble(key, rest)),
        // Two decimals of a degree are about a kilometre.
        Kind::Coordinate => {
            value.find('.').and_then(|point| after(value, point + 3, |rest| scramble(key, rest)))
        }
        Kind::BirthDate => numbers::birth_date(key, value),
        Kind::Ip => numbers::ip(key, value),
        Kind::Token | Kind::Password => after(value, lead_of_secret(value, kind), |rest| scramble(key, rest)),
        Kind::Other => None,
        _ if count_digits(value) < 5 => None,
        Kind::Phone => Some(numbers::phone(key, value)),
        Kind::Card => Some(numbers::card(key, value)),
        Kind::Iban => numbers::iban(key, value),
        Kind::NationalId => Some(numbers::national_id(key, value)),
        Kind::Account => numbers::account(key, value),
    };
    replacement.filter(|new| new != value).unwrap_or_else(|| scramble(key, value))
}

/// The value with its first `kept` bytes as they are.
fn after(value: &str, kept: usize, change: impl Fn(&str) -> String) -> Option<String> {
    let (start, rest) = value.split_at_checked(kept)?;
    Some(format!("{start}{}", change(rest)))
}

/// The length of what says only what sort of secret it is: `sk_live_`, `$2b$12$`.
fn lead_of_secret(value: &str, kind: Kind) -> usize {
    let lead = match value.as_bytes() {
        [b'$', b'2', _, b'$', _, _, b'$', ..] => 7,
        _ if value.starts_with("$argon2") => value.match_indices('$').nth(3).map_or(0, |(at, _)| at + 1),
        _ if value.starts_with("-----BEGIN") => value.find("KEY-----").map_or(0, |at| at + 8),
        _ => match TOKEN_PREFIXES.iter().find(|prefix| value.starts_with(**prefix)) {
            Some(prefix) => prefix.len(),
            None if kind == Kind::Token => {
                let word = value.bytes().take_while(u8::is_ascii_lowercase).count();
                if word <= 6 && value[word..].starts_with(['_', '-']) && value.len() > word + 12 {
                    word + 1
                } else {
                    0
                }
            }
            None => 0,
        },
    };
    if lead * 2 <= value.len() || lead + 8 <= value.len() { lead } else { 0 }
}
