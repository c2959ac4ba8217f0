//! Reads the facts program's records into the program and the facts of its files.

use api::Warning;
use ir::{Field, Global, GlobalId, Kind, Method, NamedConst, Role, Signature, TypeName, Types};

use super::wire::{Fact, Reader, Record, Shape};
use crate::facts::{Declaration, Expression, FileFacts, MethodSelection, Mode, Object, Range, Selection};
use crate::source::{DeclaredFunction, Instance, Sources};

/// The types arrive in the order of their numbers, each once, so interning them keeps those numbers.
pub(super) fn decode(records: &[u8], sources: &mut Sources) -> Option<Vec<FileFacts>> {
    let reader = &mut Reader(records);
    let program = &mut sources.program;
    let mut files: Vec<_> = program.files.iter().map(|_| FileFacts::default()).collect();
    let mut type_count = 0;
    loop {
        match Record::read(reader)? {
            Record::End => return Some(files),
            Record::File => {
                let file = reader.number()? as usize;
                program.files.get_mut(file)?.generated = reader.flag()?;
                files[file] = file_facts(reader)?;
            }
            Record::Names => {
                let path = reader.text()?;
                let package = program.packages.binary_search_by_key(&&path, |package| &package.path).ok()?;
                sources.packages[package].names.extend(reader.list(Reader::text)?);
            }
            Record::Warning => sources.warnings.push(Warning {
                subject: reader.text()?,
                message: format!("some types are unknown: {}", reader.text()?),
            }),
            Record::Function => sources.functions.push(function(reader)?),
            Record::Global => {
                program.globals.push(Global {
                    package: reader.text()?,
                    name: reader.text()?,
                    ty: reader.ty()?,
                });
            }
            Record::Constant => {
                let (package, name, ty) = (reader.text()?, reader.text()?, reader.ty()?);
                program.constants.extend(reader.constant()?.map(|value| NamedConst {
                    package,
                    name,
                    ty,
                    value,
                }));
            }
            Record::Type => {
                add_type(reader, &mut program.types, type_count)?;
                type_count += 1;
            }
        }
    }
}

fn file_facts(reader: &mut Reader) -> Option<FileFacts> {
    let (language_version, package_end) = (reader.number()?, reader.number()?);
    let mut facts = FileFacts { language_version, package_end, ..FileFacts::default() };
    let plain = |mode, types| Expression { mode, types, constant: None };
    loop {
        match Fact::read(reader)? {
            Fact::End => return Some(facts),
            Fact::Value => {
                let (range, types) = (range(reader)?, reader.list(Reader::ty)?);
                let constant = reader.constant()?;
                facts.expressions.insert(range, Expression { mode: Mode::Value, types, constant });
            }
            Fact::Type => _ = facts.expressions.insert(range(reader)?, plain(Mode::Type, vec![reader.ty()?])),
            Fact::Builtin => _ = facts.expressions.insert(range(reader)?, plain(Mode::Builtin, Vec::new())),
            Fact::Nil => _ = facts.expressions.insert(range(reader)?, plain(Mode::Nil, Vec::new())),
            Fact::Local => _ = facts.objects.insert(reader.number()?, local(reader)?),
            Fact::Global => {
                facts.objects.insert(reader.number()?, Object::Global(GlobalId(reader.number()?)));
            }
            Fact::Function => _ = facts.objects.insert(reader.number()?, Object::Function(reader.text()?)),
            Fact::Field => {
                facts.selections.insert(range(reader)?, Selection::Field(reader.list(Reader::number)?));
            }
            Fact::Method => _ = facts.selections.insert(range(reader)?, method_selection(reader)?),
            Fact::Clause => _ = facts.clause_variables.insert(reader.number()?, local(reader)?),
            Fact::Instance => _ = facts.instances.insert(reader.number()?, reader.list(Reader::ty)?),
            Fact::Declaration => _ = facts.declarations.insert(reader.number()?, declaration(reader)?),
            Fact::Platform => _ = facts.platform_constants.insert(reader.number()?),
            Fact::Initializer => _ = facts.initializers.insert(reader.number()?, reader.number()?),
        }
    }
}

fn range(reader: &mut Reader) -> Option<Range> {
    let start = reader.number()?;
    Some((start, start.checked_add(reader.number()?)?))
}

fn local(reader: &mut Reader) -> Option<Object> {
    Some(Object::Local { id: reader.number()?, ty: reader.ty()? })
}

fn method_selection(reader: &mut Reader) -> Option<Selection> {
    Some(Selection::Method(MethodSelection {
        via: reader.list(Reader::number)?,
        key: reader.text()?,
        receiver: reader.ty()?,
        dynamic: reader.flag()?,
        is_expression: reader.flag()?,
    }))
}

fn declaration(reader: &mut Reader) -> Option<Declaration> {
    Some(Declaration {
        key: reader.text()?,
        range: range(reader)?,
        body: Some(reader.number()?).filter(|start| *start > 0),
        receiver: reader.optional_type()?,
        signature: reader.ty()?,
        type_params: reader.list(Reader::ty)?,
    })
}

fn function(reader: &mut Reader) -> Option<DeclaredFunction> {
    let instance = |reader: &mut Reader| {
        let type_args = reader.list(Reader::ty)?;
        Some(Instance { type_args, receiver: reader.optional_type()?, signature: reader.ty()? })
    };
    Some(DeclaredFunction {
        key: reader.text()?,
        package: reader.text()?,
        name: reader.text()?,
        param_names: reader.list(Reader::text)?,
        instances: reader.list(instance)?,
    })
}

fn add_type(reader: &mut Reader, types: &mut Types, expected: u32) -> Option<()> {
    let key = reader.text()?;
    let name = match reader.optional_text()? {
        Some(name) => Some(TypeName { name, package: reader.text()?, arguments: reader.list(Reader::ty)? }),
        None => None,
    };
    let id = types.intern(&key, kind(reader)?);
    types[id].name = name;
    types[id].methods = reader.list(method)?;
    types[id].role = match key.as_str() {
        "error" => Some(Role::Error),
        "context.Context" => Some(Role::Context),
        "time.Duration" => Some(Role::Duration),
        _ => None,
    };
    (id.0 == expected).then_some(())
}

fn kind(reader: &mut Reader) -> Option<Kind> {
    Some(match Shape::read(reader)? {
        Shape::Opaque => Kind::Opaque,
        Shape::Bool => Kind::Bool,
        Shape::Int => Kind::Int { bits: reader.number()?.try_into().ok()?, signed: reader.flag()? },
        Shape::Float => Kind::Float { bits: reader.number()?.try_into().ok()? },
        Shape::Text => Kind::Text,
        Shape::Time => Kind::Time,
        Shape::Pointer => Kind::Pointer(reader.ty()?),
        Shape::Slice => Kind::Slice(reader.ty()?),
        Shape::Array => Kind::Array(reader.ty()?, reader.wide()?),
        Shape::Map => Kind::Map(reader.ty()?, reader.ty()?),
        Shape::Channel => {
            Kind::Channel { element: reader.ty()?, send: reader.flag()?, receive: reader.flag()? }
        }
        Shape::Struct => Kind::Struct(reader.list(field)?),
        Shape::Interface => Kind::Interface,
        Shape::Function => Kind::Function(Signature {
            params: reader.list(Reader::ty)?,
            results: reader.list(Reader::ty)?,
            variadic: reader.flag()?,
            throws: None,
        }),
        Shape::Parameter => Kind::Parameter { core: reader.optional_type()? },
    })
}

fn field(reader: &mut Reader) -> Option<Field> {
    Some(Field {
        name: reader.text()?,
        ty: reader.ty()?,
        private_to: reader.optional_text()?,
        embedded: reader.flag()?,
        tag: reader.text()?,
    })
}

fn method(reader: &mut Reader) -> Option<Method> {
    Some(Method {
        name: reader.text()?,
        signature: reader.ty()?,
        param_names: reader.list(Reader::text)?,
        private_to: reader.optional_text()?,
        function: reader.optional_text()?,
        via: reader.list(Reader::number)?,
    })
}
