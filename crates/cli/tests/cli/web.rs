//! Tests for Go services whose inputs come through gin, contexts, globals, the environment and HTTP clients.

use crate::archive::assert_holds;
use crate::support::Project;

macro_rules! fixture {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("web/", $name)))),*]
    };
}

const STORE: &str = include_str!("web/store/store.go");

#[test]
fn handlers_and_clients_are_covered_through_their_frameworks() {
    let project = Project::new(&fixture![
        "go.mod",
        "go.sum",
        "auth/auth.go",
        "clients/clients.go",
        "shop/shop.go",
        "site/site.go",
        "store/store.go"
    ]);
    project.tool("go", &["mod", "download"]);

    let run = project.run(&["generate", "--budget", "600"]).exits(0);

    let output = project.tool("go", &["test", "-v", "-cover", "./shop", "./site", "./clients"]);
    let covered = output.lines().filter(|line| line.starts_with("ok") && line.contains("coverage: 100.0%"));
    assert_eq!(covered.count(), 3, "{}\n{output}", run.stdout);
    assert!(!output.contains("[GIN-debug]"), "{output}");
    assert!(!run.stdout.contains("Invite panics"), "{}", run.stdout);
    let files = project.files();
    assert_holds(
        &files["shop/shop_test.go"],
        &[
            r#"[]string{"GET /items", "GET /items/:id", "POST /items"}"#,
            "NewHandler(store.New(tt.driver))",
            "type stubDriver struct {\n\tstore.Driver\n",
            r#"c.Params = gin.Params{{Key: "id", Value: "#,
            r#"c.Set("user", "#,
            r#""stock":86213"#,
            r#""contact":"ada@example.com""#,
            "/items?page=3917&sort_by=price",
            r#""created":"<any>""#,
            r#"w.Header().Get("X-Lucky")"#,
            r#"c.Keys["tenant"]"#,
            "c.IsAborted()",
        ],
    );
    assert!(!files["shop/shop_test.go"].contains("Vacuum"));
    assert_holds(
        &files["site/site_test.go"],
        &["auth.WithUser(", "quotaKey, int64(", "r.WithContext(", "withURLParams(r, ", r#""seen":"<any>""#],
    );
    assert_holds(
        &files["clients/clients_test.go"],
        &[
            "defer func(old store.Mailer) { store.Mail = old }(store.Mail)",
            r#"t.Setenv("WORKER_COUNT", "#,
            "&http.Client{Transport: ",
            "http.DefaultTransport = ",
            r#"newResponse(http.StatusOK, `{"cents":440127}`)"#,
            r#""http://rates.invalid/quotes""#,
            "fill(out, s.getOutput)",
            "_ ...CallOption",
        ],
    );
}

#[test]
fn an_old_module_sets_the_environment_by_hand_and_pins_what_it_reads() {
    const CODE: &str = "package fees\n\nimport \"os\"\n\nfunc Fee() int {\n\
        \tif os.Getenv(\"FEE_PLAN\") == \"waived-in-full\" {\n\t\treturn 0\n\t}\n\treturn 5\n}\n";
    let project = Project::new(&[("go.mod", "module example.com/fees\n\ngo 1.13\n"), ("fees.go", CODE)]);

    project.run(&["generate", "--budget", "300"]).exits(0);

    let tests = &project.files()["fees_test.go"];
    assert!(tests.contains(r#"defer setenv("FEE_PLAN", "#) && !tests.contains("t.Setenv"), "{tests}");
    let output = project.tool("env", &["FEE_PLAN=waived-in-full", "go", "test", "-cover"]);
    assert!(output.contains("coverage: 100.0%"), "{output}");
}

#[test]
fn the_flags_of_go_test_are_kept_from_code_that_reads_its_arguments() {
    const CODE: &str = "package fees\n\nimport \"os\"\n\nfunc Operands() (count int) {\n\
        \tfor _, word := range os.Args {\n\t\tif word[0] != '-' {\n\t\t\tcount++\n\t\t}\n\t}\n\treturn count\n}\n";
    let project = Project::new(&[("fees.go", CODE)]);

    project.run(&["generate", "--budget", "5"]).exits(0);

    let output = project.tool("go", &["test", "-v", "-args", "extra"]);
    assert!(output.contains("--- PASS: TestOperands"), "{output}");
}

#[test]
fn the_config_says_which_interfaces_are_faked() {
    const CODE: &str = r#"package fees

import "example.com/fees/store"

type Clock interface{ Hour() int }

type Rate interface{ Percent() int }

type noon struct{}

func (noon) Hour() int { return 12 }

type Flat struct{}

func (Flat) Percent() int { return 3 }

func Fee(clock Clock, rate Rate) int { return clock.Hour() * rate.Percent() }

func Notify() bool { return store.Mail != nil && store.Mail.Send("ada", "fees") == nil }
"#;
    const CONFIG: &str = "version = 1\n\n[seams]\nfake = [\"Rate\"]\nreal = [\"Clock\", \"store.Mail\"]\n";
    let project = Project::new(&[("fees.go", CODE), ("store/store.go", STORE), ("pathsmith.toml", CONFIG)]);

    project.run(&["generate", "--budget", "300", "--target", "fees#Fee", "--target", "fees#Notify"]).exits(1);

    let tests = &project.files()["fees_test.go"];
    assert_holds(tests, &["noon{}", "&stubRate{", "Notify()"]);
    assert!(!tests.contains("stubClock") && !tests.contains("stubMailer"), "{tests}");
}
