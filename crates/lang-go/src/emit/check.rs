//! Writes assertions. Each function takes what was observed in every row: `None` where the assertion is
//! not reached, because a guard stands before it.

mod calls;
mod changes;
mod collections;
mod compare;
mod errors;
mod fitness;
mod guards;
mod readings;
mod response;
mod restate;

use api::{Part, Value};
use ir::{Kind, Role, TypeId, Types};

pub(super) use self::changes::has_changed;
use super::input::Slot;
use super::layout::{operand, pointee};
use super::names::{capitalised, noun};
use super::table::{Fit, Misfit, Table};
use crate::style::claim::Claim;

/// The most elements of a collection that are checked one by one, in a test alone and in a table.
const MOST_ITEMS: [usize; 2] = [3, 2];
/// The most assertions about one result, argument or record.
const MOST_CHECKS: usize = 8;
/// How far into a value assertions go.
const DEEPEST: usize = 4;
pub(super) const RECORDER: &str = "net/http/httptest.ResponseRecorder";

pub(super) type Rows<'v> = [Option<&'v Value>];

/// Something to assert about.
#[derive(Clone)]
pub(super) struct Subject {
    pub code: String,
    /// What a failure calls it.
    pub label: String,
    /// The name for its expected value.
    pub want: String,
    pub ty: TypeId,
    pub as_character: bool,
    /// Whether its methods have already shown what its private fields would.
    skips_private: bool,
    depth: usize,
}

impl Subject {
    pub fn new(code: &str, label: &str, want: &str, ty: TypeId) -> Self {
        let (code, label, want) = (code.to_owned(), label.to_owned(), want.to_owned());
        Self { code, label, want, ty, as_character: false, skips_private: false, depth: 0 }
    }

    /// The code before a dot, where Go follows one pointer by itself.
    fn selector(&self) -> String {
        operand(self.code.strip_prefix(['*', '&']).unwrap_or(&self.code))
    }

    fn field(&self, types: &Types, name: &str, ty: TypeId) -> Self {
        // A ResponseRecorder's field is deprecated in favour of its method.
        let (member, name) = if name == "HeaderMap" && types[self.ty].key == RECORDER {
            ("Header()", "Header")
        } else {
            (name, name)
        };
        let (code, label) = (format!("{}.{member}", self.selector()), format!("{}.{name}", self.label));
        Self { depth: self.depth + 1, ..Self::new(&code, &label, &format!("want{}", capitalised(name)), ty) }
    }

    fn index(&self, index: &str, ty: TypeId) -> Self {
        let (code, label) = (format!("{}[{index}]", operand(&self.code)), format!("{}[{index}]", self.label));
        Self { code, label, ty, depth: self.depth + 1, ..self.clone() }
    }

    fn pointee(&self, ty: TypeId) -> Self {
        Self { code: pointee(&self.code), ty, ..self.clone() }
    }

    /// `wantToUnits` for `to.Units`, where `wantUnits` is taken.
    fn long_want(&self) -> String {
        let words = self.label.split(|it: char| !it.is_alphanumeric()).filter(|word| *word != "len");
        let suffix = if self.label.starts_with("len(") { "Len" } else { "" };
        format!("want{}{suffix}", words.map(capitalised).collect::<String>())
    }

    fn slot(&self) -> Slot<'_> {
        Slot { as_character: self.as_character, is_root: self.depth == 0, ..Slot::new(self.ty, &self.want) }
    }
}

fn known<'v>(rows: &Rows<'v>) -> impl Iterator<Item = &'v Value> + Clone {
    rows.iter().flatten().copied()
}

fn inside<'v>(rows: &Rows<'v>, part: &Part) -> Vec<Option<&'v Value>> {
    let part = |value: &'v Value| match value.unprinted() {
        unseen @ (Value::Unknown | Value::Opaque) => unseen,
        value => value.part(part),
    };
    rows.iter().map(|row| row.map(part)).collect()
}

fn borrowed(rows: &[Option<Value>]) -> Vec<Option<&Value>> {
    rows.iter().map(Option::as_ref).collect()
}

/// Whether all that can be said of a value is that it is not nil.
fn is_hidden(value: &Value) -> bool {
    use Value::{Context, Error, Fake, Global, Opaque};
    matches!(value, Opaque | Fake(_) | Context(_) | Error { .. } | Global(_))
}

fn length(value: &Value) -> Option<usize> {
    match value.unprinted() {
        Value::Zero => Some(0),
        Value::Text(bytes) => Some(bytes.len()),
        Value::List(items) | Value::Channel { items, .. } => Some(items.len()),
        Value::Map(entries) => Some(entries.len()),
        _ => None,
    }
}

fn lengths(rows: &Rows) -> Vec<Option<usize>> {
    rows.iter().map(|row| row.and_then(length)).collect()
}

fn only<'v>(rows: &Rows<'v>, reached: &[bool]) -> Vec<Option<&'v Value>> {
    rows.iter().zip(reached).map(|(row, reached)| row.filter(|_| *reached)).collect()
}

impl Table<'_> {
    /// Asserts all that can be asserted, up to a limit, about a result, an argument or a global.
    pub fn expect(&mut self, subject: &Subject, rows: &Rows) -> Fit<()> {
        self.allowance = MOST_CHECKS;
        self.check(subject, rows)
    }

    fn check(&mut self, subject: &Subject, rows: &Rows) -> Fit<()> {
        let (package, ty) = (self.package, subject.ty);
        let deepest = if self.is_shallow { 0 } else { DEEPEST };
        if self.allowance == 0 || subject.depth > deepest || known(rows).all(|it| *it == Value::Unknown) {
            return Ok(());
        }
        if known(rows).any(|it| *it == Value::Unknown) {
            return Err(Misfit);
        }
        if let Some(checked) = self.check_view(subject, None, rows) {
            return checked;
        }
        if package.types[ty].role == Some(Role::Error) {
            return self.check_error(subject, rows, "Errorf");
        }
        if let Some(handle) =
            self.handle_of(ty).filter(|_| known(rows).all(|it| matches!(it, Value::Fake(_))))
        {
            let condition = format!("{} != {handle}", subject.code);
            self.fail_if(&condition, "Errorf", &subject.label, "%p, want %p", &[&subject.code, &handle]);
            self.restate(Claim::Same(&handle, &subject.code));
            return Ok(());
        }
        if package.can_be_nil(ty) && known(rows).all(|it| *it == Value::Zero) {
            return self.guarded(subject, rows, |_, _| Ok(()));
        }
        if known(rows).all(|it| *it == Value::Zero || package.text_of(it, ty).is_some())
            && known(rows).any(|it| !package.is_comparable(it, ty))
        {
            return self.check_text(subject, rows);
        }
        // One value that cannot be printed would leave the other rows with weaker checks.
        let is_printed_only =
            |it: &Value| package.text_of(it, ty).is_some() && !package.is_comparable(it, ty);
        if known(rows).any(is_printed_only) {
            return Err(Misfit);
        }
        let states: Vec<_> = rows.iter().map(|row| row.map(Value::unprinted)).collect();
        let rows = states.as_slice();
        match package.types.kind(ty) {
            _ if known(rows).any(|it| *it == Value::Unknown) => self.check(subject, rows),
            Kind::Time if known(rows).all(|it| *it != Value::Opaque) => self.compare_times(subject, rows),
            Kind::Float { .. } => self.compare_floats(subject, rows),
            Kind::Pointer(element) if package.is_scalar(*element) => self.check_parts(subject, rows),
            _ if known(rows).all(|it| package.is_comparable(it, ty)) && package.can_pass(ty) => {
                self.compare(subject, rows)
            }
            _ => self.check_parts(subject, rows),
        }
    }

    /// For values that cannot be compared whole.
    fn check_parts(&mut self, subject: &Subject, rows: &Rows) -> Fit<()> {
        let package = self.package;
        if known(rows).any(is_hidden) {
            return match known(rows).all(|it| is_hidden(it) || *it == Value::Zero) {
                true if package.can_be_nil(subject.ty) => self.guarded(subject, rows, |_, _| Ok(())),
                // Text that is too long to be written down.
                true if *package.types.kind(subject.ty) == Kind::Text
                    && rows.iter().all(|it| it.is_some_and(is_hidden)) =>
                {
                    let is_empty = format!("{} == \"\"", subject.code);
                    self.fail_if(&is_empty, "Error", &subject.label, "\"\", want text", &[]);
                    self.restate(Claim::NotEmpty(&subject.code));
                    Ok(())
                }
                true => Ok(()),
                false => Err(Misfit),
            };
        }
        match package.types.kind(subject.ty) {
            Kind::Pointer(element) if package.is_sealed(*element) => {
                self.guarded(subject, rows, |_, _| Ok(()))
            }
            Kind::Pointer(element) => {
                let subject = self.named(subject);
                self.guarded(&subject, rows, |table, rows| {
                    table.check(&subject.pointee(*element), &inside(rows, &Part::Inner))
                })
            }
            Kind::Struct(_) => self.check_fields(subject, rows),
            Kind::Slice(element) if !package.types.is_bytes(subject.ty) => {
                self.check_each(subject, &lengths(rows), |table, index, reached| {
                    let items = inside(&only(rows, reached), &Part::Item(index));
                    table.check(&subject.index(&index.to_string(), *element), &items)
                })
            }
            Kind::Array(element, length) => (0..*length as usize).take(MOST_ITEMS[0]).try_for_each(|index| {
                self.check(&subject.index(&index.to_string(), *element), &inside(rows, &Part::Item(index)))
            }),
            Kind::Slice(_) | Kind::Text => self.compare_lengths(subject, &lengths(rows), "Errorf"),
            Kind::Map(key, element) => self.check_entries(subject, rows, *key, *element),
            Kind::Channel { element, receive, .. } => self.check_channel(subject, rows, *element, *receive),
            Kind::Interface => {
                let held = |table: &mut Self, rows: &Rows| {
                    table.unboxed(subject, rows, |table, inner| {
                        if inner.depth < 2 { table.check(inner, &inside(rows, &Part::Inner)) } else { Ok(()) }
                    })
                };
                // An assertion of the type fails on nil too.
                match known(rows).all(|it| *it != Value::Zero) && self.would_write(|table| held(table, rows))
                {
                    true => held(self, rows),
                    false => self.guarded(subject, rows, held),
                }
            }
            _ => Ok(()),
        }
    }

    /// Checks the fields that say the most: those with values, or else those that are set, or else any.
    fn check_fields(&mut self, subject: &Subject, rows: &Rows) -> Fit<()> {
        let package = self.package;
        let (mut telling, mut set, mut blank) = (Vec::new(), Vec::new(), Vec::new());
        for (index, field) in
            package.types.fields(subject.ty).iter().enumerate().filter(|it| package.can_read(it.1))
        {
            let rows = inside(rows, &Part::Field(index as u32));
            let is_error = package.types[field.ty].role == Some(Role::Error);
            let filled: Vec<_> =
                known(&rows).filter(|it| !package.is_zero(it, field.ty) && **it != Value::Unknown).collect();
            let kind = match filled.first() {
                None if package.can_pass(field.ty) => &mut blank,
                None => continue,
                Some(_) if filled.iter().all(|it| is_hidden(it)) && !is_error => &mut set,
                Some(_) => &mut telling,
            };
            kind.push((subject.field(package.types, &field.name, field.ty), rows.clone()));
        }
        if telling.is_empty() {
            telling = if set.is_empty() { blank.into_iter().take(2).collect() } else { set };
        }
        telling.iter().try_for_each(|(field, rows)| self.check(field, rows))
    }

    /// Gives an element of a collection a variable, since it is about to be named several times.
    fn named(&mut self, subject: &Subject) -> Subject {
        if !subject.code.ends_with(']') {
            return subject.clone();
        }
        let name = self.local(&[&noun(self.package.types, subject.ty), "item"]);
        self.lines.push(format!("{name} := {}", subject.code));
        Subject { code: name, ..subject.clone() }
    }
}
