use std::collections::BTreeMap;

use api::Value::{self, Bool, Int};
use api::{Case, Depth, Error, Project, Surroundings};

use crate::fixture::{Fixture, conditions, load, module};

const OLD_MODULE: (&str, &str) = ("go.mod", "module example.com/m\n\ngo 1.12\n");

#[test]
fn globals_are_reported_and_put_back() {
    let mut f = Fixture::new(&module(), "state/state.go");
    let text = Value::text;
    let changes = [
        (f.case("NextInvoice", []), Int(1001), vec!["invoice"]),
        (f.case("Override", [text("new")]), Int(21), vec!["overrides"]),
        (f.case("Override", [text("limit")]), Int(11), vec!["overrides"]),
        (f.case("Rename", [text("second")]), text("first"), vec!["shared"]),
        (f.case("Rename", [text("first")]), text("first"), vec![]),
        (f.case("Remember", [text("key")]), Bool(false), vec!["cache"]),
        (f.case("Lazy", []), Bool(true), vec!["once", "table"]),
        (f.case("Tidy", [text("\"word\"")]), text("word"), vec![]),
        (f.case("Visit", []), Int(1), vec!["visits"]),
    ];
    for (case, result, dirtied) in changes {
        let traces = f.runner.run(&[case.clone(), case.clone()], Depth::Trace).unwrap();
        assert_eq!(traces[0], traces[1]);
        let effects = f.run(case, Depth::Full).effects.unwrap();
        let names: Vec<_> = effects.dirtied.iter().map(|it| f.project.program()[*it].name.as_str()).collect();
        assert_eq!((effects.results, names), (vec![result], dirtied));
    }

    let invoice = f.global("invoice");
    for (value, after) in [(Int(7), Int(8)), (Value::Global(invoice), Int(1001))] {
        let case = Case { globals: BTreeMap::from([(invoice, value)]), ..f.case("NextInvoice", []) };
        let effects = f.run(case, Depth::Full).effects.unwrap();
        assert_eq!((effects.globals, effects.dirtied), (BTreeMap::from([(invoice, after)]), vec![]));
    }
}

#[test]
fn an_old_main_package_with_awkward_names_runs() {
    let main = r#"package main
        import "example.com/m/internal/config"
        type testing struct{ runner int }
        type reader interface{ Read(string, ...int) (error, bool) }
        var string_, len = "", 3
        func probe(t testing, r reader, c config.Config) (int, bool) { _, ok := r.Read(""); return t.runner + c.Port + len, ok }
        func Nothing() { panic(nil) }
        func main() { panic("never run") }"#;
    let root = crate::tree(&[
        OLD_MODULE,
        ("cmd/tool/main.go", main),
        ("cmd/tool/main_test.go", "package main\nfunc TestMain(broken) {}"),
        ("internal/config/config.go", "package config\ntype Config struct{ Port int }"),
    ]);
    let mut f = Fixture::new(root.path(), "cmd/tool/main.go");
    let one = |number| Value::Struct(BTreeMap::from([(0, Int(number))]));
    assert_eq!(
        f.results("probe", [one(10), Value::Fake(Default::default()), one(20)]),
        [Int(33), Bool(false)]
    );
    assert!(matches!(f.observe("Nothing", []).end, api::End::Panicked { deliberate: true, .. }));
    assert_eq!(
        Vec::from_iter(f.harness.catalog().uncallable.values().filter(|it| it.contains("entry"))).len(),
        1
    );
}

#[test]
fn what_does_not_compile_is_dropped_with_a_reason() {
    let root = crate::tree(&[
        OLD_MODULE,
        ("a.go", "package m\nfunc Gone() {}\nfunc Stays() int { return 1 }"),
        ("b.go", "package m\nfunc Unprobed() {}"),
    ]);
    let mut sources = pathsmith_lang_go::load::load(root.path(), &Default::default()).unwrap();
    sources.probed[0] = sources.probed[0].replace("Gone", "Renamed");
    sources.probed[1] += "\nvar _ = undefined";
    let sources = std::sync::Arc::new(sources);
    let harness = pathsmith_lang_go::run::harness(&sources, ir::PackageId(0)).unwrap();
    let catalog = harness.catalog();
    let reason =
        |name: &str| catalog.uncallable.iter().find(|(id, _)| sources.program[**id].name == name).unwrap().1;
    assert_eq!(reason("Gone"), "a call of it does not compile: undefined: Gone");
    assert!(reason("Unprobed").starts_with("its file does not compile with probes: b.go:"));

    let focal: Vec<_> =
        catalog.callable_ids().filter(|id| catalog[*id].focal).map(|id| Case::new(id, vec![])).collect();
    let observations = harness.start(Surroundings::Here).unwrap().run(&focal, Depth::Full).unwrap();
    assert_eq!(Vec::from_iter(observations.into_iter().map(|it| it.effects.unwrap().results)), [[Int(1)]]);
}

#[test]
fn a_package_that_cannot_start_says_why() {
    let root = crate::tree(&[OLD_MODULE, ("m.go", "package m\nfunc init() { panic(\"no database\") }")]);
    let (project, package) = load(root.path(), "m.go");
    let Err(Error::Input { cause, .. }) = project.harness(package).unwrap().start(Surroundings::Here) else {
        panic!("it started");
    };
    assert_eq!(cause, "example.com/m crashes (no database) as it is initialised");
}

#[test]
fn existing_tests_count_however_they_end() {
    let (project, package) = load(&module(), "covered/covered.go");
    let mut reached = conditions(project.program(), project.existing_coverage(package).unwrap());
    reached.retain(|condition| condition.contains("=="));
    let last = if sandbox::private_network_support() { 6 } else { 5 };
    assert_eq!(reached, Vec::from_iter((1..=last).map(|n| format!("n == {n}"))));
    assert!(!module().join("covered/output.txt").exists());
}
