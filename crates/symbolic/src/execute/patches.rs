//! Calls that the case answers with a fake, or could.

use std::rc::Rc;

use api::{Place, Root};
use ir::{Callee, Kind, TypeId};

use super::Machine;
use super::calls::Outcome;

impl<'a> Machine<'a> {
    /// `None` if the call at hand is a real one.
    pub(super) fn patched(&mut self, callee: &Callee, wanted: &[TypeId]) -> Option<Outcome<'a>> {
        let index = self.links.patches.get(&(self.here.function, self.here.span))?;
        let patch = Some(&self.program().patches[*index])
            .filter(|patch| self.is_in_call && !self.muted && patch.stands_for(callee))?;
        if !self.out.case.globals.contains_key(&patch.global) {
            if !self.out.unpatched.contains(&patch.global) {
                self.out.unpatched.push(patch.global);
            }
            return None;
        }
        let ty = self.program()[patch.global].ty;
        let given = &self.program().types.signature(ty)?.results;
        let mut outcome = self.answer(&Rc::new(Place::new(Root::Global(patch.global))), ty, "", &[]);
        // A generic function's answer is of a narrower type than the one that it declares.
        for (result, (given, wanted)) in outcome.iter_mut().flatten().flatten().zip(given.iter().zip(wanted))
        {
            if *self.kind(*wanted) == Kind::Interface {
                *result = self.boxed(*given, result.clone());
            }
        }
        Some(outcome)
    }
}
