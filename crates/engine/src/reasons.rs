//! Why an edge is still open.

use api::{Reason, Scope};
use ir::{Edge, FunctionId, FunctionKind, Kind, SiteKind};

use crate::explore::Explorer;
use crate::inputs::Makers;
use crate::reach::guards_of_site;

/// How far back the reason for code that never ran is looked for.
const MOST_DEPTH: u32 = 30;

pub fn reason(explorer: &Explorer, edge: Edge) -> Reason {
    let fallback = if explorer.out_of_time { Reason::OutOfBudget } else { Reason::SolverGaveUp };
    inherited(explorer, edge, MOST_DEPTH).unwrap_or(fallback)
}

/// What stood in the edge's way, or in the way of what leads to it.
fn inherited(explorer: &Explorer, edge: Edge, depth: u32) -> Option<Reason> {
    let (program, catalog) = (explorer.workshop.scope.program, explorer.workshop.scope.catalog);
    let (site, function) = (&program[edge.site()], program.outermost(program[edge.site()].function));
    let mut entry = explorer
        .workshop
        .analysis
        .calls
        .edges_of(site.function)
        .iter()
        .filter(|edge| program[edge.site()].kind == SiteKind::Entry);
    let is_literal = program[site.function].kind == FunctionKind::Closure;
    let is_uncalled = |entry: &Edge| {
        explorer.archive.of(*entry).is_empty()
            && explorer.obstacles.get(entry).is_none_or(|reason| matches!(reason, Reason::Crashes(_)))
    };
    if is_literal && entry.any(is_uncalled) && !explorer.out_of_time {
        return Some(Reason::NoSeam("a function literal that no test calls".to_owned()));
    }
    if let Some(obstacle) = explorer.obstacles.get(&edge) {
        return Some(match obstacle {
            Reason::Crashes(_) => unbuildable(explorer, edge).unwrap_or_else(|| obstacle.clone()),
            _ => obstacle.clone(),
        });
    }
    if site.kind == SiteKind::Entry {
        let uncallable = catalog
            .uncallable
            .get(&function)
            .filter(|_| !explorer.may_reach(edge))
            .map(|why| Reason::NoSeam(format!("{}: {why}", program[function].name)));
        return uncallable.or_else(|| unbuildable(explorer, edge));
    }
    if site.kind == SiteKind::Condition && explorer.has_run(edge.opposite()) {
        return None;
    }
    let guards = guards_of_site(program, edge.site());
    // A guard that ran, with the site not after it, ended in a crash.
    let guard = guards.iter().find(|guard| explorer.has_run(**guard)).or(guards.first())?;
    inherited(explorer, *guard, depth.checked_sub(1)?)
}

/// A parameter of the edge's function for which a test has no real value.
fn unbuildable(explorer: &Explorer, edge: Edge) -> Option<Reason> {
    let (scope, program) = (explorer.workshop.scope, explorer.workshop.scope.program);
    unbuildable_parameter(scope, &explorer.workshop.makers, program.outermost(program[edge.site()].function))
}

pub fn unbuildable_parameter(scope: Scope, makers: &Makers, function: FunctionId) -> Option<Reason> {
    let program = scope.program;
    let callable = scope.catalog.callables.iter().find(|callable| callable.function == Some(function))?;
    let has_no_values = |ty: &ir::TypeId| {
        let sources = makers.of(*ty);
        let inner = if let Kind::Pointer(inner) = program.types.kind(*ty) { *inner } else { *ty };
        let has_literals =
            scope.catalog.recipes.get(&inner).is_some_and(|recipe| match program.types.kind(inner) {
                Kind::Struct(fields) => fields.is_empty() || !recipe.fields.is_empty(),
                Kind::Interface => {
                    recipe.fakeable
                        || !recipe.implementations.is_empty()
                        || program.types[inner].role.is_some()
                }
                _ => true,
            });
        !has_literals
            && !scope.catalog.recipes.get(ty).is_some_and(|recipe| recipe.fakeable)
            && !program.models.shaped.contains(ty)
            && sources.constructors.is_empty()
            && sources.producers.is_empty()
            && sources.globals.is_empty()
    };
    let ty = callable.params.iter().map(|param| param.ty).find(has_no_values)?;
    Some(Reason::CannotBuild(program.types[ty].key.clone()))
}
