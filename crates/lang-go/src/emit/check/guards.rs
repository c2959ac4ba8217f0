//! The assertions that others must stand behind: that a value is not nil, and of the type that they need.

use api::Value;
use ir::Kind;

use super::{Rows, Subject, known};
use crate::emit::input::all_equal;
use crate::emit::layout::{block, mentions, operand};
use crate::emit::names::noun;
use crate::emit::table::{Fit, Misfit, Table};
use crate::style::claim::Claim;

impl Table<'_> {
    /// Checks whether the subject is nil, then writes the checks of the rows where it is not.
    pub(super) fn guarded(
        &mut self,
        subject: &Subject,
        rows: &Rows,
        check: impl FnOnce(&mut Self, &Rows) -> Fit<()>,
    ) -> Fit<()> {
        let is_nil = |row: &Option<&Value>| *row == Some(&Value::Zero);
        if !self.package.can_be_nil(subject.ty) {
            return check(self, rows);
        }
        let Subject { code, label, .. } = subject;
        let present: Vec<_> = rows.iter().map(|row| row.filter(|_| !is_nil(row))).collect();
        if known(&present).next().is_none() {
            match self.package.types.kind(subject.ty) {
                Kind::Function(_) => {
                    self.fail_if(&format!("{code} != nil"), "Error", label, "a function, want nil", &[])
                }
                _ => self.fail_if(&format!("{code} != nil"), "Errorf", label, "%v, want nil", &[code]),
            }
            self.restate_nil(subject);
            return Ok(());
        }
        let ((), lines) = self.apart(|table| check(table, &present))?;
        if !rows.iter().any(is_nil) {
            let report = if lines.is_empty() { "Error" } else { "Fatal" };
            self.fail_if(&format!("{code} == nil"), report, label, "nil, want a value", &[]);
            self.restate(Claim::NotNil(code));
            self.lines.extend(lines);
            return Ok(());
        }
        let want = self.flag(&format!("{}Nil", subject.want), rows.iter().map(is_nil))?;
        let (is_nil, label) = (format!("{code} == nil"), format!("({label} == nil)"));
        self.fail_if(&format!("({is_nil}) != {want}"), "Fatalf", &label, "%t, want %t", &[&is_nil, &want]);
        self.restate(Claim::Equal(&want, &is_nil));
        self.only_if(&format!("{code} != nil"), &lines);
        Ok(())
    }

    /// As [`Self::guarded`], but an argument is as nil as the test made it, so that is not checked.
    pub(super) fn guarded_unless_input(
        &mut self,
        subject: &Subject,
        rows: &Rows,
        check: impl FnOnce(&mut Self, &Rows) -> Fit<()>,
    ) -> Fit<()> {
        if !self.arguments.contains(&subject.code) {
            return self.guarded(subject, rows, check);
        }
        let present: Vec<_> = rows.iter().map(|row| row.filter(|value| **value != Value::Zero)).collect();
        let ((), lines) = self.apart(|table| check(table, &present))?;
        match known(&present).count() == known(rows).count() {
            true => self.lines.extend(lines),
            false => self.only_if(&format!("{} != nil", subject.code), &lines),
        }
        Ok(())
    }

    pub(super) fn only_if(&mut self, condition: &str, lines: &[String]) {
        self.lines.extend((!lines.is_empty()).then(|| block(&format!("if {condition}"), lines)));
    }

    /// Checks the type that an interface holds, and writes the checks of what it holds.
    pub(super) fn unboxed(
        &mut self,
        subject: &Subject,
        rows: &Rows,
        check: impl FnOnce(&mut Self, &Subject) -> Fit<()>,
    ) -> Fit<()> {
        let held = |value: &Value| if let Value::Boxed(ty, _) = value.unprinted() { Some(*ty) } else { None };
        let Some(ty) = known(rows).find_map(held) else { return Ok(()) };
        if !all_equal(known(rows).map(held)) {
            return Err(Misfit);
        }
        if !self.package.can_name(ty) || self.package.holds_lock(ty) {
            return Ok(());
        }
        let name = self.local(&[&noun(self.package.types, ty), "value"]);
        let ((), lines) =
            self.apart(|table| check(table, &Subject { code: name.clone(), ty, ..subject.clone() }))?;
        let spelled = self.package.type_name(ty);
        let assertion = format!("{}.({spelled})", operand(&subject.code));
        let message = format!("%T, want {}", spelled.replace('%', "%%"));
        if mentions(&lines, &name) {
            let ok = self.local(&["ok", "isOK"]);
            self.lines.push(format!("{name}, {ok} := {assertion}"));
            self.fail_if(&format!("!{ok}"), "Fatalf", &subject.label, &message, &[&subject.code]);
            let explained = format!("{ok}, \"got a %T\", {}", subject.code);
            self.restate(Claim::Truth(true, &explained));
            self.lines.extend(lines);
        } else {
            self.fail_if(
                &format!("_, ok := {assertion}; !ok"),
                "Errorf",
                &subject.label,
                &message,
                &[&subject.code],
            );
            self.restate_type(subject, ty);
        }
        Ok(())
    }
}
