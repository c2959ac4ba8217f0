//! Puts the witness into a package's generated tests, on the lines that they have.

use std::collections::{BTreeMap, BTreeSet};

use api::upkeep::{Edit, MemberKind, is_generated};
use api::{Result, TestFile, edited};
use ir::{Const, PackageId, Role};
use tree_sitter::Node;

use super::checks::{Check, Expected, checks};
use super::file_name;
use super::members::{arguments, members};
use crate::source::Sources;
use crate::syntax::quote;
use crate::text::{Text, ancestors, children, line_of, nodes};

const WITNESS: &str = include_str!("../../../../instrumentation/go/upkeep/witness.go");

/// The files, and those of the witness. A check's number is its place in its file. Nothing is put on the
/// `unwatched` lines, which go by their files' names.
pub(super) fn watched(
    sources: &Sources,
    package: PackageId,
    files: &[TestFile],
    unwatched: &BTreeSet<(String, usize)>,
) -> Result<Vec<TestFile>> {
    let (mut watched, mut errors) = (Vec::new(), BTreeMap::<String, Vec<String>>::new());
    for file in files {
        let (text, mut edits) = (Text::parse(&file.text)?, Vec::new());
        if is_generated(&file.text) {
            let is_free =
                |node: Node| !unwatched.contains(&(file_name(&file.path).to_owned(), line_of(node)));
            let all = checks(&text).into_iter().enumerate();
            let all = all.filter(|(_, check)| is_free(check.whole) && is_free(check.failure));
            edits = starts(&text).into_iter().chain(all.flat_map(|(at, it)| hooks(&text, at, &it))).collect();
            let clause = text.all("package_identifier").next().map_or("", |name| text.of(name));
            let own = members(&file.text).into_iter().filter(|it| {
                let code = &file.text[it.range.clone()];
                it.kind == MemberKind::Helper && !code.contains('\n') && code.contains("= errors.New(")
            });
            errors.entry(clause.to_owned()).or_default().extend(own.map(|member| member.name));
        }
        watched.push(TestFile { path: file.path.clone(), text: edited(&file.text, edits) });
    }
    for (number, (clause, errors)) in errors.iter().enumerate() {
        let witness = WITNESS.replacen("package upkeep", &format!("package {clause}"), 1);
        watched.push(TestFile { path: format!("pathsmith_witness{number}_test.go"), text: witness });
        let text = settings(sources, package, clause, errors);
        watched.push(TestFile { path: format!("pathsmith_settings{number}_test.go"), text });
    }
    Ok(watched)
}

/// For each test and subtest.
fn starts(text: &Text) -> Vec<Edit> {
    let tests = children(text.root()).into_iter().filter(|it| text.field(*it, "name").starts_with("Test"));
    let function = |node| match text.field(node, "function").ends_with(".Run") {
        true => arguments(node).pop(),
        false => Some(node).filter(|it| it.kind() == "function_declaration"),
    };
    let start = |function: Node| {
        let parameter = function.child_by_field_name("parameters")?.named_child(0)?;
        let (tester, at) =
            (text.field(parameter, "name"), function.child_by_field_name("body")?.start_byte() + 1);
        let is_test = text.field(parameter, "type").ends_with(".T") && !matches!(tester, "" | "_");
        is_test.then(|| (at..at, format!("defer pathsmithWatch({tester})();")))
    };
    tests.flat_map(nodes).filter_map(function).filter_map(start).collect()
}

fn hooks(text: &Text, number: usize, check: &Check) -> Vec<Edit> {
    let Check { tester, actual, is_near, .. } = check;
    let expected = match check.expected {
        Expected::Value(value) => text.of(value).to_owned(),
        Expected::Flag(flag) => flag.to_string(),
        Expected::Nil | Expected::Unknown => "nil".to_owned(),
    };
    let [expected, actual] =
        [&expected, actual].map(|code| format!("func() interface{{}} {{ return {code} }}"));
    let see =
        format!("pathsmithSee({tester}, {number}, {is_near}, {expected}, {actual}); ").replace('\n', " ");
    let reach = format!("pathsmithReach({tester}, {number}); ");
    let before = |node: Node, code: String| {
        let is_statement =
            |it: &Node| it.parent().is_some_and(|list| matches!(list.kind(), "statement_list" | "block"));
        let at = std::iter::once(node).chain(ancestors(node)).find(is_statement)?.start_byte();
        Some((at..at, code))
    };
    match check.is_of_testify() {
        true => before(check.whole, reach + &see).into_iter().collect(),
        false => before(check.whole, reach).into_iter().chain(before(check.failure, see)).collect(),
    }
}

/// Tells the witness which errors and constants a test can name. `errors` are those that the tests declare.
fn settings(sources: &Sources, package: PackageId, clause: &str, errors: &[String]) -> String {
    let (program, own) = (&sources.program, &sources.program[package]);
    let is_inside = clause == own.name;
    let quoted = |text: &str| quote(text.as_bytes());
    let named = |from: &str, name: &str| match is_inside && from == own.path {
        true => Some(format!("code: {}", quoted(name))),
        false => name.starts_with(char::is_uppercase).then(|| {
            format!(
                "code: {}, from: {}",
                quoted(&format!("{}.{name}", sources.package_name(from))),
                quoted(from)
            )
        }),
    };
    let direct = sources.imports.get(&own.path).map_or(&[][..], |it| &it.imports);
    let mut imports = vec![sources.module.probe_import()];
    let mut known: Vec<String> =
        errors.iter().map(|name| format!("{{code: {}, err: {name}}},\n", quoted(name))).collect();
    for global in
        program.globals.iter().filter(|it| program.types[it.ty].role == Some(Role::Error) && it.name != "_")
    {
        let is_visible = global.package == own.path || direct.contains(&global.package);
        let Some(fields) = named(&global.package, &global.name).filter(|_| is_visible) else { continue };
        let mut code = global.name.clone();
        if !is_inside || global.package != own.path {
            code = format!("pathsmith{}.{code}", imports.len());
            imports.push(global.package.clone());
        }
        known.push(format!("{{{fields}, err: {code}}},\n"));
    }
    let mut constants = BTreeMap::new();
    let mut counts = BTreeMap::<_, usize>::new();
    program.constants.iter().for_each(|constant| *counts.entry(constant.ty).or_default() += 1);
    // One constant of a type is a limit or a default, and not a name for the value.
    for constant in program.constants.iter().rev().filter(|it| counts[&it.ty] > 1) {
        let literal = match &constant.value {
            Const::Int(number) => number.to_string(),
            Const::Text(text) => quote(text),
            _ => continue,
        };
        let ty = program.types[constant.ty].name.as_ref().filter(|it| it.package == constant.package);
        if let Some((ty, fields)) = ty.zip(named(&constant.package, &constant.name)) {
            constants.insert(quoted(&format!("{}.{}={literal}", ty.package, ty.name)), fields);
        }
    }
    let imports: String = imports
        .iter()
        .enumerate()
        .map(|(at, path)| format!("import pathsmith{at} {}\n", quoted(path)))
        .collect();
    let constants: String = constants.iter().map(|(key, fields)| format!("{key}: {{{fields}}},\n")).collect();
    let home = quoted(&format!("{}{}", own.path, if is_inside { "" } else { "_test" }));
    format!(
        "package {clause}\n{imports}func init() {{\npathsmithDrain = pathsmith0.Drain\n\
         pathsmithHome, pathsmithModule = {home}, {}\npathsmithErrors = []pathsmithName{{\n{}}}\n\
         pathsmithConstants = map[string]pathsmithName{{\n{constants}}}\n}}\n",
        quoted(&sources.module.path),
        known.concat(),
    )
}
