//! Finds out whether a project skips its tests, and what makes it run them.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::poms::{self, Poms, child, property_in, text};
use super::surefire::PLUGIN;

/// Surefire's parameters, and the properties that they read unless they are configured.
const SWITCHES: [(&str, &str); 3] =
    [("skipTests", "skipTests"), ("skip", "maven.test.skip"), ("skipExec", "maven.test.skip.exec")];

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Skipping {
    /// The properties to set to false.
    pub properties: BTreeSet<String>,
    /// Surefire's configuration says `true` itself, which no command line can change.
    pub is_fixed: bool,
}

pub(crate) fn of(module: &Path, root: &Path) -> Skipping {
    let lineage = poms::lineage(module);
    let poms = Poms::parse(&lineage);
    let arguments = fs::read_to_string(root.join(".mvn/maven.config")).unwrap_or_default();
    // A profile may set it too, and a needless `=false` does no harm.
    let may_be_on = |name: &str| {
        let lists =
            poms.roots().flat_map(|root| root.descendants()).filter(|it| it.has_tag_name("properties"));
        arguments.contains(&format!("-D{name}"))
            || lists.filter_map(|list| text(list, name)).any(|value| value != "false")
    };
    let mut skipping = Skipping::default();
    for (parameter, property) in SWITCHES {
        let mut plugins =
            poms.plugins(PLUGIN).filter(|it| !it.ancestors().any(|above| above.has_tag_name("profile")));
        let configured = plugins.find_map(|plugin| text(child(plugin, "configuration")?, parameter));
        skipping.is_fixed |= configured == Some("true");
        let names = [Some(property), configured.and_then(property_in)].into_iter().flatten();
        skipping.properties.extend(names.filter(|name| may_be_on(name)).map(str::to_owned));
    }
    skipping
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_property_can_be_turned_off_and_a_literal_cannot() {
        let root = tempfile::tempdir().unwrap();
        let with = |properties: &str, configuration: &str| {
            let pom = format!(
                "<project xmlns='http://maven.apache.org/POM/4.0.0'><properties>{properties}</properties><build>\
                 <plugin><artifactId>{PLUGIN}</artifactId><configuration>{configuration}</configuration></plugin>\
                 </build></project>"
            );
            fs::write(root.path().join("pom.xml"), pom).unwrap();
            let skipping = of(root.path(), root.path());
            (Vec::from_iter(skipping.properties).join(" "), skipping.is_fixed)
        };

        assert_eq!(with("<skipTests>false</skipTests>", ""), (String::new(), false));
        assert_eq!(with("<skipTests>true</skipTests>", ""), ("skipTests".to_owned(), false));
        assert_eq!(with("<quick>true</quick>", "<skip>${quick}</skip>"), ("quick".to_owned(), false));
        assert_eq!(with("", "<skipTests>true</skipTests>"), (String::new(), true));
    }
}
