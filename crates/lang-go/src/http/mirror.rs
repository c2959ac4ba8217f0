//! Copies a type as `encoding/json` or gin's binding sees it. A copy has no constructors and no private state, and can be
//! built even where the original is local to a function.

use ir::{Const, Field, Kind, Program, RequestPart, RequestShape, Rule, TypeId, Types};

use super::rules;

/// How deep a type that holds itself is followed.
const DEEPEST: usize = 5;
/// The tag of a field whose number or boolean is written in quotes.
pub const QUOTED: &str = "quoted";

pub fn field(name: &str, ty: TypeId) -> Field {
    Field { name: name.to_owned(), ty, private_to: None, embedded: false, tag: String::new() }
}

/// A pointer, which is nil when there is no body.
pub fn body(program: &mut Program, ty: TypeId) -> Option<TypeId> {
    let mirror = mirror(program, ty, 0)?;
    let key = format!("{} body {}", RequestShape::KEY, program.types[ty].key);
    Some(program.types.intern(&key, Kind::Pointer(mirror)))
}

/// The fields that are bound from one part of a request. Each has its name in Go, and its [`parameter`] as its tag.
pub fn parameters(program: &mut Program, ty: TypeId, source: RequestPart) -> Option<TypeId> {
    let key = match source {
        RequestPart::PathValue => "uri",
        RequestPart::Header => "header",
        _ => "form",
    };
    let (mut fields, mut pending) = (Vec::new(), vec![ty]);
    while let Some(owner) = pending.pop() {
        // Without tags, gin goes by the names of the fields.
        let is_tagged = program.types.fields(owner).iter().any(|it| rules::tag(it, key).is_some());
        for declared in program.types.fields(owner).to_vec() {
            let name = rules::tag(&declared, key).and_then(|tag| tag.split(',').next());
            if declared.embedded && matches!(program.types.kind(declared.ty), Kind::Struct(_)) {
                pending.push(declared.ty);
            } else if let Some(name) = name.or((!is_tagged).then_some(&declared.name)).filter(|it| *it != "-")
                && declared.private_to.is_none()
                && let Some(ty) = validated(program, &declared, 1)
            {
                fields.push(Field { tag: format!("{source:?} {name}"), ..field(&declared.name, ty) });
            }
        }
    }
    let key = format!("{} {source:?} {}", RequestShape::KEY, program.types[ty].key);
    (!fields.is_empty()).then(|| program.types.intern(&key, Kind::Struct(fields)))
}

/// Where in a request a field of [`parameters`] goes, and under what name.
pub fn parameter(field: &Field) -> Option<(RequestPart, &str)> {
    use RequestPart::{Form, Header, PathValue, Query};
    let (source, name) = field.tag.split_once(' ')?;
    Some(([Form, Header, PathValue, Query].into_iter().find(|it| format!("{it:?}") == source)?, name))
}

/// Text in place of the first of the parameters that is a number or a boolean.
pub fn overriding(types: &Types, parameters: TypeId, text: TypeId) -> Option<Field> {
    let is_parsed =
        |it: &&Field| matches!(types.kind(it.ty), Kind::Bool | Kind::Int { .. } | Kind::Float { .. });
    let (_, name) = parameter(types.fields(parameters).iter().find(is_parsed)?)?;
    Some(Field { tag: RequestShape::OVERRIDE.to_owned(), ..field(name, text) })
}

/// Text that the code parses as an integer.
pub fn digits(program: &mut Program) -> TypeId {
    let ty = program.types.intern(&format!("{} digits", RequestShape::KEY), Kind::Text);
    program.models.rules.insert(ty, Rule { choices: vec![Const::Text("7".into())], ..Rule::default() });
    ty
}

fn validated(program: &mut Program, declared: &Field, depth: usize) -> Option<TypeId> {
    let ty = mirror(program, declared.ty, depth)?;
    Some(ruled(program, ty, &declared.name, rules::validators(declared)))
}

/// A copy of a copied type with a rule of its own, if the validators make one.
fn ruled(program: &mut Program, ty: TypeId, name: &str, validators: &str) -> TypeId {
    let (kind, rule) = match program.types.kind(ty).clone() {
        _ if validators.is_empty() || program.types[ty].key == RequestShape::RAW_JSON => return ty,
        Kind::Pointer(inner) => (Kind::Pointer(ruled(program, inner, name, validators)), None),
        Kind::Slice(item) => {
            let kind = Kind::Slice(ruled(program, item, name, rules::split_at_dive(validators).1));
            (kind.clone(), rules::rule(name, validators, &kind))
        }
        kind => (kind.clone(), rules::rule(name, validators, &kind)),
    };
    if rule.is_none() && kind == *program.types.kind(ty) {
        return ty;
    }
    let ty = program.types.intern(&format!("{} {name} {validators}", program.types[ty].key), kind);
    program.models.rules.extend(rule.map(|rule| (ty, rule)));
    ty
}

fn mirror(program: &mut Program, ty: TypeId, depth: usize) -> Option<TypeId> {
    let types = &program.types;
    let pointer = types.find(&format!("*{}", types[ty].key));
    let has = |name| [Some(ty), pointer].into_iter().flatten().any(|it| types.method(it, name).is_some());
    let key = format!("{} {depth} {}", RequestShape::KEY, types[ty].key);
    if let Some(known) = types.find(&key) {
        return Some(known);
    }
    let kind = match types.kind(ty).clone() {
        _ if depth > DEEPEST => return None,
        Kind::Time => Kind::Time,
        Kind::Pointer(inner) => Kind::Pointer(mirror(program, inner, depth)?),
        kind if has("UnmarshalJSON") || kind == Kind::Interface || types.is_bytes(ty) => {
            return Some(program.types.intern(RequestShape::RAW_JSON, Kind::Text));
        }
        _ if has("UnmarshalText") => Kind::Text,
        kind @ (Kind::Bool | Kind::Int { .. } | Kind::Float { .. } | Kind::Text) => kind,
        Kind::Slice(item) | Kind::Array(item, _) => Kind::Slice(mirror(program, item, depth + 1)?),
        Kind::Map(key, item) => {
            Kind::Map(mirror(program, key, depth + 1)?, mirror(program, item, depth + 1)?)
        }
        Kind::Struct(_) => Kind::Struct(fields(program, ty, depth)),
        _ => return None,
    };
    Some(program.types.intern(&key, kind))
}

fn fields(program: &mut Program, ty: TypeId, depth: usize) -> Vec<Field> {
    let (mut own, mut promoted) = (Vec::new(), Vec::new());
    for declared in program.types.fields(ty).to_vec().iter().filter(|it| it.json_tag() != "-") {
        let types = &program.types;
        let inner = if let Kind::Pointer(inner) = types.kind(declared.ty) { *inner } else { declared.ty };
        if declared.embedded
            && declared.json_name().is_empty()
            && matches!(types.kind(inner), Kind::Struct(_))
        {
            promoted.extend(if depth < DEEPEST { fields(program, inner, depth + 1) } else { Vec::new() });
        } else if declared.private_to.is_none()
            && let Some(ty) = validated(program, declared, depth + 1)
        {
            let name = if declared.json_name().is_empty() { &declared.name } else { declared.json_name() };
            let is_quoted = declared.json_tag().split(',').skip(1).any(|option| option == "string");
            own.push(Field { tag: if is_quoted { QUOTED } else { "" }.to_owned(), ..field(name, ty) });
        }
    }
    for field in promoted {
        if own.iter().all(|it| it.name != field.name) {
            own.push(field);
        }
    }
    own
}
