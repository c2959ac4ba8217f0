//! Reading and writing the two encodings.

use std::path::Path;

use api::Error;
use pathsmith_traffic::wire::{Argument, Branch, ContextState, Datum, DependencyCall, Record, Tagged};
use pathsmith_traffic::{DEPTH_LIMIT, Encoding, FILE_LIMIT, RECORD_LIMIT, parse, read, write};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const GOOD: &str = r#"{"version":1,"package":"p","function":"F","arguments":[{"value":"é"}]}"#;
const ENCODINGS: [Encoding; 2] = [Encoding::JsonLines, Encoding::MessagePack];

fn encode(records: &[Record], encoding: Encoding) -> Vec<u8> {
    let mut bytes = Vec::new();
    for record in records {
        write(&mut bytes, record, encoding).unwrap();
    }
    bytes
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut packed, bytes).unwrap();
    packed.finish().unwrap()
}

fn holding(value: Datum) -> Record {
    Record { version: 1, arguments: vec![Argument { name: String::new(), value }], ..Record::default() }
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    match parse("c", bytes.as_ref()) {
        Err(Error::Input { cause, advice }) if !advice.is_empty() => cause,
        other => panic!("{other:?}"),
    }
}

/// How many records were read, and what was said about the others.
fn outcome(bytes: impl AsRef<[u8]>) -> (usize, Vec<String>) {
    let capture = parse("c", bytes.as_ref()).unwrap();
    let skipped = capture.warnings(&ir::Program::default()).into_iter();
    let skipped = skipped.filter(|it| it.message.starts_with("skipped"));
    (capture.records().len(), skipped.map(|it| format!("{}: {}", it.subject, it.message)).collect())
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let clean = format!("{GOOD}\n{GOOD}\n");
    let utf16 = |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{clean}").encode_utf16().flat_map(unit).collect();
    let indented = serde_json::to_string_pretty(&GOOD.parse::<serde_json::Value>().unwrap()).unwrap();
    let variants: [Vec<u8>; 16] = [
        clean.replace("{\"value\"", r#"{"name":null,"value""#).replace("]}", r#"],"calls":null}"#).into(),
        gzip(clean.as_bytes()),
        [gzip(format!("{GOOD}\n").as_bytes()), gzip(GOOD.as_bytes())].concat(),
        format!("{indented}\n{indented}").into(),
        format!("[{GOOD},{GOOD}]").into(),
        format!("[\n{indented},\n{indented}\n]\n").replace('\n', "\r\n").into(),
        clean.replace(":1,", ":1.0,").into(),
        clean.replace(":1,", ":\"1\",").into(),
        format!("\u{feff}{GOOD}\n\u{feff}{GOOD}\n").into(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        format!("\n \t\n  {GOOD} \n\n{GOOD}\n\n").into(),
        clean.trim_end().into(),
        clean.replace("\"package\"", r#""host":{"a":[1]},"package""#).into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for variant in variants {
        assert_eq!(parse("c", &variant).unwrap().records(), parse("c", clean.as_bytes()).unwrap().records());
        assert_eq!(outcome(variant), (2, Vec::new()));
    }
}

#[test]
fn a_broken_record_is_skipped_and_reported_without_its_values() {
    let lines = [
        GOOD,
        "",
        r#"{"version":1,"package":"p"}"#,
        r#"{"version":1,"package":"p","function":"F","calls":"tok_secret"}"#,
        r#"{"version":1,"package":"p","function":"F","receiver":{"$":"dependency"}}"#,
        "tok_secret",
        GOOD,
        &GOOD[..30],
    ];
    let expected = [
        "c:3: skipped: missing field `function` at column 27",
        "c:4: skipped: unexpected string, expected a sequence at column 62",
        "c:5: skipped: the `id` of a `dependency` value must be text at column 71",
        "c:6: skipped: the line is not a JSON object",
        "c:8: skipped: the line ends before the record does",
    ];
    assert_eq!(outcome(lines.join("\n")), (2, expected.map(String::from).into()));
    assert_eq!(outcome(format!("{GOOD}{}", "\nx".repeat(50))).1[5..], ["c: skipped 45 more"]);
}

#[test]
fn message_pack_goes_on_after_a_wrong_record_and_stops_at_a_cut_one() {
    let good = encode(&[holding(Datum::Null)], Encoding::MessagePack);
    let (count, skipped) = outcome([&good[..], &[0x80], &good, &good[..9]].concat());
    assert_eq!(count, 2);
    assert_eq!(skipped[0], format!("c, record 2 at byte {}: skipped: missing field `version`", good.len()));
    assert!(skipped[1].ends_with("the record is cut short, and nothing after it can be read"), "{skipped:?}");
}

#[test]
fn what_is_not_a_capture_is_refused() {
    assert_eq!(refusal("\u{feff}\r\n"), "the capture c is empty");
    assert_eq!(refusal(b"\x1f\x8b\x08"), "c: the rest, since the gzip data is cut short or damaged");
    assert_eq!(refusal(b"\x28\xb5\x2f\xfd"), "the capture c is compressed, and not with gzip");
    assert_eq!(refusal("[1, 2]"), "c:1: the line is not a JSON object");
    assert_eq!(refusal("\n{\n  \"version\": 1\n"), "c:2: the file ends before the record does");
    assert_eq!(refusal(format!("{}{GOOD}", "text\n".repeat(2000))), "c:1: the line is not a JSON object");
    assert_eq!(refusal(b"{\"package\":\"\xe9\"}"), "c:1: the text is not UTF-8 at column 13");
    let missing = read(Path::new("no/such.jsonl")).unwrap_err().to_string();
    assert!(missing.starts_with("cannot read the capture no/such.jsonl"), "{missing}");
}

#[test]
fn a_newer_version_is_refused_whatever_its_shape() {
    let newer = "the record is of capture version 2, and this Pathsmith reads version 1";
    assert_eq!(refusal(format!("{GOOD}\n{{\"function\":7,\"version\":2}}")), format!("c:2: {newer}"));
    let bytes = encode(&[Record { version: 2, ..Record::default() }], Encoding::MessagePack);
    assert_eq!(refusal(bytes), format!("c, record 1 at byte 0: {newer}"));
}

#[test]
fn limits_hold_in_both_encodings() {
    // The record, its list of arguments and the argument are three levels.
    let nested = |depth| holding((3..depth).fold(Datum::Text("[\"[".into()), |it, _| Datum::List(vec![it])));
    let large = holding(Datum::Text("x".repeat(RECORD_LIMIT)));
    for encoding in ENCODINGS {
        assert_eq!(outcome(encode(&[nested(DEPTH_LIMIT)], encoding)), (1, Vec::new()));
        assert!(refusal(encode(&[nested(DEPTH_LIMIT + 1)], encoding)).contains("limit of 64 levels"));
        assert!(refusal(encode(std::slice::from_ref(&large), encoding)).contains("limit of 1 MiB"));
    }
    assert!(refusal(format!("{{\"a\":{}", "[".repeat(500_000))).contains("limit of 64 levels"));
    assert!(refusal([0x81].repeat(500_000)).contains("limit of 64 levels"));
    assert!(refusal([0xdf, 0xff, 0xff, 0xff, 0xff]).contains("cut short"));
    assert!(refusal(vec![0; FILE_LIMIT + 1]).contains("limit of 64 MiB"));
}

#[test]
fn reading_goes_on_after_an_oversized_record() {
    let (good, large) = (holding(Datum::Null), holding(Datum::Text("x".repeat(3 * RECORD_LIMIT))));
    for encoding in ENCODINGS {
        let (count, skipped) = outcome(encode(&[good.clone(), large.clone(), good.clone()], encoding));
        assert_eq!((count, skipped.len()), (2, 1));
        assert!(skipped[0].contains('2') && skipped[0].ends_with("limit of 1 MiB"), "{skipped:?}");
    }
}

#[test]
fn gzip_that_is_cut_short_gives_the_records_before_the_cut() {
    let records: Vec<_> = (0..5000).map(|number| holding(Datum::Int(number * number))).collect();
    for encoding in ENCODINGS {
        let packed = gzip(&encode(&records, encoding));
        let (count, skipped) = outcome(&packed[..packed.len() / 2]);
        assert!((1500..3000).contains(&count), "{count}");
        assert!(skipped.last().unwrap().contains("gzip data is cut short"), "{skipped:?}");
    }
}

#[test]
fn a_file_may_be_larger_than_what_is_held_in_memory() {
    let (folder, blank) = (tempfile::tempdir().unwrap(), " ".repeat(RECORD_LIMIT / 2));
    let path = folder.path().join("c.jsonl");
    std::fs::write(&path, format!("{GOOD}{blank}\n").repeat(FILE_LIMIT / blank.len() + 1)).unwrap();
    let capture = read(&path).unwrap();
    assert_eq!((capture.calls_read(), capture.records().len()), (129, 1));
}

#[test]
fn a_new_file_is_json_lines_only_if_its_name_says_so() {
    assert_eq!(["a.JSONL", "a.capture"].map(|name| Encoding::for_path(Path::new(name))), ENCODINGS);
}

#[test]
fn the_schema_is_fresh() {
    assert_fresh("capture", &schemars::schema_for!(Record));
    assert_fresh("survey", &schemars::schema_for!(pathsmith_traffic::survey::Survey));
}

fn assert_fresh(name: &str, schema: &schemars::Schema) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../schemas/{name}.schema.json"));
    let fresh = serde_json::to_string_pretty(schema).unwrap() + "\n";
    if std::env::var_os("UPDATE_SCHEMAS").is_some() {
        std::fs::write(&path, &fresh).unwrap();
    }
    let stored = std::fs::read_to_string(&path).unwrap_or_default();
    assert!(stored == fresh, "{} is stale: run the tests with UPDATE_SCHEMAS=1", path.display());
}

fn name() -> impl Strategy<Value = String> {
    prop::collection::vec(any::<char>(), 0..5).prop_map(String::from_iter).prop_filter("tag", |it| it != "$")
}

fn datum() -> impl Strategy<Value = Datum> {
    use prop::collection::{btree_map, vec};
    let leaf = prop_oneof![
        Just(Datum::Null),
        any::<bool>().prop_map(Datum::Bool),
        any::<i64>().prop_map(Datum::Int),
        (1 << 63..=u64::MAX).prop_map(Datum::Unsigned),
        any::<f64>().prop_map(Datum::Float),
        name().prop_map(Datum::Text),
        name().prop_map(|base64| Tagged::Bytes { base64 }.into()),
        name().prop_map(|name| Tagged::Global { name }.into()),
        name().prop_map(|id| Tagged::Dependency { id }.into()),
        any::<Option<u32>>().prop_map(|argument| Tagged::Same { argument }.into()),
        Just(Tagged::Context { state: ContextState::Expired }.into()),
        Just(Tagged::Omitted.into()),
    ];
    leaf.prop_recursive(4, 24, 3, |inner| {
        let optional = || inner.clone().prop_map(|it| Some(it).filter(|it| *it != Datum::Null));
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(Datum::List),
            btree_map(name(), inner.clone(), 0..3).prop_map(Datum::Object),
            vec((inner.clone(), inner.clone()), 0..3).prop_map(|entries| Tagged::Map { entries }.into()),
            inner.clone().prop_map(|to| Tagged::Pointer { to }.into()),
            (name(), inner.clone()).prop_map(|(r#type, value)| Tagged::Typed { r#type, value }.into()),
            (name(), optional(), optional()).prop_map(|(message, is, cause)| Tagged::Error {
                message,
                is,
                cause
            }
            .into()),
        ]
    })
}

fn record() -> impl Strategy<Value = Record> {
    (name(), datum(), datum(), any::<(u32, bool)>()).prop_map(|(name, input, answer, (site, taken))| Record {
        function: name.clone(),
        calls: vec![DependencyCall { method: name.clone(), results: vec![answer], ..Default::default() }],
        trace: vec![Branch { function: name, site, taken }],
        masked: None,
        ..holding(input)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_is_written_is_read_back(records in prop::collection::vec(record(), 1..3)) {
        for encoding in ENCODINGS {
            let capture = parse("c", &encode(&records, encoding)).unwrap();
            prop_assert_eq!(capture.records(), &records[..]);
        }
    }

    #[test]
    fn damage_never_spoils_the_records_before_it(
        first in record(),
        second in record(),
        at in any::<prop::sample::Index>(),
        byte in any::<Option<u8>>(),
    ) {
        for encoding in ENCODINGS {
            let mut damaged = encode(std::slice::from_ref(&second), encoding);
            let at = at.index(damaged.len());
            match byte {
                Some(byte) => damaged[at] = byte,
                None => damaged.truncate(at),
            }
            match parse("c", &[encode(std::slice::from_ref(&first), encoding), damaged].concat()) {
                Ok(capture) => prop_assert_eq!(&capture.records()[0], &first),
                Err(error) => prop_assert!(error.to_string().contains("capture version"), "{}", error),
            }
        }
    }
}
