//! Makes values that a validator accepts.

use api::Value;
use ir::{Kind, Rule, TypeId};

use super::Factory;
use super::makers::value_of;

/// No rule makes text or a list longer than this.
const LONGEST: i128 = 300;

fn clamp(number: i128, rule: &Rule) -> i128 {
    number.min(rule.most.unwrap_or(i128::MAX)).max(rule.least.unwrap_or(i128::MIN))
}

fn length(current: usize, rule: &Rule) -> usize {
    clamp(current as i128, rule).clamp(0, LONGEST) as usize
}

fn fitted(text: &[u8], rule: &Rule) -> Vec<u8> {
    let is_allowed =
        |byte: &u8| byte.is_ascii() && (rule.alphabet.is_empty() || rule.alphabet.contains(byte));
    let mut text: Vec<u8> = text.iter().copied().filter(is_allowed).collect();
    let filler = if rule.alphabet.is_empty() { &b"1234567890"[..] } else { &rule.alphabet };
    let wanted = length(text.len(), rule);
    text.extend(filler.iter().cycle().take(wanted.saturating_sub(text.len())));
    text.truncate(wanted);
    text
}

impl Factory<'_> {
    /// The values that a rule lists for the type, if one does.
    pub fn valid_choices(&self, ty: TypeId) -> Option<Vec<Value>> {
        let rule = self.scope.program.models.rules.get(&ty).filter(|rule| !rule.choices.is_empty())?;
        Some(rule.choices.iter().map(value_of).collect())
    }

    /// `None` now and then when daring, so that the rule is broken too.
    pub(super) fn obedient(&mut self, rule: &Rule, ty: TypeId, depth: u32) -> Option<Value> {
        if self.dare(0.3) {
            return None;
        }
        if let Some(choice) = self.pick_early(&rule.choices) {
            return Some(value_of(choice));
        }
        Some(match self.scope.program.types.kind(ty) {
            Kind::Text => Value::Text(fitted(&self.text(&rule.name), rule)),
            Kind::Int { .. } => {
                let Value::Int(number) = self.integer(ty, &rule.name) else { return None };
                self.fit(clamp(number, rule), ty)
            }
            Kind::Float { bits } => {
                let Value::Float(number) = self.float(*bits) else { return None };
                let bound = |bound: Option<i128>, none| bound.map_or(none, |it| it as f64);
                Value::float(number.get().min(bound(rule.most, f64::MAX)).max(bound(rule.least, f64::MIN)))
            }
            Kind::Slice(item) => {
                Value::List((0..length(1, rule)).map(|_| self.nested(*item, &rule.name, depth)).collect())
            }
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_cut_padded_and_filtered_to_its_rule() {
        let rule =
            |least, most, alphabet: &str| Rule { least, most, alphabet: alphabet.into(), ..Rule::default() };
        assert_eq!(fitted(b"ada", &rule(Some(5), None, "")), b"ada12");
        assert_eq!(fitted(b"a short note", &rule(None, Some(7), "")), b"a short");
        assert_eq!(fitted(b"A-1001", &rule(Some(6), Some(6), "10")), b"100110");
    }
}
