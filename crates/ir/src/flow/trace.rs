//! Follows a value back through definitions, memory, calls and closures, to the inputs that it comes from.

mod calls;

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::definitions::{Definitions, Place, Point, Root, Step, Write, Written, join};
use super::names::{short_name, spell};
use super::{Flow, Origin, OriginKind};
use crate::{BlockId, FunctionId, GlobalId, LocalId, Op, Operand, Span, Terminator};

const PATH_LENGTH: usize = 12;
/// The most questions that one answer may take.
const FUEL: usize = 20_000;

/// A function, as reached from the one that the first question was about, which has frame 0.
#[derive(Clone)]
struct Frame<'a> {
    function: FunctionId,
    definitions: Arc<Definitions<'a>>,
    /// The frame and instruction that call the function, or that make it as a closure.
    caller: Option<(usize, Point)>,
    depth: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Subject {
    /// A local, as read at the point.
    Read(LocalId),
    /// The result with this index of the instruction at the point.
    Result(usize),
    /// What the instruction at the point writes; an index into [`Definitions::writes`].
    Write(usize),
}

/// Asks what decides the part at `path` of a value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Question<'a> {
    frame: usize,
    point: Point,
    subject: Subject,
    path: Vec<Step<'a>>,
}

pub struct Tracer<'f, 'a> {
    flow: &'f Flow<'a>,
    frames: Vec<Frame<'a>>,
    pending: VecDeque<Question<'a>>,
    asked: FxHashSet<Question<'a>>,
    found: BTreeSet<Origin>,
    fuel: usize,
    chain: usize,
}

impl<'f, 'a> Tracer<'f, 'a> {
    pub fn new(flow: &'f Flow<'a>, function: FunctionId) -> Self {
        let frame = Frame { function, definitions: flow.definitions(function), caller: None, depth: 0 };
        Self::within(flow, vec![frame], FUEL, 0)
    }

    fn within(flow: &'f Flow<'a>, frames: Vec<Frame<'a>>, fuel: usize, chain: usize) -> Self {
        let (pending, asked, found) = Default::default();
        Self { flow, frames, pending, asked, found, fuel, chain }
    }

    pub fn ask(&mut self, point: Point, operand: &Operand) {
        self.read(0, point, operand, Vec::new());
    }

    /// Carries on from where [`Tracer::run`] stopped.
    pub fn resume(&mut self, question: &Question<'a>) {
        self.answer(question);
    }

    pub fn origins(mut self) -> Vec<Origin> {
        self.run(|_| false).0
    }

    /// Where the first function assigns what the answers rest on; `None` if the fuel runs out first.
    pub fn assignments(mut self) -> Option<Vec<Span>> {
        let mut spans = Vec::new();
        self.run(|span| {
            spans.push(span);
            false
        });
        (self.fuel > 0).then_some(spans)
    }

    /// Answers what was asked, but hands back each question about an assignment, in the first function, at
    /// whose span `stops` holds.
    pub fn run(&mut self, mut stops: impl FnMut(Span) -> bool) -> (Vec<Origin>, Vec<(Span, Question<'a>)>) {
        let mut stopped = Vec::new();
        while self.fuel > 0
            && let Some(question) = self.pending.pop_front()
        {
            self.fuel -= 1;
            match self.assignment(&question).filter(|span| stops(*span)) {
                Some(span) => stopped.push((span, question)),
                None => self.answer(&question),
            }
        }
        (std::mem::take(&mut self.found).into_iter().collect(), stopped)
    }

    /// Where the source assigns what a question is about, unless that is a temporary.
    fn assignment(&self, question: &Question) -> Option<Span> {
        let definitions = &self.frames[0].definitions;
        let instruction = || definitions.instruction(question.point);
        let assigns = question.frame == 0
            && match question.subject {
                Subject::Read(_) => false,
                Subject::Result(index) => {
                    definitions.function[instruction().targets[index]].name.is_some()
                        && !matches!(instruction().op, Op::Alloc)
                }
                Subject::Write(index) => !matches!(definitions.writes[index].source, Written::Inside(..)),
            };
        assigns.then(|| instruction().span)
    }

    fn push(&mut self, frame: usize, point: Point, subject: Subject, mut path: Vec<Step<'a>>) {
        path.truncate(PATH_LENGTH);
        let question = Question { frame, point, subject, path };
        if self.asked.insert(question.clone()) {
            self.pending.push_back(question);
        }
    }

    fn read(&mut self, frame: usize, point: Point, operand: &Operand, path: Vec<Step<'a>>) {
        if let Operand::Local(local) = operand {
            self.push(frame, point, Subject::Read(*local), path);
        }
    }

    /// Asks about operands that an operation looks into in some unknown way.
    fn consume<'o>(&mut self, frame: usize, point: Point, operands: impl IntoIterator<Item = &'o Operand>) {
        for operand in operands {
            let is_pointer = self.frames[frame].definitions.is_pointer(operand);
            self.read(frame, point, operand, if is_pointer { vec![Step::Deref] } else { Vec::new() });
        }
    }

    fn answer(&mut self, question: &Question<'a>) {
        let Question { frame, point, subject, ref path } = *question;
        let definitions = self.frames[frame].definitions.clone();
        match subject {
            Subject::Read(local) => self.trace_local(frame, point, local, path),
            Subject::Result(index) => self.trace_result(frame, point, index, path),
            Subject::Write(index) => match definitions.writes[index].source {
                Written::Value(value) => self.read(frame, point, value, path.clone()),
                Written::Unknown => self.trace_result(frame, point, 0, &[]),
                Written::Inside(function, local) => {
                    let Some(inner) = self.enter(function, frame, point) else { return };
                    let place = Place { root: Root::Local(local), path: Vec::new() };
                    self.trace_memory(inner, None, &place, path);
                }
            },
        }
    }

    fn trace_local(&mut self, frame: usize, point: Point, local: LocalId, path: &[Step<'a>]) {
        let definitions = self.frames[frame].definitions.clone();
        if !path.is_empty()
            && let Some(place) = definitions.place(&Operand::Local(local))
            && !self.trace_memory(frame, Some(point), &place, path)
        {
            return;
        }
        let (reaching, from_entry) = definitions.reaching_definitions(local, point);
        let mut rivals: Vec<_> = reaching.iter().map(|point| point.block).collect();
        if from_entry {
            rivals.push(BlockId(0));
            self.trace_input(frame, local, path);
        }
        for definition in reaching {
            let index =
                definitions.instruction(definition).targets.iter().position(|target| *target == local);
            self.push(frame, definition, Subject::Result(index.unwrap_or(0)), path.to_vec());
            if path.is_empty() && definitions.is_fixed_at(definition) {
                self.trace_choice(frame, definition.block, &rivals);
            }
        }
    }

    /// Asks about the writes to `path` below `place` that reach a point, or about all of them. Says whether an
    /// older value can still be there.
    fn trace_memory(
        &mut self,
        frame: usize,
        at: Option<Point>,
        place: &Place<'a>,
        path: &[Step<'a>],
    ) -> bool {
        let definitions = self.frames[frame].definitions.clone();
        let wanted = join(&place.path, path);
        let overlaps = |write: &Write| {
            let written = &write.place.path;
            write.place.root == place.root
                && match write.source {
                    Written::Inside(..) => wanted.len() > written.len() && wanted.starts_with(written),
                    // A write to where the pointer itself came from does not move the pointer.
                    _ if place.path.last() != Some(&Step::Address) && written.len() <= place.path.len() => {
                        false
                    }
                    _ => match written.strip_prefix(&wanted[..]) {
                        Some(below) => !below.contains(&Step::Deref),
                        None => wanted.starts_with(written),
                    },
                }
        };
        let replaces = |write: &Write| {
            matches!(write.source, Written::Value(_))
                && wanted.starts_with(&write.place.path)
                && !write.place.path.contains(&Step::Element)
        };
        let mut writes: Vec<_> =
            definitions.writes.iter().enumerate().filter(|(_, write)| overlaps(write)).collect();
        let mut survives = true;
        if let Some(at) = at.filter(|_| !writes.is_empty()) {
            let candidates: Vec<_> = writes.iter().map(|(_, write)| (write.point, replaces(write))).collect();
            let (met, from_entry) = definitions.reaching(at, &candidates);
            writes.retain(|(_, write)| met.contains(&write.point));
            survives = from_entry;
        }
        let rivals: Vec<_> =
            writes.iter().map(|(_, write)| write.point.block).chain(survives.then_some(BlockId(0))).collect();
        for (index, write) in writes {
            let rest = wanted.get(write.place.path.len()..).unwrap_or_default();
            self.push(frame, write.point, Subject::Write(index), rest.to_vec());
            if let ([], Written::Value(value)) = (rest, &write.source)
                && (definitions.is_fixed(value) || definitions.is_step(value))
            {
                self.trace_choice(frame, write.point.block, &rivals);
            }
        }
        survives
    }

    /// Control dependence: a constant that only some ways assign carries the conditions of those ways.
    fn trace_choice(&mut self, frame: usize, chosen: BlockId, rivals: &[BlockId]) {
        if rivals.len() < 2 {
            return;
        }
        let definitions = self.frames[frame].definitions.clone();
        for block in definitions.choosers(chosen, rivals) {
            if let Terminator::Branch { condition, .. } = &definitions.function[block].terminator {
                self.read(frame, Point::end_of(definitions.function, block), condition, Vec::new());
            }
        }
    }

    fn trace_result(&mut self, frame: usize, point: Point, result: usize, path: &[Step<'a>]) {
        let definitions = self.frames[frame].definitions.clone();
        let op = &definitions.instruction(point).op;
        let operands = op.operands();
        if let Some((from, steps)) = definitions.selection(op).filter(|_| result == 0) {
            self.read(frame, point, from, join(&steps, path));
            return self.consume(frame, point, operands.into_iter().skip(1));
        }
        let (whole, rest): (Vec<&Operand>, &[Step]) = match (op, path) {
            (Op::GlobalAddress(global), _) => return self.found_global(frame, *global, path),
            (Op::Call(call), _) => return self.trace_call(frame, point, call, result, path),
            (Op::Opaque { .. }, _) => return self.consume(frame, point, operands),
            (Op::MakeStruct(fields), [Step::Field(name), rest @ ..]) => {
                let ty = definitions.function[definitions.instruction(point).targets[0]].ty;
                let index = self.flow.program.types.fields(ty).iter().position(|field| field.name == *name);
                let chosen = fields.iter().filter(|(field, _)| Some(*field as usize) == index);
                (chosen.map(|(_, operand)| operand).collect(), rest)
            }
            (Op::MakeList(_), [Step::Element, rest @ ..]) => (operands, rest),
            (Op::Append(..), _) => (operands, path),
            (Op::Select(condition, a, b), _) => {
                self.read(frame, point, condition, Vec::new());
                (vec![a, b], path)
            }
            _ => (operands, &[]),
        };
        for operand in whole {
            self.read(frame, point, operand, rest.to_vec());
        }
    }

    fn found_global(&mut self, frame: usize, id: GlobalId, path: &[Step]) {
        if self.frames[frame].definitions.is_sentinel(id) {
            return;
        }
        let program = self.flow.program;
        let global = &program[id];
        let name = if global.package == program[program.package_of(self.frames[0].function)].path {
            spell(&global.name, path)
        } else {
            spell(&short_name(&format!("{}.{}", global.package, global.name)), path)
        };
        self.found.insert(Origin { kind: OriginKind::Global, name });
    }
}
