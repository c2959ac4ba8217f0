//! The test libraries that a module has, and those that it can be given.

use std::path::Path;

use api::{Error, Result};

use crate::source::{JUnit, Module};

#[derive(Clone, Copy)]
pub(crate) struct Artifact<'a> {
    pub group: &'static str,
    pub name: &'static str,
    pub version: &'a str,
}

pub(crate) const JUNIT: Artifact =
    Artifact { group: "org.junit.jupiter", name: "junit-jupiter", version: "5.11.4" };
pub(crate) const JUNIT_4: Artifact = Artifact { group: "junit", name: "junit", version: "4.13.2" };
pub(crate) const MOCKITO: Artifact =
    Artifact { group: "org.mockito", name: "mockito-core", version: "5.20.0" };

pub(crate) fn mockito_for(module: &Module) -> Artifact<'static> {
    if module.release < 11 { Artifact { version: "4.11.0", ..MOCKITO } } else { MOCKITO }
}

/// Before version 5, Mockito mocks static methods only with this, which must be of its own version.
pub(crate) fn inline(module: &Module) -> Option<Artifact<'_>> {
    let version = match module.mockito {
        None => (module.release < 11).then_some(mockito_for(module).version),
        Some(major) => module.mockito_with_statics().filter(|_| major < 5),
    };
    let version = version.filter(|_| module.chosen_mock_maker().is_none())?;
    Some(Artifact { name: "mockito-inline", version, ..MOCKITO })
}

/// Sets the module's `junit` and `mockito`. `runs_jupiter` says whether its build would find JUnit 5 tests.
pub(crate) fn detect(module: &mut Module, runs_jupiter: bool) {
    let version = |name: &str| Some(&module.compiled_library(name)?[name.len() + 1..]);
    let four = version("junit").is_some_and(|it| it.starts_with('4'));
    let has_engine = module.test_library("junit-jupiter-engine").is_some();
    let junit = match version("junit-jupiter-api") {
        Some(_) if has_engine && runs_jupiter || !four => Some(JUnit::Five),
        _ => four.then_some(JUnit::Four),
    };
    let major = |name| version(name)?.split('.').next()?.parse().ok();
    (module.junit, module.mockito) = (junit, ["mockito-core", "mockito-all"].into_iter().find_map(major));
}

pub(crate) fn refuse_rivals(module: &Module) -> Result<()> {
    match ["junit", "testng"]
        .iter()
        .find_map(|it| module.compiled_library(it))
        .filter(|_| module.junit.is_none())
    {
        Some(rival) => Err(Error::input(
            format!("{} uses {rival}, whose tests might stop running if JUnit 5 were added", module.name),
            "make junit:junit:4.13.2 a dependency by hand; it runs JUnit 3 tests too",
        )),
        None => Ok(()),
    }
}

pub(crate) fn cannot_edit(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::input(
        format!("cannot edit {}: {cause}", path.display()),
        "run without --add-dependencies to be told what to add by hand",
    )
}
