//! Boolean expressions as branches, with a site and a probe for each leaf.

use ir::{BinaryOp, BlockId, Const, Op, Operand, SiteId, SiteKind, Terminator};

use super::context::Lowerer;
use super::tree::{Binary, Expr, ExprKind, Operator, Unary};
use crate::facts::Range;

impl<'a> Lowerer<'a> {
    /// Ends the current block.
    pub fn condition(&mut self, expr: &'a Expr<'a>, then: BlockId, otherwise: BlockId) {
        self.at(expr.range, |this| match &expr.kind {
            ExprKind::Constant { value, of_platform } => {
                this.constant_branch(**value == Const::Bool(true), *of_platform, then, otherwise);
            }
            ExprKind::Unary(Unary::Not, operand) => this.condition(operand, otherwise, then),
            ExprKind::Binary(binary) if binary.operator.is_logical() => {
                let right = this.frame.body.block();
                match binary.operator {
                    Operator::AndThen => this.condition(&binary.left, right, otherwise),
                    _ => this.condition(&binary.left, then, right),
                }
                this.frame.body.start(right);
                this.condition(&binary.right, then, otherwise);
            }
            _ => {
                let condition = this.full_value(expr);
                let condition = this.convert(condition, this.basic.bool);
                let site = (!this.frame.is_initializer).then(|| this.leaf_site(expr));
                this.frame.body.end(Terminator::Branch { condition, site, then, otherwise });
            }
        });
    }

    /// What only this platform rules out keeps its edge, so that no proof calls it dead.
    pub fn constant_branch(&mut self, holds: bool, of_platform: bool, then: BlockId, otherwise: BlockId) {
        if of_platform {
            let condition = self.opaque(Op::PLATFORM, vec![self.boolean(holds)], self.basic.bool);
            self.frame.body.end(Terminator::Branch { condition, site: None, then, otherwise });
        } else {
            self.frame.body.end(Terminator::Jump(if holds { then } else { otherwise }));
        }
    }

    pub fn logical_value(&mut self, expr: &'a Expr<'a>) -> Operand {
        let result = self.frame.body.local(None, self.basic.bool);
        let [then, otherwise, after] = [(); 3].map(|()| self.frame.body.block());
        self.condition(expr, then, otherwise);
        for (block, value) in [(then, true), (otherwise, false)] {
            self.frame.body.start(block);
            self.set(result, Op::Copy(self.boolean(value)));
            self.frame.body.jump(after);
        }
        self.frame.body.start(after);
        Operand::Local(result)
    }

    pub fn condition_site(&mut self, range: Range, text: String, negated: String) -> SiteId {
        let site = self.site(SiteKind::Condition, range, text);
        self.program.sites[site.index()].negated = negated;
        site
    }

    fn leaf_site(&mut self, expr: &Expr) -> SiteId {
        let comparison = match &expr.kind {
            ExprKind::Binary(binary) => opposite(binary.operator).map(|opposite| (binary, opposite)),
            _ => None,
        };
        let (text, negated) = match comparison {
            Some((binary, opposite)) => {
                let [left, right] = [&binary.left, &binary.right].map(|side| self.file.quote(side.outer));
                let operator = self.file.source(binary.operator_range);
                (format!("{left} {operator} {right}"), format!("{left} {opposite} {right}"))
            }
            None => (self.file.quote(expr.range), format!("!{}", self.file.quote(expr.range))),
        };
        let site = self.condition_site(expr.range, text, negated);
        if expr.types != [self.basic.bool] {
            self.probes.named_condition(site, expr.range);
        } else if !comparison.is_some_and(|(binary, _)| self.probe_operands(site, expr.range, binary)) {
            self.probes.wrap(expr.range, &self.probes.condition(site), ")");
        }
        site
    }

    fn probe_operands(&mut self, site: SiteId, range: Range, binary: &Binary) -> bool {
        let (Operator::Plain(op), [left], [right]) = (binary.operator, binary.left.types, binary.right.types)
        else {
            return false;
        };
        let kind = self.kind(self.common_type(*left, *right));
        let Some(call) = self.probes.comparison(site, op, kind) else { return false };
        self.probes.wrap(range, &call.before, &call.after);
        self.probes.replace(binary.operator_range, call.between);
        self.program.sites[site.index()].comparison = Some(op);
        true
    }
}

/// Whether evaluating the condition is sure to meet a probe.
pub(super) fn starts_with_site(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Constant { .. } => false,
        ExprKind::Unary(Unary::Not, operand) => starts_with_site(operand),
        ExprKind::Binary(binary) if binary.operator.is_logical() => starts_with_site(&binary.left),
        _ => true,
    }
}

/// The operator that a reader takes for the negation of a comparison, NaN aside.
fn opposite(operator: Operator) -> Option<&'static str> {
    let Operator::Plain(op) = operator else { return None };
    Some(match op {
        BinaryOp::Eq => "!=",
        BinaryOp::Ne => "==",
        BinaryOp::Lt => ">=",
        BinaryOp::Le => ">",
        BinaryOp::Gt => "<=",
        BinaryOp::Ge => "<",
        _ => return None,
    })
}
