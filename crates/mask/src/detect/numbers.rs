//! Cards, phones, national ids, IBANs and IP addresses.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::ops::Range;
use std::sync::LazyLock;

use super::labels::hint_before;
use super::{Finding, fitting};
use crate::field::Hint;
use crate::letters::{digits, leading, number, runs, stands_alone, trailing};
use crate::{Kind, checksum, words};

const MOST_GROUPS: usize = 6;
const MOST_DIGITS: usize = 19;

/// Groups of digits that may be one number.
struct Candidate<'a> {
    text: &'a str,
    range: Range<usize>,
    digits: &'a [u8],
    sizes: &'a [usize],
}

pub fn find(text: &str, hint: Hint, found: &mut Vec<Finding>) {
    let groups: Vec<_> = runs(text, |letter| letter.is_ascii_digit()).collect();
    let mut first = 0;
    while first < groups.len() {
        let (taken, finding) = longest_number(text, &groups[first..], hint).unzip();
        found.extend(finding);
        first += taken.unwrap_or(1);
    }
}

/// The number that starts with the first group, and how many groups it has.
fn longest_number(text: &str, groups: &[Range<usize>], hint: Hint) -> Option<(usize, Finding)> {
    let (mut all, mut sizes, mut count, mut length) = ([0; MOST_DIGITS], [0; MOST_GROUPS], 0, 0);
    for group in groups.iter().take(MOST_GROUPS) {
        let gap = if count == 0 { " " } else { &text[groups[count - 1].end..group.start] };
        if length + group.len() > MOST_DIGITS
            || !matches!(gap, " " | "-" | "." | ")" | ") " | " (" | "(" | ")-")
        {
            break;
        }
        for (slot, digit) in all[length..].iter_mut().zip(text[group.clone()].bytes()) {
            *slot = digit - b'0';
        }
        sizes[count] = group.len();
        (count, length) = (count + 1, length + group.len());
    }
    let candidate = |count: usize| Candidate {
        text,
        range: groups[0].start..groups[count - 1].end,
        digits: &all[..sizes[..count].iter().sum()],
        sizes: &sizes[..count],
    };
    let by_form = (1..=count).rev().find_map(|count| Some((count, candidate(count).by_form(hint)?)));
    by_form.or_else(|| (count > 0).then(|| Some((count, candidate(count).by_cue()?)))?)
}

impl Candidate<'_> {
    fn written(&self) -> &str {
        &self.text[self.range.clone()]
    }

    fn before(&self) -> &str {
        &self.text[..self.range.start]
    }

    fn by_form(&self, hint: Hint) -> Option<Finding> {
        let Range { mut start, mut end } = self.range;
        let after = &self.text[end..];
        // Not the fraction of a decimal, nor a part of a longer dotted number.
        let is_digit = |letter: char| letter.is_ascii_digit();
        if self.before().strip_suffix('.').is_some_and(|it| it.ends_with(is_digit))
            || after.strip_prefix('.').is_some_and(|it| it.starts_with(is_digit))
        {
            return None;
        }
        let kind = match self.sizes {
            [18] | [6, 8, 4] if checksum::is_resident_id(self.digits) => Kind::NationalId,
            [17] if after.starts_with(['X', 'x']) && checksum::is_resident_id(self.digits) => {
                end += 1;
                Kind::NationalId
            }
            [3, 2, 4] if self.written().matches('-').count() == 2 && self.digits[0] != 9 => Kind::NationalId,
            [13..=19] | [4, 4, 4, 4] | [4, 4, 4, 4, 3] | [4, 6, 4 | 5] if self.is_card() => Kind::Card,
            [..=3, ..=3, ..=3, ..=3] if self.is_ip(hint) => Kind::Ip,
            _ if self.is_phone() => {
                start -= trailing(self.before(), 2, |letter| "+(".contains(letter)).len();
                Kind::Phone
            }
            _ => return None,
        };
        stands_alone(self.text, &(start..end)).then_some(Finding { range: start..end, kind })
    }

    /// As in `call 5550142897` and `卡号6222020200112233`.
    fn by_cue(&self) -> Option<Finding> {
        if self.digits.len() < 7 || self.range.start == 0 || !stands_alone(self.text, &self.range) {
            return None;
        }
        let gap = trailing(self.before(), 3, |letter| " #(".contains(letter));
        let hint = hint_before(&self.before()[..self.range.start - gap.len()]).weakened();
        let is_date = matches!(self.sizes, [4, 2, 2, ..] | [2, 2, 4, ..]);
        let kind = fitting(self.written(), hint).filter(|_| !is_date)?.kind;
        matches!(kind, Kind::Phone | Kind::Card | Kind::NationalId | Kind::Account)
            .then(|| Finding { range: self.range.clone(), kind })
    }

    fn is_card(&self) -> bool {
        let is_issued = matches!(
            (number(&self.digits[..4]), self.digits.len()),
            (4000..=4999, 13 | 16 | 19)
                | (2221..=2720 | 5000..=5899 | 3528..=3589, 16)
                | (3400..=3499 | 3700..=3799, 15)
                | (3000..=3059 | 3600..=3699 | 3800..=3899, 14)
                | (6000..=6999, 16..=19)
        );
        is_issued && checksum::luhn(self.digits) == 0
    }

    fn is_ip(&self, hint: Hint) -> bool {
        let is_version = || {
            let word =
                trailing(self.before().trim_end_matches([' ', '/', '=', ':']), 12, char::is_alphabetic);
            let names_product = self.before().ends_with('/') && word.starts_with(char::is_uppercase);
            hint == Hint::Business || names_product || word.eq_ignore_ascii_case("version")
        };
        // Networks, masks and the machine itself are no one's.
        let is_host = |ip: Ipv4Addr| matches!(ip.octets(), [1..=126 | 128..=223, _, _, 1..=254]);
        self.written().parse().is_ok_and(is_host) && !is_version()
    }

    fn is_phone(&self) -> bool {
        let is_mobile_zh = |digits: &[u8]| matches!(digits, [1, 3..=9, ..]) && digits.len() == 11;
        let is_north_american = |digits: &[u8]| matches!(digits, [2..=9, _, _, 2..=9, ..]);
        let is_dotted = self.written().contains('.');
        match (self.sizes, self.digits) {
            (_, [1..=9, ..]) if self.before().ends_with('+') => {
                (9..=15).contains(&self.digits.len()) && !(is_dotted && self.sizes.len() == 2)
            }
            ([11] | [3, 4, 4], digits) if is_mobile_zh(digits) => true,
            ([11], [0, 7, ..]) => true,
            ([13], [8, 6, rest @ ..]) | ([15], [0, 0, 8, 6, rest @ ..]) => is_mobile_zh(rest),
            ([3, 3, 4], digits) | ([1, 3, 3, 4], [1, digits @ ..]) if is_north_american(digits) => {
                !self.written().contains(' ') || self.written().contains(')')
            }
            // A trunk prefix, as in `020 7946 0958`, `0755-86013388` and `06 12 34 56 78`.
            ([3..=5, 3..=8] | [3..=5, 3 | 4, 3 | 4] | [2, 2, 2, 2, 2], [0, 1..=9, ..]) => {
                (10..=12).contains(&self.digits.len()) && !is_dotted && !self.before().ends_with('-')
            }
            _ => false,
        }
    }
}

pub fn ibans(text: &str, found: &mut Vec<Finding>) {
    static COUNTRIES: LazyLock<Vec<&str>> = LazyLock::new(|| words::list("iban_country").collect());
    for word in runs(text, |letter| letter.is_ascii_alphanumeric()) {
        let [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9', ..] = text.as_bytes()[word.clone()] else {
            continue;
        };
        let rest = &text[word.start..];
        let most =
            rest.bytes().take(43).take_while(|it| matches!(it, b'A'..=b'Z' | b'0'..=b'9' | b' ')).count();
        let is_iban = |end: &usize| {
            (15..=34).contains(&rest[..*end].bytes().filter(|byte| *byte != b' ').count())
                && stands_alone(rest, &(0..*end))
                && checksum::iban(&rest[..*end]) == 1
        };
        let mut ends = runs(&rest[..most], |letter| letter != ' ').map(|group| group.end);
        if let Some(end) = ends.find(is_iban).filter(|_| COUNTRIES.contains(&&rest[..2])) {
            found.push(Finding { range: word.start..word.start + end, kind: Kind::Iban });
        }
    }
}

pub fn ipv6(text: &str, found: &mut Vec<Finding>) {
    for run in runs(text, |letter| letter.is_ascii_hexdigit() || letter == ':') {
        // The colon of `ip:2001:…` or `…:7334: refused` is no part of it.
        let start = run.start + usize::from(leading(&text[run.clone()], |letter| letter == ':').len() == 1);
        let end =
            run.end - usize::from(trailing(&text[start..run.end], 2, |letter| letter == ':').len() == 1);
        let is_host = |ip: Ipv6Addr| matches!(ip.segments(), [0x2000..=0x3fff | 0xfc00..=0xfe80, .., last] if last != 0);
        if end - start >= 7
            && text[start..end].parse().is_ok_and(is_host)
            && !digits(&text[start..end]).is_empty()
            && stands_alone(text, &(start..end))
        {
            found.push(Finding { range: start..end, kind: Kind::Ip });
        }
    }
}
