//! One value gets one replacement, wherever in a capture it is.

use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pathsmith_mask::{Holdback, Key, Masker, Rules};
use serde_json::{Value as Json, json};

use crate::{argument, call, masked, masker, masker_with, record};

/// No list has it, so only its field gives it away.
const NAME: &str = "Ysolde Quintanilla";

fn bytes(content: impl AsRef<[u8]>) -> Json {
    json!({"$": "bytes", "base64": BASE64_STANDARD.encode(content)})
}

/// A record with the value in every kind of place.
fn everywhere(field: &str, value: &str) -> Json {
    let query: String = value.bytes().map(|byte| format!("%{byte:02X}")).collect();
    let escaped: String = value.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect();
    json!({
        "receiver": {"seen": {format!("{value}"): 1}, "last": {"$": "pointer", "to": value}},
        "arguments": [
            {"name": "a", "value": value},
            {"name": "note", "value": format!("ask ({value}) first")},
            {"name": "link", "value": format!("https://shop.example/find?q={query}&page=2")},
            {"name": "body", "value": bytes(format!("{{ \"z\": 1,\n \"who2\": \"{escaped}\" }}"))},
            {"name": "packed", "value": format!("data={}", BASE64_STANDARD.encode(format!("to {value}, ok")))},
            {"name": "message", "value": bytes([b"\xff\x0a\x13", value.as_bytes(), b"\x10\x80"].concat())},
            {"name": "letters", "value": value.chars().map(String::from).collect::<Vec<_>>()},
            {"name": "octets", "value": value.bytes().map(|byte| byte as i8).collect::<Vec<_>>()},
            {"name": "pairs", "value": {"$": "map", "entries": [[[value], {"$": "typed", "type": "string", "value": value}]]}},
            {"name": "order", "value": {field: value, "SKU": "SKU-2040"}},
        ],
        "globals": {"shop.recent": [value]},
        "calls": [{"dependency": "store", "method": "Put", "arguments": [value], "results": [value], "thrown": value}],
        "results": [{"$": "error", "message": format!("saving: no {value}"), "cause": format!("no {value}")}],
        "thrown": value,
    })
}

#[test]
fn a_value_is_replaced_alike_in_every_place_and_encoding() {
    for (field, value) in [
        ("FullName", NAME),
        ("姓名", "澹台灭明"),
        ("Email", "m.quintanilla@orchid-mail.example"),
        ("Phone", "5550142897"),
        ("CardNumber", "4539148803436460"),
        ("Password", "tr0ub4dor"),
        ("Street", "Lindenstraße 14"),
    ] {
        let new = masker().mask_field(field, value);
        assert_ne!(new, value);
        let mut found = masked(&masker(), record("Handle", everywhere(field, value)));
        found.as_object_mut().unwrap().remove("masked");
        assert_eq!(
            found,
            serde_json::to_value(record("Handle", everywhere(field, &new))).unwrap(),
            "{field}"
        );
    }
}

#[test]
fn a_number_is_replaced_as_its_text_is_and_still_fits_its_type() {
    let as_text: i64 = masker().mask_field("phone", "13912874406").parse().unwrap();
    assert_eq!(argument(&masker(), "n", json!(13_912_874_406_i64)), json!(as_text));
    assert_eq!(argument(&masker(), "n", json!(13_912_874_406.0)), json!(as_text as f64));
    for pin in 32_700..32_768 {
        let new = argument(&masker(), "pin", json!(pin)).as_i64().unwrap();
        assert!(new != pin && (10_000..32_768).contains(&new), "{pin} became {new}");
    }
}

#[test]
fn parts_and_other_spellings_of_a_name_follow_it() {
    let masker = masker();
    let new = masker.mask_field("fullName", NAME);
    let (given, family) = new.split_once(' ').unwrap();
    assert_eq!(
        masker.mask_text("QUINTANILLA, ysolde"),
        format!("{}, {}", family.to_uppercase(), given.to_lowercase())
    );
}

#[test]
fn an_ordinary_word_is_not_masked_because_someone_is_called_so() {
    let masker = masker();
    assert_ne!(masker.mask_field("fullName", "Ysolde Gold"), "Ysolde Gold");
    assert_ne!(masker.mask_field("password", "campaign"), "campaign");
    let order = json!({"Campaign": "spring", "Tier": "gold"});
    assert_eq!(argument(&masker, "order", order.clone()), order);
}

#[test]
fn a_long_name_in_camel_case_is_no_token() {
    assert_eq!(masker().mask_text("TestPrintFlagUsageLines"), "TestPrintFlagUsageLines");
}

#[test]
fn an_inner_call_that_arrives_before_its_caller_is_masked() {
    let (masker, start) = (masker(), Instant::now());
    let mut holdback = Holdback::new(&masker);
    holdback.push(call("trim", "s", json!(NAME)), 100, start);
    assert_eq!(holdback.ready(start + Duration::from_secs(5)).count(), 0);
    holdback.push(call("Save", "customer", json!({"Name": NAME})), 100, start + Duration::from_secs(5));

    let ready: Vec<_> = holdback.ready(start + Duration::from_secs(11)).map(|it| json!(it)).collect();
    let rest: Vec<_> = holdback.rest().map(|it| json!(it)).collect();

    assert_eq!((ready.len(), rest.len()), (1, 1));
    assert_ne!(ready[0]["arguments"][0]["value"], NAME);
    assert_eq!(ready[0]["arguments"][0]["value"], rest[0]["arguments"][0]["value"]["Name"]);
}

#[test]
fn a_full_holdback_lets_its_oldest_records_go() {
    let (masker, now) = (masker(), Instant::now());
    let mut holdback = Holdback::new(&masker);
    (0..10).for_each(|at| holdback.push(call(&format!("f{at}"), "s", json!("")), 1 << 20, now));
    assert_eq!(holdback.ready(now).map(|record| record.function).collect::<Vec<_>>(), ["f0", "f1"]);
}

#[test]
fn the_name_of_a_function_speaks_for_values_that_have_none() {
    let changes = |function: &str, fields: Json, value: &str| {
        !masked(&masker(), record(function, fields)).to_string().contains(value)
    };
    let taking = |name: &str, value: &str| json!({"arguments": [{"name": name, "value": value}]});
    let calling = |method: &str, arguments: Json, result: &str| json!({"calls": [{"dependency": "store", "method": method, "arguments": arguments, "results": [result]}]});
    assert!(changes("checkPassword", taking("s", "swordfish"), "swordfish"));
    assert!(changes("Customer.Rename", taking("name", "Ysolde"), "Ysolde"));
    assert!(changes("Customer.getName", json!({"results": ["Ysolde"]}), "Ysolde"));
    assert!(changes("Customer.Greet", json!({"receiver": {"Name": "Ysolde"}}), "Ysolde"));
    assert!(changes("Run", calling("FindByPhone", json!(["5550142897"]), ""), "5550142897"));
    assert!(changes("Run", calling("Get", json!(["db_password"]), "swordfish"), "swordfish"));
    assert!(changes("Run", calling("Set", json!(["password", "swordfish"]), ""), "swordfish"));
    assert!(changes("SetHandle", taking("text", "night_owl7"), "night_owl7"));
    assert!(!changes("Handle", taking("text", "night_owl7"), "night_owl7"));
    assert!(!changes("Product.Rename", taking("name", "Ysolde Kettle"), "Ysolde Kettle"));
    assert!(!changes("checkPassword", json!({"results": ["too short"]}), "too short"));
    assert!(!changes("Run", calling("GetPassword", json!(["u-17"]), ""), "u-17"));
}

#[test]
fn a_record_says_what_was_masked_and_is_not_masked_twice() {
    let order = json!({"Customer": {"Email": "ysolde@example.com"}, "Seen": {"ysolde@example.com": {"Phone": "5550142897"}}});
    let once = masked(&masker(), call("Quote", "o", order));
    assert_eq!(once["masked"], json!({"email": ["o.Customer.Email", "o.Seen"], "phone": ["o.Seen.*.Phone"]}));
    assert_eq!(masked(&masker(), serde_json::from_value(once.clone()).unwrap()), once);
    assert_eq!(masked(&masker(), call("Quote", "sku", json!("SKU-2040")))["masked"], json!({}));
}

#[test]
fn the_keys_of_a_map_stay_distinct() {
    let names = ('a'..='z').map(|letter| format!("{letter}@example.com"));
    let map: serde_json::Map<_, _> = names.zip(0..).map(|(name, at)| (name, json!(at))).collect();
    assert_eq!(argument(&masker(), "visits", map.into()).as_object().unwrap().len(), 26);
}

#[test]
fn binary_secrets_and_packed_addresses_are_replaced() {
    let secret = bytes([0xff, 1, 2, 3, 4, 5, 6, 7]);
    assert_ne!(argument(&masker(), "privateKey", secret.clone()), secret);
    assert_eq!(argument(&masker(), "thumbnail", secret.clone()), secret);
    let new: std::net::Ipv4Addr = masker().mask_text("203.0.113.57").parse().unwrap();
    assert_eq!(argument(&masker(), "clientIP", bytes([203, 0, 113, 57])), bytes(new.octets()));
}

#[test]
fn replacements_depend_on_the_key_which_is_never_shown() {
    let with =
        |secret| Masker::new(&Key::from_secret(secret), &Rules::default()).mask_field("fullName", NAME);
    assert_eq!(with("one"), with("one"));
    assert_ne!(with("one"), with("two"));
    assert_eq!(format!("{:?}", Key::from_secret("one")), "Key(..)");
}

#[test]
fn labelled_values_are_found_in_xml_connection_strings_and_printed_objects() {
    let masker = masker_with(json!({"rules": [{"field": "cognome", "kind": "name"}]}));
    for (before, secret, after) in [
        ("/search?cognome=", "Bianchi", "&page=2"),
        ("<cognome>", "Ferraro", "</cognome>"),
        ("<ws:password type=\"text\">", "Ccc1berry", "</ws:password>"),
        ("<password><![CDATA[", "Ddd1berry", "]]></password>"),
        ("<p name=\"password\" value=\"", "Eee1berry", "\"/>"),
        ("jdbc:oracle:thin:scott/", "Lych33nut", "@db:1521:orcl"),
        ("root:", "Kkk1berry", "@/shop"),
        ("postgres://app:", "Ggg1/berry", "@db/x"),
        ("Form[lastName=Optional[", "Grabowska", "]]"),
        ("{password=[", "Cranb4rry", "]}"),
        ("Login(password=", "p@ss(w0rd)xyz", ")"),
        ("Server=db;Password=", "Iii1 berry", ";Timeout=5"),
        ("Authorization: token ", "0a1b2c3d4e5f6a7b8c9d", ""),
    ] {
        let new = argument(&masker, "text", json!(format!("{before}{secret}{after}")));
        let new = new.as_str().unwrap();
        let middle = new.strip_prefix(before).and_then(|it| it.strip_suffix(after));
        let ends = [&secret[..6], &secret[secret.len() - 6..]];
        assert!(middle.is_some_and(|middle| ends.iter().all(|end| !middle.contains(end))), "{secret}: {new}");
    }
}

#[test]
fn a_date_of_birth_in_parts_is_replaced_as_its_text_is() {
    let masker = masker();
    let list = argument(&masker, "birthDate", json!([1966, 2, 17]));
    let object = argument(&masker, "dob", json!({"year": 1966, "month": 2, "day": 17}));

    assert_ne!(list, json!([1966, 2, 17]));
    assert_eq!(list, json!([object["year"], object["month"], object["day"]]));
}

#[test]
fn the_number_in_an_address_is_masked_and_that_of_an_order_is_not() {
    assert_ne!(argument(&masker(), "address", json!({"number": "221b"}))["number"], "221b");
    assert_eq!(argument(&masker(), "order", json!({"number": "221b"}))["number"], "221b");
}
