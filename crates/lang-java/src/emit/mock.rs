//! Writes fakes as Mockito's mocks.

use std::collections::BTreeMap;

use api::{Fake, FakeCall, Invocation, Value};
use ir::{Callee, Op, Signature, TypeId};

use super::body::{Purpose, Writer};
use super::imports::member;
use super::input::{Expr, Place, codes};
use super::package::{OBJECT, erase, type_arguments};
use super::sent::{Matcher, argument_list};
use crate::classes::{ClassKind, Method, Model};

const MOCKITO: &str = "org.mockito.Mockito";
const MOST_ARGUMENT_STUBS: usize = 6;

#[derive(Clone)]
pub(super) struct Mock {
    pub name: String,
    pub ty: TypeId,
    /// Its type in source.
    declared: String,
}

type Answers = [Vec<Value>];

/// What a stub does on one call.
enum Answer {
    Return(Expr),
    /// Gives back this argument.
    Echo(usize),
    Throw(Expr),
    Nothing,
}

pub(super) fn mockito(name: &str) -> String {
    member(MOCKITO, name)
}

impl<'a> Writer<'a> {
    pub fn mock(&mut self, fake: &Fake, constructor: Option<&Invocation>, place: Place) -> Option<Expr> {
        let package = self.package;
        let (class, id) = (package.erasure(place.ty), package.classes.class_id(place.ty)?);
        let typed = Expr { ty: Some(place.ty), takes_type_arguments: true, ..Expr::default() };
        let is_generic = |it: &&str| erase(it) == class && !type_arguments(it).is_empty();
        let generic = place.declared.filter(is_generic).filter(|_| package.is_service(self.test));
        let (declared, _) = self.variable_type(&typed, Place { declared: generic, ..place });
        let name = self.claim(&package.name_for(place, &class));
        let real = mockito("CALLS_REAL_METHODS");
        let settings = match (constructor, package.classes[id].kind) {
            (Some(call), _) => {
                let args = self.constructor_arguments(call)?;
                format!(", {}().useConstructor({args}).defaultAnswer({real})", mockito("withSettings"))
            }
            (None, ClassKind::Class) if package.classes[id].is_abstract => format!(", {real}"),
            (None, _) => String::new(),
        };
        let code = format!("{declared} {name} = {}({}.class{settings});", mockito("mock"), package.class(id));
        self.push(Purpose::Mock(name.clone()), code);
        let mock = Mock { name: name.clone(), ty: place.ty, declared: generic.unwrap_or(&class).to_owned() };
        self.mocks.insert(fake.id, mock.clone());
        for (method, answers) in &fake.answers {
            match self.answers_by_argument(&mock, fake, method) {
                Some(each) => each
                    .into_iter()
                    .try_for_each(|(call, answer)| self.stub(&mock, fake, method, answer, &[call]))?,
                None => self.stub(&mock, fake, method, answers, &self.calls_to(fake.id, method))?,
            }
        }
        for (method, answer) in self.unspoken_answers(&mock, fake) {
            self.stub(&mock, fake, method, &[vec![answer]], &self.calls_to(fake.id, method))?;
        }
        let is_raw = package.classes[id].type_parameters > 0 && !declared.contains('<');
        Some(Expr { is_name: true, is_raw, ..Expr::new(name, &class) })
    }

    /// What a service's mock gives by default and the code goes on to use, such as the null of a missing row.
    /// A stub for it tells the reader why the call ends as it does.
    fn unspoken_answers(&self, mock: &Mock, fake: &Fake) -> BTreeMap<&'a str, Value> {
        let (package, run) = (self.package, &self.test.expected);
        let calls = run.effects.iter().filter(|_| package.is_service(self.test)).flat_map(|it| &it.calls);
        let ran = run.functions(package.program);
        let answer = |call: &'a FakeCall| {
            let ty = *self.seam(mock, &call.method)?.1.results.first()?;
            let value = match package.classes.class_of(ty).map(|class| (class.model, class)) {
                None | Some((Model::String | Model::Enum | Model::BigDecimal, _)) => Value::Zero,
                Some((_, class)) if class.file.is_some() || class.binary_name == OBJECT => Value::Zero,
                Some((Model::Box | Model::Optional, _)) => Value::Pointer(Box::default()),
                Some((Model::Collection, class)) if class.name == "List" => Value::Pointer(Box::default()),
                _ => return None,
            };
            let is_used = ran.iter().any(|id| uses_result(&package.program[*id], &call.method));
            is_used.then_some((call.method.as_str(), value))
        };
        calls
            .filter(|it| it.fake == fake.id && !fake.answers.contains_key(&it.method))
            .filter_map(answer)
            .collect()
    }

    fn constructor_arguments(&mut self, call: &Invocation) -> Option<String> {
        let args = call.args.iter().zip(self.package.places(call.callable).into_iter().skip(1));
        let args: Vec<_> = args.map(|(arg, place)| self.input(arg, place)).collect::<Option<_>>()?;
        // A mock that is made from a test's own variables cannot become a field.
        self.body.shares_mocks &= args.iter().all(|it| !it.is_built) && self.body.statements.is_empty();
        Some(match &args[..] {
            [only] if only.class.as_ref().is_none_or(|class| class.ends_with(']')) => {
                self.package.cast(only, OBJECT).code
            }
            _ => codes(&args).join(", "),
        })
    }

    pub fn seam(&self, mock: &Mock, name: &str) -> Option<(&'a Method, &'a Signature)> {
        let package = self.package;
        let method = package.classes.method(package.classes.class_id(mock.ty)?, name)?;
        Some((method, package.types.seam_signature(mock.ty, name)?))
    }

    pub fn calls_to(&self, fake: u32, method: &str) -> Vec<&'a FakeCall> {
        let calls = self.test.expected.effects.iter().flat_map(|effects| &effects.calls);
        calls.filter(|call| call.fake == fake && call.method == method).collect()
    }

    /// Where a service asks one method different things, as for a request's parameters: each call with its answer.
    fn answers_by_argument<'f>(
        &self,
        mock: &Mock,
        fake: &'f Fake,
        name: &str,
    ) -> Option<Vec<(&'a FakeCall, &'f Answers)>> {
        let ((method, signature), calls) = (self.seam(mock, name)?, self.calls_to(fake.id, name));
        let answers = fake.answers.get(name).filter(|answers| !answers.is_empty())?;
        let is_told_apart = |(at, call): (usize, &&FakeCall)| {
            let matchers = self.matchers(mock, method, signature, Some(call));
            matchers.iter().all(|it| matches!(it, Matcher::Values(_)))
                && calls[..at].iter().all(|it| it.args != call.args)
        };
        // An object that is given twice must stay one object.
        let is_object =
            |it: &Value| matches!(it, Value::Call(_) | Value::Fake(_) | Value::List(_) | Value::Map(_));
        let is_shared =
            answers.len() < calls.len() && answers.iter().flatten().any(|it| it.contains(&is_object));
        let applies = self.package.is_service(self.test)
            && !(self.is_exercised || self.care.is_literal || is_shared)
            && (2..=MOST_ARGUMENT_STUBS).contains(&calls.len())
            && calls.iter().enumerate().all(is_told_apart);
        let answer = |at: usize| std::slice::from_ref(&answers[at.min(answers.len() - 1)]);
        applies.then(|| calls.iter().enumerate().map(|(at, call)| (*call, answer(at))).collect())
    }

    fn stub(
        &mut self,
        mock: &Mock,
        fake: &Fake,
        name: &str,
        answers: &[Vec<Value>],
        calls: &[&FakeCall],
    ) -> Option<()> {
        let (method, signature) = self.seam(mock, name)?;
        let is_direct =
            self.test.case.args.iter().any(|it| matches!(it, Value::Fake(arg) if arg.id == fake.id));
        let is_direct = is_direct && self.test.expected.effects.is_some();
        // A run records only what the call under test sends. Verification finds the other unused stubs.
        let is_known = is_direct || !calls.is_empty() && !self.is_exercised && !self.care.is_literal;
        let mut answers = &answers[..if is_known { answers.len().min(calls.len()) } else { answers.len() }];
        while let [.., earlier, last] = answers
            && earlier == last
        {
            answers = &answers[..answers.len() - 1];
        }
        let (start, names, throws) = (self.body.statements.len(), self.body.names.clone(), self.body.throws);
        let answers: Vec<_> =
            answers.iter().map(|it| self.answer(mock, it, method, signature)).collect::<Option<_>>()?;
        if answers.iter().all(|it| matches!(it, Answer::Nothing)) {
            return Some(());
        }
        self.may_throw(&method.throws);
        let is_uniform = is_known && calls.iter().all(|it| it.args == calls[0].args);
        let args = self.matchers(mock, method, signature, calls.first().filter(|_| is_uniform).copied());
        let call = format!("{}({})", method.name, argument_list(self.package, &args));
        let is_typed = method.result.as_ref().is_some_and(|it| !it.declared.contains('?'));
        let is_inferred = !method.generic || signature.params == signature.results;
        let is_fluent = is_typed && is_inferred && !self.care.is_literal;
        let steps = answers.iter().map(|answer| match answer {
            Answer::Return(value) => ("Return", value.code.clone()),
            Answer::Echo(index) => ("Answer", format!("call -> call.getArgument({index})")),
            Answer::Throw(thrown) => ("Throw", thrown.code.clone()),
            Answer::Nothing => ("Nothing", String::new()),
        });
        let code = self.stubbing(&mock.name, &call, &steps.collect::<Vec<_>>(), is_fluent);
        // What the answers declared goes with an unused stub, so the stub is known by its mock and method.
        if self.care.omitted.contains(&stub_key(&mock.name, name)) {
            self.body.statements.truncate(start);
            (self.body.names, self.body.throws) = (names, throws);
            self.mocks.retain(|_, it| self.body.names.contains(&it.name));
        } else {
            self.has_doubtful_stub |= !is_known;
            self.stub_throws = self.stub_throws.max(std::mem::replace(&mut self.body.throws, throws));
            self.push(Purpose::Stub(stub_key(&mock.name, name)), code);
        }
        Some(())
    }

    fn answer(
        &mut self,
        mock: &Mock,
        values: &[Value],
        method: &Method,
        signature: &Signature,
    ) -> Option<Answer> {
        let thrown =
            signature.throws.zip(values.get(signature.results.len())).filter(|(_, it)| **it != Value::Zero);
        if let Some((ty, thrown)) = thrown {
            return Some(Answer::Throw(self.input(thrown, Place::new(ty, "failure"))?));
        }
        let Some(ty) = signature.results.first() else { return Some(Answer::Nothing) };
        let value = values.first().unwrap_or(&Value::Zero);
        if let Value::SameAs(index) = value {
            return Some(Answer::Echo(*index));
        }
        let name = method.name.strip_prefix("get").filter(|it| !it.contains("By")).unwrap_or("");
        // One mock that gives another, as a template gives its operations, mostly passes its type arguments on.
        let (class, arguments) = (self.package.classes.class_of(*ty), type_arguments(&mock.declared));
        let passes_on = matches!(value, Value::Fake(_)) && !method.generic && !arguments.is_empty();
        let declared = (class.filter(|it| passes_on && it.type_parameters == arguments.len()))
            .map(|it| format!("{}<{}>", it.source_name(), arguments.join(",")));
        let place = Place { declared: declared.as_deref(), ..Place::new(*ty, name) };
        let was_exercised = self.is_exercised;
        self.is_exercised |= !matches!(value, Value::Fake(_));
        let expr = self.input(value, place)?;
        self.is_exercised = was_exercised;
        // A mock that is called in the midst of stubbing another confuses Mockito.
        let uses_mocks = expr.is_built && value.contains(&|it| matches!(it, Value::Fake(_)));
        Some(Answer::Return(if uses_mocks { self.declare(expr, place) } else { expr }))
    }
}

fn uses_result(function: &ir::Function, method: &str) -> bool {
    let is_it =
        |op: &Op| matches!(op, Op::Call(ir::Call { callee: Callee::Method(_, name), .. }) if name == method);
    function.instructions().any(|it| is_it(&it.op) && function.uses_result(it))
}

fn stub_key(mock: &str, method: &str) -> String {
    format!("{mock}.{method}")
}
