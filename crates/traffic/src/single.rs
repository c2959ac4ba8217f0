//! Binds one value that comes from no record.

use api::{Param, Scope, Value};
use ir::TypeId;

use crate::bind::Binder;
use crate::stale::Losses;
use crate::wire::{Argument, Datum, Record};

/// `None` if the type can hold nothing of it.
pub fn bind_value(datum: Datum, ty: TypeId, scope: Scope) -> Option<Value> {
    let record =
        Record { arguments: vec![Argument { name: String::new(), value: datum }], ..Record::default() };
    let mut losses = Losses::default();
    let binder = Binder::new(&record, scope.program, Some(scope.catalog), &mut losses);
    let value = binder
        .inputs(&[Param { name: String::new(), ty }], false)?
        .1
        .pop()
        .filter(|it| *it != Value::Unknown)?;
    let is_stand_in = matches!(value, Value::Zero | Value::Fake(_) | Value::Context(_));
    (losses.total() == 0 || !is_stand_in).then_some(value)
}
