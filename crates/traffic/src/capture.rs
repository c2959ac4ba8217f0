//! A capture in memory, and what it means for a program.

use std::collections::{BTreeMap, BTreeSet};

use api::{Case, Catalog, Param, Warning};
use ir::{Function, FunctionKind, Program};

use crate::bind::Binder;
use crate::stale::{Loss, Losses};
use crate::wire::Record;

/// How many broken records are reported one by one.
const REPORTED: usize = 5;

#[derive(Clone, Debug)]
pub struct Capture {
    pub(crate) name: String,
    pub(crate) records: Vec<Record>,
    /// The place and the problem of each of the first broken records.
    pub(crate) skipped: Vec<(String, String)>,
    more_skipped: usize,
}

impl Capture {
    pub(crate) fn empty(name: &str) -> Self {
        Self { name: name.to_owned(), records: Vec::new(), skipped: Vec::new(), more_skipped: 0 }
    }

    pub(crate) fn skip(&mut self, place: impl Fn(&str) -> String, problem: String) {
        match self.skipped.len() {
            REPORTED => self.more_skipped += 1,
            _ => self.skipped.push((place(&self.name), problem)),
        }
    }

    pub fn records(&self) -> &[Record] {
        &self.records
    }

    pub fn records_mut(&mut self) -> &mut [Record] {
        &mut self.records
    }

    /// The records that could not be read, and the parts of the others that no longer fit the program.
    pub fn warnings(&self, program: &Program) -> Vec<Warning> {
        let broken = self.skipped.iter().map(|(place, problem)| Warning {
            subject: place.clone(),
            message: format!("skipped: {problem}"),
        });
        let more = (self.more_skipped > 0).then(|| format!("skipped {} more", self.more_skipped));
        let losses = self.losses(program);
        let whole = |message| Warning { subject: self.name.clone(), message };
        broken.chain(more.into_iter().chain(losses.messages()).map(whole)).collect()
    }

    fn losses(&self, program: &Program) -> Losses {
        let packages: BTreeSet<_> = program.packages.iter().map(|package| &package.path).collect();
        let mut overloads: BTreeMap<_, Vec<&Function>> = BTreeMap::new();
        for function in &program.functions {
            overloads
                .entry((&program[program[function.file].package].path, &function.name))
                .or_default()
                .push(function);
        }
        let mut losses = Losses::default();
        for record in &self.records {
            let bind = |function: &Function, losses: &mut Losses| {
                let params = function.params.iter().map(|local| &function[*local]);
                let params: Vec<_> =
                    params.map(|it| Param { name: it.name.clone().unwrap_or_default(), ty: it.ty }).collect();
                Binder::new(record, program, None, losses)
                    .inputs(&params, function.kind == FunctionKind::Method);
                losses.total()
            };
            let fittest = match overloads.get(&(&record.package, &record.function)).map(Vec::as_slice) {
                Some([only]) => Some(only),
                several => several.into_iter().flatten().min_by_key(|it| bind(it, &mut Losses::default())),
            };
            match fittest {
                None if packages.contains(&record.package) => losses.add(Loss::Function, &record.function),
                None => losses.add(Loss::Package, &record.package),
                Some(function) => drop(bind(function, &mut losses)),
            }
        }
        losses
    }
}

/// The distinct cases that the capture holds for the catalog's package, in the order of their records.
pub fn seeds(capture: &Capture, program: &Program, catalog: &Catalog) -> Vec<Case> {
    let mut forms: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    let is_direct =
        |id: &api::CallableId| catalog[*id].focal && !matches!(catalog[*id].form, api::Form::Use(_));
    for id in catalog.callable_ids().filter(is_direct) {
        if let Some(function) = catalog[id].function {
            forms.entry(&program[function].name).or_default().push(id);
        }
    }
    let case_of = |record: &Record| {
        // A generic or overloaded function has several forms, of which the one that loses least is taken.
        let bound = forms.get(record.function.as_str())?.iter().filter_map(|&callable| {
            let mut losses = Losses::default();
            let (globals, args) = Binder::new(record, program, Some(catalog), &mut losses)
                .inputs(&catalog[callable].params, catalog[callable].is_method)?;
            Some(((losses.total(), args.len()), Case { callable, globals, args }))
        });
        let (_, mut case) = bound.min_by_key(|(lost, _)| *lost)?;
        case.number_fakes();
        Some(case)
    };
    let mut seen = BTreeSet::new();
    let records = capture.records.iter().filter(|record| record.package == program[catalog.package].path);
    records.filter_map(case_of).filter(|case| seen.insert(case.clone())).collect()
}
