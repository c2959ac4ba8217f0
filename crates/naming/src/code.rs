//! Takes apart one line of source, in any language with C's brackets and literals.

/// The receiver or package, the name and the arguments of a call. The arguments may be cut short.
pub type Call<'a> = (&'a str, &'a str, Vec<&'a str>);

/// The expression that the last assignment to `variable` in `before` gave it.
pub fn origin<'a>(variable: &str, before: &'a str) -> Option<&'a str> {
    before.lines().rev().find_map(|line| {
        let (targets, value) = line.split_once(" := ").or_else(|| line.split_once(" = "))?;
        let value = &value[..top_level(value, ";").unwrap_or(value.len())];
        let mut names = targets.split(|it: char| !it.is_alphanumeric() && it != '_');
        names.any(|name| name == variable).then_some(value.trim())
    })
}

pub fn call(code: &str) -> Option<Call<'_>> {
    let open = *outside_brackets(code).iter().rfind(|at| code[**at..].starts_with('('))?;
    if top_level(code, " ").is_some() || top_level(&code[open..], ".").is_some() {
        return None;
    }
    let (receiver, name) = code[..open].rsplit_once('.').unwrap_or(("", &code[..open]));
    let mut rest = code[open + 1..].strip_suffix(')').unwrap_or_default();
    let mut args = Vec::new();
    while !rest.is_empty() {
        let end = top_level(rest, ",").unwrap_or(rest.len());
        args.push(rest[..end].trim());
        rest = rest.get(end + 1..).unwrap_or_default();
    }
    (!name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || it == '_'))
        .then_some((receiver, name, args))
}

pub fn unparenthesised(code: &str) -> &str {
    let inner = code.strip_prefix('(').and_then(|code| code.strip_suffix(')'));
    inner.filter(|_| outside_brackets(code).len() == 1).unwrap_or(code)
}

pub fn top_level(code: &str, pattern: &str) -> Option<usize> {
    outside_brackets(code).into_iter().find(|at| code[*at..].starts_with(pattern))
}

/// The offsets of the characters that are in no bracket or literal; an opening one counts as outside.
pub fn outside_brackets(code: &str) -> Vec<usize> {
    let (mut depth, mut literal, mut is_escaped) = (0, None, false);
    let mut offsets = Vec::new();
    for (at, character) in code.char_indices() {
        offsets.extend((depth == 0 && literal.is_none()).then_some(at));
        match (literal, character) {
            (Some(_), _) if is_escaped => is_escaped = false,
            (Some('"' | '\''), '\\') => is_escaped = true,
            (Some(quote), _) => literal = Some(quote).filter(|quote| *quote != character),
            (None, '"' | '\'' | '`') => literal = Some(character),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth -= 1,
            _ => {}
        }
    }
    offsets
}
