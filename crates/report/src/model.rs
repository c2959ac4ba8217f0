//! The summary's table of what a language model did.

use api::{Report, Task};

use crate::style::{Style, count, printable};

pub fn section(report: &Report, style: Style) -> Vec<String> {
    let Some(model) = &report.model else { return Vec::new() };
    let name = printable(&model.model);
    if model.tasks.is_empty() {
        return vec![style.heading(&format!(
            "Model {name}: not asked, since no branch that it could help with had stalled"
        ))];
    }
    let row = |task: &str, cells: [&str; 7]| {
        format!("  {task:<20}{}", cells.map(|cell| format!("{cell:>10}")).concat())
    };
    let mut lines = vec![
        style.heading(&format!("Model {name}")),
        style.faint(&row("", ["requests", "compiled", "ran", "passed", "branches", "paths", "tokens"])),
    ];
    for task in &model.tasks {
        let title = match task.task {
            Task::ParameterCompletion => "parameter completion",
            Task::PathLifting => "path lifting",
            Task::SourceWriting => "source writing",
            Task::SyntaxRepair => "syntax repair",
            Task::AssertionRepair => "assertion repair",
        };
        let rate =
            |rate: Option<f64>| rate.map_or("-".to_owned(), |rate| format!("{:.0}%", (rate * 100.0).floor()));
        let cells: [&str; 7] = [
            &task.requests.to_string(),
            &rate(task.compile_rate),
            &rate(task.run_pass_rate),
            &rate(task.assertion_pass_rate),
            &task.branches_covered.to_string(),
            &format!("{}/{}", task.paths_lifted, task.paths_targeted),
            &task.prompt_tokens.saturating_add(task.reply_tokens).to_string(),
        ];
        lines.push(row(title, cells));
    }
    let (cached, repairs) =
        (model.tasks.iter().map(|task| task.cached).sum::<u32>(), model.templates.values().sum::<u32>());
    lines
        .extend((cached > 0).then(|| format!("  The cache answered {}.", count(cached as usize, "request"))));
    lines.extend((repairs > 0).then(|| format!("  Templates made {}.", count(repairs as usize, "repair"))));
    lines
}
