//! Offers the static methods that the package's tests can mock.

use std::collections::BTreeSet;

use ir::{Op, TypeId};

use super::Builder;

/// Gives the types of which their answers need values.
pub(super) fn add(builder: &mut Builder) -> Vec<TypeId> {
    let (sources, classes, package) = (builder.sources, builder.classes, builder.package);
    let (program, mut needed) = (&sources.program, Vec::new());
    if program.patches.is_empty() || !sources.module(builder.offer.catalog.package).can_mock_statics() {
        return needed;
    }
    for patch in &program.patches {
        let (method, signature) =
            (&sources.patches[patch.global], program.types.signature(program[patch.global].ty));
        let declared = classes.method(method.owner, &method.signature);
        let Some(signature) = signature.filter(|signature| {
            builder.can_use(method.owner)
                && declared.is_none_or(|it| classes.can_access(package, method.owner, it.access))
                && signature.params.iter().chain(&signature.results).all(|ty| classes.can_name(package, *ty))
        }) else {
            continue;
        };
        builder.offer.catalog.patches.insert(patch.global);
        needed.extend(signature.answer());
        // Frameworks hand out plain objects, such as a principal, which the caller casts.
        let callers: BTreeSet<_> = patch.calls.iter().map(|(caller, _)| *caller).collect();
        let code = callers.into_iter().flat_map(|caller| program[caller].instructions());
        needed.extend(code.filter_map(|it| if let Op::TypeIs(_, ty) = it.op { Some(ty) } else { None }));
    }
    needed
}
