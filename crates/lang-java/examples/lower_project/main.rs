//! Lowers Maven projects, verifies their IR, and compiles their probed sources.
//!
//! `cargo run --example lower_project -- DIRECTORY…`. With `SHOW` set, it prints the functions whose keys
//! hold that text. With `PROVE` set, it prints the branches that are proved unreachable.

mod probed;

use std::env;
use std::path::Path;
use std::process::ExitCode;

use pathsmith_lang_java::load::load;

fn main() -> ExitCode {
    let mut problems = 0;
    for directory in env::args().skip(1) {
        let sources = load(Path::new(&directory), &api::LoadOptions::default()).expect("the project loads");
        let program = &sources.program;
        let wanted = |key: &str| env::var("SHOW").is_ok_and(|part| key.contains(&part));
        for id in program.function_ids().filter(|id| wanted(&program[*id].key)) {
            println!("{}", ir::print(program, id));
        }
        for id in program.function_ids().filter(|_| env::var_os("PROVE").is_some()) {
            for edge in symbolic::prove(program, id, &|_| true).edges {
                let site = &program[edge.site()];
                println!("{}:{}: never {}", program[id].name, site.span.line, site.describe(edge.taken()));
            }
        }
        let found = probed::problems(&sources);
        found.iter().for_each(|problem| println!("{problem}"));
        let (functions, sites) = (program.functions.len(), program.sites.len());
        println!("{directory}: {functions} functions, {sites} sites, {} problems", found.len());
        problems += found.len();
    }
    ExitCode::from(u8::from(problems > 0))
}
