//! Ranks functions by their uncovered branches, and tells what blocks those. Only the existing tests are run.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use api::{Blocker, Progress, Project, Reason, Result, Scan, ScannedFunction, Scope};
use ir::{Edge, FunctionId, PackageId, Program};

use crate::inputs::Makers;
use crate::outside::{Obstacle, Outside, missing_libraries};
use crate::workshop::{Analysis, contained};
use crate::{Options, census, reasons};

const SCAN_VERSION: u32 = 1;
/// How many functions are looked through for those that a callable one leads to.
const MOST_CALLEES: usize = 200;

pub fn scan(project: &dyn Project, options: &Options, progress: &dyn Progress) -> Result<Scan> {
    let (program, analysis) = (project.program(), Analysis::for_run(project.program(), options)?);
    let mut functions: BTreeMap<FunctionId, Vec<Edge>> = BTreeMap::new();
    for edge in census::branches(program, &analysis, &[]).into_values().flatten() {
        functions.entry(program.outermost(program[edge.site()].function)).or_default().push(edge);
    }
    let packages: BTreeSet<PackageId> = functions.keys().map(|id| program.package_of(*id)).collect();
    progress.stage("measuring the existing tests");
    let (covered, unmeasured) = census::covered(project, &analysis, &Vec::from_iter(packages.clone()));

    progress.stage("looking for what blocks the other branches");
    let uncovered = |edges: &[Edge]| Vec::from_iter(edges.iter().copied().filter(|it| !covered.contains(it)));
    let mut obstacles = Outside::new(project).obstacles(functions.values().flat_map(|it| uncovered(it)));
    for package in packages {
        let own = || functions.keys().copied().filter(|id| program.package_of(*id) == package);
        let unusable = contained(|| out_of_reach(project, &analysis, package, own().collect()))
            .unwrap_or_else(|error| own().map(|id| (id, Reason::PackageFailed(error.to_string()))).collect());
        for (function, reason) in unusable {
            for edge in uncovered(&functions[&function]) {
                obstacles.entry(edge).or_default().insert(Obstacle { reason: reason.clone(), remedy: None });
            }
        }
    }

    let describe = |(function, edges): (&FunctionId, &Vec<Edge>)| {
        describe(program, *function, edges.len(), &uncovered(edges), &obstacles)
    };
    let mut listed: Vec<_> = functions.iter().map(describe).filter(|it| it.uncovered > 0).collect();
    listed.sort_by_cached_key(|it| (Reverse(it.uncovered), it.path.clone(), it.line));
    Ok(Scan {
        version: SCAN_VERSION,
        branches: functions.values().map(Vec::len).sum(),
        uncovered: listed.iter().map(|it| it.uncovered).sum(),
        blocked: obstacles.len(),
        functions: listed,
        missing_libraries: missing_libraries(&obstacles),
        warnings: [project.warnings(), unmeasured].concat(),
    })
}

/// The functions that no test can get into, and why.
fn out_of_reach(
    project: &dyn Project,
    analysis: &Analysis,
    package: PackageId,
    functions: Vec<FunctionId>,
) -> Result<Vec<(FunctionId, Reason)>> {
    let (program, catalog) = (project.program(), project.catalog(package)?);
    let scope = Scope { program, catalog: &catalog };
    let makers = Makers::new(scope, &analysis.calls);
    let unbuildable = |function: FunctionId| reasons::unbuildable_parameter(scope, &makers, function);
    let focal = catalog.callables.iter().filter(|it| it.focal).filter_map(|it| it.function);
    let reached: BTreeSet<FunctionId> = focal
        .filter(|function| unbuildable(*function).is_none())
        .flat_map(|function| analysis.calls.nearest(function, MOST_CALLEES))
        .collect();
    let reason = |function: FunctionId| {
        let uncallable = catalog.uncallable.get(&function).map(|why| Reason::NoSeam(why.clone()));
        Some((function, uncallable.or_else(|| unbuildable(function))?))
    };
    Ok(functions.into_iter().filter(|function| !reached.contains(function)).filter_map(reason).collect())
}

fn describe(
    program: &Program,
    id: FunctionId,
    branches: usize,
    uncovered: &[Edge],
    obstacles: &BTreeMap<Edge, BTreeSet<Obstacle>>,
) -> ScannedFunction {
    let blocked = || uncovered.iter().filter_map(|edge| obstacles.get(edge));
    let mut counts: BTreeMap<&Obstacle, usize> = BTreeMap::new();
    blocked().flatten().for_each(|obstacle| *counts.entry(obstacle).or_default() += 1);
    let blocker = |(obstacle, branches): (&Obstacle, usize)| Blocker {
        reason: obstacle.reason.clone(),
        branches,
        library: obstacle.remedy.as_ref().map(|remedy| remedy.library.clone()),
    };
    let mut blockers: Vec<Blocker> = counts.into_iter().map(blocker).collect();
    blockers.sort_by_key(|blocker| Reverse(blocker.branches));
    ScannedFunction {
        function: program[id].name.clone(),
        path: program[program[id].file].path.clone(),
        line: program[id].span.line,
        branches,
        uncovered: uncovered.len(),
        blocked: blocked().count(),
        blockers,
    }
}
