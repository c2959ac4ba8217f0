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
    is_wanted: &dyn Fn(&Observation) -> bool,
) -> Result<Option<Case>> {
    let (scope, mut case) = (factory.scope, case.clone());
    let mut replaced = Vec::new();
    for _ in 0..MOST_TRIES {
        let run = bench.run_one(&case, Depth::Full)?;
        let dirtied = run.effects.as_ref().map_or(&[][..], |effects| &effects.dirtied);
        if dirtied.is_empty() && is_wanted(&run) {
            return Ok(Some(case));
        }
        if !dirtied.iter().all(|global| scope.catalog.is_settable(*global))
            || dirtied.is_empty() && replaced.is_empty()
        {
            break;
        }
        for global in if dirtied.is_empty() { replaced.clone() } else { dirtied.to_vec() } {
            let declared = &scope.program[global];
            let is_flat =
                !matches!(scope.program.types.kind(declared.ty), ir::Kind::Pointer(_) | ir::Kind::Map(..));
            // A test that only saved a counter would still depend on what earlier tests did to it.
            let value = factory.present(declared.ty, &declared.name);
            case.globals
                .insert(global, if value == Value::Zero && is_flat { Value::Global(global) } else { value });
            replaced.push(global);
        }
        case.number_fakes();
    }
    Ok(None)
}
