//! What is known of memory: the values last seen at some addresses. Forgetting one is always safe.

use ir::{GlobalId, Kind};

use crate::term::{Term, Terms};

const MOST_REMEMBERED: usize = 64;

/// What kind of variable an address is known to name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Field(u32),
    Element,
    Global(GlobalId),
    /// Made by the allocation that gave this address.
    Cell(Term),
    /// Part of a map's state, which no pointer can reach.
    Map,
    Anywhere,
}

#[derive(Clone, Copy)]
pub struct Location<'p> {
    pub address: Term,
    pub home: Home,
    pub kind: &'p Kind,
}

#[derive(Clone, Default)]
pub struct Memory<'p> {
    known: Vec<(Location<'p>, Term)>,
}

impl Location<'_> {
    fn may_overlap(&self, other: &Self) -> bool {
        let has_parts = |kind: &Kind| {
            matches!(
                kind,
                Kind::Struct(_) | Kind::Array(..) | Kind::Time | Kind::Parameter { .. } | Kind::Opaque
            )
        };
        // One variable may be seen under a supertype or an erased type.
        let is_reference =
            |kind: &Kind| matches!(kind, Kind::Pointer(_) | Kind::Interface | Kind::Slice(_) | Kind::Map(..));
        if self.home == Home::Map || other.home == Home::Map {
            return self.home == other.home;
        }
        has_parts(self.kind)
            || has_parts(other.kind)
            || (std::mem::discriminant(self.kind) == std::mem::discriminant(other.kind)
                || is_reference(self.kind) && is_reference(other.kind))
                && (self.home == other.home || self.home == Home::Anywhere || other.home == Home::Anywhere)
    }
}

impl<'p> Memory<'p> {
    pub fn get(&self, address: Term) -> Option<Term> {
        self.known.iter().find(|(location, _)| location.address == address).map(|(_, value)| *value)
    }

    pub fn remember(&mut self, location: Location<'p>, value: Term) {
        self.known.retain(|(known, _)| known.address != location.address);
        if self.known.len() == MOST_REMEMBERED {
            self.known.remove(0);
        }
        self.known.push((location, value));
    }

    /// Forgets whatever a write to the location may change.
    pub fn overwrite(&mut self, location: &Location) {
        self.known.retain(|(known, _)| !known.may_overlap(location));
    }

    pub fn clear(&mut self) {
        self.known.clear();
    }

    /// What is known after two ways meet, where `condition` holds on the other.
    pub fn join(&mut self, other: &Self, condition: Term, terms: &mut Terms) {
        self.known.retain_mut(|(location, value)| {
            let theirs =
                other.get(location.address).filter(|theirs| terms.sort(*theirs) == terms.sort(*value));
            theirs.map(|theirs| *value = terms.ite(condition, theirs, *value)).is_some()
        });
    }
}
