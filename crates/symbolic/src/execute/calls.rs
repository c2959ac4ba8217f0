//! Calls: into the project, to fakes, and out to libraries.

use std::rc::Rc;

use api::{Callable, Form, Part, Place, Value};
use ir::{Call, Callee, Effect, FunctionId, Intrinsic, Kind, LocalId, Signature, TypeId};

use super::control::{Flow, Frame, Halt};
use super::value::{Cause, Held, Known, LOST, Target, TypeArgs, Val};
use super::{DecisionKind, Machine, Position};

/// Later calls of a fake's method repeat the last of these answers.
const MOST_ANSWERS: usize = 6;

/// A call whose operands have been evaluated.
pub struct Bound<'a> {
    pub callee: &'a Callee,
    pub position: Position,
    /// What a method is called on, or the function value, with its type.
    pub subject: Option<(Val<'a>, TypeId)>,
    type_args: TypeArgs,
    pub args: Vec<Val<'a>>,
    pub arg_types: Vec<TypeId>,
    pub result_types: Vec<TypeId>,
}

pub type Outcome<'a> = Flow<'a, Known<'a, Vec<Val<'a>>>>;

/// Whether the method's receiver is a generator that the case made, which draws the same numbers every time.
fn is_seeded(method: &str, args: &[Val]) -> bool {
    let Some(Val::Reference { to: Target::Unknown(Cause::Call(maker)), .. }) = args.first() else {
        return false;
    };
    method.rsplit('.').nth(1) == Some(maker)
}

impl<'a> Machine<'a> {
    pub(super) fn instantiate(&self, function: FunctionId, arguments: &[TypeId]) -> TypeArgs {
        if arguments.is_empty() {
            return self.type_args.clone();
        }
        let parameters = self.program()[function].type_params.iter().copied();
        parameters.zip(arguments.iter().map(|argument| self.resolve(*argument))).collect()
    }

    pub(super) fn bind(&mut self, frame: &Frame<'a>, call: &'a Call, targets: &[LocalId]) -> Bound<'a> {
        let mut bound = Bound {
            callee: &call.callee,
            position: self.here,
            subject: None,
            type_args: TypeArgs::default(),
            args: call.args.iter().map(|arg| self.operand(frame, arg)).collect(),
            arg_types: call.args.iter().map(|arg| self.resolve(frame.function.type_of(arg))).collect(),
            result_types: targets.iter().map(|target| self.resolve(frame.function[*target].ty)).collect(),
        };
        match &call.callee {
            Callee::Function(function, arguments) => bound.type_args = self.instantiate(*function, arguments),
            Callee::Method(subject, _) | Callee::Value(subject) => {
                bound.subject =
                    Some((self.operand(frame, subject), self.resolve(frame.function.type_of(subject))));
            }
            Callee::Intrinsic(..) | Callee::External(..) => {}
        }
        bound
    }

    pub(super) fn perform(&mut self, call: Bound<'a>) -> Outcome<'a> {
        if let Some(outcome) = self.patched(&call) {
            return outcome;
        }
        if let Some(results) = self.query(&call)? {
            return Ok(Ok(results));
        }
        if let Callee::External(name, _) = call.callee
            && let Some(outcome) = self.library_call(name, &call)
        {
            return outcome;
        }
        match (call.callee, &call.subject) {
            (Callee::Function(function, _), _) => self.enter(*function, call.args, &[], call.type_args),
            (Callee::Intrinsic(intrinsic, name), _) => Ok(self.modelled(*intrinsic, name, &call)),
            (Callee::External(name, Effect::Varies), _) if is_seeded(name, &call.args) => {
                Ok(Err(Cause::Call(name)))
            }
            (Callee::External(name, Effect::Varies), _) => {
                Ok(Err(if ir::is_setting(name) { Cause::Ambient(name) } else { Cause::Varies(name) }))
            }
            (Callee::External(name, effect), _) => Ok(self.external(Cause::Call(name), *effect, &call.args)),
            (Callee::Method(_, name), Some((receiver, ty))) => {
                self.dispatch(receiver.clone(), *ty, name, call.args)
            }
            (_, Some((function, _))) => self.call_value(function, call.args),
            (_, None) => Ok(Err(LOST)),
        }
    }

    pub(super) fn call_value(&mut self, function: &Val<'a>, args: Vec<Val<'a>>) -> Outcome<'a> {
        match function {
            Val::Reference { to: Target::Closure(closure), .. } => {
                self.enter(closure.function, args, &closure.captures, closure.type_args.clone())
            }
            Val::Reference { to: Target::Fake(place, ty), .. } => self.answer(place, *ty, "", &args),
            Val::Reference { to: Target::Nothing, .. } => Err(self.fail()),
            _ => Ok(self.external(function.cause(), Effect::Any, &args)),
        }
    }

    fn modelled(&mut self, intrinsic: Intrinsic, name: &'a str, call: &Bound<'a>) -> Known<'a, Vec<Val<'a>>> {
        self.intrinsic(intrinsic, call).map_err(|cause| match (cause, intrinsic) {
            (LOST, _) => Cause::Call(name),
            (
                Cause::Varies(clock),
                Intrinsic::TimeCompare | Intrinsic::TimeSub | Intrinsic::TimeIsZero | Intrinsic::TimeUnix,
            ) => Cause::Ambient(clock),
            _ => cause,
        })
    }

    /// Makes a call that a case names.
    pub(super) fn invoke(
        &mut self,
        callable: &'a Callable,
        mut args: Vec<Val<'a>>,
    ) -> Flow<'a, Vec<Val<'a>>> {
        let types = &self.program().types;
        if let Form::Request(shape) = callable.form {
            return Ok(vec![self.make_request(&self.program().requests[shape], args.remove(0))]);
        }
        let key = callable.function.map(|function| &*self.program()[function].key);
        let methods = callable
            .params
            .iter()
            .take(usize::from(callable.is_method))
            .flat_map(|receiver| &types[receiver.ty].methods);
        let method = methods.into_iter().find(|method| {
            method.name == callable.name || key.is_some() && method.function.as_deref() == key
        });
        let results = match (method, callable.function.filter(|_| callable.form != Form::Serialization)) {
            _ if callable.form == Form::Constructor => Ok(vec![self.construct(callable, args)?]),
            _ if matches!(callable.form, Form::Use(_))
                && types.signature(callable.params[0].ty).is_some() =>
            {
                let function = args.remove(0);
                self.call_value(&function, args)?
            }
            (Some(method), _) => {
                let receiver = args.remove(0);
                self.dispatch(receiver, callable.params[0].ty, &method.name, args)?
            }
            (_, Some(function)) => {
                let type_args = self.instantiate(function, &callable.type_args);
                self.enter(function, args, &[], type_args)?
            }
            _ if matches!(callable.form, Form::Carry(_)) => {
                self.with_value(&args).map(|it| vec![it]).ok_or(LOST)
            }
            _ => self.external(Cause::Call(&callable.name), Effect::Any, &args),
        };
        Ok(results.unwrap_or_else(|cause| vec![Val::Unknown(cause); callable.results.len()]))
    }

    fn construct(&mut self, callable: &'a Callable, mut args: Vec<Val<'a>>) -> Flow<'a, Val<'a>> {
        let Some(function) = callable.function else {
            return Ok(self.reference(Target::Unknown(Cause::Call(&callable.name))));
        };
        let object = self.instance(callable.results[0]).unwrap_or_else(Val::Unknown);
        args.insert(0, object.clone());
        drop(self.enter(function, args, &[], TypeArgs::default())?);
        Ok(object)
    }

    fn enter(
        &mut self,
        function: FunctionId,
        args: Vec<Val<'a>>,
        captures: &[Val<'a>],
        type_args: TypeArgs,
    ) -> Outcome<'a> {
        let here = self.here;
        let outcome = self.run_function(function, args, captures, type_args);
        self.here = here;
        match outcome {
            // With no trace to go by, a prediction cannot skip the rest of a callee.
            Err(Halt::Lost(cause)) if self.guide.is_some() || self.muted => Ok(Err(cause)),
            outcome => outcome.map(Ok),
        }
    }

    fn external(&mut self, cause: Cause<'a>, effect: Effect, args: &[Val<'a>]) -> Known<'a, Vec<Val<'a>>> {
        self.out.exposed.extend(args.iter().filter_map(|arg| arg.term().ok()));
        let variation = args.iter().find_map(|arg| self.variation(arg));
        if effect == Effect::Any {
            args.iter().for_each(|arg| self.forget(arg, cause));
        }
        Err(variation.map_or(cause, Cause::Varies))
    }

    pub(super) fn dispatch(
        &mut self,
        receiver: Val<'a>,
        ty: TypeId,
        name: &'a str,
        args: Vec<Val<'a>>,
    ) -> Outcome<'a> {
        if *self.kind(ty) != Kind::Interface {
            let types = &self.program().types;
            let is_seam =
                |ty: &TypeId| types.method(*ty, name).is_some_and(|method| method.function.is_none());
            return match &receiver {
                Val::Reference { to: Target::Fake(place, own), .. } if is_seam(&ty) || is_seam(own) => {
                    self.answer(place, *own, name, &args)
                }
                _ => self.call_method(receiver, ty, name, args),
            };
        }
        let Val::Interface(interface) = &receiver else {
            return Ok(self.external(receiver.cause(), Effect::Any, &args));
        };
        match &*interface.held {
            Held::Nothing => Err(self.fail()),
            Held::Typed(_, Val::Reference { to: Target::Closure(closure), .. })
                if self.program().types.nominal =>
            {
                self.enter(closure.function, args, &closure.captures, closure.type_args.clone())
            }
            Held::Typed(held, value) => {
                self.pin(interface.tag);
                self.call_method(value.clone(), *held, name, args)
            }
            Held::Fake(place, ty) => {
                let answer = self.answer(place, *ty, name, &args)?;
                Ok(answer.inspect(|answer| _ = self.fill_output(*ty, name, answer, &args)))
            }
            // No other method of a context takes an argument.
            Held::Context(entries) if args.len() == 1 => {
                Ok(self.context_value(entries, &args[0]).map(|value| vec![value]))
            }
            Held::Error { message, .. } if args.is_empty() => Ok(Ok(vec![message.clone()])),
            Held::Unknown(cause) => Ok(self.external(*cause, Effect::Any, &args)),
            _ => Ok(self.external(Cause::Call(name), Effect::Any, &args)),
        }
    }

    fn call_method(
        &mut self,
        mut receiver: Val<'a>,
        mut ty: TypeId,
        name: &'a str,
        mut args: Vec<Val<'a>>,
    ) -> Outcome<'a> {
        let types = &self.program().types;
        let pointee = |ty| if let Kind::Pointer(pointee) = types.kind(ty) { Some(*pointee) } else { None };
        ty = self.class_of(&receiver, ty);
        let Some(method) = types.method(ty, name) else { return Ok(Err(Cause::Call(name))) };
        for step in &method.via {
            let Some(field) = types.fields(pointee(ty).unwrap_or(ty)).get(*step as usize) else {
                return Ok(Err(LOST));
            };
            let address =
                pointee(ty).map(|_| self.field_address(&receiver, *step).unwrap_or_else(Val::Unknown));
            let embeds_reference = matches!(types.kind(field.ty), Kind::Pointer(_) | Kind::Interface);
            let pointer_type =
                types.iter().find(|(_, ty)| ty.kind == Kind::Pointer(field.ty) && ty.name.is_none());
            (receiver, ty) = match (address, pointer_type) {
                (Some(address), Some((pointer_type, _))) if !embeds_reference => (address, pointer_type),
                (Some(address), _) => (self.deref(&address), field.ty),
                (None, _) => (receiver.item(*step as usize).cloned().unwrap_or_else(Val::Unknown), field.ty),
            };
        }
        if *types.kind(ty) == Kind::Interface {
            return self.dispatch(receiver, ty, name, args);
        }
        let key = method.function.as_deref().unwrap_or(name);
        let Some(id) = self.links.function(key) else {
            args.insert(0, receiver);
            let results = types.signature(method.signature).map_or(&[][..], |it| &it.results);
            let read = self.read_request(key, &args, results);
            return Ok(read.unwrap_or_else(|| self.external(Cause::Call(key), Effect::Any, &args)));
        };
        let function = &self.program()[id];
        let wants_value = function.params.first().is_some_and(|first| pointee(function[*first].ty).is_none());
        args.insert(
            0,
            match wants_value && pointee(ty).is_some() {
                true if types.nominal => self.boxed(ty, receiver),
                true => self.deref(&receiver),
                false => receiver,
            },
        );
        let arguments =
            types[pointee(ty).unwrap_or(ty)].name.as_ref().map_or(&[][..], |name| &name.arguments);
        let type_args = self.instantiate(id, arguments);
        self.enter(id, args, &[], type_args)
    }

    /// Gives a fake's next answer, which becomes an input of its own even where the case only repeats one.
    pub(super) fn answer(
        &mut self,
        place: &Rc<Place>,
        ty: TypeId,
        method: &'a str,
        args: &[Val<'a>],
    ) -> Outcome<'a> {
        let types = &self.program().types;
        let (key, answer_types) = ((Place::clone(place), method), self.program().answer(ty, method));
        let (occurrence, last) = self.answers.get(&key).cloned().unwrap_or_default();
        let (Some(signature), Some(Value::Fake(fake))) =
            (types.seam_signature(ty, method), self.out.case.at_mut(place))
        else {
            return Ok(Err(LOST));
        };
        let scripted = fake.answers.get(method).map_or(0, Vec::len);
        if answer_types.is_empty() || occurrence >= MOST_ANSWERS.max(scripted) {
            return self.give(last, signature);
        }
        let answers = fake.answers.entry(method.to_owned()).or_default();
        let repeated = answers.last().cloned().unwrap_or_else(|| vec![Value::Zero; answer_types.len()]);
        answers.resize(scripted.max(occurrence + 1), repeated);
        answers[occurrence].resize(answer_types.len(), Value::Zero);
        let written = answers[occurrence].clone();
        let name = method.split('(').find(|name| !name.is_empty()).unwrap_or("call");
        // A run builds its answers beforehand, so their probes are not here in the trace.
        let muted = self.muted;
        let build = |(result, (value, ty)): (usize, (&Value, &TypeId))| {
            if let Value::SameAs(argument) = value {
                return Ok(args.get(*argument).cloned().unwrap_or(Val::Unknown(LOST)));
            }
            let part = Part::Answer { method: method.to_owned(), occurrence, result };
            self.muted =
                value.contains(&|value| matches!(value, Value::Call(_) | Value::Prepared(..))) || muted;
            self.build(value, *ty, name, Some(place.child(part)))
        };
        let values: Flow<'a, Vec<Val<'a>>> =
            written.iter().zip(&answer_types).enumerate().map(build).collect();
        self.muted = muted;
        let values = values?;
        self.answers.insert(key, (occurrence + 1, values.clone()));
        self.give(values, signature)
    }

    /// Returns an answer's results, or throws its last value.
    fn give(&mut self, mut answer: Vec<Val<'a>>, signature: &Signature) -> Outcome<'a> {
        let thrown =
            signature.throws.and_then(|_| answer.drain(signature.results.len().min(answer.len())..).next());
        if let Some(thrown) = thrown
            && let Ok(returns) = self.is_nil(&thrown)
        {
            let taken = self.holds(returns);
            self.decide(returns, DecisionKind::Branch { taken, other: None });
            if !taken {
                self.panic = Some(thrown);
                return Err(Halt::Panic);
            }
        }
        Ok(Ok(answer))
    }
}
