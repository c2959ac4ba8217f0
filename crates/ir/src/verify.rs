//! Checks that a program keeps the rules that the rest of Pathsmith relies on.

mod typing;

use crate::{
    BlockId, Callee, Function, FunctionId, FunctionKind, LocalId, Op, Operand, Program, SiteId, SiteKind,
    Terminator,
};

/// One line for each rule that is broken; none for a sound program.
pub fn verify(program: &Program) -> Vec<String> {
    let mut problems = Vec::new();
    let mut site_uses = vec![0; program.sites.len()];
    for id in program.function_ids() {
        let function = &program[id];
        let mut verifier =
            Verifier { program, id, function, problems: &mut problems, site_uses: &mut site_uses };
        // The other checks index by what this one has checked.
        if verifier.references() {
            verifier.types();
            verifier.sites();
            verifier.definitions();
        }
    }
    // The copies of a block that runs on every way out of another share their sites.
    let is_wrong = |uses: u32| uses == 0 || uses > 1 && !program.types.nominal;
    for (site, uses) in program.sites.iter().zip(site_uses).filter(|(_, uses)| is_wrong(*uses)) {
        problems.push(format!("the site `{}` on line {} is used {uses} times", site.text, site.span.line));
    }
    problems
}

struct Verifier<'a> {
    program: &'a Program,
    id: FunctionId,
    function: &'a Function,
    problems: &'a mut Vec<String>,
    site_uses: &'a mut [u32],
}

impl Verifier<'_> {
    fn report(&mut self, line: u32, problem: &str) {
        let file = self.program.files.get(self.function.file.index()).map_or("?", |file| &file.path);
        self.problems.push(format!("{file}:{line}: {}: {problem}", self.function.name));
    }

    /// Whether every id names something.
    fn references(&mut self) -> bool {
        let (program, function, before) = (self.program, self.function, self.problems.len());
        let is_local = |local: &LocalId| local.index() < function.locals.len();
        let is_block = |block: &BlockId| block.index() < function.blocks.len();
        let is_site = |site: &SiteId| site.index() < program.sites.len();
        if function.blocks.is_empty()
            || !function.recover.iter().all(is_block)
            || !function.params.iter().chain(&function.captures).all(is_local)
        {
            self.report(function.span.line, "it has no blocks, or its header names what does not exist");
        }
        for block in &function.blocks {
            for instruction in &block.instructions {
                let names_something = match &instruction.op {
                    Op::Mark(site) => is_site(site),
                    Op::GlobalAddress(global) => global.index() < program.globals.len(),
                    Op::Closure(id, ..) => id.index() < program.functions.len(),
                    Op::Call(call) | Op::Defer(call) => {
                        !matches!(call.callee, Callee::Function(id, _) if id.index() >= program.functions.len())
                    }
                    _ => true,
                };
                let read = locals(instruction.op.operands());
                if !names_something || !read.iter().chain(&instruction.targets).all(is_local) {
                    self.report(instruction.span.line, "an instruction names what does not exist");
                }
            }
            if !block.successors().iter().all(is_block)
                || !locals(operands(&block.terminator)).iter().all(is_local)
                || matches!(&block.terminator, Terminator::Branch { site: Some(site), .. } if !is_site(site))
            {
                self.report(block.span.line, "a terminator names what does not exist");
            }
        }
        self.problems.len() == before
    }

    fn types(&mut self) {
        let typing = typing::Typing { program: self.program, function: self.function };
        for block in &self.function.blocks {
            for instruction in block.instructions.iter().filter(|it| !typing.accepts(it)) {
                self.report(
                    instruction.span.line,
                    &format!("wrong types in {}", typing.describe(instruction)),
                );
            }
            let first = block.handler.map(|handler| self.function[handler].instructions.first());
            if first.is_some_and(|first| !first.is_some_and(|it| matches!(it.op, Op::Recover))) {
                self.report(block.span.line, "a handler does not start by recovering");
            }
            if !typing.accepts_terminator(&block.terminator) {
                self.report(block.span.line, &format!("wrong types in {:?}", block.terminator));
            }
        }
    }

    fn sites(&mut self) {
        let function = self.function;
        let has_entry =
            matches!(function.kind, FunctionKind::Function | FunctionKind::Method | FunctionKind::Closure);
        let first = function.blocks[0].instructions.first().map(|instruction| &instruction.op);
        let starts_well = match first {
            Some(Op::Mark(site)) => self.program[*site].kind == SiteKind::Entry || !has_entry,
            Some(Op::Opaque { .. }) => true,
            _ => !has_entry,
        };
        // A constructor's probe comes after its call of another.
        let is_entry = |op: &Op| matches!(op, Op::Mark(site) if self.program[*site].kind == SiteKind::Entry);
        if !(starts_well || self.program.types.nominal && function.instructions().any(|it| is_entry(&it.op)))
        {
            self.report(function.span.line, "it does not start with its entry site");
        }
        for block in &function.blocks {
            for instruction in &block.instructions {
                if let Op::Mark(site) = instruction.op {
                    self.site(site, false);
                }
            }
            match block.terminator {
                Terminator::Branch { site: Some(site), .. } => self.site(site, true),
                Terminator::Branch { then, .. }
                    if function.leading_mark(then).is_none()
                        && block.span.start < block.span.end
                        && !self.may_branch_unmarked() =>
                {
                    self.report(block.span.line, "a branch has neither a site nor a mark");
                }
                _ => {}
            }
        }
    }

    fn may_branch_unmarked(&self) -> bool {
        self.program.packages.iter().any(|package| package.initializer == Some(self.id))
            || self.function.instructions().any(|instruction| match instruction.op {
                Op::Opaque { reason, .. } => reason == Op::PLATFORM,
                Op::Closure(id, ..) => self.program[id].kind == FunctionKind::LoopBody,
                _ => false,
            })
    }

    fn site(&mut self, id: SiteId, is_branch: bool) {
        let site = &self.program[id];
        self.site_uses[id.index()] += 1;
        let fits = site.function == self.id
            && self.function.kind != FunctionKind::Synthetic
            && (site.kind == SiteKind::Condition) == is_branch
            && site.negated.is_empty() != is_branch
            && !site.text.contains('\n');
        if !fits {
            self.report(site.span.line, &format!("the site `{}` does not fit its use", site.text));
        }
    }

    /// No path from the entry reads a local that it has not written.
    fn definitions(&mut self) {
        let function = self.function;
        // For each local, the blocks that write it, and those that read it before they do.
        let mut writers = vec![Vec::new(); function.locals.len()];
        let mut readers = vec![Vec::new(); function.locals.len()];
        let mut predecessors = vec![Vec::new(); function.blocks.len()];
        for (index, block) in function.blocks.iter().enumerate() {
            let steps = block.instructions.iter().map(|it| (it.op.operands(), &it.targets[..]));
            for (read, written) in steps.chain([(operands(&block.terminator), &[][..])]) {
                for local in locals(read).iter().filter(|it| writers[it.index()].last() != Some(&index)) {
                    readers[local.index()].push(index);
                }
                written.iter().for_each(|local| writers[local.index()].push(index));
            }
            block.successors().iter().for_each(|next| predecessors[next.index()].push(index));
        }
        for local in function.params.iter().chain(&function.captures) {
            readers[local.index()].clear();
        }
        let mut visited = vec![usize::MAX; function.blocks.len()];
        for (local, mut pending) in readers.into_iter().enumerate() {
            writers[local].iter().for_each(|block| visited[*block] = local);
            while let Some(block) = pending.pop() {
                if block == 0 {
                    self.report(
                        function.span.line,
                        &format!("local {local} may be read before it is written"),
                    );
                    break;
                }
                let earlier = predecessors[block].iter();
                pending.extend(earlier.filter(|it| std::mem::replace(&mut visited[**it], local) != local));
            }
        }
    }
}

fn operands(terminator: &Terminator) -> Vec<&Operand> {
    match terminator {
        Terminator::Branch { condition: operand, .. } | Terminator::Panic(operand) => vec![operand],
        Terminator::Return(operands) => operands.iter().collect(),
        Terminator::Jump(_) | Terminator::Stop => Vec::new(),
    }
}

fn locals(operands: Vec<&Operand>) -> Vec<LocalId> {
    let local = |operand: &Operand| match operand {
        Operand::Local(local) => Some(*local),
        Operand::Const(..) => None,
    };
    operands.into_iter().filter_map(local).collect()
}
