//! The harness's code for what a test does with helpers of its own: making requests, and looking into gin.

use std::collections::BTreeMap;

use api::{Callable, CallableId, Catalog, Form};
use ir::{RequestPart, RequestShape, TypeId};

use super::registry::Entry;
use crate::http::{Product, Setting, Snippet, carried, gin, view};
use crate::source::Sources;
use crate::syntax::{Imports, Syntax, quote};

/// Holds the latest of gin's objects that a case has made.
const MADE: &str = "pathsmithMade";

pub(super) struct Makers<'a> {
    sources: &'a Sources,
    catalog: &'a Catalog,
    syntax: Syntax<'a>,
    /// Each with an entry that needs it.
    snippets: BTreeMap<Snippet<'a>, Entry>,
}

impl<'a> Makers<'a> {
    pub fn new(sources: &'a Sources, catalog: &'a Catalog) -> Self {
        Self { sources, catalog, syntax: sources.syntax(catalog.package), snippets: BTreeMap::new() }
    }

    pub fn snippet(&mut self, snippet: Snippet<'a>, entry: Entry) -> String {
        self.snippets.entry(snippet).or_insert(entry);
        format!("pathsmith_{}", snippet.name())
    }

    /// The callable as a function on one line, if no source declares it.
    pub fn function(&mut self, id: CallableId, imports: &mut Imports) -> Option<String> {
        let (program, callable, entry) = (&self.sources.program, &self.catalog[id], Entry::Callable(id));
        let shape = match callable.form {
            Form::Request(shape) => &program.requests[shape],
            Form::Carry(_) if callable.function.is_none() => return Some(self.with_value(callable, imports)),
            _ => return None,
        };
        let made = self.syntax.type_name(shape.request, imports);
        Some(match Product::of(program, shape) {
            Product::Reply => self.snippet(Snippet::Reply, entry),
            Product::GinEngine => self.snippet(Snippet::GinEngine, entry),
            Product::GinGroup => format!(
                "func() {made} {{ engine := {}(); group := engine.Group(\"/\"); \
                 {MADE}.group, {MADE}.engine = group, engine; return group }}",
                self.snippet(Snippet::GinEngine, entry)
            ),
            Product::Request | Product::GinContext => self.request(shape, &made, entry, imports),
        })
    }

    /// The value has its own type, so that it can be a fake.
    fn with_value(&self, callable: &Callable, imports: &mut Imports) -> String {
        let (context, ty) =
            (imports.standard("context"), self.syntax.type_name(callable.params[2].ty, imports));
        format!(
            "func(p0 {context}.Context, p1 interface{{}}, p2 {ty}) {context}.Context \
             {{ return {context}.WithValue(p0, p1, p2) }}"
        )
    }

    /// It takes the arguments that [`super::requests`] spells out.
    fn request(
        &mut self,
        shape: &'a RequestShape,
        made: &str,
        entry: Entry,
        imports: &mut Imports,
    ) -> String {
        use RequestPart::{Context, Cookie, Header, Host, PathValue, RemoteAddress, User};
        let program = &self.sources.program;
        let [http, httptest, io, strings] =
            ["net/http", "net/http/httptest", "io", "strings"].map(|it| imports.standard(it));
        let is_gin = Product::of(program, shape) == Product::GinContext;
        let router = Snippet::for_path_values(shape);
        let case = |part| {
            format!(
                "case \"{part:?}\": {}; ",
                Setting::statement(part, "r", &http, "s[1]", &["s[2]", "s[3]"])
            )
        };
        let mut cases = [Header, Cookie, User, Host, RemoteAddress].map(case).concat();
        let mut ending = String::new();
        if is_gin || router.is_some() {
            cases += "case \"PathValue\": values = append(values, s[1], s[2]); ";
        } else if shape.readers.iter().any(|(name, _)| name == "net/http.Request.PathValue") {
            // Older versions of Go have no path values.
            cases += &case(PathValue);
        }
        let (mut params, mut keys) = (String::new(), String::new());
        for (index, part, field) in carried(program, shape) {
            let is_named = self.catalog.recipes.contains_key(&field.ty);
            let ty =
                if is_named { self.syntax.type_name(field.ty, imports) } else { "interface{}".to_owned() };
            params += &format!(", v{index} {ty}");
            match part {
                Context => ending += &format!("if v{index} != nil {{ r = r.WithContext(v{index}) }}; "),
                _ => {
                    keys += &format!(
                        "if v{index} != nil {{ c.Set({}, v{index}) }}; ",
                        quote(field.name.as_bytes())
                    )
                }
            }
        }
        ending += &match router {
            _ if is_gin => format!(
                "w := {httptest}.NewRecorder(); c := {}(w, r); for ; len(values) > 0; values = values[2:] \
                 {{ c.Params = append(c.Params, {}{{Key: values[0], Value: values[1]}}) }}; {keys}\
                 {MADE}.context, {MADE}.recorder = c, w; return c",
                self.snippet(Snippet::GinContext, entry),
                self.syntax.qualified(gin::PACKAGE, "Param", imports),
            ),
            Some(router) => {
                format!(
                    "if len(values) > 0 {{ r = {}(r, values...) }}; return r",
                    self.snippet(router, entry)
                )
            }
            None => "_ = values; return r".to_owned(),
        };
        format!(
            "func(method, target, text string, settings [][]string{params}) {made} {{ var body {io}.Reader; \
             if text != \"\" {{ body = {strings}.NewReader(text) }}; r := {httptest}.NewRequest(method, target, body); \
             var values []string; for _, s := range settings {{ switch s[0] {{ {cases} }} }}; {ending} }}"
        )
    }

    fn gin_types(&self) -> impl Iterator<Item = TypeId> + use<'a> {
        let (types, catalog) = (&self.sources.program.types, self.catalog);
        let all = [gin::CONTEXT, gin::ENGINE, gin::GROUP].into_iter().filter_map(|key| types.find(key));
        all.filter(|ty| catalog.recipes.contains_key(ty))
    }

    /// The functions that say what is reported of each of gin's objects.
    pub fn views(&mut self, imports: &mut Imports) -> Vec<(Entry, String)> {
        let types: Vec<_> = self.gin_types().collect();
        let view = |ty: TypeId| {
            let (entry, name) = (Entry::Type(ty), self.syntax.type_name(ty, imports));
            let body = match &*self.sources.program.types[ty].key {
                gin::CONTEXT => format!(
                    "if {MADE}.context != c {{ return nil }}; w := {MADE}.recorder.(*{}.ResponseRecorder); return {}",
                    imports.standard("net/http/httptest"),
                    view::exchange_code(&imports.standard("strings")),
                ),
                gin::ENGINE => {
                    format!(
                        "return {}",
                        view::router_code(&format!("{}(c)", self.snippet(Snippet::GinRoutes, entry)))
                    )
                }
                _ => {
                    let engine = self.syntax.qualified(gin::PACKAGE, "Engine", imports);
                    let routes =
                        format!("{}({MADE}.engine.(*{engine}))", self.snippet(Snippet::GinRoutes, entry));
                    format!("if {MADE}.group != c {{ return nil }}; return {}", view::router_code(&routes))
                }
            };
            (entry, format!("func(c {name}) interface{{}} {{ {body} }},"))
        };
        types.into_iter().map(view).collect()
    }

    /// The lines that follow the registry.
    pub fn declarations(&self, runner: &str, imports: &mut Imports) -> Vec<(Option<Entry>, String)> {
        let mut lines =
            vec![(None, format!("var {MADE} struct {{ context, recorder, group, engine interface{{}} }}"))];
        for (snippet, entry) in &self.snippets {
            let name = format!("pathsmith_{}", snippet.name());
            let code = snippet.code(self.sources, &name, |path| self.syntax.qualified(path, "", imports));
            lines.extend(code.lines().map(|line| (Some(*entry), line.to_owned())));
        }
        if let Some(ty) = self.gin_types().next() {
            let gin = self.syntax.qualified(gin::PACKAGE, "", imports);
            lines.push((Some(Entry::Type(ty)), format!("func init() {{ {gin}SetMode({gin}TestMode) }}")));
        }
        // A case that has not faked the transport is stopped before it looks up a name or opens a socket.
        let client = self.sources.program.models.client.as_ref();
        if let Some(default) =
            client.map(|it| it.default).filter(|it| self.catalog.variables.contains_key(it))
        {
            let [context, http, net] = ["context", "net/http", "net"].map(|it| imports.standard(it));
            let code = format!(
                "func init() {{ if it, ok := {http}.DefaultTransport.(*{http}.Transport); ok {{ it.DialContext = \
                 func({context}.Context, string, string) ({net}.Conn, error) {{ return nil, {runner}.Refuse() }} }} }}"
            );
            lines.push((Some(Entry::Variable(default)), code));
        }
        lines
    }
}
