//! For each type, what the catalog offers to make one or to change one.

use std::collections::BTreeSet;

use api::{Callable, CallableId, Form, Scope, Value};
use ir::{Const, FunctionId, GlobalId, Kind, Op, Role, TypeId, Types};
use rustc_hash::FxHashMap;

use super::reads::{self, Reads};
use super::rescue::ADDING;
use super::samples::words_in;
use super::words::{Words, fields_used, fields_written};
use crate::reach::CallGraph;

/// How many of the functions that a method calls are looked through for the fields that it touches.
const MOST_CALLEES: usize = 4;

#[derive(Default)]
pub struct Makers {
    by_type: FxHashMap<TypeId, Sources>,
    none: Sources,
    /// The fields that each mutator touches.
    fields: FxHashMap<CallableId, Vec<String>>,
    /// By the name of a field.
    changers: FxHashMap<String, Changers>,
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

/// The mutators that change a field, or what it holds.
#[derive(Default)]
pub(super) struct Changers {
    /// Those that are named for setting or adding, and do it themselves.
    pub direct: Vec<CallableId>,
    pub indirect: Vec<CallableId>,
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
    .filter(|made| !is_error(made) && callable.form != Form::Serialization)
}

fn pointee(types: &Types, ty: TypeId) -> TypeId {
    if let Kind::Pointer(pointee) = types.kind(ty) { *pointee } else { ty }
}

fn is_declared(types: &Types, ty: TypeId) -> bool {
    let is_named = |ty: &TypeId| types[*ty].name.as_ref().is_some_and(|name| !name.package.is_empty());
    [ty, pointee(types, ty)].iter().any(is_named)
}

fn is_modelled(types: &Types, ty: TypeId) -> bool {
    matches!(types[ty].role, Some(Role::Immutable | Role::Approximate))
}

/// The types of the places that can hold a value as it is.
fn holders(types: &Types, ty: TypeId) -> impl Iterator<Item = TypeId> {
    let kind = |ty: TypeId| std::mem::discriminant(types.kind(ty));
    std::iter::once(ty)
        .chain(types[ty].supertypes.iter().copied().filter(move |other| kind(*other) == kind(ty)))
}

impl Makers {
    pub fn new(scope: Scope, calls: &CallGraph) -> Self {
        let mut makers = Self { reads: reads::of_package(scope), ..Self::default() };
        let mut ids: Vec<CallableId> = scope.catalog.callable_ids().collect();
        ids.sort_by_key(|id| {
            let callable = &scope.catalog[*id];
            (
                !callable.public,
                callable.form != Form::Constructor && !callable.name.to_lowercase().starts_with("new"),
            )
        });
        let mut of_subtypes = Vec::new();
        for id in ids {
            match scope.catalog[id].form {
                Form::Use(_) => {}
                Form::Request(shape) => {
                    makers.requests.entry(scope.program.requests[shape].function).or_default().push(id)
                }
                Form::Carry(value) => makers.carriers.push((id, value)),
                _ if super::database::uses_hidden_database(scope, calls, &scope.catalog[id]) => {}
                _ => {
                    makers.add_maker(scope, id, &mut of_subtypes);
                    makers.add_method(scope, calls, id);
                }
            }
        }
        of_subtypes.into_iter().for_each(|(holder, id)| makers.of_mut(holder).constructors.push(id));
        makers.inherit_mutators(scope);
        makers.drop_idle_mutators(scope);
        makers.add_named_values(scope);
        makers
    }

    /// The constructors of subtypes are held back, so that they come after a type's own.
    fn add_maker(&mut self, scope: Scope, id: CallableId, of_subtypes: &mut Vec<(TypeId, CallableId)>) {
        let (types, callable) = (&scope.program.types, &scope.catalog[id]);
        let made = product(scope, callable).filter(|it| is_declared(types, *it) && !is_modelled(types, *it));
        let Some(made) = made else { return };
        let is_derived = callable.is_method
            || callable.params.iter().any(|param| pointee(types, param.ty) == pointee(types, made));
        // A model is built, and not got from other objects.
        let is_roundabout = is_derived && scope.catalog.models.contains(&made) && callable.name != "build";
        for holder in holders(types, made).filter(|_| !is_roundabout) {
            match (is_derived, holder == made) {
                (true, _) => self.of_mut(holder).producers.push(id),
                (false, true) => self.of_mut(holder).constructors.push(id),
                (false, false) => of_subtypes.push((holder, id)),
            }
        }
    }

    fn add_method(&mut self, scope: Scope, calls: &CallGraph, id: CallableId) {
        let (program, types, callable) = (scope.program, &scope.program.types, &scope.catalog[id]);
        let Some(receiver) = callable.params.first().filter(|_| callable.is_method).map(|param| param.ty)
        else {
            return;
        };
        if callable.form == Form::Initializer {
            return self.of_mut(receiver).initializers.push(id);
        }
        let is_shared = matches!(types.kind(receiver), Kind::Pointer(_) | Kind::Map(..) | Kind::Slice(_));
        let bodies = callable.function.map_or(Vec::new(), |it| calls.nearest(it, MOST_CALLEES));
        // What a thread goes on to do would race with the call under test.
        let starts_thread = bodies.iter().any(|body| {
            program[*body].instructions().any(|it| matches!(it.op, Op::Opaque { reason: Op::THREAD, .. }))
        });
        if is_shared && !is_modelled(types, receiver) && callable.form != Form::Observer && !starts_thread {
            self.add_mutator(receiver, id, callable.form);
            if pointee(types, receiver) != receiver && !types.nominal {
                self.add_mutator(pointee(types, receiver), id, callable.form);
            }
            self.note_fields(scope, id, &bodies);
        }
    }

    fn inherit_mutators(&mut self, scope: Scope) {
        let declared: FxHashMap<TypeId, Vec<CallableId>> = (self.by_type.iter())
            .map(|(ty, sources)| (*ty, [&sources.mutators[..], &sources.injections].concat()))
            .collect();
        for (ty, subtype) in scope.program.types.iter() {
            for id in subtype.supertypes.iter().filter_map(|supertype| declared.get(supertype)).flatten() {
                self.add_mutator(ty, *id, scope.catalog[*id].form);
            }
        }
    }

    /// Calling a service that holds nothing but its dependencies prepares nothing.
    fn drop_idle_mutators(&mut self, scope: Scope) {
        let types = &scope.program.types;
        for ty in &scope.catalog.services {
            let sources = self.of_mut(*ty);
            let given =
                sources.constructors.iter().map(|id| scope.catalog[*id].params.len()).max().unwrap_or(0);
            if types.fields(pointee(types, *ty)).len() <= sources.injections.len() + given {
                sources.mutators.retain(|id| sources.setters.contains(id));
            }
        }
    }

    fn add_named_values(&mut self, scope: Scope) {
        let (program, types) = (scope.program, &scope.program.types);
        // An error that the code never mentions would only puzzle a reader.
        let is_error = |global: &GlobalId| types[program[*global].ty].role == Some(Role::Error);
        for global in scope.catalog.variables.keys().filter(|global| !is_error(global)) {
            holders(types, program[*global].ty).for_each(|holder| self.of_mut(holder).globals.push(*global));
        }
        for constant in &program.constants {
            if is_declared(types, constant.ty) || types[constant.ty].role == Some(Role::Enumerated) {
                self.of_mut(constant.ty).constants.push(value_of(&constant.value));
            }
        }
    }

    fn add_mutator(&mut self, ty: TypeId, id: CallableId, form: Form) {
        let sources = self.of_mut(ty);
        if form == Form::Injection { &mut sources.injections } else { &mut sources.mutators }.push(id);
        if form == Form::Setter {
            sources.setters.push(id);
        }
    }

    /// `bodies` are the mutator's own, and then those that it calls.
    fn note_fields(&mut self, scope: Scope, mutator: CallableId, bodies: &[FunctionId]) {
        // Putting something into a list or a map only reads the field that holds it.
        let words = words_in(&scope.catalog[mutator].name);
        let puts = words.first().is_some_and(|verb| verb == "set" || ADDING.contains(&verb.as_str()));
        let mut seen = BTreeSet::new();
        for (depth, body) in bodies.iter().enumerate() {
            let changed = fields_written(scope.program, *body)
                .chain(fields_used(scope.program, *body).filter(|_| puts));
            for field in changed.filter(|field| seen.insert(*field)) {
                let changers = self.changers.entry(field.to_owned()).or_default();
                if depth == 0 && puts { &mut changers.direct } else { &mut changers.indirect }.push(mutator);
            }
        }
        let used = bodies.iter().flat_map(|body| fields_used(scope.program, *body));
        self.fields.insert(mutator, used.map(str::to_owned).collect());
    }

    pub(super) fn changers(&self, field: &str) -> &Changers {
        static NONE: Changers = Changers { direct: Vec::new(), indirect: Vec::new() };
        self.changers.get(field).unwrap_or(&NONE)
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
