use std::fs;
use std::time::Duration;

use api::Surroundings;
use ir::PackageId;
use pathsmith_lang_go::load;
use pathsmith_lang_go::run::stock::{self, ExistingTests, NewFile, Outcome, RunOptions};
use pathsmith_lang_go::source::Sources;
use tempfile::TempDir;

const PACKAGE: PackageId = PackageId(0);

fn project() -> (TempDir, Sources) {
    let root = crate::tree(&[
        ("go.mod", "module example.com/m\n\ngo 1.22\n"),
        ("shared.txt", "shared"),
        ("cart/cart.go", "package cart\n\nfunc Double(n int) int { return 2 * n }\n"),
        ("cart/keep.txt", "kept"),
        ("cart/old_test.go", "package cart\n\nfunc helper() {}\n"),
    ]);
    let (sources, _) = load::check(root.path(), &Default::default()).unwrap();
    (root, sources)
}

#[test]
fn complaints_name_the_file_and_line() {
    let (_root, sources) = project();
    let lines = |complaints: Vec<stock::Complaint>| -> Vec<_> {
        complaints.iter().map(|it| format!("{}:{}", it.file_name(), it.line)).collect()
    };
    let clash =
        [NewFile { name: "z_test.go", text: "package cart\n\nfunc helper() {}\n\nvar _ = missing\n" }];
    let build = |existing| stock::build_tests(&sources, PACKAGE, &clash, existing).unwrap().err().unwrap();
    assert_eq!(lines(build(ExistingTests::Included)), ["z_test.go:3", "z_test.go:5"]);
    assert_eq!(lines(build(ExistingTests::LeftOut)), ["z_test.go:5"]);

    let text = "package cart\n\nimport \"fmt\"\n\nvar _ = fmt.Sprintf(\"%d\", \"text\")\n";
    let vet =
        |files: &[NewFile]| stock::vet_tests(&sources, PACKAGE, files, ExistingTests::Included).unwrap();
    assert_eq!(lines(vet(&[NewFile { name: "z_test.go", text }])), ["z_test.go:5"]);
    assert_eq!(vet(&[]), []);
}

#[test]
fn each_test_has_its_outcome_and_attempts() {
    let (root, sources) = project();
    let text = r#"package cart
        import ("fmt"; "os"; "testing"; "time")
        var runs int
        func init() { os.Remove("early.txt") }
        func TestFine(t *testing.T) {
            fmt.Print("no newline")
            for _, name := range []string{"keep.txt", "../shared.txt"} {
                if _, err := os.ReadFile(name); err != nil { t.Error(err) }
            }
            if err := os.WriteFile(t.TempDir()+"/a", nil, 0o600); err != nil { t.Error(err) }
        }
        func TestTable(t *testing.T) {
            t.Run("first time only", func(t *testing.T) { if runs++; runs > 1 { t.Error("ran before") } })
            t.Run("deletes", func(t *testing.T) { os.Remove("keep.txt") })
        }
        func TestZone(t *testing.T) { if time.Local.String() == "Pacific/Chatham" { t.Fail() } }
        func TestHangs(t *testing.T) { time.Sleep(time.Hour) }
        func TestPanics(t *testing.T) { panic("boom") }"#;
    let files = [NewFile { name: "cart_test.go", text }];
    let binary = stock::build_tests(&sources, PACKAGE, &files, ExistingTests::Included).unwrap().unwrap();
    let run = |tests: &[&str], options: RunOptions| {
        let tests = tests.iter().map(|name| name.to_string()).collect();
        stock::run_tests(&sources, &binary, &RunOptions { tests, ..options }).unwrap()
    };

    let once = run(&["TestFine", "TestTable"], RunOptions::default());
    assert!(once.passed, "{once:?}");
    assert_eq!(once.attempts, ["delete early.txt"]);
    assert_eq!(once.tests["TestTable/deletes"].attempts, ["delete keep.txt"]);
    assert!(once.tests["TestFine"].attempts.is_empty() && once.tests["TestTable"].attempts.is_empty());

    let twice =
        run(&["TestFine", "TestTable"], RunOptions { count: 2, shuffle: Some(7), ..Default::default() });
    let repeated = &twice.tests["TestTable/first_time_only"];
    assert!(!twice.passed && repeated.outcome == Outcome::Failed && repeated.output.contains("ran before"));
    assert_eq!(twice.tests["TestFine"].outcome, Outcome::Passed);

    let elsewhere =
        run(&["TestZone"], RunOptions { surroundings: Surroundings::Elsewhere, ..Default::default() });
    assert_eq!(elsewhere.tests["TestZone"].outcome, Outcome::Failed);

    let hung = run(&["TestHangs"], RunOptions { time_limit: Duration::from_secs(2), ..Default::default() });
    assert!(hung.timed_out && hung.tests["TestHangs"].outcome == Outcome::Unfinished);

    let panicked = run(&["TestPanics"], RunOptions::default());
    assert!(panicked.tests["TestPanics"].outcome >= Outcome::Failed && panicked.tail.contains("panic: boom"));

    assert_eq!(fs::read_dir(root.path().join("cart")).unwrap().count(), 3);
}
