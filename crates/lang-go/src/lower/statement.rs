//! Statements, labels and jumps.

use ir::{BlockId, Op, Terminator};

use super::context::Lowerer;
use super::frame::Enclosing;
use super::tree::{Expr, ExprKind, If, Jump, Stmt, StmtKind};

impl<'a> Lowerer<'a> {
    pub fn statements(&mut self, statements: &'a [Stmt<'a>]) {
        statements.iter().for_each(|statement| self.statement(statement, None));
    }

    fn statement(&mut self, statement: &'a Stmt<'a>, label: Option<&'a str>) {
        self.at(statement.range, |this| {
            if !matches!(statement.kind, StmtKind::Block(_) | StmtKind::Labeled(..)) {
                this.effect(Op::Statement);
            }
            this.perform(statement, label);
        });
    }

    /// A simple statement in the header of another, which does not count as a statement of its own.
    pub fn header_statement(&mut self, statement: &'a Option<Stmt<'a>>) {
        if let Some(statement) = statement {
            self.at(statement.range, |this| this.perform(statement, None));
        }
    }

    fn perform(&mut self, statement: &'a Stmt<'a>, label: Option<&'a str>) {
        let range = statement.range;
        match &statement.kind {
            StmtKind::Expression(expr @ Expr { kind: ExprKind::Call(call), .. }) => _ = self.call(expr, call),
            StmtKind::Expression(expr) => _ = self.full_value(expr),
            StmtKind::Send(channel, value) => {
                let operands = self.send_operands(channel, value);
                self.effect(Op::Opaque { reason: "channel send", operands });
            }
            StmtKind::Assign(assignments) => assignments.iter().for_each(|it| self.assignment(it)),
            StmtKind::Update(target, operator, operand) => self.update(target, *operator, operand.as_ref()),
            StmtKind::Return(values) => self.return_statement(values),
            StmtKind::Go(call) => self.go_statement(call),
            StmtKind::Defer(call) => self.defer_statement(call),
            StmtKind::If(statement) => self.if_statement(statement),
            StmtKind::For(statement) => self.for_statement(statement, label),
            StmtKind::Range(header, body) => self.range_statement(range, header, body, label),
            StmtKind::Switch(switch) => self.switch(range, switch, label),
            StmtKind::TypeSwitch(switch) => self.type_switch(range, switch, label),
            StmtKind::Select(clauses) => self.select(clauses, label),
            StmtKind::Labeled(name, inner) => {
                let block = self.label(name);
                self.frame.body.start(block);
                inner.iter().for_each(|inner| self.statement(inner, Some(name)));
            }
            StmtKind::Jump(jump) => {
                if let Jump::Goto(_) = jump {
                    self.probes.tick(range.0);
                }
                self.jump(*jump);
            }
            // The switch goes on from the end of the clause.
            StmtKind::Fallthrough => {}
            StmtKind::Block(statements) => self.statements(statements),
        }
    }

    fn if_statement(&mut self, statement: &'a If<'a>) {
        self.header_statement(&statement.init);
        let (then, after) = (self.frame.body.block(), self.frame.body.block());
        let otherwise = if statement.otherwise.is_some() { self.frame.body.block() } else { after };
        self.condition(&statement.condition, then, otherwise);
        self.frame.body.start(then);
        self.statements(&statement.then.statements);
        if let Some(alternative) = &statement.otherwise {
            self.frame.body.jump(after);
            self.frame.body.start(otherwise);
            self.statement(alternative, None);
        }
        self.frame.body.start(after);
    }

    /// Lowers statements that `break` leaves, and `continue` too if there is a next round.
    pub fn enclosed(&mut self, statements: &'a [Stmt<'a>], enclosing: Enclosing<'a>) {
        self.frame.enclosing.push(enclosing);
        self.statements(statements);
        self.frame.enclosing.pop();
    }

    fn label(&mut self, name: &'a str) -> BlockId {
        if let Some((_, block)) = self.frame.labels.iter().find(|(known, _)| *known == name) {
            return *block;
        }
        let block = self.frame.body.block();
        self.frame.labels.push((name, block));
        block
    }

    pub fn jump(&mut self, jump: Jump<'a>) {
        let named = |label: Option<&'a str>| {
            self.frame.enclosing.iter().rev().filter(move |it| label.is_none() || it.label == label)
        };
        let target = match jump {
            Jump::Break(label) => named(label).map(|it| it.after).next(),
            Jump::Continue(label) => named(label).find_map(|it| it.next),
            Jump::Goto(label) => Some(self.label(label)),
            Jump::Return if self.frame.iteration.is_none() => return self.leave(),
            Jump::Return => None,
        };
        match target {
            Some(target) => self.frame.body.end(Terminator::Jump(target)),
            None => self.escape(jump),
        }
    }
}
