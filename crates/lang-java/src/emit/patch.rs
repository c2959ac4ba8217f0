//! Writes patches as Mockito's static mocks, in a block that closes them.

use std::collections::{BTreeMap, BTreeSet};

use api::{Case, Fake, FakeCall, Value};
use ir::{Callee, FunctionKind, GlobalId, Op, Reach};

use super::body::{Detail, Purpose, Writer};
use super::imports::{library, member};
use super::input::{Expr, Place};
use super::literal;
use super::package::{Package, is_primitive};
use super::words::upper_camel;
use crate::classes::{ClassId, Model};
use crate::patches::Selector;

const MOCKITO: &str = "org.mockito.Mockito";
/// What a resource may take on the line of its `try`.
const LONGEST_RESOURCE: usize = 84;
const LONGEST_ARGUMENT: usize = 60;
const REAL_EXCEPT: &str = "realExcept";

/// The helper that a class needs if one of its tests keeps some static methods real.
pub(super) fn real_except() -> String {
    let [answer, object, string, arrays] =
        ["org.mockito.stubbing.Answer", "java.lang.Object", "java.lang.String", "java.util.Arrays"]
            .map(library);
    format!(
        "private static {answer}<{object}> {REAL_EXCEPT}({string}... names) {{
    return call -> {arrays}.asList(names).contains(call.getMethod().getName())
            ? {}.answer(call)
            : call.callRealMethod();
}}",
        member(MOCKITO, "RETURNS_DEFAULTS")
    )
}

/// The bare name of the method that a call went to.
pub(super) fn called<'a>(package: &'a Package, case: &Case, call: &'a FakeCall) -> &'a str {
    let is_it = |(global, value): &(&GlobalId, &Value)| {
        package.catalog.patches.contains(global) && matches!(value, Value::Fake(fake) if fake.id == call.fake)
    };
    match case.globals.iter().find(is_it) {
        Some((global, _)) => &package.sources.patches[*global].name,
        None => call.method.split('(').next().unwrap_or_default(),
    }
}

impl<'a> Writer<'a> {
    fn patches(&self) -> impl Iterator<Item = (GlobalId, &'a Fake)> + use<'a> {
        let offered = &self.package.catalog.patches;
        self.test.case.globals.iter().filter_map(move |(global, value)| match value {
            Value::Fake(fake) if offered.contains(global) => Some((*global, fake)),
            _ => None,
        })
    }

    pub fn has_patch(&self) -> bool {
        self.patches().next().is_some()
    }

    fn calls_of(&self, fake: &Fake) -> Vec<&'a FakeCall> {
        let calls = self.test.expected.effects.iter().flat_map(|effects| &effects.calls);
        calls.filter(|call| call.fake == fake.id).collect()
    }

    /// Makes the answers, opens the block, and stubs the methods. Nothing may be built in the midst of stubbing.
    pub fn patch(&mut self) -> Option<()> {
        let (package, mut stubs) = (self.package, Vec::new());
        let mut classes: BTreeMap<ClassId, Vec<GlobalId>> = BTreeMap::new();
        for (global, fake) in self.patches() {
            let owner = package.sources.patches[global].owner;
            classes.entry(owner).or_default().push(global);
            stubs.push((owner, self.invocation(global, &self.calls_of(fake)), self.steps(global, fake)?));
        }
        let mut resources = Vec::new();
        for (id, patches) in &classes {
            let name = self.claim(&format!("mocked{}", package.classes[*id].simple_name()));
            let (class, others) = (package.class(*id), self.default_answer(*id, patches));
            let variable = format!("{}<{class}> {name}", library("org.mockito.MockedStatic"));
            let made = format!("{}({class}.class{others})", member(MOCKITO, "mockStatic"));
            let gap = if package.width(&format!("{variable} = {made}")) > LONGEST_RESOURCE {
                format!("\n{:1$}", "", if classes.len() == 1 { 8 } else { 16 })
            } else {
                " ".to_owned()
            };
            resources.push(format!("{variable} ={gap}{made}"));
            self.statics.insert(*id, name);
        }
        if !resources.is_empty() {
            self.push(Purpose::Patch, format!("try ({}) {{", resources.join(";\n        ")));
        }
        for (owner, invocation, steps) in stubs.into_iter().filter(|(.., steps)| !steps.is_empty()) {
            self.push(Purpose::Arrange, format!("{}.when({invocation}){steps};", self.statics[&owner]));
        }
        Some(())
    }

    /// What follows `when(…)`; nothing if the method is only to do nothing.
    fn steps(&mut self, global: GlobalId, fake: &Fake) -> Option<String> {
        let package = self.package;
        let signature = package.types.signature(package.program[global].ty)?;
        let mut answers = fake.answers.get("").map_or(&[][..], Vec::as_slice);
        if self.test.expected.effects.is_some() {
            answers = &answers[..answers.len().min(self.calls_of(fake).len())];
        }
        while let [.., earlier, last] = answers
            && earlier == last
        {
            answers = &answers[..answers.len() - 1];
        }
        let mut steps = String::new();
        for answer in answers {
            let thrown = answer.get(signature.results.len()).filter(|it| **it != Value::Zero);
            steps += &match (signature.throws.zip(thrown), signature.results.first()) {
                (Some((ty, thrown)), _) => {
                    format!(".thenThrow({})", self.input(thrown, Place::new(ty, "failure"))?.code)
                }
                (None, Some(ty)) => {
                    let place = Place::new(*ty, self.answer_name(global, *ty));
                    format!(
                        ".thenReturn({})",
                        self.returned(answer.first().unwrap_or(&Value::Zero), place)?.code
                    )
                }
                (None, None) if answers.len() > 1 => ".thenAnswer(call -> null)".to_owned(),
                (None, None) => String::new(),
            };
        }
        Some(steps)
    }

    /// Empty where the class's name says it best.
    fn answer_name(&self, global: GlobalId, ty: ir::TypeId) -> &'static str {
        match (&*self.package.sources.patches[global].name, &*self.package.types[ty].key) {
            ("now", "java.time.LocalDate") => "today",
            ("now", _) => "now",
            _ => "",
        }
    }

    fn returned(&mut self, value: &Value, place: Place) -> Option<Expr> {
        let expr = self.input(value, place)?;
        let model = self.package.classes.class_of(place.ty).map(|class| class.model);
        let is_literal = expr.class.as_deref().is_none_or(is_primitive) || model == Some(Model::String);
        Some(if is_literal && !expr.is_built { expr } else { self.declare(expr, place) })
    }

    /// A lambda that matches all these calls: by their values where they agree.
    fn invocation(&self, global: GlobalId, calls: &[&FakeCall]) -> String {
        let (package, method) = (self.package, &self.package.sources.patches[global]);
        let class = package.class(method.owner);
        if method.params.is_empty() {
            return format!("{class}::{}", method.name);
        }
        let declared = package.classes.method(method.owner, &method.signature);
        let rivals = declared.map(|declared| package.overloads(method.owner, declared));
        let is_overloaded =
            rivals.is_none_or(|all| all.iter().any(|it| it.params.len() == method.params.len()));
        let exact = |index: usize| match &method.selectors[index] {
            Some(Selector::Class(ty)) => Some(package.typed(&package.erasure(*ty)) + ".class"),
            Some(Selector::Text(text)) => Some(literal::string(text.as_bytes())),
            None => {
                let (ty, value) = (method.params[index], calls.first()?.args.get(index)?);
                let expr = self.expected(value, ty).filter(|_| !self.care.is_literal)?;
                let is_plain =
                    expr.class.as_ref().is_some_and(|it| !is_overloaded || *it == package.erasure(ty));
                let is_uniform = calls.iter().all(|call| call.args.get(index) == Some(value));
                (is_plain && is_uniform && package.width(&expr.code) <= LONGEST_ARGUMENT).then_some(expr.code)
            }
        };
        let known: Vec<_> = (0..method.params.len()).map(exact).collect();
        let (is_exact, matcher) = (!known.contains(&None), |name: &str| member(package.tools.matchers, name));
        let argument = |(known, ty): (Option<String>, &ir::TypeId)| match (known, package.erasure(*ty)) {
            (Some(code), _) if is_exact => code,
            (Some(code), _) => format!("{}({code})", matcher("eq")),
            (None, class) if is_primitive(&class) => matcher(&format!("any{}", upper_camel(&class))) + "()",
            (None, class) if class.ends_with(']') => {
                format!("{}({}.class)", matcher("any"), package.typed(&class))
            }
            (None, class) if is_overloaded => format!("({}) {}()", package.typed(&class), matcher("any")),
            (None, _) => matcher("any") + "()",
        };
        let args: Vec<_> = known.into_iter().zip(&method.params).map(argument).collect();
        format!("() -> {class}.{}({})", method.name, args.join(", "))
    }

    /// The argument of `mockStatic` that keeps the class's other methods real, where the test needs that.
    fn default_answer(&mut self, class: ClassId, patches: &[GlobalId]) -> String {
        let (package, program) = (self.package, self.package.program);
        // To stub a method is to call it, which may be real only if it does no harm.
        let is_harmful =
            |global: &&GlobalId| program.patch(**global).is_some_and(|it| it.reach == Reach::Outside);
        let harmful: BTreeSet<_> =
            patches.iter().filter(is_harmful).map(|it| &package.sources.patches[*it].name).collect();
        let is_platform = package.classes[class].package.starts_with("java.");
        if !is_platform && !self.calls_others(class, patches) {
            return String::new();
        } else if harmful.is_empty() {
            return format!(", {}", member(MOCKITO, "CALLS_REAL_METHODS"));
        }
        self.body.keeps_statics_real = true;
        let names: Vec<_> = harmful.into_iter().map(|name| literal::string(name.as_bytes())).collect();
        format!(", {REAL_EXCEPT}({})", names.join(", "))
    }

    /// Whether the code that ran may call a static method of the class that is not patched.
    fn calls_others(&self, class: ClassId, patches: &[GlobalId]) -> bool {
        let (program, run) = (self.package.program, &self.test.expected);
        let owner = self.package.classes[class].source_name();
        let is_member = |name: &str| {
            let method = name.split('(').next().and_then(|name| name.rsplit_once('.'));
            method.is_some_and(|(own, method)| own == owner && method != "<init>")
        };
        let is_patched =
            |callee| patches.iter().filter_map(|it| program.patch(*it)).any(|patch| patch.stands_for(callee));
        let ran: BTreeSet<_> = run.functions_in_call(program);
        ran.into_iter().map(|id| &program[id]).any(|function| {
            let mut callees = function.instructions().filter_map(|it| match &it.op {
                Op::Call(call) => Some(&call.callee),
                _ => None,
            });
            function.kind == FunctionKind::Function && is_member(&function.key)
                || callees
                    .any(|it| matches!(it, Callee::External(name, _) if is_member(name)) && !is_patched(it))
        })
    }

    /// Verifies the calls that were made only for what they do.
    pub fn check_patched(&mut self) {
        let package = self.package;
        for (global, fake) in self.patches() {
            let (signature, calls) =
                (package.types.signature(package.program[global].ty), self.calls_of(fake));
            if signature.is_some_and(|it| it.results.is_empty()) && !calls.is_empty() {
                let mode = match calls.len() {
                    1 => String::new(),
                    count => format!(", {}({count})", member(MOCKITO, "times")),
                };
                let mock = &self.statics[&package.sources.patches[global].owner];
                let code = format!("{mock}.verify({}{mode});", self.invocation(global, &calls));
                self.push(Purpose::Check(Detail::Effects), code);
            }
        }
    }
}
