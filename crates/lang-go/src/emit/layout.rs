//! Decides where lines break. Indenting and aligning are left to gofmt.

use crate::syntax::identifiers;

/// The longest composite literal that stays on one line.
const WIDTH: usize = 90;

/// `head{a, b}`, with an item to a line if it is long, or several if they are short.
pub(super) fn composite(head: &str, items: &[String]) -> String {
    let line = format!("{head}{{{}}}", items.join(", "));
    if fits(&line, WIDTH) || items.is_empty() {
        return line;
    }
    if items.len() == 1 && items[0].starts_with('{') {
        return line;
    }
    let widest = items.iter().map(String::len).max().unwrap_or(1);
    let are_plain = widest <= 24 && !items.iter().any(|item| item.contains([':', '{']));
    let lines = items.chunks(if are_plain { WIDTH / (widest + 2) } else { 1 });
    format!("{head}{{\n{}}}", lines.map(|line| line.join(", ") + ",\n").collect::<String>())
}

pub(super) fn fits(code: &str, width: usize) -> bool {
    !code.contains('\n') && code.chars().count() <= width
}

pub(super) fn block(head: &str, lines: &[String]) -> String {
    format!("{head} {{\n{}\n}}", lines.join("\n"))
}

/// A function, on one line if its body is one short statement.
pub(super) fn function(head: &str, lines: &[String]) -> String {
    match lines {
        [] => format!("{head} {{}}"),
        [only] if fits(only, 96_usize.saturating_sub(head.len())) => format!("{head} {{ {only} }}"),
        _ => block(head, lines),
    }
}

/// The same code without line breaks. No literal that we write spans lines.
pub(super) fn one_line(code: &str) -> String {
    code.replace(",\n}", "}").replace(",\n", ", ").replace("{\n", "{").replace("\n}", "}").replace('\n', "; ")
}

/// The identifiers in `code` that refer to something: not selected members, nor the keys of fields.
pub(super) fn references(code: &str) -> impl Iterator<Item = &str> {
    let refers = |(start, name): &(usize, &str)| {
        let (before, after) = (&code[..*start], &code[start + name.len()..]);
        (!before.ends_with('.') || before.ends_with("...")) && !after.starts_with(':')
    };
    identifiers(code).filter(refers).map(|(_, name)| name)
}

pub(super) fn mentions(lines: &[String], name: &str) -> bool {
    lines.iter().any(|line| references(line).any(|reference| reference == name))
}

/// What a pointer expression points to.
pub(super) fn pointee(pointer: &str) -> String {
    pointer.strip_prefix('&').map_or_else(|| format!("*{pointer}"), str::to_owned)
}

/// An expression as it must stand before `.name` or `[index]`.
pub(super) fn operand(expression: &str) -> String {
    let head = expression.split(['(', '{', '"', '`']).next().unwrap_or_default();
    let needs_parentheses = head.starts_with(['&', '*', '-', '<']) || head.contains(' ');
    if needs_parentheses { format!("({expression})") } else { expression.to_owned() }
}
