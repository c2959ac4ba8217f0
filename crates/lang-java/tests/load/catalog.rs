//! What the tests of `shop.app` may call and build.

use api::{Callable, Catalog};
use ir::{PackageId, TypeId};

use crate::fixture::SHOP;

fn catalog() -> &'static Catalog {
    SHOP.1.catalog(PackageId(0))
}

fn name(ty: &TypeId) -> &'static str {
    let ty = &SHOP.1.program.types[*ty];
    ty.name.as_ref().map_or(&ty.key, |name| &name.name)
}

fn callables(focal: bool) -> Vec<String> {
    let describe = |callable: &Callable| {
        let params: Vec<&str> = callable.params.iter().map(|param| name(&param.ty)).collect();
        format!("{:?} {}({})", callable.form, callable.name, params.join(", "))
    };
    catalog().callables.iter().filter(|callable| callable.focal == focal).map(describe).collect()
}

fn recipe(key: &str) -> (bool, Vec<&'static str>) {
    let recipe = &catalog().recipes[&SHOP.1.program.types.find(key).unwrap()];
    (recipe.fakeable, recipe.implementations.iter().map(name).collect())
}

#[test]
fn all_that_a_test_can_reach_is_focal() {
    let expected = [
        "Constructor Desk()",
        "Observer getServed(Desk)",
        "Setter setServed(Desk, int)",
        "Ordinary serve(Desk, Desk.Tier, Map, Shape, Reader)",
        "Ordinary larger(Integer, Integer)",
        "Observer compare(Comparator, Item, Item)",
        "Constructor Ticket(Desk)",
        "Ordinary values()",
        "Ordinary valueOf(String)",
    ];
    let sorted = |mut list: Vec<String>| {
        list.sort();
        list
    };
    assert_eq!(sorted(callables(true)), sorted(expected.map(str::to_owned).into()));
}

#[test]
fn inputs_are_made_as_a_person_would_make_them() {
    let offered = callables(false);
    for wanted in [
        "Injection items(Desk, Desk.Items)",
        "Ordinary builder()",
        "Setter sku(Item.ItemBuilder, String)",
        "Observer build(Item.ItemBuilder)",
        "Constructor Square()",
        "Setter side(Shape.Square, double)",
        "Constructor StringReader(String)",
    ] {
        assert!(offered.iter().any(|it| it == wanted), "no {wanted} in {offered:#?}");
    }
}

#[test]
fn dependencies_are_mocked_and_data_is_not() {
    assert_eq!(recipe("shop.app.Desk.Items"), (true, vec![]));
    assert_eq!(recipe("shop.model.Shape"), (false, vec!["Shape.Square"]));
    assert_eq!(recipe("#thrown(java.io.IOException)").1, ["IOException", "RuntimeException"]);
}

#[test]
fn only_statics_that_are_not_final_can_be_set() {
    let variables =
        catalog().variables.iter().map(|(id, it)| (SHOP.1.program[*id].name.as_str(), it.settable));
    let own: Vec<_> = variables.filter(|(name, _)| name.starts_with("Desk.")).collect();
    assert_eq!(own, [("Desk.limit", true), ("Desk.BY_PRICE", false)]);
}
