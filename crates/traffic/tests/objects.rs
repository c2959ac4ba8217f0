//! Records become cases for real Java code.

mod support;

use std::fs;
use std::sync::LazyLock;

use lang_java::source::Sources;
use serde_json::{Value as Json, json};
use support::{record, replay, with};

const SHOP: &str = r#"package m;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.*;

class Shop {
    enum Tier { BASIC, GOLD }
    interface Store { Optional<Order> find(String id) throws Gone; }
    sealed interface Payment {}
    record Card(String number) implements Payment {}
    record Cash(int cents) implements Payment {}

    static class Gone extends Exception {
        final int code;
        Gone(int code) { this.code = code; }
    }

    static class Order {
        private final String id;
        private int count;
        Order(String id) { this.id = id; }
        void setCount(int count) { this.count = count; }
    }

    static class Parcel {
        private final int grams;
        private Parcel(Builder builder) { grams = builder.grams; }
        static class Builder {
            private int grams;
            Builder grams(int grams) { this.grams = grams; return this; }
            Parcel build() { return new Parcel(this); }
        }
    }

    @interface JsonProperty { String value(); }
    record Signup(@JsonProperty("mail") String email, Tier planTier, List<Cash> deposits, Date since) {}
    static void join(Signup signup, int months, Order order) {}

    private Store store;

    void get(String id) {}
    void get(Order order, Parcel parcel) {}
    static void plain(Tier tier, char mark, Long count, BigDecimal price, LocalDate due, Object any) {}
    static void sign(char[] pin, Gone gone) {}
    static void pay(List<Payment> payments) {}
}
"#;

static LOADED: LazyLock<Sources> = LazyLock::new(|| {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir_all(root.path().join("src/main/java/m")).unwrap();
    fs::write(root.path().join("src/main/java/m/Shop.java"), SHOP).unwrap();
    fs::write(root.path().join("pom.xml"), include_str!("../../../samples/billing/pom.xml")).unwrap();
    lang_java::load::load(root.path(), &Default::default()).unwrap()
});

fn check(records: &[Json], expected: &[&str]) {
    assert_eq!(replay(&LOADED.program, LOADED.catalog(ir::PackageId(0)), records), expected);
}

#[test]
fn library_values_are_written_plainly() {
    check(
        &[record("Shop.plain", json!(["GOLD", "A", 7, "-34.90", "1970-01-02", "text"]))],
        &["plain(&1, 65, &7, &{unscaled: -3490, scale: 2}, &Time { seconds: 86400, nanos: 0, offset: 0 }, \
             java.lang.String(&'text'))"],
    );
}

#[test]
fn characters_may_be_text_and_an_exceptions_message_is_no_stale_field() {
    check(
        &[record("Shop.sign", json!(["AB", {"code": 410, "message": "gone"}]))],
        &["sign({65, 66}, Gone(410))"],
    );
}

#[test]
fn objects_are_built_by_constructors_setters_and_builders_in_the_overload_that_fits() {
    check(
        &[record("Shop.get", json!([{"id": "A-1", "count": 2, "colour": "red"}, {"grams": 250}]))],
        &[
            "get(Shop(), setCount[Order(&'A-1'), 2], build(grams[Builder(), 250]))",
            "dropped 1 value of fields that no longer exist: Shop.Order.colour",
        ],
    );
}

#[test]
fn a_subtype_is_named_or_told_by_its_fields() {
    let card = json!({"$": "typed", "type": "m.Shop.Card", "value": {"number": "4242"}});
    check(
        &[record("Shop.pay", json!([[card, {"cents": 5}]]))],
        &["pay(&{m.Shop.Card(Card(&'4242')), m.Shop.Cash(Cash(5))})"],
    );
}

#[test]
fn an_injected_dependency_answers_and_throws() {
    let gone = json!({"$": "typed", "type": "m.Shop.Gone", "value": {"code": 410}});
    let calls = json!([
        {"dependency": "db", "method": "find", "results": [{"id": "A-1"}]},
        {"dependency": "db", "method": "find", "results": [null]},
        {"dependency": "db", "method": "find", "thrown": gone},
    ]);
    let fields = json!({"receiver": {"store": {"$": "dependency", "id": "db"}}, "calls": calls});
    check(
        &[with(record("Shop.get", json!(["A-1"])), fields)],
        &["get(store[Shop(), fake0(find(java.lang.String)=>&{value: Order(&'A-1')}, _, \
             find(java.lang.String)=>&_, _, find(java.lang.String)=>_, m.Shop.Gone(Gone(410)))], &'A-1')"],
    );
}

#[test]
fn a_request_is_bound_to_the_type_that_its_body_decodes_into() {
    let body =
        json!({"mail": "a@b.example", "plan_tier": "GOLD", "deposits": [{"cents": 5}], "since": 86_400_000});
    let request = |body| json!({"method": "POST", "path": "/join", "query": {"months": "6"}, "json": body});
    let records = [body, json!({"cents": 1, "colour": "red"})]
        .map(|body| with(record("request", json!([request(body)])), json!({"package": "$http"})));

    let lines = replay(&LOADED.program, LOADED.catalog(ir::PackageId(0)), &records);

    let signup = "Signup(&'a@b.example', &1, &{Cash(5)}, &Time { seconds: 86400, nanos: 0, offset: 0 })";
    assert_eq!(lines[0], format!("join({signup}, 6, Unknown)"));
    assert!(lines.contains(&format!("email({signup})")), "{lines:?}");
    assert_eq!(lines.last().unwrap(), "dropped 1 request that no handler or parameter type fits: POST");
}

#[test]
fn a_receiver_that_was_not_recorded_is_left_to_be_made_up() {
    let call = with(record("Shop.get", json!(["A-1"])), json!({"receiver": {"$": "omitted"}}));
    check(&[call], &["get(Unknown, &'A-1')"]);
}
