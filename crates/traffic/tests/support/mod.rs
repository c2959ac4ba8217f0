//! Writes records, and shows the cases that they become.

use api::{Catalog, Part, Scope, Value};
use ir::{Program, TypeId};
use pathsmith_traffic::{parse, seeds};
use serde_json::{Value as Json, json};

/// Each seed as a call, then each warning.
pub fn replay(program: &Program, catalog: &Catalog, records: &[Json]) -> Vec<String> {
    let scope = Scope { program, catalog };
    let text: String = records.iter().map(|record| format!("{record}\n")).collect();
    let capture = parse("c", text.as_bytes()).unwrap();
    let mut lines = Vec::new();
    for case in seeds(&capture, program, catalog) {
        let callable = &catalog[case.callable];
        let globals = case.globals.iter().map(|(id, value)| format!("{}={value:?} ", program[*id].name));
        let args = case.args.iter().zip(&callable.params).map(|(value, param)| show(scope, value, param.ty));
        let (globals, args) = (globals.collect::<String>(), args.collect::<Vec<_>>());
        lines.push(format!("{globals}{}({})", callable.name, args.join(", ")));
    }
    lines.extend(capture.warnings(program).into_iter().map(|warning| warning.message));
    lines
}

fn show(scope: Scope, value: &Value, ty: TypeId) -> String {
    let parts = scope.children(value, ty, "").into_iter().filter_map(|(part, ty, name)| {
        let inner = value.part(&part);
        match part {
            Part::Field(_) if *inner == Value::Zero => None,
            Part::Field(_) => Some(format!("{name}: {}", show(scope, inner, ty))),
            Part::Answer { method, result: 0, .. } => Some(format!("{method}=>{}", show(scope, inner, ty))),
            _ => Some(show(scope, inner, ty)),
        }
    });
    let parts = parts.collect::<Vec<_>>().join(", ");
    match value {
        Value::Zero => "_".to_owned(),
        Value::Int(value) => value.to_string(),
        Value::Text(text) => format!("'{}'", text.escape_ascii()),
        Value::Pointer(_) => format!("&{parts}"),
        Value::List(_) | Value::Map(_) | Value::Struct(_) => format!("{{{parts}}}"),
        Value::Boxed(ty, _) => format!("{}({parts})", scope.program.types[*ty].key),
        Value::Global(id) => scope.program[*id].name.clone(),
        Value::Error { message: Some(text), .. } => format!("error'{}'({parts})", text.escape_ascii()),
        Value::Fake(fake) => format!("fake{}({parts})", fake.id),
        Value::Call(call) => format!("{}({parts})", scope.catalog[call.callable].name),
        Value::Prepared(_, calls) => {
            let names: Vec<&str> =
                calls.iter().map(|call| scope.catalog[call.callable].name.as_str()).collect();
            format!("{}[{parts}]", names.join("+"))
        }
        other => format!("{other:?}"),
    }
}

pub fn record(function: &str, arguments: Json) -> Json {
    let arguments: Vec<_> = arguments.as_array().unwrap().iter().map(|it| json!({"value": it})).collect();
    json!({"version": 1, "package": "m", "function": function, "arguments": arguments})
}

pub fn with(mut record: Json, fields: Json) -> Json {
    record.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    record
}
