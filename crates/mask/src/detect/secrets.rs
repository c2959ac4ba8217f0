//! Tokens, keys and the passwords in connection strings.

use std::sync::LazyLock;

use regex::Regex;

use super::{Census, Finding};
use crate::Kind;
use crate::letters::{count_digits, runs, trailing};
use crate::words::TOKEN_PREFIXES;

const SHORTEST: usize = 12;

static SECRET: LazyLock<Regex> = LazyLock::new(|| {
    let prefixes: Vec<_> = TOKEN_PREFIXES.iter().map(|prefix| regex::escape(prefix)).collect();
    let forms = [
        &format!(r"\b(?:{})[\w-]{{12,}}", prefixes.join("|")),
        r"\beyJ[\w-]{8,}\.[\w-]{4,}\.[\w-]*",
        r"\b(?:[Bb]earer|Basic) [\w.~+/-]{8,}=*",
        r"-----BEGIN [A-Z ]*PRIVATE KEY-----[\w\s+/=]+",
        r"\$(?:2[abxy]|argon2id?|scrypt|6)\$[\w$=,./+]{20,}",
    ];
    Regex::new(&format!("(?-u){}", forms.join("|"))).expect("the pattern is valid")
});

pub fn find(text: &str, census: Census, found: &mut Vec<Finding>) {
    if text.len() < SHORTEST {
        return;
    }
    for secret in SECRET.find_iter(text) {
        let lead = match secret.as_str() {
            key if key.starts_with('-') => key.find("KEY-----").map_or(0, |at| at + "KEY-----".len()),
            other => other.find(' ').map_or(0, |space| space + 1),
        };
        let value = secret.as_str()[lead..].trim_end_matches('.');
        let is_prose =
            value.chars().skip(1).all(|letter| letter.is_ascii_lowercase() || "_-".contains(letter));
        let is_constant =
            value.chars().all(|letter| letter.is_ascii_uppercase() || letter == '_') && value.contains('_');
        if !is_prose && !is_constant {
            let start = secret.start() + lead;
            let kind = if value.starts_with('$') { Kind::Password } else { Kind::Token };
            found.push(Finding { range: start..start + value.len(), kind });
        }
    }
    if census.has_at && census.colons > 0 {
        credentials(text, found);
    }
}

/// `scheme://user:password@host`, MySQL's `user:password@tcp(host)`, and Oracle's `user/password@host`.
fn credentials(text: &str, found: &mut Vec<Finding>) {
    for (at, _) in text.match_indices('@') {
        let word = trailing(&text[..at], 256, |letter| !letter.is_whitespace() && letter != '"');
        let is_mysql = ["@tcp(", "@unix(", "@/"].iter().any(|start| text[at..].starts_with(start));
        let password = match word.rsplit_once("://") {
            _ if word.contains("jdbc:oracle:") => word.split_once('/').map(|it| it.1),
            // After a port there is a path, which may have an `@` of its own.
            Some((_, both)) => both
                .split_once(':')
                .filter(|(user, _)| !user.contains('/'))
                .map(|it| it.1)
                .filter(|it| it.split_once('/').is_none_or(|(port, _)| port.parse::<u16>().is_err())),
            None => word.split_once(':').filter(|_| is_mysql).map(|it| it.1),
        };
        if let Some(password) = password.filter(|it| !it.is_empty()) {
            found.push(Finding { range: at - password.len()..at, kind: Kind::Password });
        }
    }
}

pub fn is_jwt(value: &str) -> bool {
    value.starts_with("eyJ") && value.matches('.').count() == 2
}

/// Whether a value under a name such as `token` is a secret, and not a lexer's token or a list of cookies.
pub fn may_be_token(value: &str) -> bool {
    let body = value.trim_end_matches('=');
    let has_words_only = || runs(body, char::is_alphabetic).all(|word| word.len() < 16) && !is_random(body);
    body.len() >= 8
        && body.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.~+/%:|$!*".contains(&byte))
        && (count_digits(body) > 0 || !has_words_only())
        && (body.contains(char::is_alphabetic) || body.len() >= 12)
}

/// Whether capitals, small letters and digits alternate as they do by chance, and not in `camelCase2`.
pub fn is_random(value: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_uppercase(), byte.is_ascii_lowercase());
    let bytes = value.as_bytes();
    let changes = bytes.windows(2).filter(|pair| class(&pair[0]) != class(&pair[1])).count();
    let share =
        |test: fn(&u8) -> bool| bytes.iter().filter(|byte| test(byte)).count() * 100 / bytes.len().max(1);
    changes * 100 >= bytes.len() * 42
        && share(u8::is_ascii_uppercase) >= if count_digits(value) > 0 { 22 } else { 33 }
        && share(u8::is_ascii_lowercase) >= 15
}
