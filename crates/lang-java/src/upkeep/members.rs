//! The imports of a test file, and the members of its class.

use std::ops::Range;

use api::upkeep::{Member, MemberKind, WrittenCase};

use crate::text::Text;
use crate::written::members::after_modifiers;

const TYPES: [&str; 4] = ["class", "enum", "interface", "record"];
/// A test with one of these is not run, or not in the plain way.
const UNUSUAL: [&str; 4] = ["Disabled", "Enabled", "Ignore", "ExtendWith"];

pub(crate) fn members(source: &str) -> Vec<Member> {
    let (text, mut members, mut has_class) = (Text::new(source), Vec::new(), false);
    for tokens in declarations(&text, text.indices()) {
        let body = text.outer(tokens.clone()).find(|at| text.word(*at) == "{");
        match (text.word(tokens.start), body) {
            ("import", _) => {
                let handle = text.word(tokens.end - 2).trim_matches('*');
                members.push(plain(&text, MemberKind::Import, text.code(tokens.clone()), handle, tokens));
            }
            (_, Some(body)) if !has_class => {
                has_class = true;
                let class = type_name(&text, tokens.start..body).unwrap_or_default();
                members.push(plain(&text, MemberKind::Head, class, "", tokens.start..body + 1));
                let inside = declarations(&text, text.inside(body));
                members.extend(inside.into_iter().map(|tokens| member(&text, class, tokens)));
            }
            (_, Some(_)) => members.push(member(&text, "", tokens)),
            _ => {}
        }
    }
    members
}

/// Splits tokens where a declaration or a statement ends.
pub(super) fn declarations(text: &Text, tokens: Range<usize>) -> Vec<Range<usize>> {
    let (mut found, mut start, mut has_value) = (Vec::new(), tokens.start, false);
    for at in text.outer(tokens.clone()) {
        has_value |= text.word(at) == "=";
        if text.word(at) == ";" || text.word(at) == "{" && !has_value {
            let end = (text.close(at) + 1).min(tokens.end);
            found.push(start..end);
            (start, has_value) = (end, false);
        }
    }
    found
}

fn plain(text: &Text, kind: MemberKind, name: &str, handle: &str, tokens: Range<usize>) -> Member {
    let (name, handle) = (name.to_owned(), handle.to_owned());
    Member { kind, name, handle, range: text.bytes(tokens), cases: Vec::new() }
}

fn type_name<'a>(text: &Text<'a>, head: Range<usize>) -> Option<&'a str> {
    let is_keyword = |at: &usize| TYPES.contains(&text.word(*at)) && text.before(*at) != ".";
    text.outer(head).find(is_keyword).map(|keyword| text.word(keyword + 1))
}

fn member(text: &Text, class: &str, tokens: Range<usize>) -> Member {
    let (first, annotations) = after_modifiers(text, tokens.start);
    let mut head = text.outer(first..tokens.end);
    let end = head.find(|at| matches!(text.word(*at), "(" | "=" | ";" | "{")).unwrap_or(tokens.end);
    let is_method = text.word(end) == "(";
    let name = type_name(text, first..end.saturating_sub(1)).unwrap_or(text.before(end));
    let is_usual = |annotation: &&str| !UNUSUAL.iter().any(|start| annotation.starts_with(start));
    let is_plain = text.word(end + 1) == ")"
        && annotations.iter().all(is_usual)
        && text.outer(tokens.start..first).all(|at| {
            text.word(at) != "(" || text.before(at) != "Test" || text.before(text.close(at) - 2) == "None"
        });
    if is_method && annotations.contains(&"Test") && is_plain {
        let (name, range) = (format!("{class}#{name}"), text.bytes(tokens.clone()));
        let test = plain(text, MemberKind::Test, &name, "", tokens);
        let case = WrittenCase { name, title: text.bytes(end - 1..end), frame: range.clone(), range };
        return Member { cases: vec![case], ..test };
    }
    let is_hook = annotations.iter().any(|it| it.starts_with("Before") || it.starts_with("After"));
    let is_needed_unnamed = end == first || annotations.iter().any(|it| *it != "SuppressWarnings");
    let kind = if is_method && is_hook { MemberKind::Fixture } else { MemberKind::Helper };
    plain(text, kind, name, if is_needed_unnamed { "" } else { name }, tokens)
}
