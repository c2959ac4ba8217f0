//! The word lists in `data/`.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// Each word of a file, with the `[heading]` above it.
pub fn entries(file: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let words = file.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace);
    let mut heading = "";
    words.filter_map(move |word| match word.strip_prefix('[') {
        Some(new) => {
            heading = new.trim_end_matches(']');
            None
        }
        None => Some((heading, word)),
    })
}

pub fn list(heading: &'static str) -> impl Iterator<Item = &'static str> {
    entries(include_str!("../data/words.txt")).filter(move |entry| entry.0 == heading).map(|entry| entry.1)
}

/// A list whose entries are single characters.
pub fn letters(heading: &'static str) -> Vec<char> {
    list(heading).flat_map(str::chars).collect()
}

pub struct Words(FxHashSet<&'static str>);

impl Words {
    /// In any case.
    pub fn has(&self, word: &str) -> bool {
        let mut buffer = [0; 24];
        let Some(lower) = buffer.get_mut(..word.len()) else { return false };
        lower.copy_from_slice(word.as_bytes());
        lower.make_ascii_lowercase();
        str::from_utf8(lower).is_ok_and(|lower| self.0.contains(lower))
    }
}

macro_rules! lists {
    ($($name:ident $heading:literal)*) => {
        $(pub static $name: LazyLock<Words> = LazyLock::new(|| Words(list($heading).collect()));)*
    };
}

lists! {
    ADDRESS_WORDS "address_word"
    COMMON "common"
    COMPOUND_SURNAMES_ZH "compound_surname_zh"
    GIVEN "given"
    GOODS "goods"
    MAIL_DOMAINS "mail_domain"
    PARTICLES "particle"
    PLACEHOLDERS "placeholder"
    SHARED_ACCOUNTS "shared_account"
    TITLES "title"
}

pub static SURNAMES_ZH: LazyLock<FxHashSet<char>> =
    LazyLock::new(|| letters("surname_zh").into_iter().collect());
pub static GIVEN_ZH: LazyLock<FxHashSet<char>> = LazyLock::new(|| letters("given_zh").into_iter().collect());
pub static TOKEN_PREFIXES: LazyLock<Vec<&str>> = LazyLock::new(|| list("token_prefix").collect());

/// How many bytes of a Chinese name are its surname; 0 if it starts with none.
pub fn surname_length_zh(name: &str) -> usize {
    match name.chars().next() {
        _ if name.get(..6).is_some_and(|start| COMPOUND_SURNAMES_ZH.has(start)) => 6,
        Some(first) if SURNAMES_ZH.contains(&first) => 3,
        _ => 0,
    }
}
