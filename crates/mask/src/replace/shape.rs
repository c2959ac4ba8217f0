//! Replaces each letter and digit with one of its own sort.

use crate::Key;
use crate::key::Dice;
use crate::letters::is_han;

const ACCENTED: &str = "áàäâãçéèëêíïñóöôøúüý";
const EVERYDAY_ZH: &str = "本常成出从大到得地东多发方分高个公过好和会家间见进经开可来里力面明年平起前全然日如山上生时事水天同为文下小心新行学一用有月在长正中主自";

/// Punctuation stays, and neither it nor case affects what the rest becomes.
pub fn scramble(key: &Key, value: &str) -> String {
    let counted: String =
        value.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    let mut dice = key.dice("shape", if counted.is_empty() { value } else { &counted });
    let has = |test: fn(&u8) -> bool| counted.bytes().any(|byte| test(&byte));
    let is_hex = counted.len() >= 8 && !has(|it| !it.is_ascii_hexdigit());
    let is_base32 =
        counted.len() >= 16 && !has(|it| b"0189".contains(it)) && !value.contains(char::is_lowercase);
    let is_uuid = is_hex && value.len() == 36 && counted.len() == 32;
    let letters: &[u8] = if is_hex { b"abcdef" } else { b"abcdefghijklmnopqrstuvwxyz" };
    let digits: &[u8] = if is_base32 { b"234567" } else { b"0123456789" };
    // The last character of base64 has spare bits, which a strict decoder wants to be zero.
    let padded =
        value.strip_suffix('=').filter(|_| value.len() >= 12).map(|it| it.trim_end_matches('=').len());
    let first_digit = value.find(char::is_alphanumeric);
    let mut attempt = || -> String {
        let change = |(at, letter): (usize, char)| match letter {
            _ if is_uuid && matches!(at, 14 | 19) || Some(at + 1) == padded => letter,
            // A number keeps its count of digits.
            '0' if Some(at) == first_digit && counted.len() > 1 => '0',
            '1'..='9' if Some(at) == first_digit => char::from(dice.pick(&digits[1..])),
            '0'..='9' => char::from(dice.pick(digits)),
            'a'..='z' => char::from(dice.pick(letters)),
            'A'..='Z' => char::from(dice.pick(letters).to_ascii_uppercase()),
            _ if letter.is_alphanumeric() => wide_like(letter, &mut dice),
            '!'..='~' if counted.is_empty() && !"\"\\".contains(letter) => {
                char::from(dice.pick(b"!#$*-.?@^_~"))
            }
            _ if counted.is_empty() && !letter.is_ascii() => wide_like(letter, &mut dice),
            _ => letter,
        };
        value.char_indices().map(change).collect()
    };
    // Only spaces and the like cannot change.
    std::iter::repeat_with(&mut attempt).take(64).find(|new| new != value).unwrap_or_else(|| value.to_owned())
}

/// A character of the same script, case and width as one that is not ASCII.
pub fn wide_like(letter: char, dice: &mut Dice) -> char {
    let among = |letters: &str, dice: &mut Dice| letters.chars().nth(dice.below(letters.chars().count()));
    let sort = |it: char| {
        (it.is_alphabetic(), it.is_numeric(), it.is_uppercase(), it.is_lowercase(), it.is_control())
    };
    let new = match letter {
        _ if is_han(letter) => among(EVERYDAY_ZH, dice),
        _ if is_accented(letter) => among(ACCENTED, dice).map(|new| in_case_of(letter, new)),
        // Every block of 128 has one width. Cyrillic's second half is letters that few languages use.
        _ => {
            let (first, count) =
                if matches!(letter, 'А'..='я') { (0x410, 64) } else { (letter as u32 & !0x7f, 128) };
            let neighbours = std::iter::repeat_with(|| char::from_u32(first + dice.below(count) as u32));
            neighbours.take(256).flatten().find(|new| sort(*new) == sort(letter))
        }
    };
    new.unwrap_or(letter)
}

pub fn is_accented(letter: char) -> bool {
    matches!(letter, '\u{c0}'..='\u{24f}') && letter.is_alphabetic()
}

pub fn in_case_of(model: char, letter: char) -> char {
    if model.is_uppercase() { letter.to_uppercase().next().unwrap_or(letter) } else { letter }
}

/// For bytes that are not text.
pub fn bytes(key: &Key, value: &[u8]) -> Vec<u8> {
    let mut dice = key.dice("bytes", value);
    value
        .iter()
        .enumerate()
        .map(|(at, byte)| match at {
            0 => byte ^ (1 + dice.below(255)) as u8,
            _ => dice.below(256) as u8,
        })
        .collect()
}
