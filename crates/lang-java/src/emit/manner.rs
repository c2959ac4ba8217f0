//! Names classes and tests in the manner of the project's own.

use std::collections::BTreeSet;

use api::{ClassNames, TestNames};

use super::package::Package;
use super::words::{upper_camel, words};

/// The parts of a plain name, `method_condition_outcome_2`.
pub(super) struct Title<'a> {
    plain: &'a str,
    method: &'a str,
    condition: Option<&'a str>,
    outcome: &'a str,
    number: Option<&'a str>,
}

impl Package<'_> {
    /// `stem` is the name of the class under test, with whatever tells its test classes apart.
    pub fn test_class(&self, stem: &str) -> String {
        // Surefire takes a class with a `$` for a nested one, and does not run it.
        let stem = stem.replace('$', "");
        match self.style.classes {
            None | Some(ClassNames::Test) => format!("{stem}Test"),
            Some(ClassNames::Tests) => format!("{stem}Tests"),
            Some(ClassNames::TestCase) => format!("{stem}TestCase"),
            Some(ClassNames::Prefixed) => format!("Test{stem}"),
        }
    }
}

fn lowered(name: &str) -> Vec<String> {
    // A number is a word of its own after a verb, and not in `utf8`.
    let split = |word: String| match word.find(|it: char| it.is_ascii_digit()).map(|at| word.split_at(at)) {
        Some((verb @ ("returns" | "is" | "not" | "minus"), number)) => {
            vec![verb.to_owned(), number.to_owned()]
        }
        _ => vec![word.clone()],
    };
    words(name).iter().map(|word| word.to_lowercase()).flat_map(split).collect()
}

impl<'a> Title<'a> {
    pub fn new(plain: &'a str) -> Self {
        let mut parts: Vec<_> = plain.split('_').collect();
        let number = parts.pop_if(|last| last.parse::<u32>().is_ok());
        let outcome = parts.pop().unwrap_or_default();
        Self {
            plain,
            method: parts.first().copied().unwrap_or_default(),
            condition: parts.get(1).copied(),
            outcome,
            number,
        }
    }

    /// The condition with the word that leads to it, then the number.
    fn ending(&self) -> Vec<String> {
        let mut words = self.condition.map(lowered).unwrap_or_default();
        if words.first().is_some_and(|first| first != "with" && first != "after") {
            words.insert(0, "when".to_owned());
        }
        words.into_iter().chain(self.number.map(str::to_owned)).collect()
    }

    fn should(&self) -> Vec<String> {
        let mut outcome = lowered(self.outcome);
        if let Some(verb) = outcome.first_mut() {
            *verb = naming::infinitive(verb).unwrap_or(verb).to_owned();
        }
        let link =
            if outcome.first().is_some_and(|it| it == "return" || it == "throw") { "from" } else { "on" };
        let is_implied = self.method == "constructor" && self.outcome == "createsInstance";
        let method = if is_implied { Vec::new() } else { lowered(&format!("{link} {}", self.method)) };
        [vec!["should".to_owned()], outcome, method, self.ending()].concat()
    }

    /// One that is not yet `taken` in its class.
    pub fn name(&self, manner: Option<TestNames>, taken: &mut BTreeSet<String>) -> String {
        let camel = |words: &[String]| words.iter().map(|word| upper_camel(word)).collect::<String>();
        let rest = [lowered(self.outcome), self.ending()].concat();
        let name = match manner {
            None | Some(TestNames::Plain) => self.plain.to_owned(),
            Some(TestNames::Camel) => format!("{}{}", self.method, camel(&rest)),
            Some(TestNames::Test) => format!("test{}{}", upper_camel(self.method), camel(&rest)),
            Some(TestNames::Snake) => [lowered(self.method), rest].concat().join("_"),
            Some(TestNames::Should) => format!("should{}", camel(&self.should()[1..])),
            Some(TestNames::ShouldSnake) => self.should().join("_"),
            Some(TestNames::Given) => {
                let condition = self.condition.map(|it| it.strip_prefix("with").unwrap_or(it));
                let parts = [
                    ("given", condition),
                    ("when", Some(self.method)),
                    ("then", Some(self.outcome)),
                    ("", self.number),
                ];
                let parts =
                    parts.into_iter().filter_map(|(word, part)| Some(word.to_owned() + &upper_camel(part?)));
                parts.collect::<Vec<_>>().join("_")
            }
        };
        let mut names = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}_{number}")));
        names.find(|name| taken.insert(name.clone())).unwrap_or_default()
    }

    /// For `@DisplayName`.
    pub fn sentence(&self) -> String {
        [vec![self.method.to_owned()], lowered(self.outcome), self.ending()].concat().join(" ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_said_in_each_manner() {
        use TestNames::*;
        let title = Title::new("chargeFee_nothingFound_throwsIllegalState");
        assert_eq!(
            [Camel, Test, Snake, Should, ShouldSnake, Given]
                .map(|it| title.name(Some(it), &mut BTreeSet::new())),
            [
                "chargeFeeThrowsIllegalStateWhenNothingFound",
                "testChargeFeeThrowsIllegalStateWhenNothingFound",
                "charge_fee_throws_illegal_state_when_nothing_found",
                "shouldThrowIllegalStateFromChargeFeeWhenNothingFound",
                "should_throw_illegal_state_from_charge_fee_when_nothing_found",
                "givenNothingFound_whenChargeFee_thenThrowsIllegalState",
            ]
        );
        assert_eq!(
            Title::new("kind_withNullValue_returns42_2").sentence(),
            "kind returns 42 with null value 2"
        );
    }
}
