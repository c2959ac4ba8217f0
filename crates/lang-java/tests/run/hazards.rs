//! Whatever a case does, the next one runs.

use api::{Depth, End, Value};

use crate::fixture::{Jvm, call, root};

#[track_caller]
fn check(expectations: &[(&str, End)]) {
    let mut jvm = Jvm::here();
    for (name, end) in expectations {
        for depth in [Depth::Trace, Depth::Full] {
            assert_eq!(jvm.run(call(name, []), depth).end, *end, "{name} at {depth:?}");
            assert_eq!(jvm.result("grade", [Value::Int(95)]), Value::Int(1), "after {name}");
        }
    }
}

fn forbidden(attempt: &str) -> End {
    End::Unsafe(attempt.to_owned())
}

#[test]
fn a_case_that_never_ends_is_hung() {
    check(&["spin", "await", "awaitStubbornly", "doze", "power"].map(|name| (name, End::Hung)));
}

#[test]
fn a_case_cannot_take_the_jvm_with_it() {
    check(&[
        ("exit", End::Exited),
        ("halt", End::Exited),
        ("recurse", End::Crashed("stack overflow".to_owned())),
        ("allocate", End::OutOfMemory),
        ("seats", End::SetupFailed("a static initializer fails".to_owned())),
    ]);
}

#[test]
fn what_a_test_must_not_do_is_unsafe() {
    check(&[
        ("stray", forbidden("leave a thread running")),
        ("read", forbidden("read standard input")),
        ("flood", forbidden("print more than 128 KiB")),
        ("delete", forbidden("delete keep.txt")),
        ("listen", forbidden("use the network")),
        ("start", forbidden("start a process")),
        ("localize", forbidden("change the default locale")),
        ("configure", forbidden("change a system property")),
    ]);
    assert!(root().join("keep.txt").exists());
}

#[test]
fn starting_the_font_system_is_neither_an_attempt_nor_a_hang() {
    let end = Jvm::here().run(call("draw", []), Depth::Trace).end;
    // A JDK without fonts throws.
    assert!(matches!(end, End::Returned | End::Panicked { .. } | End::SetupFailed(_)), "{end:?}");
}
