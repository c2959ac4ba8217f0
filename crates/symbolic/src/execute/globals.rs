//! Globals, initialised when the code first asks for one of their package.

use std::mem;

use api::{Place, Root};
use ir::{GlobalId, Kind, Role, TypeId};

use super::inputs::InputKind;
use super::value::{Address, Cause, TypeArgs, Val};
use super::{MOST_STEPS, Machine};

/// A package with larger tables has the rest of its globals unknown.
const MOST_INITIALIZER_STEPS: u32 = 15_000;

#[derive(Clone, Copy)]
pub struct GlobalCell {
    cell: usize,
    /// Whether the case, and not only an initializer, has used it.
    used: bool,
}

impl<'a> Machine<'a> {
    pub(super) fn global(&mut self, global: GlobalId) -> usize {
        let declared = &self.program()[global];
        let is_known = self.initialize(&declared.package)
            || self.program().setting(global).is_some() && self.out.scope.catalog.is_settable(global);
        let GlobalCell { cell, used } = self.globals.get(&global).copied().unwrap_or_else(|| {
            let value = if is_known { self.zero(declared.ty) } else { Val::Unknown(Cause::Global(global)) };
            GlobalCell { cell: self.allocate(value).cell, used: false }
        });
        self.globals.insert(global, GlobalCell { cell, used: used || !self.muted });
        if used || self.muted {
            return cell;
        }
        match self.cells[cell].clone() {
            Val::Scalar(initial) if self.out.scope.catalog.is_settable(global) => {
                let terms = self.terms();
                let variable = terms.variable(terms.value(initial).clone(), terms.sort(initial));
                let place = Place::new(Root::Global(global));
                self.add_input(variable, place, declared.ty, &declared.name, InputKind::Scalar);
                self.cells[cell] = Val::Scalar(variable);
            }
            initial if self.program().types[declared.ty].role == Some(Role::Error) => {
                self.cells[cell] = self.sentinel(global, initial);
            }
            _ => {}
        }
        cell
    }

    /// Whether the package's globals can be known.
    fn initialize(&mut self, package: &str) -> bool {
        let Some(&package) = self.links.packages.get(package) else { return false };
        if let Some(stopped) = self.initialized.get(&package) {
            return !stopped;
        }
        self.initialized.insert(package, false);
        let Some(initializer) = self.program()[package].initializer else { return true };
        let steps = mem::replace(&mut self.out.steps, MOST_STEPS - MOST_INITIALIZER_STEPS);
        let outer = (mem::replace(&mut self.muted, true), self.here, self.panic.take(), self.out.fault);
        let stopped = self.run_function(initializer, Vec::new(), &[], TypeArgs::default()).is_err();
        (self.muted, self.here, self.panic, self.out.fault) = outer;
        self.out.steps = steps;
        self.initialized.insert(package, stopped);
        !stopped
    }

    pub(super) fn replace_global(&mut self, global: GlobalId, value: Val<'a>) {
        self.initialize(&self.program()[global].package);
        let cell = self.allocate(value).cell;
        self.globals.insert(global, GlobalCell { cell, used: true });
    }

    /// The global's value, in a place of the given type.
    pub(super) fn global_as(&mut self, global: GlobalId, ty: TypeId) -> Val<'a> {
        let (cell, declared) = (self.global(global), self.program()[global].ty);
        let value = self.load(&Address::of(cell)).unwrap_or_else(Val::Unknown);
        match (self.kind(ty), self.kind(declared)) {
            (Kind::Interface, kind) if *kind != Kind::Interface => self.boxed(declared, value),
            _ => value,
        }
    }
}
