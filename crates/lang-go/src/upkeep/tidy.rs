//! Keeps a changed file's imports, columns, titles and format in order.

use std::time::Duration;

use api::upkeep::{Edit, Member, MemberKind, Mismatch};
use api::{Error, Result, TestFile, edited};

use super::members::{cells, members, tables};
use super::mend::removed;
use crate::source::Sources;
use crate::syntax::identifiers;
use crate::text::{Text, children};

const FORMAT_LIMIT: Duration = Duration::from_secs(60);
const LONGEST_IN_TITLE: usize = 32;

/// It goes beside the import that is most like it. gofmt sorts them.
pub(super) fn importing(source: &str, import: &str) -> String {
    let is_standard = |spec: &str| {
        !spec.split('"').nth(1).unwrap_or_default().split('/').take(1).any(|it| it.contains('.'))
    };
    let imports: Vec<Member> =
        members(source).into_iter().filter(|it| it.kind == MemberKind::Import).collect();
    let likeness = |it: &&Member| {
        let shared = it.name.bytes().zip(import.bytes()).take_while(|(a, b)| a == b).count();
        (is_standard(&it.name) == is_standard(import), shared)
    };
    let Some(nearest) = imports.iter().max_by_key(likeness) else {
        let clause =
            Text::parse(source).ok().and_then(|it| Some(it.all("package_clause").next()?.end_byte()));
        return edited(
            source,
            clause.map(|at| (at..at, format!("\n\nimport {import}"))).into_iter().collect(),
        );
    };
    let is_akin = likeness(&nearest).0;
    let nearest = if is_akin { nearest } else { &imports[imports.len() - 1] };
    let both = format!("{}\n{}{import}", nearest.name, if is_akin { "" } else { "\n" });
    let is_listed = source[nearest.range.clone()] == nearest.name;
    edited(
        source,
        vec![(nearest.range.clone(), if is_listed { both } else { format!("import (\n{both}\n)") })],
    )
}

pub(super) fn without_idle_columns(source: &str, test: &Member) -> Vec<Edit> {
    let (Ok(text), mut edits) = (Text::parse(source), Vec::new()) else { return Vec::new() };
    let function = children(text.root()).into_iter().find(|node| node.byte_range() == test.range);
    for table in function.map(tables).unwrap_or_default() {
        let body = text.of(table.body);
        for column in
            children(table.columns).into_iter().skip(1).filter(|it| it.kind() == "field_declaration")
        {
            let name = text.field(column, "name");
            if !identifiers(body).any(|(at, word)| word == name && body[..at].ends_with('.')) {
                let all = table.rows.iter().flat_map(|row| cells(&text, *row));
                edits.extend(all.filter(|it| it.1 == name).filter_map(|(cell, ..)| removed(cell)));
                edits.extend(removed(column));
            }
        }
    }
    edits
}

/// A title says what happens, and then when.
pub(super) fn retitled(title: &str, mismatch: &Mismatch) -> Option<String> {
    let Mismatch { subject, was, now, .. } = mismatch;
    let (outcome, condition) = title.split_at(title.find(" when ").unwrap_or(title.len()));
    let is_void = |text: &str| matches!(text, "nil" | "\"\"");
    let bare = |text: &str| {
        let words = match text.strip_prefix('"') {
            Some("\"") => "empty",
            Some(rest) => rest.trim_end_matches('"'),
            None => {
                text.rsplit('.').next().filter(|name| name.starts_with(char::is_alphabetic)).unwrap_or(text)
            }
        };
        let is_plain = words.chars().all(|it| it.is_alphanumeric() || " .-+:".contains(it));
        (is_plain && words.len() <= LONGEST_IN_TITLE).then(|| words.to_owned())
    };
    let is_error = subject.ends_with(" error") || subject.starts_with("err");
    let tells = ["returns ", "reports ", "fails", "succeeds"].iter().any(|start| outcome.starts_with(start));
    let names_old = bare(&was.text).is_some_and(|old| outcome.strip_prefix("returns ") == Some(&old));
    let new = match bare(&now.text) {
        _ if !tells => return None,
        _ if is_error && is_void(&now.text) => "succeeds".to_owned(),
        Some(name) if is_error && !now.text.starts_with('"') => format!("returns {name}"),
        _ if is_error && (is_void(&was.text) || outcome.starts_with("reports ")) => "fails".to_owned(),
        Some(new) if names_old => format!("returns {new}"),
        _ if is_error || !subject.ends_with("()") && subject != "got" => return None,
        _ if names_old || outcome.contains(|it: char| it.is_ascii_digit()) => "succeeds".to_owned(),
        _ => return None,
    };
    Some(new + condition)
}

pub(super) fn format(sources: &Sources, file: &mut TestFile) -> Result<()> {
    let text = Text::parse(&file.text)?;
    let is_list =
        |kind: &str| ["import", "var", "const", "type"].iter().any(|it| kind == format!("{it}_declaration"));
    let lists = children(text.root()).into_iter().filter(|node| is_list(node.kind()));
    let is_empty =
        |node: &tree_sitter::Node| identifiers(text.of(*node)).count() == 1 && !text.of(*node).contains('"');
    let source =
        edited(&file.text, lists.filter(is_empty).map(|node| (node.byte_range(), String::new())).collect());
    let mut gofmt = sources.toolchain.gofmt();
    let output = gofmt.stdin_bytes(source).timeout(FORMAT_LIMIT).output();
    let output = output.map_err(|cause| Error::internal("running gofmt", cause))?;
    // What a person wrote in it may not parse.
    if output.status.success() {
        file.text = String::from_utf8_lossy(&output.stdout).into_owned();
    }
    Ok(())
}
