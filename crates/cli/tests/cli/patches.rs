//! Calls that nothing injects: patched with mockey in Go, and with Mockito's static mocks in Java.

use std::fs;

use crate::support::Project;

macro_rules! fixture {
    ($directory:literal: $($name:literal),*) => {
        Project::new(&[$(($name, include_str!(concat!("fixtures/", $directory, "/", $name)))),*])
    };
}

/// Exploring ends with the last target, so this is only a limit.
const BUDGET: &str = "--budget=300";

/// Aims at the first line of the file that has each of these texts.
fn targets(project: &Project, file: &str, texts: &[&str]) -> Vec<String> {
    let source = &project.files()[file];
    let line = |text: &&str| source.lines().position(|line| line.contains(text)).expect(text) + 1;
    texts.iter().map(|text| format!("--target={file}:{}", line(text))).collect()
}

fn generate(project: &Project, flag: &str, targets: &[String]) -> crate::support::Run {
    let targets = targets.iter().map(String::as_str);
    project.run(&["generate", flag, BUDGET].into_iter().chain(targets).collect::<Vec<_>>())
}

/// From the start of the test that has `text`, up to that text.
fn test_with<'t>(tests: &'t str, start: &str, text: &str) -> &'t str {
    let before = &tests[..tests.find(text).unwrap_or_else(|| panic!("no {text} in {tests}"))];
    &before[before.rfind(start).unwrap()..]
}

#[test]
fn go_functions_methods_and_the_clock_are_patched_only_where_needed() {
    let project = fixture!("patches": "go.mod", "go.sum", "shop.go", "dao/dao.go");
    project.tool("go", &["mod", "download"]);
    let scan = project.run(&["scan"]).exits(0).prints("needs mockey").prints("--with mockey").stdout;
    assert!(scan.contains("time.Now()") && scan.contains("cmdable.Get()"), "{scan}");

    project.write("pathsmith.toml", "version = 1\n[seams]\npatch = [\"shop.Tier\"]\n");
    let lines =
        ["\"capped\"", "return user.Name", "\"hello\"", "return 11", "return 8", "\"fresh\"", "\"not made\""];
    let lines = [&lines[..], &["\"jackpot\"", "\"R-\"", "\"no points\"", "\"gold\""]].concat();
    generate(&project, "--with=mockey", &targets(&project, "shop.go", &lines))
        .exits(0)
        .prints("go test '-gcflags=all=-N -l'");

    let tests = &project.files()["shop_test.go"];
    let patched =
        ["time.Now", "(*dao.UserDAO).Find", "dao.SavePoints", "rand.Intn", "uuid.NewString", "Tier"];
    for target in patched.into_iter().chain(["mockey.GetMethod(&redis.Client{}, \"Set\")"]) {
        assert!(tests.contains(&format!("patch(t, {target}, ")), "{target} is not patched in {tests}");
    }
    assert!(tests.contains("redis.Nil"), "{tests}");
    let flagged = project.tool("go", &["test", "-v", "-gcflags=all=-N -l", "-count=2", "-shuffle=on", "."]);
    assert!(!flagged.contains("SKIP"), "{flagged}");
    let plain = project.tool("go", &["test", "-v", "."]);
    assert!(plain.contains("this test needs: go test -gcflags=\"all=-N -l\""), "{plain}");
    for unpatched in ["TestService_Reward/reports_no_points", "TestFreshness/returns_not_made"] {
        assert!(plain.contains(&format!("--- PASS: {unpatched}")), "{plain}");
    }

    project.write("pathsmith.toml", "version = 1\n[seams]\nreal = [\"rand.Intn\"]\n");
    fs::remove_file(project.root().join("shop_test.go")).unwrap();
    let jackpot = targets(&project, "shop.go", &["\"jackpot\""]);
    project.run(&["generate", "--budget=1", &jackpot[0]]).exits(1);
}

#[test]
fn mockey_is_not_added_where_that_would_raise_the_language() {
    let project = Project::fees();
    let before = project.files();
    project.run(&["generate", "--with=mockey"]).refuses("needs `go 1.24");
    assert_eq!(project.files(), before);
}

#[test]
fn java_static_methods_and_the_clock_are_mocked_only_where_needed() {
    let project = fixture!("statics": "pom.xml", "src/main/java/shop/Counter.java",
        "src/main/java/shop/support/Beans.java", "src/main/java/shop/support/Ledger.java",
        "src/main/java/shop/support/Stock.java");
    fs::remove_file(project.root().join("go.mod")).unwrap();
    let (source, tests) = ("src/main/java/shop/Counter.java", "src/test/java/shop/CounterTest.java");
    project.run(&["scan"]).exits(0).prints("needs mockito-inline").prints("--add-dependencies");

    // Neither draw is the case's own, although it makes a generator or a UUID beside it.
    let chancy = targets(&project, source, &["\"draw \"", "\"passed \""]);
    project
        .run(&["generate", "--dry-run", "--budget=2", &chancy[0], &chancy[1]])
        .exits(1)
        .prints("No new tests");

    let lines =
        ["\"expired\"", "\"valid\"", "\"stale\"", "\"fresh\"", "return 11", "return 8", "return true"];
    let lines =
        [&lines[..], &["\"paid\"", "\"try later\"", "\"nothing to pay\"", "\"passed \"", "\"heads\""]]
            .concat();
    generate(&project, "--add-dependencies", &targets(&project, source, &lines)).exits(0);

    let (files, mocks) = (project.files(), "mockStatic(");
    assert!(files["pom.xml"].contains("<artifactId>mockito-inline</artifactId>\n      <version>4.11.0<"));
    for result in ["\"expired\"", "\"valid\"", "\"stale\"", "\"fresh\"", "\"nothing to pay\"", "\"heads\""] {
        assert!(!test_with(&files[tests], "@Test", result).contains(mocks), "{result}: {}", files[tests]);
    }
    for stub in
        ["LocalDate::now", "UUID::randomUUID", "() -> Beans.get(Stock.class)", "() -> Ledger.balance("]
    {
        assert!(files[tests].contains(&format!(".when({stub}")), "no {stub} in {}", files[tests]);
    }
    assert!(files[tests].contains(".verify(() -> Ledger.charge("), "{}", files[tests]);
    assert!(!files[tests].contains("Ledger.normal("), "a pure helper is mocked: {}", files[tests]);
    let log = project.tool("mvn", &["--batch-mode", "test", "-Dsurefire.runOrder=random"]);
    let count = project.report()["tests"].as_array().unwrap().len();
    assert!(log.contains(&format!("Tests run: {count}, Failures: 0, Errors: 0, Skipped: 0")), "{log}");
    assert!(!project.root().join("ledger").exists(), "stubbing ran the real method");
}
