//! Writes the values that a test feeds in.

use api::Value;
use ir::{Kind, TypeId};

use super::body::{Purpose, Throws, Writer};
use super::imports::library;
use super::literal;
use super::package::{Package, erase};
use crate::classes::{Class, JavaType, Model, Static};

/// The classes that stand for an abstract collection or map: the first that is one.
const CONTAINERS: [(&str, &str); 8] = [
    ("java.util.ArrayList", "Iterable Collection List AbstractCollection AbstractList"),
    ("java.util.LinkedHashSet", "Set AbstractSet"),
    ("java.util.TreeSet", "SortedSet NavigableSet"),
    ("java.util.ArrayDeque", "Queue Deque"),
    ("java.util.LinkedHashMap", "Map AbstractMap"),
    ("java.util.TreeMap", "SortedMap NavigableMap"),
    ("java.util.concurrent.ConcurrentHashMap", "ConcurrentMap"),
    ("java.util.concurrent.LinkedBlockingDeque", "BlockingQueue BlockingDeque"),
];

/// Where a value goes.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub ty: TypeId,
    pub name: &'a str,
    /// Its type in source, where that says more than `ty`.
    pub declared: Option<&'a str>,
    /// A list there need not be able to grow.
    pub is_read_only: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Expr {
    pub code: String,
    /// The erasure of its static type; `None` for `null`.
    pub class: Option<String>,
    /// The type that it was written for, if it takes its type arguments from where it stands.
    pub ty: Option<TypeId>,
    pub takes_type_arguments: bool,
    /// A variable or a constant, which is the same object each time.
    pub is_name: bool,
    /// It calls the project's code, or a library's.
    pub is_built: bool,
    /// Of a generic class, without type arguments.
    pub is_raw: bool,
    /// Its static type in source, if that has type arguments.
    pub generic: Option<String>,
    /// An array's elements, as the last arguments of a variadic call.
    pub spread: Option<Vec<String>>,
}

impl<'a> Place<'a> {
    pub fn new(ty: TypeId, name: &'a str) -> Self {
        Self { ty, name, declared: None, is_read_only: false }
    }
}

impl Expr {
    pub fn new(code: String, class: &str) -> Self {
        Self { code, class: Some(class.to_owned()), ..Self::default() }
    }

    /// An expression whose static type is this in source.
    pub fn of_type(code: String, declared: &str) -> Self {
        let generic = declared.contains('<').then(|| declared.to_owned());
        Self { is_raw: generic.is_none(), generic, ..Self::new(code, &erase(declared)) }
    }

    fn generic(code: String, class: &str, ty: TypeId) -> Self {
        Self { ty: Some(ty), takes_type_arguments: true, ..Self::new(code, class) }
    }

    /// The code as the left side of a dot.
    pub fn primary(&self) -> String {
        let is_cast = self.code.starts_with('(') && naming::code::top_level(&self.code, " ").is_some();
        if is_cast { format!("({})", self.code) } else { self.code.clone() }
    }
}

/// What a reference points to. A map's keys come without their pointer.
pub(super) fn pointee(value: &Value) -> &Value {
    match value {
        Value::Pointer(inner) | Value::Printed { state: inner, .. } => pointee(inner),
        _ => value,
    }
}

pub(super) fn items(value: &Value) -> Option<&[Value]> {
    match pointee(value) {
        Value::List(items) => Some(items),
        Value::Zero => Some(&[]),
        _ => None,
    }
}

pub(super) fn field(value: &Value, index: usize) -> &Value {
    pointee(value).part(&api::Part::Field(index as u32))
}

impl Package<'_> {
    /// The type of an array's or a collection's elements, of an Optional's value, or of a map's values.
    pub fn element(&self, ty: TypeId) -> Option<TypeId> {
        let inner = self.types.element(ty)?;
        match (self.types.kind(ty), self.types.kind(inner)) {
            (Kind::Pointer(_), Kind::Slice(element)) => Some(*element),
            (Kind::Pointer(_), Kind::Struct(fields)) => fields.first().map(|it| it.ty),
            _ => Some(inner),
        }
    }

    /// A map's key, as a value of a Java type.
    pub fn key(&self, map: TypeId, key: &Value) -> Option<(Value, TypeId)> {
        let Kind::Map(modelled, _) = self.types.kind(map) else { return None };
        Some(match self.classes.java_type(map)? {
            JavaType::Class { arguments, .. } if arguments.first().is_some_and(|it| it != modelled) => {
                (Value::Pointer(Box::new(key.clone())), arguments[0])
            }
            _ => (key.clone(), *modelled),
        })
    }

    /// A primitive, or an immutable object that a literal or a factory gives. `value` is not null.
    pub fn scalar(&self, value: &Value, ty: TypeId) -> Option<Expr> {
        let (value, key) = (pointee(value), self.erasure(ty));
        if self.is_primitive(ty) {
            return Some(Expr::new(literal::primitive(value, &self.types[ty])?, &key));
        }
        let integer = |value: &Value| match value {
            Value::Zero => Some(0),
            Value::Int(value) => Some(*value),
            _ => None,
        };
        let class = self.classes.class_id(ty)?;
        let code = match (self.classes[class].model, value) {
            (Model::String, Value::Zero) => literal::string(b""),
            (Model::String, Value::Text(text)) => literal::string(text),
            (Model::Box, _) => return self.scalar(value, self.types.element(ty)?),
            (Model::Enum, _) if self.can_name(&key) => {
                let constant = self.classes[class].constants.get(usize::try_from(integer(value)?).ok()?)?;
                return Some(Expr {
                    is_name: true,
                    ..Expr::new(format!("{}.{constant}", self.class(class)), &key)
                });
            }
            (Model::BigDecimal, Value::Zero | Value::Struct(_)) => {
                literal::decimal(integer(field(value, 0))?, integer(field(value, 1))?)
            }
            (Model::BigInteger, _) => {
                format!("{}.valueOf({})", self.class(class), literal::long(integer(value)? as i64))
            }
            (Model::Time, _) => literal::time(&key, value)?,
            (Model::Duration, _) => literal::duration(integer(value)?),
            _ => return None,
        };
        Some(Expr::new(code, &key))
    }

    /// An array of `ty` with these elements.
    pub fn array(&self, ty: TypeId, elements: &[String]) -> String {
        let (class, nested) =
            (self.typed(&self.erasure(ty)), self.element(ty).map(|it| self.typed(&self.erasure(it))));
        let nested = format!("new {} ", nested.unwrap_or_default());
        let bare = elements.iter().map(|element| {
            let prefixes = [&nested, "(byte) ", "(short) "];
            let kinds = if self.element(ty).is_some_and(|it| self.is_primitive(it)) { 3 } else { 1 };
            prefixes[..kinds].iter().find_map(|it| element.strip_prefix(it)).unwrap_or(element)
        });
        match elements {
            [] => format!("new {}", class.replacen("[]", "[0]", 1)),
            _ => format!("new {class} {{{}}}", bare.collect::<Vec<_>>().join(", ")),
        }
    }
}

/// A list that cannot grow.
pub(super) fn fixed_list(elements: &[Expr]) -> String {
    match elements {
        [] => library("java.util.Collections") + ".emptyList()",
        [only] => format!("{}.singletonList({})", library("java.util.Collections"), only.code),
        _ => format!("{}.asList({})", library("java.util.Arrays"), codes(elements).join(", ")),
    }
}

pub(super) fn codes(exprs: &[Expr]) -> Vec<String> {
    exprs.iter().map(|it| it.code.clone()).collect()
}

fn concrete(class: &Class) -> String {
    let stands_for = |(_, names): &&(&str, &str)| names.split(' ').any(|name| name == class.name);
    CONTAINERS.iter().find(stands_for).map_or_else(|| class.source_name(), |it| it.0.to_owned())
}

impl Writer<'_> {
    /// An expression for a value, after any statements that it needs. `None` if there is no way to write it.
    pub fn input(&mut self, value: &Value, place: Place) -> Option<Expr> {
        let package = self.package;
        match value {
            Value::Zero if !package.is_primitive(place.ty) => {
                Some(Expr { code: "null".to_owned(), ..Expr::default() })
            }
            Value::Boxed(ty, inner) => self.input(inner, Place::new(*ty, place.name)),
            Value::Global(global) => {
                let class = package.erasure(package.program[*global].ty);
                let mut code = package.global(*global)?;
                if let Some(Static::Specimen(own, specimen)) = package.classes.global(*global) {
                    let wildcard = if package.classes[own].type_parameters > 0 { "<?>" } else { "" };
                    let name = self.claim(&package.name_for(place, &class));
                    self.push(Purpose::Arrange, format!("{}{wildcard} {name} = {code};", package.class(own)));
                    if specimen.may_throw {
                        self.body.throws = self.body.throws.max(Throws::Exception);
                    }
                    code = name;
                }
                Some(Expr { is_name: true, ..Expr::new(code, &class) })
            }
            Value::Call(call) => self.made(call),
            Value::Prepared(inner, calls) => self.prepared(inner, calls, place),
            Value::Fake(fake) => self.mock(fake, None, place),
            _ => match package.classes.java_type(place.ty)? {
                JavaType::Array(element) => {
                    let elements = self.elements(value, *element, place.name)?;
                    let is_ambiguous = matches!(&elements[..], [only] if only.class.as_ref().is_none_or(|it| it.ends_with(']')));
                    let array =
                        Expr::new(package.array(place.ty, &codes(&elements)), &package.erasure(place.ty));
                    let is_built = elements.iter().any(|it| it.is_built);
                    Some(Expr { spread: (!is_ambiguous).then(|| codes(&elements)), is_built, ..array })
                }
                JavaType::Class { class, .. } => self.object(value, &package.classes[*class], place),
                JavaType::Primitive => package.scalar(value, place.ty),
            },
        }
    }

    fn elements(&mut self, value: &Value, ty: TypeId, name: &str) -> Option<Vec<Expr>> {
        let place =
            Place::new(ty, name.strip_suffix('s').filter(|it| !it.ends_with(['e', 's'])).unwrap_or(""));
        items(value)?.iter().map(|item| self.input(item, place)).collect()
    }

    fn object(&mut self, value: &Value, class: &Class, place: Place) -> Option<Expr> {
        let (package, name) = (self.package, class.source_name());
        match (class.model, pointee(value)) {
            (Model::String, Value::TempFile { name, content }) => {
                self.temporary_file(name, content.as_deref())
            }
            (Model::StringBuilder, Value::Zero) => {
                Some(Expr::new(format!("new {}()", library(&name)), &name))
            }
            (Model::StringBuilder, Value::Text(text)) => {
                Some(Expr::new(format!("new {}({})", library(&name), literal::string(text)), &name))
            }
            (Model::Optional, _) => {
                let code = match field(value, 0) {
                    Value::Zero => library(&name) + ".empty()",
                    held => {
                        let held = self.input(held, Place::new(package.element(place.ty)?, ""))?;
                        format!("{}.of({})", library(&name), held.code)
                    }
                };
                Some(Expr::generic(code, &name, place.ty))
            }
            (Model::Collection, _) => {
                let (elements, made) =
                    (self.elements(value, package.element(place.ty)?, place.name)?, concrete(class));
                if class.is_page() {
                    let (code, made) =
                        super::page::page(package, class, package.element(place.ty)?, &elements);
                    return Some(Expr::generic(code, made, place.ty));
                }
                if place.is_read_only
                    && class.is_abstract
                    && made == CONTAINERS[0].0
                    && !class.name.starts_with("Abstract")
                {
                    return Some(Expr::generic(fixed_list(&elements), "java.util.List", place.ty));
                }
                let contents = if elements.is_empty() { String::new() } else { fixed_list(&elements) };
                Some(Expr::generic(format!("new {}({contents})", self.instantiated(&made)), &made, place.ty))
            }
            (Model::Map, Value::Map(entries)) => self.map(entries, class, place),
            _ => package.scalar(value, place.ty),
        }
    }

    fn instantiated(&self, class: &str) -> String {
        let is_plain =
            self.package.classes.find(class).is_some_and(|it| self.package.classes[it].type_parameters == 0);
        library(class) + if is_plain || self.care.is_literal { "" } else { "<>" }
    }

    fn map(&mut self, entries: &[(Value, Value)], class: &Class, place: Place) -> Option<Expr> {
        let made = concrete(class);
        let empty = Expr::generic(format!("new {}()", self.instantiated(&made)), &made, place.ty);
        if entries.is_empty() {
            return Some(empty);
        }
        let map = self.declare(empty, place);
        for (key, value) in entries {
            let (key, key_type) = self.package.key(place.ty, key)?;
            let key = self.input(&key, Place::new(key_type, "key"))?;
            let value = self.input(value, Place::new(self.package.element(place.ty)?, ""))?;
            self.push(Purpose::Arrange, format!("{}.put({}, {});", map.code, key.code, value.code));
        }
        Some(map)
    }

    fn temporary_file(&mut self, name: &str, content: Option<&[u8]>) -> Option<Expr> {
        self.body.uses_directory = self.package.tools.has_jupiter_5_4.then_some(true)?;
        let file = self.claim("file");
        let path = format!("tempDir.resolve({})", literal::string(name.as_bytes()));
        self.push(Purpose::Arrange, format!("{} {file} = {path};", library("java.nio.file.Path")));
        if let Some(content) = content {
            let text: String = content.iter().copied().map(char::from).collect();
            let charset = library("java.nio.charset.StandardCharsets")
                + if text.is_ascii() { ".UTF_8" } else { ".ISO_8859_1" };
            let bytes = format!("{}.getBytes({charset})", literal::string(text.as_bytes()));
            self.push(
                Purpose::Arrange,
                format!("{}.write({file}, {bytes});", library("java.nio.file.Files")),
            );
            self.body.throws = self.body.throws.max(Throws::Exception);
        }
        Some(Expr::new(format!("{file}.toString()"), "java.lang.String"))
    }
}
