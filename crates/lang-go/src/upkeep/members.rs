//! The declarations of a test file, and the tables and subtests of its tests.

use std::ops::Range;

use api::upkeep::{Member, MemberKind, WrittenCase};
use tree_sitter::Node;

use crate::syntax::identifiers;
use crate::text::{Text, children, nodes};

/// `tests := []struct{…}{…}`, and the loop over it.
pub(super) struct Table<'t> {
    pub frame: Range<usize>,
    pub body: Node<'t>,
    /// The list of its columns' declarations.
    pub columns: Node<'t>,
    /// Each is the braces of a literal.
    pub rows: Vec<Node<'t>>,
}

impl<'t> Table<'t> {
    pub fn row_variable(&self, text: &Text<'t>) -> Option<&'t str> {
        let variables = self.body.named_child(0)?.child_by_field_name("left")?;
        Some(text.of(*children(variables).last()?))
    }

    /// That of the column which an expression reads.
    pub fn type_of(&self, text: &Text<'t>, value: Node) -> Option<Node<'t>> {
        let name = self.column_of(text, value)?;
        children(self.columns)
            .into_iter()
            .find(|it| text.field(*it, "name") == name)?
            .child_by_field_name("type")
    }

    /// `want`, for `tt.want`.
    pub fn column_of(&self, text: &Text<'t>, value: Node) -> Option<&'t str> {
        let is_cell =
            value.kind() == "selector_expression" && self.row_variable(text)? == text.field(value, "operand");
        is_cell.then(|| text.field(value, "field"))
    }
}

pub(crate) fn members(source: &str) -> Vec<Member> {
    let Ok(text) = Text::parse(source) else { return Vec::new() };
    let member = |kind, name: &str, handle: &str, node: Node| Member {
        kind,
        name: name.to_owned(),
        handle: if matches!(handle, "_" | "." | "init" | "TestMain") { "" } else { handle }.to_owned(),
        range: node.byte_range(),
        cases: Vec::new(),
    };
    let mut members = Vec::new();
    for node in children(text.root()) {
        let name = text.field(node, "name");
        match node.kind() {
            "import_declaration" => members.extend(specs(node).into_iter().map(|(spec, extent)| {
                let last = text.field(spec, "path").trim_matches('"').rsplit('/').next().unwrap_or_default();
                let handle = Some(text.field(spec, "name")).filter(|it| !it.is_empty()).unwrap_or(last);
                member(MemberKind::Import, text.of(spec), handle, extent)
            })),
            "var_declaration" | "const_declaration" | "type_declaration" => {
                members.extend(specs(node).into_iter().map(|(spec, extent)| {
                    let name = text.field(spec, "name");
                    member(MemberKind::Helper, name, name, extent)
                }))
            }
            "function_declaration" if is_test(name) => {
                members.push(Member { cases: cases(&text, node), ..member(MemberKind::Test, name, "", node) })
            }
            "function_declaration" => {
                let is_run = ["Example", "Benchmark", "Fuzz"].iter().any(|start| name.starts_with(start));
                members.push(member(MemberKind::Helper, name, if is_run { "" } else { name }, node))
            }
            "method_declaration" => {
                let receiver = text.field(node, "receiver").split('[').next().unwrap_or_default();
                let owner = identifiers(receiver).last().map_or("", |(_, owner)| owner);
                members.push(member(MemberKind::Helper, &format!("{owner}.{name}"), owner, node))
            }
            _ => {}
        }
    }
    members
}

fn is_test(name: &str) -> bool {
    name.strip_prefix("Test").is_some_and(|rest| rest != "Main" && !rest.starts_with(char::is_lowercase))
}

/// Each comes with all that must go if it goes: itself in a list, or else its whole declaration.
fn specs(declaration: Node<'_>) -> Vec<(Node<'_>, Node<'_>)> {
    let list = children(declaration).into_iter().find(|it| it.kind().ends_with("_spec_list"));
    let holder = list.unwrap_or(declaration);
    let is_list = holder.children(&mut holder.walk()).any(|it| it.kind() == "(");
    let specs = children(holder).into_iter().filter(|it| it.kind() != "comment");
    specs.map(|spec| (spec, if is_list { spec } else { declaration })).collect()
}

pub(super) fn statements(function: Node<'_>) -> Vec<Node<'_>> {
    let inside = function.child_by_field_name("body").map(children).unwrap_or_default();
    let list = inside.iter().find(|node| node.kind() == "statement_list");
    list.map(|list| children(*list)).unwrap_or(inside)
}

pub(super) fn arguments(call: Node<'_>) -> Vec<Node<'_>> {
    let all = call.child_by_field_name("arguments").map(children).unwrap_or_default();
    all.into_iter().filter(|it| it.kind() != "comment").collect()
}

/// The cells of a row, each with its column's name and its value.
pub(super) fn cells<'t>(text: &Text<'t>, row: Node<'t>) -> Vec<(Node<'t>, &'t str, Node<'t>)> {
    let cell = |node: Node<'t>| Some((node, text.of(*children(node).first()?), *children(node).last()?));
    children(row).into_iter().filter(|node| node.kind() == "keyed_element").filter_map(cell).collect()
}

pub(super) fn tables(function: Node<'_>) -> Vec<Table<'_>> {
    statements(function).windows(2).filter_map(|pair| table(pair[0], pair[1])).collect()
}

fn table<'t>(declaration: Node<'t>, next: Node<'t>) -> Option<Table<'t>> {
    let literal = declaration.child_by_field_name("right")?.named_child(0)?;
    let element = literal.child_by_field_name("type")?.child_by_field_name("element")?;
    let columns = element.named_child(0).filter(|it| it.kind() == "field_declaration_list")?;
    let rows = children(literal.child_by_field_name("body")?).into_iter().filter_map(|it| it.named_child(0));
    (next.kind() == "for_statement").then(|| Table {
        frame: declaration.start_byte()..next.end_byte(),
        body: next,
        columns,
        rows: rows.filter(|row| row.kind() == "literal_value").collect(),
    })
}

/// What `go test` calls the subtest with this title.
fn subtest_name(text: &Text, function: Node, title: Node) -> Option<String> {
    let words = text.of(title).strip_prefix('"')?.strip_suffix('"')?;
    let words = words.replace("\\\"", "\"").replace("\\\\", "\\").replace(' ', "_");
    Some(format!("{}/{words}", text.field(function, "name")))
}

pub(super) fn row_name<'t>(text: &Text<'t>, function: Node, row: Node<'t>) -> Option<String> {
    subtest_name(text, function, cells(text, row).first()?.2)
}

fn cases<'t>(text: &'t Text<'t>, function: Node<'t>) -> Vec<WrittenCase> {
    let test = text.field(function, "name");
    let case = |title: Node, range: Range<usize>, frame: Range<usize>| {
        let name = subtest_name(text, function, title)?;
        Some(WrittenCase { name, title: title.start_byte() + 1..title.end_byte() - 1, range, frame })
    };
    let mut cases = Vec::new();
    for table in tables(function) {
        cases.extend(table.rows.iter().filter_map(|row| {
            let end = row.end_byte() + usize::from(text.source[row.end_byte()..].starts_with(','));
            case(cells(text, *row).first()?.2, row.start_byte()..end, table.frame.clone())
        }));
    }
    cases.extend(statements(function).into_iter().filter_map(|statement| {
        let call = statement.named_child(0).filter(|it| text.field(*it, "function").ends_with(".Run"))?;
        case(*arguments(call).first()?, statement.byte_range(), statement.byte_range())
    }));
    let has_unread = |node: &Node| {
        text.field(*node, "function") == "t.Run"
            && !cases.iter().any(|it| it.frame.contains(&node.start_byte()))
    };
    if cases.is_empty() || nodes(function).iter().any(has_unread) {
        let range = function.byte_range();
        return vec![WrittenCase { name: test.to_owned(), title: 0..0, frame: range.clone(), range }];
    }
    cases
}
