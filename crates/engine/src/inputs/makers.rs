//! For each type, what the catalog offers to make one or to change one.

use api::{Callable, CallableId, Form, Scope, Value};
use ir::{Const, FunctionId, GlobalId, Kind, Op, Role, TypeId};
use rustc_hash::FxHashMap;

use super::reads::{self, Reads};
use super::words::{Words, fields_used};
use crate::reach::CallGraph;

/// How many of the functions that a method calls are looked through for the fields that it touches.
const MOST_CALLEES: usize = 4;

#[derive(Default)]
pub struct Makers {
    by_type: FxHashMap<TypeId, Sources>,
    none: Sources,
    /// The fields that each mutator touches.
    fields: FxHashMap<CallableId, Vec<String>>,
    reads: FxHashMap<FunctionId, Reads>,
    /// What makes the HTTP requests for each function that takes one.
    requests: std::collections::BTreeMap<FunctionId, Vec<CallableId>>,
    /// What adds each of [`ir::Models::context_values`] to a context.
    pub carriers: Vec<(CallableId, usize)>,
}

#[derive(Default)]
pub struct Sources {
    /// Functions that return the type without needing one, the most natural first.
    pub constructors: Vec<CallableId>,
    /// Other functions and methods that return it.
    pub producers: Vec<CallableId>,
    /// Methods that may change it.
    pub mutators: Vec<CallableId>,
    /// Those of them that set one property.
    pub setters: Vec<CallableId>,
    pub injections: Vec<CallableId>,
    /// The constructors that a fake of it can be given.
    pub initializers: Vec<CallableId>,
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
    pub fn new(scope: Scope, calls: &CallGraph) -> Self {
        let (program, types) = (scope.program, &scope.program.types);
        let mut makers = Self { reads: reads::of_package(scope), ..Self::default() };
        let pointee = |ty| if let Kind::Pointer(pointee) = types.kind(ty) { *pointee } else { ty };
        let is_declared = |ty| {
            [ty, pointee(ty)]
                .iter()
                .any(|ty| types[*ty].name.as_ref().is_some_and(|name| !name.package.is_empty()))
        };
        let same_kind = |a: TypeId, b: TypeId| {
            std::mem::discriminant(types.kind(a)) == std::mem::discriminant(types.kind(b))
        };
        // The places that can hold a value as it is.
        let holders = |ty: TypeId| {
            std::iter::once(ty)
                .chain(types[ty].supertypes.iter().copied().filter(move |other| same_kind(ty, *other)))
        };
        let mut ids: Vec<CallableId> = scope
            .catalog
            .callable_ids()
            .filter(|id| !matches!(scope.catalog[*id].form, Form::Use(_)))
            .collect();
        ids.sort_by_key(|id| {
            let callable = &scope.catalog[*id];
            (
                !callable.public,
                callable.form != Form::Constructor && !callable.name.to_lowercase().starts_with("new"),
            )
        });
        let mut inherited = Vec::new();
        for id in ids {
            let callable = &scope.catalog[id];
            if let Form::Request(shape) = callable.form {
                makers.requests.entry(program.requests[shape].function).or_default().push(id);
                continue;
            }
            if let Form::Carry(value) = callable.form {
                makers.carriers.push((id, value));
                continue;
            }
            if super::database::uses_hidden_database(scope, calls, callable) {
                continue;
            }
            let is_modelled =
                |ty: &TypeId| matches!(types[*ty].role, Some(Role::Immutable | Role::Approximate));
            if let Some(made) =
                product(scope, callable).filter(|made| is_declared(*made) && !is_modelled(made))
            {
                let is_derived = callable.is_method
                    || callable.params.iter().any(|param| pointee(param.ty) == pointee(made));
                // A model is built, and not got from other objects.
                let is_roundabout =
                    is_derived && scope.catalog.models.contains(&made) && callable.name != "build";
                for holder in holders(made).filter(|_| !is_roundabout) {
                    match (is_derived, holder == made) {
                        (true, _) => makers.of_mut(holder).producers.push(id),
                        (false, true) => makers.of_mut(holder).constructors.push(id),
                        (false, false) => inherited.push((holder, id)),
                    }
                }
            }
            let Some(receiver) = callable.params.first().filter(|_| callable.is_method).map(|param| param.ty)
            else {
                continue;
            };
            if callable.form == Form::Initializer {
                makers.of_mut(receiver).initializers.push(id);
                continue;
            }
            let is_shared = matches!(types.kind(receiver), Kind::Pointer(_) | Kind::Map(..) | Kind::Slice(_));
            let is_declared_shared = is_shared && !is_modelled(&receiver);
            // What a thread goes on to do would race with the call under test.
            let mut bodies =
                callable.function.into_iter().flat_map(|function| calls.nearest(function, MOST_CALLEES));
            let starts_thread = bodies.any(|body| {
                program[body].instructions().any(|it| matches!(it.op, Op::Opaque { reason: Op::THREAD, .. }))
            });
            if is_declared_shared && callable.form != Form::Observer && !starts_thread {
                makers.add_mutator(receiver, id, callable.form);
                if pointee(receiver) != receiver && !types.nominal {
                    makers.add_mutator(pointee(receiver), id, callable.form);
                }
                let functions =
                    callable.function.into_iter().flat_map(|function| calls.nearest(function, MOST_CALLEES));
                makers.fields.insert(
                    id,
                    functions
                        .flat_map(|function| fields_used(program, function))
                        .map(str::to_owned)
                        .collect(),
                );
            }
        }
        inherited.into_iter().for_each(|(holder, id)| makers.of_mut(holder).constructors.push(id));
        let declared: FxHashMap<TypeId, Vec<CallableId>> = (makers.by_type.iter())
            .map(|(ty, sources)| (*ty, [&sources.mutators[..], &sources.injections].concat()))
            .collect();
        for (ty, subtype) in types.iter() {
            for id in subtype.supertypes.iter().filter_map(|supertype| declared.get(supertype)).flatten() {
                makers.add_mutator(ty, *id, scope.catalog[*id].form);
            }
        }
        // Calling a service that holds nothing but its dependencies prepares nothing.
        for ty in &scope.catalog.services {
            let sources = makers.of_mut(*ty);
            let given =
                sources.constructors.iter().map(|id| scope.catalog[*id].params.len()).max().unwrap_or(0);
            if types.fields(pointee(*ty)).len() <= sources.injections.len() + given {
                sources.mutators.retain(|id| sources.setters.contains(id));
            }
        }
        // An error that the code never mentions would only puzzle a reader.
        for global in scope
            .catalog
            .variables
            .keys()
            .filter(|global| types[program[**global].ty].role != Some(Role::Error))
        {
            holders(program[*global].ty).for_each(|holder| makers.of_mut(holder).globals.push(*global));
        }
        for constant in program
            .constants
            .iter()
            .filter(|constant| is_declared(constant.ty) || types[constant.ty].role == Some(Role::Enumerated))
        {
            makers.of_mut(constant.ty).constants.push(value_of(&constant.value));
        }
        makers
    }

    fn add_mutator(&mut self, ty: TypeId, id: CallableId, form: Form) {
        let sources = self.of_mut(ty);
        if form == Form::Injection { &mut sources.injections } else { &mut sources.mutators }.push(id);
        if form == Form::Setter {
            sources.setters.push(id);
        }
    }

    /// Whether the mutator touches a field that the code does. One whose body is unknown may.
    pub fn bears_on(&self, mutator: CallableId, words: &Words) -> bool {
        self.fields
            .get(&mutator)
            .is_none_or(|fields| fields.is_empty() || fields.iter().any(|field| words.fields.contains(field)))
    }

    /// Whether the mutator sets a field that the call reads. One whose body is unknown may.
    pub(super) fn is_read(&self, scope: Scope, mutator: CallableId, reads: &Reads) -> bool {
        let is_read = |field: &String| reads.has_field(&scope.program.types, &scope.catalog[mutator], field);
        let fields = self.fields.get(&mutator).filter(|fields| !fields.is_empty());
        fields.is_none_or(|fields| fields.iter().any(is_read))
    }

    pub(super) fn reads(&self, function: FunctionId) -> Option<&Reads> {
        self.reads.get(&function)
    }

    pub fn requests_for(&self, function: FunctionId) -> &[CallableId] {
        self.requests.get(&function).map_or(&[], Vec::as_slice)
    }

    pub fn requests(&self) -> impl Iterator<Item = &CallableId> {
        self.requests.values().flatten()
    }

    pub fn of(&self, ty: TypeId) -> &Sources {
        self.by_type.get(&ty).unwrap_or(&self.none)
    }

    fn of_mut(&mut self, ty: TypeId) -> &mut Sources {
        self.by_type.entry(ty).or_default()
    }
}
