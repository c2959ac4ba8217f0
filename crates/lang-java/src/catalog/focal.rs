//! The constructors and methods that a package's tests are about.

use api::Callable;

use super::{Builder, Member};
use crate::classes::{MethodId, Model};

pub(super) fn add(builder: &mut Builder) {
    let classes = builder.classes;
    let mut here: Vec<_> = classes.ids().filter(|class| builder.is_declared_here(*class)).collect();
    here.sort_by_key(|class| &classes[*class].name);
    for &id in here.iter().flat_map(|class| &classes[*class].methods) {
        if classes[id].is_abstract || classes[id].inherited {
            continue;
        }
        match builder.obstacle(id) {
            None => builder.push(Member::Call(id), Callable { focal: true, ..builder.callable(id) }),
            Some(reason) => match through_supertype(builder, id) {
                Some((declared, callable)) => builder.push(Member::Call(declared), callable),
                None => {
                    let function = builder.function(id);
                    builder.offer.catalog.uncallable.extend(function.map(|it| (it, reason.to_owned())));
                }
            },
        }
    }
    here.into_iter().for_each(|class| super::serialization::add(builder, class));
}

/// A call of the method that this one overrides, for a class whose objects a test can get but not name.
fn through_supertype(builder: &Builder, id: MethodId) -> Option<(MethodId, Callable)> {
    let classes = builder.classes;
    let method = &classes[id];
    if method.is_static || method.is_constructor() || builder.can_use(method.owner) {
        return None;
    }
    let is_overridden = |other: &MethodId| {
        let signature = &classes[*other].signature;
        (*signature == method.signature || method.bridges.contains(signature))
            && builder.obstacle(*other).is_none()
    };
    let declared = (classes[method.owner].supertypes.iter().map(|it| &classes[*it]))
        .filter(|it| matches!(it.model, Model::Object | Model::Interface | Model::Enum))
        .filter(|it| it.binary_name != "java.lang.Object")
        .find_map(|it| it.methods.iter().copied().find(is_overridden))?;
    let mut callable = Callable { focal: true, function: builder.function(id), ..builder.callable(declared) };
    for (param, own) in callable.params.iter_mut().skip(1).zip(&method.params) {
        param.name.clone_from(&own.name);
        if !method.generic && classes.can_name(builder.package, own.instantiated) {
            param.ty = own.instantiated;
        }
    }
    Some((declared, callable))
}
