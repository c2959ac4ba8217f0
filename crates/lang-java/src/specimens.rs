//! Inputs that only reflection gives: generic types, fields, methods and annotations.
//!
//! They are read from the runner's own source, so that a test says exactly what ran.

use std::sync::LazyLock;

pub(crate) const OWNER: &str = "pathsmith.runner.Specimens";
const SOURCE: &str = include_str!("../../../instrumentation/java/runner/pathsmith/runner/Specimens.java");

#[derive(Debug, PartialEq, Eq)]
pub struct Specimen {
    /// The runner's method that gives it.
    pub method: &'static str,
    pub class: String,
    /// With the full names of classes.
    pub expression: String,
    pub may_throw: bool,
}

pub(crate) static ALL: LazyLock<Vec<Specimen>> =
    LazyLock::new(|| SOURCE.split("\n    static ").skip(1).filter_map(parse).collect());

fn parse(declaration: &'static str) -> Option<Specimen> {
    let (head, body) = declaration.split_once(" {")?;
    let (class, rest) = head.split_once(' ')?;
    let (expression, _) = body.trim_start().strip_prefix("return ")?.split_once(';')?;
    Some(Specimen {
        method: rest.split_once('(')?.0,
        class: qualified(class.trim_end_matches("<?>")),
        expression: qualified(&expression.lines().map(str::trim).collect::<String>()),
        may_throw: rest.contains(" throws "),
    })
}

fn qualified(code: &str) -> String {
    let imports = || SOURCE.lines().filter_map(|it| it.strip_prefix("import ")?.strip_suffix(';'));
    let pieces = code.split_inclusive(['(', ' ']).map(|piece| {
        let name = piece.split(|it: char| !it.is_alphanumeric()).next().unwrap_or_default();
        let package = imports().find_map(|it| it.strip_suffix(name).filter(|it| it.ends_with('.')));
        match name.starts_with(char::is_uppercase) {
            true => format!("{}{piece}", package.unwrap_or("java.lang.")),
            false => piece.to_owned(),
        }
    });
    pieces.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_method_of_the_runner_is_read_with_its_classes_named_in_full() {
        let named = |method| ALL.iter().find(|it| it.method == method).unwrap();

        assert_eq!(ALL.len(), SOURCE.matches("        return ").count());
        assert_eq!(
            *named("overridingMethod"),
            Specimen {
                method: "overridingMethod",
                class: "java.lang.reflect.Method".to_owned(),
                expression: "java.util.ArrayList.class.getMethod(\"add\", java.lang.Object.class)".to_owned(),
                may_throw: true,
            }
        );
        assert!(
            named("anything").expression.ends_with("getGenericReturnType()).getActualTypeArguments()[0]")
        );
    }
}
