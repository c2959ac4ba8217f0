//! Makes the inputs that are not simply arguments: a context's values, the globals that hold dependencies,
//! settings, and what a fake writes through a pointer.

use api::{CallableId, Case, ContextState, Form, Invocation, Observation, Scope, Value};
use ir::{ContextKey, ContextValue, FunctionId, GlobalId, Kind, Op, Program, Role, TypeId};

use super::Factory;
use super::makers::value_of;
use crate::reach::CallGraph;

/// Whether a test replaces the global as naturally as it passes an argument.
pub fn is_stand_in(program: &Program, global: GlobalId) -> bool {
    program.models.dependencies.contains(&global) || program.setting(global).is_some()
}

/// The globals that the functions read by way of a library.
pub fn hidden_globals(program: &Program, functions: &[FunctionId]) -> Vec<GlobalId> {
    let settings = program.models.settings.iter().map(|it| (it.global, &it.readers));
    let all = settings.chain(program.models.client.iter().map(|it| (it.default, &it.senders)));
    all.filter(|(_, readers)| readers.iter().any(|it| functions.contains(it))).map(|it| it.0).collect()
}

/// Whether the run came by a dependency that only the program's start would have set.
pub fn lacks_dependency(program: &Program, calls: &CallGraph, case: &Case, run: &Observation) -> bool {
    let is_unset = |global: &GlobalId| {
        program.models.dependencies.contains(global)
            && !case.globals.contains_key(global)
            && calls.initializers_of(*global).next().is_none()
    };
    let ran = run.functions(program);
    let mut instructions = ran.into_iter().flat_map(|function| program[function].instructions());
    instructions.any(|it| matches!(&it.op, Op::GlobalAddress(global) if is_unset(global)))
}

/// The context that a call adds a value to.
pub fn inner_context<'v>(scope: Scope, value: &'v Value) -> Option<&'v Value> {
    let Value::Call(call) = value else { return None };
    call.args.first().filter(|_| matches!(scope.catalog[call.callable].form, Form::Carry(_)))
}

/// Whether the value has another type than the code's own callers would put there.
pub fn is_unexpected(program: &Program, value: &Value, ty: TypeId) -> bool {
    let holder = program.models.holders.get(&ty);
    holder.is_some_and(|holder| matches!(value, Value::Boxed(held, _) if *held != holder.expected))
}

impl Factory<'_> {
    /// The case with a value for each dependency and setting that the code reads, if it reads any.
    pub fn with_stand_ins(&mut self, case: &Case) -> Option<Case> {
        let (scope, mut changed) = (self.scope, case.clone());
        let is_replaced =
            |it: &&GlobalId| is_stand_in(scope.program, **it) && scope.catalog.is_settable(**it);
        for global in self.words.globals.iter().filter(is_replaced) {
            let declared = &scope.program[*global];
            changed.globals.entry(*global).or_insert_with(|| self.present(declared.ty, &declared.name));
        }
        changed.number_fakes();
        (changed != *case).then_some(changed)
    }

    /// `None` for a type of which the front end's models say nothing.
    pub(super) fn modelled(&mut self, ty: TypeId, depth: u32) -> Option<Value> {
        let program = self.scope.program;
        if let Some(holder) = program.models.holders.get(&ty) {
            return Some(self.held(holder.expected, &holder.name));
        }
        if let Some(rule) = program.models.rules.get(&ty) {
            return self.obedient(rule, ty, depth);
        }
        if program.types[ty].role == Some(Role::Context) {
            return self.context(depth);
        }
        self.exchanged(ty, depth)
    }

    fn held(&mut self, ty: TypeId, name: &str) -> Value {
        match self.scope.is_writable(ty) {
            true => Value::Boxed(ty, Box::new(self.present(ty, name))),
            false => Value::Zero,
        }
    }

    /// One with the values that the code looks for; `None` if it looks for none.
    fn context(&mut self, depth: u32) -> Option<Value> {
        let (program, reached) = (self.scope.program, &self.words.functions);
        let carriers = self.makers.carriers.iter().map(|(id, at)| (*id, &program.models.context_values[*at]));
        let wanted: Vec<_> =
            carriers.filter(|(_, value)| value.readers.iter().any(|it| reached.contains(it))).collect();
        if wanted.is_empty() || self.carriers > 1 {
            return None;
        }
        self.carriers += 1;
        let mut context =
            Value::Context(if self.dare(0.2) { ContextState::Cancelled } else { ContextState::Live });
        for (callable, value) in wanted {
            if !self.dare(0.3) {
                context = self.carrying(context, callable, value, depth);
            }
        }
        self.carriers -= 1;
        Some(context)
    }

    fn carrying(&mut self, context: Value, callable: CallableId, value: &ContextValue, depth: u32) -> Value {
        let mut args = vec![context];
        if self.scope.catalog[callable].function.is_some() {
            args.extend(self.invocation(callable, 1, depth.min(1)).args);
        } else {
            args.push(match &value.key {
                ContextKey::Literal(ty, key) => Value::Boxed(*ty, Box::new(value_of(key))),
                ContextKey::Global(global) | ContextKey::AddressOf(global) => Value::Global(*global),
            });
            args.push(self.present(value.ty, &value.name));
        }
        Value::Call(Invocation { callable, args })
    }

    /// The last value of an answer, for a method that writes through a pointer.
    pub(super) fn output(&mut self, interface: TypeId, method: &str, depth: u32) -> Option<Value> {
        let output = self.scope.program.output(interface, method)?;
        let mut reached = self.words.functions.iter();
        let nearest = reached.find_map(|function| output.targets.iter().find(|it| it.0 == *function));
        let made = |(name, ty): &(String, TypeId)| match self.scope.is_writable(*ty) {
            true => Value::Boxed(*ty, Box::new(self.literal(*ty, name, depth + 1))),
            false => Value::Zero,
        };
        let mut values: Vec<Value> = nearest.into_iter().flat_map(|it| &it.1).map(made).collect();
        let is_list = matches!(self.scope.program.types.kind(output.ty), Kind::Slice(_));
        Some(if is_list && !values.is_empty() {
            Value::List(values)
        } else {
            values.pop().unwrap_or_default()
        })
    }
}
