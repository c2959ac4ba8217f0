//! Writes Spring Data's and MyBatis-Plus's pages of results, as the runner's `Frameworks.java` makes them.

use ir::TypeId;

use super::imports::library;
use super::input::{Expr, fixed_list};
use super::package::Package;
use crate::classes::Class;

const SPRING: &str = "org.springframework.data.domain.PageImpl";
const MYBATIS_PLUS: &str = "com.baomidou.mybatisplus.extension.plugins.pagination.Page";

fn is_springs(page: &Class) -> bool {
    SPRING.starts_with(&page.package)
}

pub(super) fn items_getter(page: &Class) -> &'static str {
    if is_springs(page) { "getContent()" } else { "getRecords()" }
}

/// The only page of these elements, and its class.
pub(super) fn page(
    package: &Package,
    class: &Class,
    element: TypeId,
    elements: &[Expr],
) -> (String, &'static str) {
    let list = fixed_list(elements);
    if is_springs(class) {
        return (format!("new {}<>({list})", library(SPRING)), SPRING);
    }
    let (element, total) = (package.typed(&package.types[element].key), elements.len());
    let list = format!("new {}<>({list})", library("java.util.ArrayList"));
    (format!("new {}<{element}>(1, 10, {total}).setRecords({list})", library(MYBATIS_PLUS)), MYBATIS_PLUS)
}
