//! The ways in.

use std::sync::{PoisonError, RwLock};

use traffic::wire::Record;

use crate::memory::Memory;
use crate::pass::Pass;
use crate::place::{Place, Siblings};
use crate::{Key, Rules};

/// Replaces personal data and secrets. Every replacement has the length in bytes of its original.
///
/// It remembers, in memory only, each value that a field's name gave away, and from then on masks that value
/// wherever it appears. So use one masker for a whole run, and let it see as much as possible before it masks:
/// [`mask_records`](Self::mask_records) for a batch, a [`Holdback`](crate::Holdback) for a stream.
pub struct Masker {
    key: Key,
    rules: Rules,
    memory: RwLock<Memory>,
}

impl Masker {
    pub fn new(key: &Key, rules: &Rules) -> Self {
        Self { key: key.clone(), rules: rules.clone(), memory: RwLock::default() }
    }

    /// Sets the record's `masked` field. A record that has one is left alone.
    pub fn mask_record(&self, record: &mut Record) {
        self.learn(record);
        self.mask_learned(record);
    }

    /// Learns from all the records before it masks any.
    pub fn mask_records(&self, records: &mut [Record]) {
        records.iter_mut().for_each(|record| self.learn(record));
        records.iter_mut().for_each(|record| self.mask_learned(record));
    }

    /// Remembers the record's personal values and leaves it as it is, for a caller that will mask only some
    /// of the records that it reads.
    pub fn learn(&self, record: &mut Record) {
        if record.masked.is_none() {
            self.learn_from(|pass| pass.record(record));
        }
    }

    pub(crate) fn mask_learned(&self, record: &mut Record) {
        if record.masked.is_none() {
            record.masked = Some(self.with_pass(false, |pass| {
                pass.record(record);
                let masked = std::mem::take(&mut pass.masked).into_iter();
                masked.map(|(kind, fields)| (kind.name().to_owned(), Vec::from_iter(fields))).collect()
            }));
        }
    }

    /// The value of a header, or of anything else that has a name.
    pub fn mask_field(&self, name: &str, value: &str) -> String {
        let place = Place::ROOT.field(name, Siblings::default, &self.rules);
        self.learn_and_mask(|pass| pass.text(value, &place)).unwrap_or_else(|| value.to_owned())
    }

    /// Free text, a URL, a form, JSON or XML.
    pub fn mask_text(&self, text: &str) -> String {
        self.learn_and_mask(|pass| pass.text(text, &Place::ROOT)).unwrap_or_else(|| text.to_owned())
    }

    /// A body that is not compressed. What is not UTF-8 in it stays.
    pub fn mask_bytes(&self, bytes: &[u8]) -> Vec<u8> {
        self.learn_and_mask(|pass| pass.bytes(bytes, &Place::ROOT)).unwrap_or_else(|| bytes.to_vec())
    }

    fn learn_and_mask<T>(&self, work: impl Fn(&mut Pass) -> T) -> T {
        self.learn_from(|pass| drop(work(pass)));
        self.with_pass(false, work)
    }

    fn learn_from(&self, work: impl FnOnce(&mut Pass)) {
        let lessons = self.with_pass(true, |pass| {
            work(pass);
            std::mem::take(&mut pass.lessons)
        });
        if !lessons.is_empty() {
            let mut memory = self.memory.write().unwrap_or_else(PoisonError::into_inner);
            lessons.iter().for_each(|(value, kind)| memory.learn(value, *kind));
        }
    }

    fn with_pass<T>(&self, is_learning: bool, work: impl FnOnce(&mut Pass) -> T) -> T {
        let memory = self.memory.read().unwrap_or_else(PoisonError::into_inner);
        work(&mut Pass::new(&self.key, &self.rules, &memory, is_learning))
    }
}
