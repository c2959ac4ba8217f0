//! Flips the decisions of real runs, and runs what the solver proposes.

use std::hash::{Hash, Hasher};

use api::{Depth, Reason, Result, Source};
use ir::{Fault, Program};
use rustc_hash::{FxHashMap, FxHasher};
use symbolic::{Cause, Decision, DecisionKind, Effort, Flip, Solver, Usage};

use super::archive::Lead;
use super::subject::Choice;
use super::turn::Turn;

/// A turn's allowance, in Z3's units of work. It grows with each stall.
const WORK: u64 = 1_500_000;
/// What interpreting one instruction, and one flip without Z3, count as.
const STEP_COST: u64 = 2;
const FLIP_COST: u64 = 1500;
/// In a loop, only the first and last few passes through a decision are flipped.
const PASSES: usize = 3;

/// The way that a decision went, or else the other way.
fn choice(decision: &Decision, reversed: bool) -> Choice {
    let kind = match decision.kind {
        DecisionKind::Branch { taken, .. } => DecisionKind::Branch { taken: taken != reversed, other: None },
        DecisionKind::Check { fault, passed } => DecisionKind::Check { fault, passed: passed != reversed },
        DecisionKind::Pin => DecisionKind::Pin,
    };
    (decision.position, kind)
}

fn reason(program: &Program, cause: Cause) -> Reason {
    match cause {
        Cause::Call(name) | Cause::Construct(name) => Reason::UnmodelledCall(name.to_owned()),
        Cause::Varies(name) | Cause::Ambient(name) => Reason::NoSeam(name.to_owned()),
        Cause::Global(global) => {
            Reason::NoSeam(format!("{}.{}", program[global].package, program[global].name))
        }
    }
}

impl Turn<'_, '_> {
    pub fn solve(&mut self) -> Result<()> {
        if self.stalls > 0 {
            let nearest = self.owned.iter().filter_map(|edge| self.memory.nearest.get(edge));
            let leads: Vec<Lead> = nearest.map(|(_, parent)| parent.lead.clone()).collect();
            leads.into_iter().for_each(|lead| self.memory.unsolved.push_front(lead));
        }
        let allowance = WORK * u64::from(1 + self.stalls.min(3)) / if self.owned.is_empty() { 4 } else { 1 };
        let (mut work, hazards) = (0, self.hazards);
        while work + Usage::current().work < allowance && self.hazards < hazards + 3 && !self.is_over() {
            let Some(lead) = self.memory.unsolved.pop_front() else { break };
            self.flip_all(&lead, &mut work, allowance)?;
        }
        Ok(())
    }

    fn flip_all(&mut self, lead: &Lead, work: &mut u64, allowance: u64) -> Result<()> {
        let (scope, run) = (self.workshop.scope, self.bench.run_one(&lead.case, Depth::Trace)?);
        let execution = symbolic::follow(scope, &self.workshop.analysis.links, &lead.case, &run);
        *work += 5000 + STEP_COST * u64::from(execution.steps);
        for (edge, cause) in execution.blocked.iter().filter(|(edge, _)| self.open.contains(edge)) {
            self.gains.obstacles.entry(*edge).or_insert_with(|| reason(scope.program, *cause));
        }
        self.move_times(lead, &execution.blocked)?;
        let decisions = execution.decisions.clone();
        self.memory.choices.extend(decisions.iter().map(|decision| choice(decision, false)));
        let last_miss = run.trace.iter().rposition(|step| {
            self.owned.contains(&step.edge.opposite()) && self.open.contains(&step.edge.opposite())
        });
        let mut solver = Solver::new(execution);
        let mut passes: FxHashMap<Choice, (usize, usize)> = FxHashMap::default();
        decisions.iter().for_each(|decision| passes.entry(choice(decision, true)).or_default().1 += 1);
        let mut path = FxHasher::default();
        let mut plans = Vec::new();
        for (index, decision) in decisions.iter().enumerate() {
            choice(decision, false).hash(&mut path);
            let (pass, count) = passes.entry(choice(decision, true)).or_default();
            *pass += 1;
            if *pass <= PASSES || *pass + PASSES > *count {
                plans.push((index, path.finish()));
            }
        }
        // Open edges come first, and the rest only while work remains.
        plans.sort_by_key(|(index, _)| !self.is_aimed(&decisions[*index]));
        for (index, path) in plans {
            let decision = &decisions[index];
            let is_spent =
                *work + Usage::current().work > allowance * if self.is_aimed(decision) { 4 } else { 1 };
            let leads_to_miss = last_miss.is_some_and(|miss| decision.step <= miss + 1);
            let Some(effort) = self.effort(decision, leads_to_miss).filter(|_| !is_spent && !self.is_over())
            else {
                continue;
            };
            if !self.is_aimed(decision) && solver.is_global(index) && !leads_to_miss
                || !self.memory.flipped.insert(path ^ effort as u64)
            {
                continue;
            }
            *self.memory.attempts.entry(choice(decision, true)).or_default() +=
                u32::from(effort > Effort::Quick || !self.is_aimed(decision));
            *work += FLIP_COST;
            self.factory.daring = 0.0;
            if let Flip::Proposed(mut case) =
                solver.flip(index, effort, &mut |ty, name| self.factory.present(ty, name))
            {
                self.factory.mend(&mut case);
                self.answer_calls(&mut case)?;
                self.attempt(vec![Lead { case, source: Source::Solver, record: lead.record.clone() }])?;
            }
        }
        Ok(())
    }

    /// Whether the decision's other way is an open edge, or gets past a crash.
    fn is_aimed(&self, decision: &Decision) -> bool {
        match decision.kind {
            DecisionKind::Branch { other, .. } => other.is_some_and(|edge| self.open.contains(&edge)),
            DecisionKind::Check { passed, .. } => !passed,
            DecisionKind::Pin => false,
        }
    }

    /// How hard to try a flip, if at all.
    fn effort(&self, decision: &Decision, leads_to_miss: bool) -> Option<Effort> {
        let wanted = choice(decision, true);
        let attempts = self.memory.attempts.get(&wanted).copied().unwrap_or(0);
        let within = |most: u32, effort| (attempts < most * (1 + self.stalls)).then_some(effort);
        let is_stuck = self.stalls > 0 && !self.owned.is_empty();
        match decision.kind {
            DecisionKind::Branch { other: Some(edge), .. } if self.open.contains(&edge) => {
                match self.owned.contains(&edge) {
                    true => within(6, if attempts % 3 == 2 { Effort::Insistent } else { Effort::Full })
                        .or(Some(Effort::Quick)),
                    false => Some(Effort::Quick),
                }
            }
            DecisionKind::Check { passed: false, .. } => within(3, Effort::Insistent),
            // Failing a check finds bugs, and is the only way into code that recovers.
            DecisionKind::Check { fault, .. } if !self.memory.choices.contains(&wanted) => {
                let is_about_nil = matches!(fault, Fault::NilPointer | Fault::NilMap);
                (attempts < 1 + self.stalls.min(1)).then_some(if is_stuck && !is_about_nil {
                    Effort::Full
                } else {
                    Effort::Quick
                })
            }
            DecisionKind::Check { .. } => None,
            DecisionKind::Branch { .. } if !self.memory.choices.contains(&wanted) => {
                within(2, if is_stuck { Effort::Full } else { Effort::Quick })
            }
            _ if is_stuck && leads_to_miss => {
                within(12, if self.stalls > 2 && attempts % 4 == 0 { Effort::Full } else { Effort::Quick })
            }
            _ => None,
        }
    }
}
