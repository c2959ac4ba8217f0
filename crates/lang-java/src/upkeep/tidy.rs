//! Keeps a changed file's imports and names in order.

use api::edited;
use api::upkeep::{Member, MemberKind, Mismatch};

use super::members::members;
use crate::text::Text;

const LONGEST_IN_NAME: usize = 24;

/// `None` for a class that needs no import in this package.
pub(super) fn import_of(class: &str, package: &str) -> Option<String> {
    let (home, _) = class.rsplit_once('.')?;
    (home != package && home != "java.lang").then(|| format!("import {class};"))
}

/// For one of JUnit's assertions, from the class that the file has its others from.
pub(super) fn static_import_of(source: &str, assertion: &str) -> Option<String> {
    let line = source
        .lines()
        .find(|line| line.starts_with("import static org.junit") && line.contains(".assert"))?;
    assertion
        .starts_with("assert")
        .then(|| format!("{}.{assertion};", line.rsplit_once('.').unwrap_or_default().0))
}

/// It goes beside the import that is most like it, in order.
pub(super) fn importing(source: &str, import: &str) -> String {
    let imports: Vec<Member> =
        members(source).into_iter().filter(|it| it.kind == MemberKind::Import).collect();
    let is_static = |import: &str| import.starts_with("import static ");
    let simple = import.trim_end_matches(';').rsplit('.').next().unwrap_or_default();
    let akin = || imports.iter().filter(|it| is_static(&it.name) == is_static(import));
    let shared = |it: &Member| it.name.bytes().zip(import.bytes()).take_while(|(a, b)| a == b).count();
    let (before, after) = (akin().rfind(|it| *it.name < *import), akin().find(|it| *it.name > *import));
    let (at, code) = match (before, after, imports.first().zip(imports.last())) {
        _ if imports.iter().any(|it| it.handle == simple) => return source.to_owned(),
        (Some(before), after, _) if after.is_none_or(|after| shared(before) >= shared(after)) => {
            (before.range.end, format!("\n{import}"))
        }
        (_, Some(after), _) => (after.range.start, format!("{import}\n")),
        (.., Some((first, _))) if is_static(import) => (first.range.start, format!("{import}\n\n")),
        (.., Some((_, last))) => (last.range.end, format!("\n\n{import}")),
        (.., None) => {
            let text = Text::new(source);
            let end = text.indices().find(|at| text.word(*at) == ";").filter(|_| text.word(0) == "package");
            (end.map_or(0, |end| text.bytes(end..end + 1).end), format!("\n\n{import}\n"))
        }
    };
    edited(source, vec![(at..at, code)])
}

/// A value as a name tells of it.
fn in_words(value: &str) -> String {
    let bare = match value.trim_end_matches('L') {
        "0" => "zero",
        "\"\"" => "empty",
        _ if value.contains('"') => value.split('"').nth(1).unwrap_or_default(),
        _ if value.starts_with(char::is_uppercase) => value.rsplit('.').next().unwrap_or_default(),
        number => number,
    };
    let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..].to_lowercase();
    let bare = bare.strip_prefix('-').map_or(bare.to_owned(), |rest| format!("minus {rest}"));
    bare.split(|it: char| !it.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(capitalised)
        .collect()
}

pub(super) fn retitled(name: &str, mismatch: &Mismatch) -> Option<String> {
    let (old, new) = (in_words(&mismatch.was.text), in_words(&mismatch.now.text));
    let new = if new.is_empty() || new.len() > LONGEST_IN_NAME { "Value" } else { &new };
    ["returns", "Returns", "Return"].into_iter().filter(|_| !old.is_empty()).find_map(|verb| {
        let (before, after) = name.split_once(&format!("{verb}{old}"))?;
        let is_whole = after.is_empty() || after.starts_with('_') || after.starts_with("When");
        is_whole.then(|| format!("{before}{verb}{new}{after}"))
    })
}
