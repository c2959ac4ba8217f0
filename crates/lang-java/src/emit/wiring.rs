//! Makes a service once for all its tests, with its mocks injected and its settings applied.

use std::collections::{BTreeMap, BTreeSet};

use api::{CallableId, Form, Invocation, Value};

use super::body::{Body, Purpose, Statement, Throws, Writer};
use super::fixture::{Fixture, identifiers};
use super::imports::library;
use super::input::Expr;
use super::package::Package;
use crate::catalog::Member;

const LONGEST_COMMENT: usize = 84;

/// How one test makes its service.
pub(super) struct Wiring {
    name: String,
    constructor: CallableId,
    /// The statement that calls it.
    declaration: String,
    /// For each of its arguments, the mock that it is.
    arguments: Vec<Option<String>>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Injection {
    callable: CallableId,
    /// The variable of the object that gets it.
    target: String,
    code: String,
    mock: Option<String>,
    /// Where the value comes from, if it is the configured one.
    origin: Option<String>,
}

impl Writer<'_> {
    fn mock_name(&self, value: &Value) -> Option<String> {
        let Value::Fake(fake) = value else { return None };
        Some(self.mocks.get(&fake.id)?.name.clone())
    }

    pub fn note_injection(&mut self, target: &Expr, call: &Invocation, code: &str) {
        let catalog = self.package.catalog;
        if let (Form::Injection, [value]) = (catalog[call.callable].form, &call.args[..])
            && *value != Value::Zero
        {
            let setting = catalog.settings.get(&(call.callable, 1)).filter(|it| it.value == *value);
            self.body.injections.push(Injection {
                callable: call.callable,
                target: target.code.clone(),
                code: format!("{code};"),
                mock: self.mock_name(value),
                origin: setting.map(|it| it.origin.clone()),
            });
        }
    }

    /// `name` is the receiver's variable.
    pub fn note_wiring(&mut self, name: &str) {
        let made = match &self.test.case.args[0] {
            Value::Prepared(inner, _) => inner,
            value => value,
        };
        let declaration = self.body.statements.iter().find(|it| matches!(it.purpose, Purpose::Subject(_)));
        if let (Value::Call(call), Some(declaration)) = (made, declaration)
            && self.package.is_service(self.test)
        {
            self.body.wiring = Some(Wiring {
                name: name.to_owned(),
                constructor: call.callable,
                declaration: declaration.code.clone(),
                arguments: call.args.iter().map(|arg| self.mock_name(arg)).collect(),
            });
            self.body.injections.retain(|it| it.target == name);
        }
    }
}

/// Whether the code uses no variable of the test but the service and these mocks.
fn is_closed(body: &Body, code: &str, service: &str, mocks: &[Option<String>]) -> bool {
    let is_mock = |name: &str| mocks.iter().flatten().any(|it| it == name);
    identifiers(code).all(|name| name == service || is_mock(name) || !body.names.contains(name))
}

/// The first of those that occur most often.
fn commonest<T: Ord + Copy>(items: impl Iterator<Item = T>) -> Option<T> {
    let mut counts: BTreeMap<T, usize> = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts.into_iter().rev().max_by_key(|(_, count)| *count).map(|(item, _)| item)
}

fn sharing(body: &Body) -> Option<&Wiring> {
    let wiring = body.wiring.as_ref().filter(|_| body.shares_subject && body.shares_mocks)?;
    is_closed(body, &wiring.declaration, &wiring.name, &wiring.arguments).then_some(wiring)
}

/// For each dependency and setting, what most of these tests inject. The others override it.
fn usual_injections(members: &[&Body], service: &str) -> Vec<Injection> {
    let mut all: BTreeMap<CallableId, Vec<&Injection>> = BTreeMap::new();
    for body in members {
        let is_shareable =
            |it: &&Injection| is_closed(body, &it.code, service, std::slice::from_ref(&it.mock));
        body.injections
            .iter()
            .filter(is_shareable)
            .for_each(|it| all.entry(it.callable).or_default().push(it));
    }
    let usual = |uses: Vec<&Injection>| {
        uses.iter().copied().find(|it| it.origin.is_some()).or_else(|| commonest(uses.into_iter())).cloned()
    };
    all.into_values().filter_map(usual).collect()
}

impl Fixture {
    /// Gives the names that it made into fields.
    pub fn wire(&mut self, package: &Package, bodies: &mut [&mut Body]) -> BTreeSet<String> {
        let declaration =
            commonest(bodies.iter().filter_map(|body| Some(sharing(body)?.declaration.as_str())));
        let declaration = declaration.unwrap_or_default().to_owned();
        let is_member = |body: &Body| sharing(body).is_some_and(|it| it.declaration == declaration);
        let members: Vec<&Body> = bodies.iter().map(|body| &**body).filter(|body| is_member(body)).collect();
        let Some(wiring) = members.first().and_then(|body| sharing(body)) else { return BTreeSet::new() };
        let injections = usual_injections(&members, &wiring.name);
        let mut mocks: Vec<Statement> = Vec::new();
        for name in wiring.arguments.iter().chain(injections.iter().map(|it| &it.mock)).flatten() {
            let purpose = Purpose::Mock(name.clone());
            let declared = members.iter().flat_map(|body| &body.statements).find(|it| it.purpose == purpose);
            mocks.extend(declared.filter(|it| !mocks.contains(it)).cloned());
        }
        if mocks.is_empty() && members.len() < 2 {
            return BTreeSet::new();
        }
        mocks.iter().for_each(|mock| self.add_mock(package, &mock.code));
        self.add_service(package, wiring, &injections, &mocks);
        self.set_up_throws = members.iter().map(|body| body.subject_throws).max().unwrap_or_default();
        let mock_names = wiring.arguments.iter().chain(injections.iter().map(|it| &it.mock)).flatten();
        let names = mock_names.chain([&wiring.name]).cloned().collect();
        for body in bodies {
            if is_member(body) {
                body.statements
                    .retain(|it| it.code != declaration && injections.iter().all(|own| own.code != it.code));
                if body.statements.iter().all(|it| !matches!(it.purpose, Purpose::Subject(_))) {
                    body.subject_throws = Throws::Nothing;
                }
            }
            let shares_mocks = body.shares_mocks;
            body.statements.retain(|it| !(shares_mocks && mocks.contains(it)));
        }
        names
    }

    fn add_service(
        &mut self,
        package: &Package,
        wiring: &Wiring,
        injections: &[Injection],
        mocks: &[Statement],
    ) {
        let Some((variable, made)) = wiring.declaration.split_once(" = ") else { return };
        let is_automatic = self.is_extended && can_inject_mocks(package, wiring, injections, mocks);
        // Mockito may not see what type a library's generic base class gives its field.
        let is_done = |it: &Injection| {
            is_automatic
                && it.mock.is_some()
                && matches!(package.member(it.callable), Member::Assign(field) if !package.classes[field].inherited)
        };
        self.service = Some(if is_automatic {
            format!("@{} private {variable};", library("org.mockito.InjectMocks"))
        } else if mocks.is_empty()
            && injections.is_empty()
            && package.method(wiring.constructor).is_some_and(|it| it.throws.is_empty())
        {
            format!("private final {}", wiring.declaration)
        } else {
            self.set_up.push(format!("{} = {made}", wiring.name));
            format!("private {variable};")
        });
        for injection in injections.iter().filter(|it| !is_done(it)) {
            let is_plain = |it: &&String| {
                (1..=LONGEST_COMMENT).contains(&it.len())
                    && it.chars().all(|letter| letter.is_ascii_alphanumeric() || " .-_".contains(letter))
            };
            self.set_up.extend(injection.origin.iter().filter(is_plain).map(|origin| format!("// {origin}")));
            self.set_up.push(injection.code.clone());
        }
    }
}

/// Mockito takes the longest constructor, matches its parameters by type, and fills fields only if it has none.
fn can_inject_mocks(
    package: &Package,
    wiring: &Wiring,
    injections: &[Injection],
    mocks: &[Statement],
) -> bool {
    let Some(constructor) = package.method(wiring.constructor).filter(|it| it.is_constructor()) else {
        return false;
    };
    let params = &package.catalog[wiring.constructor].params;
    let related = |one: &api::Param, other: &api::Param| {
        one.name != other.name && package.extends(&package.erasure(one.ty), &package.erasure(other.ty))
    };
    let fits = params.is_empty()
        || !wiring.arguments.contains(&None)
            && injections.iter().all(|it| it.mock.is_none())
            && params.iter().all(|one| params.iter().all(|other| !related(one, other)));
    fits && package.overloads(constructor.owner, constructor).is_empty()
        && !mocks.is_empty()
        && mocks.iter().all(|mock| mock.code.ends_with(".class);"))
}
