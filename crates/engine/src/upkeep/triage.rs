//! Sorts the generated tests that fail by why they do.

use std::collections::BTreeMap;

use api::upkeep::{
    Cause, ChangedLine, FailingTest, GENERATED_MARK, Member, MemberKind, Triage, UPKEEP_VERSION,
};
use api::{Progress, Project, Result, Warning, without_secrets};

use super::binder::{Binder, Sheet};
use super::examine::{Examined, examine};
use super::path::Path;
use super::restate;
use super::sort::{Sorted, Stale};
use crate::Options;

/// What version control knows.
pub trait History: Sync {
    /// The last commit that put `mark` into a file, or else the latest, and the lines that have changed since.
    fn changes(&self, file: &str, mark: &str) -> Option<(String, Vec<ChangedLine>)>;
}

pub fn triage(
    project: &dyn Project,
    history: &dyn History,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Triage> {
    let groups = project.upkeep()?.groups()?;
    let parts = super::each(project, &groups, options.jobs, |group, upkeep| {
        progress.stage(&format!("running the generated tests of {}", group.name));
        let binder = Binder::new(project, group, &[]);
        let examined = examine(&binder, upkeep)?;
        Ok(Triage {
            passed: examined.passed,
            failing: [uncompiled(&binder, &examined.sorted), failing(&binder, &examined, history)].concat(),
            warnings: warnings(&binder, &examined.sorted),
            ..Triage::default()
        })
    })?;
    let mut triage = Triage { version: UPKEEP_VERSION, warnings: project.warnings(), ..Triage::default() };
    for part in parts {
        triage.passed += part.passed;
        triage.failing.extend(part.failing);
        triage.warnings.extend(part.warnings);
    }
    triage.failing.sort_by(|a, b| (a.cause, &a.file, a.line).cmp(&(b.cause, &b.file, b.line)));
    Ok(triage)
}

fn entry(sheet: &Sheet, test: &Member, case: &str, cause: Cause, reason: &str) -> FailingTest {
    let start = test.cases.iter().find(|it| it.name == case).map_or(test.range.start, |it| it.range.start);
    FailingTest {
        file: sheet.path.clone(),
        line: api::line_at(&sheet.text, start),
        name: case.to_owned(),
        cause,
        reason: without_secrets(reason),
        edited: sheet.prints.is_some() && !sheet.owns(test),
        values: Vec::new(),
        since: None,
        changed_lines: Vec::new(),
        functions: Vec::new(),
    }
}

/// What the compiler said of it, or of the helper for want of which it fails.
pub fn why_stale(sorted: &Sorted, stale: &Stale) -> String {
    let objection = &stale.objections[0];
    let helper = sorted.stale.iter().find(|it| Some(&it.member.handle) == objection.missing.as_ref());
    helper.map_or(objection.message.clone(), |it| format!("{}: {}", it.member.name, it.objections[0].message))
}

/// The generated tests that could not be built.
pub fn uncompiled(binder: &Binder, sorted: &Sorted) -> Vec<FailingTest> {
    let entry = |(at, test): (usize, &Member)| {
        let stale = sorted.stale.iter().find(|it| it.sheet == at && it.member.range == test.range);
        let (cause, reason) = match (stale, &sorted.obstacle) {
            (Some(stale), _) => (Cause::Stale, why_stale(sorted, stale)),
            (None, Some(it)) => {
                (if it.is_environmental { Cause::Environment } else { Cause::Stale }, it.message.clone())
            }
            (None, None) => return None,
        };
        Some(entry(&binder.sheets[at], test, &test.name, cause, &reason))
    };
    binder.tests().filter_map(entry).collect()
}

/// Of what else does not compile, and so keeps the project's own tools from running the rest.
pub fn warnings(binder: &Binder, sorted: &Sorted) -> Vec<Warning> {
    let is_untold = |it: &&Stale| {
        let is_told = it.member.kind == MemberKind::Test && binder.sheets[it.sheet].is_generated;
        it.member.kind != MemberKind::Import && !is_told
    };
    let warning = |it: &Stale| Warning {
        subject: format!("{}:{}", binder.sheets[it.sheet].path, it.objections[0].line),
        message: without_secrets(&format!(
            "{} does not compile: {}",
            it.member.name, it.objections[0].message
        )),
    };
    sorted.stale.iter().filter(is_untold).map(warning).collect()
}

fn failing(binder: &Binder, examined: &Examined, history: &dyn History) -> Vec<FailingTest> {
    let (mut entries, mut known) = (Vec::new(), BTreeMap::new());
    for failing in &examined.failing {
        let Some((at, test)) = binder.test(&failing.test) else { continue };
        let sheet = &binder.sheets[at];
        let mut entry = entry(sheet, test, &failing.case, failing.cause, &failing.reason);
        entry.values = failing.failure.mismatches.iter().flat_map(restate::values).collect();
        if failing.cause == Cause::ChangedBehaviour {
            let mark = if sheet.owns(test) { sheet.print(test) } else { GENERATED_MARK.to_owned() };
            let changes = known.entry(&failing.test).or_insert_with(|| history.changes(&sheet.path, &mark));
            let path = Path::new(binder.project.program(), &failing.edges);
            if let Some((commit, lines)) = changes {
                entry.since = Some(commit.clone());
                entry.changed_lines = lines.iter().filter(|line| path.has(line)).cloned().collect();
            }
            entry.functions = path.functions();
        }
        entries.push(entry);
    }
    entries
}
