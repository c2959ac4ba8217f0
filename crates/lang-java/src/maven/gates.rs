//! The plugins that format sources or fail a build over their style, and how to run them on new files.

use std::collections::BTreeMap;
use std::path::Path;

use api::Result;

use super::log::{self, Execution};
use super::poms::{self, Poms, child, text};
use super::{BYSTANDERS, QUIET, selection};
use crate::build::Copy;
use crate::source::{Module, Sources};

/// Each plugin's group and name, and the goal that mends files. Headers and imports come before layout.
const FORMATTERS: [(&str, &str, &str); 10] = [
    ("com.mycila", "license-maven-plugin", "format"),
    ("org.codehaus.mojo", "license-maven-plugin", "update-file-header"),
    ("net.revelc.code", "impsort-maven-plugin", "sort"),
    ("net.revelc.code.formatter", "formatter-maven-plugin", "format"),
    ("com.coveo", "fmt-maven-plugin", "format"),
    ("com.spotify.fmt", "fmt-maven-plugin", "format"),
    ("com.cosium.code", "git-code-format-maven-plugin", "format-code"),
    ("com.hubspot.maven.plugins", "prettier-maven-plugin", "write"),
    ("io.spring.javaformat", "spring-javaformat-maven-plugin", "apply"),
    ("com.diffplug.spotless", "spotless-maven-plugin", "apply"),
];
const JUDGES: [&str; 3] = ["maven-checkstyle-plugin", "apache-rat-plugin", "maven-pmd-plugin"];
const LONGEST_COMPLAINT: usize = 200;

/// The goals of a module's formatters: those that ran in `executions`, and those that its poms have for later.
pub(super) fn formatters(module: &Path, executions: &[Execution]) -> Vec<String> {
    let lineage = poms::lineage(module);
    let poms = Poms::parse(&lineage);
    let goal = |(group, name, goal): (&str, &str, &str)| {
        // MojoHaus's plugin more often lists the licences of dependencies.
        let is_meant = |goal: &str| group != "org.codehaus.mojo" || goal.ends_with("-file-header");
        if let Some(ran) =
            executions.iter().find(|it| it.group == group && it.plugin == name && is_meant(&it.goal))
        {
            return Some(format!("{group}:{name}:{}:{goal}@{}", ran.version, ran.id));
        }
        let is_in_use = |plugin: &roxmltree::Node| {
            let mut goals =
                plugin.descendants().filter(|it| it.has_tag_name("goal")).filter_map(|it| it.text());
            text(*plugin, "groupId") == Some(group)
                && plugin.ancestors().nth(3).is_some_and(|it| it.has_tag_name("project"))
                && (is_meant("") || goals.any(is_meant))
        };
        let plugin = poms.plugins(name).find(is_in_use)?;
        let id = child(plugin, "executions").and_then(|it| text(child(it, "execution")?, "id"));
        Some(format!("{group}:{name}:{goal}@{}", id.unwrap_or("default")))
    };
    FORMATTERS.into_iter().filter_map(goal).collect()
}

pub(super) fn has_checks(executions: &[Execution]) -> bool {
    let plugins = || FORMATTERS.iter().map(|it| it.1).chain(JUDGES);
    executions.iter().any(|it| plugins().any(|plugin| plugin == it.plugin))
}

/// Runs the modules' formatters, and gives the reasons of those that fail.
pub(crate) fn format(sources: &Sources, copy: &Copy, modules: &[&Module]) -> Result<Vec<String>> {
    let mut groups = BTreeMap::<_, Vec<&Module>>::new();
    for module in modules.iter().filter(|module| !module.formatters.is_empty()) {
        groups.entry(&module.formatters).or_default().push(module);
    }
    let mut failures = Vec::new();
    for (goals, modules) in groups {
        let ended = sources.build.run(&sources.toolchain, copy, |maven| {
            maven.args(QUIET).args(["--fail-at-end", r"-DspotlessFiles=.*Test\.java"]);
            maven.args(selection(&sources.build.root, &modules)).args(goals);
        })?;
        failures.extend((!ended.succeeded).then(|| log::failure(&ended.log)));
    }
    Ok(failures)
}

pub(crate) struct Failure {
    pub summary: String,
    complaints: Vec<String>,
}

/// Builds the modules as far as their tests' classes, with the project's checks on.
pub(crate) fn check(sources: &Sources, copy: &Copy, modules: &[&Module]) -> Result<Option<Failure>> {
    if modules.is_empty() {
        return Ok(None);
    }
    let ended = sources.build.run(&sources.toolchain, copy, |maven| {
        maven.args(QUIET).args(["--fail-at-end", "--also-make", "-Dmaven.test.skip=false"]);
        maven.args(BYSTANDERS.map(|property| format!("-D{property}=true")));
        maven.args(selection(&sources.build.root, modules)).arg("test-compile");
    })?;
    let lines = || ended.log.lines().filter(|line| line.contains(".java") && !line.starts_with("[INFO]"));
    // Beside errors, a warning is not what failed the build.
    let has_errors = lines().any(|line| line.starts_with("[ERROR]"));
    let complaints =
        lines().filter(|line| !has_errors || line.starts_with("[ERROR]")).map(str::to_owned).collect();
    Ok((!ended.succeeded).then(|| Failure { summary: log::failure(&ended.log), complaints }))
}

impl Failure {
    /// What was said of the file with this path in its module.
    pub fn about(&self, name: &str) -> Option<String> {
        let (_, said) = self.complaints.iter().find_map(|line| line.split_once(name))?;
        let said = said.trim_start_matches(|it: char| it.is_ascii_digit() || ":[], ".contains(it));
        Some(if said.is_empty() { &self.summary } else { said }.chars().take(LONGEST_COMPLAINT).collect())
    }
}
