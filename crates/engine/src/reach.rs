//! Which functions a call may run, and which edges lead to a line.

use std::collections::{BTreeMap, BTreeSet};

use ir::{
    BlockId, Callee, Cfg, Edge, Function, FunctionId, GlobalId, Op, Program, SiteId, Terminator, TypeId,
};

/// A dynamic call is taken to reach the methods of its name only while there are this few.
const MOST_NAMESAKES: usize = 4;

/// The project's methods, by the name that a dynamic call gives.
struct Methods(BTreeMap<String, Vec<FunctionId>>);

impl Methods {
    fn new(program: &Program) -> Self {
        let mut methods: BTreeMap<String, Vec<FunctionId>> = BTreeMap::new();
        for id in program.function_ids().filter(|id| program[*id].kind == ir::FunctionKind::Method) {
            let key = &program[id].key;
            let start = key[..key.find('(').unwrap_or(key.len())].rfind('.').map_or(0, |dot| dot + 1);
            methods.entry(key[start..].to_owned()).or_default().push(id);
        }
        Self(methods)
    }

    fn targets(&self, program: &Program, caller: &Function, op: &Op) -> Vec<FunctionId> {
        match op {
            Op::Closure(function, ..) => vec![*function],
            Op::Call(call) | Op::Defer(call) => match &call.callee {
                Callee::Function(function, _) => vec![*function],
                Callee::Method(receiver, name) => self.answering(program, caller.type_of(receiver), name),
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    /// Too many namesakes are narrowed down to the receiver's relatives, and then to its ancestors.
    fn answering(&self, program: &Program, receiver: TypeId, name: &str) -> Vec<FunctionId> {
        let (types, mut found) = (&program.types, self.0.get(name).cloned().unwrap_or_default());
        let owner = |id: &FunctionId| program[*id].params.first().map(|this| program[*id][*this].ty);
        for with_subtypes in [true, false] {
            let is_related = |owner: TypeId| {
                types.implements(receiver, owner) || with_subtypes && types.implements(owner, receiver)
            };
            if types.nominal && found.len() > MOST_NAMESAKES {
                found.retain(|id| owner(id).is_some_and(is_related));
            }
        }
        if found.len() > MOST_NAMESAKES { Vec::new() } else { found }
    }
}

pub struct CallGraph {
    methods: Methods,
    callees: Vec<Vec<FunctionId>>,
    /// By function: the edges of its own sites.
    edges: Vec<Vec<Edge>>,
    /// The code that gives each global its first value.
    initializers: BTreeMap<GlobalId, BTreeSet<FunctionId>>,
}

impl CallGraph {
    pub fn new(program: &Program) -> Self {
        let methods = Methods::new(program);
        let callees = |function: &Function| {
            function.instructions().flat_map(|it| methods.targets(program, function, &it.op)).collect()
        };
        let mut edges = vec![Vec::new(); program.functions.len()];
        for (id, site) in (0..).map(SiteId).zip(&program.sites) {
            edges[site.function.index()].extend(site.edges(id));
        }
        let callees: Vec<Vec<FunctionId>> = program.functions.iter().map(callees).collect();
        let mut initializers: BTreeMap<GlobalId, BTreeSet<FunctionId>> = BTreeMap::new();
        for root in program.packages.iter().filter_map(|package| package.initializer) {
            let parts = callees[root.index()].iter().copied().filter(|part| edges[part.index()].is_empty());
            for part in std::iter::once(root).chain(parts) {
                for instruction in program[part].instructions() {
                    if let Op::GlobalAddress(global) = instruction.op {
                        initializers.entry(global).or_default().insert(part);
                    }
                }
            }
        }
        Self { methods, callees, edges, initializers }
    }

    /// The functions that one operation of the caller may run.
    pub fn targets(&self, program: &Program, caller: &Function, op: &Op) -> Vec<FunctionId> {
        self.methods.targets(program, caller, op)
    }

    pub fn initializers_of(&self, global: GlobalId) -> impl Iterator<Item = FunctionId> {
        self.initializers.get(&global).into_iter().flatten().copied()
    }

    pub fn edges_of(&self, function: FunctionId) -> &[Edge] {
        &self.edges[function.index()]
    }

    /// The function, then what it may run, nearest first.
    pub fn nearest(&self, function: FunctionId, most: usize) -> Vec<FunctionId> {
        let (mut found, mut seen, mut next) = (vec![function], BTreeSet::from([function]), 0);
        while let Some(caller) = found.get(next).filter(|_| found.len() < most) {
            let callees = &self.callees[caller.index()];
            found.extend(callees.iter().filter(|callee| seen.insert(**callee)));
            next += 1;
        }
        found.truncate(most);
        found
    }
}

/// The edges after any of which control gets to an instruction without deciding anything more.
pub fn guards(function: &Function, block: BlockId, instruction: usize) -> Vec<Edge> {
    let cfg = Cfg::new(function);
    let (mut guards, mut seen, mut pending) = (BTreeSet::new(), BTreeSet::new(), vec![(block, instruction)]);
    while let Some((block, end)) = pending.pop() {
        let mark = |instruction: &ir::Instruction| {
            if let Op::Mark(site) = instruction.op { Some(site) } else { None }
        };
        if let Some(site) = function[block].instructions[..end].iter().rev().find_map(mark) {
            guards.insert(Edge::new(site, true));
            continue;
        }
        // That a block ran does not mean that it threw.
        let leads_here = |before: &BlockId| function[*before].terminator.successors().contains(&block);
        for before in cfg.predecessors(block).filter(leads_here) {
            match function[before].terminator {
                Terminator::Branch { site: Some(site), then, otherwise, .. } => {
                    let ways = [(then, true), (otherwise, false)].into_iter();
                    guards.extend(
                        ways.filter(|(next, _)| *next == block).map(|(_, taken)| Edge::new(site, taken)),
                    );
                }
                _ if seen.insert(before) => pending.push((before, function[before].instructions.len())),
                _ => {}
            }
        }
    }
    guards.into_iter().collect()
}

/// The edges that lead to a site.
pub fn guards_of_site(program: &Program, site: SiteId) -> Vec<Edge> {
    let function = &program[program[site].function];
    let position = |id: BlockId| match function[id].terminator {
        Terminator::Branch { site: Some(own), .. } if own == site => {
            Some((id, function[id].instructions.len()))
        }
        _ => Some((
            id,
            function[id].instructions.iter().position(|it| matches!(it.op, Op::Mark(own) if own == site))?,
        )),
    };
    function
        .block_ids()
        .find_map(position)
        .map_or(Vec::new(), |(block, instruction)| guards(function, block, instruction))
}
