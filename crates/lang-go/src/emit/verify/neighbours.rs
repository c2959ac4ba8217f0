//! Runs the new tests together with the package's existing ones, which they may disturb through shared state.

use std::collections::BTreeSet;
use std::time::Duration;

use api::Result;
use ir::PackageId;

use super::{Faults, Remedy, blame, blame_results};
use crate::emit::draft::Draft;
use crate::run::stock::{self, Outcome, RunOptions, TestBinary, TestRun};
use crate::source::Sources;
use crate::syntax::identifiers;

/// A slower suite is checked only as far as it gets in this time.
const TIME_LIMIT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(in crate::emit) struct Neighbours {
    /// The existing tests that fail, hang or crash with no new test beside them.
    unsound: BTreeSet<String>,
}

fn failures(run: &TestRun) -> BTreeSet<String> {
    let is_cut_short = |outcome| outcome == Outcome::Unfinished && run.timed_out;
    let failed =
        run.tests.iter().filter(|(_, it)| it.outcome >= Outcome::Failed && !is_cut_short(it.outcome));
    failed.map(|(name, _)| name.clone()).filter(|name| !name.contains('/')).collect()
}

fn existing_tests(sources: &Sources, package: PackageId) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for text in sources.test_files(package).iter().filter_map(|path| std::fs::read_to_string(path).ok()) {
        let functions = identifiers(&text).filter(|(start, _)| text[..*start].ends_with("\nfunc "));
        let is_test = |name: &&str| ["Test", "Example", "Fuzz"].iter().any(|prefix| name.starts_with(prefix));
        names.extend(functions.map(|(_, name)| name).filter(is_test).map(str::to_owned));
    }
    names.remove("TestMain");
    names
}

impl Neighbours {
    pub(super) fn verify(
        &mut self,
        sources: &Sources,
        package: PackageId,
        binary: &TestBinary,
        draft: &Draft,
        faults: &mut Faults,
    ) -> Result<()> {
        // In two rounds in source order, every test runs after every other.
        let run = |old: &BTreeSet<String>, new: &[String]| {
            let tests = old.iter().chain(new).cloned().collect();
            stock::run_tests(
                sources,
                binary,
                &RunOptions { tests, count: 2, time_limit: TIME_LIMIT, ..RunOptions::default() },
            )
        };
        let new: Vec<_> = draft.functions().map(|function| function.name.clone()).collect();
        let existing = existing_tests(sources, package);
        loop {
            let old = &existing - &self.unsound;
            if old.is_empty() {
                return Ok(());
            }
            let mut together = run(&old, &new)?;
            let broken = &failures(&together) & &old;
            if broken.is_empty() {
                together.tests.retain(|_, result| result.outcome == Outcome::Failed);
                blame_results(faults, draft, &together.tests);
                faults.values_mut().for_each(|fault| fault.remedy = Remedy::None);
                return Ok(());
            }
            let unsound = failures(&run(&old, &[])?);
            if !unsound.is_disjoint(&old) {
                self.unsound.extend(unsound);
                continue;
            }
            // The shortest run of new tests that breaks them ends with a culprit.
            let (mut harmless, mut harmful) = (0, new.len());
            while harmful - harmless > 1 {
                let middle = harmless.midpoint(harmful);
                match failures(&run(&old, &new[..middle])?).is_disjoint(&broken) {
                    true => harmless = middle,
                    false => harmful = middle,
                }
            }
            let culprit = draft.functions().filter(|function| function.name == new[harmful - 1]);
            let reason = format!("it makes {} fail", broken.first().map_or("", String::as_str));
            blame(faults, culprit.flat_map(|it| it.tests()).map(|(index, _)| index), Remedy::None, &reason);
            return Ok(());
        }
    }
}
