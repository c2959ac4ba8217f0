//! Replaces numbers, keeping what code checks of them. How the digits are grouped makes no difference.

use std::net::{Ipv4Addr, Ipv6Addr};

use super::{after, scramble};
use crate::key::Dice;
use crate::letters::{digits, number, runs};
use crate::{Key, checksum};

/// The last digits of a phone number. Those before them are its country and its area or carrier.
const SUBSCRIBER_DIGITS: usize = 7;
/// The first digits of a card number, which name its issuer.
const ISSUER_DIGITS: usize = 6;

/// The value with these digits in place of its own.
fn with_digits(value: &str, digits: &[u8]) -> String {
    let mut digits = digits.iter().map(|digit| char::from(b'0' + digit));
    value.chars().map(|it| if it.is_ascii_digit() { digits.next().unwrap_or(it) } else { it }).collect()
}

/// Draws the digits again until they differ.
fn redraw(dice: &mut Dice, digits: &mut [u8]) {
    let original = digits.to_vec();
    while !digits.is_empty() && *digits == *original {
        digits.iter_mut().for_each(|digit| *digit = dice.below(10) as u8);
    }
}

/// Sets the last digit so that Luhn's sum leaves this remainder.
fn set_luhn(digits: &mut [u8], remainder: u8) {
    let excess = checksum::luhn(digits) + 10 - remainder;
    if let Some(last) = digits.last_mut() {
        *last = (*last + 20 - excess) % 10;
    }
}

pub fn phone(key: &Key, value: &str) -> String {
    let mut all = digits(value);
    let start = all.len().saturating_sub(SUBSCRIBER_DIGITS);
    let mut dice = key.dice("phone", &all[start..]);
    // A North American exchange starts with 2 to 9.
    if all[start] >= 2 {
        all[start] = 2 + dice.below(8) as u8;
    }
    redraw(&mut dice, &mut all[start + 1..]);
    with_digits(value, &all)
}

pub fn card(key: &Key, value: &str) -> String {
    let mut all = digits(value);
    let (remainder, last) = (checksum::luhn(&all), all.len() - 1);
    let kept = if all.len() >= 12 { ISSUER_DIGITS } else { 1 };
    redraw(&mut key.dice("card", &all), &mut all[kept..last]);
    set_luhn(&mut all, remainder);
    with_digits(value, &all)
}

/// Letters are a format's, unless they outweigh the digits, as in a MAC address.
pub fn account(key: &Key, value: &str) -> Option<String> {
    let letters = value.chars().filter(char::is_ascii_alphabetic).count();
    (letters <= 3 && !value.contains(':')).then(|| card(key, value))
}

pub fn iban(key: &Key, value: &str) -> Option<String> {
    // The country, the check digits, and enough of the bank's code to tell its format.
    let (kept, _) = value.char_indices().filter(|(_, letter)| letter.is_ascii_alphanumeric()).nth(8)?;
    value.get(2..4).filter(|check| digits(check).len() == 2)?;
    let mut account = digits(&value[kept..]);
    redraw(&mut key.dice("iban", digits(value)), &mut account);
    let mut new = after(value, kept, |rest| with_digits(rest, &account))?;
    new.replace_range(2..4, "00");
    let check = (checksum::iban(value) + 97 - checksum::iban(&new)) % 97;
    new.replace_range(2..4, &format!("{:02}", if check < 2 { check + 97 } else { check }));
    Some(new)
}

pub fn national_id(key: &Key, value: &str) -> String {
    let mut all = digits(value);
    let mut dice = key.dice("id", &all);
    let ends_in_x = value.ends_with(['X', 'x']);
    if checksum::is_resident_id(&all) && all.len() + usize::from(ends_in_x) == 18 {
        all.resize(18, 10);
        resident_id(key, &mut dice, &mut all);
    } else if all.len() == 15 && checksum::is_date(&[&[1, 9], &all[6..12]].concat()) {
        let birth = other_day(key, &[&[1, 9], &all[6..12]].concat());
        all[8..12].copy_from_slice(&birth);
        redraw(&mut dice, &mut all[12..14]);
    } else {
        // No group of a valid social security number is all zeros or starts with 666, and none becomes so.
        let (original, was_valid) = (all.clone(), checksum::luhn(&all) == 0);
        let is_like = |new: &[u8]| {
            let keeps_zeros = new.iter().zip(&original).all(|(new, old)| (*new == 0) == (*old == 0));
            new != original
                && keeps_zeros
                && !new.starts_with(&[6, 6, 6])
                && (checksum::luhn(new) == 0) == was_valid
        };
        for _ in 0..200 {
            all[1..]
                .iter_mut()
                .filter(|digit| **digit != 0)
                .for_each(|digit| *digit = 1 + dice.below(9) as u8);
            if is_like(&all) {
                break;
            }
        }
    }
    with_digits(value, &all)
}

/// Keeps the district, the year of birth, the sex, and whether the check character is right, and is `X`.
fn resident_id(key: &Key, dice: &mut Dice, values: &mut [u8]) {
    let (remainder, is_x, sex) = (checksum::resident_id(values), values[17] == 10, values[16] % 2);
    let birth = other_day(key, &values[6..14]);
    values[10..14].copy_from_slice(&birth);
    loop {
        redraw(dice, &mut values[14..16]);
        values[16] = 2 * dice.below(5) as u8 + sex;
        values[17] = 0;
        values[17] = (remainder + 11 - checksum::resident_id(values)) % 11;
        if (values[17] == 10) == is_x {
            return;
        }
    }
}

/// Another month and day for a date of eight digits, which exist in every year.
fn other_day(key: &Key, date: &[u8]) -> [u8; 4] {
    let mut dice = key.dice("birth", date);
    loop {
        let (month, day) = (1 + dice.below(12) as u8, 1 + dice.below(28) as u8);
        let new = [month / 10, month % 10, day / 10, day % 10];
        if new != date[4..] {
            return new;
        }
    }
}

/// Keeps the year, so that an age changes by one at most.
pub fn birth_date(key: &Key, value: &str) -> Option<String> {
    let mut all = digits(value);
    let sizes: Vec<_> = runs(value, |letter| letter.is_ascii_digit()).map(|run| run.len()).collect();
    match sizes[..] {
        [8] | [4, 2, 2, ..] if checksum::is_date(&all[..8]) => {
            let new = other_day(key, &all[..8]);
            all[4..8].copy_from_slice(&new);
        }
        // A time since 1970.
        [9..=20] => redraw(&mut key.dice("birth", &all), &mut all[2..]),
        // In whichever order the day and the month are, each is a number that both can be.
        _ => {
            let (mut dice, mut at) = (key.dice("birth", &all), 0);
            for size in sizes.into_iter().take(3) {
                let part = &mut all[at..at + size];
                at += size;
                if size <= 2 {
                    let others: Vec<_> =
                        (1..=if size == 1 { 9 } else { 12 }).filter(|it| *it != number(part)).collect();
                    let new = dice.pick(&others) as u8;
                    part.copy_from_slice(&[new / 10, new % 10][2 - size..]);
                }
            }
        }
    }
    Some(with_digits(value, &all))
}

/// Keeps the network: 16 bits of a public address, 24 of a private one, and 32 in IPv6.
pub fn ip(key: &Key, value: &str) -> Option<String> {
    if let Ok(ip) = value.parse::<Ipv4Addr>() {
        let (mut dice, mut octets) = (key.dice("ip", value), ip.octets());
        for octet in &mut octets[if ip.is_private() || ip.is_link_local() { 3 } else { 2 }..] {
            let (least, count) = match *octet {
                0..=9 => (1, 9),
                10..=99 => (10, 90),
                _ => (100, 155),
            };
            let others = std::iter::repeat_with(|| (least + dice.below(count)) as u8);
            *octet = others.into_iter().find(|new| new != octet)?;
        }
        return Some(Ipv4Addr::from(octets).to_string());
    }
    let ip: Ipv6Addr = value.parse().ok()?;
    let mut dice = key.dice("ip", ip.octets());
    let kept = value.match_indices(':').nth(1)?.0;
    let mut change = |(at, digit): (usize, char)| match digit {
        _ if at < kept || matches!(digit, ':' | '0') => digit,
        '1'..='9' => char::from(dice.pick(b"123456789")),
        'a'..='f' => char::from(dice.pick(b"abcdef")),
        _ => char::from(dice.pick(b"ABCDEF")),
    };
    let attempts = std::iter::repeat_with(|| value.char_indices().map(&mut change).collect::<String>());
    attempts.take(64).find(|new| new != value).or_else(|| after(value, kept, |rest| scramble(key, rest)))
}
