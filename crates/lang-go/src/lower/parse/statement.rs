//! Statements.

use ir::BinaryOp;
use tree_sitter::Node;

use super::expression::operator;
use super::{Reader, children, fields, range, token};
use crate::facts::Range;
use crate::lower::tree::{
    Assignment, Body, Call, Clause, Communication, ExprKind, For, If, Jump, Operator, Stmt, StmtKind, Switch,
};

impl<'a> Reader<'a> {
    pub(super) fn block(&self, node: Node) -> Option<Body<'a>> {
        self.body(node, range(node).0 + 1)
    }

    fn body(&self, node: Node, start: u32) -> Option<Body<'a>> {
        let list = token(node, "statement_list").map(children).unwrap_or_default();
        let statements = list.into_iter().map(|node| self.statement(node)).collect::<Option<_>>()?;
        Some(Body { range: (start, range(node).1), statements })
    }

    fn optional_statement(&self, node: Node, field: &str) -> Option<Option<Stmt<'a>>> {
        node.child_by_field_name(field).map_or(Some(None), |child| self.statement(child).map(Some))
    }

    fn statement(&self, node: Node) -> Option<Stmt<'a>> {
        self.nested(|| Some(Stmt { kind: self.statement_kind(node)?, range: range(node) }))
    }

    fn statement_kind(&self, node: Node) -> Option<StmtKind<'a>> {
        let label = || children(node).first().map(|label| self.source(range(*label)));
        let step = |op| Some(StmtKind::Update(self.only_child(node)?, Operator::Plain(op), None));
        Some(match node.kind() {
            "empty_statement" | "const_declaration" | "type_declaration" => StmtKind::Block(Vec::new()),
            "block" => StmtKind::Block(self.block(node)?.statements),
            "expression_statement" => StmtKind::Expression(self.only_child(node)?),
            "send_statement" => StmtKind::Send(self.field(node, "channel")?, self.field(node, "value")?),
            "inc_statement" => step(BinaryOp::Add)?,
            "dec_statement" => step(BinaryOp::Sub)?,
            "short_var_declaration" | "receive_statement" => StmtKind::Assign(vec![self.assignment(node)?]),
            "assignment_statement" => {
                let mut assignment = self.assignment(node)?;
                match operator(node.child_by_field_name("operator")?.kind().strip_suffix('=')?) {
                    Some(op) => StmtKind::Update(assignment.targets.pop()?, op, assignment.values.pop()),
                    None => StmtKind::Assign(vec![assignment]),
                }
            }
            "var_declaration" => {
                let specs = children(token(node, "var_spec_list").unwrap_or(node));
                StmtKind::Assign(specs.into_iter().map(|spec| self.var_spec(spec)).collect::<Option<_>>()?)
            }
            "return_statement" => StmtKind::Return(self.expressions(children(node).first().copied())?),
            "go_statement" => StmtKind::Go(self.postponed(node)?),
            "defer_statement" => StmtKind::Defer(self.postponed(node)?),
            "if_statement" => StmtKind::If(Box::new(If {
                init: self.optional_statement(node, "initializer")?,
                condition: self.field(node, "condition")?,
                then: self.block(node.child_by_field_name("consequence")?)?,
                otherwise: self.optional_statement(node, "alternative")?,
            })),
            "for_statement" => self.for_statement(node)?,
            "expression_switch_statement" => StmtKind::Switch(self.switch(node)?),
            "type_switch_statement" => StmtKind::TypeSwitch(self.switch(node)?),
            "select_statement" => {
                let clauses = children(node).into_iter().map(|clause| self.communication(clause));
                StmtKind::Select(clauses.collect::<Option<_>>()?)
            }
            "labeled_statement" => match children(node).get(1) {
                Some(inner) => StmtKind::Labeled(label()?, Some(Box::new(self.statement(*inner)?))),
                None => StmtKind::Labeled(label()?, None),
            },
            "fallthrough_statement" => StmtKind::Fallthrough,
            "break_statement" => StmtKind::Jump(Jump::Break(label())),
            "continue_statement" => StmtKind::Jump(Jump::Continue(label())),
            "goto_statement" => StmtKind::Jump(Jump::Goto(label()?)),
            _ => return None,
        })
    }

    fn assignment(&self, node: Node) -> Option<Assignment<'a>> {
        let right = node.child_by_field_name("right")?;
        Some(Assignment {
            targets: self.expressions(node.child_by_field_name("left"))?,
            values: match right.kind() {
                "expression_list" => self.expressions(Some(right))?,
                _ => vec![self.expression(right)?],
            },
            declares: token(node, ":=").is_some(),
        })
    }

    pub(super) fn var_spec(&self, node: Node) -> Option<Assignment<'a>> {
        Some(Assignment {
            targets: fields(node, "name").into_iter().map(|it| self.expression(it)).collect::<Option<_>>()?,
            values: self.expressions(node.child_by_field_name("value"))?,
            declares: true,
        })
    }

    fn postponed(&self, node: Node) -> Option<Box<Call<'a>>> {
        match self.only_child(node)?.kind {
            ExprKind::Call(call) => Some(call),
            _ => None,
        }
    }

    fn for_statement(&self, node: Node) -> Option<StmtKind<'a>> {
        let body = self.block(node.child_by_field_name("body")?)?;
        let header = *children(node).first()?;
        let (init, condition, post) = match header.kind() {
            "range_clause" => return Some(StmtKind::Range(self.assignment(header)?, body)),
            "block" => (None, None, None),
            "for_clause" => (
                self.optional_statement(header, "initializer")?,
                self.optional_field(header, "condition")?,
                self.optional_statement(header, "update")?,
            ),
            _ => (None, Some(self.expression(header)?), None),
        };
        Some(StmtKind::For(Box::new(For { init, condition, post, body })))
    }

    fn switch(&self, node: Node) -> Option<Box<Switch<'a>>> {
        let alias = fields(node, "alias").first().map_or("_", |alias| self.source(range(*alias)));
        let clause = |clause: Node| {
            let (head, body) = self.clause(clause)?;
            let cases = match clause.child_by_field_name("value") {
                Some(list) => children(list),
                None => fields(clause, "type"),
            };
            let cases = cases.into_iter().map(|case| self.expression(case)).collect::<Option<_>>()?;
            let variable = self.facts.clause_variables.get(&head.0).and_then(|it| self.variable(it, alias));
            Some(Clause { head, cases, variable, body })
        };
        let clauses = children(node).into_iter().filter(|child| child.kind().ends_with("_case"));
        Some(Box::new(Switch {
            init: self.optional_statement(node, "initializer")?,
            subject: self.optional_field(node, "value")?,
            open: range(token(node, "{")?).1,
            clauses: clauses.map(clause).collect::<Option<_>>()?,
        }))
    }

    fn communication(&self, node: Node) -> Option<Communication<'a>> {
        let (head, body) = self.clause(node)?;
        Some(Communication { head, statement: self.optional_statement(node, "communication")?, body })
    }

    fn clause(&self, node: Node) -> Option<(Range, Body<'a>)> {
        let colon = range(token(node, ":")?);
        Some(((range(node).0, colon.0), self.body(node, colon.1)?))
    }
}
