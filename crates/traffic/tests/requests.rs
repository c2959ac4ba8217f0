//! Requests and pooled values find their places in real Go code.

mod support;

use std::fs;
use std::sync::LazyLock;

use api::{Catalog, Scope, Value};
use ir::Program;
use pathsmith_traffic::{Values, parse};
use serde_json::{Value as Json, json};
use support::{record, replay, with};

const SHOP: &str = r#"package shop

import (
	"encoding/json"
	"net/http"
)

type Stamp struct {
	By string `xjson:"no" json:"made_by,omitempty"`
}

type Order struct {
	Stamp
	ID     string
	Cents  int    `json:"amount"`
	Secret string `json:"-"`
}

type Currency string

func Routes(mux *http.ServeMux) {
	mux.HandleFunc("GET /orders/{id}", Get)
	mux.HandleFunc("GET /orders/latest", Latest)
	mux.HandleFunc("/files/{path...}", File)
	mux.Handle("PUT /notes/", http.StripPrefix("/notes", http.HandlerFunc(Note)))
}

func Get(w http.ResponseWriter, r *http.Request)    { _ = r.PathValue("id") + r.URL.Query().Get("view") }
func Latest(w http.ResponseWriter, r *http.Request) {}
func File(w http.ResponseWriter, r *http.Request)   { _ = r.PathValue("path") }

func Note(w http.ResponseWriter, r *http.Request) {
	type note struct {
		Text  string `json:"text"`
		Extra any
	}
	var body note
	read(r.Body, &body)
}

func read(from interface{ Read([]byte) (int, error) }, into any) { json.NewDecoder(from).Decode(into) }

func Save(order *Order, orderID string, unit Currency, ledgerCents uint8) {}
"#;

static LOADED: LazyLock<(Program, Catalog)> = LazyLock::new(|| {
    let root = tempfile::tempdir().unwrap();
    fs::write(root.path().join("go.mod"), "module m\n\ngo 1.22\n").unwrap();
    fs::write(root.path().join("shop.go"), SHOP).unwrap();
    let sources = lang_go::load::load(root.path(), &Default::default()).unwrap();
    let catalog = lang_go::catalog::build(&sources, ir::PackageId(0));
    (sources.program, catalog)
});

fn request(fields: Json) -> Json {
    with(record("request", json!([fields])), json!({"package": "$http"}))
}

fn check(records: &[Json], expected: &[&str]) {
    assert_eq!(replay(&LOADED.0, &LOADED.1, records), expected);
}

#[test]
fn a_request_goes_to_the_route_that_fits_most_closely() {
    let urls = ["/api/orders/A-1?view=wide&page=2", "/orders/latest", "/files/a/b.txt", "/orders/A-1/lines"];
    check(
        &urls.map(|url| request(json!({"method": "GET", "url": url}))),
        &[
            "Get(Unknown, NewRequest({method: 'GET', route: '/orders/{id}', id: 'A-1', view: 'wide', query: {'page', '2'}}))",
            "Latest(Unknown, NewRequest({method: 'GET', route: '/orders/latest'}))",
            "File(Unknown, NewRequest({method: 'GET', route: '/files/{path...}', path: 'a/b.txt'}))",
            "dropped 1 request that no handler or parameter type fits: GET",
        ],
    );
}

#[test]
fn a_body_is_decoded_as_the_handler_does_and_is_also_tried_whole_if_that_loses_something() {
    let put = |body| request(json!({"method": "PUT", "path": "/notes/7", "json": body}));
    check(
        &[put(json!({"text": "hi", "extra": [1]})), put(json!({"text": "hi", "v": 2}))],
        &[
            "Note(Unknown, NewRequest({method: 'PUT', route: '/notes/7', request: &{text: 'hi', Extra: '[1]'}}))",
            r#"Note(Unknown, NewRequest({method: 'PUT', route: '/notes/7', body: '{\"text\":\"hi\",\"v\":2}'}))"#,
            "Note(Unknown, NewRequest({method: 'PUT', route: '/notes/7', request: &{text: 'hi'}}))",
        ],
    );
}

#[test]
fn a_body_is_bound_to_the_parameters_of_its_type() {
    let body = json!({"id": "A-1", "amount": 5, "made_by": "ada", "secret": "s"});
    check(
        &[request(json!({"method": "POST", "path": "/elsewhere", "json": body}))],
        &["Save(&{Stamp: {By: 'ada'}, ID: 'A-1', Cents: 5}, Unknown, Unknown, Unknown)"],
    );
}

#[test]
fn a_recorded_call_of_a_handler_gets_a_request_and_a_new_recorder() {
    let given = json!({"method": "GET", "url": "/orders/B-2", "headers": {"Accept": ["*/*"]}});
    let call = record("Get", json!([{"$": "dependency", "id": "w"}, given]));
    check(
        &[with(call, json!({"calls": [{"dependency": "w", "method": "WriteHeader"}]}))],
        &["Get(Unknown, NewRequest({method: 'GET', route: '/orders/{id}', id: 'B-2'}))"],
    );
}

#[test]
fn pooled_values_go_by_name_by_owner_and_by_type_and_only_where_they_fit() {
    let gone = record("Gone", json!([{"ID": "A-1", "Cents": 300}, {"Currency": "ISK", "cents": 7, "x": 1}]));
    let captures = [parse("c", gone.to_string().as_bytes()).unwrap()];
    let (program, catalog) = &*LOADED;
    let values = Values::new(&captures, Scope { program, catalog });

    let of = |key, name| values.of(program.types.find(key).unwrap(), name).to_vec();
    assert_eq!(of("string", "orderID"), [Value::text("A-1")]);
    assert_eq!(of("m.Currency", "unit"), [Value::text("ISK")]);
    assert_eq!(of("uint8", "ledgerCents"), [Value::Int(7)]);
    assert_eq!(of("m.Order", "any"), [Value::Struct([(1, Value::text("A-1")), (2, Value::Int(300))].into())]);
    assert_eq!(of("string", "Secret"), []);
}
