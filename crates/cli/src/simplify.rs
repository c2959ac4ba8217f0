//! `pathsmith simplify`.

use api::{Error, LoadOptions, Progress, Result};
use ir::{Edge, FunctionId, Program, SiteId, SiteKind};
use llm::Simplifier;
use report::printable;

use crate::arguments::Simplify;
use crate::progress::Meter;
use crate::{Exit, functions, locate, session, terminal};

pub fn run(arguments: &Simplify) -> Result<Exit> {
    let (directory, language) = locate::project(&arguments.directory)?;
    let typed = &arguments.function;
    let line = typed.contains(':').then(|| locate::target(&directory, typed)).transpose()?;
    let aim = arguments.target.as_ref().map(|typed| locate::target(&directory, typed)).transpose()?;

    let meter = Meter::start();
    meter.stage(&format!("loading {}", directory.display()));
    let project = language.load(&directory, &LoadOptions::default())?;
    let program = project.program();
    let function = match &line {
        Some(line) => functions::at(program, line)?,
        None => functions::named(program, typed)?,
    };
    let target = aim.map(|aim| branch_at(program, functions::at(program, &aim)?, aim.line)).transpose()?;
    let simplifier = Simplifier::new(&*project)?;
    let mut names = simplifier.names();
    let simplified = simplifier.simplify(function, target, &mut names);
    let mut sections = vec![simplified.function, simplified.context, names.take_hints()];
    if arguments.names {
        sections.push(
            names
                .table()
                .iter()
                .map(|(placeholder, original)| format!("{placeholder} = {original}\n"))
                .collect(),
        );
    }
    drop(meter);
    drop(session::uninterrupted());
    for warning in project.warnings() {
        terminal::note(&printable(&format!("warning: {}: {}", warning.subject, warning.message)));
    }
    let sections: Vec<_> = sections.iter().map(|it| it.trim_end()).filter(|it| !it.is_empty()).collect();
    terminal::print(&(sections.join("\n\n") + "\n"))?;
    Ok(Exit::Done)
}

fn branch_at(program: &Program, function: FunctionId, line: u32) -> Result<Edge> {
    let sites = (0..).map(SiteId).zip(&program.sites);
    let branches: Vec<_> =
        sites.filter(|(_, it)| it.function == function && it.kind != SiteKind::Entry).collect();
    let on_line =
        branches.iter().filter(|(_, site)| site.span.line == line).min_by_key(|(_, site)| site.span.start);
    on_line.map(|(id, _)| Edge::new(*id, true)).ok_or_else(|| {
        let advice = match branches.iter().map(|(_, site)| site.span.line).min_by_key(|it| it.abs_diff(line))
        {
            Some(nearest) => format!("The nearest is on line {nearest}."),
            None => format!("{} has none, so leave --target out.", program[function].name),
        };
        Error::input(format!("no branch starts on line {line}"), advice)
    })
}
