//! The masker, through its public interface.

mod detection;
mod properties;
mod records;
mod replacements;
mod rules;

use pathsmith_mask::{Key, Masker, Rules};
use serde_json::{Value as Json, json};
use traffic::wire::Record;

fn masker() -> Masker {
    masker_with(json!({}))
}

fn masker_with(rules: Json) -> Masker {
    Masker::new(&Key::from_secret("for tests"), &serde_json::from_value::<Rules>(rules).unwrap())
}

/// A record of `function` with these further fields.
fn record(function: &str, mut fields: Json) -> Record {
    (fields["version"], fields["package"], fields["function"]) = (json!(1), json!("shop"), json!(function));
    serde_json::from_value(fields).unwrap()
}

fn call(function: &str, name: &str, value: Json) -> Record {
    record(function, json!({"arguments": [{"name": name, "value": value}]}))
}

fn masked(masker: &Masker, mut record: Record) -> Json {
    masker.mask_record(&mut record);
    serde_json::to_value(record).unwrap()
}

/// What the value becomes as an argument of that name.
fn argument(masker: &Masker, name: &str, value: Json) -> Json {
    masked(masker, call("Handle", name, value))["arguments"][0]["value"].take()
}
