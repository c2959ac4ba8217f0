//! Proves that code cannot run, whatever a function is called with.
//!
//! The encoding allows every real execution, and usually more: loops and calls that are not followed have
//! arbitrary effects, text has any length, and pointers may alias. It assumes no data race, and no memory
//! reached under another type.

mod calls;
mod encode;
mod loops;
mod memory;
mod objects;
mod operations;
mod text;

use std::collections::BTreeSet;

use encode::Encoder;
use ir::{
    BlockId, Const, Edge, Function, FunctionId, Op, Operand, Path, Program, SiteKind, Span, Terminator,
};

use crate::smt::{Answer, Script, Session, Usage};
use crate::term::{Term, Terms};

/// Past this much work on one function, in Z3's units, the rest of its questions go unanswered.
const MOST_WORK: u64 = 8_000_000;
const MOST_TERMS: usize = 30_000;

#[derive(Debug, Default)]
pub struct Proof {
    pub edges: Vec<Edge>,
    pub statements: Vec<Span>,
}

/// Tries only the edges that `is_open` accepts.
pub fn prove(program: &Program, id: FunctionId, is_open: &dyn Fn(Edge) -> bool) -> Proof {
    let function = &program[id];
    let is_asked = |edge: &Edge| program[edge.site()].kind != SiteKind::Entry && is_open(*edge);
    let all: Vec<Edge> = function.block_ids().flat_map(|block| edges_in(function, block)).collect();
    let mut dead = BTreeSet::new();
    let mut encoder = Encoder::new(program);
    if all.iter().any(is_asked)
        && let Some(conditions) = encoder.edge_conditions(function)
    {
        let (edges, conditions): (Vec<Edge>, Vec<Term>) =
            conditions.into_iter().filter(|(edge, _)| is_asked(edge)).unzip();
        let impossible = impossible(&encoder.terms, &conditions);
        dead.extend(
            edges.into_iter().zip(impossible).filter(|(_, impossible)| *impossible).map(|(edge, _)| edge),
        );
    }
    let (live_edges, live_statements) = survivors(function, &dead);
    let statements = function.instructions().filter(|instruction| matches!(instruction.op, Op::Statement));
    Proof {
        edges: all.into_iter().filter(|edge| !live_edges.contains(edge)).collect(),
        statements: statements
            .map(|statement| statement.span)
            .filter(|span| !live_statements.contains(span))
            .collect(),
    }
}

/// For each path, whether no input takes it, however often its loops run.
pub fn refute(program: &Program, function: FunctionId, paths: &[Path]) -> Vec<bool> {
    let mut encoder = Encoder::new(program);
    let conditions: Vec<Term> =
        paths.iter().map(|path| encoder.path_condition(&program[function], path)).collect();
    impossible(&encoder.terms, &conditions)
}

fn impossible(terms: &Terms, conditions: &[Term]) -> Vec<bool> {
    let is_small = terms.support(conditions).len() <= MOST_TERMS;
    let needs_solver = is_small && conditions.iter().any(|condition| !terms.is_const(*condition));
    let session = needs_solver.then(|| Session::new(Script::new(terms, conditions, 0), &[], conditions));
    let limit = Usage::current().work + MOST_WORK;
    let decide = |(index, condition): (usize, &Term)| match &session {
        _ if terms.is_const(*condition) => !terms.value(*condition).as_bool(),
        Some(session) if Usage::current().work < limit => {
            matches!(session.check(&[index]), Answer::Unsatisfiable { .. })
        }
        _ => false,
    };
    conditions.iter().enumerate().map(decide).collect()
}

fn edges_in(function: &Function, block: BlockId) -> impl Iterator<Item = Edge> {
    let mark = |instruction: &ir::Instruction| {
        if let Op::Mark(site) = instruction.op { Some(Edge::new(site, true)) } else { None }
    };
    let site = if let Terminator::Branch { site, .. } = function[block].terminator { site } else { None };
    let outcomes = site.into_iter().flat_map(|site| [Edge::new(site, true), Edge::new(site, false)]);
    function[block].instructions.iter().filter_map(mark).chain(outcomes)
}

/// The edges and statements that control can get to without taking a dead edge.
fn survivors(function: &Function, dead: &BTreeSet<Edge>) -> (BTreeSet<Edge>, BTreeSet<Span>) {
    let (mut edges, mut statements) = (BTreeSet::new(), BTreeSet::new());
    let mut pending: Vec<BlockId> = function.block_ids().take(1).chain(function.recover).collect();
    let mut seen = BTreeSet::new();
    'blocks: while let Some(block) = pending.pop() {
        if !seen.insert(block) {
            continue;
        }
        pending.extend(function[block].handler);
        for instruction in &function[block].instructions {
            match instruction.op {
                Op::Mark(site) if dead.contains(&Edge::new(site, true)) => continue 'blocks,
                Op::Mark(site) => drop(edges.insert(Edge::new(site, true))),
                Op::Statement => drop(statements.insert(instruction.span)),
                _ => {}
            }
        }
        match &function[block].terminator {
            Terminator::Branch { site: Some(site), then, otherwise, .. } => {
                for (edge, next) in [(Edge::new(*site, true), then), (Edge::new(*site, false), otherwise)] {
                    if !dead.contains(&edge) {
                        edges.insert(edge);
                        pending.push(*next);
                    }
                }
            }
            Terminator::Branch {
                condition: Operand::Const(Const::Bool(holds), _), then, otherwise, ..
            } => {
                pending.push(if *holds { *then } else { *otherwise });
            }
            other => pending.extend(other.successors()),
        }
    }
    (edges, statements)
}
