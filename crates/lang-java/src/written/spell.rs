//! Writes assertions as a test's neighbours do, with AssertJ, Hamcrest or JUnit, and finds their imports.

use api::{Expected, Look, Sighting, WrittenTest};

use crate::source::{JUnit, Module, Sources};
use crate::style::claim::{Claim, Library};
use crate::text::Text;

const BOXES: [&str; 5] = ["Byte", "Character", "Integer", "Long", "Short"];
/// The first release with `Map.of`.
const HAS_MAP_LITERALS: u32 = 9;

pub(super) struct Speller<'a> {
    sources: &'a Sources,
    module: &'a Module,
    test: &'a WrittenTest,
    library: Library,
    is_jupiter: bool,
}

/// What follows `import` in each declaration: `static a.B.c`, `a.*`.
fn imports_of(file: &str) -> Vec<String> {
    let text = Text::new(file);
    let head = text.indices().take_while(|at| text.word(*at) != "{");
    let import = |at: usize| {
        let words = (at + 1..).map(|at| text.word(at)).take_while(|word| !matches!(*word, ";" | ""));
        words.map(|word| if word == "static" { "static " } else { word }).collect()
    };
    head.filter(|at| text.word(*at) == "import").map(import).collect()
}

impl<'a> Speller<'a> {
    pub fn new(sources: &'a Sources, test: &'a WrittenTest, example: &WrittenTest) -> Self {
        let module = sources.module(test.package);
        let uses = |package: &str| example.file.contains(package) && example.file.contains("assertThat(");
        let library = if uses("org.assertj.") && module.test_library("assertj-core").is_some() {
            Library::AssertJ
        } else if uses("org.hamcrest.") {
            Library::Hamcrest { has_all_matchers: false }
        } else {
            Library::JUnit
        };
        let is_jupiter = module.junit == Some(JUnit::Five) && test.file.contains("org.junit.jupiter");
        Self { sources, module, test, library, is_jupiter }
    }

    pub fn spell(&self, sighting: &Sighting, expected: &Expected) -> Option<String> {
        let is_single = sighting.ty.eq_ignore_ascii_case("float");
        let (got, suffix) = (&sighting.expression, if is_single { "f" } else { "" });
        let want = match expected {
            Expected::Literal => format!("{}{suffix}", sighting.literal),
            Expected::Column(column) => column.clone(),
            Expected::ByRow { key, rows } if self.module.release >= HAS_MAP_LITERALS => {
                let rows: Vec<_> = rows.iter().map(|(key, value)| format!("{key}, {value}")).collect();
                format!("Map.of({}).get({})", rows.join(", "), key.expression)
            }
            Expected::ByRow { .. } => return None,
        };
        let (is_literal, tolerance) =
            (matches!(expected, Expected::Literal), sighting.tolerance(is_single) + suffix);
        let list = format!("Arrays.asList({want})");
        let claim = match sighting.look {
            Look::Call => return Some(format!("verify({got}).{want};")),
            Look::Null => Claim::Null(got),
            Look::Boolean if is_literal => Claim::Truth(want == "true", got),
            Look::Float => Claim::Close(&want, &tolerance, got),
            Look::List if is_literal && self.library == Library::AssertJ => Claim::Elements(&want, got),
            Look::List if is_literal => Claim::Equal(&list, got),
            _ => Claim::Equal(&want, got),
        };
        let with_junit = || match (claim, self.box_of(sighting).filter(|_| is_literal && !self.is_jupiter)) {
            (Claim::Null(_), _) => format!("assertNull({got});"),
            (Claim::Truth(holds, _), _) => format!("assert{}({got});", if holds { "True" } else { "False" }),
            (Claim::Close(..), _) => format!("assertEquals({want}, {got}, {tolerance});"),
            _ if sighting.look == Look::List && is_literal => format!("assertEquals({list}, {got});"),
            (_, Some(class)) => format!("assertEquals({class}.valueOf({want}), {got});"),
            (_, None) => format!("assertEquals({want}, {got});"),
        };
        Some(claim.statement(self.library, &|_, name| name.to_owned()).unwrap_or_else(with_junit))
    }

    /// JUnit 4 cannot compare a number with a box.
    fn box_of(&self, sighting: &Sighting) -> Option<&'static str> {
        let declared = self.test.variables.iter().rfind(|variable| variable.name == sighting.expression);
        BOXES.into_iter().find(|class| *class == declared.map_or(&sighting.ty, |variable| &variable.kind))
    }

    /// The import that the names which [`Self::spell`] uses need, or a class of the project.
    fn usual_import(&self, name: &str) -> Option<String> {
        let junit = if self.is_jupiter { "org.junit.jupiter.api.Assertions" } else { "org.junit.Assert" };
        let owner = match name {
            "Arrays" | "List" | "Map" => return Some(format!("java.util.{name}")),
            "assertThat" if matches!(self.library, Library::Hamcrest { .. }) => "org.hamcrest.MatcherAssert",
            "assertThat" | "within" => "org.assertj.core.api.Assertions",
            "is" | "nullValue" if self.test.file.contains("org.hamcrest.Matchers") => "org.hamcrest.Matchers",
            "is" | "nullValue" => "org.hamcrest.CoreMatchers",
            "any" | "eq" | "verify" => "org.mockito.Mockito",
            "assertEquals" | "assertFalse" | "assertNull" | "assertTrue"
                if !self.test.file.contains("junit.framework") =>
            {
                junit
            }
            _ => {
                let program = &self.sources.program;
                let file = program.files.iter().find(|file| file.path.ends_with(&format!("/{name}.java")))?;
                return Some(format!("{}.{name}", program[file.package].path));
            }
        };
        Some(format!("static {owner}.{name}"))
    }

    pub fn imports(&self, code: &str, donor: Option<&WrittenTest>) -> Vec<String> {
        let (text, own) = (Text::new(code), imports_of(&self.test.file));
        let donated = donor.map(|donor| imports_of(&donor.file)).unwrap_or_default();
        let home = format!("{}.*", super::package_of(&Text::new(&self.test.file)));
        let needed = |name: &str| {
            let names_it = |import: &&String| import.rsplit('.').next() == Some(name);
            let import = donated.iter().find(names_it).cloned().or_else(|| self.usual_import(name))?;
            let wildcard = format!("{}*", import.strip_suffix(name)?);
            let is_there = own.iter().any(|it| names_it(&it)) || own.contains(&wildcard) || wildcard == home;
            (!is_there).then(|| format!("import {import};"))
        };
        let is_free = |at: &usize| {
            text.before(*at) != "." && (text.is_call(*at) || text.word(*at).starts_with(char::is_uppercase))
        };
        let mut imports: Vec<_> =
            text.indices().filter(is_free).filter_map(|at| needed(text.word(at))).collect();
        imports.sort();
        imports.dedup();
        imports
    }
}
