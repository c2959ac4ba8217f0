//! Reads a JSON document as a decoder would for a type: by the names in tags and annotations.

use std::collections::BTreeMap;

use ir::{Kind, RequestShape, Role, TypeId, Types};

use crate::document;
use crate::wire::{Datum, Tagged};

/// How deep embedded structs are followed.
const MOST_EMBEDDING: usize = 3;

/// A field as JSON has it.
struct Member<'a> {
    key: &'a str,
    /// The names of the embedded fields on the way to it, then its own.
    names: Vec<&'a str>,
    ty: TypeId,
}

/// How well an object's keys suit a struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fit {
    pub known: usize,
    pub unknown: usize,
    /// The struct's fields for which there is no key.
    pub unset: usize,
}

/// The struct that a value of the type is, or points to, unless it only models a library's object.
pub fn structure(types: &Types, ty: TypeId) -> Option<TypeId> {
    match types.kind(ty) {
        _ if types[ty].role.is_some() => None,
        Kind::Struct(_) => Some(ty),
        Kind::Pointer(inner) => Some(*inner).filter(|inner| matches!(types.kind(*inner), Kind::Struct(_))),
        _ => None,
    }
}

pub fn fit(types: &Types, keys: &[&str], structure: TypeId) -> Fit {
    let members = members(types, structure, 0);
    let known = keys.iter().filter(|key| find(&members, key).is_some()).count();
    Fit { known, unknown: keys.len() - known, unset: members.len().saturating_sub(known) }
}

impl Fit {
    /// A client may send more than is read, and less; but one common name proves nothing.
    pub fn is_good(self) -> bool {
        self.known >= 2 * self.unknown && (self.known >= 2 || self.known == 1 && self.unset == 0)
    }
}

/// The datum with the field names of the source. Keys that have no field are dropped, and counted in `unknown`.
pub fn decode(types: &Types, datum: &Datum, ty: TypeId, unknown: &mut usize) -> Datum {
    match (datum, types.kind(ty)) {
        (Datum::Null, _) => Datum::Null,
        _ if types[ty].key == RequestShape::RAW_JSON => Datum::Text(document::json(datum).to_string()),
        (_, Kind::Pointer(inner)) => match types.fields(*inner) {
            [optional] if types[ty].role == Some(Role::Approximate) => {
                decode(types, datum, optional.ty, unknown)
            }
            _ => decode(types, datum, *inner, unknown),
        },
        (Datum::Text(base64), Kind::Slice(item))
            if matches!(types.kind(*item), Kind::Int { bits: 8, .. }) =>
        {
            Tagged::Bytes { base64: base64.clone() }.into()
        }
        (Datum::List(items), Kind::Slice(item) | Kind::Array(item, _)) => {
            Datum::List(items.iter().map(|it| decode(types, it, *item, unknown)).collect())
        }
        (Datum::Object(entries), Kind::Map(_, item)) => Datum::Object(
            entries.iter().map(|(key, it)| (key.clone(), decode(types, it, *item, unknown))).collect(),
        ),
        (Datum::Object(entries), Kind::Struct(_)) => {
            let (members, mut fields) = (members(types, ty, 0), BTreeMap::new());
            for (key, value) in entries {
                match find(&members, key) {
                    Some(member) => {
                        insert(&mut fields, &member.names, decode(types, value, member.ty, unknown))
                    }
                    None => *unknown += 1,
                }
            }
            Datum::Object(fields)
        }
        (Datum::Int(millis), Kind::Time) if types.nominal => jiff::Timestamp::from_millisecond(*millis)
            .map_or(Datum::Null, |time| Datum::Text(time.to_string())),
        _ => datum.clone(),
    }
}

fn insert(fields: &mut BTreeMap<String, Datum>, names: &[&str], value: Datum) {
    let [name, rest @ ..] = names else { return };
    match fields.entry((*name).to_owned()).or_insert_with(|| Datum::Object(BTreeMap::new())) {
        Datum::Object(inner) if !rest.is_empty() => insert(inner, rest, value),
        place => *place = value,
    }
}

fn members(types: &Types, ty: TypeId, depth: usize) -> Vec<Member<'_>> {
    let (mut own, mut promoted) = (Vec::new(), Vec::new());
    for field in types.fields(ty).iter().filter(|field| field.json_name() != "-") {
        match structure(types, field.ty).filter(|_| field.embedded && field.json_name().is_empty()) {
            Some(inner) if depth < MOST_EMBEDDING => {
                for mut member in members(types, inner, depth + 1) {
                    member.names.insert(0, &field.name);
                    promoted.push(member);
                }
            }
            _ => own.push(Member { key: field.json_name(), names: vec![&field.name], ty: field.ty }),
        }
    }
    own.extend(promoted);
    own
}

/// A name that was given counts first. Naming strategies differ only in case and punctuation.
fn find<'m, 'a>(members: &'m [Member<'a>], key: &str) -> Option<&'m Member<'a>> {
    let is_named = |member: &&Member| member.names.last().is_some_and(|name| letters(name).eq(letters(key)));
    members
        .iter()
        .find(|it| it.key.eq_ignore_ascii_case(key) && !key.is_empty())
        .or_else(|| members.iter().find(is_named))
}

pub fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|it| it.is_alphanumeric()).map(|it| it.to_ascii_lowercase())
}
