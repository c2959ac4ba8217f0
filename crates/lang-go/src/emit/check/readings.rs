//! Assertions about an object's private state, made through its exported methods.

use api::{CallableId, Reading, Root, Test, Value};
use ir::Kind;

use super::Subject;
use crate::emit::input::all_equal;
use crate::emit::names::capitalised;
use crate::emit::table::{Fit, Misfit, Table};

const MOST_READINGS: usize = 3;
const LONGEST_TEXT: usize = 400;

fn of_object(test: &Test, object: Root) -> impl Iterator<Item = &Reading> {
    let is_short = |it: &Value| !matches!(it, Value::Text(text) if text.len() > LONGEST_TEXT);
    let readings = test.expected.effects.iter().flat_map(|effects| &effects.readings);
    readings.filter(move |it| {
        it.of == object
            && it.reader != test.case.callable
            && !it.value.contains(&|part| matches!(part, Value::Unknown | Value::Opaque) || !is_short(part))
    })
}

impl Table<'_> {
    /// Asserts what the call changed, as the object's methods show it. Says whether its private fields can be
    /// left alone.
    pub fn expect_readings(&mut self, subject: &Subject, object: Root) -> Fit<bool> {
        let (package, tests) = (self.package, self.tests);
        let base = |ty| package.types.pointee(ty);
        let is_telling = |it: &&Reading| {
            it.has_changed && base(package.catalog[it.reader].params[0].ty) == base(subject.ty)
        };
        let is_flag =
            |reader: &CallableId| *package.types.kind(package.catalog[*reader].results[0]) == Kind::Bool;
        let mut readers = Vec::new();
        for test in tests {
            let mut own: Vec<_> = of_object(test, object).filter(is_telling).map(|it| it.reader).collect();
            // That there now are items goes without saying, once they have been checked.
            if !own.iter().all(is_flag) {
                own.retain(|reader| !is_flag(reader));
            }
            readers.extend(own.into_iter().take(MOST_READINGS));
        }
        readers.sort();
        readers.dedup();
        if readers.is_empty() {
            return Ok(false);
        }
        let needs_fields = |test: &&Test| test.emphasis.shows_private;
        if !all_equal(tests.iter().map(needs_fields)) {
            return Err(Misfit);
        }
        for reader in readers {
            let method = &package.catalog[reader];
            let rows: Vec<_> = (tests.iter())
                .map(|test| {
                    of_object(test, object).find(|it| it.reader == reader).map(|it| it.value.unprinted())
                })
                .collect();
            if rows.contains(&None) {
                return Err(Misfit);
            }
            let [code, label] =
                [subject.selector(), subject.label.clone()].map(|it| format!("{it}.{}()", method.name));
            let want =
                format!("want{}", capitalised(method.name.strip_prefix("Get").unwrap_or(&method.name)));
            self.expect(&Subject::new(&code, &label, &want, method.results[0]), &rows)?;
        }
        Ok(!needs_fields(&tests[0]))
    }
}
