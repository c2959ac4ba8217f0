//! Values as data: what a case feeds in, and what a run gives back.

use std::collections::BTreeMap;

use ir::{GlobalId, TypeId};
use serde::{Deserialize, Serialize};

use crate::CallableId;

/// A value of a type that its place determines. Only [`Value::Boxed`] names a type.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Value {
    /// The zero value of any type. Runs report nil and the zero time this way, and other zeros in full.
    #[default]
    Zero,
    Bool(bool),
    Int(i128),
    Float(Float),
    /// Text, or a slice of bytes that is not nil.
    Text(Vec<u8>),
    /// Seconds since 1970, in a zone `offset` seconds east of UTC.
    Time {
        seconds: i64,
        nanos: u32,
        offset: i32,
    },
    /// A slice that is not nil, or the first elements of an array.
    List(Vec<Value>),
    /// Keys are distinct. Runs report them sorted.
    Map(Vec<(Value, Value)>),
    /// By field index; the fields left out are zero.
    Struct(BTreeMap<u32, Value>),
    /// A pointer to a new variable with this value.
    Pointer(Box<Value>),
    /// An interface that holds a value of a concrete type. A run also reports a subtype's object this way.
    Boxed(TypeId, Box<Value>),
    /// A buffered channel that holds these elements, with room for eight more.
    Channel {
        items: Vec<Value>,
        closed: bool,
    },
    Context(ContextState),
    /// The current value of a global, such as a sentinel error. An interface may hold it unboxed.
    Global(GlobalId),
    /// As an input, a new error, whose text is `message`, then `: ` and the text of `cause` if there is one.
    /// From a run, `message` is the whole text (`None` once found unstable), and `cause` is the first error
    /// in its chain, itself included, that a test can name: a [`Value::Global`], the very [`Value::Error`]
    /// that the case fed in, or a [`Value::Boxed`] error type of the catalog.
    Error {
        message: Option<Vec<u8>>,
        cause: Option<Box<Value>>,
    },
    /// A scripted interface or function value.
    Fake(Fake),
    /// Input only: the first result of a call, whose type is the place's or, with nominal types, a subtype
    /// of the same kind. If its last result is an error, that must be nil.
    Call(Invocation),
    /// Input only: a value, after these methods have been called on it or on its address. Their
    /// arguments leave out the receiver, and their results are ignored.
    Prepared(Box<Value>, Vec<Invocation>),
    /// Input only. As a whole argument, the very same value as an earlier argument. With nominal types it may
    /// also be a fake's whole answer, which then gives back this argument of its call.
    SameAs(usize),
    /// Input only: the path of a file in the case's own temporary directory, which exists if it has content.
    TempFile {
        name: String,
        content: Option<Vec<u8>>,
    },
    /// Output only: a value whose type prints itself, with that text.
    Printed {
        text: Vec<u8>,
        state: Box<Value>,
    },
    /// Output only: not zero, but impossible to write down (a function, a channel, a library's private state).
    Opaque,
    /// Output only: nothing may be asserted about it, because it is unstable, cyclic or too large.
    /// Also a whole argument of which a record says nothing; see [`crate::Case::completed_from`].
    Unknown,
}

/// Compared by its bits, so that NaN equals itself and the two zeros differ.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Float(u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum ContextState {
    Live,
    Cancelled,
    Expired,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Fake {
    /// Distinct within a case; see [`crate::Case::number_fakes`]. A run reports a fake by its id alone.
    pub id: u32,
    /// For each method (the empty name for a function value), the results of its first call, its second,
    /// and so on. The last answer repeats. A method with none returns zeros.
    pub answers: BTreeMap<String, Vec<Vec<Value>>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Invocation {
    pub callable: CallableId,
    /// One for each parameter; a variadic one is a slice.
    pub args: Vec<Value>,
}

impl Float {
    pub fn new(value: f64) -> Self {
        Self(if value.is_nan() { f64::NAN.to_bits() } else { value.to_bits() })
    }

    pub fn get(self) -> f64 {
        f64::from_bits(self.0)
    }
}

impl std::fmt::Debug for Float {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.get().fmt(formatter)
    }
}

/// Lists a value's direct parts, borrowed in the way that the arguments choose.
macro_rules! parts {
    ($value:expr, $iter:ident, $values:ident, $($borrow:tt)+) => {
        match $value {
            Value::List(items) | Value::Channel { items, .. } => items.$iter().collect(),
            Value::Map(entries) => entries.$iter().flat_map(|(key, value)| [key, value]).collect(),
            Value::Struct(fields) => fields.$values().collect(),
            Value::Pointer(inner)
            | Value::Boxed(_, inner)
            | Value::Error { cause: Some(inner), .. }
            | Value::Printed { state: inner, .. } => vec![$($borrow)+ **inner],
            Value::Fake(fake) => fake.answers.$values().flatten().flatten().collect(),
            Value::Call(call) => call.args.$iter().collect(),
            Value::Prepared(inner, calls) => std::iter::once($($borrow)+ **inner)
                .chain(calls.$iter().flat_map(|call| $($borrow)+ call.args))
                .collect(),
            _ => Vec::new(),
        }
    };
}

impl Value {
    pub fn text(text: impl AsRef<[u8]>) -> Self {
        Self::Text(text.as_ref().to_vec())
    }

    pub fn float(value: f64) -> Self {
        Self::Float(Float::new(value))
    }

    pub fn error(message: &str) -> Self {
        Self::Error { message: Some(message.as_bytes().to_vec()), cause: None }
    }

    /// A plain error, worded after the method or variable that gives it.
    pub fn failure(name: &str) -> Self {
        let is_vague = matches!(name, "" | "e" | "err" | "call");
        let verb = name
            .char_indices()
            .skip(1)
            .find(|(_, letter)| letter.is_uppercase())
            .map_or(name, |(at, _)| &name[..at]);
        Self::error(&format!(
            "{} failed",
            if is_vague || verb.len() < 3 { "operation".to_owned() } else { verb.to_lowercase() }
        ))
    }

    /// The values directly inside this one, in the order in which a run builds them.
    pub fn parts(&self) -> Vec<&Value> {
        parts!(self, iter, values, &)
    }

    pub fn parts_mut(&mut self) -> Vec<&mut Value> {
        parts!(self, iter_mut, values_mut, &mut)
    }

    /// Whether this value, or any inside it, satisfies `test`.
    pub fn contains(&self, test: &impl Fn(&Value) -> bool) -> bool {
        test(self) || self.parts().into_iter().any(|part| part.contains(test))
    }

    /// How many of the values in this one, itself included, satisfy `test`.
    pub fn count(&self, test: &impl Fn(&Value) -> bool) -> usize {
        usize::from(test(self)) + self.parts().into_iter().map(|part| part.count(test)).sum::<usize>()
    }

    /// The state of a value that prints itself, or any other value as it is.
    pub fn unprinted(&self) -> &Value {
        if let Self::Printed { state, .. } = self { state.unprinted() } else { self }
    }

    /// Visits this value, then those inside it.
    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Value)) {
        visit(self);
        for part in self.parts_mut() {
            part.walk_mut(visit);
        }
    }
}
