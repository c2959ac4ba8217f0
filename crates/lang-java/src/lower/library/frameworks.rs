//! Pages of results, and the copying of beans.

use ir::{BinaryOp, Effect, Op, Operand};

use super::Invocation;
use crate::classes::Model;
use crate::lower::context::Lowerer;

/// The classes whose `copyProperties` takes the source first.
const COPIERS: [&str; 2] = ["org.springframework.beans.BeanUtils", "cn.hutool.core.bean.BeanUtil"];

impl Lowerer<'_> {
    pub(super) fn is_page(&self, value: &Operand) -> bool {
        self.classes.class_of(self.type_of(value)).is_some_and(|class| class.is_page())
    }

    /// A test's page is the only one, so its total is its length.
    pub(super) fn page_method(&mut self, call: &Invocation, page: &Operand) -> Option<Operand> {
        if !call.args.is_empty() {
            return self.collection_method(call, page).filter(|_| call.name == "forEach");
        }
        let items = self.load(page.clone());
        let length = self.len(&items);
        let result = match call.name {
            "getContent" | "getRecords" | "toList" if self.model(call.ty) == Some(Model::Collection) => {
                self.coerce(page.clone(), call.ty)
            }
            "getTotal" | "getTotalElements" => length,
            "getNumberOfElements" => self.narrow(length),
            "isEmpty" => self.binary_with(BinaryOp::Eq, length, 0),
            "hasContent" => self.binary_with(BinaryOp::Gt, length, 0),
            name if ["get", "has", "is", "iterator"].iter().any(|it| name.starts_with(it)) => {
                let name = format!("{}.{name}", call.owner);
                return Some(self.external(&name, Effect::Observes, vec![page.clone()], call.ty));
            }
            _ => return None,
        };
        Some(self.approximately(result))
    }

    /// Copies the fields that have one name and type in both. A proof takes it that anything may have changed.
    pub(super) fn copy_properties(&mut self, call: &Invocation) -> Option<Operand> {
        let ([source, target, ..], true) = (&call.args[..], COPIERS.contains(&call.owner)) else {
            return None;
        };
        let classes = self.classes;
        let [from, to] = [source, target].map(|it| {
            classes
                .class_of(self.type_of(it))
                .filter(|class| class.model == Model::Object && class.file.is_some())
        });
        let (from, to) = (from?, to?);
        self.outlined("copyProperties", vec![source.clone(), target.clone()], None, |this, params| {
            let (has_source, has_target) = (this.is_not_nil(&params[0]), this.is_not_nil(&params[1]));
            let are_given = this.binary(BinaryOp::And, has_source, has_target);
            this.when(are_given, |this| {
                for (index, field) in (0..).zip(to.layout.iter().map(|it| &classes[*it])) {
                    let is_alike = |other: &crate::classes::FieldId| {
                        (&classes[*other].name, classes[*other].typed.ty) == (&field.name, field.typed.ty)
                    };
                    let Some(at) = from.layout.iter().position(is_alike).filter(|_| !field.is_final) else {
                        continue;
                    };
                    let value = this.field_address(params[0].clone(), at as u32);
                    let value = this.load(value);
                    let (value, place) =
                        (this.approximately(value), this.field_address(params[1].clone(), index));
                    this.effect(Op::Store(place, value));
                }
            });
            None
        });
        self.external(&format!("{}.{}", call.owner, call.name), Effect::Any, Vec::new(), call.ty);
        self.nothing()
    }
}
