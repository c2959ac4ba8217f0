//! Calls, deferred and concurrent ones too, and functions and methods as values.

use ir::{
    Call, Callee, Effect, Fault, FunctionKind, Intrinsic, Kind, Op, Operand, Signature, Terminator, TypeId,
};

use super::context::{Lowerer, zero};
use super::place::Place;
use super::tree::{self, Expr, ExprKind, Variable, VariableId};
use crate::facts::MethodSelection;

/// What a call calls, with its operands evaluated.
enum Target<'a> {
    Function { key: &'a str, type_args: Vec<TypeId>, receiver: Option<Operand> },
    Dynamic { key: &'a str, receiver: Operand },
    Value(Operand),
}

/// A call's arguments, without the receiver, before they are converted to the parameters' types.
pub(super) struct Arguments {
    pub values: Vec<Operand>,
    pub signature: Signature,
    /// Whether a variadic function's extra arguments come as one slice.
    pub spread: bool,
}

pub(super) fn intrinsic_call(intrinsic: Intrinsic, name: &str, args: Vec<Operand>) -> Op {
    Op::Call(Call { callee: Callee::Intrinsic(intrinsic, name.to_owned()), args })
}

impl<'a> Lowerer<'a> {
    pub fn call_for(&mut self, callee: Callee, args: Vec<Operand>, ty: TypeId) -> Operand {
        self.emit(Op::Call(Call { callee, args }), ty)
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, name: &str, args: Vec<Operand>, ty: TypeId) -> Operand {
        self.emit(intrinsic_call(intrinsic, name, args), ty)
    }

    pub fn call(&mut self, expr: &'a Expr<'a>, call: &'a tree::Call<'a>) -> Vec<Operand> {
        if let ExprKind::Builtin(name) = call.function.kind {
            return self.builtin(name, call, expr.types.first().copied()).into_iter().collect();
        }
        let (target, arguments) = self.operands(call);
        self.invoke(target, arguments)
    }

    fn operands(&mut self, call: &'a tree::Call<'a>) -> (Target<'a>, Arguments) {
        let ty = self.static_type(&call.function);
        let signature = self.signature(ty);
        let fixed = signature.params.len() - usize::from(signature.variadic && !call.spread);
        let extra = signature.params.get(fixed).map(|slice| self.element(*slice));
        self.hoist([&call.function]);
        let values = self.values(&call.args, |index| signature.params[..fixed].get(index).copied().or(extra));
        let target = match &call.function.kind {
            ExprKind::Function { key, type_args } => self.function_target(&call.function, key, type_args),
            ExprKind::Method(receiver, method) if !method.is_expression => {
                let place = self.place(receiver);
                let receiver = self.receiver(place, method);
                self.method_target(receiver, method)
            }
            _ => Target::Value(self.core_value(&call.function)),
        };
        (target, Arguments { values, signature, spread: call.spread })
    }

    fn function_target(&mut self, name: &Expr, key: &'a str, type_args: &[TypeId]) -> Target<'a> {
        let is_clock = matches!(key, "time.Now" | "time.Since" | "time.Until" | "time.Sleep");
        if is_clock && !self.declared.contains_key(key) {
            let (source, end) = (self.file.source(name.range), self.file.text.len() as u32);
            self.probes.clock(name.range, source, short_name(key), end);
        }
        Target::Function { key, type_args: type_args.to_vec(), receiver: None }
    }

    /// Follows embedded fields, then takes an address or follows a pointer as the method needs.
    fn receiver(&mut self, place: Place<'a>, method: &MethodSelection) -> Operand {
        let place = self.follow(place, &method.via);
        let is_pointer = |ty| matches!(self.program.types.kind(ty), Kind::Pointer(_));
        let receiver = match (is_pointer(self.place_type(&place)), is_pointer(method.receiver)) {
            (false, true) => self.address(&place),
            (true, false) => {
                let pointer = self.load(&place);
                self.load(&Place::Pointee(pointer))
            }
            _ => self.load(&place),
        };
        let receiver = self.convert(receiver, method.receiver);
        if *self.kind(method.receiver) == Kind::Interface {
            self.check_not_nil(&receiver, Fault::NilPointer);
        }
        receiver
    }

    fn method_target(&self, receiver: Operand, method: &'a MethodSelection) -> Target<'a> {
        let (key, types) = (method.key.as_str(), &self.program.types);
        if method.dynamic {
            return Target::Dynamic { key, receiver };
        }
        let name =
            types[method.receiver].name.as_ref().or(types[self.element(method.receiver)].name.as_ref());
        let type_args = name.map(|name| name.arguments.clone()).unwrap_or_default();
        Target::Function { key, type_args, receiver: Some(receiver) }
    }

    fn invoke(&mut self, target: Target<'a>, arguments: Arguments) -> Vec<Operand> {
        let modelled = match &target {
            Target::Function { key, receiver, .. } if !self.declared.contains_key(key) => {
                self.library_call(key, receiver.as_ref(), &arguments)
            }
            Target::Dynamic { key, receiver } => {
                self.context_call(key, receiver, &arguments.signature.results)
            }
            _ => None,
        };
        modelled.unwrap_or_else(|| {
            let call = self.assemble(target, &arguments);
            if let Callee::Value(function) = &call.callee {
                self.check_not_nil(function, Fault::NilPointer);
            }
            self.emit_all(Op::Call(call), &arguments.signature.results)
        })
    }

    fn assemble(&mut self, target: Target, arguments: &Arguments) -> Call {
        let mut args = self.pack(arguments);
        let callee = match target {
            Target::Value(function) => Callee::Value(function),
            Target::Dynamic { key, receiver } => Callee::Method(receiver, short_name(key).to_owned()),
            Target::Function { key, type_args, receiver } => {
                args.splice(0..0, receiver);
                match self.declared.get(key) {
                    Some(id) => Callee::Function(*id, type_args),
                    None => Callee::External(key.to_owned(), self.effect_of(key, &args)),
                }
            }
        };
        Call { callee, args }
    }

    /// One operand for each parameter.
    pub fn pack(&mut self, arguments: &Arguments) -> Vec<Operand> {
        let Arguments { values, signature, spread } = arguments;
        let fixed = signature.params.len() - usize::from(signature.variadic && !spread);
        let pairs = values.iter().zip(&signature.params[..fixed]);
        let mut args: Vec<_> = pairs.map(|(value, ty)| self.convert(value.clone(), *ty)).collect();
        if let Some(slice) = signature.params.get(fixed) {
            args.push(self.slice_literal(values.get(fixed..).unwrap_or_default(), *slice));
        }
        args
    }

    /// Nil if there are no values.
    pub fn slice_literal(&mut self, values: &[Operand], slice: TypeId) -> Operand {
        let element = self.element(slice);
        let elements: Vec<_> = values.iter().map(|value| self.convert(value.clone(), element)).collect();
        if elements.is_empty() { zero(slice) } else { self.emit(Op::MakeList(elements), slice) }
    }

    /// Evaluates the operands of a call that is made later.
    fn postponed(&mut self, call: &'a tree::Call<'a>) -> Call {
        if let ExprKind::Builtin(name) = call.function.kind {
            let any = self.basic.any;
            let args = self.values(&call.args, |_| Some(any));
            self.probe_panic(name, call);
            return Call { callee: Callee::External(name.to_owned(), Effect::Any), args };
        }
        let (target, arguments) = self.operands(call);
        self.assemble(target, &arguments)
    }

    pub fn go_statement(&mut self, call: &'a tree::Call<'a>) {
        let call = Op::Call(self.postponed(call));
        let operands = call.operands().into_iter().cloned().collect();
        self.effect(Op::Opaque { reason: ir::Op::THREAD, operands });
    }

    pub fn defer_statement(&mut self, call: &'a tree::Call<'a>) {
        let call = self.postponed(call);
        self.defer(call);
    }

    pub fn defer(&mut self, call: Call) {
        self.uses.deferring.insert(self.frame.returns.function_start);
        if let Some(iteration) = &mut self.frame.iteration {
            iteration.defers = true;
            let operands = Op::Call(call).operands().into_iter().cloned().collect();
            return self.effect(Op::Opaque { reason: "defer in an iterator loop", operands });
        }
        self.frame.may_recover |=
            !matches!(call.callee, Callee::External(_, effect) if effect != Effect::Any);
        self.effect(Op::Defer(call));
    }

    pub fn function_value(&mut self, expr: &Expr, key: &'a str, type_args: &[TypeId]) -> Operand {
        if let Some(id) = self.declared.get(key) {
            let ty = self.static_type(expr);
            return self.emit(Op::Closure(*id, Vec::new(), type_args.to_vec()), ty);
        }
        let target = self.function_target(expr, key, type_args);
        self.wrapper(expr, |_, _| target)
    }

    pub fn method_value(
        &mut self,
        expr: &Expr,
        operand: &'a Expr<'a>,
        method: &'a MethodSelection,
    ) -> Operand {
        if method.is_expression {
            return self.wrapper(expr, |this, arguments| {
                arguments.signature.params.remove(0);
                let receiver = this.receiver(Place::Value(arguments.values.remove(0)), method);
                this.method_target(receiver, method)
            });
        }
        let place = self.place(operand);
        let receiver = self.receiver(place, method);
        let bound = Variable { id: VariableId::Receiver(expr.range.1), name: None, ty: method.receiver };
        self.declare(&bound, receiver);
        self.wrapper(expr, |this, _| {
            let receiver = Operand::Local(this.local_of(&bound));
            this.method_target(receiver, method)
        })
    }

    /// A function that passes its arguments on.
    fn wrapper(
        &mut self,
        expr: &Expr,
        target: impl FnOnce(&mut Self, &mut Arguments) -> Target<'a>,
    ) -> Operand {
        let ty = self.static_type(expr);
        let body = |this: &mut Self, signature: &Signature| {
            let values = this.parameters(signature, &[]);
            let mut arguments = Arguments { values, signature: signature.clone(), spread: true };
            let target = target(this, &mut arguments);
            let results = this.invoke(target, arguments);
            this.frame.body.end(Terminator::Return(results));
        };
        self.nested_function(FunctionKind::Synthetic, expr.range, ty, body).0
    }
}

pub(super) fn short_name(key: &str) -> &str {
    key.rsplit('.').next().unwrap_or(key)
}
