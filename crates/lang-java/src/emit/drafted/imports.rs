//! The classes that a test can import, and the template that mends a draft's imports.

use std::cell::OnceCell;
use std::time::Duration;

use api::{Error, Result};

use super::tidy;
use crate::classes::Access;
use crate::emit::package::Package;
use crate::emit::verify::Fault;
use crate::text::Text;
use crate::toolchain::QUICK_START;

const PROGRAM: [(&str, &str); 1] = [(
    "ClassIndex.java",
    include_str!("../../../../../instrumentation/java/index/pathsmith/index/ClassIndex.java"),
)];
const TIME_LIMIT: Duration = Duration::from_secs(120);
const MOCKITO: &str = "atLeast atLeastOnce doAnswer doNothing doReturn doThrow inOrder mock mockConstruction \
    mockStatic never spy times verify verifyNoInteractions verifyNoMoreInteractions when";
const MATCHERS: &str = "argThat eq isA isNull notNull same";

pub(super) struct Index<'a> {
    package: &'a Package<'a>,
    /// Of the JDK and of the jars on the tests' class path.
    classes: OnceCell<String>,
}

impl<'a> Index<'a> {
    pub fn new(package: &'a Package<'a>) -> Self {
        Self { package, classes: OnceCell::new() }
    }

    /// Drops the imports that javac refuses, and adds one for each name that it cannot find.
    pub fn repair(&self, text: &Text, errors: &[Fault]) -> Option<String> {
        let is_sound =
            |import: &std::ops::Range<usize>| errors.iter().all(|it| it.line != text.line(import.start));
        let kept =
            tidy::imports(text).into_iter().filter(is_sound).map(|import| text.code(import).to_owned());
        let added = errors.iter().filter_map(|error| self.import_for(&error.reason));
        let (old, members) = tidy::split(text);
        let new = tidy::declarations(kept.chain(added).collect());
        (new != old).then(|| tidy::joined(&new, &members))
    }

    fn import_for(&self, error: &str) -> Option<String> {
        let words: Vec<&str> = error.split([' ', '(']).collect();
        let after = |label: &str| words.iter().position(|word| *word == label).map(|at| &words[at + 1..]);
        // A member that another class lacks has that class, or a variable, as its location.
        let is_own =
            after("location:").is_none_or(|location| location.iter().any(|it| it.contains(super::CLASS)));
        match after("symbol:").filter(|_| is_own).or(after("package"))? {
            ["method", name, ..] => Some(format!("import static {}.{name};", self.owner(name)?)),
            ["class" | "variable", name, ..] | [name, "does", "not", "exist"] => {
                Some(format!("import {};", self.class(name)?))
            }
            _ => None,
        }
    }

    fn owner(&self, method: &str) -> Option<&'static str> {
        let lists = |list: &str| list.split(' ').any(|listed| listed == method);
        match method {
            _ if method.starts_with("assert") || method == "fail" => Some(self.package.tools.assertions),
            _ if method.starts_with("any") || lists(MATCHERS) => Some(self.package.tools.matchers),
            _ => lists(MOCKITO).then_some("org.mockito.Mockito"),
        }
    }

    /// JUnit's come first, then those that the project declares or mentions, then the likeliest of the rest.
    fn class(&self, simple: &str) -> Option<String> {
        let (classes, suffix) = (self.package.classes, format!(".{simple}"));
        let junit = if self.package.tools.is_jupiter { "org.junit.jupiter.api." } else { "org.junit." };
        let known = classes.ids().map(|id| &classes[id]).filter(|class| {
            !class.package.is_empty()
                && (class.access == Access::Public || class.package == self.package.name)
        });
        let known = known.map(|class| (true, format!("{}.{}", class.package, class.name)));
        let listed = self.classes.get_or_init(|| self.list().unwrap_or_default()).lines();
        let listed = listed.filter(|name| name.ends_with(&suffix)).map(|name| (false, name.to_owned()));
        let rank = |(is_known, name): &(bool, String)| {
            let is_outside =
                [junit, "java.util.", "java.", "org.mockito."].map(|root| !name.starts_with(root));
            (name.strip_prefix(junit) != Some(simple), !is_known, is_outside, name.len())
        };
        known.filter(|(_, name)| name.ends_with(&suffix)).chain(listed).min_by_key(rank).map(|(_, name)| name)
    }

    fn list(&self) -> Result<String> {
        let sources = self.package.sources;
        let program = sources.toolchain.build("index", &PROGRAM, &[], sources.scratch.path())?;
        let jars = sources.module(self.package.catalog.package).test_class_path.iter();
        let jars: String = jars.map(|jar| format!("{}\n", jar.display())).collect();
        let mut java = sources.toolchain.java();
        java.args(QUICK_START).arg("-cp").arg(program).arg("pathsmith.index.ClassIndex");
        let output = java.stdin_bytes(jars.into_bytes()).timeout(TIME_LIMIT).output();
        let output = output.map_err(|cause| Error::internal("listing classes", cause))?;
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
