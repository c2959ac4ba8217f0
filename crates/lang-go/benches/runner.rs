//! Prints how many cases a second the warm runner takes, and what each hazard costs it.

use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use api::{Case, Depth, LoadOptions, Project, Runner, Surroundings, Value};
use pathsmith_lang_go::GoProject;

/// The least that batches of a small function must reach.
const REQUIRED: f64 = 10_000.0;

struct Bench {
    harness: Box<dyn api::Harness>,
    runner: Box<dyn Runner>,
}

impl Bench {
    fn new(file: &str) -> api::Result<Self> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/run/module");
        let project =
            GoProject::load(&root, &LoadOptions { files: vec![file.to_owned()], ..LoadOptions::default() })?;
        let package =
            project.program().files.iter().find(|it| it.path == file).expect("it was loaded").package;
        let harness = project.harness(package)?;
        Ok(Self { runner: harness.start(Surroundings::Here)?, harness })
    }

    fn case(&self, name: &str, args: Vec<Value>) -> Case {
        let catalog = self.harness.catalog();
        Case::new(catalog.callable_ids().find(|id| catalog[*id].name == name).expect("it is declared"), args)
    }

    fn measure(&mut self, label: &str, cases: &[Case], depth: Depth) -> api::Result<f64> {
        let (started, mut count) = (Instant::now(), 0);
        while started.elapsed() < Duration::from_secs(2) {
            count += self.runner.run(cases, depth)?.len();
        }
        let rate = count as f64 / started.elapsed().as_secs_f64();
        println!("{label:<40}{rate:>10.0} cases/s");
        Ok(rate)
    }
}

fn main() -> api::Result<ExitCode> {
    let mut bench = Bench::new("values/values.go")?;
    let args = |n: i128| vec![Value::Int(-n), Value::float(0.75), Value::text("a"), Value::Int(n)];
    let cases: Vec<_> = (0..256).map(|n| bench.case("Grade", args(n))).collect();
    let rate = bench.measure("small function, batches of 256", &cases, Depth::Trace)?;
    bench.measure("small function, one at a time", &cases[..1], Depth::Trace)?;
    bench.measure("small function, with effects", &cases, Depth::Full)?;

    let mut bench = Bench::new("hazards/hazards.go")?;
    let hazards = [
        ("endless loop", "Spin", vec![]),
        ("blocks for ever", "Await", vec![Value::Zero]),
        ("exits", "Exit", vec![Value::Zero]),
        ("overflows its stack", "Recurse", vec![Value::Zero]),
        ("allocates 1 GiB", "Allocate", vec![Value::Int(1 << 30)]),
        ("runs away inside a library", "Power", vec![]),
        ("tries to delete a file", "Delete", vec![Value::text("keep.txt")]),
    ];
    for (label, name, args) in hazards {
        bench.measure(label, &vec![bench.case(name, args); 8], Depth::Trace)?;
    }
    Ok(if rate >= REQUIRED { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
