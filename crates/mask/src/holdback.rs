//! Delays the masking of a stream of records.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use traffic::wire::Record;

use crate::Masker;

const DELAY: Duration = Duration::from_secs(10);
/// In bytes as the records were sent. In memory they take several times that.
const CAPACITY: usize = 8 << 20;

/// An inner call ends, and so arrives, before its caller: `trim(s)` before the `Save(customer)` that shows
/// `s` to be a name. Each record therefore waits in memory while the masker learns from those after it.
///
/// [`push`](Self::push) each record, write what [`ready`](Self::ready) gives after each push and now and then
/// when idle, and write the [`rest`](Self::rest) at the end. The order is kept.
pub struct Holdback<'a> {
    masker: &'a Masker,
    waiting: VecDeque<(Record, usize, Instant)>,
    bytes: usize,
}

impl<'a> Holdback<'a> {
    pub fn new(masker: &'a Masker) -> Self {
        Self { masker, waiting: VecDeque::new(), bytes: 0 }
    }

    /// `bytes` is about the size of the record as it was read.
    pub fn push(&mut self, mut record: Record, bytes: usize, now: Instant) {
        self.masker.learn(&mut record);
        self.bytes += bytes;
        self.waiting.push_back((record, bytes, now));
    }

    /// The records, masked, that have waited long enough or that there is no room for.
    pub fn ready(&mut self, now: Instant) -> impl Iterator<Item = Record> {
        std::iter::from_fn(move || {
            let (_, _, arrived) = self.waiting.front()?;
            if self.bytes > CAPACITY || now.duration_since(*arrived) >= DELAY { self.release() } else { None }
        })
    }

    /// All that still wait, masked.
    pub fn rest(&mut self) -> impl Iterator<Item = Record> {
        std::iter::from_fn(move || self.release())
    }

    fn release(&mut self) -> Option<Record> {
        let (mut record, bytes, _) = self.waiting.pop_front()?;
        self.bytes -= bytes;
        self.masker.mask_learned(&mut record);
        Some(record)
    }
}
