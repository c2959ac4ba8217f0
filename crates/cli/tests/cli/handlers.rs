//! Tests for HTTP handlers, from a browser's recording.

use crate::support::Project;

const DESK: &str = include_str!("desk/desk.go");
pub const HAR: &str = include_str!("desk/desk.har");
pub const PERSONAL: [&str; 6] =
    ["marchand", "7fQ2xLm9Zk4Rt8Vb3Nc6Hd1W", "Yh3Kq8Lw2Zp7Xv5Tn9Bc", "13912345678", "tarragon", "velvet"];

#[test]
fn a_har_file_gets_handlers_and_their_neighbours_past_a_digest() {
    let project = Project::new(&[("desk.go", DESK), ("desk.har", HAR)]);

    let run = project.run(&["generate", "--traffic", "desk.har", "--budget", "300"]).exits(0);

    assert!(project.tool("go", &["test", "-cover"]).contains("coverage: 100.0%"), "{}", run.stdout);
    let mut files = project.files();
    files.remove("desk.har");
    for code in [
        r#"httptest.NewRequest(http.MethodPost, "/orders/ORD-2025-018342/refunds", strings.NewReader(tt.body))"#,
        r#"r.SetPathValue("id", "#,
        r#"r.Header.Set("X-Desk", "#,
        r#""voucher":"staff-2025-kx9""#,
        "ORD-2025-018342",
        "responds 202 when",
        "http.StatusAccepted",
    ] {
        assert!(files["desk_test.go"].contains(code), "no {code} in:\n{}", files["desk_test.go"]);
    }
    for text in files.values().chain([&run.stdout, &run.stderr]) {
        assert_eq!(PERSONAL.iter().find(|value| text.contains(*value)), None, "{text}");
    }
}
