//! `pathsmith paths`, and the finding of a function by what a user calls it.

use api::{Error, LoadOptions, Progress, Result};
use engine::Target;
use ir::{Diagram, FunctionId, FunctionKind, Program};
use report::printable;

use crate::arguments::{Graph, Paths, PathsFormat};
use crate::progress::Meter;
use crate::{Exit, locate, session, terminal};

const CANDIDATES: usize = 12;

pub fn run(arguments: &Paths) -> Result<Exit> {
    if arguments.graph.is_some() && matches!(arguments.format, PathsFormat::Text | PathsFormat::Json) {
        return Err(Error::input(
            "--graph needs a format that draws",
            "Add --format dot or --format mermaid.",
        ));
    }
    let (directory, language) = locate::project(&arguments.directory)?;
    let typed = &arguments.function;
    let line = typed.contains(':').then(|| locate::target(&directory, typed)).transpose()?;

    let meter = Meter::start();
    meter.stage(&format!("loading {}", directory.display()));
    let files = line.iter().map(|line| line.path.clone()).collect();
    let project =
        language.load(&directory, &LoadOptions { files, unconfined: arguments.exploring.unconfined })?;
    let program = project.program();
    let function = match &line {
        Some(line) => function_at(program, line)?,
        None => function_named(program, typed)?,
    };
    let listing = || {
        meter.stage(&format!("trying the paths of {}", program[function].name));
        let options = arguments.exploring.options(Vec::new(), Vec::new());
        engine::list_paths(&*project, function, arguments.limit.get(), &options)
    };
    let diagram = || match arguments.graph {
        Some(Graph::Data) => Diagram::data_flow(program, function),
        Some(Graph::Control) | None => Diagram::control_flow(program, function),
    };
    let text = match arguments.format {
        PathsFormat::Text => report::listing_text(&listing()?, terminal::style(&std::io::stdout())),
        PathsFormat::Json => report::listing_json(&listing()?),
        PathsFormat::Dot => diagram().dot(),
        PathsFormat::Mermaid => diagram().mermaid(),
    };
    drop(meter);
    drop(session::uninterrupted());
    for warning in project.warnings() {
        terminal::note(&printable(&format!("warning: {}: {}", warning.subject, warning.message)));
    }
    terminal::print(&text)?;
    Ok(Exit::Done)
}

/// The functions that the user wrote in the chosen packages.
fn written(program: &Program) -> impl Iterator<Item = FunctionId> {
    program.function_ids().filter(|id| {
        matches!(program[*id].kind, FunctionKind::Function | FunctionKind::Method | FunctionKind::Closure)
            && program[program.package_of(*id)].selected
    })
}

fn function_at(program: &Program, target: &Target) -> Result<FunctionId> {
    let in_file = || written(program).filter(|id| program[program[*id].file].path == target.path);
    let holds_line = |id: &FunctionId| {
        let span = program[*id].span;
        (span.line..=span.line + program.source(*id, span).matches('\n').count() as u32)
            .contains(&target.line)
    };
    in_file().filter(holds_line).max_by_key(|id| program[*id].span.start).ok_or_else(|| {
        let mut nearest: Vec<_> = in_file().collect();
        nearest.sort_by_key(|id| program[*id].span.line.abs_diff(target.line));
        let cause = format!("{}:{} is not in a function", target.path, target.line);
        Error::input(cause, candidates(program, "The nearest are:", &nearest))
    })
}

fn function_named(program: &Program, typed: &str) -> Result<FunctionId> {
    let wanted = plain_name(typed);
    let ends_with_it = |key: &str| key.strip_suffix(&wanted).is_some_and(|rest| rest.ends_with(['.', '/']));
    let qualified = |id: FunctionId| format!("{}.{}", program[program.package_of(id)].name, program[id].name);
    let readings: [&dyn Fn(FunctionId) -> bool; 3] = [
        &|id| program[id].key == typed || program[id].key == wanted,
        &|id| program[id].name == wanted,
        &|id| qualified(id) == wanted || ends_with_it(&program[id].key),
    ];
    for reading in readings {
        match written(program).filter(|id| reading(*id)).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => return Ok(only),
            ref several => {
                let cause = format!("`{typed}` names {} functions", several.len());
                return Err(Error::input(cause, candidates(program, "Give one of these:", several)));
            }
        }
    }
    let last = |name: &str| name.rsplit('.').next().unwrap_or(name).to_lowercase();
    let mut nearest: Vec<_> =
        written(program).filter(|id| program[*id].kind != FunctionKind::Closure).collect();
    nearest.sort_by_cached_key(|id| {
        let (name, wanted) = (last(&program[*id].name), last(&wanted));
        (!name.contains(&wanted), edit_distance(&name, &wanted))
    });
    nearest.truncate(5);
    Err(Error::input(
        format!("no function is named `{typed}`"),
        candidates(program, "The nearest are:", &nearest),
    ))
}

/// `(*Box[T]).Get()` becomes `Box.Get`.
fn plain_name(typed: &str) -> String {
    let mut depth = 0;
    let is_kept = |c: &char| {
        depth += i32::from(*c == '[') - i32::from(*c == ']');
        depth == 0 && !"(*)] ".contains(*c)
    };
    typed.chars().filter(is_kept).collect()
}

fn candidates(program: &Program, lead: &str, functions: &[FunctionId]) -> String {
    if functions.is_empty() {
        return "There are no functions there. Check --dir, and that the file is part of the build."
            .to_owned();
    }
    let mut text = lead.to_owned();
    for function in functions.iter().take(CANDIDATES).map(|id| &program[*id]) {
        text += &format!("\n{}  ({}:{})", function.key, program[function.file].path, function.span.line);
    }
    if functions.len() > CANDIDATES {
        text += &format!("\n… and {} more", functions.len() - CANDIDATES);
    }
    text
}

fn edit_distance(a: &str, b: &str) -> usize {
    let mut row: Vec<usize> = (0..=b.chars().count()).collect();
    for left in a.chars() {
        let mut diagonal = row[0];
        row[0] += 1;
        for (column, right) in b.chars().enumerate() {
            let cost = (diagonal + usize::from(left != right)).min(row[column] + 1).min(row[column + 1] + 1);
            diagonal = std::mem::replace(&mut row[column + 1], cost);
        }
    }
    row[row.len() - 1]
}
