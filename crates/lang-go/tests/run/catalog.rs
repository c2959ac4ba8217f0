use api::Project;
use pathsmith_lang_go::catalog;

use crate::fixture::load;

#[test]
fn the_catalog_holds_what_a_test_may_write() {
    let shop = r#"package shop
        import ("errors"; "io"; "sync"; "example.com/m/money")
        var ErrEmpty, limit = errors.New("empty"), 3
        var guard sync.Mutex
        type Cart struct { lock sync.Mutex; total money.Amount; out io.Writer; sealed money.Sealed }
        func (c *Cart) Pay() error { return nil }
        func Sum[T int | float64](items ...T) (sum T) { return }
        func Never[T interface{ ~chan bool; never() }](T) {}"#;
    let money = "package money
        type Amount struct{ Currency string; cents int }
        type Sealed interface{ seal() }
        func New(cents int) Amount { return Amount{cents: cents} }
        func hidden() Amount { return Amount{} }";
    let root = crate::tree(&[
        ("go.mod", "module example.com/m\n\ngo 1.22\n"),
        ("shop/shop.go", shop),
        ("money/money.go", money),
    ]);
    let (project, package) = load(root.path(), "shop/shop.go");
    let (program, catalog) = (project.program(), catalog::build(project.sources(), package));

    let own = catalog.callables.iter().filter(|it| it.function.is_some());
    let own: Vec<_> = own.map(|it| (it.name.as_str(), it.focal)).collect();
    assert_eq!(own, [("Pay", true), ("Sum", true), ("Sum", true), ("New", false)]);
    assert!(catalog.uncallable.keys().any(|function| program[*function].name == "Never"));

    let variables = catalog.variables.iter().filter(|(id, _)| program[**id].package == "example.com/m/shop");
    let variables: Vec<_> = variables.map(|(id, it)| (program[*id].name.as_str(), it.settable)).collect();
    assert_eq!(variables, [("ErrEmpty", false), ("guard", false), ("limit", true)]);

    let recipe = |key: &str| &catalog.recipes[&program.types.find(key).unwrap()];
    assert_eq!(recipe("example.com/m/shop.Cart").fields, [1, 2, 3]);
    assert_eq!(recipe("example.com/m/money.Amount").fields, [0]);
    assert!(recipe("io.Writer").fakeable && !recipe("example.com/m/money.Sealed").fakeable);
    assert!(recipe("io.Writer").implementations.contains(&program.types.find("*bytes.Buffer").unwrap()));
}
