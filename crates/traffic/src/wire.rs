//! The capture format. It knows things by name, so that a capture outlives changes to the code.

pub(crate) mod decode;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

/// Goes up only when an older reader would misread a record. Readers ignore fields that they do not know.
pub const VERSION: u32 = 1;

/// One call of one function. A capture is a sequence of these, as JSON Lines or as MessagePack maps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Record {
    /// The version of this format.
    #[schemars(range(min = 1, max = VERSION))]
    #[serde(deserialize_with = "decode::whole")]
    pub version: u32,
    /// The package that declares the function, such as `example.com/shop/orders`.
    pub package: String,
    /// Its name within the package, such as `Total` or `Service.Refund`.
    pub function: String,
    /// A method's receiver, as it was at entry.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub receiver: Option<Datum>,
    /// As they were at entry, in order. A variadic parameter's values are one list.
    #[serde(default, deserialize_with = "decode::or_empty", skip_serializing_if = "Vec::is_empty")]
    pub arguments: Vec<Argument>,
    /// The globals that the call read, as they were at entry, by `package.Name`.
    #[serde(default, deserialize_with = "decode::or_empty", skip_serializing_if = "BTreeMap::is_empty")]
    pub globals: BTreeMap<String, Datum>,
    /// The calls that it made to dependencies, in order.
    #[serde(default, deserialize_with = "decode::or_empty", skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<DependencyCall>,
    /// What it returned.
    #[serde(default, deserialize_with = "decode::or_empty", skip_serializing_if = "Vec::is_empty")]
    pub results: Vec<Datum>,
    /// What it threw or panicked with instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thrown: Option<Datum>,
    /// The branches that it took, in order.
    #[serde(default, deserialize_with = "decode::or_empty", skip_serializing_if = "Vec::is_empty")]
    pub trace: Vec<Branch>,
    /// Present, even if empty, once Pathsmith has masked the record: for each kind of data, such as `email`,
    /// the fields in which it was replaced, such as `order.Customer.Email`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub masked: Option<BTreeMap<String, Vec<String>>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Argument {
    /// The parameter's name. If the function has none of this name, the position decides.
    #[serde(default, deserialize_with = "decode::or_empty", skip_serializing_if = "String::is_empty")]
    pub name: String,
    pub value: Datum,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DependencyCall {
    /// The `id` of a `dependency` value in this record.
    pub dependency: String,
    /// Left out when the dependency is a function value.
    #[serde(default, deserialize_with = "decode::or_empty", skip_serializing_if = "String::is_empty")]
    pub method: String,
    #[serde(default, deserialize_with = "decode::or_empty", skip_serializing_if = "Vec::is_empty")]
    pub arguments: Vec<Datum>,
    #[serde(default, deserialize_with = "decode::or_empty", skip_serializing_if = "Vec::is_empty")]
    pub results: Vec<Datum>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub thrown: Option<Datum>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Branch {
    /// As `package.Name`; left out when it is the record's own function.
    #[serde(default, deserialize_with = "decode::or_empty", skip_serializing_if = "String::is_empty")]
    pub function: String,
    /// Which of that function's branch points it is, counted from 0.
    #[serde(deserialize_with = "decode::whole")]
    pub site: u32,
    /// A condition's outcome; true for any other branch point.
    pub taken: bool,
}

/// A value, which the type of its place gives a meaning. A pointer is written as what it points to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Datum {
    /// Nil, or any type's zero.
    #[default]
    Null,
    Bool(bool),
    /// An integer, or a duration in nanoseconds.
    Int(i64),
    /// An integer too large for 63 bits.
    Unsigned(u64),
    Float(#[serde(serialize_with = "float")] f64),
    /// Text or its bytes, an RFC 3339 time, a number in decimal, `NaN`, `Infinity` or `-Infinity`.
    Text(String),
    List(Vec<Datum>),
    Tagged(Box<Tagged>),
    /// A struct by field name, or a map. No key is `$`.
    #[schemars(extend("not" = {"required": ["$"]}))]
    Object(BTreeMap<String, Datum>),
}

/// What plain JSON cannot say.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "$", rename_all = "snake_case")]
pub enum Tagged {
    /// Bytes, or text that is not UTF-8. MessagePack's `bin` means the same.
    Bytes { base64: String },
    /// A map with keys of any type.
    Map { entries: Vec<(Datum, Datum)> },
    /// A pointer, where `null` would be mistaken for a nil one.
    Pointer { to: Datum },
    /// What an interface holds, with its type, such as `*example.com/shop/pay.Card`.
    Typed { r#type: String, value: Datum },
    /// The value of a global, by `package.Name`.
    Global { name: String },
    Error {
        /// The whole text, that of any wrapped error included.
        message: String,
        /// The error itself, as a `global` or a `typed` value, if it is more than its text.
        #[serde(skip_serializing_if = "Option::is_none")]
        is: Option<Datum>,
        /// The error that it wraps.
        #[serde(skip_serializing_if = "Option::is_none")]
        cause: Option<Datum>,
    },
    /// An interface or function value whose calls are in the record's `calls`.
    Dependency { id: String },
    /// A carrier of cancellation.
    Context { state: ContextState },
    /// The very same object as an earlier argument, by position from 0, or as the receiver if that is left out.
    Same {
        #[serde(skip_serializing_if = "Option::is_none")]
        argument: Option<u32>,
    },
    /// A value that was not recorded: too large, too deep, cyclic, or with no form as data.
    Omitted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ContextState {
    Live,
    Cancelled,
    Expired,
}

impl From<Tagged> for Datum {
    fn from(tagged: Tagged) -> Self {
        Self::Tagged(Box::new(tagged))
    }
}

impl Datum {
    pub(crate) fn tagged(&self) -> Option<&Tagged> {
        match self {
            Self::Tagged(tagged) => Some(tagged),
            _ => None,
        }
    }
}

/// JSON has no numbers for these.
fn float<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    match *value {
        f64::INFINITY => serializer.serialize_str("Infinity"),
        f64::NEG_INFINITY => serializer.serialize_str("-Infinity"),
        value if value.is_nan() => serializer.serialize_str("NaN"),
        value => serializer.serialize_f64(value),
    }
}
