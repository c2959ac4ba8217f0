//! Builds and runs the Java program that compiles the project and reports on it.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use api::{Error, Result};

use super::models;
use super::plan::{PlannedFile, java_files};
use super::table::Table;
use crate::catalog::library;
use crate::source::{Module, Sources};
use crate::stash::{Key, Stash};
use crate::toolchain::{QUICK_START, class_path, embed};

const FILES: &[(&str, &str)] = embed! {
    "facts/pathsmith/facts":
        "Annotations" "Facts" "Generics" "Getters" "Initializers" "JsonObject" "Members" "Outline" "OutlineStatements"
        "OutlineSymbols" "Request" "Trees" "TreesCalls" "TreesExpressions" "TreesStatements" "TreesTables" "TypeTable"
        "Usage";
};
/// The directories that it writes to, in the scratch directory.
const OUTPUTS: [&str; 2] = ["facts", "compiled"];
const TIME_LIMIT: Duration = Duration::from_secs(3600);
/// The program's exit status when the project does not compile.
const REJECTED: i32 = 3;
const DOING: &str = "compiling the project";
/// The packages of javac that processors such as Lombok reach into.
const INTERNALS: [&str; 10] =
    ["api", "code", "comp", "file", "jvm", "main", "model", "parser", "processing", "tree"];

/// The lists are by [`ir::FileId`].
pub(super) struct Compiled {
    pub table: Table,
    pub texts: Vec<String>,
    pub trees: Vec<PathBuf>,
    pub key: Option<Key>,
}

/// Why a module does not compile.
pub(super) struct Rejection {
    pub module: usize,
    /// Each is `path:line: message`, or a message alone.
    pub errors: Vec<String>,
}

pub(super) fn run(
    sources: &Sources,
    plan: &[PlannedFile],
) -> Result<std::result::Result<Compiled, Rejection>> {
    let failed = |cause| Error::internal(DOING, cause);
    let (toolchain, scratch) = (&sources.toolchain, sources.scratch.path());
    if let Some(module) = sources.modules.iter().find(|module| module.release > toolchain.major) {
        let cause = format!(
            "{} is written in Java {}, and the JDK is {}",
            module.name, module.release, toolchain.version
        );
        return Err(Error::input(cause, format!("set JAVA_HOME to a JDK {} or later", module.release)));
    }
    let output = scratch.join("facts");
    fs::create_dir_all(&output).map_err(failed)?;
    let program = toolchain.build("facts", FILES, &[], scratch)?;
    let request = request(sources, plan, output.as_os_str());
    let key = key(sources, plan, &program, &request);
    let stash = key.as_ref().and_then(Stash::of);
    if !stash.as_ref().is_some_and(|stash| stash.restore(scratch, &OUTPUTS)) {
        if let Some(rejection) = compile(sources, &program, request, &output)? {
            return Ok(Err(rejection));
        }
        stash.iter().for_each(|stash| stash.keep(scratch, &OUTPUTS));
    }
    let table = fs::read(output.join("table.json")).map_err(failed)?;
    let texts = (0..plan.len()).map(|file| fs::read_to_string(output.join(format!("{file}.txt"))));
    Ok(Ok(Compiled {
        table: serde_json::from_slice(&table)
            .map_err(|cause| Error::internal("reading type facts", cause))?,
        texts: texts.collect::<std::io::Result<_>>().map_err(failed)?,
        trees: (0..plan.len()).map(|file| output.join(format!("{file}.json"))).collect(),
        key,
    }))
}

fn compile(sources: &Sources, program: &Path, request: Vec<u8>, output: &Path) -> Result<Option<Rejection>> {
    let mut java = sources.toolchain.java();
    for package in INTERNALS.into_iter().chain(["util"]) {
        java.arg(format!("--add-opens=jdk.compiler/com.sun.tools.javac.{package}=ALL-UNNAMED"));
    }
    java.args(QUICK_START).arg("-cp").arg(program).arg("pathsmith.facts.Facts");
    java.current_dir(sources.scratch.path()).stdin_bytes(request).timeout(TIME_LIMIT);
    let ended = java.output().map_err(|cause| Error::internal(DOING, cause))?;
    if ended.status.code() == Some(REJECTED) {
        let errors =
            fs::read_to_string(output.join("errors.txt")).map_err(|cause| Error::internal(DOING, cause))?;
        let mut lines = errors.lines();
        let module = lines.next().and_then(|line| line.parse().ok()).unwrap_or_default();
        return Ok(Some(Rejection { module, errors: lines.map(str::to_owned).collect() }));
    } else if !ended.status.success() {
        return Err(Error::internal(DOING, String::from_utf8_lossy(&ended.stderr).trim()));
    }
    Ok(None)
}

/// Stands for all that javac reads. There is none with annotation processors, which may read anything.
fn key(sources: &Sources, plan: &[PlannedFile], program: &Path, request: &[u8]) -> Option<Key> {
    let (mut key, scratch) = (Key::default(), sources.scratch.path());
    let may_process = |module: &Module| {
        module.processor_options != ["-proc:none"]
            || module.compiler_options.iter().any(|it| it.starts_with("-Xplugin"))
    };
    if sources.modules.iter().any(may_process) {
        return None;
    }
    key.add(program.as_os_str().as_encoded_bytes());
    key.add(str::from_utf8(request).ok()?.replace(scratch.to_str()?, ""));
    let generated = sources.modules.iter().flat_map(|module| java_files(&module.generated_roots));
    for file in plan.iter().map(|file| file.path.clone()).chain(generated) {
        key.add(fs::read(file).ok()?);
    }
    let libraries = sources.modules.iter().flat_map(|module| &module.class_path);
    libraries.filter(|it| !it.starts_with(scratch)).for_each(|library| key.add_stamp(library));
    Some(key)
}

/// See Request.java.
fn request(sources: &Sources, plan: &[PlannedFile], output: &OsStr) -> Vec<u8> {
    let mut request = Vec::new();
    let mut put = |name: &str, value: &dyn AsRef<OsStr>| {
        request.extend([name.as_bytes(), b"\0", value.as_ref().as_encoded_bytes(), b"\0"].concat());
    };
    put("output", &output);
    models::parameterized().for_each(|name| put("parameterized", &name));
    models::named().for_each(|name| put("named", &name));
    library::classes().for_each(|name| put("described", &name));
    for (index, module) in sources.modules.iter().enumerate() {
        put("module", &module.encoding);
        module.compiler_options.iter().chain(&module.processor_options).for_each(|it| put("option", it));
        ["-g", "-nowarn", "-implicit:none", "-Xmaxerrs", "100000"]
            .iter()
            .for_each(|option| put("option", option));
        let entries = class_path(std::iter::once(&module.classes).chain(&module.class_path));
        let generated = module.classes.with_file_name("");
        for (option, value) in
            [("-cp", &*entries), ("-d", module.classes.as_os_str()), ("-s", generated.as_os_str())]
        {
            put("option", &option);
            put("option", &value);
        }
        plan.iter().filter(|file| file.module == index).for_each(|file| put("file", &file.path));
        java_files(&module.generated_roots).iter().for_each(|file| put("generated", file));
    }
    request
}
