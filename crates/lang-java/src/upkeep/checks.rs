//! Reads the checks of generated tests, in JUnit, AssertJ, Hamcrest and Mockito, and puts the witness into them.

use std::ops::Range;

use api::upkeep::{Edit, MemberKind, Mend, Mismatch, Shown};
use api::{edited, line_at};
use driver::Testimony;

use super::members::members;
use super::tidy;
use crate::text::Text;

const WITNESS: &str = "pathsmith.runner.Testimony";
const OPPOSITES: [[&str; 2]; 2] = [["assertTrue", "assertFalse"], ["isTrue", "isFalse"]];

/// Its positions are those of tokens.
struct Check {
    /// Without its semicolon.
    statement: Range<usize>,
    actual: Actual,
    expected: Expected,
}

enum Actual {
    /// An expression, and which view of it is compared, if not itself.
    Value(Range<usize>, &'static str),
    /// A mock, a method's name, and the place of an argument.
    Sent(Range<usize>, usize, usize),
    /// That of the last exception.
    Message,
}

enum Expected {
    Value(Range<usize>),
    Items(Range<usize>),
    /// The name of a call that says it all, such as `assertNull`.
    Named(usize),
}

/// The names of the calls in `a(…).b(…).c(…)`.
fn chain(text: &Text, first: usize) -> Vec<usize> {
    let next = |name: &usize| {
        Some(text.close(name + 1) + 2).filter(|at| text.before(*at) == "." && text.is_call(*at))
    };
    std::iter::successors(Some(first), next).collect()
}

fn checks(text: &Text) -> Vec<Check> {
    let starts = text.indices().filter(|at| text.is_call(*at) && matches!(text.before(*at), ";" | "{" | "}"));
    starts.flat_map(|first| statement(text, first).unwrap_or_default()).collect()
}

fn statement(text: &Text, first: usize) -> Option<Vec<Check>> {
    let (calls, arguments) = (chain(text, first), text.arguments(first));
    let (last, subject) = (*calls.last()?, arguments.first()?.clone());
    let check = |actual, expected| Check { statement: first..text.close(last + 1) + 1, actual, expected };
    let (actual, expected) = match (text.word(first), arguments.get(1).cloned()) {
        ("assertEquals" | "assertArrayEquals" | "assertSame", Some(actual)) => {
            (Actual::Value(actual, ""), Expected::Value(subject))
        }
        ("assertTrue" | "assertFalse" | "assertNull" | "assertNotNull", None) => {
            (Actual::Value(subject, ""), Expected::Named(first))
        }
        ("assertThat", matcher) => {
            let mut name = matcher.map_or(last, |matcher| matcher.start);
            while text.word(name) == "is"
                && ["empty", "equalTo"].contains(&text.word(name + 2))
                && text.is_call(name + 2)
            {
                name += 2;
            }
            let (value, is_chained) = (text.arguments(name).into_iter().next(), name == last);
            let (view, expected) = match (text.word(name), value) {
                (_, None) => ("", Expected::Named(name)),
                ("hasSize", Some(value)) => ("size", Expected::Value(value)),
                ("contains", Some(value)) if is_chained => ("content", Expected::Value(value)),
                ("containsExactly", Some(value)) if text.code(text.inside(name + 1)).contains("within(") => {
                    ("", Expected::Value(value))
                }
                (it, _) if it.starts_with("contains") => ("items", Expected::Items(text.inside(name + 1))),
                ("isInstanceOf" | "instanceOf", _) => return None,
                (_, Some(value)) => ("", Expected::Value(value)),
            };
            (Actual::Value(subject, view), expected)
        }
        ("assertThatThrownBy", _) if text.word(last) == "hasMessage" => {
            (Actual::Message, Expected::Value(text.inside(last + 1)))
        }
        ("verify" | "then", _) if last != first => {
            let exact = |(place, argument): (usize, Range<usize>)| {
                let is_matcher = text.is_call(argument.start) || text.before(argument.end - 2) == "capture";
                let value = match text.word(argument.start) {
                    "eq" => text.inside(argument.start + 1),
                    "(" if text.code(argument.clone()).contains("any") => return None,
                    _ if is_matcher => return None,
                    _ => argument,
                };
                Some(check(Actual::Sent(subject.clone(), last, place), Expected::Value(value)))
            };
            return Some(text.arguments(last).into_iter().enumerate().filter_map(exact).collect());
        }
        _ => return None,
    };
    Some(vec![check(actual, expected)])
}

impl Check {
    fn lines(&self, text: &Text) -> Range<usize> {
        let bytes = text.bytes(self.statement.clone());
        let first = line_at(text.source, bytes.start);
        first..first + text.source[bytes].lines().count()
    }

    fn subject(&self, text: &Text) -> String {
        let code = |tokens: &Range<usize>| {
            text.code(tokens.clone()).split_whitespace().collect::<Vec<_>>().join(" ")
        };
        match &self.actual {
            Actual::Value(value, "size") => format!("the size of {}", code(value)),
            Actual::Value(value, _) => code(value),
            Actual::Sent(mock, method, place) => {
                format!("argument {} of {}.{}", place + 1, code(mock), text.word(*method))
            }
            Actual::Message => "the message".to_owned(),
        }
    }

    /// For a check whose name says what it expects.
    fn renamed(&self, text: &Text, name: usize, now: &Shown) -> Option<(Vec<Edit>, &'static str)> {
        let (word, Actual::Value(actual, _)) = (text.word(name), &self.actual) else { return None };
        let code = text.code(actual.clone());
        if let Some(pair) = OPPOSITES.iter().find(|pair| pair.contains(&word)) {
            // The opposite of these says next to nothing.
            let is_vague = [".isEmpty()", ".isPresent()", " instanceof "].iter().any(|it| code.contains(it));
            let other = *pair.iter().find(|it| **it != word).filter(|_| !is_vague && now.text != "null")?;
            return Some((vec![(text.bytes(name..name + 1), other.to_owned())], other));
        }
        let call = text.bytes(name..text.close(name + 1) + 1);
        match word {
            "assertNull" if now.is_source => {
                Some((vec![(call, format!("assertEquals({}, {code})", now.text))], "assertEquals"))
            }
            "isNull" if now.is_source => Some((vec![(call, format!("isEqualTo({})", now.text))], "")),
            _ => None,
        }
    }
}

/// The source with the witness in each check, on the lines that it has. A check's number is its place in the file.
pub(super) fn watched(source: &str, is_unwatched: impl Fn(usize) -> bool) -> String {
    let (text, mut edits) = (Text::new(source), Vec::new());
    for (number, check) in checks(&text).iter().enumerate().filter(|it| !it.1.lines(&text).any(&is_unwatched))
    {
        let (start, slot) = (text.bytes(check.statement.clone()).start, 2 * number + 1);
        let mut see = |slot: usize, tokens: &Range<usize>| {
            let Range { start, end } = text.bytes(tokens.clone());
            if text.code(tokens.clone()) != "null" {
                edits.extend([(start..start, format!("{WITNESS}.see({slot}, ")), (end..end, ")".to_owned())]);
            }
        };
        if let Expected::Value(value) = &check.expected {
            see(slot - 1, value);
        }
        let before = match &check.actual {
            Actual::Value(value, view) => {
                see(slot, value);
                format!("view({slot}, \"{view}\")")
            }
            Actual::Sent(mock, method, place) => {
                format!("sent({slot}, {}, \"{}\", {place})", text.code(mock.clone()), text.word(*method))
            }
            Actual::Message => format!("view({slot}, \"message\")"),
        };
        edits.push((start..start, format!("{WITNESS}.{before}; ")));
    }
    edited(source, edits)
}

/// Those of the statement that failed on this line.
pub(super) fn mismatches(text: &Text, line: usize, testimony: &Testimony, package: &str) -> Vec<Mismatch> {
    let mismatch = |(number, check): (usize, &Check)| {
        let now = testimony.now.get(&number).filter(|_| check.lines(text).contains(&line))?.clone();
        let mut imports: Vec<String> =
            testimony.imports.iter().filter_map(|it| tidy::import_of(it, package)).collect();
        let written = |tokens: &Range<usize>| Shown::words(text.code(tokens.clone()));
        let (was, change) = match &check.expected {
            Expected::Value(value) | Expected::Items(value) => {
                (testimony.was.get(&number).cloned().unwrap_or_else(|| written(value)), None)
            }
            Expected::Named(name) => {
                let said = text.word(*name).trim_start_matches("assert").trim_start_matches("is");
                (Shown::words(said.to_lowercase().replace("not", "not ")), check.renamed(text, *name, &now))
            }
        };
        let change = change.or_else(|| match &check.actual {
            Actual::Value(actual, _)
                if now.text == "null" && text.word(check.statement.start) == "assertEquals" =>
            {
                let code = format!("assertNull({})", text.code(actual.clone()));
                Some((vec![(text.bytes(check.statement.clone()), code)], "assertNull"))
            }
            _ => None,
        });
        let mend = match (change, &check.expected) {
            (Some((edits, assertion)), _) => {
                imports.extend(tidy::static_import_of(text.source, assertion));
                Mend::Edits(edits)
            }
            (None, Expected::Value(value) | Expected::Items(value)) if now.text != "null" => {
                Mend::Value(vec![text.bytes(value.clone())])
            }
            (None, _) => Mend::None,
        };
        // Of a verification's arguments, only some may differ.
        let is_same = was.text.trim_end_matches('L') == now.text.trim_end_matches('L');
        (!is_same).then(|| Mismatch { subject: check.subject(text), was, now, mend, imports })
    };
    checks(text).iter().enumerate().filter_map(mismatch).collect()
}

/// Strict stubs fail a test for one that is not used, and it can do without.
pub(super) fn unused_stub(text: &Text, test: &str, line: usize) -> Option<Mismatch> {
    let own =
        members(text.source).into_iter().find(|it| it.kind == MemberKind::Test && it.name == test)?.range;
    let starts = text.indices().filter(|at| text.is_call(*at) && matches!(text.before(*at), ";" | "{" | "}"));
    let statement = |first: usize| Some(text.bytes(first..text.close(chain(text, first).last()? + 1) + 2));
    let has_line =
        |it: &Range<usize>| (line_at(text.source, it.start)..=line_at(text.source, it.end)).contains(&line);
    let range = starts.filter_map(statement).find(|it| own.contains(&it.start) && has_line(it))?;
    Some(Mismatch {
        subject: text.source[range.clone()].split_whitespace().collect::<Vec<_>>().join(" "),
        was: Shown::words("used"),
        now: Shown::words("not used"),
        mend: Mend::Edits(vec![(range, String::new())]),
        imports: Vec::new(),
    })
}
