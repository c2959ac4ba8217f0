//! The packages that a test can import, and the template that mends a draft's imports.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::time::Duration;

use api::edited;
use ir::PackageId;
use tree_sitter::Node;

use crate::run::stock::Complaint;
use crate::source::Sources;
use crate::text::Text;

const LIST_LIMIT: Duration = Duration::from_secs(120);

pub(super) struct Index<'a> {
    sources: &'a Sources,
    package: PackageId,
    paths: OnceCell<BTreeSet<String>>,
}

pub(super) fn import_path<'a>(text: &Text<'a>, spec: Node) -> &'a str {
    text.field(spec, "path").trim_matches(['"', '`'])
}

impl<'a> Index<'a> {
    pub fn new(sources: &'a Sources, package: PackageId) -> Self {
        Self { sources, package, paths: OnceCell::new() }
    }

    /// The standard library, and what the module builds with already.
    fn paths(&self) -> &BTreeSet<String> {
        self.paths.get_or_init(|| {
            let mut go = self.sources.toolchain.go(&self.sources.module.root);
            let listed = go.args(["list", "-find", "std"]).timeout(LIST_LIMIT).output();
            let standard = listed.map(|output| String::from_utf8_lossy(&output.stdout).into_owned());
            let available = self.sources.imports.iter().filter(|(_, import)| import.available);
            let paths =
                standard.iter().flat_map(|text| text.lines()).chain(available.map(|(path, _)| &**path));
            let is_hidden = |path: &str| path.split('/').any(|part| matches!(part, "internal" | "vendor"));
            let is_usable = |path: &&str| !is_hidden(path) || path.starts_with(&self.sources.module.path);
            let own = &self.sources.program[self.package].path;
            paths.filter(is_usable).filter(|path| path != own).map(str::to_owned).collect()
        })
    }

    /// Of several packages with the name, one that the code under test imports, or else the shortest.
    fn find(&self, name: &str) -> Option<&String> {
        let own = self.sources.imports.get(&self.sources.program[self.package].path);
        let is_used = |path: &String| own.is_some_and(|own| own.imports.contains(path));
        let named = self.paths().iter().filter(|path| self.sources.package_name(path) == name);
        named.min_by_key(|path| (!is_used(path), path.len()))
    }

    pub fn without_unknown(&self, text: &Text) -> Option<String> {
        rewritten(text, |path| self.paths().contains(path), BTreeSet::new())
    }

    pub fn repair(&self, text: &Text, complaints: &[Complaint]) -> Option<String> {
        let messages = || complaints.iter().map(|complaint| complaint.message.as_str());
        let is_unused = |path: &str| messages().any(|it| it.starts_with(&format!("\"{path}\" imported")));
        let undefined = messages().filter_map(|message| message.strip_prefix("undefined: "));
        let missing = undefined
            .filter(|name| text.source.contains(&format!("{name}.")))
            .filter_map(|name| self.find(name));
        rewritten(text, |path| !is_unused(path), missing.map(|path| format!("\"{path}\"")).collect())
    }
}

/// `None` if nothing would change.
fn rewritten(text: &Text, keeps: impl Fn(&str) -> bool, mut specs: BTreeSet<String>) -> Option<String> {
    let old: BTreeSet<_> = text.all("import_spec").map(|spec| text.of(spec).to_owned()).collect();
    let kept = text.all("import_spec").filter(|spec| keeps(import_path(text, *spec)));
    specs.extend(kept.map(|spec| text.of(spec).to_owned()));
    let rest = edited(
        text.source,
        text.all("import_declaration").map(|it| (it.byte_range(), String::new())).collect(),
    );
    let lines: String = specs.iter().map(|spec| format!("\t{spec}\n")).collect();
    (specs != old)
        .then(|| if specs.is_empty() { rest.clone() } else { format!("import (\n{lines})\n\n{rest}") })
}
