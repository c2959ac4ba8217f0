//! Sets aside the members that do not compile, until the rest of their group does.

use std::collections::BTreeSet;
use std::ops::Range;

use api::upkeep::{Build, Member, MemberKind, Objection, Upkeep};
use api::{Result, TestFile};

use super::binder::{Binder, Sheet, declared, words};

pub struct Stale {
    pub sheet: usize,
    pub member: Member,
    /// At least one.
    pub objections: Vec<Objection>,
    /// False where it was set aside for the sake of something else in its file.
    pub is_at_fault: bool,
}

#[derive(Default)]
pub struct Sorted {
    /// With blanks in place of what is stale, so that all else keeps its position.
    pub files: Vec<TestFile>,
    pub stale: Vec<Stale>,
    /// Why nothing can be built, if that is so.
    pub obstacle: Option<Objection>,
}

impl Sorted {
    pub fn can_run(&self, test: &str) -> bool {
        self.obstacle.is_none() && self.stale.iter().all(|it| it.member.name != test)
    }

    fn holds(&self, sheet: usize, member: &Member) -> bool {
        self.stale.iter().any(|it| it.sheet == sheet && it.member.range == member.range)
    }
}

fn blank(text: &mut String, range: Range<usize>) {
    let blanks: String = text[range.clone()].bytes().map(|it| if it == b'\n' { '\n' } else { ' ' }).collect();
    text.replace_range(range, &blanks);
}

pub fn has_line(text: &str, range: &Range<usize>, line: usize) -> bool {
    let first = api::line_at(text, range.start);
    (first..=first + text[range.clone()].matches('\n').count()).contains(&line)
}

/// It ends early, with nothing built, once it has met a member that `stops` it.
pub fn sort(
    binder: &Binder,
    upkeep: &mut dyn Upkeep,
    build: Build,
    stops: impl Fn(&Stale) -> bool,
) -> Result<Sorted> {
    let mut sorted = Sorted::default();
    let mut files: Vec<Option<TestFile>> = binder.files().into_iter().map(Some).collect();
    loop {
        sorted.files = files.iter().flatten().cloned().collect();
        let objections = upkeep.build(binder.group, &sorted.files, build)?;
        let count = (sorted.stale.len(), sorted.files.len());
        if let Some(objection) = objections.iter().find(|it| it.is_environmental) {
            return Ok(Sorted { obstacle: Some(objection.clone()), ..sorted });
        }
        for (at, sheet) in binder.sheets.iter().enumerate() {
            let own: Vec<&Objection> = objections.iter().filter(|it| it.path == sheet.path).collect();
            if let (Some(file), false) = (&mut files[at], own.is_empty())
                && !set_aside(&mut sorted, (at, sheet), &own, &mut file.text)
            {
                files[at] = None;
            }
        }
        if count == (sorted.stale.len(), files.iter().flatten().count()) {
            return Ok(Sorted { obstacle: objections.into_iter().next(), ..sorted });
        }
        if sorted.stale.iter().any(&stops) {
            return Ok(sorted);
        }
    }
}

/// False if the whole file has to go.
fn set_aside(
    sorted: &mut Sorted,
    (at, sheet): (usize, &Sheet),
    objections: &[&Objection],
    text: &mut String,
) -> bool {
    // Once code has been blanked, an import may be objected to for no fault of its own.
    let is_whole = !sorted.stale.iter().any(|it| it.sheet == at && it.member.kind != MemberKind::Import);
    let mut found = Vec::new();
    for member in sheet.members.iter().filter(|it| it.kind != MemberKind::Head && !sorted.holds(at, it)) {
        let own = objections.iter().filter(|it| has_line(&sheet.text, &member.range, it.line));
        let objections: Vec<Objection> = own.map(|it| (*it).clone()).collect();
        let is_at_fault = is_whole || member.kind != MemberKind::Import;
        if !objections.is_empty() {
            found.push(Stale { sheet: at, member: member.clone(), objections, is_at_fault });
        }
    }
    let fixture = found.iter().find(|it| it.member.kind == MemberKind::Fixture);
    let for_all =
        fixture.map(|it| it.objections[0].clone()).or(found.is_empty().then(|| objections[0].clone()));
    let stays = !found.is_empty();
    sorted.stale.extend(found);
    for test in sheet.tests() {
        if let Some(objection) = for_all.clone().filter(|_| !sorted.holds(at, test)) {
            let (member, objections) = (test.clone(), vec![objection]);
            sorted.stale.push(Stale { sheet: at, member, objections, is_at_fault: false });
        }
    }
    let names = |text: &str| -> BTreeSet<String> {
        declared(&sheet.members).flat_map(|it| words(&text[it.range.clone()])).map(str::to_owned).collect()
    };
    sorted.stale.iter().filter(|it| it.sheet == at).for_each(|it| blank(text, it.member.range.clone()));
    let unused = &names(&sheet.text) - &names(text);
    let imports =
        sheet.members.iter().filter(|it| it.kind == MemberKind::Import && unused.contains(&it.handle));
    imports.for_each(|import| blank(text, import.range.clone()));
    stays
}
