//! The body of a test: set the globals, build the arguments, make the call, check what it did.

use std::collections::BTreeSet;

use api::{Callable, Effects, End, Part, Root, Test, Value};
use ir::{GlobalId, Kind, Role, TypeId};

use super::check::{Subject, has_changed};
use super::declared::Header;
use super::input::{Slot, all_equal, parts};
use super::layout::{block, mentions, one_line};
use super::names::{capitalised, noun, uncapitalised};
use super::package::Package;
use super::scalar::Position;
use super::table::{Fit, Misfit, Table};

static UNKNOWN: Value = Value::Unknown;

/// How much a test asserts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    Everything,
    /// For a test that failed on something else: the results, and whether there was an error or a panic.
    Results,
}

pub(super) enum Unwritten {
    Misfit,
    NothingToAssert,
}

/// Writes one body for all of these tests, which are of one callable.
pub(super) fn write<'a>(
    package: &'a Package<'a>,
    tests: &'a [&'a Test],
    header: &'a Header,
    reach: Reach,
) -> Result<Table<'a>, Unwritten> {
    for is_idle in [false, true] {
        let mut body = Body::new(package, tests, header, reach);
        body.table.is_idle = is_idle;
        body.table.is_shallow = reach == Reach::Results;
        if body.write().map_err(|_| Unwritten::Misfit)? {
            return Ok(body.table);
        }
        if reach == Reach::Results {
            break;
        }
    }
    Err(Unwritten::NothingToAssert)
}

/// The statements that lead to a test's call, and the call, on one line.
pub(super) fn sketch(package: &Package, test: &Test) -> Option<String> {
    let (tests, header) = ([test], Header::of(package, test.case.callable));
    let mut body = Body::new(package, &tests, &header, Reach::Results);
    let args = body.set_globals().and_then(|_| body.arguments()).ok()?;
    body.table.patch().ok()?;
    body.table.lines.push(body.table.call(body.callable, &args));
    Some(one_line(&body.table.lines.join("\n")))
}

/// An argument in each row, before and after the call.
type Views<'a> = [Vec<Option<&'a Value>>; 2];

struct Body<'a> {
    table: Table<'a>,
    package: &'a Package<'a>,
    tests: &'a [&'a Test],
    callable: &'a Callable,
    header: &'a Header,
    reach: Reach,
    /// The arguments whose state is to be checked, each with its index.
    watched: Vec<(usize, Subject, Views<'a>)>,
}

fn panic_message(test: &Test) -> Option<&str> {
    if let End::Panicked { message, .. } = &test.expected.end { Some(message) } else { None }
}

impl<'a> Body<'a> {
    fn new(package: &'a Package<'a>, tests: &'a [&'a Test], header: &'a Header, reach: Reach) -> Self {
        let callable = &package.catalog[tests[0].case.callable];
        Self {
            table: Table::new(package, tests),
            package,
            tests,
            callable,
            header,
            reach,
            watched: Vec::new(),
        }
    }

    /// Says whether it asserted anything.
    fn write(&mut self) -> Fit<bool> {
        if !all_equal(self.tests.iter().map(|test| (test.case.callable, panic_message(test).is_some()))) {
            return Err(Misfit);
        }
        self.table.open_databases()?;
        let globals = self.set_globals()?;
        let args = self.arguments()?;
        self.table.patch()?;
        if panic_message(self.tests[0]).is_some() {
            return self.expect_panic(&args).map(|()| true);
        }
        self.forget_earlier_calls()?;
        let setup = std::mem::take(&mut self.table.lines);
        let mut targets = self.check(&globals)?;
        let checks = std::mem::replace(&mut self.table.lines, setup);
        targets.iter_mut().filter(|name| !mentions(&checks, name)).for_each(|name| *name = "_".to_owned());
        let is_new = |name: &String| name != "_" && Some(name) != self.table.err.as_ref();
        let call = match targets.iter().all(|name| name == "_") {
            true => self.table.call_statement(self.callable, &args),
            false => {
                let operator = if targets.iter().any(is_new) { ":=" } else { "=" };
                format!("{} {operator} {}", targets.join(", "), self.table.call(self.callable, &args))
            }
        };
        let lines = &mut self.table.lines;
        let is_brief =
            lines.is_empty() || checks.len() <= 1 && matches!(&lines[..], [only] if !only.contains('\n'));
        lines.push(if is_brief { call } else { format!("\n{call}\n") });
        let asserts = !checks.is_empty() || self.table.mocking.asserts;
        lines.extend(checks);
        Ok(asserts)
    }

    fn observed(&self, pick: impl Fn(&'a Effects) -> Option<&'a Value>) -> Vec<Option<&'a Value>> {
        let pick = |test: &&'a Test| test.expected.effects.as_ref().and_then(&pick).or(Some(&UNKNOWN));
        self.tests.iter().map(pick).collect()
    }

    fn set_globals(&mut self) -> Fit<BTreeSet<GlobalId>> {
        let package = self.package;
        let globals = self.tests.iter().flat_map(|test| test.case.globals.keys().copied());
        let globals: BTreeSet<_> = globals.filter(|it| package.program.setting(*it).is_none()).collect();
        let globals = &globals - &package.catalog.patches;
        for global in &globals {
            let (declared, itself) = (&package.program[*global], Value::Global(*global));
            let name = package.global(*global);
            let values: Vec<_> =
                self.tests.iter().map(|it| it.case.globals.get(global).unwrap_or(&itself)).collect();
            if !package.is_sketch {
                let restore = match package.can_name(declared.ty) && name != "old" {
                    true => format!(
                        "defer func(old {}) {{ {name} = old }}({name})",
                        package.type_name(declared.ty)
                    ),
                    false => {
                        let old = self.table.local(&[&format!("old{}", capitalised(&declared.name))]);
                        format!("{old} := {name}\ndefer func() {{ {name} = {old} }}()")
                    }
                };
                self.table.lines.push(restore);
            }
            if values.iter().any(|value| **value != itself) {
                let code = self.table.input(&values, Slot::new(declared.ty, &declared.name))?;
                self.table.lines.push(format!("{name} = {code}"));
                self.table.assigned.push(*global);
            }
        }
        self.table.set_environment()?;
        Ok(globals)
    }

    fn arguments(&mut self) -> Fit<Vec<String>> {
        let mut args: Vec<Option<String>> = Vec::new();
        for index in 0..self.callable.params.len() {
            let values: Vec<_> = self.tests.iter().map(|test| &test.case.args[index]).collect();
            args.push(match values[0] {
                Value::SameAs(earlier) if all_equal(&values) => {
                    let earlier = args.get(*earlier).cloned().flatten().ok_or(Misfit)?;
                    Some(if self.is_rest(index) { earlier + "..." } else { earlier })
                }
                _ => self.argument(index, values)?,
            });
        }
        Ok(args.into_iter().flatten().collect())
    }

    fn is_rest(&self, index: usize) -> bool {
        self.callable.variadic && index + 1 == self.callable.params.len()
    }

    fn argument(&mut self, index: usize, mut values: Vec<&Value>) -> Fit<Option<String>> {
        let (package, param) = (self.package, &self.callable.params[index]);
        let is_receiver = self.callable.is_method && index == 0;
        let name = if param.name.is_empty() { noun(package.types, param.ty) } else { param.name.clone() };
        let as_character = self.header.params[index].is_character;
        let mut slot = Slot { is_root: true, as_character, ..Slot::new(param.ty, &name) };
        let mut views = [self.observed(|it| it.before.get(index)), self.observed(|it| it.after.get(index))];
        let has_changed = views[0]
            .iter()
            .zip(&views[1])
            .any(|(old, new)| old.zip(*new).is_some_and(|it| has_changed(it.0, it.1)));
        let is_aliased = self.tests.iter().any(|test| test.case.args.contains(&Value::SameAs(index)));
        let is_watched = self.reach == Reach::Everything
            && panic_message(self.tests[0]).is_none()
            && (has_changed || self.table.is_idle && self.may_change(param.ty, &values));
        if !(is_watched || is_aliased || is_receiver && !package.is_sketch) {
            return self.table.argument(self.callable, index, &values, slot);
        }
        // A variable of the concrete type needs no assertion to be looked into.
        if let Value::Boxed(ty, _) = values[0]
            && values.iter().all(|value| matches!(value, Value::Boxed(other, _) if other == ty))
        {
            (slot.ty, values) = (*ty, parts(&values, &Part::Inner));
            let unboxed = |view: &'a Value| {
                if let Value::Boxed(_, inner) = view.unprinted() { inner } else { &UNKNOWN }
            };
            views.iter_mut().flatten().for_each(|view| *view = view.map(unboxed));
        }
        let code = self.table.input(&values, slot.at(Position::Inferred))?;
        let code = self.table.slot_variable(slot, code);
        if is_watched {
            let want = format!(
                "want{}",
                capitalised(&if name.len() > 2 { name.clone() } else { noun(package.types, slot.ty) })
            );
            self.table.arguments.push(code.clone());
            let ty = self.bidirectional(slot.ty, &values);
            self.watched.push((index, Subject::new(&code, &name, &want, ty), views));
        }
        Ok(Some(if self.is_rest(index) { code + "..." } else { code }))
    }

    /// The type of a channel as the test made it, if the program knows that type.
    fn bidirectional(&self, ty: TypeId, values: &[&Value]) -> TypeId {
        let types = self.package.types;
        let element = types.element(ty).filter(|_| matches!(values[0], Value::Channel { .. }));
        element.and_then(|it| types.find(&format!("chan {}", types[it].key))).unwrap_or(ty)
    }

    fn may_change(&self, ty: TypeId, values: &[&Value]) -> bool {
        let ty = if let Value::Boxed(held, _) = values[0] { *held } else { ty };
        let refers = matches!(
            self.package.types.kind(ty),
            Kind::Pointer(_) | Kind::Map(..) | Kind::Slice(_) | Kind::Channel { .. }
        );
        refers && values.iter().all(|value| **value != Value::Zero)
    }

    /// Only the calls made by the call under test are known, so those made while building are dropped.
    fn forget_earlier_calls(&mut self) -> Fit<()> {
        for spy in &self.table.spies.clone() {
            if self.reach == Reach::Everything && self.table.may_call_early(&spy.method) {
                let zero = if spy.record.args.is_empty() { "0" } else { "nil" };
                self.table.with_record(spy, |table, record| {
                    table.lines.push(format!("{record} = {zero}"));
                    Ok(())
                })?;
            }
        }
        Ok(())
    }

    fn expect_panic(&mut self, args: &[String]) -> Fit<()> {
        let package = self.package;
        let label = format!("{}() panic", self.callable.name);
        let messages: Vec<_> =
            self.tests.iter().map(|test| Value::text(panic_message(test).unwrap_or_default())).collect();
        let is_known = self.reach == Reach::Everything && !messages.contains(&Value::text(""));
        let call = self.table.call_statement(self.callable, args);
        if self.table.claim_panic(&call, is_known.then_some(&messages)) {
            return Ok(());
        }
        let ((), check) = self.table.apart(|table| {
            if !is_known {
                let failure = format!("t.Error(\"{}() did not panic\")", self.callable.name);
                table.lines.push(block("if recover() == nil", &[failure]));
                return Ok(());
            }
            let code = format!("{}.Sprint(recover())", package.standard("fmt"));
            let subject =
                Subject::new(&code, &label, "wantPanic", package.types.find("string").ok_or(Misfit)?);
            table.expect(&subject, &messages.iter().map(Some).collect::<Vec<_>>())
        })?;
        self.table.lines.extend([block("defer func()", &check) + "()", call]);
        Ok(())
    }

    /// Writes the assertions, and gives the variables for the results.
    fn check(&mut self, globals: &BTreeSet<GlobalId>) -> Fit<Vec<String>> {
        let package = self.package;
        let mut results = self.result_subjects();
        let targets: Vec<_> = results.iter().map(|(subject, _)| subject.code.clone()).collect();
        let is_error = |it: &mut (Subject, _)| package.types[it.0.ty].role == Some(Role::Error);
        let mut stop = None;
        if let Some((error, rows)) = results.pop_if(is_error) {
            self.table.expect_error(&error, &rows, self.reach == Reach::Results)?;
            let failed = |row: usize| self.table.fails(row);
            // Beside an error, a value that is awkward to compare is not worth comparing.
            let is_awkward = |(subject, rows): &(Subject, Vec<Option<&Value>>)| {
                let is_scalar_pointer =
                    matches!(package.types.kind(subject.ty), Kind::Pointer(it) if package.is_scalar(*it));
                let is_blank = |(row, value): (usize, &Option<&Value>)| {
                    !failed(row)
                        || value.is_some_and(|it| package.is_zero(it, subject.ty) || *it == Value::Unknown)
                };
                rows.iter().enumerate().all(is_blank)
                    && (is_scalar_pointer
                        || rows.iter().flatten().any(|it| !package.is_comparable(it, subject.ty)))
            };
            if (0..self.tests.len()).all(failed) {
                // That the other results are zero goes without saying.
                let is_telling =
                    |ty, value: &Value| !package.is_zero(value, ty) || *package.types.kind(ty) == Kind::Bool;
                results.retain(|(subject, rows)| rows.iter().flatten().any(|it| is_telling(subject.ty, it)));
            } else if (0..self.tests.len()).any(failed) && results.iter().any(is_awkward) {
                for (_, rows) in &mut results {
                    rows.iter_mut()
                        .enumerate()
                        .filter(|(row, _)| failed(*row))
                        .for_each(|(_, it)| *it = None);
                }
                stop = Some(block(&format!("if {} != nil", error.code), &["return".to_owned()]));
            }
        }
        let check_results =
            |table: &mut Table| results.iter().try_for_each(|(subject, rows)| table.expect(subject, rows));
        let ((), of_results) = self.table.apart(check_results)?;
        if stop.is_none() {
            self.table.lines.extend(of_results.clone());
        }
        if self.reach == Reach::Everything {
            self.check_effects(globals)?;
        }
        self.table.expect_databases_done();
        if let Some(stop) = stop.filter(|_| !of_results.is_empty()) {
            self.table.lines.push(stop);
            self.table.lines.extend(of_results);
        }
        Ok(targets)
    }

    fn result_subjects(&mut self) -> Vec<(Subject, Vec<Option<&'a Value>>)> {
        let (types, results, name) = (self.package.types, &self.callable.results, &self.callable.name);
        let has_error = results.last().is_some_and(|ty| types[*ty].role == Some(Role::Error));
        let values = results.len() - usize::from(has_error);
        let mut subjects = Vec::new();
        for (index, (ty, declared)) in results.iter().zip(&self.header.results).enumerate() {
            let mut subject = if index == values {
                Subject::new(self.table.err_name(), &format!("{name}() error"), "wantErr", *ty)
            } else if values == 1 || index == 0 && declared.name.len() < 2 {
                Subject::new(&self.table.local(&["got", "result"]), &format!("{name}()"), "want", *ty)
            } else {
                let word =
                    if declared.name.len() < 2 { noun(types, *ty) } else { uncapitalised(&declared.name) };
                let code = self.table.local(&[&format!("got{}", capitalised(&word))]);
                Subject::new(&code, &format!("{name}() {word}"), &format!("want{}", &code[3..]), *ty)
            };
            subject.as_character = declared.is_character;
            subjects.push((subject, self.observed(|it| it.results.get(index))));
        }
        subjects
    }

    fn check_effects(&mut self, globals: &BTreeSet<GlobalId>) -> Fit<()> {
        let package = self.package;
        for spy in self.table.spies.clone() {
            self.table.expect_calls(&spy)?;
        }
        for (index, subject, [before, after]) in &self.watched {
            match self.table.is_idle {
                true if self.table.lines.is_empty() => self.table.expect_unchanged(subject, after)?,
                true => {}
                false => self.table.expect_changes(subject, Root::Arg(*index), before, after)?,
            }
        }
        for global in globals {
            let declared = &package.program[*global];
            let changed = |test: &&'a Test| test.expected.effects.as_ref()?.globals.get(global);
            let is_needed = self.table.is_idle && self.table.lines.is_empty();
            if self.tests.iter().all(|test| changed(test).is_none()) && !is_needed {
                continue;
            }
            let given = |test: &&'a Test| {
                let is_literal =
                    |it: &&Value| **it != Value::Global(*global) && package.is_comparable(it, declared.ty);
                test.case.globals.get(global).filter(is_literal).unwrap_or(&UNKNOWN)
            };
            let after: Vec<_> = self.tests.iter().map(|test| changed(test).or(Some(given(test)))).collect();
            let want = format!("want{}", capitalised(&declared.name));
            let subject = Subject::new(&package.global(*global), &declared.name, &want, declared.ty);
            if !self.table.expect_readings(&subject, Root::Global(*global))? {
                self.table.expect(&subject, &after)?;
            }
        }
        Ok(())
    }
}
