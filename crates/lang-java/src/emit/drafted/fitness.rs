//! Turns down a draft that is no test, checks nothing, swallows an exception, or could not be repeated.

use std::ops::Range;

use api::{Flaw, FlawKind};

use crate::text::Text;

const ANNOTATIONS: &str = "Test Override SuppressWarnings TempDir";
const BARRED_NAMES: &str = "Assume Assumptions ProcessBuilder Random Runtime SecureRandom Thread ThreadLocalRandom \
    Unsafe assumeFalse assumeThat assumeTrue currentTimeMillis getenv nanoTime native pathsmith randomUUID";
const BARRED_CALLS: [&str; 8] = [
    ".now(",
    "::now",
    "Clock.system",
    "Calendar.getInstance(",
    "new GregorianCalendar()",
    "Math.random(",
    "new Date()",
    "System.exit(",
];
/// To expect one of these is to accept any failure at all.
const VAGUE: &str = "Exception Throwable Error AssertionError";

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub(super) fn check(text: &Text) -> Result<(), Flaw> {
    let unfit = |summary| Flaw::new(FlawKind::Unfit, summary);
    let tests = text.tests();
    if tests.len() != 1 || text.word(tests[0].1 + 2) != ")" {
        return Err(unfit("there must be exactly one @Test method, without parameters"));
    }
    if let Some((at, objection)) = text.indices().find_map(|at| Some((at, objection(text, at)?))) {
        return Err(unfit(objection).at(text.source, text.line(at)));
    }
    let body = text.body().map_or(0..0, |body| text.inside(body));
    if checks(text, body) { Ok(()) } else { Err(unfit("the test checks nothing")) }
}

fn objection(text: &Text, at: usize) -> Option<&'static str> {
    let (word, rest) = (text.word(at), &text.source[text.bytes(at..at).start..]);
    // javac undoes Unicode escapes first, so one could hide a quote or a whole name.
    let hides = word == "\\" || ["u0022", "u0027", "u005c"].iter().any(|it| word.to_lowercase().contains(it));
    Some(match word {
        "@" if !lists(ANNOTATIONS, text.word(at + 1)) => "a test may not use this annotation",
        "try" if swallows(text, at) => {
            "an exception is swallowed: call fail() after the call, and check what is caught"
        }
        "setProperty" if !text.source.contains("finally") => {
            "a system property is set, and not put back in `finally`"
        }
        "assertThrows" if text.is_call(at) && lists(VAGUE, text.word(at + 2)) => {
            "the expected exception is too vague"
        }
        _ if hides || lists(BARRED_NAMES, word) || BARRED_CALLS.iter().any(|call| rest.starts_with(call)) => {
            "a test may not use this"
        }
        _ => return None,
    })
}

/// Whether some assertion among the tokens could fail.
fn checks(text: &Text, mut tokens: Range<usize>) -> bool {
    let is_name =
        |word: &str| word.starts_with(char::is_alphabetic) && !matches!(word, "true" | "false" | "null");
    tokens.any(|at| {
        let is_assertion =
            text.is_call(at) && ["assert", "verify"].iter().any(|it| text.word(at).starts_with(it));
        let arguments = if is_assertion { text.arguments(at) } else { Vec::new() };
        let is_tautology =
            matches!(&arguments[..], [one, other, ..] if text.code(one.clone()) == text.code(other.clone()));
        // What the test has set up itself says nothing of the code.
        let reads_back = arguments.iter().any(|it| text.code(it.clone()).starts_with("System.getProperty("));
        !is_tautology && !reads_back && arguments.into_iter().flatten().any(|part| is_name(text.word(part)))
    })
}

/// Each `catch` must fail or throw, or else check what it caught from a block that fails if nothing is thrown.
fn swallows(text: &Text, keyword: usize) -> bool {
    let Some((block, handlers)) = text.attempt(keyword) else { return false };
    let has = |brace: usize, words: &[&str]| {
        text.outer(text.inside(brace)).any(|at| words.contains(&text.word(at)))
    };
    handlers.into_iter().any(|handler| {
        let mut caught = (0..handler).rev().take_while(|at| text.word(*at) != "catch");
        let catches_failure = caught.any(|at| text.word(at) != "Exception" && lists(VAGUE, text.word(at)));
        let is_expected = has(block, &["fail"]) && checks(text, text.inside(handler)) && !catches_failure;
        let always_fails = has(handler, &["fail", "throw"]) && !has(handler, &["if"]);
        !always_fails && !is_expected
    })
}

#[cfg(test)]
mod tests {
    use super::super::tidy::tidied;
    use super::*;

    fn verdict(body: &str) -> &'static str {
        let test = tidied(&format!("class T {{ @Test void t() {{ {body} }} }}"), "");
        check(&Text::new(&test)).err().map_or("fit", |flaw| flaw.summary)
    }

    #[test]
    fn a_check_must_be_able_to_fail() {
        for body in ["f();", "assertTrue(true);", "assertEquals(x, x);", "f(); // assertTrue(x);\n"] {
            assert_eq!(verdict(body), "the test checks nothing", "{body}");
        }
        assert_eq!(verdict("assertEquals(\"try { Thread\", f());"), "fit");
    }

    #[test]
    fn whatever_is_caught_must_be_expected_and_checked() {
        let swallowing = [
            "try { assertTrue(f()); } catch (A e) { }",
            "try { f(); } catch (A e) { assertNotNull(e); }",
            "try { assertTrue(f()); } catch (A e) { if (e.getMessage() == null) throw e; }",
            "try { f(); fail(); } catch (Throwable e) { assertNotNull(e); }",
            "try { f(); fail(); } catch (A e) { assertNotNull(e); } catch (B e) { }",
        ];
        swallowing.iter().for_each(|body| assert!(verdict(body).contains("swallowed"), "{body}"));
        assert_eq!(verdict("try { f(); fail(); } catch (A | B e) { assertNotNull(e.getMessage()); }"), "fit");
    }

    #[test]
    fn a_draft_cut_anywhere_gets_a_verdict() {
        let draft = "package p;\nimport a.B;\nclass T {\n /* é */ @Test(expected = A.class) void t() {\n \
            try { assertEquals('é', f(\"é\")[0]); } catch (A e) { fail(); } } }";
        let fit = |end: &usize| check(&Text::new(&tidied(&draft[..*end], ""))).is_ok();
        let first_fit = draft.char_indices().map(|(end, _)| end).filter(fit).collect::<Vec<_>>()[0];
        assert!(draft[..first_fit].contains("assertEquals("));
    }
}
