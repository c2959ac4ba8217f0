//! Shows how time and memory grow with a module, on more and more packages of Go's standard library.
//!
//! `cargo bench -p pathsmith --bench scale`

#[path = "corpus/measure.rs"]
mod measure;
#[path = "corpus/memory.rs"]
mod memory;

use std::error::Error;
use std::fs;
use std::path::Path;
use std::process::Command;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// None imports an internal package, which another module may not. Large and small ones take turns.
const PACKAGES: &str = "bufio container/list encoding/csv text/template/parse encoding/hex \
    go/constant encoding/pem net/mail image/color math/cmplx \
    regexp/syntax container/ring encoding/ascii85 go/token encoding/base32 \
    text/scanner mime/quotedprintable text/tabwriter compress/lzw go/build/constraint";
const SIZES: [usize; 3] = [5, 10, 20];
const LINES_FOR_A_SECOND: usize = 150;

fn main() -> Result<()> {
    let (root, version) = (go_env("GOROOT")?, go_env("GOVERSION")?);
    measure::print_header("module");
    for size in SIZES {
        let module = tempfile::tempdir()?;
        fs::write(module.path().join("go.mod"), format!("module example.com/std\n\ngo {}\n", &version[2..]))?;
        let mut lines = 0;
        for package in PACKAGES.split_whitespace().take(size) {
            lines += copy_sources(&Path::new(&root).join("src").join(package), &module.path().join(package))?;
        }
        let budget = u32::try_from(lines / LINES_FOR_A_SECOND)?;
        measure::print_row(&format!("{size} packages, {lines} lines"), module.path(), budget)?;
    }
    Ok(())
}

/// The first word of the setting.
fn go_env(name: &str) -> Result<String> {
    let output = String::from_utf8(Command::new("go").args(["env", name]).output()?.stdout)?;
    Ok(output.split_whitespace().next().ok_or(format!("go has no {name}"))?.to_owned())
}

/// Leaves out the tests, and counts the lines of the rest.
fn copy_sources(from: &Path, to: &Path) -> Result<usize> {
    fs::create_dir_all(to)?;
    let mut lines = 0;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if name.ends_with(".go") && !name.ends_with("_test.go") {
            let source = fs::read_to_string(from.join(&name))?;
            lines += source.lines().count();
            fs::write(to.join(name), source)?;
        }
    }
    Ok(lines)
}
