//! Records become cases for real Go code.

mod support;

use std::fs;
use std::sync::LazyLock;

use api::Catalog;
use ir::Program;
use serde_json::{Value as Json, json};
use support::{record, replay, with};

const SHOP: &str = r#"package shop

import (
	"context"
	"errors"
	"time"

	"m/money"
)

var ErrGone = errors.New("gone")
var Limit = 3

type Declined struct{ Code int }

func (*Declined) Error() string { return "declined" }

type Order struct {
	ID     string
	Counts map[int]uint8
	Due    time.Time
	Price  money.Amount
	Next   *Order
}

type Store interface {
	Find(id string) (*Order, error)
	Begin() Store
}

type Service struct {
	store Store
	now   func() time.Time
}

func (s *Service) Get(ctx context.Context, id string, backup Store) {}
func Numbers(small int8, large uint64, ratio float32, wait time.Duration) {}
func Blobs(data []byte, digest [2]byte, extra ...any)                     {}
func Link(a, b *Order)                                                    {}
func Explain(errs ...error)                                               {}
func Larger[T int | string](a T)                                          {}
"#;

const MONEY: &str = "package money

type Amount struct{ cents int64 }

func New(cents int64) Amount { return Amount{cents} }
";

static LOADED: LazyLock<(Program, Catalog)> = LazyLock::new(|| {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir(root.path().join("money")).unwrap();
    for (name, text) in [("go.mod", "module m\n\ngo 1.22\n"), ("shop.go", SHOP), ("money/money.go", MONEY)] {
        fs::write(root.path().join(name), text).unwrap();
    }
    let sources = lang_go::load::load(root.path(), &Default::default()).unwrap();
    let catalog = lang_go::catalog::build(&sources, ir::PackageId(0));
    (sources.program, catalog)
});

fn check(records: &[Json], expected: &[&str]) {
    assert_eq!(replay(&LOADED.0, &LOADED.1, records), expected);
}

fn dependency(id: &str) -> Json {
    json!({"$": "dependency", "id": id})
}

#[test]
fn answers_go_to_the_field_or_argument_that_gave_them_in_order() {
    let find = |on, results| json!({"dependency": on, "method": "Find", "results": results});
    let call = with(
        record("Service.Get", json!([{"$": "context", "state": "cancelled"}, "A", dependency("replica")])),
        json!({
            "receiver": {"store": dependency("primary"), "now": dependency("clock")},
            "globals": {"m.Limit": 9},
            "calls": [
                find("primary", json!([null, "timeout"])),
                find("replica", json!([{"ID": "B"}, null])),
                {"dependency": "clock", "results": ["1969-12-31T23:59:59.5-01:00"]},
                find("primary", json!([{"ID": "A"}, null])),
                find("primary", json!([{"ID": "A"}, null])),
            ],
        }),
    );
    check(
        &[call.clone(), call],
        &["Limit=Int(9) Get(&{store: fake0(Find=>_, error'timeout'(), Find=>&{ID: 'A'}, _), \
           now: fake1(=>Time { seconds: 3599, nanos: 500000000, offset: -3600 })}, \
           Context(Cancelled), 'A', fake2(Find=>&{ID: 'B'}, _))"],
    );
}

#[test]
fn dependencies_may_answer_with_dependencies_but_not_without_end() {
    let begin =
        |on: &str, to: &str| json!({"dependency": on, "method": "Begin", "results": [dependency(to)]});
    let call = |calls: Vec<Json>| {
        with(record("Service.Get", json!([null, "A", dependency("0")])), json!({"calls": calls}))
    };
    check(
        &[call(vec![begin("0", "1"), begin("1", "0")])],
        &["Get(&_, _, 'A', fake0(Begin=>fake1(Begin=>fake2())))"],
    );
    let too_large = ["dropped 1 record with too many values to make a test of: Service.Get"];
    let step = |from: usize| begin(&from.to_string(), &(from + 1).to_string());
    check(&[call((0..80).map(|index| step(index / 2)).collect())], &too_large);
    check(&[call((0..5000).map(step).collect())], &too_large);
}

#[test]
fn numbers_are_exact_or_dropped() {
    check(
        &[
            record("Numbers", json!([-128, u64::MAX, 0.5, "1500"])),
            record("Numbers", json!([127.0, "18446744073709551615", "NaN", 0])),
            record("Numbers", json!([128, -1, 1e300, 0.5])),
        ],
        &[
            "Numbers(-128, 18446744073709551615, Float(0.5), 1500)",
            "Numbers(127, 18446744073709551615, Float(NaN), 0)",
            "Numbers(_, _, _, _)",
            "dropped 4 values that the declared type cannot hold: Numbers(large), Numbers(ratio), \
             Numbers(small), Numbers(wait)",
        ],
    );
}

#[test]
fn bytes_and_interfaces_take_their_declared_or_recorded_types() {
    let bytes = json!({"$": "bytes", "base64": "/wA="});
    let typed = json!({"$": "typed", "type": "int64", "value": 7});
    check(
        &[record("Blobs", json!([bytes, bytes, [typed, 7, {"k": ["v"]}]]))],
        &["Blobs('\\xff\\x00', {255, 0}, {int64(7), int(7), \
           map[string]interface{}({'k', []interface{}({string('v')})})})"],
    );
}

#[test]
fn aliases_maps_and_private_fields_survive() {
    let order =
        json!({"id": "A", "Counts": {"10": 1, "9": 2}, "Due": "0001-01-01T00:00:00Z", "Price": {"cents": 5}});
    check(
        &[record("Link", json!([order, {"$": "same", "argument": 0}]))],
        &["Link(&{ID: 'A', Counts: {9, 2, 10, 1}, Price: New(5)}, SameAs(0))"],
    );
}

#[test]
fn errors_keep_their_identity_or_at_least_their_text() {
    let error = |message, is| json!({"$": "error", "message": message, "is": is});
    let gone = error("gone", json!({"$": "global", "name": "m.ErrGone"}));
    let errors = json!([
        {"$": "error", "message": "find A: gone", "cause": gone},
        error("declined", json!({"$": "typed", "type": "*m.Declined", "value": {"Code": 51}})),
        error("reset", json!({"$": "typed", "type": "*driver.Error", "value": {}})),
        error("old", json!({"$": "global", "name": "m.ErrOld"})),
    ]);
    check(
        &[record("Explain", json!([errors]))],
        &[
            "Explain({error'find A'(ErrGone), *m.Declined(&{Code: 51}), error'reset'(), error'old'()})",
            "dropped 1 value of globals that no longer exist: m.ErrOld",
        ],
    );
}

#[test]
fn a_generic_function_takes_the_form_that_fits() {
    check(&[record("Larger", json!([4])), record("Larger", json!(["x"]))], &["Larger(4)", "Larger('x')"]);
}

#[test]
fn stale_parts_are_dropped_and_counted() {
    let argument = |name, value| json!({"name": name, "value": value});
    let moved = json!({
        "receiver": {"db": dependency("db")},
        "arguments": [argument("id", json!("A")), argument("verbose", json!(true))],
        "calls": [{"dependency": "db", "method": "Find", "results": [null, null]}],
    });
    check(
        &[
            record("Gone", json!([])),
            record("Gone", json!([1])),
            with(record("Link", json!([])), json!({"package": "m/old"})),
            record("Link", json!([{"ID": "A", "Note": "x", "Due": "2025-03-14T10:30:00"}])),
            with(record("Service.Get", json!([])), moved),
        ],
        &[
            "Link(&{ID: 'A'}, _)",
            "Get(&{}, Context(Live), 'A', fake0())",
            "dropped 1 record of packages that are not part of this run: m/old",
            "dropped 2 records of functions that no longer exist: Gone",
            "dropped 1 argument for parameters that no longer exist: Service.Get(verbose)",
            "dropped 2 values of fields that no longer exist: Order.Note, Service.db",
            "dropped 1 answer from dependencies or methods that no longer exist: db.Find",
            "dropped 1 value that the declared type cannot hold: Order.Due",
        ],
    );
}
