//! HTTP requests, as `httptest` makes them.

use api::{Part, Value};
use ir::{RequestPart, RequestShape};

use super::{Slot, all_equal};
use crate::emit::layout::{block, fits};
use crate::emit::names::{joined, uncapitalised};
use crate::emit::table::{Cell, Fit, Table};
use crate::http::{METHODS, Message, Setting};
use crate::syntax::quote;

/// A longer body gets a variable.
const BODY_WIDTH: usize = 30;

impl Table<'_> {
    pub(super) fn request(&mut self, values: &[&Value], shape: &RequestShape, slot: Slot) -> Fit<String> {
        let package = self.package;
        let messages: Vec<_> =
            values.iter().map(|it| Message::new(package.types, shape, it.part(&Part::Arg(0)))).collect();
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
        let made =
            format!("{}.NewRequest({method}, {target}, {body})", package.standard("net/http/httptest"));
        let mut keys: Vec<(RequestPart, &str)> = Vec::new();
        for Setting { part, name, .. } in messages.iter().flat_map(|message| &message.settings) {
            if !keys.contains(&(*part, name)) {
                keys.push((*part, name));
            }
        }
        if keys.is_empty() {
            return Ok(made);
        }
        let request = self.slot_variable(slot, made);
        for (part, name) in keys {
            let rows: Vec<_> = messages
                .iter()
                .map(|it| it.settings.iter().find(|it| it.part == part && it.name == name))
                .collect();
            let columns = if part == RequestPart::User {
                vec!["user".to_owned(), "password".to_owned()]
            } else {
                vec![column_name(name)]
            };
            let mut texts = Vec::new();
            for (at, column) in columns.iter().enumerate() {
                let cells = rows.iter().map(|row| row.and_then(|it| self.literal(&it.values[at]))).collect();
                texts.push(self.text_of_rows(column, cells)?);
            }
            let statement = Setting::statement(part, &request, &http, &quote(name.as_bytes()), &texts);
            let given: Vec<_> =
                texts.iter().filter(|it| self.is_variable(it)).map(|it| format!("{it} != \"\"")).collect();
            self.lines.push(match rows.contains(&None) {
                true => block(&format!("if {}", given.join(" || ")), &[statement]),
                false => statement,
            });
        }
        Ok(request)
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

/// `requestID` for `X-Request-Id`.
fn column_name(name: &str) -> String {
    let words = name.split(|it: char| !it.is_ascii_alphabetic()).filter(|word| word.len() > 1);
    let words = words.map(|word| if word.len() > 3 { uncapitalised(word) } else { word.to_lowercase() });
    words.reduce(|name, word| joined(&name, &word)).unwrap_or_else(|| "value".to_owned())
}
