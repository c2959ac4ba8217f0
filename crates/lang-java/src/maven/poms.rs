//! Reads a module's pom and those of its parents that are at hand.

use std::fs;
use std::path::Path;

use roxmltree::{Document, Node};

const MOST_PARENTS: usize = 16;

pub(super) fn child<'a, 'i>(node: Node<'a, 'i>, name: &str) -> Option<Node<'a, 'i>> {
    node.children().find(|it| it.tag_name().name() == name)
}

pub(super) fn text<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    child(node, name)?.text().map(str::trim)
}

/// The texts of the poms, nearest first.
pub(super) fn lineage(module: &Path) -> Vec<String> {
    let (mut poms, mut next) = (Vec::new(), Some(module.join("pom.xml")));
    while let Some(path) = next.take().filter(|_| poms.len() < MOST_PARENTS) {
        let pom = String::from_utf8_lossy(&fs::read(&path).unwrap_or_default()).into_owned();
        let Ok(document) = Document::parse(&pom) else { break };
        next = child(document.root_element(), "parent").map(|parent| {
            let path = path.with_file_name(text(parent, "relativePath").unwrap_or("../pom.xml"));
            if path.is_dir() { path.join("pom.xml") } else { path }
        });
        poms.push(pom);
    }
    poms
}

pub(super) struct Poms<'i>(Vec<Document<'i>>);

impl<'i> Poms<'i> {
    pub fn parse(lineage: &'i [String]) -> Self {
        Self(lineage.iter().filter_map(|pom| Document::parse(pom).ok()).collect())
    }

    pub fn roots(&self) -> impl DoubleEndedIterator<Item = Node<'_, 'i>> {
        self.0.iter().map(Document::root_element)
    }

    /// Each mention of a plugin, nearest first.
    pub fn plugins(&self, name: &str) -> impl Iterator<Item = Node<'_, 'i>> {
        self.roots()
            .flat_map(|root| root.descendants())
            .filter(move |it| text(*it, "artifactId") == Some(name))
    }

    pub fn property(&self, name: &str) -> Option<&str> {
        self.roots().find_map(|root| text(child(root, "properties")?, name))
    }
}

/// `name` for `${name}`.
pub(super) fn property_in(value: &str) -> Option<&str> {
    value.strip_prefix("${")?.strip_suffix('}')
}
