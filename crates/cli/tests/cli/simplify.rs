//! The simplifier, on what the real compilers say.

#[path = "../../benches/simplifier/audit.rs"]
mod audit;

use std::fs;

use api::{Language, LoadOptions};
use ir::{Edge, FunctionId, Program, SiteId};
use llm::{Names, Simplifier};

use crate::support::{Project, repository};
use audit::Audit;

const GO: &str = include_str!("fixtures/loans.go.txt");
const JAVA: &str = include_str!("fixtures/Loans.java.txt");

fn target_line(source: &str) -> u32 {
    source.lines().position(|line| line.ends_with("// target")).unwrap() as u32 + 1
}

fn function(program: &Program, name: &str) -> FunctionId {
    program.function_ids().find(|id| program[*id].name == name).unwrap()
}

/// Audits every function. Gives one function's prompt, then its conditions at the target, and the table behind them.
fn check(project: &dyn api::Project, name: &str, source: &str) -> (String, Names) {
    let (program, simplifier) = (project.program(), Simplifier::new(project).unwrap());
    let mut audit = Audit::new(program).unwrap();
    assert!(audit.all(&simplifier) >= 4);
    assert_eq!(audit.faults, [""; 0]);

    let id = function(program, name);
    let plain = simplifier.shorten(id, None).function;
    let leaks = audit.leaks_in_prompt(&plain, &plain);
    for leak in ["scan is shown", "金额 is shown", "\"cent\" is shown"] {
        assert!(leaks.iter().any(|it| it.contains(leak)), "the audit misses that {leak}: {leaks:?}");
    }
    assert!(plain.contains("fee += 25") && !plain.contains("spare"), "{plain}");

    let sites =
        (0..).map(SiteId).zip(&program.sites).filter(|(_, site)| site.span.line == target_line(source));
    let edges: Vec<_> = sites.map(|(id, _)| Edge::new(id, false)).collect();
    let mut names = simplifier.names();
    let shown = simplifier.simplify(id, Some(edges[0]), &mut names);
    let conditions: Vec<_> = edges.iter().map(|edge| simplifier.condition(*edge, &mut names)).collect();
    ([shown.function, shown.context, conditions.join("\n"), names.take_hints()].join("\n\n"), names)
}

/// Takes a test as a model would write it through restoring, and back with the messages that it might cause.
fn converse(names: &mut Names, test: &str, messages: &[&str]) -> String {
    let table = names.table();
    let test = table.iter().fold(test.to_owned(), |test, (it, name)| test.replace(&format!("<{name}>"), it));
    let restored = names.restore_code(&test);
    assert_eq!(names.hide_code(&restored), test);
    let hidden: Vec<_> = messages.iter().map(|message| names.hide_message(message)).collect();
    format!("{restored}\n\n{}", hidden.join("\n"))
}

#[test]
fn go_is_hidden_by_symbol_and_restored() {
    let directory = Project::new(&[("loans.go", GO)]);
    let project = lang_go::Go.load(&directory.root(), &LoadOptions::default()).unwrap();

    let (prompt, mut names) = check(&*project, "Loan.Approve", GO);

    insta::assert_snapshot!(prompt);
    let test = "func Test<Approve>(t *testing.T) {\n\t_, err := <NewLoan>(\"Ann\").<Approve>(nil, time.Time{}, 1)\n\t\
        if !errors.Is(err, <ErrRefused>) {\n\t\tt.Error(\"<Approve> passed\")\n\t}\n}";
    let messages = [
        "./loans_test.go:9:4: l.Borower undefined (type *Loan has no field or method Borower, but does have field Borrower)",
        "--- FAIL: TestApprove (0.00s)",
        "call 400-820-8820 or \"desk@northwind.example\": the lender has refused",
        "panic: runtime error: index out of range [3] with length 2",
        "never shown to Marisol Quintanilla, 139 1287 4406",
    ];
    insta::assert_snapshot!(converse(&mut names, test, &messages));
}

#[test]
fn java_is_hidden_by_symbol_and_restored() {
    let directory = Project::new(&[("src/main/java/com/northwind/loans/Loans.java", JAVA)]);
    fs::remove_file(directory.root().join("go.mod")).unwrap();
    directory
        .write("pom.xml", fs::read(repository().join("crates/lang-java/tests/run/project/pom.xml")).unwrap());
    let project = lang_java::Java.load(&directory.root(), &LoadOptions::default()).unwrap();

    let (prompt, mut names) = check(&*project, "Loans.approve", JAVA);

    insta::assert_snapshot!(prompt);
    let test = "import static org.junit.jupiter.api.Assertions.assertEquals;\nclass <Loans>Test {\n  @Test void startsEmpty() {\n    \
        assertEquals(List.of(0).get(0), new <Loans>().<size>());\n  }\n}";
    let messages = [
        "LoansTest.java:4: error: cannot find symbol; symbol: method forget(int); location: class com.northwind.loans.Loans",
        "java.lang.IllegalStateException: the lender has refused",
        "org.opentest4j.AssertionFailedError: expected: <25> but was: <50>",
    ];
    insta::assert_snapshot!(converse(&mut names, test, &messages));
}

#[test]
fn the_command_shows_names_only_when_asked() {
    let project = Project::new(&[("loans.go", &GO.replace('\n', "\r\n"))]);
    let before = project.files();
    let target = format!("--target=loans.go:{}", target_line(GO));

    let hidden = project.run(&["simplify", "Loan.Approve", &target]).exits(0).prints("if /*!*/Y0.");

    assert!(!hidden.stdout.contains("Approve") && !hidden.stdout.contains('\r'), "{}", hidden.stdout);
    project.run(&["simplify", "Approve", "--names"]).exits(0).prints("Y2 = Approve");
    project.run(&["simplify", "Aprove"]).refuses("Loan.Approve");
    let beside = format!("--target=loans.go:{}", target_line(GO) + 1);
    project.run(&["simplify", "Approve", &beside]).refuses("no branch starts on line");
    assert_eq!(project.files(), before);
}

#[test]
fn a_far_target_brings_the_calls_that_lead_to_it() {
    let source = "package fees\n\nfunc A(n int) int { return b(n + 1) }\nfunc b(n int) int { return b2(n + 2) }\n\
        func b2(n int) int { return c(n) }\nfunc c(n int) int { return d(n + 3) }\nfunc d(n int) int {\n\tif n == 77 {\n\t\treturn 0\n\t}\n\treturn n\n}\n";
    let project = Project::new(&[("fees.go", source)]);

    assert!(!project.run(&["simplify", "A"]).exits(0).stdout.contains("+ 3"));
    project.run(&["simplify", "A", "--target=fees.go:8"]).exits(0).prints("+ 3").prints("/*!*/Y1 == 77");
}
