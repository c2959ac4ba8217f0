//! Finds the test methods and the fields of a file's classes, among its tokens.

use std::ops::Range;

use crate::text::Text;

const MARKS: [&str; 3] = ["Test", "ParameterizedTest", "RepeatedTest"];
const MODIFIERS: [&str; 7] = ["final", "private", "protected", "public", "static", "transient", "volatile"];
/// Each can stand where a declaration has its type.
const KEYWORDS: [&str; 9] =
    ["assert", "break", "case", "continue", "else", "new", "return", "throw", "yield"];
const DEEPEST: usize = 16;

/// Positions are those of tokens.
pub(crate) struct TestMethod {
    /// With the classes around it: `CartTest$Empty`.
    pub class: String,
    pub name: usize,
    /// Its opening brace.
    pub body: usize,
    /// Those of the classes around it.
    pub fields: Vec<Declaration>,
}

#[derive(Clone)]
pub(crate) struct Declaration {
    pub ty: Range<usize>,
    pub name: usize,
    /// Empty if it has none.
    pub value: Range<usize>,
    pub is_static: bool,
}

pub(super) fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_alphabetic() || first == '_' || first == '$')
}

/// The token after a name and its dotted parts.
fn after_name(text: &Text, mut at: usize) -> usize {
    while text.word(at + 1) == "." && is_name(text.word(at + 2)) {
        at += 2;
    }
    at + 1
}

/// The first token that is neither an annotation's nor a modifier, and the annotations' simple names.
pub(crate) fn after_modifiers<'a>(text: &Text<'a>, mut at: usize) -> (usize, Vec<&'a str>) {
    let mut annotations = Vec::new();
    while text.word(at) == "@" || MODIFIERS.contains(&text.word(at)) {
        at += 1;
        if text.before(at) == "@" {
            at = after_name(text, at);
            annotations.push(text.before(at));
            at = if text.word(at) == "(" { text.close(at) + 1 } else { at };
        }
    }
    (at, annotations)
}

/// The first variable that these tokens declare, if they start with a declaration.
pub(super) fn declaration(text: &Text, tokens: Range<usize>) -> Option<Declaration> {
    let start = after_modifiers(text, tokens.start).0;
    if !is_name(text.word(start)) || KEYWORDS.contains(&text.word(start)) {
        return None;
    }
    let (mut name, mut depth) = (after_name(text, start), 0);
    while name < tokens.end && (depth > 0 || matches!(text.word(name), "<" | "[" | "]")) {
        depth += i32::from(text.word(name) == "<") - i32::from(text.word(name) == ">");
        name += 1;
    }
    let is_ended = name + 1 == tokens.end || matches!(text.word(name + 1), "=" | ";" | "," | ":" | "[");
    let end = tokens.end - usize::from(text.before(tokens.end) == ";");
    let value = if text.word(name + 1) == "=" { name + 2..end } else { end..end };
    let is_static = (tokens.start..start).any(|at| text.word(at) == "static");
    (name < tokens.end && is_name(text.word(name)) && is_ended).then_some(Declaration {
        ty: start..name,
        name,
        value,
        is_static,
    })
}

pub(crate) fn tests(text: &Text) -> Vec<TestMethod> {
    tests_in(text, text.indices(), &[], &[])
}

fn tests_in(
    text: &Text,
    members: Range<usize>,
    classes: &[&str],
    outer_fields: &[Declaration],
) -> Vec<TestMethod> {
    let (mut fields, mut blocks, mut start) = (outer_fields.to_vec(), Vec::new(), members.start);
    for at in text.outer(members) {
        if text.word(at) == ";" {
            fields.extend(declaration(text, start..at + 1).filter(|_| !classes.is_empty()));
            start = at + 1;
        } else if text.word(at) == "{" && !text.outer(start..at).any(|it| text.word(it) == "=") {
            blocks.push(start..at);
            start = text.close(at) + 1;
        }
    }
    let mut tests = Vec::new();
    for head in blocks {
        let (first, annotations) = after_modifiers(text, head.start);
        let class = text.outer(first..head.end).find(|at| text.word(*at) == "class");
        if let Some(class) = class.filter(|_| classes.len() < DEEPEST) {
            tests.extend(tests_in(
                text,
                text.inside(head.end),
                &[classes, &[text.word(class + 1)]].concat(),
                &fields,
            ));
        } else if text.word(first) == "void" && text.is_call(first + 1) {
            let is_of_junit_3 = text.before(first) == "public"
                && text.word(first + 1).starts_with("test")
                && text.word(first + 3) == ")"
                && !text.source.contains("@Test");
            if is_of_junit_3 || annotations.iter().any(|name| MARKS.contains(name)) {
                tests.push(TestMethod {
                    class: classes.join("$"),
                    name: first + 1,
                    body: head.end,
                    fields: fields.clone(),
                });
            }
        }
    }
    tests
}
