//! Writes fakes as Mockito's mocks, and checks what was sent to them.

use api::{Fake, FakeCall, Invocation, Value};
use ir::{Signature, TypeId};

use super::body::{Detail, Purpose, Writer};
use super::call::erased;
use super::imports::member;
use super::input::{Expr, Place, codes};
use super::package::{OBJECT, is_primitive};
use super::words::upper_camel;
use crate::classes::{ClassKind, Method};

const MOCKITO: &str = "org.mockito.Mockito";
const MOST_VERIFICATIONS: usize = 4;
const LONGEST_ARGUMENT: usize = 80;
/// A method that starts so is called for what it does, even if it gives something back.
const COMMANDS: &str = "add append cancel charge create delete execute insert notify persist post publish put \
    record refund remove reserve save send set store submit update write";

#[derive(Clone)]
pub(super) struct Mock {
    pub name: String,
    ty: TypeId,
}

/// What a stub does on one call.
enum Answer {
    Return(Expr),
    Throw(Expr),
    Nothing,
}

fn mockito(name: &str) -> String {
    member(MOCKITO, name)
}

impl<'a> Writer<'a> {
    pub fn mock(&mut self, fake: &Fake, constructor: Option<&Invocation>, place: Place) -> Option<Expr> {
        let package = self.package;
        let (class, id) = (package.erasure(place.ty), package.classes.class_id(place.ty)?);
        let typed = Expr { ty: Some(place.ty), takes_type_arguments: true, ..Expr::default() };
        let (declared, _) = self.variable_type(&typed, Place { declared: None, ..place });
        let name = self.claim(&package.name_for(place, &class));
        let real = mockito("CALLS_REAL_METHODS");
        let settings = match (constructor, package.classes[id].kind) {
            (Some(call), _) => {
                let args = self.constructor_arguments(call)?;
                format!(", {}().useConstructor({args}).defaultAnswer({real})", mockito("withSettings"))
            }
            (None, ClassKind::Class) => format!(", {real}"),
            (None, _) => String::new(),
        };
        let code = format!("{declared} {name} = {}({}.class{settings});", mockito("mock"), package.class(id));
        self.push(Purpose::Mock(name.clone()), code);
        let mock = Mock { name: name.clone(), ty: place.ty };
        self.mocks.insert(fake.id, mock.clone());
        for (method, answers) in &fake.answers {
            self.stub(&mock, fake, method, answers)?;
        }
        let is_raw = package.classes[id].type_parameters > 0 && !declared.contains('<');
        Some(Expr { is_name: true, is_raw, ..Expr::new(name, &class) })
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

    fn seam(&self, mock: &Mock, name: &str) -> Option<(&'a Method, &'a Signature)> {
        let package = self.package;
        let method = package.classes.method(package.classes.class_id(mock.ty)?, name)?;
        Some((method, package.types.seam_signature(mock.ty, name)?))
    }

    fn calls_to(&self, fake: u32, method: &str) -> Vec<&'a FakeCall> {
        let calls = self.test.expected.effects.iter().flat_map(|effects| &effects.calls);
        calls.filter(|call| call.fake == fake && call.method == method).collect()
    }

    fn stub(&mut self, mock: &Mock, fake: &Fake, name: &str, answers: &[Vec<Value>]) -> Option<()> {
        let (method, signature) = self.seam(mock, name)?;
        let calls = self.calls_to(fake.id, name);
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
            answers.iter().map(|it| self.answer(it, method, signature)).collect::<Option<_>>()?;
        if answers.iter().all(|it| matches!(it, Answer::Nothing)) {
            return Some(());
        }
        self.may_throw(&method.throws);
        let is_uniform = is_known && calls.iter().all(|it| it.args == calls[0].args);
        let args = self.matchers(mock, method, signature, calls.first().filter(|_| is_uniform).copied());
        let call = format!("{}({})", method.name, args.0);
        let is_typed = method.result.as_ref().is_some_and(|it| !it.declared.contains('?'));
        let is_fluent = is_typed && !method.generic && !self.care.is_literal;
        let steps = answers.iter().map(|answer| match answer {
            Answer::Return(value) => ("Return", value.code.as_str()),
            Answer::Throw(thrown) => ("Throw", thrown.code.as_str()),
            Answer::Nothing => ("Nothing", ""),
        });
        let code = if is_fluent {
            let steps: String = steps.map(|(verb, value)| format!(".then{verb}({value})")).collect();
            format!("{}({}.{call}){steps};", mockito("when"), mock.name)
        } else {
            let step = |(index, (verb, value))| match index {
                0 => format!("{}({value})", mockito(&format!("do{verb}"))),
                _ => format!(".do{verb}({value})"),
            };
            format!("{}.when({}).{call};", steps.enumerate().map(step).collect::<String>(), mock.name)
        };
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

    fn answer(&mut self, values: &[Value], method: &Method, signature: &Signature) -> Option<Answer> {
        let thrown =
            signature.throws.zip(values.get(signature.results.len())).filter(|(_, it)| **it != Value::Zero);
        if let Some((ty, thrown)) = thrown {
            return Some(Answer::Throw(self.input(thrown, Place::new(ty, "failure"))?));
        }
        let Some(ty) = signature.results.first() else { return Some(Answer::Nothing) };
        let (value, name) =
            (values.first().unwrap_or(&Value::Zero), method.name.strip_prefix("get").unwrap_or(""));
        let place = Place::new(*ty, name);
        let was_exercised = std::mem::replace(&mut self.is_exercised, true);
        let expr = self.input(value, place)?;
        self.is_exercised = was_exercised;
        // A mock that is called in the midst of stubbing another confuses Mockito.
        let uses_mocks = expr.is_built && value.contains(&|it| matches!(it, Value::Fake(_)));
        Some(Answer::Return(if uses_mocks { self.declare(expr, place) } else { expr }))
    }

    /// The arguments that match a call, or any call, and which of them are values.
    fn matchers(
        &self,
        mock: &Mock,
        method: &Method,
        signature: &Signature,
        call: Option<&FakeCall>,
    ) -> (String, Vec<bool>) {
        let package = self.package;
        let matcher = |name: &str| member(package.tools.matchers, name);
        let overloads = package.overloads(package.classes.class_id(mock.ty).unwrap_or(method.owner), method);
        let is_overloaded = overloads.iter().any(|it| it.params.len() == method.params.len());
        let classes: Vec<_> = method.params.iter().map(|it| erased(package, &it.typed)).collect();
        let exact = |index: usize| {
            let expr = self.expected(call?.args.get(index)?, *signature.params.get(index)?)?;
            let is_plain =
                !is_overloaded && expr.class.is_some() || expr.class.as_ref() == Some(&classes[index]);
            let is_spread = method.variadic && index + 1 == classes.len();
            (is_plain && !is_spread && package.width(&expr.code) <= LONGEST_ARGUMENT).then_some(expr)
        };
        let known: Vec<_> = (0..classes.len()).map(exact).collect();
        let are_values: Vec<_> = known.iter().map(Option::is_some).collect();
        let is_exact = !are_values.contains(&false);
        let argument = |(index, (known, class)): (usize, (Option<Expr>, &String))| match known {
            Some(expr) if is_exact => expr.code,
            Some(expr) => format!("{}({})", matcher("eq"), expr.code),
            _ if is_primitive(class) => matcher(&format!("any{}", upper_camel(class))) + "()",
            _ if method.variadic && index + 1 == classes.len() => {
                format!("{}({}.class)", matcher("any"), package.typed(class))
            }
            _ if is_overloaded => format!("({}) {}()", package.typed(class), matcher("any")),
            _ => matcher("any") + "()",
        };
        (known.into_iter().zip(&classes).enumerate().map(argument).collect::<Vec<_>>().join(", "), are_values)
    }

    /// Verifies the commands that the call sent; with `queries`, its other calls too.
    pub fn check_sent(&mut self, queries: bool) {
        self.check_patched();
        let mut verified: Vec<String> = Vec::new();
        for call in self.test.expected.effects.iter().flat_map(|effects| &effects.calls) {
            let Some(mock) = self.mocks.get(&call.fake) else { continue };
            let Some((method, signature)) = self.seam(mock, &call.method) else { continue };
            let starts_with = |verb: &str| {
                method.name.strip_prefix(verb).is_some_and(|it| !it.starts_with(char::is_lowercase))
            };
            if !queries && method.result.is_some() && !COMMANDS.split(' ').any(starts_with) {
                continue;
            }
            let (args, are_values) = self.matchers(mock, method, signature, Some(call));
            let calls = self.calls_to(call.fake, &call.method);
            let matches = |other: &&&FakeCall| {
                other
                    .args
                    .iter()
                    .zip(&call.args)
                    .zip(&are_values)
                    .all(|((one, other), is_value)| !is_value || one == other)
            };
            let mode = match calls.iter().filter(matches).count() {
                1 => String::new(),
                alike => format!(", {}({alike})", mockito("times")),
            };
            let code = format!("{}({}{mode}).{}({args});", mockito("verify"), mock.name, method.name);
            if !verified.contains(&code) && self.care.detail >= Detail::Effects {
                self.may_throw(&method.throws);
                self.push(Purpose::Check(Detail::Effects), code.clone());
                verified.push(code);
            }
            if verified.len() == MOST_VERIFICATIONS {
                break;
            }
        }
    }
}

fn stub_key(mock: &str, method: &str) -> String {
    format!("{mock}.{method}")
}
