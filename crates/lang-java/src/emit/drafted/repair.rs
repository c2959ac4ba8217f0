//! The templates for a test that fails. None leaves an exception caught and not checked.

use std::ops::Range;

use api::{Flaw, FlawKind, Template, edited};

use crate::emit::literal;
use crate::emit::package::Package;
use crate::text::Text;

const OPPOSITES: [[&str; 2]; 2] = [["assertTrue", "assertFalse"], ["assertNull", "assertNotNull"]];
/// The JVM raises these too, so that one is a crash even in a project that also throws it.
const CRASHES: [&str; 5] = ["NullPointer", "IndexOutOfBounds", "ClassCast", "Arithmetic", "Error"];

struct Failure<'t> {
    package: &'t Package<'t>,
    text: &'t Text<'t>,
    line: usize,
    /// As source names it.
    class: String,
    message: Option<&'t str>,
}

/// `thrown` is the exception as it prints itself.
pub(super) fn diagnose(package: &Package, text: &Text, line: usize, thrown: &str) -> Flaw {
    let (class, message) =
        thrown.split_once(": ").map_or((thrown, None), |(class, rest)| (class, Some(rest)));
    let failure = Failure { package, text, line, class: class.replace('$', "."), message };
    let is_assertion =
        ["Assertion", "ComparisonFailure", ".verification."].iter().any(|it| class.contains(it));
    let (flaw, repair) = match is_assertion {
        true => (Flaw::fails_assertion(thrown), failure.mend_assertion()),
        false => (Flaw::new(FlawKind::Crashes, "it throws").saying(thrown), failure.expect()),
    };
    Flaw { repair, ..flaw.at(text.source, line) }
}

impl Failure<'_> {
    fn spans_line(&self, tokens: Range<usize>) -> bool {
        (self.text.line(tokens.start)..=self.text.line(tokens.end)).contains(&self.line)
    }

    fn replaced(&self, template: Template, tokens: Range<usize>, code: String) -> Option<(Template, String)> {
        Some((template, edited(self.text.source, vec![(self.text.bytes(tokens), code)])))
    }

    /// Only an exception that the project makes itself may be expected.
    fn expectable<'c>(&self, class: &'c str) -> Option<&'c str> {
        let simple = class.rsplit('.').next()?;
        let made = [format!("new {simple}("), format!(".{simple}("), format!("{simple}::new")];
        let is_made =
            self.package.program.files.iter().any(|file| made.iter().any(|it| file.text.contains(it)));
        (is_made && !CRASHES.iter().any(|crash| simple.contains(crash))).then_some(simple)
    }

    fn mend_assertion(&self) -> Option<(Template, String)> {
        let text = self.text;
        let is_assertion = |at: &usize| text.word(*at).starts_with("assert") && text.is_call(*at);
        let name = text.indices().filter(is_assertion).find(|at| self.spans_line(*at..text.close(at + 1)))?;
        if let Some(pair) = OPPOSITES.iter().find(|pair| pair.contains(&text.word(name))) {
            let other = pair.iter().find(|it| **it != text.word(name))?;
            return self.replaced(Template::FlippedAssertion, name..name + 1, (*other).to_owned());
        }
        let mut arguments = text.arguments(name);
        // JUnit 4 takes the message first.
        if !self.package.tools.is_jupiter && arguments.len() > 2 && text.word(name + 2).starts_with('"') {
            arguments.remove(0);
        }
        let (actual, expected) = (self.actual()?, arguments.first()?.clone());
        match text.word(name) {
            "assertEquals" if actual == "null" => None,
            "assertEquals" => {
                self.replaced(Template::ActualValue, expected.clone(), self.like(expected, &actual)?)
            }
            "assertThrows" => {
                let class = self.expectable(&actual.replace('$', "."))?.to_owned();
                let is_declared =
                    text.before(name) == "=" && name >= 3 && text.word(name - 3) == text.word(expected.start);
                let declared = is_declared.then(|| (text.bytes(name - 3..name - 2), class.clone()));
                let edits = declared.into_iter().chain([(text.bytes(expected), format!("{class}.class"))]);
                Some((Template::FurtherException, edited(text.source, edits.collect())))
            }
            _ => None,
        }
    }

    /// What follows `but was:`, without the brackets in which JUnit 4 puts a difference.
    fn actual(&self) -> Option<String> {
        let shown = self.message?.rsplit_once("but was:")?.1.split_once('<')?.1.strip_suffix('>')?;
        match self.class.ends_with("ComparisonFailure") {
            true => (!shown.contains("...")).then(|| shown.replacen('[', "", 1).replacen(']', "", 1)),
            false => Some(shown.to_owned()),
        }
    }

    /// The actual value, written in the form that the expected one has.
    fn like(&self, expected: Range<usize>, actual: &str) -> Option<String> {
        let words: Vec<&str> = expected.map(|at| self.text.word(at)).collect();
        let is_constant =
            |word: &str| word.chars().all(|it| it.is_uppercase() || it.is_numeric() || it == '_');
        match words[..] {
            [text] if text.starts_with('"') => Some(literal::string(actual.as_bytes())),
            [character] if character.starts_with('\'') => Some(format!("'{}'", actual.escape_default())),
            ["true" | "false"] => actual.parse::<bool>().ok().map(|it| it.to_string()),
            [number] | ["-", number] if number.starts_with(|it: char| it.is_ascii_digit()) => {
                let suffix =
                    number.chars().last().filter(|it| "LlFfDd".contains(*it) && !number.starts_with("0x"));
                let is_wide = actual.parse::<i64>().is_ok() && actual.parse::<i32>().is_err();
                let suffix = suffix.or(is_wide.then_some('L')).map(String::from).unwrap_or_default();
                actual.parse::<f64>().ok().filter(|it| it.is_finite()).map(|_| format!("{actual}{suffix}"))
            }
            ["new", class, "(", text, ")"] if text.starts_with('"') => {
                Some(format!("new {class}({})", literal::string(actual.as_bytes())))
            }
            [class, ".", constant] if is_constant(constant) && is_constant(actual) => {
                Some(format!("{class}.{actual}"))
            }
            _ => None,
        }
    }

    fn message_check(&self, variable: &str) -> String {
        match self.message {
            Some(message) => {
                format!("assertEquals({}, {variable}.getMessage());", literal::string(message.as_bytes()))
            }
            None => format!("assertNull({variable}.getMessage());"),
        }
    }

    fn handler(&self, class: &str, indent: &str) -> String {
        format!(" catch ({class} thrown) {{\n{indent}    {}\n{indent}}}", self.message_check("thrown"))
    }

    /// Where the test expects an exception already, another `catch`. Otherwise the statement that throws, and
    /// all after it, give way to its call and a check of the exception.
    fn expect(&self) -> Option<(Template, String)> {
        let (text, class) = (self.text, self.expectable(&self.class)?);
        let mut body = text.inside(text.body()?);
        let attempts =
            body.clone().filter(|at| text.word(*at) == "try").filter_map(|at| Some((at, text.attempt(at)?)));
        let mut around = attempts.filter(|(_, (block, _))| self.spans_line(text.inside(*block)));
        if let Some((keyword, (block, handlers))) = around.next_back() {
            if let Some(end) = handlers.last().map(|last| text.close(*last)) {
                let code = format!("}}{}", self.handler(class, text.indent(keyword)));
                return self.replaced(Template::FurtherException, end..end + 1, code);
            }
            body = text.inside(block);
        }
        let ends = text.outer(body.clone()).filter(|at| matches!(text.word(*at), ";" | "{"));
        let mut start = body.start;
        let mut statements = ends.map(|end| std::mem::replace(&mut start, text.close(end) + 1)..end);
        let statement = statements.find(|it| self.spans_line(it.clone()) && text.word(it.end) == ";")?;
        let (call, indent) = (text.code(self.call_in(statement.clone())?), text.indent(statement.start));
        let code = match self.package.tools.has_assert_throws {
            true => {
                let check = self.message_check("thrown");
                format!("{class} thrown = assertThrows({class}.class, () -> {call});\n{indent}{check}")
            }
            false => {
                let (fail, handler) = (format!("fail(\"expected {class}\");"), self.handler(class, indent));
                format!("try {{\n{indent}    {call};\n{indent}    {fail}\n{indent}}}{handler}")
            }
        };
        self.replaced(Template::ExpectedException, statement.start..body.end, code)
    }

    /// The statement without its assignment or its assertion.
    fn call_in(&self, statement: Range<usize>) -> Option<Range<usize>> {
        let text = self.text;
        let outer: Vec<usize> = text.outer(statement.clone()).collect();
        let assignment = outer.iter().find(|at| text.word(**at) == "=");
        match outer.iter().find(|at| text.word(**at).starts_with("assert") && text.is_call(**at)) {
            Some(name) => text.arguments(*name).into_iter().rfind(|it| text.before(it.end) == ")"),
            None => Some(assignment.map_or(statement.start, |at| at + 1)..statement.end),
        }
    }
}
