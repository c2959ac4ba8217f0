//! A function's paths, as text.

use api::{DecidingInput, Feasibility, InputKind, ListedPath, PathEnd, PathListing};

use crate::style::{Style, brief, call, count, printable};

/// Inputs line up after conditions that are no wider than this.
const COLUMN: usize = 56;

pub fn listing_text(listing: &PathListing, style: Style) -> String {
    let mut text = format!(
        "{}  {}:{}\n",
        style.heading(&printable(&listing.function)),
        printable(&listing.path),
        listing.line
    );
    for (index, path) in listing.paths.iter().enumerate() {
        text += &format!("\n{}\n", path_lines(index + 1, path, style).join("\n"));
    }
    let tally = |wanted: fn(&Feasibility) -> bool| {
        listing.paths.iter().filter(|path| wanted(&path.feasibility)).count()
    };
    text += &format!(
        "\n{}: {} feasible, {} infeasible, {} unknown. Each loop is skipped or run once.\n",
        count(listing.paths.len(), "path"),
        tally(|feasibility| matches!(feasibility, Feasibility::Feasible { .. })),
        tally(|feasibility| *feasibility == Feasibility::Infeasible),
        tally(|feasibility| *feasibility == Feasibility::Unknown),
    );
    if listing.truncated {
        text += "There are more paths; raise --limit to see them.\n";
    }
    text
}

fn path_lines(number: usize, path: &ListedPath, style: Style) -> Vec<String> {
    let end = match path.end {
        PathEnd::Return => "returns",
        PathEnd::Error => "returns an error",
        PathEnd::Panic => "panics",
        PathEnd::Stop => "never returns",
    };
    let feasibility = match path.feasibility {
        Feasibility::Feasible { .. } => style.good("feasible"),
        Feasibility::Infeasible => style.bad("infeasible"),
        Feasibility::Unknown => style.caution("feasibility unknown"),
    };
    let mut lines = vec![format!("{} {end}, {feasibility}", style.heading(&format!("Path {number}:")))];
    let texts: Vec<_> = path.conditions.iter().map(|condition| printable(&condition.text)).collect();
    let width =
        texts.iter().map(|text| text.chars().count()).filter(|width| *width <= COLUMN).max().unwrap_or(0);
    for (condition, text) in path.conditions.iter().zip(texts) {
        lines.push(match &condition.inputs[..] {
            [] => format!("{:>6}  {text}", condition.line),
            inputs => format!("{:>6}  {text:width$}  {}", condition.line, style.faint(&inputs_text(inputs))),
        });
    }
    lines.push(format!("{:>6}  => {}", path.end_line, brief(&path.end_text, 100)));
    let is_shown =
        |input: &&DecidingInput| path.conditions.iter().any(|condition| condition.inputs.contains(input));
    let others: Vec<_> = path.inputs.iter().filter(|input| !is_shown(input)).cloned().collect();
    if !others.is_empty() {
        lines.push(format!("        {}", style.faint(&inputs_text(&others))));
    }
    if let Feasibility::Feasible { input } = &path.feasibility {
        lines.push(format!("        input: {}", call(input)));
    }
    lines
}

fn inputs_text(inputs: &[DecidingInput]) -> String {
    let groups = inputs.chunk_by(|a, b| a.kind == b.kind).map(|group| {
        let kind = match group[0].kind {
            InputKind::Parameter => "parameter",
            InputKind::ReceiverField => "receiver field",
            InputKind::Global => "global",
            InputKind::Dependency => "dependency",
            InputKind::External => "library call",
        };
        let names: Vec<_> = group.iter().map(|input| printable(&input.name)).collect();
        format!("{kind} {}", names.join(", "))
    });
    format!("<- {}", groups.collect::<Vec<_>>().join("; "))
}
