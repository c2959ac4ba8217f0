//! A group's test files as they are being changed. No change here can touch what a person wrote.

use std::collections::BTreeSet;
use std::ops::Range;

use api::upkeep::{Edit, Member, MemberKind, TestGroup, is_generated};
use api::{Project, TestFile};
use llm::tokens::{TokenKind, tokens};

use super::fingerprints;

const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Clone)]
pub struct Binder<'a> {
    pub project: &'a dyn Project,
    pub group: &'a TestGroup,
    pub sheets: Vec<Sheet>,
}

#[derive(Clone)]
pub struct Sheet {
    pub path: String,
    /// With plain line ends, and no byte order mark.
    pub text: String,
    pub members: Vec<Member>,
    pub is_generated: bool,
    /// `None` if it has none, so that any of it may be a person's.
    pub prints: Option<Vec<String>>,
    /// `None` for a new file.
    pub on_disk: Option<String>,
    /// The fingerprints of the members that a person wrote or edited.
    foreign: BTreeSet<String>,
    /// Those that fit no member, which one will again if its edit is undone.
    spare: Vec<String>,
    /// Whether a person has put comments between its members, such as a test that is commented out.
    has_remarks: bool,
}

/// A file's change. `None` is no file.
pub struct Rewrite {
    pub path: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// The names in some code, outside its strings and comments.
pub fn words(code: &str) -> impl Iterator<Item = &str> {
    tokens(code).filter(|token| token.is_word()).map(|token| token.text)
}

fn has_only_windows_ends(text: &str) -> bool {
    text.contains('\n') && text.matches('\n').count() == text.matches("\r\n").count()
}

fn plain(text: &str) -> String {
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    if has_only_windows_ends(text) { text.replace("\r\n", "\n") } else { text.to_owned() }
}

/// What comes before the first member is the file's header.
fn has_remarks(text: &str, members: &[Member]) -> bool {
    let extents: Vec<_> =
        members.iter().map(|it| fingerprints::with_comments(text, it.range.clone())).collect();
    let ends = extents.iter().skip(1).map(|next| next.start).chain([text.len()]);
    let mut gaps = extents.iter().zip(ends).filter_map(|(extent, end)| text.get(extent.end..end));
    gaps.any(|gap| tokens(&fingerprints::split(gap).0).any(|it| it.kind == TokenKind::Comment))
}

/// The text without a range, the lines that this leaves empty, and a blank line that would be one too many.
fn cut(text: &mut String, range: Range<usize>) {
    let (before, after) = (text[..range.start].trim_end_matches([' ', '\t']), &text[range.end..]);
    let rest = after.split_once('\n').filter(|(rest, _)| rest.trim().is_empty() && before.ends_with('\n'));
    let Some((_, mut after)) = rest else { return text.replace_range(range, "") };
    let mut before = before;
    if before.ends_with("\n\n") && (after.is_empty() || after.trim_start().starts_with([')', '}'])) {
        before = &before[..before.len() - 1];
    }
    if ["\n\n", "(\n", ") {\n"].iter().any(|end| before.ends_with(end)) {
        after = after.strip_prefix('\n').unwrap_or(after);
    }
    *text = format!("{before}{after}");
}

impl Sheet {
    pub fn new(project: &dyn Project, file: &TestFile, is_adopted: bool) -> Self {
        let text = plain(&file.text);
        let members = project.test_members(&text);
        let present: Vec<String> = declared(&members).map(|it| fingerprints::of(&text, it)).collect();
        let prints = if is_adopted { Some(present.clone()) } else { fingerprints::split(&text).1 };
        let listed = prints.as_deref().unwrap_or_default();
        Self {
            path: file.path.clone(),
            is_generated: is_generated(&text),
            on_disk: Some(file.text.clone()),
            spare: listed.iter().filter(|print| !present.contains(print)).cloned().collect(),
            foreign: present.iter().filter(|print| !listed.contains(print)).cloned().collect(),
            has_remarks: has_remarks(&text, &members),
            prints,
            members,
            text,
        }
    }

    pub fn code(&self, member: &Member) -> &str {
        &self.text[member.range.clone()]
    }

    pub fn print(&self, member: &Member) -> String {
        fingerprints::of(&self.text, member)
    }

    /// Whether it may be changed. An import may, as long as nothing needs it.
    pub fn owns(&self, member: &Member) -> bool {
        self.prints.is_some()
            && (member.kind == MemberKind::Import || !self.foreign.contains(&self.print(member)))
    }

    pub fn is_new(&self, member: &Member) -> bool {
        let is_listed = |prints: &Vec<String>| prints.contains(&self.print(member));
        self.owns(member) && (self.on_disk.is_none() || !self.prints.as_ref().is_some_and(is_listed))
    }

    pub fn is_changed(&self) -> bool {
        self.on_disk.as_deref().is_none_or(|text| plain(text) != self.text)
    }

    pub fn tests(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| member.kind == MemberKind::Test)
    }

    /// Whether nothing in it is of any more use.
    pub fn is_spent(&self, shares_names: bool) -> bool {
        let is_spent =
            |member: &Member| member.kind != MemberKind::Test && !shares_names && self.owns(member);
        self.is_changed() && !self.has_remarks && declared(&self.members).all(is_spent)
    }

    pub fn set(&mut self, project: &dyn Project, text: String) {
        self.members = project.test_members(&text);
        self.text = text;
    }

    /// Takes what a formatter made of the text, but for a person's members.
    pub fn set_formatted(&mut self, project: &dyn Project, mut text: String) {
        let members = project.test_members(&text);
        let (old, new): (Vec<_>, Vec<_>) = (declared(&self.members).collect(), declared(&members).collect());
        if !old.iter().map(|it| &it.name).eq(new.iter().map(|it| &it.name)) {
            return;
        }
        for (old, new) in old.into_iter().zip(new).rev().filter(|(old, _)| !self.owns(old)) {
            let kept = &self.text[fingerprints::with_comments(&self.text, old.range.clone())];
            text.replace_range(fingerprints::with_comments(&text, new.range.clone()), kept);
        }
        self.set(project, text);
    }

    /// Of edits that overlap, only the last is made. Says whether any was.
    pub fn edit(&mut self, project: &dyn Project, mut edits: Vec<Edit>) -> bool {
        edits.sort_by(|a, b| (a.0.start, a.0.end, &a.1).cmp(&(b.0.start, b.0.end, &b.1)));
        edits.dedup();
        let (mut text, mut limit) = (self.text.clone(), self.text.len());
        for (range, new) in edits.into_iter().rev() {
            let holds = |it: &&Member| it.range.start <= range.start && range.end <= it.range.end;
            if range.end <= limit && self.members.iter().find(holds).is_some_and(|it| self.owns(it)) {
                limit = range.start;
                match new.is_empty() {
                    true => cut(&mut text, range),
                    false => text.replace_range(range, &new),
                }
            }
        }
        let is_changed = text != self.text;
        self.set(project, text);
        is_changed
    }

    /// Removes the chosen members that it owns.
    pub fn remove(&mut self, project: &dyn Project, is_chosen: impl Fn(&Member) -> bool) {
        let chosen = self.members.iter().filter(|member| is_chosen(member) && self.owns(member));
        let mut text = self.text.clone();
        for member in chosen.rev() {
            let range = match member.kind {
                MemberKind::Import => member.range.clone(),
                _ => fingerprints::with_comments(&text, member.range.clone()),
            };
            cut(&mut text, range);
        }
        if text != self.text {
            self.set(project, text);
        }
    }

    /// Removes one case of a test, and what was there only for it.
    pub fn remove_case(&mut self, project: &dyn Project, test: &str, case: &str) {
        let Some(member) = self.tests().find(|it| it.name == test) else { return };
        match member.cases.iter().find(|it| it.name == case).filter(|_| member.cases.len() > 1) {
            Some(case) => {
                let is_last = member.cases.iter().filter(|it| it.frame == case.frame).count() == 1;
                let range = if is_last { case.frame.clone() } else { case.range.clone() };
                self.edit(project, vec![(range, String::new())]);
            }
            None => self.remove(project, |it| it.kind == MemberKind::Test && it.name == test),
        }
    }

    /// Removes the imports that changes have left unused.
    pub fn drop_unused_imports(&mut self, project: &dyn Project) {
        let used: BTreeSet<&str> = declared(&self.members).flat_map(|it| words(self.code(it))).collect();
        // What was imported under a name that the file never had is known by some other name.
        let before = self.on_disk.as_deref().unwrap_or_default();
        let was_used = |it: &Member| {
            !before.contains(&it.name) || words(&before.replace(&it.name, "")).any(|word| word == it.handle)
        };
        let imports = self.members.iter().filter(|it| it.kind == MemberKind::Import && !it.handle.is_empty());
        let unused = imports.filter(|it| !used.contains(&*it.handle) && was_used(it));
        let unused: Vec<Range<usize>> = unused.map(|it| it.range.clone()).collect();
        self.remove(project, |member| unused.contains(&member.range));
    }

    /// As it is to be written, in the form that it had.
    fn finished(&self) -> String {
        let own = declared(&self.members).filter(|it| self.owns(it)).map(|it| self.print(it));
        let prints: Vec<String> = own.chain(self.spare.iter().cloned()).collect();
        let (text, before) =
            (fingerprints::stamped(&self.text, &prints), self.on_disk.as_deref().unwrap_or_default());
        let text = if has_only_windows_ends(before) { text.replace('\n', "\r\n") } else { text };
        if before.starts_with(BYTE_ORDER_MARK) { format!("{BYTE_ORDER_MARK}{text}") } else { text }
    }
}

pub fn declared(members: &[Member]) -> impl Iterator<Item = &Member> {
    members.iter().filter(|member| member.kind != MemberKind::Import)
}

impl<'a> Binder<'a> {
    /// All that the `adopted` files hold counts as generated.
    pub fn new(project: &'a dyn Project, group: &'a TestGroup, adopted: &[String]) -> Self {
        let sheet = |file: &TestFile| Sheet::new(project, file, adopted.contains(&file.path));
        Self { project, group, sheets: group.files.iter().map(sheet).collect() }
    }

    pub fn files(&self) -> Vec<TestFile> {
        self.sheets.iter().map(|it| TestFile { path: it.path.clone(), text: it.text.clone() }).collect()
    }

    /// The tests of the generated files, each with the place of its sheet.
    pub fn tests(&self) -> impl Iterator<Item = (usize, &Member)> {
        let sheets = self.sheets.iter().enumerate().filter(|(_, sheet)| sheet.is_generated);
        sheets.flat_map(|(at, sheet)| sheet.tests().map(move |test| (at, test)))
    }

    pub fn test(&self, name: &str) -> Option<(usize, &Member)> {
        self.tests().find(|(_, test)| test.name == name)
    }

    /// The handles of what a sheet can use and the `is_root` members need, directly or not.
    pub fn needed(&self, at: usize, is_root: impl Fn(&Sheet, &Member) -> bool) -> BTreeSet<String> {
        let (sheets, bystanders) = match self.group.shares_names {
            true => (&self.sheets[..], &self.group.bystanders[..]),
            false => (&self.sheets[at..=at], &[][..]),
        };
        let all = || sheets.iter().flat_map(|sheet| declared(&sheet.members).map(move |it| (sheet, it)));
        let roots = all().filter(|(sheet, it)| is_root(sheet, it)).map(|(sheet, it)| sheet.code(it));
        let mut pending: Vec<&str> = roots.chain(bystanders.iter().map(String::as_str)).collect();
        let mut needed = BTreeSet::new();
        while let Some(code) = pending.pop() {
            for word in words(code) {
                if !needed.contains(word) {
                    needed.insert(word.to_owned());
                    pending
                        .extend(all().filter(|(_, it)| it.handle == word).map(|(sheet, it)| sheet.code(it)));
                }
            }
        }
        needed
    }

    /// Removes the helpers and imports that nothing uses any more.
    pub fn prune(&mut self) {
        let is_optional = |member: &Member| member.kind == MemberKind::Helper && !member.handle.is_empty();
        let mut needed = None;
        for at in 0..self.sheets.len() {
            let shared = needed.take().filter(|_| self.group.shares_names);
            let needed = needed.insert(
                shared.unwrap_or_else(|| self.needed(at, |sheet, it| !is_optional(it) || !sheet.owns(it))),
            );
            let sheet = &mut self.sheets[at];
            sheet.remove(self.project, |member| is_optional(member) && !needed.contains(&member.handle));
            if sheet.is_changed() {
                sheet.drop_unused_imports(self.project);
            }
        }
    }

    pub fn rewrites(&self, adopted: &[String]) -> Vec<Rewrite> {
        let changed = self.sheets.iter().filter(|sheet| sheet.is_changed() || adopted.contains(&sheet.path));
        let rewrite = |sheet: &Sheet| Rewrite {
            path: sheet.path.clone(),
            before: sheet.on_disk.clone(),
            after: (!sheet.is_spent(self.group.shares_names)).then(|| sheet.finished()),
        };
        changed.map(rewrite).filter(|it| it.before != it.after).collect()
    }
}
