//! Says what a Gradle project lacks for its tests to run, and adds it to the project's own script.

use std::fs;

use api::{BuildEdit, Result};

use super::GradleProject;
use crate::build::libraries::{self, Artifact, JUNIT, cannot_edit};
use crate::source::{JUnit, Module};

const COMPILED: &str = "testImplementation";
const RUN: &str = "testRuntimeOnly";

/// A configuration, and the coordinates that go in it.
type Dependency = (&'static str, String);

#[derive(Default)]
struct Needs {
    dependencies: Vec<Dependency>,
    platform: bool,
}

fn coordinates(artifact: Artifact) -> String {
    format!("{}:{}:{}", artifact.group, artifact.name, artifact.version)
}

fn junit_needs(module: &Module, project: &GradleProject) -> Needs {
    let version = |name: &str| module.test_library(name).map(|it| it[name.len() + 1..].to_owned());
    let mut needs = Needs::default();
    let mut run_with = |name: &str, version: Option<String>| {
        needs
            .dependencies
            .push((RUN, version.map_or(name.to_owned(), |version| format!("{name}:{version}"))));
    };
    let engine = match module.junit {
        Some(JUnit::Five) => Some(("org.junit.jupiter", "junit-jupiter-engine")),
        Some(JUnit::Four) if project.uses_platform => Some(("org.junit.vintage", "junit-vintage-engine")),
        Some(JUnit::Four) => return Needs::default(),
        None => None,
    };
    if let Some((group, name)) = engine.filter(|(_, name)| version(name).is_none()) {
        run_with(&format!("{group}:{name}"), version("junit-jupiter-api").or(Some(JUNIT.version.to_owned())));
    }
    // With no version, it gets the one that JUnit's other parts ask for.
    if project.lacks_launcher {
        run_with("org.junit.platform:junit-platform-launcher", version("junit-platform-commons"));
    }
    needs.dependencies.splice(..0, module.junit.is_none().then(|| (COMPILED, coordinates(JUNIT))));
    Needs { platform: !project.uses_platform, ..needs }
}

fn mockito_needs(module: &Module) -> Vec<Dependency> {
    Vec::from_iter(module.mockito.is_none().then(|| (COMPILED, coordinates(libraries::mockito_for(module)))))
}

fn is_kotlin(project: &GradleProject) -> bool {
    project.script.extension().is_some_and(|it| it == "kts")
}

/// These forms need none of the accessors that only a `plugins` block gives a Kotlin script.
fn declaration((configuration, coordinates): &Dependency, kotlin: bool, has_accessors: bool) -> String {
    match (kotlin, has_accessors) {
        (false, _) => format!("{configuration} '{coordinates}'"),
        (true, true) => format!("{configuration}(\"{coordinates}\")"),
        (true, false) => format!("\"{configuration}\"(\"{coordinates}\")"),
    }
}

fn test_task(kotlin: bool) -> &'static str {
    if kotlin { "tasks.named<Test>(\"test\")" } else { "tasks.named('test')" }
}

impl Needs {
    /// `None` if there are none.
    fn advice(&self, project: &GradleProject) -> Option<String> {
        let kotlin = is_kotlin(project);
        let lines: Vec<_> = self.dependencies.iter().map(|it| declaration(it, kotlin, true)).collect();
        let mut blocks = Vec::new();
        blocks.extend((!lines.is_empty()).then(|| format!("dependencies {{ {} }}", lines.join("; "))));
        blocks.extend(self.platform.then(|| format!("{} {{ useJUnitPlatform() }}", test_task(kotlin))));
        let script = project.script.file_name().unwrap_or_default().display();
        (!blocks.is_empty())
            .then(|| format!("pass --add-dependencies, or add this to its {script}: {}", blocks.join("; ")))
    }

    fn added_to(&self, script: &[u8], kotlin: bool) -> Vec<u8> {
        let mut lines: Vec<Vec<u8>> =
            script.split_inclusive(|byte| *byte == b'\n').map(<[u8]>::to_vec).collect();
        let newline = if lines.iter().any(|line| line.ends_with(b"\r\n")) { "\r\n" } else { "\n" };
        let unit = if lines.iter().any(|line| line.starts_with(b"\t")) { "\t" } else { "    " };
        let has_accessors = lines.iter().any(|line| line.starts_with(b"plugins"));
        let declarations = |indent: &str| -> String {
            let line = |it| format!("{indent}{}{newline}", declaration(it, kotlin, has_accessors));
            self.dependencies.iter().map(line).collect()
        };
        let mut appended = String::new();
        match own_dependencies(&lines) {
            Some((end, indent)) => {
                lines.insert(end, declarations(indent.as_deref().unwrap_or(unit)).into_bytes())
            }
            None if self.dependencies.is_empty() => {}
            None => {
                appended += &format!("{newline}dependencies {{{newline}{}}}{newline}", declarations(unit))
            }
        }
        if self.platform {
            appended += &format!(
                "{newline}{} {{{newline}{unit}useJUnitPlatform(){newline}}}{newline}",
                test_task(kotlin)
            );
        }
        if !appended.is_empty() && !script.is_empty() && !script.ends_with(b"\n") {
            appended.insert_str(0, newline);
        }
        [lines.concat(), appended.into_bytes()].concat()
    }
}

/// The last line of a plainly laid out `dependencies` block of the script's top level, and the indent inside it.
fn own_dependencies(lines: &[Vec<u8>]) -> Option<(usize, Option<String>)> {
    let depth = |lines: &[Vec<u8>]| {
        lines.iter().flatten().map(|it| i32::from(*it == b'{') - i32::from(*it == b'}')).sum::<i32>()
    };
    let start = (0..lines.len())
        .find(|at| lines[*at].trim_ascii_end() == b"dependencies {" && depth(&lines[..*at]) == 0)?;
    let end = (start..lines.len()).find(|at| depth(&lines[start..=*at]) == 0)?;
    let first = String::from_utf8_lossy(&lines[start + 1]);
    let indent = &first[..first.len() - first.trim_start_matches([' ', '\t']).len()];
    (lines[end].trim_ascii_end() == b"}").then(|| (end, Some(indent.to_owned()).filter(|it| !it.is_empty())))
}

pub(crate) fn junit_advice(module: &Module, project: &GradleProject) -> String {
    junit_needs(module, project).advice(project).unwrap_or_default()
}

/// What stands in the way of a module that has JUnit.
pub(crate) fn warnings(module: &Module, project: &GradleProject) -> Vec<String> {
    let mockito = Needs { dependencies: mockito_needs(module), platform: false }.advice(project);
    let junit = junit_needs(module, project).advice(project);
    [
        mockito.map(|it| {
            format!(
                "Mockito is not on the tests' class path, so no dependency is mocked; to change that, {it}"
            )
        }),
        junit.map(|it| format!("`gradle test` will run none of its new tests; {it}")),
        (!project.runs_tests)
            .then(|| "its build disables the `test` task; enable it to run the new tests".to_owned()),
    ]
    .into_iter()
    .flatten()
    .collect()
}

pub(crate) fn edit(module: &Module, project: &GradleProject) -> Result<Option<BuildEdit>> {
    let mut needs = junit_needs(module, project);
    needs.dependencies.extend(mockito_needs(module));
    needs.dependencies.extend(libraries::inline(module).map(|artifact| (RUN, coordinates(artifact))));
    if needs.dependencies.is_empty() && !needs.platform {
        return Ok(None);
    }
    libraries::refuse_rivals(module)?;
    if needs.platform && ["junit", "testng"].iter().any(|it| module.compiled_library(it).is_some()) {
        return Err(cannot_edit(
            &project.script,
            "with useJUnitPlatform(), its other tests might stop running",
        ));
    }
    let before = match project.script.exists() {
        true => fs::read(&project.script).map_err(|cause| cannot_edit(&project.script, cause))?,
        false => return Err(cannot_edit(&project.script, "the project has no script of its own")),
    };
    let after = needs.added_to(&before, is_kotlin(project));
    let name = |(_, coordinates): &Dependency| coordinates.split(':').skip(1).collect::<Vec<_>>().join(" ");
    let platform = needs.platform.then(|| "useJUnitPlatform()".to_owned());
    let additions = needs.dependencies.iter().map(name).chain(platform).collect();
    Ok(Some(BuildEdit { path: project.script.clone(), before, after, additions, only_for: None }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn added(script: &str, kotlin: bool, platform: bool) -> String {
        let needs = Needs { dependencies: vec![(RUN, "a:b:1".to_owned())], platform };
        String::from_utf8(needs.added_to(script.as_bytes(), kotlin)).unwrap()
    }

    #[test]
    fn a_dependency_joins_the_projects_own_in_the_scripts_style() {
        let head = "buildscript {\r\ndependencies {\r\n}\r\n}\r\ndependencies {\r\n  api('c:d:2') {\r\n}\r\n";
        let script = added(&format!("{head}}}\r\n// kept"), false, false);
        assert_eq!(script, format!("{head}  testRuntimeOnly 'a:b:1'\r\n}}\r\n// kept"));
    }

    #[test]
    fn missing_blocks_are_appended() {
        assert_eq!(
            added("// applied by the root", true, true),
            "// applied by the root\n\ndependencies {\n    \"testRuntimeOnly\"(\"a:b:1\")\n}\n\n\
             tasks.named<Test>(\"test\") {\n    useJUnitPlatform()\n}\n"
        );
    }
}
