//! Which branches hang on calls that a test does not control. Nothing is run, so this is an estimate.

use std::collections::{BTreeMap, BTreeSet};

use api::{MissingLibrary, Project, Reason, Remedy};
use ir::{
    BlockId, Callee, Edge, Effect, Flow, Function, FunctionId, Instruction, Op, Origin, Program, SiteId,
    Terminator,
};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Obstacle {
    pub reason: Reason,
    pub remedy: Option<Remedy>,
}

pub struct Outside<'a> {
    project: &'a dyn Project,
    program: &'a Program,
    /// What a condition meets that depends on each library call.
    deciders: BTreeMap<Origin, Obstacle>,
    /// By function: for each missing library, a call in it or below it that no test gets past without that library.
    walls: Vec<BTreeMap<Remedy, String>>,
}

fn callee(instruction: &Instruction) -> Option<&Callee> {
    if let Op::Call(call) = &instruction.op { Some(&call.callee) } else { None }
}

impl<'a> Outside<'a> {
    pub fn new(project: &'a dyn Project) -> Self {
        let program = project.program();
        let mut outside = Self { project, program, deciders: BTreeMap::new(), walls: Vec::new() };
        let is_controlled = |callee: &Callee| {
            project.controls(callee) || program.patches.iter().any(|patch| patch.stands_for(callee))
        };
        let mut callers = vec![BTreeSet::new(); program.functions.len()];
        for id in program.function_ids() {
            let callees = || program[id].instructions().filter_map(callee);
            outside.walls.push(callees().filter_map(|callee| outside.wall(callee)).collect());
            for callee in callees() {
                match callee {
                    Callee::Function(function, _) => _ = callers[function.index()].insert(id),
                    Callee::External(name, effect) if !is_controlled(callee) => {
                        let obstacle = outside.decider(callee, name, *effect);
                        outside.deciders.extend(obstacle.map(|it| (Origin::of_call(name), it)));
                    }
                    _ => {}
                }
            }
        }
        let mut pending: Vec<FunctionId> = program.function_ids().collect();
        while let Some(function) = pending.pop() {
            for (remedy, call) in outside.walls[function.index()].clone() {
                for caller in &callers[function.index()] {
                    if !outside.walls[caller.index()].contains_key(&remedy) {
                        outside.walls[caller.index()].insert(remedy.clone(), call.clone());
                        pending.push(*caller);
                    }
                }
            }
        }
        outside
    }

    fn decider(&self, callee: &Callee, name: &str, effect: Effect) -> Option<Obstacle> {
        let (remedy, shown) = (self.project.remedy(callee), Origin::of_call(name).name);
        let reason = match effect {
            _ if remedy.is_some() => Reason::NoSeam(shown),
            Effect::Varies if !ir::is_setting(name) => Reason::Nondeterministic,
            Effect::Any => Reason::UnmodelledCall(shown),
            // The search mostly gets past a call that only computes.
            Effect::Varies | Effect::None | Effect::Observes => return None,
        };
        Some(Obstacle { reason, remedy })
    }

    /// A run gets past the clock or a random number, so those hold up only the branches that they decide.
    fn wall(&self, callee: &Callee) -> Option<(Remedy, String)> {
        let name = match callee {
            Callee::External(_, Effect::Varies) => return None,
            Callee::External(name, _) => Origin::of_call(name).name,
            Callee::Method(_, name) => format!("{name}()"),
            Callee::Function(function, _) => format!("{}()", self.program[*function].name),
            Callee::Value(_) | Callee::Intrinsic(..) => return None,
        };
        Some((self.project.remedy(callee)?, name))
    }

    /// What stands in the way of each of the edges that has anything there.
    pub fn obstacles(&self, edges: impl IntoIterator<Item = Edge>) -> BTreeMap<Edge, BTreeSet<Obstacle>> {
        let mut by_function: BTreeMap<FunctionId, Vec<Edge>> = BTreeMap::new();
        for edge in edges {
            by_function.entry(self.program[edge.site()].function).or_default().push(edge);
        }
        let mut found = BTreeMap::new();
        for (function, edges) in by_function {
            let flow = Flow::new(self.program, function);
            let walls: Vec<_> = (self.walls[function.index()].iter())
                .map(|(remedy, call)| (remedy, call, self.sites_before(&self.program[function], remedy)))
                .collect();
            for edge in edges {
                let origins = flow.origins_of_site(edge.site());
                let mut obstacles: BTreeSet<Obstacle> =
                    origins.iter().filter_map(|origin| self.deciders.get(origin)).cloned().collect();
                for (remedy, call, before) in &walls {
                    let is_named = obstacles.iter().any(|it| it.remedy.as_ref() == Some(*remedy));
                    if !is_named && !before.contains(&edge.site()) {
                        let reason = Reason::NoSeam((*call).clone());
                        obstacles.insert(Obstacle { reason, remedy: Some((*remedy).clone()) });
                    }
                }
                if !obstacles.is_empty() {
                    found.insert(edge, obstacles);
                }
            }
        }
        found
    }

    /// The sites that control can get to without a call that needs the library.
    fn sites_before(&self, function: &Function, remedy: &Remedy) -> BTreeSet<SiteId> {
        let stops = |instruction: &Instruction| match callee(instruction) {
            Some(Callee::Function(id, _)) if self.walls[id.index()].contains_key(remedy) => true,
            Some(callee) => self.wall(callee).is_some_and(|(needed, _)| needed == *remedy),
            None => false,
        };
        let (mut sites, mut seen, mut pending) = (BTreeSet::new(), BTreeSet::new(), vec![BlockId(0)]);
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            let block = &function[id];
            let wall = block.instructions.iter().position(stops);
            let passed = &block.instructions[..wall.unwrap_or(block.instructions.len())];
            sites.extend(
                passed.iter().filter_map(|it| if let Op::Mark(site) = it.op { Some(site) } else { None }),
            );
            if wall.is_none() {
                if let Terminator::Branch { site, .. } = block.terminator {
                    sites.extend(site);
                }
                pending.extend(block.successors());
            }
        }
        sites
    }

    /// Whether any call in the project would be controlled by a library that it lacks.
    pub fn has_remedies(&self) -> bool {
        self.walls.iter().any(|walls| !walls.is_empty())
            || self.deciders.values().any(|it| it.remedy.is_some())
    }
}

/// Counts the edges behind each library; those of most come first.
pub fn missing_libraries(obstacles: &BTreeMap<Edge, BTreeSet<Obstacle>>) -> Vec<MissingLibrary> {
    let mut edges: BTreeMap<&Remedy, BTreeSet<Edge>> = BTreeMap::new();
    for (edge, obstacles) in obstacles {
        for remedy in obstacles.iter().filter_map(|obstacle| obstacle.remedy.as_ref()) {
            edges.entry(remedy).or_default().insert(*edge);
        }
    }
    let count = |(remedy, edges): (&Remedy, BTreeSet<Edge>)| MissingLibrary {
        library: remedy.library.clone(),
        branches: edges.len(),
        advice: remedy.advice.clone(),
    };
    let mut libraries: Vec<MissingLibrary> = edges.into_iter().map(count).collect();
    libraries.sort_by_key(|library| std::cmp::Reverse(library.branches));
    libraries
}
