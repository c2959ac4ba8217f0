//! Executes the IR symbolically, and is the only user of Z3.
//!
//! [`follow`] and [`Solver`] propose inputs, and may be wrong, because a real run checks each.
//! [`prove`] and [`refute`] have an encoding of their own, which errs only towards "reachable".

mod execute;
mod prove;
mod smt;
mod solve;
mod term;

pub use execute::{Cause, Decision, DecisionKind, Execution, Links, Position, Prediction, follow, predict};
pub use prove::{Proof, prove, refute};
pub use smt::{Usage, version, with_fresh_context};
pub use solve::{Effort, Flip, Fresh, Solver};
