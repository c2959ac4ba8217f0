//! Puts a condition from the source into words that are safe in a test's name.

use crate::Dialect;
use crate::code::{call, origin, outside_brackets, top_level, unparenthesised};

/// Each comparison, with the words for it.
const COMPARISONS: [(&str, &str); 6] = [
    (" == ", "is"),
    (" != ", "is not"),
    (" <= ", "is at most"),
    (" >= ", "is at least"),
    (" < ", "is below"),
    (" > ", "is above"),
];

const SYMBOLS: &str = "-:dash +:plus *:star /:slash .:dot ,:comma ::colon ;:semicolon =:equals @:at #:hash \
    $:dollar %:percent &:ampersand |:bar ^:caret ~:tilde <:less >:greater ?:question !:bang _:underscore \
    (:paren ):paren [:bracket ]:bracket {:brace }:brace ':quote \":quote `:backquote \\:backslash";

/// `condition` holds. `before` is the function's source up to it, which tells where variables came from.
pub fn phrase(dialect: &dyn Dialect, condition: &str, before: &str) -> String {
    let term = |code| term(dialect, code);
    let (holds, condition) = match condition.strip_prefix('!') {
        Some(rest) if top_level(rest, " ").is_none() => (false, unparenthesised(rest)),
        _ => (true, condition),
    };
    let choose = |yes: &'static str, no: &'static str| if holds { yes } else { no };
    if let Some(collection) = condition.strip_prefix("range ") {
        return format!("{} has items", term(collection));
    }
    if let Some(said) = dialect.idiom(condition, holds) {
        return said;
    }
    if let Some(at) = top_level(condition, " is ") {
        let kinds: Vec<_> = condition[at + 4..].split(" or ").map(|ty| dialect.type_in_words(ty)).collect();
        let kinds = if kinds.len() > 3 { format!("{} or the like", kinds[0]) } else { kinds.join(" or ") };
        return format!("{} is {kinds}", term(&condition[..at]));
    }
    if let Some((at, (operator, words))) =
        COMPARISONS.iter().find_map(|it| Some((top_level(condition, it.0)?, it)))
    {
        let said = comparison(
            dialect,
            &condition[..at],
            operator.trim(),
            words,
            &condition[at + operator.len()..],
            before,
        );
        return if holds { said } else { format!("not {said}") };
    }
    if let Some((receiver, name, args)) = call(condition) {
        let operands: Vec<_> = if args.len() == 1 { vec![receiver, args[0]] } else { args.clone() };
        let quality = name.strip_prefix("Is").or_else(|| name.strip_prefix("is"));
        return match (dialect.relations().iter().find(|it| it.0 == name), &operands[..], quality) {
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
    let said = origin(condition, before).and_then(|origin| dialect.flag(condition, holds, origin));
    said.unwrap_or_else(|| format!("{} is {holds}", term(condition)))
}

fn comparison(
    dialect: &dyn Dialect,
    left: &str,
    operator: &str,
    words: &str,
    right: &str,
    before: &str,
) -> String {
    if let Some(said) = dialect.comparison(left, operator, right, before) {
        return said;
    }
    let measured = dialect.measured(left);
    let is_empty = match (operator, right) {
        ("==", "\"\"") => Some(true),
        ("!=", "\"\"") => Some(false),
        ("==" | "<=", "0") | ("<", "1") if measured.is_some() => Some(true),
        ("!=" | ">", "0") | (">=", "1") if measured.is_some() => Some(false),
        _ => None,
    };
    // A name of a letter or two says less than the call that gave it its value.
    let source = origin(left, before).filter(|_| left.len() <= 2).and_then(call).map(|(_, name, _)| name);
    if let Some(source) = source.filter(|name| name.len() > 3 && dialect.is_telling(name)) {
        return comparison(dialect, &format!("{source}()"), operator, words, right, "").replacen(
            " is ",
            " result is ",
            1,
        );
    }
    let subject = term(dialect, measured.filter(|_| is_empty.is_some()).unwrap_or(left));
    match (is_empty, operator, right) {
        (Some(true), ..) => format!("{subject} is empty"),
        (Some(false), ..) => format!("{subject} is not empty"),
        (_, "!=", _) if right == dialect.null() => format!("{subject} is set"),
        (_, "<", "0") => format!("{subject} is negative"),
        (_, ">", "0") => format!("{subject} is positive"),
        (_, ">=", "0") => format!("{subject} is not negative"),
        (_, "<=", "0") => format!("{subject} is not positive"),
        _ => {
            let object = term(dialect, right);
            let is_variable = right.starts_with(|it: char| it.is_lowercase())
                && ![dialect.null(), "true", "false"].contains(&right);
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

/// An operand in words: `Buyer` for `o.Buyer`, `first of s` for `s[0]`.
pub fn term(dialect: &dyn Dialect, code: &str) -> String {
    let term = |code| term(dialect, code);
    let code = unparenthesised(code.trim());
    if let Some(said) = dialect.operand(code) {
        return said;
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
    if let Some(measured) = dialect.measured(code) {
        return format!("length of {}", term(measured));
    }
    if let Some(call) = call(code) {
        return match (dialect.stands_for(&call), &call) {
            (Some(operand), _) => term(operand),
            (None, (from, "Sub" | "subtract", args)) if args.len() == 1 => {
                format!("{} minus {}", term(from), term(args[0]))
            }
            (None, (_, name, _)) => (*name).to_owned(),
        };
    }
    if let Some(open) = outside_brackets(code).into_iter().rfind(|at| *at > 0 && code[*at..].starts_with('['))
        && let Some(index) = code[open + 1..].strip_suffix(']')
        && top_level(code, " ").is_none()
    {
        let collection = term(&code[..open]);
        let last = index.strip_suffix("-1").or_else(|| index.strip_suffix(" - 1"));
        let is_last = last.and_then(|length| dialect.measured(length)).is_some();
        return match index {
            "0" => format!("first of {collection}"),
            _ if is_last => format!("last of {collection}"),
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
pub(crate) fn empty_loop(dialect: &dyn Dialect, site: &str) -> Option<String> {
    Some(format!("{} is empty", term(dialect, site.split_once("range ")?.1)))
}

/// A piece of data in words.
pub fn text(text: &str) -> String {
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

/// Only what a test tool's filter takes literally, and prints unchanged but for spaces.
pub fn plain(text: &str) -> String {
    let is_safe = |it: char| it.is_alphanumeric() || matches!(it, '-' | '.' | '_');
    let words = text.split(|it| !is_safe(it)).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}
