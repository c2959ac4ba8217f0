//! Text that matches a regular expression.

use rand::Rng;
use rand::seq::IndexedRandom;
use regex_syntax::hir::{Class, Hir, HirKind};

const MOST_BYTES: usize = 400;

/// The pattern that the text spells, if it looks meant as one.
pub fn parse(text: &[u8]) -> Option<Hir> {
    let text = std::str::from_utf8(text).ok()?;
    let looks_meant = ["\\d", "\\w", "\\s", "]+", "]*", "]{", "]?", ")?", "(?", ".*", ".+"]
        .iter()
        .any(|mark| text.contains(mark))
        || text.len() > 2 && (text.starts_with('^') || text.ends_with('$'));
    looks_meant.then(|| regex_syntax::ParserBuilder::new().nest_limit(50).build().parse(text).ok())?
}

pub fn sample(pattern: &Hir, random: &mut impl Rng, out: &mut Vec<u8>) {
    if out.len() > MOST_BYTES {
        return;
    }
    match pattern.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => out.extend(&literal.0),
        HirKind::Class(Class::Bytes(class)) => {
            out.extend(class.ranges().choose(random).map(|range| range.start()))
        }
        HirKind::Class(Class::Unicode(class)) => {
            let belongs = |character: &char| {
                class.iter().any(|range| (range.start()..=range.end()).contains(character))
            };
            // Digits come up most, since text that is parsed further so often has to be a number.
            let kinds = [['0', '9'], ['0', '3'], ['a', 'z'], ['A', 'Z'], [' ', '~']];
            let mut tries = std::iter::repeat_with(|| {
                let [low, high] = kinds[random.random_range(0..kinds.len())];
                random.random_range(low..=high)
            });
            let character = tries.by_ref().take(40).find(belongs).or_else(|| (' '..='~').find(belongs));
            let character = character.or_else(|| class.iter().next().map(|range| range.start()));
            out.extend(character.map(String::from).unwrap_or_default().bytes());
        }
        HirKind::Repetition(repetition) => {
            let most = repetition
                .max
                .unwrap_or(u32::MAX)
                .min(repetition.min + *[1, 1, 2, 3].choose(random).unwrap_or(&1));
            for _ in 0..random.random_range(repetition.min..=most).min(MOST_BYTES as u32) {
                sample(&repetition.sub, random, out);
            }
        }
        HirKind::Capture(capture) => sample(&capture.sub, random, out),
        HirKind::Concat(parts) => parts.iter().for_each(|part| sample(part, random, out)),
        HirKind::Alternation(options) => {
            options.choose(random).into_iter().for_each(|option| sample(option, random, out))
        }
    }
}
