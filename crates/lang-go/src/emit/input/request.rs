//! HTTP requests, as `httptest` makes them, and what is made around them.

use api::{ContextState, Part, Value};
use ir::{RequestPart, RequestShape};

use super::{Slot, all_equal, parts};
use crate::emit::layout::{block, composite, fits};
use crate::emit::names::{joined, uncapitalised};
use crate::emit::table::{Cell, Fit, Misfit, Table};
use crate::http::{METHODS, Message, Product, Setting, Snippet, carried, gin};
use crate::syntax::quote;

/// A longer body gets a variable.
const BODY_WIDTH: usize = 30;

static LIVE: Value = Value::Context(ContextState::Live);

impl Table<'_> {
    pub(super) fn request(&mut self, values: &[&Value], shape: &RequestShape, slot: Slot) -> Fit<String> {
        let (package, values) = (self.package, parts(values, &Part::Arg(0)));
        let messages: Vec<_> = values.iter().map(|it| Message::new(package.types, shape, it)).collect();
        match Product::of(package.program, shape) {
            Product::Request => self.http_request(&values, &messages, shape, Some(slot)),
            Product::Reply => self.reply(&messages),
            Product::GinEngine => Ok(format!("{}()", package.snippet(Snippet::GinEngine))),
            _ if self.row.is_some() => Err(Misfit),
            Product::GinGroup => {
                let engine = self.local(&["engine"]);
                self.lines.push(format!("{engine} := {}()", package.snippet(Snippet::GinEngine)));
                Ok(format!("{}.Group(\"/\")", self.engine.insert(engine)))
            }
            Product::GinContext => self.gin_context(&values, &messages, shape),
        }
    }

    /// A request with no slot goes into a framework's context, and always gets a variable.
    fn http_request(
        &mut self,
        values: &[&Value],
        messages: &[Message],
        shape: &RequestShape,
        slot: Option<Slot>,
    ) -> Fit<String> {
        let (package, made) = (self.package, self.new_request(messages)?);
        let router = Snippet::for_path_values(shape);
        let keeps_path_values = slot.is_some() && router.is_none();
        let mut names = names_in(messages);
        names.retain(|(part, _)| *part != RequestPart::PathValue || keeps_path_values);
        let context =
            carried(package.program, shape).find(|it| it.1 == RequestPart::Context).and_then(|it| {
                let live = |value| if value == &Value::Zero { &LIVE } else { value };
                let contexts: Vec<_> = parts(values, &Part::Field(it.0)).into_iter().map(live).collect();
                contexts.iter().any(|it| **it != LIVE).then_some((contexts, it.2.ty))
            });
        let path_values = if router.is_some() { self.path_values(messages)? } else { Vec::new() };
        let request = match slot {
            Some(_) if names.is_empty() && context.is_none() && path_values.is_empty() => return Ok(made),
            Some(slot) => self.slot_variable(slot, made),
            None => self.variable(&["r", "req", "request"], shape.request, made),
        };
        for (part, name) in names {
            self.set_part(&request, messages, part, name)?;
        }
        if let Some((contexts, ty)) = context {
            let context = self.input(&contexts, Slot::new(ty, "ctx"))?;
            self.lines.push(format!("{request} = {request}.WithContext({context})"));
        }
        if let Some(router) = router.filter(|_| !path_values.is_empty()) {
            let pairs: Vec<_> = path_values.iter().map(|(name, value)| format!("{name}, {value}")).collect();
            self.lines.push(format!(
                "{request} = {}({request}, {})",
                package.snippet(router),
                pairs.join(", ")
            ));
        }
        Ok(request)
    }

    fn new_request(&mut self, messages: &[Message]) -> Fit<String> {
        let package = self.package;
        let http = package.standard("net/http");
        let method = |it: &Message| match METHODS.contains(&&*it.method) {
            true => format!("{http}.Method{}{}", &it.method[..1], it.method[1..].to_lowercase()),
            false => quote(it.method.as_bytes()),
        };
        let method = self.text_of_rows("method", messages.iter().map(|it| Some(method(it))).collect())?;
        let target = self
            .text_of_rows("target", messages.iter().map(|it| self.literal(it.target.as_bytes())).collect())?;
        let mut body = "nil".to_owned();
        if messages.iter().any(|it| !it.body.is_empty()) {
            let mut text =
                self.text_of_rows("body", messages.iter().map(|it| self.literal(&it.body)).collect())?;
            if !fits(&text, BODY_WIDTH) && self.row.is_none() && !package.is_sketch {
                let name = self.local(&["body", "requestBody"]);
                self.lines.push(format!("{name} := {}", std::mem::replace(&mut text, name.clone())));
            }
            body = format!("{}.NewReader({text})", package.standard("strings"));
        }
        Ok(format!("{}.NewRequest({method}, {target}, {body})", package.standard("net/http/httptest")))
    }

    fn set_part(&mut self, request: &str, messages: &[Message], part: RequestPart, name: &str) -> Fit<()> {
        let rows = settings(messages, part, name);
        let columns = match part {
            RequestPart::User => vec!["user".to_owned(), "password".to_owned()],
            _ => vec![column_name(name)],
        };
        let mut texts = Vec::new();
        for (at, column) in columns.iter().enumerate() {
            let cells = rows.iter().map(|row| row.and_then(|it| self.literal(&it.values[at]))).collect();
            texts.push(self.text_of_rows(column, cells)?);
        }
        let http = self.package.standard("net/http");
        let statement = Setting::statement(part, request, &http, &quote(name.as_bytes()), &texts);
        let given: Vec<_> =
            texts.iter().filter(|it| self.is_variable(it)).map(|it| format!("{it} != \"\"")).collect();
        self.lines.push(match rows.contains(&None) {
            true => block(&format!("if {}", given.join(" || ")), &[statement]),
            false => statement,
        });
        Ok(())
    }

    /// The code for each name and its value.
    fn path_values(&mut self, messages: &[Message]) -> Fit<Vec<(String, String)>> {
        let mut pairs = Vec::new();
        for (part, name) in names_in(messages).into_iter().filter(|it| it.0 == RequestPart::PathValue) {
            let rows = settings(messages, part, name).into_iter();
            let cells = rows.map(|row| row.and_then(|it| self.literal(&it.values[0]))).collect();
            pairs.push((quote(name.as_bytes()), self.text_of_rows(&column_name(name), cells)?));
        }
        Ok(pairs)
    }

    fn gin_context(&mut self, values: &[&Value], messages: &[Message], shape: &RequestShape) -> Fit<String> {
        let package = self.package;
        let request = self.http_request(values, messages, shape, None)?;
        let (recorder, context) = (self.local(&["w", "recorder"]), self.local(&["c", "ctx", "ginContext"]));
        self.lines.push(format!("{recorder} := {}.NewRecorder()", package.standard("net/http/httptest")));
        self.lines
            .push(format!("{context} := {}({recorder}, {request})", package.snippet(Snippet::GinContext)));
        self.recorder = Some(recorder);
        let params: Vec<_> = self
            .path_values(messages)?
            .iter()
            .map(|(name, value)| format!("{{Key: {name}, Value: {value}}}"))
            .collect();
        if !params.is_empty() {
            let params = composite(&package.qualified(gin::PACKAGE, "Params"), &params);
            self.lines.push(format!("{context}.Params = {params}"));
        }
        for (index, _, field) in carried(package.program, shape).filter(|it| it.1 == RequestPart::Key) {
            let values = parts(values, &Part::Field(index));
            if values.iter().all(|value| **value == Value::Zero) {
                continue;
            }
            let value = self.input(&values, Slot::new(field.ty, &column_name(&field.name)))?;
            let statement = format!("{context}.Set({}, {value})", quote(field.name.as_bytes()));
            self.lines.push(match values.contains(&&Value::Zero) {
                true => block(&format!("if {value} != nil"), &[statement]),
                false => statement,
            });
        }
        Ok(context)
    }

    fn reply(&mut self, messages: &[Message]) -> Fit<String> {
        let package = self.package;
        let int = package.types.find("int").filter(|_| all_equal(messages.iter().map(|it| &it.settings)));
        let statuses: Vec<_> = messages.iter().map(|it| Value::Int(it.status)).collect();
        let mut args = vec![
            self.input(&Vec::from_iter(&statuses), Slot::new(int.ok_or(Misfit)?, "statusCode"))?,
            self.text_of_rows("responseBody", messages.iter().map(|it| self.literal(&it.body)).collect())?,
        ];
        for Setting { name, values, .. } in &messages[0].settings {
            args.extend([quote(name.as_bytes()), package.string(&values[0])]);
        }
        Ok(format!("{}({})", package.snippet(Snippet::Reply), args.join(", ")))
    }

    fn literal(&self, text: &[u8]) -> Option<String> {
        (!text.is_empty()).then(|| self.package.string(text))
    }

    /// The one text of all rows, or a column. `None` is empty.
    fn text_of_rows(&mut self, name: &str, codes: Vec<Option<String>>) -> Fit<String> {
        if all_equal(&codes) {
            return Ok(codes[0].clone().unwrap_or_else(|| quote(b"")));
        }
        let cells = codes.into_iter().map(|code| code.map_or(Cell::Empty, Cell::Filled)).collect();
        let longer = joined("request", name);
        // A table's own first column is called so.
        self.column(&[if name == "name" { &longer } else { name }, &longer], "string".to_owned(), cells)
    }
}

/// What is set in any row.
fn names_in(messages: &[Message]) -> Vec<(RequestPart, &str)> {
    let mut names: Vec<(RequestPart, &str)> = Vec::new();
    for Setting { part, name, .. } in messages.iter().flat_map(|message| &message.settings) {
        if !names.contains(&(*part, name)) {
            names.push((*part, name));
        }
    }
    names
}

fn settings<'m>(messages: &'m [Message], part: RequestPart, name: &str) -> Vec<Option<&'m Setting>> {
    messages.iter().map(|it| it.settings.iter().find(|it| it.part == part && it.name == name)).collect()
}

/// `requestID` for `X-Request-Id`, and `apiURL` for `API_URL`.
pub(in crate::emit) fn column_name(name: &str) -> String {
    let words = name.split(|it: char| !it.is_ascii_alphabetic()).filter(|word| word.len() > 1);
    let words = words.map(|word| if word.len() > 3 { uncapitalised(word) } else { word.to_lowercase() });
    words.reduce(|name, word| joined(&name, &word)).unwrap_or_else(|| "value".to_owned())
}
