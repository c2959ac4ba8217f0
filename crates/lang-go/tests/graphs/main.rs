//! The IR's control flow, data flow, paths and diagrams, on lowered Go.

use std::collections::BTreeSet;
use std::fs;
use std::sync::LazyLock;

use ir::{BlockId, Cfg, Diagram, Flow, FunctionId, Op, OriginKind, PathEnd, Program, SiteId, SiteKind};

const FLOW: &str = include_str!("flow.go.txt");
/// How many independent conditions the function `Wide` has.
const WIDTH: usize = 40;

static PROGRAM: LazyLock<Program> = LazyLock::new(|| {
    let root = tempfile::tempdir().unwrap();
    let tests: String = (0..WIDTH).map(|bit| format!("if n&(1<<{bit}) != 0 {{ sum++ }}\n")).collect();
    let wide = format!("package m\nfunc Wide(n int64) (sum int) {{\n{tests}return\n}}\n");
    for (name, text) in [
        ("go.mod", "module m\n\ngo 1.22\n"),
        ("flow.go", FLOW),
        ("paths.go", include_str!("paths.go.txt")),
        ("wide.go", &wide),
    ] {
        fs::write(root.path().join(name), text).unwrap();
    }
    pathsmith_lang_go::load::load(root.path(), &Default::default()).unwrap().program
});

fn function(name: &str) -> FunctionId {
    PROGRAM.function_ids().find(|id| PROGRAM[*id].name == name).unwrap()
}

/// The block of the first statement that starts with `text`.
fn block(id: FunctionId, text: &str) -> BlockId {
    let is_it = |step: &ir::Instruction| {
        matches!(step.op, Op::Statement) && PROGRAM.source(id, step.span).starts_with(text)
    };
    PROGRAM[id].block_ids().find(|block| PROGRAM[id][*block].instructions.iter().any(is_it)).unwrap()
}

#[track_caller]
fn check_paths(name: &str, expected: &[&str]) {
    let (paths, truncated) = ir::paths(&PROGRAM[function(name)], 64);
    let show = |path: &ir::Path| {
        let shown = path.edges.iter().filter_map(|edge| match &PROGRAM[edge.site()] {
            ir::Site { kind: SiteKind::Entry | SiteKind::LoopExit, .. } => None,
            site => Some(site.describe(edge.taken())),
        });
        let end = match path.end {
            PathEnd::Check { fault, .. } => fault.describe().to_owned(),
            end => format!("{end:?}"),
        };
        format!("{} => {end}", shown.collect::<Vec<_>>().join("; ")).trim().to_owned()
    };
    assert_eq!(paths.iter().map(show).collect::<Vec<_>>(), expected);
    assert!(!truncated);
}

#[test]
fn reachability_follows_loops_and_stops_at_returns() {
    let id = function("Find");
    let cfg = Cfg::new(&PROGRAM[id]);
    let [test, found, missing] = ["if value", "return i", "return -1"].map(|text| block(id, text));
    assert!(cfg.reachable_from(test)[missing.index()] && !cfg.reachable_from(found)[missing.index()]);
    assert!(cfg.reaching(found)[test.index()] && !cfg.reaching(test)[found.index()]);
    let dominators = cfg.dominators();
    let dominates = |block| dominators.dominators(Cfg::node(block)).unwrap().any(|it| it == Cfg::node(test));
    assert!(dominates(found) && !dominates(missing));
}

#[test]
fn a_branch_controls_its_arm_but_not_what_follows_the_join() {
    let id = function("Flag");
    let controllers = Cfg::new(&PROGRAM[id]).controllers();
    assert_eq!(controllers[block(id, "large = true").index()], [block(id, "if a > 9")]);
    assert_eq!(controllers[block(id, "if large").index()], []);
}

#[test]
fn a_failed_check_leads_on_only_where_it_can_be_recovered() {
    for (name, ways_on) in [("Unguarded", 0), ("Recovers", 1)] {
        let cfg = Cfg::new(&PROGRAM[function(name)]);
        assert!(cfg.graph().raw_edges().iter().any(|edge| edge.target() == cfg.panic()), "{name}");
        assert_eq!(cfg.graph().neighbors(cfg.panic()).count(), ways_on, "{name}");
    }
}

#[test]
fn each_condition_is_decided_by_the_inputs_in_its_comment() {
    let mut wrong = Vec::new();
    for (line, text) in (1..).zip(FLOW.lines()) {
        let Some((_, expected)) = text.split_once("// ") else { continue };
        let is_here = |site: &ir::Site| {
            site.span.line == line && PROGRAM[PROGRAM[site.function].file].path == "flow.go"
        };
        let site = SiteId(PROGRAM.sites.iter().position(is_here).unwrap() as u32);
        let origins = Flow::new(&PROGRAM, PROGRAM.outermost(PROGRAM[site].function)).origins_of_site(site);
        let shown = origins.iter().map(|origin| match origin.kind {
            OriginKind::ReceiverField => format!("receiver {}", origin.name),
            kind => format!("{} {}", format!("{kind:?}").to_lowercase(), origin.name),
        });
        let found = shown.collect::<Vec<_>>().join(", ");
        if found != expected {
            wrong.push(format!("{line}: {} found: {found}", text.trim()));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_failing_check_is_decided_by_what_it_tests() {
    let id = function("Unguarded");
    let names = ir::paths(&PROGRAM[id], 8).0.into_iter().filter_map(|path| match path.end {
        PathEnd::Check { block, instruction, .. } => {
            Some(Flow::new(&PROGRAM, id).origins_of_check(block, instruction))
        }
        _ => None,
    });
    assert_eq!(names.flatten().map(|origin| origin.name).collect::<Vec<_>>(), ["node", "n"]);
}

#[test]
fn short_circuits_are_paths_of_their_own() {
    check_paths("ShortCircuit", &["a > 0; b > 0 => Return", "a > 0; b <= 0 => Return", "a <= 0 => Return"]);
}

#[test]
fn a_loop_is_skipped_or_run_once() {
    check_paths(
        "Find",
        &["range values; value == wanted => Return", "range values; value != wanted => Return", "=> Return"],
    );
    check_paths(
        "Countdown",
        &[
            "n > 0; n != stop; n > 0; n == stop => Return",
            "n > 0; n != stop; n <= 0 => Return",
            "n > 0; n == stop => Return",
            "n <= 0 => Return",
        ],
    );
    check_paths("Forever", &[]);
}

#[test]
fn a_jump_into_a_loop_still_gives_paths_that_end() {
    let (paths, truncated) = ir::paths(&PROGRAM[function("Tangled")], 64);
    assert!(!truncated && paths.iter().all(|path| path.end == PathEnd::Return));
    let edges: BTreeSet<_> = paths.iter().flat_map(|path| &path.edges).collect();
    assert_eq!(edges.len(), 5, "the entry, and both outcomes of two conditions");
}

#[test]
fn a_check_is_a_path_unless_the_way_there_has_settled_it() {
    check_paths("Unguarded", &["=> nil dereference", "=> division by zero", "=> Return"]);
    let (paths, _) = ir::paths(&PROGRAM[function("Guarded")], 64);
    assert_eq!(paths.iter().map(|path| path.end).collect::<Vec<_>>(), [PathEnd::Return; 4]);
}

#[test]
fn paths_end_in_panics_and_exits_too() {
    let (paths, _) = ir::paths(&PROGRAM[function("Ends")], 64);
    let ends: Vec<_> = paths.iter().map(|path| path.end).collect();
    assert_eq!(ends, [PathEnd::Panic, PathEnd::Stop, PathEnd::Return]);
}

#[test]
fn a_list_that_is_cut_short_still_takes_every_edge() {
    let (paths, truncated) = ir::paths(&PROGRAM[function("Wide")], 3);
    let edges: BTreeSet<_> = paths.iter().flat_map(|path| &path.edges).collect();
    assert_eq!((paths.len(), truncated, edges.len()), (3, true, 2 * WIDTH + 1));
}

#[test]
fn diagrams_show_source_text_as_text() {
    let id = function("Quoted");
    let (control, data) = (Diagram::control_flow(&PROGRAM, id), Diagram::data_flow(&PROGRAM, id));
    insta::assert_snapshot!([control.dot(), control.mermaid(), data.dot(), data.mermaid()].join("\n"));
}

#[test]
fn every_function_can_be_drawn() {
    for id in PROGRAM.function_ids() {
        assert!(Diagram::control_flow(&PROGRAM, id).dot().contains("n0 -> "), "{}", PROGRAM[id].name);
        assert!(Diagram::data_flow(&PROGRAM, id).mermaid().starts_with("flowchart"));
    }
}
