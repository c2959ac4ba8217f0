//! Assertions about what a call did to its arguments.

use api::{Part, Root, Value};
use ir::Kind;

use super::{DEEPEST, MOST_CHECKS, RECORDER, Rows, Subject, inside, known, length, lengths};
use crate::emit::table::{Fit, Misfit, Table};

/// When more fields than this change, the whole struct is compared if it can be.
const FEW_FIELDS: usize = 2;

/// Whether two views of one value differ in something that is known of both.
pub(in crate::emit) fn has_changed(before: &Value, after: &Value) -> bool {
    match (before, after) {
        (Value::Unknown, _) | (_, Value::Unknown) => false,
        (Value::Printed { text: old, .. }, Value::Printed { text: new, .. }) if old != new => true,
        (Value::Printed { .. }, _) | (_, Value::Printed { .. }) => {
            has_changed(before.unprinted(), after.unprinted())
        }
        (Value::Struct(old), Value::Struct(new)) => old
            .keys()
            .chain(new.keys())
            .any(|index| has_changed(before.part(&Part::Field(*index)), after.part(&Part::Field(*index)))),
        (Value::Pointer(old), Value::Pointer(new)) => has_changed(old, new),
        (Value::Boxed(ty, old), Value::Boxed(other, new)) => ty != other || has_changed(old, new),
        (Value::List(old), Value::List(new)) if old.len() == new.len() => {
            old.iter().zip(new).any(|(old, new)| has_changed(old, new))
        }
        _ => before != after,
    }
}

fn any_changed(before: &Rows, after: &Rows) -> bool {
    before.iter().zip(after).any(|(old, new)| old.zip(*new).is_some_and(|(old, new)| has_changed(old, new)))
}

impl Table<'_> {
    /// Asserts the new state of each part that changed in any row.
    pub fn expect_changes(
        &mut self,
        subject: &Subject,
        object: Root,
        before: &Rows,
        after: &Rows,
    ) -> Fit<()> {
        let is_shown = self.expect_readings(subject, object)?;
        self.allowance = MOST_CHECKS;
        self.check_changes(&Subject { skips_private: is_shown, ..subject.clone() }, before, after)
    }

    /// Asserts the state of an argument that the call could have changed, and did not.
    pub fn expect_unchanged(&mut self, subject: &Subject, rows: &Rows) -> Fit<()> {
        self.allowance = FEW_FIELDS;
        if let Some(checked) = self.check_view(subject, Some(rows), rows) {
            return checked;
        }
        let package = self.package;
        let is_whole = known(rows).all(|it| *it != Value::Zero && package.is_comparable(it, subject.ty));
        match package.types.kind(subject.ty) {
            _ if known(rows)
                .any(|it| matches!(it.unprinted(), Value::Zero | Value::Opaque | Value::Global(_))) =>
            {
                Ok(())
            }
            Kind::Pointer(element) if !is_whole || package.is_scalar(*element) => {
                self.check(&subject.pointee(*element), &inside(rows, &Part::Inner))
            }
            Kind::Pointer(_) | Kind::Map(..) | Kind::Slice(_) | Kind::Channel { .. } => {
                self.check(subject, rows)
            }
            _ => Ok(()),
        }
    }

    fn check_changes(&mut self, subject: &Subject, before: &Rows, after: &Rows) -> Fit<()> {
        let (package, ty) = (self.package, subject.ty);
        if !any_changed(before, after) || subject.depth > DEEPEST {
            return Ok(());
        }
        if let Some(checked) = self.check_view(subject, Some(before), after) {
            return checked;
        }
        let text = |row: &Option<&Value>| row.and_then(|it| package.text_of(it, ty));
        let prints_differently = before.iter().zip(after).any(|(old, new)| text(old) != text(new));
        if prints_differently
            && known(after).all(|it| package.text_of(it, ty).is_some() && !package.is_comparable(it, ty))
        {
            return self.check(subject, after);
        }
        let keeps = |is: fn(&Value) -> bool| {
            let is = |row: &Option<&Value>| row.is_none_or(|it| is(it.unprinted()));
            before
                .iter()
                .zip(after)
                .all(|(old, new)| is(old) && is(new) || *old == Some(&Value::Zero) && old == new)
        };
        let inner = |table: &mut Self, subject: &Subject, after: &Rows| {
            table.check_changes(subject, &inside(before, &Part::Inner), &inside(after, &Part::Inner))
        };
        match package.types.kind(ty) {
            Kind::Pointer(element) if keeps(|it| matches!(it, Value::Pointer(_))) => {
                self.where_set(subject, after, |table, after| inner(table, &subject.pointee(*element), after))
            }
            Kind::Interface if keeps(|it| matches!(it, Value::Boxed(..))) && same_types(before, after) => {
                self.where_set(subject, after, |table, after| {
                    let held =
                        |it: &Value| if let Value::Boxed(ty, _) = it.unprinted() { Some(*ty) } else { None };
                    if known(after).all(|it| package.is_comparable(it, ty)) {
                        return table.check(subject, after);
                    }
                    let Some(ty) = known(after).find_map(held) else { return Ok(()) };
                    if known(after).filter_map(held).any(|other| other != ty) {
                        return Err(Misfit);
                    }
                    // The type is asserted only for the sake of something inside it.
                    let trial = Subject { ty, ..subject.clone() };
                    match table.would_write(|table| inner(table, &trial, after)) {
                        true => table.unboxed(subject, after, |table, held| inner(table, held, after)),
                        false => Ok(()),
                    }
                })
            }
            Kind::Struct(_) if keeps(|it| matches!(it, Value::Struct(_) | Value::Zero)) => {
                self.check_changed_fields(subject, before, after)
            }
            _ => self.check(subject, after),
        }
    }

    fn check_changed_fields(&mut self, subject: &Subject, before: &Rows, after: &Rows) -> Fit<()> {
        let (package, ty) = (self.package, subject.ty);
        // A recorder starts at 200, which is as much worth checking as any other status.
        let is_status = |field: &ir::Field| field.name == "Code" && package.types[ty].key == RECORDER;
        let changed: Vec<_> = (package.types.fields(ty).iter().enumerate())
            .map(|(index, field)| (field, Part::Field(index as u32)))
            .map(|(field, part)| (field, inside(before, &part), inside(after, &part)))
            .filter(|(field, before, after)| {
                package.can_read(field)
                    && !(subject.skips_private && field.private_to.is_some())
                    && (any_changed(before, after) || is_status(field))
            })
            .collect();
        if changed.len() > FEW_FIELDS
            && !subject.skips_private
            && package.can_pass(ty)
            && known(after).all(|it| package.is_comparable(it, ty))
        {
            return self.check(subject, after);
        }
        for (field, before, after) in &changed {
            let field_subject = subject.field(package.types, &field.name, field.ty);
            // Private collections of structs tend to be indexes of one another, and long to write out.
            let is_bulky = field.private_to.is_some()
                && matches!(package.types.kind(field.ty), Kind::Slice(_) | Kind::Map(..))
                && known(after).all(|it| length(it).is_some())
                && known(after).any(|it| it.contains(&|part| matches!(part, Value::Struct(_))));
            match is_bulky && std::mem::replace(&mut self.has_shown_bulk, true) {
                _ if is_status(field) => self.check(&field_subject, after)?,
                true if lengths(before) == lengths(after) => {}
                true => self.compare_lengths(&field_subject, &lengths(after), "Errorf")?,
                false => self.check_changes(&field_subject, before, after)?,
            }
        }
        Ok(())
    }

    /// Writes checks for the rows in which the subject, which the call has left as nil as it was, is not.
    fn where_set(
        &mut self,
        subject: &Subject,
        rows: &Rows,
        check: impl FnOnce(&mut Self, &Rows) -> Fit<()>,
    ) -> Fit<()> {
        self.arguments.push(subject.code.clone());
        self.guarded_unless_input(subject, rows, check)
    }
}

fn same_types(before: &Rows, after: &Rows) -> bool {
    let held = |row: &Option<&Value>| match row.map(Value::unprinted) {
        Some(Value::Boxed(ty, _)) => Some(*ty),
        _ => None,
    };
    before.iter().zip(after).all(|(old, new)| held(old) == held(new) || new.is_none())
}
