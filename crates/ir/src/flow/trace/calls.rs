//! Follows a value across functions: into those that are called, and out to callers and makers of closures.

use super::{Frame, Tracer};
use crate::flow::definitions::{Point, Step, points};
use crate::flow::names::spell;
use crate::flow::{Origin, OriginKind};
use crate::{BlockId, Call, Callee, FunctionId, FunctionKind, LocalId, Op, Operand, Terminator};

const CALL_DEPTH: usize = 4;
/// How many calls on the answers of other calls are named: `s.db.Begin().Commit()` has two.
const CHAIN_LENGTH: usize = 3;

impl<'a> Tracer<'_, 'a> {
    pub(super) fn trace_call(
        &mut self,
        frame: usize,
        point: Point,
        call: &Call,
        result: usize,
        path: &[Step<'a>],
    ) {
        let definitions = self.frames[frame].definitions.clone();
        let function = match &call.callee {
            Callee::Function(function, _) => Some(*function),
            Callee::Value(value) => match definitions.first_definition(value) {
                Some(Op::Closure(function, ..)) => Some(*function),
                _ if self.trace_answer(frame, point, value, "()") => return,
                _ => None,
            },
            // Errors and contexts are values, not dependencies.
            Callee::Method(receiver, _)
                if self.flow.program.types[definitions.function.type_of(receiver)].role.is_some() =>
            {
                self.read(frame, point, receiver, Vec::new());
                None
            }
            Callee::Method(receiver, method) => {
                if self.trace_answer(frame, point, receiver, &format!(".{method}()")) {
                    return;
                }
                None
            }
            Callee::External(name, _) => {
                self.found.insert(Origin::of_call(name));
                None
            }
            Callee::Intrinsic(..) => None,
        };
        let Some(inner) = function.and_then(|function| self.enter(function, frame, point)) else {
            return self.consume(frame, point, &call.args);
        };
        let callee = self.frames[inner].definitions.clone();
        let returned = |block: BlockId| match &callee.function[block].terminator {
            Terminator::Return(values) if Some(block) != callee.function.recover => {
                Some((block, values.get(result)?))
            }
            _ => None,
        };
        let returns: Vec<_> = callee.function.block_ids().filter_map(returned).collect();
        let rivals: Vec<_> = returns.iter().map(|(block, _)| *block).collect();
        for (block, value) in returns {
            self.read(inner, Point::end_of(callee.function, block), value, path.to_vec());
            if path.is_empty() && callee.is_fixed(value) {
                self.trace_choice(inner, block, &rivals);
            }
        }
    }

    /// Names a call after the inputs that its receiver comes from, and says whether there are any.
    fn trace_answer(&mut self, frame: usize, point: Point, receiver: &Operand, call: &str) -> bool {
        if self.chain == CHAIN_LENGTH {
            return false;
        }
        let mut inner = Self::within(self.flow, self.frames.clone(), self.fuel, self.chain + 1);
        inner.read(frame, point, receiver, Vec::new());
        let (receivers, _) = inner.run(|_| false);
        self.fuel = inner.fuel;
        if receivers.is_empty() || receivers.iter().any(|origin| origin.kind == OriginKind::External) {
            self.found.extend(receivers);
            return false;
        }
        let answer = |origin: Origin| Origin { kind: OriginKind::Dependency, name: origin.name + call };
        self.found.extend(receivers.into_iter().map(answer));
        true
    }

    /// A parameter or capture, as it was at the entry.
    pub(super) fn trace_input(&mut self, frame: usize, local: LocalId, path: &[Step<'a>]) {
        let Frame { definitions, caller, .. } = self.frames[frame].clone();
        let function = definitions.function;
        let Some(index) = function.params.iter().position(|param| *param == local) else {
            let index = function.captures.iter().position(|capture| *capture == local).unwrap_or(0);
            let Some((maker, point)) = self.maker(frame) else { return };
            let outer = self.frames[maker].definitions.clone();
            let Some(captured) = outer.instruction(point).op.operands().get(index).copied() else { return };
            self.read(maker, point, captured, path.to_vec());
            // The closure may run at any later time, so writes after its making count too.
            if let Some(place) = outer.place(captured).filter(|_| !path.is_empty()) {
                self.trace_memory(maker, None, &place, path);
            }
            return;
        };
        if let Some((outer, point)) = caller
            && let Op::Call(call) = &self.frames[outer].definitions.instruction(point).op
        {
            if let Some(arg) = call.args.get(index) {
                self.read(outer, point, arg, path.to_vec());
            }
        } else if function.kind == FunctionKind::LoopBody {
            self.trace_iterator(frame);
        } else if caller.is_none() {
            let root = function[local].name.clone().unwrap_or_else(|| format!("parameter {}", index + 1));
            let name = spell(&root, path);
            let is_field = function.kind == FunctionKind::Method && index == 0 && name != root;
            let kind = if is_field { OriginKind::ReceiverField } else { OriginKind::Parameter };
            self.found.insert(Origin { kind, name });
        }
    }

    /// A loop body's parameters come from the call that the body is handed to.
    fn trace_iterator(&mut self, frame: usize) {
        let Some((maker, _)) = self.maker(frame) else { return };
        let (body, outer) = (self.frames[frame].function, self.frames[maker].definitions.clone());
        let is_body = |arg: &Operand| matches!(outer.first_definition(arg), Some(Op::Closure(made, ..)) if *made == body);
        for (point, instruction) in points(outer.function) {
            if let Op::Call(Call { callee: Callee::Value(iterator), args }) = &instruction.op
                && args.iter().any(is_body)
            {
                self.read(maker, point, iterator, Vec::new());
            }
        }
    }

    /// The frame and instruction that make a frame's function as a closure.
    fn maker(&mut self, frame: usize) -> Option<(usize, Point)> {
        let closure = self.frames[frame].function;
        let making = |frame: &Frame| {
            points(frame.definitions.function)
                .find(|(_, step)| matches!(step.op, Op::Closure(made, ..) if made == closure))
                .map(|(point, _)| point)
        };
        let callers = std::iter::successors(Some(frame), |frame| Some(self.frames[*frame].caller?.0));
        if let Some(found) = callers.skip(1).find_map(|outer| Some((outer, making(&self.frames[outer])?))) {
            return Some(found);
        }
        let parent = self.frame(self.flow.program[closure].parent?, None, self.frames[frame].depth);
        Some((parent, making(&self.frames[parent])?))
    }

    pub(super) fn enter(&mut self, function: FunctionId, frame: usize, point: Point) -> Option<usize> {
        let depth = self.frames[frame].depth + 1;
        let mut callers = std::iter::successors(Some(frame), |frame| Some(self.frames[*frame].caller?.0));
        let recurs = callers.any(|outer| self.frames[outer].function == function);
        let followed = depth <= CALL_DEPTH && !recurs && !self.flow.program[function].blocks.is_empty();
        followed.then(|| self.frame(function, Some((frame, point)), depth))
    }

    fn frame(&mut self, function: FunctionId, caller: Option<(usize, Point)>, depth: usize) -> usize {
        self.frames
            .iter()
            .position(|frame| frame.function == function && frame.caller == caller)
            .unwrap_or_else(|| {
                self.frames.push(Frame {
                    function,
                    definitions: self.flow.definitions(function),
                    caller,
                    depth,
                });
                self.frames.len() - 1
            })
    }
}
