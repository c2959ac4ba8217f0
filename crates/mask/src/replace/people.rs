//! Replaces names word by word, so that a surname becomes the same one alone, in a full name and in an email.

use std::sync::LazyLock;

use super::numbers::phone;
use super::shape::{in_case_of, is_accented, scramble, wide_like};
use crate::key::Dice;
use crate::letters::{change_runs, is_han, is_spelling};
use crate::words::{self, ADDRESS_WORDS, COMMON, GIVEN, MAIL_DOMAINS, PARTICLES, TITLES, surname_length_zh};
use crate::{Key, Rules};

/// Words by their length.
type Pool = Vec<Vec<String>>;

fn pool(starts: &'static str, ends: &'static str) -> Pool {
    /// Below this, there are names enough with no middle.
    const LONG: usize = 11;
    let (mut pool, ends) = (vec![Vec::new(); 20], words::list(ends).collect::<Vec<_>>());
    for (start, middle) in words::list(starts).flat_map(|start| ["", "en", "ers"].map(|it| (start, it))) {
        let ends =
            ends.iter().filter(|end| middle.is_empty() || start.len() + middle.len() + end.len() >= LONG);
        let words = ends.map(|end| format!("{start}{middle}{end}"));
        words
            .filter(|word| !GIVEN.has(word) && !COMMON.has(word))
            .for_each(|word| pool[word.len()].push(word));
    }
    pool
}

static GIVEN_POOL: LazyLock<Pool> = LazyLock::new(|| pool("given_start", "given_end"));
static FAMILY_POOL: LazyLock<Pool> = LazyLock::new(|| pool("family_start", "family_end"));

/// A name of so many ASCII letters.
fn invent(dice: &mut Dice, length: usize, is_given: bool) -> String {
    /// Fewer would give different people the same name too often.
    const FEWEST: usize = 40;
    let pools =
        if is_given || length < 7 { [&GIVEN_POOL, &FAMILY_POOL] } else { [&FAMILY_POOL, &GIVEN_POOL] };
    match pools.into_iter().find_map(|pool| pool.get(length).filter(|words| words.len() >= FEWEST)) {
        Some(words) => words[dice.below(words.len())].clone(),
        None => {
            (0..length).map(|at| char::from(dice.pick([&b"bdhjklmnrstv"[..], b"aeiou"][at % 2]))).collect()
        }
    }
}

fn word(key: &Key, original: &str) -> String {
    let lower = original.to_lowercase();
    let mut dice = key.dice("name", &lower);
    let mut attempt = || -> String {
        // An accent looks best on a vowel.
        let suits = |plain: &String| {
            original.chars().zip(plain.chars()).all(|(old, new)| !is_accented(old) || "aeiou".contains(new))
        };
        let mut draw = || invent(&mut dice, original.chars().count(), GIVEN.has(&lower));
        let plain = std::iter::repeat_with(&mut draw).take(16).find(suits).unwrap_or_else(draw);
        let dress = |(old, new): (char, char)| match "aeiou".find(new) {
            _ if old.is_ascii() => in_case_of(old, new),
            Some(at) if is_accented(old) => in_case_of(old, "áéíóü".chars().nth(at).unwrap_or(old)),
            _ => wide_like(old, &mut dice),
        };
        original.chars().zip(plain.chars()).map(dress).collect()
    };
    std::iter::repeat_with(&mut attempt)
        .take(64)
        .find(|new| new != original)
        .unwrap_or_else(|| original.into())
}

/// As many characters from the pool, which are not the same ones.
fn drawn(key: &Key, original: &str, pool: &[char]) -> String {
    let mut dice = key.dice("name", original);
    let others = |old: char| std::iter::repeat_with(|| dice.pick(pool)).find(|new| *new != old);
    original.chars().filter_map(others).collect()
}

fn name_zh(key: &Key, name: &str) -> String {
    static SURNAMES: LazyLock<Vec<char>> = LazyLock::new(|| words::letters("surname_zh")[..100].to_vec());
    static COMPOUND: LazyLock<Vec<&str>> = LazyLock::new(|| words::list("compound_surname_zh").collect());
    static GIVEN_NAMES: LazyLock<Vec<char>> = LazyLock::new(|| words::letters("given_pool_zh"));
    static TITLES_ZH: LazyLock<Vec<&str>> = LazyLock::new(|| words::list("title_zh").collect());
    let bare = TITLES_ZH.iter().find_map(|title| name.strip_suffix(title)).unwrap_or(name);
    let (surname, given) = bare.split_at(surname_length_zh(bare));
    let surname = match surname.len() {
        6 => {
            let others: Vec<_> = COMPOUND.iter().copied().filter(|other| *other != surname).collect();
            key.dice("name", surname).pick(&others).to_owned()
        }
        _ => drawn(key, surname, &SURNAMES),
    };
    surname + &drawn(key, given, &GIVEN_NAMES) + &name[bare.len()..]
}

/// A long number in a name is likely to be a phone's, and should become what the phone does.
fn numbers(key: &Key, value: &str) -> String {
    let change = |run: &str| if run.len() == 11 { phone(key, run) } else { scramble(key, run) };
    change_runs(value, char::is_numeric, change)
}

pub fn name(key: &Key, value: &str) -> String {
    let stays =
        |word: &str| word != value && (TITLES.has(word) || PARTICLES.has(word) && !word.starts_with('L'));
    let spelled = change_runs(value, is_spelling, |it| if stays(it) { it.to_owned() } else { word(key, it) });
    numbers(key, &change_runs(&spelled, is_han, |run| name_zh(key, run)))
}

/// A user's name, or an email address up to the `@`.
pub fn handle(key: &Key, value: &str) -> String {
    let spelled = change_runs(value, is_spelling, |it| word(key, it));
    numbers(key, &change_runs(&spelled, is_han, |run| name_zh(key, run)))
}

pub fn email(key: &Key, rules: &Rules, value: &str) -> String {
    let Some((local, domain)) = value.rsplit_once('@') else { return handle(key, value) };
    // A private domain may be a family's name. Its ending, such as `.co.uk`, is not.
    let mut own = domain.rsplit_once('.').map_or(domain, |(own, _)| own);
    if let Some((shorter, "co" | "com" | "org" | "net" | "ac" | "edu" | "gov")) = own.rsplit_once('.') {
        own = shorter;
    }
    let is_kept =
        MAIL_DOMAINS.has(domain) || rules.keep_values.iter().any(|it| it.eq_ignore_ascii_case(domain));
    let new = if is_kept { own.to_owned() } else { handle(key, own) };
    format!("{}@{new}{}", handle(key, local), &domain[own.len()..])
}

pub fn address(key: &Key, value: &str) -> String {
    static MARKS: LazyLock<Vec<char>> = LazyLock::new(|| words::letters("address_mark_zh"));
    static PLACES: LazyLock<Vec<char>> = LazyLock::new(|| words::letters("place_pool_zh"));
    let (region, rest) = value.split_at(region_length_zh(value));
    let stays = |word: &str| ADDRESS_WORDS.has(word) || word.len() <= 2 && !word.contains(char::is_lowercase);
    let rest = change_runs(rest, is_spelling, |it| if stays(it) { it.to_owned() } else { word(key, it) });
    let rest = change_runs(&rest, |it| is_han(it) && !MARKS.contains(&it), |run| drawn(key, run, &PLACES));
    format!("{region}{}", numbers(key, &rest))
}

/// The province, city and district that a Chinese address starts with. Prices of delivery depend on them.
fn region_length_zh(address: &str) -> usize {
    let mut length = 0;
    for marks in [&["省", "自治区"][..], &["市"], &["区", "县"]] {
        let rest = &address[length..];
        let end = marks
            .iter()
            .find_map(|mark| Some(rest.find(mark).filter(|at| (6..=15).contains(at))? + mark.len()));
        let is_region =
            |end: &usize| rest[..*end].chars().all(is_han) && !rest[..*end].contains(['路', '街', '小']);
        length += end.filter(is_region).unwrap_or(0);
    }
    length
}
