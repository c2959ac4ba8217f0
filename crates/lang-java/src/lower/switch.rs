//! Switch statements and expressions.

use std::fmt::Write;

use ir::{BinaryOp, BlockId, LocalId, Operand, SiteKind, Terminator};

use super::context::Lowerer;
use super::frame::Target;
use super::probes::{Layer, PROBE};
use super::tree::{Case, Constant, NodeId, NodeKind, Range, Switch, is_written};

/// The labels that share a body.
struct Arm {
    labels: Vec<NodeId>,
    body: BlockId,
}

impl<'a> Lowerer<'a> {
    pub fn switch(&mut self, id: NodeId, switch: &'a Switch, labels: Vec<&'a str>, result: Option<LocalId>) {
        let value = self.value(switch.selector);
        let bodies: Vec<_> = switch.cases.iter().map(|_| self.frame.body.block()).collect();
        let after = self.frame.body.block();
        let is_constant = |label: &NodeId| {
            matches!(self.node(self.bare(*label)).kind, NodeKind::Constant(_) | NodeKind::EnumConstant(_))
        };
        let ty = self.type_of(&value);
        let is_plain = (self.is_primitive(ty) || self.is_immutable(ty))
            && switch.cases.iter().flat_map(|case| &case.labels).all(is_constant);
        let probed = self.is_probed(self.node(id).range);
        if is_plain {
            self.choose(switch, value, &bodies, result.is_none().then_some(after), probed);
        } else {
            // Only a statement with nothing but constants may leave a value out.
            let is_pattern = |label: &NodeId| {
                matches!(
                    self.node(*label).kind,
                    NodeKind::Binding(..) | NodeKind::Deconstruction(_) | NodeKind::Null
                )
            };
            let is_total =
                result.is_some() || switch.cases.iter().flat_map(|case| &case.labels).any(is_pattern);
            self.match_patterns(switch, &value, &bodies, (!is_total).then_some(after), probed);
        }
        let target = Target { labels, after, breakable: result.is_none(), result, ..Target::default() };
        self.within(target, |this| {
            for (case, body) in switch.cases.iter().zip(bodies) {
                this.frame.body.start(body);
                if !is_plain && probed && this.guard(case).is_none() {
                    this.mark_case(switch, case);
                }
                this.statements(&case.body);
                if case.is_rule {
                    this.frame.body.jump(after);
                }
            }
        });
        self.frame.body.resume(after);
    }

    /// Tests the arms in turn. One probe around the selector reports the same steps, so that falling into an
    /// arm does not count as choosing it. A switch with no `fallback` has a label for every value.
    fn choose(
        &mut self,
        switch: &Switch,
        value: Operand,
        bodies: &[BlockId],
        fallback: Option<BlockId>,
        probed: bool,
    ) {
        let is_primitive = self.is_primitive(self.type_of(&value));
        let selector = self.node(self.bare(switch.selector)).range;
        let (name, tag) = (self.quote(selector), if is_primitive { value } else { self.content(&value) });
        let (mut arms, mut labels, mut default, mut has_default) = (Vec::new(), Vec::new(), None, None);
        for (index, case) in switch.cases.iter().enumerate() {
            labels.extend(&case.labels);
            has_default = has_default.or(case.is_default.then_some(self.case_head(case)));
            if !case.body.is_empty() || index + 1 == bodies.len() {
                let (labels, body) = (std::mem::take(&mut labels), bodies[index]);
                match has_default.take() {
                    Some(head) => default = Some((body, head, format!("{name} matches no case"))),
                    None => arms.push(Arm { labels, body }),
                }
            }
        }
        let default = default.or(fallback.map(|after| (after, selector, format!("{name} matches no case"))));
        let default = default.or_else(|| {
            let last = arms.pop()?;
            Some((
                last.body,
                self.labels_range(&last.labels),
                self.describe(&name, &last.labels, "==", " || "),
            ))
        });
        let mut table = String::new();
        for arm in &arms {
            let (range, otherwise) = (self.labels_range(&arm.labels), self.frame.body.block());
            let mut condition = self.boolean(false);
            for label in &arm.labels {
                let label = self.value(*label);
                let label = self.known_content(&label).unwrap_or(label);
                let label = self.coerce(label, self.type_of(&tag));
                let equal = self.at(range, |this| this.binary(BinaryOp::Eq, tag.clone(), label));
                condition = self.binary(BinaryOp::Or, condition, equal);
            }
            if probed {
                let [text, negated] = [("==", " || "), ("!=", " && ")]
                    .map(|(op, joint)| self.describe(&name, &arm.labels, op, joint));
                let site = self.site(SiteKind::Condition, range, text, negated);
                self.program.sites[site.index()].comparison = Some(BinaryOp::Eq);
                let spelled: Vec<_> = arm.labels.iter().map(|label| self.spell_label(*label)).collect();
                _ = write!(table, "{}={};", site.0, spelled.join(","));
                let branch = Terminator::Branch { condition, site: Some(site), then: arm.body, otherwise };
                self.at(range, |this| this.frame.body.end(branch));
            } else {
                self.frame.body.unprobed_branch(condition, arm.body, otherwise);
            }
            self.frame.body.start(otherwise);
        }
        let Some((body, range, text)) = default else { return self.fail("java.lang.MatchException") };
        if probed && !arms.is_empty() {
            // Otherwise the last test's failure is the default's branch.
            if fallback.is_none() && !switch.cases.iter().any(|case| case.is_default) {
                let site = self.site(SiteKind::Arm, range, text.clone(), String::new());
                self.mark(SiteKind::Arm, range, text);
                _ = write!(table, "{}", site.0);
            }
            let before = format!("{PROBE}.{}(", if is_primitive { "chooseInt" } else { "choose" });
            self.probes.wrap(selector, Layer::Operand, &before, &format!(", \"{table}\")"));
        }
        self.frame.body.jump(body);
    }

    fn labels_range(&self, labels: &[NodeId]) -> Range {
        labels.first().map(|first| self.node(*first).range).unwrap_or_default()
    }

    fn case_head(&self, case: &Case) -> Range {
        match &case.labels[..] {
            [] => (case.range.0, case.range.0 + "default".len() as u32),
            labels => self.labels_range(labels),
        }
    }

    fn describe(&self, name: &str, labels: &[NodeId], op: &str, joint: &str) -> String {
        let tests = labels.iter().map(|label| format!("{name} {op} {}", self.quote(self.node(*label).range)));
        tests.collect::<Vec<_>>().join(joint)
    }

    /// As the probes' `Switch` reads it.
    fn spell_label(&self, label: NodeId) -> String {
        let escape = |unit: &u16| match u8::try_from(*unit) {
            Ok(byte) if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
            _ => format!("%{unit:04x}"),
        };
        match &self.node(self.bare(label)).kind {
            NodeKind::Constant(Constant::Text(units)) => {
                format!("'{}", units.iter().map(escape).collect::<String>())
            }
            NodeKind::Constant(Constant::Int(number)) => number.to_string(),
            NodeKind::EnumConstant(ordinal) => ordinal.to_string(),
            _ => "0".to_owned(),
        }
    }

    fn guard(&self, case: &Case) -> Option<NodeId> {
        case.guard.filter(|guard| !matches!(self.node(self.bare(*guard)).kind, NodeKind::Constant(_)))
    }

    fn match_patterns(
        &mut self,
        switch: &Switch,
        value: &Operand,
        bodies: &[BlockId],
        fallback: Option<BlockId>,
        probed: bool,
    ) {
        let mut labels = switch.cases.iter().flat_map(|case| &case.labels);
        if !labels.any(|label| matches!(self.node(*label).kind, NodeKind::Null)) {
            self.check_not_nil(value);
        }
        for (case, body) in switch.cases.iter().zip(bodies).filter(|(case, _)| !case.is_default) {
            let (head, guard, [fits, otherwise]) =
                (self.case_head(case), self.guard(case), [(); 2].map(|()| self.frame.body.block()));
            let mut condition = self.boolean(false);
            for label in &case.labels {
                let matches = self.at(head, |this| this.matches(*label, value));
                condition = self.binary(BinaryOp::Or, condition, matches);
            }
            if probed {
                let branch = Terminator::Branch { condition, site: None, then: fits, otherwise };
                self.at(head, |this| this.frame.body.end(branch));
            } else {
                self.frame.body.unprobed_branch(condition, fits, otherwise);
            }
            self.frame.body.start(fits);
            match guard {
                Some(guard) => {
                    if probed {
                        let text = self.describe_case(switch, case);
                        let probe = self.mark(SiteKind::Arm, head, text).replace(".mark(", ".marked(");
                        let before = format!("{} && (", probe.trim_end_matches(';'));
                        self.probes.wrap(self.node(guard).range, Layer::Body, &before, ")");
                    }
                    self.condition(guard, *body, otherwise);
                }
                None => self.frame.body.jump(*body),
            }
            self.frame.body.start(otherwise);
        }
        match switch.cases.iter().position(|case| case.is_default).map(|at| bodies[at]).or(fallback) {
            Some(default) => self.frame.body.jump(default),
            None => self.fail("java.lang.MatchException"),
        }
    }

    fn matches(&mut self, label: NodeId, value: &Operand) -> Operand {
        match self.node(self.bare(label)).kind {
            NodeKind::Null => self.is_nil(value),
            NodeKind::Constant(_) | NodeKind::EnumConstant(_) => {
                let constant = self.value(label);
                match self.type_of(value) {
                    ty if self.is_immutable(ty)
                        && !matches!(self.kind(self.element(ty)), ir::Kind::Float { .. }) =>
                    {
                        let constant = self.coerce(constant, ty);
                        self.same_content(value, &constant)
                    }
                    _ => self.unknown("a constant of a subtype", self.basic.bool),
                }
            }
            NodeKind::Deconstruction(_) => {
                // The variables have values on every way to the case's body.
                self.clear_bindings(label);
                self.outcome(|this, then, otherwise| {
                    let (holds, next) =
                        (this.is_instance(value, this.node_type(label)), this.frame.body.block());
                    this.frame.body.unprobed_branch(holds, next, otherwise);
                    this.frame.body.start(next);
                    this.bind(label, value.clone(), otherwise);
                    this.frame.body.jump(then);
                })
            }
            _ => {
                let holds = self.pattern_test(label, value).unwrap_or(self.boolean(true));
                if let NodeKind::Binding(variable, _) = self.node(label).kind {
                    let held = match self.is_primitive(self.node_type(label)) {
                        true => self.unknown("a pattern that is not understood", self.node_type(label)),
                        false => value.clone(),
                    };
                    self.assign(variable, held);
                }
                holds
            }
        }
    }

    fn clear_bindings(&mut self, pattern: NodeId) {
        match &self.node(pattern).kind {
            NodeKind::Binding(variable, _) => {
                drop(self.assign(*variable, super::context::zero(self.node_type(pattern))))
            }
            NodeKind::Deconstruction(parts) => parts.iter().for_each(|(_, part)| self.clear_bindings(*part)),
            _ => {}
        }
    }

    fn describe_case(&self, switch: &Switch, case: &Case) -> String {
        let name = self.quote(self.node(self.bare(switch.selector)).range);
        match case.is_default {
            true => format!("{name} matches no case"),
            false => self.describe(&name, &case.labels, "is", " or "),
        }
    }

    fn mark_case(&mut self, switch: &Switch, case: &Case) {
        let probe = self.mark(SiteKind::Arm, self.case_head(case), self.describe_case(switch, case));
        match case.body.first().map(|first| (*first, self.node(*first))) {
            None => self.probes.insert(case.range.1, probe),
            Some((_, node)) if !case.is_rule => self.probes.insert(node.range.0, probe),
            Some((first, node)) => match node.kind {
                NodeKind::Yield(result) if !is_written(node.range) => {
                    let range = (self.node(result).range.0, case.range.1);
                    self.probes.wrap(range, Layer::Body, &format!("{{ {probe} yield "), " }");
                }
                _ => self.open_body(first, &probe),
            },
        }
    }
}
