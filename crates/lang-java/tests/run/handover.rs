//! One JVM serves package after package.

use api::{Case, Depth, Harness, Project, Runner, Surroundings, Value};
use ir::PackageId;

use crate::fixture::{PACKAGE, PROJECT, string};

const TILL: PackageId = PackageId(1);

fn result(harness: &dyn Harness, runner: &mut dyn Runner, name: &str, args: Vec<Value>) -> Value {
    let catalog = harness.catalog();
    let callable = catalog.callable_ids().find(|id| catalog[*id].name == name && catalog[*id].focal).unwrap();
    let mut runs = runner.run(&[Case::new(callable, args)], Depth::Full).unwrap();
    runs.remove(0).effects.unwrap().results.remove(0)
}

#[test]
fn a_jvm_that_is_handed_on_runs_the_next_package_with_its_statics_put_back() {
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
