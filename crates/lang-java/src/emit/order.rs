//! A hash table orders classes by numbers that the JVM draws for them. Those of the JDK's own are drawn as it starts,
//! so they can agree in every repeat, and still differ under a coverage agent.

use std::collections::BTreeSet;

use api::{Test, Value};

use super::package::Package;
use crate::classes::Static;

const HASHED: [&str; 5] = [" HashSet", " HashMap", "ConcurrentHashMap", "toSet()", "groupingBy("];

/// The test without the order of its lists of classes, if it has any and its code may have hashed them.
pub(super) fn without_order_of_classes(package: &Package, test: &Test) -> Option<Test> {
    let is_class = |value: &Value| match value {
        Value::Global(global) => matches!(package.classes.global(*global), Some(Static::ClassLiteral(_))),
        Value::Printed { text, .. } => text.starts_with(b"class ") || text.starts_with(b"interface "),
        _ => false,
    };
    let is_class = |item: &Value| is_class(item) || matches!(item, Value::Boxed(_, held) if is_class(held));
    let has_order = |value: &Value| match value {
        Value::List(items) => items.iter().any(is_class) && items.iter().any(|it| *it != items[0]),
        _ => false,
    };
    let results = &test.expected.effects.as_ref()?.results;
    if !results.iter().any(|result| result.contains(&has_order)) || !may_hash(package, test) {
        return None;
    }
    let mut test = test.clone();
    for result in &mut test.expected.effects.as_mut()?.results {
        result.walk_mut(&mut |value| {
            if has_order(value) {
                value.parts_mut().into_iter().for_each(|item| *item = Value::Unknown);
            }
        });
    }
    Some(test)
}

fn may_hash(package: &Package, test: &Test) -> bool {
    let program = package.program;
    let files: BTreeSet<_> =
        test.expected.functions(program).into_iter().map(|id| program[id].file).collect();
    files.into_iter().any(|file| HASHED.iter().any(|name| program[file].text.contains(name)))
}
