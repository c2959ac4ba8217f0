//! Each kind of value goes in and comes out.

use api::{End, Fake, Operands, Project, Value};
use ir::GlobalId;

use crate::fixture::{Jvm, PROJECT, call, conditions, pointer, string, ty};

fn fake(method: &str, answers: Vec<Vec<Value>>) -> Value {
    Value::Fake(Fake { id: 0, answers: [(method.to_owned(), answers)].into() })
}

fn node(name: Value) -> Value {
    Value::Call(call("shop.Values.Node", [name]))
}

#[test]
fn a_trace_has_its_operands() {
    let run = Jvm::here().observe("grade", [Value::Int(-4)]);
    assert_eq!(conditions(run.edges()), ["score <= 90"]);
    assert_eq!(run.trace.last().unwrap().operands, Some(Operands::Int(-4, 90)));
}

#[test]
fn library_values_go_both_ways() {
    let mut jvm = Jvm::here();
    let (tier, counts) = (pointer(Value::Int(1)), Value::List(vec![Value::Zero, Value::Int(-1)]));
    let text = string(b"\xf0\x9f\x98\x80\xed\xa0\x80\xff");
    let args = [Value::Int(65), Value::float(0.5), pointer(Value::Zero), tier.clone(), counts, text];
    assert_eq!(jvm.result("show", args), string(b"A 0.5 0 GOLD 2 \xf0\x9f\x98\x80\xed\xa0\x80\xc3\xbf"));

    let price = pointer(Value::Struct([(0, Value::Int(-1250)), (1, Value::Int(2))].into()));
    let prices = Value::Map(vec![(Value::Int(1), pointer(Value::List(vec![price, Value::Zero])))]);
    assert_eq!(jvm.result("keep", [prices.clone()]), prices);

    let date = |seconds| pointer(Value::Time { seconds, nanos: 0, offset: 0 });
    let present = |value| pointer(Value::Struct([(0, value)].into()));
    assert_eq!(jvm.result("tomorrow", [present(date(5000))]), present(date(86_400)));
    assert_eq!(jvm.result("tomorrow", [pointer(Value::Zero)]), present(Value::Zero));

    let boxed = Value::Boxed(ty("shop.Values.Tier"), Box::new(tier));
    assert_eq!(jvm.result("same", [boxed.clone()]), boxed);

    let effects = jvm.effects("add", [pointer(Value::Zero)]);
    assert_eq!(effects.before, [pointer(Value::List(Vec::new()))]);
    assert_eq!(effects.after, [pointer(Value::List(vec![string("new")]))]);

    let file = Value::TempFile { name: "data.txt".to_owned(), content: Some(b"rows".to_vec()) };
    assert_eq!(jvm.result("load", [pointer(file)]), string("rows"));
}

#[test]
fn an_object_is_printed_without_changing_the_call() {
    let run = Jvm::here().observe("toString", [node(string("a"))]);
    assert_eq!(conditions(run.edges()), ["text == null"]);
    let state = Value::Struct([(0, string("a")), (1, Value::Unknown), (2, string("node a"))].into());
    let printed = Value::Printed { text: b"node a".to_vec(), state: Box::new(pointer(state)) };
    assert_eq!(run.effects.unwrap().after, [printed]);
}

#[test]
fn a_constant_is_known_by_identity_and_may_not_be_changed() {
    let position = PROJECT.program().globals.iter().position(|it| it.name.ends_with("Node.ROOT"));
    let (mut jvm, root) = (Jvm::here(), GlobalId(position.unwrap() as u32));
    assert_eq!(jvm.result("same", [Value::Global(root)]), Value::Global(root));
    assert_eq!(jvm.effects("toString", [Value::Global(root)]).dirtied, []);
    assert_eq!(jvm.effects("link", [Value::Global(root), node(string("b"))]).dirtied, [root]);
}

#[test]
fn fakes_answer_throw_and_fall_back_on_empty_values() {
    let mut jvm = Jvm::here();
    let failure = Value::Call(call("java.io.IOException", [string("down")]));
    let failure = Value::Boxed(ty("java.io.IOException"), Box::new(failure));
    let answers = vec![vec![Value::Zero, failure], vec![Value::Int(7), Value::Zero]];
    let effects = jvm.effects("audit", [fake("balance(java.lang.String)", answers)]);
    assert_eq!(effects.results, [string("[down, 7, 7]")]);
    let calls: Vec<_> = effects.calls.iter().map(|it| (it.method.as_str(), it.args.first())).collect();
    assert_eq!(calls[..2], [("accounts()", None), ("balance(java.lang.String)", Some(&string("a")))]);

    let sides = vec![vec![Value::float(2.0), Value::Zero], vec![Value::float(4.0), Value::Zero]];
    let effects = jvm.effects("measure", [fake("side(long,char)", sides)]);
    assert_eq!(effects.results, [Value::float(8.0)]);
    assert_eq!(effects.calls[1].args, [Value::Int(3), Value::Int(109)]);
}

#[test]
fn only_the_projects_own_exceptions_are_deliberate() {
    let mut jvm = Jvm::here();
    let thrown = |message: &str, deliberate| End::Panicked { message: message.to_owned(), deliberate };
    assert_eq!(
        jvm.observe("parse", [string("")]).end,
        thrown("java.lang.IllegalStateException: empty", true)
    );
    let accident = thrown("java.lang.NumberFormatException: For input string: \"x\"", false);
    assert_eq!(jvm.observe("parse", [string("x")]).end, accident);
    assert!(matches!(jvm.observe("parse", [Value::Zero]).end, End::Panicked { deliberate: false, .. }));
    let refusal = "java.lang.NullPointerException: name";
    assert_eq!(jvm.observe("shop.Values.Node", [Value::Zero]).end, thrown(refusal, true));
    assert_eq!(jvm.observe("toString", [node(Value::Zero)]).end, End::SetupFailed(refusal.to_owned()));
}
