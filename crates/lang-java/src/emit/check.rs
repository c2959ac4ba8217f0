//! Chooses and writes the assertions about a result, and about what a call changed.

use api::Value;
use ir::{Kind, TypeId};

use super::body::{Detail, Purpose, Writer};
use super::expected::{LONGEST_EXPECTED, narrowed, printed};
use super::input::{Expr, field, items, pointee};
use super::literal;
use super::package::{OBJECT, type_arguments};
use crate::classes::{Field, Model};
use crate::style::claim::{Claim, Library};

/// For one object, its parts included.
const MOST_CHECKS: usize = 6;
const DEEPEST: usize = 3;
const MOST_ITEMS: usize = 3;
/// A service's results come wrapped, and what it stores has many properties.
const MOST_CHECKS_OF_A_SERVICE: usize = 10;
const DEEPEST_OF_A_SERVICE: usize = 4;

const LONGEST_PRINTED: usize = 160;

/// An expression whose value a run reported.
#[derive(Clone)]
pub(super) struct Seen<'a> {
    pub expr: Expr,
    pub value: &'a Value,
    pub ty: TypeId,
    /// How many getters away from a variable it is.
    pub depth: usize,
}

/// An assertion, and the getters that it calls.
pub(super) struct Check<'a> {
    pub code: String,
    pub getters: Vec<&'a Field>,
}

pub(super) fn is_default(value: &Value) -> bool {
    matches!(pointee(value), Value::Zero | Value::Int(0) | Value::Bool(false))
        || items(value).is_some_and(<[Value]>::is_empty)
}

impl<'a> Writer<'a> {
    pub fn most_checks(&self) -> usize {
        if self.package.is_service(self.test) { MOST_CHECKS_OF_A_SERVICE } else { MOST_CHECKS }
    }

    pub fn deepest(&self) -> usize {
        if self.package.is_service(self.test) { DEEPEST_OF_A_SERVICE } else { DEEPEST }
    }

    pub fn check_result(&mut self, result: &Expr) {
        let value = self.test.expected.effects.as_ref().and_then(|effects| effects.results.first());
        let Some((value, ty)) = value.zip(self.result_type()) else { return };
        let start = self.body.statements.len();
        self.check_copy(result);
        if let Some(index) = self.returned_argument() {
            let code = self.assertion("assertSame", &[&self.args[index].code, &result.code]);
            self.push(Purpose::Check(Detail::Identity), code);
        } else {
            let checks = self.checks(&Seen { expr: result.clone(), value, ty, depth: 0 });
            self.add(checks, Detail::Result);
        }
        let is_present = !matches!(value, Value::Zero | Value::Unknown) && !self.package.is_primitive(ty);
        let is_new = self.package.catalog[self.test.case.callable].form == api::Form::Constructor;
        if self.body.statements.len() == start && is_present && !is_new {
            self.push(Purpose::Check(Detail::Presence), self.assertion("assertNotNull", &[&result.code]));
        }
    }

    /// What became different in the receiver, the arguments and the statics.
    pub fn check_changes(&mut self) {
        let Some(effects) = &self.test.expected.effects else { return };
        for (index, seen) in self.arguments() {
            let checks = effects.before.get(index).map(|before| self.changes(before, &seen));
            self.add(checks.unwrap_or_default(), Detail::Effects);
        }
        for (global, value) in &effects.globals {
            let (Some(code), ty) = (self.package.global(*global), self.package.program[*global].ty) else {
                continue;
            };
            let checks =
                self.checks(&Seen { expr: Expr::new(code, &self.package.erasure(ty)), value, ty, depth: 0 });
            self.add(checks, Detail::Effects);
        }
    }

    /// For a call with nothing else to show: the state that it left alone.
    pub fn check_unchanged(&mut self) {
        let built = self.arguments().into_iter().filter(|(index, _)| {
            !matches!(narrowed(&self.test.case.args[*index], TypeId(0)).0, Value::Global(_) | Value::Fake(_))
        });
        let is_mutable = |seen: &Seen| {
            self.package.scalar(narrowed(seen.value, seen.ty).0, narrowed(seen.value, seen.ty).1).is_none()
        };
        let mut checks = built
            .filter(|(_, seen)| is_mutable(seen))
            .map(|(_, seen)| self.checks(&Seen { depth: 1, ..seen }));
        let checks = checks.find(|it| !it.is_empty()).unwrap_or_default();
        self.add(checks.into_iter().take(2).collect(), Detail::Effects);
    }

    /// The arguments that have variables, as they were after the call.
    fn arguments(&self) -> Vec<(usize, Seen<'a>)> {
        let params = &self.package.catalog[self.test.case.callable].params;
        let after = self.test.expected.effects.iter().flat_map(|effects| &effects.after);
        let seen = after.zip(params).zip(&self.args).map(|((value, param), expr)| Seen {
            expr: expr.clone(),
            value,
            ty: param.ty,
            depth: 0,
        });
        let is_repeat = |index: usize| matches!(self.test.case.args[index], Value::SameAs(_));
        seen.enumerate().filter(|(index, seen)| seen.expr.is_name && !is_repeat(*index)).collect()
    }

    pub fn add(&mut self, checks: Vec<Check>, detail: Detail) {
        let classes = self.package.classes;
        let most = if detail <= self.care.detail { self.most_checks() } else { 0 };
        for check in checks.into_iter().take(most) {
            check
                .getters
                .iter()
                .filter_map(|it| it.getter)
                .for_each(|it| self.may_throw(&classes[it].throws));
            self.push(Purpose::Check(detail), check.code);
        }
    }

    pub fn check(&self, name: &str, args: &[&str]) -> Vec<Check<'a>> {
        vec![Check { code: self.assertion(name, args), getters: Vec::new() }]
    }

    /// What `toString` gave, if it is short.
    pub fn check_text(&self, seen: &Seen) -> Vec<Check<'a>> {
        let actual = format!("{}.toString()", seen.expr.primary());
        let text = printed(seen.value).filter(|it| it.len() <= LONGEST_PRINTED);
        text.map_or_else(Vec::new, |text| self.check("assertEquals", &[&literal::string(text), &actual]))
    }

    /// The expression with the static type that the members of `ty` need.
    pub fn viewed(&self, expr: &Expr, ty: TypeId) -> Option<Expr> {
        let (package, class) = (self.package, self.package.erasure(ty));
        if package.extends(expr.class.as_deref()?, &class) {
            return Some(expr.clone());
        }
        let parameters = package.classes.class_of(ty).map_or(0, |it| it.type_parameters);
        let wildcards =
            if parameters == 0 { String::new() } else { format!("<{}>", vec!["?"; parameters].join(",")) };
        package.can_name(&class).then(|| Expr { is_raw: true, ..package.cast(expr, &(class + &wildcards)) })
    }

    pub fn checks(&self, seen: &Seen<'a>) -> Vec<Check<'a>> {
        let (package, actual) = (self.package, seen.expr.code.as_str());
        let (value, ty) = narrowed(seen.value, seen.ty);
        match value {
            Value::Unknown => return Vec::new(),
            Value::Zero if !package.is_primitive(ty) => return self.check("assertNull", &[actual]),
            _ => {}
        }
        let model = package.classes.class_of(ty).map(|class| class.model);
        if let Some(expected) =
            self.expected(value, ty).filter(|_| model != Some(Model::Collection) || !is_default(value))
        {
            let is_named = matches!(pointee(value), Value::Global(_) | Value::Fake(_));
            let contents = (!is_named).then(|| self.check_contents(seen, value, ty)).flatten();
            return contents.unwrap_or_else(|| self.equality(&expected, seen, value, ty));
        }
        let has_parts = !matches!(value, Value::Opaque | Value::Printed { .. });
        let viewed = self.viewed(&seen.expr, ty).filter(|_| has_parts);
        let whole = viewed.map(|expr| Seen { expr, value, ty, depth: seen.depth });
        let mut checks = whole.as_ref().map_or_else(Vec::new, |it| self.contents(it, model));
        if checks.is_empty() {
            checks = self.check_text(seen);
        }
        checks.extend(whole.iter().flat_map(|it| self.sizes(None, it)));
        let class = package.erasure(ty);
        let is_news = !package.extends(seen.expr.class.as_deref().unwrap_or(OBJECT), &class) && ty != seen.ty;
        if is_news
            && model == Some(Model::Object)
            && package.can_name(&class)
            && (seen.depth == 0 || checks.is_empty())
        {
            let class = package.typed(&class);
            let claim = Claim::Instance(&class, actual);
            checks.splice(
                ..0,
                match package.tools.has_instance_of {
                    true => self.check_as(claim, "assertInstanceOf", &[&format!("{class}.class"), actual]),
                    false => self.check_as(claim, "assertTrue", &[&format!("{actual} instanceof {class}")]),
                },
            );
        }
        checks
    }

    fn equality(&self, expected: &Expr, seen: &Seen, value: &Value, ty: TypeId) -> Vec<Check<'a>> {
        let (package, actual) = (self.package, seen.expr.code.as_str());
        let primitive = if package.is_primitive(ty) {
            Some(ty)
        } else {
            package.types.element(ty).filter(|it| package.is_primitive(*it))
        };
        let primitive = primitive.filter(|it| expected.class.as_ref() == Some(&package.types[*it].key));
        let is_unboxed = seen.expr.class == expected.class;
        let is_box = !is_unboxed && seen.expr.class == Some(package.erasure(ty));
        match (primitive.map(|it| package.types.kind(it)), pointee(value)) {
            (_, Value::Global(_) | Value::Fake(_)) => self.check("assertSame", &[&expected.code, actual]),
            (Some(Kind::Bool), value) if is_unboxed || is_box => {
                self.check(if *value == Value::Bool(true) { "assertTrue" } else { "assertFalse" }, &[actual])
            }
            (Some(Kind::Float { bits }), value) if is_unboxed || is_box => match value {
                Value::Float(it) if !it.get().is_finite() && is_unboxed && package.tools.is_jupiter => self
                    .check_as(
                        Claim::Close(&expected.code, "", actual),
                        "assertEquals",
                        &[&expected.code, actual],
                    ),
                Value::Float(it) => self
                    .check("assertEquals", &[&expected.code, actual, &literal::tolerance(it.get(), *bits)]),
                _ => self.check("assertEquals", &[&expected.code, actual, &literal::tolerance(0.0, *bits)]),
            },
            (Some(_), _) if is_box && !package.tools.has_jupiter_5_4 && self.library() == Library::JUnit => {
                self.check("assertEquals", &[&package.cast(expected, &package.erasure(ty)).code, actual])
            }
            _ => self.check("assertEquals", &[&expected.code, actual]),
        }
    }

    /// Checks on the parts of a value that no one expression equals.
    fn contents(&self, seen: &Seen<'a>, model: Option<Model>) -> Vec<Check<'a>> {
        let (package, own) = (self.package, seen.expr.primary());
        let (own, class) = match package.classes.class_of(seen.ty).filter(|class| class.is_page()) {
            Some(page) => (format!("{own}.{}", super::page::items_getter(page)), "java.util.List".to_owned()),
            None => (own, package.erasure(seen.ty)),
        };
        let sized = if model == Some(Model::Collection) { Claim::Size } else { Claim::Length };
        let size = |count: usize| match count {
            0 => self.check_as(sized(0, &own), "assertTrue", &[&format!("{own}.isEmpty()")]),
            _ => self.check_as(
                sized(count, &own),
                "assertEquals",
                &[&count.to_string(), &format!("{own}.size()")],
            ),
        };
        let part = |code: String, value: &'a Value| {
            let Some(ty) = package.element(seen.ty).filter(|_| seen.depth < self.deepest()) else {
                return Vec::new();
            };
            let class =
                if seen.expr.is_raw && model.is_some() { OBJECT.to_owned() } else { package.erasure(ty) };
            let declared = seen.expr.generic.as_deref().and_then(|it| type_arguments(it).pop());
            let expr = declared.map_or(Expr::new(code.clone(), &class), |it| Expr::of_type(code, it));
            self.checks(&Seen { expr, value, ty, depth: seen.depth + 1 })
        };
        let some_items = |mut checks: Vec<Check<'a>>, all: &'a [Value], at: &dyn Fn(usize) -> String| {
            let each = (self.most_checks() - 1) / all.len().clamp(1, MOST_ITEMS);
            let items = all.iter().take(MOST_ITEMS).enumerate();
            checks.extend(items.flat_map(|(index, item)| part(at(index), item).into_iter().take(each)));
            checks
        };
        match (model, pointee(seen.value)) {
            (None, Value::List(all)) => {
                match self.expected_array(seen.value, seen.ty).filter(|_| !all.is_empty()) {
                    Some(expected) => {
                        let sizes =
                            all.iter().map(|it| if let Value::Float(it) = it { it.get().abs() } else { 0.0 });
                        let tolerance = match package.element(seen.ty).map(|it| package.types.kind(it)) {
                            Some(Kind::Float { bits }) => Some(literal::tolerance(
                                sizes.filter(|it| it.is_finite()).fold(0.0, f64::max),
                                *bits,
                            )),
                            _ => None,
                        };
                        let args: Vec<_> =
                            [&*expected, &seen.expr.code].into_iter().chain(tolerance.as_deref()).collect();
                        self.check("assertArrayEquals", &args)
                    }
                    None => {
                        let length = self.check_as(
                            sized(all.len(), &own),
                            "assertEquals",
                            &[&all.len().to_string(), &format!("{own}.length")],
                        );
                        some_items(length, all, &|index| format!("{own}[{index}]"))
                    }
                }
            }
            (Some(Model::Collection), _) if class != "java.lang.Iterable" => match items(seen.value) {
                Some(all) if package.extends(&class, "java.util.List") => {
                    some_items(size(all.len()), all, &|index| format!("{own}.get({index})"))
                }
                Some(only @ [_]) if package.is_service(self.test) => {
                    some_items(size(1), only, &|_| format!("{own}.iterator().next()"))
                }
                all => all.map_or(Vec::new(), |all| size(all.len())),
            },
            (Some(Model::Map), Value::Map(entries)) => {
                let entry = |(key, value): &'a (Value, Value)| {
                    let (key, ty) = package.key(seen.ty, key)?;
                    Some(
                        part(format!("{own}.get({})", self.expected(&key, ty)?.code), value)
                            .into_iter()
                            .take(2),
                    )
                };
                size(entries.len())
                    .into_iter()
                    .chain(entries.iter().take(self.most_checks() / 2).filter_map(entry).flatten())
                    .collect()
            }
            (Some(Model::Optional), Value::Struct(_)) if *field(seen.value, 0) != Value::Unknown => {
                let present =
                    self.check_as(Claim::Present(&own), "assertTrue", &[&format!("{own}.isPresent()")]);
                present.into_iter().chain(part(format!("{own}.get()"), field(seen.value, 0))).collect()
            }
            (Some(Model::StringBuilder), Value::Text(text)) if text.len() <= LONGEST_EXPECTED => {
                self.check("assertEquals", &[&literal::string(text), &format!("{own}.toString()")])
            }
            (Some(Model::Object), Value::Struct(_) | Value::Zero) => self.state(seen),
            _ => Vec::new(),
        }
    }
}
