//! The parts of a request that some code asks for.

use ir::RequestPart::{
    self, Body, Context, Cookie, Form, Header, Host, Json, Key, Method, OtherHeaders, OtherQuery, Password,
    Path, PathValue, Query, RemoteAddress, User,
};
use ir::{Call, Callee, FunctionId, Intrinsic, Op, Operand, Route, TypeId};

use super::gin::{self, KeysLeft};
use super::replies;
use super::trace::{Code, Origin};
use crate::implicit::context_lookup;

/// The calls that take a part's name second.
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
pub const DECODING: [&str; 2] = ["encoding/json.Decoder.Decode", "encoding/json.Unmarshal"];
pub const MUX_VARIABLES: &str = "github.com/gorilla/mux.Vars";

#[derive(Clone, Default)]
pub struct Reads {
    /// With their names. Keys and what is decoded are not among them.
    pub parts: Vec<(RequestPart, String)>,
    /// With the type that is expected, if that is known.
    pub keys: Vec<(String, Option<TypeId>)>,
    /// The call, the type that it fills, and the part that it reads.
    pub decoded: Vec<(String, TypeId, RequestPart)>,
    pub readers: Vec<(String, RequestPart)>,
    /// The names of the parts that are parsed as integers.
    pub numbers: Vec<String>,
}

/// chi's import path, if the call asks it for a path value.
pub fn chi_package(name: &str) -> Option<&str> {
    let package = name.strip_suffix(".URLParam").or(name.strip_suffix(".URLParamFromCtx"))?;
    package.strip_prefix("github.com/go-chi/chi").filter(|version| !version.contains('.')).map(|_| package)
}

impl Reads {
    /// `request` is the type that the code is handed.
    pub fn of(code: &Code, route: Option<&Route>, request: TypeId, left: &KeysLeft) -> Self {
        let mut reads = Self::default();
        reads.parts.extend([(Method, "method".to_owned()), (Path, "route".to_owned())]);
        reads.readers.extend([(".Method".to_owned(), Method), (".URL.Path".to_owned(), Path)]);
        for (function, op) in code.operations() {
            reads.note_access(code, function, op);
        }
        code.calls().for_each(|call| reads.note_decoding(code, call, route));
        let has_body = reads.parts.iter().any(|(part, _)| *part == Body);
        let takes_form = !has_body && route.is_some_and(|it| ["POST", "PUT", "PATCH"].contains(&&*it.method));
        for (function, name, args) in code.calls() {
            reads.note_call(code, function, name, args, takes_form);
        }
        let all = Code::all_reached_from(code.program, &code.functions);
        reads.note_context(&all);
        if code.program.types[request].key == gin::CONTEXT {
            reads.note_keys(code, &all, request, left);
            let fields = reads.readers.iter_mut().filter(|(name, _)| name.starts_with('.'));
            fields.for_each(|(name, _)| name.insert_str(0, ".Request"));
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
            (_, Op::Call(Call { callee: Callee::External(name, _), .. }))
                if gin::context_method(name) == Some("GetRawData") =>
            {
                self.add(Body, "body")
            }
            (_, Op::Call(Call { callee: Callee::Intrinsic(Intrinsic::ParseInt, _), args })) => {
                let keys =
                    code.results_of(function, &args[0]).filter_map(|(at, _, args)| Some((at, args.get(1)?)));
                self.numbers.extend(keys.flat_map(|(at, key)| code.texts(at, key)).map(str::to_owned));
            }
            (_, Op::MapGet(map, key)) => {
                let part = match &*code.program.types[code.program[function].type_of(map)].key {
                    "net/http.Header" => Header,
                    "net/url.Values" => values_part(code, function, map),
                    _ if code.results_of(function, map).any(|(_, name, _)| name == MUX_VARIABLES) => {
                        self.add_reader(MUX_VARIABLES, PathValue);
                        PathValue
                    }
                    _ => return,
                };
                code.texts(function, key).into_iter().for_each(|name| self.add(part, name));
            }
            _ => {}
        }
    }

    fn note_decoding<'a>(
        &mut self,
        code: &Code<'a>,
        call @ (function, name, args): (FunctionId, &str, &'a [Operand]),
        route: Option<&Route>,
    ) {
        let of_body = || {
            let has_body = self.parts.iter().any(|(part, _)| *part == Body);
            (has_body && DECODING.contains(&name) && !replies::is_from_reply(code, function, args.first()?))
                .then(|| Some((code.pointee(function, args.last()?)?, Json)))?
        };
        let Some((target, source)) = gin::binding(code, call, route).or_else(of_body) else { return };
        if self.decoded.iter().all(|known| known.2 != source) {
            self.decoded.push((name.to_owned(), target, source));
        }
        match source {
            Json => self.add(Body, "body"),
            Query => self.add(OtherQuery, "query"),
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
        let standard = NAMING.iter().find(|it| it.0 == name).map(|it| it.1);
        let named = standard.or_else(|| gin::named_part(name)).or(chi_package(name).map(|_| PathValue));
        match (gin::context_method(name).unwrap_or(name), named, args) {
            ("net/http.Request.UserAgent", ..) => self.add(Header, "User-Agent"),
            ("net/http.Request.Referer", ..) => self.add(Header, "Referer"),
            ("net/url.URL.Query", ..) => self.add(OtherQuery, "query"),
            ("net/http.Request.BasicAuth", ..) => {
                self.add(User, "user");
                self.add(Password, "password");
            }
            (_, Some(part), [receiver, key, ..]) if part != Key => {
                let part = match part {
                    Query if name.ends_with("FormValue") && takes_form => Form,
                    Query => values_part(code, function, receiver),
                    _ => part,
                };
                match (&code.texts(function, key)[..], part) {
                    ([], Header) => self.add(OtherHeaders, "header"),
                    ([], Query) => self.add(OtherQuery, "query"),
                    (keys, _) => keys.iter().for_each(|key| self.add(part, key)),
                }
                if !name.ends_with("Values") && !name.ends_with("Array") {
                    self.add_reader(name, part);
                }
            }
            _ => {}
        }
    }

    /// A request's context matters if some code looks into a context.
    fn note_context(&mut self, all: &Code) {
        let looks = |(function, op): (FunctionId, &Op)| {
            use Intrinsic::{ContextDone, ContextError};
            matches!(op, Op::Call(Call { callee: Callee::Intrinsic(ContextDone | ContextError, _), .. }))
                || context_lookup(all.program, function, op).is_some()
        };
        if all.calls().any(|(_, name, _)| name == "net/http.Request.Context") && all.operations().any(looks) {
            self.add(Context, "ctx");
            self.add_reader("net/http.Request.Context", Context);
            self.add_reader("net/http.Request.WithContext", Context);
        }
    }

    fn note_keys(&mut self, code: &Code, all: &Code, context: TypeId, left: &KeysLeft) {
        let program = code.program;
        let is_boxed = |(function, op): (FunctionId, &Op)| matches!(op, Op::Box(held) if program[function].type_of(held) == context);
        // As a `context.Context`, it gives its keys to code that knows nothing of gin.
        let code = if code.operations().any(is_boxed) { all } else { code };
        for (function, instruction) in code.instructions() {
            let (name, key) = match &instruction.op {
                Op::Call(Call { callee: Callee::External(name, _), args })
                    if gin::named_part(name) == Some(Key) =>
                {
                    (name.clone(), args.get(1))
                }
                op => (format!("{}.Context.Value", gin::PACKAGE), context_lookup(program, function, op)),
            };
            let (Some(key), Some(result)) = (key, instruction.targets.first()) else { continue };
            let typed =
                Some(program[function][*result].ty).filter(|ty| program.types[*ty].key != "interface{}");
            let is_text = code.held_type(function, key).is_none_or(|ty| program.types[ty].key == "string");
            for key in code.texts(function, key).into_iter().filter(|_| is_text) {
                let expected = typed.or_else(|| code.asserted(&instruction.op)).or(left.get(key).copied());
                match self.keys.iter_mut().find(|known| known.0 == key) {
                    Some(known) => known.1 = known.1.or(expected),
                    None => self.keys.push((key.to_owned(), expected)),
                }
                self.add_reader(&name, Key);
            }
        }
        self.add_reader(&format!("{}.Context.Set", gin::PACKAGE), Key);
    }

    pub fn add(&mut self, part: RequestPart, name: &str) {
        let is_same =
            |known: &str| if part == Header { known.eq_ignore_ascii_case(name) } else { known == name };
        if !name.is_empty() && !self.parts.iter().any(|known| known.0 == part && is_same(&known.1)) {
            self.parts.push((part, name.to_owned()));
        }
    }

    pub fn add_reader(&mut self, name: &str, part: RequestPart) {
        if !self.readers.iter().any(|known| (&*known.0, known.1) == (name, part)) {
            self.readers.push((name.to_owned(), part));
        }
    }

    pub fn add_field(&mut self, part: RequestPart, name: &str) {
        self.add(part, name);
        self.add_reader(&format!(".{name}"), part);
    }
}

/// Of the request's `url.Values`, only `PostForm` lacks the query.
fn values_part(code: &Code, function: FunctionId, values: &Operand) -> RequestPart {
    let is_posted = |origin| match origin {
        Origin::Made(function, Op::Load(address)) => {
            code.is_field(function, address, "net/http.Request", "PostForm")
        }
        _ => false,
    };
    if code.origins(function, values).into_iter().any(is_posted) { Form } else { Query }
}
