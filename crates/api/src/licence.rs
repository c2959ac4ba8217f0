//! The licence header that a project's files start with.

use std::collections::BTreeMap;

const MARKS: [&str; 6] = ["copyright", "licen", "spdx-", "©", "版权", "all rights reserved"];

/// The commonest header, with the blank line after it if it has one, where at least half of the files have any.
/// Of those that differ only in their years, it is the latest. Comments are written as in C.
pub fn licence_header<'a>(files: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let headers: Vec<Option<String>> = files.into_iter().map(header).collect();
    let mut kinds = BTreeMap::<String, Vec<&String>>::new();
    for header in headers.iter().flatten() {
        kinds.entry(header.replace(|it: char| !it.is_alphabetic(), "")).or_default().push(header);
    }
    let is_usual = 2 * headers.iter().flatten().count() >= headers.len();
    let commonest = kinds.into_values().max_by_key(Vec::len).filter(|_| is_usual)?;
    commonest.into_iter().max_by_key(|header| last_year(header)).cloned()
}

fn last_year(header: &str) -> Option<&str> {
    header.split(|it: char| !it.is_ascii_digit()).filter(|number| number.len() == 4).max()
}

/// The first of the comments at the top that speaks of rights, and does not document a package.
fn header(file: &str) -> Option<String> {
    let mut rest = file.trim_start_matches('\u{feff}').trim_start();
    loop {
        let is_text = |line: &&str| line.starts_with("//") && !is_directive(line);
        let length = match rest {
            _ if is_directive(rest) => rest.find('\n')?,
            _ if rest.starts_with("/*") => rest.find("*/")? + 2,
            _ if rest.starts_with("//") => rest.split_inclusive('\n').take_while(is_text).map(str::len).sum(),
            _ => return None,
        };
        let (comment, after) = rest.split_at(rest[..length].trim_end().len());
        let lowered = comment.to_lowercase();
        if MARKS.iter().any(|mark| lowered.contains(mark)) && !comment.starts_with("// Package ") {
            let gap = &after[..after.len() - after.trim_start().len()];
            let end = if gap.matches('\n').count() > 1 { "\n\n" } else { "\n" };
            return Some(comment.replace("\r\n", "\n") + end);
        }
        rest = after.trim_start();
    }
}

fn is_directive(line: &str) -> bool {
    ["//go:", "// +build", "// Package "].iter().any(|start| line.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::licence_header;

    #[test]
    fn the_usual_header_is_found_with_its_latest_year() {
        let old = "\u{feff}//go:build linux\r\n\r\n// Copyright 2019 Acme\r\n// MIT\r\n\r\npackage a";
        let new = "// Copyright 2021-2024 Acme\n// MIT\n\n// Package a has licences.\npackage a";
        let foreign = "/* Copyright 2030 Others */\npackage a;";

        let header = licence_header([old, foreign, new, "package a"]);
        assert_eq!(header.unwrap(), "// Copyright 2021-2024 Acme\n// MIT\n\n");
        assert_eq!(licence_header([old]).unwrap(), "// Copyright 2019 Acme\n// MIT\n\n");
        assert_eq!(licence_header([foreign]).unwrap(), "/* Copyright 2030 Others */\n");
        assert_eq!(licence_header([new, "package a", "// Package a has licences.\npackage a"]), None);
    }
}
