//! Frames, branches and panics, kept in step with the native trace.

use std::mem;
use std::ops::ControlFlow;

use api::{Operands, Step};
use ir::{
    Block, BlockId, Edge, Function, FunctionId, Instruction, Kind, Op, Operand, Role, SiteId, SiteKind,
    Terminator,
};

use super::calls::Bound;
use super::value::{Cause, Known, LOST, TypeArgs, Val};
use super::{DecisionKind, MOST_STEPS, Machine, Position};
use crate::term::{Datum, Sort, Term, sort_of};

pub const RUNTIME_ERROR: Cause = Cause::Construct("a runtime error");
const MOST_DEPTH: u32 = 64;

/// Why a function did not return.
pub enum Halt<'a> {
    /// The value is in [`Machine::panic`].
    Panic,
    /// The interpreter cannot tell where control goes. The caller may find its place in the trace again.
    Lost(Cause<'a>),
    /// The trace, the process or the allowance of steps has ended.
    End,
}

pub type Flow<'a, T> = Result<T, Halt<'a>>;

pub struct Frame<'a> {
    id: FunctionId,
    pub function: &'a Function,
    pub locals: Vec<Val<'a>>,
    deferred: Vec<Bound<'a>>,
}

impl<'a> Machine<'a> {
    pub(super) fn run_function(
        &mut self,
        id: FunctionId,
        args: Vec<Val<'a>>,
        captures: &[Val<'a>],
        type_args: TypeArgs,
    ) -> Flow<'a, Vec<Val<'a>>> {
        let function = &self.program()[id];
        if self.depth >= MOST_DEPTH || function.blocks.is_empty() {
            return Err(Halt::Lost(Cause::Construct("deep recursion")));
        }
        let locals = vec![Val::Unknown(LOST); function.locals.len()];
        let mut frame = Frame { id, function, locals, deferred: Vec::new() };
        let params = function.params.iter().zip(args);
        for (local, value) in params.chain(function.captures.iter().zip(captures.iter().cloned())) {
            frame.locals[local.index()] = value;
        }
        let outer = mem::replace(&mut self.type_args, type_args);
        self.depth += 1;
        let mut outcome = self.run_blocks(&mut frame, BlockId(0));
        if matches!(outcome, Err(Halt::Panic)) {
            self.out.has_panicked = true;
            outcome = self.unwind(&mut frame);
        }
        self.depth -= 1;
        self.type_args = outer;
        outcome
    }

    fn unwind(&mut self, frame: &mut Frame<'a>) -> Flow<'a, Vec<Val<'a>>> {
        while let Some(call) = frame.deferred.pop() {
            if let Err(halt @ (Halt::End | Halt::Lost(_))) = self.perform(call) {
                return Err(halt);
            }
        }
        match (&self.panic, frame.function.recover) {
            (Some(_), _) => Err(Halt::Panic),
            (None, Some(block)) => self.run_blocks(frame, block),
            (None, None) => Ok(frame.function.results.iter().map(|ty| self.zero(*ty)).collect()),
        }
    }

    fn run_blocks(&mut self, frame: &mut Frame<'a>, mut next: BlockId) -> Flow<'a, Vec<Val<'a>>> {
        loop {
            next = match (self.run_block(frame, next), frame.function[next].handler) {
                (Ok(ControlFlow::Continue(next)), _) => next,
                (Err(Halt::Panic), Some(handler)) => {
                    self.out.has_panicked = true;
                    handler
                }
                (Ok(ControlFlow::Break(results)), _) => return Ok(results),
                (Err(halt), _) => return Err(halt),
            };
        }
    }

    fn run_block(
        &mut self,
        frame: &mut Frame<'a>,
        id: BlockId,
    ) -> Flow<'a, ControlFlow<Vec<Val<'a>>, BlockId>> {
        let (function, block) = (frame.id, &frame.function[id]);
        let position = |instruction, span| Position { function, block: id, instruction, span };
        self.out.steps += block.instructions.len() as u32 + 1;
        if self.out.steps > MOST_STEPS {
            return Err(Halt::End);
        }
        for (index, instruction) in block.instructions.iter().enumerate() {
            self.here = position(index, instruction.span);
            if let (Err(cause), Some(handler)) = (self.step(frame, instruction)?, block.handler)
                && self.is_caught_next(frame, handler)
            {
                self.panic = Some(self.something(cause));
                return Err(Halt::Panic);
            }
        }
        self.here = position(block.instructions.len(), block.span);
        Ok(ControlFlow::Continue(match &block.terminator {
            Terminator::Jump(next) => *next,
            Terminator::Branch { condition, site, then, otherwise } => {
                let condition = self.operand(frame, condition).term();
                let taken = match site {
                    Some(site) => self.probed_branch(frame, block, *site, condition)?,
                    None => self.hidden_branch(frame, condition, *then, *otherwise)?,
                };
                if taken { *then } else { *otherwise }
            }
            Terminator::Return(results) => {
                return Ok(ControlFlow::Break(
                    results.iter().map(|result| self.operand(frame, result)).collect(),
                ));
            }
            Terminator::Panic(value) => {
                self.panic = Some(self.operand(frame, value));
                return Err(Halt::Panic);
            }
            Terminator::Stop => return Err(Halt::End),
        }))
    }

    /// The frame's next step in the trace.
    fn upcoming(&self, frame: &Frame<'a>) -> Option<Edge> {
        let mut rest = self.guide.filter(|_| !self.muted)?.iter().skip(self.cursor).map(|step| step.edge);
        rest.find(|edge| self.program()[edge.site()].function == frame.id)
    }

    /// Whether the trace goes on in a clause that catches, which tells that something unknown has thrown.
    fn is_caught_next(&self, frame: &Frame<'a>, handler: BlockId) -> bool {
        let Some(site) =
            self.upcoming(frame).map(Edge::site).filter(|site| self.program()[*site].kind == SiteKind::Arm)
        else {
            return false;
        };
        let (mut pending, mut seen) = (vec![handler], Vec::new());
        while let Some(block) = pending.pop().filter(|_| seen.len() < 64) {
            seen.push(block);
            let block = &frame.function[block];
            match (
                block
                    .instructions
                    .iter()
                    .find_map(|it| if let Op::Mark(mark) = it.op { Some(mark) } else { None }),
                &block.terminator,
            ) {
                (Some(mark), _) if mark == site => return true,
                (Some(_), _) | (_, Terminator::Branch { site: Some(_), .. }) => {}
                (None, Terminator::Panic(_)) => pending.extend(block.handler),
                (None, other) => {
                    pending.extend(other.successors().into_iter().filter(|next| !seen.contains(next)))
                }
            }
        }
        false
    }

    /// The inner error says that the instruction's outcome is unknown.
    fn step(&mut self, frame: &mut Frame<'a>, instruction: &'a Instruction) -> Flow<'a, Known<'a, ()>> {
        let results = match &instruction.op {
            Op::Statement => {
                if self.guide.is_some() {
                    self.out.statements.insert((frame.id, instruction.span));
                }
                return Ok(Ok(()));
            }
            Op::Mark(site) => {
                if self.meet(*site)?.is_none() && !self.muted {
                    self.predicted.push(Edge::new(*site, true));
                }
                return Ok(Ok(()));
            }
            Op::Check(condition, fault) => {
                let condition = match self.operand(frame, condition).term() {
                    Ok(condition) => condition,
                    Err(cause) => return Ok(Err(cause)),
                };
                let passed = self.holds(condition);
                self.decide(condition, DecisionKind::Check { fault: *fault, passed });
                return if passed { Ok(Ok(())) } else { Err(self.fail()) };
            }
            Op::Call(call) => {
                let call = self.bind(frame, call, &instruction.targets);
                self.perform(call)?
            }
            Op::Defer(call) => {
                let call = self.bind(frame, call, &[]);
                frame.deferred.push(call);
                return Ok(Ok(()));
            }
            Op::RunDefers => {
                while let Some(call) = frame.deferred.pop() {
                    drop(self.perform(call)?);
                }
                return Ok(Ok(()));
            }
            Op::Recover => Ok(vec![self.panic.take().unwrap_or_else(|| self.nil_interface())]),
            _ => self.operate(frame, instruction),
        };
        let outcome = results.as_ref().map(drop).map_err(|cause| *cause);
        let (mut values, cause) = match results {
            Ok(values) => (values.into_iter(), LOST),
            Err(cause) => (Vec::new().into_iter(), cause),
        };
        for target in &instruction.targets {
            let ty = &self.program().types[frame.function[*target].ty];
            let is_data = sort_of(&ty.kind).is_some()
                || matches!(ty.kind, Kind::Slice(_))
                || ty.name.as_ref().is_some_and(|name| name.name == "UUID")
                || matches!(ty.role, Some(Role::Immutable | Role::Approximate));
            let cause = match cause {
                Cause::Varies(call) if !is_data && matches!(instruction.op, Op::Call(_)) => {
                    Cause::Ambient(call)
                }
                // Whether there is a value is not what varies.
                Cause::Varies(call) if matches!(instruction.op, Op::IsNil(_)) => Cause::Ambient(call),
                cause => cause,
            };
            frame.locals[target.index()] = values.next().unwrap_or(Val::Unknown(cause));
        }
        Ok(outcome)
    }

    /// Starts a panic of the runtime's.
    pub(super) fn fail(&mut self) -> Halt<'a> {
        self.out.fault = Some(self.here);
        self.panic = Some(self.something(RUNTIME_ERROR));
        Halt::Panic
    }

    /// Moves past the site's next step, skipping those of code that a library called back.
    fn meet(&mut self, site: SiteId) -> Flow<'a, Option<&'a Step>> {
        let Some(guide) = self.guide.filter(|_| !self.muted) else { return Ok(None) };
        let rest = guide.get(self.cursor..).filter(|rest| !rest.is_empty()).ok_or(Halt::End)?;
        let skipped = rest.iter().position(|step| step.edge.site() == site).ok_or(Halt::Lost(LOST))?;
        self.cursor += skipped + 1;
        Ok(Some(&rest[skipped]))
    }

    fn probed_branch(
        &mut self,
        frame: &Frame<'a>,
        block: &Block,
        site: SiteId,
        condition: Known<'a, Term>,
    ) -> Flow<'a, bool> {
        let Some(step) = self.meet(site)? else {
            let taken = self.holds(condition.map_err(Halt::Lost)?);
            if !self.muted {
                self.predicted.push(Edge::new(site, taken));
            }
            return Ok(taken);
        };
        let (taken, other) = (step.edge.taken(), step.edge.opposite());
        if let Err(cause) = condition {
            self.out.blocked.push((other, cause));
        }
        match condition.ok().or_else(|| self.observed_comparison(frame, block, step)) {
            Some(condition) if self.holds(condition) == taken => {
                self.decide(condition, DecisionKind::Branch { taken, other: Some(other) });
            }
            Some(_) => self.out.disagreements += 1,
            None => {}
        }
        Ok(taken)
    }

    /// The block's comparison, with the operand that the probe reported in place of an unknown one.
    fn observed_comparison(&mut self, frame: &Frame<'a>, block: &Block, step: &Step) -> Option<Term> {
        let Terminator::Branch { condition: Operand::Local(local), .. } = &block.terminator else {
            return None;
        };
        let source = block.instructions.iter().rfind(|instruction| instruction.targets.contains(local))?;
        let Op::Binary(op, left, right) = &source.op else { return None };
        let (sort, signed) = sort_of(self.kind(frame.function.type_of(left)))?;
        let observed = match (step.operands.as_ref()?, sort) {
            (Operands::Int(a, b), Sort::Bits(_)) => [a, b].map(|side| Datum::Bits(*side as u64)),
            (Operands::Float(a, b), Sort::Float(_)) => [*a, *b].map(Datum::float),
            (Operands::Text(a, b), Sort::Text) => [a, b].map(|side| Datum::Text(side[..].into())),
            _ => return None,
        };
        let [left, right] = [(left, &observed[0]), (right, &observed[1])].map(|(operand, seen)| {
            let known = self.operand(frame, operand).term().ok();
            let known = known.filter(|term| self.out.terms.sort(*term) == sort);
            known.unwrap_or_else(|| self.terms().constant(seen.clone(), sort))
        });
        op.is_comparison().then(|| self.terms().binary(*op, signed, left, right))
    }

    fn hidden_branch(
        &mut self,
        frame: &Frame<'a>,
        condition: Known<'a, Term>,
        then: BlockId,
        otherwise: BlockId,
    ) -> Flow<'a, bool> {
        let mark = |block| frame.function.leading_mark(block).map(|site| Edge::new(site, true));
        let throws = |block: BlockId| matches!(frame.function[block].terminator, Terminator::Panic(_));
        let taken = match (condition, mark(then), self.guide.filter(|_| !self.muted)) {
            (Ok(condition), ..) => self.holds(condition),
            (Err(_), Some(first), Some(_)) => self.upcoming(frame) == Some(first),
            // A model's own check, whose failure would have thrown.
            (Err(_), None, Some(_)) if throws(then) != throws(otherwise) => throws(otherwise),
            (Err(cause), ..) => return Err(Halt::Lost(cause)),
        };
        let other = mark(if taken { otherwise } else { then });
        match condition {
            Ok(condition) => self.decide(condition, DecisionKind::Branch { taken, other }),
            Err(cause) => self.out.blocked.extend(other.map(|edge| (edge, cause))),
        }
        Ok(taken)
    }
}
