//! Lists a function's paths. One is feasible when a real run took it, and infeasible when that is proved.

use std::collections::{BTreeSet, VecDeque};
use std::time::Instant;

use api::{
    Case, DecidingInput, Depth, End, Feasibility, InputKind, ListedPath, Observation, PathCondition, PathEnd,
    PathListing, Project, Result,
};
use ir::{
    Edge, Flow, Function, FunctionId, Op, Operand, Origin, OriginKind, Path, Program, Role, SiteKind,
    Terminator,
};
use symbolic::{DecisionKind, Effort, Flip, Position, Solver};

use crate::Options;
use crate::explore::{Explorer, Lead};
use crate::select::minimise;
use crate::workshop::{Analysis, Workshop};

const LISTING_VERSION: u32 = 1;
const MOST_ROUNDS: usize = 4;
/// How many runs may be tried for each path that is listed.
const RUNS_FOR_A_PATH: usize = 12;

struct Witness {
    input: String,
    returns_error: bool,
}

pub fn list_paths(
    project: &dyn Project,
    function: FunctionId,
    limit: usize,
    options: &Options,
) -> Result<PathListing> {
    let (program, deadline) = (project.program(), Instant::now() + options.budget);
    let analysis = Analysis::for_run(program, options)?;
    let (paths, truncated) = ir::paths(&program[function], limit);
    let refuted = analysis.each(vec![()], |()| Ok(symbolic::refute(program, function, &paths))).remove(0)?;
    let harness = project.harness(program.package_of(function))?;
    let workshop = Workshop::new(&analysis, program, &*harness);
    let goals = analysis.calls.edges_of(function).iter().map(|edge| vec![*edge]).collect();
    let recorded = options
        .captures
        .iter()
        .flat_map(|capture| traffic::seeds(capture, program, harness.catalog()))
        .collect();
    let mut explorer = Explorer::new(&workshop, goals, true, recorded);
    for _ in 0..MOST_ROUNDS {
        explorer.round(deadline)?;
    }
    let hunt = Hunt { project, explorer: &explorer, function, paths: &paths, refuted: &refuted, deadline };
    let witnesses = analysis.each(vec![()], |()| hunt.witnesses()).remove(0)?;
    let flow = Flow::new(program, function);
    let listed = paths.iter().zip(witnesses).zip(&refuted);
    Ok(PathListing {
        version: LISTING_VERSION,
        function: program[function].name.clone(),
        path: program[program[function].file].path.clone(),
        line: program[function].span.line,
        paths: listed
            .map(|((path, witness), refuted)| describe(program, function, &flow, path, witness, *refuted))
            .collect(),
        truncated,
    })
}

struct Hunt<'a> {
    project: &'a dyn Project,
    explorer: &'a Explorer<'a>,
    function: FunctionId,
    paths: &'a [Path],
    refuted: &'a [bool],
    deadline: Instant,
}

impl Hunt<'_> {
    /// Flips the decisions of known runs, as long as that leads towards a path with no witness yet.
    fn witnesses(&self) -> Result<Vec<Option<Witness>>> {
        let (workshop, program) = (self.explorer.workshop, self.project.program());
        let mut witnesses: Vec<Option<Witness>> = self.paths.iter().map(|_| None).collect();
        let mut pending: VecDeque<Case> =
            self.explorer.cases_of(program.outermost(self.function)).cloned().collect();
        let mut seen = BTreeSet::new();
        workshop.with_bench(|bench| {
            for _ in 0..pending.len() + RUNS_FOR_A_PATH * self.paths.len() {
                let Some(case) = pending.pop_front().filter(|_| Instant::now() < self.deadline) else {
                    break;
                };
                let run = bench.run_one(&case, Depth::Full)?;
                let execution = symbolic::follow(workshop.scope, &workshop.analysis.links, &case, &run);
                let (edges, fault) = (
                    self.own_edges(&run, usize::MAX),
                    execution.fault.filter(|fault| fault.function == self.function),
                );
                let Some(mut factory) =
                    self.explorer.factory(&case).filter(|_| seen.insert((edges.clone(), fault)))
                else {
                    continue;
                };
                if let Some(index) = self
                    .paths
                    .iter()
                    .position(|path| path.edges == edges && self.ends_alike(path, &run, fault))
                {
                    let returns_error = run.effects.iter().any(api::Effects::has_failed);
                    if witnesses[index].is_none() {
                        let is_same = |_: &Case, other: &Observation| {
                            other.end == run.end && self.own_edges(other, usize::MAX) == edges
                        };
                        let lead = Lead { case: case.clone(), source: api::Source::Search, record: None };
                        // Two checks may fail with one message, so only a run that ends well is safe to change.
                        let shown = if fault.is_none() && run.end.is_testable() {
                            minimise(bench, &mut factory, &lead, &case, &is_same, None)?
                        } else {
                            lead.case
                        };
                        witnesses[index] = Some(Witness {
                            input: self.project.spell(workshop.scope.catalog, &shown),
                            returns_error,
                        });
                    }
                }
                let (decisions, mut solver) = (execution.decisions.clone(), Solver::new(execution));
                for (index, decision) in
                    decisions.iter().enumerate().filter(|(_, decision)| decision.kind != DecisionKind::Pin)
                {
                    let mut prefix = self.own_edges(&run, decision.step);
                    if let DecisionKind::Branch { other: Some(other), .. } = decision.kind
                        && prefix.last() == Some(&other.opposite())
                    {
                        prefix.pop();
                        prefix.push(other);
                    }
                    let is_check = matches!(decision.kind, DecisionKind::Check { passed: true, .. });
                    let is_wanted = |(at, path): (usize, &Path)| {
                        let fails_here = self.fails_at(path, decision.position) && path.edges == prefix;
                        witnesses[at].is_none()
                            && !self.refuted[at]
                            && if is_check { fails_here } else { path.edges.starts_with(&prefix) }
                    };
                    if self.paths.iter().enumerate().any(is_wanted)
                        && Instant::now() < self.deadline
                        && let Flip::Proposed(mut case) =
                            solver.flip(index, Effort::Full, &mut |ty, name| factory.present(ty, name))
                    {
                        factory.mend(&mut case);
                        pending.push_back(case);
                    }
                }
            }
            Ok(())
        })?;
        Ok(witnesses)
    }

    /// The function's own edges in the call under test, before a step of the trace.
    fn own_edges(&self, run: &Observation, end: usize) -> Vec<Edge> {
        let edges = run.edges().take(end).skip(run.call_start);
        edges.filter(|edge| self.project.program()[edge.site()].function == self.function).collect()
    }

    fn fails_at(&self, path: &Path, at: Position) -> bool {
        at.function == self.function
            && matches!(path.end, ir::PathEnd::Check { block, instruction, .. } if (block, instruction) == (at.block, at.instruction))
    }

    fn ends_alike(&self, path: &Path, run: &Observation, fault: Option<Position>) -> bool {
        let recovers = self.project.program()[self.function].recover.is_some();
        match (path.end, &run.end) {
            (ir::PathEnd::Return, End::Returned) => fault.is_none(),
            (ir::PathEnd::Panic, End::Panicked { deliberate: true, .. })
            | (ir::PathEnd::Stop, End::Exited) => true,
            (ir::PathEnd::Panic, End::Returned) => recovers && fault.is_none(),
            (ir::PathEnd::Check { .. }, End::Panicked { .. } | End::Returned) => {
                fault.is_some_and(|fault| self.fails_at(path, fault))
            }
            _ => false,
        }
    }
}

fn inputs(origins: Vec<Origin>) -> Vec<DecidingInput> {
    let kind = |kind| match kind {
        OriginKind::Parameter => InputKind::Parameter,
        OriginKind::ReceiverField => InputKind::ReceiverField,
        OriginKind::Global => InputKind::Global,
        OriginKind::Dependency => InputKind::Dependency,
        OriginKind::External => InputKind::External,
    };
    origins.into_iter().map(|origin| DecidingInput { kind: kind(origin.kind), name: origin.name }).collect()
}

/// Whether the path's last result is an error that is not plainly nil.
fn may_return_error(program: &Program, function: &Function, path: &Path) -> bool {
    let last = path.blocks.last().map(|block| &function[*block].terminator);
    let Some(Terminator::Return(results)) = last else { return false };
    let mut result =
        results.last().filter(|result| program.types[function.type_of(result)].role == Some(Role::Error));
    for instruction in path.blocks.iter().flat_map(|block| &function[*block].instructions).rev() {
        match (result, &instruction.op) {
            (Some(Operand::Local(local)), Op::Copy(source)) if instruction.targets == [*local] => {
                result = Some(source)
            }
            (Some(Operand::Local(local)), _) if instruction.targets.contains(local) => return true,
            _ => {}
        }
    }
    matches!(result, Some(Operand::Local(_)))
}

fn describe(
    program: &Program,
    id: FunctionId,
    flow: &Flow,
    path: &Path,
    witness: Option<Witness>,
    refuted: bool,
) -> ListedPath {
    let function = &program[id];
    let condition = |edge: &Edge| {
        let site = &program[edge.site()];
        let text = site.describe(edge.taken()).to_owned();
        (site.kind != SiteKind::Entry).then(|| PathCondition {
            line: site.span.line,
            text,
            inputs: inputs(flow.origins_of_site(edge.site())),
        })
    };
    let mut conditions: Vec<PathCondition> = path.edges.iter().filter_map(condition).collect();
    let mut span = path.blocks.last().map_or(function.span, |block| function[*block].span);
    let returns_error = witness
        .as_ref()
        .map_or_else(|| may_return_error(program, function, path), |witness| witness.returns_error);
    let end = match path.end {
        ir::PathEnd::Return if returns_error => PathEnd::Error,
        ir::PathEnd::Return => PathEnd::Return,
        ir::PathEnd::Panic => PathEnd::Panic,
        ir::PathEnd::Stop => PathEnd::Stop,
        ir::PathEnd::Check { block, instruction, fault } => {
            span = function[block].instructions[instruction].span;
            let inputs = inputs(flow.origins_of_check(block, instruction));
            conditions.push(PathCondition { line: span.line, text: fault.describe().to_owned(), inputs });
            PathEnd::Panic
        }
    };
    let deciding: BTreeSet<DecidingInput> =
        conditions.iter().flat_map(|condition| condition.inputs.clone()).collect();
    ListedPath {
        conditions,
        end,
        end_line: span.line,
        end_text: program.source(id, span).split_whitespace().collect::<Vec<_>>().join(" "),
        inputs: deciding.into_iter().collect(),
        feasibility: match witness {
            Some(Witness { input, .. }) => Feasibility::Feasible { input },
            None if refuted => Feasibility::Infeasible,
            None => Feasibility::Unknown,
        },
    }
}
