//! The parts of the standard library that a test may use to build its inputs. None touches the world.

use api::{Callable, Form, Param};
use ir::TypeId;

/// Packages whose constructors are on offer to every project.
pub(crate) const HELPERS: &[&str] = &["bytes", "context", "io", "strings", "time"];

/// A package, and one whose constructors are on offer to projects that depend on it.
pub(crate) const COMPANIONS: &[(&str, &str)] = &[("net/http", "net/http/httptest")];

/// Each with the minor version of Go that has it, or 0 if all versions with modules do.
const CONSTRUCTORS: &[(&str, &str, u32)] = &[
    ("bufio", "NewReader", 0),
    ("bufio", "NewScanner", 0),
    ("bufio", "NewWriter", 0),
    ("bytes", "NewBufferString", 0),
    ("bytes", "NewReader", 0),
    ("container/list", "New", 0),
    ("crypto/ed25519", "NewKeyFromSeed", 13),
    ("crypto/sha256", "New", 0),
    ("encoding/csv", "NewReader", 0),
    ("encoding/csv", "NewWriter", 0),
    ("encoding/json", "NewDecoder", 0),
    ("encoding/json", "NewEncoder", 0),
    ("encoding/xml", "NewDecoder", 0),
    ("encoding/xml", "NewEncoder", 0),
    ("flag", "NewFlagSet", 0),
    ("go/token", "NewFileSet", 0),
    ("html/template", "New", 0),
    ("io", "NopCloser", 16),
    ("log", "New", 0),
    ("log/slog", "New", 21),
    ("log/slog", "NewTextHandler", 21),
    ("math/big", "NewFloat", 0),
    ("math/big", "NewInt", 0),
    ("math/big", "NewRat", 0),
    ("math/rand", "New", 0),
    ("math/rand", "NewSource", 0),
    ("math/rand/v2", "New", 22),
    ("math/rand/v2", "NewPCG", 22),
    ("net", "CIDRMask", 0),
    ("net", "IPv4Mask", 0),
    ("net", "ParseIP", 0),
    ("net", "ParseMAC", 0),
    ("net/http", "NewServeMux", 0),
    ("net/http/httptest", "NewRecorder", 0),
    ("net/http/httptest", "NewRequest", 0),
    ("net/netip", "MustParseAddr", 18),
    ("net/netip", "MustParsePrefix", 18),
    ("net/url", "Parse", 0),
    ("net/url", "UserPassword", 0),
    ("reflect", "TypeOf", 0),
    ("reflect", "ValueOf", 0),
    ("regexp", "MustCompile", 0),
    ("strings", "NewReader", 0),
    ("text/template", "New", 0),
    ("time", "FixedZone", 0),
];

/// The paths of go-redis, and its functions that make the answer to a command.
const REDIS: [&str; 4] = [
    "github.com/redis/go-redis/v9",
    "github.com/go-redis/redis/v8",
    "github.com/go-redis/redis/v7",
    "github.com/go-redis/redis",
];
const REDIS_ANSWERS: &str = "NewBoolResult NewCmdResult NewDurationResult NewFloatResult NewIntResult \
    NewMapStringStringResult NewScanCmdResult NewSliceResult NewStatusResult NewStringResult NewStringSliceResult \
    NewStringStringMapResult NewZSliceCmdResult";

const VARIABLES: &[(&str, &str, u32)] = &[
    ("context", "Canceled", 0),
    ("context", "DeadlineExceeded", 0),
    ("database/sql", "ErrNoRows", 0),
    ("encoding/base64", "StdEncoding", 0),
    ("encoding/binary", "BigEndian", 0),
    ("io", "Discard", 16),
    ("io", "EOF", 0),
    ("time", "UTC", 0),
];

/// Those that a test may replace, and never passes on.
const SEAMS: &[(&str, &str, u32)] = &[("net/http", "DefaultTransport", 0)];

/// The keys of types that stand in for an interface that they implement, the most natural first.
pub(super) const IMPLEMENTATIONS: &[&str] = &[
    "*strings.Reader",
    "*bytes.Buffer",
    "*net/http/httptest.ResponseRecorder",
    "*log/slog.TextHandler",
    "*math/rand/v2.PCG",
];

/// What an empty interface may hold in any package.
pub(super) const PLAIN_VALUES: &[&str] = &[
    "string",
    "int",
    "float64",
    "bool",
    "int64",
    "[]uint8",
    "[]string",
    "[]interface{}",
    "map[string]interface{}",
];

/// The package and name of each function and variable that a module of this version can use.
pub(crate) fn members(language_version: u32) -> impl Iterator<Item = (&'static str, &'static str)> {
    (CONSTRUCTORS.iter().chain(VARIABLES).chain(SEAMS))
        .filter(move |(_, _, since)| *since <= language_version)
        .map(|(package, name, _)| (*package, *name))
        .chain(
            REDIS.into_iter().flat_map(|path| REDIS_ANSWERS.split_whitespace().map(move |name| (path, name))),
        )
}

/// A function that the facts do not describe.
pub(super) fn function(package: &str, name: &str, params: Vec<Param>, result: TypeId) -> Callable {
    Callable {
        package: package.to_owned(),
        name: name.to_owned(),
        function: None,
        type_args: Vec::new(),
        is_method: false,
        form: Form::Ordinary,
        params,
        results: vec![result],
        variadic: false,
        public: true,
        focal: false,
    }
}

pub(super) fn is_harmless_variable(package: &str, name: &str) -> bool {
    VARIABLES.iter().any(|variable| (variable.0, variable.1) == (package, name))
}
