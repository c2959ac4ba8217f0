//! What becomes of tests that the stock tools would not accept.

use api::{Effects, Test, Value, Verdict};

use crate::Fixture;

fn effects(test: &mut Test) -> &mut Effects {
    test.expected.effects.as_mut().unwrap()
}

#[test]
fn a_faulty_test_is_rejected_alone() {
    let fixture = Fixture::new("faulty");
    let mut tests = fixture.tests();
    // A wrong result, a result that overflows its type, and one of which nothing is known.
    effects(&mut tests[1]).results[0] = Value::Int(5);
    effects(&mut tests[3]).results[0] = Value::Int(1000);
    effects(&mut tests[4]).results[0] = Value::Unknown;
    // Wrong state beside a right result.
    effects(&mut tests[5]).after[0] = Value::Pointer(Box::new(Value::Int(9)));
    // Inputs on which the code ends the program, and writes to the project.
    tests[6].case.args[0] = Value::Int(3);
    tests[8].case.args[0] = Value::Bool(true);

    let suite = fixture.emit(&tests);

    let expected = [
        "kept",
        "it fails under go test",
        "kept",
        "it does not compile",
        "there is nothing stable to assert",
        "kept",
        "it does not finish under go test",
        "kept",
        "it tries to write",
        "it makes TestLimitIsTen fail",
    ];
    assert_eq!(suite.verdicts.len(), expected.len());
    for (verdict, expected) in suite.verdicts.iter().zip(expected) {
        let said = if let Verdict::Rejected(reason) = verdict { reason } else { "kept" };
        assert!(said.starts_with(expected), "{expected}: {:#?}", suite.verdicts);
    }
}
