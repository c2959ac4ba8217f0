//! Simplifies every function of real libraries. Fails if a name or a string leaks or is not restored, and prints
//! the saving in tokens.
//!
//! `cargo bench -p pathsmith --bench simplifier [NAME…]`. A name may also be `go` or `java`.

mod audit;
#[path = "../corpus/subjects.rs"]
#[expect(dead_code, reason = "nothing is explored, so budgets are not read")]
mod subjects;

use std::error::Error;

use api::{Language, LoadOptions};
use ir::{FunctionId, Program};
use llm::Simplifier;
use tiktoken_rs::CoreBPE;

use audit::{Audit, written_functions};
use subjects::{SUBJECTS, Subject};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Whole prompts are counted for about this many functions of a library, evenly spread.
const SAMPLE: usize = 300;
const FAULTS_SHOWN: usize = 40;

fn main() -> Result<()> {
    let names: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_named = |subject: &&Subject| {
        names.is_empty() || names.iter().any(|name| name == subject.name || name == subject.language())
    };
    let tokenizer = tiktoken_rs::o200k_base()?;
    println!(
        "| library | functions | faults | as written | shortened | and renamed | with context | its file |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    let mut faults = 0;
    for subject in SUBJECTS.iter().filter(is_named) {
        let scratch = tempfile::tempdir()?;
        let language: &dyn Language =
            if subject.language() == "go" { &lang_go::Go } else { &lang_java::Java };
        let project = language.load(&subject.fetch(scratch.path())?, &LoadOptions::default())?;
        let simplifier = Simplifier::new(&*project)?;
        let mut audit = Audit::new(project.program())?;
        let checked = audit.all(&simplifier);
        audit.faults.iter().take(FAULTS_SHOWN).for_each(|fault| eprintln!("{fault}"));
        faults += audit.faults.len();
        let means = mean_tokens(project.program(), &simplifier, &tokenizer).map(|mean| format!("{mean:.1}"));
        println!("| {} | {checked} | {} | {} |", subject.name, audit.faults.len(), means.join(" | "));
    }
    if faults > 0 { Err(format!("{faults} faults").into()) } else { Ok(()) }
}

/// Of a function as written, shortened, also renamed, and with its context and hints; and of its whole file.
fn mean_tokens(program: &Program, simplifier: &Simplifier, tokenizer: &CoreBPE) -> [f64; 5] {
    let count = |text: &str| tokenizer.encode_ordinary(text).len();
    let functions = written_functions(program);
    let sample: Vec<_> = functions.iter().copied().step_by(functions.len().div_ceil(SAMPLE).max(1)).collect();
    let mean = |functions: &[FunctionId], size: &mut dyn FnMut(FunctionId) -> usize| {
        functions.iter().map(|id| size(*id)).sum::<usize>() as f64 / functions.len() as f64
    };
    let mut file_sizes = vec![None; program.files.len()];
    [
        mean(&functions, &mut |id| count(program.source(id, program[id].span))),
        mean(&functions, &mut |id| count(&simplifier.shorten(id, None).function)),
        mean(&functions, &mut |id| count(&simplifier.simplify(id, None, &mut simplifier.names()).function)),
        mean(&sample, &mut |id| {
            let mut names = simplifier.names();
            let simplified = simplifier.simplify(id, None, &mut names);
            count(&[simplified.function, simplified.context, names.take_hints()].join("\n\n"))
        }),
        mean(&sample, &mut |id| {
            let file = program[id].file;
            *file_sizes[file.index()].get_or_insert_with(|| count(&program[file].text))
        }),
    ]
}
