//! The style that one test file shows.

use std::path::Path;

use api::{Assertions, ClassNames, Mocks, Style, TestNames, commonest};

use crate::text::Text;

/// Those of JUnit's that the other libraries replace. Their users keep `assertThrows` and `assertAll`.
const JUNIT: [&str; 7] = [
    "assertArrayEquals",
    "assertEquals",
    "assertFalse",
    "assertNotNull",
    "assertNull",
    "assertSame",
    "assertTrue",
];

pub(super) fn style(path: &Path, source: &str) -> Style {
    let text = Text::new(source);
    let tests: Vec<usize> = crate::written::test_methods(&text).iter().map(|test| test.name).collect();
    if tests.is_empty() {
        return Style::default();
    }
    let calls = || text.indices().filter(|at| text.is_call(*at));
    let assertion = |at: usize| match text.word(at) {
        name if JUNIT.contains(&name) => Some(Assertions::Plain),
        "assertThat" if text.arguments(at).len() > 1 => {
            source.contains("org.hamcrest.").then_some(Assertions::Hamcrest)
        }
        name if name.starts_with("assertThat") => {
            source.contains("org.assertj.").then_some(Assertions::AssertJ)
        }
        _ => None,
    };
    // The call that follows tells Mockito's from the namesakes in other libraries.
    let chains = || calls().map(|at| (text.word(at), text.word(text.close(at + 1) + 2)));
    let stubbing = |(name, next): (&str, &str)| match name {
        "given" if next.starts_with("will") => Some(Mocks::BddMockito),
        "when" if next.starts_with("then") && next != "then" => Some(Mocks::Plain),
        _ if next == "given" && name.starts_with("will") => Some(Mocks::BddMockito),
        _ => (next == "when" && name.starts_with("do")).then_some(Mocks::Plain),
    };
    let is_bdd = |(name, next): (&str, &str)| match name {
        "then" => next.starts_with("should").then_some(true),
        _ => (name == "verify" && source.contains("org.mockito.")).then_some(false),
    };
    let is_jupiter = source.contains("org.junit.jupiter.");
    let displayed = text.indices().filter(|at| text.word(*at) == "DisplayName" && text.before(*at) == "@");
    Style {
        assertions: commonest(calls().filter_map(assertion)),
        mocks: commonest(chains().filter_map(stubbing)),
        then_should: commonest(chains().filter_map(is_bdd)),
        names: commonest(tests.iter().filter_map(|name| manner(text.word(*name)))),
        classes: path.file_stem().and_then(|stem| pattern(stem.to_str()?)),
        // JUnit 4 leaves no choice.
        public: commonest(tests.iter().filter(|_| is_jupiter).map(|name| text.before(name - 1) == "public")),
        display_names: is_jupiter.then(|| 2 * displayed.count() > tests.len()),
        ..Style::default()
    }
}

/// `None` for a name of one word, which would be the same in several styles.
fn manner(name: &str) -> Option<TestNames> {
    let starts = |word: &str| {
        name.strip_prefix(word)
            .is_some_and(|rest| rest.starts_with(|it: char| it.is_uppercase() || it == '_'))
    };
    Some(match (name.contains('_'), name.contains(char::is_uppercase)) {
        (true, _) if name.starts_with("should_") => TestNames::ShouldSnake,
        _ if starts("should") => TestNames::Should,
        _ if starts("given") || starts("when") => TestNames::Given,
        (true, false) => TestNames::Snake,
        _ if starts("test") => TestNames::Test,
        (true, true) => TestNames::Plain,
        (false, true) => TestNames::Camel,
        (false, false) => return None,
    })
}

fn pattern(class: &str) -> Option<ClassNames> {
    let endings =
        [("Test", ClassNames::Test), ("Tests", ClassNames::Tests), ("TestCase", ClassNames::TestCase)];
    let ending = endings.into_iter().find(|(ending, _)| class.ends_with(ending));
    ending.map(|(_, pattern)| pattern).or(class.starts_with("Test").then_some(ClassNames::Prefixed))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_shows_what_most_of_it_does() {
        let source = "import org.junit.jupiter.api.*; import static org.assertj.core.api.Assertions.*;
            import static org.mockito.BDDMockito.*;
            class CartTests {
                @Test @DisplayName(\"adds\") public void should_add() {
                    given(store.find(1)).willReturn(null); // when(store.find(1)).thenReturn(null)
                    request().when().get().then().statusCode(200);
                    assertThat(cart.size()).isOne();
                    assertThatThrownBy(cart::pay);
                    assertTrue(cart.isOpen());
                    verify(store).save(cart);
                }
            }";
        let expected = Style {
            assertions: Some(Assertions::AssertJ),
            mocks: Some(Mocks::BddMockito),
            then_should: Some(false),
            names: Some(TestNames::ShouldSnake),
            classes: Some(ClassNames::Tests),
            public: Some(true),
            display_names: Some(true),
            ..Style::default()
        };
        assert_eq!(style(Path::new("CartTests.java"), source), expected);
        assert_eq!(style(Path::new("TestData.java"), "class TestData {}"), Style::default());
    }

    #[test]
    fn a_name_shows_its_manner() {
        use TestNames::*;
        let names =
            ["testAdd_twice", "shouldAdd", "givenA_whenB", "adds_one", "add_isFull_throws", "testedTwice"];
        assert_eq!(names.map(manner), [Test, Should, Given, Snake, Plain, Camel].map(Some));
        assert_eq!(manner("adds"), None);
    }
}
