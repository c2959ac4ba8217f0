//! What outlasts a case, and what a case may depend on.

use std::collections::BTreeSet;

use api::{Depth, Project, Surroundings, Value};

use crate::fixture::{Jvm, PACKAGE, PROJECT, call, conditions, string};

fn dirtied<const N: usize>(jvm: &mut Jvm, name: &str, args: [Value; N]) -> Vec<&'static str> {
    jvm.effects(name, args).dirtied.iter().map(|global| PROJECT.program()[*global].name.as_str()).collect()
}

#[test]
fn statics_are_reported_and_put_back() {
    let mut jvm = Jvm::here();
    jvm.run(call("register", [string("b")]), Depth::Trace);
    assert_eq!(dirtied(&mut jvm, "register", [string("a")]), ["State.NAMES"]);
    assert_eq!(jvm.result("register", [string("a")]), Value::Int(2));
}

#[test]
fn a_counter_is_not_dirt_and_what_it_gives_varies() {
    let mut jvm = Jvm::here();
    assert_eq!(dirtied(&mut jvm, "next", []), [""; 0]);
    assert_eq!(dirtied(&mut jvm, "tally", []), ["State.Tally.count"], "an existing test names its class");
    assert!(jvm.effects("next", []).varies);
    let results: BTreeSet<_> = (0..3).map(|_| jvm.result("next", [])).collect();
    assert!(results.len() == 3 && results.contains(&Value::Int(1)), "{results:?}");
}

#[test]
fn caches_are_not_dirt_unless_what_they_hold_is_changed() {
    let (mut jvm, shared) = (Jvm::here(), Value::Call(call("shared", [])));
    assert_eq!(dirtied(&mut jvm, "table", [Value::Int(3)]), [""; 0]);
    assert_eq!(dirtied(&mut jvm, "visits", [shared.clone()]), [""; 0]);
    assert_eq!(dirtied(&mut jvm, "visit", [shared]), ["State.instance"]);
}

#[test]
fn a_static_initializer_leaves_no_trace() {
    let mut jvm = Jvm::here();
    let first = jvm.observe("table", [Value::Int(3)]);
    assert_eq!(conditions(first.edges()), [""; 0]);
    assert_eq!(first, jvm.observe("table", [Value::Int(3)]));
}

#[test]
fn the_place_and_the_clock_show() {
    let mut jvm = Jvm::here();
    assert_eq!(jvm.result("place", []), string("TITLE UTC"));
    assert_eq!(Jvm::start(Surroundings::Elsewhere).result("place", []), string("TİTLE America/St_Johns"));
    assert!(!jvm.effects("grade", [Value::Zero]).varies);
    for name in ["today", "day", "elapsed"] {
        assert!(jvm.effects(name, []).varies, "{name}");
        let results: BTreeSet<_> = (0..16).map(|_| jvm.result(name, [])).collect();
        assert!(results.len() > 1, "{name}");
    }
}

#[test]
fn existing_tests_count_even_after_one_that_hangs() {
    assert_eq!(conditions(PROJECT.existing_coverage(PACKAGE).unwrap()), ["score <= 90"]);
}

#[test]
fn a_hash_table_of_enums_has_the_reverse_order_elsewhere() {
    let order = |surroundings| Jvm::start(surroundings).result("shifts", []);

    assert_eq!(order(api::Surroundings::Here), crate::fixture::string("[EARLY, LATE, NIGHT]"));
    assert_eq!(order(api::Surroundings::Elsewhere), crate::fixture::string("[NIGHT, LATE, EARLY]"));
}
