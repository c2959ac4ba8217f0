//! The compiler reads a statement's variables after making its calls, and code comes to rely on that. Passing
//! an operand to the recorder would read it sooner, so one that a later call may change is left alone.

use ir::Kind;

use super::{Instrumenter, callee, walk};
use crate::lower::tree::{Call, Expr, ExprKind, Unary};

/// Methods during which other goroutines are expected to change things.
const WAITS: [&str; 4] = [".Wait", ".Do", ".Acquire", "Lock"];

/// A call or a receive that may change variables.
pub(super) struct Disturbance {
    start: u32,
    reach: Reach,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Globals,
    Heap,
    Locals,
}

impl<'a> Instrumenter<'a, '_> {
    pub(super) fn disturbances_in(&self, exprs: &[&'a Expr<'a>]) -> Vec<Disturbance> {
        let disturbance = |expr: &'a Expr<'a>| match &expr.kind {
            ExprKind::Call(call) => Some(Disturbance { start: expr.range.0, reach: self.reach(call)? }),
            ExprKind::Unary(Unary::Receive, _) => {
                Some(Disturbance { start: expr.range.0, reach: Reach::Locals })
            }
            _ => None,
        };
        walk::descendants(exprs).into_iter().filter_map(disturbance).collect()
    }

    pub(super) fn may_be_disturbed(&self, operand: &Expr) -> bool {
        let needed = match walk::root(operand).kind {
            _ if matches!(operand.kind, ExprKind::Call(_) | ExprKind::Closure(_)) => return false,
            // A map is shared even in a local, and may be this goroutine's to read only after the call.
            _ if self.is_in_local(operand) && !self.is_map(operand) => Reach::Locals,
            ExprKind::Local(_) => Reach::Heap,
            _ => Reach::Globals,
        };
        self.disturbances.iter().any(|call| call.start >= operand.outer.1 && call.reach >= needed)
    }

    fn reach(&self, call: &Call) -> Option<Reach> {
        let types = &self.program.types;
        let is_scalar = |argument: &Expr| {
            let kinds = argument.types.iter().map(|ty| types.kind(*ty));
            kinds
                .into_iter()
                .all(|it| matches!(it, Kind::Bool | Kind::Int { .. } | Kind::Float { .. } | Kind::Text))
        };
        let lends_local =
            |it: &Expr| matches!(&it.kind, ExprKind::Unary(Unary::Address, to) if self.is_in_local(to));
        let is_library = callee(call).is_some_and(|key| !self.declared.contains_key(key));
        match &call.function.kind {
            _ if call.args.iter().any(lends_local) => Some(Reach::Locals),
            ExprKind::Local(variable) if self.local_closures.contains(&variable.id) => Some(Reach::Locals),
            ExprKind::Method(_, method) if WAITS.iter().any(|it| method.key.ends_with(it)) => {
                Some(Reach::Locals)
            }
            ExprKind::Closure(_) => Some(Reach::Locals),
            ExprKind::Method(_, method) if method.dynamic => Some(Reach::Heap),
            ExprKind::Method(operand, method) if !is_library && operand.types != [method.receiver] => {
                Some(if self.is_in_local(operand) { Reach::Locals } else { Reach::Heap })
            }
            _ if call.args.iter().any(|it| matches!(it.kind, ExprKind::Unary(Unary::Address, _))) => {
                Some(Reach::Heap)
            }
            ExprKind::Builtin(_) => None,
            _ if is_library => None,
            ExprKind::Function { .. } if call.args.iter().all(is_scalar) => Some(Reach::Globals),
            _ => Some(Reach::Heap),
        }
    }

    /// Whether it is a local variable or a part of one, with no pointer on the way.
    fn is_in_local(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Local(_) => true,
            ExprKind::Field(base, [_]) => {
                matches!(base.types, [ty] if matches!(self.program.types.kind(*ty), Kind::Struct(_)))
                    && self.is_in_local(base)
            }
            _ => false,
        }
    }
}
