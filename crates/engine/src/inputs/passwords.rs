//! Password hashes: a stored one that the sample password matches, and what making one costs.

use ir::{Callee, Edge, FunctionId, Instruction, Op, Program};
use rustc_hash::FxHashSet;

use super::samples::words_in;
use crate::reach::guards;

/// Of `example-secret`, at bcrypt's lowest cost.
pub(super) const HASH: &[u8] = b"$2a$04$LbXuWPsOzL5IUev38ObYzeszMghMNsEM0ntHQSfxZ/oBOZQQfwcRK";

/// What a run that hashes a password counts as, in probes. Such a call is slow by design.
pub const HASHING_COST: u64 = 20_000;

fn library_call(instruction: &Instruction) -> Option<String> {
    let Op::Call(ir::Call { callee: Callee::External(name, _), .. }) = &instruction.op else { return None };
    Some(name.to_lowercase())
}

fn is_check(call: &str) -> bool {
    call.contains("bcrypt") && ["compare", "check"].iter().any(|verb| call.contains(verb))
}

fn is_hashing(call: &str) -> bool {
    ["bcrypt.generate", "bcrypt.hashpw", "scrypt.key", "argon2.idkey", "argon2.key", "pbkdf2.key"]
        .iter()
        .any(|name| call.contains(name))
}

pub(super) fn are_checked(program: &Program, functions: &[FunctionId]) -> bool {
    let instructions = functions.iter().flat_map(|function| program[*function].instructions());
    instructions.filter_map(library_call).any(|call| is_check(&call))
}

pub(super) fn names_hash(name: &str) -> bool {
    words_in(name).iter().any(|word| word.starts_with("hash") || word == "digest")
}

/// The edges that lead straight to the hashing of a password.
pub fn hashing_edges(program: &Program) -> FxHashSet<Edge> {
    let mut edges = FxHashSet::default();
    for (function, block) in program.functions.iter().flat_map(|it| it.block_ids().map(move |id| (it, id))) {
        let hashes = |it: &Instruction| library_call(it).is_some_and(|call| is_hashing(&call));
        if let Some(at) = function[block].instructions.iter().position(hashes) {
            edges.extend(guards(function, block, at));
        }
    }
    edges
}
