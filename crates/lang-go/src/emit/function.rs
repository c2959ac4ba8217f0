//! The test function for one function: its tests in as few tables as they fit.

use std::collections::BTreeMap;

use api::{CallableId, End, Test};

use super::body::{self, Reach, Unwritten};
use super::declared::Header;
use super::layout::block;
use super::names::Names;
use super::package::Package;
use super::title::titles;

/// How a test is written. One that fails verification moves down this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Care {
    InTable,
    /// In a subtest of its own, so that a complaint about its lines is about it alone.
    Alone,
    /// Alone, and with no assertions but those on its results.
    Wary,
}

/// A test that is still wanted.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    /// Its place among the tests that were given.
    pub index: usize,
    pub test: &'a Test,
    pub care: Care,
}

pub(super) struct Function {
    pub name: String,
    pub code: String,
    /// The tests that share each body, in the order of the code, each with its title.
    pub groups: Vec<Vec<(usize, String)>>,
    pub rejected: Vec<(usize, &'static str)>,
}

impl Function {
    /// Each test, with the name that `go test` knows it by.
    pub fn tests(&self) -> impl Iterator<Item = (usize, String)> {
        let is_lone = self.groups.iter().flatten().count() == 1;
        self.groups.iter().flatten().map(move |(index, title)| match is_lone {
            true => (*index, self.name.clone()),
            false => (*index, format!("{}/{}", self.name, title.replace(' ', "_"))),
        })
    }
}

pub(super) fn write(package: &Package, name: &str, entries: &[Entry]) -> Function {
    let callables = entries.iter().map(|entry| entry.test.case.callable);
    let headers = callables.collect::<std::collections::BTreeSet<_>>().into_iter();
    let writer = Writer { package, headers: headers.map(|id| (id, Header::of(package, id))).collect() };
    let mut rejected = Vec::new();
    let mut groups = writer.group(entries, &mut rejected);
    let panics = |group: &[Entry]| matches!(group[0].test.expected.end, End::Panicked { .. });
    groups.sort_by_key(|group| (group.len() == 1, panics(group)));
    let tests: Vec<_> = groups.iter().flatten().map(|entry| entry.test).collect();
    let mut titles = titles(package, &tests).into_iter();
    let mut variables = Names::default();
    let (mut parts, mut titled) = (Vec::new(), Vec::new());
    for group in &groups {
        let titles: Vec<_> = titles.by_ref().take(group.len()).collect();
        let variable = || {
            let candidates = match (panics(group), variables.contains("tests")) {
                (true, _) => ["panics", "panicTests"],
                (false, false) => ["tests", "cases"],
                (false, true) => ["moreTests", "otherTests"],
            };
            variables.claim_unless(&candidates, |name| package.is_visible(name))
        };
        parts.extend(writer.with_body(group, |table| match tests.len() {
            1 => table.lines.join("\n"),
            _ => table.render(&titles, variable),
        }));
        titled.push(group.iter().map(|entry| entry.index).zip(titles).collect());
    }
    let head = format!("func {name}(t *{}.T)", package.standard("testing"));
    Function { name: name.to_owned(), code: block(&head, &[parts.join("\n\n")]), groups: titled, rejected }
}

struct Writer<'a> {
    package: &'a Package<'a>,
    headers: BTreeMap<CallableId, Header>,
}

impl Writer<'_> {
    fn with_body<T>(
        &self,
        group: &[Entry],
        then: impl FnOnce(super::table::Table) -> T,
    ) -> Result<T, Unwritten> {
        let tests: Vec<_> = group.iter().map(|entry| entry.test).collect();
        let reach = if group[0].care == Care::Wary { Reach::Results } else { Reach::Everything };
        let write = |reach| body::write(self.package, &tests, &self.headers[&tests[0].case.callable], reach);
        write(reach)
            .or_else(|why| if group.len() == 1 { write(Reach::Results).map_err(|_| why) } else { Err(why) })
            .map(then)
    }

    fn fits(&self, group: &[Entry]) -> bool {
        group.iter().all(|entry| entry.care == Care::InTable) && self.with_body(group, |_| ()).is_ok()
    }

    /// Puts each test in the first group that can take it.
    fn group<'e>(
        &self,
        entries: &[Entry<'e>],
        rejected: &mut Vec<(usize, &'static str)>,
    ) -> Vec<Vec<Entry<'e>>> {
        if entries.len() > 1 && self.fits(entries) {
            return vec![entries.to_vec()];
        }
        let mut groups: Vec<Vec<Entry>> = Vec::new();
        for entry in entries {
            if let Some(group) = groups.iter_mut().find(|group| self.fits(&[group, &[*entry][..]].concat())) {
                group.push(*entry);
                continue;
            }
            match self.with_body(&[*entry], |_| ()) {
                Ok(()) => groups.push(vec![*entry]),
                Err(Unwritten::Misfit) => {
                    rejected.push((entry.index, "its values cannot be written as source"))
                }
                Err(Unwritten::NothingToAssert) => {
                    rejected.push((entry.index, "there is nothing stable to assert"))
                }
            }
        }
        groups
    }
}
