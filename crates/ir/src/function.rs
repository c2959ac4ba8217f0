//! Functions and their basic blocks.

use std::ops::Index;

use crate::{BlockId, Callee, FileId, FunctionId, Instruction, LocalId, Op, Operand, SiteId, Span, TypeId};

#[derive(Clone, Debug)]
pub struct Function {
    /// Unique and stable: `example.com/shop/cart.Cart.Add`, with `$1`, `$2`, … for closures.
    pub key: String,
    /// The key without its package: `Cart.Add`.
    pub name: String,
    pub kind: FunctionKind,
    pub file: FileId,
    pub span: Span,
    /// The function that a closure is written in; `None` for one in a global's initial value.
    pub parent: Option<FunctionId>,
    /// The [`crate::Kind::Parameter`] types in scope, in order. A closure repeats its parent's.
    pub type_params: Vec<TypeId>,
    /// A method's receiver comes first.
    pub params: Vec<LocalId>,
    /// A closure's locals that receive the operands of [`Op::Closure`].
    pub captures: Vec<LocalId>,
    pub results: Vec<TypeId>,
    pub locals: Vec<Local>,
    /// Execution starts at the first.
    pub blocks: Vec<Block>,
    /// Where execution resumes after a deferred call has recovered from a panic. It only returns.
    pub recover: Option<BlockId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Function,
    Method,
    Closure,
    /// The body of a loop over an iterator function, as a closure with no entry site.
    LoopBody,
    /// Runs before any test does, and cannot be called.
    Initializer,
    /// Made by the front end, such as a bound method. It has no sites and no statements.
    Synthetic,
}

#[derive(Clone, Debug)]
pub struct Local {
    /// The variable's name in the source, also for the pointer to its cell; `None` for a temporary.
    pub name: Option<String>,
    pub ty: TypeId,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub instructions: Vec<Instruction>,
    pub terminator: Terminator,
    /// The terminator's place in the source.
    pub span: Span,
    /// Where control goes if a check, a call or the terminator of this block panics. That block starts with
    /// [`Op::Recover`], which gives what was thrown.
    pub handler: Option<BlockId>,
}

#[derive(Clone, Debug)]
pub enum Terminator {
    Jump(BlockId),
    /// Without a site (type switches, selects, loops over collections), every way on from here meets an
    /// [`Op::Mark`] before it meets a statement, and `then` leads to its own mark by jumps alone. The
    /// exceptions need no mark, because the path so far decides them: a branch on [`Op::PLATFORM`], those
    /// that follow a [`FunctionKind::LoopBody`] which jumped out of its loop, and a package's initializer.
    /// Nor does a branch with an empty span, which stands for code that has no source to put a probe in.
    Branch {
        condition: Operand,
        site: Option<SiteId>,
        then: BlockId,
        otherwise: BlockId,
    },
    Return(Vec<Operand>),
    Panic(Operand),
    /// Control never gets past here: the process has exited, or blocks for ever.
    Stop,
}

impl Block {
    /// The position of the first check, or call of code that may throw.
    pub fn first_risk(&self) -> Option<usize> {
        self.instructions.iter().position(|instruction| match &instruction.op {
            Op::Call(call) => !matches!(call.callee, Callee::Intrinsic(..)),
            op => matches!(op, Op::Check(..) | Op::Opaque { .. }),
        })
    }

    /// With its handler.
    pub fn successors(&self) -> Vec<BlockId> {
        self.terminator.successors().into_iter().chain(self.handler).collect()
    }
}

impl Terminator {
    pub fn successors(&self) -> Vec<BlockId> {
        match self {
            Self::Jump(next) => vec![*next],
            Self::Branch { then, otherwise, .. } => vec![*then, *otherwise],
            Self::Return(_) | Self::Panic(_) | Self::Stop => Vec::new(),
        }
    }
}

impl Function {
    pub fn block_ids(&self) -> impl Iterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    /// Whether anything reads what the instruction gives.
    pub fn uses_result(&self, instruction: &Instruction) -> bool {
        instruction.targets.iter().copied().map(Operand::Local).any(|result| {
            let ends_with_it = |block: &Block| match &block.terminator {
                Terminator::Branch { condition, .. } => *condition == result,
                Terminator::Return(values) => values.contains(&result),
                Terminator::Panic(value) => *value == result,
                Terminator::Jump(_) | Terminator::Stop => false,
            };
            self.instructions().any(|it| it.op.operands().contains(&&result))
                || self.blocks.iter().any(ends_with_it)
        })
    }

    pub fn type_of(&self, operand: &Operand) -> TypeId {
        match operand {
            Operand::Local(local) => self[*local].ty,
            Operand::Const(_, ty) => *ty,
        }
    }

    /// The mark that control meets first from the start of `block`, if it gets there by jumps alone.
    pub fn leading_mark(&self, mut block: BlockId) -> Option<SiteId> {
        for _ in 0..self.blocks.len() {
            for instruction in &self[block].instructions {
                if let Op::Mark(site) = instruction.op {
                    return Some(site);
                }
            }
            let Terminator::Jump(next) = self[block].terminator else { break };
            block = next;
        }
        None
    }
}

impl Index<BlockId> for Function {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }
}

impl Index<LocalId> for Function {
    type Output = Local;

    fn index(&self, id: LocalId) -> &Local {
        &self.locals[id.index()]
    }
}
