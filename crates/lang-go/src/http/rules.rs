//! Reads the `binding` and `validate` tags of go-playground's validator.

use ir::{Const, Field, Kind, Rule};

const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const DIGITS: &str = "1234567890";

/// The validators of a format, and text in it.
const FORMATS: &[(&str, &str)] = &[
    ("email", "ada@example.com"),
    ("url uri http_url https_url", "https://example.com/orders"),
    ("uuid uuid4 uuid_rfc4122 uuid4_rfc4122", "3f2b8c1e-7d4a-4e6b-9a15-0c8d2e7f6b31"),
    ("ip ipv4 ip_addr ip4_addr", "192.0.2.1"),
    ("ipv6", "2001:db8::1"),
    ("cidr cidrv4", "192.0.2.0/24"),
    ("hostname fqdn hostname_rfc1123", "example.com"),
    ("hostname_port", "example.com:8080"),
    ("e164", "+12025550143"),
    ("hexcolor iscolor", "#336699"),
    ("base64 base64url", "aGVsbG8="),
    ("json", "{}"),
    ("boolean", "true"),
    ("semver", "1.2.3"),
    ("timezone", "UTC"),
    ("latitude longitude", "48.85"),
    ("iso3166_1_alpha2 country_code", "DE"),
    ("iso3166_1_alpha3", "DEU"),
    ("iso4217", "EUR"),
    ("bcp47_language_tag", "en-US"),
];

/// The value of one key of a field's tag.
pub fn tag<'a>(field: &'a Field, key: &str) -> Option<&'a str> {
    let mut rest = &*field.tag;
    loop {
        let (name, after) = rest.trim_start().split_once(":\"")?;
        let (value, after) = after.split_once('"')?;
        if name == key {
            return Some(value);
        }
        rest = after;
    }
}

/// What a field's validators are, separated by commas.
pub fn validators(field: &Field) -> &str {
    tag(field, "binding").or(tag(field, "validate")).unwrap_or_default()
}

/// Those of a collection itself, and those of its elements.
pub fn split_at_dive(validators: &str) -> (&str, &str) {
    validators.split_once("dive").unwrap_or((validators, ""))
}

/// `None` if any ordinary value of the kind will do.
pub fn rule(name: &str, validators: &str, kind: &Kind) -> Option<Rule> {
    let mut rule = Rule::default();
    let constant = |text: &str| match kind {
        Kind::Text => Some(Const::Text(text.into())),
        Kind::Int { .. } => text.parse().ok().map(Const::Int),
        Kind::Float { .. } => text.parse().ok().map(Const::Float),
        Kind::Bool => text.parse().ok().map(Const::Bool),
        _ => None,
    };
    for validator in split_at_dive(validators).0.split(',').filter_map(|it| it.split('|').next()) {
        let (validator, argument) = validator.split_once('=').unwrap_or((validator, ""));
        let number = argument.parse::<f64>().ok();
        let (above, below) = (number.map(|it| it.ceil() as i128), number.map(|it| it.floor() as i128));
        match (validator, kind) {
            ("required", Kind::Bool) => rule.choices = vec![Const::Bool(true)],
            ("required", Kind::Int { .. }) => rule.least = rule.least.or(Some(1)),
            ("min" | "gte", _) => rule.least = above,
            ("max" | "lte", _) => rule.most = below,
            ("gt", _) => rule.least = below.map(|it| it.saturating_add(1)),
            ("lt", _) => rule.most = above.map(|it| it.saturating_sub(1)),
            ("len", _) => (rule.least, rule.most) = (above, above),
            // A date's layout is itself a date.
            ("eq" | "datetime" | "startswith" | "endswith" | "contains", _) => {
                rule.choices = Vec::from_iter(constant(argument))
            }
            ("oneof", _) => rule.choices = options(argument).filter_map(constant).collect(),
            ("alpha" | "alphaunicode", _) => rule.alphabet = LETTERS.into(),
            ("alphanum" | "alphanumunicode", _) => rule.alphabet = [DIGITS, LETTERS].concat().into(),
            ("numeric" | "number" | "hexadecimal", _) => rule.alphabet = DIGITS.into(),
            ("lowercase", _) => rule.alphabet = LETTERS[..26].into(),
            ("uppercase", _) => rule.alphabet = LETTERS[26..].into(),
            _ => {
                let format = FORMATS.iter().find(|(names, _)| names.split(' ').any(|it| it == validator));
                rule.choices.extend(format.and_then(|(_, text)| constant(text)));
            }
        }
    }
    // Text may have none of its alphabet to begin with.
    if !rule.alphabet.is_empty() && *kind == Kind::Text {
        rule.least = rule.least.or(Some(rule.most.unwrap_or(3).min(3)));
    }
    // Between two whole numbers there may be only fractions.
    if let (Some(least), Some(most), Kind::Float { .. }) = (rule.least, rule.most, kind)
        && least > most
    {
        rule.choices = vec![Const::Float((least as f64 + most as f64) / 2.0)];
    }
    (rule != Rule::default()).then(|| Rule { name: name.to_owned(), ..rule })
}

/// Words, or phrases in single quotes.
fn options(list: &str) -> impl Iterator<Item = &str> {
    let pieces = list.split('\'').enumerate();
    pieces.flat_map(|(at, piece)| piece.split(move |it| it == ' ' && at % 2 == 0)).filter(|it| !it.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn validators_become_bounds_and_choices() {
        let of = |validators, kind| rule("", validators, &kind).map(|it| (it.least, it.most, it.choices));
        let (int, text) = (Kind::Int { bits: 64, signed: true }, |it: &str| Const::Text(it.into()));
        assert_eq!(of("required", Kind::Text), None);
        assert_eq!(of("required,gt=4,lt=10", int.clone()), Some((Some(5), Some(9), vec![])));
        assert_eq!(of("min=2,dive,max=5", int), Some((Some(2), None, vec![])));
        assert_eq!(of("oneof=red 'dark blue'", Kind::Text).unwrap().2, [text("red"), text("dark blue")]);
        assert_eq!(of("omitempty,email|url", Kind::Text).unwrap().2, [text("ada@example.com")]);
        assert_eq!(of("gt=0,lt=1", Kind::Float { bits: 64 }).unwrap().2, [Const::Float(0.5)]);
    }
}
