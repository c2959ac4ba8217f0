//! Builds a case's values, with a variable for everything that a test could have written otherwise.

use std::rc::Rc;

use api::{Case, Invocation, Part, Place, Root, Value};
use ir::{Kind, TypeId};

use super::Machine;
use super::control::Flow;
use super::intrinsics::ChannelObject;
use super::maps::Entry;
use super::memory::{MOST_ELEMENTS, TOO_LARGE};
use super::value::{Cause, LOST, Slice, Target, Val};
use crate::term::{Datum, Sort, Term, WORD, ZERO_TIME, sort_of};

/// Elements past this many are constants.
const MOST_ITEM_VARIABLES: usize = 100;

/// A variable, and how its value shows in the case.
#[derive(Clone)]
pub struct Input<'a> {
    pub variable: Term,
    pub place: Place,
    pub ty: TypeId,
    pub name: &'a str,
    pub kind: InputKind,
}

#[derive(Clone)]
pub enum InputKind {
    Scalar,
    /// A slice's.
    Length,
    /// Whether a map's entry is there. The code chose the key, if one is given.
    Entry {
        index: usize,
        key: Option<Term>,
    },
    /// With the length that being nil forces to zero.
    Nil {
        len: Option<Term>,
    },
    /// An interface's tag: the seed's, or one of these.
    Tag(Vec<(i64, Alternative)>),
}

#[derive(Clone)]
pub enum Alternative {
    Exactly(Value),
    /// Any value of this concrete type.
    Holding(TypeId),
}

pub fn datum_of_value(value: &Value, kind: &Kind, sort: Sort) -> Option<Datum> {
    Some(match (value, sort) {
        (Value::Zero, _) if *kind == Kind::Time => Datum::Bits(ZERO_TIME as u64),
        (Value::Zero, _) => Datum::zero(sort),
        (Value::Bool(value), Sort::Bool) => Datum::Bool(*value),
        (Value::Int(value), Sort::Bits(_)) => Datum::Bits(*value as u64),
        (Value::Float(value), Sort::Float(_)) => Datum::float(value.get()),
        (Value::Text(text), Sort::Text) => Datum::Text(text[..].into()),
        (Value::Time { seconds, nanos, .. }, WORD) => {
            Datum::Bits(seconds.checked_mul(1_000_000_000)?.checked_add(i64::from(*nanos))? as u64)
        }
        _ => return None,
    })
}

impl<'a> Machine<'a> {
    pub(super) fn add_input(
        &mut self,
        variable: Term,
        place: Place,
        ty: TypeId,
        name: &'a str,
        kind: InputKind,
    ) {
        self.out.inputs.push(Input { variable, place, ty, name, kind });
    }

    /// Sets the case's globals, and gives its arguments.
    pub(super) fn build_case(&mut self, case: &Case) -> Flow<'a, Vec<Val<'a>>> {
        let patches = &self.out.scope.catalog.patches;
        let is_replaced = |(global, value): &(&ir::GlobalId, &Value)| {
            **value != Value::Global(**global) && !patches.contains(global)
        };
        for (global, value) in case.globals.iter().filter(is_replaced) {
            let declared = &self.program()[*global];
            let value =
                self.build(value, declared.ty, &declared.name, Some(Place::new(Root::Global(*global))))?;
            self.replace_global(*global, value);
        }
        let mut args: Vec<Val<'a>> = Vec::new();
        let params = &self.out.scope.catalog[case.callable].params;
        for (index, (value, param)) in case.args.iter().zip(params).enumerate() {
            args.push(match value {
                Value::SameAs(earlier) if self.kind(params[*earlier].ty) != self.kind(param.ty) => {
                    Val::Unknown(Cause::Construct("a comparison of references"))
                }
                Value::SameAs(earlier) => args.get(*earlier).cloned().unwrap_or(Val::Unknown(LOST)),
                _ => self.build(value, param.ty, &param.name, Some(Place::new(Root::Arg(index))))?,
            });
        }
        Ok(args)
    }

    /// With no place, the value is a constant.
    pub(super) fn build(
        &mut self,
        value: &Value,
        ty: TypeId,
        name: &'a str,
        place: Option<Place>,
    ) -> Flow<'a, Val<'a>> {
        let built = match value {
            Value::Call(call) => {
                let part = |arg| place.as_ref().map(|place| place.child(Part::Arg(arg)));
                let args = self.build_args(call, 0, part)?;
                if matches!(self.out.scope.catalog[call.callable].form, api::Form::Carry(_)) {
                    return self.carry(call, args, place);
                }
                let results = self.invoke(&self.out.scope.catalog[call.callable], args)?;
                results.into_iter().next().unwrap_or(Val::Unknown(LOST))
            }
            Value::Prepared(inner, calls) => return self.prepare(inner, calls, ty, name, place),
            Value::Global(global) => self.global_as(*global, ty),
            Value::TempFile { .. } => Val::Unknown(Cause::Ambient("a temporary file")),
            _ => {
                let place = place.clone().filter(|_| self.out.scope.is_writable(ty));
                self.literal(value, ty, name, place)?
            }
        };
        self.note_script(&built);
        Ok(match place {
            Some(place) => self.vary_shape(built, value, ty, name, place),
            None => built,
        })
    }

    fn build_args(
        &mut self,
        call: &Invocation,
        skip: usize,
        place: impl Fn(usize) -> Option<Place>,
    ) -> Flow<'a, Vec<Val<'a>>> {
        let params = self.out.scope.catalog[call.callable].params.iter().skip(skip);
        let args = call.args.iter().zip(params).enumerate();
        args.map(|(index, (value, param))| self.build(value, param.ty, &param.name, place(index))).collect()
    }

    fn prepare(
        &mut self,
        inner: &Value,
        calls: &[Invocation],
        ty: TypeId,
        name: &'a str,
        place: Option<Place>,
    ) -> Flow<'a, Val<'a>> {
        let value = self.build(inner, ty, name, place.as_ref().map(|place| place.child(Part::Inner)))?;
        let variable = self.pointer_to(value);
        for (call, invocation) in calls.iter().enumerate() {
            let method = &self.out.scope.catalog[invocation.callable];
            let part = |arg| place.as_ref().map(|place| place.child(Part::CallArg { call, arg }));
            let mut args = self.build_args(invocation, 1, part)?;
            let wanted = method.params[0].ty;
            let loads = if wanted == ty || self.program().types.nominal {
                1
            } else {
                2 * usize::from(*self.kind(ty) == Kind::Pointer(wanted))
            };
            args.insert(0, (0..loads).fold(variable.clone(), |pointer, _| self.deref(&pointer)));
            self.invoke(method, args)?;
        }
        Ok(self.deref(&variable))
    }

    pub(super) fn deref(&mut self, pointer: &Val<'a>) -> Val<'a> {
        pointer.address().and_then(|address| self.load(address)).unwrap_or_else(Val::Unknown)
    }

    fn scalar(&mut self, seed: Datum, sort: Sort, ty: TypeId, name: &'a str, place: Option<Place>) -> Term {
        let Some(place) = place else { return self.terms().constant(seed, sort) };
        let variable = self.terms().variable(seed, sort);
        self.add_input(variable, place, ty, name, InputKind::Scalar);
        variable
    }

    fn literal(
        &mut self,
        value: &Value,
        ty: TypeId,
        name: &'a str,
        place: Option<Place>,
    ) -> Flow<'a, Val<'a>> {
        let (types, kind) = (&self.program().types, self.kind(ty));
        let child = |part| place.as_ref().map(|place: &Place| place.child(part));
        if let Some((sort, _)) = sort_of(kind) {
            let seed = datum_of_value(value, kind, sort);
            return Ok(
                seed.map_or(Val::Unknown(LOST), |seed| Val::Scalar(self.scalar(seed, sort, ty, name, place)))
            );
        }
        let count =
            if let Value::List(items) | Value::Channel { items, .. } = value { items.len() } else { 0 };
        let items = |machine: &mut Self, element, count: usize| -> Flow<'a, Vec<Val<'a>>> {
            let place = |at| child(Part::Item(at)).filter(|_| at < MOST_ITEM_VARIABLES);
            (0..count)
                .map(|at| machine.build(value.part(&Part::Item(at)), element, name, place(at)))
                .collect()
        };
        Ok(match (kind, value) {
            (Kind::Struct(fields), _) => {
                let settable =
                    self.out.scope.catalog.recipes.get(&ty).map_or(&[][..], |recipe| &recipe.fields);
                let field = |(index, field): (u32, &'a ir::Field)| {
                    let place = child(Part::Field(index)).filter(|_| settable.contains(&index));
                    self.build(value.part(&Part::Field(index)), field.ty, &field.name, place)
                };
                Val::record((0..).zip(fields).map(field).collect::<Flow<_>>()?)
            }
            (Kind::Array(_, length), _) if *length > MOST_ELEMENTS as u64 => Val::Unknown(TOO_LARGE),
            (Kind::Array(element, length), _) => Val::record(items(self, *element, *length as usize)?),
            (Kind::Slice(_), Value::Zero | Value::Text(_)) if types.is_bytes(ty) => {
                let seed = datum_of_value(value, kind, Sort::Text).unwrap_or(Datum::zero(Sort::Text));
                let text = self.scalar(seed, Sort::Text, ty, name, place);
                self.bytes(text)
            }
            (Kind::Slice(element), _) => {
                let (items, seed) = (items(self, *element, count)?, Datum::Bits(count as u64));
                let len = match place {
                    Some(place) => {
                        let len = self.terms().variable(seed, WORD);
                        self.add_input(len, place, ty, name, InputKind::Length);
                        len
                    }
                    None => self.terms().constant(seed, WORD),
                };
                self.slice_over(Val::record(items), len)
            }
            (Kind::Map(key, element), _) => {
                let mut entries = Vec::new();
                for index in 0..if let Value::Map(entries) = value { entries.len() } else { 0 } {
                    let (key_part, value_part) = (Part::Key(index), Part::Entry(index));
                    let key = self.build(value.part(&key_part), *key, "key", child(key_part.clone()))?;
                    let held =
                        self.build(value.part(&value_part), *element, name, child(value_part.clone()))?;
                    let mut present = self.terms().bool(true);
                    if let Some(place) = place.clone() {
                        present = self.terms().variable(Datum::Bool(true), Sort::Bool);
                        self.add_input(present, place, ty, name, InputKind::Entry { index, key: None });
                    }
                    entries.push(Entry { key, value: held, present });
                }
                self.make_map(entries, place.map(|place| (place, ty, name)))
            }
            (Kind::Pointer(inner), Value::Pointer(value)) => {
                let mut value = self.build(value, *inner, name, child(Part::Inner))?;
                if types[ty].role.is_some()
                    && let Val::Slice(slice) = &mut value
                {
                    slice.nil = self.terms().bool(false);
                }
                self.holding(value, ty)
            }
            (Kind::Channel { element, .. }, Value::Channel { closed, .. }) => {
                let (items, closed) = (items(self, *element, count)?.into(), self.terms().bool(*closed));
                self.channels.push(ChannelObject { items, closed, lost: None });
                self.reference(Target::Channel(self.channels.len() - 1))
            }
            (Kind::Function(_) | Kind::Pointer(_), Value::Fake(_)) => match place {
                Some(place) => self.reference(Target::Fake(Rc::new(place), ty)),
                None => self.reference(Target::Unknown(LOST)),
            },
            (Kind::Interface, _) => self.interface_literal(value, ty, name, place)?,
            (_, Value::Zero) => self.zero(ty),
            _ => Val::Unknown(LOST),
        })
    }

    /// Lets the solver choose whether the value is nil, or what an interface holds.
    pub(super) fn vary_shape(
        &mut self,
        built: Val<'a>,
        value: &Value,
        ty: TypeId,
        name: &'a str,
        place: Place,
    ) -> Val<'a> {
        let nil = |machine: &mut Self, len| {
            let seed = *value == Value::Zero || machine.is_nil(&built).is_ok_and(|nil| machine.holds(nil));
            let nil = machine.terms().variable(Datum::Bool(seed), Sort::Bool);
            machine.add_input(nil, place.clone(), ty, name, InputKind::Nil { len });
            nil
        };
        match (&built, self.kind(ty)) {
            (Val::Reference { to, .. }, _) => Val::Reference { nil: nil(self, None), to: to.clone() },
            (Val::Slice(slice), _) => Val::Slice(Slice { nil: nil(self, Some(slice.len)), ..slice.clone() }),
            (Val::Unknown(cause), Kind::Pointer(_)) => {
                Val::Reference { nil: nil(self, None), to: Target::Unknown(*cause) }
            }
            (_, Kind::Interface) => self.vary_tag(built, ty, name, place),
            _ => built,
        }
    }
}
