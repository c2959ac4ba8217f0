//! Puts a function's body together, block by block.

use rustc_hash::FxHashSet;

use crate::{Block, BlockId, Function, Instruction, Local, LocalId, Op, Operand, Span, Terminator, TypeId};

/// A body under construction. It also knows which locals cannot be nil, so that they are not checked twice.
#[derive(Default)]
pub struct Builder {
    pub locals: Vec<Local>,
    /// Where the next instruction stands in the source.
    pub span: Span,
    /// What the blocks that start from now on throw to.
    pub handler: Option<BlockId>,
    blocks: Vec<Block>,
    started: Vec<BlockId>,
    current: Option<BlockId>,
    /// The blocks that some terminator leads to.
    entered: FxHashSet<BlockId>,
    /// Locals that are never nil, and those that the current block has checked.
    never_nil: FxHashSet<LocalId>,
    checked: Vec<LocalId>,
}

impl Builder {
    pub fn new(span: Span) -> Self {
        let mut builder = Self { span, ..Self::default() };
        builder.open_block();
        builder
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

    /// By [`BlockId`], started or not.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// In the order in which they were started, which is that of the source.
    pub fn started(&self) -> &[BlockId] {
        &self.started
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

    /// Has the last instruction run before all others.
    pub fn move_last_to_front(&mut self) {
        if let Some(last) = self.open_block().instructions.pop() {
            self.blocks[0].instructions.insert(0, last);
        }
    }

    pub fn retain_instructions(&mut self, is_kept: impl Fn(&Instruction) -> bool) {
        self.blocks.iter_mut().for_each(|block| block.instructions.retain(&is_kept));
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

    /// Notes that the operand is not nil from here on, and tells whether that is news.
    pub fn learn_not_nil(&mut self, operand: &Operand) -> bool {
        let Operand::Local(local) = operand else { return true };
        self.open_block();
        let is_news = !self.never_nil.contains(local) && !self.checked.contains(local);
        self.checked.extend(is_news.then_some(*local));
        is_news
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

    /// A branch with no site. Lowering goes on in the block for false.
    pub fn divert(&mut self, condition: Operand, then: BlockId) {
        let otherwise = self.block();
        self.end(Terminator::Branch { condition, site: None, then, otherwise });
        self.start(otherwise);
    }

    /// A branch with no site that leads to no mark, which an empty span tells.
    pub fn unprobed_branch(&mut self, condition: Operand, then: BlockId, otherwise: BlockId) {
        let span = self.span;
        self.span.end = span.start;
        self.end(Terminator::Branch { condition, site: None, then, otherwise });
        self.span = span;
    }

    /// Moves the locals into `function`, and the blocks of `kept`, numbered in that order. No kept block may lead
    /// to one that is not.
    pub fn finish(self, kept: &[BlockId], function: &mut Function) {
        let mut numbers = vec![BlockId(0); self.blocks.len()];
        let mut unplaced: Vec<_> = self.blocks.into_iter().map(Some).collect();
        function.blocks.clear();
        for id in kept {
            let Some(block) = unplaced[id.index()].take() else { continue };
            numbers[id.index()] = BlockId(function.blocks.len() as u32);
            function.blocks.push(block);
        }
        let renumber = |block: &mut BlockId| *block = numbers[block.index()];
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
        function.recover.iter_mut().for_each(renumber);
        function.locals = self.locals;
    }
}
