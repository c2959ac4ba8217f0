//! Within one function: where locals are defined, where memory is written, and which of those reach a point.

use std::collections::BTreeSet;

use petgraph::algo::dominators::Dominators;
use petgraph::graph::NodeIndex;

use crate::{
    BinaryOp, BlockId, Callee, Cfg, Effect, Function, FunctionId, GlobalId, Instruction, Intrinsic, Kind,
    LocalId, Op, Operand, Program, Role, TypeId, UnaryOp,
};

/// Bounds every walk along a chain of single definitions.
const CHAIN_LIMIT: usize = 32;

/// Just before an instruction, or before the terminator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point {
    pub block: BlockId,
    pub index: usize,
}

impl Point {
    pub fn end_of(function: &Function, block: BlockId) -> Self {
        Self { block, index: function[block].instructions.len() }
    }
}

/// One step of an access path, from a value to a part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step<'a> {
    Field(&'a str),
    /// Any element of a list, map or channel.
    Element,
    Deref,
    /// Undone by a [`Step::Deref`] after it.
    Address,
}

pub fn join<'a>(first: &[Step<'a>], second: &[Step<'a>]) -> Vec<Step<'a>> {
    match (first, second) {
        ([first @ .., Step::Address], [Step::Deref, second @ ..]) => [first, second].concat(),
        _ => [first, second].concat(),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    Local(LocalId),
    Global(GlobalId),
}

#[derive(Clone, Debug)]
pub struct Place<'a> {
    pub root: Root,
    pub path: Vec<Step<'a>>,
}

pub struct Write<'a> {
    pub point: Point,
    pub place: Place<'a>,
    pub source: Written<'a>,
}

pub enum Written<'a> {
    Value(&'a Operand),
    /// Whatever the instruction, which was handed the place's address, puts there.
    Unknown,
    /// Whatever a function of the project writes through this parameter or capture.
    Inside(FunctionId, LocalId),
}

pub struct Definitions<'a> {
    program: &'a Program,
    pub function: &'a Function,
    cfg: Cfg,
    dominators: Dominators<NodeIndex>,
    controllers: Vec<Vec<BlockId>>,
    /// By local.
    assignments: Vec<Vec<Point>>,
    pub writes: Vec<Write<'a>>,
}

impl<'a> Definitions<'a> {
    pub fn new(program: &'a Program, function: FunctionId) -> Self {
        let function = &program[function];
        let cfg = Cfg::new(function);
        let mut assignments = vec![Vec::new(); function.locals.len()];
        for (point, instruction) in points(function) {
            for target in &instruction.targets {
                assignments[target.index()].push(point);
            }
        }
        let (dominators, controllers) = (cfg.dominators(), cfg.controllers());
        let mut this =
            Self { program, function, cfg, dominators, controllers, assignments, writes: Vec::new() };
        this.writes = points(function).flat_map(|(point, step)| this.writes_of(point, &step.op)).collect();
        this
    }

    pub fn instruction(&self, point: Point) -> &'a Instruction {
        &self.function[point.block].instructions[point.index]
    }

    pub fn is_input(&self, local: LocalId) -> bool {
        self.function.params.contains(&local) || self.function.captures.contains(&local)
    }

    /// The operation that gives an operand its value, if there is only one.
    pub fn only_definition(&self, operand: &Operand) -> Option<&'a Op> {
        let Operand::Local(local) = *operand else { return None };
        match self.assignments[local.index()][..] {
            [point] if !self.is_input(local) => Some(&self.instruction(point).op),
            _ => None,
        }
    }

    /// The same, looking through copies and conversions.
    pub fn first_definition(&self, operand: &Operand) -> Option<&'a Op> {
        let earlier = |op: &&'a Op| match op {
            Op::Copy(from) | Op::Convert(from) | Op::Box(from) => self.only_definition(from),
            _ => None,
        };
        std::iter::successors(self.only_definition(operand), earlier).take(CHAIN_LIMIT).last()
    }

    /// The definitions of a local that reach a point, and whether its value at the entry does.
    pub fn reaching_definitions(&self, local: LocalId, at: Point) -> (Vec<Point>, bool) {
        let all = &self.assignments[local.index()];
        if all.len() + usize::from(self.is_input(local)) <= 1 {
            return (all.clone(), self.is_input(local));
        }
        let (points, entry) = self.reaching(at, &all.iter().map(|point| (*point, true)).collect::<Vec<_>>());
        (points, entry && self.is_input(local))
    }

    /// Walks back from `at` to the candidates, sorted by point, and past those that are not marked as final.
    /// Gives the ones that it met, and whether it got to the entry.
    pub fn reaching(&self, at: Point, candidates: &[(Point, bool)]) -> (Vec<Point>, bool) {
        let mut met = BTreeSet::new();
        let mut entry = false;
        let mut seen = vec![false; self.function.blocks.len()];
        let mut thrown = seen.clone();
        let mut pending = vec![at];
        'walk: while let Some(from) = pending.pop() {
            let earlier = &candidates[..candidates.partition_point(|(point, _)| *point < from)];
            for (point, is_final) in earlier.iter().rev().take_while(|(point, _)| point.block == from.block) {
                met.insert(*point);
                if *is_final {
                    continue 'walk;
                }
            }
            entry |= from.block == BlockId(0);
            for block in self.cfg.predecessors(from.block) {
                if self.function[block].handler == Some(from.block) {
                    // It may have thrown before any of its definitions, or after any.
                    met.extend(
                        candidates.iter().map(|(point, _)| *point).filter(|point| point.block == block),
                    );
                    if !std::mem::replace(&mut thrown[block.index()], true) {
                        pending.push(Point { block, index: 0 });
                    }
                } else if !std::mem::replace(&mut seen[block.index()], true) {
                    pending.push(Point::end_of(self.function, block));
                }
            }
        }
        (met.into_iter().collect(), entry)
    }

    /// The branches that make `chosen` the one of `rivals` that ran last.
    pub fn choosers(&self, chosen: BlockId, rivals: &[BlockId]) -> BTreeSet<BlockId> {
        let above = |block| self.dominators.dominators(Cfg::node(block)).into_iter().flatten();
        let common =
            above(chosen).find(|top| rivals.iter().all(|rival| above(*rival).any(|node| node == *top)));
        let mut found = BTreeSet::new();
        let mut pending = vec![chosen];
        while let Some(block) = pending.pop() {
            if Some(Cfg::node(block)) == common {
                continue;
            }
            for &branch in &self.controllers[block.index()] {
                if above(branch).any(|node| Some(node) == common) && found.insert(branch) {
                    pending.push(branch);
                }
            }
        }
        found
    }

    /// Whether what matters about a definition is that it ran, more than any value that it read.
    pub fn is_fixed_at(&self, point: Point) -> bool {
        let op = &self.instruction(point).op;
        let is_step = match op {
            Op::Copy(from) => self.is_step(from),
            _ => steps(op),
        };
        // A loop's own counter moves in every round, whatever the body decides.
        (is_step && !self.ends_round(point.block)) || self.is_fixed_op(op)
    }

    pub fn is_step(&self, operand: &Operand) -> bool {
        self.only_definition(operand).is_some_and(steps)
    }

    pub fn is_fixed(&self, operand: &Operand) -> bool {
        matches!(operand, Operand::Const(..))
            || self.only_definition(operand).is_some_and(|op| self.is_fixed_op(op))
    }

    fn is_fixed_op(&self, op: &Op) -> bool {
        let op = match op {
            Op::Copy(from) | Op::Convert(from) | Op::Box(from) => self.first_definition(from).unwrap_or(op),
            _ => op,
        };
        match op {
            Op::Copy(from) | Op::Convert(from) | Op::Box(from) => matches!(from, Operand::Const(..)),
            Op::Alloc | Op::MakeStruct(_) => true,
            Op::Call(call) => matches!(call.callee, Callee::Intrinsic(Intrinsic::NewError, _)),
            Op::Load(address) => {
                matches!(self.only_definition(address), Some(Op::GlobalAddress(global)) if self.is_sentinel(*global))
            }
            _ => false,
        }
    }

    /// A global error is compared with and returned like a constant.
    pub fn is_sentinel(&self, global: GlobalId) -> bool {
        self.program.types[self.program[global].ty].role == Some(Role::Error)
    }

    fn ends_round(&self, block: BlockId) -> bool {
        let next = self.function[block].terminator.successors();
        let mut above = self.dominators.dominators(Cfg::node(block)).into_iter().flatten();
        above.any(|node| next.iter().any(|next| Cfg::node(*next) == node))
    }

    /// For an operation that only selects a part of its first operand: that operand, and the way to the part.
    pub fn selection(&self, op: &'a Op) -> Option<(&'a Operand, Vec<Step<'a>>)> {
        let types = &self.program.types;
        let field = |ty: Option<TypeId>, index: u32| {
            Step::Field(
                ty.and_then(|ty| types.fields(ty).get(index as usize)).map_or("?", |field| &field.name),
            )
        };
        let through = |from: &Operand, rest: &[Step<'a>]| {
            join(if self.is_pointer(from) { &[Step::Deref] } else { &[] }, rest)
        };
        Some(match op {
            Op::Copy(from) | Op::Convert(from) | Op::Box(from) | Op::Unbox(from) => (from, Vec::new()),
            Op::Load(from) => (from, vec![Step::Deref]),
            Op::Field(from, index) => (from, vec![field(Some(self.function.type_of(from)), *index)]),
            Op::FieldAddress(from, index) => (
                from,
                vec![Step::Deref, field(types.element(self.function.type_of(from)), *index), Step::Address],
            ),
            Op::IndexAddress(from, _) => (from, through(from, &[Step::Element, Step::Address])),
            Op::Slice(from, ..) => (from, through(from, &[])),
            Op::Index(from, _) if *types.kind(self.function.type_of(from)) == Kind::Text => {
                (from, Vec::new())
            }
            Op::Index(from, _) | Op::MapGet(from, _) => (from, vec![Step::Element]),
            _ => return None,
        })
    }

    pub fn is_pointer(&self, operand: &Operand) -> bool {
        matches!(self.program.types.kind(self.function.type_of(operand)), Kind::Pointer(_))
    }

    /// Names an operand's value by where it was first taken from, so that two ways to one place agree.
    pub fn place<'b>(&self, mut operand: &'b Operand) -> Option<Place<'a>>
    where
        'a: 'b,
    {
        let mut path = Vec::new();
        for _ in 0..CHAIN_LIMIT {
            let definition = self.only_definition(operand);
            if let Some(Op::GlobalAddress(global)) = definition {
                return Some(Place { root: Root::Global(*global), path: join(&[Step::Address], &path) });
            }
            let Some((from, steps)) = definition.and_then(|op| self.selection(op)) else { break };
            (operand, path) = (from, join(&steps, &path));
        }
        match operand {
            Operand::Local(local) => Some(Place { root: Root::Local(*local), path }),
            Operand::Const(..) => None,
        }
    }

    fn writes_of(&self, point: Point, op: &'a Op) -> Vec<Write<'a>> {
        let write = |target: &Operand, steps: &[Step<'a>], source| {
            let Place { root, path } = self.place(target)?;
            Some(Write { point, place: Place { root, path: join(&path, steps) }, source })
        };
        let inside = |function: FunctionId, locals: &[LocalId], operands: &[Operand]| {
            let each = locals.iter().zip(operands);
            each.filter_map(|(local, operand)| write(operand, &[], Written::Inside(function, *local)))
                .collect()
        };
        let single = match op {
            Op::Store(address, value) => write(address, &[Step::Deref], Written::Value(value)),
            Op::MapSet(map, _, value) => write(map, &[Step::Element], Written::Value(value)),
            Op::CopyElements(slice, _) => write(slice, &[Step::Element], Written::Unknown),
            Op::Closure(function, captured, _) => {
                return inside(*function, &self.program[*function].captures, captured);
            }
            Op::Call(call) => match &call.callee {
                Callee::Function(function, _) => {
                    return inside(*function, &self.program[*function].params, &call.args);
                }
                Callee::Method(..)
                | Callee::Value(_)
                | Callee::External(_, Effect::Any)
                | Callee::Intrinsic(Intrinsic::ErrorAs, _) => {
                    let handed = call.args.iter().flat_map(|arg| match self.first_definition(arg) {
                        Some(Op::MakeList(packed)) => &packed[..],
                        _ => std::slice::from_ref(arg),
                    });
                    return handed
                        .filter(|arg| {
                            matches!(self.first_definition(arg), Some(Op::Alloc | Op::FieldAddress(..)))
                        })
                        .filter_map(|arg| write(arg, &[Step::Deref], Written::Unknown))
                        .collect();
                }
                _ => None,
            },
            _ => None,
        };
        single.into_iter().collect()
    }
}

/// Whether an operation moves a value on by a fixed step: a count, a flag, a toggle or a longer list.
fn steps(op: &Op) -> bool {
    matches!(
        op,
        Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Or | BinaryOp::Xor, _, Operand::Const(..))
            | Op::Unary(UnaryOp::Not, _)
            | Op::Append(..)
    )
}

pub fn points(function: &Function) -> impl Iterator<Item = (Point, &Instruction)> {
    function.block_ids().flat_map(move |block| {
        function[block]
            .instructions
            .iter()
            .enumerate()
            .map(move |(index, step)| (Point { block, index }, step))
    })
}
