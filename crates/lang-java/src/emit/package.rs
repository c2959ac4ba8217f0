//! What all the tests of a package know: its types as source, and the libraries at hand.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use api::{CallableId, Catalog};
use ir::{GlobalId, Program, TypeId, Types};

use super::imports::{self, Imports, library};
use super::input::Place;
use crate::catalog::Member;
use crate::classes::{ClassId, Classes, JavaType, Method, Static};
use crate::source::{JUnit, Module, Sources};

pub(super) const OBJECT: &str = "java.lang.Object";
/// The name of the helper that sets a private field.
pub(super) const INJECT: &str = "inject";

pub(super) struct Package<'a> {
    pub sources: &'a Sources,
    pub catalog: &'a Catalog,
    pub program: &'a Program,
    pub types: &'a Types,
    pub classes: &'a Classes,
    pub name: &'a str,
    pub tools: Tools,
    /// Plain, unless the tests are to be kept.
    pub style: api::Style,
    /// The names of the package's top-level classes, its existing tests included.
    pub neighbours: BTreeSet<String>,
    letters: OnceLock<BTreeSet<char>>,
}

/// What the test libraries on the class path can do.
pub(super) struct Tools {
    pub is_jupiter: bool,
    pub assertions: &'static str,
    pub matchers: &'static str,
    pub has_assert_throws: bool,
    pub has_does_not_throw: bool,
    /// `@TempDir`, and assertions that compare a primitive with a box.
    pub has_jupiter_5_4: bool,
    pub has_instance_of: bool,
    pub has_mockito_extension: bool,
    pub has_spring: bool,
}

impl Tools {
    fn of(module: &Module) -> Self {
        let is_at_least = |artifact: &str, wanted: [u32; 2]| {
            module.test_library(artifact).is_some_and(|name| {
                name[artifact.len() + 1..].split(['.', '-']).map_while(|it| it.parse::<u32>().ok()).ge(wanted)
            })
        };
        let is_jupiter = module.junit != Some(JUnit::Four);
        let jupiter = |minor| is_jupiter && is_at_least("junit-jupiter-api", [5, minor]);
        Self {
            is_jupiter,
            assertions: if is_jupiter { "org.junit.jupiter.api.Assertions" } else { "org.junit.Assert" },
            matchers: if module.mockito == Some(1) {
                "org.mockito.Matchers"
            } else {
                "org.mockito.ArgumentMatchers"
            },
            has_assert_throws: is_jupiter || is_at_least("junit", [4, 13]),
            has_does_not_throw: jupiter(2),
            has_jupiter_5_4: jupiter(4),
            has_instance_of: jupiter(8),
            has_mockito_extension: is_jupiter && module.compiled_library("mockito-junit-jupiter").is_some(),
            has_spring: module.compiled_library("spring-test").is_some(),
        }
    }
}

impl<'a> Package<'a> {
    pub fn new(sources: &'a Sources, catalog: &'a Catalog) -> Self {
        let (program, classes, module) =
            (&sources.program, &sources.classes, sources.module(catalog.package));
        let name = program[catalog.package].path.as_str();
        let own = classes.ids().map(|id| &classes[id]).filter(|it| it.package == name && it.outer.is_none());
        let directories = module.test_roots.iter().map(|root| root.join(name.replace('.', "/")));
        let files = directories.filter_map(|it| std::fs::read_dir(it).ok()).flatten().flatten();
        let tests = files.filter_map(|file| Some(file.path().file_stem()?.to_str()?.to_owned()));
        let neighbours = own.map(|class| class.name.clone()).chain(tests).collect();
        Self {
            sources,
            catalog,
            program,
            types: &program.types,
            classes,
            name,
            tools: Tools::of(module),
            style: api::Style::default(),
            neighbours,
            letters: OnceLock::new(),
        }
    }

    /// The characters beyond ASCII that the project's own sources have, and that a test's may therefore have too.
    pub fn native_letters(&self) -> &BTreeSet<char> {
        self.letters.get_or_init(|| {
            let is_unicode =
                self.sources.module(self.catalog.package).encoding.to_uppercase().replace('-', "") == "UTF8";
            let texts = self
                .program
                .files
                .iter()
                .map(|file| &file.text)
                .filter(|text| is_unicode && !text.is_ascii());
            let is_visible = |it: &char| {
                it.is_alphanumeric() || matches!(it, '\u{3001}'..='\u{3011}' | '\u{ff01}'..='\u{ff5e}')
            };
            texts.flat_map(|text| text.chars()).filter(|it| !it.is_ascii() && is_visible(it)).collect()
        })
    }

    pub fn imports(&self) -> Imports<'_> {
        Imports::new(self.name, &self.neighbours)
    }

    /// How long code will be in a file.
    pub fn width(&self, code: &str) -> usize {
        self.imports().resolve(code).len()
    }

    pub fn typed(&self, source: &str) -> String {
        imports::typed(self.classes, source)
    }

    pub fn class(&self, class: ClassId) -> String {
        imports::class(&self.classes[class].package, &self.classes[class].name)
    }

    /// Whether the test calls a class whose dependencies a framework supplies.
    pub fn is_service(&self, test: &api::Test) -> bool {
        let callable = &self.catalog[test.case.callable];
        callable.is_method && self.catalog.services.contains(&callable.params[0].ty)
    }

    pub fn injector(&self) -> String {
        match self.tools.has_spring {
            true => library("org.springframework.test.util.ReflectionTestUtils") + ".setField",
            false => INJECT.to_owned(),
        }
    }

    pub fn member(&self, callable: CallableId) -> Member {
        self.sources.member(self.catalog.package, callable)
    }

    pub fn method(&self, callable: CallableId) -> Option<&'a Method> {
        match self.member(callable) {
            Member::Call(method) => Some(&self.classes[method]),
            Member::Assign(_) | Member::Serialize(_) => None,
        }
    }

    /// `Outer.Inner`, for the class whose code a callable runs.
    pub fn subject_class(&self, callable: CallableId) -> &'a str {
        let declaring = match self.member(callable) {
            Member::Call(method) => self.classes[method].owner,
            Member::Assign(field) => self.classes[field].owner,
            Member::Serialize(class) => class,
        };
        let function = self.catalog[callable].function.and_then(|it| self.program[it].name.rsplit_once('.'));
        function.map_or(&self.classes[declaring].name, |(class, _)| class)
    }

    /// One for each parameter of a callable. A receiver's has no name.
    pub fn places(&self, callable: CallableId) -> Vec<Place<'a>> {
        let declared: Vec<_> = match self.member(callable) {
            Member::Call(method) => self.classes[method].params.iter().map(|it| &it.typed).collect(),
            Member::Assign(field) => vec![&self.classes[field].typed],
            Member::Serialize(_) => Vec::new(),
        };
        let params = &self.catalog[callable].params;
        let hidden = params.len().saturating_sub(declared.len());
        let place = |(index, param): (usize, &'a api::Param)| match index.checked_sub(hidden) {
            Some(index) => {
                Place { declared: Some(&declared[index].declared), ..Place::new(param.ty, &param.name) }
            }
            None => Place::new(param.ty, ""),
        };
        params.iter().enumerate().map(place).collect()
    }

    pub fn global(&self, global: GlobalId) -> Option<String> {
        Some(match self.classes.global(global) {
            Some(Static::Field(id)) => {
                format!("{}.{}", self.class(self.classes[id].owner), self.classes[id].name)
            }
            Some(Static::ClassLiteral(ty)) => self.typed(&self.erasure(ty)) + ".class",
            Some(Static::Specimen(_, specimen)) => self.typed(&specimen.expression),
            None => {
                let declared = &self.program[global];
                let (owner, field) = declared.name.rsplit_once('.')?;
                format!("{}.{field}", imports::class(&declared.package, owner))
            }
        })
    }

    pub fn is_primitive(&self, ty: TypeId) -> bool {
        self.classes.java_type(ty) == Some(&JavaType::Primitive)
    }

    /// A type's source name, without type arguments.
    pub fn erasure(&self, ty: TypeId) -> String {
        erase(self.types[ty].key.trim_end_matches("#mock"))
    }

    pub fn can_name(&self, erased: &str) -> bool {
        let class = self.classes.find(erased.trim_end_matches("[]"));
        class.is_none_or(|class| self.classes.can_name_class(self.name, class))
    }

    /// The type itself, or the nearest of its supertypes that a test can write.
    pub fn nameable(&self, erased: &str) -> String {
        if self.can_name(erased) {
            return erased.to_owned();
        }
        let mut lineage = self.classes.find(erased).into_iter().flat_map(|it| self.classes.lineage(it));
        let nearest = lineage.find(|it| self.classes.can_name_class(self.name, *it));
        nearest.map_or(OBJECT.to_owned(), |it| self.classes[it].source_name())
    }

    /// Whether one erased reference type is known to be a subtype of another.
    pub fn extends(&self, erased: &str, ancestor: &str) -> bool {
        if let (Some(element), Some(other)) = (erased.strip_suffix("[]"), ancestor.strip_suffix("[]")) {
            return element == other || !is_primitive(element) && self.extends(element, other);
        }
        erased == ancestor
            || ancestor == OBJECT
            || self.classes.find(erased).is_some_and(|it| self.classes.is_subclass(it, ancestor))
    }

    /// What to call a variable: as its place is called, unless that says nothing.
    pub fn name_for(&self, place: Place, class: &str) -> String {
        let is_synthetic = place.name.strip_prefix("arg").is_some_and(|it| it.parse::<u8>().is_ok());
        match place.name.len() {
            3.. if !is_synthetic => place.name.to_owned(),
            _ => super::words::instance_name(class),
        }
    }
}

pub(super) fn is_primitive(name: &str) -> bool {
    matches!(name, "boolean" | "byte" | "char" | "short" | "int" | "long" | "float" | "double")
}

/// The arguments of a type in source; none if any is a wildcard.
pub(super) fn type_arguments(source: &str) -> Vec<&str> {
    let inside = source.split_once('<').and_then(|(_, rest)| rest.strip_suffix('>')).unwrap_or_default();
    let mut depth = 0;
    let is_separator = |character: char| {
        depth += i32::from(character == '<') - i32::from(character == '>');
        character == ',' && depth == 0
    };
    let arguments: Vec<&str> = inside.split(is_separator).map(str::trim).collect();
    if arguments.iter().any(|it| it.is_empty() || it.starts_with('?')) { Vec::new() } else { arguments }
}

/// A type in source without its type arguments.
pub(super) fn erase(source: &str) -> String {
    let mut depth = 0;
    let is_outside = |character: &char| {
        let was_outside = depth == 0;
        depth += i32::from(*character == '<') - i32::from(*character == '>');
        was_outside && depth == 0
    };
    source.chars().filter(is_outside).collect()
}
