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
    /// The existing tests that fail through no fault of a new one.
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
        let run = |old: &BTreeSet<String>, new: &[String], count| {
            let tests = old.iter().chain(new).cloned().collect();
            stock::run_tests(
                sources,
                binary,
                &RunOptions { tests, count, time_limit: TIME_LIMIT, ..RunOptions::default() },
            )
        };
        let new: Vec<_> = draft.functions().map(|function| function.name.clone()).collect();
        let existing = existing_tests(sources, package);
        loop {
            let old = &existing - &self.unsound;
            if old.is_empty() {
                return Ok(());
            }
            let mut together = run(&old, &new, 2)?;
            for broken in &failures(&together) & &old {
                let alone = BTreeSet::from([broken.clone()]);
                // Many a test passes only the first time that it runs, and must go on doing that.
                let count = if failures(&run(&alone, &[], 2)?).is_empty() { 2 } else { 1 };
                let fails_after = |new: &[String]| Ok(failures(&run(&alone, new, count)?).contains(&broken));
                if let Some(culprit) = culprit(&new, fails_after)? {
                    let functions = draft.functions().filter(|function| function.name == *culprit);
                    let tests = functions.flat_map(|function| function.tests()).map(|(index, _)| index);
                    blame(faults, tests, Remedy::None, &format!("it makes {broken} fail"));
                    return Ok(());
                }
                self.unsound.insert(broken);
            }
            // A test that ended the program has hidden those after it.
            let was_cut_off =
                !together.timed_out && !new.iter().all(|name| together.tests.contains_key(name));
            if was_cut_off && !old.is_disjoint(&self.unsound) {
                continue;
            }
            together.tests.retain(|_, result| result.outcome == Outcome::Failed);
            blame_results(faults, draft, &together.tests);
            faults.values_mut().for_each(|fault| fault.remedy = Remedy::None);
            return Ok(());
        }
    }
}

/// The new test after which an existing one fails; `None` if that one fails anyway, or only now and then.
fn culprit(new: &[String], fails_after: impl Fn(&[String]) -> Result<bool>) -> Result<Option<&String>> {
    if !fails_after(new)? || fails_after(&[])? {
        return Ok(None);
    }
    // The shortest run of new tests that does the harm ends with the culprit.
    let (mut harmless, mut harmful) = (0, new.len());
    while harmful - harmless > 1 {
        let middle = harmless.midpoint(harmful);
        match fails_after(&new[..middle])? {
            true => harmful = middle,
            false => harmless = middle,
        }
    }
    Ok(fails_after(&new[..harmful])?.then(|| &new[harmful - 1]))
}
