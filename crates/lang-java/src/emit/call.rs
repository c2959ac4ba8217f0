//! Writes calls so that the compiler chooses exactly the constructor or method that ran.

use api::{CallableId, Form, Invocation, Value};

use super::body::{Purpose, Throws, Writer};
use super::input::{Expr, Place};
use super::literal;
use super::package::{OBJECT, Package, erase, is_primitive};
use super::words::instance_name;
use crate::catalog::Member;
use crate::classes::{Access, ClassId, Field, Method, Typed};

pub(super) struct Invoked {
    pub expr: Expr,
    /// The type of a variable for its result, if it has one.
    pub declared: Option<String>,
    /// What to call that variable.
    pub name: String,
}

/// The erasure of a parameter or a result, in source.
pub(super) fn erased(package: &Package, typed: &Typed) -> String {
    package.erasure(typed.ty)
}

impl Package<'_> {
    /// The other methods of a class that have a method's name.
    pub fn overloads(&self, class: ClassId, method: &Method) -> Vec<&Method> {
        let owners = self.classes.lineage(class).take(if method.is_constructor() { 1 } else { usize::MAX });
        let methods = owners.flat_map(|it| &self.classes[it].methods).map(|id| &self.classes[*id]);
        let is_same =
            |it: &Method| it.signature == method.signature || method.bridges.contains(&it.signature);
        methods.filter(|it| it.name == method.name && it.access != Access::Private && !is_same(it)).collect()
    }

    /// False only where a parameter of an erased type is sure to refuse the argument.
    pub fn may_accept(&self, param: &str, arg: Option<&str>) -> bool {
        let Some(arg) = arg else { return !is_primitive(param) };
        let rank = |name: &str| crate::classes::BOXES.iter().position(|it| it.0 == name || it.1 == name);
        match (rank(arg), rank(param)) {
            (Some(from), Some(to)) => from == to || from > 0 && from < to && is_primitive(param),
            (Some(from), None) => {
                self.classes.find(crate::classes::BOXES[from].1).is_none()
                    || self.extends(crate::classes::BOXES[from].1, param)
            }
            (None, Some(_)) => false,
            (None, None) if arg.ends_with(']') => {
                self.extends(arg, param) || matches!(param, "java.io.Serializable" | "java.lang.Cloneable")
            }
            (None, None) => self.extends(arg, param) || self.classes.find(arg).is_none(),
        }
    }

    pub fn cast(&self, expr: &Expr, source: &str) -> Expr {
        let (class, ty) = (erase(source), self.typed(source));
        let code = match expr.class.as_deref().is_some_and(is_primitive) {
            true if crate::classes::BOXES.iter().any(|it| it.1 == class) => {
                format!("{ty}.valueOf({})", expr.code)
            }
            true if expr.code.starts_with('-') => format!("({ty}) ({})", expr.code),
            _ => format!("({ty}) {}", expr.code),
        };
        Expr { is_built: expr.is_built, is_raw: self.is_raw(source), ..Expr::new(code, &class) }
    }

    /// A model's raw type with a wildcard for each argument, which needs no warning suppressed.
    fn with_wildcards(&self, source: String) -> String {
        let model = self.classes.find(&source).map(|it| &self.classes[it]);
        match model.filter(|it| it.type_parameters > 0 && self.catalog.models.contains(&it.ty)) {
            Some(class) => format!("{source}<{}>", vec!["?"; class.type_parameters].join(",")),
            None => source,
        }
    }

    fn is_raw(&self, source: &str) -> bool {
        self.classes
            .find(source.trim_end_matches("[]"))
            .is_some_and(|it| self.classes[it].type_parameters > 0)
    }
}

impl Writer<'_> {
    /// The result of a constructor, a factory or a builder.
    pub fn made(&mut self, call: &Invocation) -> Option<Expr> {
        let places = self.package.places(call.callable);
        let args = call.args.iter().zip(places).map(|(arg, place)| self.input(arg, place));
        let args = args.collect::<Option<_>>()?;
        Some(self.invoke(call.callable, args)?.expr)
    }

    pub fn prepared(&mut self, inner: &Value, calls: &[Invocation], place: Place) -> Option<Expr> {
        let package = self.package;
        let is_injected = calls.iter().all(|it| package.catalog[it.callable].form == Form::Injection);
        let was_exercised = self.is_exercised;
        self.is_exercised |= !is_injected;
        let (mut object, calls) = match (inner, calls) {
            (Value::Fake(fake), [first, rest @ ..])
                if package.catalog[first.callable].form == Form::Initializer =>
            {
                (self.mock(fake, Some(first), place)?, rest)
            }
            _ => (self.input(inner, Place { is_read_only: false, ..place })?, calls),
        };
        let is_chain = !self.care.is_literal
            && !object.is_name
            && calls.iter().all(|it| self.is_link(it.callable, &object));
        if !is_chain && !calls.is_empty() {
            object = self.declare(object, place);
        }
        // The getters of a round trip are called by its assertions.
        for call in calls.iter().filter(|it| package.catalog[it.callable].form != Form::Observer) {
            let mut args = vec![object.clone()];
            for (arg, place) in call.args.iter().zip(package.places(call.callable).into_iter().skip(1)) {
                let expr = self.input(arg, place)?;
                args.push(self.note_property(&object, call, expr, place));
            }
            let invoked = self.invoke(call.callable, args)?.expr;
            self.note_injection(&object, call, &invoked.code);
            if is_chain {
                object = invoked;
            } else {
                self.push(Purpose::Arrange, invoked.code + ";");
            }
        }
        self.is_exercised = was_exercised;
        Some(object)
    }

    /// Whether a call gives its receiver back, so that the next can follow it.
    fn is_link(&self, callable: CallableId, object: &Expr) -> bool {
        let (package, program) = (self.package, self.package.program);
        let result = package.method(callable).and_then(|it| it.result.as_ref());
        let is_own_type = result.is_some_and(|it| Some(erase(&it.declared)) == object.class);
        let text = package.catalog[callable].function.map_or("", |it| program.source(it, program[it].span));
        let returns_this = match text.matches("return ").count() {
            0 => {
                package.catalog[callable].form == Form::Setter
                    && object.class.as_ref().is_some_and(|it| it.ends_with("Builder"))
            }
            returns => returns == text.matches("return this;").count(),
        };
        is_own_type && returns_this
    }

    pub fn invoke(&mut self, callable: CallableId, mut args: Vec<Expr>) -> Option<Invoked> {
        let package = self.package;
        let method = match package.member(callable) {
            Member::Call(method) => &package.classes[method],
            Member::Assign(field) => return self.assign(callable, &package.classes[field], &args),
            Member::Serialize(class) => return self.serialize(class, &args),
        };
        self.may_throw(&method.throws);
        let mut places = package.places(callable);
        let owner = &package.classes[method.owner];
        let mut seen_as = method.owner;
        let receiver = (args.len() > method.params.len()).then(|| (args.remove(0), places.remove(0)));
        let receiver = receiver.map(|(receiver, place)| self.receiver(receiver, place, method));
        if let Some(class) =
            receiver.as_ref().filter(|_| !method.is_constructor()).and_then(|it| it.class.as_ref())
        {
            seen_as = package.classes.find(class).unwrap_or(seen_as);
        }
        let is_erased = self.select(method, seen_as, &mut args, &places);
        let list = args.iter().map(|it| it.code.as_str()).collect::<Vec<_>>().join(", ");
        let code = match (&receiver, method.is_constructor()) {
            (Some(outer), true) => format!("{}.new {}({list})", outer.primary(), owner.simple_name()),
            (None, true) => format!("new {}({list})", package.class(method.owner)),
            (Some(receiver), false) => format!("{}.{}({list})", receiver.primary(), method.name),
            (None, false) => format!("{}.{}({list})", package.class(method.owner), method.name),
        };
        let is_erased = is_erased
            || self.care.is_literal && method.generic
            || owner.type_parameters > 0 && !method.is_static
            || args.iter().chain(&receiver).any(|it| it.is_raw);
        let (declared, name) = match &method.result {
            _ if method.is_constructor() => (Some(owner.source_name()), instance_name(&owner.name)),
            Some(result) if is_erased || !package.can_name(&erase(&result.declared)) => {
                (Some(package.nameable(&erased(package, result))), "result".to_owned())
            }
            result => (result.as_ref().map(|it| it.declared.clone()), "result".to_owned()),
        };
        let is_raw = declared.as_ref().is_some_and(|it| package.is_raw(it));
        let generic = declared.clone().filter(|it| it.contains('<'));
        let class = declared.as_deref().map(erase);
        let expr = Expr { code, class, is_built: true, is_raw, generic, ..Expr::default() };
        let declared = declared.map(|it| package.typed(&package.with_wildcards(it)));
        Some(Invoked { expr, declared, name })
    }

    /// Casts a receiver where its own type would lead to another method, or demand other arguments.
    fn receiver(&mut self, receiver: Expr, place: Place, method: &Method) -> Expr {
        let package = self.package;
        let (wanted, owner) = (package.erasure(place.ty), &package.classes[method.owner]);
        let class = receiver.class.as_deref().unwrap_or(OBJECT);
        let is_inherited = method.access == Access::Public
            || package.classes.find(class).is_some_and(|it| package.classes[it].package == package.name);
        let is_generic = owner.type_parameters > 0 && !receiver.is_raw && !method.params.is_empty();
        let is_plain = match class == wanted {
            true => !(is_generic && (self.care.is_literal || !receiver.is_name)),
            false => package.extends(class, &wanted) && is_inherited && !is_generic && !self.care.is_literal,
        };
        if is_plain && receiver.class.is_some() || !package.can_name(&wanted) {
            receiver
        } else {
            package.cast(&receiver, &wanted)
        }
    }

    /// Casts the arguments that another overload could take, and spreads a variadic call's last.
    /// Tells whether a type variable has lost its instance by that.
    fn select(&mut self, method: &Method, class: ClassId, args: &mut Vec<Expr>, places: &[Place]) -> bool {
        let package = self.package;
        let overloads = package.overloads(class, method);
        let live = |args: &[Expr]| -> Vec<&Method> {
            let fits = |it: &&Method| {
                let mut pairs = it.params.iter().zip(args);
                it.params.len() == args.len()
                    && pairs.all(|(param, arg)| {
                        package.may_accept(&erased(package, &param.typed), arg.class.as_deref())
                    })
            };
            overloads.iter().copied().filter(fits).collect()
        };
        let rivals = live(args);
        let mut is_erased = false;
        for (index, param) in method.params.iter().enumerate().take(args.len()) {
            let (own, arg) = (erased(package, &param.typed), &args[index]);
            let instance = erase(&param.typed.declared);
            let is_exact = arg.class.as_ref() == Some(&own);
            // A rival that takes only what this parameter's supertypes are is the less specific.
            let contests = |rival: &&Method| {
                let theirs = erased(package, &rival.params[index].typed);
                let is_boxed = arg.class.as_deref().is_some_and(is_primitive);
                is_boxed || theirs != own && (method.generic || !package.extends(&own, &theirs))
            };
            let is_null_spread = method.variadic && index + 1 == args.len() && arg.class.is_none();
            let is_unrelated = arg.is_built && !package.may_accept(&own, arg.class.as_deref());
            let needs_cast = match self.care.is_literal {
                true if method.generic || !overloads.is_empty() => {
                    !is_exact || param.typed.declared.contains('<')
                }
                true => param.typed.declared.contains('<') || is_null_spread || is_unrelated,
                false => !is_exact && (is_null_spread || is_unrelated || rivals.iter().any(contests)),
            };
            if !needs_cast || !package.can_name(&own) {
                continue;
            }
            let is_captured = |rival: &&Method| {
                package.may_accept(&erased(package, &rival.params[index].typed), Some(&instance))
            };
            let must_erase = self.care.is_literal || instance != own && rivals.iter().any(is_captured);
            is_erased |= must_erase;
            let is_own_type = arg.ty == Some(places[index].ty);
            args[index] = match arg.takes_type_arguments && is_own_type && !must_erase {
                true => self.declare(arg.clone(), places[index]),
                false if must_erase => package.cast(arg, &own),
                false if arg.class.is_none() => package.cast(arg, &param.typed.declared),
                false => package.cast(arg, &instance),
            };
        }
        let can_spread = method.variadic && overloads.is_empty() && !self.care.is_literal && !method.generic;
        if let Some(elements) = args.last().and_then(|last| last.spread.clone()).filter(|_| can_spread) {
            args.pop();
            args.extend(elements.into_iter().map(|code| Expr { code, ..Expr::default() }));
        }
        is_erased
    }

    fn assign(&mut self, callable: CallableId, field: &Field, args: &[Expr]) -> Option<Invoked> {
        let [target, value] = args else { return None };
        let code = if self.package.catalog[callable].form == Form::Injection {
            if !self.package.tools.has_spring {
                self.body.injects = true;
                self.body.throws = self.body.throws.max(Throws::Exception);
            }
            let name = literal::string(field.name.as_bytes());
            format!("{}({}, {name}, {})", self.package.injector(), target.code, value.code)
        } else {
            format!("{}.{} = {}", target.primary(), field.name, value.code)
        };
        Some(Invoked { expr: Expr { code, ..Expr::default() }, declared: None, name: String::new() })
    }
}
