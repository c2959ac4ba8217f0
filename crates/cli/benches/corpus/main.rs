//! Generates tests for real libraries, with their own tests removed, and prints coverage, time and memory.
//!
//! `cargo bench -p pathsmith --bench corpus [NAME…]`. A name may also be `go` or `java`.

mod measure;
mod memory;
mod subjects;

use std::error::Error;

use subjects::{SUBJECTS, Subject};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let names: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_named = |subject: &&Subject| {
        names.is_empty() || names.iter().any(|name| name == subject.name || name == subject.language())
    };
    measure::print_header("library");
    for subject in SUBJECTS.iter().filter(is_named) {
        let scratch = tempfile::tempdir()?;
        measure::print_row(subject.name, &subject.fetch(scratch.path())?, subject.budget)?;
    }
    Ok(())
}
