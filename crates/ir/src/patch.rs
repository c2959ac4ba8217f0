//! Functions that a test may replace, although nothing injects them.

use std::collections::BTreeSet;

use crate::{Callee, Function, FunctionId, GlobalId, Instruction, Op, Program, Span};

/// A function this many calls away from the outside is business logic, and stays real.
const MOST_DEPTH: usize = 3;

#[derive(Clone, Debug)]
pub struct Patch {
    /// A made-up global with the function's type and bare name, which no code reads. A case that sets it to a
    /// fake has the fake answer these calls, for the length of the call under test.
    pub global: GlobalId,
    /// As in [`Callee::External`], or the key of `function`.
    pub name: String,
    /// Set for a function of the project.
    pub function: Option<FunctionId>,
    pub reach: Reach,
    /// Each caller, with the span of the call.
    pub calls: BTreeSet<(FunctionId, Span)>,
}

/// Why a call is beyond a test's control.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// It reads the clock or draws a random number. To run it does no harm.
    Varying,
    /// It uses the network, files, a process or a framework's state.
    Outside,
}

impl Patch {
    pub fn stands_for(&self, callee: &Callee) -> bool {
        match callee {
            Callee::Function(function, _) => self.function == Some(*function),
            Callee::External(name, _) => self.name == *name,
            _ => false,
        }
    }
}

impl Program {
    pub fn patch(&self, global: GlobalId) -> Option<&Patch> {
        self.patches.iter().find(|patch| patch.global == global)
    }

    /// By function: how far it reaches, through its own instructions or those of the functions that it calls.
    pub fn reaches(
        &self,
        of_instruction: impl Fn(&Function, &Instruction) -> Option<Reach>,
    ) -> Vec<Option<Reach>> {
        let mut reaches: Vec<Option<Reach>> = vec![None; self.functions.len()];
        for _ in 0..MOST_DEPTH {
            let of_callee = |op: &Op| match op {
                Op::Closure(function, ..) => reaches[function.index()],
                Op::Call(crate::Call { callee: Callee::Function(function, _), .. }) => {
                    reaches[function.index()]
                }
                _ => None,
            };
            let of_function = |function: &Function| {
                function
                    .instructions()
                    .filter_map(|it| of_callee(&it.op).max(of_instruction(function, it)))
                    .max()
            };
            reaches = self.functions.iter().map(of_function).collect();
        }
        reaches
    }
}
