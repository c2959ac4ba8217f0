//! Prints how many cases a second the warm JVM takes, and what each hazard costs it.

use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use api::{Case, Depth, LoadOptions, Project, Runner, Surroundings, Value};
use ir::PackageId;
use pathsmith_lang_java::JavaProject;

/// The least that batches of a small method must reach.
const REQUIRED: f64 = 3_000.0;

fn measure(runner: &mut dyn Runner, label: &str, cases: &[Case], depth: Depth) -> api::Result<f64> {
    let (started, mut count) = (Instant::now(), 0);
    while started.elapsed() < Duration::from_secs(2) {
        count += runner.run(cases, depth)?.len();
    }
    let rate = count as f64 / started.elapsed().as_secs_f64();
    println!("{label:<40}{rate:>10.0} cases/s");
    Ok(rate)
}

fn main() -> api::Result<ExitCode> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/run/project");
    let harness = JavaProject::load(&root, &LoadOptions::default())?.harness(PackageId(0))?;
    let catalog = harness.catalog();
    let case = |name: &str, args| {
        let callable = catalog.callable_ids().find(|id| catalog[*id].name == name && catalog[*id].focal);
        Case::new(callable.expect("it is declared"), args)
    };
    let started = Instant::now();
    let runner = &mut *harness.start(Surroundings::Here)?;
    println!("{:<40}{:>10} ms", "starting the JVM", started.elapsed().as_millis());

    let cases: Vec<_> = (0..256).map(|score| case("grade", vec![Value::Int(score)])).collect();
    let rate = measure(runner, "small method, batches of 256", &cases, Depth::Trace)?;
    measure(runner, "small method, one at a time", &cases[..1], Depth::Trace)?;
    measure(runner, "small method, with effects", &cases, Depth::Full)?;
    for (label, name) in [
        ("endless loop", "spin"),
        ("blocks for ever", "await"),
        ("exits", "exit"),
        ("overflows its stack", "recurse"),
        ("allocates 4 GiB", "allocate"),
        ("runs away inside a library", "power"),
        ("tries to delete a file", "delete"),
    ] {
        measure(runner, label, &vec![case(name, Vec::new()); 4], Depth::Trace)?;
    }
    Ok(if rate >= REQUIRED { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
