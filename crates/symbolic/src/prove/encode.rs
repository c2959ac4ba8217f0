//! The condition under which control gets to each point of a function.

use std::collections::BTreeMap;

use ir::{BlockId, Edge, Function, FunctionId, Instruction, LocalId, Op, Path, PathEnd, Program, Terminator};
use rustc_hash::FxHashMap;

use super::loops::Loops;
use super::memory::{Home, Memory};
use crate::term::{Datum, Sort, Term, Terms};

/// Calls are followed this deep, into functions this small, until this many instructions have been encoded.
const MOST_DEPTH: u32 = 2;
const LARGEST_CALLEE: usize = 150;
const MOST_INLINED: usize = 3000;

pub struct Encoder<'p> {
    pub program: &'p Program,
    pub terms: Terms,
    /// The uninterpreted functions, by name.
    pub functions: FxHashMap<String, u32>,
    /// The number that stands for each text constant, and the reverse.
    pub texts: FxHashMap<&'p [u8], Term>,
    pub spellings: FxHashMap<Term, &'p [u8]>,
    pub homes: FxHashMap<Term, Home>,
    /// The classes that objects have been tested for.
    pub classes: Vec<ir::TypeId>,
    depth: u32,
    inlined: usize,
}

#[derive(Clone)]
pub struct State<'p> {
    pub function: &'p Function,
    /// Holds in every execution that gets here. Facts about values are part of it.
    pub reached: Term,
    /// `None` is any value.
    pub locals: Vec<Option<Term>>,
    pub memory: Memory<'p>,
    /// That the block at hand does not throw.
    completes: Term,
}

impl<'p> Encoder<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self {
            program,
            terms: Terms::default(),
            functions: FxHashMap::default(),
            texts: FxHashMap::default(),
            spellings: FxHashMap::default(),
            homes: FxHashMap::default(),
            classes: Vec::new(),
            depth: 0,
            inlined: 0,
        }
    }

    /// Parameters get their values at once, so that all ways through the function share them.
    fn entry(&mut self, function: &'p Function) -> State<'p> {
        let (reached, locals) = (self.terms.bool(true), vec![None; function.locals.len()]);
        let mut state = State { function, reached, locals, memory: Memory::default(), completes: reached };
        self.renew(&mut state, function.params.iter().chain(&function.captures));
        state
    }

    fn renew<'l>(&mut self, state: &mut State<'p>, locals: impl IntoIterator<Item = &'l LocalId>) {
        for local in locals {
            state.locals[local.index()] = Some(self.any(state.function[*local].ty));
        }
    }

    /// Makes the state at the head of a loop stand for every pass through it.
    fn enter_loop(&mut self, state: &mut State<'p>, loops: &Loops, block: BlockId) {
        if let Some(assigned) = loops.assigned.get(&block) {
            self.renew(state, assigned);
            state.memory.clear();
        }
    }

    /// The state after the block has thrown at any point of it. The given one goes on as if it does not.
    fn throw(&mut self, state: &mut State<'p>, block: BlockId) -> State<'p> {
        let mut thrown = State { memory: Memory::default(), ..state.clone() };
        self.renew(
            &mut thrown,
            state.function[block].instructions.iter().flat_map(|instruction| &instruction.targets),
        );
        // Ways that meet again must exclude each other.
        let throws = self.terms.variable(Datum::Bool(false), Sort::Bool);
        let completes = self.terms.not(throws);
        thrown.reached = self.terms.and(thrown.reached, throws);
        state.completes = completes;
        thrown
    }

    pub fn edge_conditions(&mut self, function: &'p Function) -> Option<BTreeMap<Edge, Term>> {
        let (entry, mut edges) = (self.entry(function), BTreeMap::new());
        self.walk(entry, &Loops::new(function)?, &mut edges);
        Some(edges)
    }

    /// Gives the state at each return, with the results in place of its locals.
    fn walk(&mut self, entry: State<'p>, loops: &Loops, edges: &mut BTreeMap<Edge, Term>) -> Vec<State<'p>> {
        let (function, mut returns) = (entry.function, Vec::new());
        let mut arriving: BTreeMap<BlockId, Vec<State<'p>>> = BTreeMap::from([(BlockId(0), vec![entry])]);
        let mut note = |terms: &mut Terms, edge, reached| {
            edges.entry(edge).and_modify(|known| *known = terms.or(*known, reached)).or_insert(reached);
        };
        for block in &loops.order {
            let Some(mut state) = arriving.remove(block).and_then(|states| self.join(states)) else {
                continue;
            };
            self.enter_loop(&mut state, loops, *block);
            if let Some(handler) = function[*block].handler {
                let thrown = self.throw(&mut state, *block);
                arriving.entry(handler).or_default().push(thrown);
            }
            for instruction in &function[*block].instructions {
                if let Op::Mark(site) = instruction.op {
                    note(&mut self.terms, Edge::new(site, true), state.reached);
                }
                self.step(&mut state, instruction);
            }
            let completes = std::mem::replace(&mut state.completes, self.terms.bool(true));
            self.assume(&mut state, completes);
            match &function[*block].terminator {
                Terminator::Jump(next) => arriving.entry(*next).or_default().push(state),
                Terminator::Branch { condition, site, then, otherwise } => {
                    let holds = self.operand(&mut state, condition);
                    for (next, taken, condition) in
                        [(then, true, holds), (otherwise, false, self.terms.not(holds))]
                    {
                        let reached = self.terms.and(state.reached, condition);
                        site.iter().for_each(|site| note(&mut self.terms, Edge::new(*site, taken), reached));
                        arriving.entry(*next).or_default().push(State { reached, ..state.clone() });
                    }
                }
                Terminator::Return(results) => {
                    state.locals =
                        results.iter().map(|result| Some(self.operand(&mut state, result))).collect();
                    returns.push(state);
                }
                Terminator::Panic(_) | Terminator::Stop => {}
            }
        }
        returns
    }

    fn join(&mut self, states: Vec<State<'p>>) -> Option<State<'p>> {
        states.into_iter().reduce(|mut joined, other| {
            for (ours, theirs) in joined.locals.iter_mut().zip(&other.locals) {
                let both = ours
                    .zip(*theirs)
                    .filter(|(ours, theirs)| self.terms.sort(*ours) == self.terms.sort(*theirs));
                *ours = both.map(|(ours, theirs)| self.terms.ite(other.reached, theirs, ours));
            }
            joined.memory.join(&other.memory, other.reached, &mut self.terms);
            joined.reached = self.terms.or(joined.reached, other.reached);
            joined
        })
    }

    /// The results of a call, if the callee is simple enough to follow.
    pub fn inline(
        &mut self,
        state: &mut State<'p>,
        callee: FunctionId,
        args: &[Term],
    ) -> Option<Vec<Option<Term>>> {
        let function = &self.program[callee];
        let size = function.instructions().count();
        let defers =
            function.recover.is_some() || function.instructions().any(|it| matches!(it.op, Op::Defer(_)));
        if self.depth == MOST_DEPTH
            || size > LARGEST_CALLEE
            || self.inlined + size > MOST_INLINED
            || defers
            || !function.type_params.is_empty()
        {
            return None;
        }
        let loops = Loops::new(function)?;
        let mut entry =
            State { reached: state.reached, memory: state.memory.clone(), ..self.entry(function) };
        for (param, arg) in function.params.iter().zip(args) {
            self.assign(&mut entry, *param, Some(*arg));
        }
        (self.depth, self.inlined) = (self.depth + 1, self.inlined + size);
        let returns = self.walk(entry, &loops, &mut BTreeMap::new());
        self.depth -= 1;
        let Some(end) = self.join(returns) else {
            state.reached = self.terms.bool(false);
            return Some(Vec::new());
        };
        (state.reached, state.memory) = (end.reached, end.memory);
        Some(end.locals)
    }

    pub fn path_condition(&mut self, function: &'p Function, path: &Path) -> Term {
        let (mut state, Some(loops)) = (self.entry(function), Loops::new(function)) else {
            return self.terms.bool(true);
        };
        self.inlined = 0;
        for (at, block) in path.blocks.iter().enumerate() {
            self.enter_loop(&mut state, &loops, *block);
            let next = path.blocks.get(at + 1);
            if next.is_some() && next == function[*block].handler.as_ref() {
                state = self.throw(&mut state, *block);
                continue;
            }
            for (index, instruction) in function[*block].instructions.iter().enumerate() {
                if let (
                    None,
                    PathEnd::Check { instruction: failing, .. },
                    Instruction { op: Op::Check(condition, _), .. },
                ) = (next, path.end, instruction)
                    && failing == index
                {
                    let passes = self.operand(&mut state, condition);
                    let fails = self.terms.not(passes);
                    return self.terms.and(state.reached, fails);
                }
                self.step(&mut state, instruction);
            }
            if let (Some(next), Terminator::Branch { condition, then, otherwise, .. }) =
                (next, &function[*block].terminator)
                && then != otherwise
            {
                let holds = self.operand(&mut state, condition);
                let taken = if next == then { holds } else { self.terms.not(holds) };
                self.assume(&mut state, taken);
            }
        }
        state.reached
    }

    pub fn assume(&mut self, state: &mut State<'p>, fact: Term) {
        state.reached = self.terms.and(state.reached, fact);
    }
}
