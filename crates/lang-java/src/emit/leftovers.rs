//! Clears what libraries keep on the thread, which would otherwise reach the project's other tests.

use std::collections::BTreeSet;

use api::Test;
use ir::{Callee, Op};

use super::imports::library;
use super::package::Package;

/// How the names of the calls that leave something start, and the class and the method that clear it.
const CLEARERS: [(&str, &str, &str); 3] = [
    ("com.github.pagehelper.page.PageMethod.", "com.github.pagehelper.PageHelper", "clearPage"),
    (
        "org.springframework.security.core.context.SecurityContextHolder.",
        "org.springframework.security.core.context.SecurityContextHolder",
        "clearContext",
    ),
    ("org.slf4j.MDC.put", "org.slf4j.MDC", "clear"),
];

/// The statements that must follow the test.
pub(super) fn cleanups(package: &Package, test: &Test) -> BTreeSet<String> {
    let ran = test.expected.functions(package.program);
    let cleanup = |op: &Op| {
        let Op::Call(ir::Call { callee: Callee::External(name, _), .. }) = op else { return None };
        let (_, class, method) = CLEARERS.iter().find(|(start, ..)| name.starts_with(start))?;
        Some(format!("{}.{method}();", library(class)))
    };
    ran.into_iter()
        .flat_map(|id| package.program[id].instructions())
        .filter_map(|it| cleanup(&it.op))
        .collect()
}
