//! What the compiler reports about the code itself, for lowering.

use std::path::PathBuf;

use ir::TypeId;

pub struct Facts {
    /// By the numbers that the facts program gives to types. Its -1, for `void`, is not here.
    pub types: Vec<TypeId>,
    /// By [`ir::FileId`]: files of JSON, each with the attributed tree of one compilation unit.
    pub trees: Vec<PathBuf>,
}
