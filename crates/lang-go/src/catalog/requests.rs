//! What makes the HTTP requests for a package's handlers.

use api::{Callable, Catalog, Form, Param, Recipe};
use ir::{Kind, Program};

pub(super) fn add(program: &Program, catalog: &mut Catalog) {
    let types = &program.types;
    // It is there only if a test can import it, and some function takes a request.
    let Some(plain) =
        catalog.callables.iter().find(|it| it.package == "net/http/httptest" && it.name == "NewRequest")
    else {
        return;
    };
    let (plain, package) = (plain.clone(), catalog.package);
    for (index, shape) in
        program.requests.iter().enumerate().filter(|it| program.package_of(it.1.function) == package)
    {
        let params = vec![Param { name: "request".to_owned(), ty: shape.ty }];
        catalog.callables.push(Callable { form: Form::Request(index), params, ..plain.clone() });
        let mut pending = vec![shape.ty];
        while let Some(ty) = pending.pop() {
            let fields = types.fields(ty);
            let recipe = Recipe { fields: (0..fields.len() as u32).collect(), ..Recipe::default() };
            if catalog.recipes.insert(ty, recipe).is_none() {
                let key = if let Kind::Map(key, _) = types.kind(ty) { Some(*key) } else { None };
                pending.extend(fields.iter().map(|field| field.ty).chain(types.element(ty)).chain(key));
            }
        }
    }
}
