//! What a capture covers, as `pathsmith traffic show` tells it. Only routes come from recorded values.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use api::Warning;
use ir::{Program, Site, SiteKind};
use schemars::JsonSchema;
use serde::Serialize;

use crate::distil::Calls;
use crate::http::{self, Request};
use crate::routing::Router;
use crate::wire::{Branch, Datum, Record, Tagged};
use crate::{Capture, Format, pool};

pub const VERSION: u32 = 1;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Survey {
    /// The version of this format.
    pub version: u32,
    pub files: Vec<FileSurvey>,
    pub functions: Vec<FunctionSurvey>,
    pub routes: Vec<RouteSurvey>,
    pub pool: PoolSurvey,
    /// For each kind of data, the fields in which it has been replaced.
    pub masked: BTreeMap<String, BTreeSet<String>>,
    /// How many records have not been masked.
    pub unmasked: u64,
    /// What masking finds in a sample of those.
    pub to_mask: BTreeMap<String, BTreeSet<String>>,
    /// What could not be read and, given a project, what is stale in a sample of the records.
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FileSurvey {
    pub name: String,
    pub format: Format,
    pub records: u64,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FunctionSurvey {
    pub package: String,
    pub function: String,
    pub records: u64,
    /// How many different paths they take.
    pub path_count: usize,
    /// The most frequent first. A path of which no record was kept is left out.
    pub paths: Vec<PathSurvey>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PathSurvey {
    pub records: u64,
    /// The function's own branches, in the order first taken: in the source's words, given a project.
    pub branches: Vec<String>,
    /// `returns`, `fails` with an error, or `throws`.
    pub end: &'static str,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct RouteSurvey {
    /// Such as `GET /orders/{id}`.
    pub route: String,
    pub records: u64,
    pub statuses: BTreeSet<u16>,
    /// Given a project, the handlers and request types that its requests are bound to.
    pub bound_to: BTreeSet<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PoolSurvey {
    pub fields: usize,
    pub values: usize,
}

impl Survey {
    /// The capture should have been masked since it was read, or routes may give something away.
    pub fn new(capture: &Capture, program: Option<&Program>) -> Self {
        let (census, pool) = (&capture.census, pool::gather(capture.sources()));
        let mut to_mask: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for (kind, fields) in capture.sources().iter().flat_map(|record| record.masked.iter().flatten()) {
            let is_new =
                |field: &&String| census.masked.get(kind).is_none_or(|known| !known.contains(*field));
            to_mask.entry(kind.clone()).or_default().extend(fields.iter().filter(is_new).cloned());
        }
        to_mask.retain(|_, fields| !fields.is_empty() && census.unmasked > 0);
        let file = |it: &crate::Reading| FileSurvey {
            name: it.name.clone(),
            format: it.format,
            records: it.records,
        };
        let sites = program.map(sites).unwrap_or_default();
        let (mut functions, mut routes) = (Vec::new(), Vec::new());
        for (package, of_package) in &census.functions {
            for (function, calls) in of_package {
                if package == http::PACKAGE {
                    routes.extend(survey_routes(capture, calls, program));
                    continue;
                }
                let sites = sites.get(&(package.as_str(), function.as_str())).map_or(&[][..], Vec::as_slice);
                let path = |(record, records)| PathSurvey {
                    records,
                    branches: branches(record, sites),
                    end: end(record),
                };
                functions.push(FunctionSurvey {
                    package: package.clone(),
                    function: function.clone(),
                    records: calls.records,
                    path_count: calls.paths.len(),
                    paths: examples(capture, calls).map(path).collect(),
                });
            }
        }
        Self {
            version: VERSION,
            files: capture.readings.iter().map(file).collect(),
            functions,
            routes,
            pool: PoolSurvey { fields: pool.len(), values: pool.values().map(Vec::len).sum() },
            masked: census.masked.clone(),
            unmasked: census.unmasked,
            to_mask,
            warnings: program.map_or_else(|| capture.reading_warnings(), |program| capture.warnings(program)),
        }
    }
}

/// A record of each path, with the number of calls that took the path.
fn examples<'c>(capture: &'c Capture, calls: &Calls) -> impl Iterator<Item = (&'c Record, u64)> {
    let mut paths: Vec<_> =
        calls.paths.values().filter_map(|it| Some((Reverse(it.records), it.example?))).collect();
    paths.sort_unstable();
    paths.into_iter().map(|(Reverse(records), example)| (&capture.records()[example], records))
}

/// Those of each function that has no overloads, since a record does not say which one it is of.
fn sites(program: &Program) -> BTreeMap<(&str, &str), Vec<&Site>> {
    let mut by_function: BTreeMap<_, BTreeMap<_, Vec<&Site>>> = BTreeMap::new();
    for site in &program.sites {
        let name =
            (program[program.package_of(site.function)].path.as_str(), program[site.function].name.as_str());
        by_function.entry(name).or_default().entry(site.function).or_default().push(site);
    }
    by_function.retain(|_, overloads| overloads.len() == 1);
    by_function.into_iter().map(|(name, only)| (name, only.into_values().flatten().collect())).collect()
}

fn branches(record: &Record, sites: &[&Site]) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let own = record.trace.iter().filter(|it| it.function.is_empty() && seen.insert((it.site, it.taken)));
    let words = |branch: &Branch| match sites.get(branch.site as usize) {
        Some(site) if matches!(site.kind, SiteKind::Entry | SiteKind::LoopExit) => None,
        Some(site) if site.kind == SiteKind::Condition || branch.taken => {
            Some(site.describe(branch.taken).to_owned())
        }
        _ => Some(format!("{}{}", if branch.taken { "" } else { "not " }, branch.site)),
    };
    own.filter_map(words).collect()
}

fn end(record: &Record) -> &'static str {
    match record.results.last().and_then(Datum::tagged) {
        _ if record.thrown.is_some() => "throws",
        Some(Tagged::Error { .. }) => "fails",
        _ => "returns",
    }
}

fn survey_routes(capture: &Capture, calls: &Calls, program: Option<&Program>) -> Vec<RouteSurvey> {
    let (mut routes, mut router) = (BTreeMap::<String, RouteSurvey>::new(), program.map(Router::new));
    for (record, records) in examples(capture, calls) {
        let Some(request) = Request::of(record) else { continue };
        let route = routes.entry(request.route()).or_default();
        route.records += records;
        let status = record.results.first().and_then(crate::scalar::integer);
        route.statuses.extend(status.and_then(|code| u16::try_from(code).ok()));
        route.bound_to.extend(router.iter_mut().flat_map(|router| router.destinations(&request)));
    }
    routes.into_iter().map(|(route, survey)| RouteSurvey { route, ..survey }).collect()
}
