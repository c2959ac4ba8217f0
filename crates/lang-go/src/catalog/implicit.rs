//! Offers the inputs that are not simply arguments: dependencies in globals, settings and a context's values.

use std::collections::BTreeSet;

use api::{Callable, Catalog, Form, Param, Recipe, Variable};
use ir::{ContextKey, ContextValue, FunctionId, TypeId};

use super::{Builder, library};
use crate::http::gin;

/// Gives the types that these need, beyond those of callables and variables.
pub(super) fn add(builder: &Builder, catalog: &mut Catalog) -> Vec<TypeId> {
    let (program, models) = (builder.program, &builder.program.models);
    let below = packages_below(builder);
    let may_run =
        |all: &[FunctionId]| all.iter().any(|it| below.contains(&*program[program.package_of(*it)].path));
    let mut wanted = Vec::new();
    for global in &models.dependencies {
        let declared = &program[*global];
        let client = models.client.as_ref().filter(|client| client.default == *global);
        if client.map_or(below.contains(&*declared.package), |client| may_run(&client.senders))
            && builder.scope.can_use(&declared.package, &declared.name)
        {
            catalog.variables.insert(*global, Variable { settable: true });
        }
    }
    for (global, variable) in &mut catalog.variables {
        let ir::Global { package, name, .. } = &program[*global];
        variable.settable &= !builder.sources.seams.keeps_real(&format!("{package}.{name}"));
    }
    for setting in models.settings.iter().filter(|setting| may_run(&setting.readers)) {
        catalog.variables.insert(setting.global, Variable { settable: true });
    }
    for (index, value) in models.context_values.iter().enumerate().filter(|it| may_run(&it.1.readers)) {
        let Some(callable) = setter(builder, value).or_else(|| with_value(builder, catalog, value)) else {
            continue;
        };
        catalog.callables.push(Callable { form: Form::Carry(index), focal: false, ..callable });
        if let ContextKey::Literal(ty, _) = value.key {
            wanted.push(ty);
        }
    }
    wanted
}

/// The package, and all that it imports, directly or not.
fn packages_below<'a>(builder: &Builder<'a>) -> BTreeSet<&'a str> {
    let (mut found, mut pending) = (BTreeSet::new(), vec![builder.scope.package]);
    while let Some(path) = pending.pop() {
        if builder.is_own(path) && found.insert(path) {
            pending.extend(
                builder.sources.imports.get(path).iter().flat_map(|it| &it.imports).map(String::as_str),
            );
        }
    }
    found
}

fn setter(builder: &Builder, value: &ContextValue) -> Option<Callable> {
    let declared =
        |id: &FunctionId| builder.sources.functions.iter().find(|it| it.key == builder.program[*id].key);
    let all = value.setters.iter().filter_map(declared).flat_map(|declared| builder.callables(declared));
    // One that takes nothing but the context leaves the test no say.
    all.min_by_key(|callable| (callable.params.len() < 2, callable.params.len()))
}

fn with_value(builder: &Builder, catalog: &Catalog, value: &ContextValue) -> Option<Callable> {
    let can_name_key = match value.key {
        ContextKey::Literal(ty, _) => builder.scope.can_name(ty),
        ContextKey::Global(global) => catalog.variables.contains_key(&global),
        ContextKey::AddressOf(_) => false,
    };
    let types = &builder.program.types;
    let (context, any) = (types.find("context.Context")?, types.find("interface{}")?);
    let params = [("parent", context), ("key", any), (&value.name, value.ty)];
    let params = params.map(|(name, ty)| Param { name: name.to_owned(), ty }).into();
    (can_name_key && builder.scope.can_name(value.ty))
        .then(|| library::function("context", "WithValue", params, context))
}

/// Corrects a recipe by what is known of the type beyond its structure, and by the user's choice of seams.
pub(super) fn adjust(builder: &Builder, ty: TypeId, recipe: &mut Recipe) {
    let (types, seams) = (&builder.program.types, &builder.sources.seams);
    if let Some(holder) = builder.program.models.holders.get(&ty) {
        let wrong = types.find(if types[holder.expected].key == "string" { "int" } else { "string" });
        let both = [holder.expected].into_iter().chain(wrong);
        recipe.implementations = both.filter(|ty| builder.scope.can_name(*ty)).collect();
    } else if let Some(router) = gin::router_behind(types, ty) {
        *recipe = Recipe { implementations: vec![router], ..Recipe::default() };
    } else if gin::is_made_by_gin(types, ty) {
        recipe.fields.clear();
    } else if seams.keeps_real(&types[ty].key) {
        recipe.fakeable = false;
    } else if seams.fakes(&types[ty].key) && recipe.fakeable {
        recipe.implementations.clear();
    }
}
