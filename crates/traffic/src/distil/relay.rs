//! Lets another thread look at each record while the next ones are parsed.

use std::path::Path;
use std::sync::mpsc;

use api::{Error, Result};

use crate::Reading;
use crate::wire::Record;

/// In bytes of the file.
const BATCH_SIZE: usize = 128 << 10;
/// How many batches the other thread may have at once.
const MOST_LENT: usize = 4;

/// Both functions get every record, in order, and `observe` first. Records come back to be dropped by the
/// thread that made them, since the allocator is slow to take memory back from another.
pub fn stream(
    path: &Path,
    mut observe: impl FnMut(&mut Record) + Send,
    mut accept: impl FnMut(Record),
) -> Result<Reading> {
    let failure = || Error::internal("reading a capture", "a thread has stopped");
    std::thread::scope(|scope| {
        let ((lend, borrowed), (give_back, returned)) = (mpsc::channel::<Vec<Record>>(), mpsc::channel());
        scope.spawn(move || {
            borrowed.into_iter().try_for_each(|mut batch| {
                batch.iter_mut().for_each(&mut observe);
                give_back.send(batch)
            })
        });
        let (mut batch, mut bytes, mut lent) = (Vec::new(), 0, 0);
        let reading = crate::stream(path, &mut |record, size| {
            batch.push(record);
            bytes += size.max(size_of::<Record>());
            if bytes >= BATCH_SIZE {
                lend.send(std::mem::take(&mut batch)).map_err(|_| failure())?;
                (bytes, lent) = (0, lent + 1);
            }
            if lent == MOST_LENT {
                returned.recv().map_err(|_| failure())?.into_iter().for_each(&mut accept);
                lent -= 1;
            }
            Ok(())
        })?;
        lend.send(batch).map_err(|_| failure())?;
        drop(lend);
        returned.into_iter().flatten().for_each(accept);
        Ok(reading)
    })
}
