//! What a call reads of the objects that it is given, which says what a service's test has to set up.

use std::collections::{BTreeMap, BTreeSet};

use api::{Callable, Scope};
use ir::{Callee, FunctionId, Kind, LocalId, Op, Operand, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};

const MOST_FUNCTIONS: usize = 400;

#[derive(Default)]
pub struct Reads {
    /// By name, each with the classes that it is read from.
    fields: BTreeMap<String, BTreeSet<TypeId>>,
    /// Whether it copies properties to their namesakes in another class.
    copies: bool,
    /// By name and the type of the receiver, with whether any such call's result is used.
    methods: BTreeMap<String, BTreeMap<TypeId, bool>>,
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
                            let is_used =
                                reads.methods.entry(name.clone()).or_default().entry(ty).or_default();
                            *is_used = *is_used || function.uses_result(instruction);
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
        let mut addresses: FxHashMap<LocalId, (&str, TypeId)> = FxHashMap::default();
        let mut loaded: Vec<(LocalId, (&str, TypeId))> = Vec::new();
        for instruction in function.instructions() {
            match (&instruction.op, instruction.targets.first()) {
                (Op::FieldAddress(object, index), Some(target)) => {
                    let owner = function.type_of(object);
                    let fields = types.element(owner).map_or(&[][..], |it| types.fields(it));
                    addresses
                        .extend(fields.get(*index as usize).map(|field| (*target, (&*field.name, owner))));
                }
                (Op::Load(Operand::Local(address)), Some(target)) => {
                    loaded.extend(addresses.get(address).map(|field| (*target, *field)));
                }
                (Op::Opaque { reason: Op::PLATFORM, operands }, _) => {
                    let count = loaded.len();
                    loaded.retain(|(local, _)| !operands.contains(&Operand::Local(*local)));
                    self.copies |= loaded.len() < count;
                }
                _ => {}
            }
        }
        for (_, (name, owner)) in loaded {
            self.fields.entry(name.to_owned()).or_default().insert(owner);
        }
    }

    /// Whether it may read what a method of this callable's class puts in a field.
    pub fn has_field(&self, types: &ir::Types, mutator: &Callable, name: &str) -> bool {
        let owner = mutator.params[0].ty;
        let is_builder = mutator.results == [owner];
        let is_related = |other: &TypeId| types.implements(owner, *other) || types.implements(*other, owner);
        self.fields.get(name).is_some_and(|owners| self.copies || is_builder || owners.iter().any(is_related))
    }

    pub fn calls(&self, method: &str) -> bool {
        self.methods.contains_key(method)
    }

    /// Whether it uses what the method gives on something of this type; `None` if it calls no method of that name.
    pub fn uses(&self, types: &ir::Types, ty: TypeId, method: &str) -> Option<bool> {
        let fits =
            |receiver: TypeId| types.implements(ty, receiver) || types[ty].name == types[receiver].name;
        Some(self.methods.get(method)?.iter().any(|(receiver, is_used)| *is_used && fits(*receiver)))
    }
}
