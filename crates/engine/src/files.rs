//! Spots the cases that depend on files which a test does not own.
//!
//! The sandbox reports writes. It cannot tell that code which found no file would have deleted one, nor that
//! another machine has other files, so such cases are told from the code that they run.

use std::collections::BTreeSet;
use std::path::{Component, Path};

use api::{Case, Observation, Value};
use ir::{BlockId, Callee, Const, Edge, Function, FunctionId, Instruction, Op, Operand, Program, Terminator};

use crate::reach::CallGraph;

/// How many of the functions that a function calls are looked through for a write.
const MOST_CALLEES: usize = 20;

pub struct FileUse {
    /// By function: whether it may look at a file.
    looks: Vec<bool>,
    any_looks: bool,
}

fn calls_any(instruction: &Instruction, starts: &[&str]) -> bool {
    let Op::Call(call) = &instruction.op else { return false };
    matches!(&call.callee, Callee::External(name, _) if starts.iter().any(|start| name.starts_with(start)))
}

/// Whether the path leads out of the project, to somewhere that this machine has.
fn is_machines(path: &str) -> bool {
    let mut components = Path::new(path).components();
    match (components.next(), components.next()) {
        (Some(Component::ParentDir), _) | (Some(Component::RootDir | Component::CurDir), None) => true,
        (Some(Component::RootDir), Some(top)) => Path::new("/").join(top).exists(),
        _ => false,
    }
}

/// The instructions that a run which took these edges may have run.
fn passed<'f>(
    function: &'f Function,
    taken: &BTreeSet<Edge>,
) -> impl Iterator<Item = &'f Instruction> + use<'f> {
    let (mut seen, mut pending) = (BTreeSet::new(), vec![BlockId(0)]);
    while let Some(id) = pending.pop() {
        if !seen.insert(id) {
            continue;
        }
        match function[id].terminator {
            Terminator::Branch { site: Some(site), then, otherwise, .. } => {
                let ways = [(then, true), (otherwise, false)].into_iter();
                pending.extend(ways.filter(|(_, way)| taken.contains(&Edge::new(site, *way))).map(|it| it.0));
            }
            ref other => pending.extend(other.successors()),
        }
        pending.extend(function[id].handler);
    }
    seen.into_iter().flat_map(|id| &function[id].instructions)
}

impl FileUse {
    pub fn new(program: &Program) -> Self {
        let looks =
            |function: &Function| function.instructions().any(|it| calls_any(it, program.file_calls.all));
        let looks: Vec<bool> = program.functions.iter().map(looks).collect();
        Self { any_looks: looks.contains(&true), looks }
    }

    pub fn strays(&self, program: &Program, calls: &CallGraph, case: &Case, run: &Observation) -> bool {
        let function_of = |edge: Edge| program[edge.site()].function;
        if !self.any_looks || !run.edges().any(|edge| self.looks[function_of(edge).index()]) {
            return false;
        }
        let (known, taken) = (program.file_calls, run.edges().collect::<BTreeSet<Edge>>());
        let functions: BTreeSet<FunctionId> = taken.iter().copied().map(function_of).collect();
        let ran: Vec<&Instruction> = functions.iter().flat_map(|id| passed(&program[*id], &taken)).collect();
        if !ran.iter().any(|it| calls_any(it, known.all)) {
            return false;
        }
        let is_place = |text: &str| known.places.iter().any(|place| text.split('/').next() == Some(place));
        let is_foreign = |text: &[u8]| str::from_utf8(text).is_ok_and(|it| is_place(it) || is_machines(it));
        // In code, one character is a separator and not a path.
        let is_foreign_literal = |it: &&Operand| matches!(it, Operand::Const(Const::Text(text), _) if text.len() > 1 && is_foreign(text));
        let globals = ran
            .iter()
            .filter_map(|it| if let Op::GlobalAddress(global) = it.op { Some(global) } else { None });
        let initializers: BTreeSet<FunctionId> =
            globals.flat_map(|global| calls.initializers_of(global)).collect();
        let mut code =
            ran.iter().copied().chain(initializers.iter().flat_map(|id| program[*id].instructions()));
        let may_write = |id: &FunctionId| {
            let nearby = calls.nearest(*id, MOST_CALLEES);
            nearby.into_iter().any(|id| program[id].instructions().any(|it| calls_any(it, known.writes)))
        };
        case.contains(|value| matches!(value, Value::Text(text) if is_foreign(text)))
            || code.any(|it| calls_any(it, known.places) || it.op.operands().iter().any(is_foreign_literal))
            || !case.contains(|value| matches!(value, Value::TempFile { .. }))
                && functions.iter().any(may_write)
    }
}

#[cfg(test)]
mod tests {
    use super::is_machines;

    #[test]
    fn only_paths_to_what_the_machine_has_are_its_own() {
        assert!(["/", "//", ".", "../x", "/usr/no-such-file"].into_iter().all(is_machines));
        assert!(!["", "report.txt", "./a", "/api/orders"].into_iter().any(is_machines));
    }
}
