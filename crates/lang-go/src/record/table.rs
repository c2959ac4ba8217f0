//! The file that tells the recorder what the numbers in instrumented code stand for.

use std::fmt::Write;

use ir::FunctionKind;

use crate::lower::Recording;
use crate::source::Sources;
use crate::syntax::quote;

pub(super) fn source(sources: &Sources, recording: &Recording) -> String {
    let program = &sources.program;
    let text = |text: &str| quote(text.as_bytes());
    let texts =
        |all: &[String]| format!("[]string{{{}}}", all.iter().map(|it| text(it) + ",").collect::<String>());
    let position = |position: Option<usize>| position.map_or(-1, |it| it as i64);

    let mut out = format!(
        "package record\n\nvar module = {}\n\nvar functions = []function{{\n",
        text(&sources.module.path)
    );
    for id in program.function_ids() {
        let (function, params) = (&program[id], recording.entries.get(&id));
        let _ = writeln!(
            out,
            "{{{}, {}, {}, {}, {}, {}}},",
            text(&program[program.package_of(id)].path),
            text(&function.name),
            program.outermost(id).0,
            params.is_some(),
            function.kind == FunctionKind::Method,
            params.map_or("nil".to_owned(), |names| texts(names)),
        );
    }
    out += "}\n\nvar branches = []branch{\n";
    let mut counts = vec![0; program.functions.len()];
    for site in &program.sites {
        let _ = writeln!(out, "{{{}, {}}},", site.function.0, counts[site.function.index()]);
        counts[site.function.index()] += 1;
    }
    out += "}\n\nvar callSites = []callSite{\n";
    for site in &recording.call_sites {
        let (method, global, arguments) = (text(&site.method), text(&site.global), texts(&site.arguments));
        let (function, fixed, last) = (site.function.0, position(site.fixed), position(site.last));
        let _ = writeln!(out, "{{{function}, {method}, {global}, {arguments}, {fixed}, {last}}},");
    }
    out += "}\n\nvar dataInterfaces = map[string]bool{\n";
    for key in &recording.data_interfaces {
        let _ = writeln!(out, "{}: true,", text(key));
    }
    out + "}\n"
}
