//! Adds JUnit and Mockito to a pom, and leaves every other byte of it alone.

use std::fs;

use api::{BuildEdit, Result};
use roxmltree::{Document, Node};

use super::poms::child;
use super::skipping;
use super::surefire::{self, Surefire};
use crate::build::libraries::{self, Artifact, JUNIT, JUNIT_4, inline};
use crate::source::{JUnit, Module};

const SUREFIRE: Artifact =
    Artifact { group: "org.apache.maven.plugins", name: surefire::PLUGIN, version: "3.5.2" };

const SUREFIRE_ADVICE: &str = "its Surefire is too old to find JUnit 5 tests, so `mvn test` will run none of them; \
    give maven-surefire-plugin the version 3.5.2 in pom.xml";
const MOCKITO_ADVICE: &str = "Mockito is not on the tests' class path, so no dependency is mocked; to change \
    that, pass --add-dependencies, or add org.mockito:mockito-core (5.20.0, or 4.11.0 on Java 8) to pom.xml with <scope>test</scope>";
const SKIPPING_ADVICE: &str = "its pom tells Surefire to skip tests in a way that no option overrides, so `mvn test` \
    will run none of them; write <skipTests>${skipTests}</skipTests> there, and make that a property";

pub(crate) fn junit_advice() -> String {
    let Artifact { group, name, version } = JUNIT;
    format!(
        "pass --add-dependencies, or add this to the <dependencies> of its pom.xml: <dependency><groupId>{group}\
         </groupId><artifactId>{name}</artifactId><version>{version}</version><scope>test</scope></dependency>, and \
         use maven-surefire-plugin 2.22 or later"
    )
}

/// What stands in the way of a module that has JUnit.
pub(crate) fn warnings(module: &Module) -> Vec<String> {
    let warnings = [
        (module.mockito.is_none(), MOCKITO_ADVICE),
        (module.junit == Some(JUnit::Five) && module.surefire != Surefire::Current, SUREFIRE_ADVICE),
        (skipping::of(&module.root, &module.root).is_fixed, SKIPPING_ADVICE),
    ];
    warnings.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.to_owned()).collect()
}

fn lacks_surefire(module: &Module) -> bool {
    module.surefire == Surefire::OldByDefault && module.junit != Some(JUnit::Four)
}

pub(crate) fn edit(module: &Module) -> Result<Option<BuildEdit>> {
    if module.junit.is_some()
        && module.mockito.is_some()
        && !lacks_surefire(module)
        && inline(module).is_none()
    {
        return Ok(None);
    }
    let path = module.root.join("pom.xml");
    let by_hand = |cause: String| libraries::cannot_edit(&path, cause);
    let before = fs::read(&path).map_err(|cause| by_hand(cause.to_string()))?;
    let mockito = libraries::mockito_for(module);
    libraries::refuse_rivals(module)?;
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
    Ok(Some(BuildEdit { path, before, after, additions, only_for: None }))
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
    use crate::build::libraries::MOCKITO;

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
