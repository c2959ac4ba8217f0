//! Which changed lines lie on a test's path.

use std::collections::BTreeSet;
use std::ops::Range;

use api::upkeep::{ChangedLine, PathFunction};
use ir::{Edge, FileId, FunctionId, FunctionKind, Program, Span};
use llm::tokens::tokens;

use super::binder::words;
use crate::reach::guards;
use crate::target::statements;

/// How many constants may stand between a changed one and the code that a test runs.
const MOST_STEPS: usize = 3;

pub struct Path<'a> {
    program: &'a Program,
    edges: &'a BTreeSet<Edge>,
    entered: BTreeSet<FunctionId>,
}

fn bytes(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

fn code(line: &str) -> Vec<&str> {
    let is_in_comment = line.trim_start().starts_with("* ");
    tokens(line).filter(|token| !token.is_gap() && !is_in_comment).map(|token| token.text).collect()
}

impl<'a> Path<'a> {
    pub fn new(program: &'a Program, edges: &'a BTreeSet<Edge>) -> Self {
        let entered = edges.iter().map(|edge| program[edge.site()].function).collect();
        Self { program, edges, entered }
    }

    pub fn functions(&self) -> Vec<PathFunction> {
        let declared: BTreeSet<FunctionId> =
            self.entered.iter().map(|id| self.program.outermost(*id)).collect();
        let functions = declared.into_iter().map(|id| &self.program[id]);
        let functions = functions.filter(|function| function.kind != FunctionKind::Initializer);
        functions
            .map(|it| PathFunction {
                name: it.name.clone(),
                path: self.program[it.file].path.clone(),
                line: it.span.line,
            })
            .collect()
    }

    pub fn has(&self, change: &ChangedLine) -> bool {
        let file = self.program.files.iter().position(|file| file.path == change.path);
        let Some(file) = file.map(|at| FileId(at as u32)).filter(|_| code(&change.old) != code(&change.new))
        else {
            return false;
        };
        let line = change.line as usize;
        self.runs(file, line).unwrap_or_else(|| self.reads(file, line))
    }

    /// `None` for a line outside all functions.
    fn runs(&self, file: FileId, line: usize) -> Option<bool> {
        let (program, text) = (self.program, &self.program[file].text);
        let start: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        let position = text.len() - text[start..].trim_start().len();
        let is_called =
            |id: FunctionId| matches!(program[id].kind, FunctionKind::Function | FunctionKind::Method);
        let holds = |span: Span| span.line as usize == line || bytes(span).contains(&position);
        let mut functions = program.function_ids().filter(|id| program[*id].file == file && is_called(*id));
        let function = functions.find(|id| holds(program[*id].span))?;
        if !self.entered.contains(&function) {
            return Some(false);
        }
        let around: Vec<_> = statements(program, file).filter(|(span, ..)| holds(*span)).collect();
        let innermost = around.iter().map(|(span, ..)| span.line).max();
        let mut nearest = around.iter().filter(|(span, ..)| Some(span.line) == innermost);
        Some(
            around.is_empty()
                || nearest.any(|(_, id, block, at)| {
                    guards(&program[*id], *block, *at).iter().any(|edge| self.edges.contains(edge))
                }),
        )
    }

    /// Whether the test runs a line that names what this one declares.
    fn reads(&self, file: FileId, line: usize) -> bool {
        let lines: Vec<&str> = self.program[file].text.lines().collect();
        let mut names: BTreeSet<&str> = self.declared(&lines, line).collect();
        for _ in 0..MOST_STEPS {
            let uses = (1..=lines.len()).filter(|at| words(lines[at - 1]).any(|word| names.contains(word)));
            let outside: Vec<usize> = uses.filter(|at| self.runs(file, *at).is_none()).collect();
            names.extend(outside.into_iter().flat_map(|at| self.declared(&lines, at)));
        }
        self.entered.iter().map(|id| &self.program[*id]).any(|function| {
            let text = &self.program[function.file].text;
            let start = function.span.start as usize;
            let mut uses = tokens(text.get(bytes(function.span)).unwrap_or_default());
            uses.any(|token| {
                token.is_word()
                    && names.contains(token.text)
                    && self.runs(function.file, api::line_at(text, start + token.start)) == Some(true)
            })
        })
    }

    /// The names that a line declares, or else the one above whose value it is part of.
    fn declared(&self, lines: &[&'a str], line: usize) -> impl Iterator<Item = &'a str> + use<'a> {
        let program = self.program;
        let is_known = |word: &&str| {
            let names =
                program.constants.iter().map(|it| &it.name).chain(program.globals.iter().map(|it| &it.name));
            names.into_iter().any(|name| name.rsplit('.').next() == Some(*word))
        };
        let names = |line: &&'a str| {
            let code = code(line);
            let head = code.split(|token| matches!(*token, "=" | "(" | ":" | "{")).next().unwrap_or_default();
            let known: Vec<&str> = head.iter().copied().filter(is_known).collect();
            match code.get(head.len()).copied() {
                Some("=") if known.is_empty() => head.last().map(|last| vec![*last]),
                Some(":") => None,
                _ => Some(known).filter(|known| !known.is_empty()),
            }
        };
        let above = lines.iter().take(line).rev().take_while(|line| !line.trim().is_empty());
        above.filter_map(names).next().unwrap_or_default().into_iter()
    }
}
