//! Keeps a case from leaving a global changed for the next test.

use api::{Case, Depth, Observation, Result, Value};

use crate::inputs::Factory;
use crate::workshop::Bench;

const MOST_TRIES: usize = 8;

/// The case with each global that it changes saved and put back, or else replaced for the length of the call.
pub fn isolate(
    bench: &mut Bench,
    factory: &mut Factory,
    case: &Case,
    is_wanted: &dyn Fn(&Case, &Observation) -> bool,
) -> Result<Option<Case>> {
    let (scope, mut case) = (factory.scope, case.clone());
    let mut replaced = Vec::new();
    for _ in 0..MOST_TRIES {
        let run = bench.run_one(&case, Depth::Full)?;
        let dirtied = run.effects.as_ref().map_or(&[][..], |effects| &effects.dirtied);
        if dirtied.is_empty() && is_wanted(&case, &run) {
            return Ok(Some(case));
        }
        let is_passed_in = |value: &Value| matches!(value, Value::Global(global) if dirtied.contains(global));
        let slots = scope.slots(&case);
        if let Some(slot) = slots
            .iter()
            .find(|slot| matches!(slot.place.root, api::Root::Arg(_)) && is_passed_in(case.at(&slot.place)))
        {
            case.set(&slot.place, factory.present(slot.ty, slot.name));
            continue;
        }
        if !dirtied.iter().all(|global| scope.catalog.is_settable(*global))
            || dirtied.is_empty() && replaced.is_empty()
        {
            break;
        }
        for global in if dirtied.is_empty() { replaced.clone() } else { dirtied.to_vec() } {
            let declared = &scope.program[global];
            // A test that only saved a counter would still depend on what earlier tests did to it.
            let mut fresh = std::iter::repeat_with(|| factory.present(declared.ty, &declared.name)).take(4);
            case.globals
                .insert(global, fresh.find(|value| !matches!(value, Value::Global(_))).unwrap_or_default());
            replaced.push(global);
        }
        case.number_fakes();
    }
    Ok(None)
}
