//! Values that the text itself names: `password=…`, `"phone": "…"`, `<surname>…<`, `收件人：…`.

use std::ops::Range;

use super::people::leading_name;
use crate::Kind;
use crate::field::{Hint, meaning};
use crate::letters::{is_han, leading, trailing};
use crate::words::COMMON;

/// In bytes.
const LONGEST_VALUE: usize = 16 << 10;
const LONGEST_TAG: usize = 400;
/// What XML, `toString` and `%v` put before a value.
const WRAPPERS: [&str; 3] = ["<![CDATA[", "Optional[", "["];

/// What the last words of `before` say of whatever follows them.
pub fn hint_before(before: &str) -> Hint {
    let in_label = |letter: char| letter.is_alphanumeric() || "_-".contains(letter);
    let last = trailing(before, 24, in_label);
    if !last.contains(char::is_alphabetic) {
        return Hint::None;
    }
    // As in `first name` and `card number`.
    let earlier = before[..before.len() - last.len()].strip_suffix(' ').map(|it| trailing(it, 16, in_label));
    let both = earlier.map(|earlier| meaning(&before[before.len() - last.len() - 1 - earlier.len()..]).hint);
    match (both, meaning(last)) {
        (Some(hint), _) if hint != Hint::None => hint,
        (_, last) if last.is_bare_name => Hint::Maybe(Kind::Name),
        (_, last) => last.hint,
    }
}

fn last_word(text: &str) -> &str {
    trailing(text, 64, |letter| letter.is_alphanumeric() || "_-".contains(letter))
}

/// The tag that is open at the end of `before`, without its bracket.
fn open_tag(before: &str) -> Option<&str> {
    let tag = trailing(before, LONGEST_TAG, |letter| !"<>".contains(letter));
    (before[..before.len() - tag.len()].ends_with('<') && tag.starts_with(char::is_alphabetic)).then_some(tag)
}

/// The value of its attribute `name` or `key`.
fn given_name(tag: &str) -> Option<&str> {
    let after = [" name=", " key=", " Name="].iter().find_map(|attribute| tag.split_once(attribute))?.1;
    after.get(1..)?.split(['"', '\'']).next()
}

/// The texts that may end in the label of what follows a mark, the most telling first.
fn labels<'t>(before: &'t str, mark: &str) -> [Option<&'t str>; 2] {
    let label = &before[..before.len() - trailing(before, 4, |letter| " \"'\\]".contains(letter)).len()];
    match mark {
        ">" => {
            let tag = open_tag(before).filter(|tag| !tag.ends_with('/'));
            [tag.and_then(given_name), tag.and_then(|tag| tag.split_whitespace().next())]
        }
        "=" if last_word(label) == "value" => [open_tag(before).and_then(given_name), Some(label)],
        _ => [Some(label), None],
    }
}

/// Offers each labelled value, with what its label says, unless it lies in one that was taken. `ruled` is what the
/// project's rules say of a name. In a cookie, `unnamed` is what any other label says.
pub fn labelled(
    text: &str,
    unnamed: Hint,
    ruled: impl Fn(&str) -> Option<Hint>,
    mut take: impl FnMut(Range<usize>, Hint) -> bool,
) {
    let marks = text.match_indices([':', '=', '>', '：', '是', '为']).chain(text.match_indices(" is "));
    let value = |(at, mark): (usize, &str)| {
        let labels = labels(&text[..at], mark).into_iter().flatten();
        let mut hints = labels.map(|label| ruled(last_word(label)).unwrap_or_else(|| hint_before(label)));
        let hint = hints.find(|hint| *hint != Hint::None).unwrap_or(unnamed);
        let kind = hint.kind()?;
        let rest = text[at + mark.len()..].trim_start_matches(' ');
        let wrapper = WRAPPERS.iter().find_map(|wrapper| rest.strip_prefix(wrapper));
        let rest = wrapper.filter(|_| mark != ">" || rest.starts_with('<')).unwrap_or(rest);
        let scheme =
            ["token ", "Token "].iter().find_map(|it| rest.strip_prefix(it)).filter(|_| kind == Kind::Token);
        let rest = scheme.unwrap_or(rest);
        let start = text.len() - rest.len();
        let rest = &rest[..(0..=LONGEST_VALUE.min(rest.len())).rfind(|end| rest.is_char_boundary(*end))?];
        if mark == ">" {
            open_tag(&text[..at])?;
            return Some((
                start..start + rest.find(if text[..start].ends_with("CDATA[") { "]]>" } else { "<" })?,
                hint,
            ));
        }
        if let Some(quote) = ["\"", "'", "\\\""].into_iter().find(|quote| rest.starts_with(quote)) {
            let start = start + quote.len();
            return Some((start..start + quoted(&rest[quote.len()..], quote), hint));
        }
        let value = bare(rest, kind, mark == "=");
        // After a colon there is as often a complaint about the value: `password: too short`.
        let is_last = rest[value.len()..].chars().next().is_none_or(|next| next != ' ');
        let is_plainly_value = match kind {
            _ if matches!(hint, Hint::Ruled(_)) => true,
            Kind::Token if scheme.is_some() => value.contains(|it: char| it.is_ascii_digit()),
            Kind::Name => {
                mark == "="
                    || value.starts_with(|it: char| !it.is_lowercase()) && mark.starts_with([':', '：'])
            }
            Kind::Password => mark == "=" || is_last && !COMMON.has(value) && !value.contains(is_han),
            _ => mark == "=",
        };
        Some((start..start + value.len(), if is_plainly_value { hint } else { hint.weakened() }))
    };
    let mut taken = 0..0;
    for mark in marks {
        if !taken.contains(&mark.0)
            && let Some((range, hint)) = value(mark)
            && take(range.clone(), hint)
        {
            taken = range;
        }
    }
}

/// The length up to the closing quote, or to the end if the text was cut short.
fn quoted(rest: &str, quote: &str) -> usize {
    let is_escaped = |at: usize| trailing(&rest[..at], 16, |letter| letter == '\\').len() % 2 == 1;
    rest.match_indices(quote).map(|(at, _)| at).find(|at| !is_escaped(*at)).unwrap_or(rest.len())
}

/// A value with no quotes to show where it ends.
fn bare(rest: &str, kind: Kind, is_assigned: bool) -> &str {
    let ends_all = |letter: char| letter.is_control() || "&;|\"<>{}[]，；。、".contains(letter);
    let word = leading(rest, |letter| !ends_all(letter) && !" ,'()".contains(letter));
    let value = match kind {
        Kind::Name if !word.contains(['%', '+', '@']) => leading_name(rest).unwrap_or(word),
        Kind::Address => {
            let line = leading(rest, |letter| !ends_all(letter) && (letter != ',' || !is_assigned));
            // The next label is no part of it.
            line.find([':', '=', '：'])
                .map_or(line, |mark| line[..mark].rsplit_once(' ').map_or("", |it| it.0))
        }
        Kind::Phone | Kind::Card | Kind::NationalId | Kind::Account => {
            let spaced = leading(rest, |letter| letter.is_ascii_digit() || " -+()".contains(letter));
            let spaced = spaced.trim_end_matches(|letter: char| !letter.is_ascii_digit());
            if spaced.len() > word.len() { spaced } else { leading(word, |letter| !is_han(letter)) }
        }
        Kind::Password if is_assigned && !word.starts_with(is_han) => assigned_password(rest, ends_all),
        Kind::Password | Kind::Token if !word.starts_with(is_han) => leading(word, |letter| !is_han(letter)),
        _ => word,
    };
    value.trim_end_matches([' ', '.', ',', ':'])
}

/// It may hold brackets, and in a connection string spaces.
fn assigned_password(rest: &str, ends_all: impl Fn(char) -> bool) -> &str {
    let setting = leading(rest, |letter| !ends_all(letter) && !is_han(letter) && !"=,'".contains(letter));
    if rest[setting.len()..].starts_with(';') {
        return setting;
    }
    let word = leading(rest, |letter| !ends_all(letter) && !is_han(letter) && !" ,'".contains(letter));
    let mut depth = 0;
    let unopened = word.find(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth < 0
    });
    &word[..unopened.unwrap_or(word.len())]
}
