use std::fs;

use api::Value::{self, Bool, Int, Zero};
use api::{Case, Depth, End, Fake, Observation, Project, Surroundings};

use crate::fixture::{Fixture, conditions, module};

const MILLISECOND: i128 = 1_000_000;

/// Runs a case between two harmless ones, which must come to no harm.
#[track_caller]
fn survive<const N: usize>(f: &mut Fixture, name: &str, args: [Value; N]) -> Observation {
    let batch: [Case; 3] = [f.case("Fine", []), f.case(name, args), f.case("Fine", [])];
    let mut observations = f.runner.run(&batch, Depth::Trace).unwrap();
    let observation = observations.remove(1);
    for fine in observations {
        assert_eq!((fine.end, fine.trace.len()), (End::Returned, 1));
    }
    observation
}

fn crashed(message: &str) -> End {
    End::Crashed(message.to_owned())
}

fn attempted(attempt: &str) -> End {
    End::Unsafe(attempt.to_owned())
}

/// One test, since building the harness takes longer than all the checks.
#[test]
fn the_runner_survives_and_names_each_hazard() {
    let read = |name: &str| fs::read_to_string(module().join(name)).unwrap();
    let files = ["go.mod", "hazards/hazards.go", "hazards/keep.txt"].map(|name| (name, read(name)));
    let root = crate::tree(&files.each_ref().map(|(name, text)| (*name, text.as_str())));
    let f = &mut Fixture::new(root.path(), "hazards/hazards.go");
    loops_and_waits_are_hung(f);
    deaths_keep_their_trace(f);
    goroutines_are_blamed_on_their_own_case(f);
    harm_is_denied_and_reported(f, root.path().join("hazards/keep.txt").to_str().unwrap());
    elsewhere_differs_in_every_way(f);
    assert_eq!(fs::read_dir(root.path().join("hazards")).unwrap().count(), 2);
    assert_eq!(fs::read_to_string(root.path().join("hazards/keep.txt")).unwrap(), "kept");
}

fn loops_and_waits_are_hung(f: &mut Fixture) {
    for name in ["Spin", "SpinAside", "LeaveSpinning", "Power", "BlockInKernel"] {
        assert_eq!(survive(f, name, []).end, End::Hung, "{name}");
    }
    assert_eq!(survive(f, "ReadAll", [Value::Fake(Fake::default())]).end, End::Hung);
    assert_eq!(survive(f, "Wait", [Int(60_000 * MILLISECOND)]).end, End::Hung);
    assert_eq!(f.observe("Wait", [Int(MILLISECOND)]).end, End::Returned);
    assert_eq!(survive(f, "Nap", [Int(90 * MILLISECOND)]).end, End::Returned);
    assert_eq!(f.results("Nap", [Int(20 * MILLISECOND)]), [Bool(true)]);
    assert_eq!(survive(f, "Nap", [Int(101 * MILLISECOND)]).end, End::Hung);

    // More than one process may hold.
    let blocked = f.runner.run(&vec![f.case("Await", [Zero]); 80], Depth::Trace).unwrap();
    assert!(blocked.len() == 80 && blocked.iter().all(|it| it.end == End::Hung && it.trace.len() == 1));
}

fn deaths_keep_their_trace(f: &mut Fixture) {
    for (code, condition) in [(0, "code >= 0"), (2, "code >= 0"), (-1, "code < 0")] {
        let exited = survive(f, "Exit", [Int(code)]);
        assert_eq!(conditions(f.project.program(), exited.edges()), [condition]);
        assert_eq!(exited.end, End::Exited);
    }
    assert_eq!(survive(f, "EndGoroutine", []).end, End::Exited);
    assert_eq!(f.observe("Recurse", [Zero]).end, crashed("stack overflow"));
    assert_eq!(survive(f, "Share", [Int(0)]).end, crashed("runtime error: integer divide by zero"));
    for size in [200 << 20, 1 << 46] {
        assert_eq!(f.observe("Allocate", [Int(size)]).end, End::OutOfMemory, "{size}");
    }
    assert_eq!(f.results("Allocate", [Int(1 << 20)]), [Int(1 << 20)]);
    assert_eq!(f.results("Chatter", []), [Value::text("")]);
    assert_eq!(survive(f, "Exit", [Int(2)]).end, End::Exited);
}

fn goroutines_are_blamed_on_their_own_case(f: &mut Fixture) {
    assert_eq!(survive(f, "PanicAfterReturn", []).end, crashed("late"));
    assert_eq!(survive(f, "LeaveTrap", []).end, End::Returned);
    assert_eq!(survive(f, "Spring", []).end, End::Returned);
    assert_eq!(survive(f, "Leak", []).end, End::Returned);
    assert_eq!(f.observe("Wait", [Int(5 * MILLISECOND)]).trace.len(), 1);
    f.runner = f.harness.start(Surroundings::Here).unwrap();
}

fn harm_is_denied_and_reported(f: &mut Fixture, original: &str) {
    assert_eq!(survive(f, "Write", [Value::text("keep.txt")]).end, attempted("write keep.txt"));
    assert_eq!(survive(f, "Delete", [Value::text("keep.txt")]).end, attempted("delete keep.txt"));
    assert_eq!(survive(f, "Delete", [Value::text(original)]).end, attempted(&format!("delete {original}")));
    assert_eq!(survive(f, "EmptyTemp", []).end, attempted("delete $TMPDIR/bystander.tmp"));
    assert_eq!(survive(f, "Listen", []).end, attempted("use the network"));
    assert_eq!(survive(f, "Start", []).end, attempted("start a process"));
    assert_eq!(survive(f, "SetMode", [Value::text("on")]).end, attempted("change the environment"));
    assert_eq!(f.results("SetMode", [Zero]), [Value::text("")]);
    assert_eq!(survive(f, "Leave", []).end, attempted("change the working directory"));
    assert_eq!(f.results("Kept", []), [Value::text("kept"), Zero]);

    let own = || Value::TempFile { name: "report.txt".to_owned(), content: Some(Vec::new()) };
    assert_eq!(f.results("Write", [own()]), [Zero]);
    assert_eq!(f.results("Delete", [own()]), [Zero]);
}

fn elsewhere_differs_in_every_way(f: &mut Fixture) {
    let here = f.results("Surroundings", []);
    f.runner = f.harness.start(Surroundings::Elsewhere).unwrap();
    let elsewhere = f.results("Surroundings", []);
    assert!(here.iter().zip(&elsewhere).all(|(a, b)| a != b), "{here:?} {elsewhere:?}");
    assert_eq!(f.results("Share", [Int(4)]), [Int(25)]);
    assert_eq!(survive(f, "SpinAside", []).end, End::Hung);
}
