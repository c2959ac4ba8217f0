//! Writes the part of a registry that lets the runner script databases.

use std::collections::BTreeSet;

use api::Catalog;
use ir::{
    Column, DatabaseAction, DatabaseCall, Field, FunctionId, IfMissing, Kind, Op, Program, TypeId, Types,
};

use super::registry::Entry;
use crate::database::{Scripting, is_announced};
use crate::source::Sources;
use crate::syntax::{Imports, Syntax, quote};

const SCHEMA: &str = "pathsmithSchema";

fn scripted<'a>(sources: &'a Sources, catalog: &'a Catalog) -> impl Iterator<Item = TypeId> {
    let handles = sources.program.database.handles.iter().copied();
    handles.filter(|ty| catalog.recipes.get(ty).is_some_and(|recipe| recipe.fakeable))
}

/// The elements of `Registry.Handles`, each on one line.
pub(super) fn handles(
    sources: &Sources,
    catalog: &Catalog,
    runner: &str,
    syntax: &Syntax,
    imports: &mut Imports,
) -> Vec<(Entry, String)> {
    let Some(scripting) = &sources.scripting else { return Vec::new() };
    let handle = |ty: TypeId| {
        let (key, name) = (&sources.program.types[ty].key, syntax.type_name(ty, imports));
        let sql = imports.standard("database/sql");
        let mut import = |path: &str, name: &str| imports.name(path, name);
        let (opener, [once, each]) =
            (scripting.opener(key, &mut import), Scripting::hooks(key, runner, &mut import));
        let made = format!("db{} = {}", if opener.can_fail { ", err" } else { "" }, opener.expression);
        let settings: String = opener.settings.iter().map(|it| format!("{it}; ")).collect();
        let open = format!(
            "func(conn *{sql}.DB) (db {name}, err error) {{ if {made}; err == nil {{ {settings}{each}}}; return }}"
        );
        (
            Entry::Fake(ty),
            format!("func() {runner}.Handle {{ {once}return {runner}.Database(&{SCHEMA}, {open}) }}(),"),
        )
    };
    scripted(sources, catalog).map(handle).collect()
}

/// The declaration that the handles refer to, line by line.
pub(super) fn schema(sources: &Sources, catalog: &Catalog, runner: &str) -> Vec<String> {
    if scripted(sources, catalog).next().is_none() {
        return Vec::new();
    }
    let database = &sources.program.database;
    let mut sites: Vec<_> =
        (database.calls.iter()).filter_map(|((function, ..), call)| site(sources, *function, call)).collect();
    // The first that fits is taken.
    sites.sort_by_key(|(file, lines, _)| (std::cmp::Reverse(file.len()), lines[1] - lines[0]));
    let site = |(file, [first, last], shape): (String, [usize; 2], usize)| {
        format!("{{File: {}, First: {first}, Last: {last}, Shape: {shape}}},", quote(file.as_bytes()))
    };
    std::iter::once(format!("var {SCHEMA} = {runner}.Schema{{Shapes: {runner}.Shapes{{"))
        .chain((0..database.shapes.len()).map(|index| shape(sources, index, runner)))
        .chain([format!("}}, Sites: {runner}.Sites{{")])
        .chain(sites.into_iter().map(site))
        .chain(["}}".to_owned()])
        .collect()
}

fn site(sources: &Sources, function: FunctionId, call: &DatabaseCall) -> Option<(String, [usize; 2], usize)> {
    // The rows that such a call's insertion returns are not those that it looked for.
    let shape = call
        .shapes
        .first()
        .filter(|_| !matches!(call.action, DatabaseAction::Read(_, IfMissing::Inserts)))?;
    let (program, first) = (&sources.program, call.span.line as usize);
    let file = &program[program[function].file];
    let package = &sources.packages[file.package.index()];
    let directory = package.directory.strip_prefix(&package.module_root).ok()?;
    let path = directory.join(file.path.rsplit('/').next()?);
    let last = first + program.source(function, call.span).matches('\n').count();
    Some((format!("/{}", path.display()), [first, last], *shape))
}

/// The numbers and flags of a shape's target that the functions which ask for it read.
fn tested(program: &Program, index: usize) -> BTreeSet<String> {
    let (shape, types) = (&program.database.shapes[index], &program.types);
    let askers = program.database.calls.iter().filter(|(_, call)| call.shapes.contains(&index));
    let mut names = BTreeSet::new();
    for function in askers.map(|((function, ..), _)| &program[*function]) {
        for instruction in function.instructions() {
            let (Op::FieldAddress(object, field) | Op::Field(object, field)) = &instruction.op else {
                continue;
            };
            let owner = function.type_of(object);
            let columns = shape.columns.iter().zip(types.fields(shape.row));
            let is_read = |(column, cell): &(&Column, &Field)| {
                shape.target == Some(types.element(owner).unwrap_or(owner))
                    && column.path == [*field]
                    && "bif".contains(kind(types, cell.ty))
            };
            names.extend(columns.filter(is_read).map(|(column, _)| quote(column.name.as_bytes())));
        }
    }
    names
}

fn shape(sources: &Sources, index: usize, runner: &str) -> String {
    let (shape, types) = (&sources.program.database.shapes[index], &sources.program.types);
    let target = match shape.target.map(|ty| &types[ty].name) {
        None => String::new(),
        Some(_) if !is_announced(types, shape) => "-".to_owned(),
        Some(Some(name)) => format!("{}.{}", sources.package_name(&name.package), name.name),
        Some(None) => "struct".to_owned(),
    };
    let columns: Vec<_> = shape.columns.iter().map(|column| quote(column.name.as_bytes())).collect();
    let kinds: String = types.fields(shape.row).iter().map(|field| kind(types, field.ty)).collect();
    format!(
        "{{Question: \"{}\", Target: {}, Columns: {runner}.Paths{{{}}}, Kinds: \"{kinds}\", \
        Tested: {runner}.Paths{{{}}}}},",
        shape.question,
        quote(target.as_bytes()),
        columns.join(", "),
        Vec::from_iter(tested(&sources.program, index)).join(", ")
    )
}

fn kind(types: &Types, ty: TypeId) -> char {
    match types.kind(ty) {
        Kind::Pointer(inner) => kind(types, *inner).to_ascii_uppercase(),
        Kind::Bool => 'b',
        Kind::Int { .. } => 'i',
        Kind::Float { .. } => 'f',
        Kind::Time => 't',
        Kind::Slice(_) => 'y',
        _ => 's',
    }
}
