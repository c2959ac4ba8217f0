//! On random programs, the native run, the interpreted IR, the solver and the proofs must agree.

#[path = "../../../symbolic/tests/differential/checks.rs"]
mod checks;
mod program;

use api::{Project, Value};
use pathsmith_lang_go::GoProject;
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use tempfile::TempDir;

const FUNCTIONS: usize = 60;
const CASES: usize = 60;
const SUBJECT_PREFIX: &str = "F";

fn random_project(random: &mut ChaCha8Rng) -> (TempDir, Box<dyn Project + Send>) {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("go.mod"), "module example.com/random\n\ngo 1.22\n").unwrap();
    std::fs::write(directory.path().join("random.go"), program::module(FUNCTIONS, random)).unwrap();
    let project = GoProject::load(directory.path(), &Default::default()).unwrap();
    (directory, Box::new(project))
}

fn random_arguments(random: &mut ChaCha8Rng) -> Vec<Value> {
    let int = |random: &mut ChaCha8Rng| match random.random_ratio(1, 10) {
        true => Value::Int([i64::MIN, i64::MAX, 127, -129].choose(random).copied().unwrap().into()),
        false => Value::Int(random.random_range(-3..9)),
    };
    let text = |random: &mut ChaCha8Rng| {
        Value::Text((0..random.random_range(0..5)).map(|_| *b"aab12, -A".choose(random).unwrap()).collect())
    };
    let pointer = |random: &mut ChaCha8Rng| {
        let next = if random.random() { Value::Pointer(Box::default()) } else { Value::Zero };
        Value::Pointer(Box::new(Value::Struct([(0, int(random)), (1, text(random)), (2, next)].into())))
    };
    vec![
        int(random),
        int(random),
        Value::Int(random.random::<u8>().into()),
        Value::float(*[0.0, 1.5, -2.25, 7.0, f64::NAN].choose(random).unwrap()),
        Value::Bool(random.random()),
        text(random),
        text(random),
        Value::List((0..random.random_range(0..4)).map(|_| int(random)).collect()),
        if random.random_ratio(1, 8) { Value::Zero } else { Value::Map(vec![(text(random), int(random))]) },
        pointer(random),
        [Value::Zero, Value::SameAs(9), pointer(random), pointer(random)].choose(random).cloned().unwrap(),
    ]
}
