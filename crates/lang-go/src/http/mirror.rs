//! Copies a type as `encoding/json` sees it. A copy has no constructors and no private state, and can be
//! built even where the original is local to a function.

use ir::{Field, Kind, RequestShape, TypeId, Types};

/// How deep a type that holds itself is followed.
const DEEPEST: usize = 5;
/// The tag of a field whose number or boolean is written in quotes.
pub const QUOTED: &str = "quoted";

pub fn field(name: &str, ty: TypeId) -> Field {
    Field { name: name.to_owned(), ty, private_to: None, embedded: false, tag: String::new() }
}

/// A pointer, which is nil when there is no body.
pub fn body(types: &mut Types, ty: TypeId) -> Option<TypeId> {
    let mirror = mirror(types, ty, 0)?;
    Some(types.intern(&format!("{} body {}", RequestShape::KEY, types[ty].key), Kind::Pointer(mirror)))
}

fn mirror(types: &mut Types, ty: TypeId, depth: usize) -> Option<TypeId> {
    let pointer = types.find(&format!("*{}", types[ty].key));
    let has = |name| [Some(ty), pointer].into_iter().flatten().any(|it| types.method(it, name).is_some());
    let key = format!("{} {depth} {}", RequestShape::KEY, types[ty].key);
    if let Some(known) = types.find(&key) {
        return Some(known);
    }
    let kind = match types.kind(ty).clone() {
        _ if depth > DEEPEST => return None,
        Kind::Time => Kind::Time,
        Kind::Pointer(inner) => Kind::Pointer(mirror(types, inner, depth)?),
        kind if has("UnmarshalJSON") || kind == Kind::Interface || types.is_bytes(ty) => {
            return Some(types.intern(RequestShape::RAW_JSON, Kind::Text));
        }
        _ if has("UnmarshalText") => Kind::Text,
        kind @ (Kind::Bool | Kind::Int { .. } | Kind::Float { .. } | Kind::Text) => kind,
        Kind::Slice(item) | Kind::Array(item, _) => Kind::Slice(mirror(types, item, depth + 1)?),
        Kind::Map(key, item) => Kind::Map(mirror(types, key, depth + 1)?, mirror(types, item, depth + 1)?),
        Kind::Struct(_) => Kind::Struct(fields(types, ty, depth)),
        _ => return None,
    };
    Some(types.intern(&key, kind))
}

fn fields(types: &mut Types, ty: TypeId, depth: usize) -> Vec<Field> {
    let (mut own, mut promoted) = (Vec::new(), Vec::new());
    for declared in types.fields(ty).to_vec().iter().filter(|it| it.json_tag() != "-") {
        let inner = if let Kind::Pointer(inner) = types.kind(declared.ty) { *inner } else { declared.ty };
        if declared.embedded
            && declared.json_name().is_empty()
            && matches!(types.kind(inner), Kind::Struct(_))
        {
            promoted.extend(if depth < DEEPEST { fields(types, inner, depth + 1) } else { Vec::new() });
        } else if declared.private_to.is_none()
            && let Some(ty) = mirror(types, declared.ty, depth + 1)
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
