//! `pathsmith scan`.

use crate::schema;
use crate::support::{FEES, Project};

const SHIFTS: &str = r#"package fees

import "math/rand"

func Lucky(cents int) int {
	if rand.Intn(10) == 0 {
		return 0
	}
	if cents > 100 {
		return 100
	}
	return cents
}
"#;

const TEST: &str = r#"package fees

import "testing"

func TestShare(t *testing.T) {
	if Share(6, 3) != 2 {
		t.Fail()
	}
}
"#;

#[test]
fn functions_are_ranked_by_what_their_tests_miss_and_nothing_is_written() {
    let project = Project::new(&[("fees.go", FEES), ("shifts.go", SHIFTS), ("fees_test.go", TEST)]);
    let before = project.files();

    let scan = project.run(&["scan", "--format=json"]).exits(0).json();

    assert!(schema::matches("scan", &scan), "{scan}");
    let functions = scan["functions"].as_array().unwrap();
    let rows: Vec<_> = functions
        .iter()
        .map(|it| format!("{} {}/{} {}", it["function"], it["uncovered"], it["branches"], it["blocked"]))
        .collect();
    assert_eq!(rows, [r#""Desk.Fee" 9/9 0"#, r#""Lucky" 5/5 2"#]);
    assert_eq!(functions[1]["blockers"][0]["branches"], 2, "{scan}");
    let text = project.run(&["scan", "--top=1"]).exits(0);
    text.prints("9/9        0  Desk.Fee  fees.go:16")
        .prints("… and 1 more")
        .prints("14 of 15 branches uncovered");
    assert_eq!(project.files(), before);
}
