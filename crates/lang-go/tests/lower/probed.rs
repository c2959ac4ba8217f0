//! Probed code compiles, behaves as the original does, and reports paths that the IR has.

use std::collections::BTreeSet;
use std::path::Path;

use api::{Case, Depth, End, Project, Scope, Surroundings};
use ir::{BlockId, Edge, Function, FunctionKind, Op, Program, Terminator};
use pathsmith_lang_go::GoProject;
use symbolic::{Links, follow};

use crate::{fixture, module};

/// Runs each function whose name starts with `Try`, and gives how many there were.
fn check(root: &Path) -> usize {
    let project = GoProject::load(root, &Default::default()).unwrap();
    let program = project.program();
    assert_eq!(project.warnings().iter().map(|it| &it.message).collect::<Vec<_>>(), [""; 0]);
    assert_eq!(ir::verify(program), [""; 0]);
    for (file, probed) in program.files.iter().zip(&project.sources().probed) {
        let kept_lines = probed.split("\nvar _ = ").next().unwrap().matches('\n').count();
        assert_eq!(kept_lines, file.text.matches('\n').count(), "{probed}");
    }
    let harness = project.harness(Default::default()).unwrap();
    let (catalog, mut runner) = (harness.catalog(), harness.start(Surroundings::Here).unwrap());
    let tries: Vec<_> = catalog.callable_ids().filter(|id| catalog[*id].name.starts_with("Try")).collect();
    let links = Links::new(program);
    for id in &tries {
        let name = &catalog[*id].name;
        let cases = [Case::new(*id, Vec::new())];
        let observation = runner.run(&cases, Depth::Trace).unwrap().remove(0);
        assert_eq!(observation.end, End::Returned, "{name}");
        let trace: Vec<_> = observation.trace.iter().map(|step| step.edge).collect();
        assert!(!trace.is_empty(), "{name} was built without probes");
        assert_follows_the_ir(program, &trace);
        let execution = follow(Scope { program, catalog }, &links, &cases[0], &observation);
        assert_eq!(execution.disagreements, 0, "{name}: the IR gives some condition another value");
    }
    tries.len()
}

/// Each edge must be one that can come next in its function. No function may call itself.
fn assert_follows_the_ir(program: &Program, trace: &[Edge]) {
    let mut last = vec![None; program.functions.len()];
    for edge in trace {
        let site = &program[edge.site()];
        let function = &program[site.function];
        let previous = last[site.function.index()].replace(*edge);
        let (mut next, may_return) = previous.map_or((BTreeSet::new(), true), |it| after(function, it));
        // A panic can end a function anywhere, but those of the fixtures never start in a loop's body.
        if may_return || function.kind != FunctionKind::LoopBody {
            next.extend(reachable(function, BlockId(0), 0).0);
        }
        assert!(
            next.contains(edge),
            "line {}: `{}` is out of turn",
            site.span.line,
            site.describe(edge.taken())
        );
    }
}

fn after(function: &Function, edge: Edge) -> (BTreeSet<Edge>, bool) {
    for (id, block) in function.block_ids().zip(&function.blocks) {
        let is_it = |op: &Op| matches!(op, Op::Mark(site) if *site == edge.site());
        if let Some(index) = block.instructions.iter().position(|instruction| is_it(&instruction.op)) {
            return reachable(function, id, index + 1);
        }
        if let Terminator::Branch { site, then, otherwise, .. } = block.terminator
            && site == Some(edge.site())
        {
            return reachable(function, if edge.taken() { then } else { otherwise }, 0);
        }
    }
    panic!("{} lacks {edge:?}", function.name)
}

/// The first edges that control can meet from an instruction on, and whether it can return before any.
fn reachable(function: &Function, block: BlockId, instruction: usize) -> (BTreeSet<Edge>, bool) {
    let (mut edges, mut returns) = (BTreeSet::new(), false);
    let (mut pending, mut seen) = (vec![(block, instruction)], BTreeSet::new());
    while let Some((block, start)) = pending.pop() {
        let mut marks = function[block].instructions[start..].iter().filter_map(|it| match it.op {
            Op::Mark(site) => Some(site),
            _ => None,
        });
        match (marks.next(), &function[block].terminator) {
            (Some(site), _) => _ = edges.insert(Edge::new(site, true)),
            (None, Terminator::Branch { site: Some(site), .. }) => {
                edges.extend([true, false].map(|taken| Edge::new(*site, taken)));
            }
            (None, Terminator::Return(_)) => returns = true,
            (None, other) => {
                pending.extend(
                    other.successors().into_iter().filter(|next| seen.insert(*next)).map(|it| (it, 0)),
                );
            }
        }
    }
    (edges, returns)
}

#[test]
fn awkward_code_at_an_old_language_version() {
    assert_eq!(check(&fixture("old")), 11);
}

#[test]
fn generics_and_iterators() {
    assert_eq!(check(&fixture("modern")), 4);
}

#[test]
fn code_that_was_never_formatted() {
    let text = "\u{feff}package m;import(\"time\")
        var(名=1);const(a=iota;b)
        func TryTight(){x,p:=-1,new(bool);if!*p{switch(x){case-1:goto L};panic((x))};L:for range\"ab\"{}}
        func TryEmpty(){for;;{break};switch{};switch x:=名;x{};if 名>a{;};select{default:};L:for{continue_:=1;_=continue_;break L};goto M;M:}
        func TryLines(){if`a
b`==\"a\\nb\"[:名+2]&&time.Now().Unix()>0{return};panic(0)}
        var last=名 // with no line break after it";
    assert_eq!(check(module(&[("m.go", &text.replace('\n', "\r\n"))]).path()), 3);
}
