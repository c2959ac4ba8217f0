//! Keeps cases away from what a package sets up by trying to connect as it starts.
//!
//! Here the attempt failed. Where it succeeds, a test that used the outcome would fail, or work on a real server.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use api::{CallableId, Case, Depth, End, Observation, Result, Runner, Value};
use ir::{Callee, Effect, Function, FunctionId, FunctionKind, GlobalId, Op, Operand, Program, Role};

use super::harness::Built;

pub(super) struct Offline<R> {
    runner: R,
    built: Arc<Built>,
    /// For each callable: the globals that it may use and that starting up may have set.
    touched: Vec<BTreeSet<GlobalId>>,
}

impl<R> Offline<R> {
    pub fn new(runner: R, built: Arc<Built>) -> Self {
        let code = Code::new(&built.sources.program);
        let unsteady = code.unsteady();
        let touched = |callable: &api::Callable| &code.globals_from(callable.function) & &unsteady;
        Self { runner, touched: built.catalog.callables.iter().map(touched).collect(), built }
    }

    /// One that the case does not replace.
    fn unsteady_global(&self, case: &Case) -> Option<GlobalId> {
        let mut callables = vec![case.callable];
        let mut pending: Vec<&Value> = case.values().collect();
        while let Some(value) = pending.pop() {
            match value {
                Value::Call(call) => callables.push(call.callable),
                Value::Prepared(_, calls) => callables.extend(calls.iter().map(|call| call.callable)),
                _ => {}
            }
            pending.extend(value.parts());
        }
        let of = |callable: CallableId| self.touched.get(callable.0 as usize).into_iter().flatten().copied();
        let is_kept =
            |global: &GlobalId| case.globals.get(global).is_none_or(|it| *it == Value::Global(*global));
        callables.into_iter().flat_map(of).find(is_kept)
    }
}

impl<R: Runner> Runner for Offline<R> {
    fn run(&mut self, cases: &[Case], depth: Depth) -> Result<Vec<Observation>> {
        let mut runs = self.runner.run(cases, depth)?;
        for (case, run) in cases.iter().zip(&mut runs) {
            if let Some(global) = self.unsteady_global(case) {
                let name = &self.built.sources.program[global].name;
                let attempt =
                    format!("use `{name}`, which is set as the package starts and tries to connect");
                (run.end, run.effects) = (End::Unsafe(attempt), None);
            }
        }
        Ok(runs)
    }
}

struct Code<'a> {
    program: &'a Program,
    /// By name.
    methods: BTreeMap<&'a str, Vec<FunctionId>>,
}

impl<'a> Code<'a> {
    fn new(program: &'a Program) -> Self {
        let mut methods = BTreeMap::<_, Vec<_>>::new();
        for id in program.function_ids().filter(|id| program[*id].kind == FunctionKind::Method) {
            methods.entry(program[id].name.rsplit('.').next().unwrap_or_default()).or_default().push(id);
        }
        Self { program, methods }
    }

    fn callees(&self, op: &Op) -> Vec<FunctionId> {
        match op {
            Op::Closure(function, ..) => vec![*function],
            Op::Call(call) | Op::Defer(call) => match &call.callee {
                Callee::Function(function, _) => vec![*function],
                Callee::Method(_, name) => self.methods.get(&**name).cloned().unwrap_or_default(),
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    /// Those that the functions mention, and all that they may call.
    fn globals_from(&self, functions: impl IntoIterator<Item = FunctionId>) -> BTreeSet<GlobalId> {
        let (mut pending, mut seen, mut globals) =
            (Vec::from_iter(functions), BTreeSet::new(), BTreeSet::new());
        while let Some(function) = pending.pop() {
            for instruction in self.program[function].instructions().filter(|_| !seen.contains(&function)) {
                if let Op::GlobalAddress(global) = instruction.op {
                    globals.insert(global);
                }
                pending.extend(self.callees(&instruction.op));
            }
            seen.insert(function);
        }
        globals
    }

    /// The project's globals whose values may depend on whether a connection was made.
    fn unsteady(&self) -> BTreeSet<GlobalId> {
        let program = self.program;
        let values: Vec<_> = program.packages.iter().filter_map(|package| package.initializer).collect();
        let is_init =
            |id: &FunctionId| program[*id].kind == FunctionKind::Initializer && !values.contains(id);
        let called =
            values.iter().flat_map(|id| program[*id].instructions()).flat_map(|it| self.callees(&it.op));
        let mut unsteady = self.globals_from(program.function_ids().filter(is_init).chain(called));
        for (global, is_plain) in values.iter().flat_map(|id| self.initial_values(&program[*id])) {
            if !is_plain {
                unsteady.insert(global);
            } else if program.types[program[global].ty].role == Some(Role::Error) {
                unsteady.remove(&global);
            }
        }
        unsteady.retain(|global| program.packages.iter().any(|it| it.path == program[*global].package));
        unsteady
    }

    /// Each global that a declaration sets, and whether its value comes from no code that could connect.
    fn initial_values(&self, initializer: &Function) -> Vec<(GlobalId, bool)> {
        let (mut addresses, mut values) = (BTreeMap::new(), Vec::new());
        let (mut is_plain, mut has_stored) = (true, false);
        for instruction in initializer.instructions() {
            match &instruction.op {
                Op::GlobalAddress(global) => {
                    addresses.extend(instruction.targets.iter().map(|it| (*it, *global)))
                }
                Op::Store(Operand::Local(address), _) if addresses.contains_key(address) => {
                    values.push((addresses[address], is_plain));
                    has_stored = true;
                }
                // One call may give several globals their values, so only another call starts afresh.
                Op::Call(call) => {
                    is_plain |= std::mem::take(&mut has_stored);
                    is_plain &= match &call.callee {
                        Callee::Intrinsic(..) => true,
                        Callee::External(name, effect) => {
                            *effect != Effect::Any || name.starts_with("regexp.")
                        }
                        _ => false,
                    };
                }
                Op::Closure(..) => (is_plain, has_stored) = (false, false),
                _ => {}
            }
        }
        values
    }
}
