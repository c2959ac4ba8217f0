//! What a project whose tests stand outside their packages needs: the names that are taken there, and a file
//! for the tests that must stay inside.

use std::collections::BTreeSet;

use api::Catalog;
use ir::FileId;

use super::naming::{Destination, destination, split_platform};
use crate::source::Sources;
use crate::style::read::package_of;
use crate::text::{Text, ancestors, nodes};

/// The package-level names of the existing files of the external test package.
pub(super) fn external_names(sources: &Sources, catalog: &Catalog) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    let files =
        sources.test_files(catalog.package).iter().filter_map(|path| std::fs::read_to_string(path).ok());
    for source in files.filter(|source| package_of(source).ends_with("_test")) {
        let Ok(text) = Text::parse(&source) else { continue };
        for node in nodes(text.root()) {
            let declares = ["const_spec", "function_declaration", "type_alias", "type_spec", "var_spec"];
            if declares.contains(&node.kind()) && ancestors(node).all(|it| it.kind() != "block") {
                names.extend(
                    node.children_by_field_name("name", &mut node.walk()).map(|it| text.of(it).to_owned()),
                );
            }
        }
    }
    names
}

/// `cart_internal_test.go`, as such files are usually called.
pub(super) fn internal_destination(
    sources: &Sources,
    file: FileId,
    taken: &mut BTreeSet<String>,
) -> Destination {
    let mut passed_over = BTreeSet::new();
    loop {
        let usual = destination(sources, file, &mut passed_over);
        let (base, platform) = split_platform(usual.name.trim_end_matches("_test.go"));
        let name = format!("{base}_internal{platform}_test.go");
        if taken.insert(name.to_lowercase()) {
            return Destination { name, ..usual };
        }
    }
}
