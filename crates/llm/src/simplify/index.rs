//! A project's outlines, with the ways from a symbol or a place to a declaration.

use std::collections::{BTreeMap, VecDeque};

use api::{Declaration, Extent, Outline, Project, Result, SymbolId};
use ir::{Call, Callee, FileId, FunctionId, Op, Program};
use rustc_hash::FxHashMap;

use super::excerpt::holds;

/// A file, and an index into its [`Outline::declarations`].
pub type DeclarationId = (FileId, u32);

pub struct Index<'a> {
    pub program: &'a Program,
    /// By [`FileId`]. Their lists are sorted.
    pub outlines: Vec<Outline>,
    pub declared: FxHashMap<SymbolId, DeclarationId>,
    /// By [`Declaration::serves`].
    pub servants: FxHashMap<SymbolId, Vec<DeclarationId>>,
    /// By [`FileId`].
    functions: Vec<Vec<FunctionId>>,
}

impl<'a> Index<'a> {
    pub fn new(project: &'a dyn Project) -> Result<Self> {
        let program = project.program();
        let (outlines, declared, servants) = Default::default();
        let mut index =
            Self { program, outlines, declared, servants, functions: vec![Vec::new(); program.files.len()] };
        for file in (0..program.files.len() as u32).map(FileId) {
            let mut outline = project.outline(file)?;
            outline.standard.sort_unstable();
            outline.uses.sort_unstable();
            outline.statements.sort_by_key(|statement| statement.extent);
            for (number, declaration) in (0..).zip(&outline.declarations) {
                index.declared.extend(declaration.declares.iter().map(|symbol| (*symbol, (file, number))));
                if let Some(served) = declaration.serves {
                    index.servants.entry(served).or_default().push((file, number));
                }
            }
            index.outlines.push(outline);
        }
        program.function_ids().for_each(|id| index.functions[program[id].file.index()].push(id));
        Ok(index)
    }

    pub fn declaration(&self, (file, number): DeclarationId) -> &Declaration {
        &self.outlines[file.index()].declarations[number as usize]
    }

    pub fn declarations(&self, file: FileId) -> impl Iterator<Item = (DeclarationId, &Declaration)> {
        (0..).map(move |number| (file, number)).zip(&self.outlines[file.index()].declarations)
    }

    pub fn parent(&self, id: DeclarationId) -> Option<DeclarationId> {
        Some((id.0, self.declaration(id).parent?))
    }

    /// The innermost one around a function.
    pub fn declaration_of(&self, function: FunctionId) -> Option<DeclarationId> {
        let function = &self.program[function];
        let around = self.declarations(function.file).filter(|(_, it)| holds(it.extent, function.span.start));
        around.last().map(|(id, _)| id)
    }

    pub fn functions_in(&self, file: FileId, extent: Extent) -> Vec<FunctionId> {
        let is_inside = |id: &FunctionId| holds(extent, self.program[*id].span.start);
        self.functions[file.index()].iter().copied().filter(is_inside).collect()
    }

    /// The symbols that are named, or whose constructor is called, at a position.
    pub fn used_at(&self, file: FileId, at: u32) -> impl Iterator<Item = SymbolId> {
        let uses = &self.outlines[file.index()].uses;
        uses[uses.partition_point(|it| it.0 < at)..].iter().take_while(move |it| it.0 == at).map(|it| it.1)
    }

    /// A shortest chain of direct calls, without its start; or only its end, where there is none.
    pub fn route(&self, from: FunctionId, to: FunctionId) -> Vec<FunctionId> {
        let (mut callers, mut pending) = (BTreeMap::new(), VecDeque::from([from]));
        while let Some(caller) = pending.pop_front().filter(|_| from != to && !callers.contains_key(&to)) {
            for step in self.program[caller].instructions() {
                if let Op::Call(Call { callee: Callee::Function(callee, _), .. })
                | Op::Defer(Call { callee: Callee::Function(callee, _), .. })
                | Op::Closure(callee, ..) = step.op
                    && !callers.contains_key(&callee)
                {
                    callers.insert(callee, caller);
                    pending.push_back(callee);
                }
            }
        }
        let backwards = std::iter::successors(Some(to), |function| callers.get(function).copied());
        backwards.take_while(|function| *function != from).collect()
    }
}
