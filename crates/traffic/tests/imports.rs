//! Other tools' recordings.

use std::collections::BTreeMap;
use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pathsmith_traffic::{Encoding, parse, read, write};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value as Json, json};

const MONKEYS: &str = "\n\u{1f435}\u{1f648}\u{1f649}\n";
const TOOLS: [fn(&[Post]) -> String; 5] = [har, keploy, keploy_json, goreplay, arex];

/// A request that every tool can record.
#[derive(Clone, Debug)]
struct Post {
    query: BTreeMap<String, String>,
    body: Json,
}

impl Post {
    fn sample() -> Self {
        Self {
            query: [("q".into(), "é &".into())].into(),
            body: json!({"note": "订单 \"7\"", "lines": [1, 2.5]}),
        }
    }

    fn target(&self) -> String {
        format!(
            "/carts/a%20b?{}",
            form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.query).finish()
        )
    }

    fn expected(&self) -> Json {
        json!({"method": "POST", "path": "/carts/a b", "query": self.query, "headers": {"X-Desk": "7"}, "json": self.body})
    }
}

fn har(posts: &[Post]) -> String {
    let entry = |post: &Post| {
        let headers = json!([{"name": ":path", "value": "/"}, {"name": "x-desk", "value": "7"}]);
        let (url, body) =
            (format!("https://shop.example{}", post.target()), json!({"text": post.body.to_string()}));
        json!({"request": {"method": "POST", "url": url, "headers": headers, "postData": body}, "response": {"status": 201}})
    };
    let log = json!({"comment": "entries [", "creator": {"entries": []}, "entries": Vec::from_iter(posts.iter().map(entry))});
    serde_json::to_string_pretty(&json!({"log": log})).unwrap()
}

fn keploy(posts: &[Post]) -> String {
    let document = |post: &Post| {
        format!(
            "# A comment\nversion: api.keploy.io/v1beta1\nkind: Http\nname: test-1\nspec:\n  metadata: {{}}\n  req:\n    \
             method: POST\n    url: http://localhost:8080{}\n    header:\n      X-Desk: 7\n    body: |-\n      {}\n  \
             resp:\n    status_code: 201\n    body: [streamed]\ncurl: curl\n",
            post.target(),
            post.body
        )
    };
    posts.iter().map(document).collect::<Vec<_>>().join("---\n")
}

fn keploy_json(posts: &[Post]) -> String {
    let line = |post: &Post| {
        let req = json!({"method": "POST", "url": post.target(), "header": {"X-Desk": "7"}, "body": post.body.to_string()});
        format!("{}\n", json!({"kind": "Http", "spec": {"req": req, "resp": {"status_code": 201}}}))
    };
    posts.iter().map(line).collect()
}

fn goreplay(posts: &[Post]) -> String {
    let exchange = |(id, post): (usize, &Post)| {
        let (target, body) = (post.target(), post.body.to_string());
        format!(
            "1 {id} 1741948200 0\nPOST {target} HTTP/1.1\r\nX-Desk: 7\r\nContent-Length: {}\r\n\r\n{body}{MONKEYS}\
             2 {id} 1741948201 9\nHTTP/1.1 201 Created\r\n\r\n{MONKEYS}",
            body.len()
        )
    };
    posts.iter().enumerate().map(exchange).collect()
}

fn arex(posts: &[Post]) -> String {
    let line = |post: &Post| {
        let attributes =
            json!({"HttpMethod": "POST", "RequestPath": post.target(), "Headers": {"x-desk": "7"}});
        let request =
            json!({"attributes": attributes, "body": BASE64_STANDARD.encode(post.body.to_string())});
        format!(
            "{}\n",
            json!({"categoryType": {"name": "Servlet"}, "operationName": "/carts", "targetRequest": request})
        )
    };
    posts.iter().map(line).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

/// The first argument of each record, and the warnings.
fn imported(bytes: impl AsRef<[u8]>) -> (Vec<Json>, Vec<String>) {
    let capture = parse("c", bytes.as_ref()).unwrap();
    let warnings = capture.reading_warnings().into_iter().map(|it| format!("{}: {}", it.subject, it.message));
    (capture.records().iter().map(|it| json!(it.arguments[0].value)).collect(), warnings.collect())
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let posts = [Post::sample(), Post::sample()];
    for clean in TOOLS.map(|tool| tool(&posts)) {
        let unix = clean.replace("\r\n", "\n");
        let variants: [Vec<u8>; 6] = [
            format!("\u{feff}{clean}").into(),
            format!("\n\n{clean}\n \n").into(),
            unix.replace('\n', "\r\n").into(),
            unix.trim_end().into(),
            format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            gzip(clean.as_bytes()),
        ];
        for (index, variant) in variants.into_iter().enumerate() {
            assert_eq!(imported(variant), (vec![posts[0].expected(); 2], Vec::new()), "{index}: {clean}");
        }
    }
}

#[test]
fn a_cut_file_keeps_what_came_before_and_says_where_it_was_cut() {
    let posts = [Post::sample(), Post::sample()];
    for (tool, cut_after, warning) in [
        (TOOLS[0], "\"url\"", "c:30, entry 2: skipped: the file ends before the record does"),
        (TOOLS[1], "method", "c:19: skipped: the document is not a test case in YAML"),
        (TOOLS[3], "note", "c:13: skipped: the request is cut short"),
        (TOOLS[4], "Servlet", "c:2: skipped: the line ends before the record does"),
    ] {
        let text = tool(&posts);
        let (requests, warnings) = imported(&text[..text.rfind(cut_after).unwrap() + cut_after.len()]);
        assert_eq!(requests, [posts[0].expected()]);
        assert!(matches!(&warnings[..], [only] if only.starts_with(warning)), "{warnings:?}");
    }
}

#[test]
fn har_keeps_forms_and_leaves_out_what_is_no_use_or_cannot_be_masked() {
    let post = |data| json!({"request": {"method": "POST", "url": "http://h/a", "postData": data}});
    let params = json!([{"name": "tag", "value": "a"}, {"name": "tag", "value": 2}, {"name": "cv", "fileName": "cv.pdf"}]);
    let deep = format!("{}{}", "[".repeat(5000), "]".repeat(5000));
    let entries = json!([
        post(json!({"params": params, "text": "--boundary"})),
        post(json!({"mimeType": "application/x-www-form-urlencoded", "text": "a=1+2"})),
        post(json!({"text": "<name>Odile</name>"})),
        post(json!({"text": deep})),
        post(json!({"text": "x".repeat(300_000)})),
        {"request": {"method": "GET", "url": "data:image/png;base64,AA"}},
        {"request": {"method": "GET", "url": "/a.css"}, "response": {"content": {"mimeType": "text/css"}}},
        {"request": {"method": ["Odile"], "url": "/"}, "_initiator": "DEEP"},
    ]);
    let (requests, warnings) =
        imported(json!({"log": {"entries": entries}}).to_string().replace("\"DEEP\"", &deep));

    let forms: Vec<_> = requests.iter().map(|request| request["form"].to_string()).collect();
    assert_eq!(forms, [r#"{"tag":["a","2"]}"#, r#"{"a":"1 2"}"#, "null", "null", "null"]);
    assert_eq!(requests[2..], vec![json!({"method": "POST", "path": "/a"}); 3]);
    assert!(warnings[0].starts_with("c:1, entry 8: skipped: unexpected sequence"), "{warnings:?}");
    let counts: Vec<_> = warnings[1..].iter().map(|it| it.rsplit(' ').next().unwrap()).collect();
    assert_eq!(counts, ["1", "2", "2"], "{warnings:?}");
}

#[test]
fn goreplay_unpacks_bodies_and_pairs_responses_that_come_late() {
    let packed = gzip(br#"{"a":1}"#);
    let head = "1 a 1\nPUT /first HTTP/1.1\r\nTransfer-Encoding: chunked\r\nContent-Encoding: gzip\r\n\r\n";
    let rest = format!(
        "\r\n0\r\n\r\n{MONKEYS}1 b 2\nGET /second HTTP/1.1\r\n\r\n{MONKEYS}1 c 3\nnot http{MONKEYS}\
         3 a 4\nHTTP/1.1 500 Oops\r\n\r\n{MONKEYS}2 a 5\nHTTP/1.1 409 Conflict\r\n\r\n{MONKEYS}"
    );
    let file = [format!("{head}{:x}\r\n", packed.len()).as_bytes(), &packed, rest.as_bytes()].concat();

    let (requests, warnings) = imported(&file);
    assert_eq!(requests[0], json!({"method": "PUT", "path": "/first", "json": {"a": 1}}));
    assert_eq!((requests.len(), warnings.len()), (2, 1), "{warnings:?}");
    let statuses: Vec<_> = parse("c", &file).unwrap().records().iter().map(|it| json!(it.results)).collect();
    assert_eq!(statuses, [json!([409]), json!([])]);
}

#[test]
fn a_keploy_folder_gives_its_tests_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let case = |name: &str| keploy(&[Post { body: json!({"from": name}), ..Post::sample() }]);
    std::fs::create_dir_all(folder.path().join("test-set-0/tests")).unwrap();
    for name in ["tests/test-10.yaml", "tests/test-2.yaml", "secret.yaml", "mocks.yaml"] {
        std::fs::write(folder.path().join("test-set-0").join(name), case(name)).unwrap();
    }
    let capture = read(folder.path()).unwrap();
    let names: Vec<_> =
        capture.records().iter().map(|it| json!(it.arguments[0].value)["json"]["from"].clone()).collect();
    assert_eq!(names, ["tests/test-2.yaml", "tests/test-10.yaml"]);

    let mocks = parse("c", case("").replace("test-1", "mock-0").as_bytes()).unwrap_err();
    assert_eq!(mocks.to_string(), "c holds only mocks, and tests of other kinds than Http");
}

#[test]
fn yaml_that_would_explode_or_nest_without_end_is_skipped() {
    let anchors: String = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    let good = keploy(&[Post::sample()]);
    for bad in [format!("a0: &a0 [x]\n{anchors}"), format!("a: {}", "[".repeat(100_000))] {
        let (requests, warnings) = imported(format!("{good}---\n{bad}\n{good}"));
        assert_eq!((requests.len(), warnings.len()), (1, 1), "{warnings:?}");
    }
}

#[test]
fn arex_calls_become_records_of_their_methods() {
    let call = |operation, body: &str, types: &str, result: &str, ty| {
        json!({"categoryType": {"name": "DynamicClass"}, "operationName": operation,
               "targetRequest": {"body": body, "type": types}, "targetResponse": {"body": result, "type": ty}})
    };
    let bundled = json!([{"category": "DynamicClass", "operationName": "a.B.old", "request": "[3]"}, {"category": "Redis"}]);
    let mockers = json!([
        call("com.shop.Cart$Line.total", r#"[{"sku":"A 1.50","$":1},-2.50]"#, r#"["Item","int"]"#, "12.5", "java.lang.Double"),
        call("a.B.pay", "[null]", "", "{}", "a.B$DeclinedException"),
        call("a.B.byKey", "A-1", "", "1", "int"),
        call("a.B.byListKey", "[1,2]", r#"["Order"]"#, "1", "int"),
        call("arex.mergeRecord", "", "", &bundled.to_string(), ""),
        {"categoryType": {"name": "Database"}, "operationName": "query"},
    ]);
    let capture = parse("c", serde_json::to_string_pretty(&mockers).unwrap().as_bytes()).unwrap();

    let brief = |it: &pathsmith_traffic::wire::Record| {
        json!([it.package, it.function, it.arguments, it.results, it.thrown])
    };
    let item = json!({"$": "map", "entries": [["$", 1], ["sku", "A 1.50"]]});
    let thrown = json!({"$": "typed", "type": "a.B.DeclinedException", "value": {"$": "omitted"}});
    let expected = [
        json!(["com.shop", "Cart.Line.total", [{"value": item}, {"value": "-2.50"}], [12.5], null]),
        json!(["a", "B.pay", [{"value": null}], [], thrown]),
        json!(["a", "B.old", [{"value": 3}], [], null]),
    ];
    assert_eq!(capture.records().iter().map(brief).collect::<Vec<_>>(), expected);
    let warnings: Vec<_> = capture.reading_warnings().into_iter().map(|it| it.message).collect();
    assert!(warnings.len() == 2 && warnings.iter().all(|it| it.ends_with(": 2")), "{warnings:?}");
}

fn post() -> impl Strategy<Value = Post> {
    use prop::collection::{btree_map, vec};
    let text = || {
        vec(prop::sample::select(Vec::from_iter("az é订&=+%#?\"\\{}[]:-\n\t\u{1f435}".chars())), 0..6)
            .prop_map(String::from_iter)
    };
    let leaf = prop_oneof![
        any::<i64>().prop_map(Json::from),
        any::<bool>().prop_map(Json::from),
        text().prop_map(Json::from)
    ];
    let value = leaf.prop_recursive(3, 12, 3, move |inner| {
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(Json::from),
            btree_map(text(), inner, 0..3).prop_map(Json::from_iter)
        ]
    });
    (btree_map(text().prop_map(|it| format!("k{it}")), text(), 1..3), value)
        .prop_map(|(query, value)| Post { query, body: json!({"value": value}) })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_tool_gives_the_same_requests_and_a_capture_holds_them(posts in prop::collection::vec(post(), 1..3)) {
        let expected = (posts.iter().map(Post::expected).collect(), Vec::new());
        for text in TOOLS.map(|tool| tool(&posts)) {
            prop_assert_eq!(&imported(&text), &expected);
            let mut written = Vec::new();
            for record in parse("c", text.as_bytes()).unwrap().records() {
                write(&mut written, record, Encoding::JsonLines).unwrap();
            }
            prop_assert_eq!(&imported(written), &expected);
        }
    }

    #[test]
    fn damage_spoils_nothing_before_it_and_quotes_no_value(
        first in post(),
        at in any::<prop::sample::Index>(),
        byte in any::<Option<u8>>(),
    ) {
        let second = Post { body: json!({"name": "Odile"}), query: [("Odile".into(), "Odile".into())].into() };
        for tool in TOOLS {
            let (sound, mut bytes) = (tool(std::slice::from_ref(&first)).len(), tool(&[first.clone(), second.clone()]).into_bytes());
            // Past the line that divides documents.
            let at = sound + 4 + at.index(bytes.len() - sound - 4);
            match byte {
                Some(byte) => bytes[at] = byte,
                None => bytes.truncate(at),
            }
            let (requests, warnings) = imported(bytes);
            prop_assert_eq!(&requests[0], &first.expected());
            prop_assert!(!warnings.concat().contains("dile"), "{:?}", warnings);
        }
    }
}
