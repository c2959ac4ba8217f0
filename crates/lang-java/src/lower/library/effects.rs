//! What the library calls without a model may do.

use ir::Effect;

use crate::lower::tree::Symbol;

/// Their methods touch nothing but their arguments.
const PURE_CLASSES: &str = "Boolean Byte Character Double Float Integer Long Math Short StrictMath String";
/// Their objects never change.
const IMMUTABLE: [&str; 5] =
    ["java.math.", "java.time.", "java.util.Locale", "java.util.Optional", "java.util.regex.Pattern"];
const LOGGERS: [&str; 4] =
    ["org.slf4j.", "java.util.logging.", "org.apache.logging.", "org.apache.commons.logging."];
const VARYING: &str = "java.lang.Math.random java.lang.System.currentTimeMillis java.lang.System.nanoTime \
    java.lang.System.getenv java.lang.System.getProperty java.lang.System.identityHashCode java.util.UUID.randomUUID \
    java.lang.Runtime.availableProcessors java.lang.Runtime.freeMemory java.lang.Runtime.maxMemory \
    java.lang.Runtime.totalMemory java.io.File.getFreeSpace java.io.File.getTotalSpace java.io.File.getUsableSpace";
/// The methods of the JDK that leave their receiver and their arguments as they are.
const READERS: &str = "asList binarySearch charAt clone compare compareTo contains containsAll containsKey \
    containsValue copyOf copyOfRange deepEquals entrySet equals format get getClass getCause getMessage getOrDefault \
    hash hashCode indexOf isEmpty isInstance keySet lastIndexOf length max min of peek print printf println \
    singleton singletonList size stream subSequence substring toString unmodifiableCollection unmodifiableList \
    unmodifiableMap unmodifiableSet values";

pub const FILE_CALLS: ir::FileCalls = ir::FileCalls {
    all: &[
        "java.io.File.can",
        "java.io.File.exists",
        "java.io.File.is",
        "java.io.File.l",
        "java.io.FileInputStream",
        "java.io.FileReader",
        "java.io.RandomAccessFile",
        "java.nio.file.Files.",
    ],
    writes: &[
        "java.io.File.delete",
        "java.io.File.renameTo",
        "java.io.File.set",
        "java.io.FileOutputStream",
        "java.io.FileWriter",
        "java.nio.file.Files.copy",
        "java.nio.file.Files.delete",
        "java.nio.file.Files.move",
        "java.nio.file.Files.newBufferedWriter",
        "java.nio.file.Files.newOutputStream",
        "java.nio.file.Files.write",
    ],
    places: &["HOME", "java.io.tmpdir", "target", "user.home"],
};

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|it| it == name)
}

/// `inert` says that the receiver and the arguments are all primitives, strings or boxes.
pub fn effect_of(symbol: &Symbol, inert: bool) -> Effect {
    let (owner, name) = (&*symbol.owner_name, &*symbol.name);
    let is_pure = owner.strip_prefix("java.lang.").is_some_and(|class| lists(PURE_CLASSES, class));
    let is_within = |prefixes: &[&str]| prefixes.iter().any(|prefix| owner.starts_with(prefix));
    let fills_array =
        matches!(name, "getChars" | "toChars" | "toArray") || name == "getBytes" && symbol.params.len() > 1;
    let varies = lists(VARYING, symbol.qualified_name())
        || owner.starts_with("java.time.") && name == "now"
        || symbol.key == "java.util.Date.<init>()"
        || owner.starts_with("java.")
            && owner.contains("Random")
            && name.starts_with("next")
            && name != "nextBytes";
    if varies {
        Effect::Varies
    } else if is_pure && inert || symbol.key == "java.lang.Object.getClass()" {
        Effect::None
    } else if (is_pure || is_within(&IMMUTABLE)) && !fills_array
        || is_within(&LOGGERS)
        || owner.starts_with("java.") && (lists(READERS, name) || owner == "java.lang.Class")
        || symbol.is_constructor() && (owner.ends_with("Exception") || owner.ends_with("Error"))
        || name == "iterator" && owner.starts_with("java.")
    {
        Effect::Observes
    } else {
        Effect::Any
    }
}
