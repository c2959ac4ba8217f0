//! What a function reads of an HTTP request.

use crate::{FunctionId, TypeId};

/// The requests that are made for one function, as a struct with a field for each part that the code reads.
/// Exploring changes such a struct like any other, and the front end makes a real request of it.
///
/// The responses that the function gets from other servers have shapes too, and so has a router that it fills.
#[derive(Clone, Debug)]
pub struct RequestShape {
    /// It takes a request, or returns something that does.
    pub function: FunctionId,
    /// The library's type that is made: a request, a framework's object around one, a response or a router.
    pub request: TypeId,
    /// The library's interface that a response is written to.
    pub response: Option<TypeId>,
    /// The struct. No source declares it or the types in it, and a field that is zero is not sent.
    pub ty: TypeId,
    /// What each field is. The field's name is that of its parameter, header or cookie.
    pub parts: Vec<RequestPart>,
    /// Where the project serves the function, if that was found.
    pub route: Option<Route>,
    /// What gives a part: a library call, by its name as a [`crate::Callee::External`], whose second argument
    /// names the part; or fields of the request, each after a dot. A third argument is a default, or a key's
    /// new value.
    pub readers: Vec<(String, RequestPart)>,
    pub decodings: Vec<Decoding>,
}

/// A library call that fills a variable from a field of a shape.
#[derive(Clone, Debug)]
pub struct Decoding {
    pub callee: String,
    /// The variable's type.
    pub target: TypeId,
    pub field: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RequestPart {
    Method,
    /// In which `{name}` stands for a path value.
    Path,
    PathValue,
    Query,
    Form,
    Header,
    Cookie,
    /// Of basic authentication.
    User,
    Password,
    Host,
    RemoteAddress,
    /// A pointer to what the body is decoded into, whose fields have their names in JSON.
    Json,
    /// Text, which takes the place of any other body.
    Body,
    /// Maps of text, for the names that the code does not spell out.
    OtherQuery,
    OtherHeaders,
    /// A struct of parameters or headers that are bound all at once.
    Fields,
    Context,
    /// A value that an earlier handler has left under this name.
    Key,
    /// Of a response.
    Status,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Route {
    /// Empty for any.
    pub method: String,
    /// In which `{name}` fits one segment, and `{name...}` all the rest.
    pub path: String,
    /// Whether the function is the router, and so finds the path values itself.
    pub is_dispatched: bool,
}

impl RequestShape {
    /// How the key of each type in a shape starts, unless the language has that type.
    pub const KEY: &str = "#request";
    /// The key of the text that stands for JSON of any form.
    pub const RAW_JSON: &str = "#request json";
    /// The tag of text that takes the place of its namesake among [`RequestPart::Fields`], to make that malformed.
    pub const OVERRIDE: &str = "override";

    /// False for a response or a router.
    pub fn is_request(&self) -> bool {
        self.parts.first() == Some(&RequestPart::Method)
    }

    /// The method of a request that names none.
    pub fn usual_method(&self) -> &str {
        let has_body = self
            .parts
            .iter()
            .any(|part| matches!(part, RequestPart::Json | RequestPart::Body | RequestPart::Form));
        match &self.route {
            Some(route) if !route.method.is_empty() => &route.method,
            _ if has_body => "POST",
            _ => "GET",
        }
    }

    pub fn usual_path(&self) -> &str {
        self.route.as_ref().map_or("/", |route| &route.path)
    }
}
