//! What holds for any input.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value as Json, json};

use crate::{masker, masker_with};

pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

const FIELDS: [&str; 16] = [
    "name",
    "fullName",
    "username",
    "street",
    "lat",
    "dob",
    "email",
    "phone",
    "ssn",
    "cardNumber",
    "iban",
    "accountNumber",
    "ip",
    "accessToken",
    "password",
    "note",
];

/// Pieces that the detectors react to, in any order.
fn text() -> impl Strategy<Value = String> {
    let pieces = [
        " ",
        ", ",
        ":",
        "：",
        "=",
        "&",
        "\"",
        "'",
        "\\",
        "\\\"",
        "\\n",
        "\\u6b27",
        "\\ud83d\\ude00",
        "%",
        "%40",
        "%E6%AC%A7",
        "+",
        "@",
        ".",
        "-",
        "/",
        "(",
        ")",
        "<",
        ">",
        "{",
        "}",
        "[",
        "]",
        "::",
        "X",
        "é",
        "ß",
        "İ",
        "Ж",
        "😀",
        "１",
        "王",
        "欧阳",
        "明",
        "先生",
        "路",
        "号",
        "市",
        "是",
        "Mr. ",
        "Maria",
        "van ",
        "O'Neil",
        "Bearer ",
        "Basic ",
        "eyJhbGciOiJIUzI1NiJ9",
        "tok_",
        "://",
        "example.com",
        "DE89370400440532013000",
        "4539148803436467",
        "13912874406",
        "11010519491231002",
        "203.0.113.57",
        "2001:db8::7",
        "1987-03-14",
        "bWFyaXNvbDpodW50ZXIy",
        "12 Oak Street",
        "$2b$12$",
    ];
    let piece = prop_oneof![
        6 => proptest::sample::select(pieces.to_vec()).prop_map(str::to_owned),
        1 => proptest::sample::select(FIELDS.to_vec()).prop_map(|field| format!("{field}=")),
        2 => "[0-9]{1,9}|[A-Za-z]{1,8}|\\PC{1,2}",
    ];
    proptest::collection::vec(piece, 0..8).prop_map(|pieces| pieces.concat())
}

fn document() -> impl Strategy<Value = Json> {
    let key = || prop_oneof![proptest::sample::select(FIELDS.to_vec()).prop_map(str::to_owned), text()];
    let leaf = prop_oneof![4 => text().prop_map(Json::from), 1 => (-180.0..180.0).prop_map(|it: f64| json!(it)), 1 => any::<i64>().prop_map(|it| json!(it >> (it & 63)))];
    leaf.prop_recursive(3, 12, 4, move |inner| {
        prop_oneof![
            proptest::collection::vec(inner.clone(), 0..4).prop_map(Json::from),
            proptest::collection::vec((key(), inner), 0..4).prop_map(Json::from_iter),
        ]
    })
}

fn widths(text: &str) -> Vec<usize> {
    text.chars().map(char::len_utf8).collect()
}

proptest! {
    #![proptest_config(Config { cases: 4 * seeded().cases, ..seeded() })]

    #[test]
    fn every_character_keeps_its_width(field in proptest::sample::select(FIELDS.to_vec()), text in text(), denies: bool) {
        let masker = masker_with(json!({"mode": if denies { "deny" } else { "detect" }}));
        prop_assert_eq!(widths(&masker.mask_field(field, &text)), widths(&text));
    }

    #[test]
    fn what_a_rule_names_never_stays(text in text(), kind in proptest::sample::select(vec![
        "name", "username", "address", "postcode", "coordinate", "birth_date", "email", "phone", "national_id", "card", "iban", "account",
        "ip", "token", "password", "other",
    ])) {
        prop_assume!(text.contains(|letter: char| letter.is_ascii_alphanumeric()) && !text.trim_start().starts_with(['{', '[']));
        let new = masker_with(json!({"rules": [{"field": "x", "kind": kind}]})).mask_field("x", &text);
        prop_assert_ne!(&new, &text);
        prop_assert_eq!(widths(&new), widths(&text));
    }

    #[test]
    fn json_stays_json_of_the_same_length(document in document(), denies: bool) {
        let text = json!([document]).to_string();
        let new = masker_with(json!({"mode": if denies { "deny" } else { "detect" }})).mask_text(&text);
        prop_assert!(serde_json::from_str::<Json>(&new).is_ok(), "{}", new);
        prop_assert_eq!(new.len(), text.len(), "{}", new);
    }

    #[test]
    fn bytes_keep_their_length(start: Vec<u8>, text in text()) {
        let bytes = [start, text.into_bytes()].concat();
        prop_assert_eq!(masker().mask_bytes(&bytes).len(), bytes.len());
    }
}

#[test]
fn nesting_too_deep_to_follow_is_read_as_plain_text() {
    let text = format!(r#"{}{{"password":"hunter2"}}{}"#, "[".repeat(20_000), "]".repeat(20_000));
    assert!(!masker().mask_text(&text).contains("hunter2"));
}
