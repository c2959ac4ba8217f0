//! Mentions of classes and static members, which stay marked in code until a file chooses its imports.

use std::collections::{BTreeMap, BTreeSet};

use crate::classes::Classes;

/// Literals are escaped, so code holds these characters nowhere else.
const START: char = '\u{1}';
const END: char = '\u{2}';
const CLASS: char = '\u{3}';
const MEMBER: char = '\u{4}';

/// `name` is `Outer.Inner`.
pub(super) fn class(package: &str, name: &str) -> String {
    format!("{START}{package}{CLASS}{name}{END}")
}

/// A class whose name follows the convention: its package's name is in lower case, and its own is not.
pub(super) fn library(name: &str) -> String {
    let mut dots = name.match_indices('.').map(|(at, _)| at);
    match dots.find(|at| name[at + 1..].starts_with(char::is_uppercase)) {
        Some(at) => class(&name[..at], &name[at + 1..]),
        None => name.to_owned(),
    }
}

/// A member to import statically.
pub(super) fn member(owner: &str, name: &str) -> String {
    format!("{START}{owner}{MEMBER}{name}{END}")
}

/// The pieces of code between its mentions.
pub(super) fn between_mentions(code: &str) -> impl Iterator<Item = &str> {
    code.split([START, END]).step_by(2)
}

/// A fully qualified type, with each class in it marked.
pub(super) fn typed(classes: &Classes, source: &str) -> String {
    let is_name = |it: char| it.is_alphanumeric() || matches!(it, '.' | '_' | '$');
    let mut code = String::new();
    for piece in source.split_inclusive(|it| !is_name(it)) {
        let name = piece.trim_end_matches(|it| !is_name(it));
        code += &match classes.find(name) {
            Some(found) => class(&classes[found].package, &classes[found].name),
            None => library(name),
        };
        code += &piece[name.len()..];
    }
    code.replace(", ", ",").replace(',', ", ")
}

/// How one file refers to what it mentions.
pub(super) struct Imports<'a> {
    package: &'a str,
    /// The top-level classes of the package, which hide those of `java.lang`.
    neighbours: &'a BTreeSet<String>,
    /// The package that each simple name stands for.
    classes: BTreeMap<String, String>,
    members: BTreeSet<String>,
}

impl<'a> Imports<'a> {
    pub fn new(package: &'a str, neighbours: &'a BTreeSet<String>) -> Self {
        Self { package, neighbours, classes: BTreeMap::new(), members: BTreeSet::new() }
    }

    /// Takes the marks out of code. Of two classes with one name, the second is written in full.
    pub fn resolve(&mut self, code: &str) -> String {
        let mut pieces = code.split(START);
        let mut plain = pieces.next().unwrap_or_default().to_owned();
        for (mention, rest) in pieces.filter_map(|piece| piece.split_once(END)) {
            if let Some((owner, name)) = mention.split_once(MEMBER) {
                self.members.insert(format!("{owner}.{name}"));
                plain += name;
            } else if let Some((package, name)) = mention.split_once(CLASS) {
                let top = name.split('.').next().unwrap_or(name);
                let first = if self.neighbours.contains(top) { self.package } else { package };
                if self.classes.entry(top.to_owned()).or_insert_with(|| first.to_owned()) != package {
                    plain += &format!("{package}.");
                }
                plain += name;
            }
            plain += rest;
        }
        plain
    }

    /// The declarations, each group followed by a blank line.
    pub fn declarations(&self) -> String {
        let foreign =
            self.classes.iter().filter(|(_, it)| ![self.package, "java.lang"].contains(&it.as_str()));
        let classes: BTreeSet<_> = foreign.map(|(name, package)| format!("{package}.{name}")).collect();
        let group = |keywords: &str, names: &BTreeSet<String>| {
            let lines: String = names.iter().map(|name| format!("{keywords} {name};\n")).collect();
            if lines.is_empty() { lines } else { lines + "\n" }
        };
        group("import static", &self.members) + &group("import", &classes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_is_taken_is_written_in_full() {
        let neighbours = BTreeSet::from(["Test".to_owned(), "Object".to_owned()]);
        let mut imports = Imports::new("shop", &neighbours);
        let names =
            ["org.junit.Test", "java.lang.Object", "java.util.Date", "java.sql.Date", "shop.Test.Kind"];
        let code = imports.resolve(&names.map(library).join(" "));
        assert_eq!(code, "org.junit.Test java.lang.Object Date java.sql.Date Test.Kind");
        assert_eq!(imports.declarations(), "import java.util.Date;\n\n");
    }
}
