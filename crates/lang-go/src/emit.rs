//! Writes tests as Go source, and keeps those that the stock tools accept.
//!
//! The tests of one function share a [`table::Table`] where they can. A test that fails verification is
//! tried again in the plain style, then apart from the others, or with fewer assertions, before it is rejected.

mod assertions;
mod body;
mod check;
mod declared;
mod draft;
mod drafted;
mod dress;
mod environment;
mod function;
mod helpers;
mod input;
mod layout;
mod names;
mod naming;
mod package;
mod patch;
mod placement;
mod scalar;
mod sharing;
mod statements;
mod stub;
mod table;
mod title;
mod verify;
mod wording;

use api::{Case, Catalog, Result, Suite, Test, TestFile, Verdict};

pub(crate) use self::assertions::assertions;
use self::draft::Draft;
pub(crate) use self::drafted::Drafts;
use self::dress::Wardrobe;
use self::function::{Care, Entry};
use self::names::Names;
use self::package::Package;
use self::verify::{Fault, Remedy, Verifier};
use crate::source::Sources;

/// After this many drafts a test with a fault gets no second chance, which bounds the time taken.
const PATIENT_ROUNDS: usize = 3;

pub fn emit(sources: &Sources, catalog: &Catalog, tests: &[Test]) -> Result<Suite> {
    let mut verdicts = vec![Verdict::Rejected("the call did not return".to_owned()); tests.len()];
    let testable = tests.iter().enumerate().filter(|(_, test)| test.expected.end.is_testable());
    let mut entries: Vec<_> =
        testable.map(|(index, test)| Entry { index, test, care: Care::InTable }).collect();
    let mut first_faults = vec![None; tests.len()];
    let mut verifier = Verifier::new(sources, catalog.package);
    let mut round = 0;
    let mut wardrobe = Wardrobe::new(crate::style::habits(sources, catalog.package));
    let draft = loop {
        let mut draft = Draft::write(sources, catalog, &entries, &wardrobe);
        for (index, reason) in draft.rejected.iter().filter(|it| !wardrobe.shed(it.0, draft.worn(it.0), None))
        {
            let reason = first_faults[*index].take().unwrap_or_else(|| reason.to_string());
            verdicts[*index] = Verdict::Rejected(reason);
            entries.retain(|entry| entry.index != *index);
        }
        // The other tests of a function are not to stay plain for the sake of one that has gone.
        if !draft.rejected.is_empty() && !wardrobe.is_plain() {
            continue;
        }
        let mut faults = verifier.verify(&mut draft)?;
        if faults.is_empty() {
            break draft;
        }
        faults.retain(|index, fault| !wardrobe.shed(*index, draft.worn(*index), Some(fault)));
        round += usize::from(!faults.is_empty());
        entries.retain_mut(|entry| {
            let Some(Fault { remedy, reason }) = faults.get(&entry.index) else { return true };
            first_faults[entry.index].get_or_insert_with(|| reason.clone());
            verdicts[entry.index] = Verdict::Rejected(reason.clone());
            entry.care = match (remedy, entry.care) {
                (Remedy::Separate, Care::InTable) => Care::Alone,
                (Remedy::None, _) | (_, Care::Wary) => return false,
                _ if round > PATIENT_ROUNDS => return false,
                _ => Care::Wary,
            };
            wardrobe.restore(entry.index, entry.care);
            true
        });
    };
    let directory = &sources.program[catalog.package].directory;
    let mut files = Vec::new();
    for file in draft.files {
        let path = if directory.is_empty() { file.name } else { format!("{directory}/{}", file.name) };
        for (index, name) in file.functions.iter().flat_map(|function| function.tests()) {
            verdicts[index] = Verdict::Kept { file: path.clone(), name };
        }
        files.push(TestFile { path, text: file.text });
    }
    let weakened = entries.iter().filter(|entry| entry.care == Care::Wary).map(|entry| entry.index).collect();
    Ok(Suite { files, verdicts, weakened })
}

/// A case as source on one line, without the helpers and the checks that a test would need.
pub fn spell(sources: &Sources, catalog: &Catalog, case: &Case) -> String {
    let test = Test::sketch(case);
    let mut package = Package::new(sources, catalog, Names::new(sources.declared_names(catalog.package)));
    package.is_sketch = true;
    let package = package.for_tests(&[&test], &[]);
    body::sketch(&package, &test).unwrap_or_else(|| format!("{}(…)", catalog[case.callable].name))
}
