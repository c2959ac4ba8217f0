//! Recognises an assertion of JUnit, AssertJ, Hamcrest or Mockito, or a call of the project's own helper.

use std::ops::Range;

use api::{Assertion, edited};

use super::members::is_name;
use crate::text::Text;

/// By how many arguments they take beside a message.
const JUNIT: [&str; 2] = [
    "assertDoesNotThrow assertFalse assertNotNull assertNull assertTrue",
    "assertArrayEquals assertEquals assertInstanceOf assertIterableEquals assertNotEquals assertNotSame assertSame \
     assertThrows",
];
const EQUALITIES: [&str; 4] = ["assertArrayEquals", "assertEquals", "assertIterableEquals", "assertSame"];
/// What follows the value in an `assertThat` that asks for little.
const WEAK_ENDS: [&str; 6] = [
    ").isNotNull();",
    ").isNotEmpty();",
    ").isPresent();",
    ").doesNotThrowAnyException();",
    ",notNullValue());",
    ",is(notNullValue()));",
];

pub(super) struct Check<'a> {
    pub assertion: Assertion,
    pub method: &'a str,
    /// The tokens of the value that it looks at.
    pub actual: Option<Range<usize>>,
}

pub(super) fn is_literal(text: &Text, tokens: &Range<usize>) -> bool {
    !tokens.is_empty()
        && tokens.clone().all(|at| !is_name(text.word(at)) || matches!(text.word(at), "true" | "false"))
}

/// The statement's tokens include its semicolon.
pub(super) fn check<'a>(text: &Text<'a>, statement: Range<usize>) -> Option<Check<'a>> {
    let name = (statement.start..statement.end).step_by(2).find(|at| text.word(at + 1) != ".")?;
    let method = text.word(name);
    // A call on a variable, such as `token.verify(key)`, is the test's own business.
    let is_on_class = name == statement.start || text.word(name - 2).starts_with(char::is_uppercase);
    let is_mockitos =
        method.starts_with("verify") && (name == statement.start || text.word(name - 2) == "Mockito");
    if !text.is_call(name) || !(method.starts_with("assert") && is_on_class || is_mockitos) {
        return None;
    }
    let (mut arguments, base) = (text.arguments(name), text.bytes(statement.clone()).start);
    let arity =
        JUNIT.iter().position(|names| names.split_whitespace().any(|it| it == method)).map(|index| index + 1);
    let is_message = |tokens: &Range<usize>| {
        text.outer(tokens.clone()).any(|at| text.word(at).starts_with('"'))
            || text.code(tokens.clone()).starts_with("() ->")
    };
    let is_jupiter = text.source.contains("org.junit.jupiter") && method != "assertThat";
    let message = match (arity.or((method == "assertThat").then_some(2)), &arguments[..]) {
        (Some(arity), _) if arguments.len() <= arity => None,
        (Some(_), [.., before, last]) if is_jupiter && is_message(last) => {
            Some((arguments.len() - 1, before.end..last.end))
        }
        (Some(_), [first, next, ..]) if !is_jupiter && is_message(first) => {
            Some((0, first.start..next.start))
        }
        _ => None,
    };
    let cut = message.map(|(index, tokens)| {
        arguments.remove(index);
        let bytes = text.bytes(tokens.clone());
        let end = if index == 0 { text.bytes(tokens.end..tokens.end).start } else { bytes.end };
        (bytes.start - base..end - base, String::new())
    });
    let (close, last) = (text.close(name + 1), statement.end - 2);
    let sole = |call: usize| text.arguments(call).pop().filter(|_| text.close(call + 1) + 1 >= last);
    let (actual, expected) = match (method, &arguments[..]) {
        (_, [first, second, ..]) if EQUALITIES.contains(&method) => {
            match is_literal(text, second) && !is_literal(text, first) {
                true => (Some(first.clone()), Some(second.clone())),
                false => (Some(second.clone()), Some(first.clone())),
            }
        }
        ("assertThat", [value]) => {
            (Some(value.clone()), (text.word(close + 2) == "isEqualTo").then(|| sole(close + 2)).flatten())
        }
        ("assertThat", [value, matcher]) => {
            let is_equality =
                matches!(text.word(matcher.start), "is" | "equalTo") && text.is_call(matcher.start);
            (Some(value.clone()), is_equality.then(|| sole(matcher.start)).flatten())
        }
        (_, [value]) if arity == Some(1) && method != "assertDoesNotThrow" => (Some(value.clone()), None),
        _ => (None, None),
    };
    let end: String =
        (arguments.first().map_or(close, |it| it.end)..statement.end).map(|at| text.word(at)).collect();
    let is_weak = matches!(method, "assertNotNull" | "assertDoesNotThrow")
        || method == "assertTrue" && text.code(statement.clone()).ends_with("!= null);")
        || method.starts_with("assertThat") && WEAK_ENDS.contains(&&*end);
    let spelt = |tokens: Range<usize>| text.code(tokens).to_owned();
    let code = edited(text.code(statement), cut.into_iter().collect());
    let assertion =
        Assertion { code, actual: actual.clone().map(spelt), expected: expected.map(spelt), is_weak };
    Some(Check { assertion, method, actual })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_librarys_assertions_are_read_without_their_messages() {
        for (source, code, sides, is_weak) in [
            (r#"assertEquals("size", 3, f(a, b));"#, "assertEquals(3, f(a, b));", ["f(a, b)", "3"], false),
            (
                r#"assertEquals(x, "a", "b" + c); // org.junit.jupiter"#,
                r#"assertEquals(x, "a");"#,
                ["x", r#""a""#],
                false,
            ),
            ("Assert.assertEquals(1.5, x, 0.1);", "", ["x", "1.5"], false),
            (r#"assertThat("why", x.y(), is(2));"#, "assertThat(x.y(), is(2));", ["x.y()", "2"], false),
            ("assertThat(x).isEqualTo(g(2));", "", ["x", "g(2)"], false),
            ("assertThat(x).isNotNull().hasSize(2);", "", ["x", ""], false),
            ("assertThat(x).isNotNull();", "", ["x", ""], true),
            ("assertThat(x, is(notNullValue()));", "", ["x", "notNullValue()"], true),
            ("verify(mock).send(1);", "", ["", ""], false),
        ] {
            let text = Text::new(source);
            let read = check(&text, text.indices()).unwrap().assertion;

            assert_eq!(read.code, if code.is_empty() { source } else { code });
            assert_eq!([read.actual, read.expected].map(Option::unwrap_or_default), sides, "{source}");
            assert_eq!(read.is_weak, is_weak, "{source}");
        }
        let text = Text::new("token.verify(key);");
        assert!(check(&text, text.indices()).is_none());
    }
}
