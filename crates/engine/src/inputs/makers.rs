//! For each type, what the catalog offers to make one or to change one.

use api::{Callable, CallableId, Scope, Value};
use ir::{Const, GlobalId, Kind, Role, TypeId};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Makers {
    by_type: FxHashMap<TypeId, Sources>,
    none: Sources,
}

#[derive(Default)]
pub struct Sources {
    /// Functions that return the type without needing one, the most natural first.
    pub constructors: Vec<CallableId>,
    /// Other functions and methods that return it.
    pub producers: Vec<CallableId>,
    /// Methods that may change it.
    pub mutators: Vec<CallableId>,
    pub globals: Vec<GlobalId>,
    pub constants: Vec<Value>,
}

pub fn value_of(constant: &Const) -> Value {
    match constant {
        Const::Zero => Value::Zero,
        Const::Bool(value) => Value::Bool(*value),
        Const::Int(value) => Value::Int(*value),
        Const::Float(value) => Value::float(*value),
        Const::Text(text) => Value::text(text),
    }
}

/// The type that a call gives, if a test can use it as a value.
pub fn product(scope: Scope, callable: &Callable) -> Option<TypeId> {
    let types = &scope.program.types;
    let is_error = |ty: &TypeId| types[*ty].role == Some(Role::Error);
    match &callable.results[..] {
        [made] => Some(*made),
        [made, error] if is_error(error) => Some(*made),
        _ => None,
    }
    .filter(|made| !is_error(made))
}

impl Makers {
    pub fn new(scope: Scope) -> Self {
        let (mut makers, types) = (Self::default(), &scope.program.types);
        let pointee = |ty| if let Kind::Pointer(pointee) = types.kind(ty) { *pointee } else { ty };
        let is_declared = |ty| types[pointee(ty)].name.as_ref().is_some_and(|name| !name.package.is_empty());
        let mut ids: Vec<CallableId> = scope.catalog.callable_ids().collect();
        ids.sort_by_key(|id| {
            (!scope.catalog[*id].public, !scope.catalog[*id].name.to_lowercase().starts_with("new"))
        });
        for id in ids {
            let callable = &scope.catalog[id];
            if let Some(made) = product(scope, callable).filter(|made| is_declared(*made)) {
                let needs_one = callable.params.iter().any(|param| pointee(param.ty) == pointee(made));
                let sources = makers.of_mut(made);
                if callable.is_method || needs_one {
                    &mut sources.producers
                } else {
                    &mut sources.constructors
                }
                .push(id);
            }
            let Some(receiver) = callable.params.first().filter(|_| callable.is_method).map(|param| param.ty)
            else {
                continue;
            };
            if matches!(types.kind(receiver), Kind::Pointer(_) | Kind::Map(..) | Kind::Slice(_)) {
                makers.of_mut(receiver).mutators.push(id);
                if pointee(receiver) != receiver {
                    makers.of_mut(pointee(receiver)).mutators.push(id);
                }
            }
        }
        for global in scope.catalog.variables.keys() {
            makers.of_mut(scope.program[*global].ty).globals.push(*global);
        }
        for constant in scope.program.constants.iter().filter(|constant| is_declared(constant.ty)) {
            makers.of_mut(constant.ty).constants.push(value_of(&constant.value));
        }
        makers
    }

    pub fn of(&self, ty: TypeId) -> &Sources {
        self.by_type.get(&ty).unwrap_or(&self.none)
    }

    fn of_mut(&mut self, ty: TypeId) -> &mut Sources {
        self.by_type.entry(ty).or_default()
    }
}
