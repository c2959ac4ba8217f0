//! The parts of the project's style that can make a test fail, and the order in which a test gives them up.

use std::collections::BTreeMap;

use api::{Assertions, Mocks, Style, Subtests, edited};

use super::function::{Care, Entry};
use super::names::capitalised;
use super::package::Package;
use super::verify::{Fault, Remedy};
use crate::style::Habits;
use crate::style::read::starts_with_word;
use crate::syntax::{identifiers, is_reserved};

/// The default is the plain style.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Dress {
    pub is_external: bool,
    pub has_mocks: bool,
    /// The assertion library, and the names of local variables.
    pub has_idioms: bool,
}

/// What each test may still wear.
pub(super) struct Wardrobe {
    pub habits: Habits,
    full: Dress,
    /// By the index of the test, for those that have given something up.
    reduced: BTreeMap<usize, Dress>,
}

impl Wardrobe {
    pub fn new(habits: Habits) -> Self {
        let style = &habits.style;
        let full = Dress {
            is_external: style.external == Some(true),
            has_mocks: !habits.mocks.is_empty(),
            has_idioms: style.assertions == Some(Assertions::Testify)
                || style.go_cmp == Some(true)
                || renamings(style).next().is_some(),
        };
        Self { habits, full, reduced: BTreeMap::new() }
    }

    pub fn is_plain(&self) -> bool {
        self.full == Dress::default()
    }

    /// The tests of one function dress alike.
    pub fn dress_of(&self, entries: &[Entry]) -> Dress {
        entries.iter().filter_map(|entry| self.reduced.get(&entry.index)).fold(self.full, |all, own| Dress {
            is_external: all.is_external && own.is_external,
            has_mocks: all.has_mocks && own.has_mocks,
            has_idioms: all.has_idioms && own.has_idioms,
        })
    }

    /// Takes off what is likeliest to have caused a fault, or everything if the test could not be written.
    /// False if the test was plain already.
    pub fn shed(&mut self, test: usize, worn: Dress, fault: Option<&Fault>) -> bool {
        let is_about = |start: &str| fault.is_some_and(|it| it.reason.starts_with(start));
        let is_harmful = fault.is_none_or(|it| it.remedy == Remedy::None) && !is_about("it fails");
        let allowed = self.reduced.get(&test).copied().unwrap_or(self.full);
        let less = match worn {
            _ if worn == Dress::default() => return false,
            _ if is_harmful => Dress::default(),
            Dress { is_external: true, .. } if is_about("it does not compile") => {
                Dress { is_external: false, ..allowed }
            }
            Dress { has_mocks: true, .. } => Dress { has_mocks: false, ..allowed },
            _ => Dress::default(),
        };
        self.reduced.insert(test, less);
        true
    }

    /// A test that fails in the plain style too did not fail for its style.
    pub fn restore(&mut self, test: usize, care: Care) {
        self.reduced
            .insert(test, Dress { has_mocks: self.full.has_mocks && care != Care::Wary, ..self.full });
    }
}

/// Each of our names, with the project's for the same thing.
fn renamings(style: &Style) -> impl Iterator<Item = (&'static str, &str)> {
    let all = [("want", &style.want), ("tests", &style.table), ("tt", &style.row)];
    all.into_iter().filter_map(|(ours, theirs)| Some((ours, theirs.as_deref()?))).filter(|it| it.0 != it.1)
}

impl Package<'_> {
    /// The names by which tests in this style refer to its libraries.
    pub fn style_names(habits: &Habits) -> impl Iterator<Item = &str> {
        let style = &habits.style;
        let names: [(bool, &[&str]); 4] = [
            (style.assertions == Some(Assertions::Testify), &["assert", "require"]),
            (style.go_cmp == Some(true), &["cmp", "diff"]),
            (style.mocks == Some(Mocks::Gomock), &["gomock"]),
            (matches!(style.mocks, Some(Mocks::Mockery | Mocks::MockeryOn)), &["mock"]),
        ];
        let libraries = names.into_iter().filter(|it| it.0).flat_map(|it| it.1).copied();
        libraries.chain(habits.mocks.iter().filter(|it| !it.is_in_test_file).map(|it| it.package.as_str()))
    }

    /// A test function with the project's names for its table, row and expected values, where those are free.
    pub fn renamed(&self, mut code: String) -> String {
        for (ours, theirs) in renamings(&self.habits.style).filter(|_| self.dress.get().has_idioms) {
            let is_ours = |(at, name): &(usize, &str)| {
                let (before, after) = (&code[..*at], &code[at + name.len()..]);
                match ours {
                    "want" => {
                        starts_with_word(name, ours)
                            && (before.ends_with("tt.") || !before.ends_with('.') && !self.is_visible(name))
                    }
                    "tests" => {
                        *name == ours
                            && (after.starts_with(" := []struct") || before.ends_with("tt := range "))
                    }
                    _ => *name == ours && !before.ends_with('.') && !after.starts_with(':'),
                }
            };
            let edits: Vec<_> = (identifiers(&code).filter(is_ours))
                .map(|(at, name)| (at..at + name.len(), name.replacen(ours, theirs, 1)))
                .collect();
            let is_taken = |new: &str| is_reserved(new) || identifiers(&code).any(|(_, name)| name == new);
            if !edits.iter().any(|(_, new)| is_taken(new)) {
                code = edited(&code, edits);
            }
        }
        code
    }

    /// The field that holds a row's title; empty where the project has no name for it.
    pub fn title_field(&self) -> &str {
        self.habits.style.title.as_deref().unwrap_or_default()
    }

    pub fn subtest(&self, title: String) -> String {
        let words = || title.split([' ', ',']).filter(|word| !word.is_empty());
        match self.habits.style.subtests {
            None | Some(Subtests::Plain) => title,
            Some(Subtests::Capitalised) => capitalised(&title),
            Some(Subtests::Camel) => words().map(capitalised).collect(),
            Some(Subtests::Snake) => words().collect::<Vec<_>>().join("_"),
            Some(Subtests::Should) => {
                match words().next().and_then(|verb| Some((verb, naming::infinitive(verb)?))) {
                    Some((verb, infinitive)) => title.replacen(verb, &format!("should {infinitive}"), 1),
                    None => match title.strip_suffix(" failure is passed on") {
                        Some(method) => format!("should pass on {method} failure"),
                        None => title,
                    },
                }
            }
        }
    }
}
