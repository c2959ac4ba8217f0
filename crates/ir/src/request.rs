//! What a function reads of an HTTP request.

use crate::{FunctionId, TypeId};

/// The requests that are made for one function, as a struct with a field for each part that the code reads.
/// Exploring changes such a struct like any other, and the front end makes a real request of it.
#[derive(Clone, Debug)]
pub struct RequestShape {
    /// It takes a request, or returns something that does.
    pub function: FunctionId,
    /// The library's type of requests.
    pub request: TypeId,
    /// The library's interface that a response is written to.
    pub response: Option<TypeId>,
    /// The struct. No source declares it or the types in it, and a field that is zero is not sent.
    pub ty: TypeId,
    /// What each field is. The field's name is that of its parameter, header or cookie.
    pub parts: Vec<RequestPart>,
    /// Where the project serves the function, if that was found.
    pub route: Option<Route>,
    /// What gives a part: a library call, by its name as a [`crate::Callee::External`], whose last argument
    /// names the part or receives the JSON; or fields of the request, each after a dot.
    pub readers: Vec<(String, RequestPart)>,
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
