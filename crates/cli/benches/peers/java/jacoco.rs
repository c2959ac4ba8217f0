//! Coverage by JaCoCo.
//!
//! Classes are instrumented on disk. EvoSuite's class loader reads them from there, so its tests are measured just
//! as it wrote them, where JaCoCo's agent alone would see nothing.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::Java;
use super::suite::Suite;
use super::toolbox::{self, Toolbox};
use crate::results::{Ratio, Score};
use crate::subjects::copy_tree;
use crate::{Result, process};

const TEST_CLASS_LIMIT: Duration = Duration::from_secs(600);

/// A line of the report.
struct Row {
    top_level_class: String,
    branches: Ratio,
    lines: Ratio,
}

fn jacoco(toolbox: &Toolbox, action: &str) -> Command {
    let mut command = Command::new("java");
    command.arg("-jar").arg(&toolbox.jacoco).arg(action);
    command
}

fn report(toolbox: &Toolbox, classes: &Path, executions: &[PathBuf]) -> Result<Vec<Row>> {
    let csv = classes.with_extension("csv");
    process::run(
        jacoco(toolbox, "report").args(executions).arg("--classfiles").arg(classes).arg("--csv").arg(&csv),
    )?;
    let text = fs::read_to_string(csv)?;
    text.lines().skip(1).map(|line| row(line).ok_or_else(|| format!("JaCoCo wrote {line}").into())).collect()
}

/// The columns are group, package and class, then missed and covered of five counters.
fn row(line: &str) -> Option<Row> {
    let cells: Vec<&str> = line.split(',').collect();
    // Counted from the end, since an anonymous class's name may hold commas.
    let counters = cells.get(cells.len().checked_sub(10)?..)?;
    let ratio = |index: usize| {
        let (missed, part) =
            (counters[2 * index].parse::<usize>().ok()?, counters[2 * index + 1].parse().ok()?);
        Some(Ratio { part, whole: missed + part })
    };
    let top_level_class = format!("{}.{}", cells[1], cells[2].trim_start_matches('"').split('.').next()?);
    Some(Row { top_level_class, branches: ratio(1)?, lines: ratio(2)? })
}

pub fn branches_by_class(toolbox: &Toolbox, classes: &Path) -> Result<BTreeMap<String, usize>> {
    let mut branches = BTreeMap::new();
    for row in report(toolbox, classes, &[])? {
        *branches.entry(row.top_level_class).or_default() += row.branches.whole;
    }
    Ok(branches)
}

pub fn instrument(java: &Java) -> Result<()> {
    let is_chosen = |path: &Path| {
        let name = path.to_str().and_then(|it| it.strip_suffix(".class")?.split('$').next());
        name.is_some_and(|name| java.classes.contains(&name.replace('/', ".")))
    };
    copy_tree(&java.compiled, &java.compiled, &|path| is_chosen(path).then(|| java.scored.join(path)))?;
    process::run(jacoco(&java.toolbox, "instrument").arg(&java.scored).arg("--dest").arg(&java.instrumented))
        .map(drop)
}

/// Each test class has a JVM of its own, so that none can spoil another.
pub fn score(java: &Java, suite: &Suite) -> Result<Score> {
    let class_path = [&java.instrumented, &java.toolbox.launcher].into_iter().chain(&suite.class_path);
    let class_path = toolbox::joined(class_path)?;
    let runs = process::on_all_cores(&suite.test_classes, |class| {
        let [execution, counts] =
            ["exec", "counts"].map(|end| suite.directory.join(format!("target/{class}.{end}")));
        let mut command = Command::new(&suite.jvm);
        command.arg(format!("-javaagent:{}=output=none,excludes=*", java.toolbox.jacoco_agent.display()));
        command.args(["-Djava.awt.headless=true", "-cp"]).arg(&class_path).args(["PassingTests", class]);
        command.args([&execution, &counts]).current_dir(&suite.directory);
        let outcome = process::attempt(&mut command, TEST_CLASS_LIMIT)?;
        let counts = fs::read_to_string(counts).unwrap_or_default();
        let Some((passed, failed)) = counts.split_once(' ') else {
            return Err(format!("{class} did not run to its end:\n{}", outcome.last_lines()).into());
        };
        for failure in outcome.output.lines().filter(|line| line.starts_with("FAILED ")) {
            eprintln!("{class}: {failure}");
        }
        Ok((execution, passed.parse::<usize>()?, failed.parse::<usize>()?))
    })?;
    let executions: Vec<PathBuf> = runs.iter().map(|run| run.0.clone()).collect();
    let rows = report(&java.toolbox, &java.scored, &executions)?;
    for class in &java.classes {
        let own: Ratio =
            rows.iter().filter(|row| row.top_level_class == *class).map(|row| row.branches).sum();
        eprintln!("  {class}: {} of {} branches", own.part, own.whole);
    }
    Ok(Score {
        covered: rows.iter().map(|row| row.branches).sum(),
        covered_lines: Some(rows.iter().map(|row| row.lines).sum()),
        killed_mutants: None,
        passed: runs.iter().map(|run| run.1).sum(),
        failed: runs.iter().map(|run| run.2).sum::<usize>() + suite.broken,
        test_lines: suite.lines,
    })
}
