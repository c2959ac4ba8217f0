//! Lines that the user aims at.

use api::{Error, Result};
use ir::{BlockId, Edge, FileId, FunctionId, Op, Program, SiteId, Span};

use crate::reach::guards;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// Relative to the project's directory, with `/`.
    pub path: String,
    pub line: u32,
    /// One branch on the line, where the line itself is not what is wanted.
    pub branch: Option<Edge>,
}

pub struct Aim {
    pub target: Target,
    pub function: FunctionId,
    /// The statement that the line starts, if it starts one.
    pub statement: Option<Span>,
    /// Any one of these runs the line.
    pub edges: Vec<Edge>,
}

/// Every statement of a file, with its function, block and position.
pub fn statements(
    program: &Program,
    file: FileId,
) -> impl Iterator<Item = (Span, FunctionId, BlockId, usize)> {
    let functions = program.function_ids().filter(move |id| program[*id].file == file);
    functions.flat_map(move |id| {
        program[id].block_ids().flat_map(move |block| {
            let instructions = program[id][block].instructions.iter().enumerate();
            instructions
                .filter(|(_, it)| matches!(it.op, Op::Statement))
                .map(move |(at, it)| (it.span, id, block, at))
        })
    })
}

impl Aim {
    pub fn statement_by_edge(&self) -> impl Iterator<Item = (Edge, (FunctionId, Span))> {
        self.edges.iter().filter_map(|edge| Some((*edge, (self.function, self.statement?))))
    }

    pub fn new(program: &Program, target: &Target) -> Result<Self> {
        let Target { path, line, branch } = target;
        let file = program.files.iter().position(|file| file.path == *path).map(|index| FileId(index as u32));
        let file = file.ok_or_else(|| {
            Error::input(
                format!("{path} is not a source file of this build"),
                "give the path from the project's directory to a file that is not a test, and not excluded by a build constraint",
            )
        })?;
        let aim = |function, statement, edges| Self { target: target.clone(), function, statement, edges };
        if let Some(edge) = branch {
            return Ok(aim(program[edge.site()].function, None, vec![*edge]));
        }
        let on_line = || statements(program, file).filter(|(span, ..)| span.line == *line);
        if let Some((span, function, ..)) = on_line().min() {
            let copies =
                on_line().filter(|(other, owner, ..)| (other.start, *owner) == (span.start, function));
            return Ok(aim(
                function,
                Some(span),
                copies.flat_map(|(_, _, block, at)| guards(&program[function], block, at)).collect(),
            ));
        }
        // The head of a function or clause, or a later line of a long condition.
        let sites =
            (0..).map(SiteId).zip(&program.sites).filter(|(_, site)| program[site.function].file == file);
        if let Some((id, site)) =
            sites.filter(|(_, site)| site.span.line == *line).min_by_key(|(_, site)| site.span.start)
        {
            return Ok(aim(site.function, None, vec![Edge::new(id, true)]));
        }
        let next = statements(program, file)
            .map(|(span, ..)| span.line)
            .min_by_key(|other| (other < line, other.abs_diff(*line)));
        Err(Error::input(
            format!("{path}:{line} has no code to reach"),
            next.map_or("aim at a file that has functions".to_owned(), |next| {
                format!("aim at the first line of a statement, such as {path}:{next}")
            }),
        ))
    }
}
