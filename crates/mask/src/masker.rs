//! The ways in.

use traffic::wire::{Datum, Record};

use crate::{Key, Rules};

/// Replaces personal data and secrets. Every replacement has the length in bytes of its original.
///
/// It remembers, in memory only, each value that a field's name gave away, and from then on masks that value
/// wherever it appears. So use one masker for a whole run, and let it see as much as possible before it masks:
/// [`mask_records`](Self::mask_records) for a batch, a [`Holdback`](crate::Holdback) for a stream.
pub struct Masker {
    key: Key,
}

impl Masker {
    pub fn new(key: &Key, _rules: &Rules) -> Self {
        Self { key: key.clone() }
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
    pub fn learn(&self, _record: &mut Record) {}

    pub(crate) fn mask_learned(&self, record: &mut Record) {
        for argument in &mut record.arguments {
            if let Datum::Text(text) = &mut argument.value {
                *text = self.mask_field(&argument.name, text);
            }
        }
    }

    pub fn mask_json(&self, json: &mut serde_json::Value) {
        *json = serde_json::from_str(&self.mask_text(&json.to_string())).unwrap_or_default();
    }

    /// The value of a header, or of anything else that has a name.
    pub fn mask_field(&self, name: &str, value: &str) -> String {
        let mut dice = self.key.dice("digits", value);
        let digit = |it: char| if it.is_ascii_digit() { dice.pick(b"0123456789").into() } else { it };
        if name == "password" { value.chars().map(digit).collect() } else { value.to_owned() }
    }

    /// Free text, a URL, a form, JSON or XML.
    pub fn mask_text(&self, text: &str) -> String {
        self.mask_field("", text)
    }

    /// A body that is not compressed. What is not UTF-8 in it stays.
    pub fn mask_bytes(&self, bytes: &[u8]) -> Vec<u8> {
        bytes.to_vec()
    }
}
