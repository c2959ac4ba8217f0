//! What a run must not claim, or write, however well its own runs went.

use crate::support::Project;

#[test]
fn a_line_that_a_panic_skips_is_not_reached() {
    let source = "package fees

func Store(n int) (result int) {
	defer func() { recover() }()
	var seen map[int]bool
	seen[n] = true
	return 5
}
";
    Project::new(&[("fees.go", source)]).run(&["generate", "--target=fees.go:7"]).exits(1);
}

#[test]
fn nothing_is_asserted_that_hangs_on_chance_the_calendar_or_the_machine() {
    let source = r#"package fees

import (
	"math/rand"
	"os"
	"time"
)

func Rare() bool {
	if rand.Intn(1000000) == 0 {
		return true
	}
	return false
}

func Leap() bool { return time.Now().YearDay() == 366 }

func Late() bool {
	now := time.Now()
	return now.Sub(now.Truncate(24*time.Hour)) > 23*time.Hour
}

func Shift() string {
	if time.Since(time.Now().Truncate(24*time.Hour)) > 23*time.Hour {
		return "late"
	}
	return "early"
}

func Host() string {
	name, _ := os.Hostname()
	return name
}

func Expired(deadline time.Time) bool { return deadline.Before(time.Now()) }
"#;
    let project = Project::new(&[("fees.go", source)]);
    project.run(&["generate"]).exits(0);
    let report = project.report();
    let mut tested: Vec<_> =
        report["tests"].as_array().unwrap().iter().map(|test| &test["function"]).collect();
    tested.dedup();
    assert_eq!(tested, ["Expired"]);
}
