//! Spots the cases that look at this machine's own files, which no repeat on it would show.

use std::path::{Component, Path};

use api::{CallableId, Case, Observation, Scope, Value};
use ir::{Callee, Op};

/// Whether the path leads out of the project and the case's temporary directory, to something that exists.
fn is_machines(text: &[u8]) -> bool {
    let Ok(path) = str::from_utf8(text).map(Path::new) else { return false };
    let mut components = path.components();
    match (components.next(), components.next()) {
        (Some(Component::ParentDir), _) | (Some(Component::RootDir | Component::CurDir), None) => true,
        (Some(Component::RootDir), Some(top)) => Path::new("/").join(top).exists(),
        _ => false,
    }
}

pub fn is_looked_at(scope: Scope, case: &Case, run: &Observation) -> bool {
    if !case.contains(|value| matches!(value, Value::Text(text) if is_machines(text))) {
        return false;
    }
    let program = scope.program;
    let is_for_files = |name: &str| program.file_calls.iter().any(|start| name.starts_with(start));
    let makes_file =
        |id: CallableId| is_for_files(&format!("{}.{}", scope.catalog[id].package, scope.catalog[id].name));
    let functions: std::collections::BTreeSet<_> =
        run.edges().map(|edge| program[edge.site()].function).collect();
    let mut instructions = functions.into_iter().flat_map(|function| program[function].instructions());
    case.contains(|value| matches!(value, Value::Call(call) if makes_file(call.callable)))
        || instructions.any(|instruction| match &instruction.op {
            Op::Call(call) => matches!(&call.callee, Callee::External(name, _) if is_for_files(name)),
            _ => false,
        })
}

#[cfg(test)]
mod tests {
    use super::is_machines;

    #[test]
    fn only_paths_to_what_the_machine_has_are_its_own() {
        assert!(
            ["/", "//", ".", "../x", "/usr/no-such-file"].iter().all(|path| is_machines(path.as_bytes()))
        );
        assert!(!["", "report.txt", "./a", "/api/orders"].iter().any(|path| is_machines(path.as_bytes())));
    }
}
