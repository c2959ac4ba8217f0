//! Adds JUnit and Mockito to a pom, and leaves every other byte of it alone.

use std::fs;
use std::path::Path;

use api::{BuildEdit, Error, Result};
use roxmltree::{Document, Node};

use super::poms::child;
use super::surefire::{self, Surefire};
use crate::load::java_files;
use crate::source::{JUnit, Module};
use crate::toolchain::Toolchain;

#[derive(Clone, Copy)]
struct Artifact<'a> {
    group: &'static str,
    name: &'static str,
    version: &'a str,
}

const JUNIT: Artifact = Artifact { group: "org.junit.jupiter", name: "junit-jupiter", version: "5.11.4" };
const JUNIT_4: Artifact = Artifact { group: "junit", name: "junit", version: "4.13.2" };
const MOCKITO: Artifact = Artifact { group: "org.mockito", name: "mockito-core", version: "5.20.0" };
const MOCKITO_BEFORE_JAVA_11: Artifact = Artifact { version: "4.11.0", ..MOCKITO };

const SUREFIRE: Artifact =
    Artifact { group: "org.apache.maven.plugins", name: surefire::PLUGIN, version: "3.5.2" };

pub(crate) fn missing_dependencies(directory: &Path) -> Result<Vec<BuildEdit>> {
    let failed = |cause| Error::internal("reading the project", cause);
    let (directory, scratch) =
        (directory.canonicalize().map_err(failed)?, tempfile::tempdir().map_err(failed)?);
    let (_, modules) = super::modules(&Toolchain::find()?, &directory, scratch.path())?;
    let is_wanted = |module: &&Module| {
        (module.junit.is_none()
            || module.mockito.is_none()
            || lacks_surefire(module)
            || inline(module).is_some())
            && java_files(&module.source_roots).iter().any(|file| file.starts_with(&directory))
    };
    modules.iter().filter(is_wanted).map(edit).collect()
}

fn lacks_surefire(module: &Module) -> bool {
    module.surefire == Surefire::OldByDefault && module.junit != Some(JUnit::Four)
}

/// Before version 5, Mockito mocks static methods only with this, which must be of its own version.
fn inline(module: &Module) -> Option<Artifact<'_>> {
    let version = match module.mockito {
        None => (module.release < 11).then_some(MOCKITO_BEFORE_JAVA_11.version),
        Some(major) => module.mockito_with_statics().filter(|_| major < 5),
    };
    let version = version.filter(|_| module.chosen_mock_maker().is_none())?;
    Some(Artifact { name: "mockito-inline", version, ..MOCKITO })
}

fn edit(module: &Module) -> Result<BuildEdit> {
    let path = module.root.join("pom.xml");
    let by_hand = |cause: String| {
        Error::input(
            format!("cannot edit {}: {cause}", path.display()),
            "run without --add-dependencies to be told what to add by hand",
        )
    };
    let before = fs::read(&path).map_err(|cause| by_hand(cause.to_string()))?;
    let mockito = if module.release < 11 { MOCKITO_BEFORE_JAVA_11 } else { MOCKITO };
    if let Some(rival) =
        ["junit", "testng"].iter().find_map(|it| module.test_library(it)).filter(|_| module.junit.is_none())
    {
        return Err(Error::input(
            format!("{} uses {rival}, whose tests might stop running if JUnit 5 were added", module.name),
            "make junit:junit:4.13.2 a dependency by hand; it runs JUnit 3 tests too",
        ));
    }
    let junit = if module.surefire == Surefire::OldByChoice { JUNIT_4 } else { JUNIT };
    let wanted = [
        (junit, module.junit.is_none()),
        (mockito, module.mockito.is_none()),
        (inline(module).unwrap_or(mockito), inline(module).is_some()),
        (SUREFIRE, lacks_surefire(module)),
    ];
    let (mut after, mut additions) = (before.clone(), Vec::new());
    for (artifact, _) in wanted.into_iter().filter(|(_, is_wanted)| *is_wanted) {
        after = add(&after, artifact).map_err(by_hand)?;
        additions.push(format!("{} {}", artifact.name, artifact.version));
    }
    Ok(BuildEdit { path, before, after, additions, only_for: None })
}

fn add(pom: &[u8], artifact: Artifact) -> std::result::Result<Vec<u8>, String> {
    // Markup is ASCII in any encoding that a pom may have but UTF-16, and this keeps every offset.
    let is_marked = pom.starts_with(b"\xef\xbb\xbf");
    let ascii = |(at, byte): (usize, &u8)| if byte.is_ascii() || is_marked && at < 3 { *byte } else { b'x' };
    let text = String::from_utf8(pom.iter().enumerate().map(ascii).collect()).map_err(|it| it.to_string())?;
    let document = Document::parse(&text).map_err(|cause| cause.to_string())?;
    let mut fields =
        vec![("groupId", artifact.group), ("artifactId", artifact.name), ("version", artifact.version)];
    let mut missing = &["build", "plugins", "plugin"][..];
    if artifact.name != SUREFIRE.name {
        missing = &["dependencies", "dependency"];
        fields.push(("scope", "test"));
    }
    let mut parent = document.root_element();
    while let [name, rest @ ..] = missing
        && !rest.is_empty()
        && let Some(child) = child(parent, name)
    {
        (parent, missing) = (child, rest);
    }
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let first = document.root_element().first_element_child();
    let unit = first.map(|it| indentation(&text, it)).filter(|it| !it.is_empty()).unwrap_or("  ");
    let margin = format!("{newline}{}", indentation(&text, parent));
    let line = |depth: usize, markup: String| format!("{margin}{}{markup}", unit.repeat(depth + 1));
    let opening = missing.iter().enumerate().map(|(depth, name)| line(depth, format!("<{name}>")));
    let content = fields.iter().map(|(name, value)| line(missing.len(), format!("<{name}>{value}</{name}>")));
    let closing = missing.iter().enumerate().rev().map(|(depth, name)| line(depth, format!("</{name}>")));
    let element: String = opening.chain(content).chain(closing).collect();

    let source = &text[..parent.range().end];
    let (kept, added, resumed) = match source.strip_suffix("/>") {
        Some(open) => {
            (open.len(), format!(">{element}{margin}</{}>", parent.tag_name().name()), source.len())
        }
        None => {
            let end = source[..source.rfind("</").unwrap_or(0)].trim_end().len();
            (end, element, end)
        }
    };
    Ok([&pom[..kept], added.as_bytes(), &pom[resumed..]].concat())
}

fn indentation<'t>(text: &'t str, node: Node) -> &'t str {
    let line = text[..node.range().start].rsplit('\n').next().unwrap_or_default();
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dependency_goes_among_the_projects_own_in_the_files_style() {
        let head = b"\xef\xbb\xbf<project>\r\n\t<!-- \xb9\xdc <dependencies> -->\r\n\
            \t<dependencyManagement><dependencies/></dependencyManagement>\r\n\t<dependencies";
        let added = ">\r\n\t\t<dependency>\r\n\t\t\t<groupId>org.mockito</groupId>\r\n\
            \t\t\t<artifactId>mockito-core</artifactId>\r\n\t\t\t<version>5.20.0</version>\r\n\
            \t\t\t<scope>test</scope>\r\n\t\t</dependency>\r\n\t</dependencies>";
        let pom = |middle: &str| [head, middle.as_bytes(), b"\r\n</project>\r\n"].concat();

        for empty in ["/>", ">\r\n\t</dependencies>"] {
            assert_eq!(add(&pom(empty), MOCKITO), Ok(pom(added)));
        }
    }

    #[test]
    fn a_plugin_gets_the_sections_that_it_needs() {
        let pom =
            add(b"<project>\n <build>\n  <finalName>a</finalName>\n </build>\n</project>", SUREFIRE).unwrap();

        let pom = String::from_utf8(pom).unwrap();
        assert!(pom.contains("</finalName>\n  <plugins>\n   <plugin>\n    <groupId>"), "{pom}");
        assert!(pom.ends_with("</version>\n   </plugin>\n  </plugins>\n </build>\n</project>"), "{pom}");
    }
}
