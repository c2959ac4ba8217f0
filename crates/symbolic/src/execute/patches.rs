//! Calls that the case answers with a fake, or could.

use std::rc::Rc;

use api::{Place, Root};
use ir::Kind;

use super::Machine;
use super::calls::{Bound, Outcome};

impl<'a> Machine<'a> {
    /// `None` if the call is a real one.
    pub(super) fn patched(&mut self, call: &Bound<'a>) -> Option<Outcome<'a>> {
        self.patchable_depth.take_if(|depth| self.depth <= *depth);
        let index = self.links.patches.get(&(call.position.function, call.position.span))?;
        let patch = Some(&self.program().patches[*index])
            .filter(|patch| self.is_in_call && !self.muted && patch.stands_for(call.callee))
            .filter(|patch| self.out.scope.catalog.patches.contains(&patch.global))?;
        if !self.out.case.globals.contains_key(&patch.global) {
            if self.patchable_depth.is_none() && !self.out.unpatched.contains(&patch.global) {
                self.out.unpatched.push(patch.global);
            }
            self.patchable_depth.get_or_insert(self.depth);
            return None;
        }
        let ty = self.program()[patch.global].ty;
        let given = &self.program().types.signature(ty)?.results;
        let mut outcome = self.answer(&Rc::new(Place::new(Root::Global(patch.global))), ty, "", &[]);
        // A generic function's answer is of a narrower type than the one that it declares.
        for (result, (given, wanted)) in
            outcome.iter_mut().flatten().flatten().zip(given.iter().zip(&call.result_types))
        {
            if *self.kind(*wanted) == Kind::Interface {
                *result = self.boxed(*given, result.clone());
            }
        }
        Some(outcome)
    }
}
