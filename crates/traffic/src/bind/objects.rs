//! Binds values where types are nominal: objects are built by calls, and libraries' values have models.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use api::{CallableId, Catalog, Form, Invocation, Value};
use ir::{Const, Kind, Role, TypeId};

use super::Binder;
use crate::scalar::{bytes, decimal, local_time, scalar};
use crate::stale::Loss;
use crate::wire::{Datum, Tagged};

type Fields = BTreeMap<String, Datum>;

/// Calls that give an object as many of its recorded fields as they can.
struct Plan {
    maker: CallableId,
    /// Each with the name of the field that it sets.
    setters: Vec<(CallableId, String)>,
    /// Turns a builder into the object.
    finish: Option<CallableId>,
    given: usize,
    /// The maker's parameters for which nothing is recorded.
    missing: usize,
}

impl Binder<'_> {
    pub(super) fn nominal(&mut self, datum: &Datum, ty: TypeId, name: &str) -> Option<Value> {
        let types = &self.program.types;
        let (role, inner) = (types[ty].role, types.element(ty).unwrap_or(ty));
        let fields: Vec<&str> = types.fields(inner).iter().map(|field| field.name.as_str()).collect();
        let pointer = |value| Value::Pointer(Box::new(value));
        match (datum, datum.tagged(), types.kind(ty)) {
            (_, Some(Tagged::Omitted), _) => Some(self.stand_in(ty)),
            (_, Some(Tagged::Global { name }), _) => self.global_value(name, ty),
            (_, _, Kind::Pointer(_)) if role == Some(Role::Approximate) && fields == ["value"] => {
                Some(pointer(match self.attempt(datum, types.fields(inner)[0].ty, name)? {
                    Value::Zero => Value::Zero,
                    present => Value::Struct([(0, present)].into()),
                }))
            }
            (Datum::Null, ..) => Some(Value::Zero),
            (_, Some(Tagged::Dependency { id }), _) => Some(self.fake(id, ty)),
            (_, Some(Tagged::Typed { r#type, value }), _) => self.subtype(r#type, value, ty, name),
            (_, _, Kind::Interface) => self.implementation(datum, ty, name),
            (Datum::Object(recorded), _, Kind::Pointer(_)) if role.is_none() => {
                Some(self.object(recorded, ty))
            }
            (_, _, Kind::Pointer(_))
                if role == Some(Role::Approximate) && fields == ["unscaled", "scale"] =>
            {
                let (unscaled, scale) = decimal(datum)?;
                Some(pointer(Value::Struct(
                    [(0, Value::Int(unscaled.into())), (1, Value::Int(scale.into()))].into(),
                )))
            }
            (Datum::Text(text), ..) if role == Some(Role::Enumerated) => {
                let mut constants = self.program.constants.iter().filter(|constant| constant.ty == ty);
                match constants.find(|constant| constant.name.rsplit('.').next() == Some(text))?.value {
                    Const::Int(ordinal) => Some(Value::Int(ordinal)),
                    _ => None,
                }
            }
            // An ordinal would silently mean another constant once they are reordered.
            _ if role == Some(Role::Enumerated) => None,
            (Datum::Text(text), ..) if role == Some(Role::Char) => {
                match text.encode_utf16().collect::<Vec<_>>()[..] {
                    [unit] => Some(Value::Int(unit.into())),
                    _ => None,
                }
            }
            (Datum::Text(text), _, Kind::Time) => scalar(datum, &Kind::Time).or_else(|| local_time(text)),
            (_, Some(Tagged::Bytes { .. }), Kind::Slice(_)) => {
                let items = bytes(datum)?.into_iter().map(|byte| Datum::Int((byte as i8).into()));
                self.literal(&Datum::List(items.collect()), ty, name)
            }
            // Recorded as text, which masking can read.
            (Datum::Text(text), _, Kind::Slice(item)) if types[*item].role == Some(Role::Char) => {
                Some(Value::List(text.encode_utf16().map(|unit| Value::Int(unit.into())).collect()))
            }
            _ if self.is_writable(ty) => self.literal(datum, ty, name),
            _ => Some(Value::Zero),
        }
    }

    fn subtype(&mut self, key: &str, datum: &Datum, ty: TypeId, name: &str) -> Option<Value> {
        let types = &self.program.types;
        let is_thrown = types[ty].role == Some(Role::Thrown);
        let Some(held) = types.find(key).filter(|held| is_thrown || types.implements(*held, ty)) else {
            if self.is_in_project(key) {
                self.losses.add(Loss::Type, key);
                return None;
            }
            return self.attempt(datum, ty, name);
        };
        if is_thrown && !self.implementations(ty).contains(&held) {
            return self.attempt(datum, ty, name);
        }
        self.held(datum, held, ty, name)
    }

    fn held(&mut self, datum: &Datum, held: TypeId, place: TypeId, name: &str) -> Option<Value> {
        let is_interface = |ty| *self.program.types.kind(ty) == Kind::Interface;
        let needs_box = is_interface(place) && !is_interface(held);
        Some(match self.attempt(datum, held, name)? {
            value if needs_box && value != Value::Zero => Value::Boxed(held, Box::new(value)),
            value => value,
        })
    }

    /// Data without a type, in an interface, takes the first implementation that suits it.
    fn implementation(&mut self, datum: &Datum, ty: TypeId, name: &str) -> Option<Value> {
        let types = &self.program.types;
        if self.catalog.is_none() {
            return Some(Value::Zero);
        }
        if types[ty].role == Some(Role::Thrown) {
            let message = match (datum, datum.tagged()) {
                (Datum::Text(message), _) | (_, Some(Tagged::Error { message, .. })) => message,
                _ => "",
            };
            let described = Datum::Object([("message".to_owned(), Datum::Text(message.to_owned()))].into());
            let recorded = if matches!(datum, Datum::Object(_)) { datum } else { &described };
            return self.held(recorded, *self.implementations(ty).first()?, ty, name);
        }
        let suits = |held: &&TypeId| {
            let inner = if let Kind::Pointer(inner) = types.kind(**held) { *inner } else { **held };
            match (datum, types.kind(inner)) {
                (Datum::Bool(_), Kind::Bool)
                | (Datum::Text(_), Kind::Text)
                | (Datum::Float(_), Kind::Float { .. })
                | (Datum::List(_), Kind::Slice(_))
                | (Datum::Object(_), Kind::Map(..)) => true,
                (Datum::Int(_), kind @ Kind::Int { .. }) => scalar(datum, kind).is_some(),
                (Datum::Object(recorded), Kind::Struct(_)) => {
                    types[**held].role.is_none()
                        && recorded.keys().all(|key| self.field(inner, key).is_some())
                }
                _ => false,
            }
        };
        let held = *self.implementations(ty).iter().find(suits)?;
        self.held(datum, held, ty, name)
    }

    fn implementations(&self, ty: TypeId) -> &[TypeId] {
        self.catalog.and_then(|it| it.recipes.get(&ty)).map_or(&[], |recipe| &recipe.implementations)
    }

    /// Null if a test has no way to make one.
    pub(super) fn object(&mut self, recorded: &Fields, ty: TypeId) -> Value {
        let types = &self.program.types;
        let Some(catalog) = self.catalog else {
            // A library's class has no fields that are known, and so none that are known to be gone.
            let state = types.element(ty).filter(|state| !types.fields(*state).is_empty());
            return state.map_or(Value::Zero, |state| self.structure(recorded, state, ty));
        };
        // Where tests mock a concrete class, the recorder saw a real object, whose type has the same name.
        let is_mocked = catalog.recipes.get(&ty).is_some_and(|recipe| recipe.fakeable);
        let mut namesakes = types.iter().filter(|(_, it)| is_mocked && it.name == types[ty].name);
        let ty = namesakes.next().map_or(ty, |(real, _)| real);
        let finishers = catalog.callable_ids().filter(|id| {
            let callable = &catalog[*id];
            callable.is_method
                && callable.name == "build"
                && callable.params.len() == 1
                && callable.results == [ty]
        });
        let built = finishers.filter_map(|finish| {
            Some(Plan { finish: Some(finish), ..self.plan(catalog, recorded, catalog[finish].params[0].ty)? })
        });
        let plans = self.plan(catalog, recorded, ty).into_iter().chain(built);
        let Some(plan) = plans.min_by_key(|plan| (Reverse(plan.given), plan.missing)) else {
            return Value::Zero;
        };
        let mut call = |callable: CallableId, skip, field: Option<&str>| {
            let argument = |param: &api::Param| match find(recorded, field.unwrap_or(&param.name)) {
                Some(datum) => self.value(datum, param.ty, &param.name),
                None => self.stand_in(param.ty),
            };
            Invocation { callable, args: catalog[callable].params.iter().skip(skip).map(argument).collect() }
        };
        let mut value = Value::Call(call(plan.maker, 0, None));
        if !plan.setters.is_empty() {
            let calls = plan.setters.iter().map(|(setter, field)| call(*setter, 1, Some(field)));
            value = Value::Prepared(Box::new(value), calls.collect());
        }
        match plan.finish {
            Some(callable) => Value::Call(Invocation { callable, args: vec![value] }),
            None => value,
        }
    }

    fn plan(&self, catalog: &Catalog, recorded: &Fields, ty: TypeId) -> Option<Plan> {
        let mut setters: Vec<(CallableId, String)> = Vec::new();
        for id in
            catalog.callable_ids().filter(|id| matches!(catalog[*id].form, Form::Setter | Form::Injection))
        {
            let (name, [receiver, _]) = (&catalog[id].name, &catalog[id].params[..]) else { continue };
            let names = [Some(name.as_str()), name.strip_prefix("set"), name.strip_prefix("with")];
            let field =
                recorded.keys().find(|key| names.iter().flatten().any(|it| it.eq_ignore_ascii_case(key)));
            let field = field.filter(|field| setters.iter().all(|(_, other)| other != *field));
            if self.program.types.implements(ty, receiver.ty) {
                setters.extend(field.map(|field| (id, field.clone())));
            }
        }
        let makers = catalog.callable_ids().filter(|id| {
            let callable = &catalog[*id];
            !callable.is_method && callable.results == [ty] && callable.params.iter().all(|it| it.ty != ty)
        });
        let plans = makers.map(|maker| {
            let params = &catalog[maker].params;
            let mut setters = setters.clone();
            setters.retain(|(_, field)| params.iter().all(|param| !param.name.eq_ignore_ascii_case(field)));
            let passed = params.iter().filter(|param| find(recorded, &param.name).is_some()).count();
            Plan {
                maker,
                given: passed + setters.len(),
                missing: params.len() - passed,
                setters,
                finish: None,
            }
        });
        plans.min_by_key(|plan| (Reverse(plan.given), plan.missing, plan.setters.len()))
    }
}

fn find<'a>(recorded: &'a Fields, name: &str) -> Option<&'a Datum> {
    recorded.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, datum)| datum)
}
