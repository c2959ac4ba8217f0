//! Finds the inputs that are not simply arguments, and describes them as [`ir::Models`].

mod contexts;
mod environment;
mod getters;
mod outputs;

use api::Seams;
use ir::{GlobalId, Holder, Kind, Program, TypeId};

pub(crate) use self::contexts::context_lookup;
use crate::http::trace::Callers;

pub(crate) fn add_models(program: &mut Program, seams: &Seams) {
    let callers = Callers::new(program);
    crate::http::add_shapes(program, &callers);
    contexts::add(program, &callers);
    outputs::add(program, &callers);
    getters::add(program);
    let is_replaced = |global: &GlobalId| {
        let declared = &program[*global];
        let is_default = program.models.client.as_ref().is_some_and(|client| client.default == *global);
        (is_default || is_own(program, &declared.package) && holds_dependency(program, declared.ty))
            && !seams.keeps_real(&program.types[declared.ty].key)
            && !seams.keeps_real(&format!("{}.{}", declared.package, declared.name))
    };
    program.models.dependencies =
        (0..program.globals.len() as u32).map(GlobalId).filter(is_replaced).collect();
    environment::add(program, &callers);
}

/// The type of a place where code expects a value of one type, and may find none.
pub(crate) fn holder(program: &mut Program, name: &str, expected: TypeId) -> TypeId {
    if *program.types.kind(expected) == Kind::Interface {
        return expected;
    }
    let ty =
        program.types.intern(&format!("#holder {name} {}", program.types[expected].key), Kind::Interface);
    program.models.holders.insert(ty, Holder { name: name.to_owned(), expected });
    ty
}

fn is_own(program: &Program, package: &str) -> bool {
    program.packages.iter().any(|it| it.path == package)
}

/// A function, an interface, an HTTP client, or a pointer to the project's own wrapper around an interface.
fn holds_dependency(program: &Program, ty: TypeId) -> bool {
    let types = &program.types;
    let is_seam = |ty: TypeId| {
        *types.kind(ty) == Kind::Interface
            && !types[ty].methods.is_empty()
            && types[ty].role.is_none()
            && types[ty].key != "reflect.Type"
            || program.models.client.as_ref().and_then(|client| client.ty).is_some_and(|it| it.0 == ty)
    };
    match types.kind(ty) {
        _ if is_seam(ty) => true,
        Kind::Function(_) => true,
        Kind::Pointer(inner) => {
            types[*inner].name.as_ref().is_some_and(|name| is_own(program, &name.package))
                && types.method(ty, "Error").is_none()
                && types.fields(*inner).iter().any(|field| is_seam(field.ty))
        }
        _ => false,
    }
}
