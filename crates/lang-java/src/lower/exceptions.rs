//! Throwing, catching and cleaning up.

use ir::{BinaryOp, Op, Operand, SiteKind, Terminator};

use super::context::Lowerer;
use super::frame::{Cleanup, Enclosing};
use super::probes::{Layer, PROBE};
use super::tree::{Catch, NodeId, NodeKind, SymbolId, Try, VariableId};

impl<'a> Lowerer<'a> {
    pub fn throw(&mut self, operand: NodeId) {
        let range = self.node(operand).range;
        // A call around what was caught would widen the checked exceptions that a rethrow declares.
        let is_new = match self.node(self.bare(operand)).kind {
            NodeKind::Variable(variable) => !self.frame.caught.contains(&variable),
            NodeKind::Null => false,
            _ => true,
        };
        if is_new && self.is_probed(range) {
            self.probes.wrap(range, Layer::Operand, &format!("{PROBE}.raise("), ")");
        }
        let thrown = self.value(operand);
        self.check_not_nil(&thrown);
        let thrown = self.coerce(thrown, self.basic.object);
        self.frame.body.end(Terminator::Panic(thrown));
    }

    /// Throws what no source names.
    pub fn fail(&mut self, class: &str) {
        let thrown = self.unknown(class, self.basic.object);
        self.frame.body.end(Terminator::Panic(thrown));
    }

    /// Tests run with assertions on, but a proof must not count on that.
    pub fn assert(&mut self, test: NodeId, detail: Option<NodeId>) {
        let [checked, failed, after] = [(); 3].map(|()| self.frame.body.block());
        let enabled = Op::Opaque { reason: Op::PLATFORM, operands: vec![self.boolean(true)] };
        let enabled = self.emit(enabled, self.basic.bool);
        self.frame.body.unprobed_branch(enabled, checked, after);
        self.frame.body.start(checked);
        self.condition(test, after, failed);
        self.frame.body.start(failed);
        self.values(detail.as_slice());
        self.fail("java.lang.AssertionError");
        self.frame.body.start(after);
    }

    pub fn synchronized(&mut self, lock: NodeId, body: NodeId) {
        let lock = self.value(lock);
        self.check_not_nil(&lock);
        self.barrier();
        self.statement(body);
    }

    pub fn attempt(&mut self, it: &'a Try) {
        let caught = |this: &mut Self| {
            this.catching(&it.catches, |this| this.with_resources(&it.resources, it.body));
        };
        match it.finally {
            Some(block) => self.with_cleanup(Cleanup::Finally(block), caught),
            None => caught(self),
        }
    }

    fn with_resources(&mut self, resources: &'a [(VariableId, NodeId, SymbolId)], body: NodeId) {
        let Some(((variable, value, close), rest)) = resources.split_first() else {
            return self.statement(body);
        };
        let value = self.value(*value);
        let resource = self.assign(*variable, value);
        self.with_cleanup(Cleanup::Close(resource, *close), |this| this.with_resources(rest, body));
    }

    fn catching(&mut self, catches: &'a [Catch], work: impl FnOnce(&mut Self)) {
        if catches.is_empty() {
            return work(self);
        }
        let (outer, [handler, after]) = (self.frame.body.handler, [(); 2].map(|()| self.frame.body.block()));
        self.frame.body.throw_to(Some(handler));
        work(self);
        self.frame.body.jump(after);
        self.frame.body.throw_to(outer);
        self.frame.body.start(handler);
        let thrown = self.emit(Op::Recover, self.basic.object);
        for clause in catches {
            let [then, otherwise] = [(); 2].map(|()| self.frame.body.block());
            let mut condition = self.boolean(false);
            for ty in &clause.types {
                let fits = self.is_instance(&thrown, self.ty(*ty));
                condition = self.binary(BinaryOp::Or, condition, fits);
            }
            if self.is_probed(clause.head) && self.is_probed(self.node(clause.body).range) {
                let branch = Terminator::Branch { condition, site: None, then, otherwise };
                self.at(clause.head, |this| this.frame.body.end(branch));
                self.frame.body.start(then);
                let probe =
                    self.mark(SiteKind::Arm, clause.head, format!("catches {}", self.quote(clause.head)));
                self.open_body(clause.body, &probe);
            } else {
                self.frame.body.unprobed_branch(condition, then, otherwise);
                self.frame.body.start(then);
            }
            self.frame.caught.insert(clause.variable);
            self.assign(clause.variable, thrown.clone());
            self.statement(clause.body);
            self.frame.body.jump(after);
            self.frame.body.start(otherwise);
        }
        self.frame.body.end(Terminator::Panic(thrown));
        self.frame.body.resume(after);
    }

    fn with_cleanup(&mut self, cleanup: Cleanup, work: impl FnOnce(&mut Self)) {
        let (outer, [handler, after]) = (self.frame.body.handler, [(); 2].map(|()| self.frame.body.block()));
        let depth = self.frame.enclosing.len();
        self.frame.enclosing.push(Enclosing::Cleanup(cleanup.clone(), outer));
        self.frame.body.throw_to(Some(handler));
        work(self);
        if self.frame.body.is_open() {
            self.leave(depth, Terminator::Jump(after));
        }
        self.frame.enclosing.pop();
        self.frame.body.throw_to(outer);
        self.frame.body.start(handler);
        let thrown = self.emit(Op::Recover, self.basic.object);
        if let Cleanup::Close(..) = cleanup {
            // What `close` throws now is only noted in what was thrown first.
            let [suppress, rethrow] = [(); 2].map(|()| self.frame.body.block());
            self.frame.body.throw_to(Some(suppress));
            self.clean_up(&cleanup);
            self.frame.body.jump(rethrow);
            self.frame.body.throw_to(outer);
            self.frame.body.start(suppress);
            self.emit(Op::Recover, self.basic.object);
            self.frame.body.start(rethrow);
        } else {
            self.clean_up(&cleanup);
        }
        if self.frame.body.is_open() {
            self.frame.body.end(Terminator::Panic(thrown));
        }
        self.frame.body.resume(after);
    }

    /// Ends the block, after the cleanups of all that encloses it from `depth` inwards.
    pub fn leave(&mut self, depth: usize, terminator: Terminator) {
        let (handler, mut left, mut completes) = (self.frame.body.handler, Vec::new(), true);
        while completes && self.frame.enclosing.len() > depth {
            left.extend(self.frame.enclosing.pop());
            if let Some(Enclosing::Cleanup(cleanup, outer)) = left.last() {
                self.frame.body.throw_to(*outer);
                self.clean_up(cleanup);
                completes = self.frame.body.is_open();
            }
        }
        if completes {
            self.frame.body.end(terminator);
        }
        self.frame.enclosing.extend(left.into_iter().rev());
        self.frame.body.throw_to(handler);
    }

    fn clean_up(&mut self, cleanup: &Cleanup) {
        match cleanup {
            Cleanup::Finally(block) => self.statement(*block),
            Cleanup::Close(resource, close) => {
                self.outlined("close", vec![resource.clone()], None, |this, params: &[Operand]| {
                    let present = this.is_not_nil(&params[0]);
                    this.when(present, |this| {
                        drop(this.call(this.symbol(*close), Some(params[0].clone()), Vec::new()))
                    });
                    None
                });
            }
        }
    }
}
