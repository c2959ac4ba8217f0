//! The request that a value of a shape stands for. The runner and the emitter both make this one.

use api::{Part, Value};
use ir::{Kind, RequestPart, RequestShape, TypeId, Types};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use super::gin;
use super::mirror::{QUOTED, parameter};

/// Those that `net/http` has constants for.
pub const METHODS: [&str; 7] = ["GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS"];
const RARE_METHODS: &str = "COPY LOCK MKCOL MOVE PROPFIND PROPPATCH PURGE QUERY REPORT TRACE UNLOCK";
const IN_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b':')
    .remove(b'@')
    .remove(b',');
/// For a part of the path that has no value.
const ANY_SEGMENT: &[u8] = b"42";

#[derive(Debug, Default, PartialEq)]
pub struct Message {
    pub method: String,
    pub target: String,
    pub body: Vec<u8>,
    pub settings: Vec<Setting>,
    /// If it is a response.
    pub status: i128,
}

/// Something that is set once the request is made.
#[derive(Debug, PartialEq)]
pub struct Setting {
    /// `Header`, `Cookie`, `PathValue`, `Host`, `RemoteAddress`, or `User` for all of basic authentication.
    pub part: RequestPart,
    pub name: String,
    /// One, which is not empty; or a user and a password, of which one is not.
    pub values: Vec<Vec<u8>>,
}

impl Setting {
    /// The Go statement that makes a setting of this part. The other arguments are code.
    pub fn statement(
        part: RequestPart,
        request: &str,
        http: &str,
        name: &str,
        values: &[impl AsRef<str>],
    ) -> String {
        let value = values[0].as_ref();
        match part {
            RequestPart::PathValue => format!("{request}.SetPathValue({name}, {value})"),
            RequestPart::Cookie => {
                format!("{request}.AddCookie(&{http}.Cookie{{Name: {name}, Value: {value}}})")
            }
            RequestPart::User => format!("{request}.SetBasicAuth({value}, {})", values[1].as_ref()),
            RequestPart::Host => format!("{request}.Host = {value}"),
            RequestPart::RemoteAddress => format!("{request}.RemoteAddr = {value}"),
            _ => format!("{request}.Header.Set({name}, {value})"),
        }
    }
}

impl Message {
    /// Any value gives a request that `httptest.NewRequest` accepts.
    pub fn new(types: &Types, shape: &RequestShape, value: &Value) -> Self {
        use RequestPart::{
            Body, Form, Header, Json, Method, OtherHeaders, OtherQuery, Password, Path, PathValue, Query,
            User,
        };
        let fields = (0..).zip(shape.parts.iter().zip(types.fields(shape.ty)));
        let fields: Vec<_> =
            fields.map(|(at, (part, field))| (*part, field, value.part(&Part::Field(at)))).collect();
        let entries = entries(types, &fields);
        let pairs = |wanted: &[RequestPart]| -> Vec<(&[u8], &[u8])> {
            entries.iter().filter(|it| wanted.contains(&it.0)).map(|it| (it.1, &*it.2)).collect()
        };
        let only = |part| pairs(&[part]).first().map_or(&[][..], |it| it.1);
        let mut message =
            Self { method: method(only(Method), shape), body: only(Body).to_vec(), ..Self::default() };

        let path = Some(only(Path)).filter(|it| !it.is_empty()).unwrap_or(shape.usual_path().as_bytes());
        message.target = filled(path, &pairs(&[PathValue]));
        if shape.route.is_none() && path == b"/" && !pairs(&[PathValue]).is_empty() {
            message.target =
                pairs(&[PathValue]).iter().map(|value| filled(b"{}", &[(b"", value.1)])).collect();
        }
        let query = encoded(&pairs(&[Query, OtherQuery]));
        if !query.is_empty() {
            message.target = format!("{}?{query}", message.target);
        }
        if let Some((_, field, document @ Value::Pointer(_))) =
            fields.iter().find(|it| it.0 == Json && message.body.is_empty())
        {
            message.body = json(types, document, field.ty).into_bytes();
        }
        message.status = match fields.iter().find(|it| it.0 == RequestPart::Status) {
            Some((.., Value::Int(status @ 200..=599))) => *status,
            Some((.., Value::Int(status))) if *status != 0 => 500,
            _ => 200,
        };
        if shape.decodings.iter().any(|it| shape.parts[it.field] == Json && gin::negotiates(&it.callee)) {
            message.set(Header, "Content-Type", &[b"application/json"]);
        }
        let is_dispatched = shape.route.as_ref().is_some_and(|route| route.is_dispatched);
        for part in [
            PathValue,
            Header,
            OtherHeaders,
            RequestPart::Cookie,
            RequestPart::Host,
            RequestPart::RemoteAddress,
        ] {
            for (name, value) in pairs(&[part]).into_iter().filter(|_| part != PathValue || !is_dispatched) {
                message.set(
                    if part == OtherHeaders { Header } else { part },
                    &String::from_utf8_lossy(name),
                    &[value],
                );
            }
        }
        if message.body.is_empty() && !pairs(&[Form]).is_empty() {
            message.body = encoded(&pairs(&[Form])).into_bytes();
            message.set(Header, "Content-Type", &[b"application/x-www-form-urlencoded"]);
        }
        if !pairs(&[User, Password]).is_empty() {
            message.set(User, "", &[only(User), only(Password)]);
        }
        message
    }

    fn set(&mut self, part: RequestPart, name: &str, values: &[&[u8]]) {
        self.settings.retain(|it| it.part != part || !it.name.eq_ignore_ascii_case(name));
        self.settings.push(Setting {
            part,
            name: name.to_owned(),
            values: values.iter().map(|it| it.to_vec()).collect(),
        });
    }
}

/// Each part that is text and is not empty, with its name.
fn entries<'v>(
    types: &'v Types,
    fields: &[(RequestPart, &'v ir::Field, &'v Value)],
) -> Vec<(RequestPart, &'v [u8], Vec<u8>)> {
    let (mut entries, mut bound) = (Vec::new(), Vec::new());
    for (part, field, value) in fields {
        match (part, value) {
            (RequestPart::Fields, _) => {
                for (at, field) in (0..).zip(types.fields(field.ty)) {
                    let Some((part, name)) = parameter(field) else { continue };
                    let texts = spelled(types, value.part(&Part::Field(at)), field.ty);
                    bound.extend(texts.into_iter().map(|text| (part, name.as_bytes(), text)));
                }
            }
            (_, Value::Map(all)) => {
                entries.extend(all.iter().map(|it| (*part, text(&it.0), text(&it.1).to_vec())))
            }
            _ => entries.push((*part, field.name.as_bytes(), text(value).to_vec())),
        }
    }
    let is_given = |(_, name, value): &(RequestPart, &[u8], Vec<u8>)| !name.is_empty() && !value.is_empty();
    entries.retain(is_given);
    bound.retain(|it| is_given(it) && entries.iter().all(|known| (known.0, known.1) != (it.0, it.1)));
    entries.extend(bound);
    entries
}

/// A value as the text of a parameter, which a list repeats.
fn spelled(types: &Types, value: &Value, ty: TypeId) -> Vec<Vec<u8>> {
    match (value, types.element(ty)) {
        (Value::Pointer(inner), Some(ty)) => spelled(types, inner, ty),
        (Value::List(items), Some(ty)) => items.iter().flat_map(|item| spelled(types, item, ty)).collect(),
        (Value::Text(text), _) => vec![text.clone()],
        (Value::Bool(_) | Value::Int(_) | Value::Float(_) | Value::Time { .. }, _) => {
            vec![json(types, value, ty).trim_matches('"').into()]
        }
        _ => Vec::new(),
    }
}

fn text(value: &Value) -> &[u8] {
    if let Value::Text(text) = value { text } else { &[] }
}

/// Text that is no method stands for one of the less usual, which a reader will know.
fn method(text: &[u8], shape: &RequestShape) -> String {
    let mut known = METHODS.into_iter().chain(RARE_METHODS.split(' ')).chain([shape.usual_method()]);
    let unusual = &METHODS[2..];
    match known.find(|method| method.as_bytes() == text) {
        _ if text.is_empty() => shape.usual_method(),
        found => found.unwrap_or(unusual[text.len() % unusual.len()]),
    }
    .to_owned()
}

fn filled(path: &[u8], values: &[(&[u8], &[u8])]) -> String {
    let escaped = |segment: &[u8]| format!("/{}", percent_encode(segment, IN_SEGMENT));
    let segment = |segment: &[u8]| match segment.strip_prefix(b"{").and_then(|it| it.strip_suffix(b"}")) {
        Some(b"$") => "/".to_owned(),
        Some(name) => {
            let bare = name.strip_suffix(b"...").unwrap_or(name);
            let value = values.iter().find(|it| it.0 == bare).map_or(ANY_SEGMENT, |it| it.1);
            // gin counts the slash before the rest of a path as part of it.
            let value = value.strip_prefix(b"/").filter(|_| bare != name).unwrap_or(value);
            value.split(|byte| *byte == b'/' && bare != name).map(escaped).collect()
        }
        None => escaped(segment),
    };
    path.strip_prefix(b"/").unwrap_or(path).split(|byte| *byte == b'/').map(segment).collect()
}

fn encoded(pairs: &[(&[u8], &[u8])]) -> String {
    let escaped = |text| form_urlencoded::byte_serialize(text).collect::<String>();
    pairs
        .iter()
        .map(|(name, value)| format!("{}={}", escaped(name), escaped(value)))
        .collect::<Vec<_>>()
        .join("&")
}

fn json(types: &Types, value: &Value, ty: TypeId) -> String {
    let quoted = |text: &[u8]| serde_json::Value::from(String::from_utf8_lossy(text)).to_string();
    let object = |entries: Vec<String>| format!("{{{}}}", entries.join(","));
    match (value, types.kind(ty)) {
        (Value::Bool(value), _) => value.to_string(),
        (Value::Int(value), _) => value.to_string(),
        (Value::Float(value), _) if value.get().is_finite() => {
            format!("{:?}", value.get()).trim_end_matches(".0").to_owned()
        }
        (Value::Text(text), _) if types[ty].key == RequestShape::RAW_JSON && is_json(text) => {
            String::from_utf8_lossy(text).into_owned()
        }
        (Value::Time { seconds, nanos, offset }, _) => {
            let instant = jiff::Timestamp::new(*seconds, *nanos as i32).unwrap_or_default();
            match jiff::tz::Offset::from_seconds(*offset).ok().filter(|it| !it.is_zero()) {
                Some(offset) => format!("\"{}\"", instant.display_with_offset(offset)),
                None => format!("\"{instant}\""),
            }
        }
        (Value::Pointer(inner), Kind::Pointer(ty)) => json(types, inner, *ty),
        (Value::List(items), Kind::Slice(item)) => {
            format!("[{}]", items.iter().map(|it| json(types, it, *item)).collect::<Vec<_>>().join(","))
        }
        (Value::Map(entries), Kind::Map(key, item)) => {
            let key = |it| {
                Some(json(types, it, *key))
                    .filter(|it| it.starts_with('"'))
                    .unwrap_or_else(|| quoted(json(types, it, *key).as_bytes()))
            };
            object(
                entries
                    .iter()
                    .map(|(it, value)| format!("{}:{}", key(it), json(types, value, *item)))
                    .collect(),
            )
        }
        (_, Kind::Struct(fields)) => {
            let given = (0..).zip(fields).map(|(at, field)| (field, value.part(&Part::Field(at))));
            let entry = |(field, value): (&ir::Field, &Value)| {
                let value = json(types, value, field.ty);
                format!(
                    "{}:{}",
                    quoted(field.name.as_bytes()),
                    if field.tag == QUOTED { quoted(value.as_bytes()) } else { value }
                )
            };
            object(given.filter(|(_, value)| **value != Value::Zero).map(entry).collect())
        }
        (_, Kind::Text) => quoted(text(value)),
        (_, Kind::Bool) => "false".to_owned(),
        (_, Kind::Int { .. } | Kind::Float { .. }) => "0".to_owned(),
        _ => "null".to_owned(),
    }
}

fn is_json(text: &[u8]) -> bool {
    serde_json::from_slice::<serde::de::IgnoredAny>(text).is_ok()
}
