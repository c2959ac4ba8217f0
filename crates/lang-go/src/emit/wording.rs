//! Puts a condition from the source into words that are safe in a test's name.

use crate::syntax::{identifiers, is_printable, is_reserved};

/// Each comparison, with the words for it.
const COMPARISONS: [(&str, &str); 6] = [
    (" == ", "is"),
    (" != ", "is not"),
    (" <= ", "is at most"),
    (" >= ", "is at least"),
    (" < ", "is below"),
    (" > ", "is above"),
];

/// Functions of two arguments, with the words for true and for false.
const RELATIONS: [(&str, &str, &str); 12] = [
    ("HasPrefix", "starts with", "does not start with"),
    ("HasSuffix", "ends with", "does not end with"),
    ("Contains", "contains", "does not contain"),
    ("ContainsAny", "contains any of", "contains none of"),
    ("ContainsRune", "contains", "does not contain"),
    ("EqualFold", "is", "is not"),
    ("Equal", "equals", "differs from"),
    ("Is", "is", "is not"),
    ("As", "is a", "is not a"),
    ("After", "is after", "is not after"),
    ("Before", "is before", "is not before"),
    ("MatchString", "matches", "does not match"),
];

/// Functions whose result is, for a reader, their argument.
const TIDYING: [&str; 3] = ["ToLower", "ToUpper", "TrimSpace"];

const SYMBOLS: &str = "-:dash +:plus *:star /:slash .:dot ,:comma ::colon ;:semicolon =:equals @:at #:hash \
    $:dollar %:percent &:ampersand |:bar ^:caret ~:tilde <:less >:greater ?:question !:bang _:underscore \
    (:paren ):paren [:bracket ]:bracket {:brace }:brace ':quote \":quote `:backquote \\:backslash";

/// `condition` holds. `before` is the function's source up to it, which tells where `err` and `ok` came from.
pub(super) fn phrase(condition: &str, before: &str) -> String {
    let (holds, condition) = match condition.strip_prefix('!') {
        Some(rest) if top_level(rest, " ").is_none() => (false, unparenthesised(rest)),
        _ => (true, condition),
    };
    let choose = |yes: &'static str, no: &'static str| if holds { yes } else { no };
    if let Some(collection) = condition.strip_prefix("range ") {
        return format!("{} has items", term(collection));
    }
    if let Some(at) = top_level(condition, "<-") {
        let (sent_to, source) = (condition[..at].trim(), &condition[at + 2..]);
        return match source.strip_suffix(".Done()") {
            _ if !sent_to.is_empty() && !sent_to.ends_with('=') => format!("{} has room", term(sent_to)),
            Some(context) => format!("{} is done", term(context)),
            None if !holds => format!("{} delivers false", term(source)),
            None => format!("{} delivers", term(source)),
        };
    }
    if let Some(at) = top_level(condition, " is ") {
        let kinds: Vec<_> = condition[at + 4..].split(" or ").map(type_in_words).collect();
        let kinds = if kinds.len() > 3 { format!("{} or the like", kinds[0]) } else { kinds.join(" or ") };
        return format!("{} is {kinds}", term(&condition[..at]));
    }
    if let Some((at, (operator, words))) =
        COMPARISONS.iter().find_map(|it| Some((top_level(condition, it.0)?, it)))
    {
        let said =
            comparison(&condition[..at], operator.trim(), words, &condition[at + operator.len()..], before);
        return if holds { said } else { format!("not {said}") };
    }
    if let Some((receiver, name, args)) = call(condition) {
        let operands: Vec<_> = if args.len() == 1 { vec![receiver, args[0]] } else { args.clone() };
        return match (RELATIONS.iter().find(|it| it.0 == name), &operands[..], name.strip_prefix("Is")) {
            (Some((_, yes, no)), [left, right], _) => {
                format!("{} {} {}", term(left), choose(yes, no), term(right))
            }
            (.., Some(quality)) if args.len() <= 1 && !quality.is_empty() => {
                let subject = term(args.first().unwrap_or(&receiver));
                format!("{subject} {} {}", choose("is", "is not"), quality.to_lowercase())
            }
            _ => format!("{name} is {holds}"),
        };
    }
    if top_level(condition, " ").is_some() {
        return term(condition);
    }
    let origin = origin(condition, before).unwrap_or_default();
    if let Some((held, ty)) = origin.strip_suffix(')').and_then(|it| it.rsplit_once(".(")) {
        format!("{} {} {}", term(held), choose("is", "is not"), type_in_words(ty))
    } else if let Some((map, key)) = origin.strip_suffix(']').and_then(|it| it.split_once('[')) {
        format!("{} {} {}", term(key), choose("is in", "is not in"), term(map))
    } else if let Some((_, name, _)) = call(origin).filter(|_| condition.starts_with("ok")) {
        format!("{name} {}", choose("succeeds", "fails"))
    } else {
        format!("{} is {holds}", term(condition))
    }
}

fn comparison(left: &str, operator: &str, words: &str, right: &str, before: &str) -> String {
    let is_equal = operator == "==";
    let is_error = left.to_lowercase().ends_with("err") || left.starts_with("err") || left == "e";
    if right == "nil" && is_error {
        let source = origin(left, before).and_then(call).map_or("a step", |(_, name, _)| name);
        return format!("{source} {}", if is_equal { "succeeds" } else { "fails" });
    }
    let measured = call(left).filter(|(receiver, name, _)| receiver.is_empty() && *name == "len");
    let measured = measured.and_then(|(.., args)| args.first().copied());
    let is_empty = match (operator, right) {
        ("==", "\"\"") => Some(true),
        ("!=", "\"\"") => Some(false),
        ("==" | "<=", "0") | ("<", "1") if measured.is_some() => Some(true),
        ("!=" | ">", "0") | (">=", "1") if measured.is_some() => Some(false),
        _ => None,
    };
    // A name of a letter or two says less than the call that gave it its value.
    let source = origin(left, before).filter(|_| left.len() <= 2).and_then(call).map(|(_, name, _)| name);
    if let Some(source) =
        source.filter(|name| name.len() > 3 && !is_reserved(name) && !TIDYING.contains(name))
    {
        return comparison(&format!("{source}()"), operator, words, right, "").replacen(
            " is ",
            " result is ",
            1,
        );
    }
    let subject = term(measured.filter(|_| is_empty.is_some()).unwrap_or(left));
    match (is_empty, operator, right) {
        (Some(true), ..) => format!("{subject} is empty"),
        (Some(false), ..) => format!("{subject} is not empty"),
        (_, "!=", "nil") => format!("{subject} is set"),
        (_, "<", "0") => format!("{subject} is negative"),
        (_, ">", "0") => format!("{subject} is positive"),
        (_, ">=", "0") => format!("{subject} is not negative"),
        (_, "<=", "0") => format!("{subject} is not positive"),
        _ => {
            let object = term(right);
            let is_variable =
                right.starts_with(|it: char| it.is_lowercase()) && !matches!(right, "nil" | "true" | "false");
            let words = match operator {
                "==" if is_variable => "equals",
                "!=" if is_variable => "differs from",
                _ => words,
            };
            match object.split(' ').count() {
                _ if object == subject => format!("{subject} {words} the other"),
                4.. if right.starts_with(|it: char| it.is_ascii_digit()) => {
                    format!("{subject} {words} the limit")
                }
                _ => format!("{subject} {words} {object}"),
            }
        }
    }
}

fn type_in_words(ty: &str) -> String {
    match ty.trim().trim_start_matches('*') {
        map if map.starts_with("map[") => "a map".to_owned(),
        function if function.starts_with("func") => "a function".to_owned(),
        list if list.starts_with("[]") => format!("a {} slice", type_in_words(&list[2..])),
        name => plain(name.rsplit('.').next().unwrap_or(name)),
    }
}

/// The expression that the last assignment to `variable` in `before` gave it.
fn origin<'a>(variable: &str, before: &'a str) -> Option<&'a str> {
    before.lines().rev().find_map(|line| {
        let (targets, value) = line.split_once(" := ").or_else(|| line.split_once(" = "))?;
        let value = &value[..top_level(value, ";").unwrap_or(value.len())];
        identifiers(targets).any(|(_, name)| name == variable).then_some(value.trim())
    })
}

/// The receiver or package, the name and the arguments of a call. The arguments may be cut short.
fn call(code: &str) -> Option<(&str, &str, Vec<&str>)> {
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

fn unparenthesised(code: &str) -> &str {
    let inner = code.strip_prefix('(').and_then(|code| code.strip_suffix(')'));
    inner.filter(|_| outside_brackets(code).len() == 1).unwrap_or(code)
}

fn top_level(code: &str, pattern: &str) -> Option<usize> {
    outside_brackets(code).into_iter().find(|at| code[*at..].starts_with(pattern))
}

/// The offsets of the characters that are in no bracket or literal; an opening one counts as outside.
fn outside_brackets(code: &str) -> Vec<usize> {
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

/// An operand in words: `Buyer` for `o.Buyer`, `length of s` for `len(s)`.
fn term(code: &str) -> String {
    let code = unparenthesised(code.trim());
    if let Some((count, unit)) =
        code.split_once("time.").filter(|(count, _)| count.trim_matches([' ', '*']).parse::<u32>().is_ok())
    {
        return format!("{} {}s", plain(count), plain(unit).to_lowercase());
    }
    let operators = [
        ("+", "plus"),
        ("-", "minus"),
        ("*", "times"),
        ("/", "over"),
        ("%", "mod"),
        ("&", "masked by"),
        ("|", "or"),
        ("^", "xor"),
        ("<<", "shifted by"),
        (">>", "shifted by"),
    ];
    for (operator, word) in operators {
        if let Some(at) = top_level(code, operator).filter(|at| *at > 0) {
            return format!("{} {word} {}", term(&code[..at]), term(&code[at + operator.len()..]));
        }
    }
    if let Some(literal) =
        code.strip_prefix(['"', '\'', '`']).and_then(|it| it.strip_suffix(['"', '\'', '`']))
    {
        return text(&literal.replace("\\n", "\n").replace("\\t", "\t").replace("\\\\", "\\"));
    }
    match call(code) {
        Some(("", "len", args)) if args.len() == 1 => return format!("length of {}", term(args[0])),
        Some(("", name, args)) if args.len() == 1 && is_reserved(name) => {
            return term(args[0]);
        }
        Some((_, name, args)) if TIDYING.contains(&name) && args.len() == 1 => return term(args[0]),
        Some((_, "Get" | "Getenv" | "FormValue", args)) if args.len() == 1 => return term(args[0]),
        Some((from, "Sub", args)) if args.len() == 1 => {
            return format!("{} minus {}", term(from), term(args[0]));
        }
        Some((_, name, _)) => return name.to_owned(),
        None => {}
    }
    if let Some(open) = outside_brackets(code).into_iter().rfind(|at| *at > 0 && code[*at..].starts_with('['))
        && let Some(index) = code[open + 1..].strip_suffix(']')
        && top_level(code, " ").is_none()
    {
        let collection = term(&code[..open]);
        return match index {
            "0" => format!("first of {collection}"),
            _ if index.starts_with("len(") && index.ends_with("-1") => format!("last of {collection}"),
            _ if index.contains(':') => format!("part of {collection}"),
            _ => format!("{collection} at {}", term(index)),
        };
    }
    let is_number = code.trim_start_matches('-').starts_with(|it: char| it.is_ascii_digit());
    let last_dot = outside_brackets(code).into_iter().rfind(|at| code[*at..].starts_with('.'));
    let is_path = !is_number && top_level(code, " ").is_none();
    plain(last_dot.filter(|_| is_path).map_or(code, |at| &code[at + 1..]))
}

/// That the loop whose site says `range items` had nothing to do.
pub(super) fn empty_loop(site: &str) -> Option<String> {
    Some(format!("{} is empty", term(site.split_once("range ")?.1)))
}

/// A piece of data in words.
pub(super) fn text(text: &str) -> String {
    let symbol = |character: char| {
        let named = SYMBOLS.split(' ').find_map(|entry| entry.strip_prefix(character)?.strip_prefix(':'));
        named.unwrap_or(match character {
            ' ' => "space",
            '\n' => "newline",
            '\t' => "tab",
            _ => "symbol",
        })
    };
    match text.contains(char::is_alphanumeric) {
        _ if text.is_empty() => "empty".to_owned(),
        true => plain(text),
        false => text.chars().take(3).map(symbol).collect::<Vec<_>>().join(" "),
    }
}

/// Only what `go test -run` takes literally, and prints unchanged but for spaces.
fn plain(text: &str) -> String {
    let is_safe = |it: char| it.is_alphanumeric() && is_printable(it) || matches!(it, '-' | '.' | '_');
    let words = text.split(|it| !is_safe(it)).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::phrase;

    #[test]
    fn conditions_become_words() {
        let before =
            "o, err := s.orders.Find(ctx, id)\nbin, listed := stock[sku]\nif _, ok := event.(*Refund); ";
        for (condition, words) in [
            ("err != nil", "Find fails"),
            ("o == nil", "Find result is nil"),
            ("wait < 90*time.Second", "wait is below 90 seconds"),
            ("!listed", "sku is not in stock"),
            ("ok", "event is Refund"),
            ("o.Buyer.Shipping != nil", "Shipping is set"),
            ("len(o.Lines) == 0", "Lines is empty"),
            ("len(name) >= 11", "length of name is at least 11"),
            ("cents-35*days == 91234", "cents minus 35 times days is 91234"),
            ("!strings.HasPrefix(name, \"a == /b\")", "name does not start with a b"),
            ("s[0] != '*'", "first of s is not star"),
            ("!now.After(closes)", "now is not after closes"),
            ("!v.IsZero()", "v is not zero"),
            ("rate < 0.5", "rate is below 0.5"),
            ("event is *Refund", "event is Refund"),
            ("v.major != other.major", "major differs from the other"),
            ("n := <-s.jobs", "jobs delivers"),
            ("range o.Lines", "Lines has items"),
        ] {
            assert_eq!(phrase(condition, before), words);
        }
    }
}
