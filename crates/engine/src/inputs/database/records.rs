//! Makes rows, and the structs that stand for them, no fuller than a person would write them.

use std::collections::{BTreeMap, BTreeSet};

use api::{Case, Scope, Value};
use ir::{Field, FunctionId, Kind, Op, Operand, Program, TypeId};

use crate::inputs::{Factory, passwords, samples};

/// A row has this many of its first columns filled, besides its keys and any that the code reads.
const USUAL_COLUMNS: usize = 6;
/// How the text of a column starts when its name suggests nothing better.
const PLACEHOLDER: &str = "example ";

pub fn is_placeholder(text: &[u8], name: &str) -> bool {
    text.strip_prefix(PLACEHOLDER.as_bytes())
        .is_some_and(|rest| rest == samples::words_in(name).join(" ").as_bytes())
}

/// Whether it is one of the times that a library keeps for each row.
fn is_stamp(field: &Field) -> bool {
    ["CreatedAt", "UpdatedAt"].contains(&&*field.name)
}

/// The structs whose stamps the functions read, themselves or in a struct that they embed.
pub fn dated_types(program: &Program, functions: &[FunctionId]) -> BTreeSet<TypeId> {
    let (types, mut dated) = (&program.types, BTreeSet::new());
    for function in functions.iter().map(|id| &program[*id]).filter(|_| !program.database.calls.is_empty()) {
        let mut owners = BTreeMap::new();
        for instruction in function.instructions() {
            let (Op::FieldAddress(object, index) | Op::Field(object, index)) = &instruction.op else {
                continue;
            };
            let own = types.element(function.type_of(object)).unwrap_or(function.type_of(object));
            let outer = if let Operand::Local(local) = object { owners.get(local).copied() } else { None };
            match types.fields(own).get(*index as usize) {
                Some(field) if is_stamp(field) => dated.extend([own].into_iter().chain(outer)),
                Some(field) if field.embedded => {
                    owners.extend(instruction.targets.first().map(|it| (*it, own)))
                }
                _ => {}
            }
        }
    }
    dated
}

/// Whether the case gives a database library something that no caller in the project does.
pub(super) fn has_odd_record(scope: Scope, case: &Case) -> bool {
    let Some(function) = scope.catalog[case.callable].function else { return false };
    let is_blank = |value: &Value| !value.contains(&|part| matches!(part, Value::Int(_) | Value::Text(_)));
    let mut params = scope.program.database.records.range((function, 0)..(function, usize::MAX));
    params.any(|((_, index), given)| match case.args.get(*index) {
        Some(Value::Boxed(ty, record)) => given.iter().all(|it| it.ty != *ty) || is_blank(record),
        _ => true,
    })
}

impl Factory<'_> {
    pub(super) fn row(&mut self, index: usize) -> Value {
        let (shape, types) = (&self.scope.program.database.shapes[index], &self.scope.program.types);
        let (mut cells, mut usual) = (BTreeMap::new(), 0);
        for (at, (field, column)) in (0..).zip(types.fields(shape.row).iter().zip(&shape.columns)) {
            let is_key = samples::words_in(&column.name).last().is_some_and(|word| word == "id");
            let cell = match (shape.target, types.kind(field.ty)) {
                _ if column.is_obscure => continue,
                // Keys that differ from table to table show which is which.
                (_, Kind::Int { bits: 16.., .. }) if is_key && !self.dare(0.5) => {
                    Value::Int(100 * (index as i128 % 9 + 1) + i128::from(at) + 1)
                }
                (Some(target), _) if is_stamp(field) && !self.words.dated.contains(&target) => continue,
                (_, Kind::Time) if is_stamp(field) && !self.dare(0.5) => {
                    Value::Time { seconds: samples::MOMENT, nanos: 0, offset: 0 }
                }
                (Some(_), _)
                    if usual >= USUAL_COLUMNS && !is_key && !self.words.fields.contains(&field.name) =>
                {
                    continue;
                }
                _ => self.cell(field),
            };
            usual += usize::from(!is_stamp(field));
            cells.insert(at, cell);
        }
        Value::Struct(cells)
    }

    /// Text that the code's own literals suggest is for its arguments, and would look odd in a table.
    fn cell(&mut self, field: &Field) -> Value {
        let mut value = self.value_apart(field.ty, &field.name);
        let words = samples::words_in(&field.name);
        let has_word = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&&**word));
        let plain = match samples::texts_for(&field.name).first() {
            _ if self.words.checks_passwords && has_word(&["password", "passwd"]) => passwords::HASH.to_vec(),
            Some(_) if !has_word(&["body"]) => return value,
            _ => format!("{PLACEHOLDER}{}", words.join(" ")).into_bytes(),
        };
        let (types, is_ordinary) = (&self.scope.program.types, !self.dare(1.0));
        if is_ordinary && types[types.element(field.ty).unwrap_or(field.ty)].key == "string" {
            value.walk_mut(&mut |part| {
                if let Value::Text(text) = part {
                    text.clone_from(&plain);
                }
            });
        }
        value
    }

    /// Whether a field of a table's struct is better left out: a stamp or an association that the code ignores.
    pub(in crate::inputs) fn is_idle(&mut self, owner: TypeId, field: &Field) -> bool {
        let (program, types) = (self.scope.program, &self.scope.program.types);
        let inner = std::iter::successors(Some(field.ty), |ty| types.element(*ty)).take(3).last();
        let is_association = !field.embedded && inner.is_some_and(|ty| program.database.models.contains(&ty));
        program.database.models.contains(&owner)
            && (is_association || is_stamp(field) || field.name == "DeletedAt")
            && !self.words.fields.contains(&field.name)
            && !self.dare(0.2)
    }

    /// Gives each parameter that takes anything, and passes it to a library, the kind of record that real callers do.
    pub(in crate::inputs) fn script_records(&mut self, case: &mut Case) {
        let (callable, database) = (&self.scope.catalog[case.callable], &self.scope.program.database);
        let Some(function) = callable.function else { return };
        for ((_, index), given) in database.records.range((function, 0)..(function, usize::MAX)) {
            let given: Vec<_> = given.iter().filter(|it| self.scope.is_writable(it.ty)).collect();
            let (Some(record), Some(param)) = (self.pick(&given), callable.params.get(*index)) else {
                continue;
            };
            let mut value = self.present(record.ty, &param.name);
            let inner = if let Value::Pointer(inner) = &mut value { &mut **inner } else { &mut value };
            if let (Value::Struct(fields), false) = (inner, record.fields.is_empty()) {
                fields.retain(|index, _| record.fields.contains(index));
            }
            case.args[*index] = Value::Boxed(record.ty, Box::new(value));
        }
    }
}
