//! `pathsmith traffic show`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use api::{Error, LoadOptions, Progress, Result};
use report::{Style, count, printable};
use traffic::Quota;
use traffic::survey::{FunctionSurvey, Survey};

use super::arguments::Show;
use crate::arguments::ReportFormat;
use crate::progress::Meter;
use crate::{locate, terminal};

/// The JSON has them all.
const MOST_NAMES: usize = 6;
const MOST_PATHS: usize = 20;

pub fn run(arguments: &Show) -> Result<()> {
    let located = arguments.directory.as_deref().map(locate::project).transpose()?;
    let directory = located.as_ref().map_or(Path::new("."), |(directory, _)| directory);
    let capture = super::read_masked(directory, &arguments.files, Quota::SEEDS)?;
    let load = |(directory, language): &(PathBuf, &dyn api::Language)| {
        let meter = Meter::start();
        meter.stage(&format!("loading {}", directory.display()));
        language.load(directory, &LoadOptions::default())
    };
    let project = located.as_ref().map(load).transpose()?;
    let survey = Survey::new(&capture, project.as_deref().map(api::Project::program));
    terminal::print(&match arguments.format {
        ReportFormat::Text => text(&survey, arguments, terminal::style(&std::io::stdout())),
        ReportFormat::Json => {
            serde_json::to_string_pretty(&survey).map_err(|error| Error::internal("writing JSON", error))?
                + "\n"
        }
    })
}

fn text(survey: &Survey, arguments: &Show, style: Style) -> String {
    let mut out = String::new();
    for file in &survey.files {
        let records = count(file.records as usize, "record");
        out += &format!("{}: {records} ({})\n", printable(&file.name), file.format.name());
    }
    let mut section = |heading: &str, lines: Vec<String>| {
        if !lines.is_empty() {
            out += &format!("\n{}\n", style.heading(&printable(heading)));
            lines.iter().for_each(|line| out += &format!("  {}\n", printable(line.trim_end())));
        }
    };
    for package in survey.functions.chunk_by(|left, right| left.package == right.package) {
        let width = package.iter().map(|it| it.function.chars().count()).max().unwrap_or(0);
        section(
            &package[0].package,
            package.iter().flat_map(|it| function(it, width, arguments.paths)).collect(),
        );
    }
    let width = survey.routes.iter().map(|it| it.route.len()).max().unwrap_or(0);
    let routes = survey.routes.iter().map(|it| {
        let statuses: String = it.statuses.iter().map(|code| format!("  {code}")).collect();
        let places = match (arguments.directory.is_some(), it.bound_to.is_empty()) {
            (false, _) => String::new(),
            (true, true) => "  fits nothing".to_owned(),
            (true, false) => format!("  to {}", listed(&it.bound_to)),
        };
        format!("{:width$}  {}{statuses}{places}", it.route, count(it.records as usize, "record"))
    });
    section("HTTP requests", routes.collect());
    let pool = format!("{} of {}", count(survey.pool.values, "value"), count(survey.pool.fields, "field"));
    section("Pool", vec![pool]);
    let mut masked = kinds(&survey.masked);
    if survey.unmasked == 0 && masked.is_empty() {
        masked.push("no personal data was found".to_owned());
    }
    section("Masked", masked);
    if survey.unmasked > 0 {
        let verdict = if survey.to_mask.is_empty() { "finds nothing in them" } else { "will replace" };
        let summary = format!("{}; masking {verdict}", count(survey.unmasked as usize, "record"));
        section("Not masked yet", [vec![summary], kinds(&survey.to_mask)].concat());
    }
    let mut warnings: Vec<_> =
        survey.warnings.iter().map(|it| format!("{}: {}", it.subject, it.message)).collect();
    match arguments.directory {
        None => warnings.push("pass --dir to compare the records with a project".to_owned()),
        Some(_) if warnings.is_empty() => warnings.push("nothing".to_owned()),
        Some(_) => {}
    }
    section("Unread or stale", warnings);
    out
}

fn function(survey: &FunctionSurvey, width: usize, with_paths: bool) -> Vec<String> {
    let (records, paths) = (count(survey.records as usize, "record"), count(survey.path_count, "path"));
    let mut lines = vec![format!("{:width$}  {records}, {paths}", survey.function)];
    if with_paths {
        lines.extend(survey.paths.iter().take(MOST_PATHS).map(|path| match path.branches.join(", ") {
            branches if branches.is_empty() => format!("{:>8}  {}", path.records, path.end),
            branches => format!("{:>8}  {} after {branches}", path.records, path.end),
        }));
        let more = survey.path_count + 1 - lines.len();
        lines.extend((more > 0).then(|| format!("{:8}  and {more} more", "")));
    }
    lines
}

fn kinds(fields: &BTreeMap<String, BTreeSet<String>>) -> Vec<String> {
    let width = fields.keys().map(String::len).max().unwrap_or(0);
    fields.iter().map(|(kind, fields)| format!("{kind:width$}  {}", listed(fields))).collect()
}

fn listed(names: &BTreeSet<String>) -> String {
    let shown = names.iter().take(MOST_NAMES).map(String::as_str).collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(MOST_NAMES) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
