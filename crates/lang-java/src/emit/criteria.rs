//! Asserts the conditions in the `Example` objects that MyBatis Generator writes, as lines of text.

use api::Value;
use ir::TypeId;

use super::body::{Detail, Purpose, Writer};
use super::expected::narrowed;
use super::imports::library;
use super::input::{Expr, field, fixed_list, items, pointee};
use super::literal;
use crate::classes::Model;

pub(super) struct Query {
    /// The `Example`'s class.
    ty: TypeId,
    /// Such as `id = 7`; `None` for one whose value varies, or prints differently from place to place.
    conditions: Vec<Option<String>>,
    order: Option<Vec<u8>>,
}

impl Query {
    pub fn is_empty(&self) -> bool {
        self.conditions.is_empty() && self.order.is_none()
    }
}

type Typed<'v> = (&'v Value, TypeId);

impl Writer<'_> {
    fn member<'v>(&self, (value, ty): Typed<'v>, name: &str) -> Option<Typed<'v>> {
        let (classes, (value, ty)) = (self.package.classes, narrowed(value, ty));
        let layout = &classes.class_of(ty).filter(|_| matches!(pointee(value), Value::Struct(_)))?.layout;
        let index = layout.iter().position(|it| classes[*it].name == name)?;
        Some((field(value, index), classes[layout[index]].typed.ty))
    }

    fn members<'v>(&self, owner: Typed<'v>, name: &str) -> Option<Vec<Typed<'v>>> {
        let (list, ty) = self.member(owner, name)?;
        let element = self.package.element(ty)?;
        Some(items(list)?.iter().map(|item| (item, element)).collect())
    }

    /// As `String.valueOf` gives it.
    fn text_of(&self, (value, ty): Typed) -> Option<String> {
        let (value, ty) = narrowed(value, ty);
        match (self.package.classes.class_of(ty)?.model, pointee(value)) {
            (Model::String, Value::Text(text)) => String::from_utf8(text.clone()).ok(),
            (Model::Box, Value::Int(number)) if self.package.erasure(ty) != "java.lang.Character" => {
                Some(number.to_string())
            }
            (Model::Box, Value::Bool(truth)) => Some(truth.to_string()),
            (Model::Collection, Value::List(all)) => {
                let texts = all.iter().map(|item| self.text_of((item, self.package.element(ty)?)));
                Some(format!("[{}]", texts.collect::<Option<Vec<_>>>()?.join(", ")))
            }
            _ => None,
        }
    }

    /// `None` for anything but an `Example`.
    pub fn query(&self, value: &Value, ty: TypeId) -> Option<Query> {
        let mut conditions = Vec::new();
        for group in self.members((value, ty), "oredCriteria")? {
            for criterion in self.members(group, "criteria")? {
                let (condition, operand) =
                    (self.member(criterion, "condition")?, self.member(criterion, "value")?);
                conditions.push(match (self.text_of(condition), operand.0) {
                    (condition, Value::Zero) => condition,
                    (condition, _) => {
                        condition.zip(self.text_of(operand)).map(|(it, text)| format!("{it} {text}"))
                    }
                });
            }
        }
        let order = self.member((value, ty), "orderByClause").and_then(|it| self.text_of(it));
        Some(Query { ty, conditions, order: order.map(String::into_bytes) })
    }

    /// `example` is the code that gives it.
    pub fn check_query(&mut self, example: &str, query: &Query) {
        let actual = format!("conditionsOf({example})");
        let quoted = |text: &String| Expr::new(literal::string(text.as_bytes()), "java.lang.String");
        let known: Vec<Expr> = query.conditions.iter().flatten().map(quoted).collect();
        let mut checks = Vec::new();
        if known.len() == query.conditions.len() {
            checks.push(self.assertion("assertEquals", &[&fixed_list(&known), &actual]));
        } else {
            checks.push(self.assertion(
                "assertEquals",
                &[&query.conditions.len().to_string(), &format!("{actual}.size()")],
            ));
            let has_all = format!("{actual}.containsAll({})", fixed_list(&known));
            checks.extend((!known.is_empty()).then(|| self.assertion("assertTrue", &[&has_all])));
        }
        if let Some(order) = &query.order {
            checks.push(self.assertion(
                "assertEquals",
                &[&literal::string(order), &format!("{example}.getOrderByClause()")],
            ));
        }
        checks.into_iter().for_each(|code| self.push(Purpose::Check(Detail::Effects), code));
        let [list, string, collectors] =
            ["java.util.List", "java.lang.String", "java.util.stream.Collectors"].map(library);
        self.body.helpers.insert(format!(
            "private static {list}<{string}> conditionsOf({} example) {{
    return example.getOredCriteria().stream()
            .flatMap(criteria -> criteria.getAllCriteria().stream())
            .map(it -> it.getCondition() + (it.isNoValue() ? \"\" : \" \" + it.getValue()))
            .collect({collectors}.toList());
}}",
            self.package.typed(&self.package.erasure(query.ty))
        ));
    }
}
