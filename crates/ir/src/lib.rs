//! The intermediate representation that every language is lowered to, with its graphs.
//!
//! A [`Function`] is a list of basic blocks of typed three-address instructions over mutable locals.
//! This crate does no I/O and knows no source language.

mod builder;
mod cfg;
mod database;
mod diagram;
mod flow;
mod function;
mod instruction;
mod intrinsic;
mod models;
mod mutant;
mod patch;
mod paths;
mod print;
mod program;
mod request;
mod site;
mod types;
mod verify;

pub use builder::Builder;
pub use cfg::{Cfg, CfgEdge, CfgNode};
pub use database::{Column, Database, DatabaseAction, DatabaseCall, GivenRecord, IfMissing, RowShape};
pub use diagram::Diagram;
pub use flow::{Flow, FlowGraph, FlowNode, Origin, OriginKind};
pub use function::{Block, Function, FunctionKind, Local, Terminator};
pub use instruction::{
    BinaryOp, Call, Callee, Const, Effect, Fault, Instruction, Op, Operand, UnaryOp, is_clock, is_setting,
};
pub use intrinsic::{CharClass, Intrinsic};
pub use models::{Client, ContextKey, ContextValue, Holder, Model, Models, Output, Rule, Setting};
pub use mutant::{Change, Mutant, Swap};
pub use patch::{Patch, Reach};
pub use paths::{Path, PathEnd, paths};
pub use print::print;
pub use program::{File, FileCalls, Global, NamedConst, Package, Program, Span};
pub use request::{Decoding, RequestPart, RequestShape, Route};
pub use site::{Edge, Site, SiteKind};
pub use types::{Field, Kind, Method, Role, Signature, Type, TypeName, Types};
pub use verify::verify;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),* $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// Indexes [`Function::blocks`].
    BlockId,
    /// Indexes [`Program::files`].
    FileId,
    /// Indexes [`Program::functions`].
    FunctionId,
    /// Indexes [`Program::globals`].
    GlobalId,
    /// Indexes [`Function::locals`].
    LocalId,
    /// Indexes [`Program::mutants`].
    MutantId,
    /// Indexes [`Program::packages`].
    PackageId,
    /// Indexes [`Program::sites`]. Probes report the same number.
    SiteId,
    /// Indexes [`Types`].
    TypeId,
}
