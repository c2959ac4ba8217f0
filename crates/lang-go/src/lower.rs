//! Lowers Go to the IR, and puts probes into copies of its files. Both come from one pass, so the sites on
//! a path through the IR are the ones that the probed code reports.
//!
//! Lowering never fails: an operation that is not understood is opaque, and so is the whole body of a
//! function that cannot be read.

mod assign;
mod builtin;
mod call;
mod composite;
mod condition;
mod context;
mod convert;
mod expression;
mod frame;
mod function;
mod iterator;
mod library;
mod loops;
mod operator;
mod parse;
mod place;
mod probes;
mod recording;
mod select;
mod statement;
mod switch;
mod tree;

use std::thread;

use api::Warning;
use ir::{FileId, FunctionId, PackageId, Program};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::context::{Lowerer, SourceFile};
pub use self::recording::Recording;
use crate::facts::FileFacts;

/// Enough for [`parse::DEEPEST`] levels of nesting in a build without optimisation.
const STACK_BYTES: usize = 128 << 20;

#[derive(Default)]
pub struct Lowered {
    /// The text of each file with probes in it, by [`FileId`].
    pub probed: Vec<String>,
    /// One for each function whose body is opaque.
    pub warnings: Vec<Warning>,
}

/// Fills in the program's functions, sites and initializers. `facts` is by [`FileId`].
pub fn lower(program: &mut Program, facts: &[FileFacts], probe_import: &str) -> Lowered {
    program.file_calls = library::FILE_CALLS;
    on_deep_stack(|| lower_packages(program, facts, probe_import, None))
}

/// As [`lower`], but gives each file's text with calls of the recorder in it.
pub(crate) fn lower_for_recording(
    program: &mut Program,
    facts: &[FileFacts],
    import: &str,
) -> (Vec<String>, Recording) {
    let mut recording = Recording::default();
    (on_deep_stack(|| lower_packages(program, facts, import, Some(&mut recording))).probed, recording)
}

fn on_deep_stack(work: impl FnOnce() -> Lowered + Send) -> Lowered {
    let threads = thread::available_parallelism().map_or(1, |count| count.get().min(8));
    match rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}

fn lower_packages(
    program: &mut Program,
    facts: &[FileFacts],
    probe_import: &str,
    mut recording: Option<&mut Recording>,
) -> Lowered {
    let declared = declare_functions(program, facts);
    let files = std::mem::take(&mut program.files);
    let mut sources = vec![Vec::new(); program.packages.len()];
    for (index, (file, facts)) in files.iter().zip(facts).enumerate() {
        sources[file.package.index()].push(SourceFile::new(FileId(index as u32), file, facts));
    }
    let mut lowered = Lowered { probed: vec![String::new(); files.len()], warnings: Vec::new() };
    for (package, sources) in sources.iter().enumerate().filter(|(_, sources)| !sources.is_empty()) {
        let parsed: Vec<_> = sources.par_iter().map(|file| parse::parse(file.text, file.facts)).collect();
        let mut lowerer = Lowerer::new(program, &declared, sources, &mut lowered.warnings);
        lowerer.probes.is_for_recorder = recording.is_some();
        for (file, parsed) in sources.iter().zip(&parsed) {
            lowerer.enter_file(file);
            for (name, declaration) in file.facts.declarations_in_order() {
                lowerer.declaration(declaration, parsed.functions.get(&name));
            }
            if let Some(recording) = &mut recording {
                lowerer.add_recorder(parsed, recording);
            }
        }
        lowerer.initializer(PackageId(package as u32), sources, &parsed);
        for file in sources {
            lowered.probed[file.id.index()] =
                lowerer.probes.apply(file.id, file.text, file.facts.package_end, probe_import);
        }
    }
    program.files = files;
    lowered
}

/// Gives every declared function its id first, so that calls can name those that come later.
fn declare_functions<'a>(program: &mut Program, facts: &'a [FileFacts]) -> FxHashMap<&'a str, FunctionId> {
    let mut declared = FxHashMap::default();
    for (index, facts) in facts.iter().enumerate() {
        let file = FileId(index as u32);
        for (_, declaration) in facts.declarations_in_order() {
            declared.insert(declaration.key.as_str(), FunctionId(program.functions.len() as u32));
            let header = function::header(declaration, file, &program[program[file].package].path);
            program.functions.push(header);
        }
    }
    declared
}
