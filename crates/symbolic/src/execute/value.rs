//! The interpreter's values: concrete in shape, with terms at the leaves.

use std::rc::Rc;

use api::Place;
use ir::{FunctionId, GlobalId, TypeId};

use crate::term::Term;

/// Why the interpreter does not know a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause<'a> {
    /// It came from a library call with no model.
    Call(&'a str),
    /// It came from a call whose results differ from run to run or from machine to machine.
    Varies(&'a str),
    /// It came from such a call, in a way that a run at another time and place would show if it mattered:
    /// an error, a setting, or how an instant compares with now.
    Ambient(&'a str),
    Global(GlobalId),
    /// The analysis does not follow this construct.
    Construct(&'static str),
}

impl Cause<'_> {
    pub fn is_clock(self) -> bool {
        matches!(self, Self::Ambient(call) | Self::Varies(call) if ir::is_clock(call))
    }
}

pub type Known<'a, T> = Result<T, Cause<'a>>;

/// For a value whose shape is not what its type promises, because an earlier guess was wrong.
pub const LOST: Cause<'static> = Cause::Construct("a value that the analysis lost");

#[derive(Clone)]
pub enum Val<'a> {
    Unknown(Cause<'a>),
    Scalar(Term),
    /// A struct or an array.
    Record(Rc<Vec<Val<'a>>>),
    Reference {
        nil: Term,
        to: Target<'a>,
    },
    Slice(Slice),
    Interface(Interface<'a>),
}

#[derive(Clone)]
pub enum Target<'a> {
    Nothing,
    Cell(Address),
    Map(usize),
    Channel(usize),
    Closure(Rc<Closure<'a>>),
    Fake(Rc<Place>, TypeId),
    Unknown(Cause<'a>),
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Address {
    pub cell: usize,
    /// Fields and elements, outermost first.
    pub path: Vec<usize>,
    /// One more step, by an index that depends on the inputs.
    pub index: Option<Term>,
}

#[derive(Clone)]
pub struct Slice {
    pub nil: Term,
    /// Holds a record, or else text, which is how bytes stay one term.
    pub base: Address,
    pub offset: Term,
    pub len: Term,
}

#[derive(Clone)]
pub struct Interface<'a> {
    /// Says what it holds; see [`super::interfaces`].
    pub tag: Term,
    pub held: Rc<Held<'a>>,
    /// The input that chooses the tag, if the case does.
    pub input: Option<usize>,
}

pub enum Held<'a> {
    Nothing,
    Typed(TypeId, Val<'a>),
    Fake(Rc<Place>, TypeId),
    Error {
        message: Val<'a>,
        cause: Val<'a>,
    },
    /// With its values, the oldest first.
    Context(Vec<super::maps::Entry<'a>>),
    Unknown(Cause<'a>),
}

pub type TypeArgs = Rc<[(TypeId, TypeId)]>;

pub struct Closure<'a> {
    pub function: FunctionId,
    pub captures: Vec<Val<'a>>,
    pub type_args: TypeArgs,
}

impl Address {
    pub fn of(cell: usize) -> Self {
        Self { cell, ..Self::default() }
    }
}

impl<'a> Val<'a> {
    pub fn record(items: Vec<Val<'a>>) -> Self {
        Self::Record(Rc::new(items))
    }

    /// Why this is not the kind of value that was wanted.
    pub fn cause(&self) -> Cause<'a> {
        match self {
            Self::Unknown(cause) | Self::Reference { to: Target::Unknown(cause), .. } => *cause,
            _ => LOST,
        }
    }

    /// The call that makes it differ from run to run, as far as that shows without reading memory.
    pub fn variation(&self) -> Option<&'a str> {
        match self {
            Self::Unknown(Cause::Varies(call)) => Some(call),
            Self::Record(items) => items.iter().find_map(Self::variation),
            Self::Interface(interface) => {
                if let Held::Typed(_, held) = &*interface.held {
                    held.variation()
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    pub fn term(&self) -> Known<'a, Term> {
        if let Self::Scalar(term) = self { Ok(*term) } else { Err(self.cause()) }
    }

    pub fn address(&self) -> Known<'a, &Address> {
        if let Self::Reference { to: Target::Cell(address), .. } = self {
            Ok(address)
        } else {
            Err(self.cause())
        }
    }

    pub fn slice(&self) -> Known<'a, &Slice> {
        if let Self::Slice(slice) = self { Ok(slice) } else { Err(self.cause()) }
    }

    pub fn interface(&self) -> Known<'a, &Interface<'a>> {
        if let Self::Interface(interface) = self { Ok(interface) } else { Err(self.cause()) }
    }

    pub fn item(&self, index: usize) -> Known<'a, &Val<'a>> {
        if let Self::Record(items) = self { items.get(index).ok_or(LOST) } else { Err(self.cause()) }
    }
}
