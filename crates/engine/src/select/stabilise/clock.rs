//! Tells the branches that the real clock decides from those that it only reaches.

use api::{Case, Observation, Operands, Scope};
use ir::{Callee, Edge, Effect, Op, Program};

/// Whether a branch on a value from the clock goes the same way whenever the test runs.
pub(super) fn is_harmless(scope: Scope, run: &Observation, edge: Edge) -> bool {
    is_far_off(scope.program, run, edge) || only_sorts_objects(scope, edge)
}

/// Whether the run missed the edge by more than a month, each time that it did.
fn is_far_off(program: &Program, run: &Observation, edge: Edge) -> bool {
    const MONTH_IN_MILLISECONDS: u128 = 31 * 86_400_000;
    // A language with classes counts time in milliseconds, and Go in nanoseconds.
    let month = MONTH_IN_MILLISECONDS * if program.types.nominal { 1 } else { 1_000_000 };
    let mut misses = run.trace.iter().filter(|step| step.edge == edge.opposite());
    misses.all(|step| matches!(step.operands, Some(Operands::Int(a, b)) if a.abs_diff(b) > month))
}

/// Whether the run may have cut the real time down to its hour or day. A comparison with that can hold for most of a
/// day, and so in every repeat.
pub(super) fn rounds_clock(program: &Program, case: &Case, run: &Observation) -> bool {
    let functions = run.functions(program);
    let calls = |is_it: &dyn Fn(&str, Effect) -> bool| {
        functions.iter().flat_map(|id| program[*id].instructions()).any(|it| {
            matches!(&it.op, Op::Call(ir::Call { callee: Callee::External(name, effect), .. }) if is_it(name, *effect))
        })
    };
    let is_patched =
        |name: &str| case.globals.keys().any(|it| program.patch(*it).is_some_and(|it| it.name == name));
    calls(&|name, effect| effect == Effect::Varies && ir::is_clock(name) && !is_patched(name))
        && calls(&|name, _| name.contains("time.") && name.to_lowercase().contains(".truncate"))
}

/// Whether a branch of another package asks only if an object is null or of some class, as a query's builder
/// does of the date that it is given. The clock does not decide that.
fn only_sorts_objects(scope: Scope, edge: Edge) -> bool {
    let (program, id) = (scope.program, scope.program[edge.site()].function);
    let function = &program[id];
    let is_general = |operand: &ir::Operand| {
        matches!(operand, ir::Operand::Local(local) if function.params.contains(local))
            && *program.types.kind(function.type_of(operand)) == ir::Kind::Interface
    };
    let tests_object = |block: &ir::Block| {
        let last = block.instructions.iter().rfind(|it| !matches!(it.op, Op::Unary(..)));
        matches!(block.terminator, ir::Terminator::Branch { site: Some(site), .. } if site == edge.site())
            && last.is_some_and(|it| {
                !matches!(it.op, Op::Call(_)) && it.op.operands().into_iter().any(is_general)
            })
    };
    program.types.nominal
        && program.package_of(id) != scope.catalog.package
        && function.blocks.iter().any(tests_object)
}
