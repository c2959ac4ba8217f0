//! Models of library calls.

use ir::{Effect, Operand, TypeId};

use super::context::Lowerer;
use super::tree::{FieldSymbol, NodeId, Symbol};

/// A call whose operands have been evaluated, but not converted. Its receiver has been checked.
pub struct Invocation<'a> {
    pub symbol: &'a Symbol,
    pub receiver: Option<Operand>,
    pub args: Vec<Operand>,
    /// Of the result.
    pub ty: Option<TypeId>,
}

pub fn effect_of(_symbol: &Symbol, _inert: bool) -> Effect {
    Effect::Any
}

impl Lowerer<'_> {
    pub fn library(&mut self, _call: &Invocation) -> Option<Operand> {
        None
    }
    pub fn stream(&mut self, _call: NodeId) -> Option<Operand> {
        None
    }
    pub fn library_constant(&mut self, _field: &FieldSymbol) -> Option<Operand> {
        None
    }
    pub fn library_methods(&mut self) {}
}
