//! Sets up a service as a framework would, with models that hold what the code reads of them.

use api::{CallableId, Case, FakeCall, Form, Invocation, Scope, Value};
use ir::{Kind, Role, TypeId};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::pool::prepared;
use super::reads::Reads;
use super::values::MOST_DEPTH;
use super::{Factory, samples};

/// A model with fewer properties that the code reads gets others, by which a test can tell it.
const LEAST_PROPERTIES: usize = 2;
/// A method that starts so, and returns what it takes, gives its argument back.
const SAVERS: [&str; 7] = ["save", "persist", "merge", "insert", "store", "create", "update"];

/// Whether the case calls a service.
pub fn is_service(scope: Scope, case: &Case) -> bool {
    let callable = &scope.catalog[case.callable];
    callable.is_method && scope.catalog.services.contains(&callable.params[0].ty)
}

impl<'a> Factory<'a> {
    pub(super) fn reads(&self) -> Option<&'a Reads> {
        self.makers.reads(self.words.function?)
    }

    /// Whether a framework, and not a caller, gives the callable its arguments.
    pub fn is_wiring(&self, id: CallableId) -> bool {
        let (catalog, callable) = (self.scope.catalog, &self.scope.catalog[id]);
        match callable.form {
            Form::Injection => catalog.services.contains(&callable.params[0].ty) || self.is_configured(id),
            Form::Constructor => catalog.services.contains(&callable.results[0]),
            _ => false,
        }
    }

    fn is_configured(&self, id: CallableId) -> bool {
        self.scope.catalog.settings.range((id, 0)..(id, usize::MAX)).next().is_some()
    }

    /// Each dependency starts afresh, so that the last of many answers as fully as the first.
    pub(super) fn wiring(&mut self, callable: CallableId, skip: usize, depth: u32) -> Invocation {
        let params = self.scope.catalog[callable].params.iter().enumerate().skip(skip);
        let argument = |(index, param): (usize, &api::Param)| match self.setting(callable, index) {
            Some(setting) if !self.dare(0.3) => setting,
            _ => {
                let depth = depth + u32::from(depth > 0 || !self.scope.is_writable(param.ty));
                self.afresh(|this| this.nested(param.ty, &param.name, depth))
            }
        };
        Invocation { callable, args: params.map(argument).collect() }
    }

    /// What the configuration gives a parameter. A scalar that it lacks is the same in every test.
    pub fn setting(&mut self, callable: CallableId, index: usize) -> Option<Value> {
        if let Some(setting) = self.scope.catalog.settings.get(&(callable, index)) {
            return Some(setting.value.clone());
        }
        let param = &self.scope.catalog[callable].params[index];
        let words = super::Words::default();
        let random = ChaCha8Rng::seed_from_u64(index as u64);
        let is_scalar = self.is_wiring(callable) && self.is_plain(param.ty);
        is_scalar.then(|| {
            Factory::new(self.scope, self.makers, &words, self.pool, random).value(param.ty, &param.name)
        })
    }

    /// A scalar, or a library's number or time.
    fn is_plain(&self, ty: TypeId) -> bool {
        let types = &self.scope.program.types;
        let is_time = types.element(ty).is_some_and(|it| *types.kind(it) == Kind::Time);
        self.is_scalar(ty) || self.is_decimal(ty) || is_time && types[ty].role == Some(Role::Approximate)
    }

    /// Of a service's injections, those that the call needs.
    pub(super) fn needed(&mut self, ty: TypeId) -> Vec<CallableId> {
        let mut injections = self.makers.of(ty).injections.clone();
        let is_exact = |id: &CallableId| self.scope.catalog[*id].params[0].ty == ty;
        if let Some(reads) =
            self.reads().filter(|it| !it.is_partial && self.scope.catalog.services.contains(&ty))
            && (injections.iter().all(is_exact) || !self.chance(0.5))
        {
            injections.retain(|id| self.makers.is_read(self.scope, *id, reads));
        }
        injections
    }

    /// Sets every property that the code reads, since it would mostly fail on one that is null.
    pub(super) fn fill(&mut self, mut model: Value, ty: TypeId, reads: &Reads, depth: u32) -> Value {
        let (catalog, sources) = (self.scope.catalog, self.makers.of(ty));
        let takes = |id: &CallableId| catalog[*id].params.get(1).map(|param| param.ty);
        let (mut chosen, mut others): (Vec<CallableId>, Vec<_>) =
            sources.setters.iter().partition(|id| self.makers.is_read(self.scope, **id, reads));
        others.retain(|id| takes(id).is_some_and(|ty| self.is_plain(ty)));
        others.sort_by_key(|id| samples::telling_rank(&catalog[*id].params[1].name));
        let has_arguments = matches!(&model, Value::Call(call) if !call.args.is_empty());
        others.truncate(if has_arguments { 0 } else { LEAST_PROPERTIES.saturating_sub(chosen.len()) });
        chosen.extend(others);
        chosen.sort_by_key(|id| (catalog[*id].params.get(1).is_none_or(|it| it.name != "id"), *id));
        let is_adder =
            |id: &&CallableId| catalog[**id].name.starts_with("add") && catalog[**id].params.len() == 2;
        chosen.extend(
            sources
                .mutators
                .iter()
                .filter(is_adder)
                .filter(|id| self.makers.is_read(self.scope, **id, reads)),
        );
        for id in chosen {
            let is_plain = takes(&id).is_some_and(|ty| self.is_plain(ty));
            let is_optional = catalog[id].form != Form::Setter && self.chance(0.4);
            if is_optional || self.dare(0.15) || !is_plain && self.is_spent(depth + 1) {
                continue;
            }
            let call = match is_plain {
                true => self.afresh(|this| this.invocation(id, 1, depth.min(MOST_DEPTH - 3))),
                false => self.invocation(id, 1, depth),
            };
            model = prepared(model, call);
        }
        model
    }

    /// What a fake's method gives when all goes well.
    pub(super) fn answer(&mut self, ty: TypeId, method: &str, depth: u32) -> Vec<Value> {
        let types = &self.scope.program.types;
        let Some(signature) = types.seam_signature(ty, method) else { return Vec::new() };
        let name = method.split('(').next().unwrap_or(method);
        let saves = SAVERS.iter().any(|verb| name.starts_with(verb))
            && signature.params == signature.results
            && signature.params.iter().any(|it| self.scope.catalog.models.contains(it));
        let mut answer: Vec<Value> = signature.answer().map(|it| self.nested(it, name, depth + 1)).collect();
        if saves && !self.dare(0.3) {
            answer[0] = Value::SameAs(0);
        }
        answer
    }

    /// Whether only a run can tell what the function asks of its dependencies.
    pub fn has_unseen_calls(&self) -> bool {
        self.reads().is_some_and(|reads| reads.is_partial)
    }

    /// Whether none of the project's code that the function runs calls a method of this name.
    pub fn is_unseen(&self, method: &str) -> bool {
        self.reads().is_some_and(|reads| !reads.calls(method))
    }

    /// Gives answers to the calls that had none, and says whether there were any.
    pub fn answer_calls(&mut self, case: &mut Case, calls: &[FakeCall]) -> bool {
        let (before, slots) = (case.clone(), self.scope.slots(case));
        for slot in slots {
            let Value::Fake(mut fake) = case.at(&slot.place).clone() else { continue };
            for call in calls.iter().filter(|call| call.fake == fake.id) {
                if !fake.answers.contains_key(&call.method) {
                    let answer = self.afresh(|this| this.answer(slot.ty, &call.method, 1));
                    let is_empty = answer.iter().all(|value| *value == Value::Zero);
                    fake.answers.extend((!is_empty).then(|| (call.method.clone(), vec![answer])));
                }
            }
            case.set(&slot.place, Value::Fake(fake));
        }
        case.number_fakes();
        *case != before
    }
}
