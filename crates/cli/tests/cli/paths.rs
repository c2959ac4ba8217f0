use serde_json::json;

use crate::schema;
use crate::support::{Project, line};

#[test]
fn lists_paths_with_their_inputs_and_feasibility() {
    let project = Project::fees();
    let before = project.files();

    let listing = project.run(&["paths", "(*Desk).Fee", "--format", "json"]).exits(0).json();

    assert!(schema::matches("paths", &listing), "{listing:#}");
    let paths = listing["paths"].as_array().unwrap();
    let ending = |comment| paths.iter().find(|path| path["end_line"] == line(comment)).unwrap();
    assert_eq!(ending("dead")["feasibility"]["kind"], "infeasible");
    assert_eq!(ending("solved")["feasibility"]["kind"], "feasible");
    assert_eq!(
        ending("solved")["inputs"],
        json!([{"kind": "parameter", "name": "cents"}, {"kind": "dependency", "name": "d.rates.Percent()"}])
    );
    assert_eq!(paths.iter().filter(|path| path["end"] == "error").count(), 2);
    assert_eq!(project.files(), before);
}

#[test]
fn text_shows_a_panic_path() {
    Project::fees().run(&["paths", "Share"]).exits(0).prints("panics, feasible").prints("parameter people");
}

#[test]
fn draws_either_graph_in_either_notation() {
    let project = Project::fees();
    let by_line = format!("fees.go:{}", line("dead"));
    project.run(&["paths", &by_line, "--format", "dot"]).exits(0).prints("digraph \"Desk.Fee\"");
    let data = project.run(&["paths", "fees.Desk.Fee", "--format", "mermaid", "--graph", "data"]);
    data.exits(0).prints("flowchart TD").prints("(dependency)");
}

#[test]
fn a_name_that_fits_no_function_or_several_gets_candidates() {
    let project = Project::fees();
    project.write("old/old.go", "package old\n\nfunc Share() {}\n");
    project.run(&["paths", "Fea"]).refuses("The nearest are:\n  example.com/fees.Desk.Fee");
    project.run(&["paths", "Share"]).refuses("names 2 functions").refuses("example.com/fees/old.Share");
    project.run(&["paths", "fees.go:1"]).refuses("is not in a function");
    project.run(&["paths", "Fee", "--graph", "data"]).refuses("needs a format that draws");
}
