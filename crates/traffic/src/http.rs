//! An HTTP request as a value. It is taken apart into named fields, so that it is masked like any other.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;

use crate::document;
use crate::wire::{Argument, Datum, Record, VERSION};

/// The `package` of a record that is a request, and no call of a known function.
pub const PACKAGE: &str = "$http";
const FUNCTION: &str = "request";

/// Headers about the connection or the encoding, which no longer describe the request once it is taken apart.
const TRANSPORT_HEADERS: &str = "Accept-Encoding Connection Content-Encoding Content-Length Expect Keep-Alive \
    Priority Proxy-Connection Te Transfer-Encoding Upgrade-Insecure-Requests";

pub type Pairs = Vec<(String, String)>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub method: String,
    /// Decoded.
    pub path: String,
    pub query: Pairs,
    pub headers: Pairs,
    pub form: Pairs,
    pub json: Option<Datum>,
    /// A body that is plain text.
    pub body: String,
}

impl Request {
    pub fn new(method: &str, url: &str, headers: Pairs) -> Self {
        let url = url.split('#').next().unwrap_or_default();
        let (address, query) = url.split_once('?').unwrap_or((url, ""));
        let path = match address.split_once("://").filter(|_| !address.starts_with('/')) {
            Some((_, rest)) => rest.find('/').map_or("/", |at| &rest[at..]),
            None => address,
        };
        let is_kept = |(name, _): &(String, String)| {
            !name.starts_with(':')
                && !name.starts_with("Sec-")
                && !TRANSPORT_HEADERS.split(' ').any(|it| it == name)
        };
        Self {
            method: method.to_uppercase(),
            path: percent_decode_str(path).decode_utf8_lossy().into_owned(),
            query: decoded(query.as_bytes()),
            headers: headers
                .into_iter()
                .map(|(name, value)| (canonical(&name), value))
                .filter(is_kept)
                .collect(),
            ..Self::default()
        }
    }

    /// Says whether it is of a kind that is kept. In any other, masking could not tell what is personal.
    pub fn set_body(&mut self, body: &[u8]) -> bool {
        let kind = find(&self.headers, "Content-Type").unwrap_or_default().to_lowercase();
        let looks_structured = matches!(body.trim_ascii_start(), [b'{' | b'[' | b'<', ..]);
        if body.trim_ascii().is_empty() {
            return true;
        }
        // Clients often send JSON under another type, or none.
        self.json = document::parse(body).filter(|_| looks_structured || kind.contains("json"));
        match str::from_utf8(body) {
            _ if self.json.is_some() => self.form.clear(),
            _ if looks_structured => return false,
            Ok(_) if kind.contains("x-www-form-urlencoded") => self.form = decoded(body),
            Ok(text) if kind.starts_with("text/plain") => text.clone_into(&mut self.body),
            _ => return false,
        }
        true
    }

    pub fn into_record(self, status: Option<u16>) -> Record {
        let parts = [
            ("method", Some(Datum::Text(self.method))),
            ("path", Some(Datum::Text(self.path))),
            ("query", grouped(self.query)),
            ("headers", grouped(self.headers)),
            ("form", grouped(self.form)),
            ("json", self.json),
            ("body", Some(self.body).filter(|body| !body.is_empty()).map(Datum::Text)),
        ];
        let fields = parts.into_iter().filter_map(|(name, part)| Some((name.to_owned(), part?)));
        Record {
            version: VERSION,
            package: PACKAGE.to_owned(),
            function: FUNCTION.to_owned(),
            arguments: vec![Argument { name: FUNCTION.to_owned(), value: Datum::Object(fields.collect()) }],
            results: status.map(|code| Datum::Int(code.into())).into_iter().collect(),
            ..Record::default()
        }
    }

    pub fn of(record: &Record) -> Option<Self> {
        Self::from_datum(&record.arguments.first().filter(|_| record.package == PACKAGE)?.value)
    }

    /// Also reads the `url` and the unparsed `body` that a recorder may find easier to write.
    pub fn from_datum(datum: &Datum) -> Option<Self> {
        let fields = document::entries(datum);
        let part = |name: &str| fields.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|it| it.1);
        let text = |name| part(name).and_then(|datum| texts(datum).pop());
        let pairs = |name| -> Pairs {
            let entries = part(name).map(document::entries).unwrap_or_default().into_iter();
            entries.flat_map(|(key, value)| texts(value).into_iter().map(|it| (key.to_owned(), it))).collect()
        };
        let headers = [pairs("headers"), pairs("header")].concat();
        let mut request = Self::new(&text("method")?, &text("url").unwrap_or_default(), headers);
        request.path = text("path").unwrap_or(request.path);
        request.query.extend(pairs("query"));
        request.form = pairs("form");
        match (part("json"), text("body")) {
            (Some(json), _) => request.json = Some(json.clone()),
            (None, Some(body)) if !request.set_body(body.as_bytes()) => request.body = body,
            _ => {}
        }
        Some(request)
    }

    /// The method and the path, with `{id}` for each part of the path that is not a plain word.
    pub fn route(&self) -> String {
        let is_version = |part: &str| part.len() <= 3 && part.starts_with('v');
        let is_word = |part: &str| {
            part.len() <= 32 && part.chars().all(|it| it.is_ascii_alphabetic() || "-_.".contains(it))
        };
        let parts =
            self.path.split('/').map(|part| if is_word(part) || is_version(part) { part } else { "{id}" });
        format!("{} {}", self.method, parts.collect::<Vec<_>>().join("/"))
    }

    pub fn cookies(&self) -> Pairs {
        let lines = self.headers.iter().filter(|(name, _)| name == "Cookie");
        let cookies = lines.flat_map(|(_, line)| line.split(';')).filter_map(|it| it.trim().split_once('='));
        cookies.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
    }
}

pub fn find<'a>(pairs: &'a Pairs, name: &str) -> Option<&'a str> {
    pairs.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
}

fn decoded(form: &[u8]) -> Pairs {
    form_urlencoded::parse(form).into_owned().collect()
}

/// `X-Request-Id`, however it was spelled.
fn canonical(name: &str) -> String {
    let mut name = name.to_ascii_lowercase();
    for start in [0].into_iter().chain(name.clone().match_indices('-').map(|(at, _)| at + 1)) {
        name.get_mut(start..start + 1).into_iter().for_each(str::make_ascii_uppercase);
    }
    name
}

/// A name that repeats has a list.
fn grouped(pairs: Pairs) -> Option<Datum> {
    let mut groups: BTreeMap<String, Vec<Datum>> = BTreeMap::new();
    pairs.into_iter().for_each(|(name, value)| groups.entry(name).or_default().push(Datum::Text(value)));
    let one_or_many =
        |values: Vec<Datum>| <[Datum; 1]>::try_from(values).map_or_else(Datum::List, |[only]| only);
    (!groups.is_empty())
        .then(|| document::object(groups.into_iter().map(|(name, it)| (name, one_or_many(it))).collect()))
}

fn texts(datum: &Datum) -> Vec<String> {
    match datum {
        Datum::List(items) => items.iter().flat_map(texts).collect(),
        Datum::Int(number) => vec![number.to_string()],
        _ => crate::scalar::bytes(datum)
            .map(|it| String::from_utf8_lossy(&it).into_owned())
            .into_iter()
            .collect(),
    }
}
