//! Ways to make a generic class of the project's, such as `Reply<T>`, with the type arguments that its users expect.
//!
//! The IR has one type for all of them, so which way suits which place is left to the search.

use api::{Callable, CallableId};
use ir::TypeId;

use super::{Builder, Member};
use crate::classes::{MethodId, Parameter};

const MOST_INSTANCES: usize = 8;

/// Offers a maker or mutator again for each of its class's instances, and gives the types that those take.
pub(super) fn add(builder: &mut Builder, id: MethodId) -> Vec<TypeId> {
    let (classes, types) = (builder.classes, &builder.sources.program.types);
    let method = &classes[id];
    // A factory has a variable of its own for the class's.
    let is_factory =
        method.is_static && method.generic && builder.product(id) == Some(classes[method.owner].ty);
    let variable = |param: &Parameter| {
        let is_own =
            is_factory && classes[method.owner].type_parameters == 1 && param.instantiated != param.typed.ty;
        param.typed.variable.or((is_own && types[param.typed.ty].key == "java.lang.Object").then_some(0))
    };
    let is_about_here = |arguments: &&Vec<TypeId>| {
        let is_usable = |ty: &TypeId| classes.class_id(*ty).is_none_or(|class| builder.can_use(class));
        arguments.iter().all(|ty| classes.can_name(builder.package, *ty) && is_usable(ty))
    };
    let instances = classes.instances.iter().filter(|(class, _)| *class == method.owner).map(|it| &it.1);
    let instances: Vec<_> = instances.filter(is_about_here).take(MOST_INSTANCES).collect();
    let catalog = &builder.offer.catalog;
    let is_done = catalog.unchecked.iter().any(|it| builder.offer.members[it.0 as usize] == Member::Call(id));
    if is_done || instances.is_empty() || method.params.iter().all(|param| variable(param).is_none()) {
        return Vec::new();
    }
    let mut needed = Vec::new();
    for arguments in instances {
        let mut callable: Callable = builder.callable(id);
        for (param, declared) in callable.params.iter_mut().rev().zip(method.params.iter().rev()) {
            param.ty = variable(declared).and_then(|index| arguments.get(index).copied()).unwrap_or(param.ty);
            needed.push(param.ty);
        }
        builder.push(Member::Call(id), callable);
    }
    let offered =
        (0..).map(CallableId).zip(&builder.offer.members).filter(|(_, it)| **it == Member::Call(id));
    builder.offer.catalog.unchecked.extend(offered.map(|(callable, _)| callable));
    needed
}
