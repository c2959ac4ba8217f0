//! Ranges over iterator functions. The body becomes a closure, which notes any jump out of it in a variable.

use ir::{BinaryOp, Call, Callee, Effect, Fault, FunctionKind, Op, Terminator};

use super::context::Lowerer;
use super::frame::{Enclosing, Iteration};
use super::tree::{Assignment, Body, Jump, Variable, VariableId};
use crate::facts::Range;

impl<'a> Lowerer<'a> {
    pub fn range_over_iterator(
        &mut self,
        range: Range,
        header: &'a Assignment<'a>,
        body: &'a Body<'a>,
        label: Option<&'a str>,
    ) {
        let iterator = self.full_value(&header.values[0]);
        let iterator = self.as_core(iterator);
        let yield_type = self.signature(self.type_of(&iterator)).params.first().copied().unwrap_or_default();
        let exit = Variable { id: VariableId::Exit(range.0), name: None, ty: self.basic.int };
        if self.uses.cells.contains(&exit.id) {
            self.declare(&exit, self.int(0));
        }
        let returns = self.frame.returns.clone();
        let (callback, frame) =
            self.nested_function(FunctionKind::LoopBody, range, yield_type, |this, signature| {
                this.frame.returns = returns;
                this.frame.iteration = Some(Iteration { exit, escapes: Vec::new(), defers: false });
                let values = this.parameters(signature, &[]);
                let (next, after) = (this.frame.body.block(), this.frame.body.block());
                this.round(
                    (range.0, body.range.0),
                    header,
                    values,
                    body,
                    Enclosing { label, after, next: Some(next) },
                );
                for (block, goes_on) in [(next, true), (after, false)] {
                    this.frame.body.start(block);
                    this.end_round(goes_on);
                }
                for (name, block) in this.frame.labels.clone() {
                    if !this.frame.body.started().contains(&block) {
                        this.frame.body.start(block);
                        this.escape(Jump::Goto(name));
                    }
                }
            });
        let args = vec![self.convert(callback.clone(), yield_type)];
        self.check_not_nil(&iterator, Fault::NilPointer);
        self.effect(Op::Call(Call { callee: Callee::Value(iterator), args }));
        let Some(Iteration { escapes, defers, .. }) = frame.iteration else { return };
        if defers {
            // The callback reaches all that its deferred calls can.
            let callee = Callee::External("a call deferred in a loop".to_owned(), Effect::Any);
            self.defer(Call { callee, args: vec![callback] });
        }
        if !escapes.is_empty() {
            self.resume(&exit, &escapes);
        }
    }

    fn end_round(&mut self, goes_on: bool) {
        let ty = self.program[self.frame.id].results.first().copied().unwrap_or(self.basic.bool);
        let answer = self.convert(self.boolean(goes_on), ty);
        self.frame.body.end(Terminator::Return(vec![answer]));
    }

    /// Leaves the body of an iterator loop, for a jump that the function around it will make.
    pub fn escape(&mut self, jump: Jump<'a>) {
        let Some(Iteration { exit, escapes, .. }) = &mut self.frame.iteration else {
            self.give_up("a label is unknown");
            return;
        };
        if !escapes.contains(&jump) {
            escapes.push(jump);
        }
        let (exit, earlier) = (*exit, escapes.iter().take_while(|known| **known != jump).count());
        let place = self.variable(&exit);
        self.store(&place, self.int(earlier as i128 + 1), false);
        self.end_round(false);
    }

    /// Makes the jump that the body asked for, if any.
    fn resume(&mut self, exit: &Variable<'a>, escapes: &[Jump<'a>]) {
        let place = self.variable(exit);
        let number = self.load(&place);
        let after = self.frame.body.block();
        let stays = self.binary(BinaryOp::Eq, &number, &self.int(0));
        self.frame.body.divert(stays, after);
        for (index, jump) in escapes.iter().enumerate().rev() {
            let others = self.frame.body.block();
            if index > 0 {
                let differs = self.binary(BinaryOp::Ne, &number, &self.int(index as i128 + 1));
                self.frame.body.divert(differs, others);
            }
            self.jump(*jump);
            self.frame.body.start(others);
        }
        self.frame.body.start(after);
    }
}
