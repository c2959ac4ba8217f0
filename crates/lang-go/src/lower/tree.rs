//! Go's syntax with names resolved, constants folded and the grammar's ambiguities settled.

use ir::{BinaryOp, Const, GlobalId, TypeId};

use crate::facts::{MethodSelection, Range};

pub(super) struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub range: Range,
    /// With the parentheses around it.
    pub outer: Range,
    /// As in [`crate::facts::Expression::types`].
    pub types: &'a [TypeId],
}

pub(super) enum ExprKind<'a> {
    Constant {
        value: &'a Const,
        of_platform: bool,
    },
    /// A constant that the IR cannot hold.
    Complex,
    Nil,
    Type,
    Builtin(&'a str),
    /// `_`, or the name of a field as a key.
    Word(&'a str),
    Local(Variable<'a>),
    Global(GlobalId),
    Function {
        key: &'a str,
        type_args: &'a [TypeId],
    },
    /// The indexes of the embedded fields on the way, then of the field itself.
    Field(Box<Expr<'a>>, &'a [u32]),
    Method(Box<Expr<'a>>, &'a MethodSelection),
    Index(Box<Expr<'a>>, Box<Expr<'a>>),
    /// The low bound, the high bound and the capacity.
    Slice(Box<Expr<'a>>, Box<[Option<Expr<'a>>; 3]>),
    Call(Box<Call<'a>>),
    Conversion(Box<Expr<'a>>),
    Assertion(Box<Expr<'a>>, TypeId),
    Unary(Unary, Box<Expr<'a>>),
    Binary(Box<Binary<'a>>),
    /// Keys and values.
    Composite(Vec<(Option<Expr<'a>>, Expr<'a>)>),
    Closure(Box<Function<'a>>),
}

#[derive(Clone, Copy)]
pub(super) struct Variable<'a> {
    pub id: VariableId,
    pub name: Option<&'a str>,
    pub ty: TypeId,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum VariableId {
    Declared(u32),
    /// A result with no name: its function's start, and its position.
    Result(u32, usize),
    /// Says how the body of the iterator loop that starts here was left.
    Exit(u32),
    /// Holds the receiver of the method value that ends here.
    Receiver(u32),
}

pub(super) struct Call<'a> {
    pub function: Expr<'a>,
    pub args: Vec<Expr<'a>>,
    /// Whether the last argument is followed by `...`.
    pub spread: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unary {
    Plus,
    Minus,
    Not,
    Complement,
    Dereference,
    Address,
    Receive,
}

pub(super) struct Binary<'a> {
    pub operator: Operator,
    pub operator_range: Range,
    pub left: Expr<'a>,
    pub right: Expr<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    Plain(BinaryOp),
    AndNot,
    AndThen,
    OrElse,
}

pub(super) struct Function<'a> {
    /// The receiver comes first. `None` stands for one with no name, and so does a missing entry.
    pub params: Vec<Option<Variable<'a>>>,
    pub results: Vec<Option<Variable<'a>>>,
    pub header: Header,
    pub body: Body<'a>,
}

/// Where the names in a function's header are. A name that is left out is an empty range before its type.
pub(super) struct Header {
    /// The receiver comes first.
    pub inputs: Vec<Range>,
    pub results: Vec<Range>,
    /// The type of a single result with no parentheses, which is not among `results`.
    pub bare_result: Option<Range>,
}

pub(super) struct Body<'a> {
    /// From just after the opening brace or the colon.
    pub range: Range,
    pub statements: Vec<Stmt<'a>>,
}

pub(super) struct Stmt<'a> {
    pub kind: StmtKind<'a>,
    pub range: Range,
}

pub(super) enum StmtKind<'a> {
    Expression(Expr<'a>),
    Send(Expr<'a>, Expr<'a>),
    /// One, or one for each line of a `var` group.
    Assign(Vec<Assignment<'a>>),
    /// `x += y`, or with no operand `x++`.
    Update(Expr<'a>, Operator, Option<Expr<'a>>),
    Return(Vec<Expr<'a>>),
    Go(Box<Call<'a>>),
    Defer(Box<Call<'a>>),
    If(Box<If<'a>>),
    For(Box<For<'a>>),
    /// The assignment's one value is what is ranged over.
    Range(Assignment<'a>, Body<'a>),
    Switch(Box<Switch<'a>>),
    TypeSwitch(Box<Switch<'a>>),
    Select(Vec<Communication<'a>>),
    Labeled(&'a str, Option<Box<Stmt<'a>>>),
    Jump(Jump<'a>),
    Fallthrough,
    Block(Vec<Stmt<'a>>),
}

pub(super) struct Assignment<'a> {
    pub targets: Vec<Expr<'a>>,
    pub values: Vec<Expr<'a>>,
    /// Whether it declares those targets that are new.
    pub declares: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Jump<'a> {
    Break(Option<&'a str>),
    Continue(Option<&'a str>),
    Goto(&'a str),
    /// With the results already in their variables.
    Return,
}

pub(super) struct If<'a> {
    pub init: Option<Stmt<'a>>,
    pub condition: Expr<'a>,
    pub then: Body<'a>,
    pub otherwise: Option<Stmt<'a>>,
}

pub(super) struct For<'a> {
    pub init: Option<Stmt<'a>>,
    pub condition: Option<Expr<'a>>,
    pub post: Option<Stmt<'a>>,
    pub body: Body<'a>,
}

pub(super) struct Switch<'a> {
    pub init: Option<Stmt<'a>>,
    pub subject: Option<Expr<'a>>,
    /// Just after the opening brace.
    pub open: u32,
    pub clauses: Vec<Clause<'a>>,
}

pub(super) struct Clause<'a> {
    /// From `case` to the colon.
    pub head: Range,
    /// Empty for the default.
    pub cases: Vec<Expr<'a>>,
    /// What a type switch declares in this clause.
    pub variable: Option<Variable<'a>>,
    pub body: Body<'a>,
}

pub(super) struct Communication<'a> {
    pub head: Range,
    /// A send, or an assignment from a receive with perhaps no targets. `None` for the default.
    pub statement: Option<Stmt<'a>>,
    pub body: Body<'a>,
}

impl<'a> Expr<'a> {
    pub fn constant(&self) -> Option<&'a Const> {
        match self.kind {
            ExprKind::Constant { value, .. } => Some(value),
            _ => None,
        }
    }

    pub fn is_of_platform(&self) -> bool {
        matches!(self.kind, ExprKind::Constant { of_platform: true, .. })
    }

    pub fn is_nil(&self) -> bool {
        matches!(self.kind, ExprKind::Nil)
    }

    pub fn is_blank(&self) -> bool {
        matches!(self.kind, ExprKind::Word(_))
    }
}

impl Operator {
    pub fn is_logical(self) -> bool {
        matches!(self, Self::AndThen | Self::OrElse)
    }
}
