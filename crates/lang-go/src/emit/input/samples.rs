//! Large structs that several tests nearly share. One function builds the usual one, and each test says
//! only how its own differs.

use std::collections::BTreeMap;

use api::{Part, Scope, Test, Value};
use ir::{Kind, TypeId};

use super::Slot;
use crate::emit::layout::{block, function};
use crate::emit::names::{joined, noun};
use crate::emit::package::Package;
use crate::emit::scalar::Position;
use crate::emit::table::{Fit, Table};

/// A struct with fewer values than this is as short written out.
const FEWEST_VALUES: usize = 4;
const FEWEST_USES: usize = 3;
const MOST_CHANGES: usize = 3;
/// How many structs of one type are tried as the sample.
const MOST_CANDIDATES: usize = 32;

pub(in crate::emit) struct Sample {
    value: Value,
    is_pointer: bool,
    takes_changes: bool,
}

/// One assignment: the selectors that lead to a place, and its type and value.
type Change<'v> = (String, TypeId, &'v Value);

/// Whether a value is the same wherever it is written.
fn is_constant(value: &Value) -> bool {
    use Value::{Call, Channel, Fake, Global, Prepared, TempFile};
    !value.contains(&|it| {
        matches!(it, Call(_) | Channel { .. } | Fake(_) | Global(_) | Prepared(..) | TempFile { .. })
    })
}

/// How many things a literal of the value spells out. A time is as long as two.
fn weight(value: &Value) -> usize {
    match value {
        Value::Zero | Value::Bool(false) | Value::Int(0) => 0,
        Value::Text(text) => usize::from(!text.is_empty()),
        Value::Time { .. } => 2,
        _ if value.parts().is_empty() => usize::from(!matches!(value, Value::Struct(_))),
        _ => value.parts().into_iter().map(weight).sum(),
    }
}

impl Sample {
    pub fn design_all(package: &Package, tests: &[&Test]) -> BTreeMap<TypeId, Self> {
        let scope = Scope { program: package.program, catalog: package.catalog };
        let mut uses = BTreeMap::<TypeId, Vec<(&Value, bool)>>::new();
        for test in tests {
            let slots = scope.slots(&test.case);
            for slot in slots.iter().filter(|slot| package.types[slot.ty].name.is_some()) {
                let value = test.case.at(&slot.place);
                if matches!(value, Value::Struct(_)) && weight(value) >= FEWEST_VALUES && is_constant(value) {
                    uses.entry(slot.ty)
                        .or_default()
                        .push((value, slot.place.parts.last() == Some(&Part::Inner)));
                }
            }
        }
        let design = |(ty, uses): (TypeId, Vec<(&Value, bool)>)| {
            let near = |sample: &Value| {
                let changes = |(value, is_pointer): &(&Value, bool)| {
                    Some((package.changes_from(sample, value, ty)?.len(), *is_pointer))
                };
                uses.iter().filter_map(changes).collect::<Vec<_>>()
            };
            let candidates = uses.iter().take(MOST_CANDIDATES).rev().map(|(value, _)| (*value, near(value)));
            let saving =
                |value, near: &[(usize, bool)]| near.iter().map(|it| weight(value) - it.0).sum::<usize>();
            let (value, near) = candidates.max_by_key(|(value, near)| saving(value, near))?;
            let is_pointer = near.iter().any(|it| it.1) || package.holds_lock(ty);
            let sample =
                Self { value: value.clone(), is_pointer, takes_changes: near.iter().any(|it| it.0 > 0) };
            let literal = Table::new(package, tests).input(&[value], Slot::new(ty, "")).ok()?;
            (near.len() >= FEWEST_USES && literal.contains('\n')).then_some((ty, sample))
        };
        uses.into_iter().filter_map(design).collect()
    }
}

impl Package<'_> {
    /// What turns `sample` into `value`, if that says much less than `value` itself would.
    fn changes_from<'v>(&self, sample: &Value, value: &'v Value, ty: TypeId) -> Option<Vec<Change<'v>>> {
        let mut changes = Vec::new();
        self.collect_changes(sample, value, ty, String::new(), &mut changes);
        let said: usize = changes.iter().map(|(_, _, value)| weight(value).max(1)).sum();
        let is_legal = changes.iter().all(|(_, ty, _)| self.can_pass(*ty));
        (is_legal && changes.len() <= MOST_CHANGES && 2 * said < weight(value)).then_some(changes)
    }

    fn collect_changes<'v>(
        &self,
        old: &Value,
        new: &'v Value,
        ty: TypeId,
        path: String,
        all: &mut Vec<Change<'v>>,
    ) {
        let (old, new) = (old.unprinted(), new.unprinted());
        let mut inside = |part: Part, ty, step: String| {
            self.collect_changes(old.part(&part), new.part(&part), ty, format!("{path}{step}"), all);
        };
        match (old, new, self.types.kind(ty)) {
            _ if old == new || self.is_zero(old, ty) && self.is_zero(new, ty) => {}
            (Value::Struct(_), Value::Struct(_), Kind::Struct(fields)) => {
                for (index, field) in fields.iter().enumerate() {
                    inside(Part::Field(index as u32), field.ty, format!(".{}", field.name));
                }
            }
            (Value::Pointer(old), Value::Pointer(new), Kind::Pointer(element))
                if matches!((&**old, &**new), (Value::Struct(_), Value::Struct(_))) =>
            {
                inside(Part::Inner, *element, String::new());
            }
            (Value::List(old), Value::List(new), Kind::Slice(element)) if old.len() == new.len() => {
                (0..new.len()).for_each(|index| inside(Part::Item(index), *element, format!("[{index}]")));
            }
            _ => all.push((path, ty, new)),
        }
    }
}

impl Table<'_> {
    /// A struct, or a pointer to one, by way of its type's sample; `None` if it is not near that.
    pub(super) fn sampled(&mut self, value: &Value, slot: Slot) -> Fit<Option<String>> {
        let package = self.package;
        let (value, ty, is_pointer) = match (value, package.types.kind(slot.ty)) {
            (Value::Pointer(inner), Kind::Pointer(element)) if package.types[slot.ty].name.is_none() => {
                (&**inner, *element, true)
            }
            _ => (value, slot.ty, false),
        };
        let sample = package.samples.get(&ty).filter(|sample| {
            let can_adapt = sample.is_pointer == is_pointer || sample.is_pointer && !package.holds_lock(ty);
            can_adapt && matches!(value, Value::Struct(_)) && is_constant(value) && !self.is_in_sample
        });
        let Some((sample, changes)) =
            sample.and_then(|it| Some((it, package.changes_from(&it.value, value, ty)?)))
        else {
            return Ok(None);
        };
        if !changes.is_empty() && !sample.takes_changes {
            return Ok(None);
        }
        let noun = noun(package.types, ty);
        let (variable, lines) = self.in_row(self.row.unwrap_or(0), |table| {
            let variable = table.local(&[&noun.chars().take(1).collect::<String>(), &noun, "v"]);
            for (path, ty, value) in &changes {
                let code = table.input(&[value], Slot::new(*ty, ""))?;
                table.lines.push(format!("{variable}{path} = {code}"));
            }
            Ok(variable)
        })?;
        let head = format!("func({variable} *{})", package.type_name(ty));
        let change = if lines.is_empty() { String::new() } else { function(&head, &lines) };
        let star = if sample.is_pointer && !is_pointer { "*" } else { "" };
        Ok(Some(format!("{star}{}({change})", self.sample_helper(sample, ty)?)))
    }

    fn sample_helper(&mut self, sample: &Sample, ty: TypeId) -> Fit<String> {
        let package = self.package;
        let mut writer = Table::new(package, self.tests);
        writer.is_in_sample = true;
        let literal = writer.input(&[&sample.value], Slot::new(ty, "").at(Position::Inferred))?;
        let (spelled, noun) = (package.type_name(ty), noun(package.types, ty));
        let variable = writer.local(&[&noun, "sample"]);
        let (star, made, address) = if sample.is_pointer { ("*", "&", "") } else { ("", "", "&") };
        let (params, lines) = match sample.takes_changes {
            true => {
                let apply =
                    block("for _, change := range changes", &[format!("change({address}{variable})")]);
                let lines =
                    vec![format!("{variable} := {made}{literal}"), apply, format!("return {variable}")];
                (format!("changes ...func(*{spelled})"), lines)
            }
            false => (String::new(), vec![format!("return {made}{literal}")]),
        };
        let names = [joined("sample", &noun), joined("typical", &noun)];
        Ok(package.declare(&format!("sample {spelled}"), &[&names[0], &names[1]], |name| {
            block(&format!("func {name}({params}) {star}{spelled}"), &lines)
        }))
    }
}
