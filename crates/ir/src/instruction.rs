//! Instructions. Each means exactly what is written here, because proofs rest on them; a front end that
//! is unsure emits [`Op::Opaque`].

use crate::{FunctionId, GlobalId, Intrinsic, LocalId, SiteId, Span, TypeId};

#[derive(Clone, Debug)]
pub struct Instruction {
    /// One local for each result.
    pub targets: Vec<LocalId>,
    pub op: Op,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    Local(LocalId),
    Const(Const, TypeId),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Const {
    /// The zero value of any type: nil, an empty struct, 0.
    Zero,
    Bool(bool),
    Int(i128),
    Float(f64),
    Text(Vec<u8>),
}

/// No operation fails by itself: an [`Op::Check`] before it rules out a nil pointer, a bad index and so on.
#[derive(Clone, Debug)]
pub enum Op {
    /// A source statement starts here, at the instruction's span. It does nothing.
    Statement,
    /// The probe of a site that has one edge.
    Mark(SiteId),
    /// An edge to a panic, taken unless the operand is true.
    Check(Operand, Fault),
    Copy(Operand),
    Unary(UnaryOp, Operand),
    /// Both operands have one type, except for a shift's count.
    Binary(BinaryOp, Operand, Operand),
    /// A boolean, then the results for true and for false.
    Select(Operand, Operand, Operand),
    /// To the target's type: between numbers, between text and its bytes or code points, from a code point
    /// to text, between types of one structure, from one interface to another, and between a pointer's
    /// supertypes and subtypes. From a type parameter to
    /// an interface it is a [`Op::Box`], unless the parameter stands for an interface: so it may give nil.
    Convert(Operand),
    /// Of a pointer, slice, map, channel, function or interface.
    IsNil(Operand),
    /// A pointer to a new zero value. Variables whose address is needed live in such cells.
    Alloc,
    GlobalAddress(GlobalId),
    Load(Operand),
    /// Pointer, value.
    Store(Operand, Operand),
    /// Of a struct value.
    Field(Operand, u32),
    /// Of a pointer to a struct.
    FieldAddress(Operand, u32),
    /// Of an array value or text. Indexes and lengths are signed 64-bit integers throughout.
    Index(Operand, Operand),
    /// Of a slice or a pointer to an array.
    IndexAddress(Operand, Operand),
    /// Text, a slice or a pointer to an array, then the low and the high bound.
    Slice(Operand, Operand, Operand),
    /// Of text, a slice, an array value or a map.
    Len(Operand),
    /// Of a slice.
    Cap(Operand),
    /// With the fields that are not zero.
    MakeStruct(Vec<(u32, Operand)>),
    /// A slice or array of these elements; the rest of an array is zero.
    MakeList(Vec<Operand>),
    /// Length, capacity.
    MakeSlice(Operand, Operand),
    MakeMap,
    /// A slice, then a slice or text whose elements follow.
    Append(Operand, Operand),
    /// Copies into a slice from a slice or text, and gives the count.
    CopyElements(Operand, Operand),
    /// Gives the value or zero, and whether the key was there.
    MapGet(Operand, Operand),
    /// Map, key, value.
    MapSet(Operand, Operand, Operand),
    MapDelete(Operand, Operand),
    /// A slice of the keys, in no defined order. A loop over it stands for one over the map, whose body may add
    /// or remove keys: so a proof must not count its rounds.
    MapKeys(Operand),
    /// Gives the next element or zero, and whether there was one.
    Receive(Operand),
    /// Whether a receive from the channel would go ahead at once. A proof must take it as unknown: other
    /// threads change it, and of several ready channels any may be chosen.
    Ready(Operand),
    /// An interface that holds the operand, whose own type is not an interface. With nominal types, a nil
    /// operand gives a nil interface.
    Box(Operand),
    /// Whether an interface holds the given type, or one that implements or extends it. False for nil. With
    /// nominal types it also tests a pointer, by the type of the [`Op::Alloc`] that made it.
    TypeIs(Operand, TypeId),
    /// What an interface holds, as the target's type; zero if it holds something else.
    Unbox(Operand),
    /// A function value, with operands for [`crate::Function::captures`] and its type arguments. With
    /// none given, a closure keeps those of the function that makes it.
    Closure(FunctionId, Vec<Operand>, Vec<TypeId>),
    Call(Call),
    Defer(Call),
    /// Runs the deferred calls, before the results are read for a return.
    RunDefers,
    /// Stops the panic under way and gives its value, or gives nil.
    Recover,
    /// Gives unknown results, and may change whatever the program can reach.
    Opaque {
        reason: &'static str,
        operands: Vec<Operand>,
    },
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Callee,
    /// Variadic arguments are packed into a slice. A receiver comes first, except for [`Callee::Method`].
    pub args: Vec<Operand>,
}

#[derive(Clone, Debug)]
pub enum Callee {
    /// A function of the project, with its type arguments.
    Function(FunctionId, Vec<TypeId>),
    /// A method of an interface or type parameter, or one that a subtype may override: a seam when the
    /// receiver is a fake. On a boxed [`Op::Closure`] it calls the closure.
    Method(Operand, String),
    /// A function value: a seam when it is a fake.
    Value(Operand),
    /// A modelled library call, with the name that the source calls it by.
    Intrinsic(Intrinsic, String),
    /// A library call with no model, such as `net/url.Parse`.
    External(String, Effect),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Writes to nothing that the program can read, and calls none of its code. Its results may share
    /// memory with its arguments, and may differ between two calls with the same ones.
    None,
    /// Writes nothing itself, but may call methods of its arguments, as formatting does.
    Observes,
    /// Its results differ from run to run: the clock, random numbers, the environment.
    Varies,
    Any,
}

/// Whether a call that [varies](Effect::Varies) reads the date and the time of day.
pub fn is_clock(call: &str) -> bool {
    ["date", "millis", ".now", "time.since", "time.until"]
        .iter()
        .any(|word| call.to_lowercase().contains(word))
}

/// Whether a call that [varies](Effect::Varies) reads a setting, which stays the same once a test has fixed it.
pub fn is_setting(call: &str) -> bool {
    ["env", "property"].iter().any(|word| call.to_lowercase().contains(word))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    NilPointer,
    NilMap,
    OutOfRange,
    DivisionByZero,
    NegativeShift,
    TypeAssertion,
    /// A library refuses its argument, such as text that is no number.
    Refused,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Negate,
    Not,
    Complement,
}

/// Integer arithmetic wraps, division truncates, and a shift by the width or more shifts all bits out.
/// `Add` joins text. `And` and `Or` also combine booleans, without short-circuiting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }
}

impl Fault {
    pub fn describe(self) -> &'static str {
        match self {
            Self::NilPointer => "nil dereference",
            Self::NilMap => "write to a nil map",
            Self::OutOfRange => "index out of range",
            Self::DivisionByZero => "division by zero",
            Self::NegativeShift => "negative shift",
            Self::Refused => "value that a library refuses",
            Self::TypeAssertion => "failed type assertion",
        }
    }
}

impl Op {
    /// The reason of an [`Op::Opaque`] that stands for static code which may run here, once.
    pub const INITIALIZER: &str = "a class's initializer";
    /// The reason of an [`Op::Opaque`] for a value that the platform fixes, or that a model only estimates. Its one
    /// operand is the value that it has here, and it changes nothing. A proof must not use that value.
    pub const PLATFORM: &str = "platform constant";
    /// The reason of one that lets memory be seen under another type. Nothing is proved of a function that has one.
    pub const RAW_MEMORY: &str = "unsafe pointer";
    /// The reason of one that starts a thread.
    pub const THREAD: &str = "go statement";

    /// Every operand that the operation reads.
    pub fn operands(&self) -> Vec<&Operand> {
        match self {
            Self::Statement
            | Self::Mark(_)
            | Self::Alloc
            | Self::GlobalAddress(_)
            | Self::MakeMap
            | Self::RunDefers
            | Self::Recover => Vec::new(),
            Self::Check(a, _)
            | Self::Copy(a)
            | Self::Unary(_, a)
            | Self::Convert(a)
            | Self::IsNil(a)
            | Self::Load(a)
            | Self::Field(a, _)
            | Self::FieldAddress(a, _)
            | Self::Len(a)
            | Self::Cap(a)
            | Self::MapKeys(a)
            | Self::Receive(a)
            | Self::Ready(a)
            | Self::Box(a)
            | Self::TypeIs(a, _)
            | Self::Unbox(a) => vec![a],
            Self::Binary(_, a, b)
            | Self::Store(a, b)
            | Self::Index(a, b)
            | Self::IndexAddress(a, b)
            | Self::MakeSlice(a, b)
            | Self::Append(a, b)
            | Self::CopyElements(a, b)
            | Self::MapGet(a, b)
            | Self::MapDelete(a, b) => vec![a, b],
            Self::Select(a, b, c) | Self::Slice(a, b, c) | Self::MapSet(a, b, c) => vec![a, b, c],
            Self::MakeStruct(fields) => fields.iter().map(|(_, operand)| operand).collect(),
            Self::MakeList(operands) | Self::Closure(_, operands, _) | Self::Opaque { operands, .. } => {
                operands.iter().collect()
            }
            Self::Call(call) | Self::Defer(call) => match &call.callee {
                Callee::Method(receiver, _) | Callee::Value(receiver) => {
                    std::iter::once(receiver).chain(&call.args).collect()
                }
                _ => call.args.iter().collect(),
            },
        }
    }
}
