//! AREX's mockers: calls of the methods that it was told to record, and requests to servlets.

use api::Result;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::Value as Json;

use super::{BODY_LIMIT, ENTRY_LIMIT, Exchange, pairs, text};
use crate::document;
use crate::read::input::Input;
use crate::read::json::{Layout, Scanner, object};
use crate::read::{Parsed, RECORD_LIMIT, Reader};
use crate::wire::{Argument, Datum, Record, Tagged, VERSION};

const METHOD: &str = "DynamicClass";
const SERVLET: &str = "Servlet";
/// The operation under which older agents bundle calls.
const BUNDLE: &str = "arex.mergeRecord";
const OTHER_CATEGORIES: &str = "mockers of other categories than DynamicClass and Servlet";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Mocker {
    category_type: Json,
    operation_name: String,
    #[serde(default)]
    target_request: Json,
    #[serde(default)]
    target_response: Json,
}

/// The parts of one call, each a text that holds JSON or a type's name.
struct Call<'a> {
    operation: &'a str,
    arguments: &'a Json,
    parameter_types: &'a Json,
    result: &'a Json,
    result_type: &'a Json,
}

pub fn read(reader: &mut Reader, input: &mut Input) -> Result<()> {
    let layout = Layout::of(input.peek(RECORD_LIMIT));
    while let Some(piece) = layout.next(input, ENTRY_LIMIT) {
        match object(piece.bytes, ENTRY_LIMIT) {
            Ok(mocker) => accept(reader, piece.line, &mocker)?,
            Err(problem) => reader.skip_line(piece.line, problem)?,
        }
    }
    Ok(())
}

fn accept(reader: &mut Reader, line: u64, mocker: &Mocker) -> Result<()> {
    let (request, response) = (&mocker.target_request, &mocker.target_response);
    match mocker.category_type["name"].as_str().or(mocker.category_type.as_str()) {
        _ if mocker.operation_name == BUNDLE => {
            let Ok(calls) = serde_json::from_str::<Vec<Json>>(&text(&response["body"])) else {
                return reader.skip_line(line, "the bundle's body is not a JSON list".to_owned());
            };
            for call in &calls {
                if call["category"] != METHOD {
                    reader.leave_out(OTHER_CATEGORIES);
                    continue;
                }
                let operation = call["operationName"].as_str().unwrap_or_default();
                let (arguments, parameter_types) = (&call["request"], &Json::Null);
                let (result, result_type) = (&call["response"], &call["responseType"]);
                Call { operation, arguments, parameter_types, result, result_type }.deliver(reader, line)?;
            }
        }
        Some(METHOD) => {
            let (arguments, parameter_types) = (&request["body"], &request["type"]);
            let (operation, result, result_type) =
                (&*mocker.operation_name, &response["body"], &response["type"]);
            Call { operation, arguments, parameter_types, result, result_type }.deliver(reader, line)?;
        }
        Some(SERVLET) => match servlet(request) {
            Ok(exchange) => exchange.deliver(reader)?,
            Err(problem) => reader.skip_line(line, problem)?,
        },
        _ => reader.leave_out(OTHER_CATEGORIES),
    }
    Ok(())
}

fn servlet(request: &Json) -> Parsed<Exchange> {
    let attributes = &request["attributes"];
    Exchange {
        method: text(&attributes["HttpMethod"]),
        url: text(&attributes["RequestPath"]),
        headers: pairs(&attributes["Headers"]),
        body: BASE64_STANDARD.decode(text(&request["body"])).map_err(|_| "the body is not base64")?,
        ..Exchange::default()
    }
    .check()
}

impl Call<'_> {
    fn deliver(&self, reader: &mut Reader, line: u64) -> Result<()> {
        let Some((class, method)) = self.operation.rsplit_once('.') else {
            return reader.skip_line(line, "the `operationName` is not a class and a method".to_owned());
        };
        let (package, class) = class.rsplit_once('.').unwrap_or(("", class));
        let (arguments, result) = (embedded(self.arguments), embedded(self.result));
        let Some(values) = self.values(&arguments) else {
            reader.leave_out("calls whose arguments are only a key, or too large");
            return Ok(());
        };
        let mut record = Record {
            version: VERSION,
            package: package.to_owned(),
            function: format!("{}.{method}", class.replace('$', ".")),
            receiver: Some(Tagged::Omitted.into()),
            arguments: values.into_iter().map(|value| Argument { name: String::new(), value }).collect(),
            ..Record::default()
        };
        let outcome = match result.len() {
            0 => None,
            1..=BODY_LIMIT => parse(&result),
            _ => Some(Tagged::Omitted.into()),
        };
        let ty = text(self.result_type);
        match (outcome, ty.ends_with("Exception") || ty.ends_with("Error")) {
            // Its fields are mostly a stack trace.
            (_, true) => {
                let (r#type, value) = (ty.replace('$', "."), Tagged::Omitted.into());
                record.thrown = Some(Tagged::Typed { r#type, value }.into());
            }
            (outcome, false) => record.results.extend(outcome),
        }
        reader.accept(record, arguments.len() + result.len())
    }

    /// With a key expression, the body is any text, which may look like a list of another length.
    fn values(&self, arguments: &str) -> Option<Vec<Datum>> {
        let values = match arguments.len() {
            0 => Vec::new(),
            1..=BODY_LIMIT => match parse(arguments)? {
                Datum::List(values) => values,
                _ => return None,
            },
            _ => return None,
        };
        let types = serde_json::from_str::<Vec<Json>>(&embedded(self.parameter_types));
        types.map_or(true, |types| types.len() == values.len()).then_some(values)
    }
}

/// A number such as `64.90` can only be a `BigDecimal`, and becomes text so as to keep its scale.
fn parse(json: &str) -> Option<Datum> {
    let (mut scanner, mut exact) = (Scanner::default(), Vec::new());
    let in_number = |byte: &u8| byte.is_ascii_digit() || b"-+.eE".contains(byte);
    for run in json.as_bytes().chunk_by(|left, right| in_number(left) && in_number(right)) {
        let is_bare = run.iter().filter(|byte| scanner.step(**byte).is_none()).count() == 0;
        let fraction = run.split(|byte| *byte == b'.').nth(1).unwrap_or_default();
        let has_scale = matches!(fraction, [_, .., b'0']) && fraction.iter().all(u8::is_ascii_digit);
        let quote: &[u8] = if is_bare && has_scale { b"\"" } else { b"" };
        exact.extend([quote, run, quote].concat());
    }
    document::parse(&exact)
}

/// JSON that is held in a text, or that some export has taken out of it.
fn embedded(json: &Json) -> String {
    if json.is_array() { json.to_string() } else { text(json) }
}
