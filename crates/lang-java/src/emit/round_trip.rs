//! Writes the one test that sets all of a model's properties and reads them back.

use api::{CallableId, Form, Invocation, Test, Value};
use ir::Op;

use super::body::{Detail, Purpose, Writer};
use super::check::Seen;
use super::expected::narrowed;
use super::input::{Expr, Place, field};
use super::package::Package;

/// The getters that prepare the receiver, which nothing but a round trip has.
fn earlier_getters<'a>(package: &Package, test: &'a Test) -> Vec<&'a Invocation> {
    let calls = if let Some(Value::Prepared(_, calls)) = test.case.args.first() { &calls[..] } else { &[] };
    calls.iter().filter(|call| package.catalog[call.callable].form == Form::Observer).collect()
}

pub(super) fn is_round_trip(package: &Package, test: &Test) -> bool {
    !earlier_getters(package, test).is_empty()
}

/// The index of the field that an accessor touches, if it calls nothing.
fn property(package: &Package, accessor: CallableId) -> Option<usize> {
    let function = &package.program[package.catalog[accessor].function?];
    let index = function.instructions().find_map(|it| match it.op {
        Op::FieldAddress(_, index) => Some(index as usize),
        _ => None,
    });
    index.filter(|_| !function.instructions().any(|it| matches!(it.op, Op::Call(_))))
}

impl Writer<'_> {
    /// In a round trip, an object that is set gets a variable, to be compared with.
    pub fn note_property(&mut self, object: &Expr, setter: &Invocation, value: Expr, place: Place) -> Expr {
        let is_trip = matches!(self.test.case.args.first(), Some(Value::Prepared(_, calls)) if calls.contains(setter))
            && is_round_trip(self.package, self.test);
        let (given, ty) = narrowed(&setter.args[0], place.ty);
        let index = property(self.package, setter.callable);
        let Some(index) = index.filter(|_| is_trip && self.package.scalar(given, ty).is_none()) else {
            return value;
        };
        let value = self.declare(value, place);
        self.properties_set.insert((object.code.clone(), index), value.code.clone());
        value
    }

    pub fn check_round_trip(&mut self, model: &Expr) -> Option<()> {
        let (package, test) = (self.package, self.test);
        let state = narrowed(test.expected.effects.as_ref()?.after.first()?, ir::TypeId(0)).0;
        let earlier = earlier_getters(package, test).into_iter().map(|call| call.callable);
        for getter in earlier.chain([test.case.callable]) {
            let (index, actual) =
                (property(package, getter)?, self.invoke(getter, vec![model.clone()])?.expr);
            let (value, ty) = (field(state, index), *package.catalog[getter].results.first()?);
            let mut checks = match self.properties_set.get(&(model.code.clone(), index)) {
                Some(given) => self.check("assertSame", &[given, &actual.code]),
                None => self.checks(&Seen { expr: actual.clone(), value, ty, depth: 1 }),
            };
            checks.extend(self.check("assertNotNull", &[&actual.code]));
            // A test that lost one of these would no longer cover what it was kept for.
            let code = checks.into_iter().map(|it| it.code).find(|code| !self.care.omitted.contains(code))?;
            self.push(Purpose::Check(Detail::End), code);
        }
        Some(())
    }
}
