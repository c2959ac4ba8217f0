//! What is kept of many records.

use pathsmith_traffic::survey::Survey;
use pathsmith_traffic::wire::Record;
use pathsmith_traffic::{Capture, Distiller, Quota};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value as Json, json};

const FEW: Quota = Quota { per_path: 2, spare: 0 };

/// `taken` lists the sites that were true.
fn call(taken: &[u32], cents: i64) -> Record {
    let trace: Vec<_> = taken.iter().map(|site| json!({"site": site, "taken": true})).collect();
    with(json!({"arguments": [{"name": "cents", "value": cents}], "trace": trace}))
}

fn with(mut fields: Json) -> Record {
    for (name, value) in [("version", json!(1)), ("package", json!("p")), ("function", json!("F"))] {
        fields.as_object_mut().unwrap().entry(name).or_insert(value);
    }
    serde_json::from_value(fields).unwrap()
}

fn distilled(quota: Quota, records: impl IntoIterator<Item = Record>) -> Capture {
    let mut distiller = Distiller::new(quota);
    records.into_iter().for_each(|record| distiller.add(record));
    distiller.finish()
}

fn pooled(capture: &Capture) -> Json {
    let fields = capture.pool().into_iter().flat_map(|record| record.arguments);
    fields.map(|field| (field.name, json!(field.value))).collect()
}

#[test]
fn each_path_keeps_a_few_different_records_however_rare_it_is() {
    let common = (0..1000).map(|number| call(&[0, 1].repeat(1 + number % 7), number as i64 / 100));
    let capture = distilled(FEW, common.chain([call(&[0, 2], 7)]));

    assert_eq!(capture.records(), [call(&[0, 1], 0), call(&[0, 1, 0, 1, 0, 1], 1), call(&[0, 2], 7)]);
    let paths = &Survey::new(&capture, None).functions[0].paths;
    assert_eq!(paths.iter().map(|path| path.records).collect::<Vec<_>>(), [1000, 1]);
}

#[test]
fn without_a_trace_the_kinds_of_answers_and_results_tell_paths_apart() {
    let error = |message: String| json!({"$": "error", "message": message});
    let records = (0..50).flat_map(|n| {
        let answered =
            |answer| json!({"calls": [{"dependency": "db", "results": [answer]}], "results": [n, null]});
        let failed = |why| json!({"results": [0, error(format!("{why} {n}"))]});
        [answered(json!(n)), answered(Json::Null), failed("expired"), failed("unknown")].map(with)
    });
    assert_eq!(distilled(Quota { per_path: 1, spare: 0 }, records).records().len(), 4);
}

#[test]
fn among_countless_paths_a_new_branch_is_still_kept() {
    let mixes = (0..4096).map(|bits| call(&Vec::from_iter((0..12).filter(|site| bits >> site & 1 == 1)), 0));
    let capture = distilled(FEW, mixes.chain([call(&[99], 0)]));

    assert_eq!(capture.records().last(), Some(&call(&[99], 0)));
    assert!(capture.records().len() < 300, "{}", capture.records().len());
    assert_eq!(Survey::new(&capture, None).functions[0].path_count, 4097);
}

#[test]
fn the_pool_has_values_of_records_that_are_not_kept_and_survives_being_written() {
    let order = |currency: &str| {
        let value =
            json!({"Price": {"Currency": currency}, "Store": {"$": "dependency", "id": "db"}, "Note": ""});
        with(json!({"arguments": [{"name": "order", "value": value}]}))
    };
    let capture = distilled(Quota { per_path: 1, spare: 0 }, ["EUR", "EUR", "ISK"].map(order));

    assert_eq!(capture.records(), [order("EUR")]);
    let expected = json!({"Currency": ["EUR", "ISK"], "Price": [{"Currency": "EUR"}, {"Currency": "ISK"}]});
    assert_eq!(pooled(&capture), expected);
    let again = distilled(FEW, capture.records().iter().cloned().chain(capture.pool()));
    assert_eq!((again.records(), pooled(&again)), (capture.records(), expected));
}

#[test]
fn the_pool_is_drawn_from_what_masking_leaves() {
    let mut capture = distilled(FEW, (0..9).map(|cents| call(&[0], cents)));
    assert!(capture.pool().iter().all(|record| record.masked.is_none()));
    for record in capture.records_mut() {
        *record = Record { masked: Some(Default::default()), ..call(&[0], 77) };
    }
    assert_eq!(pooled(&capture), json!({"cents": [77]}));
    assert!(capture.pool().iter().all(|record| record.masked.is_some()));
}

#[test]
fn requests_are_told_apart_by_route_and_status() {
    let request = |path: String, status: u16| {
        let arguments = json!([{"value": {"method": "GET", "path": path}}]);
        with(json!({"package": "$http", "function": "request", "arguments": arguments, "results": [status]}))
    };
    let orders = (0..90).map(|id| request(format!("/v1/orders/A-{id}"), if id == 80 { 404 } else { 200 }));
    let capture = distilled(FEW, orders.chain([request("/v1/stock".to_owned(), 200)]));

    assert_eq!(capture.records().len(), 4);
    let routes = Survey::new(&capture, None).routes.into_iter();
    let routes: Vec<_> = routes.map(|it| format!("{} {} {:?}", it.route, it.records, it.statuses)).collect();
    assert_eq!(routes, ["GET /v1/orders/{id} 90 {200, 404}", "GET /v1/stock 1 {200}"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_path_is_lost_and_distilling_again_changes_nothing(
        calls in prop::collection::vec((prop::collection::btree_set(0..4_u32, 0..4), 0..5_i64), 0..60),
    ) {
        let records: Vec<_> = calls.into_iter().map(|(taken, cents)| call(&Vec::from_iter(taken), cents)).collect();
        let capture = distilled(FEW, records.clone());
        for record in &records {
            let kept = capture.records().iter().filter(|kept| kept.trace == record.trace).count();
            prop_assert!((1..=FEW.per_path).contains(&kept));
        }
        let again = distilled(FEW, capture.records().to_vec());
        prop_assert_eq!(again.records(), capture.records());
    }
}
