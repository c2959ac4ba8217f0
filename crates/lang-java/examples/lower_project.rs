//! Lowers Maven projects, verifies their IR, and compiles their probed sources.
//!
//! `cargo run --example lower_project -- DIRECTORY…`. With `SHOW` set, it prints the functions whose keys
//! hold that text.

use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use pathsmith_lang_java::load::load;
use pathsmith_lang_java::source::Sources;
use pathsmith_lang_java::toolchain::class_path;

const PROBE: &str = include_str!("../../../instrumentation/java/probe/pathsmith/probe/Probe.java");

fn main() -> ExitCode {
    let mut problems = 0;
    for directory in env::args().skip(1) {
        let sources = load(Path::new(&directory), &api::LoadOptions::default()).expect("the project loads");
        let program = &sources.program;
        let wanted = |key: &str| env::var("SHOW").is_ok_and(|part| key.contains(&part));
        for id in program.function_ids().filter(|id| wanted(&program[*id].key)) {
            println!("{}", ir::print(program, id));
        }
        let warnings = sources.warnings.iter().map(|it| format!("{}: {}", it.subject, it.message));
        let found: Vec<_> = warnings.chain(ir::verify(program)).chain(compile(&sources)).collect();
        found.iter().for_each(|problem| println!("{problem}"));
        let (functions, sites) = (program.functions.len(), program.sites.len());
        println!("{directory}: {functions} functions, {sites} sites, {} problems", found.len());
        problems += found.len();
    }
    ExitCode::from(u8::from(problems > 0))
}

/// What the compiler says of each module that it refuses.
fn compile(sources: &Sources) -> Vec<String> {
    let program = &sources.program;
    let complain = |(index, module): (usize, &pathsmith_lang_java::source::Module)| {
        let copy = tempfile::tempdir().unwrap();
        let files = program.files.iter().zip(&sources.probed);
        let own = files.filter(|(file, _)| sources.module_index(file.package) == index);
        let mut javac = sources.toolchain.javac();
        for (name, text) in own.map(|(file, text)| (&*file.path, &**text)).chain([("Probe.java", PROBE)]) {
            let path = copy.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(&path, text).unwrap();
            javac.arg(path);
        }
        javac.args(&module.compiler_options).args(&module.processor_options).args(["-encoding", "UTF-8"]);
        javac.arg("-cp").arg(class_path(module.class_path.iter().chain([&module.classes])));
        let ended = javac.arg("-d").arg(copy.path()).output().unwrap();
        (!ended.status.success()).then(|| String::from_utf8_lossy(&ended.stderr).into_owned())
    };
    sources.modules.iter().enumerate().filter_map(complain).collect()
}
