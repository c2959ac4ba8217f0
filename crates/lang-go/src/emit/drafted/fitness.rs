//! Turns down a draft that is no test, checks nothing, swallows a failure, or could not be repeated.

use api::{Flaw, FlawKind};
use ir::Role;
use tree_sitter::Node;

use super::imports::import_path;
use crate::source::Sources;
use crate::text::{Text, ancestors, children, line_of, nodes};

const BARRED_IMPORTS: &str = "C crypto/rand math/rand math/rand/v2 os/exec os/signal plugin syscall unsafe";
const BARRED_FUNCTIONS: &str = "os.Chdir os.Clearenv os.Environ os.Exit os.ExpandEnv os.Getenv os.LookupEnv \
    os.Setenv os.Unsetenv runtime.Goexit time.Now time.Since time.Sleep time.Until";
const BARRED_METHODS: &str = "Parallel Skip SkipNow Skipf";

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub(super) fn check(text: &Text, sources: &Sources) -> Result<(), Flaw> {
    let unfit = |summary| Flaw::new(FlawKind::Unfit, summary);
    if text.tests().len() != 1 || matches!(text.tester(), "" | "_") {
        return Err(unfit("there must be exactly one function of the form func TestXxx(t *testing.T)"));
    }
    for node in nodes(text.root()) {
        if let Some(objection) = objection(text, node, sources) {
            return Err(unfit(objection).at(text.source, line_of(node)));
        }
    }
    let all = nodes(text.root());
    let is_own =
        |name: &str| sources.program.functions.iter().any(|it| it.name.rsplit('.').next() == Some(name));
    let first_use = all
        .iter()
        .filter(|it| it.kind().ends_with("identifier") && is_own(text.of(**it)))
        .map(Node::start_byte)
        .min();
    // What comes before the code under test is only set-up.
    let is_about_it = |check: &Node| {
        first_use.is_none_or(|first| first < check.start_byte())
            || ancestors(*check).any(|it| {
                it.kind() == "func_literal"
                    || text.tests().iter().all(|test| *test != it) && it.kind() == "function_declaration"
            })
    };
    match all.iter().any(|node| is_check(text, *node) && is_about_it(node)) {
        true => Ok(()),
        false => Err(unfit("the test checks nothing")),
    }
}

fn objection(text: &Text, node: Node, sources: &Sources) -> Option<&'static str> {
    let code = text.of(node);
    let is_barred_method =
        || text.field(node, "operand") == text.tester() && lists(BARRED_METHODS, text.field(node, "field"));
    Some(match node.kind() {
        "import_spec" if lists(BARRED_IMPORTS, import_path(text, node)) => "a test may not import this",
        "selector_expression" if lists(BARRED_FUNCTIONS, code) || is_barred_method() => {
            "a test may not use this"
        }
        "function_declaration" if matches!(text.field(node, "name"), "init" | "TestMain") => {
            "a test may not declare this"
        }
        "call_expression" if code == "recover()" && !is_checked_recovery(text, node) => {
            "a panic is recovered from, and not checked"
        }
        "return_statement" if gives_up_silently(text, node) => "it returns early, and does not fail",
        "short_var_declaration" | "assignment_statement" | "expression_statement"
            if drops_error(text, node, sources) =>
        {
            "an error is dropped, and not checked"
        }
        "assignment_statement" if changes_global(text, node, sources) => {
            "a package-level variable is changed, and not put back with t.Cleanup"
        }
        _ => return None,
    })
}

/// A failure that hangs on a condition which could go either way.
fn is_check(text: &Text, node: Node) -> bool {
    let decides = |statement: Node| match statement.child_by_field_name("condition") {
        Some(condition) if statement.kind() == "if_statement" => {
            let is_tautology = condition.kind() == "binary_expression"
                && text.field(condition, "left") == text.field(condition, "right");
            !is_tautology && nodes(condition).iter().any(|part| part.kind() == "identifier")
        }
        _ => statement.kind().ends_with("_case"),
    };
    text.is_failure(node) && ancestors(node).any(decides)
}

fn is_checked_recovery(text: &Text, call: Node) -> bool {
    let function = ancestors(call).find(|it| matches!(it.kind(), "func_literal" | "function_declaration"));
    let holder = ancestors(call)
        .find(|it| it.kind() == "short_var_declaration")
        .filter(|it| function.is_some_and(|function| it.start_byte() > function.start_byte()));
    let held = holder.and_then(|it| targets(it).first().map(|target| text.of(*target)));
    let is_about_it = |check: Node| {
        let decider = ancestors(check).find(|it| it.kind() == "if_statement");
        let conditions = decider
            .into_iter()
            .flat_map(|it| ["initializer", "condition"].map(|field| it.child_by_field_name(field)));
        conditions.flatten().flat_map(nodes).any(|part| part == call || Some(text.of(part)) == held)
    };
    function.is_some_and(|function| {
        nodes(function).into_iter().any(|node| is_check(text, node) && is_about_it(node))
    })
}

/// A `return` from the test that no failure comes before in its block, which skips the checks after it.
fn gives_up_silently(text: &Text, exit: Node) -> bool {
    let function = ancestors(exit).find(|it| matches!(it.kind(), "func_literal" | "function_declaration"));
    let block = ancestors(exit).find(|it| it.kind() == "block" || it.kind().ends_with("_case"));
    function.is_some_and(|function| text.tests().contains(&function))
        && block.is_some_and(|block| !nodes(block).into_iter().any(|node| text.is_failure(node)))
}

fn targets(assignment: Node<'_>) -> Vec<Node<'_>> {
    assignment.child_by_field_name("left").map(children).unwrap_or_default()
}

/// By name, since a draft has no types yet: every function of that name ends with an error.
fn drops_error(text: &Text, assignment: Node, sources: &Sources) -> bool {
    let is_bare = assignment.kind() == "expression_statement";
    let values = if is_bare { Some(assignment) } else { assignment.child_by_field_name("right") };
    let call = values.and_then(|values| values.named_child(0));
    let name = call.map_or("", |call| text.field(call, "function")).rsplit('.').next();
    let program = &sources.program;
    let mut namesakes = program.functions.iter().filter(|it| it.name.rsplit('.').next() == name).peekable();
    (is_bare || targets(assignment).last().is_some_and(|last| text.of(*last) == "_"))
        && namesakes.peek().is_some()
        && namesakes
            .all(|it| it.results.last().is_some_and(|ty| program.types[*ty].role == Some(Role::Error)))
}

fn changes_global(text: &Text, assignment: Node, sources: &Sources) -> bool {
    let is_local = |name: &str| {
        let declared = text.all("short_var_declaration").flat_map(targets).map(|target| text.of(target));
        declared.chain(text.all("var_spec").map(|spec| text.field(spec, "name"))).any(|local| local == name)
    };
    let is_global = |target: &Node| {
        let name = text.of(*target).split(['.', '[']).next().unwrap_or_default();
        let names = |it: &ir::Global| it.name == name || sources.package_name(&it.package) == name;
        sources.program.globals.iter().any(names) && !is_local(name)
    };
    let is_deferred = |statement: &Node| {
        let defers =
            |it: Node| it.kind() == "defer_statement" || text.field(it, "function").ends_with(".Cleanup");
        ancestors(*statement).any(defers)
    };
    let restored: Vec<_> = text
        .all("assignment_statement")
        .filter(is_deferred)
        .flat_map(targets)
        .map(|it| text.of(it))
        .collect();
    let is_restored = |target: &Node| restored.iter().any(|it| text.of(*target).starts_with(it));
    // An entry is put back by deleting it.
    let is_deleted = |target: &Node| {
        text.of(*target)
            .split_once('[')
            .is_some_and(|(map, _)| text.source.contains(&format!("delete({map},")))
    };
    targets(assignment).iter().any(|it| is_global(it) && !is_restored(it) && !is_deleted(it))
}
