//! Follows the inputs that reach code through a library: a context's values, settings, what a transport
//! answers, and what a fake writes through a pointer. See [`ir::Models`].

use std::rc::Rc;

use api::{Invocation, Place};
use ir::{Kind, Model, TypeId};

use super::calls::{Bound, Outcome};
use super::control::Flow;
use super::inputs::{Alternative, InputKind};
use super::maps::Entry;
use super::value::{Held, Interface, Known, LOST, Val};
use super::{DecisionKind, Machine};
use crate::term::{Datum, Sort};

/// The tags of the input that says whether a call which adds to a context is made.
const LEFT_OUT: i64 = 0;
const MADE: u64 = 1;

fn entries<'v, 'a>(context: &'v Val<'a>) -> Option<(&'v Interface<'a>, &'v [Entry<'a>])> {
    let context = context.interface().ok()?;
    if let Held::Context(entries) = &*context.held { Some((context, entries)) } else { None }
}

fn with_entries<'a>(context: &Interface<'a>, entries: Vec<Entry<'a>>) -> Val<'a> {
    Val::Interface(Interface { held: Rc::new(Held::Context(entries)), ..context.clone() })
}

impl<'a> Machine<'a> {
    /// `None` for a call that has no model, or whose arguments the model cannot follow.
    pub(super) fn library_call(&mut self, name: &'a str, call: &Bound<'a>) -> Option<Outcome<'a>> {
        let results = match (self.program().models.calls.get(name), &call.args[..]) {
            (Some(Model::WithValue), args) => vec![self.with_value(args)?],
            (Some(Model::Derive), [context, ..]) => vec![entries(context).map(|_| context.clone())?],
            (Some(Model::Setting), [variable]) => self.setting(variable, &call.result_types)?,
            (Some(Model::Getter(field)), [object]) => {
                vec![self.get(object, *field, *call.result_types.first()?)?]
            }
            (Some(Model::Send), _) => return self.send(call),
            _ => return self.read_request(name, &call.args, &call.result_types).map(Ok),
        };
        Some(Ok(Ok(results)))
    }

    fn get(&mut self, object: &Val<'a>, field: u32, ty: TypeId) -> Option<Val<'a>> {
        let nil = self.is_nil(object).ok()?;
        let taken = self.holds(nil);
        self.decide(nil, DecisionKind::Branch { taken, other: None });
        if taken { Some(self.zero(ty)) } else { self.deref(object).item(field as usize).ok().cloned() }
    }

    pub(super) fn with_value(&mut self, args: &[Val<'a>]) -> Option<Val<'a>> {
        let [context, key, value] = args else { return None };
        let (context, known) = entries(context)?;
        let entry = Entry { key: key.clone(), value: value.clone(), present: self.terms().bool(true) };
        Some(with_entries(context, [known, &[entry]].concat()))
    }

    /// Keys go by their concrete worth.
    pub(super) fn context_value(&mut self, entries: &[Entry<'a>], key: &Val<'a>) -> Known<'a, Val<'a>> {
        let mut found = self.nil_interface();
        for entry in entries {
            let same = self.equal(&entry.key, key)?;
            if self.holds(same) {
                found = self.select(entry.present, &entry.value, &found);
            }
        }
        Ok(found)
    }

    /// Makes a case's call that adds values to a context, and lets the solver leave the call out.
    pub(super) fn carry(
        &mut self,
        call: &Invocation,
        args: Vec<Val<'a>>,
        place: Option<Place>,
    ) -> Flow<'a, Val<'a>> {
        let callable = &self.out.scope.catalog[call.callable];
        let inherited = args.first().and_then(entries).map_or(0, |(_, entries)| entries.len());
        let made = self.invoke(callable, args)?.into_iter().next().unwrap_or(Val::Unknown(LOST));
        let (Some((context, all)), Some(place)) = (entries(&made), place) else { return Ok(made) };
        let choice = self.terms().variable(Datum::Bits(MADE), Sort::Bits(32));
        let without = InputKind::Tag(vec![(LEFT_OUT, Alternative::Exactly(call.args[0].clone()))]);
        self.add_input(choice, place, callable.results[0], &callable.name, without);
        let (present, mut all) = (self.terms().equals_int(choice, MADE as i64), all.to_vec());
        all.iter_mut().skip(inherited).for_each(|entry| entry.present = present);
        Ok(with_entries(context, all))
    }

    fn setting(&mut self, name: &Val<'a>, results: &[TypeId]) -> Option<Vec<Val<'a>>> {
        // An initializer has run before any test sets a variable.
        let (program, name) = (self.program(), self.name_in(name).filter(|_| !self.muted)?);
        let mut globals = program.models.settings.iter().map(|setting| setting.global);
        let global = globals.find(|it| program[*it].name.as_bytes() == name)?;
        let text = self.global_as(global, program[global].ty).term().ok()?;
        Some(self.text_results(text, None, results))
    }

    fn send(&mut self, call: &Bound<'a>) -> Option<Outcome<'a>> {
        let client = self.program().models.client.as_ref()?;
        let own = client.ty.filter(|(ty, _)| call.arg_types.first() == Some(ty)).and_then(|(_, field)| {
            let transport = self.deref(&call.args[0]).item(field as usize).ok()?.clone();
            matches!(*transport.interface().ok()?.held, Held::Fake(..) | Held::Typed(..)).then_some(transport)
        });
        let transport = own.unwrap_or_else(|| self.global_as(client.default, client.transport));
        matches!(*transport.interface().ok()?.held, Held::Fake(..))
            .then(|| self.dispatch(transport, client.transport, &client.method, Vec::new()))
    }

    /// Stores the last value of a fake's answer through the argument that is there for it.
    pub(super) fn fill_output(
        &mut self,
        interface: TypeId,
        method: &str,
        answer: &[Val<'a>],
        args: &[Val<'a>],
    ) -> Option<()> {
        let types = &self.program().types;
        let output = self.program().output(interface, method)?;
        let param = *types.signature(output.signature)?.params.get(output.param)?;
        match (args.get(output.param)?, answer.last()?) {
            (Val::Slice(targets), Val::Slice(values)) => {
                for (target, value) in self.items(targets).ok()?.iter().zip(self.items(values).ok()?.iter()) {
                    self.fill(target, types.element(param)?, value);
                }
                Some(())
            }
            (target, value) => self.fill(target, param, value),
        }
    }

    fn fill(&mut self, target: &Val<'a>, ty: TypeId, value: &Val<'a>) -> Option<()> {
        let (pointer, ty) = match target.interface().map(|it| &*it.held) {
            Ok(Held::Typed(ty, pointer)) => (pointer, *ty),
            _ => (target, ty),
        };
        let (Kind::Pointer(wanted), Ok(value)) = (self.kind(ty), value.interface()) else { return None };
        let wanted = self.resolve(*wanted);
        let fits = self.type_is(value, wanted).ok()?;
        let taken = self.holds(fits);
        self.decide(fits, DecisionKind::Branch { taken, other: None });
        let value = self.unbox(value, wanted).ok().filter(|_| taken)?;
        self.store(pointer.address().ok()?, value).ok()
    }
}
