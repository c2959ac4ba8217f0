//! Reads Maven's debug log.

use std::collections::BTreeMap;

/// One run of a plugin's goal.
#[derive(Debug, Default)]
pub(super) struct Execution {
    /// The artifact id of the module.
    pub module: String,
    /// `maven-compiler-plugin`.
    pub plugin: String,
    pub goal: String,
    pub group: String,
    pub version: String,
    /// As the pom calls it.
    pub id: String,
    parameters: BTreeMap<String, String>,
    /// What the compiler plugin passed to javac, if it compiled.
    pub command_line: String,
}

impl Execution {
    pub fn value(&self, name: &str) -> Option<&str> {
        self.parameters.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn list(&self, name: &str) -> Vec<&str> {
        let items = self.value(name).and_then(|value| value.strip_prefix('[')?.strip_suffix(']'));
        items.into_iter().flat_map(|items| items.split(", ")).filter(|item| !item.is_empty()).collect()
    }

    pub fn resource_directories(&self) -> Vec<&str> {
        let sets = self.value("resources").unwrap_or_default().split("{directory: ").skip(1);
        sets.filter_map(|set| Some(set.split_once(", PatternSet")?.0)).collect()
    }
}

pub(super) fn executions(log: &str) -> Vec<Execution> {
    let (mut executions, mut module, mut id) = (Vec::<Execution>::new(), "", "");
    for line in log.lines() {
        if let Some((_, title)) = line.split_once("[INFO] --- ")
            && let Some((goal, name)) = title.rsplit_once(" @ ")
        {
            module = name.trim_end().trim_end_matches(" ---");
            id = goal.split_once(" (").map_or("default", |(_, id)| id.trim_end_matches(')'));
        }
        let Some((_, message)) = line.split_once("[DEBUG] ") else { continue };
        if let Some(rest) = message.strip_prefix("Configuring mojo ")
            && let Some(coordinates) = rest.split('\'').nth(1)
            && let [group, plugin, version, goal, ..] = coordinates.split(':').collect::<Vec<_>>()[..]
        {
            let [module, plugin, goal, group, version, id] =
                [module, plugin, goal, group, version, id].map(str::to_owned);
            executions.push(Execution { module, plugin, goal, group, version, id, ..Execution::default() });
        } else if let Some(execution) = executions.last_mut() {
            let setting = message.strip_prefix("  (f) ").or_else(|| message.strip_prefix("  (s) "));
            if let Some((name, value)) = setting.and_then(|setting| setting.split_once(" = ")) {
                execution.parameters.insert(name.to_owned(), value.trim().to_owned());
            } else if message.starts_with("-d ") {
                execution.command_line = message.to_owned();
            }
        }
    }
    executions
}

/// Why a build failed, on one line.
pub(super) fn failure(log: &str) -> String {
    const MOST_LINES: usize = 3;
    const MOST_CHARACTERS: usize = 900;
    let errors = log
        .lines()
        .filter_map(|line| line.strip_prefix("[ERROR]").or(line.strip_prefix("[FATAL]")))
        .map(str::trim);
    let mut lines: Vec<&str> = errors.filter(|line| !line.is_empty() && !line.ends_with(':')).collect();
    if let Some(last) = lines.iter().position(|line| line.contains("-> [Help")) {
        lines.truncate(last + 1);
    }
    if lines.is_empty() {
        lines.extend(log.lines().rev().find(|line| !line.trim().is_empty() && !line.starts_with("[DEBUG]")));
    }
    lines.truncate(MOST_LINES);
    lines.join("; ").replace(" -> [Help 1]", "").chars().take(MOST_CHARACTERS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_logs_of_old_and_new_versions() {
        for (title, mojo) in [
            ("maven-compiler-plugin:3.1:compile", "'org.apache:maven-compiler-plugin:3.1:compile'"),
            (
                "compiler:3.13.0:compile",
                "execution 'org.apache:maven-compiler-plugin:3.13.0:compile:default'",
            ),
        ] {
            let log = format!(
                "[INFO] --- {title} (default-compile) @ app-client ---\r\n\
                 [DEBUG] Configuring mojo {mojo} with basic configurator -->\r\n\
                 [DEBUG]   (f) compilePath = [/my project/classes, /a.jar]\r\n[DEBUG]   (s) release = 11\r\n"
            );
            let [execution] = &executions(&log)[..] else { panic!("{log}") };
            assert_eq!((&*execution.module, &*execution.goal), ("app-client", "compile"));
            assert_eq!(execution.list("compilePath"), ["/my project/classes", "/a.jar"]);
            assert_eq!(execution.value("release"), Some("11"));
        }
    }

    #[test]
    fn a_failure_is_told_without_maven_s_general_help() {
        let log = "[INFO] BUILD FAILURE\n[ERROR] Could not find a:b:1 -> [Help 1]\n[ERROR] Re-run Maven\n";
        assert_eq!(failure(log), "Could not find a:b:1");
    }
}
