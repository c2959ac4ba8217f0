//! Typed places inside a case, which the solver, the search and the minimiser all edit.

use std::collections::BTreeMap;

use ir::{GlobalId, Kind, Program, TypeId};

use crate::{CallableId, Case, Catalog, Form, Invocation, Value};

/// A program as the tests of one of its packages see it.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub program: &'a Program,
    pub catalog: &'a Catalog,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Root {
    Global(GlobalId),
    Arg(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    Field(u32),
    Item(usize),
    Key(usize),
    Entry(usize),
    /// What a pointer, an interface or a [`Value::Prepared`] holds, or an error's cause.
    Inner,
    /// An argument of a [`Value::Call`].
    Arg(usize),
    /// An argument of one of the calls of a [`Value::Prepared`].
    CallArg {
        call: usize,
        arg: usize,
    },
    Answer {
        method: String,
        occurrence: usize,
        result: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub root: Root,
    pub parts: Vec<Part>,
}

/// A place with its type, and the name of the nearest parameter, field or method.
#[derive(Clone, Debug)]
pub struct Slot<'a> {
    pub place: Place,
    pub ty: TypeId,
    pub name: &'a str,
}

static ZERO: Value = Value::Zero;

impl Place {
    pub fn new(root: Root) -> Self {
        Self { root, parts: Vec::new() }
    }

    pub fn child(&self, part: Part) -> Self {
        let mut parts = Vec::with_capacity(self.parts.len() + 1);
        parts.extend_from_slice(&self.parts);
        parts.push(part);
        Self { root: self.root, parts }
    }

    /// The place that holds this one.
    pub fn outer(&self) -> Option<Self> {
        let (_, parts) = self.parts.split_last()?;
        Some(Self { root: self.root, parts: parts.to_vec() })
    }
}

impl Value {
    /// The value at `part`; zero where there is none.
    pub fn part(&self, part: &Part) -> &Value {
        let found = match (self, part) {
            (Self::Struct(fields), Part::Field(index)) => fields.get(index),
            (Self::List(items) | Self::Channel { items, .. }, Part::Item(index)) => items.get(*index),
            (Self::Map(entries), Part::Key(index)) => entries.get(*index).map(|entry| &entry.0),
            (Self::Map(entries), Part::Entry(index)) => entries.get(*index).map(|entry| &entry.1),
            (Self::Pointer(inner) | Self::Boxed(_, inner) | Self::Prepared(inner, _), Part::Inner) => {
                Some(&**inner)
            }
            (Self::Error { cause, .. }, Part::Inner) => cause.as_deref(),
            (Self::Call(call), Part::Arg(index)) => call.args.get(*index),
            (Self::Prepared(_, calls), Part::CallArg { call, arg }) => {
                calls.get(*call).and_then(|call| call.args.get(*arg))
            }
            (Self::Fake(fake), Part::Answer { method, occurrence, result }) => {
                fake.answers.get(method).and_then(|answers| answers.get(*occurrence)?.get(*result))
            }
            _ => None,
        };
        found.unwrap_or(&ZERO)
    }

    /// The value at `part`. The fields of a struct and the elements of an array appear as they are needed.
    fn part_mut(&mut self, part: &Part) -> Option<&mut Value> {
        match (&*self, part) {
            (Self::Zero, Part::Field(_)) => *self = Self::Struct(BTreeMap::new()),
            (Self::Zero, Part::Item(_)) => *self = Self::List(Vec::new()),
            _ => {}
        }
        match (self, part) {
            (Self::Struct(fields), Part::Field(index)) => Some(fields.entry(*index).or_default()),
            (Self::List(items), Part::Item(index)) => {
                if items.len() <= *index {
                    items.resize(index + 1, Self::Zero);
                }
                items.get_mut(*index)
            }
            (Self::Channel { items, .. }, Part::Item(index)) => items.get_mut(*index),
            (Self::Map(entries), Part::Key(index)) => entries.get_mut(*index).map(|entry| &mut entry.0),
            (Self::Map(entries), Part::Entry(index)) => entries.get_mut(*index).map(|entry| &mut entry.1),
            (Self::Pointer(inner) | Self::Boxed(_, inner) | Self::Prepared(inner, _), Part::Inner) => {
                Some(inner)
            }
            (Self::Error { cause, .. }, Part::Inner) => cause.as_deref_mut(),
            (Self::Call(call), Part::Arg(index)) => call.args.get_mut(*index),
            (Self::Prepared(_, calls), Part::CallArg { call, arg }) => {
                calls.get_mut(*call)?.args.get_mut(*arg)
            }
            (Self::Fake(fake), Part::Answer { method, occurrence, result }) => {
                fake.answers.get_mut(method)?.get_mut(*occurrence)?.get_mut(*result)
            }
            _ => None,
        }
    }
}

impl Case {
    pub fn at(&self, place: &Place) -> &Value {
        let root = match place.root {
            Root::Global(global) => self.globals.get(&global),
            Root::Arg(index) => self.args.get(index),
        };
        place.parts.iter().fold(root.unwrap_or(&ZERO), Value::part)
    }

    pub fn at_mut(&mut self, place: &Place) -> Option<&mut Value> {
        let root = match place.root {
            Root::Global(global) => self.globals.entry(global).or_default(),
            Root::Arg(index) => self.args.get_mut(index)?,
        };
        place.parts.iter().try_fold(root, Value::part_mut)
    }

    /// Does nothing if the place is not in this case.
    pub fn set(&mut self, place: &Place, value: Value) {
        if let Some(slot) = self.at_mut(place) {
            *slot = value;
        }
    }
}

impl<'a> Scope<'a> {
    /// Every place in the case, outer ones first. The fields that a literal may set count even when left out.
    pub fn slots(&self, case: &Case) -> Vec<Slot<'a>> {
        let mut slots = Vec::new();
        for (global, value) in &case.globals {
            let declared = &self.program[*global];
            let place = Place::new(Root::Global(*global));
            self.collect(value, Slot { place, ty: declared.ty, name: &declared.name }, &mut slots);
        }
        for (index, (value, param)) in case.args.iter().zip(&self.catalog[case.callable].params).enumerate() {
            let place = Place::new(Root::Arg(index));
            self.collect(value, Slot { place, ty: param.ty, name: &param.name }, &mut slots);
        }
        slots
    }

    fn collect(&self, value: &Value, slot: Slot<'a>, slots: &mut Vec<Slot<'a>>) {
        let (place, children) = (slot.place.clone(), self.children(value, slot.ty, slot.name));
        slots.push(slot);
        for (part, ty, name) in children {
            self.collect(value.part(&part), Slot { place: place.child(part), ty, name }, slots);
        }
    }

    /// The direct parts of a value of type `ty` that is called `name`, each with its own type and name.
    pub fn children(&self, value: &Value, ty: TypeId, name: &'a str) -> Vec<(Part, TypeId, &'a str)> {
        let types = &self.program.types;
        let params = |call: &Invocation| self.catalog[call.callable].params.iter();
        match (value, types.kind(ty)) {
            (Value::Struct(_) | Value::Zero, Kind::Struct(fields)) => {
                let settable = self.catalog.recipes.get(&ty).map_or(&[][..], |recipe| &recipe.fields);
                let field = |index: &u32| {
                    (Part::Field(*index), fields[*index as usize].ty, &*fields[*index as usize].name)
                };
                settable.iter().map(field).collect()
            }
            (Value::List(items) | Value::Channel { items, .. }, _) => {
                let item = |element| (0..items.len()).map(move |index| (Part::Item(index), element, name));
                types.element(ty).into_iter().flat_map(item).collect()
            }
            (Value::Map(entries), Kind::Map(key, element)) => (0..entries.len())
                .flat_map(|index| [(Part::Key(index), *key, "key"), (Part::Entry(index), *element, name)])
                .collect(),
            (Value::Pointer(_), Kind::Pointer(inner)) | (Value::Boxed(inner, _), _) => {
                vec![(Part::Inner, *inner, name)]
            }
            (Value::Error { cause: Some(_), .. }, _) => vec![(Part::Inner, ty, name)],
            (Value::Call(call), _) => params(call)
                .enumerate()
                // A context's key is not for changing.
                .filter(|(index, _)| {
                    let callable = &self.catalog[call.callable];
                    !matches!((index, callable.form, callable.function), (1, Form::Carry(_), None))
                })
                .map(|(index, param)| (Part::Arg(index), param.ty, &*param.name))
                .collect(),
            (Value::Prepared(_, calls), _) => {
                let mut children = vec![(Part::Inner, ty, name)];
                for (call, invocation) in calls.iter().enumerate() {
                    for (arg, param) in params(invocation).skip(1).enumerate() {
                        children.push((Part::CallArg { call, arg }, param.ty, &param.name));
                    }
                }
                children
            }
            (Value::Fake(fake), _) => {
                let mut children = Vec::new();
                for (method, answers) in &fake.answers {
                    let answer = self.program.answer(ty, method);
                    let name = types.method(ty, method).map_or(name, |method| &method.name);
                    for occurrence in 0..answers.len() {
                        for (result, ty) in answer.iter().copied().enumerate() {
                            children.push((
                                Part::Answer { method: method.clone(), occurrence, result },
                                ty,
                                name,
                            ));
                        }
                    }
                }
                children
            }
            _ => Vec::new(),
        }
    }

    /// Whether a call of a [`Form::Use`] is made on what it is meant for. Any other call is.
    pub fn is_faithful(&self, callable: CallableId, args: &[Value]) -> bool {
        let Form::Use(maker) = self.catalog[callable].form else { return true };
        matches!(args.first(), Some(Value::Call(call)) if call.callable == maker && self.is_faithful(maker, &call.args))
    }

    pub fn has_patch(&self, case: &Case) -> bool {
        case.globals.keys().any(|global| self.catalog.patches.contains(global))
    }

    /// Whether the project declares the type.
    pub fn is_own(&self, ty: TypeId) -> bool {
        let declares =
            |name: &ir::TypeName| self.program.packages.iter().any(|package| package.path == name.package);
        self.program.types[ty].name.as_ref().is_some_and(declares)
    }

    /// Whether a test can write literals of this type.
    pub fn is_writable(&self, ty: TypeId) -> bool {
        self.catalog.recipes.contains_key(&ty)
    }
}
