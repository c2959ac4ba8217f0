//! What makes the HTTP requests for a package's handlers, and the responses for its clients.

use api::{Callable, Catalog, Form, Param, Recipe};
use ir::{Kind, PackageId, Program, RequestShape, TypeId};

use super::Builder;
use crate::http::carried;

const HTTPTEST: &str = "net/http/httptest";

fn shapes(program: &Program, package: PackageId) -> impl Iterator<Item = (usize, &RequestShape)> {
    program.requests.iter().enumerate().filter(move |it| program.package_of(it.1.function) == package)
}

/// The project's and the library's types that go into the package's requests.
pub(super) fn wanted(program: &Program, package: PackageId) -> Vec<TypeId> {
    let of_shape = |(_, shape)| {
        let fields = carried(program, shape).map(|(.., field)| field.ty);
        fields.chain([shape.request]).chain(program.types.find("net/http.Header"))
    };
    shapes(program, package).flat_map(of_shape).collect()
}

pub(super) fn add(builder: &Builder, catalog: &mut Catalog) {
    let (program, types) = (builder.program, &builder.program.types);
    for (index, shape) in shapes(program, catalog.package) {
        if !builder.scope.can_use(HTTPTEST, "NewRequest") || !builder.scope.can_name(shape.request) {
            continue;
        }
        let params = vec![Param { name: "request".to_owned(), ty: shape.ty }];
        let maker = super::library::function(HTTPTEST, "NewRequest", params, shape.request);
        catalog.callables.push(Callable { form: Form::Request(index), ..maker });
        let mut pending = vec![shape.ty];
        while let Some(ty) = pending.pop() {
            let is_shaped =
                |ty: TypeId| types[ty].key.starts_with(RequestShape::KEY) || *types.kind(ty) == Kind::Text;
            if !is_shaped(ty) || catalog.recipes.contains_key(&ty) {
                continue;
            }
            let fields = (0..).zip(types.fields(ty));
            let usable = fields.filter(|(_, it)| is_shaped(it.ty) || catalog.recipes.contains_key(&it.ty));
            let recipe = Recipe { fields: usable.map(|(at, _)| at).collect(), ..Recipe::default() };
            catalog.recipes.insert(ty, recipe);
            let key = if let Kind::Map(key, _) = types.kind(ty) { Some(*key) } else { None };
            pending.extend(types.fields(ty).iter().map(|field| field.ty).chain(types.element(ty)).chain(key));
        }
    }
}
