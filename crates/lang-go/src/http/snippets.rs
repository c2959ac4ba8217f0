//! The Go functions that make and look into requests. Tests and the harness declare the same ones.

use ir::{Program, RequestPart, RequestShape};

use super::reads::{MUX_VARIABLES, chi_package};
use super::{gin, view};
use crate::source::Sources;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Snippet<'a> {
    GinContext,
    GinEngine,
    GinRoutes,
    /// With chi's import path.
    ChiValues(&'a str),
    MuxValues,
    Reply,
    Sent,
    MatchesJson,
}

// `NAME` stands for the name that a snippet gets, and `«path»` for a package and the dot after it.
const GIN_CONTEXT: &str = "func NAME(w «net/http»ResponseWriter, r *«net/http»Request) *«gin»Context {
«gin»SetMode(«gin»TestMode)
c, _ := «gin»CreateTestContext(w)
c.Request = r
return c
}";

const GIN_CONTEXT_WITH_PAGES: &str = "func NAME(w «net/http»ResponseWriter, r *«net/http»Request) *«gin»Context {
«gin»SetMode(«gin»TestMode)
c, engine := «gin»CreateTestContext(w)
engine.HTMLRender = NAMEPages{}
c.Request = r
return c
}

// NAMEPages renders each template as its name.
type NAMEPages struct{}

func (NAMEPages) Instance(name string, _ ANYTHING) «gin/render»Render { return «gin/render»String{Format: name} }";

const GIN_ENGINE: &str = "func NAME() *«gin»Engine {
«gin»SetMode(«gin»TestMode)
return «gin»New()
}";

const GIN_ROUTES: &str = r#"func NAME(engine *«gin»Engine) []string {
var routes []string
for _, route := range engine.Routes() {
routes = append(routes, route.Method+" "+route.Path)
}
«sort»Strings(routes)
return routes
}"#;

const CHI_VALUES: &str = "func NAME(r *«net/http»Request, namesAndValues ...string) *«net/http»Request {
route := «chi»NewRouteContext()
for i := 0; i < len(namesAndValues); i += 2 {
route.URLParams.Add(namesAndValues[i], namesAndValues[i+1])
}
return r.WithContext(«context»WithValue(r.Context(), «chi»RouteCtxKey, route))
}";

const MUX_VALUES: &str = "func NAME(r *«net/http»Request, namesAndValues ...string) *«net/http»Request {
values := map[string]string{}
for i := 0; i < len(namesAndValues); i += 2 {
values[namesAndValues[i]] = namesAndValues[i+1]
}
return «github.com/gorilla/mux»SetURLVars(r, values)
}";

const REPLY: &str = "func NAME(status int, body string, headersAndValues ...string) *«net/http»Response {
w := «net/http/httptest»NewRecorder()
for i := 0; i < len(headersAndValues); i += 2 {
w.Header().Set(headersAndValues[i], headersAndValues[i+1])
}
w.WriteHeader(status)
w.Body.WriteString(body)
return w.Result()
}";

const SENT: &str = "type NAME struct {
method string
url string
header «net/http»Header
body string
}

func NAMEOf(r *«net/http»Request) NAME {
sent := NAME{method: r.Method, url: r.URL.String()}
if len(r.Header) > 0 {
sent.header = r.Header.Clone()
}
if r.GetBody == nil {
return sent
}
if body, err := r.GetBody(); err == nil {
var text «bytes»Buffer
_, _ = text.ReadFrom(body)
sent.body = text.String()
}
return sent
}";

const MATCHES_JSON: &str = r#"// NAME compares two bodies. If they are JSON, "WILDCARD" in want stands for any value.
func NAME(got, want string) bool {
var gotValue, wantValue ANYTHING
if «encoding/json»Unmarshal([]byte(got), &gotValue) != nil || «encoding/json»Unmarshal([]byte(want), &wantValue) != nil {
return got == want
}
return NAMEValue(gotValue, wantValue)
}

func NAMEValue(got, want ANYTHING) bool {
switch want := want.(type) {
case map[string]ANYTHING:
got, ok := got.(map[string]ANYTHING)
for name := range want {
value, isThere := got[name]
ok = ok && isThere && NAMEValue(value, want[name])
}
return ok && len(got) == len(want)
case []ANYTHING:
got, ok := got.([]ANYTHING)
for i := range want {
ok = ok && i < len(got) && NAMEValue(got[i], want[i])
}
return ok && len(got) == len(want)
}
return want == "WILDCARD" || got == want
}"#;

impl<'a> Snippet<'a> {
    /// What a fake reports in place of a request that is sent to it: names, and the keys of types.
    pub const SENT_FIELDS: [(&'static str, &'static str); 4] =
        [("method", "string"), ("url", "string"), ("header", "net/http.Header"), ("body", "string")];

    /// What gives a request its path values, where a router other than the standard one keeps them.
    pub fn for_path_values(shape: &'a RequestShape) -> Option<Self> {
        let mut readers = shape.readers.iter().filter(|(_, part)| *part == RequestPart::PathValue);
        readers.find_map(|(name, _)| {
            chi_package(name).map(Self::ChiValues).or((name == MUX_VARIABLES).then_some(Self::MuxValues))
        })
    }

    /// The name that it would like.
    pub fn name(self) -> &'static str {
        match self {
            Self::GinContext => "newGinContext",
            Self::GinEngine => "newGinEngine",
            Self::GinRoutes => "routesOf",
            Self::ChiValues(_) => "withURLParams",
            Self::MuxValues => "withURLVars",
            Self::Reply => "newResponse",
            Self::Sent => "sentRequest",
            Self::MatchesJson => "matchesJSON",
        }
    }

    /// Its declarations. `qualifier` imports a package, and gives its name with a dot.
    pub fn code(self, sources: &Sources, name: &str, mut qualifier: impl FnMut(&str) -> String) -> String {
        let template = match self {
            Self::GinContext if renders_pages(&sources.program) => GIN_CONTEXT_WITH_PAGES,
            Self::GinContext => GIN_CONTEXT,
            Self::GinEngine => GIN_ENGINE,
            Self::GinRoutes => GIN_ROUTES,
            Self::ChiValues(_) => CHI_VALUES,
            Self::MuxValues => MUX_VALUES,
            Self::Reply => REPLY,
            Self::Sent => SENT,
            Self::MatchesJson => MATCHES_JSON,
        };
        let anything = if sources.module.language_version >= 18 { "any" } else { "interface{}" };
        let template =
            template.replace("ANYTHING", anything).replace("WILDCARD", view::ANY).replace("NAME", name);
        let piece = |(at, piece): (usize, &str)| match (self, piece.strip_prefix("gin")) {
            _ if at % 2 == 0 => piece.to_owned(),
            (_, Some(below)) => qualifier(&format!("{}{below}", gin::PACKAGE)),
            (Self::ChiValues(path), _) if piece == "chi" => qualifier(path),
            _ => qualifier(piece),
        };
        template.split(['«', '»']).enumerate().map(piece).collect()
    }
}

fn renders_pages(program: &Program) -> bool {
    program.function_ids().any(|id| gin::calls_any(program, id, &["Context.HTML"]))
}
