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

/// The condition with a space on each side of its comparison, inside a negation too.
pub fn spaced(code: &str) -> String {
    if let Some(inner) = code.strip_prefix('!').map(unparenthesised).filter(|it| it.len() + 3 == code.len()) {
        return format!("!({})", spaced(inner));
    }
    // Where there is a space, angle brackets may be those of a type.
    let operators = &["==", "!=", "<=", ">=", "<", ">"][..if top_level(code, " ").is_some() { 4 } else { 6 }];
    let is_shift = ["<<", ">>", "<-", "->"].iter().any(|it| top_level(code, it).is_some());
    match operators.iter().find_map(|it| Some((top_level(code, it)?, it))) {
        Some((at, operator)) if !is_shift => {
            format!("{} {operator} {}", code[..at].trim_end(), code[at + operator.len()..].trim_start())
        }
        _ => code.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::spaced;

    #[test]
    fn a_comparison_gets_its_spaces() {
        assert_eq!(spaced("heads<=0"), "heads <= 0");
        assert_eq!(spaced("!(a.compareTo(b)>0)"), "!(a.compareTo(b) > 0)");
        for same in ["a == \"<\"", "x instanceof List<?>", "(a>>1) != 0", "f(a<b)"] {
            assert_eq!(spaced(same), same);
        }
    }
}
