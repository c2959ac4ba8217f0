//! What constructs lower to.

use ir::{FunctionKind, Op, SiteKind};

use crate::{module, verified};

/// Compares the source and the text of its functions with the snapshot of that name.
fn check(name: &str, source: &str) {
    check_module(name, source, &[]);
}

fn check_module(name: &str, source: &str, other_files: &[(&str, &str)]) {
    let text = format!("package m{}\n", source.replace("\n        ", "\n"));
    let sources = verified(module(&[&[("m.go", text.as_str())], other_files].concat()).path());
    assert!(sources.warnings.is_empty(), "{:?}", sources.warnings);
    let program = &sources.program;
    let functions = program.function_ids().map(|id| ir::print(program, id));
    let snapshot = [text].into_iter().chain(functions).collect::<Vec<_>>().join("\n");
    insta::with_settings!({omit_expression => true, prepend_module_to_snapshot => false}, {
        insta::assert_snapshot!(name, snapshot);
    });
}

#[test]
fn conditions_and_switches() {
    check(
        "conditions_and_switches",
        r#"
        func allowed(age int, member bool) bool { return age >= 18 && !(member || age > 65) }
        func rate(tier string) (percent int) {
            switch tier {
            case "gold", "platinum":
                percent = 10
                fallthrough
            default:
                percent++
            case "":
                panic("no tier")
                percent = -1
            }
            return
        }
        func size(v any) int {
            switch v := v.(type) {
            case string:
                return len(v)
            case nil, error:
            }
            return v.(int)
        }"#,
    );
}

#[test]
fn implicit_panics() {
    check(
        "implicit_panics",
        r#"
        type node struct { next *node; counts map[string]int; data [4]byte }
        func walk(n *node, i uint8) byte { n.counts["a"]++; return n.next.data[i] }
        func cut(s []int, text string, i int) ([]int, string) { return s[1:i], text[i:] }
        func arithmetic(a, b int, x float64) (int, float64) { return a/b%3 << b &^ 1, x / x }"#,
    );
}

#[test]
fn variables_and_evaluation_order() {
    check(
        "variables_and_evaluation_order",
        r#"
        type point struct{ x, y int }
        func (p *point) step() int { p.x++; return p.x }
        func swap(a, b int, s []int) { a, b, s[a] = b, a, 0 }
        func rebuilt(p point) point { p.y = 2; return p }
        func readAfterCalls(p point) int { return p.x + p.step() }
        func captures(fixed, counted int) func() { return func() { counted += fixed } }"#,
    );
}

#[test]
fn loops() {
    check(
        "loops",
        r#"
        func text(s string) (last rune) { for _, last = range s { }; return }
        func table(m map[string]int) { for k, v := range m { if v == 0 { delete(m, k); break } } }
        func own(keep func(*int)) { for i := 0; ; i++ { keep(&i) } }
        func first(seq func(func(int) bool)) int { for n := range seq { return n }; return -1 }"#,
    );
}

#[test]
fn loop_variables_are_shared_before_go_1_22() {
    check_module(
        "shared_loop_variables",
        "
        func shared(keep func(*int), s []int) { for _, n := range s { keep(&n) } }",
        &[("go.mod", "module example.com/m\n\ngo 1.21\n")],
    );
}

#[test]
fn calls_and_literals() {
    check(
        "calls_and_literals",
        r#"
        type logger interface{ Log(string, ...any) }
        type box[T any] struct{ value T }
        func (b box[T]) get() T { return b.value }
        type service struct { logger; *box[int] }
        func (s service) run() func() int { s.Log("n", 1, nil); return s.get }
        func twice[T ~int | ~float64](n T) any { return n * 2 }
        var boxes = []*box[any]{2: {twice(seed)}}
        var seed = 4"#,
    );
}

#[test]
fn deferring_and_concurrency() {
    check(
        "deferring_and_concurrency",
        r#"
        func safely(work func() int) (n int) {
            defer func() { if recover() != nil { n = -1 } }()
            return work()
        }
        func relay(in <-chan int, out chan<- int) {
            go close(out)
            select {
            case n := <-in:
                out <- n
            default:
            }
        }"#,
    );
}

#[test]
fn library_calls() {
    check(
        "library_calls",
        r#"
        import ("context"; "errors"; "fmt"; "os"; "sort"; "strconv"; "strings"; "sync"; "time")
        func parse(s string) (int, error) {
            _, value, _ := strings.Cut(s, "=")
            n, err := strconv.Atoi(value)
            return n, fmt.Errorf("%q: %w", s, err)
        }
        func late(ctx context.Context, due time.Time) bool {
            var path *os.PathError
            return errors.As(ctx.Err(), &path) == time.Now().After(due)
        }
        func effects(mu *sync.Mutex, names []string) {
            mu.Lock()
            defer mu.Unlock()
            sort.Strings(names)
            os.Exit(len(strings.Repeat(os.Getenv("A"), 2)))
            fmt.Println()
        }"#,
    );
}

#[test]
fn only_constants_that_hold_everywhere_remove_edges() {
    check_module(
        "constant_conditions",
        r#"
        import "runtime"
        const debug, wide = false, ^uint(0)>>32 > 0
        func f() string {
            if debug { return "dead" }
            if !wide || tagged { return "alive elsewhere" }
            switch runtime.GOOS { case "none": return "alive elsewhere" }
            return ""
        }"#,
        &[("tagged.go", "//go:build !other\n\npackage m\n\nconst tagged = false\n")],
    );
}

#[test]
fn sites_are_described_in_source_terms() {
    let text = "package m\nfunc f(ok bool, n int, tags []string) {\n\
        if !ok || (n+1)<=len(\n\ttags,\n) {}\nswitch n % 2 { case 1: }\nfor range tags {}\n}";
    let sources = verified(module(&[("m.go", text)]).path());
    let sites = sources.program.sites.iter();
    let sites = sites.map(|it| {
        format!("{} {:?}: {} | {} | {:?}", it.span.line, it.kind, it.text, it.negated, it.comparison)
    });
    insta::assert_snapshot!(sites.collect::<Vec<_>>().join("\n"), @r"
    2 Entry: f |  | None
    3 Condition: ok | !ok | None
    3 Condition: (n+1) <= len(tags,) | (n+1) > len(tags,) | Some(Le)
    6 Condition: n % 2 == 1 | n % 2 != 1 | Some(Eq)
    7 LoopBody: range tags |  | None
    7 LoopExit: after range tags |  | None
    ");
}

#[test]
fn a_function_that_nests_too_deeply_is_opaque_and_spoils_no_other() {
    let sum = |terms| vec!["n"; terms].join("+");
    let text = format!(
        "package m\nfunc deep(n int) bool {{ return n > 0 && {} > 0 }}\nfunc fine(n int) int {{ return {} }}",
        sum(1100),
        sum(990)
    );
    let sources = verified(module(&[("m.go", &text)]).path());
    let program = &sources.program;
    let is_opaque =
        |function: &ir::Function| function.instructions().any(|it| matches!(it.op, Op::Opaque { .. }));
    let functions: Vec<_> = program.functions.iter().map(|it| (&*it.name, it.kind, is_opaque(it))).collect();
    assert_eq!(functions, [("deep", FunctionKind::Function, true), ("fine", FunctionKind::Function, false)]);
    assert_eq!(program.sites.iter().map(|site| site.kind).collect::<Vec<_>>(), [SiteKind::Entry; 2]);
    assert!(sources.probed[0].contains("bool {pathsmithprobe.Mark(0); return n > 0 && n+n"));
    let warnings: Vec<_> =
        sources.warnings.iter().map(|it| format!("{}: {}", it.subject, it.message)).collect();
    assert_eq!(
        warnings,
        ["m.go:2: the branches of deep are not analysed: its syntax is not understood, or nests too deeply"]
    );
}
