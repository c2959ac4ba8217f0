//! A function under construction: its body, and what is in scope.

use ir::{Block, BlockId, Builder, Function, FunctionId, LocalId, Op, Operand, Span, Terminator, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::tree::{NodeId, SymbolId, VariableId};

/// Stands for `this` among the variables.
pub const THIS: VariableId = VariableId::MAX;

#[derive(Default)]
pub struct Frame<'a> {
    pub id: FunctionId,
    pub body: Builder,
    /// Whether it gets sites and statements.
    pub probed: bool,
    pub is_lambda: bool,
    pub variables: FxHashMap<VariableId, LocalId>,
    /// The variables of enclosing functions, in the order of their first use.
    pub captures: Vec<VariableId>,
    /// The type that a returned value takes in the source, then the function's own, which may be its erasure.
    pub result: Option<(TypeId, TypeId)>,
    /// What a jump from the code at hand may leave, innermost last.
    pub enclosing: Vec<Enclosing<'a>>,
    /// The parameters of catch clauses.
    pub caught: FxHashSet<VariableId>,
    /// What the immutable objects that this function makes hold.
    pub contents: FxHashMap<LocalId, Operand>,
    /// In a constructor of an inner class.
    pub outer_object: Option<Operand>,
    pub closures: u32,
    pub helpers: u32,
}

#[derive(Clone)]
pub enum Enclosing<'a> {
    Target(Target<'a>),
    /// With the handler that is in force outside the statement that it belongs to.
    Cleanup(Cleanup, Option<BlockId>),
}

/// A statement that `break`, `continue` or `yield` can name.
#[derive(Clone, Default)]
pub struct Target<'a> {
    pub labels: Vec<&'a str>,
    pub after: BlockId,
    /// Where `continue` leads, in a loop.
    pub next: Option<BlockId>,
    /// Whether a `break` without a label leaves it.
    pub breakable: bool,
    /// Where a switch expression keeps its value.
    pub result: Option<LocalId>,
    /// The label by which a probed `break` gets past the mark at a loop's end.
    pub bypass: Option<String>,
}

#[derive(Clone)]
pub enum Cleanup {
    Finally(NodeId),
    Close(Operand, SymbolId),
}

impl Frame<'_> {
    pub fn new(id: FunctionId, span: Span, probed: bool) -> Self {
        Self { id, body: Builder::new(span), probed, ..Self::default() }
    }

    /// A temporary that holds the operation's result.
    pub fn define(&mut self, op: Op, ty: TypeId) -> LocalId {
        let local = self.body.local(None, ty);
        let is_present = match &op {
            Op::Alloc | Op::Closure(..) | Op::MakeMap | Op::MakeList(_) | Op::MakeSlice(..) => true,
            Op::Box(operand) | Op::Convert(operand) | Op::Copy(operand) => self.body.is_present(operand),
            _ => false,
        };
        self.body.emit(vec![local], op);
        if is_present {
            self.body.set_never_nil(local);
        }
        local
    }

    /// Moves the body into `function`, in source order, without the blocks that have no site and no statement
    /// and that nothing leads to.
    pub fn finish(mut self, function: &mut Function) {
        let is_source = |block: &Block| {
            matches!(block.terminator, Terminator::Branch { site: Some(_), .. })
                || block.instructions.iter().any(|it| matches!(it.op, Op::Mark(_) | Op::Statement))
        };
        let (blocks, started) = (self.body.blocks(), self.body.started());
        let mut is_kept = vec![false; blocks.len()];
        let mut pending: Vec<BlockId> =
            started.iter().copied().filter(|it| it.0 == 0 || is_source(&blocks[it.index()])).collect();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut is_kept[id.index()], true) {
                pending.extend(blocks[id.index()].successors());
            }
        }
        let kept: Vec<BlockId> = started.iter().copied().filter(|it| is_kept[it.index()]).collect();
        self.drop_unused_objects();
        function.captures = self.captures.iter().map(|variable| self.variables[variable]).collect();
        self.body.finish(&kept, function);
    }

    /// Many a string is made only for its text.
    fn drop_unused_objects(&mut self) {
        let mut unused: FxHashSet<LocalId> = self.contents.keys().copied().collect();
        for block in self.body.blocks() {
            let read = block.instructions.iter().flat_map(|instruction| match &instruction.op {
                Op::Store(_, value) => vec![value],
                op => op.operands(),
            });
            let leaving = match &block.terminator {
                Terminator::Return(values) => &values[..],
                Terminator::Panic(value) => std::slice::from_ref(value),
                _ => &[],
            };
            for operand in read.chain(leaving) {
                if let Operand::Local(local) = operand {
                    unused.remove(local);
                }
            }
        }
        self.body.retain_instructions(|instruction| match (&instruction.op, &instruction.targets[..]) {
            (Op::Alloc, [object]) | (Op::Store(Operand::Local(object), _), _) => !unused.contains(object),
            _ => true,
        });
    }
}
