//! A scan, as text.

use api::{Blocker, Scan, ScannedFunction};

use crate::reasons::explain;
use crate::style::{Style, brief, count, printable};
use crate::summary::{join, missing_libraries, section, warnings};

const BLOCKERS_SHOWN: usize = 3;

/// Lists at most `most` functions.
pub fn scan_text(scan: &Scan, most: usize, style: Style) -> String {
    let heading = style.heading("Uncovered  Blocked  Function");
    let rows = scan.functions.iter().map(|function| row(function, style)).collect();
    let totals = match scan.uncovered {
        _ if scan.branches == 0 => "No branches were found.".to_owned(),
        0 => format!("The existing tests take every one of {}.", count(scan.branches, "branch")),
        uncovered => format!(
            "{uncovered} of {} uncovered, in {}; {} of them blocked.",
            count(scan.branches, "branch"),
            count(scan.functions.len(), "function"),
            scan.blocked,
        ),
    };
    join(&[
        warnings(&scan.warnings, style),
        section(heading, rows, most),
        missing_libraries(&scan.missing_libraries, style),
        vec![totals],
    ])
}

fn row(function: &ScannedFunction, style: Style) -> String {
    let mut row = format!(
        "{:>9}  {:>7}  {}  {}",
        format!("{}/{}", function.uncovered, function.branches),
        function.blocked,
        printable(&function.function),
        style.faint(&format!("{}:{}", printable(&function.path), function.line)),
    );
    for blocker in function.blockers.iter().take(BLOCKERS_SHOWN) {
        row += &format!("\n{:22}{}", "", blocker_text(blocker));
    }
    row
}

fn blocker_text(blocker: &Blocker) -> String {
    let why = explain(&blocker.reason);
    let detail = why.detail.map(|detail| format!(": {}", brief(detail, 100))).unwrap_or_default();
    let library = blocker.library.as_ref().map(|library| format!("; needs {library}")).unwrap_or_default();
    format!("{}{detail} ({}{library})", why.title, count(blocker.branches, "branch"))
}
