use std::collections::BTreeMap;

use api::Value::{self, Bool, Int, List, Opaque, Unknown, Zero};
use api::{ContextState, Depth, End, Fake, FakeCall, Operands, TRACE_LIMIT};

use crate::fixture::{Fixture, conditions, module};

fn text(text: &str) -> Value {
    Value::text(text)
}

fn pointer(target: Value) -> Value {
    Value::Pointer(Box::new(target))
}

fn fields<const N: usize>(values: [Value; N]) -> Value {
    Value::Struct((0..).zip(values).collect())
}

fn order(id: &str, lines: Value) -> Value {
    fields([text(id), Int(0), lines, Zero])
}

fn error(message: &str, cause: Value) -> Value {
    Value::Error { message: Some(message.into()), cause: Some(Box::new(cause)) }
}

fn printed(text: &str, state: Value) -> Value {
    Value::Printed { text: text.into(), state: Box::new(state) }
}

fn fake<const N: usize>(id: u32, method: &str, answers: [Vec<Value>; N]) -> Value {
    Value::Fake(Fake { id, answers: BTreeMap::from([(method.to_owned(), answers.into())]) })
}

/// One test, since building the harness takes far longer than all the checks.
#[test]
fn every_kind_of_value_goes_in_and_comes_out() {
    let f = &mut Fixture::new(&module(), "values/values.go");
    literals_come_back_as_they_went(f);
    calls_build_inputs(f);
    special_inputs_behave_as_in_source(f);
    errors_name_their_cause(f);
    snapshots_are_bounded_and_leave_no_mark(f);
    fakes_answer_in_turn_and_record(f);
    traces_hold_operands_and_overflow(f);
    panics_and_misfits_are_told_apart(f);
}

fn literals_come_back_as_they_went(f: &mut Fixture) {
    let bytes = Value::Text(vec![0, 0xff]);
    let scalars =
        [Bool(true), Int(-128), Int(u64::MAX.into()), Value::float(-0.0), bytes.clone(), text(""), Zero];
    let results = f.results("Scalars", scalars.clone());
    assert_eq!((&results[..6], &results[6]), (&scalars[..6], &Opaque));
    let zeros = [Bool(false), Int(0), Int(0), Value::float(0.0), text(""), Zero, Opaque];
    assert_eq!(f.results("Scalars", [const { Zero }; 7]), zeros);

    let time = |offset| Value::Time { seconds: -86_400, nanos: 5, offset };
    assert_eq!(f.results("Times", [time(-3600), time(0), Int(9)]), [time(-3600), time(0), Int(9)]);
    assert_eq!(f.results("Times", [Zero, Zero, Zero]), [Zero, Zero, Int(0)]);

    let entries = |keys: [i128; 3]| Value::Map(keys.map(|key| (Int(key), bytes.clone())).into());
    let full = fields([text("A"), Int(5), List(Vec::new()), pointer(order("B", Zero))]);
    let boxed = Value::Boxed(f.ty("[]string"), Box::new(List(vec![text("x")])));
    assert_eq!(
        f.results("Containers", [List(vec![Int(1)]), entries([300, -1, 2]), full.clone(), boxed.clone()]),
        [List(vec![Int(1), Int(0), Int(0)]), entries([-1, 2, 300]), full, boxed]
    );

    assert_eq!(f.results("Largest", [Zero, Zero]).len(), 1);
    assert_eq!(f.results("Get", [Zero]).len(), 1);
}

fn calls_build_inputs(f: &mut Fixture) {
    let line = |count| fields([Int(count)]);
    let add = f.invocation("Add", [List(vec![Int(1)])]);
    let made = Value::Call(f.invocation("NewOrder", [text("A")]));
    let observation =
        f.observe("Add", [Value::Prepared(Box::new(made), vec![add.clone()]), List(vec![Int(2)])]);
    let setup = observation.trace[..observation.call_start].iter().map(|step| step.edge);
    assert_eq!(conditions(api::Project::program(&f.project), setup), [r#"id != """#]);
    let effects = observation.effects.unwrap();
    assert_eq!(effects.before[0], pointer(order("A", List(vec![line(1)]))));
    assert_eq!(effects.after[0], pointer(order("A", List(vec![line(1), line(2)]))));

    let by_address = Value::Prepared(Box::new(Zero), vec![add]);
    assert_eq!(f.results("Copy", [by_address]), [order("", List(vec![line(1)]))]);
    let refused = Value::Call(f.invocation("NewOrder", [Zero]));
    assert_eq!(f.observe("Add", [refused, Zero]).end, End::SetupFailed("no id".to_owned()));
}

fn special_inputs_behave_as_in_source(f: &mut Fixture) {
    assert_eq!(f.results("Same", [pointer(Zero), Value::SameAs(0)]), [Bool(true)]);
    assert_eq!(f.results("Same", [pointer(Zero), pointer(Zero)]), [Bool(false)]);
    let channel = Value::Channel { items: vec![Int(2), Int(3)], closed: true };
    assert_eq!(f.results("Drain", [channel]), [Int(5), Int(10)]);

    let mut ended = |state| f.results("Ended", [Value::Context(state)]).remove(0);
    let ends = [ContextState::Live, ContextState::Cancelled, ContextState::Expired].map(&mut ended);
    let cancelled = error("context canceled", Value::Global(f.global("Canceled")));
    let expired = error("context deadline exceeded", Value::Global(f.global("DeadlineExceeded")));
    assert_eq!(ends, [Zero, cancelled, expired]);

    let file = |name: &str, content: Option<&str>| Value::TempFile {
        name: name.into(),
        content: content.map(Into::into),
    };
    assert_eq!(f.results("Read", [file("a.txt", Some("hello"))]), [text("hello"), Zero]);
    let gone = f.results("Read", [file("a.txt", None)]);
    assert!(matches!(gone[1], Value::Error { message: None, .. }), "its text has the path: {gone:?}");
    assert!(matches!(f.observe("Read", [file("../a.txt", Some(""))]).end, End::SetupFailed(_)));
}

fn errors_name_their_cause(f: &mut Fixture) {
    let missing = Value::Global(f.global("ErrMissing"));
    assert_eq!(f.results("Fail", [Int(0)]), [error("missing", missing.clone())]);
    assert_eq!(f.results("Wrap", [missing.clone()]), [error("wrapped: missing", missing.clone())]);
    let fed = error("db", missing);
    assert_eq!(f.results("Wrap", [fed.clone()]), [error("wrapped: db: missing", fed)]);

    let ty = f.ty("*example.com/fixture/values.LimitError");
    let limit = Value::Boxed(ty, Box::new(printed("over 3", pointer(fields([Int(3)])))));
    assert_eq!(f.results("Fail", [Int(1)]), [error("first\nover 3", limit)]);
    let typed_nil = Value::Error { message: None, cause: Some(Box::new(Value::Boxed(ty, Box::new(Zero)))) };
    assert_eq!(f.results("Fail", [Int(2)]), [typed_nil]);
    assert_eq!(f.results("Fail", [Int(3)]), [Value::error("plain")]);
}

fn snapshots_are_bounded_and_leave_no_mark(f: &mut Fixture) {
    assert_eq!(f.results("Default", []), [Value::Global(f.global("Standard"))]);
    let ring = pointer(fields([text(""), Int(0), Zero, Unknown]));
    assert_eq!(f.results("Unbounded", []), [ring, Unknown, Opaque]);
    let buffer = printed("held", pointer(fields([Opaque])));
    assert_eq!(f.results("Unwritable", []), [Opaque, Opaque, buffer, Opaque]);

    // The second level's String method panics, and the third's never ends.
    let levels = f.observe("Levels", []);
    assert_eq!(levels.trace.len(), 1);
    assert_eq!(levels.effects.unwrap().results, [List(vec![printed("high", Int(1)), Int(7), Int(-1)])]);
    let fresh = f.effects("IsFresh", [pointer(Zero)]);
    assert_eq!((&fresh.results[0], &fresh.before), (&Bool(true), &fresh.after));
}

fn fakes_answer_in_turn_and_record(f: &mut Fixture) {
    let store = fake(4, "Find", [vec![Zero, Value::error("down")], vec![pointer(order("B", Zero)), Zero]]);
    let effects = f.effects("Lookup", [store, List(vec![text("a"), text("b"), text("c")])]);
    let same = Value::Fake(Fake { id: 4, ..Fake::default() });
    assert_eq!(effects.results, [List(vec![text("B"), text("B")]), same]);
    let call = |fake, method: &str, args| FakeCall { fake, method: method.to_owned(), args };
    let find = |id| call(4, "Find", vec![Value::Context(ContextState::Live), text(id)]);
    let log = call(4, "log", vec![text("found %d"), List(vec![Value::Boxed(f.ty("int"), Box::new(Int(2)))])]);
    assert_eq!(effects.calls, [find("a"), find("b"), find("c"), log]);

    // What was sent first has changed by the time that a test could look at it.
    let effects = f.effects("Visit", [fake(0, "", [vec![Bool(true)], vec![Bool(false)]])]);
    assert_eq!(effects.results, [Bool(true), Bool(false)]);
    assert_eq!(effects.calls, [call(0, "", vec![Unknown]), call(0, "", vec![pointer(fields([Int(9)]))])]);
    assert_eq!(f.results("Visit", [Value::Fake(Fake::default())]), [Bool(false), Bool(false)]);
}

fn traces_hold_operands_and_overflow(f: &mut Fixture) {
    let case = f.case("Grade", [Int(-9), Value::float(0.75), text("a"), Int(u64::MAX.into())]);
    let observation = f.run(case, Depth::Trace);
    let operands: Vec<_> = observation.trace.iter().filter_map(|step| step.operands.clone()).collect();
    let expected = [
        Operands::Int(-9, -3),
        Operands::Float(0.75, 0.5),
        Operands::Text("a".into(), "a".into()),
        Operands::Int(u64::MAX.into(), 7),
    ];
    assert_eq!((operands, observation.call_start, observation.effects), (expected.into(), 0, None));

    for _ in 0..2 {
        let long = f.observe("Count", [Int(5000)]);
        assert!(long.trace.len() == TRACE_LIMIT && long.work > 5000);
        assert_eq!(conditions(api::Project::program(&f.project), long.overflow), ["i < n", "i >= n"]);
    }
}

fn panics_and_misfits_are_told_apart(f: &mut Fixture) {
    let panicked = |message: &str, deliberate| End::Panicked { message: message.to_owned(), deliberate };
    let raised = f.observe("Must", [Int(-1)]);
    assert_eq!(raised.end, panicked("negative: -1", true));
    assert_eq!(raised.effects.unwrap().after, [Int(-1)]);
    assert_eq!(f.observe("Must", [Int(0)]).end, panicked("runtime error: integer divide by zero", false));

    for misfit in [text("one"), Unknown, Value::SameAs(3), Value::Text(vec![0; 5 << 20])] {
        assert!(matches!(f.observe("Must", [misfit]).end, End::SetupFailed(_)));
    }
    assert!(matches!(f.observe("Must", []).end, End::SetupFailed(_)));
}
