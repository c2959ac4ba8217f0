//! On random programs, the native run, the interpreted IR, the solver and the proofs must agree.

#[path = "../../../symbolic/tests/differential/checks.rs"]
mod checks;
mod program;
#[path = "../lower/project.rs"]
mod project;

use api::{Project, Value};
use pathsmith_lang_java::JavaProject;
use rand::Rng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use tempfile::TempDir;

const FUNCTIONS: usize = 20;
const CASES: usize = 30;
const SUBJECT_PREFIX: &str = "subject";

fn random_project(random: &mut ChaCha8Rng) -> (TempDir, Box<dyn Project + Send>) {
    let directory = project::create(17, &[("random/Subject.java", &program::class(FUNCTIONS, random))]);
    let project = JavaProject::load(directory.path(), &Default::default()).unwrap();
    (directory, Box::new(project))
}

fn random_arguments(random: &mut ChaCha8Rng) -> Vec<Value> {
    let int = |random: &mut ChaCha8Rng| match random.random_ratio(1, 10) {
        true => Value::Int([i32::MIN, i32::MAX, 127, -129].choose(random).copied().unwrap().into()),
        false => Value::Int(random.random_range(-3..9)),
    };
    let object = |value| Value::Pointer(Box::new(value));
    let text = |random: &mut ChaCha8Rng| {
        let bytes = (0..random.random_range(0..5)).map(|_| *b"aab12, -A".choose(random).unwrap());
        object(Value::Text(bytes.collect()))
    };
    vec![
        int(random),
        int(random),
        Value::Int([i64::MIN, -1, 2, 1 << 33].choose(random).copied().unwrap().into()),
        Value::Bool(random.random()),
        if random.random_ratio(1, 20) { Value::Zero } else { text(random) },
        text(random),
        if random.random() { Value::Zero } else { object(int(random)) },
        Value::List((0..random.random_range(0..4)).map(|_| int(random)).collect()),
        object(Value::List((0..random.random_range(0..4)).map(|_| object(int(random))).collect())),
        object(Value::Int(random.random_range(0..3))),
    ]
}
