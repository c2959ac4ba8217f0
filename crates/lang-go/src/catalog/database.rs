//! Lets tests script a database, wherever its handle is kept.

use api::{Catalog, Recipe, Variable};
use ir::{Database, GlobalId, Kind, TypeId};

use super::Builder;

/// The globals of the project that hold a handle, in any package. This comes before their types are followed.
pub(super) fn add_variables(builder: &Builder, catalog: &mut Catalog) {
    let Builder { program, scope, .. } = builder;
    for (id, global) in
        (0..).map(GlobalId).zip(&program.globals).filter(|_| builder.sources.scripting.is_some())
    {
        if builder.is_own(&global.package)
            && scope.can_use(&global.package, &global.name)
            && program.database.is_held_by(&program.types, global.ty)
            && !scope.holds_lock(global.ty)
        {
            catalog.variables.insert(id, Variable { settable: true });
        }
    }
}

pub(super) fn add_recipes(builder: &Builder, catalog: &mut Catalog) {
    let (types, database) = (&builder.program.types, &builder.program.database);
    let is_usable = |ty: &TypeId| builder.sources.scripting.is_some() && builder.scope.can_name(*ty);
    let handles: Vec<_> = database.handles.iter().copied().filter(is_usable).collect();
    let mut is_needed = false;
    for (ty, recipe) in &mut catalog.recipes {
        // Only the library can make what such an interface returns.
        let is_sealed =
            |result: &TypeId| handles.contains(result) || types[*result].key.starts_with("*database/sql.");
        let queries = |it: &ir::Method| {
            types.signature(it.signature).is_some_and(|it| it.results.iter().any(is_sealed))
        };
        if *types.kind(*ty) == Kind::Interface
            && types[*ty]
                .methods
                .iter()
                .any(|it| queries(it) || it.name.starts_with("Exec") || it.name.starts_with("Select"))
            && let Some(handle) = handles.iter().find(|handle| types.implements(**handle, *ty))
        {
            *recipe = Recipe { implementations: vec![*handle], ..Recipe::default() };
            is_needed = true;
        }
    }
    let handles: Vec<_> =
        handles.into_iter().filter(|it| is_needed || catalog.recipes.contains_key(it)).collect();
    let Some(first) = handles.first() else { return };
    let questions = types[*first].methods.iter().filter(|it| Database::is_question(&it.name));
    let mut pending: Vec<_> =
        questions.filter_map(|it| types.signature(it.signature)).flat_map(|it| it.answer()).collect();
    while let Some(ty) = pending.pop() {
        let is_made_up = types[ty].key.starts_with(Database::KEY);
        if !catalog.recipes.contains_key(&ty) && (is_made_up || builder.scope.can_name(ty)) {
            let fields = if is_made_up { types.fields(ty) } else { &[] };
            catalog
                .recipes
                .insert(ty, Recipe { fields: (0..fields.len() as u32).collect(), ..Recipe::default() });
            pending.extend(fields.iter().map(|field| field.ty).chain(types.element(ty)));
        }
    }
    catalog
        .recipes
        .extend(handles.into_iter().map(|it| (it, Recipe { fakeable: true, ..Recipe::default() })));
}
