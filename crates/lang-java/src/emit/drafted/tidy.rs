//! Brings a draft into one form: its imports, then the members of its class, with no comments.

use std::ops::Range;

use api::edited;

use crate::text::Text;

/// `access` is what the test method must be declared with.
pub(super) fn tidied(draft: &str, access: &str) -> String {
    let bare = without_comments(&draft.replace("\r\n", "\n").replace('\t', "    "));
    let (imports, members) = split(&Text::new(&bare));
    joined(&imports, &with_plain_header(&Text::new(&members), access))
}

pub(super) fn joined(imports: &str, members: &str) -> String {
    format!("{imports}\n\n{members}").trim().to_owned()
}

/// The tokens of each import.
pub(super) fn imports(text: &Text) -> Vec<Range<usize>> {
    let starts = text.outer(text.indices()).filter(|at| text.word(*at) == "import");
    starts
        .filter_map(|start| Some(start..(start..text.indices().end).find(|at| text.word(*at) == ";")? + 1))
        .collect()
}

pub(super) fn end_of_imports(text: &Text) -> usize {
    let first_test = text.tests().first().map_or(usize::MAX, |(mark, _)| *mark);
    imports(text).into_iter().rfind(|import| import.end <= first_test).map_or(0, |last| text.bytes(last).end)
}

/// Sorted, with the static ones first, as in the other tests.
pub(super) fn declarations(mut imports: Vec<String>) -> String {
    imports.sort();
    imports.dedup();
    let (statics, others): (Vec<_>, Vec<_>) =
        imports.into_iter().partition(|it| it.starts_with("import static "));
    joined(&statics.join("\n"), &others.join("\n"))
}

/// Without the imports that a repair has made needless.
pub(super) fn used(imports: &str, members: &Text) -> String {
    let is_used = |import: &&str| {
        let name = import.trim_end_matches(';').rsplit('.').next().unwrap_or_default();
        name == "*" || members.indices().any(|at| members.word(at) == name)
    };
    let all = Text::new(imports);
    declarations(
        self::imports(&all).into_iter().map(|it| all.code(it)).filter(is_used).map(str::to_owned).collect(),
    )
}

/// The imports, and the members. A class that holds the test is unwrapped; those beside it become members.
pub(super) fn split(text: &Text) -> (String, String) {
    let (imports, end) = (imports(text), text.indices().end);
    let clause =
        (text.word(0) == "package").then(|| text.indices().find(|at| text.word(*at) == ";")).flatten();
    let start = imports.last().map_or(clause.map_or(0, |end| end + 1), |last| last.end);
    let holds_test = |open: &usize| text.tests().iter().any(|(mark, _)| text.inside(*open).contains(mark));
    let outer: Vec<usize> = text.outer(start..end).filter(|at| text.word(*at) == "{").collect();
    let members = match outer.iter().position(holds_test) {
        None => dedented(text, start..end),
        Some(class) => {
            let earlier = start..class.checked_sub(1).map_or(start, |before| text.close(outer[before]) + 1);
            let parts = [text.inside(outer[class]), earlier, text.close(outer[class]) + 1..end];
            parts.map(|part| dedented(text, part)).join("\n\n").trim().to_owned()
        }
    };
    (declarations(imports.into_iter().map(|import| text.code(import).to_owned()).collect()), members)
}

fn dedented(text: &Text, tokens: Range<usize>) -> String {
    let indent = text.indent(tokens.start);
    let lines = text.code(tokens).lines().map(|line| line.strip_prefix(indent).unwrap_or(line).trim_end());
    lines.collect::<Vec<_>>().join("\n")
}

fn without_comments(source: &str) -> String {
    let blank = |comment: Range<usize>| {
        let before = source[..comment.start].trim_end_matches(' ');
        match before.ends_with('\n') && source[comment.end..].starts_with('\n') {
            true => (before.len()..comment.end + 1, String::new()),
            false => (comment, " ".to_owned()),
        }
    };
    edited(source, Text::new(source).comments.into_iter().map(blank).collect())
}

/// JUnit would pass over a private or static test, and `@Test(expected = …)` does not say which call throws.
fn with_plain_header(text: &Text, access: &str) -> String {
    let Some(((mark, name), body)) = text.tests().first().copied().zip(text.body()) else {
        return text.source.to_owned();
    };
    let is_prefix =
        |at: &usize| matches!(text.word(*at), "public" | "protected" | "private" | "static" | "final");
    let start = (0..mark).rev().take_while(is_prefix).last().unwrap_or(mark);
    let parameters = text.code(name + 1..text.close(name + 1) + 1);
    let header = format!("@Test\n{access}void {}{parameters} throws Exception", text.word(name));
    edited(text.source, vec![(text.bytes(start..body), header)])
}
