//! Works out from the poms whether Surefire is new enough to find JUnit 5 tests.
//!
//! An older one runs none of them, and reports success.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::poms::{self, Poms, child, property_in, text};

pub(super) const PLUGIN: &str = "maven-surefire-plugin";
const FIRST_FOR_JUNIT_5: (u32, u32) = (2, 22);
const FIRST_MAVEN_THAT_HAS_IT: (u32, u32) = (3, 9);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Surefire {
    /// Or chosen by a parent that is not at hand.
    #[default]
    Current,
    /// A pom names it without a version, or with an old one.
    OldByChoice,
    /// No pom names it, and Maven's own is old.
    OldByDefault,
}

fn is_before(version: &str, first: (u32, u32)) -> bool {
    let mut numbers = version.split(['.', '-']).map(|it| it.parse().ok());
    numbers.next().flatten().zip(numbers.next().flatten()).is_some_and(|version| version < first)
}

pub(super) fn of(module: &Path, maven_log: &str) -> Surefire {
    let lineage = poms::lineage(module);
    let poms = Poms::parse(&lineage);
    let plugins = || poms.plugins(PLUGIN);
    if let Some(version) = plugins().find_map(|plugin| text(plugin, "version")) {
        let named = property_in(version).and_then(|name| poms.property(name));
        let is_old = is_before(named.unwrap_or(version), FIRST_FOR_JUNIT_5);
        return if is_old { Surefire::OldByChoice } else { Surefire::Current };
    }
    let maven = maven_log.split("Apache Maven ").nth(1).and_then(|rest| rest.split(' ').next());
    let are_all_at_hand = poms.roots().next_back().is_some_and(|root| child(root, "parent").is_none());
    match are_all_at_hand && maven.is_some_and(|version| is_before(version, FIRST_MAVEN_THAT_HAS_IT)) {
        false => Surefire::Current,
        true if plugins().next().is_some() => Surefire::OldByChoice,
        true => Surefire::OldByDefault,
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_version_is_that_of_the_nearest_pom_that_gives_one_or_else_mavens() {
        let root = tempfile::tempdir().unwrap();
        let module = root.path().join("app");
        fs::create_dir(&module).unwrap();
        fs::write(
            module.join("pom.xml"),
            "<project><parent/><properties><v>2.12.4</v></properties></project>",
        )
        .unwrap();
        let under = |parent: &str, maven: &str| {
            fs::write(root.path().join("pom.xml"), format!("<project>{parent}</project>")).unwrap();
            of(&module, &format!("Apache Maven {maven} (1a2b)"))
        };
        let plugin = |version| {
            format!("<plugin><artifactId>{PLUGIN}</artifactId><version>{version}</version></plugin>")
        };

        assert_eq!(under("<!-- maven-surefire-plugin -->", "3.8.7"), Surefire::OldByDefault);
        assert_eq!(under("", "3.9.6"), Surefire::Current);
        assert_eq!(
            under("<parent><relativePath>elsewhere</relativePath></parent>", "3.8.7"),
            Surefire::Current
        );
        assert_eq!(under(&plugin("3.0.0-M5"), "3.8.7"), Surefire::Current);
        assert_eq!(under(&plugin("${v}"), "3.9.6"), Surefire::OldByChoice);
    }
}
