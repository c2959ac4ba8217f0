//! Boolean expressions and patterns as branches, with a site and a probe for each leaf.

use ir::{BinaryOp, BlockId, Op, Operand, SiteId, SiteKind, Terminator};

use super::context::Lowerer;
use super::probes::{Layer, PROBE, skip_blanks};
use super::tree::{Constant, NodeId, NodeKind, Operator, Unary};
use crate::classes::Model;

/// The methods of `String` whose operands show the search how near it is.
const TEXT_TESTS: [&str; 5] = ["equalsIgnoreCase", "contentEquals", "startsWith", "endsWith", "contains"];

impl Lowerer<'_> {
    /// Ends the current block.
    pub fn condition(&mut self, id: NodeId, then: BlockId, otherwise: BlockId) {
        let id = self.bare(id);
        let node = self.node(id);
        self.at(node.range, |this| match node.kind {
            NodeKind::Constant(Constant::Bool(holds)) => {
                this.frame.body.end(Terminator::Jump(if holds { then } else { otherwise }));
            }
            NodeKind::Unary(Unary::Not, operand) => this.condition(operand, otherwise, then),
            NodeKind::Binary(operator, left, right) if operator.is_logical() => {
                let next = this.frame.body.block();
                match operator {
                    Operator::ConditionalAnd => this.condition(left, next, otherwise),
                    _ => this.condition(left, then, next),
                }
                this.frame.body.start(next);
                this.condition(right, then, otherwise);
            }
            NodeKind::Conditional(test, first, second) if this.node_type(id) == this.basic.bool => {
                let blocks = [(); 2].map(|()| this.frame.body.block());
                this.condition(test, blocks[0], blocks[1]);
                for (block, arm) in blocks.into_iter().zip([first, second]) {
                    this.frame.body.start(block);
                    this.condition(arm, then, otherwise);
                }
            }
            NodeKind::InstanceOf(operand, tested, _, Some(pattern)) => {
                let (value, fits) = (this.value(operand), this.frame.body.block());
                let holds = this.is_instance(&value, this.ty(tested));
                this.leaf(id, holds, fits, otherwise);
                this.frame.body.start(fits);
                this.bind(pattern, value, otherwise);
                this.frame.body.jump(then);
            }
            NodeKind::Binary(operator, left, right) if operator.comparison().is_some() => {
                let holds = this.binary_value(operator, left, right);
                this.leaf(id, holds, then, otherwise);
            }
            _ => {
                let holds = this.value_as(id, this.basic.bool);
                this.leaf(id, holds, then, otherwise);
            }
        });
    }

    pub fn logical_value(&mut self, id: NodeId) -> Operand {
        if let NodeKind::Binary(operator, left, right) = self.node(id).kind
            && !operator.is_logical()
            && !self.is_probed(self.node(id).range)
        {
            return self.binary_value(operator, left, right);
        }
        self.outcome(|this, then, otherwise| this.condition(id, then, otherwise))
    }

    /// Which of two blocks some code goes to.
    pub fn outcome(&mut self, decide: impl FnOnce(&mut Self, BlockId, BlockId)) -> Operand {
        let result = self.frame.body.local(None, self.basic.bool);
        let [then, otherwise, after] = [(); 3].map(|()| self.frame.body.block());
        decide(self, then, otherwise);
        for (block, value) in [(then, true), (otherwise, false)] {
            self.frame.body.start(block);
            self.frame.body.emit(vec![result], Op::Copy(self.boolean(value)));
            self.frame.body.jump(after);
        }
        self.frame.body.start(after);
        Operand::Local(result)
    }

    /// Whether the value is of the type that a pattern asks for. `None` if the pattern asks for nothing.
    pub fn pattern_test(&mut self, pattern: NodeId, value: &Operand) -> Option<Operand> {
        match self.node(pattern).kind {
            NodeKind::Wildcard | NodeKind::Binding(_, true) => None,
            NodeKind::Binding(..) | NodeKind::Deconstruction(_)
                if !self.is_primitive(self.node_type(pattern)) =>
            {
                Some(self.is_instance(value, self.node_type(pattern)))
            }
            _ => Some(self.unknown("a pattern that is not understood", self.basic.bool)),
        }
    }

    /// Matches the rest of a pattern whose own type fits.
    pub fn bind(&mut self, pattern: NodeId, value: Operand, mismatch: BlockId) {
        match &self.node(pattern).kind {
            NodeKind::Binding(variable, _) => drop(self.assign(*variable, value)),
            NodeKind::Deconstruction(components) => {
                let record = self.coerce(value, self.node_type(pattern));
                for (accessor, nested) in components {
                    let Some(part) = self.call(self.symbol(*accessor), Some(record.clone()), Vec::new())
                    else {
                        continue;
                    };
                    if let Some(holds) = self.pattern_test(*nested, &part) {
                        let next = self.frame.body.block();
                        self.frame.body.unprobed_branch(holds, next, mismatch);
                        self.frame.body.start(next);
                    }
                    self.bind(*nested, part, mismatch);
                }
            }
            _ => {}
        }
    }

    /// Whether evaluating the condition is sure to meet a probe.
    pub fn starts_with_site(&self, id: NodeId) -> bool {
        let node = self.node(self.bare(id));
        match node.kind {
            NodeKind::Constant(_) | NodeKind::Unknown => false,
            NodeKind::Unary(Unary::Not, first) | NodeKind::Conditional(first, ..) => {
                self.starts_with_site(first)
            }
            NodeKind::Binary(operator, left, _) if operator.is_logical() => self.starts_with_site(left),
            _ => self.is_probed(node.range),
        }
    }

    fn leaf(&mut self, id: NodeId, condition: Operand, then: BlockId, otherwise: BlockId) {
        let node = self.node(id);
        if !self.is_probed(node.range) || matches!(node.kind, NodeKind::Unknown) {
            return self.frame.body.unprobed_branch(condition, then, otherwise);
        }
        let text = self.quote(node.range);
        let negated = match node.kind {
            NodeKind::Binary(operator, left, right) if operator.comparison().is_some() => {
                let [left, right] = [left, right].map(|side| self.quote(self.node(side).range));
                format!("{left} {} {right}", operator.comparison().map_or("", |(.., opposite)| opposite))
            }
            NodeKind::Variable(_) | NodeKind::Field(..) | NodeKind::Element(..) | NodeKind::Call(..) => {
                format!("!{text}")
            }
            _ => format!("!({text})"),
        };
        let site = self.site(SiteKind::Condition, node.range, text, negated);
        if self.probe_operands(id, site).is_none() {
            self.probes.wrap(node.range, Layer::Condition, &format!("{PROBE}.cond({}, ", site.0), ")");
        }
        self.frame.body.end(Terminator::Branch { condition, site: Some(site), then, otherwise });
    }

    /// `None` for a leaf that a plain probe suits.
    fn probe_operands(&mut self, id: NodeId, site: SiteId) -> Option<()> {
        let (range, number) = (self.node(id).range, site.0);
        match &self.node(id).kind {
            NodeKind::Binary(operator, left, right) => {
                self.probe_numbers(id, site, *operator, [*left, *right])?;
            }
            // A call around the test itself would hide its bindings.
            NodeKind::InstanceOf(operand, _, erasure, Some(_)) => {
                let (before, after) = (format!("{PROBE}.tested({number}, "), format!(", {erasure}.class)"));
                self.probes.wrap(self.node(*operand).range, Layer::Operand, &before, &after);
            }
            // This keeps what is definitely assigned when it is true, or when it is false.
            NodeKind::Switch(_) => {
                let after = format!(
                    ") && ({PROBE}.marked({number}) || true) || {PROBE}.outcome({number}, false) && false)"
                );
                self.probes.wrap(range, Layer::Condition, "((", &after);
            }
            NodeKind::Call(Some(receiver), method, args, ..) => {
                let (&[argument], Some(Model::String)) = (&args[..], self.model(self.node_type(*receiver)))
                else {
                    return None;
                };
                let name = &*self.symbol(*method).name;
                if name == "equals" {
                    self.probes.wrap(range, Layer::Condition, &format!("{PROBE}.equal({number}, "), "");
                    self.probes
                        .replace((self.node(*receiver).range.1, self.node(argument).range.0), ",".to_owned());
                } else if TEXT_TESTS.contains(&name) {
                    let after = format!(", {}, {})", self.repeatable(*receiver)?, self.repeatable(argument)?);
                    self.probes.wrap(range, Layer::Condition, &format!("{PROBE}.text({number}, "), &after);
                } else {
                    return None;
                }
            }
            _ => return None,
        }
        Some(())
    }

    /// The source of an expression that can be evaluated again without consequence.
    fn repeatable(&self, id: NodeId) -> Option<&str> {
        let source = self.source(self.node(id).range);
        let is_plain = matches!(self.node(id).kind, NodeKind::Variable(_) | NodeKind::Constant(_));
        (is_plain && !source.contains(['\n', '\r'])).then_some(source)
    }

    fn probe_numbers(
        &mut self,
        id: NodeId,
        site: SiteId,
        operator: Operator,
        sides: [NodeId; 2],
    ) -> Option<()> {
        use BinaryOp::{Eq, Ge, Gt, Le, Lt, Ne};
        let (op, spelling, _) = operator.comparison()?;
        let types = sides.map(|side| self.node_type(side));
        let promoted = self.promoted(types[0], types[1])?;
        let start = skip_blanks(self.text, self.node(sides[0]).range.1);
        let written = (start, start + spelling.len() as u32);
        if self.source(written) != spelling
            || matches!(op, Eq | Ne) && !types.iter().any(|ty| self.is_primitive(*ty))
        {
            return None;
        }
        for (side, ty) in sides.into_iter().zip(types) {
            if promoted == self.basic.float && self.unboxed(ty) != promoted {
                self.probes.wrap(self.node(side).range, Layer::Operand, "(float) (", ")");
            }
        }
        let is_whole = promoted == self.basic.int || promoted == self.basic.long;
        let number = [Eq, Ne, Lt, Le, Gt, Ge].iter().position(|known| *known == op)?;
        let before = format!("{PROBE}.{}({}, {number}, ", if is_whole { "longs" } else { "doubles" }, site.0);
        self.probes.wrap(self.node(id).range, Layer::Condition, &before, ")");
        self.probes.replace(written, ",".to_owned());
        self.program.sites[site.index()].comparison = Some(op);
        Some(())
    }
}
