//! Checks what lowering has made of a project.

use std::fs;

use pathsmith_lang_java::source::{Module, Sources};
use pathsmith_lang_java::toolchain::class_path;

const PROBE: &str = include_str!("../../../../instrumentation/java/probe/pathsmith/probe/Probe.java");

/// Warnings, broken rules of the IR, and errors in the probed sources.
pub fn problems(sources: &Sources) -> Vec<String> {
    let about_files = sources.warnings.iter().filter(|warning| warning.subject.ends_with(".java"));
    let warnings = about_files.map(|it| format!("{}: {}", it.subject, it.message));
    warnings.chain(ir::verify(&sources.program)).chain(compile(sources)).collect()
}

/// What the compiler says of each module that it refuses.
fn compile(sources: &Sources) -> Vec<String> {
    let program = &sources.program;
    let complain = |(index, module): (usize, &Module)| {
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
