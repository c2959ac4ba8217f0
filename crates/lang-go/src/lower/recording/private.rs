//! Finds the maps that a function makes and shares with nothing until it returns them.

use ir::{Kind, Types};
use rustc_hash::{FxHashMap, FxHashSet};

use super::walk;
use crate::lower::tree::{Expr, ExprKind, Function, Stmt, StmtKind, Unary, VariableId};

/// The variables that hold only maps made here, and are only indexed, ranged over, measured and returned.
pub(super) fn maps<'a>(function: &'a Function<'a>, types: &Types) -> FxHashSet<VariableId> {
    let local = |expr: &Expr| match expr.kind {
        ExprKind::Local(variable) if matches!(types.kind(variable.ty), Kind::Map(..)) => Some(variable.id),
        _ => None,
    };
    // For each variable, its mentions less the harmless ones.
    let mut doubts: FxHashMap<VariableId, i32> =
        function.params.iter().chain(&function.results).flatten().map(|it| (it.id, 1)).collect();
    let mut pending: Vec<_> = function.body.statements.iter().map(|it| (it, false)).collect();
    while let Some((statement, is_in_closure)) = pending.pop() {
        pending.extend(walk::statements(statement).into_iter().map(|(it, _)| (it, is_in_closure)));
        let mut harmless = harmless_in(statement);
        for expr in walk::descendants(&walk::expressions(statement)) {
            match &expr.kind {
                ExprKind::Closure(closure) => {
                    pending.extend(closure.body.statements.iter().map(|it| (it, true)))
                }
                ExprKind::Index(base, _) => harmless.push(base),
                ExprKind::Call(call) if matches!(call.function.kind, ExprKind::Builtin("len" | "delete")) => {
                    harmless.extend(call.args.first());
                }
                _ => local(expr).into_iter().for_each(|id| *doubts.entry(id).or_default() += 1),
            }
        }
        for id in harmless.into_iter().filter(|_| !is_in_closure).filter_map(local) {
            *doubts.entry(id).or_default() -= 1;
        }
    }
    doubts.into_iter().filter(|(_, count)| *count == 0).map(|(id, _)| id).collect()
}

fn harmless_in<'a>(statement: &'a Stmt<'a>) -> Vec<&'a Expr<'a>> {
    match &statement.kind {
        StmtKind::Assign(assignments) => {
            let pairs = assignments.iter().flat_map(|it| it.targets.iter().zip(&it.values));
            pairs.filter(|(_, value)| makes(value)).map(|(target, _)| target).collect()
        }
        StmtKind::Range(ranged, _) => ranged.values.iter().collect(),
        StmtKind::Return(values) => values.iter().flat_map(handed_over).collect(),
        _ => Vec::new(),
    }
}

pub(super) fn makes(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Call(call) => matches!(call.function.kind, ExprKind::Builtin("make")),
        kind => matches!(kind, ExprKind::Composite(_)),
    }
}

/// A returned value, and the values in it if it is a literal.
pub(super) fn handed_over<'a>(value: &'a Expr<'a>) -> Vec<&'a Expr<'a>> {
    match &value.kind {
        ExprKind::Composite(elements) => {
            [value].into_iter().chain(elements.iter().flat_map(|(_, it)| handed_over(it))).collect()
        }
        // The address of a literal is taken where it stands, so only what is in it may be wrapped.
        ExprKind::Unary(Unary::Address, inner) => handed_over(inner).split_off(1),
        _ => vec![value],
    }
}
