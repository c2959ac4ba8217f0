//! What a project adds to the built-in detection, or takes from it: `[masking]` in `pathsmith.toml`.

use regex::Regex;
use serde::Deserialize;

use crate::Kind;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    pub mode: Mode,
    /// Fields that stay as they are, with all that they hold, unless a rule names a field inside.
    pub keep_fields: Vec<FieldPattern>,
    /// Values that stay wherever they are. A domain also stays in email addresses.
    pub keep_values: Vec<String>,
    pub keep_kinds: Vec<Kind>,
    pub rules: Vec<Rule>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// Mask what is found to be personal or secret.
    #[default]
    Detect,
    /// Mask all text and every long number that is not kept.
    Deny,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "WrittenRule")]
pub enum Rule {
    /// Masks all that a field holds.
    Field(FieldPattern, Kind),
    /// Masks each match in any text, or its first group if it has one.
    Pattern(Regex, Kind),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenRule {
    field: Option<FieldPattern>,
    pattern: Option<String>,
    #[serde(default)]
    kind: Kind,
}

impl TryFrom<WrittenRule> for Rule {
    type Error = String;

    fn try_from(rule: WrittenRule) -> Result<Self, String> {
        match (rule.field, rule.pattern) {
            (Some(field), None) => Ok(Self::Field(field, rule.kind)),
            (None, Some(pattern)) => match Regex::new(&pattern) {
                Ok(regex) => Ok(Self::Pattern(regex, rule.kind)),
                Err(error) => Err(format!("the `pattern` of this rule cannot be used: {error}")),
            },
            _ => Err("a rule has either a `field` or a `pattern`".to_owned()),
        }
    }
}

/// The last names on the way to a value, such as `Customer.*Name`. Case, `_` and `-` do not count.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct FieldPattern(Vec<Regex>);

impl TryFrom<String> for FieldPattern {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        // Full-width letters, which a Chinese keyboard may type, would silently match nothing.
        let is_allowed = |letter: char| {
            letter.is_alphanumeric() && !('０'..='ｚ').contains(&letter) || "*_-$@ ".contains(letter)
        };
        let name = |name: &str| {
            if name.trim().is_empty() || !name.chars().all(is_allowed) {
                return Err("a field is names joined by dots, such as `Customer.Nick` or `*Ref`, with no full-width letters".to_owned());
            }
            let letters = name.chars().filter(|letter| !"_- ".contains(*letter)).map(|letter| match letter {
                '*' => ".*".to_owned(),
                _ => regex::escape(letter.encode_utf8(&mut [0; 4])),
            });
            let letters = letters.collect::<Vec<_>>().join("[-_ ]*");
            Regex::new(&format!("(?i)^[-_ ]*{letters}[-_ ]*$")).map_err(|error| error.to_string())
        };
        written.split('.').map(name).collect::<Result<_, _>>().map(Self)
    }
}

impl FieldPattern {
    /// `names` go from the innermost outwards.
    pub fn matches<'a>(&self, mut names: impl Iterator<Item = &'a str>) -> bool {
        self.0.iter().rev().all(|pattern| names.next().is_some_and(|name| pattern.is_match(name)))
    }
}
