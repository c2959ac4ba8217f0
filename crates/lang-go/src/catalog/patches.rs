//! Offers the functions that the package's tests can patch.

use std::collections::BTreeSet;

use ir::{GlobalId, Patch};

use super::Builder;
use crate::patches::Target;

pub(super) fn offered(builder: &Builder) -> BTreeSet<GlobalId> {
    let (scope, program) = (&builder.scope, builder.program);
    let can_patch = |patch: &&Patch| {
        scope.can_fake(program[patch.global].ty)
            && match &builder.sources.patches[patch.global] {
                Target::Function { package, name } => scope.can_use(package, name),
                Target::Method { receiver: ty, name } | Target::Promoted { holder: ty, name } => {
                    let declared = program.types[builder.base(*ty)].name.as_ref();
                    declared.is_some_and(|declared| scope.can_use(&declared.package, name))
                        && scope.can_name(*ty)
                }
            }
    };
    program.patches.iter().filter(can_patch).map(|patch| patch.global).collect()
}
