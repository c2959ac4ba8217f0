//! Checks JSON against the shipped schemas, as far as the keywords that they use for structure.

use serde_json::{Value as Json, json};

use crate::support::repository;

pub fn matches(name: &str, value: &Json) -> bool {
    let text = std::fs::read_to_string(repository().join(format!("schemas/{name}.schema.json"))).unwrap();
    let root = serde_json::from_str(&text).unwrap();
    fits(&root, &root, value)
}

fn fits(root: &Json, schema: &Json, value: &Json) -> bool {
    let list = |rule: &Json| rule.as_array().cloned().unwrap_or_else(|| vec![rule.clone()]);
    let fitting = |rule| list(rule).iter().filter(|choice| fits(root, choice, value)).count();
    let fields = || value.as_object().into_iter().flatten();
    schema.as_object().into_iter().flatten().all(|(keyword, rule)| match keyword.as_str() {
        "$ref" => fits(root, root.pointer(&rule.as_str().unwrap()[1..]).unwrap(), value),
        "type" => list(rule).iter().any(|name| has_type(value, name.as_str().unwrap())),
        "const" | "enum" => list(rule).contains(value),
        "oneOf" => fitting(rule) == 1,
        "anyOf" => fitting(rule) > 0,
        "not" => fitting(rule) == 0,
        "required" => list(rule).iter().all(|name| value.get(name.as_str().unwrap()).is_some()),
        "properties" => fields().all(|(name, it)| rule.get(name).is_some_and(|rule| fits(root, rule, it))),
        "additionalProperties" => fields().all(|(_, it)| fits(root, rule, it)),
        "items" => value.as_array().into_iter().flatten().all(|it| fits(root, rule, it)),
        _ => true,
    })
}

fn has_type(value: &Json, name: &str) -> bool {
    match value {
        Json::Null => name == "null",
        Json::Bool(_) => name == "boolean",
        Json::Number(number) => name == "number" || name == "integer" && !number.is_f64(),
        Json::String(_) => name == "string",
        Json::Array(_) => name == "array",
        Json::Object(_) => name == "object",
    }
}

#[test]
fn the_sample_capture_matches_its_schema_and_a_spoilt_one_does_not() {
    for line in std::fs::read_to_string(repository().join("samples/orders/capture.jsonl")).unwrap().lines() {
        let mut record = serde_json::from_str(line).unwrap();
        assert!(matches("capture", &record), "{line}");
        record["arguments"][0]["value"] = json!([{"$": "dependency", "id": 7}]);
        assert!(!matches("capture", &record), "{line}");
    }
}
