//! The parts of a request that some code asks for.

use ir::RequestPart::{
    self, Body, Cookie, Form, Header, Host, Json, Method, OtherHeaders, OtherQuery, Password, Path,
    PathValue, Query, RemoteAddress, User,
};
use ir::{FunctionId, Op, Operand, Route, TypeId};

use super::trace::{Code, Origin};

/// The calls that take a part's name last.
const NAMING: [(&str, RequestPart); 8] = [
    ("net/http.Header.Get", Header),
    ("net/http.Header.Values", Header),
    ("net/http.Request.Cookie", Cookie),
    ("net/http.Request.FormValue", Query),
    ("net/http.Request.PathValue", PathValue),
    ("net/http.Request.PostFormValue", Form),
    ("net/url.Values.Get", Query),
    ("net/url.Values.Has", Query),
];
const DECODING: [&str; 2] = ["encoding/json.Decoder.Decode", "encoding/json.Unmarshal"];

#[derive(Default)]
pub struct Reads {
    /// With their names. The method, the path and the JSON are not among them.
    pub parts: Vec<(RequestPart, String)>,
    pub decoded: Option<TypeId>,
    pub readers: Vec<(String, RequestPart)>,
}

impl Reads {
    pub fn of(code: &Code, route: Option<&Route>) -> Self {
        let mut reads = Self::default();
        reads.readers.extend([(".Method".to_owned(), Method), (".URL.Path".to_owned(), Path)]);
        for (function, op) in code.operations() {
            reads.note_access(code, function, op);
        }
        let has_body = reads.parts.iter().any(|(part, _)| *part == Body);
        let decoding = code.calls().filter(|(_, name, _)| has_body && DECODING.contains(name));
        if let Some((name, ty)) =
            decoding.filter_map(|(at, name, args)| Some((name, code.pointee(at, args.last()?)?))).next()
        {
            reads.decoded = Some(ty);
            reads.readers.push((name.to_owned(), Json));
        }
        let takes_form = !has_body && route.is_some_and(|it| ["POST", "PUT", "PATCH"].contains(&&*it.method));
        for (function, name, args) in code.calls() {
            reads.note_call(code, function, name, args, takes_form);
        }
        reads.parts.sort_by_key(|(part, _)| *part);
        reads
    }

    fn note_access(&mut self, code: &Code, function: FunctionId, op: &Op) {
        match (code.field(function, op), op) {
            (Some(("net/http.Request", "Body")), _) => self.add(Body, "body"),
            (Some(("net/http.Request", "Host")), _) => self.add_field(Host, "Host"),
            (Some(("net/http.Request", "RemoteAddr")), _) => self.add_field(RemoteAddress, "RemoteAddr"),
            (Some(("net/http.Request", "Header")), _) => self.add(OtherHeaders, "header"),
            (Some(("net/http.Request", "Form") | ("net/url.URL", "RawQuery")), _) => {
                self.add(OtherQuery, "query")
            }
            (_, Op::MapGet(map, key)) => {
                let part = match &*code.program.types[code.program[function].type_of(map)].key {
                    "net/http.Header" => Header,
                    "net/url.Values" => values_part(code, function, map),
                    _ => return,
                };
                code.texts(function, key).into_iter().for_each(|name| self.add(part, name));
            }
            _ => {}
        }
    }

    fn note_call(
        &mut self,
        code: &Code,
        function: FunctionId,
        name: &str,
        args: &[Operand],
        takes_form: bool,
    ) {
        match (name, NAMING.iter().find(|it| it.0 == name), args) {
            ("net/http.Request.UserAgent", ..) => self.add(Header, "User-Agent"),
            ("net/http.Request.Referer", ..) => self.add(Header, "Referer"),
            ("net/url.URL.Query", ..) => self.add(OtherQuery, "query"),
            ("net/http.Request.BasicAuth", ..) => {
                self.add(User, "user");
                self.add(Password, "password");
            }
            (_, Some(&(_, part)), [receiver, key]) => {
                let part = match part {
                    Query if name.ends_with("FormValue") && takes_form => Form,
                    Query => values_part(code, function, receiver),
                    _ => part,
                };
                code.texts(function, key).into_iter().for_each(|key| self.add(part, key));
                let reader = (name.to_owned(), part);
                if (name.ends_with("Get") || name.ends_with("Value")) && !self.readers.contains(&reader) {
                    self.readers.push(reader);
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, part: RequestPart, name: &str) {
        let is_same =
            |known: &str| if part == Header { known.eq_ignore_ascii_case(name) } else { known == name };
        if !name.is_empty() && !self.parts.iter().any(|known| known.0 == part && is_same(&known.1)) {
            self.parts.push((part, name.to_owned()));
        }
    }

    fn add_field(&mut self, part: RequestPart, name: &str) {
        self.add(part, name);
        self.readers.push((format!(".{name}"), part));
    }
}

/// Of the request's `url.Values`, only `PostForm` lacks the query.
fn values_part(code: &Code, function: FunctionId, values: &Operand) -> RequestPart {
    let is_posted = |origin: Origin| {
        match origin {
        Origin::Made(function, Op::Load(address)) => code.origins(function, address).into_iter().any(|origin| {
            matches!(origin, Origin::Made(function, op) if code.field(function, op).is_some_and(|it| it.1 == "PostForm"))
        }),
        _ => false,
    }
    };
    if code.origins(function, values).into_iter().any(is_posted) { Form } else { Query }
}
