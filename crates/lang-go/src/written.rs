//! Reads a module's own tests, and tries assertions in one of them.

mod check;
mod read;
mod rehearse;
mod spell;

use std::sync::Arc;

use api::{Callees, Result, WrittenTest};

pub(crate) use self::rehearse::Rehearser;
use crate::source::Sources;
use crate::text::Text;

pub(crate) fn written_tests(sources: &Sources) -> Result<Vec<WrittenTest>> {
    let (program, mut tests) = (&sources.program, Vec::new());
    let callees = Callees::new(program);
    for package in program.package_ids().filter(|package| program[*package].selected) {
        for path in sources.test_files(package) {
            let Ok(source) = std::fs::read_to_string(path) else { continue };
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let path = format!("{}/{name}", program[package].directory).trim_start_matches('/').to_owned();
            let file = WrittenTest { path, package, file: Arc::from(source), ..WrittenTest::default() };
            tests.extend(read::tests(program, &callees, &file, &Text::parse(&file.file)?));
        }
    }
    Ok(tests)
}
