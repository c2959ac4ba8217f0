//! Names, street addresses and email addresses.

use std::sync::LazyLock;

use regex::Regex;

use super::Finding;
use crate::Kind;
use crate::field::{Hint, meaning};
use crate::letters::{count_digits, is_capitalised, is_han, is_spelling, leading, runs, trailing};
use crate::words::{
    self, ADDRESS_WORDS, COMMON, GIVEN, GIVEN_ZH, GOODS, PARTICLES, TITLES, surname_length_zh,
};

const MOST_NAME_WORDS: usize = 4;

pub fn emails(text: &str, found: &mut Vec<Finding>) {
    for (at, _) in text.match_indices('@') {
        let in_local =
            |letter: char| is_spelling(letter) || letter.is_ascii_digit() || "._+-'".contains(letter);
        let local = trailing(&text[..at], 64, in_local).trim_start_matches(['.', '\'', '+', '-']);
        let in_domain =
            |letter: char| is_spelling(letter) || letter.is_ascii_digit() || ".-".contains(letter);
        let domain = leading(&text[at + 1..], in_domain).trim_end_matches(['.', '-']);
        // Neither `logo@2x.png`, `module@v1.2.3` nor `git@host.example:path` is anyone's.
        let is_domain = domain.rsplit_once('.').is_some_and(|(_, last)| {
            last.len() >= 2
                && last.chars().all(char::is_alphabetic)
                && !["png", "jpg", "svg", "webp"].contains(&last)
        });
        let is_password = trailing(&text[..at - local.len()], 80, |letter| !" /".contains(letter));
        let is_password =
            is_password.ends_with(':') && text[..at - local.len() - is_password.len()].ends_with("//");
        if !local.is_empty() && local != "git" && is_domain && !is_password {
            found.push(Finding { range: at - local.len()..at + 1 + domain.len(), kind: Kind::Email });
            found.extend(text[..at - local.len()].strip_suffix(" <").and_then(display_name));
        }
    }
}

/// The name in `Ysolde Quintanilla <…>`.
fn display_name(before: &str) -> Option<Finding> {
    let before = before.trim_end_matches('"');
    let words = trailing(before, 64, |letter| in_name(letter) || is_han(letter) || letter == ' ');
    let mut endings = runs(words, |letter| letter != ' ').map(|word| &words[word.start..]);
    let name = endings.find(|name| is_name(name))?;
    Some(Finding { range: before.len() - name.len()..before.len(), kind: Kind::Name })
}

fn in_name(letter: char) -> bool {
    is_spelling(letter) || "'’-".contains(letter)
}

/// The capitalised words, or the Chinese name, that the text starts with.
pub fn leading_name(text: &str) -> Option<&str> {
    if text.starts_with(is_han) {
        let run = leading(text, is_han);
        return Some(if run.len() <= 12 { run } else { &run[..surname_length_zh(run).max(3) + 6] });
    }
    let (mut start, mut end) = (0, None);
    for _ in 0..MOST_NAME_WORDS {
        let word = leading(&text[start..], in_name).trim_end_matches(['\'', '’', '-']);
        let after = &text[start + word.len()..];
        let word = word.strip_suffix("'s").or(word.strip_suffix("’s")).unwrap_or(word);
        let is_next_label = start > 0 && after.starts_with([':', '=']) && meaning(word).hint != Hint::None;
        let is_initial = word.len() == 1 && after.starts_with(". ");
        if word.starts_with(char::is_uppercase) && !is_next_label {
            end = Some(start + word.len());
        } else if !PARTICLES.has(word) || start == 0 {
            break;
        }
        start += word.len() + usize::from(is_initial || TITLES.has(word) && after.starts_with(". "));
        if !text[start..].starts_with(' ') {
            break;
        }
        start += 1;
    }
    end.map(|end| &text[..end])
}

/// Whether a whole value has the shape of a name.
pub fn is_name(value: &str) -> bool {
    if value.starts_with(is_han) {
        let surname = surname_length_zh(value);
        let is_foreign = value.contains('·') && value.chars().all(|letter| is_han(letter) || letter == '·');
        return is_foreign
            || surname > 0 && value.chars().all(is_han) && matches!(value.len() - surname, 3 | 6);
    }
    let words = || value.split(' ');
    match value.split_once(", ") {
        Some((family, given)) => leading_name(family) == Some(family) && GIVEN.has(given),
        None if words().next().is_some_and(|first| GIVEN.has(first)) => {
            words().count() <= MOST_NAME_WORDS && value.chars().all(|it| in_name(it) || " .".contains(it))
        }
        None => {
            leading_name(value) == Some(value)
                && words().count() > 1
                && words().any(is_capitalised)
                && words()
                    .next()
                    .is_some_and(|first| !COMMON.has(first) || words().all(|it| !is_business(it)))
                && !words().all(|word| COMMON.has(word))
                && !words().next_back().is_some_and(is_business)
        }
    }
}

fn is_business(word: &str) -> bool {
    static ENDINGS: LazyLock<Vec<&str>> = LazyLock::new(|| words::list("goods_ending").collect());
    let has_ending = |ending: &&str| word.len() > ending.len() + 3 && word.ends_with(ending);
    GOODS.has(word) || ENDINGS.iter().any(has_ending) || meaning(word).hint == Hint::Business
}

/// A well-known given name and the capitalised words after it, or whatever follows a title.
pub fn names(text: &str, found: &mut Vec<Finding>) {
    let mut end = 0;
    for word in runs(text, in_name) {
        let first = &text[word.clone()];
        let is_initial = || {
            let (before, after) = (&text[..word.start], &text[word.end..]);
            first.len() == 1
                && after.starts_with(". ")
                && ["by ", "for ", "from ", "to ", "with "].iter().any(|it| before.ends_with(it))
        };
        if word.start < end || !is_capitalised(first) && !is_initial() {
            continue;
        }
        let is_titled = TITLES.has(first);
        let after = text[word.end..].strip_prefix('.').unwrap_or(&text[word.end..]);
        let start = match after.strip_prefix(' ') {
            Some(rest) if is_titled => text.len() - rest.len(),
            _ if GIVEN.has(first) || is_initial() => word.start,
            _ => continue,
        };
        let Some(name) = leading_name(&text[start..]) else { continue };
        let last = name.rsplit(' ').next().unwrap_or(name);
        let is_greeted =
            || ["Hi ", "Hello ", "Hello, ", "Thanks, "].iter().any(|it| text[..start].ends_with(it));
        let is_name = match is_titled {
            true => !TITLES.has(last) && (first != "Dear" || !COMMON.has(last)),
            false if name == first => name == text || is_greeted(),
            false => !ADDRESS_WORDS.has(last) && (!is_business(last) || COMMON.has(last)),
        };
        if is_name {
            end = start + name.len();
            found.push(Finding { range: start..end, kind: Kind::Name });
        }
    }
}

/// A surname and characters that are usual in given names: alone, after a role, or before a title.
pub fn names_zh(text: &str, found: &mut Vec<Finding>) {
    static TITLES_ZH: LazyLock<Vec<&str>> = LazyLock::new(|| words::list("title_zh").collect());
    static CUES: LazyLock<Vec<&str>> = LazyLock::new(|| words::list("before_name_zh").collect());
    for run in runs(text, is_han) {
        for start in run.clone().step_by(3) {
            let (before, rest) = (&text[run.start..start], &text[start..run.end]);
            let surname = surname_length_zh(rest);
            if surname == 0 {
                continue;
            }
            let given =
                rest[surname..].chars().take(2).take_while(|letter| GIVEN_ZH.contains(letter)).count();
            let length = surname + 3 * given;
            let follows_role = || {
                let role = trailing(before, 3, is_han);
                meaning(role).hint.kind() == Some(Kind::Name) || CUES.iter().any(|it| role.ends_with(it))
            };
            let is_titled = TITLES_ZH.iter().any(|title| rest[length..].starts_with(title));
            if is_titled || given > 0 && (length == run.len() || surname == 6 || follows_role()) {
                found.push(Finding { range: start..start + length, kind: Kind::Name });
            }
        }
    }
}

pub fn streets(text: &str, found: &mut Vec<Finding>) {
    static STREET: LazyLock<Regex> = LazyLock::new(|| {
        let english = r"(?-u:\b)[0-9]{1,5}[A-Za-z]? (?:(?:[A-Z][a-z']*\.?|[0-9]{1,3}(?:st|nd|rd|th)) ){1,3}(?:Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Dr|Boulevard|Blvd|Way|Court|Ct|Place|Square|Terrace|Crescent|Close|Highway|Parkway)(?-u:\b)(?:\.?,? (?:Apt|Apartment|Suite|Unit|Flat)\.? ?[0-9]+[A-Z]?)?";
        let chinese = r"[一-鿿]{2}(?:路|街|大道|巷|胡同|小区|花园|公寓|村)(?: ?[0-9]{1,5} ?(?:号楼|号院|号|弄|栋|幢|单元|室|层|楼))+";
        Regex::new(&format!(r"{english}|{chinese}|P\.? ?O\.? Box [0-9]+")).expect("the pattern is valid")
    });
    found.extend(STREET.find_iter(text).map(|street| Finding { range: street.range(), kind: Kind::Address }));
}

/// Whether a value under `address` is one to live at, and not a server's or a wallet's.
pub fn is_address(value: &str) -> bool {
    let has_word = || runs(value, is_spelling).any(|word| word.len() >= 4);
    match value.contains(is_han) {
        true => value.contains(['路', '街', '巷', '村', '号', '室', '栋', '楼']),
        false if value.contains([':', '@', '=']) || !value.contains(' ') => false,
        false => {
            has_word()
                && (count_digits(value) > 0
                    || value.split([' ', ',']).skip(1).any(|it| ADDRESS_WORDS.has(it)))
        }
    }
}
