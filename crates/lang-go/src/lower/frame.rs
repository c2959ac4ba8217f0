//! A function under construction: its blocks, its locals and what is in scope.

use ir::{
    Block, BlockId, Function, FunctionId, Instruction, Local, LocalId, Op, Operand, Span, Terminator, TypeId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::tree::{Jump, Variable, VariableId};
use crate::facts::Range;

#[derive(Default)]
pub(super) struct Frame<'a> {
    pub id: FunctionId,
    pub locals: Vec<Local>,
    /// Where the next instruction stands in the source.
    pub span: Span,
    /// A package's initializer has no sites, and no spans either, since its code comes from several files.
    pub is_initializer: bool,
    /// Each variable's local, which points to its cell if it has one.
    pub variables: FxHashMap<VariableId, LocalId>,
    /// The variables of enclosing functions, in the order of their first use.
    pub captures: Vec<Variable<'a>>,
    pub returns: Returns<'a>,
    /// Whether a deferred call might stop a panic.
    pub may_recover: bool,
    /// The loops, switches and selects around the statement at hand, innermost last.
    pub enclosing: Vec<Enclosing<'a>>,
    /// Each label's block, in the order of their first mention.
    pub labels: Vec<(&'a str, BlockId)>,
    /// Set in the body of an iterator loop.
    pub iteration: Option<Iteration<'a>>,
    /// The values of the subexpressions that were evaluated ahead of the rest.
    pub hoisted: FxHashMap<Range, Operand>,
    pub closures: u32,
    pub wrappers: u32,
    blocks: Vec<Block>,
    /// The blocks in the order in which they were started.
    started: Vec<BlockId>,
    current: Option<BlockId>,
    /// Locals that are never nil, and those that the current block has checked.
    never_nil: FxHashSet<LocalId>,
    checked: Vec<LocalId>,
}

/// What a `return` statement does. The body of an iterator loop shares this with its function.
#[derive(Clone, Default)]
pub(super) struct Returns<'a> {
    pub function_start: u32,
    pub results: Vec<Variable<'a>>,
    pub defers: bool,
}

pub(super) struct Enclosing<'a> {
    pub label: Option<&'a str>,
    pub after: BlockId,
    /// Where `continue` leads; `None` for a switch or select.
    pub next: Option<BlockId>,
}

pub(super) struct Iteration<'a> {
    /// Gets a jump's position in `escapes`, counted from 1.
    pub exit: Variable<'a>,
    /// The jumps that lead out of the body, to be made once the iterator has returned.
    pub escapes: Vec<Jump<'a>>,
    pub defers: bool,
}

impl Frame<'_> {
    pub fn new(id: FunctionId, span: Span) -> Self {
        let mut frame = Self { id, span, ..Self::default() };
        frame.open_block();
        frame
    }

    pub fn local(&mut self, name: Option<&str>, ty: TypeId) -> LocalId {
        self.locals.push(Local { name: name.map(str::to_owned), ty });
        LocalId(self.locals.len() as u32 - 1)
    }

    pub fn block(&mut self) -> BlockId {
        self.blocks.push(Block {
            instructions: Vec::new(),
            terminator: Terminator::Stop,
            span: self.span,
            handler: None,
        });
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// Goes on in `block`. The current block, if it has not ended, jumps there.
    pub fn start(&mut self, block: BlockId) {
        self.jump(block);
        self.started.push(block);
        self.current = Some(block);
        self.checked.clear();
    }

    pub fn has_started(&self, block: BlockId) -> bool {
        self.started.contains(&block)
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
        if matches!(op, Op::Alloc | Op::GlobalAddress(_) | Op::Closure(..) | Op::MakeMap) {
            self.never_nil.insert(local);
        }
        self.emit(vec![local], op);
        local
    }

    /// Has the last instruction write `variable` in place of a temporary that nothing else reads.
    pub fn retarget(&mut self, temporary: LocalId, variable: LocalId) -> bool {
        let last = self.current.and_then(|block| self.blocks[block.index()].instructions.last_mut());
        let Some(last) = last.filter(|last| !last.targets.contains(&variable)) else { return false };
        let Some(target) = last.targets.iter_mut().find(|target| **target == temporary) else { return false };
        *target = variable;
        self.checked.retain(|local| *local != variable);
        true
    }

    /// The number of instructions in the current block.
    pub fn checkpoint(&mut self) -> usize {
        self.open_block().instructions.len()
    }

    /// Takes back the instructions since a checkpoint in the same block. There must be no check among them.
    pub fn roll_back(&mut self, checkpoint: usize) {
        self.open_block().instructions.truncate(checkpoint);
    }

    pub fn set_never_nil(&mut self, local: LocalId) {
        self.never_nil.insert(local);
    }

    /// Notes that the operand is not nil from here on, and tells whether that is news.
    pub fn learn_not_nil(&mut self, operand: &Operand) -> bool {
        let Operand::Local(local) = operand else { return true };
        self.open_block();
        let is_news = !self.never_nil.contains(local) && !self.checked.contains(local);
        self.checked.extend(is_news.then_some(*local));
        is_news
    }

    pub fn end(&mut self, terminator: Terminator) {
        let span = self.span;
        let block = self.open_block();
        (block.terminator, block.span) = (terminator, span);
        self.current = None;
    }

    pub fn jump(&mut self, to: BlockId) {
        if self.is_open() {
            self.end(Terminator::Jump(to));
        }
    }

    /// A branch with no site. Lowering goes on in the block for false.
    pub fn divert(&mut self, condition: Operand, then: BlockId) {
        let otherwise = self.block();
        self.end(Terminator::Branch { condition, site: None, then, otherwise });
        self.start(otherwise);
    }

    /// Moves the body into `function`, with its blocks in source order and no empty ones that nothing reaches.
    pub fn finish(&mut self, function: &mut Function) {
        let mut entries = vec![0u32; self.blocks.len()];
        let successors = self.started.iter().flat_map(|it| self.blocks[it.index()].terminator.successors());
        for block in successors.chain([BlockId(0)]).chain(function.recover) {
            entries[block.index()] += 1;
        }
        let mut numbers = vec![BlockId(0); self.blocks.len()];
        let mut unplaced: Vec<_> = std::mem::take(&mut self.blocks).into_iter().map(Some).collect();
        function.blocks.clear();
        for id in &self.started {
            let Some(mut block) = unplaced[id.index()].take() else { continue };
            let has_site = matches!(block.terminator, Terminator::Branch { site: Some(_), .. });
            if entries[id.index()] == 0 && block.instructions.is_empty() && !has_site {
                block.terminator.successors().iter().for_each(|next| entries[next.index()] -= 1);
            } else {
                numbers[id.index()] = BlockId(function.blocks.len() as u32);
                block.instructions.shrink_to_fit();
                function.blocks.push(block);
            }
        }
        let renumber = |block: &mut BlockId| *block = numbers[block.index()];
        for block in &mut function.blocks {
            match &mut block.terminator {
                Terminator::Jump(next) => renumber(next),
                Terminator::Branch { then, otherwise, .. } => {
                    [then, otherwise].into_iter().for_each(renumber)
                }
                Terminator::Return(_) | Terminator::Panic(_) | Terminator::Stop => {}
            }
        }
        function.recover.iter_mut().for_each(renumber);
        function.captures = self.captures.iter().map(|variable| self.variables[&variable.id]).collect();
        function.locals = std::mem::take(&mut self.locals);
    }
}
