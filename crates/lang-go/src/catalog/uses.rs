//! Calls of what a function returns, which are the only way into the closures of middleware and options.

use api::{Callable, CallableId, Catalog, Form, Param};
use ir::{FunctionKind, Kind, Op};

use super::Builder;

/// A wrapper that returns a wrapper is common. Deeper ones are not.
const MOST_DEPTH: usize = 2;

pub(super) fn add(builder: &Builder, catalog: &mut Catalog) {
    let mut start = 0;
    for _ in 0..MOST_DEPTH {
        let makers = catalog.callable_ids().skip(start);
        let uses: Vec<Callable> = makers.filter_map(|id| use_of(builder, id, &catalog[id])).collect();
        start = catalog.callables.len();
        catalog.callables.extend(uses);
    }
}

fn use_of(builder: &Builder, id: CallableId, maker: &Callable) -> Option<Callable> {
    let (program, types) = (builder.program, &builder.program.types);
    let is_literal =
        |op: &Op| matches!(op, Op::Closure(made, ..) if program[*made].kind == FunctionKind::Closure);
    program[maker.function?].instructions().find(|instruction| is_literal(&instruction.op))?;
    let made = match maker.results[..] {
        [made] => made,
        [made, error] if builder.is_error(error) => made,
        _ => return None,
    };
    let (name, signature, names) = match (types.kind(made), &types[made].methods[..]) {
        (Kind::Function(signature), _) => (&maker.name, signature, &[][..]),
        (Kind::Interface, [only]) if only.private_to.is_none() && types[made].role.is_none() => {
            (&only.name, types.signature(only.signature)?, &only.param_names[..])
        }
        // A library's router, with the handlers that the function has given it.
        (Kind::Pointer(router), _)
            if types[*router].name.as_ref().is_some_and(|it| !builder.is_own(&it.package)) =>
        {
            let serve = types.method(made, "ServeHTTP")?;
            (&serve.name, types.signature(serve.signature)?, &serve.param_names[..])
        }
        _ => return None,
    };
    let named = |(at, ty): (usize, &ir::TypeId)| Param {
        name: names.get(at).filter(|name| *name != "_").cloned().unwrap_or_default(),
        ty: *ty,
    };
    let can_name = |types: &[ir::TypeId]| builder.scope.can_name_all(types);
    (can_name(&[made]) && can_name(&signature.params) && can_name(&signature.results)).then(|| Callable {
        name: name.clone(),
        is_method: true,
        form: Form::Use(id),
        params: [Param { name: String::new(), ty: made }]
            .into_iter()
            .chain(signature.params.iter().enumerate().map(named))
            .collect(),
        results: signature.results.clone(),
        variadic: signature.variadic,
        ..maker.clone()
    })
}
