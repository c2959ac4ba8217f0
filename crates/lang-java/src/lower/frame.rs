//! A function under construction: its blocks, its locals and what is in scope.

use ir::{
    Block, BlockId, Function, FunctionId, Instruction, Local, LocalId, Op, Operand, Span, Terminator, TypeId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::tree::{NodeId, SymbolId, VariableId};

/// Stands for `this` among the variables.
pub const THIS: VariableId = VariableId::MAX;

#[derive(Default)]
pub struct Frame<'a> {
    pub id: FunctionId,
    pub locals: Vec<Local>,
    /// Where the next instruction stands in the source.
    pub span: Span,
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
    /// What the blocks that start from now on throw to.
    pub handler: Option<BlockId>,
    /// The parameters of catch clauses.
    pub caught: FxHashSet<VariableId>,
    /// What the immutable objects that this function makes hold.
    pub contents: FxHashMap<LocalId, Operand>,
    /// In a constructor of an inner class.
    pub outer_object: Option<Operand>,
    pub closures: u32,
    pub helpers: u32,
    blocks: Vec<Block>,
    /// The blocks in the order in which they were started.
    started: Vec<BlockId>,
    current: Option<BlockId>,
    /// The blocks that some terminator leads to.
    entered: FxHashSet<BlockId>,
    /// Locals that are never nil, and those that the current block has checked.
    never_nil: FxHashSet<LocalId>,
    checked: Vec<LocalId>,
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
        let mut frame = Self { id, span, probed, ..Self::default() };
        frame.open_block();
        frame
    }

    pub fn local(&mut self, name: Option<&str>, ty: TypeId) -> LocalId {
        self.locals.push(Local { name: name.map(str::to_owned), ty });
        LocalId(self.locals.len() as u32 - 1)
    }

    pub fn block(&mut self) -> BlockId {
        let span = self.span;
        self.blocks.push(Block {
            instructions: Vec::new(),
            terminator: Terminator::Stop,
            span,
            handler: None,
        });
        BlockId(self.blocks.len() as u32 - 1)
    }

    pub fn size(&self) -> usize {
        self.blocks.len()
    }

    /// Goes on in `block`. The current block, if it has not ended, jumps there.
    pub fn start(&mut self, block: BlockId) {
        self.jump(block);
        self.started.push(block);
        self.blocks[block.index()].handler = self.handler;
        self.current = Some(block);
        self.checked.clear();
    }

    /// Like [`Self::start`], unless nothing leads to the block.
    pub fn resume(&mut self, block: BlockId) {
        if self.is_open() || self.entered.contains(&block) {
            self.start(block);
        }
    }

    /// Has the code from here on throw to `handler`.
    pub fn throw_to(&mut self, handler: Option<BlockId>) {
        if std::mem::replace(&mut self.handler, handler) != handler && self.is_open() {
            let block = self.block();
            self.start(block);
        }
    }

    pub fn is_open(&self) -> bool {
        self.current.is_some()
    }

    /// Code after a terminator gets a block that nothing leads to.
    fn open_block(&mut self) -> &mut Block {
        let block = self.current.unwrap_or_else(|| {
            let block = self.block();
            self.start(block);
            block
        });
        &mut self.blocks[block.index()]
    }

    pub fn emit(&mut self, targets: Vec<LocalId>, op: Op) {
        self.checked.retain(|local| !targets.contains(local));
        let span = self.span;
        self.open_block().instructions.push(Instruction { targets, op, span });
    }

    /// A temporary that holds the operation's result.
    pub fn define(&mut self, op: Op, ty: TypeId) -> LocalId {
        let local = self.local(None, ty);
        let is_present = match &op {
            Op::Alloc | Op::Closure(..) | Op::MakeMap | Op::MakeList(_) | Op::MakeSlice(..) => true,
            Op::Box(operand) | Op::Convert(operand) | Op::Copy(operand) => self.is_present(operand),
            _ => false,
        };
        self.emit(vec![local], op);
        self.never_nil.extend(is_present.then_some(local));
        local
    }

    /// Has the last instruction run before all others.
    pub fn move_last_to_front(&mut self) {
        if let Some(last) = self.open_block().instructions.pop() {
            self.blocks[0].instructions.insert(0, last);
        }
    }

    pub fn set_never_nil(&mut self, local: LocalId) {
        self.never_nil.insert(local);
    }

    pub fn is_present(&self, operand: &Operand) -> bool {
        matches!(operand, Operand::Local(it) if self.never_nil.contains(it) || self.checked.contains(it))
    }

    pub fn set_checked(&mut self, operand: &Operand) {
        if let Operand::Local(local) = operand {
            self.checked.push(*local);
        }
    }

    pub fn end(&mut self, terminator: Terminator) {
        self.entered.extend(terminator.successors());
        let span = self.span;
        let block = self.open_block();
        (block.terminator, block.span) = (terminator, span);
        self.current = None;
        self.checked.clear();
    }

    pub fn jump(&mut self, to: BlockId) {
        if self.is_open() {
            self.end(Terminator::Jump(to));
        }
    }

    /// A branch with no site that leads to no mark, which an empty span tells.
    pub fn unprobed_branch(&mut self, condition: Operand, then: BlockId, otherwise: BlockId) {
        let span = self.span;
        self.span.end = span.start;
        self.end(Terminator::Branch { condition, site: None, then, otherwise });
        self.span = span;
    }

    /// Moves the body into `function`, in source order, without the blocks that have no site and no statement
    /// and that nothing leads to.
    pub fn finish(mut self, function: &mut Function) {
        let is_source = |block: &Block| {
            matches!(block.terminator, Terminator::Branch { site: Some(_), .. })
                || block.instructions.iter().any(|it| matches!(it.op, Op::Mark(_) | Op::Statement))
        };
        let mut kept = vec![false; self.blocks.len()];
        let mut pending: Vec<BlockId> = self
            .started
            .iter()
            .copied()
            .filter(|it| it.0 == 0 || is_source(&self.blocks[it.index()]))
            .collect();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut kept[id.index()], true) {
                let block = &self.blocks[id.index()];
                pending.extend(block.terminator.successors().into_iter().chain(block.handler));
            }
        }
        self.drop_unused_objects();
        self.started.retain(|it| kept[it.index()]);
        let mut numbers = vec![BlockId(0); self.blocks.len()];
        self.started.iter().zip(0..).for_each(|(id, number)| numbers[id.index()] = BlockId(number));
        let renumber = |block: &mut BlockId| *block = numbers[block.index()];
        let mut unplaced: Vec<_> = self.blocks.into_iter().map(Some).collect();
        function.blocks = self.started.iter().filter_map(|id| unplaced[id.index()].take()).collect();
        for block in &mut function.blocks {
            block.instructions.shrink_to_fit();
            block.handler.iter_mut().for_each(renumber);
            match &mut block.terminator {
                Terminator::Jump(next) => renumber(next),
                Terminator::Branch { then, otherwise, .. } => {
                    [then, otherwise].into_iter().for_each(renumber)
                }
                Terminator::Return(_) | Terminator::Panic(_) | Terminator::Stop => {}
            }
        }
        function.captures = self.captures.iter().map(|variable| self.variables[variable]).collect();
        function.locals = self.locals;
    }

    /// Many a string is made only for its text.
    fn drop_unused_objects(&mut self) {
        let mut unused: FxHashSet<LocalId> = self.contents.keys().copied().collect();
        for block in &self.blocks {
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
        for block in &mut self.blocks {
            block.instructions.retain(|instruction| match (&instruction.op, &instruction.targets[..]) {
                (Op::Alloc, [object]) | (Op::Store(Operand::Local(object), _), _) => !unused.contains(object),
                _ => true,
            });
        }
    }
}
