//! Asserts an object's state through its getters.

use api::Value;

use super::body::Writer;
use super::check::{Check, Seen, is_default};
use super::expected::{narrowed, printed};
use super::input::{Expr, field, items, pointee};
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

/// Of a collection or a map.
fn size(value: &Value) -> Option<usize> {
    match pointee(value) {
        _ if *value == Value::Zero => None,
        Value::Map(entries) => Some(entries.len()),
        _ => items(value).map(<[Value]>::len),
    }
}

/// A copy is neither null nor the same object.
fn shows_in_a_copy(value: &Value) -> bool {
    *value != Value::Zero && !matches!(pointee(value), Value::Global(_) | Value::Fake(_))
}

impl<'a> Writer<'a> {
    /// An object's fields with their indices, unless it lies too deep.
    fn fields(&self, seen: &Seen<'a>) -> Vec<(usize, &'a Field)> {
        let classes = self.package.classes;
        let layout = classes
            .class_of(seen.ty)
            .filter(|_| seen.depth < self.deepest())
            .map_or(&[][..], |class| &class.layout);
        layout.iter().map(|id| &classes[*id]).enumerate().collect()
    }

    /// Those that a test can read.
    fn properties(&self, seen: &Seen<'a>) -> Vec<(usize, &'a Field, Seen<'a>)> {
        let (package, classes) = (self.package, self.package.classes);
        let property = |(index, field): (usize, &'a Field)| {
            let value = super::input::field(seen.value, index);
            let getter = field.getter.filter(|_| !field.getter_copies || shows_in_a_copy(value));
            let can_use = |access| classes.can_access(package.name, field.owner, access);
            let (member, typed) = match getter.map(|it| &classes[it]).filter(|it| can_use(it.access)) {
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
            Some((index, field, Seen { expr, value, ty: field.typed.ty, depth: seen.depth + 1 }))
        };
        self.fields(seen).into_iter().filter_map(property).collect()
    }

    /// The sizes of the fields that show nothing else, but for those that are as they were `before`.
    pub fn sizes(&self, before: Option<&Value>, seen: &Seen<'a>) -> Vec<Check<'a>> {
        let (package, classes, shown) = (self.package, self.package.classes, self.properties(seen));
        let check = |(index, own): (usize, &Field)| {
            let getter = &classes[own.size_getter.filter(|_| shown.iter().all(|it| it.0 != index))?];
            let old = before.and_then(|before| size(field(before, index)));
            let count = size(field(seen.value, index)).filter(|it| Some(*it) != old)?;
            let actual = format!("{}.{}()", seen.expr.primary(), getter.name);
            let can_call = classes.can_access(package.name, own.owner, getter.access);
            can_call.then(|| self.check("assertEquals", &[&count.to_string(), &actual]))
        };
        self.fields(seen).into_iter().filter_map(check).flatten().collect()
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
        let object = self.viewed(&seen.expr, ty).map(|expr| Seen { expr, value: new, ty, depth: seen.depth });
        let changed = |(index, own, property)| through(own, self.changes(field(old, index), &property));
        let mut checks: Vec<_> = object.iter().flat_map(|it| self.properties(it)).flat_map(changed).collect();
        if checks.is_empty() && printed(seen.value) != printed(before) {
            checks = self.check_text(seen);
        }
        checks.extend(object.iter().flat_map(|it| self.sizes(Some(old), it)));
        checks
    }
}

fn through<'a>(field: &'a Field, mut checks: Vec<Check<'a>>) -> Vec<Check<'a>> {
    checks.iter_mut().for_each(|check| check.getters.push(field));
    checks
}
