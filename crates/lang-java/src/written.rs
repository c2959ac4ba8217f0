//! Reads a project's own tests, and tries assertions in one of them.

mod check;
pub(crate) mod members;
mod read;
mod rehearse;
mod spell;

use std::sync::Arc;

use api::{Callees, WrittenTest};

pub(crate) use self::members::tests as test_methods;
pub(crate) use self::rehearse::Rehearser;
use crate::load::{java_files, relative};
use crate::source::{Module, Sources};
use crate::text::Text;

/// Text in any other encoding is read and written a byte to a character, which keeps it whole for javac.
fn is_unicode(module: &Module) -> bool {
    module.encoding.replace('-', "").eq_ignore_ascii_case("utf8")
}

/// The name in a file's package declaration.
fn package_of<'a>(text: &Text<'a>) -> &'a str {
    let end = text.indices().find(|at| text.word(*at) == ";").filter(|_| text.word(0) == "package");
    end.map_or("", |end| text.code(1..end))
}

pub(crate) fn written_tests(sources: &Sources) -> Vec<WrittenTest> {
    let (program, mut tests) = (&sources.program, Vec::new());
    let callees = Callees::new(program);
    for (index, module) in sources.modules.iter().enumerate() {
        let own =
            || program.package_ids().filter(|it| sources.module_index(*it) == index && program[*it].selected);
        for path in java_files(&module.test_roots) {
            let (Ok(bytes), Some(first)) = (std::fs::read(&path), own().next()) else { continue };
            let source: String = match bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes) {
                bytes if is_unicode(module) => String::from_utf8_lossy(bytes).into_owned(),
                bytes => bytes.iter().copied().map(char::from).collect(),
            };
            let text = Text::new(&source);
            let package = own().find(|it| program[*it].path == package_of(&text)).unwrap_or(first);
            let path = relative(&path, &sources.directory);
            let file = WrittenTest { path, package, file: Arc::from(&*source), ..WrittenTest::default() };
            let reading = read::Reading { program, callees: &callees, text: &text, release: module.release };
            tests.extend(members::tests(&text).iter().map(|method| reading.test(method, &file)));
        }
    }
    tests
}
