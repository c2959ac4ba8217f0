//! What a program asks of its databases.
//!
//! A fake of a handle is a script. Its methods are questions that no source declares, and each answer starts
//! with an error. An answer of zeros is success, with no row read and one row changed.

use std::collections::{BTreeMap, BTreeSet};

use crate::{BlockId, FunctionId, GlobalId, Kind, Span, TypeId, Types};

/// How many structs deep a handle is looked for.
const DEEPEST: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Database {
    /// The libraries' pointer types through which code reaches a database.
    pub handles: Vec<TypeId>,
    /// By function, block and instruction.
    pub calls: BTreeMap<(FunctionId, BlockId, usize), DatabaseCall>,
    pub shapes: Vec<RowShape>,
    /// For each parameter that takes anything and passes it to a library, the types that callers give it.
    pub records: BTreeMap<(FunctionId, usize), Vec<GivenRecord>>,
    /// The structs that stand for tables.
    pub models: BTreeSet<TypeId>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct GivenRecord {
    pub ty: TypeId,
    /// Those that the caller's literal sets; none if it is no literal.
    pub fields: Vec<u32>,
}

#[derive(Clone, Debug)]
pub struct DatabaseCall {
    /// As a [`crate::Callee::External`] would have it.
    pub name: String,
    pub span: Span,
    pub action: DatabaseAction,
    /// Those of the rows that it may ask for, its own first.
    pub shapes: Vec<usize>,
    /// The library's error for a row that is not there, if the program knows it.
    pub missing: Option<GlobalId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DatabaseAction {
    /// Gives a handle with another condition or setting, and asks nothing.
    Refine,
    /// Reads rows into what the argument at this position points to.
    Read(usize, IfMissing),
    /// Gives a cursor, or a single row to be scanned.
    Open,
    /// Moves a cursor, and says whether it has a row.
    Next,
    /// Copies a cursor's row into what its last argument points to.
    Scan,
    /// Gives the error that ended a cursor.
    Stopped,
    Write,
    /// Gives the number of rows that the last write changed.
    Changed,
    /// Asks one question, whose answer is only an error.
    Ask(&'static str),
    /// Calls its function with the handle, between a begin and a commit.
    Transact,
    /// Says whether an error, or a handle's, is that for a missing row.
    IsMissing,
    /// Reads or writes in a way that has no model.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfMissing {
    Succeeds,
    Fails,
    Inserts,
}

/// The rows that answer one question. After the error come a slice of them, and for a cursor whether the first
/// is unreadable, and an error that comes in place of the last.
#[derive(Clone, Debug)]
pub struct RowShape {
    pub question: String,
    /// A struct with a field for each column, named as the code names its destination.
    pub row: TypeId,
    /// The struct that takes the columns by name; `None` where they are taken in order.
    pub target: Option<TypeId>,
    pub columns: Vec<Column>,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    /// The fields that lead to its place in the target.
    pub path: Vec<u32>,
    /// Whether its destination decodes it by rules that are not known, so that null is the safest value.
    pub is_obscure: bool,
}

impl Database {
    /// How the key of each type in a script starts.
    pub const KEY: &str = "#database";
    /// Its answer also has a struct: whether no row is changed, and otherwise how many more than one.
    pub const EXEC: &str = "execStatement(#)";
    /// For a query whose rows have no shape.
    pub const QUERY: &str = "queryRows(#)";
    pub const BEGIN: &str = "beginTransaction(#)";
    pub const COMMIT: &str = "commitTransaction(#)";
    pub const ROLLBACK: &str = "rollbackTransaction(#)";
    pub const PREPARE: &str = "prepareStatement(#)";
    pub const PING: &str = "pingServer(#)";
    pub const CLOSE: &str = "closeConnection(#)";

    /// A run reports each operation as a call with what the code sent, and then its question with what it got.
    pub fn is_question(method: &str) -> bool {
        method.contains("(#")
    }

    /// Whether the type is a handle, an interface for one, or a struct around one.
    pub fn is_held_by(&self, types: &Types, ty: TypeId) -> bool {
        self.is_within(types, ty, DEEPEST)
    }

    fn is_within(&self, types: &Types, ty: TypeId, depth: usize) -> bool {
        let inner = if let Kind::Pointer(inner) = types.kind(ty) { *inner } else { ty };
        let is_rich = *types.kind(ty) == Kind::Interface && types[ty].methods.len() > 1;
        self.handles.iter().any(|handle| *handle == ty || is_rich && types.implements(*handle, ty))
            || depth > 0 && types.fields(inner).iter().any(|field| self.is_within(types, field.ty, depth - 1))
    }

    pub fn calls_in(&self, function: FunctionId) -> impl Iterator<Item = &DatabaseCall> {
        let (first, last) = ((function, BlockId(0), 0), (function, BlockId(u32::MAX), 0));
        self.calls.range(first..last).map(|(_, call)| call)
    }

    /// Those whose answers the call may show.
    pub fn questions<'a>(&'a self, call: &'a DatabaseCall) -> impl Iterator<Item = &'a str> {
        let plain: &[&str] = match &call.action {
            DatabaseAction::Write | DatabaseAction::Read(_, IfMissing::Inserts) => &[Self::EXEC],
            DatabaseAction::Ask(question) => std::slice::from_ref(question),
            DatabaseAction::Transact => &[Self::BEGIN, Self::COMMIT],
            DatabaseAction::Other => &[Self::EXEC, Self::QUERY],
            DatabaseAction::Read(..) | DatabaseAction::Open if call.shapes.is_empty() => &[Self::QUERY],
            _ => &[],
        };
        plain.iter().copied().chain(call.shapes.iter().map(|shape| &*self.shapes[*shape].question))
    }
}
