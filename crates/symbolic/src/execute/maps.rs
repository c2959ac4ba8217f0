//! Maps, as lists of entries that may or may not be present.

use api::{Part, Place, Value};
use ir::{Kind, TypeId};

use super::inputs::InputKind;
use super::value::{Cause, Known, LOST, Target, Val};
use super::{DecisionKind, Machine};
use crate::term::{Datum, Sort, Term};

/// A lookup in a larger map goes by the seed's key alone.
const MOST_SYMBOLIC_ENTRIES: usize = 64;
/// How many entries the solver may add to one map of a case.
const MOST_SPARES: usize = 4;

pub struct MapObject<'a> {
    entries: Vec<Entry<'a>>,
    /// Where the case holds it, with its type and name.
    origin: Option<(Place, TypeId, &'a str)>,
    spares: usize,
    pub lost: Option<Cause<'a>>,
}

#[derive(Clone)]
pub struct Entry<'a> {
    pub key: Val<'a>,
    pub value: Val<'a>,
    pub present: Term,
}

impl<'a> Machine<'a> {
    pub(super) fn make_map(
        &mut self,
        entries: Vec<Entry<'a>>,
        origin: Option<(Place, TypeId, &'a str)>,
    ) -> Val<'a> {
        self.maps.push(MapObject { entries, origin, spares: 0, lost: None });
        self.reference(Target::Map(self.maps.len() - 1))
    }

    fn object(&self, map: &Val<'a>) -> Known<'a, Option<usize>> {
        match map {
            Val::Reference { to: Target::Map(id), .. } => self.maps[*id].lost.map_or(Ok(Some(*id)), Err),
            Val::Reference { to: Target::Nothing, .. } => Ok(None),
            _ => Err(map.cause()),
        }
    }

    /// Gives a map of the case an absent entry, which the solver can switch on. Its key is any by default.
    fn add_spare(&mut self, id: usize, key: Option<Term>) -> Option<()> {
        let (place, ty, name) =
            self.maps[id].origin.clone().filter(|_| self.maps[id].spares < MOST_SPARES)?;
        let Kind::Map(key_type, value_type) = self.program().types.kind(ty) else { return None };
        let written = self.out.case.at_mut(&place)?;
        if *written == Value::Zero {
            *written = Value::Map(Vec::new());
        }
        let Value::Map(entries) = written else { return None };
        let index = entries.len();
        entries.push(Default::default());
        let present = self.terms().variable(Datum::Bool(false), Sort::Bool);
        self.add_input(present, place.clone(), ty, name, InputKind::Entry { index, key });
        let key = match key {
            Some(key) => Val::Scalar(key),
            None => self.build(&Value::Zero, *key_type, "key", Some(place.child(Part::Key(index)))).ok()?,
        };
        let value =
            self.build(&Value::Zero, *value_type, name, Some(place.child(Part::Entry(index)))).ok()?;
        self.maps[id].spares += 1;
        self.maps[id].entries.insert(0, Entry { key, value, present });
        Some(())
    }

    /// The entries that the key may match, each with the condition that it does. Later ones hide earlier ones.
    fn matches(&mut self, id: usize, key: &Val<'a>) -> Known<'a, Vec<(usize, Term)>> {
        let mut matches = Vec::new();
        for index in 0..self.maps[id].entries.len() {
            let entry = &self.maps[id].entries[index];
            let (present, candidate) = (entry.present, entry.key.clone());
            let same = self.equal(&candidate, key)?;
            let found = self.terms().and(present, same);
            if self.holds(found) || !self.out.terms.is_const(found) && matches.len() < MOST_SYMBOLIC_ENTRIES {
                matches.push((index, found));
            }
        }
        Ok(matches)
    }

    pub(super) fn map_get(
        &mut self,
        map: &Val<'a>,
        key: &Val<'a>,
        element: TypeId,
    ) -> Known<'a, Vec<Val<'a>>> {
        let (mut value, mut found) = (self.zero(element), self.terms().bool(false));
        let Some(id) = self.object(map)? else { return Ok(vec![value, Val::Scalar(found)]) };
        let mut matches = self.matches(id, key)?;
        if let Val::Scalar(key_term) = key
            && !matches.iter().any(|(_, matched)| self.holds(*matched))
            && self.add_spare(id, Some(*key_term)).is_some()
        {
            matches = self.matches(id, key)?;
        }
        for (index, matched) in &matches {
            let candidate = self.maps[id].entries[*index].value.clone();
            value = self.select(*matched, &candidate, &value);
            found = self.terms().or(found, *matched);
        }
        if !matches!(value, Val::Scalar(_))
            && let Some((_, matched)) = matches.iter().find(|(_, matched)| self.holds(*matched))
        {
            let same_entry = self.terms().implies(found, *matched);
            self.decide(same_entry, DecisionKind::Pin);
        }
        Ok(vec![value, Val::Scalar(found)])
    }

    /// Sets a key, or deletes it.
    pub(super) fn map_update(
        &mut self,
        map: &Val<'a>,
        key: &Val<'a>,
        value: Option<&Val<'a>>,
    ) -> Known<'a, Vec<Val<'a>>> {
        let Some(id) = self.object(map)? else { return Ok(Vec::new()) };
        for (index, matched) in
            self.matches(id, key).inspect_err(|cause| self.maps[id].lost = Some(*cause))?
        {
            let differs = self.out.terms.not(matched);
            let entry = &mut self.maps[id].entries[index];
            entry.present = self.out.terms.and(entry.present, differs);
        }
        let (present, absent) = (self.terms().bool(true), self.terms().bool(false));
        self.maps[id].entries.retain(|entry| entry.present != absent);
        self.maps[id].entries.extend(value.map(|value| Entry {
            key: key.clone(),
            value: value.clone(),
            present,
        }));
        Ok(Vec::new())
    }

    pub(super) fn map_len(&mut self, map: &Val<'a>) -> Known<'a, Term> {
        let mut len = self.terms().word(0);
        let Some(id) = self.object(map)? else { return Ok(len) };
        if self.maps[id].spares == 0 {
            self.add_spare(id, None);
        }
        for entry in &self.maps[id].entries {
            let one = self.out.terms.indicator(entry.present);
            len = self.out.terms.add(len, one);
        }
        Ok(len)
    }

    pub(super) fn map_keys(&mut self, map: &Val<'a>) -> Known<'a, Val<'a>> {
        let len = self.map_len(map)?;
        let entries = self.object(map)?.map_or(&[][..], |id| &self.maps[id].entries);
        let keys: Vec<Val<'a>> =
            entries.iter().filter(|entry| self.holds(entry.present)).map(|entry| entry.key.clone()).collect();
        if keys.len() as i64 != self.out.terms.position(len) {
            return Err(LOST);
        }
        Ok(self.slice_over(Val::record(keys), len))
    }
}
