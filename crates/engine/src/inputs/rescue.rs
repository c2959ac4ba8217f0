//! Changes several things in a case at once. A crash often has several causes, and mending one alone shows no gain.

use api::{CallableId, Case, Invocation, Value};
use ir::{Kind, TypeId};
use rand::Rng;

use super::pool::prepared;
use super::{Factory, words_in};

pub(super) const ADDING: [&str; 6] = ["add", "put", "append", "insert", "push", "offer"];
/// What is added to a container may be a container in turn.
const DEEPEST_FILLING: u32 = 2;

impl Factory<'_> {
    /// A case near one that crashed, with what most often stands in the way put right.
    pub fn rescue(&mut self, parent: &Case) -> Case {
        let (mut case, scope) = (parent.clone(), self.scope);
        let daring = std::mem::replace(&mut self.daring, if self.random.random() { 0.0 } else { 0.2 });
        let (grounds, fills) = (self.chance(0.6), self.chance(0.6));
        let params = &scope.catalog[case.callable].params;
        for (arg, param) in case.args.iter_mut().zip(params) {
            if *arg == Value::Zero || self.chance(1.0 / params.len() as f64) {
                *arg = self.present(param.ty, &param.name);
            }
            if grounds && matches!(arg, Value::Int(_)) && self.chance(0.8) {
                *arg = Value::Int(0);
            } else if fills && self.chance(0.7) {
                *arg = self.filled(std::mem::take(arg), param.ty, 0);
            }
        }
        if scope.catalog[case.callable].is_method && self.chance(0.3) {
            case.args[0] = self.with_history(std::mem::take(&mut case.args[0]), params[0].ty);
        }
        if self.chance(0.3) {
            self.borrow(&mut case);
        }
        self.daring = daring;
        self.mend(&mut case);
        case
    }

    /// Takes all the arguments that a successful call of another function has under the same names and types.
    pub(super) fn borrow(&mut self, case: &mut Case) -> bool {
        let catalog = self.scope.catalog;
        let (own, skipped) = (&catalog[case.callable], usize::from(catalog[case.callable].is_method));
        let lenders = own.params.iter().skip(skipped).map(|param| self.pool.lenders(param));
        let lenders: Vec<_> = lenders.filter(|lenders| !lenders.is_empty()).collect();
        // One argument alone is as well taken from the pool.
        if lenders.len() < 2 {
            return false;
        }
        let Some(lender) = self.pick(&lenders).and_then(|lenders| self.pick_early(lenders)) else {
            return false;
        };
        for (arg, param) in case.args.iter_mut().zip(&own.params).skip(skipped) {
            let mut offered = catalog[lender.case.callable].params.iter().zip(&lender.case.args);
            if let Some((_, value)) =
                offered.find(|(other, _)| other.ty == param.ty && other.name == param.name)
            {
                arg.clone_from(value);
            }
        }
        true
    }

    /// Gives every float one of the code's own. Differences then vanish together, as in 0 / 0.
    pub(super) fn quote_floats(&mut self, case: &mut Case) -> bool {
        let (scope, floats) = (self.scope, &self.words.floats);
        let params = case.args.iter_mut().zip(&scope.catalog[case.callable].params);
        let is_double = |ty: TypeId| *scope.program.types.kind(ty) == Kind::Float { bits: 64 };
        let args: Vec<_> = params.filter(|(_, param)| is_double(param.ty)).map(|(arg, _)| arg).collect();
        if args.len() < 2 || floats.is_empty() || !self.chance(0.1) {
            return false;
        }
        args.into_iter().for_each(|arg| *arg = Value::float(self.pick(floats).copied().unwrap_or_default()));
        true
    }

    /// The receiver after one more call, for a method that expects another to have come first.
    fn with_history(&mut self, receiver: Value, ty: TypeId) -> Value {
        let is_object = matches!(receiver, Value::Call(_) | Value::Prepared(..) | Value::Pointer(_));
        let Some(mutator) = self.mutator(self.class_of(&receiver, ty)).filter(|_| is_object) else {
            return receiver;
        };
        let call = self.afresh(|this| this.invocation(mutator, 1, 1));
        prepared(receiver, self.with_filled_arguments(call, 0))
    }

    /// The object with something in it, if it has a method that adds.
    pub(super) fn filled(&mut self, value: Value, ty: TypeId, depth: u32) -> Value {
        let mut value = match value {
            _ if depth > DEEPEST_FILLING => return value,
            Value::Boxed(held, inner) => {
                return Value::Boxed(held, Box::new(self.filled(*inner, held, depth)));
            }
            Value::Call(call) => Value::Call(self.with_filled_arguments(call, depth)),
            Value::Prepared(..) | Value::Pointer(_) => value,
            _ => return value,
        };
        let mutators = &self.makers.of(self.class_of(&value, ty)).mutators;
        let mut adders: Vec<CallableId> = mutators.iter().copied().filter(|it| self.adds(*it)).collect();
        // What the code reads through an interface does not show among its fields.
        if self.chance(0.5) {
            adders.retain(|adder| self.makers.bears_on(*adder, self.words));
        }
        if let Some(adder) = self.pick(&adders) {
            for _ in 0..self.random.random_range(1..=2) {
                let call = self.afresh(|this| this.invocation(*adder, 1, 1));
                value = prepared(value, self.with_filled_arguments(call, depth));
            }
        }
        value
    }

    pub(super) fn with_filled_arguments(&mut self, mut call: Invocation, depth: u32) -> Invocation {
        let params = self.scope.catalog[call.callable].params.iter().rev();
        for (arg, param) in call.args.iter_mut().rev().zip(params) {
            *arg = self.filled(std::mem::take(arg), param.ty, depth + 1);
        }
        call
    }

    fn adds(&self, mutator: CallableId) -> bool {
        let words = words_in(&self.scope.catalog[mutator].name);
        words.first().is_some_and(|verb| ADDING.contains(&verb.as_str()))
            && words.last().is_some_and(|noun| noun != "listener")
    }
}
