//! Calls and object creations.

use ir::{Call, Callee, Effect, FunctionId, Kind, Op, Operand, Terminator, TypeId};

use super::context::{Lowerer, zero};
use super::library::{Invocation, effect_of};
use super::probes::PROBE;
use super::tree::{NodeId, NodeKind, Symbol, SymbolId, is_written};
use crate::classes::Model;

impl<'a> Lowerer<'a> {
    /// The project's code for a method.
    pub fn function_of(&self, symbol: &Symbol) -> Option<FunctionId> {
        match &self.shared.functions.get(&symbol.key)?[..] {
            [only] => Some(*only),
            several => several.iter().copied().find(|id| self.program[*id].file == self.file),
        }
    }

    pub fn invocation(&mut self, id: NodeId) -> Option<Operand> {
        let node = self.node(id);
        let NodeKind::Call(receiver, method, args, is_super, name) = &node.kind else { return None };
        if let Some(result) = self.stream(id) {
            return Some(result);
        }
        let symbol = self.symbol(*method);
        let object = receiver.map(|receiver| self.value(receiver)).filter(|_| !symbol.is_static);
        let mut args = self.values(args);
        if symbol.key == "java.lang.System.exit(int)" {
            if is_written(*name) && receiver.is_none() {
                self.probes.replace(*name, format!("{PROBE}.exit"));
            }
            self.perform(Callee::External("java.lang.System.exit".to_owned(), Effect::Any), args, None);
            self.frame.body.end(Terminator::Stop);
            return None;
        }
        object.iter().for_each(|object| self.check_not_nil(object));
        if symbol.is_static {
            self.use_class(self.ty(symbol.owner));
        }
        if *is_super {
            return self.direct(symbol, object, args);
        }
        if !self.shared.functions.contains_key(&symbol.key) {
            let call = self.prepare(symbol, object.clone(), args, self.node_type(id));
            if let Some(result) = self.library(&call) {
                return node.ty.map(|_| result);
            }
            args = call.args;
        }
        if symbol.is_static {
            self.note_static_call(id);
        }
        self.call(symbol, object, args)
    }

    fn prepare(
        &mut self,
        symbol: &'a Symbol,
        receiver: Option<Operand>,
        args: Vec<Operand>,
        ty: TypeId,
    ) -> Invocation<'a> {
        let mut params = symbol.params.iter();
        let convert = |arg: Operand| match params.next().map(|param| self.ty(*param)) {
            Some(param) if self.is_primitive(param) || arg == zero(self.basic.object) => {
                self.coerce(arg, param)
            }
            _ => arg,
        };
        let args = args.into_iter().map(convert).collect();
        Invocation {
            owner: &symbol.owner_name,
            name: &symbol.name,
            signature: symbol.signature(),
            receiver,
            args,
            ty,
        }
    }

    /// A call with no model, on a receiver that has been checked.
    pub fn call(
        &mut self,
        symbol: &Symbol,
        receiver: Option<Operand>,
        args: Vec<Operand>,
    ) -> Option<Operand> {
        // A lambda has these methods too, and they are not its body.
        let combines_functions = symbol.is_default
            && (symbol.owner_name.starts_with("java.util.function.")
                || symbol.owner_name == "java.util.Comparator");
        let Some(receiver) = receiver.clone().filter(|_| symbol.overridable) else {
            return self.direct(symbol, receiver, args);
        };
        let dispatches = match self.model_of(&receiver) {
            // These are known by the names of their classes, which a dynamic call does not keep.
            Some(Model::Object) => {
                symbol.owner_name != "java.io.File" && effect_of(symbol, false) != Effect::Varies
            }
            model => matches!(model, Some(Model::Interface | Model::Enum)),
        };
        let (types, name) = (&self.program.types, symbol.signature());
        let found = [self.type_of(&receiver), self.ty(symbol.owner)]
            .into_iter()
            .find_map(|ty| Some((ty, types.signature(types.method(ty, name)?.signature)?.clone())));
        match found {
            Some((ty, signature))
                if dispatches && !combines_functions && signature.params.len() == args.len() =>
            {
                let receiver = self.coerce(receiver, ty);
                let args = self.coerce_all(args, &signature.params);
                self.perform(
                    Callee::Method(receiver, name.to_owned()),
                    args,
                    signature.results.first().copied(),
                )
            }
            _ => self.leave_project(symbol, Some(receiver), args),
        }
    }

    /// Runs this very method, whatever overrides it.
    fn direct(&mut self, symbol: &Symbol, receiver: Option<Operand>, args: Vec<Operand>) -> Option<Operand> {
        let Some(id) = self.function_of(symbol) else { return self.leave_project(symbol, receiver, args) };
        self.enter(id, receiver.into_iter().chain(args).collect())
    }

    pub fn enter(&mut self, id: FunctionId, args: Vec<Operand>) -> Option<Operand> {
        let function = &self.program[id];
        let params: Vec<_> = function.params.iter().map(|local| function[*local].ty).collect();
        let result = function.results.first().copied();
        if params.len() != args.len() {
            return self.perform(Callee::External(function.name.clone(), Effect::Any), args, result);
        }
        let args = self.coerce_all(args, &params);
        self.perform(Callee::Function(id, Vec::new()), args, result)
    }

    fn leave_project(
        &mut self,
        symbol: &Symbol,
        receiver: Option<Operand>,
        args: Vec<Operand>,
    ) -> Option<Operand> {
        let args: Vec<_> = receiver.into_iter().chain(args).collect();
        let effect = effect_of(symbol, args.iter().all(|arg| self.is_inert(self.type_of(arg))));
        let result = symbol.result.map(|ty| self.ty(ty));
        self.perform(Callee::External(symbol.qualified_name().to_owned(), effect), args, result)
    }

    /// Whether a value of the type can neither be changed nor run the project's code.
    fn is_inert(&self, ty: TypeId) -> bool {
        self.is_primitive(ty) || matches!(self.model(ty), Some(Model::String | Model::Box))
    }

    fn coerce_all(&mut self, values: Vec<Operand>, types: &[TypeId]) -> Vec<Operand> {
        values.into_iter().zip(types).map(|(value, ty)| self.coerce(value, *ty)).collect()
    }

    pub fn perform(&mut self, callee: Callee, args: Vec<Operand>, result: Option<TypeId>) -> Option<Operand> {
        let target = result.map(|ty| self.frame.body.local(None, ty));
        self.frame.body.emit(target.into_iter().collect(), Op::Call(Call { callee, args }));
        target.map(Operand::Local)
    }

    fn constructor_arguments(&mut self, outer: Option<NodeId>, args: &[NodeId]) -> Vec<Operand> {
        let outer = outer.map(|outer| self.value(outer));
        outer.iter().for_each(|outer| self.check_not_nil(outer));
        outer.into_iter().chain(self.values(args)).collect()
    }

    pub fn creation(
        &mut self,
        ty: TypeId,
        outer: Option<NodeId>,
        constructor: SymbolId,
        args: &[NodeId],
    ) -> Operand {
        self.use_class(ty);
        let (symbol, args) = (self.symbol(constructor), self.constructor_arguments(outer, args));
        if self.model(ty) == Some(Model::Enum) {
            // A constant is its ordinal and nothing else.
            return zero(ty);
        }
        if self.model(ty) == Some(Model::Object) && matches!(self.kind(ty), Kind::Pointer(_)) {
            let object = self.emit(Op::Alloc, ty);
            self.initialize(symbol, object.clone(), args);
            return object;
        }
        let call = self.prepare(symbol, None, args, ty);
        self.library(&call).unwrap_or_else(|| {
            let effect = effect_of(symbol, call.args.iter().all(|arg| self.is_inert(self.type_of(arg))));
            let object = self.external(symbol.qualified_name(), effect, call.args, ty);
            self.set_present(&object);
            object
        })
    }

    pub fn set_present(&mut self, temporary: &Operand) {
        if let Operand::Local(local) = temporary {
            self.frame.body.set_never_nil(*local);
        }
    }

    fn initialize(&mut self, constructor: &Symbol, object: Operand, args: Vec<Operand>) {
        if self.function_of(constructor).is_some() {
            self.direct(constructor, Some(object), args);
        } else if !matches!(
            &*constructor.owner_name,
            "java.lang.Object" | "java.lang.Record" | "java.lang.Enum"
        ) {
            // The object is no argument, because a library knows none of the fields that it has in the IR.
            self.leave_project(constructor, None, args);
        }
    }

    /// `this(…)` or `super(…)`.
    pub fn construct(
        &mut self,
        outer: Option<NodeId>,
        constructor: SymbolId,
        args: &[NodeId],
        delegates: bool,
    ) {
        let mut args = self.constructor_arguments(outer.filter(|_| !delegates), args);
        if delegates {
            args.splice(0..0, self.frame.outer_object.clone());
        }
        let object = self.this(self.basic.object);
        self.initialize(self.symbol(constructor), object.clone(), args);
        if let Some(initializers) = self.initializers.filter(|_| !delegates) {
            self.enter(initializers, vec![object]);
        }
    }
}
