//! The models that are composed of several instructions give what the library gives.

use api::{Case, Depth, Float, Project, Scope, Surroundings, Value};
use pathsmith_lang_go::GoProject;
use symbolic::{Links, predict};

use crate::fixture;

fn pairs(left: &[Value], right: &[Value]) -> Vec<Vec<Value>> {
    left.iter().flat_map(|left| right.iter().map(|right| vec![left.clone(), right.clone()])).collect()
}

fn is_simple(value: &Value) -> bool {
    match value {
        Value::Text(text) => !text.is_empty() && text.is_ascii(),
        Value::Int(0x80..=0x10_ffff) => false,
        _ => true,
    }
}

#[test]
fn the_ir_predicts_the_native_trace() {
    let text = |bytes: &[u8]| Value::Text(bytes.to_vec());
    let texts = [&b""[..], b"a", b",", b"a,a", b" a, ", b" ", b",\xff", "é\u{fffd}".as_bytes()].map(text);
    let characters = [-1, 0x2c, 0xe9, 0xd800, 0xfffd, 0x11_0000].map(Value::Int);
    let words = ["", "1", "-7", "True", "tRUE", "F"].map(|word| vec![text(word.as_bytes())]);
    let floats =
        [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1.5, -2.0].map(|it| Value::Float(Float::new(it)));
    let durations = [0, 5_400_000_000_000, -1_500_000].map(Value::Int);
    let inputs = [
        ("Strings", pairs(&texts, &texts)),
        ("Bytes", pairs(&texts, &texts)),
        ("Characters", pairs(&texts, &characters)),
        ("Parsing", words.to_vec()),
        ("Wrapping", words.to_vec()),
        ("Floats", pairs(&floats, &floats)),
        ("Durations", pairs(&[Value::Time { seconds: 1_700_000_000, nanos: 0, offset: 0 }], &durations)),
    ];

    let project = GoProject::load(&fixture("models"), &Default::default()).unwrap();
    let harness = project.harness(Default::default()).unwrap();
    let (program, catalog) = (project.program(), harness.catalog());
    assert_eq!(ir::verify(program), [""; 0]);
    let (links, mut runner) = (Links::new(program), harness.start(Surroundings::Here).unwrap());
    let mut disagreements = Vec::new();
    for (name, inputs) in inputs {
        let callable = catalog.callable_ids().find(|id| catalog[*id].name == name).unwrap();
        let cases: Vec<_> = inputs.into_iter().map(|args| Case::new(callable, args)).collect();
        for (case, run) in cases.iter().zip(runner.run(&cases, Depth::Trace).unwrap()) {
            let predicted = predict(Scope { program, catalog }, &links, case);
            let native: Vec<_> = run.trace.iter().map(|step| step.edge).collect();
            // The interpreter may stop at an empty separator, or at text outside ASCII.
            let may_stop = predicted.panics.is_none() && !case.args.iter().all(is_simple);
            if predicted.edges != native && !(may_stop && native.starts_with(&predicted.edges)) {
                disagreements.push(project.spell(catalog, case));
            }
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}
