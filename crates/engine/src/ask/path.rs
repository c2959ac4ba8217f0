//! The way to an edge, and where a run left it, in words that are fit to send.

use api::{End, Observation, Operands, Step};
use ir::{Edge, Program, SiteKind};
use llm::{Names, Simplifier};

use crate::explore::Explorer;
use crate::reach::guards_of_site;

const LONGEST_PATH: usize = 16;
const LAST_STEPS: usize = 4;
const LONGEST_MESSAGE: usize = 400;

pub struct Path<'a> {
    program: &'a Program,
    simplifier: &'a Simplifier<'a>,
    /// The target comes last.
    edges: Vec<Edge>,
}

pub fn message(names: &mut Names, text: &str) -> String {
    names.hide_message(&text.chars().take(LONGEST_MESSAGE).collect::<String>())
}

/// A number from a recording may identify someone, as a long one in a message may.
pub fn number(names: &mut Names, value: impl ToString, is_recorded: bool) -> String {
    if is_recorded { names.hide_message(&value.to_string()) } else { value.to_string() }
}

impl<'a> Path<'a> {
    /// Of several ways there, one that has been run.
    pub fn to(
        target: Edge,
        explorer: &Explorer,
        program: &'a Program,
        simplifier: &'a Simplifier<'a>,
    ) -> Self {
        let mut edges = vec![target];
        while edges.len() < LONGEST_PATH {
            let guards = guards_of_site(program, edges[0].site());
            let fresh =
                guards.into_iter().filter(|guard| edges.iter().all(|edge| edge.site() != guard.site()));
            let Some(guard) = fresh.min_by_key(|guard| (!explorer.has_run(*guard), *guard)) else { break };
            edges.insert(0, guard);
        }
        edges.retain(|edge| *edge == target || program[edge.site()].kind != SiteKind::Entry);
        Self { program, simplifier, edges }
    }

    pub fn conditions(&self, names: &mut Names) -> String {
        self.list(self.edges.iter().copied(), names)
    }

    pub fn list(&self, edges: impl IntoIterator<Item = Edge>, names: &mut Names) -> String {
        edges.into_iter().map(|edge| format!("- {}\n", self.words(edge, names))).collect()
    }

    fn words(&self, edge: Edge, names: &mut Names) -> String {
        let lead = match self.program[edge.site()].kind {
            SiteKind::Entry => return "the function or function literal is called".to_owned(),
            SiteKind::Condition => "",
            SiteKind::Arm => "this clause runs: ",
            SiteKind::LoopBody => "this loop's body runs: ",
            SiteKind::LoopExit => "this loop ends: ",
        };
        format!("{lead}`{}`", self.simplifier.condition(edge, names))
    }

    /// The step at which a run left the path for the last time.
    pub fn exit<'r>(&self, run: &'r Observation) -> Option<&'r Step> {
        let steps = run.trace.get(run.call_start..).unwrap_or_default();
        let is_taken = |edge: &Edge| steps.iter().any(|step| step.edge == *edge);
        let missed = &self.edges[self.edges.iter().rposition(is_taken).map_or(0, |last| last + 1)..];
        missed.iter().rev().find_map(|edge| steps.iter().rfind(|step| step.edge == edge.opposite()))
    }

    pub fn turn(&self, run: &Observation, is_recorded: bool, names: &mut Names) -> String {
        let steps = run.trace.get(run.call_start..).unwrap_or_default();
        let place = match self.exit(run) {
            Some(step) => {
                let (held, wanted) = (self.words(step.edge, names), self.words(step.edge.opposite(), names));
                let sides = step.operands.as_ref().map(|operands| sides(operands, is_recorded, names));
                format!("{held} held, where {wanted} is needed.{}", sides.unwrap_or_default())
            }
            None => {
                let last = steps[steps.len().saturating_sub(LAST_STEPS)..].iter().map(|step| step.edge);
                format!("The run did not get that far. It last met:\n{}", self.list(last, names))
            }
        };
        match &run.end {
            End::Returned => place,
            End::SetupFailed(cause) => format!("An input could not be built: {}", message(names, cause)),
            End::Panicked { message: cause, .. } | End::Crashed(cause) => {
                format!("{place}\nThen it failed with: {}", message(names, cause))
            }
            End::Hung | End::OutOfMemory => format!("{place}\nThen it ran out of time or memory."),
            End::Exited | End::Unsafe(_) => {
                format!("{place}\nThen it tried to exit, write, connect or start a process.")
            }
        }
    }
}

fn sides(operands: &Operands, is_recorded: bool, names: &mut Names) -> String {
    let [left, right] = match operands {
        Operands::Int(left, right) => [left, right].map(|side| number(names, side, is_recorded)),
        Operands::Float(left, right) => [left, right].map(|side| number(names, side, is_recorded)),
        Operands::Text(left, right) => [left, right].map(|side| format!("{:?}", names.hide_text(side))),
    };
    format!(" The two sides were {left} and {right}.")
}
