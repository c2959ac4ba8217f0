//! What a call reads of the objects that it is given, which says what a service's test has to set up.

use std::collections::BTreeSet;

use api::Scope;
use ir::{Callee, FunctionId, Kind, LocalId, Op, Operand, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};

const MOST_FUNCTIONS: usize = 400;

#[derive(Default)]
pub struct Reads {
    /// By name, since code often copies a property from one class to its namesake in another.
    pub fields: BTreeSet<String>,
    /// The methods that it calls, each with the type of its receiver.
    pub methods: BTreeSet<(TypeId, String)>,
    /// Whether it calls what a service inherits from a library, which may use any of its dependencies.
    pub is_partial: bool,
}

/// For each function under test. Empty where a package sees neither services nor models.
pub fn of_package(scope: Scope) -> FxHashMap<FunctionId, Reads> {
    let (program, catalog) = (scope.program, scope.catalog);
    if catalog.services.is_empty() && catalog.models.is_empty() {
        return FxHashMap::default();
    }
    let by_key = program.function_ids().map(|id| (program[id].key.as_str(), id)).collect();
    let focal = catalog.callables.iter().filter(|it| it.focal).filter_map(|it| it.function);
    focal.map(|function| (function, Reads::new(scope, &by_key, function))).collect()
}

impl Reads {
    /// Follows calls by the declared class of their receivers, and none through an interface.
    fn new(scope: Scope, by_key: &FxHashMap<&str, FunctionId>, start: FunctionId) -> Self {
        let (mut reads, types) = (Self::default(), &scope.program.types);
        let (mut found, mut seen, mut next) = (vec![start], FxHashSet::from_iter([start]), 0);
        while let Some(function) =
            found.get(next).filter(|_| next < MOST_FUNCTIONS).map(|id| &scope.program[*id])
        {
            next += 1;
            reads.add_fields(function, types);
            for instruction in function.instructions() {
                let callee = match &instruction.op {
                    Op::Closure(id, ..) => Some(*id),
                    Op::Call(call) => match &call.callee {
                        Callee::Function(id, _) => Some(*id),
                        Callee::Method(receiver, name) => {
                            let ty = function.type_of(receiver);
                            let method =
                                types.method(ty, name).filter(|_| *types.kind(ty) != Kind::Interface);
                            let id = method.and_then(|it| by_key.get(it.function.as_deref()?)).copied();
                            reads.methods.insert((ty, name.clone()));
                            reads.is_partial |= id.is_none() && scope.catalog.services.contains(&ty);
                            id
                        }
                        _ => None,
                    },
                    _ => None,
                };
                found.extend(callee.filter(|id| seen.insert(*id)));
            }
        }
        reads
    }

    /// A field that only a library's model loads, as in copying every property, does not count.
    fn add_fields(&mut self, function: &ir::Function, types: &ir::Types) {
        let mut addresses: FxHashMap<LocalId, &str> = FxHashMap::default();
        let mut loaded: Vec<(LocalId, &str)> = Vec::new();
        for instruction in function.instructions() {
            match (&instruction.op, instruction.targets.first()) {
                (Op::FieldAddress(object, index), Some(target)) => {
                    let fields =
                        types.element(function.type_of(object)).map_or(&[][..], |it| types.fields(it));
                    addresses.extend(fields.get(*index as usize).map(|field| (*target, &*field.name)));
                }
                (Op::Load(Operand::Local(address)), Some(target)) => {
                    loaded.extend(addresses.get(address).map(|name| (*target, *name)));
                }
                (Op::Opaque { reason: Op::PLATFORM, operands }, _) => {
                    loaded.retain(|(local, _)| !operands.contains(&Operand::Local(*local)));
                }
                _ => {}
            }
        }
        self.fields.extend(loaded.into_iter().map(|(_, name)| name.to_owned()));
    }

    /// Whether it calls the method on something of this type.
    pub fn calls(&self, types: &ir::Types, ty: TypeId, method: &str) -> bool {
        let fits =
            |receiver: TypeId| types.implements(ty, receiver) || types[ty].name == types[receiver].name;
        self.methods.iter().any(|(receiver, name)| name == method && fits(*receiver))
    }
}
