//! Writes tests as JUnit source, and keeps those that compile and pass.
//!
//! A test that fails verification is written again in the plain style, then more literally, or with fewer
//! assertions, before it is rejected.
//! Only the files that changed are tried again, until a last run of them all together.

mod assertions;
mod body;
mod call;
mod captor;
mod check;
mod criteria;
mod drafted;
mod expected;
mod file;
mod fixture;
mod idiom;
mod imports;
mod input;
mod layout;
mod leftovers;
pub(crate) mod literal;
mod manner;
mod mock;
mod order;
mod outcome;
mod package;
mod page;
mod patch;
mod round_trip;
mod sent;
mod serialization;
mod sharing;
mod state;
mod title;
mod verify;
mod wiring;
mod wording;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use api::{Case, Catalog, End, Result, Suite, Test, TestFile, Value, Verdict};

pub(crate) use self::assertions::assertions;
use self::body::{Care, Detail, Purpose, Throws, Writer};
pub(crate) use self::drafted::examine;
use self::file::{File, Method};
pub(crate) use self::literal::ascii;
use self::manner::Title;
use self::package::Package;
use self::verify::{Fault, Trouble, Verifier};
pub(crate) use self::verify::{Session, Spare, warm_up};

use crate::source::Sources;

/// After this many drafts a test with a fault gets no further chance, which bounds the time taken.
const MOST_DRAFTS: usize = 7;
/// Up to this draft, a test that was at fault in the plain style too tries the project's again.
const STYLED_DRAFTS: usize = 3;

/// A test that is still in the running.
struct Entry {
    index: usize,
    care: Care,
    drafts: usize,
}

pub fn emit(sources: &Sources, catalog: &Catalog, tests: &[Test]) -> Result<Suite> {
    let mut package = Package::new(sources, catalog);
    package.style = crate::style::chosen(sources, catalog.package);
    let (mut tests, mut weakened) = (tests.to_vec(), Vec::new());
    for (index, test) in tests.iter_mut().enumerate() {
        if let Some(unordered) = order::without_order_of_classes(&package, test) {
            *test = unordered;
            weakened.push(index);
        }
    }
    let tests = &tests[..];
    let mut verdicts = vec![Verdict::Rejected("the call did not return".to_owned()); tests.len()];
    let mut classes = plan(&package, tests);
    let mut verifier = Verifier::new(&package)?;
    // The files that have passed, in the order of their classes.
    let mut accepted: Vec<File> = Vec::new();
    while accepted.len() < classes.len() {
        let pending = classes.iter_mut().filter(|(class, _)| accepted.iter().all(|it| it.class != **class));
        let drafts: Vec<_> =
            pending.map(|(class, entries)| draft(&package, class, entries, tests, &mut verdicts)).collect();
        let mut faults = verifier.compile(&drafts)?;
        // javac writes no class at all if any file has an error.
        if faults.is_empty() {
            faults = verifier.run(&drafts)?;
            let ran_together = accepted.is_empty();
            accepted.extend(drafts);
            accepted.sort_by(|one, other| one.class.cmp(&other.class));
            // A test that another class upsets passes as long as that class does not run.
            if faults.is_empty() && !ran_together {
                faults = verifier.run(&accepted)?;
            }
            accepted.retain(|file| file.tests.iter().all(|test| !faults.contains_key(&test.index)));
        }
        for entries in classes.values_mut() {
            entries.retain_mut(|entry| {
                let Some(faults) = faults.get(&entry.index) else { return true };
                let worst = faults.iter().find(|it| it.trouble == Trouble::Harmful).unwrap_or(&faults[0]);
                verdicts[entry.index] = Verdict::Rejected(worst.reason.clone());
                let is_styled = package.has_idioms() && !entry.care.is_plain;
                let may_be_style =
                    |it: &Fault| matches!(it.trouble, Trouble::DoesNotCompile | Trouble::Fails);
                if is_styled && worst.trouble != Trouble::Harmful && faults.iter().any(may_be_style) {
                    entry.care.is_plain = true;
                    return true;
                }
                entry.drafts += 1;
                let is_mended =
                    entry.drafts < MOST_DRAFTS && mend(&mut entry.care, &tests[entry.index], faults);
                // An assertion that is left out is known by its plain text.
                entry.care.is_plain &= entry.drafts > STYLED_DRAFTS || entry.care.omits_assertions();
                is_mended
            });
        }
    }
    accepted.retain(|file| !file.tests.is_empty());
    let directory = relative_test_directory(sources, catalog);
    let mut files = Vec::new();
    for file in accepted {
        let path = format!("{directory}{}.java", file.class);
        for test in &file.tests {
            verdicts[test.index] =
                Verdict::Kept { file: path.clone(), name: format!("{}#{}", file.class, test.name) };
        }
        let text = file.suppressing(&verifier.warnings.remove(&file.class).unwrap_or_default());
        files.push(TestFile { path, text });
    }
    let is_weakened = |entry: &&Entry| entry.care.detail < Detail::Effects || entry.care.omits_assertions();
    weakened.extend(classes.values().flatten().filter(is_weakened).map(|entry| entry.index));
    verifier.hand_on();
    Ok(Suite { files, verdicts, weakened })
}

/// A case as source on one line, without the checks that a test would need.
pub fn spell(sources: &Sources, catalog: &Catalog, case: &Case) -> String {
    let test = Test::sketch(case);
    let package = Package::new(sources, catalog);
    match Writer::new(&package, &test, &Care::default()).sketch() {
        Some(code) => package.imports().resolve(&code),
        None => format!("{}(…)", catalog[case.callable].name),
    }
}

/// `Outer`, for `Outer.Inner`, `Outer$1` or `Outer$Inner$1`. A name that starts with `$` may have more of them.
fn top_level(name: &str) -> &str {
    let is_numbered = |at: &usize| name[at + 1..].starts_with(|it: char| it.is_ascii_digit());
    let numbered = name.match_indices('$').map(|(at, _)| at).find(is_numbered);
    let nested = numbered.and_then(|_| name.find('$')).filter(|at| *at > 0).or(numbered);
    &name[..nested.into_iter().chain(name.find('.')).min().unwrap_or(name.len())]
}

/// The tests of each new class, in the order of the methods that they call.
fn plan(package: &Package, tests: &[Test]) -> BTreeMap<String, Vec<Entry>> {
    let mut groups: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, test) in tests.iter().enumerate().filter(|(_, test)| test.expected.end.is_testable()) {
        groups.entry(top_level(package.subject_class(test.case.callable))).or_default().push(index);
    }
    // A file system may not tell cases apart.
    let mut taken: BTreeSet<_> = package.neighbours.iter().map(|name| name.to_lowercase()).collect();
    taken.extend(package.other_test_classes());
    let mut plan = BTreeMap::new();
    for (class, mut indices) in groups {
        let class = package.test_stem(class, tests[indices[0]].case.callable);
        let infixes =
            [String::new(), "Paths".to_owned()].into_iter().chain((2..).map(|it| format!("Paths{it}")));
        let name = infixes
            .map(|infix| package.test_class(&format!("{class}{infix}")))
            .find(|name| taken.insert(name.to_lowercase()));
        indices.sort_by_key(|index| {
            let test = &tests[*index];
            (test.case.callable, test.expected.end != End::Returned)
        });

        let entry = |index: usize| Entry { index, care: Care::default(), drafts: 0 };
        plan.insert(name.unwrap_or_default(), indices.into_iter().map(entry).collect());
    }
    plan
}

fn draft(
    package: &Package,
    class: &str,
    entries: &mut Vec<Entry>,
    tests: &[Test],
    verdicts: &mut [Verdict],
) -> File {
    let (mut methods, mut titles, mut names) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    entries.retain(|entry| {
        let Some(body) = Writer::new(package, &tests[entry.index], &entry.care).write() else {
            verdicts[entry.index] =
                Verdict::Rejected("it cannot be written as source that asserts something".to_owned());
            return false;
        };
        let plain = title::title(package, &tests[entry.index], entry.care.detail, &mut titles);
        let title = Title::new(&plain);
        let display_name = (package.style.display_names == Some(true)).then(|| title.sentence());
        methods.push(Method {
            index: entry.index,
            name: title.name(package.style.names, &mut names),
            display_name,
            body,
        });
        true
    });
    File::write(package, class, methods)
}

/// Changes how a test is written so as to avoid its faults; false if nothing is left to try.
fn mend(care: &mut Care, test: &Test, faults: &[Fault]) -> bool {
    let may_loosen = !care.is_literal && test.case.contains(|it| matches!(it, Value::Fake(_)));
    let (was_literal, was_alone) = (care.is_literal, care.stands_alone);
    let has_failed = faults.iter().any(|it| it.trouble == Trouble::Fails);
    if has_failed && faults.iter().all(|it| it.trouble != Trouble::Harmful) {
        care.pins_locale = faults[0].is_foreign && !std::mem::replace(&mut care.has_tried_locale, true);
        if care.pins_locale {
            return true;
        }
    }
    for fault in faults {
        let statement = fault.statement.as_ref();
        match (fault.trouble, statement.map(|it| &it.purpose)) {
            (Trouble::Harmful, _) => return false,
            (Trouble::DoesNotCompile, _) if fault.reason.contains("unreported exception") => {
                care.throws = Throws::Throwable
            }
            (Trouble::UnusedStub, _) if has_failed => {}
            (Trouble::UnusedStub, Some(Purpose::Stub(key))) => drop(care.omitted.insert(key.clone())),
            (Trouble::DoesNotCompile, Some(Purpose::Check(_))) => {
                care.omitted.extend(statement.map(|it| it.code.clone()))
            }
            // A stub that is too narrow may be why the result differs.
            (Trouble::Fails, Some(Purpose::Check(Detail::Result))) if may_loosen => care.is_literal = true,
            (Trouble::Fails, Some(Purpose::Check(detail))) if *detail > Detail::End => {
                care.detail = care.detail.min(detail.less())
            }
            (_, None) if !was_alone => care.stands_alone = true,
            _ if was_literal => return false,
            _ => care.is_literal = true,
        }
    }
    true
}

/// From the directory that was loaded, which may lie inside the module, and with a slash at its end.
fn relative_test_directory(sources: &Sources, catalog: &Catalog) -> String {
    let directory = sources.test_directory(catalog.package);
    let common = sources
        .directory
        .components()
        .zip(directory.components())
        .take_while(|(one, other)| one == other)
        .count();
    let down = directory.components().skip(common).map(|it| format!("{}/", it.as_os_str().to_string_lossy()));
    "../".repeat(sources.directory.components().count() - common) + &down.collect::<String>()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_dollar_may_be_part_of_a_class_name() {
        let names =
            ["Cart", "Cart.Line", "Cart$1.run", "Cart$Line$1", "$Gson$Types.Wildcard", "$Gson$Types$2"];
        assert_eq!(
            names.map(super::top_level),
            ["Cart", "Cart", "Cart", "Cart", "$Gson$Types", "$Gson$Types"]
        );
    }
}
