//! Decides which of the listed packages are analysed, and reads their files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use api::{Error, Result, Warning};
use ir::{File, Package, PackageId};

use super::facts_program::{Member, Request, Unit};
use super::list::{Listed, Listing};
use crate::catalog::library;
use crate::source::{Module, PackageSource, Sources};

const ERROR_LINES: usize = 10;

/// Adds the packages and files to the program, and says what the facts program must do for them.
pub(super) fn plan(listing: &Listing, sources: &mut Sources) -> Result<Request> {
    let mut own = analysable(listing, &mut sources.warnings)?;
    if own.iter().all(|package| package.dep_only) {
        let mut cause = format!("no Go packages to test in {}", sources.module.directory.display());
        for warning in &sources.warnings {
            cause += &format!("\n{}: {}", warning.subject, warning.message);
        }
        return Err(Error::input(
            cause,
            "name a directory with Go files that build on this platform; GOFLAGS=-tags=… sets build tags",
        ));
    }
    own.sort_by_key(|package| &package.import_path);
    let mut first_files = BTreeMap::new();
    for package in own {
        first_files.insert(&package.import_path, sources.program.files.len());
        add_package(package, sources)?;
    }

    // A library that imports a package checked from source must be too, or their types would differ.
    let mut checked = BTreeSet::new();
    let mut units = Vec::new();
    for package in listing.packages.iter().filter(|package| !package.export.is_empty()) {
        let first_file = first_files.get(&package.import_path).copied();
        if first_file.is_some() || package.imports.iter().any(|path| checked.contains(path)) {
            checked.insert(&package.import_path);
            units.push(unit(package, first_file, &sources.module));
        }
    }
    let exports = listing.packages.iter().map(|it| (it.import_path.clone(), it.export.clone())).collect();
    let members = library::members(sources.module.language_version);
    Ok(Request {
        output: sources.scratch.path().join("facts"),
        outlines: sources.scratch.path().to_owned(),
        standard: sources.imports.iter().filter(|it| it.1.standard).map(|it| it.0.clone()).collect(),
        exports,
        units,
        helpers: listing.helpers.clone(),
        members: members.map(|(package, name)| Member { package, name }).collect(),
    })
}

/// The module's packages that can be analysed. Errors are fatal only if they leave none of those asked for.
fn analysable<'a>(listing: &'a Listing, warnings: &mut Vec<Warning>) -> Result<Vec<&'a Listed>> {
    let mut errors = String::new();
    let mut own = Vec::new();
    for package in &listing.packages {
        let is_empty = package.go_files.is_empty() && package.cgo_files.is_empty();
        let has_tests = !package.test_go_files.is_empty() || !package.x_test_go_files.is_empty();
        let skipped = match &package.error {
            None if is_empty && has_tests => "it has only tests".to_owned(),
            Some(error) => {
                let place = if error.pos.is_empty() { String::new() } else { format!("{}: ", error.pos) };
                let error = format!("{place}{}\n", error.err.trim_end());
                errors += &error;
                format!("it does not compile: {}", first_lines(&error).lines().next().unwrap_or_default())
            }
            // The compiler provides these itself.
            None if ["unsafe", "builtin"].contains(&package.import_path.as_str()) => continue,
            None if package.export.is_empty() => "a package that it imports cannot be built here".to_owned(),
            None => {
                own.extend(package.in_module.then_some(package));
                continue;
            }
        };
        if package.in_module || package.error.is_some() {
            let subject = package.import_path.clone();
            warnings.push(Warning { subject, message: format!("skipped, because {skipped}") });
        }
    }
    if !errors.is_empty() && own.iter().all(|package| package.dep_only) {
        let advice = "make `go build ./...` succeed in the project's directory, then try again";
        return Err(Error::input(format!("the project does not compile:\n{}", first_lines(&errors)), advice));
    }
    Ok(own)
}

pub(super) fn first_lines(errors: &str) -> String {
    let is_news = |line: &&str| !line.starts_with("# ") && !line.starts_with("go: downloading");
    errors.lines().filter(is_news).take(ERROR_LINES).collect::<Vec<_>>().join("\n")
}

fn add_package(listed: &Listed, sources: &mut Sources) -> Result<()> {
    let package = PackageId(sources.program.packages.len() as u32);
    for path in paths(listed, &[&listed.go_files, &listed.cgo_files]) {
        // The compiler refuses a file that is not UTF-8, so this one has changed since.
        let text = std::fs::read_to_string(&path).map_err(|cause| {
            Error::input(format!("cannot read {}: {cause}", path.display()), "check the file, then try again")
        })?;
        let path = relative(&path, &sources.module.directory);
        sources.program.files.push(File { path, package, text, generated: false });
    }
    sources.program.packages.push(Package {
        path: listed.import_path.clone(),
        name: listed.name.clone(),
        directory: relative(&listed.dir, &sources.module.directory),
        selected: !listed.dep_only,
        initializer: None,
    });
    sources.packages.push(PackageSource {
        directory: listed.dir.clone(),
        module_root: if listed.standard { sources.module.root.clone() } else { listed.module.dir.clone() },
        test_files: paths(listed, &[&listed.test_go_files, &listed.x_test_go_files]),
        names: BTreeSet::new(),
    });
    Ok(())
}

fn unit(package: &Listed, first_file: Option<usize>, module: &Module) -> Unit {
    let language_version =
        if package.standard { module.language_version } else { package.module.language_version() };
    let (written, compiled) = ([&package.go_files, &package.cgo_files], [&package.compiled_go_files]);
    let (files, cgo_output) = match (package.cgo_files.is_empty(), first_file) {
        (true, _) => (&written[..], &[][..]),
        (false, Some(_)) => (&written[..], &compiled[..]),
        (false, None) => (&compiled[..], &[][..]),
    };
    Unit {
        path: package.import_path.clone(),
        go_version: first_file.map(|_| format!("go1.{language_version}")).unwrap_or_default(),
        files: paths(package, files),
        cgo_output: paths(package, cgo_output),
        import_map: package.import_map.clone(),
        own: first_file.is_some(),
        first_file: first_file.unwrap_or_default(),
        other_files: paths(package, &[&package.test_go_files, &package.ignored_go_files]),
    }
}

fn paths(package: &Listed, lists: &[&Vec<String>]) -> Vec<PathBuf> {
    lists.iter().copied().flatten().map(|name| package.dir.join(name)).collect()
}

/// `path` as seen from `base`, with `/`. Both are absolute.
fn relative(path: &Path, base: &Path) -> String {
    let shared = path.iter().zip(base).take_while(|(left, right)| left == right).count();
    let up = base.iter().skip(shared).map(|_| "..".into());
    up.chain(path.iter().skip(shared).map(|part| part.to_string_lossy())).collect::<Vec<_>>().join("/")
}
