//! How inputs are named.

use super::definitions::Step;

/// A walk along a linked structure is named by its first step: `list.next`, not `list.next.next`.
pub fn spell(root: &str, path: &[Step]) -> String {
    let mut name = root.to_owned();
    let mut last_field = None;
    for step in path {
        match step {
            Step::Field(field) if last_field.replace(field) != Some(field) => name.extend([".", field]),
            Step::Element if !name.ends_with("[][]") => name.push_str("[]"),
            _ => {}
        }
    }
    name
}

/// Drops the directories from a qualified name, unless the last is only a version: `net/url.Parse` becomes
/// `url.Parse`, and `math/rand/v2.Int` becomes `rand/v2.Int`.
pub fn short_name(name: &str) -> String {
    let bare = name.trim_start_matches(['(', '*']);
    let mut cuts = bare.rmatch_indices('/').map(|(slash, _)| &bare[slash + 1..]);
    let is_version = |tail: &&str| {
        tail.strip_prefix('v').is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
    };
    format!("{}{}", &name[..name.len() - bare.len()], cuts.find(|tail| !is_version(tail)).unwrap_or(bare))
}
