//! What a run reports in place of gin's objects, and JSON that may differ between runs in some of its fields.

use api::{Part, Value};
use serde_json::Value as Json;

/// The first field of each view.
const EXCHANGE: &str = "#exchange";
const ROUTER: &str = "#router";
/// In expected JSON, what stands for any value.
pub const ANY: &str = "<any>";

/// The fields of the view of a gin context, after the first.
#[derive(Clone, Copy)]
pub enum Seen {
    Status = 1,
    IsWritten,
    Body,
    Header,
    IsAborted,
    Keys,
    Errors,
}

impl Seen {
    pub fn of(self, exchange: &Value) -> &Value {
        exchange.part(&Part::Field(self as u32))
    }
}

fn is_view(value: &Value, kind: &str) -> bool {
    matches!(value.part(&Part::Field(0)), Value::Text(text) if text == kind.as_bytes())
}

pub fn is_exchange(value: &Value) -> bool {
    is_view(value, EXCHANGE)
}

/// The status that the handler has chosen, if it has.
pub fn status(exchange: &Value) -> Option<i128> {
    let Value::Int(status) = Seen::Status.of(exchange) else { return None };
    (*status != 200 || *Seen::IsWritten.of(exchange) == Value::Bool(true)).then_some(*status)
}

/// The routes, if the value is the view of a router.
pub fn routes(value: &Value) -> Option<&Value> {
    is_view(value, ROUTER).then(|| value.part(&Part::Field(1)))
}

/// A Go expression for the view of a context `c` that writes to the recorder `w`.
pub fn exchange_code(strings: &str) -> String {
    format!(
        "func() interface{{}} {{ header, keys := map[string]string{{}}, map[string]interface{{}}{{}}; \
         for name := range w.Header() {{ header[name] = w.Header().Get(name) }}; \
         for key, value := range c.Keys {{ if name, ok := interface{{}}(key).(string); \
         ok && !{strings}.HasPrefix(name, \"_gin-gonic/\") {{ keys[name] = value }} }}; \
         return struct {{ Kind string; Status int; IsWritten bool; Body string; Header map[string]string; \
         IsAborted bool; Keys map[string]interface{{}}; Errors int }}{{\"{EXCHANGE}\", c.Writer.Status(), \
         c.Writer.Written(), w.Body.String(), header, c.IsAborted(), keys, len(c.Errors)}} }}()"
    )
}

/// A Go expression for the view of a router with these routes.
pub fn router_code(routes: &str) -> String {
    format!("struct {{ Kind string; Routes []string }}{{\"{ROUTER}\", {routes}}}")
}

/// Gives a body that is JSON its fields as its state, so that comparing runs gives up only those that differ.
pub fn take_apart(body: &mut Value) {
    let (Value::Text(text) | Value::Printed { text, .. }) = &*body else { return };
    if let Ok(document @ (Json::Object(_) | Json::Array(_))) = serde_json::from_slice(text) {
        *body = Value::Printed { text: text.clone(), state: Box::new(Value::List(vec![tree(&document)])) };
    }
}

fn tree(json: &Json) -> Value {
    match json {
        Json::Object(fields) => {
            Value::Map(fields.iter().map(|(name, it)| (Value::text(name), tree(it))).collect())
        }
        Json::Array(items) => Value::List(items.iter().map(tree).collect()),
        scalar => Value::text(scalar.to_string()),
    }
}

/// Whether a body is JSON of which only some is stable.
pub fn is_partial(body: &Value) -> bool {
    matches!(body, Value::List(document) if document != &[Value::Unknown])
}

/// A body's text, with [`ANY`] for each field that is not stable; `None` if nothing is.
pub fn expected_text(body: &Value) -> Option<Vec<u8>> {
    match body {
        Value::Text(text) | Value::Printed { text, .. } => Some(text.clone()),
        Value::List(document) if is_partial(body) => Some(pattern(document.first()?).into_bytes()),
        _ => None,
    }
}

fn pattern(tree: &Value) -> String {
    match tree {
        Value::Text(scalar) => String::from_utf8_lossy(scalar).into_owned(),
        Value::List(items) => format!("[{}]", items.iter().map(pattern).collect::<Vec<_>>().join(",")),
        Value::Map(fields) => {
            let field =
                |(name, value): &(Value, Value)| format!("{}:{}", Json::from(pattern(name)), pattern(value));
            format!("{{{}}}", fields.iter().map(field).collect::<Vec<_>>().join(","))
        }
        _ => format!("\"{ANY}\""),
    }
}
