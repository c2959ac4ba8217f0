//! Statements, loops and jumps.

use ir::{BinaryOp, Effect, Kind, Op, Operand, SiteKind, Terminator};

use super::context::{Lowerer, zero};
use super::frame::{Enclosing, Target};
use super::probes::{Layer, PROBE};
use super::tree::{Loop, NodeId, NodeKind, Range, VariableId, is_written};
use crate::classes::Model;

/// Copies of nested `finally` blocks multiply.
const MOST_BLOCKS: usize = 200_000;

impl<'a> Lowerer<'a> {
    pub fn statements(&mut self, ids: &[NodeId]) {
        ids.iter().for_each(|id| self.statement(*id));
    }

    pub fn statement(&mut self, id: NodeId) {
        self.overflowed |= self.frame.body.blocks().len() > MOST_BLOCKS;
        if !self.overflowed {
            self.labelled(id, Vec::new(), self.node(id).range);
        }
    }

    /// `whole` takes in the labels.
    fn labelled(&mut self, id: NodeId, mut labels: Vec<&'a str>, whole: Range) {
        let node = self.node(id);
        self.at(node.range, |this| {
            let is_shell = matches!(
                node.kind,
                NodeKind::Block(_) | NodeKind::Empty | NodeKind::Labeled(..) | NodeKind::Declare(_, None)
            );
            if !is_shell && this.is_probed(node.range) {
                this.effect(Op::Statement);
            }
            match &node.kind {
                NodeKind::Labeled(label, body) => {
                    labels.push(label);
                    this.labelled(*body, labels, whole);
                }
                NodeKind::Loop(it) => this.repeat(it, labels),
                NodeKind::ForEach(variable, subject, body) => {
                    this.for_each(node.range, whole, (*variable, *subject, *body), labels);
                }
                NodeKind::Switch(switch) => this.switch(id, switch, labels, None),
                _ if labels.is_empty() => this.plain(id),
                _ => {
                    let after = this.frame.body.block();
                    this.within(Target { labels, after, ..Target::default() }, |this| this.plain(id));
                    this.frame.body.resume(after);
                }
            }
        });
    }

    pub fn within(&mut self, target: Target<'a>, work: impl FnOnce(&mut Self)) {
        self.frame.enclosing.push(Enclosing::Target(target));
        work(self);
        self.frame.enclosing.pop();
    }

    fn plain(&mut self, id: NodeId) {
        match &self.node(id).kind {
            NodeKind::Empty => {}
            NodeKind::Block(statements) => self.statements(statements),
            NodeKind::Expression(inner) => {
                drop(self.at(self.node(*inner).range, |this| this.evaluate(*inner)))
            }
            NodeKind::Declare(variable, value) => {
                let value = value.map(|value| self.value(value));
                let local = self.declare(*variable);
                self.set(local, value.unwrap_or(zero(self.type_of(&Operand::Local(local)))));
            }
            NodeKind::If(test, first, second) => {
                let [then, otherwise, after] = [(); 3].map(|()| self.frame.body.block());
                self.condition(*test, then, if second.is_some() { otherwise } else { after });
                for (block, body) in [(then, *first)].into_iter().chain(second.map(|it| (otherwise, it))) {
                    self.frame.body.start(block);
                    self.statement(body);
                    self.frame.body.jump(after);
                }
                self.frame.body.resume(after);
            }
            NodeKind::Break(label) => {
                let Some((depth, target)) = self.target(label.as_deref(), |it| it.breakable) else { return };
                if let Some(bypass) = target.bypass.filter(|_| is_written(self.node(id).range)) {
                    self.probes.replace(self.node(id).range, format!("break {bypass};"));
                }
                self.leave(depth, Terminator::Jump(target.after));
            }
            NodeKind::Continue(label) => {
                if let Some((depth, Target { next: Some(next), .. })) =
                    self.target(label.as_deref(), |it| it.next.is_some())
                {
                    self.leave(depth, Terminator::Jump(next));
                }
            }
            NodeKind::Yield(value) => {
                let value = self.value(*value);
                if let Some((depth, Target { result: Some(result), after, .. })) =
                    self.target(None, |it| it.result.is_some())
                {
                    self.set(result, value);
                    self.leave(depth, Terminator::Jump(after));
                }
            }
            NodeKind::Return(value) => {
                let value = value.map(|value| self.value(value));
                self.give(value);
            }
            NodeKind::Throw(value) => self.throw(*value),
            NodeKind::Assert(test, detail) => self.assert(*test, *detail),
            NodeKind::Synchronized(lock, body) => self.synchronized(*lock, *body),
            NodeKind::Try(it) => self.attempt(it),
            _ => {
                self.effect(Op::Opaque { reason: "a statement that is not understood", operands: Vec::new() })
            }
        }
    }

    pub fn give(&mut self, value: Option<Operand>) {
        let has_cleanup = self.frame.enclosing.iter().any(|it| matches!(it, Enclosing::Cleanup(..)));
        let result = value.zip(self.frame.result).map(|(value, (written, erased))| {
            let value = self.coerce(value, written);
            let value = self.coerce(value, erased);
            if has_cleanup { self.snapshot(value) } else { value }
        });
        self.leave(0, Terminator::Return(result.into_iter().collect()));
    }

    /// The statement with the label, or without one the innermost that suits, and its depth.
    fn target(&self, label: Option<&str>, suits: fn(&Target) -> bool) -> Option<(usize, Target<'a>)> {
        self.frame.enclosing.iter().enumerate().rev().find_map(|(depth, enclosing)| match enclosing {
            Enclosing::Target(it) if label.map_or(suits(it), |label| it.labels.contains(&label)) => {
                Some((depth, it.clone()))
            }
            _ => None,
        })
    }

    fn repeat(&mut self, it: &'a Loop, labels: Vec<&'a str>) {
        self.statements(&it.init);
        let [head, body, next, after] = [(); 4].map(|()| self.frame.body.block());
        let test = |this: &mut Self| match it.condition {
            Some(condition) => this.condition(condition, body, after),
            None => this.frame.body.jump(body),
        };
        if it.tests_first {
            self.frame.body.start(head);
            test(self);
        }
        if !it.condition.is_some_and(|condition| self.starts_with_site(condition)) {
            self.open_body(it.body, &format!("{PROBE}.tick();"));
        }
        self.frame.body.start(body);
        let target = Target { labels, after, next: Some(next), breakable: true, ..Target::default() };
        self.within(target, |this| this.statement(it.body));
        self.frame.body.start(next);
        self.statements(&it.update);
        if it.tests_first {
            self.frame.body.jump(head)
        } else {
            test(self)
        }
        self.frame.body.resume(after);
    }

    /// Has a probe run before a statement that is the body of another.
    pub fn open_body(&mut self, body: NodeId, probe: &str) {
        match self.node(body) {
            node if !is_written(node.range) => {}
            node if self.source(node.range).starts_with('{') => {
                self.probes.insert(node.range.0 + 1, probe.to_owned())
            }
            node => self.probes.wrap(node.range, Layer::Body, &format!("{{ {probe} "), " }"),
        }
    }

    fn for_each(
        &mut self,
        range: Range,
        whole: Range,
        parts: (VariableId, NodeId, NodeId),
        labels: Vec<&'a str>,
    ) {
        let (variable, subject, body) = parts;
        let (probed, header) = (self.is_probed(range), (range.0, self.node(subject).range.1));
        let (name, source) = (self.quote(self.node(subject).range), self.value(subject));
        let source = self.snapshot(source);
        self.check_not_nil(&source);
        let counter = self.frame.body.local(None, self.basic.long);
        let index = Operand::Local(counter);
        self.set(counter, self.word(0));
        let [head, then, exit, after] = [(); 4].map(|()| self.frame.body.block());
        self.frame.body.start(head);
        let list = match (self.kind(self.type_of(&source)), self.model_of(&source)) {
            (Kind::Slice(_), _) => Some(source.clone()),
            (_, Some(Model::Collection)) => Some(self.load(source.clone())),
            _ => None,
        };
        let condition = match &list {
            Some(list) => {
                let length = self.len(list);
                self.binary(BinaryOp::Lt, index.clone(), length)
            }
            None => self.external("java.util.Iterator.hasNext", Effect::Any, Vec::new(), self.basic.bool),
        };
        match probed {
            true => self.frame.body.end(Terminator::Branch { condition, site: None, then, otherwise: exit }),
            false => self.frame.body.unprobed_branch(condition, then, exit),
        }
        self.frame.body.start(then);
        let item = match list {
            Some(list) => {
                let address = self.element_address(list, index.clone());
                self.load(address)
            }
            None => {
                let local = self.declare(variable);
                let ty = self.type_of(&Operand::Local(local));
                self.external("java.util.Iterator.next", Effect::Any, Vec::new(), ty)
            }
        };
        self.assign(variable, item);
        let following = self.binary_with(BinaryOp::Add, index, 1);
        self.set(counter, following);
        let bypass = probed.then(|| format!("pathsmith${}", range.0));
        if probed {
            let probe = self.mark(SiteKind::LoopBody, header, format!("for each of {name}"));
            self.open_body(body, &probe);
        }
        let target =
            Target { labels, after, next: Some(head), breakable: true, result: None, bypass: bypass.clone() };
        self.within(target, |this| this.statement(body));
        self.frame.body.jump(head);
        self.frame.body.start(exit);
        if let Some(bypass) = bypass {
            let probe = self.mark(SiteKind::LoopExit, header, format!("no more of {name}"));
            self.probes.wrap(whole, Layer::Statement, &format!("{bypass}: {{ "), &format!(" {probe} }}"));
        }
        self.frame.body.start(after);
    }
}
