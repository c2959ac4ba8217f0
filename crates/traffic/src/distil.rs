//! Reduces any number of records to a few of each path, in bounded memory.

mod path;
mod relay;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use api::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::pool::{self, Vacancies};
use crate::wire::Record;
use crate::{Capture, Reading};

/// Past this many paths, a function's record is kept only for a branch that no other takes.
const MOST_KEPT_PATHS: usize = 256;
/// Of all functions together: how many paths are counted, and how many branches are remembered.
const MOST_DIGESTS: usize = 500_000;
const MOST_FUNCTIONS: usize = 50_000;
/// For one kind of masked data.
const MOST_MASKED_FIELDS: usize = 1000;
/// In bytes of memory for the records kept so far: past the first no spare record is kept, past the second
/// only one with a new branch, and past the third none.
const ROOM: [usize; 3] = [100 << 20, 180 << 20, 260 << 20];

/// How many distinct records are kept.
#[derive(Clone, Copy, Debug)]
pub struct Quota {
    pub per_path: usize,
    /// For each function, besides those. A trace does not show everything that made a call special.
    pub spare: usize,
}

impl Quota {
    /// Leaves a small capture whole.
    pub const SEEDS: Self = Self { per_path: 3, spare: 1000 };
}

/// Counts of all that was read, kept or not.
#[derive(Clone, Debug, Default)]
pub struct Census {
    /// By package, then by function.
    pub functions: BTreeMap<String, BTreeMap<String, Calls>>,
    /// The fields by kind of data, as [`Record::masked`] has them.
    pub masked: BTreeMap<String, BTreeSet<String>>,
    pub unmasked: u64,
    /// The records that showed something new when there was no room for them.
    pub crowded_out: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Calls {
    pub records: u64,
    pub paths: FxHashMap<u64, PathCalls>,
    traits: FxHashSet<u64>,
    spare: usize,
}

#[derive(Clone, Debug, Default)]
pub struct PathCalls {
    pub records: u64,
    /// The position of its first record among those kept.
    pub example: Option<usize>,
    kept: usize,
}

/// The result depends only on the records and their order.
pub struct Distiller {
    quota: Quota,
    readings: Vec<Reading>,
    census: Census,
    kept: Vec<Record>,
    /// Kept only for the values that they give the pool, which are taken out after masking.
    donors: Vec<Record>,
    vacancies: Vacancies,
    kept_digests: FxHashSet<u64>,
    /// The traits of the record in hand.
    traits: Vec<u64>,
    functions: usize,
    digests: usize,
    weight: usize,
}

impl Distiller {
    pub fn new(quota: Quota) -> Self {
        Self {
            quota,
            readings: Vec::new(),
            census: Census::default(),
            kept: Vec::new(),
            donors: Vec::new(),
            vacancies: Vacancies::default(),
            kept_digests: FxHashSet::default(),
            traits: Vec::new(),
            functions: 0,
            digests: 0,
            weight: 0,
        }
    }

    /// `observe` is shown every record, so that a masker can learn from those that are not kept.
    pub fn read(&mut self, path: &Path, observe: impl FnMut(&mut Record) + Send) -> Result<()> {
        let reading = relay::stream(path, observe, |record| self.add(record))?;
        self.readings.push(reading);
        Ok(())
    }

    pub fn add(&mut self, record: Record) {
        self.census.note_masking(&record);
        let mut is_donor = false;
        let summary = self.vacancies.fill(&record, |_, _| is_donor = true);
        if record.package != pool::PACKAGE && self.admits(&record, summary.digest) {
            self.kept.push(record);
        } else if is_donor && self.weight < ROOM[1] {
            self.donors.push(record);
        } else {
            return;
        }
        self.weight += summary.weight;
    }

    pub fn finish(self) -> Capture {
        Capture::distilled(self.readings, self.census, self.kept, self.donors)
    }

    /// Counts the record, and says whether it is to be kept.
    fn admits(&mut self, record: &Record, digest: u64) -> bool {
        let may_add = self.functions < MOST_FUNCTIONS;
        let package = entry(&mut self.census.functions, &record.package, may_add);
        let Some(calls) = package.and_then(|functions| entry(functions, &record.function, may_add)) else {
            self.census.crowded_out += 1;
            return false;
        };
        self.functions += usize::from(calls.records == 0);
        calls.records += 1;
        path::traits(record, &mut self.traits);
        let (key, known) = (path::digest(&self.traits), calls.paths.len() + calls.traits.len());
        let has_few_paths = calls.paths.len() < MOST_KEPT_PATHS;
        let mut has_new_branch = false;
        if !calls.paths.contains_key(&key) && self.digests < MOST_DIGESTS {
            calls.paths.insert(key, PathCalls::default());
        }
        // A path that is not counted may still bring a branch, of which there are far fewer.
        if calls.paths.get(&key).is_none_or(|path| path.records == 0) && self.digests < 2 * MOST_DIGESTS {
            self.traits.iter().for_each(|it| has_new_branch |= calls.traits.insert(*it));
        }
        self.digests += calls.paths.len() + calls.traits.len() - known;
        let mut uncounted = PathCalls::default();
        let path = calls.paths.get_mut(&key).unwrap_or(&mut uncounted);
        path.records += 1;

        let represents = path.kept < self.quota.per_path && (has_few_paths || path.kept > 0);
        let has_room = ROOM.map(|room| self.weight < room);
        let is_spare = !has_new_branch && !represents;
        let is_wanted = match is_spare {
            true => calls.spare < self.quota.spare && has_room[0],
            false => has_room[1] || has_new_branch && has_room[2],
        };
        self.census.crowded_out += u64::from(!is_spare && !is_wanted && path.records == 1);
        if !is_wanted || !self.kept_digests.insert(path::digest((key, digest))) {
            return false;
        }
        calls.spare += usize::from(is_spare);
        path.kept += usize::from(!is_spare);
        path.example.get_or_insert(self.kept.len());
        true
    }
}

impl Census {
    fn note_masking(&mut self, record: &Record) {
        self.unmasked += u64::from(record.masked.is_none());
        for (kind, fields) in record.masked.iter().flatten() {
            let has_room = self.masked.len() < MOST_MASKED_FIELDS;
            let Some(known) = entry(&mut self.masked, kind, has_room) else { continue };
            for field in fields {
                if known.len() < MOST_MASKED_FIELDS && !known.contains(field) {
                    known.insert(field.clone());
                }
            }
        }
    }
}

/// Copies the key only if it is new.
fn entry<'m, T: Default>(map: &'m mut BTreeMap<String, T>, key: &str, may_add: bool) -> Option<&'m mut T> {
    if may_add && !map.contains_key(key) {
        map.insert(key.to_owned(), T::default());
    }
    map.get_mut(key)
}
