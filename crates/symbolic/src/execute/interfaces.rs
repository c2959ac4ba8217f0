//! Interfaces, errors and contexts. A tag says what an interface holds, so that the solver can choose it.

use std::rc::Rc;

use api::{ContextState, Fake, Part, Place, Value};
use ir::{GlobalId, Kind, Role, TypeId};

use super::Machine;
use super::control::Flow;
use super::inputs::{Alternative, InputKind};
use super::value::{Cause, Held, Interface, Known, LOST, Val};
use crate::term::{Sort, Term};

const TAG: Sort = Sort::Bits(32);
const NIL: i64 = 0;
const FAKE: i64 = 1;
const SOMETHING: i64 = 2;
const FIRST_CONTEXT: i64 = 3;
/// A type's tag is this plus its id, and likewise for a sentinel error's global.
const FIRST_TYPE: i64 = 1 << 24;
const FIRST_SENTINEL: i64 = 2 << 24;
/// Each error made at run time equals no other.
const FIRST_ERROR: i64 = 3 << 24;
/// An interface is offered this many implementations before the code asks for any.
const IMPLEMENTATIONS_OFFERED: usize = 3;

fn context_tag(state: ContextState) -> i64 {
    FIRST_CONTEXT + state as i64
}

impl<'a> Machine<'a> {
    fn tagged(&mut self, tag: i64, held: Held<'a>) -> Val<'a> {
        Val::Interface(Interface { tag: self.terms().int(tag, TAG), held: Rc::new(held), input: None })
    }

    pub(super) fn nil_interface(&mut self) -> Val<'a> {
        self.tagged(NIL, Held::Nothing)
    }

    /// An interface of which nothing is known but that it is not nil.
    pub(super) fn something(&mut self, cause: Cause<'a>) -> Val<'a> {
        self.tagged(SOMETHING, Held::Unknown(cause))
    }

    pub(super) fn boxed(&mut self, ty: TypeId, value: Val<'a>) -> Val<'a> {
        if *self.kind(ty) == Kind::Interface {
            return value;
        }
        let ty = self.class_of(&value, ty);
        let nil = self.program().types.nominal.then(|| self.is_nil(&value));
        let boxed = self.tagged(FIRST_TYPE + i64::from(ty.0), Held::Typed(ty, value));
        match nil {
            Some(Ok(nil)) => {
                let nothing = self.nil_interface();
                self.select(nil, &nothing, &boxed)
            }
            Some(Err(cause)) if cause != LOST => Val::Unknown(cause),
            _ => boxed,
        }
    }

    pub(super) fn new_error(&mut self, message: Val<'a>, cause: Val<'a>) -> Val<'a> {
        self.errors_made += 1;
        self.tagged(FIRST_ERROR + self.errors_made, Held::Error { message, cause })
    }

    /// A global error, under a tag that a case can name it by. One that is unknown is taken not to be nil.
    pub(super) fn sentinel(&mut self, global: GlobalId, initial: Val<'a>) -> Val<'a> {
        let held = match &initial {
            Val::Interface(Interface { held, .. }) if matches!(**held, Held::Error { .. }) => held.clone(),
            Val::Unknown(cause) => {
                Rc::new(Held::Error { message: Val::Unknown(*cause), cause: self.nil_interface() })
            }
            _ => return initial,
        };
        Val::Interface(Interface {
            tag: self.terms().int(FIRST_SENTINEL + i64::from(global.0), TAG),
            held,
            input: None,
        })
    }

    pub(super) fn interface_literal(
        &mut self,
        value: &Value,
        ty: TypeId,
        name: &'a str,
        place: Option<Place>,
    ) -> Flow<'a, Val<'a>> {
        let inner = place.as_ref().map(|place| place.child(Part::Inner));
        Ok(match (value, place) {
            (Value::Zero, _) => self.nil_interface(),
            (Value::Boxed(held, value), _) => {
                let value = self.build(value, *held, name, inner)?;
                self.boxed(*held, value)
            }
            (Value::Fake(_), Some(place)) => self.tagged(FAKE, Held::Fake(Rc::new(place), ty)),
            (Value::Context(state), _) => self.tagged(context_tag(*state), Held::Context(Vec::new())),
            (Value::Error { message: Some(message), cause: None }, _) => {
                let (message, cause) = (Val::Scalar(self.terms().text(message)), self.nil_interface());
                self.new_error(message, cause)
            }
            (Value::Error { cause: Some(cause), .. }, _) => {
                let cause = self.build(cause, ty, name, inner)?;
                self.new_error(Val::Unknown(Cause::Construct("the text of a wrapped error")), cause)
            }
            _ => self.something(LOST),
        })
    }

    pub(super) fn vary_tag(&mut self, built: Val<'a>, ty: TypeId, name: &'a str, place: Place) -> Val<'a> {
        let built = if let Val::Unknown(cause) = built { self.something(cause) } else { built };
        let Val::Interface(seed) = built else { return built };
        let recipe = self.out.scope.catalog.recipes.get(&ty);
        let mut alternatives = vec![(NIL, Alternative::Exactly(Value::Zero))];
        match self.program().types[ty].role {
            Some(Role::Error) => {
                self.errors_made += 1;
                let error = Value::failure(name);
                alternatives.push((FIRST_ERROR + self.errors_made, Alternative::Exactly(error)));
            }
            Some(Role::Context) => {
                let states = [ContextState::Live, ContextState::Cancelled, ContextState::Expired];
                alternatives.extend(
                    states.map(|state| (context_tag(state), Alternative::Exactly(Value::Context(state)))),
                );
            }
            _ => {
                if recipe.is_some_and(|recipe| recipe.fakeable) {
                    alternatives.push((FAKE, Alternative::Exactly(Value::Fake(Fake::default()))));
                }
                let concrete =
                    recipe.iter().flat_map(|recipe| &recipe.implementations).take(IMPLEMENTATIONS_OFFERED);
                alternatives.extend(
                    concrete.map(|held| (FIRST_TYPE + i64::from(held.0), Alternative::Holding(*held))),
                );
            }
        }
        let terms = self.terms();
        let tag = terms.variable(terms.value(seed.tag).clone(), TAG);
        self.add_input(tag, place, ty, name, InputKind::Tag(alternatives));
        Val::Interface(Interface { tag, held: seed.held, input: Some(self.out.inputs.len() - 1) })
    }

    /// Lets the case give an interface the tag that the code is looking for.
    fn offer(&mut self, interface: &Interface<'a>, tag: i64) {
        let (scope, Some(input)) = (self.out.scope, interface.input) else { return };
        let input = &mut self.out.inputs[input];
        let alternative = match tag {
            FIRST_TYPE..FIRST_SENTINEL => Some(TypeId((tag - FIRST_TYPE) as u32))
                .filter(|ty| match scope.program.types.nominal {
                    true => scope
                        .catalog
                        .recipes
                        .get(&input.ty)
                        .is_some_and(|recipe| recipe.implementations.contains(ty)),
                    false => scope.is_writable(*ty) && scope.program.types.implements(*ty, input.ty),
                })
                .map(Alternative::Holding),
            FIRST_SENTINEL..FIRST_ERROR => Some(GlobalId((tag - FIRST_SENTINEL) as u32))
                .filter(|global| scope.catalog.variables.contains_key(global))
                .filter(|global| scope.program.types.implements(scope.program[*global].ty, input.ty))
                .map(|global| Alternative::Exactly(Value::Global(global))),
            _ => None,
        };
        if let (InputKind::Tag(alternatives), Some(alternative)) = (&mut input.kind, alternative)
            && alternatives.iter().all(|(known, _)| *known != tag)
        {
            alternatives.push((tag, alternative));
        }
    }

    fn has_tag(&mut self, interface: &Interface<'a>, tag: i64) -> Term {
        self.offer(interface, tag);
        self.terms().equals_int(interface.tag, tag)
    }

    pub(super) fn type_is(&mut self, interface: &Interface<'a>, ty: TypeId) -> Known<'a, Term> {
        let types = &self.program().types;
        if let Held::Unknown(cause) = &*interface.held {
            return Err(*cause);
        }
        let is_subtype = matches!(&*interface.held, Held::Typed(held, _) if types.nominal && *held != ty && types.implements(*held, ty));
        if *types.kind(ty) != Kind::Interface && !is_subtype {
            return Ok(self.has_tag(interface, FIRST_TYPE + i64::from(ty.0)));
        }
        let seed_fits = match &*interface.held {
            Held::Typed(held, _) | Held::Fake(_, held) => types.implements(*held, ty),
            Held::Nothing => false,
            Held::Error { .. } if types[ty].role == Some(Role::Error) => true,
            Held::Context(_) if types[ty].role == Some(Role::Context) => true,
            _ if types[ty].methods.is_empty() => true,
            _ => return Err(Cause::Construct("the methods of a library's value")),
        };
        let unchanged = self.terms().unchanged(interface.tag);
        if seed_fits {
            return Ok(unchanged);
        }
        let recipe = self.out.scope.catalog.recipes.get(&ty);
        let concrete = recipe.iter().flat_map(|recipe| &recipe.implementations).take(IMPLEMENTATIONS_OFFERED);
        let options: Vec<Term> =
            concrete.map(|held| self.has_tag(interface, FIRST_TYPE + i64::from(held.0))).collect();
        Ok(self.terms().any(options))
    }

    pub(super) fn unbox(&mut self, interface: &Interface<'a>, ty: TypeId) -> Known<'a, Val<'a>> {
        let fits = self.type_is(interface, ty)?;
        Ok(match &*interface.held {
            _ if !self.holds(fits) => self.zero(ty),
            Held::Typed(_, value) if *self.kind(ty) != Kind::Interface => value.clone(),
            _ => Val::Interface(interface.clone()),
        })
    }

    pub(super) fn same_interface(&mut self, a: &Interface<'a>, b: &Interface<'a>) -> Known<'a, Term> {
        self.offer(a, self.out.terms.position(b.tag));
        self.offer(b, self.out.terms.position(a.tag));
        let same_tag = self.terms().equal(a.tag, b.tag);
        match (&*a.held, &*b.held) {
            (Held::Nothing, _) | (_, Held::Nothing) => Ok(same_tag),
            (Held::Unknown(cause), _) | (_, Held::Unknown(cause)) => Err(*cause),
            (Held::Typed(a_type, a), Held::Typed(b_type, b))
                if a_type == b_type || self.program().types.nominal =>
            {
                let same_value = self.equal(a, b)?;
                Ok(self.terms().and(same_tag, same_value))
            }
            (Held::Fake(a, _), Held::Fake(b, _)) if a != b => Ok(self.terms().bool(false)),
            _ => Ok(same_tag),
        }
    }

    /// Whether `test` holds for the error or one that it wraps, with the first for which it does.
    fn search_chain(
        &mut self,
        error: &Val<'a>,
        test: &mut impl FnMut(&mut Self, &Interface<'a>) -> Known<'a, Term>,
    ) -> Known<'a, (Term, Option<Interface<'a>>)> {
        let link = error.interface()?;
        let here = test(self, link)?;
        let has_own_rules = |ty: &TypeId| {
            self.program().types[*ty]
                .methods
                .iter()
                .any(|method| ["Unwrap", "Is", "As"].contains(&&*method.name))
        };
        match &*link.held {
            _ if self.holds(here) => Ok((here, Some(link.clone()))),
            Held::Error { cause, .. } => {
                let (below, found) = self.search_chain(cause, test)?;
                let unchanged = self.terms().unchanged(link.tag);
                let below = self.terms().and(unchanged, below);
                Ok((self.terms().or(here, below), found))
            }
            Held::Typed(ty, _) if has_own_rules(ty) => Err(Cause::Construct("an error's own unwrapping")),
            _ => Ok((here, None)),
        }
    }

    pub(super) fn error_is(&mut self, error: &Val<'a>, target: &Val<'a>) -> Known<'a, Term> {
        let target = target.interface()?;
        Ok(self.search_chain(error, &mut |machine, link| machine.same_interface(link, target))?.0)
    }

    pub(super) fn error_as(&mut self, error: &Val<'a>, pointer: &Val<'a>, wanted: TypeId) -> Known<'a, Term> {
        let (matches, found) = self
            .search_chain(error, &mut |machine, link| machine.type_is(link, wanted))
            .inspect_err(|cause| self.forget(pointer, *cause))?;
        if let Some(found) = found {
            let value = self.unbox(&found, wanted)?;
            self.store(pointer.address()?, value)?;
        }
        Ok(matches)
    }

    pub(super) fn context_is(&mut self, context: &Val<'a>, state: ContextState) -> Known<'a, Term> {
        let context = context.interface()?;
        match &*context.held {
            Held::Context(_) => Ok(self.terms().equals_int(context.tag, context_tag(state))),
            Held::Unknown(cause) => Err(*cause),
            _ => Err(LOST),
        }
    }
}
