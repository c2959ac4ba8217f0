//! A test's source with its syntax tree.

use std::ops::Range;

use api::{Error, Result, edited};
use tree_sitter::{Node, Parser, Tree};

use crate::syntax::identifiers;

pub(crate) const FAILURES: [&str; 6] = ["Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow"];

pub(crate) struct Text<'a> {
    pub source: &'a str,
    tree: Tree,
}

/// The node and all below it, in the order of the source.
pub(crate) fn nodes(root: Node<'_>) -> Vec<Node<'_>> {
    let (mut found, mut pending) = (Vec::new(), vec![root]);
    while let Some(node) = pending.pop() {
        found.push(node);
        pending.extend(children(node).into_iter().rev());
    }
    found
}

pub(crate) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

pub(crate) fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node.parent(), Node::parent)
}

pub(crate) fn line_of(node: Node) -> usize {
    node.start_position().row + 1
}

/// A value as `%#v` prints it, for use inside its own package.
pub(crate) fn unqualified(value: &str, package: &str) -> String {
    let uses =
        identifiers(value).filter(|(at, name)| *name == package && value[at + name.len()..].starts_with('.'));
    edited(value, uses.map(|(at, name)| (at..at + name.len() + 1, String::new())).collect())
}

impl<'a> Text<'a> {
    pub fn parse(source: &'a str) -> Result<Self> {
        let mut parser = Parser::new();
        let tree = parser
            .set_language(&tree_sitter_go::LANGUAGE.into())
            .ok()
            .and_then(|()| parser.parse(source, None));
        Ok(Self {
            source,
            tree: tree.ok_or_else(|| Error::internal("parsing a draft", "there is no grammar"))?,
        })
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    pub fn all(&self, kind: &'static str) -> impl Iterator<Item = Node<'_>> {
        nodes(self.root()).into_iter().filter(move |node| node.kind() == kind)
    }

    pub fn of(&self, node: Node) -> &'a str {
        &self.source[node.byte_range()]
    }

    /// Empty if the node has no such field.
    pub fn field(&self, node: Node, name: &str) -> &'a str {
        node.child_by_field_name(name).map_or("", |child| self.of(child))
    }

    /// Without the package clause, and without comments, which may be directives or plain wrong.
    pub fn bare(&self) -> String {
        let blank = |node: Node| {
            let before = self.source[..node.start_byte()].trim_end_matches([' ', '\t']);
            let is_whole_line = before.ends_with('\n') && self.source[node.end_byte()..].starts_with('\n');
            match is_whole_line {
                true => (before.len()..node.end_byte() + 1, String::new()),
                false => (node.byte_range(), " ".to_owned()),
            }
        };
        let clause = self.all("package_clause").take(1).filter(|clause| children(*clause).len() == 1);
        edited(self.source, self.all("comment").chain(clause).map(blank).collect()).trim().to_owned()
    }

    pub fn tests(&self) -> Vec<Node<'_>> {
        self.all("function_declaration")
            .filter(|node| self.field(*node, "name").starts_with("Test"))
            .collect()
    }

    /// What the test calls its `*testing.T`.
    pub fn tester(&self) -> &'a str {
        let parameters = self.tests().first().and_then(|test| test.child_by_field_name("parameters"));
        parameters.and_then(|list| list.named_child(0)).map_or("", |first| self.field(first, "name"))
    }

    /// Whether it is a call such as `t.Errorf(…)`.
    pub fn is_failure(&self, node: Node) -> bool {
        let callee =
            self.field(node, "function").split_once('.').filter(|_| node.kind() == "call_expression");
        callee.is_some_and(|(receiver, method)| receiver == self.tester() && FAILURES.contains(&method))
    }

    pub fn failure_at(&self, line: usize) -> Option<Node<'_>> {
        self.all("call_expression").find(|call| line_of(*call) == line && self.is_failure(*call))
    }

    pub fn renamed(&self, name: &str) -> String {
        edited(self.source, self.renaming(name).collect())
    }

    /// Renamed, and with its panics reported, on the same lines.
    pub fn witnessed(&self, name: &str) -> String {
        let opening = self
            .tests()
            .first()
            .and_then(|test| test.child_by_field_name("body"))
            .map(|it| it.start_byte() + 1);
        let catch = opening.map(|at| (at..at, format!("defer pathsmithCatch({});", self.tester())));
        // These print no line.
        let silent = self.all("call_expression").filter(|call| self.is_failure(*call));
        let spoken = silent.filter_map(|call| {
            let method = if self.of(call).strip_suffix("()")?.ends_with(".Fail") { "Error" } else { "Fatal" };
            let is_silent = [".Fail", ".FailNow"].iter().any(|it| self.field(call, "function").ends_with(it));
            is_silent.then(|| (call.byte_range(), format!("{}.{method}(\"failed\")", self.tester())))
        });
        edited(self.source, self.renaming(name).chain(catch).chain(spoken).collect())
    }

    fn renaming(&self, name: &str) -> impl Iterator<Item = (Range<usize>, String)> {
        let old = self.tests().first().and_then(|test| test.child_by_field_name("name"));
        old.map(|old| (old.byte_range(), name.to_owned())).into_iter()
    }
}
