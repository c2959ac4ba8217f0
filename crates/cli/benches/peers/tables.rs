//! The results as Markdown.

use std::collections::BTreeSet;

use crate::project::Project;
use crate::results::{Ratio, Record, Results, mean};
use crate::trial::Tool;

pub fn all(projects: &[Project], results: &Results) -> String {
    let libraries = |is_java| projects.iter().filter(move |it| it.is_library() && it.is_java() == is_java);
    let comparison = |is_java| libraries(is_java).flat_map(|project| comparison(project, results)).collect();
    let catching_up = projects.iter().flat_map(|project| {
        Tool::GENERATORS.into_iter().filter_map(|peer| catching_up(project.name(), peer, results))
    });
    let tables = [
        table(
            "Java",
            "project | branches | tool | seeds | seconds | covered (least, most) | lines covered | \
             mutants killed | tests | failing, in all seeds | lines of tests",
            comparison(true),
        ),
        table(
            "Go",
            "project | statements | tool | seeds | seconds | covered (least, most) | tests | \
             failing, in all seeds | lines of tests",
            comparison(false),
        ),
        table(
            "Time to reach the peer's final coverage",
            "project | peer | its coverage | its seconds | seeds that reach it | Pathsmith's seconds | share",
            catching_up.collect(),
        ),
        table(
            "Ablations",
            "project | seed | search only | solver only | both | both, with traffic",
            projects.iter().flat_map(|project| ablations(project.name(), results)).collect(),
        ),
    ];
    tables.concat() + &conditions(projects, results)
}

fn table(title: &str, header: &str, rows: Vec<Vec<String>>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let rows: String = rows.iter().map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
    format!("### {title}\n\n| {header} |\n|{}\n{rows}\n", "---|".repeat(header.split('|').count()))
}

fn conditions(projects: &[Project], results: &Results) -> String {
    let is_shown = |record: &&Record| projects.iter().any(|project| project.name() == record.trial.project);
    let shown: Vec<&Record> = results.records.iter().filter(is_shown).collect();
    let builds: BTreeSet<&String> = shown.iter().filter_map(|record| record.build.as_ref()).collect();
    let note = match (shown.len(), builds.len()) {
        (0, _) => " There are no results with these settings.".to_owned(),
        (_, 0 | 1) => String::new(),
        (_, builds) => format!(" These figures mix {builds} builds of Pathsmith."),
    };
    let settings = results.settings;
    format!("{} cores, `--scale {} --classes {}`.{note}\n", settings.cores, settings.scale, settings.classes)
}

fn percent(value: Option<f64>) -> String {
    value.map_or_else(String::new, |value| format!("{value:.1}%"))
}

fn rounded(value: Option<f64>) -> String {
    value.map_or_else(String::new, |value| format!("{value:.0}"))
}

fn runs_of_pathsmith<'a>(peer: &'a Record, results: &'a Results) -> impl Iterator<Item = &'a Record> {
    results.of(&peer.trial.project, Tool::Pathsmith).filter(|run| run.trial.seed == peer.trial.seed)
}

/// A row for each tool. Where Pathsmith overran the peer's time, one more row has its longest runs that did not.
fn comparison(project: &Project, results: &Results) -> Vec<Vec<String>> {
    let full_length = |tool| results.full_length(project.name(), tool);
    let mut rows = Tool::COMPARED.map(|tool| (tool.label(), full_length(tool))).to_vec();
    let peers = full_length(if project.is_java() { Tool::Evosuite } else { Tool::Fuzz });
    let in_time = peers.iter().filter_map(|peer| {
        runs_of_pathsmith(peer, results)
            .filter(|run| run.seconds <= peer.seconds)
            .min_by_key(|run| run.trial.divisor)
    });
    let in_time: Vec<&Record> = in_time.collect();
    if in_time.iter().any(|run| run.trial.divisor != 1) {
        rows.insert(1, ("Pathsmith, within the peer's time", in_time));
    }
    rows.iter().filter(|(_, runs)| !runs.is_empty()).map(|(label, runs)| row(project, label, runs)).collect()
}

fn row(project: &Project, label: &str, runs: &[&Record]) -> Vec<String> {
    let coverages = || runs.iter().map(|run| run.score.covered.percent());
    let count = |get: fn(&Record) -> usize| rounded(mean(runs.iter().map(|run| get(run) as f64)));
    let share = |get: fn(&Record) -> Option<Ratio>| {
        let shares: Vec<f64> = runs.iter().filter_map(|run| get(run)).map(Ratio::percent).collect();
        match shares.len() {
            known if known == 0 || known == runs.len() => percent(mean(shares)),
            known => format!("{} ({known} of {} seeds)", percent(mean(shares)), runs.len()),
        }
    };
    let mut covered = percent(mean(coverages()));
    if runs.len() > 1 {
        let (least, most) = (coverages().reduce(f64::min), coverages().reduce(f64::max));
        covered += &format!(" ({}, {})", percent(least), percent(most));
    }
    let is_timed = runs[0].trial.tool != Tool::Handwritten;
    let seconds = rounded(mean(runs.iter().map(|run| run.seconds)).filter(|_| is_timed));
    let seeds = if is_timed { runs.len().to_string() } else { String::new() };
    let size = count(|run| run.score.covered.whole);
    let mut cells = vec![project.name().to_owned(), size, label.to_owned(), seeds, seconds, covered];
    if project.is_java() {
        cells.extend([share(|run| run.score.covered_lines), share(|run| run.score.killed_mutants)]);
    }
    cells.extend([
        count(|run| run.score.passed),
        // A mean would round a rare failure away.
        runs.iter().map(|run| run.score.failed).sum::<usize>().to_string(),
        count(|run| run.score.test_lines),
    ]);
    cells
}

/// For each seed, Pathsmith's quickest run that covers as much as the peer. Nothing is interpolated.
fn catching_up(project: &str, tool: Tool, results: &Results) -> Option<Vec<String>> {
    let mut peers = results.full_length(project, tool);
    peers.retain(|peer| runs_of_pathsmith(peer, results).next().is_some());
    let reached = peers.iter().filter_map(|peer| {
        let as_good =
            runs_of_pathsmith(peer, results).filter(|run| run.score.covered.part >= peer.score.covered.part);
        as_good.map(|run| run.seconds).reduce(f64::min)
    });
    let reached: Vec<f64> = reached.collect();
    let theirs = mean(peers.iter().map(|peer| peer.seconds))?;
    // A mean over only the seeds that got there would flatter Pathsmith.
    let ours = mean(reached.iter().copied()).filter(|_| reached.len() == peers.len());
    Some(vec![
        project.to_owned(),
        tool.label().to_owned(),
        percent(mean(peers.iter().map(|peer| peer.score.covered.percent()))),
        rounded(Some(theirs)),
        format!("{} of {}", reached.len(), peers.len()),
        rounded(ours),
        percent(ours.map(|ours| 100.0 * ours / theirs)),
    ])
}

fn ablations(project: &str, results: &Results) -> Vec<Vec<String>> {
    let runs = Tool::ABLATIONS.map(|tool| results.full_length(project, tool));
    let ablated = runs.iter().flatten().filter(|run| run.trial.tool != Tool::Pathsmith);
    let seeds: BTreeSet<u64> = ablated.map(|run| run.trial.seed).collect();
    let row = |seed: u64| {
        let cells = runs.iter().map(|runs| match runs.iter().find(|run| run.trial.seed == seed) {
            Some(run) => format!("{:.1}% in {:.0} s", run.score.covered.percent(), run.seconds),
            None => String::new(),
        });
        [project.to_owned(), seed.to_string()].into_iter().chain(cells).collect()
    };
    seeds.into_iter().map(row).collect()
}
