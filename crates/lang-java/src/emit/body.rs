//! One test method: what it arranges, the call that it makes, and what it asserts.

use std::collections::{BTreeMap, BTreeSet};

use api::{End, Test, Value};
use ir::{GlobalId, TypeId};

use super::imports::{library, member};
use super::input::{Expr, Place};

use super::mock::Mock;
use super::package::Package;
use super::wiring::{Injection, Wiring};
use super::words::{is_reserved, variable_name};
use crate::classes::ClassId;
use crate::style::claim::{Claim, Library};

/// A longer argument gets a variable, so that the call stays easy to see.
const LONGEST_ARGUMENT: usize = 44;

/// How much a test asserts, from the least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Detail {
    /// That the call returns, or what class it throws.
    End,
    /// Also that there is a result.
    Presence,
    /// Also the result, or the exception's message.
    Result,
    /// Also what the call changed and sent.
    Effects,
    /// Also that an object which looks like an argument is that argument.
    #[default]
    Identity,
}

/// What earlier drafts of a test have taught.
#[derive(Clone, Debug, Default)]
pub(super) struct Care {
    pub detail: Detail,
    /// Uses JUnit and Mockito alone, whatever the project's style.
    pub is_plain: bool,
    /// Trades grace for exactness: raw types, casts and loose stubs.
    pub is_literal: bool,
    /// Sets the default locale, since it failed in others; and whether it ever has.
    pub pins_locale: bool,
    pub has_tried_locale: bool,
    /// Shares nothing with the other tests of its class.
    pub stands_alone: bool,
    /// For exceptions that only the compiler knows of, such as a type variable's.
    pub throws: Throws,
    /// Assertions that do not compile, and stubs that are never used.
    pub omitted: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Purpose {
    Arrange,
    /// Declares the mock with this name.
    Mock(String),
    /// Known by its mock and method.
    Stub(String),
    /// Declares or injects the receiver, which has this name.
    Subject(String),
    /// Opens the block in which static methods are mocked, and which holds the rest of the test.
    Patch,
    Act,
    Check(Detail),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Statement {
    pub purpose: Purpose,
    pub code: String,
}

/// The checked exceptions that code lets out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Throws {
    #[default]
    Nothing,
    Exception,
    Throwable,
}

#[derive(Default)]
pub(super) struct Body {
    pub statements: Vec<Statement>,
    pub throws: Throws,
    /// What the statements that make the receiver throw, which may move out of the test.
    pub subject_throws: Throws,
    /// Its local variables.
    pub names: BTreeSet<String>,
    /// The statics that it replaces, which its class must put back.
    pub globals: BTreeSet<GlobalId>,
    pub injects: bool,
    pub uses_directory: bool,
    pub pins_locale: bool,
    /// Whether it mocks some of a class's static methods, and needs the others.
    pub keeps_statics_real: bool,
    /// It shows only that the call returns, and its JUnit has no assertion for that.
    pub expects_nothing: bool,
    /// Whether its receiver may be made before the test starts.
    pub shares_subject: bool,
    pub shares_mocks: bool,
    /// Whether some condition found a null, which might be a field that is not injected.
    pub meets_null: bool,
    /// Set if its receiver is a service.
    pub wiring: Option<Wiring>,
    pub injections: Vec<Injection>,
    /// The private methods that it needs, and the statements that must run after it.
    pub helpers: BTreeSet<String>,
    pub cleanups: BTreeSet<String>,
}

pub(super) struct Writer<'a> {
    pub package: &'a Package<'a>,
    pub test: &'a Test,
    pub care: &'a Care,
    pub body: Body,
    /// By the fake's id.
    pub mocks: BTreeMap<u32, Mock>,
    /// The variable that mocks each class's static methods.
    pub statics: BTreeMap<ClassId, String>,
    /// The arguments of the call under test.
    pub args: Vec<Expr>,
    /// Whether the value being written goes through methods, which may call the mocks in it.
    pub is_exercised: bool,
    /// What stubbing throws, which stays in the test even if the receiver moves out.
    pub stub_throws: Throws,
    /// Whether some stub may be used before the call under test.
    pub has_doubtful_stub: bool,
    /// The variable that holds the call's result.
    pub result: Option<String>,
    /// In a round trip, the variable that was stored in each field, by its object's variable and its index.
    pub properties_set: BTreeMap<(String, usize), String>,
}

impl<'a> Writer<'a> {
    pub fn new(package: &'a Package<'a>, test: &'a Test, care: &'a Care) -> Self {
        let is_null =
            |edge: ir::Edge| package.program[edge.site()].describe(edge.taken()).ends_with("== null");
        let body = Body {
            meets_null: test.expected.edges().any(is_null),
            pins_locale: care.pins_locale,
            // A constructor may read the locale.
            shares_subject: !care.is_literal && !care.stands_alone && !care.pins_locale,
            shares_mocks: !care.stands_alone,
            cleanups: super::leftovers::cleanups(package, test),
            ..Body::default()
        };
        Self {
            package,
            test,
            care,
            body,
            mocks: BTreeMap::new(),
            statics: BTreeMap::new(),
            args: Vec::new(),
            is_exercised: false,
            stub_throws: Throws::Nothing,
            has_doubtful_stub: false,
            result: None,
            properties_set: BTreeMap::new(),
        }
    }

    /// `None` if some input cannot be written, or the result varies and there is nothing else to assert.
    pub fn write(mut self) -> Option<Body> {
        let args = self.arrange()?;
        if super::round_trip::is_round_trip(self.package, self.test) {
            self.check_round_trip(&args[0])?;
            self.body.throws = self.body.throws.max(self.care.throws);
            return Some(self.body);
        }
        let outside = self.body.throws;
        let call = self.invoke(self.test.case.callable, args)?;
        let before_checks = self.body.statements.len();
        match &self.test.expected.end {
            End::Panicked { message, .. } => {
                if self.package.tools.has_assert_throws || self.library() == Library::AssertJ {
                    self.body.throws = outside;
                }
                self.expect_thrown(&call.expr.code, message);
                self.check_sent(false);
            }
            _ => self.expect_return(&call, outside, before_checks)?,
        }
        self.body.throws = self.body.throws.max(self.care.throws).max(self.stub_throws);
        Some(self.body)
    }

    /// The statements that lead to the call, and the call.
    pub fn sketch(mut self) -> Option<String> {
        let args = self.arrange()?;
        let call = self.invoke(self.test.case.callable, args)?;
        let statements = self.body.statements.into_iter().map(|it| it.code);
        Some(statements.chain([call.expr.code]).collect::<Vec<_>>().join(" "))
    }

    fn arrange(&mut self) -> Option<Vec<Expr>> {
        let (package, case) = (self.package, &self.test.case);
        if self.care.pins_locale {
            self.push(Purpose::Arrange, format!("{0}.setDefault({0}.US);", library("java.util.Locale")));
        }
        for (global, value) in case.globals.iter().filter(|it| !package.catalog.patches.contains(it.0)) {
            self.body.globals.insert(*global);

            if *value != Value::Global(*global) {
                let declared = &package.program[*global];
                let value = self.input(value, Place::new(declared.ty, &declared.name))?;
                self.push(Purpose::Arrange, format!("{} = {};", package.global(*global)?, value.code));
            }
        }
        for (index, (value, place)) in case.args.iter().zip(package.places(case.callable)).enumerate() {
            let is_receiver = index == 0 && package.catalog[case.callable].is_method;
            let start = self.body.statements.len();
            let mut expr = match value {
                Value::SameAs(earlier) => self.args.get(*earlier)?.clone(),
                _ => self.input(value, Place { is_read_only: self.is_only_read(index), ..place })?,
            };
            if self.needs_variable(index, &expr, is_receiver) {
                expr = self.declare(expr, place);
            }
            if is_receiver {
                self.mark_subject(start, &expr.code);
                self.note_wiring(&expr.code);
            }
            self.args.push(expr);
        }
        self.patch()?;
        Some(self.args.clone())
    }

    fn mark_subject(&mut self, start: usize, name: &str) {
        for statement in &mut self.body.statements[start..] {
            let declares = statement.code.contains(&format!(" {name} = "));
            let injects = statement.code.starts_with(&format!("{}({name}, ", self.package.injector()));
            if statement.purpose == Purpose::Arrange && (declares || injects) {
                statement.purpose = Purpose::Subject(name.to_owned());
            }
        }
        // The constructor may need a stub that the call does not.
        let mut before =
            self.body.statements.iter().take_while(|it| !matches!(it.purpose, Purpose::Subject(_)));
        self.body.shares_subject &=
            !self.has_doubtful_stub || !before.any(|it| matches!(it.purpose, Purpose::Stub(_)));
        self.body.subject_throws = self.body.throws;
        let is_subject =
            |it: &Statement| matches!(it.purpose, Purpose::Subject(_) | Purpose::Mock(_) | Purpose::Stub(_));
        if self.body.statements.iter().all(is_subject) {
            self.body.throws = Throws::Nothing;
        }
    }

    /// Whether the call leaves an argument alone, and keeps no hold of it that a check could see.
    fn is_only_read(&self, index: usize) -> bool {
        let is_unchanged =
            self.test.expected.effects.as_ref().is_none_or(|it| it.before.get(index) == it.after.get(index));
        is_unchanged && !self.care.is_literal
    }

    fn needs_variable(&self, index: usize, expr: &Expr, is_receiver: bool) -> bool {
        let case = &self.test.case;
        let is_returned = self.returned_argument() == Some(index);
        let is_changed =
            self.test.expected.effects.as_ref().is_some_and(|it| it.before.get(index) != it.after.get(index));
        let is_built = matches!(&case.args[index], Value::Call(_)) || expr.is_built;
        let is_long = self.package.width(&expr.code) > LONGEST_ARGUMENT && expr.spread.is_none();
        !expr.is_name
            && (is_changed
                || is_returned
                || self.is_passed_on(index)
                || case.args.contains(&Value::SameAs(index))
                || is_long
                || self.package.catalog[case.callable].form == api::Form::Serialization
                || is_built && self.has_patch()
                || is_built
                    && (is_receiver || self.test.expected.end != End::Returned || expr.code.contains("new ")))
    }

    pub fn assertion(&self, name: &str, args: &[&str]) -> String {
        let styled = Claim::of_junit(name, args).and_then(|claim| self.claimed(claim));
        styled.unwrap_or_else(|| {
            format!("{}({});", member(self.package.tools.assertions, name), args.join(", "))
        })
    }

    pub fn push(&mut self, purpose: Purpose, code: String) {
        let is_too_detailed = matches!(purpose, Purpose::Check(detail) if detail > self.care.detail);
        if !is_too_detailed && !self.care.omitted.contains(&code) {
            self.body.statements.push(Statement { purpose, code });
        }
    }

    /// A name for a new variable, as near to `wanted` as is free.
    pub fn claim(&mut self, wanted: &str) -> String {
        let base = variable_name(wanted);
        let numbered = (2..).map(|number| format!("{base}{number}"));
        let mut names = std::iter::once(base.clone()).chain(numbered);
        names.find(|name| !is_reserved(name) && self.body.names.insert(name.clone())).unwrap_or_default()
    }

    /// Puts a value in a variable, unless it has a name already.
    pub fn declare(&mut self, expr: Expr, place: Place) -> Expr {
        if expr.is_name {
            return expr;
        }
        let (declared, class) = self.variable_type(&expr, place);
        let name = self.claim(&self.package.name_for(place, &class));
        let initializer =
            expr.code.strip_prefix(&format!("new {declared} ")).filter(|_| class.ends_with(']'));
        self.push(Purpose::Arrange, format!("{declared} {name} = {};", initializer.unwrap_or(&expr.code)));
        Expr { is_name: true, is_raw: expr.is_raw, ..Expr::new(name, &class) }
    }

    /// The type of a variable for a value, and its erasure.
    pub fn variable_type(&self, expr: &Expr, place: Place) -> (String, String) {
        let package = self.package;
        match &expr.class {
            Some(class) if !expr.takes_type_arguments => {
                let is_boxed = package.types.find(class).is_some_and(|it| package.is_primitive(it));
                let class = if is_boxed { package.erasure(place.ty) } else { package.nameable(class) };
                (package.typed(&class), class)
            }
            _ => {
                let ty = expr.ty.unwrap_or(place.ty);
                let class = package.nameable(&package.erasure(ty));
                let declared = place.declared.filter(|_| ty == place.ty).unwrap_or(&package.types[ty].key);
                let is_raw = self.care.is_literal || !declared.starts_with(&format!("{class}<"));
                let has_wildcard = declared.split('<').nth(1).is_some_and(|it| it.contains('?'));
                let declared = if has_wildcard { &package.types[ty].key } else { declared };
                (package.typed(if is_raw { &class } else { declared }), class)
            }
        }
    }

    pub fn may_throw(&mut self, exceptions: &[ClassId]) {
        for exception in exceptions {
            let is_exception = self.package.classes.is_subclass(*exception, "java.lang.Exception");
            self.body.throws =
                self.body.throws.max(if is_exception { Throws::Exception } else { Throws::Throwable });
        }
    }

    /// The type of the result of the call under test.
    pub fn result_type(&self) -> Option<TypeId> {
        self.package.catalog[self.test.case.callable].results.first().copied()
    }
}

impl Care {
    pub fn omits_assertions(&self) -> bool {
        self.omitted.iter().any(|code| code.ends_with(';'))
    }
}

impl Detail {
    pub fn less(self) -> Self {
        match self {
            Self::Identity => Self::Effects,
            Self::Effects => Self::Result,
            Self::Result => Self::Presence,
            Self::Presence | Self::End => Self::End,
        }
    }
}

impl Throws {
    pub fn clause(self) -> String {
        match self {
            Self::Nothing => String::new(),
            Self::Exception => format!(" throws {}", library("java.lang.Exception")),
            Self::Throwable => format!(" throws {}", library("java.lang.Throwable")),
        }
    }
}
