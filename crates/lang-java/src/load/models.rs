//! The library classes that the IR has models of.

use crate::classes::{ClassKind, Model};

const BOXES: [(&str, &str); 8] = [
    ("java.lang.Boolean", "boolean"),
    ("java.lang.Byte", "byte"),
    ("java.lang.Character", "char"),
    ("java.lang.Double", "double"),
    ("java.lang.Float", "float"),
    ("java.lang.Integer", "int"),
    ("java.lang.Long", "long"),
    ("java.lang.Short", "short"),
];

/// For each model, a package and classes in it.
const MODELS: [(Model, &str, &str); 17] = [
    (Model::String, "java.lang", "String"),
    (Model::Collection, "java.lang", "Iterable"),
    (
        Model::Collection,
        "java.util",
        "ArrayDeque ArrayList Collection Deque HashSet LinkedHashSet LinkedList List Queue Set",
    ),
    (Model::Collection, "org.springframework.data.domain", "Page PageImpl Slice"),
    (Model::Collection, "com.baomidou.mybatisplus.core.metadata", "IPage"),
    (Model::Collection, "com.baomidou.mybatisplus.extension.plugins.pagination", "Page"),
    (Model::Map, "java.util", "HashMap LinkedHashMap Map"),
    (Model::Optional, "java.util", "Optional"),
    (Model::StringBuilder, "java.lang", "StringBuffer StringBuilder"),
    (Model::BigDecimal, "java.math", "BigDecimal"),
    (Model::BigInteger, "java.math", "BigInteger"),
    (Model::Time, "java.time", "Clock Instant LocalDate LocalDateTime"),
    (Model::Time, "java.time", "OffsetDateTime ZonedDateTime"),
    (Model::Time, "java.util", "Date"),
    (Model::Duration, "java.time", "Duration"),
    (Model::Interface, "java.lang", "Number"),
    (Model::Interface, "java.lang", "Object"),
];

/// What the JVM and the modelled library calls throw, and what else lowering needs without a mention.
const IMPLICIT: &str = "ArithmeticException ArrayIndexOutOfBoundsException ArrayStoreException AssertionError \
    AutoCloseable CharSequence Class ClassCastException Comparable Error Exception IllegalArgumentException \
    IllegalStateException IndexOutOfBoundsException MatchException NegativeArraySizeException \
    NullPointerException NumberFormatException RuntimeException StringIndexOutOfBoundsException Throwable \
    UnsupportedOperationException";

fn modelled() -> impl Iterator<Item = (Model, String)> {
    let classes = |(model, package, names): (Model, &'static str, &'static str)| {
        names.split(' ').map(move |name| (model, format!("{package}.{name}")))
    };
    MODELS.into_iter().flat_map(classes).chain(BOXES.map(|(name, _)| (Model::Box, name.to_owned())))
}

/// The classes whose types keep their arguments, besides those of java.util.function.
pub(super) fn parameterized() -> impl Iterator<Item = String> {
    let containers =
        modelled().filter(|(model, _)| matches!(model, Model::Collection | Model::Map | Model::Optional));
    containers.map(|(_, name)| name).chain(["java.util.concurrent.Callable".to_owned()])
}

/// The classes that are always in the table, each with its array type.
pub(super) fn named() -> impl Iterator<Item = String> {
    let implicit = IMPLICIT.split(' ').map(|name| format!("java.lang.{name}"));
    let others = ["java.util.Iterator", "java.util.NoSuchElementException"].map(str::to_owned);
    modelled().map(|(_, name)| name).chain(implicit).chain(others)
}

pub(super) fn model(package: &str, name: &str, kind: ClassKind) -> Model {
    let listed =
        MODELS.iter().find(|(_, home, names)| *home == package && names.split(' ').any(|it| it == name));
    match (listed, kind) {
        (Some((model, ..)), _) => *model,
        _ if primitive_of(&format!("{package}.{name}")).is_some() => Model::Box,
        (_, ClassKind::Enum) => Model::Enum,
        (_, ClassKind::Interface | ClassKind::Annotation) => Model::Interface,
        (_, ClassKind::Class | ClassKind::Record) => Model::Object,
    }
}

pub(super) fn primitive_of(class: &str) -> Option<&'static str> {
    BOXES.iter().find(|(name, _)| *name == class).map(|(_, primitive)| *primitive)
}
