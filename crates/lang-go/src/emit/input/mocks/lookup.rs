//! Picks the project's mock of an interface, and spells what differs between the libraries.

use std::path::Path;

use api::{Mocks, Test};
use ir::{Op, Operand, TypeId};

use crate::catalog::may_see;
use crate::emit::package::Package;
use crate::style::generated::Mock;
use crate::style::libraries::TESTIFY_MOCK;

/// A mock that the test can use.
pub(super) struct Found<'a> {
    mock: &'a Mock,
    /// The import path of its package; empty for the external test package itself.
    path: String,
    pub gomock: Option<&'static str>,
    /// Whether expectations go through `EXPECT()`.
    pub has_recorder: bool,
    pub unrolls: bool,
}

impl<'a> Package<'a> {
    /// A mock says only the bare name of its interface, so of several the nearest to that is taken.
    pub(super) fn mock_of(&self, ty: TypeId) -> Option<Found<'a>> {
        let (interface, kind) = (&self.types[ty], self.habits.style.mocks?);
        let name =
            interface.name.as_ref().filter(|it| self.dress.get().has_mocks && it.arguments.is_empty())?;
        let stands_for_it = |mock: &&Mock| {
            let methods = mock.methods.iter().filter(|it| *it != "EXPECT" && *it != "ISGOMOCK");
            mock.interface == name.name
                && mock.gomock.is_some() == (kind == Mocks::Gomock)
                && methods.eq(interface.methods.iter().map(|method| &method.name))
        };
        let found = |mock: &'a Mock| {
            let has_recorder = mock.has_recorder && kind != Mocks::MockeryOn;
            Some(Found {
                mock,
                path: self.home_of(mock)?,
                gomock: mock.gomock,
                has_recorder,
                unrolls: mock.unrolls,
            })
        };
        let nearness = |found: &Found| {
            let shared =
                found.path.split('/').zip(name.package.split('/')).take_while(|(one, other)| one == other);
            (
                found.path.is_empty(),
                found.mock.imports.contains(&format!("\"{}\"", name.package)),
                shared.count(),
            )
        };
        self.habits.mocks.iter().filter(stands_for_it).filter_map(found).max_by_key(nearness)
    }

    /// Whether the code that a test runs does more with an interface than keep it, pass it on and call it.
    pub(super) fn tells_from_nil(&self, test: &Test, ty: TypeId) -> bool {
        let ran = test.expected.functions(self.program);
        ran.into_iter().map(|id| &self.program[id]).any(|function| {
            let is_it = |operand: &Operand| function.type_of(operand) == ty;
            let all: Vec<_> = function.instructions().collect();
            // Before a call of a method, the test for nil is negated and checked.
            let is_check = |at: usize| match all.get(at + 2).map(|it| &it.op) {
                Some(Op::Check(Operand::Local(holds), _)) => all[at + 1].targets == [*holds],
                _ => false,
            };
            all.iter().enumerate().any(|(at, instruction)| match &instruction.op {
                Op::IsNil(operand) => is_it(operand) && !is_check(at),
                Op::Binary(..) | Op::Box(_) | Op::Convert(_) | Op::TypeIs(..) | Op::Opaque { .. } => {
                    instruction.op.operands().into_iter().any(is_it)
                }
                _ => false,
            })
        })
    }

    /// The import path of a mock's package, if the test can import that.
    fn home_of(&self, mock: &Mock) -> Option<String> {
        let (sources, id, is_external) = (self.sources, self.catalog.package, self.dress.get().is_external);
        let is_exported = mock.name.starts_with(char::is_uppercase);
        if mock.directory == sources.package_directory(id) {
            return match mock.package == self.program[id].name {
                true => (is_exported || !is_external).then(|| self.path().to_owned()),
                false => is_external.then(String::new),
            };
        }
        let below = mock.directory.strip_prefix(&sources.packages[id.index()].module_root).ok()?;
        let path = Path::new(sources.module_path(id)).join(below).to_str()?.trim_end_matches('/').to_owned();
        (is_exported && !mock.is_in_test_file && may_see(self.path(), &path)).then_some(())?;
        let is_cycle = sources.library(id, &path)?.dependencies.iter().any(|it| it == self.path());
        (is_external || !is_cycle).then_some(path)
    }
}

impl Found<'_> {
    fn qualified(&self, package: &Package, name: &str) -> String {
        match self.path.is_empty() || self.path == package.path() {
            true => package.qualified(&self.path, name),
            false => format!("{}.{name}", package.import(&self.path, &self.mock.package)),
        }
    }

    pub fn type_name(&self, package: &Package) -> String {
        self.qualified(package, &self.mock.name)
    }

    pub fn library(&self, package: &Package) -> String {
        self.gomock
            .map_or_else(|| package.import(TESTIFY_MOCK, "mock"), |path| package.import(path, "gomock"))
    }

    /// Declares a mock whose expectations are checked as the test ends.
    pub fn making(&self, package: &Package, name: &str, controller: &str) -> String {
        match &self.mock.constructor {
            Some(constructor) => format!("{name} := {}({controller})", self.qualified(package, constructor)),
            None => format!(
                "{name} := &{}{{}}\n{name}.Test(t)\ndefer {name}.AssertExpectations(t)",
                self.type_name(package)
            ),
        }
    }

    pub fn expecting(&self, method: &str, matchers: &[String]) -> String {
        match self.has_recorder {
            true => format!("EXPECT().{method}({})", matchers.join(", ")),
            false => format!("On({})", [&[format!("\"{method}\"")], matchers].concat().join(", ")),
        }
    }

    pub fn anything(&self, package: &Package) -> String {
        self.library(package) + if self.gomock.is_some() { ".Any()" } else { ".Anything" }
    }

    pub fn types_results(&self) -> bool {
        self.has_recorder && self.mock.is_typed
    }

    /// `None` if the library's version cannot put calls in order.
    pub fn in_order(&self, package: &Package) -> Option<String> {
        let library =
            package.sources.library(package.catalog.package, self.gomock.unwrap_or(TESTIFY_MOCK))?;
        library.declares("InOrder").then(|| self.library(package) + ".InOrder")
    }
}
