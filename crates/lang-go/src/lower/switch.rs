//! Switches on values and on types.

use ir::{BinaryOp, BlockId, Const, Op, Operand, SiteKind, Terminator};

use super::context::Lowerer;
use super::frame::Enclosing;
use super::place::Place;
use super::tree::{Expr, Stmt, StmtKind, Switch};
use crate::facts::Range;

impl<'a> Lowerer<'a> {
    pub fn switch(&mut self, range: Range, switch: &'a Switch<'a>, label: Option<&'a str>) {
        self.header_statement(&switch.init);
        let mut cases = switch.clauses.iter().flat_map(|clause| &clause.cases).peekable();
        let has_cases = cases.peek().is_some();
        let all_boolean = cases.all(|case| case.types == [self.basic.bool]);
        let is_true = |tag: &Expr| tag.constant() == Some(&Const::Bool(true)) && !tag.is_of_platform();
        let tag = switch.subject.as_ref().filter(|tag| !(all_boolean && is_true(tag)));
        let tag = tag.map(|tag| (tag, self.full_value(tag)));
        match &tag {
            Some((tag, _)) if has_cases => self.name_tag(range, switch, tag),
            None if !all_boolean => _ = self.give_up("a switch is not understood"),
            _ => {}
        }

        let bodies: Vec<_> = switch.clauses.iter().map(|_| self.frame.body.block()).collect();
        let after = self.frame.body.block();
        for (clause, body) in switch.clauses.iter().zip(&bodies) {
            for case in &clause.cases {
                let next = self.frame.body.block();
                match &tag {
                    Some((tag, value)) => {
                        self.at(case.range, |this| this.case(tag, value, case, *body, next))
                    }
                    None => self.condition(case, *body, next),
                }
                self.frame.body.start(next);
            }
        }
        let default = switch.clauses.iter().position(|clause| clause.cases.is_empty());
        self.frame.body.jump(default.map_or(after, |index| bodies[index]));
        for (clause, body) in switch.clauses.iter().zip(bodies) {
            self.frame.body.start(body);
            self.enclosed(&clause.body.statements, Enclosing { label, after, next: None });
            if !falls_through(&clause.body.statements) {
                self.frame.body.jump(after);
            }
        }
        self.frame.body.start(after);
    }

    /// Turns the probed switch into one without a tag, whose cases compare with a variable.
    fn name_tag(&mut self, range: Range, switch: &Switch, tag: &Expr) {
        let declaration = format!("{} := ", self.probes.tag());
        if switch.init.is_none() {
            return self.probes.wrap(tag.outer, &declaration, ";");
        }
        // A header holds one statement. Unlike a block, an outer switch can keep the label.
        self.probes.wrap(tag.outer, &format!("{{ default: switch {declaration}"), ";");
        self.probes.insert(range.1, "}".to_owned());
    }

    fn case(&mut self, tag: &Expr, value: &Operand, case: &'a Expr<'a>, then: BlockId, otherwise: BlockId) {
        let name = self.probes.tag();
        if let (Some(left), Some(right)) = (tag.constant(), case.constant()) {
            self.probes.wrap(case.range, &format!("{name} == ("), ")");
            let of_platform = tag.is_of_platform() || case.is_of_platform();
            return self.constant_branch(left == right, of_platform, then, otherwise);
        }
        let (condition, compared) = if case.is_nil() {
            (self.is_nil(value.clone()), self.basic.any)
        } else {
            let other = self.full_value(case);
            let compared = self.common_type(self.type_of(value), self.type_of(&other));
            (self.compare(BinaryOp::Eq, value.clone(), other), compared)
        };
        let [left, right] = [tag, case].map(|side| self.file.quote(side.outer));
        let site =
            self.condition_site(case.range, format!("{left} == {right}"), format!("{left} != {right}"));
        match self.probes.comparison(site, BinaryOp::Eq, self.kind(compared)) {
            Some(call) => {
                self.probes.wrap(case.range, &format!("{}{name}{}", call.before, call.between), &call.after);
                self.program.sites[site.index()].comparison = Some(BinaryOp::Eq);
            }
            None => {
                self.probes.wrap(case.range, &format!("{}{name} == (", self.probes.condition(site)), "))")
            }
        }
        self.frame.body.end(Terminator::Branch { condition, site: Some(site), then, otherwise });
    }

    pub fn type_switch(&mut self, range: Range, switch: &'a Switch<'a>, label: Option<&'a str>) {
        self.header_statement(&switch.init);
        let Some(subject) = &switch.subject else { return };
        let (value, name) = (self.full_value(subject), self.file.quote(subject.range));
        let arms: Vec<_> = switch.clauses.iter().map(|_| self.frame.body.block()).collect();
        let after = self.frame.body.block();
        for (clause, arm) in switch.clauses.iter().zip(&arms) {
            for case in &clause.cases {
                let test = match case.types {
                    [ty] => Op::TypeIs(value.clone(), *ty),
                    _ => Op::IsNil(value.clone()),
                };
                self.at(case.range, |this| {
                    let holds = this.emit(test, this.basic.bool);
                    this.frame.body.divert(holds, *arm);
                });
            }
        }
        let other = format!("{name} is of another type");
        match switch.clauses.iter().position(|clause| clause.cases.is_empty()) {
            Some(default) => self.frame.body.jump(arms[default]),
            None => {
                self.probes.insert(switch.open, "default:".to_owned());
                self.mark(SiteKind::Arm, (range.0, switch.open), other.clone(), switch.open);
                self.frame.body.jump(after);
            }
        }
        for (clause, arm) in switch.clauses.iter().zip(arms) {
            self.frame.body.start(arm);
            let types: Vec<_> = clause.cases.iter().map(|case| self.file.quote(case.range)).collect();
            let text =
                if types.is_empty() { other.clone() } else { format!("{name} is {}", types.join(" or ")) };
            self.mark(SiteKind::Arm, clause.head, text, clause.body.range.0);
            if let Some(variable) = &clause.variable {
                self.at(clause.head, |this| {
                    let held = match variable.ty == this.type_of(&value) {
                        true => value.clone(),
                        false => this.emit(Op::Unbox(value.clone()), variable.ty),
                    };
                    this.store(&Place::New(*variable), held, true);
                });
            }
            self.enclosed(&clause.body.statements, Enclosing { label, after, next: None });
            self.frame.body.jump(after);
        }
        self.frame.body.start(after);
    }
}

fn falls_through(statements: &[Stmt]) -> bool {
    let is_empty = |statement: &&Stmt| matches!(&statement.kind, StmtKind::Block(inner) if inner.is_empty());
    match statements.iter().rev().find(|statement| !is_empty(statement)).map(|last| &last.kind) {
        Some(StmtKind::Labeled(_, Some(inner))) => falls_through(std::slice::from_ref(inner)),
        last => matches!(last, Some(StmtKind::Fallthrough)),
    }
}
