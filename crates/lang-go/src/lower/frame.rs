//! A function under construction: its body, and what is in scope.

use ir::{BlockId, Builder, Function, FunctionId, LocalId, Op, Operand, Span, Terminator, TypeId};
use rustc_hash::FxHashMap;

use super::tree::{Jump, Variable, VariableId};
use crate::facts::Range;

#[derive(Default)]
pub(super) struct Frame<'a> {
    pub id: FunctionId,
    pub body: Builder,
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
        Self { id, body: Builder::new(span), ..Self::default() }
    }

    /// A temporary that holds the operation's result.
    pub fn define(&mut self, op: Op, ty: TypeId) -> LocalId {
        let local = self.body.local(None, ty);
        if matches!(op, Op::Alloc | Op::GlobalAddress(_) | Op::Closure(..) | Op::MakeMap) {
            self.body.set_never_nil(local);
        }
        self.body.emit(vec![local], op);
        local
    }

    /// Moves the body into `function`, with its blocks in source order and no empty ones that nothing reaches.
    pub fn finish(&mut self, function: &mut Function) {
        let body = std::mem::take(&mut self.body);
        let blocks = body.blocks();
        let mut entries = vec![0u32; blocks.len()];
        let successors = body.started().iter().flat_map(|it| blocks[it.index()].terminator.successors());
        for block in successors.chain([BlockId(0)]).chain(function.recover) {
            entries[block.index()] += 1;
        }
        let mut kept = Vec::new();
        for id in body.started() {
            let block = &blocks[id.index()];
            let has_site = matches!(block.terminator, Terminator::Branch { site: Some(_), .. });
            if entries[id.index()] == 0 && block.instructions.is_empty() && !has_site {
                block.terminator.successors().iter().for_each(|next| entries[next.index()] -= 1);
            } else {
                kept.push(*id);
            }
        }
        body.finish(&kept, function);
        function.captures = self.captures.iter().map(|variable| self.variables[&variable.id]).collect();
    }
}
