//! The table that the facts program writes. Its fields are those of [`crate::classes`]; false is left out.

use ir::{Const, FileId, TypeId};
use serde::Deserialize;

use super::models;
use crate::classes::{self, Access, ClassId, ClassKind, Classes, FieldId, MethodId};

#[derive(Deserialize)]
pub(super) struct Table {
    /// A type comes after its element and its arguments.
    pub types: Vec<Type>,
    pub classes: Vec<Class>,
    /// The package of each file.
    pub packages: Vec<String>,
    pub caught: Vec<ClassId>,
    pub tested: Vec<ClassId>,
    /// Each is a class, then its type arguments.
    pub instances: Vec<Vec<u32>>,
}

/// A primitive has only a key.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Type {
    pub key: String,
    pub element: Option<u32>,
    pub class: Option<ClassId>,
    pub arguments: Vec<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Class {
    ty: u32,
    package: String,
    name: String,
    binary_name: String,
    kind: Option<ClassKind>,
    access: Option<Access>,
    is_abstract: bool,
    is_final: bool,
    is_sealed: bool,
    reaches_out: bool,
    is_inner: bool,
    is_local: bool,
    deprecated: bool,
    type_parameters: usize,
    outer: Option<ClassId>,
    superclass: Option<ClassId>,
    supertypes: Vec<ClassId>,
    file: Option<u32>,
    methods: Vec<Method>,
    fields: Vec<Field>,
    constants: Vec<String>,
    annotations: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Typed {
    ty: u32,
    erased: String,
    declared: String,
    variable: Option<usize>,
}

#[derive(Deserialize)]
struct Parameter {
    name: String,
    typed: Typed,
    instantiated: u32,
    setting: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Method {
    name: String,
    signature: String,
    bridges: Vec<String>,
    access: Option<Access>,
    is_static: bool,
    is_abstract: bool,
    is_final: bool,
    variadic: bool,
    deprecated: bool,
    generic: bool,
    instantiable: bool,
    inherited: bool,
    reads_only: bool,
    injects: bool,
    params: Vec<Parameter>,
    result: Option<Typed>,
    throws: Vec<ClassId>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Field {
    name: String,
    typed: Typed,
    access: Option<Access>,
    is_static: bool,
    is_final: bool,
    assigned: bool,
    counted: bool,
    annotations: Vec<String>,
    json_name: Option<String>,
    setting: Option<String>,
    inherited: bool,
    constant: Option<Constant>,
    getter_copies: bool,
    /// Signatures.
    getter: Option<String>,
    size_getter: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Constant {
    Bool(u8),
    Int(i64),
    Float(i64),
    Text(Vec<u16>),
}

impl Class {
    /// Adds it with its members. The table's numbers for types are their ids.
    pub fn add_to(self, classes: &mut Classes) {
        let owner = ClassId(classes.classes.len() as u32);
        let (first_method, first_field) = (classes.methods.len() as u32, classes.fields.len() as u32);
        classes.methods.extend(self.methods.into_iter().map(|method| method.resolve(owner)));
        let methods: Vec<MethodId> = (first_method..classes.methods.len() as u32).map(MethodId).collect();
        for field in self.fields {
            let find =
                |signature: &str| methods.iter().copied().find(|id| classes[*id].signature == signature);
            let field = field.resolve(owner, find);
            classes.fields.push(field);
        }
        let kind = self.kind.unwrap_or(ClassKind::Class);
        let class = classes::Class {
            ty: TypeId(self.ty),
            model: models::model(&self.package, &self.name, kind),
            package: self.package,
            name: self.name,
            binary_name: self.binary_name,
            kind,
            access: self.access.unwrap_or(Access::Private),
            is_abstract: self.is_abstract,
            is_final: self.is_final,
            is_sealed: self.is_sealed,
            reaches_out: self.reaches_out,
            is_inner: self.is_inner,
            is_local: self.is_local,
            deprecated: self.deprecated,
            type_parameters: self.type_parameters,
            outer: self.outer,
            superclass: self.superclass,
            supertypes: self.supertypes,
            file: self.file.map(FileId),
            methods,
            fields: (first_field..classes.fields.len() as u32).map(FieldId).collect(),
            layout: Vec::new(),
            constants: self.constants,
            annotations: self.annotations,
        };
        classes.by_name.insert(class.source_name(), owner);
        classes.classes.push(class);
    }
}

impl Typed {
    fn resolve(self) -> classes::Typed {
        classes::Typed {
            ty: TypeId(self.ty),
            erased: self.erased,
            declared: self.declared,
            variable: self.variable,
        }
    }
}

impl Method {
    fn resolve(self, owner: ClassId) -> classes::Method {
        let parameter = |it: Parameter| classes::Parameter {
            name: it.name,
            typed: it.typed.resolve(),
            instantiated: TypeId(it.instantiated),
            setting: it.setting,
        };
        classes::Method {
            owner,
            name: self.name,
            signature: self.signature,
            bridges: self.bridges,
            access: self.access.unwrap_or(Access::Private),
            is_static: self.is_static,
            is_abstract: self.is_abstract,
            is_final: self.is_final,
            variadic: self.variadic,
            deprecated: self.deprecated,
            generic: self.generic,
            instantiable: self.instantiable,
            inherited: self.inherited,
            reads_only: self.reads_only,
            injects: self.injects,
            params: self.params.into_iter().map(parameter).collect(),
            result: self.result.map(Typed::resolve),
            throws: self.throws,
        }
    }
}

impl Field {
    fn resolve(self, owner: ClassId, find: impl Fn(&str) -> Option<MethodId>) -> classes::Field {
        classes::Field {
            owner,
            name: self.name,
            typed: self.typed.resolve(),
            access: self.access.unwrap_or(Access::Private),
            is_static: self.is_static,
            is_final: self.is_final,
            assigned: self.assigned,
            counted: self.counted,
            annotations: self.annotations,
            json_name: self.json_name,
            setting: self.setting,
            inherited: self.inherited,
            constant: self.constant.map(|constant| match constant {
                Constant::Bool(value) => Const::Bool(value != 0),
                Constant::Int(value) => Const::Int(value.into()),
                Constant::Float(bits) => Const::Float(f64::from_bits(bits as u64)),
                Constant::Text(units) => Const::Text(wtf8(units)),
            }),
            getter: self.getter.as_deref().and_then(&find),
            getter_copies: self.getter_copies,
            size_getter: self.size_getter.as_deref().and_then(&find),
            global: None,
        }
    }
}

/// UTF-8, in which a lone surrogate is encoded like any other code point.
fn wtf8(units: Vec<u16>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for decoded in char::decode_utf16(units) {
        match decoded.map_err(|lone| lone.unpaired_surrogate()) {
            Ok(character) => bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
            Err(unit) => bytes.extend([0xED, 0x80 | (unit >> 6 & 0x3F) as u8, 0x80 | (unit & 0x3F) as u8]),
        }
    }
    bytes
}
