//! Finds the branches that real traffic took, and that its masked values no longer take.

use std::collections::{BTreeMap, BTreeSet};

use api::Reason;
use ir::{Edge, FunctionId, Program, SiteId};
use traffic::Capture;
use traffic::wire::Record;

use crate::explore::Explorer;

/// How many fields a reason names.
const NAMED: usize = 4;

/// Blames masking where a masked record's trace went one way and every run has gone the other, unless
/// something besides the value, such as a missing seam, is known to stand in the way.
pub fn blame_masking(explorer: &mut Explorer, captures: &[Capture]) {
    let scope = explorer.workshop.scope;
    let package = &scope.program[scope.catalog.package].path;
    let records = captures.iter().flat_map(Capture::records).filter(|record| record.package == *package);
    let mut sites = None;
    let mut lost: BTreeMap<Edge, BTreeSet<&str>> = BTreeMap::new();
    for record in records.filter(|record| masked_inputs(record).next().is_some()) {
        let sites = sites.get_or_insert_with(|| sites_by_name(scope.program));
        let own = format!("{}.{}", record.package, record.function);
        for branch in &record.trace {
            let function = if branch.function.is_empty() { &own } else { &branch.function };
            // Overloads share a name.
            let meant =
                sites.get(function).into_iter().flatten().filter_map(|it| it.get(branch.site as usize));
            for edge in meant.map(|site| Edge::new(*site, branch.taken)) {
                lost.entry(edge).or_default().extend(masked_inputs(record));
            }
        }
    }
    for (edge, fields) in lost {
        let is_unexplained = matches!(explorer.obstacles.get(&edge), None | Some(Reason::UnmodelledCall(_)));
        if is_unexplained && !explorer.has_run(edge) && explorer.has_run(edge.opposite()) {
            let more = (fields.len() > NAMED).then_some("…");
            let named: Vec<_> = fields.into_iter().take(NAMED).chain(more).collect();
            explorer.obstacles.insert(edge, Reason::LostToMasking(named.join(", ")));
        }
    }
}

/// The masked fields, less those of what the call itself gave back.
fn masked_inputs(record: &Record) -> impl Iterator<Item = &str> {
    let fields = record.masked.iter().flat_map(BTreeMap::values).flatten().map(String::as_str);
    fields.filter(|field| !matches!(field.split('.').next(), Some("result" | "thrown")))
}

/// For each `package.Name`, the sites of each function so called, in the order that a trace counts them.
fn sites_by_name(program: &Program) -> BTreeMap<String, Vec<Vec<SiteId>>> {
    let mut by_function: BTreeMap<FunctionId, Vec<SiteId>> = BTreeMap::new();
    for (id, site) in (0..).zip(&program.sites) {
        by_function.entry(site.function).or_default().push(SiteId(id));
    }
    let mut by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (function, sites) in by_function {
        let package = &program[program.package_of(function)].path;
        by_name.entry(format!("{package}.{}", program[function].name)).or_default().push(sites);
    }
    by_name
}
