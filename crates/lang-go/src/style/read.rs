//! The style that one test file shows.

use std::collections::BTreeMap;

use api::{Assertions, Identifier, Mocks, Style, Subtests, TestNames, Testify, commonest};
use ir::{FunctionKind, Program};

use super::libraries::{ASSERT, CMP, GOMOCKS, REQUIRE, TESTIFY_MOCK};
use crate::syntax::{identifiers, is_reserved};
use crate::text::Text;

const SUITE: &str = "github.com/stretchr/testify/suite";
/// How many words may stand between a loop's head and its `Run`, as in `tc := tc`.
const WORDS_BEFORE_RUN: usize = 4;

/// Each import's specification, by the name that code calls it.
pub(crate) fn imports_of(file: &str) -> BTreeMap<String, String> {
    let head = &file[..file.find("\nfunc ").map_or(file.len(), |end| end + 1)];
    let Ok(text) = Text::parse(head) else { return BTreeMap::new() };
    let named = |spec| {
        let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|it| it.parse::<u32>().is_ok());
        let last =
            text.field(spec, "path").trim_matches(['"', '`']).rsplit('/').find(|part| !is_version(part));
        let name = Some(text.field(spec, "name")).filter(|name| !name.is_empty()).or(last);
        (name.unwrap_or_default().to_owned(), text.of(spec).to_owned())
    };
    text.all("import_spec").map(named).collect()
}

pub(crate) fn imports(specs: &BTreeMap<String, String>, path: &str) -> bool {
    specs.values().any(|spec| spec.contains(&format!("\"{path}\"")))
}

/// The name in a file's package clause.
pub(crate) fn package_of(file: &str) -> &str {
    identifiers(file).nth(1).map_or("", |(_, name)| name)
}

pub(super) struct Reader {
    /// How the tests of each method would start in either style: `Cart_Add`, `CartAdd`.
    methods: BTreeMap<String, TestNames>,
}

/// A loop over a table.
struct Loop<'a> {
    table: &'a str,
    row: &'a str,
    title: Option<&'a str>,
}

impl Reader {
    pub fn new(program: &Program) -> Self {
        let mut methods = BTreeMap::new();
        for id in program.function_ids().filter(|id| program[*id].kind == FunctionKind::Method) {
            methods.insert(program[id].name.replace('.', "_"), TestNames::Plain);
            methods.insert(program[id].name.replace('.', ""), TestNames::Camel);
        }
        Self { methods }
    }

    pub fn style(&self, text: &str) -> Style {
        let words: Vec<_> = identifiers(text).collect();
        let specs = imports_of(text);
        let has = |path: &str| imports(&specs, path);
        let selects = |name: &str| words.iter().any(|(at, it)| *it == name && text[..*at].ends_with('.'));
        let declared = words.iter().filter(|(at, _)| text[..*at].ends_with("\nfunc "));
        let tests: Vec<_> =
            declared.filter_map(|(_, name)| name.strip_prefix("Test")).filter(|it| *it != "Main").collect();
        let testify = match (has(ASSERT), has(REQUIRE)) {
            (true, false) => Some(Testify::Assert),
            (false, true) => Some(Testify::Require),
            (both, _) => (both || has(SUITE)).then_some(Testify::Both),
        };
        let fails_by_hand =
            !tests.is_empty() && ["Errorf", "Fatalf", "Error", "Fatal"].into_iter().any(selects);
        let loops = loops(text, &words);
        let name = |name: &str| Identifier::try_from(name.to_owned()).ok().filter(|it| !is_reserved(it));
        let title = commonest(loops.iter().filter_map(|it| name(it.title?)));
        let wants = words.iter().filter_map(|(_, word)| {
            ["want", "expected"].into_iter().find(|stem| starts_with_word(word, stem))
        });
        Style {
            assertions: (testify.map(|_| Assertions::Testify)).or(fails_by_hand.then_some(Assertions::Plain)),
            testify,
            go_cmp: (has(CMP) || selects("DeepEqual")).then(|| has(CMP)),
            mocks: match (selects("EXPECT"), selects("On") && text.contains(".On(\"")) {
                _ if GOMOCKS.into_iter().any(has) => Some(Mocks::Gomock),
                (false, true) if testify.is_some() || has(TESTIFY_MOCK) => Some(Mocks::MockeryOn),
                (true, _) => Some(Mocks::Mockery),
                _ => None,
            },
            names: self.names(&tests),
            subtests: commonest(titles(text, &words, title.as_deref()).filter_map(manner)),
            table: commonest(loops.iter().filter_map(|it| name(it.table))),
            row: commonest(loops.iter().filter_map(|it| name(it.row))),
            title,
            want: commonest(wants).and_then(name),
            external: (!tests.is_empty()).then(|| package_of(text).ends_with("_test")),
            ..Style::default()
        }
    }

    /// `tests` are without their `Test`.
    fn names(&self, tests: &[&str]) -> Option<TestNames> {
        // `Test_parse` is how anyone would name the test of a function that is not exported.
        let is_snake =
            |name: &&&str| name.strip_prefix('_').is_some_and(|it| it.starts_with(char::is_uppercase));
        if 2 * tests.iter().filter(is_snake).count() > tests.len() {
            return Some(TestNames::Snake);
        }
        let of_method = |name: &&str| {
            let ends =
                name.match_indices(|it: char| !it.is_lowercase()).map(|(at, _)| at).chain([name.len()]);
            ends.filter_map(|end| self.methods.get(&name[..end]).copied()).next_back()
        };
        commonest(tests.iter().filter_map(of_method)).or((!tests.is_empty()).then_some(TestNames::Plain))
    }
}

/// `wantErr` starts with the word `want`, and `wanted` does not.
pub(crate) fn starts_with_word(name: &str, word: &str) -> bool {
    name.strip_prefix(word).is_some_and(|rest| !rest.starts_with(char::is_lowercase))
}

fn loops<'a>(text: &str, words: &[(usize, &'a str)]) -> Vec<Loop<'a>> {
    let words: Vec<_> = words.iter().map(|(_, word)| *word).collect();
    let read = |at: usize| {
        let ["for", _, row, "range", table, ref body @ ..] = words[at..] else { return None };
        let run = body.iter().take(WORDS_BEFORE_RUN + 1).position(|word| *word == "Run");
        let title = run.and_then(|run| match body[run + 1..] {
            [holder, field, ..] if holder == row && field != "func" => Some(field),
            _ => None,
        });
        let is_table = title.is_some()
            || [" := []struct", " = []struct"].iter().any(|it| text.contains(&format!("{table}{it}")));
        is_table.then_some(Loop { table, row, title })
    };
    (0..words.len()).filter_map(read).collect()
}

/// The literals that name subtests, in a call of `Run` or in a table's field.
fn titles<'a>(
    text: &'a str,
    words: &'a [(usize, &str)],
    field: Option<&str>,
) -> impl Iterator<Item = &'a str> {
    words.iter().filter_map(move |(at, word)| {
        let mark = if *word == "Run" { '(' } else { (Some(*word) == field).then_some(':')? };
        text[at + word.len()..].strip_prefix(mark)?.trim_start().strip_prefix('"')?.split('"').next()
    })
}

/// `None` for a title that would look the same in several styles.
fn manner(title: &str) -> Option<Subtests> {
    let first = title.split([' ', '_']).next()?;
    let is_capitalised = first.starts_with(char::is_uppercase) && first.contains(char::is_lowercase);
    let capitals = first.matches(char::is_uppercase).count();
    Some(match title.contains(' ') {
        true if first.eq_ignore_ascii_case("should") => Subtests::Should,
        true if is_capitalised => (capitals == 1).then_some(Subtests::Capitalised)?,
        true => first.starts_with(char::is_lowercase).then_some(Subtests::Plain)?,
        false if title.contains('_') => first.starts_with(char::is_lowercase).then_some(Subtests::Snake)?,
        false => (is_capitalised && capitals > 1).then_some(Subtests::Camel)?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn style(text: &str) -> Style {
        Reader { methods: [("CartAdd".to_owned(), TestNames::Camel)].into() }.style(text)
    }

    #[test]
    fn a_file_shows_only_what_it_does() {
        let shown = style(
            "package cart_test\r\nimport (\r\n. \"github.com/stretchr/testify/require\"\r\n)\r\n\
            func TestCartAddTwice(t *testing.T) {
                cases := []struct{ desc string; expectedSize int }{{desc: \"adds_one\"}}
                for _, c := range cases {
                    c := c
                    t.Run(c.desc, func(t *testing.T) { store.On(\"Save\") }) // m.EXPECT(), reflect.DeepEqual
                }
                for _, item := range items {}
            }",
        );
        let name = |name: &str| name.to_owned().try_into().ok();
        let expected = Style {
            assertions: Some(Assertions::Testify),
            testify: Some(Testify::Require),
            mocks: Some(Mocks::MockeryOn),
            names: Some(TestNames::Camel),
            subtests: Some(Subtests::Snake),
            table: name("cases"),
            row: name("c"),
            title: name("desc"),
            want: name("expected"),
            external: Some(true),
            ..Style::default()
        };
        assert_eq!(shown, expected);
        assert_eq!(style("package cart_test\nfunc ExampleCart() { log.Fatal() }"), Style::default());
        assert_eq!(style("package cart\nfunc Test_Add() {}").names, Some(TestNames::Snake));
        assert_eq!(style("package cart\nfunc Test_add() {}").names, Some(TestNames::Plain));
    }
}
