//! One JVM serves package after package.

use std::sync::Mutex;

use api::{Case, Depth, Harness, Observation, Project, Runner, Surroundings, Value};
use ir::PackageId;

use crate::fixture::{PACKAGE, PROJECT, string};

const TILL: PackageId = PackageId(1);
/// Each test must get back the JVM that it has handed on.
static ALONE: Mutex<()> = Mutex::new(());

fn run(harness: &dyn Harness, runner: &mut dyn Runner, name: &str, args: Vec<Value>) -> Observation {
    let catalog = harness.catalog();
    let callable = catalog.callable_ids().find(|id| catalog[*id].name == name && catalog[*id].focal).unwrap();
    runner.run(&[Case::new(callable, args)], Depth::Full).unwrap().remove(0)
}

fn result(harness: &dyn Harness, runner: &mut dyn Runner, name: &str, args: Vec<Value>) -> Value {
    run(harness, runner, name, args).effects.unwrap().results.remove(0)
}

#[test]
fn a_jvm_that_is_handed_on_runs_the_next_package_with_its_statics_put_back() {
    let _alone = ALONE.lock();
    let (shop, till) = (PROJECT.harness(PACKAGE).unwrap(), PROJECT.harness(TILL).unwrap());
    let mut runner = till.start_warm().unwrap();
    let process = result(&*till, &mut *runner, "process", vec![]);
    assert_eq!(result(&*till, &mut *runner, "next", vec![]), Value::Int(2));
    runner.hand_on();

    let mut runner = shop.start_warm().unwrap();
    assert_eq!(result(&*shop, &mut *runner, "register", vec![string("a")]), Value::Int(2));
    runner.hand_on();

    assert_ne!(result(&*till, &mut *till.start(Surroundings::Here).unwrap(), "process", vec![]), process);
    assert_eq!(result(&*till, &mut *till.start_warm().unwrap(), "process", vec![]), process);
}

#[test]
fn a_jvm_in_which_an_initializer_has_failed_is_not_taken_over() {
    let _alone = ALONE.lock();
    let till = PROJECT.harness(TILL).unwrap();
    let mut runner = till.start_warm().unwrap();
    run(&*till, &mut *runner, "rate", vec![]);
    let process = result(&*till, &mut *runner, "process", vec![]);
    runner.hand_on();

    assert_ne!(result(&*till, &mut *till.start_warm().unwrap(), "process", vec![]), process);
}
