//! Decides which statements of a function say nothing about its path.
//!
//! A mistake here costs a prompt some sense, and never a test its truth: every answer is run on the real code.

use std::collections::BTreeSet;

use api::{Extent, Outline, Statement, StatementKind};
use ir::{
    BlockId, Callee, Cfg, Fault, Flow, Function, FunctionId, Instruction, LocalId, Op, Operand, Program,
    SiteId, Terminator,
};

use super::excerpt::{Cut, holds};
use super::tokens::tokens_in;

/// How far calls are followed to see whether they write.
const CALL_DEPTH: u32 = 2;

pub struct Pruner<'a> {
    pub program: &'a Program,
    pub outline: &'a Outline,
    /// The text to prune: a function, or a declaration that holds some.
    pub extent: Extent,
}

impl<'a> Pruner<'a> {
    /// Drops logging and rewords printing, in the `inner` functions.
    /// A call of a function on the `route` to the target stays.
    pub fn quieten(&self, inner: &[FunctionId], route: &[FunctionId]) -> Vec<Cut> {
        let cut = |statement: &Statement| match statement.kind {
            StatementKind::Print => Some((statement.subject, "print")),
            StatementKind::Log => {
                let is_idle = |id: &FunctionId| self.only_logs(&self.program[*id], statement, route);
                inner.iter().all(is_idle).then_some((statement.extent, ""))
            }
            _ => None,
        };
        self.statements().filter_map(cut).collect()
    }

    fn only_logs(&self, function: &Function, statement: &Statement, route: &[FunctionId]) -> bool {
        let steps = within(function, statement.extent);
        let last_call = steps.iter().rposition(|step| matches!(step.op, Op::Call(_)));
        let matters = |(index, step): (usize, &&Instruction)| match self.callee(function, step) {
            Some(callee) => {
                route.contains(&callee) || Some(index) != last_call && self.may_write(callee, CALL_DEPTH)
            }
            None => matches!(step.op, Op::Receive(_)) || writes(step, &steps),
        };
        !decides(function, statement.extent) && !steps.iter().enumerate().any(matters)
    }

    fn may_write(&self, function: FunctionId, depth: u32) -> bool {
        let function = &self.program[function];
        let steps: Vec<_> = function.instructions().collect();
        steps.iter().any(|step| match self.callee(function, step) {
            Some(callee) => depth > 0 && self.may_write(callee, depth - 1),
            None => writes(step, &steps),
        })
    }

    fn callee(&self, function: &Function, step: &Instruction) -> Option<FunctionId> {
        let Op::Call(call) = &step.op else { return None };
        match &call.callee {
            Callee::Function(callee, _) => Some(*callee),
            Callee::Method(receiver, name) => {
                let key = self.program.types.method(function.type_of(receiver), name)?.function.as_ref()?;
                self.program.function_ids().find(|id| self.program[*id].key == *key)
            }
            _ => None,
        }
    }

    /// Drops the assignments that lead to no condition on the way to the target, and to no call or check there.
    /// With no target, results and writes to memory count too. `cuts` holds what has gone already.
    pub fn drop_assignments(&self, id: FunctionId, target: Option<SiteId>, cuts: &mut Vec<Cut>) {
        let function = &self.program[id];
        let is_candidate = |statement: &&Statement| {
            let steps = within(function, statement.extent);
            matches!(statement.kind, StatementKind::Assign | StatementKind::Declare)
                && !steps.is_empty()
                && !steps.iter().any(|step| acts(step))
                && !decides(function, statement.extent)
        };
        let mut candidates: Vec<_> = self.statements().filter(is_candidate).collect();
        let leading = leading_blocks(function, target);
        let is_cut = |step: &Instruction| {
            cuts.iter().any(|(cut, with)| with.is_empty() && holds(*cut, step.span.start))
        };
        let on_the_way: Vec<_> = leading
            .iter()
            .flat_map(|block| &function[*block].instructions)
            .filter(|step| !is_cut(step))
            .collect();
        let memory_matters = target.is_none() || on_the_way.iter().any(|step| acts(step));
        let handed_on = handed_on(&on_the_way, memory_matters);
        candidates.retain(|statement| {
            let steps: Vec<_> =
                on_the_way.iter().copied().filter(|it| holds(statement.extent, it.span.start)).collect();
            let is_handed_on = steps.iter().flat_map(|step| &step.targets).any(|it| handed_on.contains(it));
            !(is_handed_on || memory_matters && steps.iter().any(|step| writes(step, &steps)))
        });
        if candidates.is_empty() {
            return;
        }
        let sites: Vec<_> = leading.iter().flat_map(|block| sites_of(function, *block)).collect();
        let ends = if target.is_none() { &leading[..] } else { &[] };
        let Some(deciding) = Flow::new(self.program, id).assignments_behind(&sites, ends) else { return };
        candidates.retain(|statement| !deciding.iter().any(|span| holds(statement.extent, span.start)));
        // Backwards, so that a variable goes when its last reader has gone.
        for statement in candidates.into_iter().rev() {
            if statement.kind == StatementKind::Assign || !self.is_mentioned(function, statement, cuts) {
                cuts.push((statement.extent, ""));
            }
        }
    }

    /// Whether later text that is still shown names a variable that the statement declares.
    fn is_mentioned(&self, function: &Function, statement: &Statement, cuts: &[Cut]) -> bool {
        let text = &self.program[function.file].text;
        let words =
            |extent: Extent| tokens_in(text, extent.0 as usize..extent.1 as usize).filter(|it| it.is_word());
        let declared: Vec<_> = words(statement.subject).map(|token| token.text).collect();
        words((statement.extent.1, function.span.end)).any(|token| {
            declared.contains(&token.text) && !cuts.iter().any(|(cut, _)| holds(*cut, token.start as u32))
        })
    }

    fn statements(&self) -> impl Iterator<Item = &'a Statement> + use<'a> {
        let extent = self.extent;
        self.outline.statements.iter().filter(move |it| holds(extent, it.extent.0))
    }
}

fn within(function: &Function, extent: Extent) -> Vec<&Instruction> {
    function.instructions().filter(|step| holds(extent, step.span.start)).collect()
}

/// Whether a site lies in the extent.
fn decides(function: &Function, extent: Extent) -> bool {
    let branches = |block: &ir::Block| {
        matches!(block.terminator, Terminator::Branch { site: Some(_), .. })
            && holds(extent, block.span.start)
    };
    function.blocks.iter().any(branches)
        || within(function, extent).iter().any(|it| matches!(it.op, Op::Mark(_)))
}

/// The block's own sites, and those of the marks that it chooses between.
fn sites_of(function: &Function, block: BlockId) -> Vec<SiteId> {
    let mark = |step: &Instruction| if let Op::Mark(site) = step.op { Some(site) } else { None };
    let mut sites: Vec<_> = function[block].instructions.iter().filter_map(mark).collect();
    match function[block].terminator {
        Terminator::Branch { site: Some(site), .. } => sites.push(site),
        Terminator::Branch { then, .. } => sites.extend(function.leading_mark(then)),
        _ => {}
    }
    sites
}

/// Those from which control can get to the target; all if there is none.
fn leading_blocks(function: &Function, target: Option<SiteId>) -> Vec<BlockId> {
    let is_goal = |block: &BlockId| target.is_some_and(|site| sites_of(function, *block).contains(&site));
    let cfg = Cfg::new(function);
    let leads: Vec<_> = function.block_ids().filter(is_goal).map(|goal| cfg.reaching(goal)).collect();
    function
        .block_ids()
        .filter(|block| leads.is_empty() || leads.iter().any(|it| it[block.index()]))
        .collect()
}

/// Whether it does more than compute a value. Following a pointer is let pass, since nearly every statement does.
fn acts(step: &Instruction) -> bool {
    match &step.op {
        Op::Call(call) => !matches!(call.callee, Callee::Intrinsic(..)),
        Op::Check(_, fault) => *fault != Fault::NilPointer,
        op => matches!(op, Op::Defer(_) | Op::Closure(..) | Op::Opaque { .. } | Op::Receive(_) | Op::Recover),
    }
}

/// Whether it writes to memory that `steps` did not allocate.
fn writes(step: &Instruction, steps: &[&Instruction]) -> bool {
    let is_fresh =
        |local: &LocalId| steps.iter().any(|it| matches!(it.op, Op::Alloc) && it.targets.contains(local));
    match &step.op {
        Op::Store(Operand::Local(pointer), _) => !is_fresh(pointer),
        op => matches!(op, Op::Store(..) | Op::MapSet(..) | Op::MapDelete(..) | Op::CopyElements(..)),
    }
}

/// The locals whose values may end up in a call or a check. The data-flow graph has no nodes for those.
fn handed_on(steps: &[&Instruction], with_writes: bool) -> BTreeSet<LocalId> {
    let mut locals = BTreeSet::new();
    loop {
        let before = locals.len();
        for step in steps.iter().rev() {
            let is_write = with_writes && writes(step, &[]);
            if acts(step) || is_write || step.targets.iter().any(|target| locals.contains(target)) {
                let local = |operand| if let &Operand::Local(local) = operand { Some(local) } else { None };
                locals.extend(step.op.operands().into_iter().filter_map(local));
            }
        }
        if locals.len() == before {
            return locals;
        }
    }
}
