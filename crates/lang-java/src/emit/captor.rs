//! Asserts the state of objects that were sent to mocks, since most models have no `equals`.

use api::{FakeCall, Value};
use ir::{Signature, TypeId};

use super::body::{Detail, Purpose, Writer};
use super::check::Seen;
use super::expected::narrowed;
use super::imports::library;
use super::input::Expr;
use super::mock::Mock;
use super::package::erase;
use super::sent::Matcher;
use super::words::{instance_name, upper_camel};
use crate::classes::{Method, Model};

/// Of the calls that one captor takes.
const MOST_VALUES: usize = 2;
/// With more checks than this, a captured value gets a variable.
const MOST_INLINE_CHECKS: usize = 2;

pub(super) struct Capture<'a> {
    captor: String,
    /// The type that it captures, in source.
    declared: String,
    ty: TypeId,
    values: Vec<&'a Value>,
}

impl<'a> Writer<'a> {
    /// Puts a captor in place of each loose matcher whose argument has something to assert.
    pub fn capture(
        &mut self,
        mock: &Mock,
        method: &Method,
        signature: &Signature,
        calls: &[&'a FakeCall],
        matchers: &mut [Matcher],
    ) -> Vec<Capture<'a>> {
        let (package, mut captures) = (self.package, Vec::new());
        for (index, matcher) in
            matchers.iter_mut().enumerate().take(method.params.len() - usize::from(method.variadic))
        {
            let values: Vec<&Value> = calls.iter().filter_map(|call| call.args.get(index)).collect();
            let (Matcher::Loose(_), Some(first), Some(&param)) =
                (&matcher, values.first(), signature.params.get(index))
            else {
                continue;
            };
            let own = narrowed(first, param).1;
            let is_narrower = package.erasure(param) == super::package::OBJECT
                && values.iter().all(|value| narrowed(value, param).1 == own)
                && package.classes.class_of(own).is_some_and(|class| class.model == Model::Object)
                && !self.is_overloaded(mock, method);
            let ty = if is_narrower { own } else { param };
            let is_declared = ty == param
                && !method.generic
                && erase(&method.params[index].typed.declared) == package.erasure(ty);
            let declared =
                if is_declared { &method.params[index].typed.declared } else { &package.types[ty].key };
            let mut capture = Capture { captor: String::new(), declared: declared.clone(), ty, values };
            let class = package.erasure(ty);
            if package.is_primitive(ty) || !package.can_name(&class) || !self.has_state(&capture) {
                continue;
            }
            capture.captor = self.claim(&format!("{} captor", instance_name(&class)));
            let (captor, declared) =
                (library("org.mockito.ArgumentCaptor"), package.typed(&capture.declared));
            let code = format!(
                "{captor}<{declared}> {} = {captor}.forClass({}.class);",
                capture.captor,
                package.typed(&class)
            );
            self.push(Purpose::Check(Detail::Effects), code);
            *matcher = Matcher::Loose(format!("{}.capture()", capture.captor));
            captures.push(capture);
        }
        captures
    }

    fn seen(capture: &Capture<'a>, code: String, value: &'a Value) -> Seen<'a> {
        Seen { expr: Expr::of_type(code, &capture.declared), value, ty: capture.ty, depth: 1 }
    }

    fn has_state(&self, capture: &Capture<'a>) -> bool {
        let value = capture.values[0];
        let is_object = value.contains(&|it| matches!(it, Value::Struct(fields) if !fields.is_empty()));
        let has_checks = || match self.query(value, capture.ty) {
            Some(query) => !query.is_empty(),
            None => !self.checks(&Self::seen(capture, String::new(), value)).is_empty(),
        };
        is_object && !self.care.is_literal && has_checks()
    }

    pub fn check_captured(&mut self, capture: Capture<'a>) {
        for (index, value) in capture.values.iter().enumerate().take(MOST_VALUES) {
            let code = match capture.values.len() {
                1 => format!("{}.getValue()", capture.captor),
                _ => format!("{}.getAllValues().get({index})", capture.captor),
            };
            if let Some(query) = self.query(value, capture.ty) {
                self.check_query(&code, &query);
                continue;
            }
            let mut checks = self.checks(&Self::seen(&capture, code.clone(), value));
            if checks.len() > MOST_INLINE_CHECKS {
                let name =
                    self.claim(&format!("sent{}", upper_camel(&instance_name(&erase(&capture.declared)))));
                let declared = self.package.typed(&capture.declared);
                self.push(Purpose::Check(Detail::Effects), format!("{declared} {name} = {code};"));
                checks = self.checks(&Self::seen(&capture, name, value));
            }
            self.add(checks, Detail::Effects);
        }
    }
}
