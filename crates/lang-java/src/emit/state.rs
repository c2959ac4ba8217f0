//! Asserts an object's state through its getters.

use api::Value;

use super::body::Writer;
use super::check::{Check, LONGEST_PRINTED, Seen, is_default};
use super::expected::{narrowed, printed};
use super::input::{Expr, field, pointee};
use super::literal;
use super::package::{OBJECT, erase, type_arguments};
use crate::classes::{Field, Model, Typed};

/// The type of a member, as far as the type arguments of its object are known.
fn member_type(object: &Expr, typed: &Typed) -> Option<String> {
    let arguments = type_arguments(object.generic.as_deref()?);
    let erased = format!("<{OBJECT}>");
    match (typed.variable, &arguments[..]) {
        (Some(index), _) => Some((*arguments.get(index)?).to_owned()),
        (None, [only]) if typed.declared.ends_with(&erased) => {
            Some(typed.declared.replace(&erased, &format!("<{only}>")))
        }
        _ => None,
    }
}

impl<'a> Writer<'a> {
    /// The fields of an object that a test can read, with their indices.
    fn properties(&self, seen: &Seen<'a>) -> Vec<(usize, &'a Field, Seen<'a>)> {
        let (package, classes) = (self.package, self.package.classes);
        let layout = classes
            .class_of(seen.ty)
            .filter(|_| seen.depth < self.deepest())
            .map_or(&[][..], |class| &class.layout);
        let property = |(index, field): (usize, &'a Field)| {
            let can_use = |access| classes.can_access(package.name, field.owner, access);
            let (member, typed) = match field.getter.map(|it| &classes[it]).filter(|it| can_use(it.access)) {
                Some(getter) => (format!("{}()", getter.name), getter.result.as_ref()?),
                None if field.access == crate::classes::Access::Public => (field.name.clone(), &field.typed),
                None => return None,
            };
            let code = format!("{}.{member}", seen.expr.primary());
            let expr = match member_type(&seen.expr, typed) {
                Some(declared) => Expr::of_type(code, &declared),
                None if seen.expr.is_raw => Expr { is_raw: true, ..Expr::new(code, &erase(&typed.declared)) },
                None => Expr::of_type(code, &typed.declared),
            };
            let value = super::input::field(seen.value, index);
            Some((index, field, Seen { expr, value, ty: field.typed.ty, depth: seen.depth + 1 }))
        };
        layout.iter().map(|id| &classes[*id]).enumerate().filter_map(property).collect()
    }

    /// An object's most telling properties: those that hold an argument, then those that are set.
    pub fn state(&self, seen: &Seen<'a>) -> Vec<Check<'a>> {
        let is_view = self.package.classes.class_of(seen.ty).is_some_and(|class| class.file.is_none());
        if is_view || self.package.catalog.models.contains(&seen.ty) {
            return self.model_state(seen);
        }
        let given = self.test.expected.effects.as_ref().map_or(&[][..], |effects| &effects.after);
        let mut found = Vec::new();
        for (index, field, property) in self.properties(seen) {
            let checks = through(field, self.checks(&property));
            let rank = match is_default(property.value) {
                _ if checks.len() > 1 => 3,
                false if given.contains(property.value) => 0,
                false => 1,
                true => 2,
            };
            found.extend(checks.into_iter().take(2).map(|check| (rank, index, check)));
        }
        found.sort_by_key(|(rank, ..)| *rank);
        found.truncate(self.most_checks() - 1);
        found.sort_by_key(|(_, index, _)| *index);
        found.into_iter().map(|(.., check)| check).collect()
    }

    /// A model has too many properties to assert those that nothing has set.
    fn model_state(&self, seen: &Seen<'a>) -> Vec<Check<'a>> {
        let is_near = seen.expr.is_name || !self.package.catalog.models.contains(&seen.ty);
        let is_set =
            |property: &Seen| match self.package.classes.class_of(property.ty).map(|class| class.model) {
                Some(_) if *property.value == Value::Zero => false,
                None | Some(Model::Collection) => is_near || !is_default(property.value),
                Some(_) => true,
            };
        let properties = self.properties(seen).into_iter().filter(|(.., property)| is_set(property));
        let checks = properties.map(|(_, field, property)| through(field, self.checks(&property)));
        // Every property gets a first check before any gets a second.
        let mut checks: Vec<_> = checks.flat_map(|own| own.into_iter().enumerate()).enumerate().collect();
        checks.sort_by_key(|(_, (turn, _))| *turn);
        checks.truncate(self.most_checks());
        checks.sort_by_key(|(position, _)| *position);
        checks.into_iter().map(|(_, (_, check))| check).collect()
    }

    pub fn changes(&self, before: &Value, seen: &Seen<'a>) -> Vec<Check<'a>> {
        let ((old, old_type), (new, ty)) = (narrowed(before, seen.ty), narrowed(seen.value, seen.ty));
        let is_object = self.package.classes.class_of(ty).is_some_and(|class| class.model == Model::Object);
        if before == seen.value {
            return Vec::new();
        }
        if !is_object
            || old_type != ty
            || !matches!((pointee(old), pointee(new)), (Value::Struct(_), Value::Struct(_)))
        {
            return self.checks(seen);
        }
        let properties = self
            .viewed(&seen.expr, ty)
            .map(|expr| self.properties(&Seen { expr, value: new, ty, depth: seen.depth }));
        let changed = |(index, own, property)| through(own, self.changes(field(old, index), &property));
        let checks: Vec<_> = properties.into_iter().flatten().flat_map(changed).collect();
        match printed(seen.value).filter(|it| Some(*it) != printed(before) && it.len() <= LONGEST_PRINTED) {
            Some(text) if checks.is_empty() => self.check(
                "assertEquals",
                &[&literal::string(text), &format!("{}.toString()", seen.expr.primary())],
            ),
            _ => checks,
        }
    }
}

fn through<'a>(field: &'a Field, mut checks: Vec<Check<'a>>) -> Vec<Check<'a>> {
    checks.iter_mut().for_each(|check| check.getters.push(field));
    checks
}
