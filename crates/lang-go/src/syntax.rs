//! How generated Go source names imports, types, functions and variables.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use api::{Callable, quoted_length};
use ir::{Field, GlobalId, Kind, PackageId, Program, Signature, TypeId};

/// The imports of one generated file, under names that collide with nothing.
#[derive(Clone, Debug, Default)]
pub struct Imports {
    taken: BTreeSet<String>,
    /// The name in this file, by import path.
    names: BTreeMap<String, String>,
}

impl Imports {
    /// `taken` holds the package-level names, and any local ones that must not hide an import.
    pub fn new(taken: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { taken: taken.into_iter().map(|name| name.to_string()).collect(), names: BTreeMap::new() }
    }

    /// Imports the package at `path`, which calls itself `declared`, and gives its name in this file.
    pub fn name(&mut self, path: &str, declared: &str) -> String {
        if let Some(name) = self.names.get(path) {
            return name.clone();
        }
        let parent = path.rsplit('/').nth(1).unwrap_or(if is_standard(path) { "std" } else { "" });
        let parent: String = parent.chars().filter(char::is_ascii_alphabetic).collect();
        let name = [declared.to_owned(), format!("{parent}{declared}")]
            .into_iter()
            .chain((2..).map(|number| format!("{declared}{number}")))
            .find(|name| !self.is_taken(name))
            .unwrap_or_default();
        self.taken.insert(name.clone());
        self.names.insert(path.to_owned(), name.clone());
        name
    }

    /// Imports a package of the standard library.
    pub fn standard(&mut self, path: &str) -> String {
        self.name(path, last_element(path))
    }

    /// Whether a new name would hide, or collide with, an import, a package-level name or one of Go's own.
    pub fn is_taken(&self, name: &str) -> bool {
        self.taken.contains(name) || is_reserved(name)
    }

    /// The import declaration for the packages that `body` mentions; empty if there are none.
    pub fn declaration(&self, body: &str) -> String {
        let mentioned: BTreeSet<_> = identifiers(body)
            .filter(|(start, name)| {
                body[start + name.len()..].starts_with('.') && !body[..*start].ends_with('.')
                    || body[..*start].ends_with("...") && body[start + name.len()..].starts_with('.')
            })
            .map(|(_, name)| name)
            .collect();
        let group = |standard: bool| -> Vec<String> {
            self.names
                .iter()
                .filter(|(path, name)| is_standard(path) == standard && mentioned.contains(name.as_str()))
                .map(|(path, name)| match last_element(path).trim_start_matches("go-") == name {
                    true => format!("\"{path}\""),
                    false => format!("{name} \"{path}\""),
                })
                .collect()
        };
        let groups: Vec<_> = [group(true), group(false)].into_iter().filter(|it| !it.is_empty()).collect();
        match groups.as_slice() {
            [] => String::new(),
            [only] if only.len() == 1 => format!("import {}\n", only[0]),
            _ => {
                let groups: Vec<_> = groups.iter().map(|lines| lines.join("\n\t")).collect();
                format!("import (\n\t{}\n)\n", groups.join("\n\n\t"))
            }
        }
    }
}

/// Spells things as a file inside one package must.
pub struct Syntax<'a> {
    program: &'a Program,
    package: &'a str,
    language_version: u32,
    package_name: Box<dyn Fn(&str) -> String + Send + Sync + 'a>,
}

impl<'a> Syntax<'a> {
    /// `package_name` gives the declared name of the package at an import path.
    pub fn new(
        program: &'a Program,
        package: PackageId,
        language_version: u32,
        package_name: impl Fn(&str) -> String + Send + Sync + 'a,
    ) -> Self {
        Self {
            program,
            package: &program[package].path,
            language_version,
            package_name: Box::new(package_name),
        }
    }

    /// For a file of the external test package, which must import this one.
    pub fn outside(self) -> Self {
        Self { package: "", ..self }
    }

    /// A package-level name: bare in its own package, and qualified elsewhere.
    pub fn qualified(&self, package: &str, name: &str, imports: &mut Imports) -> String {
        if package.is_empty() || package == self.package {
            return name.to_owned();
        }
        format!("{}.{name}", imports.name(package, &(self.package_name)(package)))
    }

    pub fn global(&self, global: GlobalId, imports: &mut Imports) -> String {
        self.qualified(&self.program[global].package, &self.program[global].name, imports)
    }

    /// A callable as a function value, whose first parameter is the receiver if it has one: `Parse`,
    /// `url.Parse`, `Max[int]`, `(*Cart).Add`.
    pub fn callable(&self, callable: &Callable, imports: &mut Imports) -> String {
        match callable.params.first().filter(|_| callable.is_method) {
            Some(_) if calls_value(self.program, callable) => {
                let names: Vec<String> =
                    (0..callable.params.len()).map(|index| format!("p{index}")).collect();
                let params = callable.params.iter().map(|param| param.ty).collect();
                let signature = Signature {
                    params,
                    results: callable.results.clone(),
                    variadic: callable.variadic,
                    throws: None,
                };
                let (start, rest) = (
                    if callable.results.is_empty() { "" } else { "return " },
                    if callable.variadic { "..." } else { "" },
                );
                format!(
                    "func{} {{ {start}p0({}{rest}) }}",
                    self.signature(&signature, &names, imports),
                    names[1..].join(", ")
                )
            }
            Some(receiver) => format!("{}.{}", self.conversion(receiver.ty, imports), callable.name),
            None => {
                let name = self.qualified(&callable.package, &callable.name, imports);
                name + &self.type_arguments(&callable.type_args, imports)
            }
        }
    }

    /// A type as it stands before `(value)` or `.Method`: in parentheses where Go needs them.
    pub fn conversion(&self, id: TypeId, imports: &mut Imports) -> String {
        let name = self.type_name(id, imports);
        let ambiguous = ["*", "<-", "func(", "chan ", "chan<-"].iter().any(|start| name.starts_with(start));
        if ambiguous { format!("({name})") } else { name }
    }

    pub fn type_name(&self, id: TypeId, imports: &mut Imports) -> String {
        let ty = &self.program.types[id];
        if let Some(name) = &ty.name {
            return match (name.package.as_str(), name.name.as_str()) {
                ("", "uint8") if !imports.taken.contains("byte") => "byte".to_owned(),
                ("", "any") => self.empty_interface(imports),
                (package, bare) => {
                    self.qualified(package, bare, imports) + &self.type_arguments(&name.arguments, imports)
                }
            };
        }
        match &ty.kind {
            Kind::Pointer(element) => format!("*{}", self.type_name(*element, imports)),
            Kind::Slice(element) => format!("[]{}", self.type_name(*element, imports)),
            Kind::Array(element, length) => format!("[{length}]{}", self.type_name(*element, imports)),
            Kind::Map(key, value) => {
                format!("map[{}]{}", self.type_name(*key, imports), self.type_name(*value, imports))
            }
            Kind::Channel { element, send, receive } => {
                let element = self.type_name(*element, imports);
                match (send, receive) {
                    (true, false) => format!("chan<- {element}"),
                    (false, true) => format!("<-chan {element}"),
                    _ if element.starts_with("<-") => format!("chan ({element})"),
                    _ => format!("chan {element}"),
                }
            }
            Kind::Struct(fields) if fields.is_empty() => "struct{}".to_owned(),
            Kind::Struct(fields) => {
                let fields: Vec<_> = fields.iter().map(|field| self.field(field, imports)).collect();
                format!("struct{{ {} }}", fields.join("; "))
            }
            Kind::Interface if ty.methods.is_empty() => self.empty_interface(imports),
            Kind::Interface => {
                let methods: Vec<_> = (ty.methods.iter())
                    .filter_map(|method| Some((method, self.program.types.signature(method.signature)?)))
                    .map(|(method, signature)| method.name.clone() + &self.signature(signature, &[], imports))
                    .collect();
                format!("interface{{ {} }}", methods.join("; "))
            }
            Kind::Function(signature) => format!("func{}", self.signature(signature, &[], imports)),
            _ if ty.key == "unsafe.Pointer" => format!("{}.Pointer", imports.standard("unsafe")),
            _ => ty.key.clone(),
        }
    }

    /// `(a int, rest ...string) (int, error)`. `names` has one for each parameter, or is empty.
    pub fn signature(&self, signature: &Signature, names: &[String], imports: &mut Imports) -> String {
        let mut params = Vec::new();
        for (index, ty) in signature.params.iter().enumerate() {
            let is_rest = signature.variadic && index + 1 == signature.params.len();
            let ty = match self.program.types.element(*ty).filter(|_| is_rest) {
                Some(element) => format!("...{}", self.type_name(element, imports)),
                None => self.type_name(*ty, imports),
            };
            params.push(names.get(index).map(|name| format!("{name} {ty}")).unwrap_or(ty));
        }
        let results: Vec<_> = signature.results.iter().map(|ty| self.type_name(*ty, imports)).collect();
        match results.as_slice() {
            [] => format!("({})", params.join(", ")),
            [only] => format!("({}) {only}", params.join(", ")),
            _ => format!("({}) ({})", params.join(", "), results.join(", ")),
        }
    }

    pub fn empty_interface(&self, imports: &Imports) -> String {
        let has_any = self.language_version >= 18 && !imports.taken.contains("any");
        if has_any { "any" } else { "interface{}" }.to_owned()
    }

    fn type_arguments(&self, arguments: &[TypeId], imports: &mut Imports) -> String {
        let names: Vec<_> = arguments.iter().map(|ty| self.type_name(*ty, imports)).collect();
        if names.is_empty() { String::new() } else { format!("[{}]", names.join(", ")) }
    }

    fn field(&self, field: &Field, imports: &mut Imports) -> String {
        let ty = self.type_name(field.ty, imports);
        let declared = if field.embedded { ty } else { format!("{} {ty}", field.name) };
        if field.tag.is_empty() { declared } else { format!("{declared} {}", quote(field.tag.as_bytes())) }
    }
}

/// A string literal of exactly these bytes, raw where that saves escapes.
pub fn quote(bytes: &[u8]) -> String {
    if let Ok(text) = std::str::from_utf8(bytes)
        && text.contains(['"', '\\'])
        && text.chars().all(|character| character != '`' && is_printable(character))
    {
        return format!("`{text}`");
    }
    let mut literal = String::from('"');
    for chunk in bytes.utf8_chunks() {
        chunk.valid().chars().for_each(|character| escape(character, '"', &mut literal));
        for byte in chunk.invalid() {
            let _ = write!(literal, "\\x{byte:02x}");
        }
    }
    literal + "\""
}

/// Appends a character as it stands between `delimiter`s.
pub fn escape(character: char, delimiter: char, out: &mut String) {
    let _ = match character {
        '\n' => write!(out, "\\n"),
        '\r' => write!(out, "\\r"),
        '\t' => write!(out, "\\t"),
        _ if character == delimiter || character == '\\' => write!(out, "\\{character}"),
        _ if is_printable(character) => write!(out, "{character}"),
        _ if character.is_ascii() => write!(out, "\\x{:02x}", character as u32),
        '\0'..='\u{ffff}' => write!(out, "\\u{:04x}", character as u32),
        _ => write!(out, "\\U{:08x}", character as u32),
    };
}

/// Whether a reader can see the character, and tell what it is.
pub fn is_printable(character: char) -> bool {
    matches!(character, ' '..='~' | '¡'..='¬' | '®'..='ÿ' | '€' | '–' | '—' | '…')
        || !character.is_ascii() && character.is_alphanumeric()
}

/// The identifiers and keywords in Go source, outside literals and comments, each with its offset.
pub fn identifiers(source: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let (start, rest) = (at, &source[at..]);
            let first = rest.chars().next()?;
            let through =
                |end: &str, from: usize| rest[from..].find(end).map(|found| from + found + end.len());
            let length = match first {
                '"' | '\'' => quoted_length(rest),
                '`' => through("`", 1),
                '/' if rest.starts_with("//") => through("\n", 2),
                '/' if rest.starts_with("/*") => through("*/", 2),
                _ if is_word(first) => rest.find(|character| !is_word(character)),
                _ => Some(first.len_utf8()),
            };
            at += length.unwrap_or(rest.len());
            if is_word(first) && !first.is_ascii_digit() {
                return Some((start, &source[start..at]));
            }
        }
    })
}

pub fn is_keyword(name: &str) -> bool {
    const KEYWORDS: &str = "break case chan const continue default defer else fallthrough for func go goto if \
        import interface map package range return select struct switch type var";
    KEYWORDS.split(' ').any(|word| word == name)
}

/// Whether `name` is a keyword or is predeclared.
pub fn is_reserved(name: &str) -> bool {
    const PREDECLARED: &str = "_ any append bool byte cap clear close comparable complex complex128 complex64 \
        copy delete error false float32 float64 imag init int int16 int32 int64 int8 iota len make max min new \
        nil panic print println real recover rune string true uint uint16 uint32 uint64 uint8 uintptr";
    is_keyword(name) || PREDECLARED.split(' ').any(|word| word == name)
}

fn is_standard(path: &str) -> bool {
    !path.split('/').next().unwrap_or_default().contains('.')
}

fn last_element(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Whether the callable calls its receiver, a function value, and not a method of it.
pub fn calls_value(program: &Program, callable: &Callable) -> bool {
    matches!(callable.form, api::Form::Use(_)) && program.types.signature(callable.params[0].ty).is_some()
}

/// What follows the receiver in a call of a method: `.Name`, or nothing for a function value.
pub fn selector(program: &Program, callable: &Callable) -> String {
    if calls_value(program, callable) { String::new() } else { format!(".{}", callable.name) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn imports_avoid_each_other_and_the_package() {
        let mut imports = Imports::new(["errors"]);
        assert_eq!(imports.standard("errors"), "stderrors");
        assert_eq!(imports.name("a.com/app/config", "config"), "config");
        assert_eq!(imports.name("a.com/db/config", "config"), "dbconfig");
        imports.standard("time");
        assert_eq!(
            imports.declaration(r#"f(stderrors.New("time.Now"), x.config.y, func(...dbconfig.T) {})"#),
            "import (\n\tstderrors \"errors\"\n\n\tdbconfig \"a.com/db/config\"\n)\n"
        );
    }

    #[test]
    fn quotes_any_bytes() {
        assert_eq!(quote(br#"a"b\"#), r#"`a"b\`"#);
        assert_eq!(quote(b"\"\0\xff\n"), r#""\"\x00\xff\n""#);
        assert_eq!(quote("订单\u{feff}".as_bytes()), r#""订单\ufeff""#);
    }
}
