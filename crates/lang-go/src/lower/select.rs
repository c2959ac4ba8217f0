//! Select statements.

use ir::{Op, Operand, SiteKind, Terminator};

use super::context::Lowerer;
use super::frame::Enclosing;
use super::tree::{Assignment, Communication, Expr, ExprKind, StmtKind};

/// A clause with its operands evaluated.
enum Exchange<'a> {
    Default,
    Send(Vec<Operand>),
    Receive(Operand, &'a Assignment<'a>),
}

impl<'a> Lowerer<'a> {
    pub fn select(&mut self, clauses: &'a [Communication<'a>], label: Option<&'a str>) {
        let exchanges: Vec<_> = clauses.iter().map(|clause| self.exchange(clause)).collect();
        let arms: Vec<_> = clauses.iter().map(|_| self.frame.body.block()).collect();
        let default = clauses.iter().position(|clause| clause.statement.is_none());
        // With no default, the last clause waits for its turn.
        let Some(last) = default.or(clauses.len().checked_sub(1)) else {
            return self.frame.body.end(Terminator::Stop);
        };
        for (index, exchange) in exchanges.iter().enumerate().filter(|(index, _)| *index != last) {
            let test = match exchange {
                Exchange::Receive(channel, _) => Op::Ready(channel.clone()),
                Exchange::Send(operands) => Op::Opaque { reason: "channel send", operands: operands.clone() },
                Exchange::Default => continue,
            };
            self.at(clauses[index].head, |this| {
                let ready = this.emit(test, this.basic.bool);
                this.frame.body.divert(ready, arms[index]);
            });
        }
        self.frame.body.jump(arms[last]);

        let after = self.frame.body.block();
        for ((clause, exchange), arm) in clauses.iter().zip(exchanges).zip(arms) {
            self.frame.body.start(arm);
            self.at(clause.head, |this| this.complete(exchange));
            let text = match &clause.statement {
                Some(statement) => self.file.quote(statement.range),
                None => "no channel is ready".to_owned(),
            };
            self.mark(SiteKind::Arm, clause.head, text, clause.body.range.0);
            self.enclosed(&clause.body.statements, Enclosing { label, after, next: None });
            self.frame.body.jump(after);
        }
        self.frame.body.start(after);
    }

    fn exchange(&mut self, clause: &'a Communication<'a>) -> Exchange<'a> {
        match clause.statement.as_ref().map(|statement| &statement.kind) {
            Some(StmtKind::Send(channel, value)) => Exchange::Send(self.send_operands(channel, value)),
            Some(StmtKind::Assign(assignments)) => match &assignments[0].values[0].kind {
                ExprKind::Unary(_, channel) => {
                    let channel = self.full_value(channel);
                    Exchange::Receive(self.as_core(channel), &assignments[0])
                }
                _ => Exchange::Send(vec![self.give_up("a select is not understood")]),
            },
            _ => Exchange::Default,
        }
    }

    fn complete(&mut self, exchange: Exchange<'a>) {
        match exchange {
            Exchange::Default => {}
            Exchange::Send(operands) => self.effect(Op::Opaque { reason: "channel send", operands }),
            Exchange::Receive(channel, assignment) => {
                let values = self.receive(channel).to_vec();
                self.hoist(&assignment.targets);
                let places = self.targets(assignment);
                self.store_all(places, values);
            }
        }
    }

    pub fn send_operands(&mut self, channel: &'a Expr<'a>, value: &'a Expr<'a>) -> Vec<Operand> {
        self.hoist([channel, value]);
        let channel = self.value(channel);
        let value = self.value_as(value, self.element(self.type_of(&channel)));
        vec![channel, value]
    }
}
