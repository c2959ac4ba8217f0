//! What the compiler knows about a source file, by byte offset. Lowering takes all types from here.

use ir::{Const, GlobalId, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};

/// The start and end of a node, in bytes from the start of the file as it is on disk.
pub type Range = (u32, u32);

#[derive(Debug, Default)]
pub struct FileFacts {
    /// Every expression, type expressions included.
    pub expressions: FxHashMap<Range, Expression>,
    /// What each identifier defines or uses, by its start. Fields, labels and packages are left out.
    pub objects: FxHashMap<u32, Object>,
    /// Every `x.f` that is not a qualified identifier.
    pub selections: FxHashMap<Range, Selection>,
    /// The variable that a type switch declares in a clause, by the clause's start.
    pub clause_variables: FxHashMap<u32, Object>,
    /// The type arguments of a generic function's use, by the start of its name.
    pub instances: FxHashMap<u32, Vec<TypeId>>,
    /// Every declared function and method, by the start of its name.
    pub declarations: FxHashMap<u32, Declaration>,
    /// The starts of the constant expressions whose value may differ on another platform or with other
    /// build tags. Parts of a constant expression, and parentheses around one, are left out.
    pub platform_constants: FxHashSet<u32>,
    /// The place of each global's initial value in its package's order of evaluation, by the value's start.
    pub initializers: FxHashMap<u32, u32>,
    /// The end of the package clause.
    pub package_end: u32,
    /// The minor version of the language that applies to the file: 22 for `go 1.22`.
    pub language_version: u32,
}

impl FileFacts {
    pub fn declarations_in_order(&self) -> Vec<(u32, &Declaration)> {
        let mut all: Vec<_> = self.declarations.iter().map(|(name, it)| (*name, it)).collect();
        all.sort_by_key(|(name, _)| *name);
        all
    }
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub mode: Mode,
    /// One type; a call has one for each result. Untyped constants and booleans have the type that
    /// they are converted to, or else their default type. `nil` and built-in functions have none.
    pub types: Vec<TypeId>,
    /// Already converted to the expression's type. `None` for complex constants.
    pub constant: Option<Const>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Value,
    Type,
    Builtin,
    Nil,
}

#[derive(Clone, Debug)]
pub enum Object {
    /// A local variable, parameter or result. `id` is unique among a file's variables.
    Local {
        id: u32,
        ty: TypeId,
    },
    Global(GlobalId),
    /// A function's key: `strings.Index`, `example.com/shop/cart.New`.
    Function(String),
}

#[derive(Clone, Debug)]
pub enum Selection {
    /// The indexes of the embedded fields on the way, then of the field itself.
    Field(Vec<u32>),
    Method(MethodSelection),
}

#[derive(Clone, Debug)]
pub struct MethodSelection {
    /// The indexes of the embedded fields on the way to the receiver.
    pub via: Vec<u32>,
    /// `time.Time.Add`, `example.com/shop/cart.Cart.Add`, `context.Context.Err`: never with `*` or type arguments.
    pub key: String,
    /// The receiver's type as the method wants it (`T` or `*T`), with type arguments substituted.
    pub receiver: TypeId,
    /// Whether the call is dispatched through an interface or a type parameter.
    pub dynamic: bool,
    /// Whether this is a method expression, `T.Method`, and not a method of a value.
    pub is_expression: bool,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    /// As in [`ir::Function::key`]. The several `init` and `_` functions of a package get `#1`, `#2`, …
    pub key: String,
    pub range: Range,
    /// The offset just after the opening brace; `None` for a function that is implemented elsewhere.
    pub body: Option<u32>,
    pub receiver: Option<TypeId>,
    /// An [`ir::Kind::Function`].
    pub signature: TypeId,
    /// The function's own type parameters, or its receiver's.
    pub type_params: Vec<TypeId>,
}
